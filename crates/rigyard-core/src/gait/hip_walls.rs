//! Keeps the hips off walls. They may lie outside the character's shape, and no limb can move its root.

use glam::Vec3;

use super::ground::Ground;
use super::hip_contact::HipContact;
use super::math::horizontal;
use super::report::Hindrance;
use super::state::GaitState;
use crate::collision::Placed;
use crate::def::{ColliderIndex, WalkerDef};

/// As shares of a leg's reach: the gap that a hip keeps beyond the leg's girth, and how much farther it feels.
const HIP_GAP: f32 = 0.04;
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
                    // A stair is no wall: the body will rise over it.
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

    /// A velocity that slides along the walls by the hips, and makes room for a turn. With it comes the
    /// share of that motion which is left where walls hem it in.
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

    /// Any wall that a hip is up against.
    pub(super) fn hip_wall(&self) -> Option<ColliderIndex> {
        self.feet.iter().find_map(|foot| foot.hip_contact).map(|contact| contact.collider)
    }
}
