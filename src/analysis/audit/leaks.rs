//! Where the character gets out of the level.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::blocker::Blocker;
use super::cluster::{clusters, flood, thinned};
use super::finding::{FindingDraft, extent};
use super::level::AuditLevel;
use super::machinery::Arrangement;
use super::math::{lifted, ray};
use super::pilot::{Attempt, InputLog, Pilot, each_tick};
use super::places::{PlaceId, Places};
use super::replay::Witness;
use super::tiles::NEAR;
use crate::geometry::Bounds;
use crate::parts::FindingKind;
use std::sync::Arc;

/// Escapes within this many of the smallest tiles of each other are one leak.
const LINK: f32 = 3.5;
/// Scales positions for clustering, so that an edge that climbs over a crate or a wall is still one leak.
const FLATTENED: Vec3 = Vec3::new(1.0, 0.35, 1.0);
/// A leak is a hole if its escapes head toward its middle with a mean cosine over `INWARD`, and it is no more
/// than `WIDEST_HOLE` tiles across.
const INWARD: f32 = 0.3;
const WIDEST_HOLE: f32 = 25.0;
/// A leak up to this many tiles across is placed at its middle, and a longer one where it was first met.
const SMALL: f32 = 7.0;

/// An attempt that ended below the level.
pub(crate) struct Escape {
    pub from: PlaceId,
    inputs: InputLog,
    arrangement: Arc<Arrangement>,
    /// The last point of floor that the character stood on or passed over.
    pub at: Vec3,
    /// The height of the character's feet over `at`.
    rise: f32,
    /// The horizontal direction in which the character left `at`.
    ahead: Vec3,
    crossed: Option<Vec3>,
}

impl Escape {
    pub(crate) fn of(level: &AuditLevel, from: PlaceId, attempt: &Attempt) -> Self {
        let over_floor = |(tick, &feet): (usize, &Vec3)| {
            let above = feet.y + level.radius >= level.bounds.min.y;
            let floor = above.then(|| level.floor_under(feet + Vec3::Y * level.radius, f32::MAX))??;
            Some((tick, feet.with_y(floor)))
        };
        let (tick, at) =
            attempt.flight.iter().enumerate().rev().find_map(over_floor).unwrap_or((0, attempt.foothold));
        let later = attempt.flight[(tick + 3).min(attempt.flight.len() - 1)];
        let ahead = (later - at).with_y(0.0).normalize_or_zero();
        Self {
            from,
            inputs: attempt.inputs.clone(),
            arrangement: attempt.arrangement.clone(),
            at,
            rise: attempt.flight[tick].y - at.y,
            ahead,
            crossed: attempt.crossed,
        }
    }
}

struct Sighting<'a> {
    at: Vec3,
    through_wall: bool,
    /// `None` where the character passed through a wall without falling out, and between two falls from a long edge.
    escape: Option<&'a Escape>,
}

pub(crate) fn find<'a>(level: &AuditLevel, places: &Places, escapes: &'a [Escape]) -> Vec<FindingDraft> {
    // A fall from behind a wall that has no collider is blamed on that wall.
    let mut inside = vec![false; places.len()];
    let open =
        |place| places[PlaceId(place)].exits.iter().filter(|it| it.crossed.is_none()).map(|it| it.to.0);
    flood(PlaceId::START.0, &mut inside, open);
    let sighting = |escape: &'a Escape| {
        let Escape { from, at, crossed, .. } = *escape;
        let behind = places.lineage(from).take_while(|place| !inside[place.0]).last();
        let wall = behind.and_then(|place| places[place].crossed).or(crossed);
        Sighting { at: wall.unwrap_or(at), through_wall: wall.is_some(), escape: Some(escape) }
    };
    let exits = places.ids().filter(|place| inside[place.0]).flat_map(|place| &places[place].exits);
    let breaches = exits.filter(|exit| !inside[exit.to.0]).filter_map(|exit| exit.crossed);
    let breaches = breaches.map(|at| Sighting { at, through_wall: true, escape: None });
    let finest = level.tiles.finest;
    let mut sightings = thinned(escapes.iter().map(sighting).chain(breaches), finest * 0.5, |it| it.at);
    let between = along_long_edges(level, &sightings);
    sightings.extend(between.into_iter().map(|at| Sighting { at, through_wall: false, escape: None }));
    clusters(&sightings, finest * LINK, |it| it.at * FLATTENED)
        .iter()
        .filter_map(|it| draft(level, places, it))
        .collect()
}

