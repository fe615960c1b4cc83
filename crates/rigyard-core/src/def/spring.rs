//! Spring chains, with what they collide with on their wearer.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Anchor, BoneRef, ColliderIndex};
use crate::geometry::SimdVec3;
use crate::parts::{ObjectId, SpringChain};

/// One chain, or several that are tied and so are solved together.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringDef {
    /// The root of each chain, in the order of the tree.
    pub roots: Vec<ObjectId>,
    pub net: Arc<SpringNet>,
    /// For each link.
    pub bones: Vec<BoneRef>,
    /// What its first chain hangs from.
    pub anchor: Anchor,
    pub wearer: Anchor,
    /// For each of the net's shapes.
    pub holders: Vec<Anchor>,
    /// The colliders of its actor, in order. They are met only as shapes or as `solids`.
    pub own: Vec<ColliderIndex>,
    /// Those of them that it meets and that are not round.
    pub solids: Vec<ColliderIndex>,
    pub layer: u8,
    /// Whether any of its bones carries a body.
    pub carries_bodies: bool,
}

/// What all copies share. Places at rest are in the world, or in the prefab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpringNet {
    /// For each root. The first gives what tied chains have in common.
    pub chains: Vec<SpringChain>,
    /// Those that hang from the anchor, then those that hang from them, and so on.
    pub links: Vec<SpringLink>,
    /// In the order of their links.
    pub panels: Vec<SpringPanel>,
    /// Each is solved after the one before, which it cannot move.
    pub tiers: Vec<SpringTier>,
    pub shapes: Vec<SpringShapeDef>,
    /// The anchor's turn at rest.
    pub upright: Quat,
}

/// The links that are equally far down their chains, and the panels between them.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringTier {
    pub links: Range<usize>,
    pub panels: Range<usize>,
}

/// A bone that swings, with its chain's values as they are at that bone.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringLink {
    pub chain: usize,
    pub parent: Option<usize>,
    /// In the bone's own axes, as is `hinge`.
    pub tail: Vec3,
    pub hinge: Option<Vec3>,
    /// Its pivot and its tail.
    pub rest: [SimdVec3; 2],
    /// In rad/s.
    pub frequency: f32,
    pub damping: f32,
    pub drag: f32,
    pub gravity: f32,
    /// In metres.
    pub radius: f32,
    /// In radians.
    pub limit: Option<f32>,
    /// In the order of their shapes.
    pub meets: Vec<SpringPair>,
}

/// The strip between two tied links.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringPanel {
    /// Seen from outside with their pivots up, the first is on the left.
    pub links: [usize; 2],
    /// Multiplies the animated distance between their tails.
    pub widest: f32,
    /// In the order of their shapes.
    pub meets: Vec<SpringPair>,
}

/// A shape that a link or a panel meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringPair {
    pub shape: usize,
    /// How deep the tail may be in it, in metres.
    pub allowance: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpringShapeDef {
    /// What has it, by its id in the level or the prefab.
    pub object: ObjectId,
    pub form: SpringForm,
    /// In its holder's axes: a capsule's two centres, or a plane's point and one that is along its normal.
    pub ends: [Vec3; 2],
    pub rest: [SimdVec3; 2],
    /// In metres.
    pub radius: f32,
    /// It belongs behind the panels, as a leg does, and is put back there if it gets through.
    pub is_behind: bool,
}

/// A sphere is a capsule whose ends are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpringForm {
    Capsule,
    InsideCapsule,
    Plane,
}

impl SpringLink {
    /// At rest, in metres.
    pub fn length(&self) -> f32 {
        self.rest[0].distance(self.rest[1])
    }
}
