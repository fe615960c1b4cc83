use glam::Vec3;

use super::CombinePriority;
use super::field::section;

settings! {
    /// What holds for a whole run.
    pub struct WorldSettings {
        /// The pull on every body. Earth's is 9.81 downward.
        gravity: Vec3 = Vec3::new(0.0, -9.81, 0.0) => ACCELERATION,
        /// Ticks in a second; match your game. Too low and fast bodies jitter, too high and runs are slow.
        tick_rate: u32 = 60 => TICK_RATE,
        /// Solver passes in a tick. Too few and stacks sag; each one costs time. Joined bodies take more as they need.
        substeps: u32 = 4 => SUBSTEPS,
        /// Which combine mode wins when two materials ask for different ones.
        combine_priority: CombinePriority = CombinePriority::Unity,
    }
}
section!(WorldSettings, "settings");

impl WorldSettings {
    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// The nearest tick to a time.
    pub fn tick_at(&self, seconds: f32) -> super::Tick {
        (f64::from(seconds) * f64::from(self.tick_rate)).round() as super::Tick
    }

    pub fn seconds(&self, ticks: super::Tick) -> f32 {
        (f64::from(ticks) / f64::from(self.tick_rate)) as f32
    }
}
