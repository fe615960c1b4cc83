//! All that a walker keeps from one tick to the next.

use std::ops::Range;

use glam::Vec3;

use super::body_pose::BodyPose;
use super::corridor::Corridor;
use super::foot::{Foot, LegOrder};
use super::math::horizontal;
use super::phase::GaitPhase;
use super::report::Hindrance;
use crate::def::{ColliderIndex, WalkerDef};
use crate::geometry::Pose;

/// The feet keep their holds through this many seconds in the air, unless it jumped.
pub(super) const MAX_HOP_TIME: f32 = 0.12;
/// Under this share of the speed that it wants, a walker counts as stopped.
pub(super) const STOPPED_FRACTION: f32 = 0.05;

/// What the input asked for in the last tick, and what came of it. Seconds are the gait's own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputLimits {
    /// In m/s: the way that it is sent, that as it slides along walls, and what it was let do.
    pub requested: Vec3,
    pub desired: Vec3,
    pub allowed: Vec3,
    /// In radians a second.
    pub desired_turn_rate: f32,
    pub allowed_turn_rate: f32,
    /// To the facing that it is turning to, in radians.
    pub turn_left: Option<f32>,
    /// The share of its speed that the length of its stride cost it.
    pub stride_loss: f32,
    /// With the share of its speed that was left, by the walls at its hips and by all else.
    pub wall_limit: Option<(f32, Hindrance)>,
    pub tightest_limit: Option<(f32, Hindrance)>,
}

/// A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug)]
pub(crate) struct GaitState {
    pub(super) feet: Vec<Foot>,
    pub(super) gait_phase: GaitPhase,
    pub(super) body_pose: BodyPose,
    pub(super) corridor: Corridor,
    pub(super) input_limits: InputLimits,
    /// The character's pose, and the carriage's.
    pub(super) character_pose: Pose,
    pub(super) world_from_body: Pose,
    /// The gait's seconds in a real one, and the limb that is slowing it.
    pub(super) time_scale: f32,
    pub(super) lagging_leg: Option<Hindrance>,
    /// What it expects over its floor, in metres and in radians about Y for each of the gait's seconds.
    pub(super) velocity: Vec3,
    pub(super) yaw_rate: f32,
    /// As it really was in the last tick.
    pub(super) last_velocity: Vec3,
    /// What the character stands on, and where that was.
    pub(super) floor: Option<(ColliderIndex, Pose)>,
    /// What the character is up against.
    pub(super) blocking_collider: Option<ColliderIndex>,
    /// In seconds.
    pub(super) air_time: f32,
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
        }
    }

    /// Where the rig is carried, given where the character is.
    pub(crate) fn carry(&self, def: &WalkerDef, character_pose: &Pose) -> Pose {
        self.body_pose.pose(def, character_pose)
    }

    /// For each leg.
    pub(crate) fn orders(&self, dt: f32) -> impl Iterator<Item = LegOrder> {
        self.feet.iter().map(move |foot| foot.order(dt))
    }

    /// Drops every reference to some despawned colliders, whose indices may be used again.
    #[expect(dead_code, reason = "the world does not despawn yet")]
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

    /// Whether the mover has met something that the feelers did not.
    pub(super) fn is_blocked(&self) -> bool {
        horizontal(self.last_velocity).length()
            < self.input_limits.allowed.length() * self.time_scale * STOPPED_FRACTION
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
