//! Moving the pose that is shown: as near to a wanted pose as obstacles allow.
//!
//! Contacts are speculative and soft, and each has a velocity damper (Faverjon and Tournassoud): a gap closes
//! by only a share of what is left of it. So a link slows down before it touches, and one that is squeezed
//! between two things settles between them.

use glam::Quat;

use super::solver::{CollisionMode, Iterate, Solver};
use crate::def::chain::{ChainPose, JointStep, rotation_vector};
use crate::geometry::SimdVec3;
use crate::ik::collide::{LinkContact, MarginLevel, no_contacts};
use crate::ik::report::Blocker;

const MAX_SUBSTEPS: usize = 12;
/// The steps after the last substep that bring the tip onto its goal, and the links out of obstacles.
const MAX_CORRECTIONS: usize = 3;
/// A gap closes at most at this rate, in 1/s. Too low and links shy from what they would pass; too high and
/// they knock against it.
const DAMPER_RATE: f32 = 35.0;
/// A contact with the limb's own body is the softer, so that a squeezed arm stays out of the wall.
const OBSTACLE_COMPLIANCE: f32 = 2e-5;
const OWN_BODY_COMPLIANCE: f32 = 2e-3;
/// Too low and the elbow snaps near full stretch; too high and the tip trails a root that moves fast.
const TIP_DAMPING: [f32; 2] = [2e-4, 2e-3];
/// The damping goes from the first to the second between these fractions of full stretch.
const STRETCH: [f32; 2] = [0.9, 0.98];
/// An arm that follows its clip may be pressed into its own body by this fraction of a link's girth.
const SQUEEZE: f32 = 0.6;
/// A contact fades out between these many girths from the root joint. No turn of the limb gets its shoulder out
/// of a door frame, and trying would fling it about.
const ROOT_LEVER: [f32; 2] = [1.6, 2.4];
/// The tip is on its goal within this fraction of the reach, and as many radians.
const TIP_TOLERANCE: f32 = 3e-5;

/// Where the tip has to be, in limb space.
#[derive(Clone, Copy)]
pub(crate) struct TipGoal {
    pub point: SimdVec3,
    pub rotation: Option<Quat>,
}

impl TipGoal {
    fn turn_from(&self, pose: &ChainPose) -> Option<SimdVec3> {
        self.rotation.map(|rotation| rotation_vector(rotation * pose.tip_rotation().inverse()).into())
    }
}

