//! The attempts made from each place: a walk to each side, and jumps where a walk meets an edge or a wall.

use glam::{I64Vec2, Vec2, Vec3Swizzles};

use super::outing::Outing;
use super::pilot::{Attempt, Pilot, walk};
use super::snags;
use super::tiles::SIDES;
use crate::parts::Steer;
use crate::physics::character::CharacterContact;

/// A walk that covers less than this share of its distance is blocked.
const BLOCKED: f32 = 0.6;
/// Walls whose normals are this alike (a cosine: 25°) are tried once from each place.
const SAME_WALL: f32 = 0.9;
/// Shares of full speed. A creep drops into a hole that full speed would clear, and a hop lands on a post or
/// the top of a wall that a full jump would overshoot.
const CREEP: f32 = 0.15;
const HOP: f32 = 0.45;
/// A floor is a ramp if the sine of its slope is over this.
const RAMP: f32 = 0.1;

/// Says whether the place is at a wall or an edge, or on a slope.
pub(crate) fn all_round(pilot: &mut Pilot, outing: &mut Outing) -> bool {
    let tile = outing.places[outing.from].tile();
    let mut walls = Vec::new();
    let mut go = |by: I64Vec2| {
        // Aim just over the border, as the tile beside an open one may be cut into smaller tiles.
        let tiles = &pilot.level.tiles;
        let to = tiles.centre(tile) + by.as_vec2() * tiles.side(tile.rank).midpoint(tiles.finest);
        walk_to(pilot, outing, to, by.x * by.y == 0, &mut walls)
    };
    // Diagonals are tried only near obstacles, as in the open they lead nowhere new.
    let is_hemmed = SIDES.map(&mut go).contains(&false);
    if is_hemmed && tile.rank == 0 {
        SIDES.into_iter().for_each(|side| _ = go(side + side.perp()));
    }
    if let Some((mut attempt, uphill)) = to_crest(pilot, outing.set_off()) {
        let end = pilot.jump(&mut attempt, uphill);
        outing.end(pilot.level, &attempt, end);
        return true;
    }
    is_hemmed
}

/// Runs up a ramp to the last tick before its crest, if that is near. Gives the way up too. Unless its jumps are even,
/// the character adds the speed at which the slope is lifting it, so from there it jumps highest of all.
pub(crate) fn to_crest(pilot: &mut Pilot, mut attempt: Attempt) -> Option<(Attempt, Vec2)> {
    let level = pilot.level;
    let steepness = |attempt: &Attempt| attempt.state.floor.map_or(Vec2::ZERO, |floor| -floor.normal.xz());
    let (uphill, slope) = steepness(&attempt).normalize_and_length();
    if slope < RAMP || level.jump_height == 0.0 {
        return None;
    }
    for tick in 0..(level.tiles.finest * 2.0 / level.pace()) as u32 + 2 {
        let before = attempt.clone();
        pilot.step(&mut attempt, walk(uphill));
        let is_even = steepness(&attempt).abs_diff_eq(uphill * slope, 1e-3);
        if !is_even || !attempt.is_grounded() || attempt.state.actual_speed < level.character.speed * BLOCKED
        {
            let lessens =
                steepness(&attempt).dot(uphill) < slope - RAMP * 0.25 || is_even || !attempt.is_grounded();
            return (tick > 0 && lessens).then_some((before, uphill));
        }
    }
    None
}

/// Walks toward a point, and tries any edge or wall on the way. True if the character got there.
fn walk_to(pilot: &mut Pilot, outing: &mut Outing, to: Vec2, thorough: bool, walls: &mut Vec<Vec2>) -> bool {
    let (level, mut attempt) = (pilot.level, outing.set_off());
    let (from, (direction, ticks)) = (attempt.feet().xz(), pilot.course(&attempt, to));
    let mut wall = None;
    for tick in 0..ticks {
        let before = attempt.state;
        let contacts = pilot.step(&mut attempt, walk(direction));
        if !attempt.is_grounded() {
            let mut brink = outing.set_off();
            pilot.hold(&mut brink, direction, tick);
            let end = pilot.land(&mut attempt, direction);
            outing.end(level, &attempt, end);
            over_edge(pilot, outing, &brink, direction.normalize_or_zero(), thorough);
            return false;
        }
        let opposing = |contact: &CharacterContact| contact.normal.xz().dot(direction);
        let steep = contacts
            .into_iter()
            .filter(|contact| !level.is_walkable(contact.normal) && opposing(contact) < 0.0);
        wall = steep.min_by(|a, b| opposing(a).total_cmp(&opposing(b)));
        if attempt.state.feet == before.feet {
            break;
        }
    }
    outing.end(level, &attempt, super::pilot::End::Down);
    let made = (attempt.feet().xz() - from).dot(to - from) / from.distance_squared(to);
    if let Some(wall) = wall.filter(|_| made < BLOCKED) {
        let toward = -wall.normal.xz().normalize_or_zero();
        if walls.iter().all(|known| known.dot(toward) < SAME_WALL) {
            walls.push(toward);
            outing.stops.extend(snags::examine(pilot, outing.from, &attempt, &wall));
            up_wall(pilot, outing, &attempt, toward);
        }
    }
    attempt.feet().xz().distance(to) < level.radius * 0.1
}

/// Jumps and creeps off an edge. `brink` is the attempt at its last tick on the floor.
fn over_edge(pilot: &mut Pilot, outing: &mut Outing, brink: &Attempt, ahead: Vec2, thorough: bool) {
    let level = pilot.level;
    for pace in [1.0, HOP].into_iter().take(if thorough { 2 } else { 1 }).filter(|_| level.jump_height > 0.0)
    {
        let mut attempt = brink.clone();
        let end = pilot.jump(&mut attempt, ahead * pace);
        outing.end(level, &attempt, end);
    }
    if thorough {
        let mut attempt = brink.clone();
        for _ in 0..((level.radius / level.pace() + 2.0) / CREEP) as u32 {
            if !attempt.is_grounded() {
                break;
            }
            pilot.step(&mut attempt, walk(ahead * CREEP));
        }
        let end = pilot.land(&mut attempt, Vec2::ZERO);
        outing.end(level, &attempt, end);
    }
}

fn up_wall(pilot: &mut Pilot, outing: &mut Outing, foot: &Attempt, toward: Vec2) {
    let level = pilot.level;
    for pace in [HOP, 1.0].into_iter().filter(|_| level.jump_height > 0.0) {
        let mut attempt = foot.clone();
        pilot.step(&mut attempt, Steer { jump: true, ..walk(toward * pace) });
        for _ in 0..level.ticks(level.jump_height * 2.0 / level.character.jump) {
            if attempt.is_down() || attempt.state.velocity.y <= 0.0 {
                break;
            }
            pilot.step(&mut attempt, walk(toward * pace));
        }
        // If the character is still flat against the wall at the apex, it can only land where it started.
        if (attempt.feet() - foot.feet()).xz().length() < level.radius * 0.01 {
            return;
        }
        let end = pilot.land(&mut attempt, toward * pace);
        outing.end(level, &attempt, end);
    }
}
