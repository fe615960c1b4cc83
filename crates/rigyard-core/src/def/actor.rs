//! The one rule for which parts of an actor meet. An actor is a character or a rig with all that hangs on it.
//!
//! | part | meets, of its own actor |
//! | --- | --- |
//! | the character's shape | nothing |
//! | a collider on a bone that is posed | only what hangs on the actor |
//! | what hangs: a dynamic tail or ragdoll, cloth, a spring | all but the character's shape |

use super::{Attachment, BodyIndex, BoneRef, ColliderIndex, RigsDef, SoftDef, WearerJoint, WorldDef};
use crate::geometry::Solid;

impl WorldDef {
    /// The body that stands for a body's actor: its character, or else its carrier, or else itself.
    pub fn actor(&self, body: BodyIndex) -> BodyIndex {
        let carrier = self.carrier(body).unwrap_or(body);
        self.bodies[carrier.0].wearer.unwrap_or(carrier)
    }

    pub fn same_actor(&self, a: BodyIndex, b: BodyIndex) -> bool {
        self.actor(a) == self.actor(b) || self.share_a_rig(a, b)
    }

    /// Whether a collider is the shape of the character that a body belongs to.
    pub fn is_shape_of_actor(&self, body: BodyIndex, collider: ColliderIndex) -> bool {
        self.character(self.actor(body)).is_some_and(|character| character.collider == collider)
    }

    /// Whether a body's own moves and queries pass through a collider, as a part of its actor. Only a dynamic
    /// body gives way to any such part: a character that did would be chased by its own tail.
    pub fn passes_through_own(&self, body: BodyIndex, collider: ColliderIndex) -> bool {
        let Some(other) = self.colliders[collider.0].mount.body else { return false };
        if self.bodies[body.0].wearer.is_none() {
            return self.same_actor(body, other);
        }
        self.carrier(other).unwrap_or(other) == body || self.is_shape_of_actor(body, collider)
    }

    /// Whether two colliders never touch, as parts of one actor.
    pub fn actor_parts(&self, [a, b]: [ColliderIndex; 2]) -> bool {
        let passes = |own: ColliderIndex, other| {
            self.colliders[own.0].mount.body.is_some_and(|body| self.passes_through_own(body, other))
        };
        let bodies = self.colliders[a.0].mount.body.zip(self.colliders[b.0].mount.body);
        bodies.and_then(|(a, b)| self.ragdoll_parts(a, b)).unwrap_or_else(|| passes(a, b) && passes(b, a))
    }

    /// Whether a ragdoll's body passes through the body of another bone of its rig. `None` for any other pair.
    pub fn ragdoll_parts(&self, a: BodyIndex, b: BodyIndex) -> Option<bool> {
        match [a, b].map(|body| self.bodies[body.0].ragdoll) {
            [Some(a), Some(b)] => a.passes_through(b),
            [None, None] => None,
            // The other is posed, perhaps by this very ragdoll, and would push it for ever.
            _ => self.share_a_rig(a, b).then_some(true),
        }
    }

    /// The bones of a rig that rides on no body have only their top in common.
    fn share_a_rig(&self, a: BodyIndex, b: BodyIndex) -> bool {
        let top = |body: BodyIndex| Some(self.rigs.bones[self.bodies[body.0].bone?.0].top);
        top(a).is_some_and(|it| top(b) == Some(it))
    }
}

impl SoftDef {
    /// Whether a collider is of a character or a rig that wears it.
    pub(crate) fn is_worn_over(&self, world: &WorldDef, collider: ColliderIndex) -> bool {
        let is_of_wearer = |body: BodyIndex| {
            let is_dressed = self.settings().worn.is_some() || world.character(world.actor(body)).is_some();
            (is_dressed && self.wearers(&world.rigs).any(|wearer| world.same_actor(wearer, body)))
                || world.bodies[body.0].bone.is_some_and(|bone| self.is_on_rig_of(&world.rigs, bone))
        };
        self.wearer.colliders.contains(&collider.0)
            || world.colliders[collider.0].mount.body.is_some_and(is_of_wearer)
    }

    /// Whether it is a worn cloth, and a collider is a triangle mesh of its wearer, such as a helmet or a sword.
    /// That has no inside to be pushed out of, so cloth which is modelled through it would stay caught.
    pub fn leaves_to_backstop(&self, world: &WorldDef, collider: ColliderIndex) -> bool {
        self.settings().worn.is_some()
            && matches!(world.colliders[collider.0].solid, Solid::Triangles { .. })
            && self.is_worn_over(world, collider)
            && world.colliders[collider.0].mount.body.is_some()
    }

    /// Whether it is on, or pinned to, the rig that has a bone.
    pub(crate) fn is_on_rig_of(&self, rigs: &RigsDef, bone: BoneRef) -> bool {
        let is_on_rig = |own: BoneRef| rigs.bones[own.0].top == rigs.bones[bone.0].top;
        let mut holders = self.attachments.iter().chain([&self.parent]);
        holders.any(|it| matches!(*it, Attachment::Bone { bone, .. } if is_on_rig(bone)))
            || matches!(self.wearer.joints.first(), Some(&WearerJoint::Bone(bone, _)) if is_on_rig(bone))
    }
}
