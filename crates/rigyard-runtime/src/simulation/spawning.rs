//! Finding objects, and adding and removing copies of other projects.

use std::sync::Arc;

use rigyard_core::parts::quantity::POSITION;
use rigyard_core::parts::{InstanceId, Layer, PrefabName, Spawn, degrees_from_quat};
use rigyard_core::{Action, Command};

use super::state::{Found, SpawnedCopy};
use super::{Asset, Handle, PrefabHandle, Simulation, SimulationError, WorldPose};
use crate::model::Model;
use crate::project::Project;
use crate::sim::{Scene, merge};

impl Simulation {
    /// The first object of this name in the level, in the order of the outliner. It searches, so keep the handle.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.level.nodes.iter().find(|node| node.object.name == name).map(|node| self.handle(node.object.id))
    }

    /// The same under an object, such as a spawned copy or one of several like characters. `None` for a stale handle.
    pub fn find_under(&self, parent: Handle, name: &str) -> Option<Handle> {
        let found = self.to_command(parent).ok()?;
        let node =
            found.scene.subtree(found.id.local()).iter().skip(1).find(|node| node.object.name == name)?;
        Some(self.handle(found.sibling(node.object.id)))
    }

    /// For Rigyard's plug-ins: the level and each copy that is in the world, with its scene and the handles of its nodes.
    #[doc(hidden)]
    pub fn scenes(&self) -> impl Iterator<Item = (u32, &crate::sim::Scene, impl Iterator<Item = Handle>)> {
        self.world().frame().instances.iter().filter_map(move |instance| {
            let scene = self.look_up(instance.id.root())?.scene;
            let handles = scene.nodes.iter().map(move |node| self.handle(instance.id.object(node.object.id)));
            Some((instance.id.0, scene, handles))
        })
    }

    /// The handle that gave these [bits](Handle::to_bits). Any numbers are safe to pass.
    pub fn handle_from_bits(&self, bits: [u64; 2]) -> Result<Handle, SimulationError> {
        let handle = self.handle(rigyard_core::parts::ObjectId(bits[1]));
        let is_known = self.look_up(handle.object).is_some_and(|it| it.scene.node(it.id.local()).is_some());
        (is_known && handle.to_bits() == bits).then_some(handle).ok_or(SimulationError::StaleHandle)
    }

    /// Makes a project ready to be spawned. This cooks its shapes, so do it while loading.
    ///
    /// It runs under the level's gravity and tick rate, and its own takes and checks are left out. A layer is the
    /// level's of the same name, if there is one. Its materials keep their values. A model's path must mean the same
    /// file in the level and in all its prefabs.
    pub fn add_prefab(&mut self, asset: &Asset) -> Result<PrefabHandle, SimulationError> {
        let refuse = |cause: String| SimulationError::BadPrefab { prefab: asset.name.to_string(), cause };
        let mut models = asset.scene.models.clone();
        for path in asset.scene.project.sources.iter().map(|source| &source.path) {
            if self.models.model(path).zip(models.model(path)).is_some_and(|(a, b)| !is_alike(a, b)) {
                return Err(refuse(format!(
                    "its {path} is not the file that the simulation has under that path"
                )));
            }
        }
        let mut project = self.project.clone();
        let mut prefab = merge::prefab_of(&asset.scene, &asset.name, &mut project).map_err(|_| {
            refuse(format!("with the level's, it would make more than {} layers", Layer::MAX))
        })?;
        let same = |it: &Arc<crate::project::Prefab>| {
            (&it.name, &it.objects, &it.overrides) == (&prefab.name, &prefab.objects, &prefab.overrides)
        };
        if let Some(index) = project.prefabs.iter().position(same) {
            return Ok(PrefabHandle { simulation: self.tag, index });
        }
        let numbered = (2..).map(|nth| PrefabName::from(format!("{} {nth}", asset.name).as_str()));
        let mut names = std::iter::once(prefab.name.clone()).chain(numbered);
        prefab.name = names.find(|name| project.prefab(name).is_none()).expect("some name is free");
        let prefab = Arc::new(prefab);
        models.merge(self.models.clone());
        let alone = Project { prefabs: vec![prefab.clone()], ..project.of_prefab(&prefab) };
        alone.validate().map_err(|invalid| refuse(invalid.to_string()))?;
        let (grown, mut scenes) = Scene::of_prefabs(Arc::new(alone), &models);
        (project.layers, project.materials) = (grown.layers.clone(), grown.materials.clone());
        project.prefabs.push(prefab.clone());
        (self.project, self.models) = (project, models);
        self.keep_prefab(prefab.name.clone(), Arc::new(scenes.remove(0)));
        Ok(PrefabHandle { simulation: self.tag, index: self.prefabs.len() - 1 })
    }

    /// Adds a copy of a prefab in the next step, with its origin at a pose. Its characters stay upright.
    ///
    /// The handle is of the copy's root, which is the parent of all its objects. They take input at once.
    pub fn spawn(&mut self, prefab: PrefabHandle, pose: WorldPose) -> Result<Handle, SimulationError> {
        let source = self
            .prefabs
            .get(prefab.index)
            .filter(|_| prefab.simulation == self.tag)
            .ok_or(SimulationError::StaleHandle)?;
        let root = Found { id: InstanceId::LEVEL.root(), scene: &source.scene, rows: &Default::default() };
        root.check("position", POSITION, &pose.position)?;
        let rotation = degrees_from_quat(root.rotation(pose.rotation)?);
        if self.last_instance >= InstanceId::MAX {
            let cause = format!("a run can spawn {} times at most", InstanceId::MAX.0);
            return Err(SimulationError::BadPrefab { prefab: root.name().to_owned(), cause });
        }
        let spawn = Spawn {
            prefab: self.project.prefabs[prefab.index].name.clone(),
            position: pose.position.into(),
            rotation,
        };
        let instance = InstanceId(self.last_instance.0 + 1);
        let action = Action::Spawn(Some((source.cooked.clone(), spawn.pose())));
        self.pending.push(Command { object: instance.root(), action });
        self.copies.insert(instance, SpawnedCopy { prefab: prefab.index, spawn });
        self.arriving.insert(instance, true);
        self.last_instance = instance;
        Ok(self.handle(instance.root()))
    }

    /// Removes a copy in the next step, by the handle that [`spawn`](Self::spawn) gave. Whatever it touches or is
    /// inside gets its exit event.
    pub fn despawn(&mut self, copy: Handle) -> Result<(), SimulationError> {
        let (found, instance) = (self.to_command(copy)?, copy.object.instance());
        if found.id != instance.root() {
            return Err(found.is_not("the root of a spawned copy"));
        }
        self.pending.push(Command { object: copy.object, action: Action::Despawn });
        self.arriving.insert(instance, false);
        Ok(())
    }
}

/// Whether two readings could be of one file.
fn is_alike(a: &Model, b: &Model) -> bool {
    let outline = |model: &Model| {
        let nodes = model
            .nodes
            .iter()
            .map(|node| (node.path.clone(), node.render_mesh.as_ref().map(|it| it.whole.bounds())));
        (nodes.collect::<Vec<_>>(), model.triangles(), model.clips.clone())
    };
    std::ptr::eq(a, b) || outline(a) == outline(b)
}
