//! How far each joint of a body is from its clip, and the rigid motions that this gives its parts.

use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec3};

use super::legs::StandingLeg;
use crate::def::{BodyReachDef, Leader, MAX_HELPERS, MAX_STANDING_LEGS};
use crate::geometry::Pose;

/// The hips' shift in arm lengths, and then each joint's rotation vector. Both are in the body's axes.
pub(super) type Coordinates = ArrayVec<Vec3, { MAX_HELPERS + 1 }>;

/// A body as the earlier stages have posed it, in the space of its carrier.
pub(crate) struct Stance {
    pub joints: ArrayVec<Vec3, MAX_HELPERS>,
    pub legs: ArrayVec<StandingLeg, MAX_STANDING_LEGS>,
    /// Its columns are the body's left, up and front.
    pub axes: Mat3,
    /// The length of an arm, in metres.
    pub scale: f32,
}

/// The rigid motion of each part of a body from its stance.
pub(crate) struct Posture {
    pub(super) joints: ArrayVec<Pose, MAX_HELPERS>,
    legs: ArrayVec<[Pose; 2], MAX_STANDING_LEGS>,
}

impl Posture {
    /// The hips sink by as much more as the legs need to reach their feet.
    pub(super) fn new(def: &BodyReachDef, stance: &Stance, coordinates: &Coordinates) -> Self {
        let mut joints = ArrayVec::<Pose, MAX_HELPERS>::new();
        for ((joint, &at), &turn) in def.joints.iter().zip(&stance.joints).zip(&coordinates[1..]) {
            let turn = Quat::from_scaled_axis(stance.axes * turn);
            let own = Pose::from_parts(at - turn * at, turn);
            joints.push(joint.parent.map_or_else(
                || {
                    let hips = own.append_translation(stance.axes * coordinates[0] * stance.scale);
                    let sinking = stance.legs.iter().map(|leg| leg.sinking(hips.transform_point(leg.hip)));
                    hips.append_translation(Vec3::NEG_Y * sinking.fold(0.0, f32::max))
                },
                |parent| joints[parent] * own,
            ));
        }
        let front = stance.axes.z_axis;
        let legs =
            stance.legs.iter().map(|leg| leg.bent(joints[0].transform_point(leg.hip), front)).collect();
        Self { joints, legs }
    }

    pub(crate) fn of(&self, leader: Leader) -> Pose {
        match leader {
            Leader::Ground => Pose::IDENTITY,
            Leader::Joint(joint) => self.joints[joint],
            Leader::Thigh(leg) => self.legs[leg][0],
            Leader::Shin(leg) => self.legs[leg][1],
        }
    }
}
