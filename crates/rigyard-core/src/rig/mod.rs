//! Rigs: trees of bones that clips and limbs pose, and the kinematic bodies that those bones carry.

mod def;
mod limbs;
mod links;
mod playhead;
mod pose;
mod task;
mod walkers;

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub use def::{Anchor, AnimatorDef, BoneDef, BoneRef, BoundClip, LimbDef, RigsDef};
pub use limbs::Trial;
pub use links::RigidLink;
pub use pose::RigPose;

use super::gait::GaitState;
use super::ik::LimbReport;
use super::{BodyIndex, BodyState, CharacterState, CollisionWorld, CookedDef, Frame, WorldDef};
use crate::geometry::Pose;
use crate::parts::{ObjectId, Tick};
use limbs::Limbs;
use playhead::Playhead;
use pose::{LocalPose, Posing};

/// The state of all the rigs of a world.
#[derive(Clone)]
pub struct Rigs {
    objects: Arc<[(ObjectId, Range<usize>)]>,
    /// The bodies that bones carry.
    bodies: Arc<[(BodyIndex, BoneRef)]>,
    playheads: Vec<Playhead>,
    /// What the clips say at this tick.
    animated: LocalPose,
    limbs: Limbs,
    /// For each walker.
    strides: Vec<GaitState>,
}

fn poses(bodies: &[BodyState]) -> Vec<Pose> {
    bodies.iter().map(|body| body.pose).collect()
}

impl WorldDef {
    /// The world transform of each bone at tick 0, without building a world.
    pub fn bones_at_start(&self) -> Vec<Affine3A> {
        let playheads: Vec<_> = self.rigs.animators.iter().map(Playhead::new).collect();
        let carriers = self.bodies.iter().map(|body| body.pose).collect();
        Posing::new(&self.rigs, carriers, playhead::sample(self, &playheads, 0)).world_from_bones
    }
}

impl Rigs {
    pub(super) fn new(cooked: &CookedDef) -> Self {
        let def = &cooked.def;
        let bodies = def.bodies.iter().enumerate();
        let playheads: Vec<_> = def.rigs.animators.iter().map(Playhead::new).collect();
        Self {
            objects: def.rigs.bones.iter().map(|bone| (bone.object, bone.weights.clone())).collect(),
            bodies: bodies.filter_map(|(index, body)| Some((BodyIndex(index), body.bone?))).collect(),
            animated: playhead::sample(def, &playheads, 0),
            playheads,
            limbs: Limbs::new(cooked),
            strides: def.walkers.iter().map(|it| GaitState::new(it, def.bodies[it.body.0].pose)).collect(),
        }
    }

    /// Puts a limb's target at a point of the world, where it then stays. Other objects are passed over.
    pub(super) fn grab(&mut self, def: &WorldDef, object: ObjectId, target: Vec3) {
        self.limbs.grab(def, object, target);
    }

    /// Plays the clips on to the tick after `before`.
    pub(super) fn play(&mut self, def: &WorldDef, before: &Frame) {
        if self.playheads.is_empty() {
            return;
        }
        for (playhead, animator) in self.playheads.iter_mut().zip(&def.rigs.animators) {
            playhead.advance(animator, before, def.settings.tick_rate);
        }
        self.animated = playhead::sample(def, &self.playheads, before.tick + 1);
    }

    /// The clips' pose on the given bodies, with each limb as it was last solved.
    fn posing<'a>(&self, def: &'a WorldDef, mut carriers: Vec<Pose>) -> Posing<'a> {
        self.raise_carriers(def, &mut carriers);
        let mut posing = Posing::new(&def.rigs, carriers, self.animated.clone());
        self.limbs.hold(def, &mut posing);
        posing
    }

    pub(super) fn carries_bodies(&self) -> bool {
        !self.bodies.is_empty()
    }

    /// Where the bones want their bodies, with every other body at the given pose.
    pub(super) fn body_poses(&self, def: &WorldDef, carriers: Vec<Pose>) -> Vec<(BodyIndex, Pose)> {
        let posing = self.posing(def, carriers);
        self.bodies.iter().map(|&(body, bone)| (body, posing.rigid(bone))).collect()
    }

    /// Poses the bones on the bodies as they have ended the tick, and steps the limbs. The rigid solver
    /// could only guess where the bodies that bones carry would end, so those are put right.
    pub(super) fn finish(
        &mut self,
        cooked: &Arc<CookedDef>,
        tick: Tick,
        bodies: &mut Arc<[BodyState]>,
        characters: &[(BodyIndex, CharacterState)],
    ) -> (RigPose, Vec<LimbReport>) {
        let def = &cooked.def;
        if def.rigs.bones.is_empty() {
            return Default::default();
        }
        if !def.walkers.is_empty() {
            self.walk(&CollisionWorld::new(cooked.clone(), bodies.clone()), tick, characters);
        }
        let mut posing = self.posing(def, poses(bodies));
        self.place_bodies(&posing, bodies);
        let mut reports = Vec::new();
        if !def.limbs.is_empty() {
            reports =
                self.limbs.step(&CollisionWorld::new(cooked.clone(), bodies.clone()), tick, &mut posing);
            self.place_bodies(&posing, bodies);
        }
        (self.read(def, posing), reports)
    }

    fn place_bodies(&self, posing: &Posing, bodies: &mut Arc<[BodyState]>) {
        for &(body, bone) in self.bodies.iter() {
            Arc::make_mut(bodies)[body.0].pose = posing.rigid(bone);
        }
    }

    fn read(&self, def: &WorldDef, posing: Posing) -> RigPose {
        let playing = self.playheads.iter().zip(&def.rigs.animators);
        RigPose {
            objects: self.objects.clone(),
            world_from_bones: posing.world_from_bones.into(),
            weights: posing.local.weights,
            clip_times: playing.map(|(playhead, animator)| playhead.seconds(animator)).collect(),
            solver_hash: self.limbs.state_hash(),
        }
    }

    /// A limb at the tick that these rigs and `world` are of. `None` if the object has no working limb.
    pub fn trial<'a>(&'a self, world: &'a CollisionWorld, tick: Tick, limb: ObjectId) -> Option<Trial<'a>> {
        let def = &world.cooked().def;
        let index = def.limb_of(limb)?;
        Some(self.limbs.trial(world, index, tick, &self.posing(def, poses(world.bodies()))))
    }

    /// The frame that these rigs and `world` are of, with some limbs settled on targets in turn.
    /// `None` if an object has no working limb, or a target is not finite.
    pub fn preview(
        &self,
        world: &CollisionWorld,
        frame: &Frame,
        targets: &[(ObjectId, Vec3)],
    ) -> Option<Frame> {
        let (def, mut rigs, mut frame) = (&world.cooked().def, self.clone(), frame.clone());
        for &(object, target) in targets {
            let index = def.limb_of(object).filter(|_| target.is_finite())?;
            frame.limbs[index] = rigs.trial(world, frame.tick, object)?.settle(target);
            rigs.limbs.adopt(index, &frame.limbs[index]);
        }
        let posing = rigs.posing(def, poses(world.bodies()));
        rigs.place_bodies(&posing, &mut frame.bodies);
        frame.rigs = rigs.read(def, posing);
        Some(frame)
    }

    /// Roughly what a clone takes, in bytes.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.animated.bones)
            + size_of_val(&*self.playheads)
            + self.limbs.footprint()
            + self.strides.iter().map(GaitState::footprint).sum::<usize>()
    }
}
