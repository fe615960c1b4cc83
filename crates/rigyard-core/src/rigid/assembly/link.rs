//! One joint of an assembly, and how far it has given way.

use glam::{Quat, Vec2, Vec3, Vec3A};
use rapier3d::prelude::{
    GenericJoint, ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointAxis, JointLimits, PhysicsWorld,
    RigidBody, RigidBodyHandle, SpringCoefficients,
};

use crate::geometry::{PortableMath, Pose, wrapped_angle};

/// The user data of a joint that stands for a body's position locks.
pub(crate) const RAIL: u128 = u128::MAX;
/// That of a spring joint; and of a ragdoll's, whose motors are friction or a drive.
pub(crate) const SPRING: u128 = 1;
pub(crate) const FRICTION: u128 = 2;
pub(crate) const DRIVEN: u128 = 3;
/// A joint may stretch by this share of the distance between its bodies' centres. Halved, it costs 1.4
/// times the substeps.
const STRETCH: f32 = 0.005;
/// The least and the most that that comes to, in metres.
const STRETCH_RANGE: [f32; 2] = [1e-4, 2e-3];
/// How far a weld or a slider may bend, in radians, and how far a hinge.
const BEND: [f32; 2] = [0.003, 0.02];
/// How far a ragdoll's joint may bend, or pass a limit.
const RAGDOLL_BEND: f32 = 0.01;
/// A position is only known to this share of its distance from the origin.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A joint that is this many metres open has been torn, and is not merely under load.
const TORN: f32 = 0.01;
/// The same for its bend, in radians.
const TORN_BEND: f32 = 0.05;
/// A joint is seen to be open at this many times its tolerance and this many metres, or this many radians.
const OPEN_STRAIN: f32 = 20.0;
const OPEN_GAP: f32 = 0.01;
const OPEN_BEND: f32 = 0.2;

/// A joint that has come apart.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    /// The first is dynamic.
    pub bodies: [RigidBodyHandle; 2],
    /// In metres and radians.
    pub gap: f32,
    pub bend: f32,
}

#[derive(Clone)]
pub(super) struct Link {
    pub joint: ImpulseJointHandle,
    /// The places among the assembly's bodies of its two ends. `None` for one that is not dynamic.
    pub ends: [Option<usize>; 2],
    /// The reduced mass of its ends, in kilograms.
    pub mass: f32,
    /// The same of their greatest moments of inertia.
    inertia: f32,
    /// How far it may open under its load, in metres.
    pub tolerance: f32,
    /// How far it may bend, in radians.
    pub bend: f32,
    /// It has a lock or a limit, and not only a spring or a motor.
    pub holds: bool,
    /// It came with a softness of its own, which is left as it is.
    pub is_soft: bool,
}

/// What a joint forbids and its bodies have done, from its first frame to its second, in the world's axes.
pub(super) struct Violation {
    pub gap: Vec3,
    /// As a scaled axis.
    pub bend: Vec3,
    /// The part of that which is past a ragdoll's limits.
    pub past_limits: Vec3,
}

