//! What a walker is doing, in words.

use crate::physics::gait::{Hindrance, WalkerDef, WalkerStatus};
use crate::sim::Scene;

pub fn describe(scene: &Scene, walker: &WalkerDef, status: WalkerStatus) -> String {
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
    match status {
        WalkerStatus::Standing => "Standing".to_owned(),
        WalkerStatus::Walking => "Walking".to_owned(),
        WalkerStatus::Airborne => "In the air".to_owned(),
        WalkerStatus::Slowed(hindrance) => format!("Slowed: {}", why(hindrance)),
        WalkerStatus::Stopped(hindrance) => format!("Stopped: {}", why(hindrance)),
    }
}
