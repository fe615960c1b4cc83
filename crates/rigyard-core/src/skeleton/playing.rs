//! The clip that leads a skeleton's pose, for the stages that look ahead in it.

use glam::Vec3;

use crate::geometry::Clip;
use crate::parts::Repeat;

#[derive(Clone, Copy)]
pub(crate) struct Playing<'a> {
    pub clip: &'a Clip,
    pub seconds: f32,
    /// How many of its seconds play in one of the world's. Never below 0.
    pub rate: f32,
    /// 1, or -1 while it plays backward.
    pub direction: f32,
    pub loops: bool,
    /// For a clip that is over: the rate that it had, and how many of its seconds ago it ended.
    ended: Option<[f32; 2]>,
}

impl<'a> Playing<'a> {
    /// As [`clip_time`]. `pace` is how fast `played` grows.
    pub(super) fn new(
        clip: &'a Clip,
        start: f32,
        speed: f32,
        repeat: Repeat,
        played: f64,
        pace: f32,
    ) -> Self {
        let seconds = clip_time(clip.duration, start, speed, repeat, played);
        let gain = clip_time(clip.duration, start, speed, repeat, played + 1e-3) - seconds;
        let loops = repeat == Repeat::Loop;
        let is_over = !loops && gain == 0.0;
        let direction = if loops || is_over { speed.signum() } else { gain.signum() };
        let rate = speed.abs() * pace;
        let first = clip_time(clip.duration, start, speed, repeat, 0.0);
        let ended = is_over.then(|| [rate, played as f32 * speed.abs() - (seconds - first).abs()]);
        Self { clip, seconds, rate: if is_over { 0.0 } else { rate }, direction, loops, ended }
    }

    /// How fast its root has travelled in the last `dt` seconds, in the carrier's axes. `None` if it has no root
    /// motion, or is over.
    pub(crate) fn root_velocity(&self, dt: f32) -> Option<Vec3> {
        let played = self.ended.map_or(self.rate * dt, |[rate, ago]| rate * dt - ago);
        let (travel, duration) = (self.clip.travel().filter(|_| played > 1e-6)?, self.clip.duration);
        let before = self.seconds - played * self.direction;
        let cycles = if self.loops { (before / duration).floor() } else { 0.0 };
        let from = travel.vector(before - cycles * duration) + travel.vector(duration) * cycles;
        Some((travel.vector(self.seconds) - from) / dt)
    }
}

/// The time in a clip after `played` seconds of playing it.
pub(super) fn clip_time(duration: f32, start: f32, speed: f32, repeat: Repeat, played: f64) -> f32 {
    // Played once and backward from its start, a clip would never move.
    let start = if speed < 0.0 && start == 0.0 && repeat == Repeat::Once { duration } else { start };
    let (seconds, duration) = (f64::from(start) + played * f64::from(speed), f64::from(duration));
    (match repeat {
        _ if duration <= 0.0 => 0.0,
        Repeat::Once => seconds.clamp(0.0, duration),
        Repeat::Loop => seconds.rem_euclid(duration),
        Repeat::BackAndForth => duration - (seconds.rem_euclid(2.0 * duration) - duration).abs(),
    }) as f32
}
