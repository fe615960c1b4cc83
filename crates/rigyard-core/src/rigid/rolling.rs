//! Exact rolling, for balls, rollers and wheels.
//!
//! Within a tick, Rapier follows a contact by a point that is fixed to each body. On a wheel that point climbs
//! away from the floor, so the solver sees a gap that is not there and lets the wheel fall: at 5 m/s a 0.1 m
//! ball would end every tick 7 mm deep.
//!
//! But a turn about its axis leaves a round body as it was. So that spin is taken off the body for the step,
//! and given to its contacts as a surface velocity, as if it were a conveyor. The solver finds the same
//! forces and no gap. After the step the body gets its spin back, and is turned by it.

use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::{
    ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointAxis, PhysicsWorld, RigidBody, RigidBodyHandle,
    SolverContact,
};

use crate::geometry::{Pose, Solid};
use crate::{BodyIndex, CookedDef, Motion, Rows, Slots};

/// A body whose point of contact would climb less than this many metres in a tick is left alone.
const LEAST_CLIMB: f32 = 2e-5;
/// A roller lies on its side where the normal is within this sine of square to its axis.
const ON_SIDE: f32 = 0.1;
/// A wheel is touched on its flat face where the normal is within this cosine of its axis. Friction against
/// twist would not see the spin there.
const ON_FACE: f32 = 0.9;
/// A wheel's gyroscopic force turns its wobble by at most this many radians in a tick. More shakes its joint.
const MOST_PRECESSION: f32 = 0.5;
/// Axes, centres and moments agree if they differ by less than this share.
const ALIKE: f32 = 2e-3;

/// The round dynamic bodies of a world.
#[derive(Clone, Default)]
pub(super) struct Rollers {
    /// By body.
    rollers: Slots<Roller>,
    /// Those whose spin was taken off for the last step.
    stilled: Vec<Stilled>,
    /// The motors that drive those, each with the speed that it goes back to.
    motors: Vec<(ImpulseJointHandle, f32)>,
}

#[derive(Clone)]
struct Roller {
    /// Through its centre of mass, in its own axes. `None` for a ball, which is round about any.
    axis: Option<Vec3>,
    radius: f32,
    /// The sine of the lean that it comes back from. Beyond that, only Rapier's gyroscopic forces keep it up.
    steady_lean: f32,
    /// Its moment of inertia about the axis, over that across it.
    inertia_ratio: f32,
    /// 1 for each of the world's axes that it can turn about, and else 0.
    unlocked: Vec3,
    /// The spin that is off it during a step, in the world's axes.
    surface_spin: Vec3,
}

#[derive(Clone)]
struct Stilled {
    handle: RigidBodyHandle,
    /// The roller's axis, or that of a ball's hinge.
    axis: Option<Vec3>,
    is_hinged: bool,
    /// What it was turned by after the step.
    turn: Quat,
}

impl Roller {
    /// `None` unless the body's solid colliders and its inertia are all round about one axis.
    fn of(cooked: &CookedDef, body: BodyIndex) -> Option<Self> {
        let Motion::Dynamic(dynamics) = &cooked.def.bodies[body.0].motion else { return None };
        cooked.def.bodies[body.0].ragdoll.is_none().then_some(())?;
        let (mut axis, mut radius, mut half_length) = (None::<Vec3>, 0.0_f32, 0.0_f32);
        for &(index, _) in &cooked.bodies[body.0].colliders {
            let (collider, pose) = (&cooked.def.colliders[index.0], cooked.locals[index.0]);
            let (size, own_axis) = match collider.solid {
                _ if collider.trigger => continue,
                Solid::Capsule { radius, half_segment: 0.0 } => (radius, None),
                Solid::Capsule { radius, .. }
                | Solid::Cylinder { radius, .. }
                | Solid::Cone { radius, .. } => (radius, Some(pose.rotation * Vec3::Y)),
                _ => return None,
            };
            let offset = pose.translation - cooked.centre_of_mass(body);
            for line in
                own_axis.into_iter().chain((offset.length() > size * ALIKE).then(|| offset.normalize()))
            {
                is_along(line, *axis.get_or_insert(line)).then_some(())?;
            }
            radius = radius.max(size + collider.margin);
            half_length = half_length.max(offset.length() + collider.solid.bounds().max.y);
        }
        let (moments, frame) = cooked.inertia(body);
        let frame = Mat3::from_quat(frame);
        let inertia = frame * Mat3::from_diagonal(moments) * frame.transpose();
        let main = axis.unwrap_or(Vec3::Y);
        let about = main.dot(inertia * main);
        let across = if axis.is_some() { (moments.element_sum() - about) * 0.5 } else { about };
        let (one, other) = main.any_orthonormal_pair();
        let is_round = [(main, about), (one, across), (other, across)]
            .into_iter()
            .all(|(line, moment)| (inertia * line).distance(line * moment) <= moments.max_element() * ALIKE);
        let unlocked = Vec3::select(dynamics.lock_rotation.into(), Vec3::ZERO, Vec3::ONE);
        (is_round && radius > 0.0 && across > 0.0).then_some(Self {
            axis,
            radius,
            steady_lean: (half_length * 0.5 / radius).min(0.5),
            inertia_ratio: about / across,
            unlocked,
            surface_spin: Vec3::ZERO,
        })
    }

