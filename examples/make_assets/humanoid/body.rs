//! The trunk and the limbs.

use glam::{Vec3, vec3, vec4};

use super::skeleton::{FOREARM, HEEL_Z, Half, Skeleton, TIP_Z, UPPER_ARM};
use super::skeleton::{forearm_frame, hand_frame, upper_arm_frame};
use super::surface::Coat::{Dark, Gold, Leather, Leggings, Linen, Skin, Tunic};
use super::surface::{Grid, Surfaces, Weights, smoothstep};

pub fn model(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    trunk(surfaces, skeleton);
    for half in &skeleton.halves {
        arm(surfaces, half);
        hand(surfaces, half);
        leg(surfaces, skeleton, half);
        boot(surfaces, half);
    }
}

/// For the trunk, and what is worn on it.
pub fn trunk_weights(skeleton: &Skeleton, at: Vec3) -> Weights {
    let half = &skeleton.halves[usize::from(at.x < 0.0)];
    let shoulder = smoothstep(0.05, 0.16, at.x.abs()) * smoothstep(1.28, 1.38, at.y);
    Weights::from(skeleton.hips)
        .toward(skeleton.spine[0], smoothstep(1.04, 1.13, at.y))
        .toward(skeleton.spine[1], smoothstep(1.11, 1.23, at.y))
        .toward(skeleton.spine[2], smoothstep(1.21, 1.33, at.y))
        .toward(half.clavicle, shoulder * 0.8)
        .toward(skeleton.neck, smoothstep(1.43, 1.48, at.y) * (1.0 - shoulder))
        .toward(skeleton.head, smoothstep(1.5, 1.56, at.y))
}

fn trunk(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    let rings = [
        ([0.85, 0.0, 0.0, 0.0], Leggings),
        ([0.865, -0.005, 0.09, 0.06], Leggings),
        ([0.93, -0.008, 0.148, 0.094], Leggings),
        ([1.0, -0.003, 0.128, 0.087], Tunic),
        ([1.06, 0.0, 0.113, 0.081], Tunic),
        ([1.12, 0.002, 0.113, 0.08], Tunic),
        ([1.19, 0.006, 0.127, 0.09], Tunic),
        ([1.26, 0.014, 0.141, 0.109], Tunic),
        ([1.31, 0.008, 0.147, 0.104], Tunic),
        ([1.37, -0.008, 0.166, 0.083], Tunic),
        ([1.408, -0.015, 0.168, 0.066], Tunic),
        ([1.43, -0.018, 0.118, 0.054], Tunic),
        ([1.45, -0.018, 0.052, 0.047], Skin),
        ([1.48, -0.014, 0.04, 0.042], Skin),
        ([1.55, -0.005, 0.041, 0.044], Skin),
        ([1.57, -0.005, 0.0, 0.0], Skin),
    ];
    surfaces.add(Grid::loft(24, &rings), |at| trunk_weights(skeleton, at));
}

fn arm(surfaces: &mut Surfaces, half: &Half) {
    let rings = [
        ([0.04, 0.0, 0.0, 0.0], Tunic),
        ([0.032, 0.0, 0.024, 0.03], Tunic),
        ([0.01, 0.0, 0.041, 0.048], Tunic),
        ([-0.03, 0.0, 0.05, 0.054], Tunic),
        ([-0.1, 0.0, 0.049, 0.052], Gold),
        ([-0.115, 0.0, 0.05, 0.053], Gold),
        ([-0.117, 0.0, 0.042, 0.045], Linen),
        ([-0.18, 0.0, 0.041, 0.045], Linen),
        ([-0.25, 0.0, 0.036, 0.038], Linen),
        ([-0.28, 0.0, 0.035, 0.036], Linen),
        ([-0.31, 0.0, 0.037, 0.038], Linen),
        ([-0.36, 0.0, 0.035, 0.037], Leather),
        ([-0.362, 0.0, 0.041, 0.043], Leather),
        ([-0.42, 0.0, 0.034, 0.037], Leather),
        ([-0.49, 0.0, 0.026, 0.03], Gold),
        ([-0.503, 0.0, 0.026, 0.03], Gold),
        ([-0.505, 0.0, 0.019, 0.024], Skin),
        ([-0.53, 0.0, 0.017, 0.023], Skin),
        ([-0.555, 0.002, 0.019, 0.034], Skin),
        ([-0.59, 0.001, 0.017, 0.041], Skin),
        ([-0.62, 0.0, 0.013, 0.04], Skin),
        ([-0.632, 0.0, 0.0, 0.0], Skin),
    ];
    let bent = |at: Vec3| {
        let below = forearm_frame().transform_point3(at + Vec3::Y * UPPER_ARM);
        upper_arm_frame().transform_point3(at).lerp(below, smoothstep(-0.03, 0.03, -at.y - UPPER_ARM))
    };
    surfaces.add_on_side(half.x, Grid::loft(12, &rings).map(bent), |at| {
        let [upper, fore] =
            [upper_arm_frame(), forearm_frame()].map(|it| -it.inverse().transform_point3(at).y);
        Weights::from(half.clavicle)
            .toward(half.upper_arm, smoothstep(-0.055, 0.04, upper))
            .toward(half.forearm, smoothstep(-0.04, 0.04, fore))
            .toward(half.twist, smoothstep(0.05, 0.2, fore))
            .toward(half.hand, smoothstep(FOREARM - 0.025, FOREARM + 0.02, fore))
    });
}

