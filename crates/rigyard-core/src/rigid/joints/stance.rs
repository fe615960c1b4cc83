//! How a joint stands and moves at the start of a tick, and its six coordinates.

use glam::{Quat, Vec3, Vec3Swizzles};
use rapier3d::prelude::RigidBody;

use super::wrench::{Compliance, Wrench};
use crate::freedoms::{Freedoms, TWIST};
use crate::geometry::{PortableMath, Pose, wrapped_angle};

/// The widest range, in radians, that is left to Rapier. It wraps angles, so it takes a fast joint that has
/// jumped the gap between two limits for one that is inside them.
pub(super) const WIDEST_RANGE: f32 = 1.5 * std::f32::consts::PI + 1e-4;
/// Toward a swing of half a turn, the twist and the side of the swing change without bound. This caps their gradients.
const STEEPEST: f32 = 8.0;

pub(super) struct Stance<'a> {
    pub freedoms: &'a Freedoms,
    /// The far body and the near one.
    bodies: [&'a RigidBody; 2],
    /// The joint's frames, in the world.
    pub far: Pose,
    pub near: Pose,
    /// Of the near anchor, against the far body.
    pub velocity: Vec3,
    pub spin: Vec3,
    /// About the near anchor.
    pub compliance: Compliance,
    /// The twist, or a hinge's angle, with the whole turns that it has made.
    pub wound: f32,
    pub dt: f32,
    pub substep: f32,
}

/// One number that says how a joint stands, in metres or radians.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    pub value: f32,
    /// Either a force or a torque.
    pub gradient: Wrench,
}

impl<'a> Stance<'a> {
    /// `frames` are on the bodies. `wound` is what the last stance had.
    pub(super) fn new(
        freedoms: &'a Freedoms,
        bodies: [&'a RigidBody; 2],
        frames: [Pose; 2],
        wound: f32,
        [dt, substep]: [f32; 2],
    ) -> Self {
        let [far, near] = [0, 1].map(|end| bodies[end].position() * frames[end]);
        let [from, to] = bodies.map(|body| body.velocity_at_point(near.translation));
        let mut compliance = Compliance::new(bodies, near.translation);
        let spin = bodies[1].angvel() - bodies[0].angvel();
        for axis in (0..TWIST).filter(|&axis| freedoms.is_locked(axis)) {
            compliance.lock(Wrench::force(far.rotation * Vec3::AXES[axis]));
        }
        let mut it =
            Self { freedoms, bodies, far, near, velocity: to - from, spin, compliance, wound, dt, substep };
        for axis in (TWIST..6).filter(|&axis| freedoms.is_locked(axis)) {
            let is_welded = (TWIST..6).all(|axis| freedoms.is_locked(axis));
            let row = match is_welded || freedoms.hinge_axis().is_some() {
                true => Wrench::torque(far.rotation * Vec3::AXES[axis - TWIST]),
                false => it.coordinate(axis).gradient,
            };
            it.compliance.lock(row);
        }
        let twist = it.twist(freedoms.hinge_axis().unwrap_or(TWIST));
        let expected = wound + it.rate(twist.gradient) * dt;
        it.wound = expected + wrapped_angle(twist.value - expected);
        it
    }

    pub(super) fn rate(&self, gradient: Wrench) -> f32 {
        gradient.force.dot(self.velocity) + gradient.torque.dot(self.spin)
    }

    /// The near X, in the far frame, after turning on for some seconds.
    pub(super) fn pointing(&self, ahead: f32) -> Vec3 {
        self.far.rotation.inverse()
            * (Quat::from_scaled_axis(self.spin * ahead) * self.near.rotation * Vec3::X)
    }

    /// A pose of the world, on the far body and on the near one.
    pub(super) fn on_bodies(&self, poses: [Pose; 2]) -> [Pose; 2] {
        [0, 1].map(|end| self.bodies[end].position().inv_mul(&poses[end]))
    }

    pub(super) fn coordinate(&self, axis: usize) -> Coordinate {
        if axis < TWIST {
            let along = self.far.rotation * Vec3::AXES[axis];
            let value = along.dot(self.near.translation - self.far.translation);
            return Coordinate { value, gradient: Wrench::force(along) };
        }
        if self.freedoms.hinge_axis() == Some(axis) {
            return Coordinate { value: self.wound, ..self.twist(axis) };
        }
        if axis > TWIST {
            return self.swing(axis);
        }
        // A wide swing can add a whole turn to the count, so the twist of a joint that swings goes by it only if it must.
        let middle = match self.freedoms.limit(axis) {
            Some(limit) if limit.max - limit.min > WIDEST_RANGE => self.wound,
            Some(limit) => (limit.min + limit.max) * 0.5,
            None => self.freedoms.drives[axis].map_or(0.0, |drive| drive.target),
        };
        let twist = self.twist(axis);
        Coordinate { value: middle + wrapped_angle(twist.value - middle), ..twist }
    }

    /// Of the swing-twist decomposition about an axis.
    fn twist(&self, axis: usize) -> Coordinate {
        let turn = self.far.rotation.inverse() * self.near.rotation;
        let [from, to] = [self.far, self.near].map(|frame| frame.rotation * Vec3::AXES[axis - TWIST]);
        let gradient = ((from + to) / (1.0 + from.dot(to)).max(1e-6)).clamp_length_max(STEEPEST);
        let value = wrapped_angle(2.0 * turn.xyz()[axis - TWIST].portable_atan2(turn.w));
        Coordinate { value, gradient: Wrench::torque(gradient) }
    }

    /// One component of the swing's rotation vector.
    fn swing(&self, axis: usize) -> Coordinate {
        let pointing = self.pointing(0.0);
        let sine = pointing.yz().length();
        let (angle, side) = (sine.portable_atan2(pointing.x), pointing.with_x(0.0).normalize_or(Vec3::Y));
        let (about, index) = (Vec3::X.cross(side), axis - TWIST);
        let stretch = if angle > 1e-3 { (angle / sine).min(STEEPEST) } else { 1.0 };
        let gradient = about * about[index] - pointing.cross(about) * (stretch * side[index]);
        Coordinate { value: angle * about[index], gradient: Wrench::torque(self.far.rotation * gradient) }
    }
}