    /// How it can be stilled. `None` if a joint or a contact would notice.
    fn stilled(&self, rapier: &PhysicsWorld, handle: RigidBodyHandle) -> Option<Stilled> {
        let body = &rapier.bodies[handle];
        let (mut axis, mut is_hinged) = (self.axis, false);
        for (_, joint) in joints_of(rapier, handle).filter(|(_, joint)| !is_drive(joint)) {
            let frame = frame_on(joint, handle);
            if is_free_hinge(joint, handle)? {
                let hinge = frame.rotation * Vec3::X;
                is_along(hinge, *axis.get_or_insert(hinge)).then_some(())?;
                is_hinged = true;
            }
            let offset = frame.translation - body.local_center_of_mass();
            let off_axis = axis.map_or(offset, |axis| offset.reject_from_normalized(axis));
            (off_axis.length() <= self.radius * ALIKE).then_some(())?;
        }
        let hinge = axis.filter(|_| is_hinged);
        let mut drives = joints_of(rapier, handle).filter(|(_, joint)| is_drive(joint));
        drives
            .all(|(_, it)| hinge.is_some_and(|axis| is_along(frame_on(it, handle).rotation * Vec3::X, axis)))
            .then_some(())?;
        if let Some(axis) = axis.map(|axis| *body.rotation() * axis) {
            let pairs = body.colliders().iter().flat_map(|&it| rapier.narrow_phase.contact_pairs_with(it));
            let manifolds = pairs.flat_map(|pair| pair.solver_manifolds()).map(|manifold| &manifold.data);
            let leans =
                manifolds.filter(|it| !it.solver_contacts.is_empty()).map(|it| it.normal.dot(axis).abs());
            let most = if self.axis.is_none() {
                2.0
            } else if is_hinged {
                ON_FACE
            } else {
                self.steady_lean
            };
            (leans.reduce(f32::max)? <= most && (axis * self.unlocked).distance(axis) <= ALIKE)
                .then_some(())?;
        }
        Some(Stilled { handle, axis, is_hinged, turn: Quat::IDENTITY })
    }
}

fn is_along(line: Vec3, axis: Vec3) -> bool {
    line.cross(axis).length() <= ALIKE
}

fn joints_of(
    rapier: &PhysicsWorld,
    body: RigidBodyHandle,
) -> impl Iterator<Item = (ImpulseJointHandle, &ImpulseJoint)> {
    let joints = rapier.impulse_joints.attached_joints(body).map(|(_, _, handle, joint)| (handle, joint));
    joints.filter(|(_, joint)| joint.data.is_enabled())
}

fn frame_on(joint: &ImpulseJoint, body: RigidBodyHandle) -> Pose {
    if joint.body1() == body { joint.data.local_frame1 } else { joint.data.local_frame2 }
}

/// A torque about its X and nothing else, which is laid anew before each step.
fn is_drive(joint: &ImpulseJoint) -> bool {
    joint.data.locked_axes.is_empty() && joint.data.motor_axes == JointAxesMask::ANG_X
}

/// True for a hinge that does not mind its angle, and false for a joint that allows any turn. Else `None`.
fn is_free_hinge(joint: &ImpulseJoint, body: RigidBodyHandle) -> Option<bool> {
    let (data, turns, slides) = (&joint.data, JointAxesMask::ANG_AXES, JointAxesMask::LIN_AXES);
    // The directions that a joint slides in turn with its first body.
    let is_aimed = joint.body1() == body && !(data.locked_axes | data.coupled_axes).contains(slides);
    let is_sprung = data.motors[JointAxis::AngX as usize].stiffness != 0.0;
    if is_aimed || is_sprung || data.limit_axes.intersects(turns) {
        None
    } else if data.locked_axes & turns == JointAxesMask::ANG_Y | JointAxesMask::ANG_Z {
        Some(true)
    } else {
        (!(data.locked_axes | data.motor_axes).intersects(turns)).then_some(false)
    }
}

impl Rollers {
    pub(super) fn spawn(&mut self, cooked: &CookedDef, rows: &Rows) {
        for body in rows.bodies() {
            if let Some(roller) = Roller::of(cooked, body) {
                self.rollers.insert(body.0, roller);
            }
        }
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.rollers.remove(&rows.bodies);
        self.stilled.clear();
    }

    pub(super) fn has(&self, body: BodyIndex) -> bool {
        self.rollers.get(body.0).is_some()
    }

    /// The spin that a body's surface has during the step, over and above the body's own.
    pub(super) fn surface_spin(&self, body: &RigidBody) -> Vec3 {
        let roller = self.rollers.get(body.user_data as usize).filter(|_| body.is_dynamic());
        roller.map_or(Vec3::ZERO, |roller| roller.surface_spin)
    }

