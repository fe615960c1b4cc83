//! Pressure: one XPBD constraint on the volume of a closed body.

use super::particles::Particles;
use crate::def::soft_mesh::net::{Net, volume_of};
use crate::geometry::SimdVec3;
use crate::parts::Volume;

/// Pressure moves no point faster than this, in m/s. Without the limit, a body that starts crushed
/// explodes.
const MAX_SWELL_SPEED: f32 = 2.0;

pub(crate) struct VolumeConstraint {
    /// The volume to keep, in m³. Negative if the triangles face inward.
    target: f32,
    /// In m³/Pa.
    compliance: f32,
    gradients: Vec<SimdVec3>,
}

impl VolumeConstraint {
    pub(super) fn new(net: &Net, settings: &Volume) -> Self {
        let target = volume_of(&net.triangles, |point| net.rest(point)) * settings.inflation;
        let gradients = vec![SimdVec3::ZERO; net.points.len()];
        Self { target, compliance: target.abs() / settings.firmness, gradients }
    }

    pub(crate) fn solve(&mut self, net: &Net, particles: &mut Particles, seconds: f32) {
        let apex = particles.at(0);
        self.gradients.fill(SimdVec3::ZERO);
        let mut sixfold = 0.0;
        for &[i, j, k] in &net.triangles {
            let (a, b, c) = (particles.at(i), particles.at(j), particles.at(k));
            let normal = (b - a).cross(c - a);
            sixfold += f64::from(normal.dot(a - apex));
            for corner in [i, j, k] {
                self.gradients[corner as usize] += normal * (1.0 / 6.0);
            }
        }
        let (mut denominator, mut max_move_squared) = (self.compliance / (seconds * seconds), 0.0_f32);
        for (gradient, inv_mass) in self.gradients.iter().zip(particles.inv_mass) {
            let squared = gradient.length_squared();
            denominator += inv_mass * squared;
            max_move_squared = max_move_squared.max(inv_mass * inv_mass * squared);
        }
        if max_move_squared > 0.0 {
            let most = MAX_SWELL_SPEED * seconds / max_move_squared.sqrt();
            let push = ((self.target - (sixfold / 6.0) as f32) / denominator).max(-most).min(most);
            for ((travel, gradient), inv_mass) in
                particles.travel.iter_mut().zip(&self.gradients).zip(particles.inv_mass)
            {
                *travel += *gradient * (push * inv_mass);
            }
        }
    }
}
