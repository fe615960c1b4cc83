//! Rigs: trees of bones that clips pose, and the kinematic bodies that those bones carry.

mod def;
mod playhead;
mod pose;

use std::ops::Range;
use std::sync::Arc;

pub use def::{AnimatorDef, BoneDef, BoneRef, BoundClip, RigsDef};
pub use pose::RigPose;

use super::{BodyIndex, BodyState, Frame, WorldDef};
use crate::geometry::{Pose, split_affine};
use crate::parts::{ObjectId, Tick};
use playhead::Playhead;
use pose::{LocalPose, Posing};

/// The state of all the rigs of a world.
#[derive(Clone)]
pub(super) struct Rigs {
    objects: Arc<[(ObjectId, Range<usize>)]>,
    /// The bodies that bones carry.
    bodies: Arc<[(BodyIndex, BoneRef)]>,
    playheads: Vec<Playhead>,
    /// What the clips say at this tick.
    animated: LocalPose,
}

impl Rigs {
    pub fn new(def: &WorldDef) -> Self {
        let bodies = def.bodies.iter().enumerate();
        let mut rigs = Self {
            objects: def.rigs.bones.iter().map(|bone| (bone.object, bone.weights.clone())).collect(),
            bodies: bodies.filter_map(|(index, body)| Some((BodyIndex(index), body.bone?))).collect(),
            playheads: def.rigs.animators.iter().map(Playhead::new).collect(),
            animated: LocalPose::at_rest(&def.rigs),
        };
        rigs.sample(def, 0);
        rigs
    }

    /// Plays the clips on to the tick after `before`.
    pub fn play(&mut self, def: &WorldDef, before: &Frame) {
        for (playhead, animator) in self.playheads.iter_mut().zip(&def.rigs.animators) {
            playhead.advance(animator, before, def.settings.tick_rate);
        }
        self.sample(def, before.tick + 1);
    }

    fn sample(&mut self, def: &WorldDef, tick: Tick) {
        self.animated = LocalPose::at_rest(&def.rigs);
        for (playhead, animator) in self.playheads.iter().zip(&def.rigs.animators) {
            playhead.pose(animator, &def.rigs, tick, def.settings.tick_rate, &mut self.animated);
        }
    }

    pub fn carries_bodies(&self) -> bool {
        !self.bodies.is_empty()
    }

    /// Where the bones want their bodies, with every other body at the given pose.
    pub fn body_poses(&self, def: &WorldDef, carriers: &[Pose]) -> Vec<(BodyIndex, Pose)> {
        self.bodies_in(&Posing::new(&def.rigs, carriers, self.animated.clone())).collect()
    }

    fn bodies_in(&self, posing: &Posing) -> impl Iterator<Item = (BodyIndex, Pose)> {
        self.bodies.iter().map(|&(body, bone)| (body, split_affine(&posing.world_from_bones[bone.0]).0))
    }

    /// Poses the bones on the bodies as they have ended the tick. The rigid solver had to guess that
    /// for the bodies that bones carry, so those are put right.
    pub fn read(&self, def: &WorldDef, bodies: &mut [BodyState]) -> RigPose {
        if def.rigs.bones.is_empty() {
            return RigPose::default();
        }
        let carriers: Vec<Pose> = bodies.iter().map(|body| body.pose).collect();
        let posing = Posing::new(&def.rigs, &carriers, self.animated.clone());
        self.bodies_in(&posing).for_each(|(body, pose)| bodies[body.0].pose = pose);
        let playing = self.playheads.iter().zip(&def.rigs.animators);
        RigPose {
            objects: self.objects.clone(),
            world_from_bones: posing.world_from_bones.into(),
            weights: posing.local.weights,
            clip_times: playing.map(|(playhead, animator)| playhead.seconds(animator)).collect(),
        }
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&*self.animated.bones) + size_of_val(&*self.playheads)
    }
}