impl Link {
    pub(super) fn new(
        rapier: &PhysicsWorld,
        handle: ImpulseJointHandle,
        joint: &ImpulseJoint,
        ends: [Option<usize>; 2],
    ) -> Self {
        let sides = [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)];
        let sides = sides.map(|(body, frame)| {
            let body = &rapier.bodies[body];
            body.is_dynamic().then(|| (body, frame.translation - body.local_center_of_mass()))
        });
        let sides = || sides.into_iter().flatten();
        let mass = sides().map(|(body, _)| body.mass().recip()).sum::<f32>().recip();
        let [first, second] = frames(rapier, joint).map(|frame| frame.translation);
        let length = first.distance(second) + sides().map(|(_, lever)| lever.length()).sum::<f32>();
        // An anchor at the centre has no lever, and there the body's own size sets the scale.
        let size = sides().map(|(body, _)| gyration_radius(body)).fold(length, f32::max);
        let visible = (size * STRETCH).clamp(STRETCH_RANGE[0], STRETCH_RANGE[1]);
        // Tension swings a body into line like a stiff spring, and a substep must be short beside that swing.
        // The stretch stands for the tension, so this too comes to a limit on the stretch.
        let stable = sides().map(|(body, lever)| inertia_across(body, lever) / (4.0 * lever.length() * mass));
        let stable = stable.filter(|_| ends.iter().all(Option::is_some)).fold(visible, f32::min);
        Self {
            joint: handle,
            ends,
            mass,
            inertia: sides()
                .map(|(body, _)| (body.mass() * gyration_radius(body).squared()).recip())
                .sum::<f32>()
                .recip(),
            tolerance: stable.max(STRETCH_RANGE[0] * 0.1),
            bend: match () {
                _ if joint.data.locked_axes.contains(JointAxesMask::ANG_AXES) => BEND[0],
                _ if is_of_ragdoll(&joint.data) => RAGDOLL_BEND,
                _ => BEND[1],
            },
            holds: !(joint.data.locked_axes | joint.data.limit_axes).is_empty(),
            is_soft: joint.data.softness != SpringCoefficients::joint_defaults(),
        }
    }

    pub(crate) fn set_softness(&self, rapier: &mut PhysicsWorld, softness: SpringCoefficients<f32>) {
        if let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false).filter(|_| !self.is_soft) {
            joint.data.softness = softness;
        }
    }

    /// How far it has given way, as a multiple of what it may: in its locks, and past its limits.
    pub(super) fn strain(&self, rapier: &PhysicsWorld) -> Vec2 {
        let strain = |[gap, bend, past]: [f32; 3]| {
            Vec2::new((gap / self.tolerance).max(bend / self.bend), past / self.bend)
        };
        self.give(rapier).map_or(Vec2::ZERO, strain)
    }

    /// Its reduced mass times the square of its gap, plus the like for its bend, in kg·m².
    pub(super) fn stretch(&self, rapier: &PhysicsWorld) -> f32 {
        self.give(rapier).map_or(0.0, |[gap, bend, _]| self.mass * gap * gap + self.inertia * bend * bend)
    }

    /// `None` unless it is open by enough to be seen, or by `share` of that.
    pub(super) fn opening(&self, rapier: &PhysicsWorld, share: f32) -> Option<Opening> {
        let ([gap, bend, _], joint) = (self.give(rapier)?, rapier.impulse_joints.get(self.joint)?);
        let bodies = if self.ends[1].is_some() {
            [joint.body2(), joint.body1()]
        } else {
            [joint.body1(), joint.body2()]
        };
        let is_open = gap > (self.tolerance * OPEN_STRAIN).max(OPEN_GAP) * share || bend > OPEN_BEND * share;
        (is_open && joint.data.user_data != RAIL).then_some(Opening { bodies, gap, bend })
    }

    /// Its gap in metres, and in radians its bend and how far it is past its limits.
    fn give(&self, rapier: &PhysicsWorld) -> Option<[f32; 3]> {
        let joint = rapier.impulse_joints.get(self.joint).filter(|joint| joint.data.is_enabled())?;
        let frames = frames(rapier, joint);
        let Violation { gap, bend, past_limits } = violation(&joint.data, &frames);
        let gap = (gap.length() - frames[0].translation.abs().max_element() * ROUNDING).max(0.0);
        Some([gap, (bend - past_limits).length(), past_limits.length()])
    }

    /// Whether a violation is within what the joint may give.
    pub(super) fn allows(&self, violation: &Violation) -> bool {
        violation.gap.length() <= self.tolerance && violation.bend.length() <= self.bend
    }
}

