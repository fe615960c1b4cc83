//! How far each point and each obstacle has gone in a tick. Two things that were some way apart need not be measured
//! again until their odometers together have gone that far.

use glam::Quat;

use super::obstacles::SoftObstacle;
use crate::geometry::SimdVec3;
use crate::soft::particles::Particles;
use crate::soft::rigid_proxy::RigidProxy;

pub(crate) struct Odometers {
    /// Each substep's motion is taken relative to this, so that a cape and its wearer's bones read little.
    drift: SimdVec3,
    pub(super) points: Vec<f32>,
    pub(super) obstacles: Vec<f32>,
    /// At least as much as any point and any obstacle have gone together, between any two readings.
    pub(super) most: f32,
    /// Each point's travel, and each obstacle's shift and turn, at the last reading.
    travels: Vec<SimdVec3>,
    poses: Vec<(SimdVec3, Quat)>,
}

impl Odometers {
    pub(crate) fn new(drift: SimdVec3, points: usize, obstacles: usize) -> Self {
        let points = if obstacles == 0 { 0 } else { points };
        Self {
            drift,
            points: vec![0.0; points],
            obstacles: vec![0.0; obstacles],
            most: 0.0,
            travels: vec![SimdVec3::ZERO; points],
            poses: vec![(SimdVec3::ZERO, Quat::IDENTITY); obstacles],
        }
    }

    /// Once in each substep.
    pub(crate) fn read(&mut self, particles: &Particles, obstacles: &[SoftObstacle], proxies: &[RigidProxy]) {
        let mut farthest = [0.0_f32; 2];
        for ((gone, last), &travel) in self.points.iter_mut().zip(&mut self.travels).zip(&particles.travel) {
            let length = (travel - std::mem::replace(last, travel) - self.drift).length();
            (*gone, farthest[0]) = (*gone + length, if length > farthest[0] { length } else { farthest[0] });
        }
        for ((gone, last), obstacle) in self.obstacles.iter_mut().zip(&mut self.poses).zip(obstacles) {
            let now = proxies[obstacle.proxy].displacement();
            let before = std::mem::replace(last, now);
            // A turn moves a point by at most its lever times twice the distance between the quaternions.
            let length =
                (now.0 - before.0 - self.drift).length() + obstacle.lever * 2.0 * (now.1 - before.1).length();
            (*gone, farthest[1]) = (*gone + length, farthest[1].max(length));
        }
        self.most += farthest[0] + farthest[1];
    }

    /// A point's reading with what contacts have pushed it by since.
    #[inline]
    pub(super) fn pushed(&self, point: usize, particles: &Particles) -> f32 {
        let push = particles.travel[point] - self.travels[point];
        self.points[point] + push.abs().element_sum()
    }
}
