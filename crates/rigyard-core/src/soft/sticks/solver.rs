//! One Gauss-Seidel pass over all of a body's sticks.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::bands::{Bands, Vectors};
use super::loose;
use super::xpbd::{StickGains, StickLanes, Tension, TensionLanes};
use crate::def::soft_mesh::net::{Stick, StickKind};
use crate::geometry::SimdVec3;
use crate::soft::simd::Lanes;

/// All of a net's sticks that can move a point.
pub(crate) struct Sticks {
    level: Level,
    bands: Bands,
    /// The sticks outside the bands: all but edges, which are solved before the bands, and then the edges.
    loose: Vec<loose::Ends>,
    first_loose_edge: usize,
    /// For each loose batch, and then for each link of the bands.
    lanes: Vec<StickLanes>,
    /// The usual length of a substep, and the lanes made ready for it.
    usual: (f32, Vec<StickGains>),
}

/// The sticks made ready for one tick.
pub(crate) struct PreparedSticks<'a> {
    sticks: &'a Sticks,
    gains: Cow<'a, [StickGains]>,
    slots: Vec<Vectors>,
    /// For each link of the bands.
    band_spans: Vec<Vectors>,
    /// For each loose batch.
    spans: Vec<[Lanes; 4]>,
}

fn gains(level: Level, lanes: &[StickLanes], seconds: f32) -> Vec<StickGains> {
    let mut gains = Vec::with_capacity(lanes.len());
    dispatch!(level, simd => for lanes in lanes {
        gains.push(lanes.gains(simd, seconds));
    });
    gains
}

fn with_spare(positions: &[Vec3]) -> Vec<SimdVec3> {
    positions.iter().map(|&it| it.into()).chain([SimdVec3::ZERO]).collect()
}

impl Sticks {
    /// `seconds` is the usual length of a substep.
    pub(crate) fn new(level: Level, sticks: &[Stick], inv_mass: &[f32], seconds: f32) -> Self {
        let moves = |stick: &Stick| stick.ends.iter().any(|&end| inv_mass[end as usize] > 0.0);
        let moving: Vec<_> = sticks.iter().copied().filter(moves).collect();
        let (bands, banded, left) =
            Bands::of(&moving, inv_mass).unwrap_or((Bands::default(), Vec::new(), moving));
        let (edges, others): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| it.kind == StickKind::Edge);
        let [others, edges] = [others, edges].map(|sticks| loose::batches(&sticks, inv_mass));
        let first_loose_edge = others.len();
        let (loose, mut lanes): (_, Vec<_>) = others.into_iter().chain(edges).unzip();
        lanes.extend(banded);
        Self { level, bands, loose, first_loose_edge, usual: (seconds, gains(level, &lanes, seconds)), lanes }
    }

    /// Prepares for one tick with substeps of `seconds`.
    pub(crate) fn prepare(&self, positions: &[Vec3], seconds: f32) -> PreparedSticks<'_> {
        let (positions, (usual, ready)) = (with_spare(positions), &self.usual);
        let mut spans = Vec::with_capacity(self.loose.len());
        let mut band_spans = Vec::with_capacity(self.bands.links.len());
        let slots = dispatch!(self.level, simd => {
            for ends in &self.loose {
                spans.push(loose::spans(simd, ends, &positions).stored());
            }
            let slots = self.bands.slots(simd, &positions);
            for link in &self.bands.links {
                band_spans.push(link.spans(simd, &slots).stored());
            }
            slots
        });
        let gains =
            if seconds == *usual { ready.into() } else { gains(self.level, &self.lanes, seconds).into() };
        PreparedSticks { sticks: self, gains, slots, band_spans, spans }
    }

    /// The energy is by the effective stiffness at a substep of `seconds`.
    pub(crate) fn tension(&self, positions: &[Vec3], seconds: f32) -> Tension {
        let (positions, (of_loose, of_bands)) =
            (with_spare(positions), self.lanes.split_at(self.loose.len()));
        dispatch!(self.level, simd => {
            let (mut tension, slots) = (TensionLanes::new(simd, seconds), self.bands.slots(simd, &positions));
            for (ends, lanes) in self.loose.iter().zip(of_loose) {
                tension.add(lanes, loose::spans(simd, ends, &positions).axes().length_squared());
            }
            for (link, lanes) in self.bands.links.iter().zip(of_bands) {
                tension.add(lanes, link.spans(simd, &slots).length_squared());
            }
            tension.total()
        })
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.loose)
            + size_of_val(&*self.lanes)
            + size_of_val(&*self.usual.1)
            + self.bands.footprint()
    }
}

