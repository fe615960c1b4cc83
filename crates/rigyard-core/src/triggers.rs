//! What is inside each trigger.

use super::collision::Placed;
use super::events::Pairs;
use super::{BodyIndex, BodyState, ColliderIndex, CollisionWorld};
use crate::geometry::tree_of;

/// The pairs of a trigger's object and an occupant. Whatever passed clean through a trigger since
/// `before` counts as inside for this one tick, so it enters now and exits next.
pub(super) fn occupants(
    now: &CollisionWorld,
    before: &[BodyState],
    teleported: &[BodyIndex],
    were: &Pairs,
) -> Pairs {
    let cooked = now.cooked();
    if cooked.triggers.is_empty() {
        return Pairs::default();
    }
    let def = &cooked.def;
    let travel = |collider: ColliderIndex| match def.colliders[collider.0].mount.body {
        Some(body) if !teleported.contains(&body) => {
            now.pose(collider).translation - (before[body.0].pose * cooked.locals[collider.0]).translation
        }
        _ => glam::Vec3::ZERO,
    };
    let swept = |collider| {
        let (end, travel) = (now.bounds(collider), travel(collider));
        end.union(crate::geometry::Bounds { min: end.min - travel, max: end.max - travel })
    };
    let mut keys = Vec::new();
    let mut test = |trigger: ColliderIndex, other: ColliderIndex| {
        let (a, b) = (&def.colliders[trigger.0], &def.colliders[other.0]);
        let kin = a.mount.body.zip(b.mount.body).is_some_and(|(a, b)| def.same_actor(a, b));
        if b.trigger || kin || !def.layers_meet(now.layer(trigger), now.layer(other)) {
            return;
        }
        let key = Pairs::key(a.object, def.owner(b));
        let (volume, visitor) = (now.placed(trigger), now.placed(other));
        if volume.touches(&visitor)
            || (!were.contains(key) && passed_through(&volume, &visitor, travel(other) - travel(trigger)))
        {
            keys.push(key);
        }
    };

    let present = cooked.triggers.iter().copied().filter(|&trigger| now.is_present(trigger));
    let tree = tree_of(present.clone().map(|trigger| (trigger.0, swept(trigger))));
    for &other in cooked.carried.iter().filter(|&&other| now.is_present(other)) {
        tree.intersect_aabb(&swept(other).into())
            .for_each(|trigger| test(ColliderIndex(trigger as usize), other));
    }
    for trigger in present.filter(|trigger| def.colliders[trigger.0].mount.body.is_some()) {
        cooked
            .fixed_tree
            .intersect_aabb(&swept(trigger).into())
            .for_each(|other| test(trigger, ColliderIndex(other as usize)));
    }
    Pairs::new(keys)
}

fn passed_through(volume: &Placed, visitor: &Placed, travel: glam::Vec3) -> bool {
    let (backward, length) = (-travel).normalize_and_length();
    length > 0.0 && visitor.cast(volume, backward, length).is_some()
}
