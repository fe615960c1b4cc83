//! A ragdoll: bodies on bones, in a tree of joints.

use glam::Affine3A;

use super::{BodyIndex, BoneRef};
use crate::parts::{ObjectId, Ragdoll};

#[derive(Clone, Debug, PartialEq)]
pub struct RagdollDef {
    pub object: ObjectId,
    pub settings: Ragdoll,
    /// Each comes after the one that it hangs from. Never empty.
    pub members: Vec<RagdollMember>,
    /// Every bone that its bodies move, in the order of the tree, each with the member that it goes with.
    pub bones: Vec<(BoneRef, usize, BoneTie)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RagdollMember {
    pub body: BodyIndex,
    pub bone: BoneRef,
    /// The member that it hangs from, and the row of the joint between them.
    pub parent: Option<(usize, usize)>,
    pub strength: f32,
}

/// How a bone goes with a member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoneTie {
    /// It is the member's own.
    Own,
    /// It hangs, in the tree, from a bone that goes with the member.
    Carried,
    /// It is elsewhere in the tree. This is its transform on the member's body at rest.
    Follower(Affine3A),
}

/// Where a body is in its ragdoll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RagdollPlace {
    pub ragdoll: usize,
    pub member: usize,
    /// A bit for each member that it passes through.
    pub ignores: u64,
}

impl RagdollPlace {
    /// `None` for bodies of two ragdolls.
    pub fn passes_through(self, other: Self) -> Option<bool> {
        (self.ragdoll == other.ragdoll).then_some(self.ignores >> other.member & 1 != 0)
    }
}

impl RagdollDef {
    /// Whether a member is `top`, or hangs from it however far down.
    pub fn is_under(&self, member: usize, top: usize) -> bool {
        std::iter::successors(Some(member), |&at| Some(self.members[at].parent?.0)).any(|at| at == top)
    }
}
