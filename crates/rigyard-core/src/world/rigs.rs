//! The pose pipeline. Each bone is posed once a tick, in one buffer, by these stages in turn:
//!
//! ```text
//! clips, or the game's own pose -> gait or foot placement -> limbs and look-at -> ragdoll -> springs -> skin -> worn cloth
//! ```
//!
//! No stage knows another. Between them, the bodies that bones carry are moved to keep up.

use glam::{Vec3, Vec3Swizzles};

use super::Frame;
use super::body_reaches::BodyReaches;
use super::feet::{PlacedFeet, Surroundings};
use super::limbs::{Limbs, Trial};
use super::look_ats::LookAts;
use super::springs::Springs;
use super::walkers::Walkers;
use crate::character::{CharacterState, Crowd, MoveInput};
use crate::parts::ObjectId;
use crate::parts::quantity::SPEED;
use crate::ragdoll::Ragdolls;
use crate::rigid::Rigid;
use crate::skeleton::{Animation, PoseBuffer};
use crate::{Anchor, BodyIndex, BodyState, BoneRef, CollisionWorld, CookedDef, Rows, WorldDef};

/// The state of all the rigs of a world.
#[derive(Clone, Default)]
pub struct Rigs {
    pose: PoseBuffer,
    pub(super) animation: Animation,
    pub(super) walkers: Walkers,
    pub(super) feet: PlacedFeet,
    body_reaches: BodyReaches,
    pub(super) limbs: Limbs,
    pub(super) look_ats: LookAts,
    pub(super) ragdolls: Ragdolls,
    pub(super) springs: Springs,
    /// The bodies that carry a rig or a limb's target.
    carriers: Vec<BodyIndex>,
    /// The bodies that bones carry, in the order of spawning.
    bone_bodies: Vec<(BodyIndex, BoneRef)>,
}

impl Rigs {
    /// Poses an instance as its clips start, which may be away from the rest pose.
    pub(super) fn spawn_bones(&mut self, world: &mut CollisionWorld, rows: &Rows) {
        let (def, first) = (&world.cooked().def, self.bone_bodies.len());
        let mount = |anchor| if let Anchor::Mount(mount) = anchor { mount.body } else { None };
        let carriers = def.rigs.bones[rows.bones.clone()].iter().filter_map(|bone| bone.carrier);
        let mut carriers: Vec<_> =
            carriers.chain(def.limbs[rows.limbs.clone()].iter().filter_map(|it| mount(it.aim))).collect();
        carriers.sort_unstable();
        carriers.dedup();
        self.pose.grow(def);
        carriers.iter().for_each(|&body| self.pose.set_carrier(body, def.bodies[body.0].pose));
        self.carriers.extend(carriers);
        self.bone_bodies.extend(rows.bodies().filter_map(|body| Some((body, def.bodies[body.0].bone?))));
        self.animation.spawn(def, rows);
        self.animation.sample(def, rows, &mut self.pose);
        self.place_bone_bodies(world, first, None);
    }

    /// Stands its walkers up, once its characters have found their footing, and writes its rigs into `frame`.
    pub(super) fn spawn_limbs(
        &mut self,
        world: &mut CollisionWorld,
        crowd: &Crowd,
        rows: &Rows,
        frame: &mut Frame,
    ) {
        let first = self.bone_bodies.len()
            - self.bone_bodies.iter().rev().take_while(|it| rows.has_body(it.0)).count();
        self.limbs.spawn(world, rows, &self.bone_bodies[first..]);
        self.body_reaches.spawn(rows);
        self.walkers.spawn(world, crowd, rows, &mut self.limbs);
        let def = &world.cooked().def;
        if def.walkers[rows.walkers.clone()].iter().any(|walker| walker.clip.is_some()) {
            self.walkers.time_clips(def, rows.walkers.clone(), &mut self.animation);
            self.animation.sample(def, rows, &mut self.pose);
        }
        self.walkers.turn_bones(def, Some(rows.walkers.len()), &mut self.pose);
        for body in def.walkers[rows.walkers.clone()].iter().map(|walker| walker.body) {
            self.pose.set_carrier(body, self.walkers.carry(def, body, def.bodies[body.0].pose));
        }
        let around = Surroundings { world, crowd, animation: &self.animation, before: &[] };
        self.feet.spawn(&around, rows, &mut self.pose, frame);
        let look_ats = self.look_ats.spawn(def, rows, &self.pose, frame);
        self.look_ats.turn_spines(look_ats, world, &mut self.pose);
        self.place_bone_bodies(world, first, None);
        self.limbs.start(rows.limbs.len(), world, &mut self.pose, &mut frame.limbs);
        self.look_ats.turn_heads(look_ats, &world.cooked().def, &mut self.pose, frame);
        self.place_bone_bodies(world, first, None);
        rows.walkers.clone().for_each(|walker| frame.walkers.insert(walker, Default::default()));
        let cooked = world.cooked();
        self.walkers.review(&cooked.def, Some(rows.walkers.len()), frame);
        self.springs.spawn(world, rows, &self.pose, frame);
        self.pose.write(&cooked.def.rigs, rows, &mut frame.rigs);
        self.animation.write_times(&cooked.def, rows, &mut frame.rigs);
        frame.rigs.objects = cooked.bone_objects.clone();
    }

