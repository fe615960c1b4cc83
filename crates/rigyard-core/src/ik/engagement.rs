//! Whether a limb is reaching, on its way back, or left to its clip, and how much of the solved pose is wanted.

use super::input::Duty;
use super::spring::{spring_rate, spring_velocity};
use crate::parts::Limb;

/// A limb with no `ease` of its own gives way, and goes back to its clip, as if it had this.
pub(super) const DEFAULT_EASE: f32 = 0.25;
/// The solved pose fades out over this many times the ease.
const FADE_OUT: f32 = 1.5;
/// A limb that has found no way back to its clip in this many seconds takes the straight one.
const RETURN_SECONDS: f32 = 2.5;
/// The clip's share is taken as all or nothing within this much of either.
const SNAP: f32 = 2e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// The solver takes the tip to the target.
    Reach,
    /// Something is between the limb and its clip, so the solver takes the tip to the clip's tip.
    Return { seconds: f32 },
    /// The solver rests.
    Clip,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Engagement {
    pub phase: Phase,
    /// How far the wanted pose is from the clip's toward the solved one.
    pub blend: f32,
    /// The blend, eased. The clip keeps the rest: of its motion, its stretch, and its turns beyond the limits.
    pub takeover: f32,
    takeover_speed: f32,
}

impl Engagement {
    pub(super) fn new(limb: &Limb, duty: Duty) -> Self {
        let mut engagement = Self { phase: Phase::Clip, blend: 0.0, takeover: 0.0, takeover_speed: 0.0 };
        engagement.advance(limb, duty, true, 0.0);
        engagement
    }

    /// Starts a tick. `is_on_clip` is whether the last one showed the clip as it is.
    pub(super) fn advance(&mut self, limb: &Limb, duty: Duty, is_on_clip: bool, dt: f32) {
        let ease = if limb.ease > 0.0 { limb.ease } else { DEFAULT_EASE };
        // With no weight the solver goes on unseen, so that a fade finds it ready, unless the clip is guarded.
        let solves_unseen = !limb.guard_clip && (self.phase == Phase::Reach || is_on_clip);
        let reaches = match duty {
            Duty::Leg => true,
            Duty::Reach => limb.weight > 0.0 || solves_unseen,
            Duty::FollowClip => false,
        };
        (self.phase, self.blend) = match self.phase {
            _ if reaches => (Phase::Reach, limb.weight.min(1.0)),
            Phase::Reach if limb.weight == 0.0 => (Phase::Clip, 0.0),
            Phase::Reach if self.blend == 1.0 => (Phase::Return { seconds: 0.0 }, 1.0),
            Phase::Return { seconds } if seconds < RETURN_SECONDS => {
                (Phase::Return { seconds: seconds + dt }, 1.0)
            }
            _ => (Phase::Clip, (self.blend - dt / (ease * FADE_OUT)).max(0.0)),
        };
        let lag = self.takeover - self.blend;
        self.takeover_speed = spring_velocity(lag, self.takeover_speed, spring_rate(ease), dt);
        self.takeover = (self.takeover + self.takeover_speed * dt).clamp(0.0, 1.0);
        if (reaches && (limb.ease == 0.0 || duty == Duty::Leg)) || lag.abs() < SNAP {
            (self.takeover, self.takeover_speed) = (self.blend, 0.0);
        }
    }

    /// Has the solver bring back a limb that is caught on something.
    pub(super) fn start_return(&mut self) {
        (self.phase, self.blend) = (Phase::Return { seconds: 0.0 }, 1.0);
    }

    pub(super) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        let phase = match self.phase {
            Phase::Reach => -1.0,
            Phase::Return { seconds } => seconds,
            Phase::Clip => -2.0,
        };
        words(&[phase, self.blend, self.takeover, self.takeover_speed].map(f32::to_bits));
    }
}
