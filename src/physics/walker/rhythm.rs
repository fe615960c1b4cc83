//! The clock that gives each leg its turn. It runs with the ground covered, and not with time, so a
//! slow walk keeps an even beat and a walker that stands does not mark time.

use super::WalkerDef;

/// At a creep, steps are still this share of their full length. Too low and it patters.
const SHORTEST_STRIDE: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rhythm {
    /// From 0 to 1.
    pub clock: f32,
}

/// The part of the cycle that one tick covered.
#[derive(Clone, Copy)]
pub struct Beat {
    from: f32,
    length: f32,
}

impl Beat {
    pub fn has(self, phase: f32) -> bool {
        (phase - self.from).rem_euclid(1.0) < self.length
    }
}

/// How far the ground passes under a planted foot at a speed, in metres. `room` is the share of a full
/// step that the legs have room for.
pub fn stride_at(def: &WalkerDef, speed: f32, room: f32) -> f32 {
    def.settings.step_length * room * (speed / (def.top_speed() * room)).sqrt().clamp(SHORTEST_STRIDE, 1.0)
}

impl Rhythm {
    /// `speed` is that of the fastest resting spot over the ground. In a hurry it runs as at top speed.
    pub fn advance(&mut self, def: &WalkerDef, speed: f32, room: f32, hurry: bool, dt: f32) -> Beat {
        let speed = if hurry { def.top_speed() * room } else { speed.min(def.top_speed() * room) };
        let length = dt * speed / (stride_at(def, speed, room) + speed * def.settings.step_time);
        let from = self.clock;
        self.clock = (from + length).fract();
        // Measured as the next tick will, so that rounding neither skips a phase nor gives it twice.
        Beat { from, length: if length >= 1.0 { 1.0 } else { (self.clock - from).rem_euclid(1.0) } }
    }

    /// Winds on to the next leg's turn, so that a walk starts with a step and not with a lean.
    pub fn cue(&mut self, def: &WalkerDef) {
        let wait = |phase: &f32| (phase - self.clock).rem_euclid(1.0);
        let phases = def.legs.iter().map(|leg| leg.phase);
        self.clock = phases.min_by(|a, b| wait(a).total_cmp(&wait(b))).unwrap_or(0.0);
    }
}
