//! The scene after an edit. Most edits, and each frame of a drag, change only the numbers of a few
//! plain objects, and those are patched in without building the whole level again.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::precedent::Precedent;
use super::{Scene, SceneNode, define};
use crate::project::{Object, Override, Project, spawns};
use rigyard_core::ColliderIndex;
use rigyard_core::geometry::{Bounds, QuickMap};
use rigyard_core::parts::{ObjectId, Part, Transform};

/// A node's new object, and the transform that now places it, if that is not its file's.
struct Change {
    at: usize,
    object: Arc<Object>,
    moved: Option<Transform>,
}

impl Scene {
    /// The same as [`Scene::new`] with this scene's models, and often much quicker.
    pub fn revised(&self, project: Arc<Project>) -> Self {
        self.patched(&project).unwrap_or_else(|| {
            let precedent = Precedent::of(self, &project);
            Self::after(&precedent, project, self.models.clone())
        })
    }

    /// `None` if the change is more than a patch can make.
    pub fn patched(&self, project: &Arc<Project>) -> Option<Self> {
        let changes = self.changes(project)?;
        let mut branches: Vec<_> = changes.iter().map(|it| it.at..self.nodes[it.at].end).collect();
        branches.sort_by_key(|branch| branch.start);
        branches.dedup_by(|later, kept| later.start < kept.end);
        let touched = branches.into_iter().flatten();
        if !touched.clone().all(|at| self.is_plain(&self.nodes[at])) {
            return None;
        }

        let mut changes: QuickMap<_, _> = changes.into_iter().map(|change| (change.at, change)).collect();
        let nodes = self.nodes.patched(project, touched.clone(), |before, node, def| {
            if let Some(Change { object, moved, .. }) = changes.remove(&before.len()) {
                node.object = object;
                if let Some(moved) = moved {
                    (node.parent_from_object, node.rest) = (moved.affine(), moved.trs());
                }
            }
            let above = node.parent.map_or(Affine3A::IDENTITY, |parent| before[parent].world_from_object);
            node.world_from_parent = above * Affine3A::from_scale(Vec3::splat(node.unit));
            node.world_from_object = node.world_from_parent * node.parent_from_object;
            define::again(def, project, node)?;
            node.bounds = node.measure(def);
            Some(())
        })?;
        let was: Bounds = touched.clone().map(|at| self.nodes[at].bounds).collect();
        // The level's box can shrink only if what was touched reached one of its sides.
        let bounds = match was.min.cmpgt(self.bounds.min).all() && was.max.cmplt(self.bounds.max).all() {
            true => touched.map(|at| nodes[at].bounds).chain([self.bounds]).collect(),
            false => nodes.iter().map(|node| node.bounds).collect(),
        };
        Some(Self {
            project: project.clone(),
            models: self.models.clone(),
            bounds,
            def: nodes.def().clone(),
            nodes,
            orphans: self.orphans.clone(),
            layout: self.layout.clone(),
        })
    }

    /// Whether nothing in the world depends on a node but its own body and colliders.
    fn is_plain(&self, node: &SceneNode) -> bool {
        node.bone.is_none()
            && node.skin.is_empty()
            && define::is_in_reach(node)
            && node.object.parts.iter().all(Part::stands_alone)
            && !self.is_referred_to(node.object.id)
            && !self.def.springs.iter().any(|it| it.own.contains(&ColliderIndex(node.colliders.start)))
    }

    fn changes(&self, new: &Project) -> Option<Vec<Change>> {
        let old = &self.project;
        if !old.has_materials_of(new)
            || !old.has_rules_of(new)
            || old.prefabs != new.prefabs
            || !spawns(&old.takes).eq(spawns(&new.takes))
            || (&old.layers, &old.sources, old.objects.len())
                != (&new.layers, &new.sources, new.objects.len())
        {
            return None;
        }
        let mut changes = Vec::new();
        for (was, is) in old.objects.iter().zip(&new.objects).filter(|(was, is)| !Arc::ptr_eq(was, is)) {
            // Rules go by the size of a model's nodes.
            let is_model = matches!(is.look, Some(crate::project::Look::Model { .. }));
            (!is_model || !new.has_rules() || was.transform.scale == is.transform.scale).then_some(())?;
            changes.push(Change {
                at: self.index_of(was.id)?,
                object: is.clone(),
                moved: Some(is.transform),
            });
        }
        let mut before: QuickMap<_, _> = old.overrides.iter().map(|change| (change.id, change)).collect();
        for is in &new.overrides {
            match before.remove(&is.id) {
                Some(was) if Arc::ptr_eq(was, is) => {}
                was => changes.push(self.overridden(is.id, was.map(Arc::as_ref), Some(is))?),
            }
        }
        for (id, was) in before {
            changes.push(self.overridden(id, Some(was), None)?);
        }
        changes
            .iter()
            .all(|change| {
                is_shaped_alike(&self.nodes[change.at].object, &change.object)
                    && has_libraries(new, &change.object)
            })
            .then_some(changes)
    }

    fn overridden(&self, id: ObjectId, was: Option<&Override>, is: Option<&Override>) -> Option<Change> {
        let at = self.index_of(id)?;
        let origin = self.nodes[at].origin.as_ref()?;
        let is_its_own =
            |it: &Override| (it.of, &it.node, it.deleted) == (origin.instance, &origin.path, false);
        let moved = is.and_then(|it| it.transform);
        // The file's own transform is not kept beside an override's, nor its id beside a counted one.
        let needs_file = (moved.is_none() && was.is_some_and(|it| it.transform.is_some()))
            || id.0 < ObjectId::FIRST_DERIVED;
        let object = is.map_or_else(|| origin.base.clone(), |it| Arc::new(it.applied_to(&origin.base)));
        (was.into_iter().chain(is).all(is_its_own) && !needs_file).then_some(Change { at, object, moved })
    }
}

/// A node that goes back to its file may use a material or a layer that has to be taken from there again.
fn has_libraries(project: &Project, object: &Object) -> bool {
    let colliders = object.colliders().map(|it| (&it.material, &it.layer));
    let mut used = colliders.chain(object.character().map(|it| (&it.material, &it.layer)));
    used.all(|(material, layer)| project.material(material).is_some() && project.layer(layer).is_some())
}

/// Whether two versions of an object differ only in their names and numbers.
fn is_shaped_alike(was: &Object, is: &Object) -> bool {
    let kind = |part: &Part| {
        (part.kind(), part.body().map(std::mem::discriminant), part.collider().map(|it| it.trigger))
    };
    (was.id, was.parent, was.hidden, &was.look) == (is.id, is.parent, is.hidden, &is.look)
        && was.parts.iter().map(kind).eq(is.parts.iter().map(kind))
}
