//! What an audit did not cover, or only coarsely, in sentences.

use super::explore::{Explorer, MOST_NODES, MOST_PLACES};
use super::places::PlaceId;
use super::situations::MOST_STATES;
use super::subject::MOST_MECHANISMS;
use crate::parts::{Condition, Happening, ObjectId};
use crate::physics::RuleDef;
use crate::wording::counted;

/// The report says that ground was only crossed where its tiles are wider than this many metres.
const COARSE: f32 = 10.0;

pub(crate) fn list(explorer: &Explorer) -> Vec<String> {
    let (level, places) = (explorer.level, &explorer.places);
    let (tiles, subject, mut said) = (&level.tiles, level.subject, Vec::new());
    let start = places[PlaceId::START].feet();
    if let Some(nearest) =
        explorer.frontier.iter().map(|&place| places[place].feet().distance(start)).reduce(f32::min)
    {
        said.push(format!(
            "Exploring stopped at {MOST_PLACES} places. Floor from {nearest:.0} m away was not covered; \
             audit again from a start there."
        ));
    }
    let coarse = || places.ids().map(|id| places[id].tile()).filter(|it| tiles.side(it.rank) > COARSE);
    if let Some(widest) = coarse().map(|tile| tile.rank).max() {
        said.push(format!(
            "{:.0} m² of smooth, open ground was only crossed, on lines up to {:.0} m apart.",
            coarse().map(|tile| tiles.area(tile)).sum::<f32>(),
            tiles.side(widest)
        ));
    }
    if !explorer.passed_over.is_empty() {
        let longest = tiles.edges.iter().map(|edge| edge.ends[0].distance(edge.ends[1])).fold(0.0, f32::max);
        said.push(format!(
            "Straight edges of up to {longest:.0} m were tried only at their ends and middles, and where something else \
             is near. The ground beside the rest of them was not covered."
        ));
    }
    if explorer.has_too_many_states {
        said.push(format!(
            "The logic has more states than are explored ({MOST_STATES}, or {MOST_NODES} places in all of them). What the \
             rest lead to was not covered, and there may be dead ends among them."
        ));
    }
    if subject.frozen_mechanisms > 0 {
        let count = counted(subject.frozen_mechanisms, "lift, door or key", "lifts, doors and keys");
        said.push(format!("Past the first {MOST_MECHANISMS}, {count} stood where they start."));
    }
    if level.machinery.ignored_sensors > 0 {
        said.push(format!(
            "{} set nothing off, as there are too many.",
            counted(level.machinery.ignored_sensors, "trigger", "triggers")
        ));
    }
    let mut unheard: Vec<_> =
        subject.def.rules.iter().filter(|rule| !is_understood(explorer, rule)).map(|it| it.object).collect();
    unheard.dedup();
    if let Some(&first) = unheard.first() {
        let more =
            if unheard.len() > 1 { format!(" and of {} more", unheard.len() - 1) } else { String::new() };
        let name = level.scene.name(first);
        said.push(format!(
            "Rules of {name:?}{more} wait for more than where the character goes, so they act only in takes."
        ));
    }
    if subject.loose_bodies > 0 {
        said.push("Dynamic bodies were left out.".into());
    }
    if subject.has_spawns {
        said.push("Spawned copies were left out.".into());
    }
    said
}

/// Whether all that a rule waits for is about flags, mechanisms, and the sensors that the character sets off.
fn is_understood(explorer: &Explorer, RuleDef { object, rule, .. }: &RuleDef) -> bool {
    let (machinery, player) = (&explorer.level.machinery, explorer.level.subject.player);
    let is_mechanism = |object: ObjectId| machinery.mechanisms.iter().any(|it| it.object == object);
    let is_known = |object: ObjectId| {
        object == player || is_mechanism(object) || machinery.sensors.iter().any(|it| it.object == object)
    };
    let is_heard = |object: ObjectId, when: &Happening| match when.clone().other_mut() {
        Some(other) => is_known(object) && other.is_none_or(is_known),
        None => !when.has_subject() || is_mechanism(object),
    };
    is_heard(*object, &rule.when)
        && rule.only_if.iter().all(|Condition { object, when }| is_heard(*object, when))
}
