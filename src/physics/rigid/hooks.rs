//! What Rapier's materials lack: static friction, glTF's combine priority, a threshold for bounces,
//! and conveyors.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{ActiveHooks, ContactModificationContext, PhysicsHooks, RigidBodyHandle};

use super::index_of;
use crate::parts::{Combine, Conveyor, Pairing, Zone};
use crate::physics::{ColliderIndex, Stage};

/// Surfaces that slip slower than this, in m/s, grip with static friction. Too low and the solver's
/// noise breaks their grip; too high and a slide ends with a jerk.
const GRIP_SPEED: f32 = 0.01;
/// Slower impacts, in m/s, do not bounce, so that things come to rest.
const BOUNCE_SPEED: f32 = 0.5;
/// Rapier takes a bounce of exactly 1 to mean that resting contacts bounce too.
const MAX_BOUNCE: f32 = 0.9999;

pub(super) struct Surfaces {
    stage: Arc<Stage>,
    /// For each pair of materials, row by row.
    pairings: Vec<Pairing>,
}

impl Surfaces {
    pub fn new(stage: Arc<Stage>) -> Self {
        let (materials, priority) = (&stage.def.materials, stage.def.settings.combine_priority);
        let pairings =
            materials.iter().flat_map(|a| materials.iter().map(move |b| a.paired(b, priority))).collect();
        Self { stage, pairings }
    }

    /// Hooks cost time, so a collider that Rapier's plain average already serves goes without.
    pub fn hooks_for(&self, collider: ColliderIndex) -> ActiveHooks {
        let def = &self.stage.def.colliders[collider.0];
        let material = &self.stage.def.materials[def.material];
        let plain = material.static_friction == material.dynamic_friction
            && material.bounce == 0.0
            && matches!(material.friction_combine, Combine::Any | Combine::Average);
        if plain && def.zone.is_none() { ActiveHooks::empty() } else { ActiveHooks::MODIFY_SOLVER_CONTACTS }
    }

    /// How a conveyor's surface moves, in the world.
    fn belt(
        &self,
        collider: ColliderIndex,
        context: &ContactModificationContext,
        body: Option<RigidBodyHandle>,
    ) -> Vec3 {
        let def = &self.stage.def;
        let Some(zone) = def.colliders[collider.0].zone.map(|zone| &def.zones[zone]) else {
            return Vec3::ZERO;
        };
        let Zone::Conveyor(Conveyor { velocity }) = zone.zone else { return Vec3::ZERO };
        let on_body = def.local(&zone.mount).rotation * velocity;
        body.map_or(on_body, |body| *context.bodies[body].rotation() * on_body)
    }
}

impl PhysicsHooks for Surfaces {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let def = &self.stage.def;
        let [a, b] =
            [context.collider1, context.collider2].map(|handle| index_of(&context.colliders[handle]));
        let pairing =
            self.pairings[def.colliders[a.0].material * def.materials.len() + def.colliders[b.0].material];
        let belt = self.belt(a, context, context.rigid_body1) - self.belt(b, context, context.rigid_body2);
        let bodies = [context.rigid_body1, context.rigid_body2]
            .map(|handle| handle.map(|handle| &context.bodies[handle]));
        let Some(manifold) = context.rigid_mut() else { return };

        let normal = *manifold.normal;
        let (mut slip, mut approach) = (f32::MAX, 0.0_f32);
        for contact in manifold.solver_contacts.iter_mut() {
            let [first, second] =
                bodies.map(|body| body.map_or(Vec3::ZERO, |body| body.velocity_at_point(contact.anchor1)));
            let relative = second - first;
            contact.tangent_velocity = belt;
            approach = approach.max(-relative.dot(normal));
            // A box that tips over an edge still grips there, so the stillest point decides.
            slip = slip.min((relative - belt).reject_from_normalized(normal).length_squared());
        }
        *manifold.friction =
            if slip < GRIP_SPEED * GRIP_SPEED { pairing.static_friction } else { pairing.dynamic_friction };
        *manifold.restitution = if approach > BOUNCE_SPEED { pairing.bounce.min(MAX_BOUNCE) } else { 0.0 };
    }
}
