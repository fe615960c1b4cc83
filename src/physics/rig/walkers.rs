//! Ties the gaits to the rigs that they carry and the limbs that they send.

use super::{Rigs, Spot};
use crate::geometry::Pose;
use crate::physics::character::Intent;
use crate::physics::limb::LimbReport;
use crate::physics::walker::WalkerReport;
use crate::physics::{BodyIndex, CharacterState, CollisionWorld, Frame, Stage, WorldDef};

impl Rigs {
    /// Holds a character's input to what its legs allow, if it is a walker.
    pub(in crate::physics) fn rein(
        &mut self,
        stage: &Stage,
        before: &Frame,
        body: BodyIndex,
        state: &CharacterState,
        intent: &mut Intent,
    ) {
        let Ok(index) = stage.def.walkers.binary_search_by_key(&body, |walker| walker.body) else { return };
        let walker = &stage.def.walkers[index];
        let face = walker.face.map(|face| match face {
            Spot::Bone(bone) => before.bone(bone).translation.into(),
            Spot::Mount(mount) => stage.pose(&mount, &before.bodies).translation,
        });
        self.strides[index].rein(walker, state, face, intent, stage.def.settings.dt());
    }

    /// Places every walker's body and feet, once the characters have moved.
    pub(super) fn walk(&mut self, world: &CollisionWorld, characters: &[(BodyIndex, CharacterState)]) {
        for (stride, walker) in self.strides.iter_mut().zip(&world.stage().def.walkers) {
            let Ok(at) = characters.binary_search_by_key(&walker.body, |(body, _)| *body) else { continue };
            stride.advance(walker, world, &characters[at].1);
            walker.legs.iter().zip(stride.goals()).for_each(|(leg, goal)| self.limbs.send(leg.limb, goal));
        }
    }

    /// A walker's rig rides on its carriage, and not straight on its character.
    pub(super) fn raise_carriers(&self, def: &WorldDef, carriers: &mut [Pose]) {
        for (stride, walker) in self.strides.iter().zip(&def.walkers) {
            carriers[walker.body.0] = stride.carry(walker, &carriers[walker.body.0]);
        }
    }

    pub(in crate::physics) fn review_walkers(
        &mut self,
        def: &WorldDef,
        limbs: &[LimbReport],
    ) -> Vec<WalkerReport> {
        self.strides
            .iter_mut()
            .zip(&def.walkers)
            .map(|(stride, walker)| stride.review(walker, limbs))
            .collect()
    }
}
