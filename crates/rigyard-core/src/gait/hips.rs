//! Keeps the hips off walls. They may lie outside the character's shape, and no limb can move its root.

use glam::Vec3;

use super::graze::Graze;
use super::ground::Ground;
use super::math::level;
use super::report::Hindrance;
use super::state::GaitState;
use crate::collision::Placed;
use crate::def::{ColliderIndex, WalkerDef};

/// As shares of a leg's reach: the gap that a hip keeps beyond the leg's girth, and how much farther it feels.
const GAP: f32 = 0.04;
const FEEL: f32 = 0.15;

impl GaitState {
    pub(super) fn feel_hips(&mut self, def: &WalkerDef, ground: &Ground) {
        let world = &ground.world.cooked().def;
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs).filter(|(_, leg)| leg.avoids) {
            let (hip, keep) = (self.pose.transform_point(foot.hip), leg.bulk + leg.reach * GAP);
            let range = keep + leg.reach * FEEL;
            foot.graze = ground.world.closest(&Placed::point(hip), range, &ground.filter).and_then(|hit| {
                let normal = level(hit.normal).try_normalize().filter(|_| hit.normal.y.abs() < 0.5)?;
                // A stair is no wall: the body will rise over it.
                let above = Placed::point(hit.point + Vec3::Y * def.character.step);
                ground.world.closest(&above, keep, &ground.filter)?;
                let (hip, room) = (level(hip - self.body.translation), (hit.distance - keep).max(0.0));
                let is_loose = world.is_dynamic(world.colliders[hit.collider.0].mount.body);
                (!is_loose).then_some(Graze { hip, normal, room, collider: hit.collider })
            });
        }
    }

    /// A velocity that slides along the walls by the hips, and makes room for a turn. With it comes the
    /// share of that motion which is left where walls hem it in.
    pub(super) fn fend_off(&self, mut velocity: Vec3, spin: f32) -> (Vec3, Option<(f32, Hindrance)>) {
        let grazes = || self.feet.iter().filter_map(|foot| foot.graze);
        for graze in grazes().chain(grazes()).chain(grazes()) {
            let (closing, most) = graze.closing(velocity, spin);
            velocity += graze.normal * (closing - most).max(0.0);
        }
        let share = |graze: Graze| {
            let (closing, most) = graze.closing(velocity, spin);
            (closing > most + 1e-3).then(|| (most / closing, Hindrance::Wall(Some(graze.collider))))
        };
        (velocity, grazes().filter_map(share).min_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// Any wall that a hip is up against.
    pub(super) fn grazed(&self) -> Option<ColliderIndex> {
        self.feet.iter().find_map(|foot| foot.graze).map(|graze| graze.collider)
    }
}
