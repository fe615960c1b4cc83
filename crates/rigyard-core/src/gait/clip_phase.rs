//! The phase of a clip that keeps in step with the gait. It follows the gait's phase through a low-pass filter,
//! since that one waits and jumps, and comes to rest where the clip's legs pass each other.

use super::state::GaitState;
use crate::def::WalkerDef;
use crate::geometry::PortableMath;

/// The filter's time constants, in seconds.
const WALKING_LAG: f32 = 0.08;
const STANDING_LAG: f32 = 0.25;
/// Slower than this fraction of its top speed, forward or backward, a walker does not swing its arms.
const LEAST_SPEED: f32 = 0.05;

impl GaitState {
    /// `cycle` is the duration of a gait cycle, in seconds of gait time.
    pub(super) fn follow_gait_phase(&mut self, def: &WalkerDef, cycle: f32, dt: f32) {
        let Some(clip) = def.clip else { return };
        let ahead = self.body_velocity(self.velocity, 0.0).velocity.z / def.top_speed();
        let (miss, lag) = if ahead.abs() > LEAST_SPEED && !self.is_airborne() {
            // The lead makes up for the filter's lag, and for the tick until the clip is sampled.
            let lead = (WALKING_LAG + dt * 0.5) * self.time_scale - def.settings.step_time * 0.5;
            let since_mid_swing = self.gait_phase.value - def.legs[0].phase + lead / cycle;
            // Going backward, a foot swings back where the clip has it planted.
            let wanted = if ahead > 0.0 { since_mid_swing } else { 0.5 + since_mid_swing };
            (wanted - self.clip_phase, WALKING_LAG)
        } else {
            ((self.clip_phase * 2.0).round() * 0.5 - self.clip_phase, STANDING_LAG)
        };
        let most = 1.5 * dt / def.min_cycle_time();
        let change = ((miss - miss.round()) * (1.0 - (-dt / lag).portable_exp())).clamp(-most, most);
        self.clip_phase = (self.clip_phase + change).rem_euclid(f32::from(clip.strides));
    }

    /// The animator that keeps in step, and the fraction of its clip that it is at.
    pub(crate) fn clip_position(&self, def: &WalkerDef) -> Option<(usize, f32)> {
        let clip = def.clip?;
        Some((clip.animator, ((self.clip_phase + clip.mid_swing) / f32::from(clip.strides)).rem_euclid(1.0)))
    }
}
