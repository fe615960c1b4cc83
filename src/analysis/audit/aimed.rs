//! Jumps that are aimed at what has not been reached: floors, narrow ledges, and the tops of walls and props.
//!
//! The probes jump straight ahead, and so get onto a small or a far target only by luck. Here each target is given the
//! take-offs that suit it best, and the character steers for it through the air.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::cluster::{Nearby, thinned};
use super::explore::Explorer;
use super::level::AuditLevel;
use super::outing::Outing;
use super::pilot::{Attempt, Pilot, walk};
use super::places::{PlaceId, Places};
use super::probes::to_crest;
use super::survey::Survey;
use crate::parts::Steer;

/// In one round a target is tried from this many places, which are at least a few tiles apart. They are chosen among this
/// many of the best.
const TAKE_OFFS: usize = 4;
const CANDIDATES: usize = 40;
/// A target this many metres below is within the range that take-offs are looked for in.
const DEEPEST: f32 = 4.0;
/// How far a character may stand beyond the edge of a ledge, in its radii.
const OVERHANGS: [f32; 4] = [-0.15, 0.25, 0.5, 0.68];

pub(crate) struct Aimer {
    targets: Vec<Target>,
    /// For each place, whether it has been offered to the targets.
    offered: Vec<bool>,
}

struct Target {
    at: Vec3,
    /// For a point on an edge, the way off the floor. Whether the character fits there is not yet known.
    off_floor: Option<Vec3>,
    /// The least difficulty that has failed. Only an easier take-off is tried after that.
    failed: f32,
}

/// A place to jump from.
struct TakeOff {
    place: PlaceId,
    feet: Vec3,
    /// The upward speed of its jump, in m/s.
    speed: f32,
}

impl Aimer {
    pub(crate) fn new(level: &AuditLevel, survey: &Survey) -> Self {
        let (finest, edges) = (level.tiles.finest, level.tiles.edges.iter().filter(|edge| !edge.is_long()));
        let along = edges.filter(|edge| edge.off_floor.is_some()).flat_map(|edge| {
            let count = (edge.ends[0].distance(edge.ends[1]) / finest).ceil().max(1.0);
            let at = move |nth: u32| edge.ends[0].lerp(edge.ends[1], (nth as f32 + 0.5) / count);
            (0..count as u32).map(move |nth| Target {
                at: at(nth),
                off_floor: edge.off_floor,
                failed: f32::MAX,
            })
        });
        let mut targets = thinned(along, finest * 0.5, |target| target.at);
        let floors = survey.samples.iter().filter(|sample| !sample.inside_out && sample.tile.rank == 0);
        targets.extend(floors.map(|sample| Target { at: sample.feet, off_floor: None, failed: f32::MAX }));
        Self { targets, offered: Vec::new() }
    }

    /// Jumps and explores in turn, until no jump leads anywhere new.
    pub(crate) fn exhaust(&mut self, explorer: &mut Explorer) {
        while !explorer.progress.is_cancelled() {
            explorer.spread();
            let (level, places) = (explorer.level, &explorer.places);
            self.offered.resize(places.len(), false);
            let is_new =
                |id: &PlaceId| places[*id].is_rim && !std::mem::replace(&mut self.offered[id.0], true);
            let take_offs: Vec<_> =
                places.ids().filter(is_new).map(|id| TakeOff::at(level, places, id)).collect();
            if take_offs.is_empty() || level.jump_height == 0.0 {
                return;
            }
            let range =
                flight_time(level, level.character.jump, -DEEPEST).unwrap_or(0.0) * level.character.speed;
            let nearby = Nearby::new(
                take_offs.iter().map(|it| it.feet),
                range.max(level.jump_height * 3.0) + level.tiles.finest * 2.0,
            );
            self.targets.retain(|target| places.near(level, target.at).is_none());
            let choose = |pilot: &mut Pilot, target: &mut Target| {
                target.choose(pilot, places, nearby.to(target.at).map(|at| &take_offs[at]))
            };
            let chosen: Vec<_> = self.targets.par_iter_mut().map_init(|| Pilot::new(level), choose).collect();
            // A surface needs to be got onto only once, so most of its targets never need their second take-off.
            for nth in 0..TAKE_OFFS {
                let mut jobs = Vec::new();
                for &(from, to) in chosen.iter().filter_map(|all| all.get(nth)) {
                    if explorer.places.near(level, to).is_none() {
                        jobs.push((explorer.origin(explorer.graph.at(from)[0]), to));
                    }
                }
                explorer.send(&jobs, |pilot, outing, &to| jump_for(pilot, outing, to));
                explorer.spread();
            }
        }
    }
}

