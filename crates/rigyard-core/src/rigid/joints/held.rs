//! One of our joints, as the joints of Rapier's that hold it.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, JointEnabled, PhysicsWorld, RigidBodyHandle};

use super::impulses;
use super::lower::{Lowered, lower};
use super::muscle::{Muscle, MuscleForm, is_bare_hinge, take_limits};
use super::rows::{Row, pose_drive};
use super::spring::Pull;
use super::stance::Stance;
use super::wrench::Wrench;
use crate::WorldDef;
use crate::freedoms::{Freedoms, Gains};
use crate::geometry::Pose;
use crate::rigid::assembly::DRIVEN;

/// For a spring that could stop its bodies within a substep. With fewer, an arm of drives sags too far.
const PASSES_WHEN_FIRM: f32 = 4.0;
const MOST_PASSES: f32 = 32.0;

#[derive(Clone)]
pub(super) struct HeldJoint {
    /// Among the definition's joints.
    pub row: usize,
    /// The far body and the near one.
    pub bodies: [RigidBodyHandle; 2],
    frames: [Pose; 2],
    pub main: ImpulseJointHandle,
    extras: Vec<ImpulseJointHandle>,
    steered: Option<Box<Steered>>,
    /// If it ties a ragdoll's body to the one that it hangs from.
    muscle: Option<MuscleForm>,
}

#[derive(Clone)]
struct Steered {
    freedoms: Arc<Freedoms>,
    /// Each with whether it had nothing to do in the last tick.
    rows: Vec<(Row, ImpulseJointHandle, bool)>,
    wound: f32,
    /// A drive has a speed to keep up, so its bodies must not sleep.
    is_restless: bool,
}

