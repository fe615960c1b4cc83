//! Keeps the hips off walls, by projecting the velocity. Hips may lie outside the character's shape, and no
//! limb can move its own root.

use glam::Vec3;

use super::ground::Ground;
use super::hip_contact::HipContact;
use super::math::horizontal;
use super::report::Hindrance;
use super::state::GaitState;
use crate::collision::Placed;
use crate::def::{ColliderIndex, WalkerDef};

/// The gap that a hip keeps beyond the leg's padded radius, as a fraction of the leg's reach.
const HIP_GAP: f32 = 0.04;
/// How far beyond that gap walls are found, as a fraction of the leg's reach.
const PROBE_RANGE: f32 = 0.15;

impl GaitState {
    pub(super) fn find_hip_contacts(&mut self, def: &WalkerDef, ground: &Ground) {
        let world = &ground.world.cooked().def;
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs).filter(|(_, leg)| leg.avoids) {
            let (hip, min_distance) =
                (self.world_from_body.transform_point(foot.hip), leg.max_padded_radius + leg.reach * HIP_GAP);
            let range = min_distance + leg.reach * PROBE_RANGE;
            foot.hip_contact =
                ground.world.closest(&Placed::point(hip), range, &ground.filter).and_then(|hit| {
                    let normal =
                        horizontal(hit.normal).try_normalize().filter(|_| hit.normal.y.abs() < 0.5)?;
                    // A stair is not a wall: the body will rise over it.
                    let above = Placed::point(hit.point + Vec3::Y * def.character.step);
                    ground.world.closest(&above, min_distance, &ground.filter)?;
                    let (hip, distance) = (
                        horizontal(hip - self.character_pose.translation),
                        (hit.distance - min_distance).max(0.0),
                    );
                    let is_dynamic = world.is_dynamic(world.colliders[hit.collider.0].mount.body);
                    (!is_dynamic).then_some(HipContact { hip, normal, distance, collider: hit.collider })
                });
        }
    }

    /// Adjusts a velocity to slide along the walls at the hips and to make room for a turn. Where walls still
    /// hem the walker in, also returns the fraction of the motion that is allowed.
    pub(super) fn slide_along_walls(
        &self,
        mut velocity: Vec3,
        yaw_rate: f32,
    ) -> (Vec3, Option<(f32, Hindrance)>) {
        let contacts = || self.feet.iter().filter_map(|foot| foot.hip_contact);
        for contact in contacts().chain(contacts()).chain(contacts()) {
            let (closing, max_closing) = contact.closing_speeds(velocity, yaw_rate);
            velocity += contact.normal * (closing - max_closing).max(0.0);
        }
        let fraction = |contact: HipContact| {
            let (closing, max_closing) = contact.closing_speeds(velocity, yaw_rate);
            (closing > max_closing + 1e-3)
                .then(|| (max_closing / closing, Hindrance::Wall(Some(contact.collider))))
        };
        (velocity, contacts().filter_map(fraction).min_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// Any one wall that a hip is near.
    pub(super) fn hip_wall(&self) -> Option<ColliderIndex> {
        self.feet.iter().find_map(|foot| foot.hip_contact).map(|contact| contact.collider)
    }
}
