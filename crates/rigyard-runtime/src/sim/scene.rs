//! A project with its models filled in: one tree, in which a glTF node is an object like any other.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::nodes::Nodes;
use super::precedent::Precedent;
use super::{BoundJoint, Models, OpenError, define, instances, skins, spawns, tree};
use crate::model::{Model, RenderMesh};
use crate::project::{NodePath, Object, Override, Project, SourceId};
use rigyard_core::geometry::{
    Bounds, Mesh, MeshData, PortableMath, Pose, QuickMap, QuickSet, Trs, affine, rigid_part,
};
use rigyard_core::parts::{ObjectId, Part, Transform};
use rigyard_core::{BodyIndex, BoneRef, WorldDef};

pub struct Scene {
    pub project: Arc<Project>,
    pub models: Models,
    /// It is dropped before the nodes, which then have it to themselves.
    pub def: Arc<WorldDef>,
    /// Depth first, so each node is followed by all that is under it.
    pub nodes: Nodes,
    /// Overrides whose node is no longer in its file.
    pub orphans: Vec<Arc<Override>>,
    /// The box of everything, at the start.
    pub bounds: Bounds,
    pub(super) layout: Arc<Layout>,
}

/// What a change of numbers leaves as it is.
#[derive(Default)]
pub(super) struct Layout {
    index: QuickMap<ObjectId, usize>,
    /// The objects that parts name.
    referred_to: QuickSet<ObjectId>,
    triangles: usize,
    surfaces: usize,
    notable: Vec<usize>,
    /// The limit that its spawns go past. Those from there on are left out.
    excess_spawns: Option<crate::model::ModelError>,
}

impl Layout {
    fn note(&mut self, at: usize, node: &SceneNode, def: &WorldDef) {
        self.triangles += node.gist.triangles;
        self.surfaces += node.gist.surfaces;
        if !node.is_scenery(at, def) {
            self.notable.push(at);
            self.referred_to.extend(
                node.active().into_iter().flat_map(|object| &object.parts).flat_map(Part::references),
            );
        }
    }
}

#[derive(Clone)]
pub struct SceneNode {
    /// With its override applied, if it comes from a model.
    pub object: Arc<Object>,
    pub origin: Option<Origin>,
    pub render_mesh: Option<Arc<RenderMesh>>,
    /// What its file gives a mesh collider in place of the render mesh's triangles.
    pub triangles: Option<Arc<Mesh>>,
    pub parent: Option<usize>,
    pub depth: usize,
    /// The index after the last node under it.
    pub end: usize,
    /// The space of its transform. For a model's root nodes this includes the unit scale.
    pub world_from_parent: Affine3A,
    pub(super) parent_from_object: Affine3A,
    pub world_from_object: Affine3A,
    /// The box of its own look and colliders, at the start.
    pub bounds: Bounds,
    /// Its transform, exactly and in the parts that clips replace.
    pub rest: Trs,
    /// The scale between its parent and `world_from_parent`: 1, or a model's unit scale.
    pub unit: f32,
    /// False if it or any ancestor is hidden.
    pub visible: bool,
    /// The body that carries it.
    pub body: Option<BodyIndex>,
    /// Its own colliders in the definition.
    pub colliders: Range<usize>,
    /// If it is in a rig. A frame then says where it is, and its body does not.
    pub bone: Option<BoneRef>,
    /// It is a joint of some skin.
    pub is_joint: bool,
    /// The joints of its render mesh. Empty if that has no skin.
    pub skin: Vec<BoundJoint>,
    pub(super) gist: Gist,
}

/// What is asked of every node while a scene is built. Following each node's pointers for it would be
/// most of the work.
#[derive(Clone, Copy)]
pub(super) struct Gist {
    pub id: ObjectId,
    /// It has no parts but colliders.
    pub(crate) only_collides: bool,
    /// It has no parts at all.
    pub is_empty: bool,
    /// Its look is from a model.
    has_source: bool,
    pub deforms: bool,
    triangles: usize,
    surfaces: usize,
}

impl Gist {
    pub(super) fn of(object: &Object, render_mesh: Option<&RenderMesh>) -> Self {
        Self {
            id: object.id,
            only_collides: object.parts.iter().all(|part| matches!(part, Part::Collider(_))),
            is_empty: object.parts.is_empty(),
            has_source: object.look.as_ref().is_some_and(|look| look.source().is_some()),
            deforms: render_mesh.is_some_and(|render_mesh| render_mesh.deformer.is_some()),
            triangles: render_mesh.map_or(0, |render_mesh| render_mesh.whole.triangles.len()),
            surfaces: render_mesh.map_or(0, |render_mesh| render_mesh.surfaces.len()),
        }
    }
}

