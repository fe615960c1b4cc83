//! Edits to the parts of objects.

use glam::{Mat3, Vec3};

use super::EditError;
use super::draft::Draft;
use crate::editor::part_rules::displaces;
use crate::geometry::{Bounds, QuickSet};
use crate::parts::FitRecord;
use crate::parts::field::{FieldError, Section, Value, set_in_any};
use crate::parts::{Collider, ObjectId, Part, PartKind, PartRef, Shape, rounded};
use crate::project::Object;
use crate::sim::{Scene, SceneNode};

/// A box around a flat mesh is given this thickness, in metres.
const LEAST_SIZE: f32 = 0.02;

pub(crate) fn change(draft: &mut Draft, object: ObjectId, which: PartRef, change: impl FnOnce(&mut Part)) {
    draft.change(object, |object| {
        if let Some(index) = object.part_index(which) {
            change(&mut object.parts[index]);
        }
    });
}

pub(super) fn remove(draft: &mut Draft, objects: &[ObjectId], which: PartRef) {
    draft.change_all(objects, |object| {
        let removed = object.part_index(which).map(|index| object.parts.remove(index));
        keep_record(object, removed.and_then(|part| part.collider()?.fit));
    });
    if which.kind == PartKind::SpringChain {
        remove_unused_spring_parts(draft, objects);
    }
}

/// Removes the spring bones and spring colliders that only the chains at `roots` used.
fn remove_unused_spring_parts(draft: &mut Draft, roots: &[ObjectId]) {
    let scene = draft.scene;
    let is_root = |node: &SceneNode| node.object.parts.iter().any(|part| part.spring_chain().is_some());
    for node in scene.notable() {
        let above = || scene.lineage(node.object.id).filter(|it| is_root(it)).map(|it| it.object.id);
        let stays = |part: &mut Part| match part {
            Part::SpringBone(_) => above().next().is_none() || above().any(|id| !roots.contains(&id)),
            Part::SpringCollider(collider) if !collider.only.is_empty() => {
                collider.only.retain(|id| !roots.contains(id));
                !collider.only.is_empty()
            }
            _ => true,
        };
        if node.object.parts.iter().any(|part| matches!(part, Part::SpringBone(_) | Part::SpringCollider(_)))
        {
            draft.change(node.object.id, |object| object.parts.retain_mut(stays));
        }
    }
}

/// `None` if there is no such object or part.
pub(crate) fn set_field(
    draft: &mut Draft,
    object: ObjectId,
    which: PartRef,
    path: &str,
    value: &Value,
) -> Option<Result<(), FieldError>> {
    let node = draft.scene.node(object)?;
    let mut outcome = None;
    change(draft, object, which, |part| {
        let before = part.clone();
        outcome = Some(part.set(path, value));
        // Another kind of shape takes up the room of the old one.
        if let (Part::Collider(old), Part::Collider(new)) = (before, part)
            && std::mem::discriminant(&old.shape) != std::mem::discriminant(&new.shape)
        {
            match (&old.shape, &new.shape) {
                (_, Shape::Mesh) => (new.offset, new.rotation, new.fit) = Default::default(),
                (Shape::Mesh, Shape::Triangles(_)) if node.art().is_some() => {
                    node.art()
                        .inspect(|mesh| new.shape = Shape::Triangles(crate::parts::Triangles::of(mesh)));
                }
                (Shape::Mesh, _) => wrap_render_mesh(new, node),
                (old, _) => {
                    fill(new, old.solids(Mat3::IDENTITY).iter().map(|it| it.bounds()).collect(), node)
                }
            }
        }
    });
    outcome
}

fn wrap_render_mesh(collider: &mut Collider, node: &SceneNode) {
    let unit = Bounds::around(Vec3::ZERO, Vec3::splat(0.5));
    fill(collider, node.render_mesh.as_ref().map_or(unit, |render_mesh| render_mesh.whole.bounds()), node);
}

/// Sizes and moves a collider to fill a box that is given in its own axes.
fn fill(collider: &mut Collider, bounds: Bounds, node: &SceneNode) {
    let Some(bounds) = bounds.non_empty() else { return };
    let scale = node.world_from_object.to_scale_rotation_translation().0.abs();
    let least = (LEAST_SIZE / scale).clamp(Vec3::splat(1e-4), Vec3::splat(1e3));
    collider.shape.resize(rounded(bounds.size().max(least), 1e5));
    collider.offset = rounded(collider.object_from_shape().transform_point3(bounds.centre()), 1e5);
}

