//! The bones of a world, and what moves them.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use crate::geometry::{Clip, Trs};
use crate::parts::{Animator, ObjectId};
use crate::physics::BodyIndex;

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
