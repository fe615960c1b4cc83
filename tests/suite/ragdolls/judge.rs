//! Judges a run by its bones and by the joints' parts, without the ragdoll's own report.

use glam::{Quat, Vec2, Vec3};
use rigyard::geometry::{Pose, split_affine};
use rigyard::parts::*;
use rigyard::physics::Frame;
use rigyard::sim::{Scene, SceneNode};

use super::fixtures::*;
use crate::support::*;

#[derive(Debug, Default)]
pub struct Fall {
    /// The seconds from its landing to its last move. It has landed once its hips are within 15% of its size of
    /// the height that they end at.
    pub settling: f32,
    /// The same from its first touch.
    pub after_touch: f32,
    /// In metres.
    pub gap: f32,
    /// In degrees.
    pub past_limit: f32,
    pub knee_backward: f32,
    /// How far its hips came down, in metres.
    pub descent: f32,
}

fn pose(scene: &Scene, node: &SceneNode, frame: &Frame) -> Pose {
    split_affine(&scene.world_from_bone(node, frame).unwrap_or(node.world_from_object)).0
}

/// In degrees. `turn` is from the rest pose, in the bone's own axes.
fn past_limit(kind: &JointKind, turn: Quat) -> f32 {
    let axis = kind.axis().unwrap().normalize();
    let twist = 2.0 * (turn.xyz().dot(axis) / turn.w).atan().to_degrees();
    let beyond =
        |limits: &Option<TurnLimits>| limits.as_ref().map_or(0.0, |it| (it.min - twist).max(twist - it.max));
    let ball = match kind {
        JointKind::Hinge(hinge) => {
            return beyond(&hinge.limits).max(axis.angle_between(turn * axis).to_degrees());
        }
        JointKind::Ball(ball) => ball,
        other => panic!("{other:?}"),
    };
    let (cone, swing) = (ball.cone.clone().unwrap_or_default(), ball.swing.unwrap());
    let toward = cone.toward.reject_from(axis).normalize_or(axis.any_orthonormal_vector());
    let lean = axis.cross(toward * cone.lean + axis.cross(toward) * cone.lean_across);
    let pointing = Quat::from_scaled_axis(-lean.map(f32::to_radians)) * turn * axis;
    let side = Vec2::new(pointing.dot(toward), pointing.dot(axis.cross(toward))).normalize_or(Vec2::X);
    let radii = Vec2::new(swing, cone.across.unwrap_or(swing));
    if (side * axis.angle_between(pointing).to_degrees() / radii).length() <= 1.0 {
        return beyond(&ball.twist);
    }
    let rim = (0..720).map(|step| {
        let tilt = Vec2::from_angle((step as f32 * 0.5).to_radians()) * radii;
        Quat::from_scaled_axis(axis.cross(toward * tilt.x + axis.cross(toward) * tilt.y).map(f32::to_radians))
            * axis
    });
    let nearest = rim.map(|it| it.distance(pointing)).fold(f32::MAX, f32::min);
    beyond(&ball.twist).max(nearest.to_degrees())
}

