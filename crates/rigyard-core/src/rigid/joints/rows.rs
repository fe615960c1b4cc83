//! The limits and drives that Rapier has no constraint for. Each is one row, which is linearised anew at
//! the start of every tick and solved with the rest as a joint of its own.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec2, Vec3};
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis};

use super::spring::{Pull, along};
use super::stance::{Coordinate, Stance};
use super::wrench::Wrench;
use crate::freedoms::{Freedoms, Gains, Limit, TWIST};
use crate::geometry::{PortableMath, Pose};
use crate::parts::DriveMode;
use crate::rigid::portable::portable_range;

/// A stop farther off than this, in radians, is left out of a tick.
const NEAR_STOP: f32 = 0.75 * PI;
/// The share of an ellipse's length at which its flanks end. Nearer its tip they would not keep a joint from sliding off.
const FLANK_END: f32 = 0.97;
/// A soft limit narrower than this, in metres or radians, always pulls.
const NO_PLAY: f32 = 1e-5;

/// A number is the place of one of the joint's six axes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Row {
    /// A limit of over three quarters of a turn, or on the twist of a joint that swings far.
    TwistStop(usize),
    /// A limit on one component of a swing.
    SwingStop(usize),
    /// The nearest part of an elliptical cone.
    Rim,
    /// One of its two long sides, by the sign. A joint can cross a narrow cone within a tick.
    Flank(f32),
    /// A least distance.
    KeepOut(Radial),
    SoftStop(usize),
    SoftRim,
    /// A soft limit on a distance, or a rod.
    RadialSpring(Radial),
    Drive(usize),
    /// About one of the three principal axes of the joint's inertia.
    PoseDrive(usize),
}

/// What a distance is measured from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Radial {
    Tube,
    Sphere,
}

impl Radial {
    pub(super) fn limit(self, freedoms: &Freedoms) -> Option<Limit> {
        match self {
            Self::Tube => freedoms.radius,
            Self::Sphere => freedoms.distance,
        }
    }

    /// Those that Rapier couples, after the one that holds their settings.
    pub(super) fn axes(self) -> (JointAxis, JointAxesMask) {
        match self {
            Self::Tube => (JointAxis::LinY, JointAxesMask::LIN_Y | JointAxesMask::LIN_Z),
            Self::Sphere => (JointAxis::LinX, JointAxesMask::LIN_AXES),
        }
    }

    /// Some seconds on.
    fn coordinate(self, stance: &Stance, ahead: f32) -> Coordinate {
        let offset = stance.near.translation - stance.far.translation + stance.velocity * ahead;
        let offset = match self {
            Self::Tube => offset.reject_from_normalized(stance.far.rotation * Vec3::X),
            Self::Sphere => offset,
        };
        let outward = offset.normalize_or(stance.far.rotation * Vec3::Y);
        Coordinate { value: offset.length(), gradient: Wrench::force(outward) }
    }
}

impl Row {
    /// `None` if it has nothing to do in the coming tick. `pose` is what `pose_drive` gave.
    pub(super) fn lay(self, stance: &Stance, pose: Option<&[Pull; 3]>) -> Option<GenericJoint> {
        let freedoms = stance.freedoms;
        match self {
            Self::TwistStop(axis) => twist_stop(stance, stance.coordinate(axis), freedoms.limit(axis)?),
            Self::SwingStop(axis) => swing_stop(stance, stance.coordinate(axis), freedoms.limit(axis)?),
            Self::Rim => rim(stance, None),
            Self::Flank(side) => rim(stance, Some(side)),
            Self::KeepOut(radial) => keep_out(stance, radial),
            Self::SoftStop(axis) => {
                soft_stop(stance, stance.coordinate(axis), freedoms.limit(axis)?)?.joint(stance)
            }
            Self::SoftRim => soft_rim(stance)?.joint(stance),
            Self::RadialSpring(radial) => radial_spring(stance, radial),
            Self::Drive(axis) => {
                let (drive, Coordinate { value, gradient }) =
                    (freedoms.drives[axis]?, stance.coordinate(axis));
                let (speed, gains, strength) = (drive.speed, drive.gains, drive.strength);
                Pull {
                    gradient,
                    error: drive.target - value,
                    speed,
                    gains,
                    strength,
                    hold: 2.0 * stance.substep,
                }
                .joint(stance)
            }
            Self::PoseDrive(axis) => pose?[axis].joint(stance),
        }
    }
}

