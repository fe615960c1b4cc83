//! Which part of a skin belongs to which bone.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3};

use crate::model::{BindShape, Posture};
use crate::sim::{Scene, SceneNode};

/// How many points are spread over each skinned mesh. Too few, and finger bones get none.
const SAMPLES: f64 = 50_000.0;
/// A point belongs to each joint that has at least this share of its greatest weight. Lower, and
/// capsules reach far past their joints; at 1, those of neighbours barely meet.
const OWNING_SHARE: f32 = 0.8;
/// The share of a bone's skin that its girth takes in. The rest is spikes, buckles and ears.
const GIRTH_SHARE: f32 = 0.85;
/// Multiples of this fill the unit square evenly: the reciprocals of the plastic number and its square.
const SCATTER: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

/// For each wanted scene node that is a joint, points of the skin that it moves most, in the world at
/// rest. They are spread by area, since a plain limb may have vertices only at its ends.
pub(crate) fn flesh(scene: &Scene, wanted: impl Fn(usize) -> bool) -> BTreeMap<usize, Vec<Vec3>> {
    let mut flesh: BTreeMap<usize, Vec<Vec3>> = BTreeMap::new();
    for node in scene.nodes.iter().filter(|node| node.skin.iter().any(|joint| wanted(joint.node))) {
        sample(scene, node, |joint, point| {
            let owner = node.skin[joint as usize].node;
            if wanted(owner) {
                flesh.entry(owner).or_default().push(point);
            }
        });
    }
    flesh
}

/// The distance from a line within which most of some points lie.
pub(crate) fn girth(points: &[Vec3], through: Vec3, axis: Vec3) -> Option<f32> {
    let mut distances: Vec<f32> =
        points.iter().map(|&point| (point - through).reject_from_normalized(axis).length()).collect();
    let nth = (distances.len().checked_sub(1)? as f32 * GIRTH_SHARE) as usize;
    Some(*distances.select_nth_unstable_by(nth, f32::total_cmp).1)
}

/// Visits each point once for each joint that owns it.
fn sample(scene: &Scene, node: &SceneNode, mut visit: impl FnMut(u32, Vec3)) {
    let Some((render_mesh, deformer)) =
        node.render_mesh.as_ref().and_then(|it| Some((it, it.deformer.as_ref()?)))
    else {
        return;
    };
    let from_bind: Vec<_> =
        node.skin.iter().map(|it| scene.nodes[it.node].world_from_object * it.node_from_bind).collect();
    let posture =
        Posture { from_bind: &from_bind, from_node: node.world_from_object, weights: &deformer.weights };
    let mut triangles = Vec::new();
    // Cloth is no flesh.
    let soft = scene.soft(node.object.id).map(|soft| soft.worn_mesh());
    let is_flesh =
        |nth, vertices| soft.is_none_or(|worn| worn.is_some_and(|it| it.is_only_skinned(nth, vertices)));
    for ((surface, shape), nth) in render_mesh.surfaces.iter().zip(&deformer.surfaces).zip(0..) {
        let positions = shape.posed(&posture).0;
        for &vertices in surface.mesh.triangles.iter().filter(|&&vertices| is_flesh(nth, vertices)) {
            let [a, b, c] = vertices.map(|vertex| positions[vertex as usize]);
            triangles.push((
                shape,
                vertices,
                [a, b, c],
                (b - a).as_dvec3().cross((c - a).as_dvec3()).length(),
            ));
        }
    }
    let total: f64 = triangles.iter().map(|&(.., area)| area).sum();
    if !total.is_normal() {
        return;
    }
    let (mut due, mut taken, mut weights) = (0.0, 0.0, Vec::new());
    for (shape, vertices, [a, b, c], area) in triangles {
        due += area / total * SAMPLES;
        while taken < due {
            taken += 1.0;
            let square = (SCATTER * taken).fract().as_vec2();
            let within = if square.element_sum() > 1.0 { 1.0 - square } else { square };
            blend_weights(shape, vertices, [1.0 - within.element_sum(), within.x, within.y], &mut weights);
            let most = weights.iter().map(|&(_, weight)| weight).fold(0.0, f32::max);
            for &(joint, _) in weights.iter().filter(|&&(_, weight)| weight >= most * OWNING_SHARE) {
                visit(joint, a + (b - a) * within.x + (c - a) * within.y);
            }
        }
    }
}

/// Each joint's weight at a point of a triangle, given as the shares of its corners.
fn blend_weights(shape: &BindShape, vertices: [u32; 3], shares: [f32; 3], weights: &mut Vec<(u32, f32)>) {
    weights.clear();
    for (vertex, share) in vertices.into_iter().zip(shares) {
        for influence in shape.influences(vertex as usize) {
            match weights.iter_mut().find(|(joint, _)| *joint == influence.joint) {
                Some((_, weight)) => *weight += influence.weight * share,
                None => weights.push((influence.joint, influence.weight * share)),
            }
        }
    }
}