impl PreparedSticks<'_> {
    /// One pass over all the sticks. `travel` is how far each point has gone in this tick, and ends with
    /// a spare point.
    pub(crate) fn solve(&mut self, travel: &mut [SimdVec3]) {
        let (Sticks { level, bands, loose, first_loose_edge, .. }, gains, spans) =
            (self.sticks, &*self.gains, &*self.spans);
        let (slots, split) = (&mut *self.slots, *first_loose_edge);
        dispatch!(*level, simd => {
            loose::solve(simd, &loose[..split], gains, spans, travel);
            bands.solve(simd, &gains[loose.len()..], &self.band_spans, slots, travel);
            loose::solve(simd, &loose[split..], &gains[split..], &spans[split..], travel);
        });
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    const SECONDS: f32 = 1e-3;

    /// A crumpled grid with some points pinned and some sticks missing.
    fn grid(columns: u32, rows: u32, random: &mut fastrand::Rng) -> (Vec<Stick>, Vec<f32>, Vec<Vec3>) {
        let mut sticks = Vec::new();
        for at in 0..columns * rows {
            let steps = [(1, 0, StickKind::Edge), (0, 1, StickKind::Edge), (1, 1, StickKind::Shear)];
            for (right, down, kind) in steps {
                if at % columns + right < columns && at / columns + down < rows && random.f32() < 0.95 {
                    let (ends, compliance) = ([at, at + right + down * columns], random.f32() * 1e-5);
                    sticks.push(Stick { ends, kind, length: 0.1 + random.f32() * 0.05, compliance });
                }
            }
        }
        let inv_mass =
            (0..columns * rows).map(|at| if at % 17 == 0 { 0.0 } else { 1.0 + random.f32() }).collect();
        let place = |at| vec3((at % columns) as f32, (at / columns) as f32, random.f32()) * 0.12;
        (sticks, inv_mass, (0..columns * rows).map(place).collect())
    }

    /// With a stick far softer than its points are light, the order of solving no longer matters, and one
    /// pass moves each point by the sum of Hooke's forces on it.
    #[test]
    fn every_stick_of_any_grid_pulls_once_by_hookes_law() {
        let random = &mut fastrand::Rng::with_seed(7);
        for (columns, rows) in [(16, 16), (9, 23), (31, 13), (5, 50)] {
            let (mut sticks, inv_mass, positions) = grid(columns, rows, random);
            sticks.iter_mut().for_each(|stick| stick.compliance += 0.01);
            let (mut expected, mut energy) = (vec![Vec3::ZERO; inv_mass.len()], 0.0);
            for stick in sticks.iter().filter(|it| it.ends.iter().any(|&end| inv_mass[end as usize] > 0.0)) {
                let [a, b] = stick.ends.map(|end| end as usize);
                let (along, length) = (positions[b] - positions[a]).normalize_and_length();
                let force = (length - stick.length) / stick.compliance;
                expected[a] += along * force * inv_mass[a] * SECONDS * SECONDS;
                expected[b] -= along * force * inv_mass[b] * SECONDS * SECONDS;
                energy += force * (length - stick.length) / 2.0;
            }
            let packed = Sticks::new(Level::new(), &sticks, &inv_mass, SECONDS * (1 + rows % 2) as f32);
            assert!(!packed.bands.links.is_empty(), "{columns} by {rows}");
            let mut travel = vec![SimdVec3::ZERO; inv_mass.len() + 1];
            packed.prepare(&positions, SECONDS).solve(&mut travel);
            for (moved, expected) in travel.iter().zip(expected.iter().chain([&Vec3::ZERO])) {
                assert!(Vec3::from(*moved).distance(*expected) < 5e-8, "{moved:?} against {expected}");
            }
            assert!((packed.tension(&positions, SECONDS).energy / energy - 1.0).abs() < 2e-3);
            let edges = sticks.iter().filter(|it| {
                it.kind == StickKind::Edge && it.ends.iter().any(|&end| inv_mass[end as usize] > 0.0)
            });
            let (strains, tension) =
                (edges.map(|it| it.strain(&positions).abs()), packed.tension(&positions, SECONDS));
            assert!((tension.strain_sum / strains.clone().sum::<f32>() - 1.0).abs() < 1e-4);
            assert!((tension.greatest_strain - strains.fold(0.0, f32::max)).abs() < 1e-5);
        }
    }

    #[test]
    fn a_weave_in_no_order_stays_loose() {
        let random = &mut fastrand::Rng::with_seed(7);
        let (mut sticks, inv_mass, _) = grid(20, 20, random);
        let mut numbers: Vec<u32> = (0..400).collect();
        random.shuffle(&mut numbers);
        sticks.iter_mut().for_each(|stick| stick.ends = stick.ends.map(|end| numbers[end as usize]));
        assert!(Sticks::new(Level::new(), &sticks, &inv_mass, SECONDS).bands.links.is_empty());
    }

    #[test]
    fn the_widest_and_the_narrowest_registers_give_the_same_bits() {
        let (mut sticks, inv_mass, positions) = grid(31, 13, &mut fastrand::Rng::with_seed(7));
        // Sticks at odd offsets fit no band.
        let first = sticks[0];
        sticks.extend((0..40).map(|at| Stick { ends: [at * 3, 400 - at * 5], ..first }));
        let [widest, narrowest] = [Level::new(), Level::baseline()].map(|level| {
            let packed = Sticks::new(level, &sticks, &inv_mass, SECONDS);
            assert!(!packed.bands.links.is_empty() && !packed.loose.is_empty());
            let (mut prepared, mut travel) =
                (packed.prepare(&positions, SECONDS), vec![SimdVec3::ZERO; inv_mass.len() + 1]);
            (0..20).for_each(|_| prepared.solve(&mut travel));
            (travel, packed.tension(&positions, SECONDS))
        });
        assert_eq!(widest, narrowest);
    }
}
