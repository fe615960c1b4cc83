//! The joints of a body that help its arms to reach.

use glam::Vec3;

use super::{BoneCapsule, BoneRef};
use crate::parts::{BodyReach, ObjectId};

/// The most hips, spine bones and shoulders that help.
pub const MAX_HELPERS: usize = 15;
pub const MAX_STANDING_LEGS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct BodyReachDef {
    pub object: ObjectId,
    pub settings: BodyReach,
    /// The hips, and then each after the one that it hangs from.
    pub joints: Vec<HelpingJoint>,
    pub arms: Vec<HelpedArm>,
    /// The hip, knee and ankle of each leg that bends to keep its foot in place.
    pub legs: Vec<[BoneRef; 3]>,
    /// Every leg can keep its foot in place, so the hips may move.
    pub hips_are_free: bool,
    /// In the order of the tree.
    pub riders: Vec<Rider>,
    /// The skin capsules that have to stay clear, each with the joint that carries it.
    pub capsules: Vec<(BoneCapsule, usize)>,
    /// The way that the body faces, in the rigid axes of the hips.
    pub front: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HelpingJoint {
    pub bone: BoneRef,
    pub kind: HelperKind,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelperKind {
    Hips,
    Spine,
    Shoulder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HelpedArm {
    /// By its place among the definition's limbs.
    pub limb: usize,
    /// The joint that carries it.
    pub joint: usize,
}

/// What a bone moves with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leader {
    Ground,
    Joint(usize),
    Thigh(usize),
    Shin(usize),
}

/// A bone that moves otherwise than its parent in the tree. The tree need not follow the body's joints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rider {
    pub bone: BoneRef,
    pub leader: Leader,
    pub parents_leader: Leader,
}
