//! The copies that takes spawn. A file with physics has none of them, and a bake shows each while it lasts.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glam::Vec3;

use super::clips::Animation;
use super::exporter::Exporter;
use super::keys::Keyframes;
use crate::geometry::{Channel, Interpolation, Trs};
use crate::parts::{InstanceId, Tick};
use crate::physics::Frame;
use crate::project::spawns;
use crate::sim::{Notes, Scene};

/// The scene with only the copies that are spawned before a tick, and only their prefabs. It runs the same
/// up to that tick. `None` if the project has no prefabs.
pub(crate) fn spawned_before(scene: &Scene, tick: Tick) -> Option<Scene> {
    scene.project.prefabs.first()?;
    let mut project = (*scene.project).clone();
    let early: Vec<_> = project.takes.iter().filter(|take| take.start < tick).cloned().collect();
    let kept: BTreeMap<_, _> = spawns(&early).map(|(instance, spawn)| (instance, &spawn.prefab)).collect();
    project.takes.retain(|take| !take.object.is_spawned() || kept.contains_key(&take.object.instance()));
    project.prefabs.retain(|prefab| kept.values().any(|&name| *name == prefab.name));
    let objects = project.objects.iter().chain(project.prefabs.iter().flat_map(|prefab| &prefab.objects));
    let used: HashSet<_> = objects.filter_map(|object| object.look.as_ref()?.source()).collect();
    project.sources.retain(|source| used.contains(&source.id));
    Some(scene.revised(Arc::new(project)))
}

pub(crate) fn note_left_out(scene: &Scene, notes: &mut Notes) {
    for (instance, _) in spawns(&scene.project.takes) {
        let text = "spawned copies and their inputs are left out; bake the run to keep their motion";
        notes.add(text, scene.name(instance.root()));
    }
}

/// Shows one copy by the scale of its root, as glTF has no track that every engine hides a node by.
pub(crate) struct Presence {
    instance: InstanceId,
    scale: Keyframes,
}

impl Presence {
    pub(crate) fn all(scene: &Scene) -> Vec<Self> {
        scene
            .def
            .spawns
            .iter()
            .map(|spawn| Self { instance: spawn.instance, scale: Keyframes::default() })
            .collect()
    }

    pub(crate) fn record(&mut self, frame: &Frame, time: f32) {
        self.scale.push(time, &[f32::from(frame.instance(self.instance).is_some()); 3]);
    }

    pub(crate) fn write(self, exporter: &mut Exporter, animation: &mut Animation) {
        let Some(at) = exporter.scene.index_of(self.instance.root()) else { return };
        let (root, node) = (&exporter.scene.nodes[at], exporter.placed[at].node);
        let first = Vec3::from_slice(&self.scale.values);
        exporter.out.set_transform(node, Trs { scale: first, ..root.rest });
        if self.scale.moves() {
            self.scale.write(exporter, animation, node, Channel::Scale, Interpolation::Step);
        }
        if self.scale.moves() || first == Vec3::ZERO {
            exporter
                .notes
                .add("a spawned copy is scaled to nothing while it is not in the world", &root.object.name);
        }
    }
}
