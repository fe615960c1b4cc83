//! Ties the gaits to the rigs that they carry and the limbs that they send.

use super::{Anchor, LimbDef, Rigs};
use crate::character::MoveInput;
use crate::gait::{LegOrder, WalkerReport};
use crate::geometry::Pose;
use crate::ik::{self, LimbInput, LimbReport, LimbState, Obstacles};
use crate::parts::{Avoidance, Limb, Tick};
use crate::{BodyIndex, CharacterState, CollisionWorld, CookedDef, Frame, WorldDef};

/// A leg gets this many steps of this many seconds to find its first stance.
const SETTLING_STEPS: u32 = 40;
const SETTLING_STEP: f32 = 0.05;

impl Rigs {
    /// Holds a character's input to what its legs allow, if it is a walker.
    pub(crate) fn limit_input(
        &mut self,
        cooked: &CookedDef,
        before: &Frame,
        body: BodyIndex,
        state: &CharacterState,
        intent: &mut MoveInput,
    ) {
        let Some(index) = cooked.def.walker_on(body) else { return };
        let walker = &cooked.def.walkers[index];
        let face = walker.face.map(|face| match face {
            Anchor::Bone(bone) => before.bone(bone).translation.into(),
            Anchor::Mount(mount) => cooked.pose(&mount, &before.bodies).translation,
        });
        self.strides[index].limit_input(walker, state, face, intent, cooked.def.settings.dt());
    }

    /// Places every walker's body and feet, once the characters have moved.
    pub(super) fn walk(
        &mut self,
        world: &CollisionWorld,
        tick: Tick,
        characters: &[(BodyIndex, CharacterState)],
    ) {
        for (stride, walker) in self.strides.iter_mut().zip(&world.cooked().def.walkers) {
            let Ok(at) = characters.binary_search_by_key(&walker.body, |(body, _)| *body) else { continue };
            match tick {
                0 => stride.stand(walker, world, &characters[at].1),
                _ => stride.advance(walker, world, &characters[at].1),
            }
            let orders = stride.orders(world.cooked().def.settings.dt());
            walker.legs.iter().zip(orders).for_each(|(leg, order)| self.limbs.send(leg.limb, order));
        }
    }

    /// A walker's rig rides on its carriage, and not straight on its character.
    pub(super) fn raise_carriers(&self, def: &WorldDef, carriers: &mut [Pose]) {
        for (stride, walker) in self.strides.iter().zip(&def.walkers) {
            carriers[walker.body.0] = stride.carry(walker, &carriers[walker.body.0]);
        }
    }

    pub(crate) fn review_walkers(&mut self, def: &WorldDef, limbs: &[LimbReport]) -> Vec<WalkerReport> {
        self.strides
            .iter_mut()
            .zip(&def.walkers)
            .map(|(stride, walker)| {
                let mut report = WalkerReport::default();
                stride.review(walker, |limb| &limbs[limb], def.settings.dt(), &mut report);
                report
            })
            .collect()
    }
}

/// One tick of a limb that a walker has sent somewhere.
pub(super) fn step_leg(
    leg: &LimbDef,
    order: &LegOrder,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
) -> LimbReport {
    let speed_limit = leg.settings.speed_limit.into_iter().chain(order.speed_limit).reduce(f32::min);
    let mut report = LimbReport::default();
    ik::step(&leg.chain, &Limb { speed_limit, ..leg.settings.clone() }, state, input, obstacles, &mut report);
    report
}

/// A leg as it stands at the start. It may have been modelled inside the ground, so it gets to its
/// foothold through everything, and only then minds what is there.
pub(super) fn first_stance(
    leg: &LimbDef,
    state: &mut LimbState,
    input: &LimbInput,
    obstacles: &Obstacles,
) -> LimbReport {
    let blind = Limb { avoidance: Avoidance::Off, ..leg.settings.clone() };
    let input = LimbInput { dt: SETTLING_STEP, ..*input };
    ik::settle(&leg.chain, &blind, state, &input, obstacles, SETTLING_STEPS);
    let mut report = ik::settle(&leg.chain, &leg.settings, state, &input, obstacles, SETTLING_STEPS);
    report.links.iter_mut().for_each(|link| link.speed = 0.0);
    report
}
