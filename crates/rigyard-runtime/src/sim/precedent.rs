//! The scene before an edit. The next one takes from it whatever the edit has left alone, which is
//! quicker than making it again, and lets the viewport tell by address what it need not draw again.

use std::sync::Arc;

use super::{Scene, SceneNode};
use crate::project::{Object, Override, Project};
use rigyard_core::ColliderDef;
use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::{ObjectId, Part};
use std::cell::Cell;

#[derive(Default)]
pub(super) struct Precedent<'a> {
    scene: Option<&'a Scene>,
    overrides: QuickMap<ObjectId, &'a Override>,
    /// The place after that of the last node that was asked for. Most are asked for in order.
    next: Cell<usize>,
}

impl<'a> Precedent<'a> {
    /// The next scene must have the same models. There is nothing to take if its sources or rules differ.
    pub(super) fn of(scene: &'a Scene, next: &Project) -> Self {
        if scene.project.sources != next.sources || !scene.project.has_rules_of(next) {
            return Self::default();
        }
        Self {
            scene: Some(scene),
            overrides: scene.project.overrides.iter().map(|it| (it.id, &**it)).collect(),
            next: Cell::new(0),
        }
    }

    /// How many nodes it has.
    pub(super) fn len(&self) -> usize {
        self.scene.map_or(0, |scene| scene.nodes.len())
    }

    pub(super) fn node(&self, id: ObjectId) -> Option<&'a SceneNode> {
        let (scene, next) = (self.scene?, self.next.get());
        let at = match scene.nodes.get(next) {
            Some(node) if node.gist.id == id => next,
            _ => scene.index_of(id)?,
        };
        self.next.set(at + 1);
        Some(&scene.nodes[at])
    }

    /// The node of this very object.
    pub(crate) fn node_of(&self, object: &Arc<Object>) -> Option<&'a SceneNode> {
        self.node(object.id).filter(|node| Arc::ptr_eq(&node.object, object))
    }

    /// Whether a glTF node had this very override, or none if there is none.
    pub(super) fn had(&self, id: ObjectId, change: Option<&Override>) -> bool {
        self.overrides.get(&id).copied().map(std::ptr::from_ref) == change.map(std::ptr::from_ref)
    }

    /// For each node, what it was, if its colliders and its box are still the same. `earlier` has the
    /// nodes whose objects are.
    pub(crate) fn unmoved(
        &self,
        project: &Project,
        nodes: &[SceneNode],
        earlier: Vec<Option<&'a SceneNode>>,
    ) -> Vec<Option<Unmoved<'a>>> {
        let scene = self.scene.filter(|scene| has_same_names(&scene.project, project));
        let unmoved = |(node, was): (&SceneNode, Option<&'a SceneNode>)| {
            let (scene, was) = (scene?, was?);
            let is_simple = |part: &Part| matches!(part, Part::Body(_) | Part::Collider(_));
            (node.active().is_none_or(|it| it.parts.iter().all(is_simple))
                && was.world_from_object == node.world_from_object)
                .then(|| Unmoved { node: was, colliders: &scene.def.colliders[was.colliders.clone()] })
        };
        nodes.iter().zip(earlier).map(unmoved).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Unmoved<'a> {
    pub node: &'a SceneNode,
    /// Their body may have another index now.
    pub colliders: &'a [ColliderDef],
}

/// Whether each material and each layer is still in its place, which is how a definition refers to it.
fn has_same_names(old: &Project, new: &Project) -> bool {
    old.has_materials_of(new) && old.layers.iter().map(|it| &it.name).eq(new.layers.iter().map(|it| &it.name))
}
