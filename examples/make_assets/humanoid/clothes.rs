//! What is worn over the body.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::body::trunk_weights;
use super::skeleton::{PANELS, SKIRT_JOINTS, Skeleton, on_skirt};
use super::surface::Coat::{Cape, Gold, Leather, Linen, Tunic};
use super::surface::{Grid, Surfaces, Weights, curve, smoothstep};

pub fn model(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    skirt(surfaces, skeleton);
    let belt = [
        ([1.078, 0.0, 0.11, 0.078], Leather),
        ([1.076, 0.0, 0.122, 0.09], Leather),
        ([1.032, 0.0, 0.141, 0.104], Leather),
        ([1.028, 0.0, 0.128, 0.092], Leather),
    ];
    let scarf = [
        ([1.478, -0.014, 0.038, 0.04], Cape),
        ([1.485, -0.016, 0.054, 0.057], Cape),
        ([1.468, -0.016, 0.07, 0.07], Cape),
        ([1.452, -0.015, 0.074, 0.072], Cape),
        ([1.442, -0.014, 0.102, 0.083], Cape),
        ([1.42, -0.012, 0.122, 0.089], Cape),
        ([1.405, -0.012, 0.1, 0.066], Cape),
    ];
    let draped = |at: Vec3| at - Vec3::Y * 0.035 * smoothstep(0.0, 0.09, at.z);
    let worn = [
        Grid::loft(24, &belt),
        Grid::loft(20, &scarf).map(draped),
        Grid::egg(Gold, [4, 12], vec3(0.0, 1.054, 0.098), vec3(0.027, 0.025, 0.009)),
        Grid::egg(Gold, [4, 12], vec3(0.0, 1.392, 0.077), vec3(0.019, 0.019, 0.009)),
    ];
    let buttons = [(1.325, 0.107), (1.265, 0.123), (1.205, 0.102), (1.145, 0.085)]
        .map(|(y, z)| Grid::egg(Gold, [4, 8], vec3(0.0, y, z), vec3(0.008, 0.008, 0.005)));
    for grid in worn.into_iter().chain(buttons) {
        surfaces.add(grid, |at| trunk_weights(skeleton, at));
    }
}

fn skirt(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    let downs = [0.0, 0.05, 0.1, 0.18, 0.28, 0.4, 0.5, 0.6, 0.7, 0.8, 0.89, 0.92, 1.0];
    let grid = Grid::tube(downs.len(), 48, |row, angle| {
        let down = downs[row];
        let pleat = 1.0 + 0.035 * down * (angle * 12.0).cos();
        let coat = [Linen, Linen, Gold].get(downs.len() - 1 - row).copied().unwrap_or(Tunic);
        (on_skirt(down, angle) * vec3(pleat, 1.0, pleat), coat)
    });
    surfaces.add(grid, |at| {
        let down = (on_skirt(0.0, 0.0).y - at.y) / (on_skirt(0.0, 0.0).y - on_skirt(1.0, 0.0).y);
        let (side, front) = (on_skirt(down, PI / 2.0), on_skirt(down, 0.0));
        let angle = (at.x / side.x).atan2((at.z - side.z) / (front.z - side.z));
        let place = angle.rem_euclid(TAU) / TAU * PANELS as f32;
        let chain = |panel: usize| {
            let bones = skeleton.skirt[panel % PANELS].into_iter().zip(SKIRT_JOINTS);
            bones.fold(Weights::from(skeleton.hips), |weights, (bone, from)| {
                weights.toward(bone, smoothstep(from - 0.1, from + 0.1, down))
            })
        };
        chain(place as usize).toward(chain(place as usize + 1), place.fract())
    });
}

/// A single sheet of 14 rows of 10 points, which hangs from under the scarf and clears the skirt.
pub fn cape(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    // Half its width, its depth in the middle, and how far forward its edges curl, from top to hem.
    let sections = [
        vec3(0.095, -0.096, 0.04),
        vec3(0.165, -0.14, 0.04),
        vec3(0.19, -0.17, 0.04),
        vec3(0.21, -0.205, 0.05),
        vec3(0.23, -0.245, 0.06),
        vec3(0.25, -0.28, 0.07),
    ];
    let grid = Grid::sheet(Cape, [14, 10], |down, across| {
        let [wide, z, curl] = curve(&sections, down * 5.0).to_array();
        let x = across * 2.0 - 1.0;
        let fold = 0.014 * down * (across * TAU * 3.0).cos();
        vec3(x * wide, 1.428 - down * (0.74 - 0.04 * x * x), z + curl * x * x + fold)
    });
    surfaces.add(grid, |at| {
        Weights::from(skeleton.spine[2]).toward(skeleton.spine[1], 0.5 * smoothstep(1.35, 1.0, at.y))
    });
}
