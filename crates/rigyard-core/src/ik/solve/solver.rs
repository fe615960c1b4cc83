//! The state that all steps share, and the parts of a step that they share.

use glam::{Mat3A, Vec3A};

use super::program::Program;
use crate::def::chain::{Chain, PerLink, Posture, Stance, Step};
use crate::ik::collide::{Contact, Contacts, Floor, Space, no_contacts};
use crate::ik::report::Blocker;
use crate::ik::work::Chore;

/// No step asks a contact to open faster than this many radians would at best. One that the joints
/// have almost no hold on would otherwise fling them.
const MAX_PRYING: f32 = 0.25;
/// How often a step that curved into something is pushed back out before it is given up.
const MAX_CORRECTIONS: usize = 2;

/// Whether steps look at obstacles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    Blind,
    Clear,
}

impl Care {
    /// The farthest that a step may move the tip, as a share of the reach. Among obstacles it must stay
    /// near what was in sight.
    pub(crate) fn stride(self) -> f32 {
        if self == Self::Blind { 0.4 } else { 0.1 }
    }

    /// The most that a step may turn a joint, in radians, for its straight-line model to hold.
    pub(crate) fn turn(self) -> f32 {
        if self == Self::Blind { 0.7 } else { 0.35 }
    }
}

/// A stance and what is near it.
#[derive(Clone)]
pub(crate) struct Spot {
    pub stance: Stance,
    pub contacts: Contacts,
}

