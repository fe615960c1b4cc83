//! Guesses why some bodies went wrong, from what is around them.

use super::surroundings::{Neighbour, Step};
use crate::BodyIndex;
use crate::rigid::incident::Cause;

/// A body this many times heavier than another can crush or stretch it.
const HEAVY: f32 = 100.0;
/// Two bodies that have been this many metres inside each other since the last tick are stuck.
const DEEP: f32 = 0.01;

/// `bodies` are dynamic, and joined or in touch.
pub(super) fn of(step: Step, bodies: &[BodyIndex]) -> Option<Cause> {
    let touching = || bodies.iter().flat_map(|&body| step.touching(body).map(move |other| (body, other)));
    let neighbours = || {
        let joined = bodies.iter().flat_map(|&body| step.joined(body));
        joined.chain(touching().filter_map(|(_, other)| other.body))
    };
    let unstoppable = || neighbours().find(|&other| step.is_unstoppable(other));
    let mass = |body: &BodyIndex| step.world.cooked().mass(*body);
    let weight = || {
        let lightest = bodies.iter().map(mass).fold(f32::MAX, f32::min);
        let dynamic = neighbours().chain(bodies.iter().copied()).filter(|&other| step.is_dynamic(other));
        dynamic.max_by(|a, b| mass(a).total_cmp(&mass(b))).filter(|heavy| mass(heavy) > lightest * HEAVY)
    };
    let overlap = || {
        let is_deep =
            |other: &Neighbour| other.pair.find_deepest_contact().is_some_and(|(_, it)| it.dist < -DEEP);
        let (body, other) = touching().find(|(_, other)| is_deep(other))?;
        let def = &step.world.cooked().def;
        Some(Cause::Overlap([step.object(body), def.owner(&def.colliders[other.collider.0])]))
    };
    unstoppable()
        .map(|body| Cause::Unstoppable(step.object(body)))
        .or_else(|| weight().map(|body| Cause::Weight(step.object(body))))
        .or_else(overlap)
}
