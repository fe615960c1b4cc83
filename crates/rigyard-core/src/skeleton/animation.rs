//! The first stage of a pose: each animator's own clips, and over them the clips and poses that commands give.

use glam::{Affine3A, Vec3};

use super::layers::{LayerStack, Scratch};
use super::playhead::Playhead;
use super::{Playing, PoseBuffer, RigPose};
use crate::geometry::Trs;
use crate::parts::{PlayClip, RootMotion};
use crate::{BodyIndex, BoneRef, Rows, Slots, WorldDef};

#[derive(Clone, Default)]
pub(crate) struct Animation {
    /// For each animator.
    playheads: Slots<Playhead>,
    /// For each skeleton.
    stacks: Slots<LayerStack>,
    /// The characters that root motion may move, in order, each with its skeleton.
    moved: Vec<(BodyIndex, usize)>,
    scratch: Scratch,
}

impl Animation {
    pub(crate) fn spawn(&mut self, def: &WorldDef, rows: &Rows) {
        rows.animators
            .clone()
            .for_each(|row| self.playheads.insert(row, Playhead::new(&def.rigs.animators[row])));
        rows.skeletons.clone().for_each(|row| self.stacks.insert(row, LayerStack::default()));
        for animator in &def.rigs.animators[rows.animators.clone()] {
            let body = animator.carrier.filter(|_| animator.settings.root_motion == RootMotion::Moves);
            if let Some(moved) =
                body.and_then(|body| Some((body, def.rigs.skeleton_of(animator, rows.skeletons.clone())?)))
            {
                self.moved.insert(self.moved.partition_point(|it| it.0 < moved.0), moved);
            }
        }
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.playheads.remove(&rows.animators);
        self.stacks.remove(&rows.skeletons);
        self.moved.retain(|it| !rows.has_body(it.0));
    }

    pub(crate) fn play(&mut self, def: &WorldDef, skeleton: usize, clip: &PlayClip) {
        self.stacks[skeleton].play(&def.rigs.skeletons[skeleton], clip);
    }

    pub(crate) fn stop(&mut self, skeleton: usize, fade_seconds: f32) {
        self.stacks[skeleton].stop(fade_seconds);
    }

    /// Has an animator show a fraction of its clip, and no longer keep its own time.
    pub(crate) fn pin(&mut self, animator: usize, fraction: f32) {
        self.playheads[animator].pin(fraction);
    }

    pub(crate) fn hand(&mut self, def: &WorldDef, skeleton: usize, pose: &[Trs]) {
        self.stacks[skeleton].hand(&def.rigs.skeletons[skeleton], pose);
    }

    /// Plays an instance's clips on by one tick. `ground_speed` gives a body's, in m/s.
    pub(crate) fn advance(&mut self, def: &WorldDef, rows: &Rows, ground_speed: impl Fn(BodyIndex) -> f32) {
        for row in rows.animators.clone() {
            let animator = &def.rigs.animators[row];
            self.playheads[row].advance(
                animator,
                animator.carrier.map_or(0.0, &ground_speed),
                def.settings.tick_rate,
            );
        }
        rows.skeletons.clone().for_each(|row| self.stacks[row].advance(def.settings.tick_rate));
    }

    /// Starts an instance's pose for this tick.
    pub(crate) fn sample(&mut self, def: &WorldDef, rows: &Rows, buffer: &mut PoseBuffer) {
        let (rigs, rate, pose) = (&def.rigs, def.settings.tick_rate, &mut buffer.local);
        rows.bones.clone().for_each(|bone| pose.reset(rigs, BoneRef(bone)));
        for row in rows.animators.clone() {
            self.playheads[row].sample(&rigs.animators[row], rigs, rate, pose, &mut self.scratch.layer);
        }
        for row in rows.skeletons.clone() {
            self.stacks[row].sample(&rigs.skeletons[row], rigs, rate, pose, &mut self.scratch);
        }
        buffer.restart(rigs, rows.bones.clone());
    }

    /// The clip that a skeleton shows, or is fading to. `None` for a pose that was handed in, or at rest.
    pub(crate) fn leading<'a>(
        &self,
        def: &'a WorldDef,
        skeleton: usize,
        animator: Option<usize>,
    ) -> Option<Playing<'a>> {
        match (&self.stacks[skeleton], def.settings.tick_rate) {
            (stack, rate) if stack.overrules() => stack.leading(&def.rigs.skeletons[skeleton], rate),
            (_, rate) => animator.map(|row| self.playheads[row].leading(&def.rigs.animators[row], rate)),
        }
    }

    /// The velocity that a command's clip gives a character by its root motion, in the character's axes.
    pub(crate) fn root_velocity(&self, def: &WorldDef, body: BodyIndex) -> Option<Vec3> {
        let &(_, skeleton) = self.moved.get(self.moved.binary_search_by_key(&body, |it| it.0).ok()?)?;
        self.leading(def, skeleton, None)?.root_velocity(def.settings.dt())
    }

    pub(crate) fn write_times(&self, def: &WorldDef, rows: &Rows, pose: &mut RigPose) {
        pose.clip_times.resize(def.rigs.animators.len(), 0.0);
        for row in rows.animators.clone() {
            pose.clip_times[row] = self.playheads[row].seconds(&def.rigs.animators[row]);
        }
    }
}

/// The world transform of each bone as its instance starts, without building a world.
pub fn bones_at_start(def: &WorldDef) -> Vec<Affine3A> {
    let (mut animation, mut buffer, mut pose) =
        (Animation::default(), PoseBuffer::default(), RigPose::default());
    buffer.grow(def);
    def.bodies.iter().enumerate().for_each(|(index, body)| buffer.set_carrier(BodyIndex(index), body.pose));
    for rows in std::iter::once(&def.level_rows()).chain(def.spawns.iter().map(|spawn| &spawn.rows)) {
        animation.spawn(def, rows);
        animation.sample(def, rows, &mut buffer);
        buffer.write(&def.rigs, rows, &mut pose);
    }
    pose.world_from_bones
}
