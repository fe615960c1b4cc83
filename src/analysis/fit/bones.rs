//! Capsules for bones, from the skin that each one moves.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::{flesh, girth};
use crate::geometry::fit::{Rod, least_thickness};
use crate::geometry::split_affine;
use crate::parts::{Collider, ObjectId, Shape, degrees_from_quat, rounded};
use crate::sim::{Scene, SceneNode};

/// Fewer points of skin than this are a stray weight, and no part of the body.
const LEAST_POINTS: usize = 4;

/// For each joint that moves skin, the capsule that replaces its solid colliders. It keeps the
/// material, layer and margin of the first. The joints are those at or under `ids`, and those of the
/// skinned meshes there.
pub fn bone_capsules(scene: &Scene, ids: &[ObjectId]) -> Vec<(ObjectId, Vec<Collider>)> {
    let mut wanted = vec![false; scene.nodes.len()];
    for at in ids.iter().filter_map(|&id| scene.index_of(id)).flat_map(|at| at..scene.nodes[at].end) {
        wanted[at] = true;
        scene.nodes[at].skin.iter().for_each(|joint| wanted[joint.node] = true);
    }
    let fit = |(at, flesh): (usize, Vec<Vec3>)| {
        let node = &scene.nodes[at];
        Some((node.object.id, vec![capsule(node, &flesh).filter(|_| node.is_joint)?]))
    };
    flesh(scene, |at| wanted[at]).into_par_iter().filter_map(fit).collect()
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