impl HeldJoint {
    /// `is_read` if its load will be read from Rapier's impulses.
    pub(super) fn insert(
        rapier: &mut PhysicsWorld,
        def: &WorldDef,
        row: usize,
        bodies: [RigidBodyHandle; 2],
        is_read: bool,
    ) -> Self {
        let (kind, mut freedoms) = (&def.joints[row].kind, def.joints[row].freedoms());
        let place = def.joints[row].near.body.and_then(|body| def.bodies[body.0].ragdoll);
        let tie = place.and_then(|it| def.ragdolls[it.ragdoll].members[it.member].parent);
        let limits = tie.filter(|&(_, joint)| joint == row).map(|_| take_limits(kind, &mut freedoms));
        let Lowered { mut main, extras, rows } = lower(def, &def.joints[row], &freedoms);
        if is_read {
            impulses::make_readable(&mut main);
        }
        if limits.is_some() {
            main.user_data = DRIVEN;
        }
        let mut insert = |joint: GenericJoint| rapier.insert_impulse_joint(bodies[0], bodies[1], joint);
        let (frames, main) = ([main.local_frame1, main.local_frame2], insert(main));
        let extras = extras.into_iter().map(&mut insert).collect();
        let muscle = limits.map(|limits| match is_bare_hinge(kind) {
            true => MuscleForm::Hinge,
            false => MuscleForm::Ball {
                motors: insert(GenericJoint { user_data: DRIVEN, ..Default::default() }),
                limits,
            },
        });
        let steered = (!rows.is_empty()).then(|| {
            let mut drives = freedoms.drives.iter().flatten();
            let is_restless = drives
                .any(|it| it.speed != 0.0 && it.gains.damping > 0.0 && it.gains.stiffness == 0.0)
                || freedoms.pose_drive.is_some_and(|it| it.spin != Vec3::ZERO && it.gains.stiffness == 0.0);
            let rows = rows.into_iter().map(|row| (row, insert(GenericJoint::default()), true)).collect();
            Box::new(Steered { freedoms: Arc::new(freedoms), rows, wound: 0.0, is_restless })
        });
        Self { row, bodies, frames, main, extras, steered, muscle }
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = ImpulseJointHandle> {
        let steered = self.steered.iter().flat_map(|it| &it.rows).map(|&(_, handle, _)| handle);
        let motors = self.muscle.and_then(MuscleForm::motors);
        std::iter::once(self.main).chain(self.extras.iter().copied()).chain(steered).chain(motors)
    }

    pub(super) fn is_enabled(&self, rapier: &PhysicsWorld) -> bool {
        rapier.impulse_joints.get(self.main).is_some_and(|joint| joint.data.is_enabled())
    }

    pub(super) fn is_awake(&self, rapier: &PhysicsWorld) -> bool {
        self.bodies
            .iter()
            .map(|&body| &rapier.bodies[body])
            .any(|body| body.is_dynamic() && !body.is_sleeping())
    }

    /// The near one, in the world.
    pub(super) fn anchor(&self, rapier: &PhysicsWorld) -> Vec3 {
        rapier.bodies[self.bodies[1]].position() * self.frames[1].translation
    }

    /// The length of the substeps that Rapier takes for its bodies.
    fn substep(&self, rapier: &PhysicsWorld) -> f32 {
        let [far, near] = self.bodies.map(|body| rapier.bodies[body].additional_solver_iterations());
        let settings = &rapier.integration_parameters;
        settings.dt / (settings.num_solver_iterations + far.max(near)) as f32
    }

    /// What some of its joints did to the near body in the last substep, as a force and a torque about the anchor.
    pub(super) fn load_of(
        &self,
        rapier: &PhysicsWorld,
        handles: impl Iterator<Item = ImpulseJointHandle>,
    ) -> Wrench {
        let (anchor, joints) =
            (self.anchor(rapier), handles.filter_map(|handle| rapier.impulse_joints.get(handle)));
        joints.fold(Wrench::default(), |sum, joint| sum + impulses::of_joint(rapier, joint, anchor))
            * self.substep(rapier).recip()
    }

    /// How many more Gauss-Seidel passes in a substep its springs need, if its bodies have other joints too.
    /// One pass solves a spring only if it is weak beside the mass that it moves.
    pub(super) fn passes(&self, rapier: &PhysicsWorld) -> usize {
        let Some(Steered { freedoms, .. }) = self.steered.as_deref() else { return 0 };
        let times = [rapier.integration_parameters.dt, self.substep(rapier)];
        let stance =
            Stance::new(freedoms, self.bodies.map(|body| &rapier.bodies[body]), self.frames, 0.0, times);
        let firmness = |gains: Gains, gradient: Wrench| {
            let pull = Pull { gradient, error: 0.0, speed: 0.0, gains, strength: None, hold: stance.substep };
            let [stiffness, damping] = pull.forces(&stance).unwrap_or_default();
            stance.inverse_mass(gradient) * stance.substep * (damping + stiffness * stance.substep)
        };
        let of_axes = (0..6).flat_map(|axis| {
            let gains =
                [freedoms.drives[axis].map(|it| it.gains), freedoms.limit(axis).and_then(|it| it.soft)];
            gains.map(|gains| gains.map(|gains| firmness(gains, stance.coordinate(axis).gradient)))
        });
        // A limb's twist has next to no inertia, but no load either.
        let axes = stance.compliance.principal_axes(stance.near.rotation).map(Wrench::torque);
        let of_turns = [freedoms.pose_drive.map(|it| it.gains), freedoms.swing.and_then(|it| it.soft)]
            .map(|gains| axes.into_iter().filter_map(|axis| Some(firmness(gains?, axis))).reduce(f32::min));
        let passes = PASSES_WHEN_FIRM * of_axes.chain(of_turns).flatten().fold(0.0, f32::max).sqrt();
        // Rapier solves those with the same number together.
        if passes < 1.0 { 0 } else { (passes.min(MOST_PASSES) as usize).next_power_of_two() }
    }

    /// Moves a ragdoll's joint to its seat, and sets its motors. Before [`Self::steer`].
    pub(super) fn flex(&mut self, rapier: &mut PhysicsWorld, muscle: &Muscle) {
        let Some(form) = self.muscle.filter(|_| self.is_awake(rapier)) else { return };
        let from = std::mem::replace(&mut self.frames[0], muscle.seat);
        for &extra in self.extras.iter().filter(|_| from != muscle.seat) {
            let Some(frame) = rapier.impulse_joints.get_mut(extra, false).map(|it| &mut it.data.local_frame1)
            else {
                continue;
            };
            *frame = Pose::from_parts(
                muscle.seat.translation,
                (muscle.seat.rotation * from.rotation.inverse() * frame.rotation).normalize(),
            );
        }
        form.lay(rapier, self.main, self.bodies, self.frames, muscle.tone);
    }

    /// Rapier would solve a joint between two kinematic bodies too. One that is switched on starts from no impulse.
    pub(super) fn switch(&self, rapier: &mut PhysicsWorld) {
        let acts = self.bodies.iter().any(|&body| rapier.bodies[body].is_dynamic());
        for handle in self.handles() {
            let Some(joint) = rapier.impulse_joints.get_mut(handle, false) else { continue };
            if joint.data.enabled == JointEnabled::Disabled {
                joint.impulses = Default::default();
                joint.data.limits.iter_mut().for_each(|limit| limit.impulse = 0.0);
                joint.data.motors.iter_mut().for_each(|motor| motor.impulse = 0.0);
            }
            joint.data.set_enabled(acts);
        }
    }

    /// Lays its rows for the coming tick. Those of a sleeping joint stay as they are, and still fit it.
    pub(super) fn steer(&mut self, rapier: &mut PhysicsWorld) {
        let Some(mut steered) = self.steered.take() else { return };
        if steered.is_restless && self.is_enabled(rapier) {
            self.wake(rapier);
        }
        if self.is_awake(rapier) {
            self.lay(rapier, &mut steered);
        }
        self.steered = Some(steered);
    }

    fn lay(&self, rapier: &mut PhysicsWorld, steered: &mut Steered) {
        let is_bounded = steered.freedoms.pose_drive.is_some_and(|drive| drive.strength.is_some());
        let driving = steered.rows.iter().filter(|(row, ..)| is_bounded && matches!(row, Row::PoseDrive(_)));
        let torque = self.load_of(rapier, driving.map(|&(_, handle, _)| handle)).torque;
        let times = [rapier.integration_parameters.dt, self.substep(rapier)];
        let bodies = self.bodies.map(|body| &rapier.bodies[body]);
        let stance = Stance::new(&steered.freedoms, bodies, self.frames, steered.wound, times);
        steered.wound = stance.wound;
        let pose = pose_drive(&stance, torque);
        for (row, handle, was_idle) in &mut steered.rows {
            let laid = row.lay(&stance, pose.as_ref());
            // Any write has Rapier sort all its joints again.
            if !(std::mem::replace(was_idle, laid.is_none()) && laid.is_none())
                && let Some(joint) = rapier.impulse_joints.get_mut(*handle, false)
            {
                let GenericJoint { enabled, softness, .. } = joint.data;
                joint.data = GenericJoint { enabled, softness, ..laid.unwrap_or_default() };
            }
        }
    }

    /// Rapier would wake them in the order of a hash set, which need not be the same in every run.
    fn wake(&self, rapier: &mut PhysicsWorld) {
        for body in self.bodies {
            if rapier.bodies[body].is_dynamic() {
                rapier.bodies[body].wake_up(true);
            }
        }
    }

    pub(super) fn remove(&self, rapier: &mut PhysicsWorld) {
        self.handles().for_each(|handle| _ = rapier.impulse_joints.remove(handle, false));
        self.wake(rapier);
    }
}