/// The glTF node that a scene node comes from.
#[derive(Clone)]
pub struct Origin {
    /// The object whose look is the model.
    pub instance: ObjectId,
    pub path: NodePath,
    /// Its place among the model's nodes.
    pub index: usize,
    /// The node as the file and the rules have it.
    pub base: Arc<Object>,
    /// What the project's rules have done to `base`, if it has any and the node collides.
    pub ruling: Option<Arc<super::ruling::Ruling>>,
    pub fingerprint: Option<u64>,
}

impl SceneNode {
    /// The instance whose clips its animator plays. An export keeps each animator on a node.
    pub fn player(&self) -> ObjectId {
        let came_with_one = |origin: &&Origin| origin.base.parts.iter().any(|part| part.animator().is_some());
        self.origin.as_ref().filter(came_with_one).map_or(self.object.id, |origin| origin.instance)
    }

    /// Its place and its turn, without its scale. A character stands upright however it is tilted.
    pub fn stance(&self) -> Pose {
        let pose = rigid_part(&self.world_from_object);
        let front = pose.rotation * Vec3::Z;
        let upright = self.object.character().map(|_| Quat::from_rotation_y(front.x.portable_atan2(front.z)));
        Pose::from_parts(pose.translation, upright.unwrap_or(pose.rotation))
    }

    /// The transform that leaves it where it is in another parent's space.
    pub fn transform_in(&self, world_from_parent: Affine3A) -> Transform {
        match world_from_parent == self.world_from_parent {
            true => self.object.transform,
            false => Transform::from_affine(&(world_from_parent.inverse() * self.world_from_object)),
        }
    }

    /// An override that changes nothing, and lets a file name this node of a model. `None` for any other object.
    pub fn anchor(&self) -> Option<Arc<Override>> {
        let origin = self.origin.as_ref()?;
        Some(Arc::new(Override::none(self.object.id.local(), origin.instance.local(), origin.path.clone())))
    }

    /// What the rules said of it, unless its parts were edited by hand.
    pub fn ruling(&self) -> Option<&super::ruling::Ruling> {
        let origin = self.origin.as_ref()?;
        origin
            .ruling
            .as_deref()
            .filter(|_| origin.base == self.object || origin.base.parts == self.object.parts)
    }

    /// The mesh that a fit goes by: what is drawn, or else the collision mesh that its file has.
    pub fn art(&self) -> Option<&Arc<Mesh>> {
        self.render_mesh.as_ref().filter(|it| !it.skinned).map(|it| &it.whole).or(self.triangles.as_ref())
    }

    /// Its object, if that has any part but colliders.
    pub fn active(&self) -> Option<&Object> {
        (!self.gist.only_collides).then(|| &*self.object)
    }

    /// Whether it does no more than show, collide or hold others together. `at` is its place.
    fn is_scenery(&self, at: usize, def: &WorldDef) -> bool {
        let is_solid = || def.colliders[self.colliders.clone()].iter().any(|it| !it.trigger);
        let is_group = || self.gist.is_empty && (self.end > at + 1 || self.origin.is_some());
        (self.gist.only_collides && !self.is_joint && self.bone.is_none())
            && (self.render_mesh.is_some() || (!self.gist.has_source && (is_solid() || is_group())))
    }

    pub(super) fn measure(&self, def: &WorldDef) -> Bounds {
        let drawn = self
            .render_mesh
            .iter()
            .map(|render_mesh| render_mesh.whole.bounds().transformed(&self.world_from_object));
        let colliders = def.colliders[self.colliders.clone()].iter();
        drawn.chain(colliders.map(|it| it.solid.bounds().transformed(&affine(&it.mount.pose)))).collect()
    }
}

impl Scene {
    /// `project` must be valid.
    pub fn new(project: Arc<Project>, models: Models) -> Self {
        Self::after(&Precedent::default(), project, models)
    }

    /// The same without the copies that its takes spawn, for a world that places those as it goes.
    pub(crate) fn without_spawns(project: Arc<Project>, models: Models) -> Self {
        Self::build(&Precedent::default(), project, models, None)
    }

