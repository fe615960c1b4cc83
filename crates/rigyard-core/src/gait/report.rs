//! What a tick tells about a walker. Places are in the world.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::arc::StepArc;
use crate::def::ColliderIndex;
use crate::geometry::Pose;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum WalkerStatus {
    #[default]
    Standing,
    Walking,
    Slowed(Hindrance),
    Stopped(Hindrance),
    Airborne,
}

/// What holds a walker back. Legs are counted as in its definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hindrance {
    /// With why the ideal place lost.
    NoFoothold {
        leg: usize,
        why: Verdict,
    },
    /// The limb cannot get its foot to where it should be.
    NoClearPose {
        leg: usize,
    },
    /// The foot is as far behind as it can be, and has yet to step.
    Stretched {
        leg: usize,
    },
    /// Its legs are drawn in, and have room for short steps only.
    Narrow,
    /// There is no ground ahead for the body.
    Drop,
    Wall(Option<ColliderIndex>),
}

/// How a candidate for a foothold fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Chosen,
    /// It might serve, but a nearer one does.
    Farther,
    /// It would serve, but a more level one does.
    Sloping,
    /// It would serve, but is by an edge or the foot of a wall.
    NearEdge,
    /// It would serve, but the leg or the toes would meet something on the way or before it lifted again.
    Cramped,
    /// It would serve, but the leg would be near full stretch.
    Strained,
    /// It is no better than where the foot is.
    NoGain,
    NoGround,
    TooSteep,
    OutOfReach,
    /// Something is where the foot or the leg would be.
    NoRoom,
    /// Another foot is there.
    Taken,
    /// No arc to it is clear.
    NoWay,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Chosen => "chosen",
            Self::Farther => "farther",
            Self::Sloping => "sloping",
            Self::NearEdge => "near an edge",
            Self::Cramped => "cramped",
            Self::Strained => "a long stretch",
            Self::NoGain => "no gain",
            Self::NoGround => "no ground",
            Self::TooSteep => "too steep",
            Self::OutOfReach => "out of reach",
            Self::NoRoom => "no room",
            Self::Taken => "taken by another foot",
            Self::NoWay => "no clear arc",
        }
    }

    /// Whether a foot could not have stood there at all.
    pub fn is_refusal(self) -> bool {
        matches!(
            self,
            Self::NoGround | Self::TooSteep | Self::OutOfReach | Self::NoRoom | Self::Taken | Self::NoWay
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub point: Vec3,
    pub verdict: Verdict,
}

/// The candidates of one foothold search: the ideal place, and those around it.
pub type FootholdCandidates = ArrayVec<Candidate, MAX_CANDIDATES>;
pub(super) const MAX_CANDIDATES: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FootPhase {
    Planted,
    Stepping,
    /// It has nowhere to stand, and hangs under the body.
    Hanging,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FootReport {
    pub phase: FootPhase,
    /// Its resting spot, drawn in if the way is narrow.
    pub spot: Vec3,
    /// What it stands on, or is stepping to, and where.
    pub ground: Option<(ColliderIndex, Vec3)>,
    pub arc: Option<StepArc>,
    /// How far a planted tip is from where it was put down, in metres.
    pub slip: f32,
    /// Those of its last search, the ideal place first.
    pub candidates: FootholdCandidates,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkerReport {
    pub status: WalkerStatus,
    /// The character's pose, as the feet have raised and tilted it.
    pub body_pose: Pose,
    /// Of the middle of its hips above the plane of its feet, in metres.
    pub body_height: f32,
    /// The greatest of its feet's, in metres.
    pub slip: f32,
    /// The least of its legs', in metres.
    pub least_clearance: f32,
    /// The same, to walls and ceilings alone. A planted foot is always near the ground.
    pub wall_clearance: f32,
    pub feet: Vec<FootReport>,
    /// Of what the gait keeps for later ticks.
    pub(crate) state_hash: u64,
}

impl WalkerReport {
    /// Roughly what it takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
