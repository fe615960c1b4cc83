//! Where an animator is in its clips.

use super::{AnimatorDef, BoundClip, LocalPose, RigsDef};
use crate::parts::{Repeat, Tick};
use crate::{BodyIndex, Frame, WorldDef};

/// Below this share of the clip's own ground speed, a body counts as standing.
const STANDING_PACE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    /// How much of the clip has been played, in seconds, before it is wrapped round.
    played: f64,
    /// How much of the standing clip shows, from 0 to 1.
    standing: f32,
}

impl Playhead {
    pub fn new(animator: &AnimatorDef) -> Self {
        Self { played: 0.0, standing: if animator.standing.is_some() { 1.0 } else { 0.0 } }
    }

    /// Goes on to the tick after `before`.
    pub fn advance(&mut self, animator: &AnimatorDef, before: &Frame, tick_rate: u32) {
        let Some(pace) = &animator.settings.pace else {
            self.played = (f64::from(before.tick) + 1.0) / f64::from(tick_rate);
            return;
        };
        let rate = animator.carrier.map_or(0.0, |body| ground_speed(before, body)) / pace.ground_speed;
        self.played += f64::from(rate) / f64::from(tick_rate);
        if let Some(standing) = pace.standing.as_ref().filter(|_| animator.standing.is_some()) {
            let step = 1.0 / (standing.fade * tick_rate as f32).max(1.0);
            self.standing = (self.standing + if rate < STANDING_PACE { step } else { -step }).clamp(0.0, 1.0);
        }
    }

    /// The time in the animator's clip, in seconds.
    pub fn seconds(&self, animator: &AnimatorDef) -> f32 {
        let (settings, duration) = (&animator.settings, animator.clip.clip.duration);
        // Played once and backward from its start, a clip would never move.
        let from_end = settings.speed < 0.0 && settings.start == 0.0 && settings.repeat == Repeat::Once;
        let start = if from_end { duration } else { settings.start };
        wrapped(f64::from(start) + self.played * f64::from(settings.speed), duration, settings.repeat)
    }

    /// Fades the animator's bones in `pose` toward its standing clip, which is first written into `still`.
    /// That is otherwise at rest, so what only the moving clip sets fades too.
    fn stand(
        &self,
        animator: &AnimatorDef,
        rigs: &RigsDef,
        seconds: f64,
        still: &mut LocalPose,
        pose: &mut LocalPose,
    ) {
        let Some(standing) = &animator.standing else { return };
        let clock = f64::from(animator.settings.start) + seconds;
        standing.apply(rigs, wrapped(clock, standing.clip.duration, Repeat::Loop), still);
        let mut bones: Vec<_> =
            animator.clip.bones.iter().chain(&standing.bones).flatten().copied().collect();
        bones.sort_unstable();
        bones.dedup();
        let share = self.standing * self.standing * (3.0 - 2.0 * self.standing);
        bones.into_iter().for_each(|bone| pose.blend_toward(still, rigs, bone, share));
    }
}

/// What the clips say at a tick, given the playhead of each animator.
pub fn sample(def: &WorldDef, playheads: &[Playhead], tick: Tick) -> LocalPose {
    let (rigs, seconds) = (&def.rigs, f64::from(tick) / f64::from(def.settings.tick_rate));
    // No two animators share a bone, so one standing pose serves them all.
    let (mut pose, mut still) = (LocalPose::at_rest(rigs), None);
    for (playhead, animator) in playheads.iter().zip(&rigs.animators) {
        animator.clip.apply(rigs, playhead.seconds(animator), &mut pose);
        if playhead.standing > 0.0 {
            playhead.stand(
                animator,
                rigs,
                seconds,
                still.get_or_insert_with(|| LocalPose::at_rest(rigs)),
                &mut pose,
            );
        }
    }
    pose
}

impl BoundClip {
    fn apply(&self, rigs: &RigsDef, seconds: f32, pose: &mut LocalPose) {
        for (track, bone) in self.clip.tracks().iter().zip(&self.bones) {
            let Some(bone) = bone else { continue };
            let weights = &mut pose.weights[rigs.bones[bone.0].weights.clone()];
            track.apply(seconds, &mut pose.bones[bone.0], weights);
        }
    }
}

/// A character's is over its floor, so that one who rides a platform stands still.
fn ground_speed(frame: &Frame, body: BodyIndex) -> f32 {
    let state = &frame.bodies[body.0];
    match frame.character(body) {
        _ if !state.in_world() => 0.0,
        Some(character) => character.actual_speed,
        None => state.velocity.with_y(0.0).length(),
    }
}

fn wrapped(seconds: f64, duration: f32, repeat: Repeat) -> f32 {
    let duration = f64::from(duration);
    (match repeat {
        _ if duration <= 0.0 => 0.0,
        Repeat::Once => seconds.clamp(0.0, duration),
        Repeat::Loop => seconds.rem_euclid(duration),
        Repeat::BackAndForth => duration - (seconds.rem_euclid(2.0 * duration) - duration).abs(),
    }) as f32
}
