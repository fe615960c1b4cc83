//! A walker's output for one tick. Positions are in world space.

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

/// What slows or stops a walker. `leg` is an index into its definition's legs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hindrance {
    /// The leg found no foothold. `why` is the verdict on the ideal point.
    NoFoothold {
        leg: usize,
        why: Verdict,
    },
    /// The leg's limb cannot get its tip to the target.
    NoClearPose {
        leg: usize,
    },
    /// The foot is as far behind as it can be, and has yet to lift.
    Stretched {
        leg: usize,
    },
    /// The stance is narrowed between walls, and has room for short steps only.
    Narrow,
    /// There is no ground ahead for the body.
    Drop,
    Wall(Option<ColliderIndex>),
}

/// The setting of its character that would let a stopped walker go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// A ledge is this many metres high.
    Step(f32),
    /// A drop is this many metres deep.
    Snap(f32),
    /// A slope is this many degrees steep.
    SlopeLimit(f32),
    /// The ground goes on, but the shape does not fit.
    Shape,
}

/// Why a candidate foothold won or lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Chosen,
    /// A nearer candidate won.
    Farther,
    /// Usable, but a more level candidate won.
    Sloping,
    /// Usable, but by an edge or the foot of a wall.
    NearEdge,
    /// Usable, but the leg or the toes would hit something during the swing or the stance.
    Cramped,
    /// Usable, but the leg would be near full extension.
    Strained,
    /// No better than where the foot is.
    NoGain,
    NoGround,
    TooSteep,
    OutOfReach,
    /// An obstacle is where the foot or the leg would be.
    NoRoom,
    /// Another foot is there.
    Taken,
    /// No arc to the candidate is clear.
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

    /// Whether the candidate was unusable, and not merely worse than another.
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

/// The candidates of one foothold search: the ideal point, and those around it.
pub(crate) type FootholdCandidates = ArrayVec<Candidate, MAX_CANDIDATES>;
pub(super) const MAX_CANDIDATES: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FootPhase {
    Planted,
    Stepping,
    /// The foot has no foothold, and hangs under the body.
    Hanging,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FootReport {
    pub phase: FootPhase,
    /// The foot's resting spot, moved inward between narrow walls.
    pub spot: Vec3,
    /// The collider and the point that the foot stands on, or is stepping to.
    pub ground: Option<(ColliderIndex, Vec3)>,
    pub arc: Option<StepArc>,
    /// How far a planted tip is from where it was put down, in metres.
    pub slip: f32,
    /// The candidates of the foot's last search, the ideal point first.
    pub candidates: FootholdCandidates,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkerReport {
    pub status: WalkerStatus,
    /// Only while it is stopped.
    pub remedy: Option<Remedy>,
    /// The character's pose, raised and tilted to suit the feet.
    pub body_pose: Pose,
    /// The height of the middle of the hips above the support plane, in metres.
    pub body_height: f32,
    /// The greatest slip of any foot, in metres.
    pub slip: f32,
    /// The least clearance of any leg, in metres.
    pub least_clearance: f32,
    /// The least clearance of any leg from walls and ceilings, in metres. A planted foot is always near the
    /// ground.
    pub wall_clearance: f32,
    pub feet: Vec<FootReport>,
    /// A hash of the state that the gait keeps for later ticks.
    pub(crate) state_hash: u64,
}

impl WalkerReport {
    /// The report's approximate size, in bytes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
