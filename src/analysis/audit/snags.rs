//! What stops the character where the floor looks open.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::blocker::Blocker;
use super::cluster::{Nearby, clusters, midmost};
use super::finding::{FindingDraft, extent};
use super::level::{AuditLevel, is_seen};
use super::math::{lifted, ray};
use super::pilot::{Attempt, InputLog, Pilot};
use super::places::{PlaceId, Places};
use super::replay::Witness;
use crate::geometry::Bounds;
use crate::parts::{FindingKind, PartKind, PartRef};
use crate::physics::character::CharacterContact;
use crate::physics::{ColliderIndex, Filter};

/// How far over the step height a ledge, and a thin lip, still look like a step, in metres. Anything higher
/// looks like an obstacle.
const LEDGE_EXCESS: f32 = 0.06;
const LIP_EXCESS: f32 = 0.15;
/// Heights are measured to this many metres.
const GRAIN: f32 = 0.01;
/// A reported lip's height is refined by this many bisections, to within a millimetre.
const REFINEMENTS: u32 = 5;
/// An unseen collider is no snag if something is drawn within this many metres of it.
const EXPLAINED: f32 = 0.6;
/// Behind an unseen collider, reachable floor is looked for this many metres on.
const FAR_SIDE: f32 = 4.0;
/// The character pushes against an obstacle for this many seconds, to be sure that it is stopped.
const LEAN: f32 = 0.4;
/// Blocked walks within this many of the smallest tiles of each other are one snag.
const LINK: f32 = 3.5;

/// A walk that was stopped by something that looks passable.
pub(crate) struct BlockedWalk {
    from: PlaceId,
    inputs: InputLog,
    feet: Vec3,
    /// The point of floor at the foot of the obstacle.
    at: Vec3,
    toward: Vec3,
    collider: ColliderIndex,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Lip { height: f32 },
    Unseen,
}

/// Examines the obstacle that a walk has met. `None` if it looks like an obstacle, or the character gets by.
pub(crate) fn examine(
    pilot: &mut Pilot,
    from: PlaceId,
    attempt: &Attempt,
    wall: &CharacterContact,
) -> Option<BlockedWalk> {
    let (level, feet) = (pilot.level, attempt.feet());
    // What a lift or a door does to the floor around it passes.
    let toward = -wall.normal.with_y(0.0).try_normalize().filter(|_| attempt.near == 0)?;
    let cause = match !is_seen(level.scene, level.collider(wall.collider)) && looks_open(level, feet, wall) {
        true => Cause::Unseen,
        false => Cause::Lip { height: lip(level, feet, toward)? },
    };
    let mut attempt = attempt.clone();
    pilot.hold(&mut attempt, toward.xz(), level.ticks(LEAN));
    let at = wall.point.with_y(feet.y);
    let stopped = attempt.feet().distance(feet) < level.radius * 0.25;
    stopped.then_some(BlockedWalk {
        from,
        inputs: attempt.inputs,
        feet,
        at,
        toward,
        collider: wall.collider,
        cause,
    })
}

fn has_drawn_floor(level: &AuditLevel, at: Vec3) -> bool {
    ray(&level.drawn, at + Vec3::Y * level.radius, Vec3::NEG_Y, level.radius * 2.0).is_some()
}

/// Whether a floor is drawn under the character, and nothing is drawn in its way.
fn looks_open(level: &AuditLevel, feet: Vec3, wall: &CharacterContact) -> bool {
    let toward = -wall.normal.with_y(0.0).normalize_or_zero();
    let heights = [0.05, 0.15, 0.3, 0.45, 0.6, 0.8, 0.95].map(|share| share * level.height);
    let is_clear = |height: f32| {
        [0.0, -0.7, 0.7].into_iter().all(|side| {
            let origin = feet + Vec3::Y * height + toward.cross(Vec3::Y) * side * level.radius;
            ray(&level.drawn, origin, toward, level.radius + EXPLAINED).is_none()
        })
    };
    // A collider that juts a little from a drawn wall belongs to that wall, even when met from the side.
    let knee = wall.point.with_y(feet.y + level.radius);
    let mut around = (0..8).map(|turn| lifted(Vec2::from_angle(turn as f32 * TAU / 8.0), 0.0));
    has_drawn_floor(level, feet)
        && around.all(|way| ray(&level.drawn, knee, way, EXPLAINED).is_none())
        && heights.into_iter().all(is_clear)
        && is_clear((wall.point.y - feet.y - GRAIN).max(GRAIN))
}

