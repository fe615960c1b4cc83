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
    let moving =
        world.moving_candidates(swept, filter.layers).filter(|&it| world.swept_bounds(it).overlaps(swept));
    // What is fixed can only enter a trigger that moves.
    let fixed = body.map(|_| world.fixed_near(swept)).into_iter().flatten();
    for other in moving.chain(fixed).filter(|&other| world.passes(&filter, other)) {
        let pair = (def.colliders[trigger.0].object, def.owner(&def.colliders[other.0]));
        let (volume, visitor) = (world.placed(trigger), world.placed(other));
        let has_crossed = || passed_through(&volume, &visitor, travel(world, other) - travel(world, trigger));
        if volume.touches(&visitor) || (!inside.contains(pair) && has_crossed()) {
            inside.note(pair);
        }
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
