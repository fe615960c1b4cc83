//! Between VRM's spring values, which are steps of one frame, and ours, which are physical.
//!
//! In a frame of length h, VRM keeps 1 - d of a tail's last step, adds its stiffness and its gravity times h, and
//! puts the tail back at its length. With a = stiffness × h / length, that is to second order an oscillator of mass
//! 1 + (a - d) / 2, with a damping of a / h against its pose and a drag of d / h. Its rest is the same for any h.

use std::f32::consts::TAU;

use glam::Vec3;
use serde_json::Value;

use super::extensions::number;
use rigyard_core::SpringLink;
use rigyard_core::geometry::PortableMath;
use rigyard_core::parts::{SpringChain, SpringFactors, SpringPull};

/// VRM's motion depends on the frame rate. This is the one that is matched.
const FRAME_RATE: f32 = 60.0;
/// VRM cannot swing faster than about 12 Hz. This holds what is stiffer to a stiffness that is finite.
const LEAST_INVERSE_MASS: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VrmJoint {
    pub stiffness: f32,
    pub gravity: f32,
    pub direction: Vec3,
    pub drag: f32,
    /// In metres.
    pub radius: f32,
}

impl VrmJoint {
    /// What is left out takes the specification's default.
    pub(super) fn read(json: &Value, stiffness: &str, direction: Option<Vec3>) -> Self {
        let field = |name: &str, default: f32| number(&json[name]).unwrap_or(default);
        let pull = direction.unwrap_or(Vec3::NEG_Y) * field("gravityPower", 0.0);
        Self {
            stiffness: field(stiffness, 1.0).max(0.0),
            gravity: pull.length(),
            direction: pull.normalize_or(Vec3::NEG_Y),
            drag: field("dragForce", 0.5).clamp(0.0, 1.0),
            radius: field("hitRadius", 0.0).max(0.0),
        }
    }

    /// The joint that rests where a link does, and swings as nearly like it as VRM allows.
    pub fn of(link: &SpringLink, chain: &SpringChain, gravity: Vec3) -> Self {
        let (spring, loss) =
            ((link.frequency / FRAME_RATE).squared(), (link.damping + link.drag) / FRAME_RATE);
        let mass = 1.0 / (1.0 - spring + loss * 0.5).max(LEAST_INVERSE_MASS);
        let (drag, per_frame) = (((loss - spring) * mass).clamp(0.0, 1.0), mass / FRAME_RATE);
        let direction = chain.pull.as_ref().map_or(gravity, |pull| pull.direction).normalize_or(Vec3::NEG_Y);
        let pull = gravity.length() * link.gravity;
        // The gravity that does not make it sag still draws it back to its pose, as far as it hangs.
        let hanging = Vec3::from(link.rest[1] - link.rest[0]).normalize().dot(direction);
        let stiffness = link.frequency * link.frequency * link.length() + pull * hanging * (1.0 - chain.sag);
        let (stiffness, gravity) = (stiffness.max(0.0) * per_frame, pull * chain.sag * per_frame);
        Self { stiffness, gravity, direction, drag, radius: link.radius }
    }

    /// Whether a link is damped against its pose by more than its VRM joint will be.
    pub fn loses_damping(link: &SpringLink) -> bool {
        link.damping > link.frequency.squared() / FRAME_RATE * 1.05
    }

    /// Its stiffness in Hz, its damping, its drag, its gravity in m/s² and its radius, on a bone of some length.
    fn physical(&self, length: f32) -> [f32; 5] {
        if length.is_nan() || length <= 1e-4 {
            return [0.0; 5];
        }
        let spring = self.stiffness / FRAME_RATE / length;
        let per_second = FRAME_RATE / (1.0 + (spring - self.drag) * 0.5);
        let stiffness = (spring * per_second * FRAME_RATE).sqrt() / TAU;
        [stiffness, spring * per_second, self.drag * per_second, self.gravity * per_second, self.radius]
    }
}

/// A chain with the greatest of each value among some joints, and each joint's share of those. Each joint comes
/// with the length of its bone.
pub(super) fn to_chain(joints: &[(VrmJoint, f32)], world_gravity: Vec3) -> (SpringChain, Vec<SpringFactors>) {
    let values: Vec<_> = joints.iter().map(|(joint, length)| joint.physical(*length)).collect();
    let most = [0, 1, 2, 3, 4].map(|nth| values.iter().map(|it| it[nth]).fold(0.0, f32::max));
    let factors = values.iter().map(|own| {
        let share =
            |nth: usize| if most[nth] > 0.0 { (own[nth] / most[nth] * 1e4).round() / 1e4 } else { 1.0 };
        let [stiffness, damping, drag, gravity, radius] = [0, 1, 2, 3, 4].map(share);
        SpringFactors { stiffness, damping, drag, gravity, radius, limit: 1.0 }
    });
    let pulled = joints.iter().find(|(joint, _)| joint.gravity != 0.0).map(|(joint, _)| joint.direction);
    let is_turned = |direction: &Vec3| !direction.abs_diff_eq(world_gravity.normalize_or_zero(), 1e-4);
    let chain = SpringChain {
        stiffness: most[0],
        damping: most[1],
        drag: most[2],
        gravity: most[3] / world_gravity.length(),
        radius: most[4],
        sag: 1.0,
        follow: 1.0,
        pull: pulled.filter(is_turned).map(|direction| SpringPull { direction }),
        ..SpringChain::default()
    };
    (chain, factors.collect())
}
