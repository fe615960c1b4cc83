//! Sticks, solved four at a time. Nothing here is fused or approximate, so every processor gives the
//! same bits.
//!
//! Those of a regular weave are solved in `bands`, which is quicker than fetching the ends of `loose` ones.

mod bands;
mod loose;

use glam::{Vec3, Vec3A};
use wide::f32x4;

use crate::collision::lanes::LANES;
use crate::def::soft_mesh::net::{NO_LENGTH, Stick, StickKind};
use bands::Bands;

/// Edges come last, and so have the last word in a substep.
const ORDER: [StickKind; 5] =
    [StickKind::Brace, StickKind::Bend, StickKind::Shear, StickKind::Added, StickKind::Edge];

/// All of a net's sticks that can move a point.
pub struct Sticks {
    bands: Option<Bands>,
    /// Those that are solved before the bands, and the edges, which are solved after.
    loose: [Vec<loose::StickBatch>; 2],
}

/// The sticks made ready for one tick.
pub struct PreparedSticks<'a> {
    bands: Option<bands::PreparedBands<'a>>,
    loose: [Vec<loose::PreparedBatch>; 2],
}

impl Sticks {
    /// `inv_mass` is one over each point's mass, and `seconds` the usual length of a substep.
    pub fn new(sticks: &[Stick], inv_mass: &[f32], seconds: f32) -> Self {
        let moves = |stick: &&Stick| stick.ends.iter().any(|&end| inv_mass[end as usize] > 0.0);
        let moving: Vec<_> = sticks.iter().filter(moves).collect();
        let (bands, left) =
            Bands::of(&moving, inv_mass, seconds).map_or((None, moving), |(it, left)| (Some(it), left));
        let (edges, others): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| it.kind == StickKind::Edge);
        Self { bands, loose: [others, edges].map(|sticks| loose::batches(&sticks, inv_mass)) }
    }

    /// For substeps of `seconds`.
    pub fn prepare(&self, positions: &[Vec3], seconds: f32) -> PreparedSticks<'_> {
        let prepare = |batches: &Vec<loose::StickBatch>| {
            batches.iter().map(|it| it.prepare(positions, seconds)).collect()
        };
        PreparedSticks {
            bands: self.bands.as_ref().map(|bands| bands.prepare(positions, seconds)),
            loose: self.loose.each_ref().map(prepare),
        }
    }

    /// In joules, by the stiffness that the sticks really have at this substep.
    pub fn energy(&self, positions: &[Vec3], seconds: f32) -> f32 {
        let loose: f32 = self.loose.iter().flatten().map(|batch| batch.energy(positions, seconds)).sum();
        loose + self.bands.as_ref().map_or(0.0, |bands| bands.energy(positions, seconds))
    }

    pub fn footprint(&self) -> usize {
        let loose: usize = self.loose.iter().map(|batches| size_of_val(&**batches)).sum();
        loose + self.bands.as_ref().map_or(0, Bands::footprint)
    }
}

impl PreparedSticks<'_> {
    /// One pass over all the sticks. `travel` is how far each point has gone in this tick, and ends with
    /// a spare point.
    pub fn solve(&mut self, travel: &mut [Vec3A]) {
        loose::solve(&self.loose[0], travel);
        if let Some(bands) = &mut self.bands {
            bands.solve(travel);
        }
        loose::solve(&self.loose[1], travel);
    }
}

/// The numbers of up to four sticks. An idle lane is so soft that it moves nothing and stores nothing.
#[derive(Clone, Copy)]
struct StickLanes {
    length: f32x4,
    compliance: f32x4,
    inv_mass: [f32x4; 2],
}

/// The same for one substep's length.
#[derive(Clone, Copy)]
struct StickGains {
    length: f32x4,
    /// The share of a stick's error that each end moves by.
    shares: [f32x4; 2],
}

impl StickLanes {
    fn of(sticks: [Option<&Stick>; LANES], inv_mass: &[f32]) -> Self {
        let lanes =
            |of: &dyn Fn(&Stick) -> f32, idle: f32| f32x4::from_array(sticks.map(|it| it.map_or(idle, of)));
        Self {
            length: lanes(&|stick| stick.length, 0.0),
            compliance: lanes(&|stick| stick.compliance, f32::INFINITY),
            inv_mass: [0, 1].map(|end| lanes(&|stick| inv_mass[stick.ends[end] as usize], 0.0)),
        }
    }

    /// XPBD's divisor, for a substep of `seconds`.
    #[inline(always)]
    fn denominator(&self, seconds: f32) -> f32x4 {
        self.inv_mass[0] + self.inv_mass[1] + self.compliance * f32x4::splat(1.0 / (seconds * seconds))
    }

    #[inline(always)]
    fn gains(&self, seconds: f32) -> StickGains {
        let scale = f32x4::ONE / self.denominator(seconds);
        StickGains { length: self.length, shares: [self.inv_mass[0] * scale, self.inv_mass[1] * scale] }
    }

    /// When they are `actual` long.
    #[inline(always)]
    fn energy(&self, actual: f32x4, seconds: f32) -> f32 {
        let error = actual - self.length;
        let [a, b, c, d] = (error * error / self.denominator(seconds)).to_array();
        (a + b + c + d) * 0.5 / (seconds * seconds)
    }
}

impl StickGains {
    /// The share of its span by which each end moves toward the other.
    #[inline(always)]
    fn at(&self, actual: f32x4) -> [f32x4; 2] {
        let error = (actual - self.length) / actual.fast_max(f32x4::splat(NO_LENGTH));
        [error * self.shares[0], error * self.shares[1]]
    }
}

/// Sorts links between `count` places by kind, and then into colours, so that no two of a colour meet.
fn graph_colours<T: Copy>(
    links: &[T],
    count: usize,
    link: impl Fn(&T) -> ([u32; 2], StickKind),
) -> Vec<Vec<T>> {
    let mut all = Vec::new();
    for kind in ORDER {
        let mut left: Vec<_> = links.iter().filter(|it| link(it).1 == kind).collect();
        // A place can have more links than a mask has bits. The rest wait for another round.
        while !left.is_empty() {
            let mut taken = vec![0_u64; count];
            let mut colours = vec![Vec::new(); u64::BITS as usize];
            left.retain(|&it| {
                let [a, b] = link(it).0.map(|end| end as usize);
                let free = (taken[a] | taken[b]).trailing_ones();
                let Some(colour) = colours.get_mut(free as usize) else { return true };
                colour.push(*it);
                taken[a] |= 1 << free;
                taken[b] |= 1 << free;
                false
            });
            all.extend(colours);
        }
    }
    all
}
