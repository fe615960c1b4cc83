//! The scale of gait time against real time. Slowing the body and every foot together keeps each step's
//! foothold valid, and a blocked limb has nothing to catch up with.

use super::foot::FootState;
use super::report::Hindrance;
use super::state::GaitState;
use crate::def::WalkerDef;

/// A tip error of the first fraction of the leg's reach starts to slow the gait, and one of the second halts
/// it.
const TIP_ERROR_RANGE: [f32; 2] = [0.005, 0.08];
/// The gait never quite halts, so that speeds in gait time stay finite.
const MIN_TIME_SCALE: f32 = 0.04;
/// The gait slows to keep every joint under this fraction of its limb's speed limit, at which it would lag,
const MAX_JOINT_SPEED: f32 = 0.7;
/// but to no less than this time scale.
const MIN_JOINT_SCALE: f32 = 0.4;
/// The time scale falls by this much a second for a step that needs a slowdown.
const SLOWING_RATE: f32 = 6.0;
/// The time scale falls by this much a second for a limb that lags.
const BLOCKED_SLOWING_RATE: f32 = 18.0;
/// The time scale rises by this much a second.
const RECOVERY_RATE: f32 = 2.0;

impl GaitState {
    /// Call once the feet have this tick's tip errors.
    pub(super) fn update_time_scale(&mut self, def: &WalkerDef, dt: f32) {
        let (mut for_steps, mut for_limbs) = (1.0_f32, (1.0, 0));
        for (index, (foot, leg)) in self.feet.iter_mut().zip(&def.legs).enumerate() {
            let FootState::Stepping(step) = &mut foot.state else { continue };
            let fraction = ((TIP_ERROR_RANGE[1] - foot.tip_error.length() / leg.reach)
                / (TIP_ERROR_RANGE[1] - TIP_ERROR_RANGE[0]))
                .min(1.0);
            step.blocked_time =
                if fraction < 0.5 || step.progress >= 1.0 { step.blocked_time + dt } else { 0.0 };
            for_steps = for_steps.min(step.slowdown.recip());
            for_limbs = if fraction < for_limbs.0 { (fraction, index) } else { for_limbs };
        }
        for (foot, leg) in self.feet.iter().zip(&def.legs) {
            let most = leg.speed_limit.map_or(f32::MAX, |limit| limit * MAX_JOINT_SPEED);
            for_steps = for_steps.min((self.time_scale * most / foot.joint_speed).max(MIN_JOINT_SCALE));
        }
        let wanted = for_steps
            .max(self.time_scale - SLOWING_RATE * dt)
            .min(for_limbs.0.max(self.time_scale - BLOCKED_SLOWING_RATE * dt));
        self.time_scale = wanted.min(self.time_scale + RECOVERY_RATE * dt).max(MIN_TIME_SCALE);
        let lagging_leg = (for_limbs.0 < 1.0).then_some(Hindrance::NoClearPose { leg: for_limbs.1 });
        self.lagging_leg = lagging_leg.or(self.lagging_leg.filter(|_| self.time_scale < for_steps));
    }
}
