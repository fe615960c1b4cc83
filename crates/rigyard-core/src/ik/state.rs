//! All that a limb keeps from one tick to the next.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::approach::Approach;
use super::calm::Calm;
use super::engagement::Engagement;
use super::input::Duty;
use super::plan::Planner;
use super::reporting::Trail;
use super::shown::Shown;
use super::steer::SteeringState;
use crate::def::chain::{Chain, Configuration, Link, PerLink};
use crate::geometry::{Pose, SimdVec3};
use crate::parts::Limb;

/// The root's velocity is averaged over about this many seconds, which takes a gait's sway out of it.
const TRAVEL_SECONDS: f32 = 0.15;

/// The default state starts from the clip's pose. A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimbState {
    pub(super) last: Option<Box<LastTick>>,
    pub(super) planner: Planner,
    pub(super) steering_state: SteeringState,
    /// Working memory: the chain as the clip has bent and stretched it.
    pub(super) animated_chain: Option<Box<Chain>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LastTick {
    pub(crate) world_from_limb: Pose,
    /// The solved pose.
    pub config: Configuration,
    pub clip: Configuration,
    /// The solver's target in limb space, and whether its tip was there.
    pub target: Option<SimdVec3>,
    pub on_target: bool,
    pub approach: Approach,
    pub shown: Shown,
    /// Each joint's rotation from rest, as shown.
    pub rotations: PerLink<Quat>,
    /// The clip was shown as it is.
    pub is_on_clip: bool,
    pub engagement: Engagement,
    pub calm: Calm,
    /// The root's level velocity in the world, in m/s.
    pub travel: Vec3,
    pub trail: Trail,
}

impl LastTick {
    /// As if the clip had been shown until now.
    pub(super) fn new(
        frame: Pose,
        clip: &Configuration,
        rotations: &[Quat],
        limb: &Limb,
        duty: Duty,
    ) -> Self {
        Self {
            world_from_limb: frame,
            config: clip.clone(),
            clip: clip.clone(),
            target: None,
            on_target: false,
            approach: Approach::default(),
            shown: Shown::at(clip.clone()),
            rotations: rotations.iter().copied().collect(),
            is_on_clip: true,
            engagement: Engagement::new(limb, duty),
            calm: Calm::default(),
            travel: Vec3::ZERO,
            trail: Trail::default(),
        }
    }

    /// A root that has moved by more than the limb's reach has been teleported.
    pub(super) fn watch_travel(&mut self, world_from_limb: &Pose, reach: f32, dt: f32) {
        let moved = (world_from_limb.translation - self.world_from_limb.translation).with_y(0.0);
        if moved.length() < reach {
            self.travel += (moved - self.travel * dt) / (TRAVEL_SECONDS + dt);
        }
    }
}

impl LimbState {
    /// Drops every reference to some despawned colliders, whose indices may be used again.
    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        self.planner.forget(colliders);
        self.steering_state.forget(colliders);
    }

    /// How far the limb has taken its bones over from the clip, from 0 to 1. `None` if it leaves them alone.
    pub(crate) fn takeover(&self) -> Option<f32> {
        self.last.as_ref().filter(|last| !last.is_on_clip).map(|last| last.engagement.takeover)
    }

    pub fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        if let Some(last) = &self.last {
            last.config.iter().chain(&last.clip).for_each(|at| words(&at.0.to_array().map(f32::to_bits)));
            words(&[u32::from(last.on_target), last.approach.seconds.to_bits()]);
            words(&last.travel.to_array().map(f32::to_bits));
            last.shown.hash_into(words);
            last.engagement.hash_into(words);
            last.calm.hash_into(words);
        }
        self.planner.hash_into(words);
        self.steering_state.hash_into(words);
    }

    /// The approximate size of a clone, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        let links = self.animated_chain.as_ref().map_or(0, |chain| chain.links.len() * size_of::<Link>());
        size_of::<Self>() + size_of::<LastTick>() + self.planner.footprint() + links
    }
}