impl TakeOff {
    fn at(level: &AuditLevel, places: &Places, place: PlaceId) -> Self {
        let (character, floor) = (level.character, places[place].state.ground());
        let slope = floor
            .filter(|it| level.is_walkable(it.normal) && !character.even_jumps)
            .map_or(0.0, |it| it.normal.xz().length() / it.normal.y);
        Self { place, feet: places[place].feet(), speed: character.jump + character.speed * slope }
    }

    /// The greater of the shares of the jump's length and of its height that a target needs. `None` past the whole.
    fn difficulty(&self, level: &AuditLevel, to: Vec3) -> Option<f32> {
        // A round foot gets over a little more, and the character can run on to the brink.
        let (rise, across) = (
            to.y - self.feet.y - level.radius * 0.5,
            self.feet.xz().distance(to.xz()) - level.tiles.finest - level.radius,
        );
        let range = flight_time(level, self.speed, rise)? * level.character.speed;
        let (length, height) =
            (across.max(0.0) / range, rise.max(0.0) * 2.0 * level.gravity() / self.speed.powi(2));
        (length <= 1.0).then(|| length.max(height) + 0.2 * length.min(height) + 0.01 * self.feet.distance(to))
    }
}

/// The seconds until a jump comes down through a height. `None` if it never gets so high.
pub(crate) fn flight_time(level: &AuditLevel, upward: f32, rise: f32) -> Option<f32> {
    let square = upward * upward - 2.0 * level.gravity() * rise;
    (square >= 0.0).then(|| (upward + square.sqrt()) / level.gravity())
}

impl Target {
    /// The places to try it from, each with where the feet should land.
    fn choose<'a>(
        &mut self,
        pilot: &mut Pilot,
        places: &Places,
        near: impl Iterator<Item = &'a TakeOff>,
    ) -> Vec<(PlaceId, Vec3)> {
        let level = pilot.level;
        let rated = near.filter_map(|it| {
            Some((it.difficulty(level, self.at).filter(|&it| it < self.failed - 0.05)?, it))
        });
        let mut rated: Vec<_> = rated.collect();
        let Some(to) = (!rated.is_empty())
            .then(|| self.footing(pilot))
            .flatten()
            .filter(|&to| places.near(level, to).is_none())
        else {
            self.failed = if rated.is_empty() { self.failed } else { 0.0 };
            return Vec::new();
        };
        rated.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.place.cmp(&b.1.place)));
        let mut chosen: Vec<&TakeOff> = Vec::new();
        for (difficulty, from) in rated.into_iter().take(CANDIDATES) {
            let (low, apex) =
                (from.feet.y.max(to.y), from.feet.y + from.speed.powi(2) / (2.0 * level.gravity()));
            let is_clear = |height: f32| level.has_clear_arc(from.feet, to, height + level.radius * 1.5);
            let is_apart =
                chosen.iter().all(|other| other.feet.distance(from.feet) > level.tiles.finest * 1.5);
            if chosen.len() < TAKE_OFFS && is_apart && (is_clear(low) || is_clear(apex.max(low))) {
                chosen.push(from);
                self.failed = self.failed.min(difficulty);
            }
        }
        chosen.into_iter().map(|from| (from.place, to)).collect()
    }

    /// Where the character fits with a floor under it.
    fn footing(&self, pilot: &mut Pilot) -> Option<Vec3> {
        let (level, Some(away)) = (pilot.level, self.off_floor) else { return Some(self.at) };
        level.floor_under(self.at - away * 0.01 + Vec3::Y * level.radius * 0.2, level.radius * 0.4)?;
        let mut spots = OVERHANGS.iter().map(|overhang| self.at + away * level.radius * *overhang);
        spots.find(|&feet| {
            pilot.put(feet + Vec3::Y * level.radius * 0.2).1.iter().all(|contact| contact.depth == 0.0)
        })
    }
}