/// A long edge is tried only in places. Gives points along it between two falls, where nothing else is near.
fn along_long_edges(level: &AuditLevel, sightings: &[Sighting]) -> Vec<Vec3> {
    let (tiles, mut points) = (&level.tiles, Vec::new());
    for edge in tiles.edges.iter().filter(|edge| edge.is_long() && edge.off_floor.is_some()) {
        let (origin, along) = (edge.ends[0], (edge.ends[1] - edge.ends[0]).normalize());
        let on_edge = sightings
            .iter()
            .filter(|it| (it.at - origin).reject_from_normalized(along).length() < tiles.finest * 2.0);
        let mut falls: Vec<_> = on_edge.map(|it| (it.at - origin).dot(along)).collect();
        falls.sort_by(f32::total_cmp);
        for pair in falls.windows(2) {
            let count = ((pair[1] - pair[0]) / (tiles.finest * LINK * 0.8)).ceil();
            let between = (1..count as u32).map(|nth| pair[0] + (pair[1] - pair[0]) * nth as f32 / count);
            let is_plain = |at: f32| tiles.is_plain(tiles.of_rank(0, (origin + along * at).xz()));
            let is_untried = |at: f32| (at - pair[0]).min(pair[1] - at) < NEAR || is_plain(at);
            if between.clone().any(is_plain) && between.clone().all(is_untried) {
                points.extend(between.map(|at| origin + along * at));
            }
        }
    }
    points
}

/// Whether there are walls on two opposite sides of a leak.
fn is_flanked(level: &AuditLevel, middle: Vec3, points: &[Vec3]) -> bool {
    let (eye, reach) = (middle + level.character.centre(), extent(points) * 0.5 + level.radius * 3.0);
    let is_shut = |way: Vec2| ray(&level.solid, eye, lifted(way, 0.0), reach).is_some();
    // Seen from a threshold the two jambs are not quite opposite, so walls 120° apart count.
    let ways = (0..24).map(|turn| Vec2::from_angle(turn as f32 * TAU / 24.0));
    let shut: Vec<_> = ways.filter(|&way| is_shut(way)).collect();
    shut.iter().any(|one| shut.iter().any(|other| one.dot(*other) < -0.5))
}

fn draft(level: &AuditLevel, places: &Places, sightings: &[&Sighting]) -> Option<FindingDraft> {
    let (first, escape) = sightings.iter().find_map(|it| Some((it, it.escape?)))?;
    let points: Vec<_> = sightings.iter().map(|it| it.at).collect();
    let (bounds, finest) = (Bounds::of(points.iter().copied()), level.tiles.finest);
    let (middle, across) = (bounds.centre(), extent(&points));
    let falls = || sightings.iter().filter(|it| !it.through_wall).filter_map(|it| it.escape);
    let inward = falls().map(|it| it.ahead.xz().dot((middle - it.at).xz().normalize_or_zero())).sum::<f32>();
    let spread = falls().map(|it| it.ahead).sum::<Vec3>().length();
    let count = sightings.len() as f32;
    let is_hole = inward > count * INWARD && spread < count * 0.7 && across <= finest * WIDEST_HOLE;

    let width = (across + level.radius).max(2.0 * level.radius);
    let text = match (is_hole, first.through_wall) {
        (true, _) => {
            format!("Falls out through a hole in the floor, {:.1} m across", bounds.size().max_element())
        }
        (_, true) => "Walks through something that is drawn but has no collider, and falls out".to_owned(),
        _ if across <= finest * SMALL && is_flanked(level, middle, &points) => {
            format!("Gets out through an opening about {width:.1} m wide")
        }
        _ => format!("Falls out over an open edge that spans {:.0} m", bounds.size().max_element().max(1.0)),
    };
    let passed =
        sightings.iter().filter(|it| !it.through_wall).filter_map(|it| Some(it.at.y + it.escape?.rise));
    let highest = passed.fold(bounds.max.y + level.jump_height, f32::max);
    let blocker = match is_hole {
        true => Blocker::Lid { overlap: finest },
        false => Blocker::Wall { top: highest + level.height, facing: escape.ahead, spacing: finest },
    };
    let (pilot, mut attempt) = (&mut Pilot::new(level), places[escape.from].set_off(&escape.arrangement));
    pilot.follow(&mut attempt, each_tick(&escape.inputs));
    pilot.fall_out(&mut attempt);
    let rise = if first.through_wall { 0.0 } else { escape.rise };
    Some(FindingDraft {
        kind: FindingKind::Leak,
        position: if is_hole || across <= finest * SMALL { middle } else { first.at },
        text,
        points,
        stray: None,
        blocker: Some(blocker),
        witness: Witness::new(escape.from, &escape.arrangement, attempt.inputs, first.at + Vec3::Y * rise),
    })
}
