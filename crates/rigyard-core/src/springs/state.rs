//! What springs keep from tick to tick, and what they work with during one.
//!
//! All places are in the world's axes, from the anchor. So they stay small however far the wearer goes.

use glam::{Affine3A, Quat};

use super::broad_phase::BroadPhase;
use super::contact::Segment;
use super::level::{Surroundings, Wall};
use crate::geometry::{Pose, SimdVec3};
use crate::parts::SetWeight;

/// What one chain, or several tied ones, did in a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringReport {
    /// The greatest angle between a bone and its animated direction, in degrees.
    pub swing: f32,
    /// The farthest that a bone's end is from its animated place, in metres.
    pub offset: f32,
    /// The deepest that a bone or a panel was left in anything, beyond what it is allowed, in metres.
    pub depth: f32,
    pub(crate) state_hash: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkState {
    pub pivot: SimdVec3,
    pub tail: SimdVec3,
    /// Of the tail, over the last substep.
    pub velocity: SimdVec3,
    /// The direction that its spring seeks.
    pub goal: SimdVec3,
    /// Where the earlier stages had it in the last tick.
    pub posed: Segment,
    /// What it was shown with: a turn in its carrier's axes, and the local transform that came of that.
    pub shown: (Quat, Affine3A),
}

#[derive(Clone, Debug)]
pub(crate) struct SpringState {
    /// Empty while the weight is zero.
    pub(super) links: Vec<LinkState>,
    pub(super) shapes: Vec<Segment>,
    /// In the world, as is the wearer.
    pub(super) anchor: Pose,
    pub(super) wearer: Pose,
    /// How far the anchor went in the last tick that was no jump, and in the last tick of all.
    pub(super) travel: [SimdVec3; 2],
    /// Its velocities are of this moment, and not yet half a substep behind.
    pub(super) is_new: bool,
    pub(super) weight: f32,
    /// The weight that it is fading to, and the change in a tick.
    fade: (f32, f32),
}

/// One link during a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinkWork {
    /// Where the earlier stages have it at the end of the tick, and at this substep.
    pub posed: Segment,
    pub posed_now: Segment,
    pub length: f32,
    /// How far its pivot is from its chain's, along the chain.
    pub span: f32,
    /// From the animated pose to the swung one, of its parent and of itself.
    pub parent_turn: Quat,
    pub turn: Quat,
    /// Its animated direction, turned with its parent.
    pub carried: SimdVec3,
    /// In the animated pose.
    pub hinge: SimdVec3,
    pub wind: SimdVec3,
    /// Where it was as the substep began.
    pub before: Segment,
    /// Where its tail would be without constraints, and how fast its pivot goes.
    pub free: SimdVec3,
    pub pivot_velocity: SimdVec3,
    /// How far what stands still has pushed its tail in this substep, in metres.
    pub pressed: f32,
}

/// Shared by all springs, so that a steady tick allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) links: Vec<LinkWork>,
    /// At the end of the tick, and at this substep.
    pub(super) shapes: Vec<Segment>,
    pub(super) shapes_now: Vec<Segment>,
    pub(super) surroundings: Surroundings,
    pub(super) walls: Vec<Wall>,
    pub(super) broad_phase: BroadPhase,
}

/// A checkpoint needs none of it.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl LinkState {
    pub(super) fn segment(&self) -> Segment {
        [self.pivot, self.tail]
    }

    pub(super) fn direction(&self) -> SimdVec3 {
        (self.tail - self.pivot).normalize_or(self.goal)
    }

    /// Turns it about the origin, and then shifts it.
    pub(super) fn carry(&mut self, turn: Quat, shift: SimdVec3) {
        (self.pivot, self.tail) = (turn * self.pivot + shift, turn * self.tail + shift);
        (self.velocity, self.goal) = (turn * self.velocity, turn * self.goal);
    }
}

impl SpringState {
    pub(crate) fn new(weight: f32) -> Self {
        Self {
            links: Vec::new(),
            shapes: Vec::new(),
            anchor: Pose::IDENTITY,
            wearer: Pose::IDENTITY,
            travel: [SimdVec3::ZERO; 2],
            is_new: true,
            weight,
            fade: (weight, 0.0),
        }
    }

    pub(crate) fn fade(&mut self, &SetWeight { weight, fade }: &SetWeight, dt: f32) {
        self.fade = (weight, (weight - self.weight).abs() * dt / fade.max(dt));
    }

    pub(super) fn advance_fade(&mut self) {
        let ((goal, rate), left) = (self.fade, self.fade.0 - self.weight);
        self.weight = if left.abs() <= rate * 1.001 { goal } else { self.weight + rate.copysign(left) };
    }

    pub(super) fn hash(&self) -> u64 {
        let words =
            self.links.iter().flat_map(|link| [link.tail, link.velocity]).flat_map(|it| it.to_array());
        let mix = |hash: u64, word: f32| (hash ^ u64::from(word.to_bits())).wrapping_mul(0x100_0000_01b3);
        words.chain([self.weight, self.fade.0, self.fade.1]).fold(0xcbf2_9ce4_8422_2325, mix)
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.links) + size_of_val(&*self.shapes)
    }
}