/// A joint that repeats a pivot. Rapier solves a limit with the inertia about the pivot only if the two share a joint.
pub(super) fn on_pivot(freedoms: &Freedoms, [far, near]: [Pose; 2]) -> GenericJoint {
    let is_pinned = (0..TWIST).all(|axis| freedoms.is_locked(axis));
    let mut joint =
        GenericJoint::new(if is_pinned { JointAxesMask::LIN_AXES } else { JointAxesMask::empty() });
    *joint.set_local_frame1(far).set_local_frame2(near)
}

/// Bounds the angle between the X axes of a joint's frames.
pub(super) fn limit_cone(joint: &mut GenericJoint, [min, max]: [f32; 2]) {
    joint.coupled_axes |= JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
    // With a lower limit of zero, one that starts in line is held there about some axis.
    joint.set_limits(JointAxis::AngY, [if min > 0.0 { min } else { -1.0 }, max]);
}

/// At the joint's two anchors, with these axes.
fn pivot_joint(stance: &Stance, [far, near]: [Quat; 2]) -> GenericJoint {
    let frames =
        [Pose::from_parts(stance.far.translation, far), Pose::from_parts(stance.near.translation, near)];
    on_pivot(stance.freedoms, stance.on_bodies(frames))
}

/// How far the joint may turn each way along a gradient.
fn room(coordinate: Coordinate, limit: Limit) -> [f32; 2] {
    [limit.min, limit.max].map(|end| (end - coordinate.value) / coordinate.gradient.torque.length())
}

fn twist_stop(stance: &Stance, twist: Coordinate, limit: Limit) -> Option<GenericJoint> {
    let ([back, on], axis) = (room(twist, limit), twist.gradient.torque.try_normalize()?);
    (back > -NEAR_STOP || on < NEAR_STOP).then(|| {
        // Rapier pushes toward the nearer end of the range, so one that is far behind is brought closer.
        let (back, on) = (back.min(FRAC_PI_2 * 0.5), on.max(-FRAC_PI_2 * 0.5));
        *pivot_joint(stance, [along(axis); 2])
            .set_limits(JointAxis::AngX, portable_range([back.max(-NEAR_STOP), on.min(NEAR_STOP)]))
    })
}

/// As a band round a pole, which holds however fast the joint twists.
fn swing_stop(stance: &Stance, swing: Coordinate, limit: Limit) -> Option<GenericJoint> {
    let pole = (stance.near.rotation * Vec3::X).cross(swing.gradient.torque).try_normalize()?;
    let [back, on] = room(swing, limit);
    let mut joint = pivot_joint(stance, [along(pole), stance.near.rotation]);
    limit_cone(&mut joint, [FRAC_PI_2 + back, FRAC_PI_2 + on]);
    Some(joint)
}

/// As a round cone that holds the whole ellipse, and touches it where the joint is heading.
fn rim(stance: &Stance, flank: Option<f32>) -> Option<GenericJoint> {
    let cone = stance.freedoms.swing?.cone;
    let (wide, narrow) = (cone.half_angles.max_element(), cone.half_angles.min_element());
    let tilt = cone.tilt(stance.pointing(stance.dt * 0.5));
    let point = cone.nearest_rim(flank.map_or(tilt, |side| {
        let long = if cone.half_angles.x == wide { Vec2::X } else { Vec2::Y };
        let reach = (tilt.dot(long) / wide).clamp(-FLANK_END, FLANK_END);
        long * reach * wide + long.perp() * side * narrow * (1.0 - reach * reach).sqrt()
    }));
    let half_angle = (wide * wide / narrow).min(FRAC_PI_2).max(wide);
    let axis = Quat::from_axis_angle(point.outward_axis, -half_angle) * point.direction;
    let mut joint =
        pivot_joint(stance, [along((stance.far.rotation * axis).normalize()), stance.near.rotation]);
    limit_cone(&mut joint, [0.0, half_angle]);
    Some(joint)
}

/// As the plane that touches the sphere or the tube.
fn keep_out(stance: &Stance, radial: Radial) -> Option<GenericJoint> {
    let outward = radial.coordinate(stance, 0.0).gradient.force;
    let [far, near] =
        stance.on_bodies([Pose::from_parts(stance.far.translation, along(outward)), stance.near]);
    let mut joint = *GenericJoint::default().set_local_frame1(far).set_local_frame2(near);
    Some(*joint.set_limits(JointAxis::LinX, [radial.limit(stance.freedoms)?.min, f32::MAX]))
}

