//! One rig's look-at, as a world's definition holds it.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::index::{BodyIndex, BoneRef};
use super::rig::Anchor;
use crate::parts::{LookAt, ObjectId};

#[derive(Clone, Debug, PartialEq)]
pub struct LookAtDef {
    pub object: ObjectId,
    pub settings: LookAt,
    pub carrier: Option<BodyIndex>,
    /// The whole rig.
    pub bones: Range<usize>,
    /// From the lowest up, each with its share of the whole turn.
    pub spine: Vec<(BoneRef, f32)>,
    /// The same for the neck. The head is the last.
    pub neck: Vec<(BoneRef, f32)>,
    /// The way that the face points, in the head's own space.
    pub gaze: Vec3,
    /// The bone that limits are measured from, or `None` for the carrier.
    pub base: Option<BoneRef>,
    /// From axes in which the rest pose looks along +Z to the rigid axes of the base.
    pub base_from_front: Quat,
    pub aim: Anchor,
}

impl LookAtDef {
    pub fn head(&self) -> BoneRef {
        self.neck[self.neck.len() - 1].0
    }
}