impl Solver<'_> {
    /// The gap below which the shown pose is pushed back. The solved pose never comes nearer than this.
    pub(crate) fn shown_gap(&self, contact: &LinkContact) -> f32 {
        let squeeze = if contact.is_own { SQUEEZE * (1.0 - self.takeover) } else { 0.0 };
        self.env.margins.nominal_min_gap(contact.link, contact.blocker, MarginLevel::Planned)
            - squeeze * self.env.girth(contact.link)
    }

    /// Moves for one tick while the obstacles do, and returns what held the limb back.
    pub(crate) fn give_way(
        &mut self,
        from: ChainPose,
        toward: &ChainPose,
        goal: Option<TipGoal>,
        dt: f32,
    ) -> (Iterate, Option<Blocker>) {
        let chain = self.chain;
        let (substeps, has_teleported) = self.substeps(&from, toward);
        let longest = chain.largest_angle(&chain.difference(&from.config, &toward.config)) / substeps as f32;
        let closing = 1.0 - 1.0 / (1.0 + DAMPER_RATE * dt / substeps as f32);
        let (mut pose, mut blocker) = (from, None);
        for substep in 1..=substeps {
            if substeps > 1 && !has_teleported {
                self.env.interpolate_obstacles(substep as f32 / substeps as f32);
            }
            let (iterate, share) = (self.with_contacts(pose), 1.0 / (substeps + 1 - substep) as f32);
            self.begin_soft_qp(&iterate, |solver, contact| {
                let (slack, is_own) = (contact.gap - solver.shown_gap(contact), contact.is_own);
                let approach = if has_teleported { 0.0 } else { solver.env.approach(contact) };
                // A clip may brush past the limb's own body at any speed.
                let damping = (1.0 - closing) * if is_own && slack > 0.0 { solver.takeover } else { 1.0 };
                damping * (slack + approach / substeps as f32) - slack
            });
            self.add_goal(&iterate.pose, goal, share);
            // What an obstacle held back in earlier substeps is not made up for all at once.
            let left = chain.difference(&iterate.pose.config, &toward.config);
            let fraction = share.min(longest * 1.5 / chain.largest_angle(&left));
            let step = self.solve(Some(&left.iter().map(|&it| it * fraction).collect::<JointStep>()));
            blocker = self.obstacle_that_blocked().or(blocker);
            pose = self.clamped_step(&iterate.pose, &step, f32::MAX);
        }
        let mut iterate = self.with_contacts(pose);
        for _ in 0..MAX_CORRECTIONS {
            let is_too_near = |solver: &Self, contact: &LinkContact| {
                !contact.is_own
                    && solver.leverage(contact) == 1.0
                    && solver.env.margins.violates(contact, MarginLevel::Moving)
            };
            let is_off_goal = goal.is_some_and(|goal| {
                goal.point.distance(iterate.pose.tip()) > chain.reach * TIP_TOLERANCE
                    || goal.turn_from(&iterate.pose).is_some_and(|turn| turn.length() > TIP_TOLERANCE)
            });
            if !is_off_goal && !iterate.contacts.iter().any(|contact| is_too_near(self, contact)) {
                break;
            }
            self.begin_soft_qp(&iterate, |solver, contact| {
                let deficit = solver.shown_gap(contact) - contact.gap;
                if is_too_near(solver, contact) { deficit } else { deficit.min(0.0) }
            });
            self.add_goal(&iterate.pose, goal, 1.0);
            let step = self.solve(None);
            blocker = blocker.or(self.obstacle_that_blocked());
            iterate = self.with_contacts(self.clamped_step(&iterate.pose, &step, f32::MAX));
        }
        (iterate, blocker)
    }

    /// Takes the shortest step that opens each contact to a gap of zero.
    pub(crate) fn push_aside(&mut self, iterate: &Iterate) -> ChainPose {
        self.begin_soft_qp(iterate, |_, contact| -contact.gap);
        let step = self.solve(None);
        self.clamped_step(&iterate.pose, &step, f32::MAX)
    }

    /// Enough that no link goes beyond the contact range in one, and no obstacle reaches a link's axis. Also
    /// whether the obstacles have moved so far that they crossed no space.
    fn substeps(&self, from: &ChainPose, to: &ChainPose) -> (usize, bool) {
        let chain = self.chain;
        let motion = self.env.max_obstacle_motion(&from.points);
        let has_teleported = motion >= chain.reach;
        let thinnest = chain.links.iter().map(|link| link.radius).fold(f32::MAX, f32::min);
        let stride = (thinnest + self.env.margins.clearance(0)).min(self.env.contact_range);
        let for_obstacles = if has_teleported { 0.0 } else { motion / stride };
        let for_links = self.env.max_travel(from, to) / self.env.contact_range;
        let needed = if self.collision_mode == CollisionMode::Avoid { for_obstacles } else { 0.0 };
        (((needed + for_links).ceil() as usize).clamp(1, MAX_SUBSTEPS), has_teleported)
    }

    fn begin_soft_qp(&mut self, iterate: &Iterate, required_opening: impl Fn(&Self, &LinkContact) -> f32) {
        self.begin_qp(&Iterate { pose: iterate.pose.clone(), contacts: no_contacts() }, |_, _| 0.0);
        for contact in iterate.contacts.iter() {
            let (required, leverage) = (required_opening(self, contact), self.leverage(contact));
            if leverage > 0.0 {
                self.add_contact(&iterate.pose, contact, required.min(required * leverage));
                self.qp.soften_last(if contact.is_own { OWN_BODY_COMPLIANCE } else { OBSTACLE_COMPLIANCE });
            }
        }
    }

    /// From 0 for a contact at the root joint to 1 for one that the limb can do something about.
    fn leverage(&self, contact: &LinkContact) -> f32 {
        let girths =
            contact.point.length() / self.env.girth(0).min(self.chain.reach * 0.15).max(f32::EPSILON);
        if contact.link > 0 { 1.0 } else { share_between(ROOT_LEVER, girths) }
    }

    /// Adds objectives that take the tip a share of the way to its goal.
    fn add_goal(&mut self, pose: &ChainPose, goal: Option<TipGoal>, share: f32) {
        let Some(goal) = goal else { return };
        let stretch = share_between(STRETCH, pose.tip().length() / self.chain.reach);
        let damping = TIP_DAMPING[0] + (TIP_DAMPING[1] - TIP_DAMPING[0]) * stretch;
        self.add_tip_objective(pose, (goal.point - pose.tip()) * (share / self.chain.reach), damping);
        let Some(turn) = goal.turn_from(pose) else { return };
        for axis in SimdVec3::AXES {
            self.qp.add_objective(|joint| self.jacobians[joint] * axis, turn.dot(axis) * share, damping);
        }
    }

    fn obstacle_that_blocked(&self) -> Option<Blocker> {
        self.blocker().filter(|blocker| !matches!(blocker, Blocker::Limit { .. }))
    }
}

fn share_between([low, high]: [f32; 2], value: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