    pub(super) fn after(precedent: &Precedent, project: Arc<Project>, models: Models) -> Self {
        let (project, prefabs) = Self::of_prefabs(project, &models);
        Self::build(precedent, project, models, Some(&prefabs))
    }

    /// The scene of each of a project's prefabs, and the project with what their models add to its libraries.
    pub(crate) fn of_prefabs(mut project: Arc<Project>, models: &Models) -> (Arc<Project>, Vec<Self>) {
        let mut scenes = Vec::new();
        for prefab in project.prefabs.clone() {
            let scene = Self::without_spawns(Arc::new(spawns::rooted(&project, &prefab)), models.clone());
            let Project { layers, materials, .. } = &*scene.project;
            if (layers.len(), materials.len()) != (project.layers.len(), project.materials.len()) {
                let grown = Arc::make_mut(&mut project);
                (grown.layers, grown.materials) = (layers.clone(), materials.clone());
            }
            scenes.push(scene);
        }
        (project, scenes)
    }

    fn build(precedent: &Precedent, project: Arc<Project>, models: Models, prefabs: Option<&[Self]>) -> Self {
        let tree::Tree { mut nodes, mut index, earlier, mut orphans } =
            tree::resolve(&project, &models, precedent);
        orphans.extend(spawns::orphans(&project, prefabs.into_iter().flatten().map(|it| &it.orphans[..])));
        let project = super::authored::adopt(project, &models, &nodes);

        let placed = instances::PlacedModels::find(&project, &models, &nodes);
        skins::bind(&placed, &mut nodes);
        let unmoved = precedent.unmoved(&project, &nodes, earlier);
        let mut def = define::world(&project, &placed, &mut nodes, &index, &unmoved);
        let own = nodes.len();
        let prefabs =
            prefabs.map(|scenes| scenes.iter().map(|it| (&it.nodes[..], &*it.def)).collect::<Vec<_>>());
        let excess_spawns =
            prefabs.and_then(|prefabs| spawns::expand(&project, &prefabs, &mut nodes, &mut def).err());
        index.extend((own..nodes.len()).map(|at| (nodes[at].gist.id, at)));
        let (mut layout, mut bounds) = (Layout { index, excess_spawns, ..Layout::default() }, Bounds::EMPTY);
        for (at, node) in nodes.iter_mut().enumerate() {
            node.bounds =
                unmoved.get(at).copied().flatten().map_or_else(|| node.measure(&def), |was| was.node.bounds);
            bounds = bounds.union(node.bounds);
            layout.note(at, node, &def);
        }
        let nodes = Nodes::new(nodes, def);
        Self { project, models, def: nodes.def().clone(), nodes, orphans, bounds, layout: Arc::new(layout) }
    }

    /// Its project with what the rules do spelt out as overrides, for a use in which they would not apply.
    pub fn without_rules(&self) -> Project {
        let mut project = Project { placed: self.project.placed.clone(), ..self.project.unlinked() };
        let places: QuickMap<_, _> =
            project.overrides.iter().enumerate().map(|(at, change)| (change.id, at)).collect();
        for node in self.nodes.iter().filter(|node| !node.object.id.is_spawned()) {
            let Some(origin) = node.origin.as_ref().filter(|origin| origin.ruling.is_some()) else {
                continue;
            };
            let change = Override::between(&origin.base, &node.object, origin.instance, origin.path.clone());
            let change = Arc::new(Override { parts: Some(node.object.parts.clone()), ..change });
            match places.get(&change.id) {
                Some(&at) => project.overrides[at] = change,
                None => project.overrides.push(change),
            }
        }
        project
    }

    /// Whether the two give the same run.
    pub fn runs_like(&self, other: &Self) -> bool {
        self.def == other.def && self.project.takes == other.project.takes
    }

    /// Whether any part names this object.
    pub fn is_referred_to(&self, id: ObjectId) -> bool {
        self.layout.referred_to.contains(&id)
    }

    /// All but the meshes, solids and groups that do nothing except collide, which are most of a large level.
    pub fn notable(&self) -> impl Iterator<Item = &SceneNode> {
        self.layout.notable.iter().map(|&at| &self.nodes[at])
    }

    pub(super) fn index(&self) -> &QuickMap<ObjectId, usize> {
        &self.layout.index
    }

