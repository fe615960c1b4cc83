//! From a rig to a walker: the measures of its legs, and settings that suit them.

mod propose;
mod setup;
mod status;

use glam::Vec3;

pub(crate) use propose::propose;
pub(crate) use setup::{Setup, setup};
pub use status::describe;
pub(crate) use status::needed;

use crate::geometry::Bounds;
use crate::parts::{Bone, ObjectId};

/// The legs of a rig, for a person to approve. Places are in the axes of `object` without its scale,
/// so +Z is its front and +X its left.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// What becomes the walker.
    pub(crate) object: ObjectId,
    /// Each side from front to back.
    pub legs: Vec<LegPlan>,
    /// Of its body, without limbs.
    pub(crate) trunk: Bounds,
    /// The first and the last bone of a back that lies along its way.
    pub(crate) spine: Option<[ObjectId; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LegPlan {
    /// From the hip down.
    pub bones: Vec<ObjectId>,
    /// Each bone's joint, and then the tip. A foot's joint is the tip.
    pub(crate) points: Vec<Vec3>,
    pub(crate) radius: f32,
    /// If the last bone is a foot that lies flat, the height of its joint over its sole.
    pub(crate) ankle: Option<f32>,
    /// How far such a foot reaches ahead of its joint.
    pub(crate) toe: f32,
    pub(crate) toe_bone: Option<ObjectId>,
    /// The bones that lie between `bones` in the tree, and never bend.
    pub(crate) twists: Vec<(ObjectId, Bone)>,
    /// Claws that are not under the chain.
    pub(crate) followers: Vec<ObjectId>,
    pub(crate) wanted: bool,
}

impl LegPlan {
    pub(crate) fn hip(&self) -> Vec3 {
        self.points[0]
    }

    pub(crate) fn tip(&self) -> Vec3 {
        self.points[self.points.len() - 1]
    }

    pub fn reach(&self) -> f32 {
        self.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    /// Whether it sticks out like an insect's, as against standing under the body.
    fn sprawls(&self) -> bool {
        let line = self.tip() - self.hip();
        line.with_y(0.0).length() > -line.y * 0.7
    }
}

impl Proposal {
    pub(crate) fn wanted(&self) -> impl Iterator<Item = &LegPlan> {
        self.legs.iter().filter(|leg| leg.wanted)
    }

    /// Such as "Left front".
    pub(crate) fn name_of(&self, leg: &LegPlan) -> String {
        let is_left = |leg: &LegPlan| leg.tip().x > 0.0;
        let side = || self.legs.iter().filter(|other| is_left(other) == is_left(leg));
        let rank = side().take_while(|other| other.bones != leg.bones).count();
        let place = match (side().count(), rank) {
            (1, _) => String::new(),
            (2 | 3, 0) => " front".to_owned(),
            (3, 1) => " middle".to_owned(),
            (2 | 3, _) => " rear".to_owned(),
            _ => format!(" {}", rank + 1),
        };
        format!("{}{place}", if is_left(leg) { "Left" } else { "Right" })
    }
}
