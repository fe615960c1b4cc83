//! The solver's state for one tick, and the stages that all steps share: building the QP, clamping its step,
//! and correcting penetration.

use glam::Mat3A;

use super::qp::Qp;
use crate::def::chain::{Chain, ChainPose, Configuration, JointStep, PerLink};
use crate::geometry::SimdVec3;
use crate::ik::collide::{Environment, LinkContact, LinkContacts, MarginLevel, no_contacts};
use crate::ik::report::Blocker;
use crate::ik::work::WorkKind;

/// No step asks a contact to open by more than joint motion of this many radians could achieve. A contact
/// with a tiny gradient would otherwise fling the joints.
const MAX_SEPARATION_STEP: f32 = 0.25;
/// How many times a step that curved into an obstacle is pushed back out before it is rejected.
const MAX_CORRECTIONS: usize = 2;

/// Whether steps have contacts as constraints.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CollisionMode {
    Ignore,
    Avoid,
}

impl CollisionMode {
    /// The farthest that one step may move the tip, as a fraction of the reach. Among obstacles the step must
    /// stay near the contact range.
    pub(crate) fn max_tip_step(self) -> f32 {
        if self == Self::Ignore { 0.4 } else { 0.1 }
    }

    /// The most that one step may turn a joint, in radians, for the linearisation to hold.
    pub(crate) fn max_joint_step(self) -> f32 {
        if self == Self::Ignore { 0.7 } else { 0.35 }
    }
}

/// One iterate of the solver: a pose and its contacts.
#[derive(Clone)]
pub(crate) struct Iterate {
    pub pose: ChainPose,
    pub contacts: LinkContacts,
}

