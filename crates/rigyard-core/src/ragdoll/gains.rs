//! How hard a ragdoll's joints pull. Each is sized by all that hangs from it, so every joint answers at one rate.

use std::f32::consts::TAU;

use super::member::Build;
use crate::freedoms::{AxisDrive, Gains};
use crate::parts::{DriveMode, Ragdoll, RagdollMode, WorldSettings};
use crate::{CookedDef, RagdollDef};

/// Friction is sized for at least this gravity, in m/s².
const LEAST_GRAVITY: f32 = 1.0;
/// Of a joint's drive. Joints in a row sway together more slowly than each would alone, and so are less damped.
const DAMPING_RATIO: f32 = 1.6;
/// As a drive, friction reaches its whole torque at this many rad/s.
const SLIP_SPEED: f32 = 0.05;

/// The stiffness and the critical damping for a mass or an inertia.
pub(super) fn spring(ragdoll: &Ragdoll, strength: f32, inertia: f32) -> [f32; 2] {
    let rate = TAU * ragdoll.frequency * strength.sqrt();
    [inertia * rate * rate, 2.0 * inertia * rate]
}

pub(super) fn joint_spring(ragdoll: &Ragdoll, strength: f32, build: &Build) -> [f32; 2] {
    let [stiffness, critical] = spring(ragdoll, strength, build.inertia);
    [stiffness, critical * DAMPING_RATIO]
}

/// In N·m.
pub(super) fn friction(ragdoll: &Ragdoll, build: &Build, world: &WorldSettings) -> f32 {
    ragdoll.joint_friction * build.moment * world.gravity.length().max(LEAST_GRAVITY)
}

/// For another engine: a member's drive toward the rest pose if the ragdoll starts powered, and else its friction.
pub fn starting_drive(cooked: &CookedDef, ragdoll: &RagdollDef, member: usize) -> AxisDrive {
    let (build, settings) = (Build::of(cooked, ragdoll, member), &ragdoll.settings);
    let ([stiffness, damping], strength) = match settings.mode {
        RagdollMode::Powered(power) => {
            (joint_spring(settings, power.strength * ragdoll.members[member].strength, &build), None)
        }
        RagdollMode::Animated | RagdollMode::Limp => {
            let torque = friction(settings, &build, &cooked.def.settings);
            ([0.0, torque / SLIP_SPEED], Some(torque))
        }
    };
    AxisDrive {
        target: 0.0,
        speed: 0.0,
        gains: Gains { stiffness, damping, mode: DriveMode::Force },
        strength,
    }
}
