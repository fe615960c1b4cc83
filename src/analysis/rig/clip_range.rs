//! How a model's clips turn its joints.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec3};

use crate::geometry::rigid_part;
use crate::parts::{ObjectId, RigLimits};
use crate::sim::Scene;

/// In Hz.
const SAMPLE_RATE: f32 = 30.0;

/// For each joint, its turns from the rest pose against the joint that it hangs from, in the world's axes at rest.
pub(super) type ClipTurns = HashMap<ObjectId, Vec<Quat>>;

/// `top` is the node that shows the model, and `joints` are pairs of a joint and what it hangs from.
pub(super) fn sample(
    scene: &Scene,
    top: usize,
    joints: impl Iterator<Item = (ObjectId, ObjectId)>,
    limits: RigLimits,
) -> ClipTurns {
    let (nodes, object) = (&scene.nodes[top..scene.nodes[top].end], scene.nodes[top].object.id);
    let clips = scene.model_of(object).map_or(&[][..], |model| &model.clips);
    let own = nodes.iter().enumerate().filter_map(|(at, node)| Some((node.origin.as_ref()?, at)));
    let places: HashMap<_, _> =
        own.filter(|(it, _)| it.instance == object).map(|(it, at)| (it.index, at)).collect();
    let place = |id| Some(scene.index_of(id)? - top);
    let joints: Vec<_> = joints.filter_map(|(id, parent)| Some((id, place(id)?, place(parent)?))).collect();
    let rotation = |placed: &Affine3A| rigid_part(placed).rotation;
    let rest_from_world: Vec<_> =
        nodes.iter().map(|node| rotation(&node.world_from_object).inverse()).collect();

    // Anatomical limits take only the axes of hinges from the clips, which a few poses show.
    let most_samples = if limits == RigLimits::FromClips { 4000.0 } else { 300.0 };
    let rate = SAMPLE_RATE.min(most_samples / clips.iter().map(|clip| clip.duration).sum::<f32>());
    let (mut turns, mut placed) = (ClipTurns::new(), vec![nodes[0].world_from_object; nodes.len()]);
    for clip in clips {
        let steps = (clip.duration * rate).ceil().max(1.0);
        for step in 0..=steps as usize {
            let mut local: Vec<_> = nodes.iter().map(|node| node.rest).collect();
            for track in clip.tracks().iter().filter(|track| track.channel().moves_node()) {
                if let Some(&at) = places.get(&track.node) {
                    track.apply(clip.duration * step as f32 / steps, &mut local[at], &mut []);
                }
            }
            for (at, node) in nodes.iter().enumerate().skip(1) {
                let above = placed[node.parent.unwrap_or(top) - top];
                placed[at] = above * Affine3A::from_scale(Vec3::splat(node.unit)) * local[at].affine();
            }
            let turn = |at: usize| rotation(&placed[at]) * rest_from_world[at];
            for &(id, own, parent) in &joints {
                let turn = (turn(parent).inverse() * turn(own)).normalize();
                turns.entry(id).or_default().extend(turn.is_finite().then_some(if turn.w < 0.0 {
                    -turn
                } else {
                    turn
                }));
            }
        }
    }
    turns
}
