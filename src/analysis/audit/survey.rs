//! Every floor that the character would fit on, whether or not it can get there.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::cluster::groups;
use super::level::AuditLevel;
use super::math::{lifted, ray};
use super::pilot::Pilot;
use super::places::Places;
use super::tiles::{SIDES, Tile};
use crate::analysis::Progress;

/// With more tiles than this to sample, larger tiles stand in for their children.
const MOST_TILES: usize = 600_000;
/// Weights of floor area in choosing a start: for a roof, which is open floor above an enclosed one, and for
/// floor whose back faces show that it is inside a hollow object.
const ROOF_WORTH: f32 = 0.02;
const INSIDE_WORTH: f32 = 0.1;

/// The floor at the centre of a tile.
pub(crate) struct FloorSample {
    pub tile: Tile,
    pub floor: Vec3,
    /// The floor's normal, turned to point up.
    pub normal: Vec3,
    /// Where the character is clear of everything, at or just above the floor.
    pub feet: Vec3,
    /// The floor or the ceiling is seen from its back.
    pub inside_out: bool,
    under_sky: bool,
}

pub(crate) struct Survey {
    pub samples: Vec<FloorSample>,
}

impl Survey {
    pub(crate) fn of(level: &AuditLevel, progress: &Progress) -> Self {
        let (mut leaves, mut rank) = (Vec::new(), level.tiles.roots.clone());
        while !rank.is_empty() {
            let (split, whole): (Vec<Tile>, Vec<Tile>) = rank
                .iter()
                .filter(|&&it| !level.tiles.is_plain(it))
                .partition(|&&it| level.tiles.is_split(it));
            leaves.extend(whole);
            rank = split.iter().flat_map(|tile| tile.children()).collect();
            if leaves.len() + rank.len() > MOST_TILES {
                leaves.extend(split);
                break;
            }
        }
        let look =
            |pilot: &mut Pilot, tile| if progress.is_cancelled() { Vec::new() } else { samples(pilot, tile) };
        Self { samples: leaves.into_par_iter().map_init(|| Pilot::new(level), look).flatten_iter().collect() }
    }

    /// The samples of the largest connected floor, from its middle outward.
    pub(crate) fn largest_floor(&self, level: &AuditLevel) -> Vec<&FloorSample> {
        let links = self.links(level);
        let enclosed: Vec<_> = self.samples.par_iter().map(|sample| sample.is_enclosed(level)).collect();
        let indoors =
            self.samples.iter().zip(&enclosed).filter(|(_, is)| **is).map(|(sample, _)| sample.floor.y);
        let eaves = indoors.fold(f32::INFINITY, f32::min) + level.height;
        let worth = |(sample, is_enclosed): (&FloorSample, &bool)| {
            let roof = if !is_enclosed && sample.floor.y > eaves { ROOF_WORTH } else { 1.0 };
            level.tiles.area(sample.tile) * roof * if sample.inside_out { INSIDE_WORTH } else { 1.0 }
        };
        let worth: Vec<f32> = self.samples.iter().zip(&enclosed).map(worth).collect();
        let total = |group: &Vec<usize>| group.iter().map(|&sample| worth[sample]).sum::<f32>();
        let floors = groups(self.samples.len(), |sample| links[sample].iter().copied());
        let Some(mut best) = floors.into_iter().max_by(|a, b| total(a).total_cmp(&total(b))) else {
            return Vec::new();
        };
        let middle = best.iter().map(|&it| self.samples[it].floor * worth[it]).sum::<Vec3>() / total(&best);
        let away = |sample: &usize| self.samples[*sample].floor.distance_squared(middle);
        best.sort_by(|a, b| away(a).total_cmp(&away(b)));
        best.into_iter().map(|sample| &self.samples[sample]).collect()
    }

    /// For each sample, the neighbouring samples that are no more than a step or a slope away.
    pub(crate) fn links(&self, level: &AuditLevel) -> Vec<Vec<usize>> {
        let mut by_tile = HashMap::<Tile, Vec<usize>>::new();
        self.samples
            .iter()
            .enumerate()
            .for_each(|(index, it)| by_tile.entry(it.tile).or_default().push(index));
        let mut links = vec![Vec::new(); self.samples.len()];
        for (index, sample) in self.samples.iter().enumerate() {
            for side in SIDES {
                let at = level.tiles.centre(sample.tile.beside(side));
                let mut larger = sample.tile.rank..=level.tiles.roots[0].rank;
                let beside = larger.find_map(|rank| by_tile.get(&level.tiles.of_rank(rank, at)));
                for &other in beside.into_iter().flatten() {
                    let (there, way) = (&self.samples[other], self.samples[other].floor - sample.floor);
                    let off_plane = |normal: Vec3| (way.dot(normal) / normal.y).abs();
                    if off_plane(sample.normal).min(off_plane(there.normal)) <= level.climb * 1.5 {
                        links[index].push(other);
                        links[other].push(index);
                    }
                }
            }
        }
        links
    }

    /// The samples that the character got to, and the samples that are cut off from it.
    pub(crate) fn split(
        &self,
        level: &AuditLevel,
        places: &Places,
    ) -> (Vec<&FloorSample>, Vec<&FloorSample>) {
        let (reached, mut cut_off): (Vec<_>, Vec<_>) =
            self.samples.iter().partition(|sample| places.near(level, sample.floor).is_some());
        cut_off.retain(|sample| !sample.inside_out);
        (reached, cut_off)
    }
}

impl FloorSample {
    /// Under a ceiling, or with walls on all sides.
    fn is_enclosed(&self, level: &AuditLevel) -> bool {
        let eye = self.feet + level.character.centre();
        let is_walled =
            |side: &glam::I64Vec2| ray(&level.solid, eye, lifted(side.as_vec2(), 0.0), f32::MAX).is_some();
        !self.under_sky || SIDES.iter().all(is_walled)
    }
}

fn samples(pilot: &mut Pilot, tile: Tile) -> Vec<FloorSample> {
    let (level, at) = (pilot.level, pilot.level.tiles.centre(tile));
    let column = level.column(at);
    let mut samples = Vec::new();
    for (index, &(height, outward)) in column.iter().enumerate() {
        let (normal, ceiling) = (outward * outward.y.signum(), column.get(index + 1));
        if !level.is_walkable(normal) || ceiling.is_some_and(|it| it.0 - height < level.height * 0.95) {
            continue;
        }
        let floor = lifted(at, height);
        let resting = floor + Vec3::Y * level.radius * (normal.y.recip() - 1.0);
        // On stairs the character rests on the edge of the next step, so a step higher is tried too.
        let mut tries = [resting, resting + Vec3::Y * level.climb].into_iter();
        if let Some(feet) = tries.find(|&feet| pilot.put(feet).1.iter().all(|contact| contact.depth == 0.0)) {
            let inside_out = outward.y < 0.0 || ceiling.is_some_and(|it| it.1.y > 0.0);
            samples.push(FloorSample { tile, floor, normal, feet, inside_out, under_sky: ceiling.is_none() });
        }
    }
    samples
}
