//! Ties the gaits to the characters that carry them and the limbs that they send.

use std::ops::Range;

use super::Frame;
use super::limbs::Limbs;
use crate::character::{Crowd, MoveInput};
use crate::gait::GaitState;
use crate::geometry::Pose;
use crate::skeleton::{Animation, PoseBuffer};
use crate::{Anchor, BodyIndex, CharacterState, CollisionWorld, CookedDef, Rows, Slots, WorldDef};

/// No walker's gait depends on another's, so their order does not matter.
#[derive(Clone, Default)]
pub(super) struct Walkers {
    gaits: Slots<GaitState>,
    live: Vec<usize>,
}

impl Walkers {
    /// Stands an instance's walkers up, once its characters have found their footing.
    pub(super) fn spawn(&mut self, world: &CollisionWorld, crowd: &Crowd, rows: &Rows, limbs: &mut Limbs) {
        let def = &world.cooked().def;
        for (index, walker) in rows.walkers.clone().map(|index| (index, &def.walkers[index])) {
            let mut gait = GaitState::new(walker, def.bodies[walker.body.0].pose);
            crowd.state(walker.body).inspect(|state| gait.stand(walker, world, state));
            self.gaits.insert(index, gait);
            self.live.push(index);
            self.order_legs(def, index, limbs);
        }
    }

    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.gaits.remove(&rows.walkers);
        self.live.retain(|walker| !rows.walkers.contains(walker));
        self.gaits.values_mut().for_each(|gait| gait.forget(&rows.colliders));
    }

    /// Holds a character's input to what its legs allow, if it is a walker.
    pub(crate) fn limit_input(
        &mut self,
        cooked: &CookedDef,
        before: &Frame,
        body: BodyIndex,
        state: &CharacterState,
        input: &mut MoveInput,
    ) {
        let Some(index) = cooked.def.walker_on(body) else { return };
        let walker = &cooked.def.walkers[index];
        let face = walker.face.map(|face| match face {
            Anchor::Bone(bone) => before.bone(bone).translation.into(),
            Anchor::Mount(mount) => cooked.pose(&mount, &before.bodies).translation,
        });
        self.gaits[index].limit_input(walker, state, face, input, cooked.def.settings.dt());
    }

    /// Places every walker's body and feet, once the characters have moved.
    pub(super) fn step(&mut self, world: &CollisionWorld, crowd: &Crowd, limbs: &mut Limbs) {
        let def = &world.cooked().def;
        for &index in &self.live {
            let walker = &def.walkers[index];
            crowd.state(walker.body).inspect(|state| self.gaits[index].advance(walker, world, state));
            self.order_legs(def, index, limbs);
        }
    }

    /// Tells the animators that keep in step where they are in their clips.
    pub(super) fn time_clips(&self, def: &WorldDef, walkers: Range<usize>, animation: &mut Animation) {
        let positions = walkers.filter_map(|index| self.gaits.get(index)?.clip_position(&def.walkers[index]));
        positions.for_each(|(animator, fraction)| animation.pin(animator, fraction));
    }

    /// Bends the spines and the toes of the `count` walkers that were spawned last, or else of all.
    pub(super) fn turn_bones(&self, def: &WorldDef, count: Option<usize>, pose: &mut PoseBuffer) {
        for &index in &self.live[count.map_or(0, |count| self.live.len() - count)..] {
            let (gait, walker, rigs) = (&self.gaits[index], &def.walkers[index], &def.rigs);
            gait.spine_turns(walker).for_each(|(bone, turn)| pose.turn(rigs, bone, |clip| clip * turn));
            for (bone, turn) in gait.toe_turns(walker) {
                pose.turn(rigs, bone, |_| rigs.bones[bone.0].rest.rotation * turn);
            }
        }
    }

    fn order_legs(&self, def: &WorldDef, index: usize, limbs: &mut Limbs) {
        let (walker, orders) = (&def.walkers[index], self.gaits[index].orders(index, def.settings.dt()));
        walker.legs.iter().zip(orders).for_each(|(leg, order)| limbs.order_leg(leg.limb, order));
    }

    /// Where a body at `pose` carries its rig. A walker's is raised and tilted by its feet.
    pub(super) fn carry(&self, def: &WorldDef, body: BodyIndex, pose: Pose) -> Pose {
        let gait = def.walker_on(body).and_then(|index| Some((self.gaits.get(index)?, &def.walkers[index])));
        gait.map_or(pose, |(gait, walker)| gait.carry(walker, &pose))
    }

    /// Tells the `count` walkers that were spawned last, or else all, where their limbs really got to.
    pub(crate) fn review(&mut self, def: &WorldDef, count: Option<usize>, frame: &mut Frame) {
        for &index in &self.live[count.map_or(0, |count| self.live.len() - count)..] {
            let (limbs, report) = (&frame.limbs, &mut frame.walkers[index]);
            self.gaits[index].review(&def.walkers[index], |limb| &limbs[limb], def.settings.dt(), report);
        }
    }

    pub(super) fn footprint(&self) -> usize {
        self.gaits.values().map(GaitState::footprint).sum()
    }
}
