//! Random walkers, which try what the grid does not: odd angles, run-ups, and turns in mid-air.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::explore::Explorer;
use super::graph::NodeId;
use super::level::AuditLevel;
use super::outing::Outing;
use super::pilot::{Pilot, walk};
use crate::geometry::Bounds;
use crate::parts::{AuditSettings, Steer, Tick};

/// For the progress bar, a walker takes about as long as probing this many places.
pub(crate) const EFFORT: usize = 10;
/// The least and the most seconds for which a walker keeps one heading.
const SPELL: (f32, f32) = (0.2, 1.4);
/// A walker aims at edges within this many of its own heights.
const SIGHT: f32 = 2.0;
/// The chance that a walker aims at an edge, and the chance that it then aims at an end of that edge.
const AIMS: f32 = 0.75;
const AT_CORNERS: f32 = 0.5;
/// On a heading with jumps, a walker jumps this many times a second while it is on the floor.
const JUMP_RATE: f32 = 4.0;
/// Walkers are run this many at a time, which bounds the memory for their results.
const BATCH: u32 = 256;

/// Sends each walker out from a random place. Gives their paths if `keep_paths` is set.
pub(crate) fn release(explorer: &mut Explorer, settings: &AuditSettings, keep_paths: bool) -> Vec<Vec<Vec3>> {
    let (progress, count) = (explorer.progress, explorer.graph.nodes.len() as u64);
    let ticks = (settings.seconds * explorer.level.subject.def.settings.tick_rate as f32).round() as Tick;
    let mut rng = Rng::with_seed(settings.seed.into());
    let mut paths = Vec::new();
    for first in (0..settings.walkers).step_by(BATCH as usize) {
        let batch = first..settings.walkers.min(first + BATCH);
        let jobs: Vec<_> =
            batch.map(|_| (explorer.origin(NodeId(rng.u64(..count) as u32)), rng.u64(..))).collect();
        let walked = explorer.send(&jobs, |pilot, outing, &seed| {
            let path = roam(pilot, outing, seed, ticks);
            (0..EFFORT).for_each(|_| progress.advance());
            keep_paths.then_some(path)
        });
        paths.extend(walked.into_iter().flatten());
    }
    paths
}

/// Walks and jumps at random from the outing's place. Gives the character's centre at each tick.
pub(crate) fn roam(pilot: &mut Pilot, outing: &mut Outing, seed: u64, ticks: Tick) -> Vec<Vec3> {
    let (level, rng, mut attempt) = (pilot.level, &mut Rng::with_seed(seed), outing.set_off());
    let mut path = vec![attempt.feet() + level.character.centre()];
    let (mut direction, mut jumps, mut spell) = (Vec2::ZERO, false, 0);
    let mut last = (level.tiles.at(attempt.feet().xz()), true);
    for _ in 0..ticks {
        if spell == 0 {
            spell = level.ticks(SPELL.0 + rng.f32() * (SPELL.1 - SPELL.0));
            (direction, jumps) = (heading(level, attempt.feet(), rng), rng.bool());
        }
        spell -= 1;
        let jump = jumps && attempt.is_grounded() && rng.f32() < JUMP_RATE * level.subject.def.settings.dt();
        pilot.step(&mut attempt, Steer { jump, ..walk(direction) });
        path.push(attempt.feet() + level.character.centre());
        // What a sensor sets off may change the level, so the walk ends there.
        if level.is_below(attempt.feet()) || !attempt.sensed.is_empty() {
            let end = pilot.land(&mut attempt, direction);
            outing.end(level, &attempt, end);
            break;
        }
        let now = (level.tiles.at(attempt.feet().xz()), attempt.is_down());
        if std::mem::replace(&mut last, now) != now && attempt.is_down() {
            outing.pass(level, &attempt);
        }
    }
    path
}

fn heading(level: &AuditLevel, feet: Vec3, rng: &mut Rng) -> Vec2 {
    let anywhere = Vec2::from_angle(rng.f32() * TAU);
    if rng.f32() > AIMS {
        return anywhere * (0.3 + rng.f32()).min(1.0);
    }
    let sight = Bounds::around(feet + level.character.centre(), Vec3::new(SIGHT, 0.6, SIGHT) * level.height);
    let edges = level.tiles.edges_in(sight);
    let Some(edge) = edges.get(rng.u64(..edges.len().max(1) as u64) as usize) else { return anywhere };
    let along = if rng.f32() < AT_CORNERS { rng.f32().round() } else { rng.f32() };
    (edge.ends[0].lerp(edge.ends[1], along) - feet).xz().normalize_or(anywhere)
}
