//! All that a limb keeps from one tick to the next.

use std::ops::Range;

use glam::Quat;

use super::plan::Planner;
use super::steer::SteeringState;
use crate::def::chain::{Configuration, PerLink};
use crate::geometry::Pose;

/// The default state starts from the clip's pose. A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimbState {
    pub(super) last: Option<Box<LastTick>>,
    pub(super) planner: Planner,
    pub(super) steering_state: SteeringState,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LastTick {
    pub(crate) world_from_limb: Pose,
    pub config: Configuration,
    pub clip: Configuration,
    /// Each joint's rotation from rest, with the limb's weight applied.
    pub shown: PerLink<Quat>,
    pub on_target: bool,
}

impl LimbState {
    /// Drops every reference to some despawned colliders, whose indices may be used again.
    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        self.planner.forget(colliders);
        self.steering_state.forget(colliders);
    }

    pub fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        if let Some(last) = &self.last {
            last.config.iter().chain(&last.clip).for_each(|at| words(&at.0.to_array().map(f32::to_bits)));
            words(&[u32::from(last.on_target)]);
        }
        self.planner.hash_into(words);
        self.steering_state.hash_into(words);
    }

    /// The approximate size of a clone, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + size_of::<LastTick>() + self.planner.footprint()
    }
}
