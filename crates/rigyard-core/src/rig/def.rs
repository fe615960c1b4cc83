//! The bones of a world, and what moves them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::def::chain::{Chain, LinkDef};
use crate::geometry::{Clip, Trs};
use crate::parts::{Animator, Limb, ObjectId};
use crate::{BodyIndex, Mount};

/// A bone, by its place among all those of its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoneRef(pub usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigsDef {
    /// Depth first, so each bone is followed by all that are under it.
    pub bones: Vec<BoneDef>,
    /// The morph weights of every bone when no clip sets them.
    pub weights: Vec<f32>,
    pub animators: Vec<AnimatorDef>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BoneDef {
    pub object: ObjectId,
    /// `None` for the top of a rig, which hangs from its carrier.
    pub parent: Option<BoneRef>,
    /// The top of its rig.
    pub top: BoneRef,
    /// The body that its rig rides on, or `None` for the world.
    pub carrier: Option<BodyIndex>,
    /// From the space of `rest` to that of its parent or carrier. It holds a model's unit scale.
    pub above_from_local: Affine3A,
    pub rest: Trs,
    /// The index after the last bone under it.
    pub end: usize,
    /// Its own among the morph weights.
    pub weights: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AnimatorDef {
    pub object: ObjectId,
    pub settings: Animator,
    /// The body whose ground speed sets its pace.
    pub carrier: Option<BodyIndex>,
    pub clip: BoundClip,
    pub standing: Option<BoundClip>,
}

/// A clip, and the bones of the instance that plays it.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundClip {
    pub clip: Arc<Clip>,
    /// For each track. `None` if its node was deleted, or moves by a body of its own.
    pub bones: Vec<Option<BoneRef>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LimbDef {
    pub object: ObjectId,
    pub settings: Limb,
    /// From the root to the tip, as are `bones` and `links`.
    pub bone_objects: Vec<ObjectId>,
    pub bones: Vec<BoneRef>,
    pub links: Vec<LinkDef>,
    /// In the rigid axes of the last link.
    pub tip_offset: Vec3,
    pub chain: Chain,
    /// The bones that its tip carries.
    pub followers: Vec<BoneRef>,
    /// Its target, or where its target's path starts.
    pub aim: Anchor,
    pub layer: u8,
    /// The objects of its own body. It passes through those of their colliders that touch its root.
    pub hosts: Vec<ObjectId>,
    /// In the world.
    pub root_at_rest: Vec3,
}

/// A place that may move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Bone(BoneRef),
    Mount(Mount),
}

impl LimbDef {
    pub fn root(&self) -> BoneRef {
        self.bones[0]
    }

    pub fn tip(&self) -> BoneRef {
        self.bones[self.bones.len() - 1]
    }
}