/// A joint's two frames, in the world.
pub(super) fn frames(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> [Pose; 2] {
    [
        rapier.bodies[joint.body1()].position() * joint.data.local_frame1,
        rapier.bodies[joint.body2()].position() * joint.data.local_frame2,
    ]
}

pub(super) fn violation(joint: &GenericJoint, [first, second]: &[Pose; 2]) -> Violation {
    let offset = first.inv_mul(second);
    let along = |axes: u8, vector: Vec3| {
        Vec3::select(glam::BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0), vector, Vec3::ZERO)
    };
    let (locked, coupled) = (joint.locked_axes.bits(), joint.coupled_axes.bits());
    let limited = (joint.limit_axes & JointAxesMask::LIN_AXES).bits() & !locked;
    let mut gap = along(locked, offset.translation);
    for axis in (0..3).filter(|axis| limited & (1 << axis) != 0) {
        let limits = &joint.limits[axis];
        if coupled & (1 << axis) == 0 {
            gap[axis] = offset.translation[axis] - offset.translation[axis].max(limits.min).min(limits.max);
        } else if coupled.trailing_zeros() as usize == axis {
            let span = along(coupled, offset.translation);
            gap += span - span.clamp_length_max(limits.max.max(0.0));
        }
    }
    let turn = offset.rotation.xyz() * 2.0_f32.copysign(offset.rotation.w);
    // With one axis free, what is left over is the swing of that axis, however far it has turned.
    let bend = match (!locked >> 3) & 7 {
        free @ (1 | 2 | 4) => {
            let axis = Vec3::AXES[free.trailing_zeros() as usize];
            axis.cross(offset.rotation * axis)
        }
        _ => along(locked >> 3, turn),
    };
    let past = if is_of_ragdoll(joint) { past_limits(joint, offset.rotation) } else { Vec3::ZERO };
    let [gap, bend, past_limits] = [gap, bend + past, past].map(|it| first.rotation * it);
    Violation { gap, bend, past_limits }
}

fn is_of_ragdoll(joint: &GenericJoint) -> bool {
    matches!(joint.user_data, FRICTION | DRIVEN)
}

/// How far a turn is past a limit about X, and past a cone round X, as a scaled axis. Rapier brings a joint back
/// from there at only 3 rad/s.
fn past_limits(joint: &GenericJoint, turn: Quat) -> Vec3 {
    let mut past = Vec3::ZERO;
    if joint.limit_axes.contains(JointAxesMask::ANG_X) {
        let JointLimits { min, max, .. } = joint.limits[JointAxis::AngX as usize];
        let offset = wrapped_angle(2.0 * turn.x.portable_atan2(turn.w) - (min + max) * 0.5);
        past.x = (offset.abs() - (max - min) * 0.5).max(0.0).copysign(offset);
    }
    if (joint.limit_axes & joint.coupled_axes).contains(JointAxesMask::ANG_Y) {
        let pointing = turn * Vec3::X;
        let (axis, sine) = Vec3::X.cross(pointing).normalize_and_length();
        past +=
            axis * (sine.portable_atan2(pointing.x) - joint.limits[JointAxis::AngY as usize].max).max(0.0);
    }
    past
}

/// Whether a joint's bodies are where it does not let them be. A position lock goes wherever its body is put.
pub(crate) fn is_torn(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> bool {
    let Violation { gap, bend, .. } = violation(&joint.data, &frames(rapier, joint));
    joint.data.user_data != RAIL && (gap.length() > TORN || bend.length() > TORN_BEND)
}

fn gyration_radius(body: &RigidBody) -> f32 {
    (body.mass_properties().local_mprops.principal_inertia().max_element() / body.mass()).sqrt()
}

/// Roughly a body's least moment of inertia about an axis that is square to a lever in its own axes.
fn inertia_across(body: &RigidBody, lever: Vec3) -> f32 {
    let mass = &body.mass_properties().local_mprops;
    let lever = (mass.principal_inertia_local_frame.inverse() * lever).normalize_or(Vec3::X);
    let across = Vec3A::ONE - Vec3A::from(lever * lever);
    (across * Vec3A::from(mass.inv_principal_inertia)).max_element().recip()
}
