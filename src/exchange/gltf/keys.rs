//! The keys of one baked channel.

use super::clips::Animation;
use super::exporter::Exporter;
use crate::geometry::{Channel, Interpolation};

/// A value that changes by less than this share of its size is holding still, and is rounding noise.
const STILL: f32 = 1e-6;

pub(crate) fn is_still(before: &[f32], value: &[f32]) -> bool {
    let size = value.iter().fold(0.0_f32, |most, it| most.max(it.abs()));
    before.iter().zip(value).all(|(a, b)| (a - b).abs() <= STILL * size)
}

/// One channel. A stretch in which it holds still has a key only at each end.
#[derive(Default)]
pub(crate) struct Keyframes {
    pub times: Vec<f32>,
    pub values: Vec<f32>,
    is_holding: bool,
}

impl Keyframes {
    pub(crate) fn push(&mut self, time: f32, value: &[f32]) {
        let last = self.values.len().saturating_sub(value.len());
        let is_still = !self.times.is_empty() && is_still(&self.values[last..], value);
        match (is_still, self.is_holding) {
            (true, true) => _ = self.times.pop(),
            (true, false) => self.values.extend_from_within(last..),
            (false, _) => self.values.extend(value),
        }
        self.times.push(time);
        self.is_holding = is_still;
    }

    pub(crate) fn moves(&self) -> bool {
        self.times.len() > 1 + usize::from(self.is_holding)
    }

    pub(crate) fn write(
        &self,
        exporter: &mut Exporter,
        animation: &mut Animation,
        node: usize,
        channel: Channel,
        how: Interpolation,
    ) {
        animation.add(&mut exporter.out, node, channel, (how, &self.times, &self.values));
    }
}
