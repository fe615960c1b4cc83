//! Places that can be entered but not left: the dead ends of the graph, once every way out has failed.

use std::collections::HashSet;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3Swizzles};

use super::blocker::Blocker;
use super::cluster::{clusters, flood, midmost, thinned};
use super::explore::Explorer;
use super::finding::FindingDraft;
use super::graph::Node;
use super::level::AuditLevel;
use super::outing::Outing;
use super::pilot::{Pilot, foothold};
use super::places::{Address, PlaceId, Places};
use super::replay::Witness;
use super::walkers;
use crate::geometry::Bounds;
use crate::parts::FindingKind;

/// A way out of a dead end is tried in `DIRECTIONS` directions, from up to `MOST_TRIED` of its places.
const DIRECTIONS: u32 = 16;
const MOST_TRIED: usize = 120;
/// A random walker then roams for `ROAMING` seconds from each place, and `LEAST_ROAMING` in all at least.
const ROAMING: f32 = 3.0;
const LEAST_ROAMING: f32 = 60.0;
/// Dead ends within this many of the smallest tiles of each other are one trap.
const LINK: f32 = 3.0;

/// Tries harder to leave each dead end.
pub(crate) fn confirm(explorer: &mut Explorer) {
    let mut tried = HashSet::new();
    loop {
        let ends = dead_ends(explorer);
        let mut jobs = Vec::new();
        for end in ends.iter().filter(|end| tried.insert((end[0], end.len().ilog2()))) {
            // A way out starts at a wall or an edge, where a place has fewer exits.
            let (mut from, places) = (end.clone(), &explorer.places);
            from.sort_by_key(|&place| places[place].exits.len() == 4);
            let rim = from.iter().filter(|&&place| places[place].exits.len() != 4).count();
            let step = rim.div_ceil(MOST_TRIED).max(1);
            let seconds = ROAMING.max(LEAST_ROAMING / end.len() as f32);
            for place in from.into_iter().step_by(step).take(MOST_TRIED) {
                jobs.push((explorer.origin(explorer.graph.at(place)[0]), seconds));
            }
        }
        if jobs.is_empty() || explorer.progress.is_cancelled() {
            return;
        }
        explorer.send(&jobs, |pilot, outing, &seconds| {
            jump_every_way(pilot, outing);
            walkers::roam(pilot, outing, outing.from.0 as u64, pilot.level.ticks(seconds));
        });
        explorer.spread();
    }
}

fn jump_every_way(pilot: &mut Pilot, outing: &mut Outing) {
    for turn in 0..DIRECTIONS {
        let direction = Vec2::from_angle(turn as f32 * TAU / DIRECTIONS as f32);
        for pace in [1.0, 0.3] {
            let mut attempt = outing.set_off();
            let end = pilot.jump(&mut attempt, direction * pace);
            outing.end(pilot.level, &attempt, end);
        }
    }
}

/// The graph's strongly connected components that have no way out, each sorted.
pub(crate) fn dead_ends(explorer: &Explorer) -> Vec<Vec<PlaceId>> {
    let (graph, places) = (&explorer.graph, &explorer.places);
    let mut entries = vec![Vec::new(); places.len()];
    for place in places.ids() {
        places[place].exits.iter().for_each(|exit| entries[exit.to.0].push(place.0));
    }
    let backward = |place: usize| entries[place].iter().copied();

    // A place is free if it leads to the start, a goal, what was not explored, or a fall, which is reported as a leak.
    let is_end = |node: &&Node| node.is_frontier || node.edges.iter().any(|edge| edge.finishes.is_some());
    let ways_out = (explorer.escapes.iter().map(|escape| escape.from))
        .chain(graph.nodes.iter().filter(is_end).map(|node| node.place))
        .chain(places.ids().filter(|&place| !places[place].is_reached))
        .chain([PlaceId::START]);
    let mut free = vec![false; places.len()];
    ways_out.for_each(|place| _ = flood(place.0, &mut free, backward));

    // Backward floods are seeded in order, so no seed leads to an earlier seed. The last seed is therefore in
    // a dead end, and so is each earlier seed that leads to no later one.
    let mut seen = free.clone();
    let seeds: Vec<_> = (0..places.len()).filter(|&it| !flood(it, &mut seen, backward).is_empty()).collect();
    let mut members = vec![false; places.len()];
    let forward = |place: usize| places[PlaceId(place)].exits.iter().map(|exit| exit.to.0);
    let ends = seeds.into_iter().rev().filter(|&seed| !flood(seed, &mut free, backward).is_empty());
    let mut ends: Vec<Vec<_>> =
        ends.map(|seed| flood(seed, &mut members, forward).into_iter().map(PlaceId).collect()).collect();
    ends.iter_mut().for_each(|end| end.sort_unstable());
    ends.sort_unstable();
    ends
}