pub(crate) fn add(draft: &mut Draft, objects: &[ObjectId], part: &Part) {
    let scene = draft.scene;
    for node in objects.iter().filter_map(|&id| scene.node(id)) {
        let mut part = part.clone();
        if let Part::Collider(collider) = &mut part
            && node.render_mesh.is_some()
            && collider.shape != Shape::Mesh
        {
            wrap_render_mesh(collider, node);
        }
        if let Part::Joint(joint) = &mut part {
            joint.to = joint.to.or_else(|| body_above(scene, node));
        }
        draft.change(node.object.id, |object| {
            let kind = part.kind();
            object.parts.retain(|other| !displaces(&part, other));
            match object.parts.iter_mut().find(|other| other.kind() == kind && !kind.repeats()) {
                Some(old) => *old = part,
                None => object.parts.push(part),
            }
        });
    }
}

/// What a new joint of a bone holds on to: the nearest dynamic body above it, or else the bone or the body that
/// it hangs from. `None` for any other object, and for the top of a rig that stands in the world.
fn body_above(scene: &Scene, node: &SceneNode) -> Option<ObjectId> {
    node.bone?;
    let above = || scene.lineage(node.object.id).skip(1);
    let has_body = |it: &&SceneNode| it.object.body().is_some() || it.object.character().is_some();
    let dynamic = above().find(has_body).filter(|it| scene.def.is_dynamic(it.body));
    dynamic.or_else(|| above().find(|it| it.bone.is_some() || has_body(it))).map(|it| it.object.id)
}

pub(crate) fn replace_colliders(draft: &mut Draft, fitted: &[(ObjectId, Vec<Collider>)]) {
    // Copies that are turned differently may get fits that differ in their last digits.
    let mut seen = QuickSet::default();
    for (id, colliders) in fitted {
        if !seen.insert(draft.copies.original(*id)) {
            continue;
        }
        draft.change(*id, |object| set_colliders(object, colliders, |collider| !collider.trigger));
    }
}

/// Puts colliders where the first of those that they replace was.
pub(super) fn set_colliders(
    object: &mut Object,
    colliders: &[Collider],
    is_replaced: impl Fn(&Collider) -> bool,
) {
    let is_replaced = |part: &Part| part.collider().is_some_and(&is_replaced);
    let at = object.parts.iter().position(is_replaced).unwrap_or(object.parts.len());
    object.parts.retain(|part| !is_replaced(part));
    object.parts.splice(at..at, colliders.iter().cloned().map(Part::Collider));
}

/// Hands the record of a fit on to the first collider that is left.
pub(super) fn keep_record(object: &mut Object, record: Option<FitRecord>) {
    if let Some(first) = object.colliders_mut().find(|it| !it.trigger && it.shape != Shape::Mesh) {
        first.fit = first.fit.or(record);
    }
}

/// Sets the field of this name on every collider and character at or under some objects.
pub(crate) fn assign(
    draft: &mut Draft,
    objects: &[ObjectId],
    field: &str,
    value: &Value,
) -> Result<(), EditError> {
    let scene = draft.scene;
    let nodes = scene.topmost(objects).into_iter().flat_map(|id| scene.subtree(id));
    let colliding: Vec<_> = nodes
        .filter(|node| !node.colliders.is_empty() || node.object.soft_body().is_some())
        .map(|node| node.object.id)
        .collect();
    let Some(&first) = objects.first() else { return Ok(()) };
    if colliding.is_empty() {
        return Err(EditError::Refused(format!("{:?} has no collider; add one first", scene.name(first))));
    }
    let mut outcomes = Vec::new();
    draft.change_all(&colliding, |object| {
        let parts = object.parts.iter_mut();
        outcomes.extend(parts.map(|part| part.set(&format!("{}.{field}", part.kind().name()), value)));
    });
    set_in_any(field, outcomes)
        .map_err(|error| EditError::Field { owner: scene.name(first).to_owned(), error })
}
