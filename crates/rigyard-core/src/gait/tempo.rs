//! The pace of the gait's own time. Slowing the body and every foot together keeps each step's aim
//! true, and a limb that is held up has nothing to catch up with.

use super::foot::Footing;
use super::report::Hindrance;
use super::state::GaitState;
use crate::def::WalkerDef;

/// A tip that lags by the first share of its leg's reach slows the gait, and by the second halts it.
const SNAG: [f32; 2] = [0.005, 0.08];
/// It never quite halts, so that speeds in its time stay defined.
const SLOWEST: f32 = 0.04;
/// It slows for a hard step, slows for a snag, and picks up again, by this much a second.
const FALL: f32 = 6.0;
const SNAGGED_FALL: f32 = 18.0;
const RISE: f32 = 2.0;

impl GaitState {
    /// Once the feet know how far their limbs lag.
    pub(super) fn set_tempo(&mut self, def: &WalkerDef, dt: f32) {
        let (mut easy, mut free) = (1.0_f32, (1.0, 0));
        for (index, (foot, leg)) in self.feet.iter_mut().zip(&def.legs).enumerate() {
            let Footing::Stepping(step) = &mut foot.footing else { continue };
            let share = ((SNAG[1] - foot.lag.length() / leg.reach) / (SNAG[1] - SNAG[0])).min(1.0);
            step.held = if share < 0.5 || step.share >= 1.0 { step.held + dt } else { 0.0 };
            easy = easy.min(step.effort.recip());
            free = if share < free.0 { (share, index) } else { free };
        }
        let wanted = easy.max(self.tempo - FALL * dt).min(free.0.max(self.tempo - SNAGGED_FALL * dt));
        self.tempo = wanted.min(self.tempo + RISE * dt).max(SLOWEST);
        let snag = (free.0 < 1.0).then_some(Hindrance::NoClearPose { leg: free.1 });
        self.snag = snag.or(self.snag.filter(|_| self.tempo < easy));
    }
}