/// The height of what is ahead, if it is a low, level lip with floor and headroom beyond it.
fn lip(level: &AuditLevel, feet: Vec3, toward: Vec3) -> Option<f32> {
    let (most, radius) = (level.climb + LIP_EXCESS, level.radius);
    let blocks = |from: Vec3, height: f32, length| {
        ray(&level.solid, from + Vec3::Y * height, toward, length).is_some()
    };
    let is_on_floor = || level.floor_under(feet + Vec3::Y * radius, radius + GRAIN * 2.0).is_some();
    if blocks(feet, most + GRAIN, radius * 3.0)
        || !is_on_floor()
        || !level.is_broad(feet + toward * radius * 0.5, -toward)
    {
        return None;
    }
    let top = |from: Vec3| {
        let heights = (1..=(most / GRAIN) as u32 + 1).rev().map(|count| count as f32 * GRAIN);
        heights.into_iter().find(|&height| blocks(from, height - GRAIN * 0.5, radius * 1.25)).unwrap_or(0.0)
    };
    let height = top(feet);
    let beyond =
        level.floor_under(feet + toward * radius * 2.0 + Vec3::Y * most, most + level.climb)? - feet.y;
    let is_thin = beyond < height * 0.5;
    if height == 0.0 || beyond > height + GRAIN || (!is_thin && height > level.climb + LEDGE_EXCESS) {
        return None;
    }
    // A stone is too short to be a lip, and the side of a ramp or a stair is lower farther along.
    let beside = [1.5, -1.5, 3.0, -3.0, 4.5, -4.5].map(|by| {
        let at = feet + toward.cross(Vec3::Y) * by * radius;
        level.floor_under(at + Vec3::Y * most, most * 2.0).map_or(0.0, |floor| top(at.with_y(floor)))
    });
    let is_long = beside[..2].iter().any(|other| (other - height).abs() < GRAIN * 1.5);
    let slopes = beside.iter().any(|&other| other > GRAIN * 2.5 && other < height - GRAIN * 2.5);
    let over = level.standing(feet + Vec3::Y * (height + GRAIN));
    let halved = |[low, high]: [f32; 2], _| match (low + high) * 0.5 {
        middle if blocks(feet, middle, radius * 1.25) => [middle, high],
        middle => [low, middle],
    };
    (is_long && !slopes && level.world.cast(&over, toward, radius * 2.0, &Filter::SOLID).is_none())
        .then(|| (0..REFINEMENTS).fold([height - GRAIN * 0.5, height + GRAIN * 0.5], halved)[1])
}

/// Whether the character gets behind an unseen collider. If not, the collider is a deliberate boundary.
fn has_far_side(level: &AuditLevel, places: &Places, stop: &BlockedWalk) -> bool {
    let step = level.tiles.finest * 0.5;
    let ahead = (1..=(FAR_SIDE / step) as u32).map(|count| stop.at + stop.toward * step * count as f32);
    let is_clear = |point: &Vec3| {
        level.world.overlap(&level.standing(*point + Vec3::Y * level.climb), &Filter::SOLID).is_empty()
    };
    let mut on_floor = ahead.take_while(|&point| has_drawn_floor(level, point)).filter(is_clear);
    on_floor.any(|point| places.near(level, point).is_some())
}

pub(crate) fn find(
    level: &AuditLevel,
    places: &Places,
    stops: &[BlockedWalk],
    cracks: &[FindingDraft],
) -> Vec<FindingDraft> {
    // The side of a wide crack stops a character that has sunk into it, but is reported with the crack.
    let cracks = Nearby::new(cracks.iter().flat_map(|crack| &crack.points).copied(), level.radius * 2.0);
    let stops: Vec<_> = (stops.iter().filter(|stop| cracks.to(stop.at).next().is_none()))
        .filter(|stop| stop.cause != Cause::Unseen || has_far_side(level, places, stop))
        .collect();
    let draft = |stops: Vec<&&BlockedWalk>| {
        let points: Vec<_> = stops.iter().map(|stop| stop.at).collect();
        let (stop, collider) =
            (midmost(&stops, |stop| stop.at), |stop: &BlockedWalk| level.collider(stop.collider));
        let (name, small) = (level.name(stop.collider), extent(&points) < level.tiles.finest * LINK);
        let (text, height) = match stop.cause {
            Cause::Unseen => {
                let top = level.world.bounds(stop.collider).max.y;
                (format!("Stops against {name:?}, which collides where nothing is drawn"), top - stop.at.y)
            }
            Cause::Lip { height } => {
                let step = level.character.step;
                let digits = if (height - step).abs() < GRAIN { 3 } else { 2 };
                let lip = format!("a {height:.digits$} m lip of {name:?}");
                (format!("Stops at {lip}, though it steps up {step:.digits$} m"), height)
            }
        };
        let part = PartRef { kind: PartKind::Collider, nth: collider(stop).nth };
        FindingDraft {
            kind: FindingKind::Snag,
            position: if small { Bounds::of(points.iter().copied()).centre() } else { stop.at },
            text,
            stray: (stop.cause == Cause::Unseen).then(|| (collider(stop).object, part)),
            blocker: Some(Blocker::Ramp { height, facing: stop.toward, spacing: level.tiles.finest }),
            points,
            witness: Witness::new(stop.from, &places[stop.from].arrangement, stop.inputs.clone(), stop.feet),
        }
    };
    clusters(&stops, level.tiles.finest * LINK, |stop| stop.at).into_iter().map(draft).collect()
}