/// Of the bones that have joints, over some seconds from the rest pose. `size` is the model's, in metres.
pub fn fall(run: &mut Run, seconds: f32, size: f32) -> Fall {
    let frames: Vec<_> = (0..=run.scene.def.settings.tick_at(seconds)).map(|tick| run.frame(tick)).collect();
    let (scene, mut fall) = (&run.scene, Fall::default());
    let mut moved = 0;
    for node in &scene.nodes {
        let Some(joint) = node.object.parts.iter().find_map(Part::joint) else { continue };
        let above = scene.node(joint.to.unwrap()).unwrap();
        let rest = split_affine(&above.world_from_object).0.inv_mul(&split_affine(&node.world_from_object).0);
        for frame in &frames {
            let offset = rest.inv_mul(&pose(scene, above, frame).inv_mul(&pose(scene, node, frame)));
            fall.gap = fall.gap.max(offset.translation.length());
            fall.past_limit = fall.past_limit.max(past_limit(&joint.kind, offset.rotation));
        }
        // Still is slower than 1.5% of its size in a second.
        let step = |pair: &[std::sync::Arc<Frame>]| {
            pose(scene, node, &pair[0]).translation.distance(pose(scene, node, &pair[1]).translation)
        };
        moved = moved.max(
            frames
                .windows(2)
                .rposition(|pair| step(pair) > 0.015 * size * scene.def.settings.dt())
                .unwrap_or(0),
        );
    }
    let first = scene
        .nodes
        .iter()
        .find(|node| node.body.is_some_and(|body| scene.def.is_dynamic(Some(body))))
        .unwrap();
    let heights: Vec<_> = frames.iter().map(|frame| pose(scene, first, frame).translation.y).collect();
    let last = heights[heights.len() - 1];
    let landed = heights.iter().position(|&height| height < last + 0.15 * size).unwrap();
    let is_touching = |frame: &std::sync::Arc<Frame>| frame.bodies.iter().any(|body| body.impulse > 0.0);
    let touched = frames.iter().position(is_touching).unwrap();
    let since = |tick: usize| scene.def.settings.seconds(moved.saturating_sub(tick) as Tick);
    let knee_backward = frames.iter().map(|frame| knee_backward(scene, frame)).fold(0.0, f32::max);
    Fall {
        settling: since(landed),
        after_touch: since(touched),
        descent: heights[0] - last,
        knee_backward,
        ..fall
    }
}

/// How many degrees a two-legged rig's shin has gone forward of its thigh's line, or of where it was modelled.
fn knee_backward(scene: &Scene, frame: &Frame) -> f32 {
    let model = scene.node(DOLL).unwrap();
    let legs: Vec<_> =
        model.object.parts.iter().filter_map(Part::rig).flat_map(|rig| rig.limbs_of(LimbKind::Leg)).collect();
    let of_leg = |leg: &RigLimb| {
        let bones =
            [*leg.segments.first()?, *leg.segments.get(1)?, leg.end?].map(|id| scene.node(id).unwrap());
        let bend = |[hip, knee, ankle]: [Pose; 3], left: Vec3| {
            let (thigh, shin) = (knee.translation - hip.translation, ankle.translation - knee.translation);
            thigh.cross(shin).dot(hip.rotation * left).atan2(thigh.dot(shin)).to_degrees()
        };
        let rest = bones.map(|node| split_affine(&node.world_from_object).0);
        let other = legs.iter().find(|it| it.1.side != leg.side)?.1.segments[0];
        let across = rest[0].translation - Vec3::from(scene.node(other)?.world_from_object.translation);
        let left = rest[0].rotation.inverse() * across.normalize() * leg.side.sign();
        Some(bend(rest, left).min(0.0) - bend(bones.map(|node| pose(scene, node, frame)), left))
    };
    legs.iter().filter(|_| legs.len() == 2).filter_map(|(_, leg)| of_leg(leg)).fold(0.0, f32::max)
}

impl Fall {
    #[track_caller]
    pub fn assert_sound(&self, what: &str) {
        self.assert_sound_within(2.0, what);
    }

    #[track_caller]
    pub fn assert_sound_within(&self, seconds: f32, what: &str) {
        let is_sound =
            self.settling < seconds && self.gap < 0.01 && self.past_limit < 3.0 && self.knee_backward < 3.0;
        assert!(is_sound, "{what}: {self:.3?}");
    }
}

/// The most degrees that any bone of a powered ragdoll is turned from where it is in the same run, animated.
pub fn angle_from_clip(sketch: &mut Sketch, ticks: Tick) -> f32 {
    let mut clip = sketch.tune_doll(|it| it.mode = RagdollMode::Animated).run();
    let mut powered = sketch.tune_doll(|it| it.mode = POWERED).run();
    let at_tick = |tick| {
        let [a, b] = [&mut clip, &mut powered].map(|run| run.frame(tick));
        let bones = clip.scene.nodes.iter().filter(|node| node.is_joint);
        bones
            .map(|node| {
                pose(&clip.scene, node, &a).rotation.angle_between(pose(&clip.scene, node, &b).rotation)
            })
            .fold(0.0, f32::max)
    };
    (0..=ticks).map(at_tick).fold(0.0, f32::max).to_degrees()
}
