//! What a walker is doing, in words.

use crate::physics::gait::{Hindrance, Remedy, Verdict, WalkerDef, WalkerReport, WalkerStatus};
use crate::sim::Scene;

/// A stopped walker's words end with the setting that would let it go on, if there is one.
pub fn describe(scene: &Scene, walker: &WalkerDef, report: &WalkerReport) -> String {
    let name = |leg: usize| walker.legs.get(leg).map_or("a leg", |leg| scene.name(leg.object));
    let why = |hindrance| match hindrance {
        Hindrance::NoFoothold { leg, why } => format!("no foothold for {:?} ({})", name(leg), why.words()),
        Hindrance::NoClearPose { leg } => format!("{:?} has no clear pose", name(leg)),
        Hindrance::Stretched { leg } => format!("waiting for {:?} to step", name(leg)),
        Hindrance::Narrow => "its legs are drawn in to pass a gap".to_owned(),
        Hindrance::Drop => "no ground ahead".to_owned(),
        Hindrance::Wall(wall) => match wall.and_then(|wall| scene.def.colliders.get(wall.0)) {
            Some(wall) => format!("{:?} is in the way", scene.name(wall.object)),
            None => "its body is up against something".to_owned(),
        },
    };
    match report.status {
        WalkerStatus::Standing => "Standing".to_owned(),
        WalkerStatus::Walking => "Walking".to_owned(),
        WalkerStatus::Airborne => "In the air".to_owned(),
        WalkerStatus::Slowed(hindrance) => format!("Slowed: {}", why(hindrance)),
        WalkerStatus::Stopped(hindrance) => {
            let advice = advice(hindrance, report.remedy).map_or(String::new(), |it| format!("; {it}"));
            format!("Stopped: {}{advice}", why(hindrance))
        }
    }
}

/// A setting that covers a measured length, in whole centimetres.
pub(crate) fn needed(metres: f32) -> f32 {
    (metres * 105.0).ceil() / 100.0
}

fn advice(hindrance: Hindrance, remedy: Option<Remedy>) -> Option<String> {
    let plain = match (remedy, hindrance) {
        (Some(Remedy::Step(rise)), _) => {
            return Some(format!("raise its character's step to {} m", needed(rise)));
        }
        (Some(Remedy::Snap(fall)), _) => {
            return Some(format!("raise its character's snap to {} m", needed(fall)));
        }
        (Some(Remedy::SlopeLimit(slope)), _) => {
            return Some(format!("raise its character's slope limit to {}°", (slope + 0.5).ceil()));
        }
        (Some(Remedy::Shape), _) => "make its character's shape smaller",
        (None, Hindrance::NoFoothold { why, .. }) => match why {
            Verdict::TooSteep => "raise its character's slope limit",
            Verdict::OutOfReach => "lower its ride height",
            Verdict::NoWay => "raise its step height",
            _ => "raise its search or its step length",
        },
        (None, Hindrance::NoClearPose { .. }) => "lower that limb's radius, or raise the ride height",
        (None, Hindrance::Stretched { .. }) => "lower its step length",
        (None, Hindrance::Narrow | Hindrance::Drop | Hindrance::Wall(_)) => return None,
    };
    Some(plain.to_owned())
}