/// A motor row pulls as well as pushes, so it is on for those ticks that are mostly spent beyond the limit.
fn soft_stop(stance: &Stance, Coordinate { value, gradient }: Coordinate, limit: Limit) -> Option<Pull> {
    let ahead = value + stance.rate(gradient) * stance.dt * 0.5;
    let (end, is_lock) = (ahead.max(limit.min).min(limit.max), limit.max - limit.min < NO_PLAY);
    let hold = if is_lock { 2.0 * stance.substep } else { stance.dt };
    let pull = Pull { gradient, error: end - value, speed: 0.0, gains: limit.soft?, strength: None, hold };
    (is_lock || end != ahead).then_some(pull)
}

fn soft_rim(stance: &Stance) -> Option<Pull> {
    let (swing, pointing) = (stance.freedoms.swing?, stance.pointing(0.0));
    let tilt = swing.cone.tilt(stance.pointing(stance.dt * 0.5));
    let is_inside = swing.cone.contains(tilt);
    if is_inside && tilt.length() >= swing.min {
        return None;
    }
    let inner = crate::Cone { half_angles: Vec2::splat(swing.min), ..swing.cone };
    let point = if is_inside { inner } else { swing.cone }.nearest_rim(tilt);
    let beyond =
        pointing.dot(point.outward_axis.cross(point.direction)).portable_atan2(pointing.dot(point.direction));
    let gradient = Wrench::torque(stance.far.rotation * point.outward_axis);
    Some(Pull { gradient, error: -beyond, speed: 0.0, gains: swing.soft?, strength: None, hold: stance.dt })
}

fn radial_spring(stance: &Stance, radial: Radial) -> Option<GenericJoint> {
    let (limit, distance) = (radial.limit(stance.freedoms)?, radial.coordinate(stance, 0.0));
    let rod =
        Gains { stiffness: 1e3 / stance.substep.squared(), damping: 0.0, mode: DriveMode::Acceleration };
    let limit = match limit.soft {
        Some(_) if limit.min <= 0.0 && limit.max > 0.0 => Limit { min: f32::MIN, ..limit },
        Some(_) => Limit { min: limit.min.max(0.0), ..limit },
        None => Limit { min: limit.max, soft: Some(rod), ..limit },
    };
    let mut motor = soft_stop(stance, distance, limit)?.motor(stance, 1.0)?;
    motor.target_pos += distance.value;
    let ([far, near], (first, axes)) = (stance.on_bodies([stance.far, stance.near]), radial.axes());
    let mut joint = *GenericJoint::default().set_local_frame1(far).set_local_frame2(near);
    (joint.coupled_axes, joint.motor_axes, joint.motors[first as usize]) = (axes, first.into(), motor);
    Some(joint)
}

/// A slerp drive: it turns the short way to its pose. `last_torque` is what it exerted in the last tick.
pub(super) fn pose_drive(stance: &Stance, last_torque: Vec3) -> Option<[Pull; 3]> {
    let drive = stance.freedoms.pose_drive?;
    let turn = stance.far.rotation * drive.target * stance.near.rotation.inverse();
    let (side, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
    let (error, spin) = (side * 2.0 * sine.portable_atan2(turn.w.abs()), stance.far.rotation * drive.spin);
    let mut pulls = stance.compliance.principal_axes(stance.near.rotation).map(|axis| Pull {
        gradient: Wrench::torque(axis),
        error: error.dot(axis),
        speed: spin.dot(axis),
        gains: drive.gains,
        strength: drive.strength,
        hold: 2.0 * stance.substep,
    });
    // Each row has a bound of its own, so they share the strength out by the torque that each is about to need.
    let needed = Vec3::from_array(std::array::from_fn(|axis| {
        let pull = &pulls[axis];
        let [stiffness, damping] = pull.forces(stance).unwrap_or_default();
        let law = stiffness * pull.error + damping * (pull.speed - stance.rate(pull.gradient));
        let firmness = stance.inverse_mass(pull.gradient) * stance.dt * (damping + stiffness * stance.dt);
        (law + firmness * last_torque.dot(pull.gradient.torque)) / (1.0 + firmness)
    }));
    if let Some(strength) = drive.strength.filter(|&strength| needed.length() > strength) {
        let shares = needed.normalize_or_zero().abs().to_array();
        pulls.iter_mut().zip(shares).for_each(|(pull, share)| pull.strength = Some(strength * share));
    }
    Some(pulls)
}
