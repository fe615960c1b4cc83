//! The bones of a world, and what moves them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::def::chain::{Chain, LinkDef};
use crate::geometry::{Clip, Trs};
use crate::parts::{Animator, BoneTwist, ClipName, Limb, ObjectId};
use crate::{BodyIndex, BoneRef, ColliderIndex, LimbBody, Mount};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigsDef {
    /// Depth first, so each bone is followed by all that are under it.
    pub bones: Vec<BoneDef>,
    /// The morph weights of every bone when no clip sets them.
    pub weights: Vec<f32>,
    pub animators: Vec<AnimatorDef>,
    pub skeletons: Vec<SkeletonDef>,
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
    /// Those that either clip sets, each once.
    pub bones: Vec<BoneRef>,
}

/// One placed model, which commands can give any of its clips, or a pose.
#[derive(Clone, Debug, PartialEq)]
pub struct SkeletonDef {
    /// The object that shows the model.
    pub object: ObjectId,
    pub clips: Vec<Arc<Clip>>,
    /// For each node of the model. `None` if it was deleted.
    pub nodes: Vec<Option<SkeletonNode>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkeletonNode {
    pub object: ObjectId,
    pub bone: Option<BoneRef>,
    pub posability: Posability,
}

/// Whether a command can pose a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posability {
    Posable,
    /// Its own body decides where it is, so poses pass it over.
    Simulated,
    /// It is no bone, or moving it would leave colliders behind. An animator's `any_pose` frees it.
    Pinned,
}

impl SkeletonDef {
    /// The empty name stands for the first clip.
    pub fn clip_named(&self, name: &ClipName) -> Option<usize> {
        self.clips.iter().position(|clip| name.0.is_empty() || clip.name == name.0)
    }

    /// Its nodes that are bones, in the model's order. A pose that is handed in has one transform for each.
    pub fn bones(&self) -> impl Iterator<Item = (BoneRef, &SkeletonNode)> + Clone {
        self.nodes.iter().flatten().filter_map(|node| Some((node.bone?, node)))
    }

    /// A pinned node that a clip moves, if there is one.
    pub fn pinned_in(&self, clip: usize) -> Option<ObjectId> {
        let tracks = self.clips[clip].tracks().iter().filter(|track| track.channel().moves_node());
        let mut moved = tracks.filter_map(|track| self.nodes[track.node]);
        moved.find(|node| node.posability == Posability::Pinned).map(|node| node.object)
    }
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
    /// From the root to the tip, as are `bones` and `links`. Twist bones may lie between them in the tree.
    pub bone_objects: Vec<ObjectId>,
    pub bones: Vec<BoneRef>,
    pub links: Vec<LinkDef>,
    /// In the rigid axes of the last link.
    pub tip_offset: Vec3,
    pub chain: Chain,
    /// The bones that its tip carries.
    pub followers: Vec<BoneRef>,
    /// In the order of the tree.
    pub twists: Vec<TwistDef>,
    /// Its target, or where its target's path starts.
    pub aim: Anchor,
    pub layer: u8,
    /// The colliders of its own body. A link passes through those that it grows from.
    pub hosts: Vec<ColliderIndex>,
    pub body: LimbBody,
}

/// A twist bone, in a limb's chain or beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct TwistDef {
    pub bone: BoneRef,
    /// The link that it lies along.
    pub link: usize,
    pub settings: BoneTwist,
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

    /// The bones that go along when the limb bends, as runs of indices.
    pub fn moved(&self, rigs: &RigsDef) -> impl Iterator<Item = Range<usize>> {
        self.bones[..1].iter().chain(&self.followers).map(|top| top.0..rigs.bones[top.0].end)
    }

    pub fn moves(&self, rigs: &RigsDef, bone: BoneRef) -> bool {
        self.moved(rigs).any(|bones| bones.contains(&bone.0))
    }

    /// No part of it is ever farther from its root than this, in metres.
    pub(crate) fn extent(&self) -> f32 {
        let thickest = self.links.iter().map(|link| link.radius).fold(0.0, f32::max);
        (self.chain.reach() + thickest).max(self.body.extent)
    }
}
