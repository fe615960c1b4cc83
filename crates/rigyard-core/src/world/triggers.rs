//! What is inside each trigger.

use glam::Vec3;

use super::events::Pairs;
use crate::collision::Placed;
use crate::{ColliderIndex, CollisionWorld, Filter};

/// Notes the pair of a trigger's object and each occupant. Whatever passed clean through the trigger in this
/// tick counts as inside for this one tick, so it enters now and exits next.
pub(super) fn note_occupants(world: &CollisionWorld, trigger: ColliderIndex, inside: &mut Pairs) {
    if !world.is_present(trigger) {
        return;
    }
    let (def, body, swept) = (&world.cooked().def, world.body_of(trigger), world.swept_bounds(trigger));
    let filter = Filter { layers: world.meets(world.layer(trigger)), except: body, ..Filter::SOLID };
    let mut test = |other: ColliderIndex| {
        if !world.passes(&filter, other) {
            return;
        }
        let pair = (def.colliders[trigger.0].object, def.owner(&def.colliders[other.0]));
        let (volume, visitor) = (world.placed(trigger), world.placed(other));
        let has_crossed = || passed_through(&volume, &visitor, travel(world, other) - travel(world, trigger));
        if volume.touches(&visitor) || (!inside.contains(pair) && has_crossed()) {
            inside.note(pair);
        }
    };
    world.visit_moving_candidates(swept, filter.layers, |other| {
        if world.swept_bounds(other).overlaps(swept) {
            test(other);
        }
    });
    // What is fixed can only enter a trigger that moves.
    if body.is_some() {
        world.visit_fixed_near(swept, test);
    }
}

/// How far a collider has gone in this tick.
fn travel(world: &CollisionWorld, collider: ColliderIndex) -> Vec3 {
    let start = |body| (world.start(body) * world.cooked().locals[collider.0]).translation;
    world.body_of(collider).map_or(Vec3::ZERO, |body| world.pose(collider).translation - start(body))
}

fn passed_through(volume: &Placed, visitor: &Placed, travel: Vec3) -> bool {
    let (backward, length) = (-travel).normalize_and_length();
    length > 0.0 && visitor.cast(volume, backward, length).is_some()
}