    /// Once the rigid solver has their bodies.
    pub(super) fn spawn_ragdolls(
        &mut self,
        world: &CollisionWorld,
        rigid: &mut Rigid,
        rows: &Rows,
        frame: &mut Frame,
    ) {
        self.ragdolls.spawn(world, rigid, rows, &self.pose, &mut frame.ragdolls);
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.animation.despawn(rows);
        self.walkers.despawn(rows);
        self.feet.despawn(rows);
        self.look_ats.despawn(rows);
        self.limbs.despawn(rows);
        self.body_reaches.despawn(rows);
        self.ragdolls.despawn(rows);
        self.springs.despawn(rows);
        self.carriers.retain(|&body| !rows.has_body(body));
        self.bone_bodies.retain(|&(body, _)| !rows.has_body(body));
    }

    /// Starts the pose of the tick after `before`.
    pub(super) fn play_clips(&mut self, def: &WorldDef, before: &Frame) {
        for instance in before.instances.iter() {
            self.animation.advance(def, &instance.rows, |body| ground_speed(before, body));
            self.walkers.time_clips(def, instance.rows.walkers.clone(), &mut self.animation);
            self.animation.sample(def, &instance.rows, &mut self.pose);
        }
        self.feet.hold(def, &mut self.pose);
        self.look_ats.hold(def, &mut self.pose);
        self.body_reaches.hold(def, &mut self.pose);
        self.limbs.hold(def, &mut self.pose);
        self.springs.hold(def, &mut self.pose);
    }

    /// Has a character go as its clip's root does, if a command has played such a clip.
    pub(super) fn follow_root_motion(
        &self,
        cooked: &CookedDef,
        body: BodyIndex,
        state: &CharacterState,
        input: &mut MoveInput,
    ) {
        if let Some(velocity) = self.animation.root_velocity(&cooked.def, body) {
            input.root_velocity = Some((state.pose().rotation * velocity).xz().clamp_length_max(SPEED.max));
        }
    }

    /// Has the bodies that bones carry follow their carriers in Rapier's coming step, so that they push what
    /// is in their way. Where a dynamic carrier will be is a guess, which [`Self::place_feet`] puts right.
    pub(super) fn send_bone_bodies(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid) {
        if self.bone_bodies.is_empty() {
            return;
        }
        let def = &world.cooked().def;
        for &body in &self.carriers {
            let is_dynamic = def.is_dynamic(Some(body));
            let pose = if is_dynamic {
                rigid.predicted_pose(body, def.settings.dt())
            } else {
                world.bodies()[body.0].pose
            };
            self.pose.set_carrier(body, self.walkers.carry(def, body, pose));
        }
        for &(body, bone) in &self.bone_bodies {
            // A ragdoll sends its own. What rides on one is met a tick late.
            let pose = match world.cooked().def.bodies[body.0].ragdoll {
                Some(_) => continue,
                None if self.ragdolls.displaces(bone) => world.bodies()[body.0].pose,
                None => self.pose.rigid(&world.cooked().def.rigs, bone),
            };
            rigid.send(world, body, pose);
        }
    }

    pub(super) fn drive_ragdolls(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid) {
        self.ragdolls.drive(&self.pose, world, rigid);
    }

    pub(super) fn show_ragdolls(
        &mut self,
        world: &mut CollisionWorld,
        rigid: &Rigid,
        before: &[BodyState],
        frame: &mut Frame,
    ) {
        if self.ragdolls.show(world, rigid, &mut self.pose, &mut frame.ragdolls) {
            self.place_bone_bodies(world, 0, Some(before));
        }
    }

    /// Steps the gaits, and puts each rig on its carrier as that has ended the tick.
    pub(super) fn place_feet(
        &mut self,
        world: &mut CollisionWorld,
        crowd: &Crowd,
        before: &[BodyState],
        frame: &mut Frame,
    ) {
        self.body_reaches.let_go(&world.cooked().def, &mut self.pose);
        self.walkers.step(world, crowd, &mut self.limbs);
        self.walkers.turn_bones(&world.cooked().def, None, &mut self.pose);
        for &body in &self.carriers {
            self.pose.set_carrier(
                body,
                self.walkers.carry(&world.cooked().def, body, world.bodies()[body.0].pose),
            );
        }
        self.feet.step(
            &Surroundings { world, crowd, animation: &self.animation, before },
            &mut self.pose,
            frame,
        );
        self.place_bone_bodies(world, 0, Some(before));
    }

