//! Where an animator is in its clips.

use super::playing::{Playing, clip_time};
use super::pose::LocalPose;
use crate::parts::{Animator, Repeat, Tick};
use crate::{AnimatorDef, BoundClip, RigsDef};

/// Below this share of the clip's own ground speed, a body counts as standing.
const STANDING_PACE: f32 = 0.05;
/// With this much of the standing clip showing, it is a stop and not a stumble at a stair.
const STOPPED: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Playhead {
    /// Since it was spawned.
    age: Tick,
    /// The fraction of the clip that it was told to show.
    pinned: Option<f32>,
    /// How much of the clip has been played, in seconds, before it is wrapped round.
    played: f64,
    /// How much of the standing clip shows, from 0 to 1.
    standing: f32,
    /// How fast `played` grew in the last tick.
    pace: f32,
}

impl Playhead {
    pub(super) fn new(animator: &AnimatorDef) -> Self {
        Self {
            age: 0,
            pinned: None,
            played: 0.0,
            standing: if animator.standing.is_some() { 1.0 } else { 0.0 },
            pace: f32::from(animator.settings.pace.is_none()),
        }
    }

    /// Goes on by one tick. `ground_speed` is that of the animator's carrier, in m/s.
    pub(super) fn advance(&mut self, animator: &AnimatorDef, ground_speed: f32, tick_rate: u32) {
        self.age += 1;
        let Some(pace) = &animator.settings.pace else {
            self.played = f64::from(self.age) / f64::from(tick_rate);
            return;
        };
        let rate = ground_speed / pace.ground_speed;
        self.pace = rate;
        self.played += f64::from(rate) / f64::from(tick_rate);
        if let Some(standing) = pace.standing.as_ref().filter(|_| animator.standing.is_some()) {
            let step = 1.0 / (standing.fade * tick_rate as f32).max(1.0);
            self.standing = (self.standing + if rate < STANDING_PACE { step } else { -step }).clamp(0.0, 1.0);
        }
    }

    /// Goes to a fraction of the clip, whatever the animator's speed and start.
    pub(super) fn pin(&mut self, fraction: f32) {
        self.pinned = Some(fraction);
    }

    /// The time in the animator's clip, in seconds.
    pub(super) fn seconds(&self, animator: &AnimatorDef) -> f32 {
        if let Some(fraction) = self.pinned {
            return fraction * animator.clip.clip.duration;
        }
        let settings = &animator.settings;
        clip_time(animator.clip.clip.duration, settings.start, settings.speed, settings.repeat, self.played)
    }

    /// The standing clip, once it is clear that the body has stopped, or else the other.
    pub(super) fn leading<'a>(&self, animator: &'a AnimatorDef, tick_rate: u32) -> Playing<'a> {
        let Animator { start, speed, repeat, .. } = animator.settings;
        match animator.standing.as_ref().filter(|_| self.pace < STANDING_PACE && self.standing > STOPPED) {
            Some(it) => Playing::new(
                &it.clip,
                start,
                1.0,
                Repeat::Loop,
                f64::from(self.age) / f64::from(tick_rate),
                1.0,
            ),
            None => Playing::new(&animator.clip.clip, start, speed, repeat, self.played, self.pace),
        }
    }

    /// Writes the animator's clips over its bones in `pose`, which are at rest. `scratch` is overwritten.
    pub(super) fn sample(
        &self,
        animator: &AnimatorDef,
        rigs: &RigsDef,
        tick_rate: u32,
        pose: &mut LocalPose,
        scratch: &mut LocalPose,
    ) {
        apply(&animator.clip, rigs, self.seconds(animator), pose);
        let Some(standing) = animator.standing.as_ref().filter(|_| self.standing > 0.0) else { return };
        // The standing pose is otherwise at rest, so what only the moving clip sets fades too.
        scratch.grow(rigs);
        animator.bones.iter().for_each(|&bone| scratch.reset(rigs, bone));
        let played = f64::from(self.age) / f64::from(tick_rate);
        apply(
            standing,
            rigs,
            clip_time(standing.clip.duration, animator.settings.start, 1.0, Repeat::Loop, played),
            scratch,
        );
        animator
            .bones
            .iter()
            .for_each(|&bone| pose.blend_toward(scratch, rigs, bone, smoothstep(self.standing)));
    }
}

fn apply(clip: &BoundClip, rigs: &RigsDef, seconds: f32, pose: &mut LocalPose) {
    for (track, bone) in clip.clip.tracks().iter().zip(&clip.bones) {
        let Some(bone) = bone else { continue };
        let weights = &mut pose.weights[rigs.bones[bone.0].weights.clone()];
        track.apply(seconds, &mut pose.bones[bone.0], weights);
    }
}

/// From 0 to 1, with no speed at either end.
pub(super) fn smoothstep(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}
