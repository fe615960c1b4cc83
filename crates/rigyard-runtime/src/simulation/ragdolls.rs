//! What a game tells a ragdoll.

use rigyard_core::Action;
use rigyard_core::parts::quantity::{DURATION, FRACTION, STRENGTH};
use rigyard_core::parts::{Power, RagdollMode, SetRagdoll};

use super::{Handle, Simulation, SimulationError};

/// What is to move a ragdoll.
#[derive(Clone, Debug, PartialEq)]
pub struct RagdollControl(SetRagdoll);

impl RagdollControl {
    /// The clip moves it. One that was simulated blends back.
    pub fn animated() -> Self {
        Self(SetRagdoll::to(RagdollMode::Animated))
    }

    /// Drives pull it toward the clip, and its hips are held up. A strength of 1 is as it was tuned.
    pub fn powered(strength: f32) -> Self {
        Self(SetRagdoll::to(RagdollMode::Powered(Power { strength, held_up: true })))
    }

    /// Its joints follow the clip, but nothing holds it up, so it falls.
    pub fn falling(strength: f32) -> Self {
        Self(SetRagdoll::to(RagdollMode::Powered(Power { strength, held_up: false })))
    }

    /// Only gravity and contacts move it. It keeps the velocities that it had.
    pub fn limp() -> Self {
        Self(SetRagdoll::to(RagdollMode::Limp))
    }

    /// How many seconds the blend back to the clip takes, and a change of weight. The default is 0.6.
    pub fn fade(self, seconds: f32) -> Self {
        Self(SetRagdoll { fade: seconds, ..self.0 })
    }

    /// How much of the ragdoll's pose shows over the clip, from 0 to 1. The default is 1.
    pub fn weight(self, weight: f32) -> Self {
        Self(SetRagdoll { weight, ..self.0 })
    }
}

impl Simulation {
    /// Changes what moves a ragdoll. For a bone, that is its body and all that hang from it. For the model, or an object
    /// above it such as its character, it is the whole ragdoll. A [push](Self::push) that follows finds it changed.
    pub fn set_ragdoll(
        &mut self,
        object: Handle,
        RagdollControl(to): RagdollControl,
    ) -> Result<(), SimulationError> {
        let found = self.to_command(object)?;
        let (_, ragdoll) = found
            .scene
            .ragdoll_of(found.id.local())
            .ok_or_else(|| found.is_not("a ragdoll, or a part of one"))?;
        let body =
            found.node().body.map(|body| &found.scene.def.bodies[body.0]).filter(|it| it.ragdoll.is_some());
        let is_whole = found.scene.lineage(ragdoll.object).any(|it| it.object.id == found.id.local());
        let target = body.map(|it| it.object).or(is_whole.then_some(ragdoll.object));
        let target = found.sibling(target.ok_or_else(|| found.is_not("a ragdoll, or a part of one"))?);
        found.check("fade", DURATION, &[to.fade])?;
        found.check("weight", FRACTION, &[to.weight])?;
        if let RagdollMode::Powered(power) = to.mode {
            found.check("strength", STRENGTH, &[power.strength])?;
        }
        self.send(target, Action::SetRagdoll(to))
    }
}