pub(crate) fn find(level: &AuditLevel, places: &Places, ends: &[Vec<PlaceId>]) -> Vec<FindingDraft> {
    let feet = |place: PlaceId| places[place].feet();
    // Dead ends are merged whole, as the places of one wide dead end may be too far apart to cluster.
    let mut group_of: Vec<_> = (0..ends.len()).collect();
    let tagged: Vec<_> =
        ends.iter().enumerate().flat_map(|(end, members)| members.iter().map(move |&it| (end, it))).collect();
    for cluster in clusters(&tagged, level.tiles.finest * LINK, |it| feet(it.1)) {
        let joined: HashSet<_> = cluster.iter().map(|it| group_of[it.0]).collect();
        let first = group_of[cluster[0].0];
        group_of.iter_mut().filter(|group| joined.contains(group)).for_each(|group| *group = first);
    }
    let trap = |group: usize| {
        let mut members: Vec<_> = tagged.iter().filter(|it| group_of[it.0] == group).map(|it| it.1).collect();
        members.sort_unstable();
        draft(level, places, &members)
    };
    (0..ends.len()).filter_map(trap).collect()
}

fn draft(level: &AuditLevel, places: &Places, members: &[PlaceId]) -> Option<FindingDraft> {
    let feet = |place: PlaceId| places[place].feet();
    let is_member = |place: PlaceId| members.binary_search(&place).is_ok();
    let entry = *members.first()?;
    let outside = places.lineage(entry).find(|&place| !is_member(place))?;

    // The take ends with two jumps back toward the place that the character came from.
    let (pilot, mut attempt) = (&mut Pilot::new(level), places[entry].set_off(&places[entry].arrangement));
    for pace in [1.0, 0.4] {
        let back = (feet(outside) - attempt.feet()).xz().normalize_or(Vec2::X);
        pilot.jump(&mut attempt, back * pace);
    }
    if places.find(&Address::of(level, &attempt)).is_some_and(|place| !is_member(place)) {
        return None;
    }

    let points = thinned(members.iter().map(|&place| feet(place)), level.tiles.finest * 0.5, |&point| point);
    let floor = Bounds::of(points.iter().copied());
    let enters =
        |place: &PlaceId| !is_member(*place) && places[*place].exits.iter().any(|it| is_member(it.to));
    let heights = places.ids().filter(enters).map(|place| foothold(&places[place].state).y);
    let rim = heights.filter(|&height| height > floor.max.y + level.climb).reduce(f32::min);
    let area: f32 = members.iter().map(|&place| level.tiles.area(places[place].tile())).sum();
    let text = match rim.map(|rim| rim - floor.min.y) {
        Some(depth) => format!("Drops {depth:.1} m into {area:.1} m² that it cannot get out of"),
        None => format!("Gets into {area:.1} m² that it cannot get out of"),
    };
    Some(FindingDraft {
        kind: FindingKind::Trap,
        position: feet(midmost(members, feet)),
        text,
        points,
        stray: None,
        blocker: Some(Blocker::Fill {
            top: rim.unwrap_or(floor.max.y + level.height),
            overlap: level.radius * 1.5 + level.tiles.finest,
        }),
        witness: Witness::new(entry, &attempt.arrangement, attempt.inputs, feet(entry)),
    })
}
