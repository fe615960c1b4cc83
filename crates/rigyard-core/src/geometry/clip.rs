//! Keyframed animation, and its value at any time.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use xxhash_rust::xxh3::Xxh3;

use super::Trs;

/// What a track moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Translation,
    Rotation,
    Scale,
    /// The weights of this many morph targets.
    Weights(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Rotations go the short way round, at a steady rate.
    Linear,
    /// Each key holds a tangent in, a value and a tangent out. Tangents are per second.
    Cubic,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TrackError {
    #[error("has no keys")]
    Empty,
    #[error("has key times that go backward")]
    Unordered,
    #[error("has {found} numbers where its keys need {needed}")]
    Misfit { found: usize, needed: usize },
}

/// The keys of one channel of one node.
#[derive(Clone, Debug)]
pub struct Track {
    /// The node's index in the model.
    pub node: usize,
    channel: Channel,
    interpolation: Interpolation,
    /// In seconds.
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

#[derive(Debug)]
pub struct Clip {
    /// Unique among a model's clips.
    pub name: Arc<str>,
    /// The time of its last key, in seconds.
    pub duration: f32,
    tracks: Vec<Track>,
    travel: Option<Track>,
    /// A hash of the tracks, so that comparing two definitions does not read every key.
    key: u64,
}

/// The keys before and after a time.
#[derive(Clone, Copy)]
struct KeyInterval {
    from: usize,
    to: usize,
    /// How far from one to the other, from 0 to 1.
    fraction: f32,
    seconds: f32,
}

impl Channel {
    pub fn moves_node(self) -> bool {
        !matches!(self, Self::Weights(_))
    }

    /// How many numbers make one value.
    pub fn width(self) -> usize {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::Weights(count) => count,
        }
    }
}

impl Track {
    pub fn new(
        node: usize,
        channel: Channel,
        interpolation: Interpolation,
        times: Arc<[f32]>,
        values: Arc<[f32]>,
    ) -> Result<Self, TrackError> {
        let per_key = channel.width() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let needed = times.len().saturating_mul(per_key);
        if times.is_empty() {
            Err(TrackError::Empty)
        } else if !times.is_sorted() {
            Err(TrackError::Unordered)
        } else if values.len() != needed {
            Err(TrackError::Misfit { found: values.len(), needed })
        } else {
            Ok(Self { node, channel, interpolation, times, values })
        }
    }

    /// The interpolation, the times of the keys, and their values end to end.
    pub fn keys(&self) -> (Interpolation, &[f32], &[f32]) {
        (self.interpolation, &self.times, &self.values)
    }

    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// Sets the track's channel of a node to its value at `seconds`. Before the first key and after the
    /// last, the value is that key's.
    pub fn apply(&self, seconds: f32, local: &mut Trs, weights: &mut [f32]) {
        let interval = self.interval(seconds);
        let vector = || Vec3::from_array(std::array::from_fn(|i| self.number(interval, i)));
        match self.channel {
            Channel::Translation => local.translation = vector(),
            Channel::Scale => local.scale = vector(),
            Channel::Rotation => local.rotation = self.rotation(interval),
            Channel::Weights(count) => {
                for (i, weight) in weights.iter_mut().enumerate().take(count) {
                    *weight = self.number(interval, i);
                }
            }
        }
    }

    /// The value of a translation or a scale.
    pub fn vector(&self, seconds: f32) -> Vec3 {
        let interval = self.interval(seconds);
        Vec3::from_array(std::array::from_fn(|i| self.number(interval, i)))
    }

    fn interval(&self, seconds: f32) -> KeyInterval {
        let after = self.times.partition_point(|&time| time <= seconds);
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let length = self.times[to] - self.times[from];
        let fraction = if length > 0.0 { (seconds - self.times[from]) / length } else { 0.0 };
        KeyInterval { from, to, fraction, seconds: length }
    }

    fn number(&self, KeyInterval { from, to, fraction: t, seconds }: KeyInterval, component: usize) -> f32 {
        let at = |value: usize| self.values[value * self.channel.width() + component];
        match self.interpolation {
            Interpolation::Step => at(from),
            Interpolation::Linear => at(from) + (at(to) - at(from)) * t,
            Interpolation::Cubic => {
                let (start, leaving, arriving, end) =
                    (at(from * 3 + 1), at(from * 3 + 2), at(to * 3), at(to * 3 + 1));
                let tangents = (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t);
                start + (end - start) * t * t * (3.0 - 2.0 * t) + tangents * seconds
            }
        }
    }

    fn rotation(&self, interval: KeyInterval) -> Quat {
        let unit = |value: Vec4| value.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        if self.interpolation != Interpolation::Linear {
            return unit(Vec4::from_array(std::array::from_fn(|i| self.number(interval, i))));
        }
        let key = |key: usize| unit(Vec4::from_slice(&self.values[key * 4..]));
        key(interval.from).slerp(key(interval.to), interval.fraction).normalize()
    }
}

impl Clip {
    pub fn new(name: Arc<str>, tracks: Vec<Track>) -> Self {
        let mut hash = Xxh3::new();
        for Track { node, channel, interpolation, times, values } in &tracks {
            let kind = match channel {
                Channel::Translation => 0,
                Channel::Rotation => 1,
                Channel::Scale => 2,
                Channel::Weights(_) => 3,
            };
            hash.update(bytemuck::cast_slice(&[*node, kind, *interpolation as usize, times.len()]));
            hash.update(bytemuck::cast_slice(times));
            hash.update(bytemuck::cast_slice(values));
        }
        let ends = tracks.iter().filter_map(|track| track.times.last().copied());
        Self { name, duration: ends.fold(0.0, f32::max), key: hash.digest(), tracks, travel: None }
    }

    pub(crate) fn with_travel(self, travel: Track) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(&travel.values), self.key);
        Self { travel: Some(travel), key, ..self }
    }

    /// The root motion that was taken out of it: how far its root had gone, in metres and its carrier's axes.
    pub fn travel(&self) -> Option<&Track> {
        self.travel.as_ref()
    }

    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}
