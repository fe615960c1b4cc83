//! The path of a foot through a cycle in place. On the ground it rolls from heel to toe, about points
//! that move back at exactly the gait's speed.

use glam::{Quat, Vec3, Vec4, vec3};

use super::skeleton::{HEEL_Z, Half, Skeleton, TIP_Z};

pub struct FootPose {
    pub ankle: Vec3,
    pub heading: Quat,
    /// In radians, with the toes down.
    pub pitch: f32,
    pub toe_pitch: f32,
}

/// Shares are of the stance unless they say otherwise, and angles are in degrees.
pub struct Stride {
    pub speed: f32,
    pub seconds: f32,
    /// The share of the cycle that a foot is down.
    pub stance: f32,
    /// How far ahead of its place in the bind pose a foot lands.
    pub lands_ahead: f32,
    /// From the middle to each foot.
    pub half_track: f32,
    pub strike_pitch: f32,
    pub flat_at: f32,
    pub heel_off_at: f32,
    pub push_pitch: f32,
    /// Shares of the swing, each with the ankle's depth and height and the pitches of foot and toe.
    pub swing: &'static [(f32, [f32; 4])],
}

impl Stride {
    /// `phase` is the share of the cycle since this foot's heel struck.
    pub fn foot(&self, skeleton: &Skeleton, half: &Half, phase: f32) -> FootPose {
        let phase = phase.rem_euclid(1.0);
        let planted = |phase: f32| self.planted(skeleton, half, phase);
        let state = if phase <= self.stance {
            planted(phase)
        } else {
            const STEP: f32 = 1e-3;
            let swing = 1.0 - self.stance;
            let rate = |phase: f32| (planted(phase + STEP) - planted(phase - STEP)) / (2.0 * STEP) * swing;
            let mut keys = vec![(0.0, planted(self.stance))];
            keys.extend(self.swing.iter().map(|&(at, key)| (at, Vec4::from(key))));
            keys.push((1.0, planted(0.0)));
            clamped_spline(&keys, [rate(self.stance), rate(0.0)], (phase - self.stance) / swing)
        };
        FootPose {
            ankle: vec3(self.half_track * half.x, state.y, state.x),
            heading: Quat::IDENTITY,
            pitch: state.z.to_radians(),
            toe_pitch: state.w.to_radians(),
        }
    }

    /// In the form of a key of the swing.
    fn planted(&self, skeleton: &Skeleton, half: &Half, phase: f32) -> Vec4 {
        const TOE_OFF_AT: f32 = 0.86;
        const TOE_PUSH_PITCH: f32 = 22.0;
        let share = phase / self.stance;
        let since = |from: f32| ((share - from) / (1.0 - from)).max(0.0);
        let until_flat = (1.0 - share / self.flat_at).max(0.0);
        let strike = -self.strike_pitch * until_flat * until_flat * (2.0 - until_flat);
        let push =
            self.push_pitch * since(self.heel_off_at).powi(2) * (1.3 - 0.3 * since(self.heel_off_at).powi(2));
        let toe = TOE_PUSH_PITCH * since(TOE_OFF_AT).powi(2);
        let roll = |point: Vec3, pivot: Vec3, degrees: f32| {
            pivot + Quat::from_rotation_x(degrees.to_radians()) * (point - pivot)
        };
        let ankle = roll(skeleton.at(half.foot), skeleton.at(half.toe), push - toe);
        let ankle = roll(roll(ankle, Vec3::Z * TIP_Z, toe), Vec3::Z * HEEL_Z, strike);
        let travel = self.lands_ahead - self.speed * self.seconds * phase;
        Vec4::new(ankle.z + travel, ankle.y, strike + push, strike + toe)
    }
}

/// The cubic spline through the keys that has no step in its acceleration, and these rates at its ends.
fn clamped_spline(keys: &[(f32, Vec4)], ends: [Vec4; 2], at: f32) -> Vec4 {
    let last = keys.len() - 1;
    let span = |nth: usize| keys[nth + 1].0 - keys[nth].0;
    let slope = |nth: usize| (keys[nth + 1].1 - keys[nth].1) / span(nth);
    let mut rates = vec![ends[0]; keys.len()];
    rates[last] = ends[1];
    // Gauss-Seidel, which at least halves the error with each sweep.
    for nth in (0..24).flat_map(|_| 1..last) {
        let (before, after) = (span(nth - 1), span(nth));
        rates[nth] = ((slope(nth - 1) * 3.0 - rates[nth - 1]) * after
            + (slope(nth) * 3.0 - rates[nth + 1]) * before)
            / (2.0 * (before + after));
    }
    let nth = keys.iter().rposition(|key| key.0 <= at).unwrap_or(0).min(last - 1);
    let t = (at - keys[nth].0) / span(nth);
    keys[nth].1.lerp(keys[nth + 1].1, t * t * (3.0 - 2.0 * t))
        + (rates[nth] * (1.0 - t) - rates[nth + 1] * t) * t * (1.0 - t) * span(nth)
}
