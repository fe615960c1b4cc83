//! What goes with a shape when an edit resizes it: the colliders that were fitted to it, and its hinges.

use glam::{Affine3A, Vec3};

use super::draft::Draft;
use super::parts::set_colliders;
use crate::analysis::fit::{self, pieces, ramp};
use crate::geometry::{Bounds, Mesh};
use crate::parts::{Collider, FitKind, FitRecord, FitSettings, Part, Piece, Shape, rounded};
use crate::project::{Look, Object};
use crate::sim::{FitRequest, SceneNode};

/// An anchor within this share of a shape's size from one of its sides belongs to that side.
const ON_SIDE: f32 = 0.15;

pub(super) fn follow_sizes(draft: &mut Draft) {
    let followed = draft.all_edited().filter_map(|(node, edited)| {
        let is_dynamic = draft.scene.def.is_dynamic(node.body);
        Some((edited.id, followed(node, edited, is_dynamic)?))
    });
    for (id, parts) in followed.collect::<Vec<_>>() {
        draft.change(id, |object| object.parts = parts);
    }
}

fn piece_of(object: &Object) -> Option<&Piece> {
    if let Some(Look::Blockout(blockout)) = &object.look { Some(&blockout.piece) } else { None }
}

/// The box of an object that is one simple collider and nothing more.
fn sole_collider(object: &Object) -> Option<Bounds> {
    let mut solid = object.colliders().filter(|it| !it.trigger);
    let only = solid.next().filter(|it| solid.next().is_none() && pieces::is_convex(it))?;
    Bounds::of(pieces::surface(only).positions).non_empty()
}

fn followed(node: &SceneNode, edited: &Object, is_dynamic: bool) -> Option<Vec<Part>> {
    let mut object = edited.clone();
    let (was, is) = match piece_of(&node.object).zip(piece_of(edited)) {
        Some((old, new)) if old != new && edited.soft_body().is_none() => {
            let (old, new) = (node.art()?, std::sync::Arc::new(Mesh::from(new.mesh())));
            let request = |kind| {
                FitRequest::new(
                    new.clone(),
                    &node.world_from_object,
                    kind,
                    FitSettings::default(),
                    is_dynamic,
                )
            };
            follow_colliders(&mut object, old, &new, &node.world_from_object, request);
            (old.bounds(), new.bounds())
        }
        None if node.render_mesh.is_none() && edited.parts.iter().any(|part| part.joint().is_some()) => {
            let sizes = sole_collider(&node.object).zip(sole_collider(edited));
            sizes.filter(|(was, is)| !was.size().abs_diff_eq(is.size(), 1e-5))?
        }
        _ => return None,
    };
    for part in &mut object.parts {
        if let Part::Joint(joint) = part {
            joint.anchor = rounded(carried(joint.anchor, was, is), 1e5);
        }
    }
    Some(object.parts)
}

/// A point at a side of a box keeps its distance from that side, and one within keeps its share of the way.
fn carried(point: Vec3, was: Bounds, is: Bounds) -> Vec3 {
    let along = |axis: usize| {
        let (from_min, from_max) = (point[axis] - was.min[axis], point[axis] - was.max[axis]);
        let size = was.size()[axis];
        match from_min / size {
            _ if size <= 0.0 => point[axis],
            share if share <= ON_SIDE => is.min[axis] + from_min,
            share if share >= 1.0 - ON_SIDE => is.max[axis] + from_max,
            share => is.min[axis] + share * is.size()[axis],
        }
    };
    Vec3::from_array([0, 1, 2].map(along))
}

/// A ramp and an untouched simple fit are made again. Any other collider is stretched as the piece was.
fn follow_colliders(
    object: &mut Object,
    old: &std::sync::Arc<Mesh>,
    new: &Mesh,
    world_from_object: &Affine3A,
    request: impl Fn(FitKind) -> FitRequest,
) {
    let is_own = |collider: &Collider| !collider.trigger && collider.shape != Shape::Mesh;
    let own: Vec<_> = object.colliders().filter(|it| is_own(it)).cloned().collect();
    let Some(first) = own.first() else { return };
    let is_same = |made: &[Collider]| {
        made.iter()
            .map(|it| (&it.shape, it.offset, it.rotation))
            .eq(own.iter().map(|it| (&it.shape, it.offset, it.rotation)))
    };
    // A decomposition is too slow to follow a drag.
    let kind = first.fit.map(|record| record.kind).filter(|&kind| kind != FitKind::Decomposition);
    let refitted = kind.map(&request).and_then(|request| {
        let before = fit::fit_one(&FitRequest { mesh: old.clone(), ..request.clone() }, false, &|| true)?;
        is_same(&before).then(|| fit::fit_one(&request, false, &|| true))?
    });
    let ramps = || {
        is_same(&ramp::over_stairs(old, world_from_object)).then(|| ramp::over_stairs(new, world_from_object))
    };
    let colliders = match refitted.or_else(ramps).filter(|made| !made.is_empty()) {
        Some(made) => fit::alike(&made, Some(first)),
        None => {
            let (was, is) = (old.bounds(), new.bounds());
            let scale =
                Vec3::select(was.size().min(is.size()).cmpgt(Vec3::ZERO), is.size() / was.size(), Vec3::ONE);
            let by = Affine3A::from_translation(is.centre())
                * Affine3A::from_scale(scale)
                * Affine3A::from_translation(-was.centre());
            // A stretch accounts for a new size, but not for a new window or another count of steps.
            let mut stretched = crate::geometry::MeshData::default();
            stretched.append_bare(old, &by);
            let stretched = Mesh::from(stretched);
            let follow = |it: &Collider| Collider {
                fit: it.fit.map(|record| {
                    if record.is_of(old) { FitRecord::of(record.kind, &stretched) } else { record }
                }),
                ..pieces::transformed(it, &by)
            };
            own.iter().map(follow).collect()
        }
    };
    set_colliders(object, &colliders, is_own);
}