/// Tries a standing jump, a running one from the brink, and one from the crest of a ramp, until one lands on the target.
fn jump_for(pilot: &mut Pilot, outing: &mut Outing, to: Vec3) {
    let (level, start) = (pilot.level, outing.set_off());
    let crest =
        to_crest(pilot, start.clone()).map(|(attempt, _)| attempt).filter(|_| !level.character.even_jumps);
    let brinks = to_brink(pilot, start.clone(), (to - start.feet()).xz().normalize_or_zero());
    for launch in crest.into_iter().chain([start]).chain(brinks) {
        for is_eager in [false, true] {
            let mut attempt = launch.clone();
            let last = steer_for(pilot, &mut attempt, to, is_eager);
            let end = pilot.land(&mut attempt, last);
            outing.end(level, &attempt, end);
            if attempt.is_grounded() && attempt.feet().distance(to) < level.tiles.finest * 0.6 {
                return;
            }
        }
    }
}

/// The last tick at full speed before an edge that is near, and then the very brink.
fn to_brink(pilot: &mut Pilot, mut attempt: Attempt, ahead: Vec2) -> Vec<Attempt> {
    let most = (pilot.level.tiles.finest * 2.0 / pilot.level.pace()) as u32 + 1;
    let mut goes_on = |attempt: &mut Attempt, pace: f32| {
        let mut next = attempt.clone();
        pilot.step(&mut next, walk(ahead * pace));
        next.is_grounded().then(|| *attempt = next).is_some()
    };

    if (0..most).all(|_| goes_on(&mut attempt, 1.0)) {
        return Vec::new();
    }
    let running = attempt.clone();
    [0.5, 0.25, 0.125].into_iter().for_each(|pace| _ = goes_on(&mut attempt, pace));
    vec![running, attempt]
}

/// Jumps, and steers so as to be over the target as it comes down; or if `is_eager`, as soon as it can. Gives its last input.
fn steer_for(pilot: &mut Pilot, attempt: &mut Attempt, to: Vec3, is_eager: bool) -> Vec2 {
    let (level, speed, mut direction) = (pilot.level, pilot.level.character.speed, Vec2::ZERO);
    for tick in 0..level.ticks(4.0) {
        let (feet, velocity) = (attempt.feet(), attempt.state.velocity);
        let upward = if tick == 0 { level.character.jump } else { velocity.y };
        if tick > 0
            && (attempt.is_down()
                || attempt.is_taken(level)
                || (upward < 0.0 && feet.y < to.y - level.radius))
        {
            break;
        }
        let left = flight_time(level, upward, to.y - feet.y).unwrap_or(upward / level.gravity()).max(0.05);
        let wanted =
            ((to - feet).xz() / if is_eager { left.min(0.15) } else { left }).clamp_length_max(speed);
        // Air control never brakes toward a slower speed, only toward the other way.
        let is_too_fast = tick > 0 && velocity.xz().length() > wanted.length() + 0.5;
        direction = if is_too_fast { -velocity.xz().normalize() * 0.01 } else { wanted / speed };
        pilot.step(attempt, Steer { jump: tick == 0, ..walk(direction) });
    }
    direction
}