    pub(super) fn turn_spines(&mut self, world: &mut CollisionWorld, before: &[BodyState]) {
        self.look_ats.turn_spines(0, world, &mut self.pose);
        if !self.look_ats.is_empty() && !self.limbs.is_empty() {
            self.place_bone_bodies(world, 0, Some(before));
        }
    }

    pub(super) fn turn_heads(&mut self, world: &mut CollisionWorld, before: &[BodyState], frame: &mut Frame) {
        if !self.look_ats.is_empty() {
            self.look_ats.turn_heads(0, &world.cooked().def, &mut self.pose, frame);
            self.place_bone_bodies(world, 0, Some(before));
        }
    }

    pub(super) fn solve_limbs(
        &mut self,
        world: &mut CollisionWorld,
        before: &[BodyState],
        frame: &mut Frame,
    ) {
        if self.limbs.is_empty() {
            return;
        }
        if self.body_reaches.step(world, &mut self.limbs, &mut self.pose) {
            self.place_bone_bodies(world, 0, Some(before));
        }
        self.limbs.step(world, &mut self.pose, &mut frame.limbs);
        self.place_bone_bodies(world, 0, Some(before));
        self.walkers.review(&world.cooked().def, None, frame);
    }

    pub(super) fn swing_springs(
        &mut self,
        world: &mut CollisionWorld,
        before: &[BodyState],
        frame: &mut Frame,
    ) {
        if self.springs.step(world, &mut self.pose, frame) {
            self.place_bone_bodies(world, 0, Some(before));
        }
    }

    pub(super) fn write_bones(&self, cooked: &CookedDef, frame: &mut Frame) {
        for instance in frame.instances.iter() {
            self.pose.write(&cooked.def.rigs, &instance.rows, &mut frame.rigs);
            self.animation.write_times(&cooked.def, &instance.rows, &mut frame.rigs);
        }
        frame.rigs.solver_hash = self.limbs.state_hash();
        if !self.body_reaches.is_empty() {
            frame.rigs.solver_hash ^= self.body_reaches.state_hash();
        }
    }

    /// Puts the bone bodies from the `first` on at their bones. They have come from `before`, if it is given.
    fn place_bone_bodies(&self, world: &mut CollisionWorld, first: usize, before: Option<&[BodyState]>) {
        for &(body, bone) in &self.bone_bodies[first..] {
            if self.ragdolls.simulates(world.cooked().def.bodies[body.0].ragdoll) {
                continue;
            }
            let pose = self.pose.rigid(&world.cooked().def.rigs, bone);
            let start = before.map_or(pose, |before| before[body.0].pose);
            world.update(body, start, BodyState { pose, ..world.bodies()[body.0] });
        }
    }

    /// A limb at the tick that these rigs and `world` are of. `None` if the object has no working limb there.
    pub fn trial<'a>(&'a self, world: &'a CollisionWorld, limb: ObjectId) -> Option<Trial<'a>> {
        self.limbs.trial(world, world.cooked().rows_of(limb).limb?, &self.pose)
    }

    /// The frame that these rigs and `world` are of, with some limbs settled on targets in turn.
    /// `None` if an object has no working limb, or a target is not finite.
    pub fn preview(
        &self,
        world: &CollisionWorld,
        frame: &Frame,
        targets: &[(ObjectId, Vec3)],
    ) -> Option<Frame> {
        let (def, mut pose, mut frame) = (&world.cooked().def, self.pose.clone(), frame.clone());
        let row = |&(object, target): &(ObjectId, Vec3)| {
            Some((world.cooked().rows_of(object).limb.filter(|_| target.is_finite())?, target))
        };
        let targets: Vec<_> = targets.iter().map(row).collect::<Option<_>>()?;
        self.body_reaches.settle(world, &self.limbs, &targets, &mut pose);
        for (index, target) in targets {
            let report = self.limbs.trial(world, index, &pose)?.settle(target);
            self.limbs.adopt(def, index, &report, &mut pose);
            frame.limbs[index] = report;
        }
        self.bone_bodies
            .iter()
            .for_each(|&(body, bone)| frame.bodies[body.0].pose = pose.rigid(&def.rigs, bone));
        frame.instances.iter().for_each(|instance| pose.write(&def.rigs, &instance.rows, &mut frame.rigs));
        Some(frame)
    }

    /// Roughly what a clone takes, in bytes.
    pub(super) fn footprint(&self) -> usize {
        self.pose.footprint()
            + self.feet.footprint()
            + self.look_ats.footprint()
            + self.limbs.footprint()
            + self.walkers.footprint()
            + self.body_reaches.footprint()
            + self.ragdolls.footprint()
            + self.springs.footprint()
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