pub(crate) struct Solver<'a> {
    pub chain: &'a Chain,
    pub space: Space<'a>,
    pub care: Care,
    /// How many joints from the root hold still.
    pub held: usize,
    /// Where the tick began, if the limb has since been pushed off something that stands still.
    pub pushed_from: Option<Stance>,
    pub(super) program: Program,
    /// For each joint, takes a torque in the limb's space to the force on each of its coordinates.
    pub(super) levers: PerLink<Mat3A>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(space: Space<'a>, care: Care) -> Self {
        Self {
            chain: space.chain,
            space,
            care,
            held: 0,
            pushed_from: None,
            program: Program::new(),
            levers: PerLink::new(),
        }
    }

    pub(crate) fn stance(&self, posture: Posture) -> Stance {
        self.space.work.add(Chore::Joint, 2 * posture.len());
        self.chain.stance(posture)
    }

    pub(crate) fn spot(&self, stance: Stance) -> Spot {
        let contacts =
            if self.care == Care::Clear { self.space.contacts(&stance.points) } else { no_contacts() };
        Spot { stance, contacts }
    }

    /// What held the last step back.
    pub(crate) fn blocker(&self) -> Option<Blocker> {
        self.program.blocker()
    }

    pub(crate) fn is_under(&self, spot: &Spot, floor: Floor) -> bool {
        spot.contacts.iter().any(|contact| self.space.margins.is_under(contact, floor))
    }

    fn mobility(&self, joint: usize) -> f32 {
        if joint < self.held { 0.0 } else { self.chain.links[joint].mobility }
    }

    /// Starts a program with the bounds of a spot. `opening` gives how much wider a contact must get,
    /// in metres, from the contact and the gap wanted of it.
    pub(super) fn begin(&mut self, spot: &Spot, opening: impl Fn(&Contact, f32) -> f32) {
        let (chain, stance) = (self.chain, &spot.stance);
        self.space.work.add(Chore::Joint, chain.links.len());
        self.program.clear(chain.links.len());
        self.levers.clear();
        for (index, link) in chain.links.iter().enumerate() {
            let (at, turn, mobility) = (stance.posture[index], stance.turns[index], self.mobility(index));
            let limb_from_rest = Mat3A::from_quat(stance.rotations[index] * turn.inverse());
            self.levers.push((limb_from_rest * link.freedom.spins(at, turn)).transpose() * mobility);
            link.freedom.stops(at, self.care.turn(), |stop| {
                let gradient = |joint| if joint == index { stop.inward * mobility } else { Vec3A::ZERO };
                self.program.bound(
                    gradient,
                    -stop.room,
                    0.0,
                    Blocker::Limit { link: index, limit: stop.limit },
                );
            });
        }
        for contact in spot.contacts.iter() {
            let point = stance.points[contact.link].lerp(stance.points[contact.link + 1], contact.along);
            // Joints that carry both of two links cannot part them.
            let first = if let Blocker::OwnLink(earlier) = contact.blocker { earlier + 1 } else { 0 };
            let force = contact.normal / chain.reach;
            let gradient = |joint: usize| {
                let moves = (first..=contact.link).contains(&joint);
                if moves {
                    self.levers[joint] * (point - stance.points[joint]).cross(force)
                } else {
                    Vec3A::ZERO
                }
            };
            let wider = opening(contact, self.space.margins.wanted(contact.link, contact.blocker));
            self.program.bound(gradient, wider / chain.reach, MAX_PRYING, contact.blocker);
        }
    }

    /// Starts a program in which no contact closes past its clearance, or further if it is past already.
    pub(super) fn begin_sliding(&mut self, spot: &Spot) {
        self.begin(spot, |contact, wanted| (wanted - contact.gap).min(0.0));
    }

    /// Asks the tip to move, by shares of the reach.
    pub(super) fn wish_tip(&mut self, stance: &Stance, motion: Vec3A, softness: f32) {
        for axis in Vec3A::AXES {
            let force = axis / self.chain.reach;
            let gradient =
                |joint: usize| self.levers[joint] * (stance.tip() - stance.points[joint]).cross(force);
            self.program.wish(gradient, motion.dot(axis), softness);
        }
    }

    pub(crate) fn solve(&mut self, preferred: Option<&Step>) -> Step {
        let count = self.chain.links.len();
        let scaled = |joint: usize| match (preferred, self.mobility(joint)) {
            (Some(step), mobility) if mobility > 0.0 => step[joint] / mobility,
            _ => Vec3A::ZERO,
        };
        let mut step = self.program.solve(&(0..count).map(scaled).collect());
        step.iter_mut().enumerate().for_each(|(joint, step)| *step *= self.mobility(joint));
        self.space.work.add(Chore::Glance, std::mem::take(&mut self.program.products));
        step
    }

    /// As much of a step as turns no joint over `turn` radians and moves no link much over a stride.
    pub(crate) fn stride(&self, from: &Stance, step: &Step, turn: f32) -> Stance {
        let share = (turn.min(self.care.turn()) / self.chain.widest(step)).min(1.0);
        let to = self.stance(self.chain.advance(&from.posture, step, share));
        let excess = from.farthest_from(&to) / (self.chain.reach * self.care.stride());
        if excess > 1.5 { self.stance(self.chain.advance(&from.posture, step, share / excess)) } else { to }
    }

    /// Joints move links along arcs, so a step along a surface ends a little inside it. This pushes it
    /// back out, to where each link was or to its clearance. `None` if that fails.
    pub(super) fn land(&mut self, from: &Spot, stance: Stance) -> Option<Spot> {
        let kept = |contact: &Contact, wanted: f32| {
            let before = from
                .contacts
                .iter()
                .filter(|known| known.link == contact.link && known.blocker == contact.blocker);
            before.fold(wanted, |kept, known| kept.min(known.gap))
        };
        let mut spot = self.spot(stance);
        for _ in 0..MAX_CORRECTIONS {
            if !self.is_under(&spot, Floor::Resting) {
                return Some(spot);
            }
            self.begin(&spot, |contact, wanted| kept(contact, wanted) - contact.gap);
            let step = self.solve(None);
            spot = self.spot(self.stride(&spot.stance, &step, f32::MAX));
        }
        (!self.is_under(&spot, Floor::Planned)).then_some(spot)
    }

    /// A step toward a posture that slides along whatever is in the way.
    pub(crate) fn slide(&mut self, from: &Spot, toward: &Step) -> Option<Spot> {
        self.begin_sliding(from);
        let step = self.solve(Some(toward));
        self.land(from, self.stride(&from.stance, &step, f32::MAX))
    }
}
