//! A project with its models filled in: one tree, in which a glTF node is an object like any other.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use super::nodes::Nodes;
use super::{BoundJoint, Models, OpenError, define, rigs, skins, tree};
use crate::geometry::{Bounds, Mesh, QuickMap, QuickSet, Trs, affine};
use crate::model::{Figure, Model};
use crate::parts::{ObjectId, Part};
use crate::physics::{BodyIndex, BoneRef, WorldDef};
use crate::project::{NodePath, Object, Override, Project, SourceId};

pub struct Scene {
    pub project: Arc<Project>,
    pub models: Models,
    /// Depth first, so each node is followed by all that is under it.
    pub nodes: Nodes,
    pub def: Arc<WorldDef>,
    /// Overrides whose node is no longer in its file.
    pub orphans: Vec<Arc<Override>>,
    /// The box of everything, at the start.
    pub bounds: Bounds,
    pub(super) layout: Arc<Layout>,
}

/// What a change of numbers leaves as it is.
pub(super) struct Layout {
    index: QuickMap<ObjectId, usize>,
    /// The objects that parts name.
    pub referred_to: QuickSet<ObjectId>,
    triangles: usize,
    notable: Vec<usize>,
}

#[derive(Clone)]
pub struct SceneNode {
    /// With its override applied, if it comes from a model.
    pub object: Arc<Object>,
    pub origin: Option<Origin>,
    pub figure: Option<Arc<Figure>>,
    /// What its file gives a mesh collider in place of the figure's triangles.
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
    /// The joints of its figure. Empty if that has no skin.
    pub skin: Vec<BoundJoint>,
}

/// The glTF node that a scene node comes from.
#[derive(Clone)]
pub struct Origin {
    /// The object whose look is the model.
    pub instance: ObjectId,
    pub path: NodePath,
    /// Its place among the model's nodes.
    pub index: usize,
    /// The node as the file has it.
    pub base: Arc<Object>,
}

impl SceneNode {
    /// The instance whose clips its animator plays. An export keeps each animator on a node.
    pub fn player(&self) -> ObjectId {
        let came_with_one = |origin: &&Origin| origin.base.parts.iter().any(|part| part.animator().is_some());
        self.origin.as_ref().filter(came_with_one).map_or(self.object.id, |origin| origin.instance)
    }

    fn is_bare_mesh(&self) -> bool {
        let only_collides = self.object.parts.iter().all(|part| matches!(part, Part::Collider(_)));
        self.figure.is_some() && !self.is_joint && self.bone.is_none() && only_collides
    }

    pub(super) fn measure(&self, def: &WorldDef) -> Bounds {
        let drawn =
            self.figure.iter().map(|figure| figure.whole.bounds().transformed(&self.world_from_object));
        let colliders = def.colliders[self.colliders.clone()].iter();
        drawn.chain(colliders.map(|it| it.solid.bounds().transformed(&affine(&it.mount.pose)))).collect()
    }
}

impl Scene {
    /// `project` must be valid.
    pub fn new(project: Arc<Project>, models: Models) -> Self {
        let (mut nodes, orphans) = tree::resolve(&project, &models);
        let project = super::authored::adopt(project, &models, &nodes);
        let index = nodes.iter().enumerate().map(|(index, node)| (node.object.id, index)).collect();
        skins::bind(&project, &models, &mut nodes);
        let def = Arc::new(define::world(&project, &models, &mut nodes, &index));
        nodes.iter_mut().for_each(|node| node.bounds = node.measure(&def));
        let figures = nodes.iter().filter_map(|node| node.figure.as_ref());
        let layout = Arc::new(Layout {
            index,
            referred_to: nodes
                .iter()
                .flat_map(|node| &node.object.parts)
                .flat_map(Part::references)
                .collect(),
            triangles: figures.map(|figure| figure.whole.triangles.len()).sum(),
            notable: (0..nodes.len()).filter(|&at| !nodes[at].is_bare_mesh()).collect(),
        });
        Self {
            bounds: nodes.iter().map(|node| node.bounds).collect(),
            project,
            models,
            nodes: Nodes::new(nodes),
            def,
            orphans,
            layout,
        }
    }

    /// All but the meshes that do nothing except collide, which are most of a large level.
    pub fn notable(&self) -> impl Iterator<Item = &SceneNode> {
        self.layout.notable.iter().map(|&at| &self.nodes[at])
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
        rigs::model_of(&self.node(self.node(id)?.player())?.object, &self.project, &self.models)
    }

    /// The box of a node and all that is under it, at the start.
    pub fn subtree_bounds(&self, id: ObjectId) -> Bounds {
        self.subtree(id).iter().map(|node| node.bounds).collect()
    }

    pub fn triangles(&self) -> usize {
        self.layout.triangles
    }

    /// Fails if a source could not be read: a run without it would be a different run.
    pub fn require_sources(&self) -> Result<(), OpenError> {
        self.models.excess(&self.project).map_or(Ok(()), |(_, cause)| Err(OpenError::TooLarge(cause)))?;
        self.project.sources.iter().try_for_each(|source| match self.models.get(&source.path) {
            Some(Err(cause)) => Err(OpenError::Model { path: source.path.clone(), cause: cause.clone() }),
            _ => Ok(()),
        })
    }
}
