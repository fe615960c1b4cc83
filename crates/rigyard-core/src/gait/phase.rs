//! The gait phase, which tells each leg when to lift. It advances with the distance covered and not with
//! time, so a slow walk keeps an even beat and a standing walker does not step on the spot.

use crate::def::WalkerDef;

/// At the lowest speeds, steps are still this fraction of their full length. Too low and the walker patters.
const MIN_STRIDE: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GaitPhase {
    /// The position in the gait cycle, from 0 to 1.
    pub value: f32,
}

/// The part of the cycle that one tick covered.
#[derive(Clone, Copy)]
pub(super) struct PhaseInterval {
    from: f32,
    length: f32,
}

impl PhaseInterval {
    pub(super) fn contains(self, phase: f32) -> bool {
        (phase - self.from).rem_euclid(1.0) < self.length
    }
}

/// How long a foot stays planted at a speed, in seconds. `stride_fraction` is the fraction of a full step
/// that the legs have room for.
pub(super) fn stance_duration(def: &WalkerDef, speed: f32, stride_fraction: f32) -> f32 {
    let relative_speed = (speed / (def.top_speed() * stride_fraction)).min(1.0);
    def.settings.step_length * relative_speed.sqrt().max(MIN_STRIDE) / (def.top_speed() * relative_speed)
}

impl GaitPhase {
    /// `cycle` is the duration of a whole gait cycle, in seconds.
    pub(super) fn advance(&mut self, cycle: f32, dt: f32) -> PhaseInterval {
        let (from, length) = (self.value, dt / cycle);
        self.value = (from + length).fract();
        // Measure up to the next tick's rounded start, so that no leg's phase is skipped or covered twice.
        PhaseInterval { from, length: if length >= 1.0 { 1.0 } else { (self.value - from).rem_euclid(1.0) } }
    }

    /// The fraction of a cycle until a phase.
    pub(super) fn until(&self, phase: f32) -> f32 {
        (phase - self.value).rem_euclid(1.0)
    }

    /// Jumps to the next leg's phase, so that a walk starts with a step and not with a lean.
    pub(super) fn skip_to_next_lift(&mut self, def: &WalkerDef) {
        let phases = def.legs.iter().map(|leg| leg.phase);
        self.value = phases.min_by(|&a, &b| self.until(a).total_cmp(&self.until(b))).unwrap_or(0.0);
    }
}