    /// The bodies that were turned after the last step, and by what. Their contacts did not turn with them.
    pub(super) fn turns(&self) -> impl Iterator<Item = (RigidBodyHandle, Quat)> {
        self.stilled.iter().map(|it| (it.handle, it.turn))
    }

    /// Before a step.
    pub(super) fn take_spins(&mut self, rapier: &mut PhysicsWorld) {
        self.stilled.clear();
        if self.rollers.footprint() == 0 {
            return;
        }
        let dt = rapier.integration_parameters.dt;
        for handle in rapier.islands.active_bodies() {
            let Some(body) = rapier.bodies.get(handle).filter(|it| it.is_dynamic() && it.is_enabled()) else {
                continue;
            };
            let Some(roller) = self.rollers.get_mut(body.user_data as usize) else { continue };
            let climbs = |spin: Vec3| (spin * dt).length_squared() * roller.radius * 0.5 > LEAST_CLIMB;
            let Some(stilled) = climbs(body.angvel()).then(|| roller.stilled(rapier, handle)).flatten()
            else {
                continue;
            };
            let about = |axis: Vec3| body.angvel().project_onto_normalized(*body.rotation() * axis);
            let spin = stilled.axis.map_or(body.angvel(), about) * roller.unlocked;
            if climbs(spin) {
                roller.surface_spin = spin;
                self.stilled.push(stilled);
            }
        }
        for &Stilled { handle, is_hinged, .. } in &self.stilled {
            let body = &mut rapier.bodies[handle];
            let (spin, rotation) = (self.rollers[body.user_data as usize].surface_spin, *body.rotation());
            body.set_angvel(body.angvel() - spin, false);
            let first = self.motors.len();
            let driven = joints_of(rapier, handle)
                .filter(|(_, it)| is_hinged && it.data.motor(JointAxis::AngX).is_some());
            self.motors.extend(
                driven.map(|(joint, it)| (joint, it.data.motors[JointAxis::AngX as usize].target_vel)),
            );
            for &(joint, _) in &self.motors[first..] {
                let Some(joint) = rapier.impulse_joints.get_mut(joint, false) else { continue };
                let taken = spin.dot(rotation * frame_on(joint, handle).rotation * Vec3::X);
                let change = if joint.body1() == handle { taken } else { -taken };
                joint.data.motors[JointAxis::AngX as usize].target_vel += change;
                if is_drive(joint) {
                    // Its spring misses the turn of the step, so it is given the mean of that.
                    joint.data.motors[JointAxis::AngX as usize].target_pos += change * dt * 0.5;
                }
            }
        }
    }

    /// After the step.
    pub(super) fn return_spins(&mut self, rapier: &mut PhysicsWorld) {
        for (joint, speed) in self.motors.drain(..).rev() {
            if let Some(joint) = rapier.impulse_joints.get_mut(joint, false) {
                joint.data.motors[JointAxis::AngX as usize].target_vel = speed;
            }
        }
        let dt = rapier.integration_parameters.dt;
        for stilled in &mut self.stilled {
            let body = &mut rapier.bodies[stilled.handle];
            let roller = &mut self.rollers[body.user_data as usize];
            let (mut spin, mut rest) = (std::mem::take(&mut roller.surface_spin), body.angvel());
            if !body.is_enabled() {
                continue;
            }
            if let Some(axis) = stilled.axis.map(|axis| *body.rotation() * axis) {
                spin = axis * roller.unlocked * spin.length().copysign(spin.dot(axis));
            }
            // The gyroscopic force that the solver missed, which a free roller's contacts take up.
            if stilled.is_hinged && roller.unlocked == Vec3::ONE {
                rest = Quat::from_scaled_axis(
                    (spin * roller.inertia_ratio * dt).clamp_length_max(MOST_PRECESSION),
                ) * rest;
            }
            stilled.turn = Quat::from_scaled_axis(spin * dt);
            let rotation = (stilled.turn * *body.rotation()).normalize();
            let centre = body.local_center_of_mass();
            let translation = body.translation() + (*body.rotation() * centre - rotation * centre);
            body.set_position(Pose::from_parts(translation, rotation), false);
            body.set_angvel(rest + spin / (1.0 + dt * body.angular_damping()), true);
        }
    }
}

/// Moves the contacts of a capsule or a cylinder on its side to straight under its axis.
///
/// parry keeps last tick's points while a shape has turned by less than a degree. They are then behind
/// the axis, where the floor's push drives it on, so that a slow roller would never come to rest.
pub(super) fn centre_under(roller: &Pose, normal: Vec3, contacts: &mut [SolverContact]) {
    let axis = roller.rotation * Vec3::Y;
    if axis.dot(normal).abs() > ON_SIDE {
        return;
    }
    let ahead = axis.cross(normal).normalize();
    for contact in contacts {
        let lag = ahead * ahead.dot(roller.translation - contact.anchor1);
        contact.anchor1 += lag;
        contact.anchor2 += lag;
    }
}
