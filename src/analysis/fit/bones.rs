//! Capsules for bones, from the skin that each one moves.

use crate::analysis::rig::Anatomy;
use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::{flesh, girth};
use crate::geometry::fit::{Rod, least_thickness};
use crate::geometry::{Bounds, split_affine};
use crate::parts::{Collider, ObjectId, Shape, degrees_from_quat, rounded};
use crate::sim::{Scene, SceneNode};

/// Fewer points of skin than this are a stray weight, and no part of the body.
const LEAST_POINTS: usize = 4;
/// In a rig with no limbs, a bone whose skin is under this share of the rig's size is a small one.
const SMALL: f32 = 0.05;

/// For each joint that moves skin, the capsule that replaces its solid colliders. It keeps the
/// material, layer and margin of the first. The joints are those at or under `ids`, and those of the
/// skinned meshes there. Fingers and other small bones get none unless they are among `ids` themselves, and
/// a rig with limbs gets one for each joint of its body.
pub fn bone_capsules(scene: &Scene, ids: &[ObjectId]) -> Vec<(ObjectId, Vec<Collider>)> {
    let mut wanted = vec![false; scene.nodes.len()];
    for at in ids.iter().filter_map(|&id| scene.index_of(id)).flat_map(|at| at..scene.nodes[at].end) {
        wanted[at] = true;
        scene.nodes[at].skin.iter().for_each(|joint| wanted[joint.node] = true);
    }
    let mut skins = flesh(scene, |at| wanted[at]);
    let mut models: Vec<_> =
        skins.keys().filter_map(|&at| Some(scene.nodes[at].origin.as_ref()?.instance)).collect();
    models.dedup();
    for anatomy in models.into_iter().filter_map(|model| Anatomy::of(scene, model).ok()) {
        let least = anatomy.bounds.size().max_element() * SMALL;
        skins.retain(|&at, skin| {
            let (node, id) = (&scene.nodes[at], scene.nodes[at].object.id);
            let is_joint = anatomy.roles.joints().any(|it| it.1 == id) && !anatomy.roles.limbs.is_empty();
            if is_joint {
                *skin = anatomy.flesh(id).to_vec();
            }
            let is_large = || {
                anatomy.roles.limbs.is_empty()
                    && Bounds::of(skin.iter().copied()).size().max_element() > least
            };
            node.origin.as_ref().is_none_or(|it| it.instance != anatomy.object)
                || is_joint
                || ids.contains(&id)
                || is_large()
        });
    }
    let fit = |(at, flesh): (usize, Vec<Vec3>)| {
        let node = &scene.nodes[at];
        Some((node.object.id, vec![capsule(node, &flesh).filter(|_| node.is_joint)?]))
    };
    skins.into_par_iter().filter_map(fit).collect()
}

fn capsule(node: &SceneNode, flesh: &[Vec3]) -> Option<Collider> {
    if flesh.len() < LEAST_POINTS {
        return None;
    }
    let (pose, stretch) = split_affine(&node.world_from_object);
    let points: Vec<Vec3> = flesh.iter().map(|&point| pose.inverse_transform_point(point)).collect();
    let Rod { centre, axis, .. } = Rod::capsule_around(&points);
    // A wrap would stand proud of the skin at both ends. This one ends where the skin does.
    let along = points.iter().map(|&point| (point - centre).dot(axis));
    let (low, high) = along.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let radius = girth(&points, centre, axis)?.max(least_thickness(high - low));
    let centre = centre + axis * (low + high) * 0.5;

    // Colliders are in the bone's own units, and a round one takes its largest scale across the axis.
    let unstretch = stretch.inverse();
    let turn = Quat::from_rotation_arc(Vec3::Y, (unstretch * axis).try_normalize()?);
    let scale = |axis: Vec3| (stretch * (turn * axis)).length();
    let size = Vec3::new(radius / scale(Vec3::X).max(scale(Vec3::Z)), (high - low) / scale(Vec3::Y), 0.0);
    // Four figures, whatever the unit.
    let per_unit = 10_f64.powi(3 - size.x.log10().floor() as i32);
    let size = rounded(size, per_unit);
    let old = node.object.colliders().find(|collider| !collider.trigger).cloned().unwrap_or_default();
    size.is_finite().then(|| Collider {
        shape: Shape::capsule(size.x, size.y.max(size.x * 2.0)),
        offset: rounded(unstretch * centre, per_unit),
        rotation: rounded(degrees_from_quat(turn), 100.0),
        ..old
    })
}