pub(crate) struct Solver<'a> {
    pub chain: &'a Chain,
    pub env: Environment<'a>,
    pub(crate) collision_mode: CollisionMode,
    /// How many joints from the root are locked.
    pub held: usize,
    /// How far the limb has taken over from its clip, from 0 to 1.
    pub(crate) takeover: f32,
    /// The pose that the tick began in, if depenetration has since pushed the limb off a still obstacle.
    pub(crate) pushed_from: Option<ChainPose>,
    pub(super) qp: Qp,
    /// For each joint, its transposed angular Jacobian times its mobility. It maps a torque in limb space to
    /// a generalised force on the joint's coordinates.
    pub(super) jacobians: PerLink<Mat3A>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(env: Environment<'a>, collision_mode: CollisionMode) -> Self {
        Self {
            chain: env.chain,
            env,
            collision_mode,
            held: 0,
            takeover: 1.0,
            pushed_from: None,
            qp: Qp::new(),
            jacobians: PerLink::new(),
        }
    }

    pub(crate) fn pose(&self, config: Configuration) -> ChainPose {
        self.env.work.add(WorkKind::Joint, 2 * config.len());
        self.chain.pose(config)
    }

    pub(crate) fn with_contacts(&self, pose: ChainPose) -> Iterate {
        let contacts = if self.collision_mode == CollisionMode::Avoid {
            self.env.contacts(&pose)
        } else {
            no_contacts()
        };
        Iterate { pose, contacts }
    }

    /// The constraint that held the last step back.
    pub(crate) fn blocker(&self) -> Option<Blocker> {
        self.qp.blocker()
    }

    pub(crate) fn violates(&self, iterate: &Iterate, level: MarginLevel) -> bool {
        iterate.contacts.iter().any(|contact| self.env.margins.violates(contact, level))
    }

    fn mobility(&self, joint: usize) -> f32 {
        if joint < self.held { 0.0 } else { self.chain.links[joint].mobility }
    }

    /// Starts a QP with the Jacobians, limits and contacts of an iterate. `required_opening` takes a contact
    /// and its desired gap, and gives how far the contact must open, in metres.
    pub(super) fn begin_qp(
        &mut self,
        iterate: &Iterate,
        required_opening: impl Fn(&LinkContact, f32) -> f32,
    ) {
        let (chain, pose) = (self.chain, &iterate.pose);
        self.env.work.add(WorkKind::Joint, chain.links.len());
        self.qp.clear(chain.links.len());
        self.jacobians.clear();
        for (index, link) in chain.links.iter().enumerate() {
            let (coords, rotation, mobility) =
                (pose.config[index], pose.joint_rotations[index], self.mobility(index));
            let limb_from_rest = Mat3A::from_quat(pose.rotations[index] * rotation.inverse());
            self.jacobians.push(
                (limb_from_rest * link.joint.angular_jacobian(coords, rotation)).transpose() * mobility,
            );
            link.joint.near_limits(coords, self.collision_mode.max_joint_step(), |near| {
                let gradient = |joint| if joint == index { near.inward * mobility } else { SimdVec3::ZERO };
                self.qp.add_constraint(
                    gradient,
                    -near.distance,
                    0.0,
                    Blocker::Limit { link: index, limit: near.limit },
                );
            });
        }
        for contact in iterate.contacts.iter() {
            let desired_gap = self.env.margins.desired_gap(contact.link, contact.blocker);
            self.add_contact(pose, contact, required_opening(contact, desired_gap));
        }
    }

    /// Adds the constraint that a contact opens by at least `required` metres.
    pub(super) fn add_contact(&mut self, pose: &ChainPose, contact: &LinkContact, required: f32) {
        // A joint that carries both links of a self-contact cannot separate them.
        let first = if let Blocker::OwnLink(earlier) = contact.blocker { earlier + 1 } else { 0 };
        let force = contact.normal / self.chain.reach;
        let gradient = |joint: usize| {
            let moves = (first..=contact.link).contains(&joint);
            if moves {
                self.jacobians[joint] * (contact.point - pose.points[joint]).cross(force)
            } else {
                SimdVec3::ZERO
            }
        };
        self.qp.add_constraint(gradient, required / self.chain.reach, MAX_SEPARATION_STEP, contact.blocker);
    }

    /// Starts a QP in which no contact closes past its desired gap, or any further if it is already past.
    pub(super) fn begin_sliding_qp(&mut self, iterate: &Iterate) {
        self.begin_qp(iterate, |contact, desired_gap| (desired_gap - contact.gap).min(0.0));
    }

    /// Adds objectives that move the tip by `motion`, in fractions of the reach.
    pub(super) fn add_tip_objective(&mut self, pose: &ChainPose, motion: SimdVec3, damping: f32) {
        for axis in SimdVec3::AXES {
            let force = axis / self.chain.reach;
            let gradient =
                |joint: usize| self.jacobians[joint] * (pose.tip() - pose.points[joint]).cross(force);
            self.qp.add_objective(gradient, motion.dot(axis), damping);
        }
    }

    /// Adds objectives that turn the tip by a rotation vector.
    pub(super) fn add_turn_objective(&mut self, turn: SimdVec3, damping: f32) {
        for axis in SimdVec3::AXES {
            self.qp.add_objective(|joint| self.jacobians[joint] * axis, turn.dot(axis), damping);
        }
    }

    /// Solves the QP for the step nearest to `preferred`, or else the shortest step, weighted by the joints'
    /// mobilities.
    pub(crate) fn solve(&mut self, preferred: Option<&JointStep>) -> JointStep {
        let count = self.chain.links.len();
        let scaled = |joint: usize| match (preferred, self.mobility(joint)) {
            (Some(step), mobility) if mobility > 0.0 => step[joint] / mobility,
            _ => SimdVec3::ZERO,
        };
        let mut step = self.qp.solve(&(0..count).map(scaled).collect());
        step.iter_mut().enumerate().for_each(|(joint, step)| *step *= self.mobility(joint));
        self.env.work.add(WorkKind::BoundsTest, std::mem::take(&mut self.qp.products));
        step
    }

    /// Applies a step, scaled down so that no joint turns more than `max_angle` radians and no link moves
    /// much more than the longest tip step.
    pub(crate) fn clamped_step(&self, from: &ChainPose, step: &JointStep, max_angle: f32) -> ChainPose {
        let fraction =
            (max_angle.min(self.collision_mode.max_joint_step()) / self.chain.largest_angle(step)).min(1.0);
        let to = self.pose(self.chain.integrate(&from.config, step, fraction));
        let excess = from.max_displacement(&to) / (self.chain.reach * self.collision_mode.max_tip_step());
        if excess > 1.5 { self.pose(self.chain.integrate(&from.config, step, fraction / excess)) } else { to }
    }

    /// Links move along arcs, so a step along a surface ends a little inside it. This pushes each link back
    /// out to its earlier gap or its clearance. `None` if that fails.
    pub(super) fn correct_penetration(&mut self, from: &Iterate, pose: ChainPose) -> Option<Iterate> {
        let restored_gap = |contact: &LinkContact, desired_gap: f32| {
            let before = from
                .contacts
                .iter()
                .filter(|known| known.link == contact.link && known.blocker == contact.blocker);
            before.fold(desired_gap, |restored_gap, known| restored_gap.min(known.gap))
        };
        let mut iterate = self.with_contacts(pose);
        for _ in 0..MAX_CORRECTIONS {
            if !self.violates(&iterate, MarginLevel::Resting) {
                return Some(iterate);
            }
            self.begin_qp(&iterate, |contact, desired_gap| restored_gap(contact, desired_gap) - contact.gap);
            let step = self.solve(None);
            iterate = self.with_contacts(self.clamped_step(&iterate.pose, &step, f32::MAX));
        }
        (!self.violates(&iterate, MarginLevel::Planned)).then_some(iterate)
    }

    /// Takes the step nearest to `toward` that slides along limits and obstacles.
    pub(crate) fn slide(&mut self, from: &Iterate, toward: &JointStep) -> Option<Iterate> {
        self.begin_sliding_qp(from);
        let step = self.solve(Some(toward));
        self.correct_penetration(from, self.clamped_step(&from.pose, &step, f32::MAX))
    }
}
