//! A body's points during one tick.

use crate::geometry::SimdVec3;

/// Verlet's current and previous positions, both measured from where the point began the tick. Those
/// distances are small, so f32 keeps the tiny changes of a short substep that a whole position would lose.
pub(crate) struct Particles<'a> {
    /// Where each point began the tick, from the island's origin.
    pub start: Vec<SimdVec3>,
    /// How far each point has gone in this tick. An extra entry at the end serves idle SIMD lanes.
    pub travel: Vec<SimdVec3>,
    /// The same one substep ago.
    pub before: Vec<SimdVec3>,
    /// How far each point would have gone in this substep with no constraints. With nothing to touch, it stays that of the first.
    pub step: Vec<SimdVec3>,
    /// Zero for a kinematic point.
    pub inv_mass: &'a [f32],
    /// Whether each point has had a contact in this tick.
    pub touched: Vec<bool>,
    /// The collision radius of every point, in metres.
    pub radius: f32,
    /// The same, against soft bodies.
    pub soft_radius: f32,
}

/// A place on an edge or a face: its points, with weights that sum to 1.
pub(super) type Barycentric<const N: usize> = [(u32, f32); N];

impl Particles<'_> {
    #[inline]
    pub(crate) fn at(&self, point: u32) -> SimdVec3 {
        self.start[point as usize] + self.travel[point as usize]
    }

    /// How far a place has gone in this substep.
    #[inline]
    pub(crate) fn moved<const N: usize>(&self, place: &Barycentric<N>) -> SimdVec3 {
        let moved = |&(point, weight): &(u32, f32)| {
            (self.travel[point as usize] - self.before[point as usize]) * weight
        };
        place.iter().map(moved).sum()
    }

    /// The effective inverse mass at a place. Next to a pin the true value is tiny and would fling the free
    /// corners, so it is kept above a share of their inverse masses.
    #[inline]
    pub(crate) fn inv_mass_at<const N: usize>(&self, place: &Barycentric<N>) -> f32 {
        let (sum, most) = place.iter().fold((0.0, 0.0_f32), |(sum, most), &(point, weight)| {
            let inv_mass = self.inv_mass[point as usize];
            (sum + inv_mass * weight * weight, most.max(inv_mass * weight))
        });
        f32::max(sum, most * 0.5)
    }

    /// `push` is an impulse times the substep's length.
    #[inline]
    pub(crate) fn push<const N: usize>(&mut self, place: &Barycentric<N>, push: SimdVec3) {
        for &(point, weight) in place {
            self.travel[point as usize] += push * (self.inv_mass[point as usize] * weight);
            self.touched[point as usize] |= weight > 0.0;
        }
    }
}