    pub fn index_of(&self, id: ObjectId) -> Option<usize> {
        self.layout.index.get(&id).copied()
    }

    pub fn node(&self, id: ObjectId) -> Option<&SceneNode> {
        self.index_of(id).map(|index| &self.nodes[index])
    }

    pub fn name(&self, id: ObjectId) -> &str {
        self.node(id).map_or("(gone)", |node| &node.object.name)
    }

    /// A node and all that is under it.
    pub fn subtree(&self, id: ObjectId) -> &[SceneNode] {
        self.index_of(id).map_or(&[], |index| &self.nodes[index..self.nodes[index].end])
    }

    /// A node, then its parent, and so on up.
    pub fn lineage(&self, id: ObjectId) -> impl Iterator<Item = &SceneNode> {
        std::iter::successors(self.node(id), |node| node.parent.map(|parent| &self.nodes[parent]))
    }

    /// Those of `ids` that are not under another of them, in the tree's order.
    pub fn topmost(&self, ids: &[ObjectId]) -> Vec<ObjectId> {
        let mut indices: Vec<_> = ids.iter().filter_map(|&id| self.index_of(id)).collect();
        indices.sort_unstable();
        indices.dedup_by(|later, kept| *later < self.nodes[*kept].end);
        indices.into_iter().map(|index| self.nodes[index].object.id).collect()
    }

    pub fn model(&self, source: SourceId) -> Option<&Arc<Model>> {
        self.models.model(&self.project.source(source)?.path)
    }

    /// The model that an object is an instance of, whose clips its animator can play.
    pub fn model_of(&self, id: ObjectId) -> Option<&Arc<Model>> {
        instances::model_of(&self.node(self.node(id)?.player())?.object, &self.project, &self.models)
    }

    /// The roles that its file gives the bones of the model which an object shows.
    pub fn authored_roles(&self, id: ObjectId) -> Option<rigyard_core::parts::Rig> {
        let source = self.project.source(self.node(id)?.object.look.as_ref()?.source()?)?;
        let is_node = |node: &&SceneNode, at| {
            node.origin.as_ref().is_some_and(|it| (it.instance, it.index) == (id, at))
        };
        let id_of = |at| Some(self.subtree(id).iter().find(|node| is_node(node, at))?.object.id);
        self.models.authored(&source.path)?.roles(id_of)
    }

    /// The first model at or under an object that commands can play clips on.
    pub fn skeleton_under(&self, id: ObjectId) -> Option<&rigyard_core::SkeletonDef> {
        let nodes = self.index_of(id).map(|at| at..self.nodes[at].end)?;
        let skeletons = &self.def.rigs.skeletons;
        let place = |it: &rigyard_core::SkeletonDef| self.index_of(it.object).unwrap_or(usize::MAX);
        skeletons
            .get(skeletons.partition_point(|it| place(it) < nodes.start))
            .filter(|it| nodes.contains(&place(it)))
    }

    /// The box of a node and all that is under it, at the start.
    pub fn subtree_bounds(&self, id: ObjectId) -> Bounds {
        self.subtree(id).iter().map(|node| node.bounds).collect()
    }

    /// An object's solid colliders as one mesh to draw. `by` takes them from the world.
    pub fn solids_mesh(&self, node: &SceneNode, by: Affine3A) -> MeshData {
        let mut mesh = MeshData::default();
        for collider in self.def.colliders[node.colliders.clone()].iter().filter(|it| !it.trigger) {
            mesh.append_shaded(&collider.solid.surface(), &(by * affine(&collider.mount.pose)));
        }
        mesh
    }

    pub fn triangles(&self) -> usize {
        self.layout.triangles
    }

    /// How many meshes its render meshes are drawn with.
    pub fn surfaces(&self) -> usize {
        self.layout.surfaces
    }

    /// Fails if a source could not be read: a run without it would be a different run.
    pub fn require_sources(&self) -> Result<(), OpenError> {
        let excess =
            self.models.excess(&self.project).map(|(_, cause)| cause).or(self.layout.excess_spawns.clone());
        excess.map_or(Ok(()), |cause| Err(OpenError::TooLarge(cause)))?;
        self.project.sources.iter().try_for_each(|source| match self.models.get(&source.path) {
            Some(Err(cause)) => Err(OpenError::Model { path: source.path.clone(), cause: cause.clone() }),
            _ => Ok(()),
        })
    }
}
