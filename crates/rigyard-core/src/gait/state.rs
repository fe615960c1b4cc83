//! All that a walker keeps from one tick to the next.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::body_pose::BodyPose;
use super::corridor::Corridor;
use super::foot::{Foot, LegOrder};
use super::math::horizontal;
use super::phase::GaitPhase;
use super::report::{Hindrance, Remedy};
use crate::def::{BoneRef, ColliderIndex, WalkerDef};
use crate::geometry::Pose;

/// The feet keep their locks through this many seconds in the air, unless the character jumped.
pub(super) const MAX_HOP_TIME: f32 = 0.12;
/// Below this fraction of its desired speed, a walker counts as stopped.
pub(super) const STOPPED_FRACTION: f32 = 0.05;

/// What the input asked for in the last tick, and what the legs allowed. Rates are in gait time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputLimits {
    /// The input's velocity, fitted to the stride, in m/s.
    pub(crate) requested: Vec3,
    /// `requested` after sliding along the walls at the hips.
    pub(crate) desired: Vec3,
    /// `desired` after the acceleration and every limit.
    pub allowed: Vec3,
    /// The turn rate toward the wanted facing, fitted to the stride, in radians a second.
    pub(crate) desired_turn_rate: f32,
    /// `desired_turn_rate` after its ramp and every limit.
    pub(crate) allowed_turn_rate: f32,
    /// The angle that remains to the wanted facing, in radians.
    pub(crate) turn_left: Option<f32>,
    /// The fraction of the speed that was lost to a shortened stride.
    pub(crate) stride_loss: f32,
    /// The fraction of the speed that sliding along the walls at the hips left, and the wall.
    pub(crate) wall_limit: Option<(f32, Hindrance)>,
    /// The fraction of the speed that the tightest other limit left, and its cause.
    pub(crate) tightest_limit: Option<(f32, Hindrance)>,
}

/// A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug)]
pub(crate) struct GaitState {
    pub(super) feet: Vec<Foot>,
    pub(super) gait_phase: GaitPhase,
    pub(super) body_pose: BodyPose,
    pub(super) corridor: Corridor,
    pub(super) input_limits: InputLimits,
    /// The character's world pose.
    pub(super) character_pose: Pose,
    /// The body's world pose, which carries the rig.
    pub(super) world_from_body: Pose,
    /// Seconds of gait time in one real second.
    pub(super) time_scale: f32,
    /// The leg whose lagging limb is lowering `time_scale`.
    pub(super) lagging_leg: Option<Hindrance>,
    /// The predicted velocity relative to the floor, in metres for each second of gait time.
    pub(super) velocity: Vec3,
    /// The predicted turn about Y, in radians for each second of gait time.
    pub(super) yaw_rate: f32,
    /// The measured velocity relative to the floor in the last tick, in m/s.
    pub(super) last_velocity: Vec3,
    /// The collider that the character stands on, and its pose in the last tick.
    pub(super) floor: Option<(ColliderIndex, Pose)>,
    /// The collider that has stopped the mover.
    pub(super) blocking_collider: Option<ColliderIndex>,
    /// Seconds since the character was last grounded.
    pub(super) air_time: f32,
    /// Where the clip that keeps in step is, in gait cycles since its first leg was in mid-swing.
    pub(super) clip_phase: f32,
    /// The slope of the ground that a biped is about to step on, along its front.
    pub(super) slope_ahead: f32,
    pub(super) remedy: Option<Remedy>,
}

impl GaitState {
    pub(crate) fn new(def: &WalkerDef, character_pose: Pose) -> Self {
        Self {
            feet: def.legs.iter().map(|leg| Foot::new(leg, &character_pose)).collect(),
            gait_phase: GaitPhase::default(),
            body_pose: BodyPose::default(),
            corridor: Corridor::default(),
            input_limits: InputLimits::default(),
            character_pose,
            world_from_body: character_pose,
            time_scale: 1.0,
            lagging_leg: None,
            velocity: Vec3::ZERO,
            yaw_rate: 0.0,
            last_velocity: Vec3::ZERO,
            floor: None,
            blocking_collider: None,
            air_time: 0.0,
            clip_phase: 0.0,
            slope_ahead: 0.0,
            remedy: None,
        }
    }

    /// The body's world pose for a given pose of the character.
    pub(crate) fn carry(&self, def: &WalkerDef, character_pose: &Pose) -> Pose {
        self.body_pose.pose(def, character_pose)
    }

    /// Each leg's target and speed limit for this tick. `walker` is its own index.
    pub(crate) fn orders(&self, walker: usize, dt: f32) -> impl Iterator<Item = LegOrder> {
        self.feet.iter().enumerate().map(move |(leg, foot)| foot.order(walker, leg, dt))
    }

    /// What the spine's bones are turned by, on top of the clips and in their own axes.
    pub(crate) fn spine_turns(&self, def: &WalkerDef) -> impl Iterator<Item = (BoneRef, Quat)> {
        let bend = self.body_pose.bend.position.x;
        def.spine.iter().map(move |it| (it.bone, Quat::from_axis_angle(it.axis, bend * it.share)))
    }

    /// What the toes are turned by, from the rest pose and in their own axes.
    pub(crate) fn toe_turns(&self, def: &WalkerDef) -> impl Iterator<Item = (BoneRef, Quat)> {
        self.feet.iter().zip(&def.legs).filter_map(|(foot, leg)| {
            leg.toe_bone.map(|toe| (toe.bone, Quat::from_axis_angle(toe.axis, -foot.heel_roll * toe.share)))
        })
    }

    /// Drops every reference to some despawned colliders, whose indices may be used again.
    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        let is_gone = |collider: ColliderIndex| colliders.contains(&collider.0);
        self.feet.iter_mut().for_each(|foot| foot.forget(is_gone, &self.world_from_body));
        self.floor.take_if(|(floor, _)| is_gone(*floor));
        self.blocking_collider.take_if(|blocking_collider| is_gone(*blocking_collider));
        for limit in
            [&mut self.corridor.end, &mut self.input_limits.wall_limit, &mut self.input_limits.tightest_limit]
        {
            limit.take_if(|(_, why)| matches!(*why, Hindrance::Wall(Some(wall)) if is_gone(wall)));
        }
    }

    pub(super) fn is_airborne(&self) -> bool {
        self.air_time > MAX_HOP_TIME
    }

    pub(super) fn floor(&self) -> Option<ColliderIndex> {
        self.floor.map(|(collider, _)| collider)
    }

    /// Whether the mover has hit an obstacle that the corridor's casts missed.
    pub(super) fn is_blocked(&self) -> bool {
        horizontal(self.last_velocity).length()
            < self.input_limits.allowed.length() * self.time_scale * STOPPED_FRACTION
    }

    /// The approximate size of a clone, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
