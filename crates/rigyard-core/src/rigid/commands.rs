//! What commands do to Rapier's bodies.

use glam::Vec3;
use rapier3d::prelude::JointEnabled;

use super::assembly::is_torn;
use super::forces::inverse_mass_along;
use super::{Rigid, build};
use crate::geometry::Pose;
use crate::{BodyIndex, BodyState, Status, WorldDef};
use std::ops::RangeInclusive;

/// A held point closes its gap to the pointer at this rate, in 1/s. Higher is snappier but jerkier.
const GRAB_RATE: f32 = 12.0;
/// In m/s². Higher and the hand can push a body through a wall.
const GRAB_ACCELERATION: f32 = 150.0;
/// A held body's spin dies away at this rate, in 1/s, so that it hangs and does not whirl.
const GRAB_SPIN_DAMPING: f32 = 6.0;

impl Rigid {
    /// A kinematic body takes its route along.
    pub(crate) fn teleport(&mut self, index: BodyIndex, to: Pose) {
        let from = *self.body(index).position();
        self.body_mut(index).set_position(to, true);
        if let Some(routed) = self.routes.get_mut(index.0) {
            routed.origin = to * from.inv_mul(&routed.origin);
            routed.held = routed.held.and(Some(to));
        }
    }

    /// A body's motion as it is now, pushes of this tick included, at a pose.
    pub(crate) fn state_at(&self, index: BodyIndex, pose: Pose) -> BodyState {
        let body = self.body(index);
        BodyState { velocity: body.linvel(), spin: body.angvel(), ..BodyState::at_rest(pose, Status::Awake) }
    }

    /// Gives a dynamic body a pose and a motion that it had.
    pub(crate) fn restore(&mut self, index: BodyIndex, state: &BodyState) {
        let body = self.body_mut(index);
        body.set_position(state.pose, true);
        body.set_linvel(state.velocity, true);
        body.set_angvel(state.spin, true);
    }

    /// Takes a dynamic body along with one that has been teleported from `from`. The teleported one keeps its
    /// velocity, and this one its motion beside it. Gives its new pose.
    pub(crate) fn take_along(&mut self, index: BodyIndex, leader: BodyIndex, from: &Pose) -> Pose {
        let leader = self.body(leader);
        let (shift, spin, velocity) = (leader.position() * from.inverse(), leader.angvel(), leader.linvel());
        let (to, centre) = (*leader.position(), from * leader.local_center_of_mass());
        let body = self.body_mut(index);
        let lever = body.center_of_mass() - centre;
        let own = body.linvel() - velocity - spin.cross(lever);
        body.set_linvel(velocity + spin.cross(shift.rotation * lever) + shift.rotation * own, true);
        body.set_angvel(spin + shift.rotation * (body.angvel() - spin), true);
        let mut pose = to * from.inv_mul(body.position());
        pose.rotation = pose.rotation.normalize();
        body.set_position(pose, true);
        body.wake_up(true);
        pose
    }

    /// The bodies that a body's joints tie it to, with `None` for the level, and whether each joint is torn.
    pub(crate) fn joined_to(&self, index: BodyIndex) -> impl Iterator<Item = (Option<BodyIndex>, bool)> {
        let handle = self.handles[index.0];
        let joints = self.rapier.impulse_joints.attached_joints(handle);
        joints.filter(|it| it.3.data.enabled != JointEnabled::Disabled).map(
            move |(first, second, _, joint)| {
                let other = &self.rapier.bodies[if first == handle { second } else { first }];
                (
                    (!other.is_fixed()).then_some(BodyIndex(other.user_data as usize)),
                    is_torn(&self.rapier, joint),
                )
            },
        )
    }

    /// Holds a kinematic body at a pose from the end of the next step on, or with `None` returns it to its route.
    pub(crate) fn hold(&mut self, index: BodyIndex, pose: Option<Pose>) {
        if let Some(routed) = self.routes.get_mut(index.0) {
            routed.held = pose;
        }
    }

    /// `rows` are among the definition's joints.
    pub(crate) fn set_motors(&mut self, rows: RangeInclusive<usize>, to: &crate::parts::SetMotor) {
        self.motors.iter_mut().filter(|(row, _)| rows.contains(row)).for_each(|(_, motor)| motor.set(to));
    }

    /// They break in the coming step.
    pub(crate) fn break_joints(&mut self, rows: RangeInclusive<usize>) {
        self.joints.condemn(rows);
    }

    pub(crate) fn set_enabled(&mut self, index: BodyIndex, is_enabled: bool) {
        let body = self.body_mut(index);
        body.set_enabled(is_enabled);
        if is_enabled {
            body.wake_up(true);
        }
        self.has_changes = true;
    }

    pub(crate) fn set_layer(&mut self, def: &WorldDef, index: BodyIndex, layer: u8) {
        self.body_mut(index).wake_up(true);
        let rapier = &mut self.rapier.0;
        for &collider in rapier.bodies[self.handles[index.0]].colliders() {
            rapier.colliders[collider].set_collision_groups(build::groups(def, layer));
        }
    }

    /// At a point of the world, or else at the centre of mass. Gives the body's new velocity.
    pub(crate) fn apply_impulse(&mut self, index: BodyIndex, impulse: Vec3, point: Option<Vec3>) -> Vec3 {
        self.driven.push(index);
        let body = self.body_mut(index);
        match point {
            Some(point) => body.apply_impulse_at_point(impulse, point, true),
            None => body.apply_impulse(impulse, true),
        }
        body.linvel()
    }

    /// Pulls a point of a dynamic body, given in its own axes, toward a point of the world for one tick.
    pub(crate) fn grab(&mut self, index: BodyIndex, local_point: Vec3, target: Vec3, dt: f32) {
        self.driven.push(index);
        let body = self.body_mut(index);
        body.set_angvel(body.angvel() / (1.0 + GRAB_SPIN_DAMPING * dt), true);
        let point = body.position().transform_point(local_point);
        let wanted = (target - point) * GRAB_RATE.min(0.5 / dt);
        let (direction, change) = (wanted - body.velocity_at_point(point)).normalize_and_length();
        let inverse_mass = inverse_mass_along(body, point, direction);
        if inverse_mass > 0.0 {
            let impulse = (change / inverse_mass).min(body.mass() * GRAB_ACCELERATION * dt);
            body.apply_impulse_at_point(direction * impulse, point, true);
        }
    }
}
