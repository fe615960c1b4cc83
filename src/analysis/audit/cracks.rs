//! Gaps in the floor that the character strides over and small things fall through.
//!
//! The mover cannot find such gaps, so every floor edge that the character gets near is examined with rays.

use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::blocker::Blocker;
use super::cluster::{Nearby, clusters, midmost, thinned};
use super::finding::{FindingDraft, extent};
use super::leaks::Escape;
use super::level::AuditLevel;
use super::math::ray;
use super::pilot::Pilot;
use super::places::{PlaceId, Places, ReachableSpace};
use super::replay::{Marble, Witness};
use crate::geometry::Bounds;
use crate::parts::FindingKind;
use crate::physics::Filter;
use crate::physics::collision::Placed;

/// The distance between samples along an edge, as a share of the smallest tile.
const SPACING: f32 = 0.5;
/// Rays start this many metres above the floor.
const HOVER: f32 = 0.03;
/// Gaps within this many of the smallest tiles of each other are one crack.
const LINK: f32 = 3.5;

struct FloorGap {
    /// The middle of the gap, level with the floor.
    at: Vec3,
    across: Vec3,
    width: f32,
    seen_from: PlaceId,
    is_bottomless: bool,
}

pub(crate) fn find(
    level: &AuditLevel,
    places: &Places,
    reach: &ReachableSpace,
    escapes: &[Escape],
    least: f32,
) -> Vec<FindingDraft> {
    let finest = level.tiles.finest;
    // The narrow end of a hole is reported with that leak, and not again as a crack.
    let leaks = Nearby::new(escapes.iter().map(|escape| escape.at), finest * 2.0);
    let on_edge = |edge: &super::tiles::Edge| {
        let mut points = Vec::new();
        let Some(away) = edge.off_floor else { return Vec::new() };
        sample(reach, edge.ends, finest * SPACING, &mut points);
        points.retain(|&point| leaks.to(point).next().is_none());
        points.into_iter().filter_map(|point| gap(level, places, reach, point, away, least)).collect()
    };
    let gaps: Vec<_> = level.tiles.edges.par_iter().flat_map_iter(on_edge).collect();
    let gaps = thinned(gaps, finest * SPACING * 0.5, |gap| gap.at);
    // A notch in a balcony's edge is harmless: what drops through it could as well drop over the edge.
    let matters = |gaps: &&Vec<&FloorGap>| {
        let points: Vec<_> = gaps.iter().map(|gap| gap.at).collect();
        gaps.iter().any(|gap| gap.is_bottomless) || extent(&points) > finest
    };
    let cracks = clusters(&gaps, finest * LINK, |gap| gap.at);
    cracks.iter().filter(matters).map(|gaps| draft(level, places, gaps)).collect()
}

/// Points along the part of a line that is within reach.
fn sample(reach: &ReachableSpace, [from, to]: [Vec3; 2], spacing: f32, points: &mut Vec<Vec3>) {
    let middle = from.midpoint(to);
    if !reach.touches(Bounds::of([from, to])) {
        return;
    }
    if from.distance(to) <= spacing || middle == from || middle == to {
        return points.push(middle);
    }
    sample(reach, [from, middle], spacing, points);
    sample(reach, [middle, to], spacing, points);
}

fn gap(
    level: &AuditLevel,
    places: &Places,
    reach: &ReachableSpace,
    edge: Vec3,
    away: Vec3,
    least: f32,
) -> Option<FloorGap> {
    let (over, widest) = (edge + Vec3::Y * HOVER, level.radius * 2.0);
    let drop = |by: f32| {
        ray(&level.solid, over + away * by, Vec3::NEG_Y, level.height + HOVER).map(|it| it.distance)
    };
    // The far ray is just inside the least width, so that a crack of exactly that width counts.
    if drop(least * 0.1).is_some() || drop(least * 0.9).is_some() {
        return None;
    }
    // The far side is a wall, or more floor.
    let wall = ray(&level.solid, over, away, widest).map(|hit| hit.distance);
    let mut offsets = (1..=16).map(|count| wall.unwrap_or(widest) * (count as f32 - 0.01) / 16.0);
    let width = match offsets.find(|&by| drop(by).is_some()) {
        None => wall?,
        Some(by) => {
            let halve = |(open, shut): (f32, f32), _| match drop(open.midpoint(shut)) {
                Some(_) => (open, open.midpoint(shut)),
                None => (open.midpoint(shut), shut),
            };
            let shut = (0..10).fold((0.0, by), halve).1;
            drop(shut).filter(|&depth| depth <= HOVER + level.climb).map(|_| shut)?
        }
    };
    let at = edge + away * width * 0.5;
    // The floor under a hollow wall has edges too, so a gap counts only if a visited place can see it.
    let sees = |place: &PlaceId| {
        let feet = places[*place].feet();
        let eye = feet + Vec3::Y * level.radius;
        (feet.y - at.y).abs() <= level.climb * 0.5
            && ray(&level.solid, eye, at + Vec3::Y * HOVER - eye, 1.0).is_none()
    };
    let away_from = |place: &PlaceId| places[*place].feet().distance_squared(at);
    let seen_from = (reach.places_at(at).into_iter().filter(sees))
        .min_by(|a, b| away_from(a).total_cmp(&away_from(b)))
        .filter(|_| width >= least * 0.9)?;
    // Rays see only triangles, so a cast ball confirms the gap against the colliders and their margins.
    let ball = Placed { margin: least * 0.4, ..Placed::point(at + Vec3::Y * (HOVER + least * 0.4)) };
    let is_bottomless = ray(&level.solid, at, Vec3::NEG_Y, f32::MAX).is_none();
    let falls = level.world.cast(&ball, Vec3::NEG_Y, level.height, &Filter::SOLID).is_none();
    (falls && (is_bottomless || level.is_broad(edge, -away))).then_some(FloorGap {
        at,
        across: away,
        width,
        seen_from,
        is_bottomless,
    })
}

fn draft(level: &AuditLevel, places: &Places, gaps: &[&FloorGap]) -> FindingDraft {
    let points: Vec<_> = gaps.iter().map(|gap| gap.at).collect();
    let gap = midmost(gaps, |gap| gap.at);
    let (pilot, mut attempt) =
        (&mut Pilot::new(level), places[gap.seen_from].set_off(&places[gap.seen_from].arrangement));
    let (direction, ticks) = pilot.course(&attempt, gap.at.xz());
    pilot.hold(&mut attempt, direction, ticks);
    pilot.hold(&mut attempt, glam::Vec2::ZERO, level.ticks(0.5));

    let (length, spacing) = (extent(&points) + level.tiles.finest * SPACING, level.tiles.finest);
    let fall = if gap.is_bottomless { "out of the level" } else { "to the floor below" };
    let radius = (gap.width * 0.35).min(0.08);
    let marble = Some(Marble { at: gap.at + Vec3::Y * (radius + HOVER), radius });
    let width = gaps.iter().fold(0.0, |most, gap| gap.width.max(most));
    FindingDraft {
        kind: FindingKind::Crack,
        position: gap.at,
        text: format!(
            "Small things fall {fall} through a gap {:.0} cm wide, over {length:.1} m",
            gap.width * 100.0
        ),
        points,
        stray: None,
        blocker: Some(Blocker::Strip { width, facing: gap.across, spacing }),
        witness: Witness {
            marble,
            ..Witness::new(gap.seen_from, &attempt.arrangement, attempt.inputs, attempt.state.feet.as_vec3())
        },
    }
}