fn hand(surfaces: &mut Surfaces, half: &Half) {
    let place = |at| hand_frame().transform_point3(at);
    let local = |at| hand_frame().inverse().transform_point3(at);
    let fingers = [
        (0.028, 0.076, half.index),
        (0.009, 0.083, half.middle),
        (-0.01, 0.077, half.middle),
        (-0.028, 0.062, half.middle),
    ];
    for (z, length, bones) in fingers {
        let keys = [
            vec4(0.0, -0.078, z, 0.0115),
            vec4(-0.002, -0.085 - length / 2.0, z * 1.08, 0.01),
            vec4(-0.01, -0.085 - length, z * 1.12, 0.008),
        ];
        surfaces.add_on_side(half.x, Grid::strand(Skin, [5, 6], &keys, Vec3::X, 1.0).map(place), |at| {
            let along = -local(at).y;
            Weights::from(half.hand)
                .toward(bones[0], smoothstep(0.078, 0.102, along))
                .toward(bones[1], smoothstep(0.118, 0.142, along))
        });
    }
    let keys = [
        vec4(-0.003, -0.024, 0.012, 0.016),
        vec4(-0.014, -0.06, 0.048, 0.012),
        vec4(-0.02, -0.096, 0.06, 0.009),
    ];
    surfaces.add_on_side(half.x, Grid::strand(Skin, [5, 6], &keys, Vec3::X, 1.0).map(place), |at| {
        let along = -local(at).y;
        Weights::from(half.hand)
            .toward(half.thumb[0], smoothstep(0.015, 0.045, along))
            .toward(half.thumb[1], smoothstep(0.05, 0.075, along))
    });
}

fn leg(surfaces: &mut Surfaces, skeleton: &Skeleton, half: &Half) {
    let rings = [
        ([0.985, 0.0, 0.0, 0.0], Leggings),
        ([0.965, 0.0, 0.045, 0.055], Leggings),
        ([0.9, 0.0, 0.072, 0.082], Leggings),
        ([0.8, 0.005, 0.074, 0.081], Leggings),
        ([0.68, 0.01, 0.063, 0.069], Leggings),
        ([0.57, 0.013, 0.05, 0.054], Leggings),
        ([0.51, 0.016, 0.047, 0.051], Leggings),
        ([0.46, 0.008, 0.046, 0.05], Leggings),
        ([0.405, 0.0, 0.049, 0.055], Leather),
        ([0.407, 0.0, 0.06, 0.067], Leather),
        ([0.4, 0.0, 0.062, 0.069], Leather),
        ([0.345, -0.004, 0.06, 0.067], Gold),
        ([0.335, -0.004, 0.06, 0.067], Gold),
        ([0.333, -0.004, 0.052, 0.059], Leather),
        ([0.27, -0.008, 0.047, 0.053], Leather),
        ([0.19, -0.011, 0.038, 0.042], Leather),
        ([0.13, -0.013, 0.035, 0.041], Leather),
        ([0.085, -0.013, 0.037, 0.047], Leather),
        ([0.05, -0.015, 0.035, 0.047], Leather),
        ([0.04, -0.015, 0.0, 0.0], Leather),
    ];
    let x = skeleton.at(half.thigh).x.abs();
    surfaces.add_on_side(half.x, Grid::loft(14, &rings).map(|at| at + Vec3::X * x), |at| {
        Weights::from(skeleton.hips)
            .toward(half.thigh, smoothstep(1.0, 0.88, at.y))
            .toward(half.shin, smoothstep(0.56, 0.46, at.y))
            .toward(half.foot, smoothstep(0.14, 0.06, at.y))
    });
}

fn boot(surfaces: &mut Surfaces, half: &Half) {
    // Each section's place along the foot, half its width, and its height.
    let sections = [
        (HEEL_Z, 0.0, 0.05),
        (HEEL_Z + 0.002, 0.018, 0.07),
        (-0.055, 0.033, 0.09),
        (-0.02, 0.039, 0.11),
        (0.02, 0.04, 0.108),
        (0.055, 0.043, 0.08),
        (0.09, 0.047, 0.061),
        (0.11, 0.047, 0.056),
        (0.13, 0.045, 0.053),
        (0.158, 0.036, 0.047),
        (TIP_Z - 0.003, 0.02, 0.036),
        (TIP_Z, 0.0, 0.03),
    ];
    const SOLE: f32 = 0.014;
    let weights = |at: Vec3| Weights::from(half.foot).toward(half.toe, smoothstep(0.085, 0.115, at.z));
    let upper = Grid::tube(sections.len(), 12, |row, angle| {
        let (z, wide, high) = sections[row];
        let y = if wide == 0.0 { 0.3 } else { (0.25 + 0.75 * angle.cos()).max(0.0) };
        (vec3(0.088 + angle.sin() * wide, SOLE - 0.004 + (high - SOLE) * y, z), Leather)
    });
    surfaces.add_on_side(half.x, upper, weights);
    let sole = Grid::tube(sections.len(), 8, |row, angle| {
        let (z, wide, _) = sections[row];
        let square = |round: f32| if wide == 0.0 { 0.0 } else { (round * 2.0).clamp(-1.0, 1.0) };
        (
            vec3(0.088 + square(angle.sin()) * (wide + 0.002), SOLE / 2.0 * (1.0 + square(angle.cos())), z),
            Dark,
        )
    });
    surfaces.add_on_side(half.x, sole, weights);
}
