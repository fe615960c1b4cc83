//! One Gauss-Seidel pass over all of a body's sticks.

use glam::{Vec3, Vec3A};

use super::bands::{self, Bands};
use super::loose;
use crate::def::soft_mesh::net::{Stick, StickKind};

/// All of a net's sticks that can move a point.
pub(crate) struct Sticks {
    bands: Option<Bands>,
    /// The sticks outside the bands: first all but edges, which are solved before the bands, and then the
    /// edges.
    loose: [Vec<loose::StickBatch>; 2],
}

/// The sticks made ready for one tick.
pub(crate) struct PreparedSticks<'a> {
    bands: Option<bands::PreparedBands<'a>>,
    loose: [Vec<loose::PreparedBatch>; 2],
}

impl Sticks {
    /// `seconds` is the usual length of a substep.
    pub(crate) fn new(sticks: &[Stick], inv_mass: &[f32], seconds: f32) -> Self {
        let moves = |stick: &&Stick| stick.ends.iter().any(|&end| inv_mass[end as usize] > 0.0);
        let moving: Vec<_> = sticks.iter().filter(moves).collect();
        let (bands, left) =
            Bands::of(&moving, inv_mass, seconds).map_or((None, moving), |(it, left)| (Some(it), left));
        let (edges, others): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| it.kind == StickKind::Edge);
        Self { bands, loose: [others, edges].map(|sticks| loose::batches(&sticks, inv_mass)) }
    }

    /// Prepares for one tick with substeps of `seconds`.
    pub(crate) fn prepare(&self, positions: &[Vec3], seconds: f32) -> PreparedSticks<'_> {
        let prepare = |batches: &Vec<loose::StickBatch>| {
            batches.iter().map(|it| it.prepare(positions, seconds)).collect()
        };
        PreparedSticks {
            bands: self.bands.as_ref().map(|bands| bands.prepare(positions, seconds)),
            loose: self.loose.each_ref().map(prepare),
        }
    }

    /// The elastic energy in joules, by the effective stiffness at a substep of `seconds`.
    pub(crate) fn energy(&self, positions: &[Vec3], seconds: f32) -> f32 {
        let loose: f32 = self.loose.iter().flatten().map(|batch| batch.energy(positions, seconds)).sum();
        loose + self.bands.as_ref().map_or(0.0, |bands| bands.energy(positions, seconds))
    }

    pub(crate) fn footprint(&self) -> usize {
        let loose: usize = self.loose.iter().map(|batches| size_of_val(&**batches)).sum();
        loose + self.bands.as_ref().map_or(0, Bands::footprint)
    }
}

impl PreparedSticks<'_> {
    /// One pass over all the sticks. `travel` is how far each point has gone in this tick, and ends with
    /// a spare point.
    pub(crate) fn solve(&mut self, travel: &mut [Vec3A]) {
        loose::solve(&self.loose[0], travel);
        if let Some(bands) = &mut self.bands {
            bands.solve(travel);
        }
        loose::solve(&self.loose[1], travel);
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
            let packed = Sticks::new(&sticks, &inv_mass, SECONDS * (1 + rows % 2) as f32);
            assert!(packed.bands.is_some(), "{columns} by {rows}");
            let mut travel = vec![Vec3A::ZERO; inv_mass.len() + 1];
            packed.prepare(&positions, SECONDS).solve(&mut travel);
            for (moved, expected) in travel.iter().zip(expected.iter().chain([&Vec3::ZERO])) {
                assert!(Vec3::from(*moved).distance(*expected) < 5e-8, "{moved} against {expected}");
            }
            assert!((packed.energy(&positions, SECONDS) / energy - 1.0).abs() < 2e-3);
        }
    }

    #[test]
    fn a_weave_in_no_order_stays_loose() {
        let random = &mut fastrand::Rng::with_seed(7);
        let (mut sticks, inv_mass, _) = grid(20, 20, random);
        let mut numbers: Vec<u32> = (0..400).collect();
        random.shuffle(&mut numbers);
        sticks.iter_mut().for_each(|stick| stick.ends = stick.ends.map(|end| numbers[end as usize]));
        assert!(Sticks::new(&sticks, &inv_mass, SECONDS).bands.is_none());
    }
}
