//! All that a walker keeps from one tick to the next.

use std::ops::Range;

use glam::Vec3;

use super::body_pose::BodyPose;
use super::foot::{Foot, LegOrder};
use super::math::level;
use super::passage::Passage;
use super::report::Hindrance;
use super::rhythm::Rhythm;
use crate::def::{ColliderIndex, WalkerDef};
use crate::geometry::Pose;

/// The feet keep their holds through this many seconds in the air, unless it jumped.
pub(super) const HOP: f32 = 0.12;
/// Under this share of the speed that it wants, a walker counts as stopped.
pub(super) const STOPPED: f32 = 0.05;

/// What the input asked for in the last tick, and what came of it. Seconds are the gait's own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputLimits {
    /// In m/s: the way that it is sent, that as it slides along walls, and what it was let do.
    pub aim: Vec3,
    pub wanted: Vec3,
    pub allowed: Vec3,
    /// In radians a second.
    pub wanted_turn: f32,
    pub turn: f32,
    /// To the facing that it is turning to, in radians.
    pub turn_left: Option<f32>,
    /// The share of its speed that the length of its stride cost it.
    pub crowding: f32,
    /// With the share of its speed that was left, by the walls at its hips and by all else.
    pub slide: Option<(f32, Hindrance)>,
    pub check: Option<(f32, Hindrance)>,
}

/// A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug)]
pub(crate) struct GaitState {
    pub(super) feet: Vec<Foot>,
    pub(super) rhythm: Rhythm,
    pub(super) body_pose: BodyPose,
    pub(super) passage: Passage,
    pub(super) input_limits: InputLimits,
    /// The character's pose, and the carriage's.
    pub(super) body: Pose,
    pub(super) pose: Pose,
    /// The gait's seconds in a real one, and the limb that is slowing it.
    pub(super) tempo: f32,
    pub(super) snag: Option<Hindrance>,
    /// What it expects over its floor, in metres and in radians about Y for each of the gait's seconds.
    pub(super) velocity: Vec3,
    pub(super) spin: f32,
    /// As it really was in the last tick.
    pub(super) last_velocity: Vec3,
    /// What the character stands on, and where that was.
    pub(super) floor: Option<(ColliderIndex, Pose)>,
    /// What the character is up against.
    pub(super) barrier: Option<ColliderIndex>,
    /// In seconds.
    pub(super) airborne: f32,
}

impl GaitState {
    pub(crate) fn new(def: &WalkerDef, body: Pose) -> Self {
        Self {
            feet: def.legs.iter().map(|leg| Foot::new(leg, &body)).collect(),
            rhythm: Rhythm::default(),
            body_pose: BodyPose::default(),
            passage: Passage::default(),
            input_limits: InputLimits::default(),
            body,
            pose: body,
            tempo: 1.0,
            snag: None,
            velocity: Vec3::ZERO,
            spin: 0.0,
            last_velocity: Vec3::ZERO,
            floor: None,
            barrier: None,
            airborne: 0.0,
        }
    }

    /// Where the rig is carried, given where the character is.
    pub(crate) fn carry(&self, def: &WalkerDef, body: &Pose) -> Pose {
        self.body_pose.pose(def, body)
    }

    /// For each leg.
    pub(crate) fn orders(&self, dt: f32) -> impl Iterator<Item = LegOrder> {
        self.feet.iter().map(move |foot| foot.order(dt))
    }

    /// Drops every reference to some despawned colliders, whose indices may be used again.
    #[expect(dead_code, reason = "the world does not despawn yet")]
    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        let is_gone = |collider: ColliderIndex| colliders.contains(&collider.0);
        self.feet.iter_mut().for_each(|foot| foot.forget(is_gone, &self.pose));
        self.floor.take_if(|(floor, _)| is_gone(*floor));
        self.barrier.take_if(|barrier| is_gone(*barrier));
        for limit in [&mut self.passage.end, &mut self.input_limits.slide, &mut self.input_limits.check] {
            limit.take_if(|(_, why)| matches!(*why, Hindrance::Wall(Some(wall)) if is_gone(wall)));
        }
    }

    pub(super) fn is_aloft(&self) -> bool {
        self.airborne > HOP
    }

    pub(super) fn floor(&self) -> Option<ColliderIndex> {
        self.floor.map(|(collider, _)| collider)
    }

    /// Whether the mover has met something that the feelers did not.
    pub(super) fn is_barred(&self) -> bool {
        level(self.last_velocity).length() < self.input_limits.allowed.length() * self.tempo * STOPPED
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
