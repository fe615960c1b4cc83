//! The statuses that objects can have, and the words that checks and breaks use for them.

use crate::gait::WalkerStatus;
use crate::ik::LimbStatus;
use crate::{Footing, Frame, RagdollStatus, Status};

use super::signals::Subject;

macro_rules! statuses {
    ($($(#[$meta:meta])* $variant:ident $key:literal,)*) => {
        /// How an object is doing. A character has one as a body and one for its footing, and a walker a third.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ObjectStatus {
            $( $(#[$meta])* $variant, )*
        }

        impl ObjectStatus {
            /// Its name in a project's checks and breaks, such as `out_of_reach`.
            pub fn key(self) -> &'static str {
                match self { $( Self::$variant => $key, )* }
            }
        }
    };
}

statuses! {
    /// A body has come to rest.
    Asleep "asleep",
    /// A body is moving, or has only just stopped.
    Awake "awake",
    /// A body has been taken out of the world.
    Disabled "disabled",
    /// A body's numbers stopped being finite, so it was left at its last good pose.
    Frozen "frozen",
    /// A character is in the air.
    Airborne "airborne",
    /// A character is on a floor that it can walk on.
    Grounded "grounded",
    /// A character is sliding on a slope that is over its limit.
    Steep "steep",
    /// A character is inside something, with no room to get out.
    Stuck "stuck",
    /// A limb's tip is at its target.
    Reached "reached",
    /// A limb is on its way to its target.
    Moving "moving",
    /// A limb gets no nearer, but is still looking for a way.
    Stalled "stalled",
    /// An obstacle or a joint's limit keeps a limb from its target.
    Blocked "blocked",
    /// A limb's target is farther than it stretches, or nearer than it folds.
    OutOfReach "out_of_reach",
    /// A limb's tip is at its target, but cannot be turned as the target is.
    PointOnly "point_only",
    /// A limb has no target, and shows its clip.
    Following "following",
    /// A limb has no target, and leaves its clip to keep out of something.
    GivingWay "giving_way",
    /// A walker wants to go on, and cannot.
    Stopped "stopped",
    /// A walker goes slower than it wants to.
    Slowed "slowed",
    /// A walker goes as it wants to.
    Walking "walking",
    /// A walker has not been asked to move.
    Standing "standing",
    /// One of an object's joints has broken.
    Broken "broken",
    /// A ragdoll's hips are loose.
    Limp "limp",
    /// A ragdoll's hips follow its clip, and some of its bodies are simulated.
    Powered "powered",
    /// A ragdoll is on its way back to its clip.
    Blending "blending",
    /// Only its clip moves a ragdoll.
    Animated "animated",
}

impl Subject {
    /// The keys of all that it can have.
    pub fn statuses(self) -> Vec<&'static str> {
        use ObjectStatus::*;
        let all: &[ObjectStatus] = match self {
            Self::Body(_) | Self::Soft(_) => &[Asleep, Awake, Disabled, Frozen],
            Self::Walker(_) => &[Stopped, Slowed, Walking, Standing],
            Self::Character(_) => &[Airborne, Grounded, Steep, Stuck],
            Self::Limb(_) => {
                &[Reached, Moving, Stalled, Blocked, OutOfReach, PointOnly, Following, GivingWay]
            }
            Self::Ragdoll(_) => &[Limp, Powered, Blending, Animated],
            Self::Joints(_) => &[Broken],
            Self::Probe(_) | Self::Feet(_) | Self::LookAt(_) | Self::Spring(_) => &[],
        };
        all.iter().map(|status| status.key()).collect()
    }

    pub fn status(self, frame: &Frame) -> Option<&'static str> {
        self.object_status(frame).map(ObjectStatus::key)
    }

    pub fn object_status(self, frame: &Frame) -> Option<ObjectStatus> {
        use ObjectStatus::*;
        let of_body = |status| match status {
            Status::Asleep => Some(Asleep),
            Status::Awake => Some(Awake),
            Status::Disabled => Some(Disabled),
            Status::Frozen => Some(Frozen),
            Status::Absent => None,
        };
        match self {
            Self::Body(body) => of_body(frame.bodies.get(body.0)?.status),
            Self::Soft(soft) => of_body(frame.soft_bodies.get(soft)?.status),
            Self::Character(body) => Some(match frame.character(body)?.footing {
                Footing::Airborne => Airborne,
                Footing::Grounded => Grounded,
                Footing::Steep => Steep,
                Footing::Stuck => Stuck,
            }),
            Self::Limb(limb) => Some(match frame.limbs.get(limb)?.status {
                LimbStatus::Reached => Reached,
                LimbStatus::Moving => Moving,
                LimbStatus::Stalled => Stalled,
                LimbStatus::Blocked => Blocked,
                LimbStatus::OutOfReach => OutOfReach,
                LimbStatus::PointOnly => PointOnly,
                LimbStatus::Following => Following,
                LimbStatus::GivingWay => GivingWay,
            }),
            Self::Walker(walker) => match frame.walkers.get(walker)?.status {
                WalkerStatus::Stopped(_) => Some(Stopped),
                WalkerStatus::Slowed(_) => Some(Slowed),
                WalkerStatus::Walking => Some(Walking),
                WalkerStatus::Standing => Some(Standing),
                // Its character says so.
                WalkerStatus::Airborne => None,
            },
            Self::Ragdoll(row) => Some(match frame.ragdolls.get(row)?.status {
                RagdollStatus::Limp => Limp,
                RagdollStatus::Powered => Powered,
                RagdollStatus::Blending => Blending,
                RagdollStatus::Animated => Animated,
            }),
            Self::Joints([first, last]) => (first..=last)
                .filter_map(|row| frame.joints.get(row))
                .any(|it| it.is_broken)
                .then_some(Broken),
            Self::Probe(_) | Self::Feet(_) | Self::LookAt(_) | Self::Spring(_) => None,
        }
    }
}
