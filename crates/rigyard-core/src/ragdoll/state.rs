//! All that one ragdoll keeps between ticks.

use std::sync::Arc;

use super::member::{Build, Control, Member};
use crate::geometry::{Bounds, affine};
use crate::skeleton::PoseBuffer;
use crate::{CookedDef, RagdollDef};

#[derive(Clone)]
pub(super) struct RagdollState {
    pub builds: Arc<[Build]>,
    pub members: Vec<Member>,
    /// The longest side of its box at rest, in metres.
    pub size: f32,
    /// A mode has changed, and its bodies have yet to be told.
    pub is_pending: bool,
    /// Its first root was limp in the last tick, and so did not go where its actor went.
    pub was_loose: bool,
}

impl RagdollState {
    pub(super) fn new(cooked: &CookedDef, ragdoll: &RagdollDef, pose: &PoseBuffer) -> Self {
        let def = &cooked.def;
        let world = |at: usize| pose.rigid(&def.rigs, ragdoll.members[at].bone);
        let member = |at: usize| {
            let parent = ragdoll.members[at].parent;
            let local = parent.map_or(world(at), |(parent, _)| world(parent).inv_mul(&world(at)));
            Member::new(parent, world(at), local, ragdoll.settings.mode)
        };
        let (all, root) = (0..ragdoll.members.len(), def.bodies[ragdoll.members[0].body.0].pose);
        let bounds = ragdoll.members.iter().map(|it| {
            cooked.bodies[it.body.0].bounds.transformed(&affine(&root.inv_mul(&def.bodies[it.body.0].pose)))
        });
        Self {
            builds: all.clone().map(|at| Build::of(cooked, ragdoll, at)).collect(),
            members: all.map(member).collect(),
            size: bounds.collect::<Bounds>().size().max_element(),
            is_pending: true,
            was_loose: false,
        }
    }

    pub(super) fn is_loose(&self) -> bool {
        self.members[0].control == Control::Limp
    }

    /// A member, and the one that it hangs from.
    pub(super) fn with_parent(members: &mut [Member], at: usize) -> (&mut Member, Option<&Member>) {
        let (before, rest) = members.split_at_mut(at);
        let above = rest[0].parent.map(|(parent, _)| &before[parent]);
        (&mut rest[0], above)
    }
}
