//! The statuses that objects can have, by the words that checks and breaks use.

use super::signals::Subject;
use rigyard_core::gait::WalkerStatus;
use rigyard_core::ik::LimbStatus;
use rigyard_core::{Footing, Frame, Status};

const BODY: &[(Status, &str)] = &[
    (Status::Asleep, "asleep"),
    (Status::Awake, "awake"),
    (Status::Disabled, "disabled"),
    (Status::Frozen, "frozen"),
];
const CHARACTER: &[(Footing, &str)] = &[
    (Footing::Airborne, "airborne"),
    (Footing::Grounded, "grounded"),
    (Footing::Steep, "steep"),
    (Footing::Stuck, "stuck"),
];
const LIMB: &[(LimbStatus, &str)] = &[
    (LimbStatus::Reached, "reached"),
    (LimbStatus::Moving, "moving"),
    (LimbStatus::Stalled, "stalled"),
    (LimbStatus::Blocked, "blocked"),
    (LimbStatus::OutOfReach, "out_of_reach"),
];

const WALKER: [&str; 4] = ["stopped", "slowed", "walking", "standing"];

fn keys<T>(table: &[(T, &'static str)]) -> Vec<&'static str> {
    table.iter().map(|(_, key)| *key).collect()
}

fn key<T: PartialEq>(table: &[(T, &'static str)], status: T) -> Option<&'static str> {
    table.iter().find(|(it, _)| *it == status).map(|(_, key)| *key)
}

impl Subject {
    /// All that it can have.
    pub fn statuses(self) -> Vec<&'static str> {
        match self {
            Self::Body(_) | Self::Soft(_) => keys(BODY),
            Self::Walker(_) => WALKER.into(),
            Self::Character(_) => keys(CHARACTER),
            Self::Limb(_) => keys(LIMB),
            Self::Probe(_) => Vec::new(),
        }
    }

    pub fn status(self, frame: &Frame) -> Option<&'static str> {
        match self {
            Self::Body(body) => key(BODY, frame.bodies.get(body.0)?.status),
            Self::Character(body) => key(CHARACTER, frame.character(body)?.footing),
            Self::Limb(limb) => key(LIMB, frame.limbs.get(limb)?.status),
            Self::Soft(soft) => key(BODY, frame.soft_bodies.get(soft)?.status),
            Self::Walker(walker) => match frame.walkers.get(walker)?.status {
                WalkerStatus::Stopped(_) => Some(WALKER[0]),
                WalkerStatus::Slowed(_) => Some(WALKER[1]),
                WalkerStatus::Walking => Some(WALKER[2]),
                WalkerStatus::Standing => Some(WALKER[3]),
                // Its character says so.
                WalkerStatus::Airborne => None,
            },
            Self::Probe(_) => None,
        }
    }
}
