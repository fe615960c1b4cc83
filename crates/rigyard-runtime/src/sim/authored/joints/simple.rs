//! The limits and drives that one of our plainer joints matches.
//!
//! The extensions measure the connected node from the joint's, and these joints their own object from the
//! other. Reversing the axis makes the two agree.

use glam::Vec3;

use super::spec::{Axes, Drive, LOCKED, Range, Round, degrees};
use rigyard_core::freedoms::TWIST;
use rigyard_core::geometry::{PortableMath, Pose};
use rigyard_core::parts::quantity::{CONE_ANGLE, DISTANCE, FORCE};
use rigyard_core::parts::{
    BallJoint, DriveMode, Hinge, JointKind, Rope, SlideMotor, Slider, SoftTurn, Spring, TurnMotor,
};

/// Frames further apart than this, in metres or radians, would be seen to snap together.
const APART: f32 = 0.02;
/// A drive to a position has no top speed. These are in °/s and m/s.
const SERVO_SPEEDS: [f32; 2] = [1440.0, 20.0];
/// A drive that closes on its speed at this rate, in 1/s, is as firm as our motors.
const FIRM_DRIVE: f32 = 1e3;
/// Our motors close on a target at this rate, in 1/s.
const SERVO_RATE: f32 = 10.0;

fn reversed(axis: usize) -> Vec3 {
    Vec3::ZERO - Vec3::AXES[axis % 3]
}

/// Where the connected frame starts along or about an axis. `offset` is that frame in the joint's.
fn start(offset: &Pose, axis: usize) -> f32 {
    let turn = offset.rotation;
    match axis < TWIST {
        true => offset.translation[axis],
        false => 2.0 * (turn.xyz()[axis - TWIST] * turn.w.signum()).portable_atan2(turn.w.abs()),
    }
}

fn is_swung(offset: &Pose, axis: usize) -> bool {
    (offset.rotation * Vec3::AXES[axis % 3]).angle_between(Vec3::AXES[axis % 3]) > APART
}

/// Whether the frames start where the locks do not let them be.
pub(super) fn starts_apart(axes: &Axes, offset: &Pose) -> bool {
    let is_off = |axis: usize| {
        axes.limits[axis].is_some_and(|it| it.is_lock() && (start(offset, axis) - it.min).abs() > APART)
    };
    (0..TWIST).any(is_off)
        || match axes.open(TWIST..6)[..] {
            [axis] => is_swung(offset, axis),
            _ => (TWIST..6).any(is_off),
        }
}

pub(super) fn is_motor(drive: &Drive) -> bool {
    let is_servo = drive.speed == 0.0 && (drive.stiffness / drive.damping - SERVO_RATE).abs() < 0.01;
    drive.mode == DriveMode::Acceleration
        && drive.damping >= FIRM_DRIVE
        && (drive.stiffness == 0.0 || is_servo)
}

/// A spring or a rope.
pub(super) fn tether(range: &Range) -> Option<JointKind> {
    let (far_anchor, length) = (Vec3::ZERO, Some(range.max.max(0.0)));
    match range.soft {
        _ if range.max > DISTANCE.max => None,
        Some([stiffness, damping]) if range.max - range.min.max(0.0) < LOCKED => {
            Some(JointKind::Spring(Spring { far_anchor, length, stiffness, damping }))
        }
        _ => (range.min <= 0.0)
            .then(|| JointKind::Rope(Rope { far_anchor, length, soft: range.travel(0.0).soft })),
    }
}

/// A weld, a hinge, a slider or a ball joint. A ball joint takes its cone out of `rounds`.
pub(super) fn mechanism(axes: &Axes, rounds: &mut Vec<(Round, Range)>, offset: &Pose) -> Option<JointKind> {
    match (&axes.open(0..TWIST)[..], &axes.open(TWIST..6)[..]) {
        ([], []) => Some(JointKind::Fixed),
        ([], &[axis]) => Some(hinge(axes, axis, start(offset, axis))),
        (&[axis], []) => Some(slider(axes, axis, start(offset, axis))),
        ([], [_, _, _]) if !axes.is_driven() => ball(axes, rounds, offset),
        _ => None,
    }
}

fn hinge(axes: &Axes, axis: usize, start: f32) -> JointKind {
    let motor = axes.drives[axis].filter(is_motor).map(|it| {
        let target = (it.stiffness > 0.0).then(|| it.turn(start).target % 360.0);
        let speed = if target.is_some() { SERVO_SPEEDS[0] } else { it.turn(start).speed };
        TurnMotor { speed, torque: it.strength.unwrap_or(FORCE.max), target }
    });
    let drive = axes.drives[axis].filter(|it| !is_motor(it)).map(|it| it.turn(start));
    let limits = axes.limits[axis].and_then(|it| it.turn(start));
    JointKind::Hinge(Hinge { axis: reversed(axis), limits, motor, drive })
}

fn slider(axes: &Axes, axis: usize, start: f32) -> JointKind {
    let motor = axes.drives[axis].filter(is_motor).map(|it| {
        let target = (it.stiffness > 0.0).then(|| it.slide(start).target);
        let speed = if target.is_some() { SERVO_SPEEDS[1] } else { it.slide(start).speed };
        SlideMotor { speed, force: it.strength.unwrap_or(FORCE.max), target }
    });
    let drive = axes.drives[axis].filter(|it| !is_motor(it)).map(|it| it.slide(start));
    let limits = axes.limits[axis].map(|it| it.travel(start));
    JointKind::Slider(Slider { axis: reversed(axis), limits, motor, drive })
}

fn ball(axes: &Axes, rounds: &mut Vec<(Round, Range)>, offset: &Pose) -> Option<JointKind> {
    let cone = rounds.iter().enumerate().find_map(|(at, &(round, range))| match round {
        Round::Cone(axis) if range.min <= 0.0 => Some((at, TWIST + axis, range)),
        _ => None,
    });
    let limited: Vec<_> = (TWIST..6).filter(|&axis| axes.limits[axis].is_some()).collect();
    let axis = cone.map(|(_, axis, _)| axis).or(limited.first().copied());
    if limited.iter().any(|&other| Some(other) != axis) || axis.is_some_and(|axis| is_swung(offset, axis)) {
        return None;
    }
    let (axis, cone) = (axis.unwrap_or(TWIST + 1), cone.map(|(at, ..)| rounds.remove(at).1));
    Some(JointKind::Ball(BallJoint {
        axis: reversed(axis),
        swing: cone.map(|range| degrees(range.max, CONE_ANGLE)),
        soft_swing: cone
            .and_then(|range| range.soft)
            .map(|[stiffness, damping]| SoftTurn { stiffness, damping }),
        twist: axes.limits[axis].and_then(|it| it.turn(start(offset, axis))),
        ..BallJoint::default()
    }))
}
