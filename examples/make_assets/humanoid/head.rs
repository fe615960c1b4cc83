//! The head, the face and the hair.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec4, vec3, vec4};

use super::skeleton::{PONYTAIL, Skeleton};
use super::surface::Coat::{Dark, Gold, Hair, Lips, Skin, Tunic, White};
use super::surface::{Coat, Grid, Surfaces, Weights, curve, smoothstep};

/// Radians round the head for each metre of the face's flat drawing.
const WRAP: f32 = 10.0;

/// `out` metres off the skull, at angles from the front and above the level.
fn on_skull(round: f32, up: f32, out: f32) -> Vec3 {
    let toward = vec3(round.sin() * up.cos(), up.sin(), round.cos() * up.cos());
    let jaw = toward.y.min(0.0).powi(2);
    let point = toward * vec3(0.091 * (1.0 - 0.1 * jaw), if jaw > 0.0 { 0.122 } else { 0.108 }, 0.1);
    vec3(0.0, 1.626, 0.006 + 0.042 * jaw) + point + toward * out
}

/// Wraps a flat drawing, in which Z is the height off the skin.
fn on_face(at: Vec3) -> Vec3 {
    on_skull(at.x * WRAP, at.y * WRAP, at.z)
}

pub fn model(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    let head = |_| Weights::from(skeleton.head);
    let skull =
        Grid::tube(17, 24, |row, angle| (on_skull(angle, FRAC_PI_2 - PI * row as f32 / 16.0, 0.0), Skin));
    surfaces.add(skull, head);
    for x in [1.0, -1.0] {
        paired_features().into_iter().for_each(|it| surfaces.add_on_side(x, it.map(on_face), head));
    }
    let nose =
        [vec4(0.0, -0.008, -0.004, 0.005), vec4(0.0, -0.024, 0.001, 0.007), vec4(0.0, -0.034, 0.004, 0.0095)];
    let smile =
        [vec4(-0.025, -0.06, 0.0, 0.0012), vec4(0.0, -0.066, 0.0, 0.0042), vec4(0.025, -0.06, 0.0, 0.0012)];
    surfaces.add(Grid::strand(Skin, [4, 8], &nose, Vec3::Z, 1.0).map(on_face), head);
    surfaces.add(Grid::strand(Lips, [6, 6], &smile, Vec3::Z, 0.6).map(on_face), head);
    hair().into_iter().for_each(|it| surfaces.add(it, head));
    ponytail(surfaces, skeleton);
}

/// The left eye, its brow and the ear, drawn flat.
fn paired_features() -> Vec<Grid> {
    let disc = |coat: Coat, centre, radii| Grid::egg(coat, [4, 12], centre, radii);
    let line = |coat, keys: &[Vec4]| Grid::strand(coat, [6, 5], keys, Vec3::Z, 0.6);
    let lashes = [
        vec4(0.023, -0.009, 0.0005, 0.001),
        vec4(0.033, 0.003, 0.0015, 0.0022),
        vec4(0.051, 0.0035, 0.0015, 0.0028),
        vec4(0.066, -0.004, 0.0005, 0.0014),
    ];
    let brow =
        [vec4(0.022, 0.02, 0.0, 0.003), vec4(0.045, 0.0245, 0.0, 0.0032), vec4(0.067, 0.018, 0.0, 0.0012)];
    vec![
        disc(White, vec3(0.043, -0.008, 0.0), vec3(0.02, 0.0125, 0.002)),
        disc(Tunic, vec3(0.041, -0.0075, 0.0015), vec3(0.0115, 0.011, 0.0015)),
        disc(Dark, vec3(0.041, -0.0075, 0.0025), vec3(0.0065, 0.0065, 0.001)),
        Grid::egg(White, [2, 6], vec3(0.045, -0.003, 0.0034), vec3(0.0028, 0.0026, 0.0006)),
        line(Dark, &lashes),
        line(Hair, &brow),
        Grid::egg(Skin, [6, 8], vec3(0.158, -0.018, 0.002), vec3(0.013, 0.021, 0.011)),
    ]
}

fn hair() -> Vec<Grid> {
    const ROWS: usize = 10;
    // The hairline's angle above the level, at even steps from the brow to the nape.
    let hairline = [0.66, 0.6, 0.36, -0.02, 0.04, -0.42, -0.66, -0.74, -0.76];
    let cap = Grid::tube(ROWS + 1, 32, |row, angle| {
        let edge = curve(&hairline, (PI - (angle - PI).abs()) / PI * 8.0);
        let share = row as f32 / ROWS as f32;
        let combed = 0.0016 * (angle * 16.0).cos() * share;
        let out = if row == ROWS { -0.002 } else { 0.015 - 0.006 * share.powi(3) + combed };
        (on_skull(angle, FRAC_PI_2 + (edge - FRAC_PI_2) * share.powf(0.8), out), Hair)
    });
    // Each lock's angles round and up, its height off the skull, and its radius.
    let locks = [
        [
            [0.45, 1.1, 0.008, 0.014],
            [0.1, 0.76, 0.014, 0.027],
            [-0.5, 0.5, 0.012, 0.022],
            [-1.05, 0.16, 0.005, 0.003],
        ],
        [
            [0.4, 1.0, 0.008, 0.012],
            [0.24, 0.7, 0.011, 0.019],
            [0.0, 0.48, 0.008, 0.013],
            [-0.3, 0.34, 0.003, 0.002],
        ],
        [
            [0.45, 1.05, 0.008, 0.012],
            [0.66, 0.7, 0.013, 0.022],
            [0.92, 0.4, 0.011, 0.018],
            [1.12, 0.1, 0.005, 0.003],
        ],
        [
            [1.1, 0.6, 0.006, 0.012],
            [1.22, 0.15, 0.01, 0.015],
            [1.24, -0.3, 0.01, 0.011],
            [1.15, -0.72, 0.014, 0.002],
        ],
        [
            [-1.1, 0.6, 0.006, 0.012],
            [-1.22, 0.15, 0.01, 0.015],
            [-1.24, -0.3, 0.01, 0.011],
            [-1.15, -0.72, 0.014, 0.002],
        ],
    ];
    let lock = |keys: [[f32; 4]; 4]| {
        let outward = on_skull(keys[1][0], keys[1][1], 1.0) - on_skull(keys[1][0], keys[1][1], 0.0);
        let keys = keys.map(|[round, up, out, radius]| on_skull(round, up, out).extend(radius));
        Grid::strand(Hair, [8, 8], &keys, outward, 0.42)
    };
    let band = [PONYTAIL[0] + vec3(0.0, -0.002, 0.012), PONYTAIL[0] + vec3(0.0, 0.004, -0.014)];
    let band = Grid::strand(Gold, [1, 10], &band.map(|at| at.extend(0.024)), Vec3::X, 1.0);
    locks.into_iter().map(lock).chain([cap, band]).collect()
}

fn ponytail(surfaces: &mut Surfaces, skeleton: &Skeleton) {
    let radii = [0.016, 0.034, 0.042, 0.037, 0.024, 0.003];
    let keys: Vec<_> = PONYTAIL.iter().zip(radii).map(|(at, radius)| at.extend(radius)).collect();
    surfaces.add(Grid::strand(Hair, [15, 10], &keys, Vec3::X, 1.0), |at| {
        (1..skeleton.ponytail.len()).fold(Weights::from(skeleton.ponytail[0]), |weights, nth| {
            let past = (at - PONYTAIL[nth]).dot((PONYTAIL[nth + 1] - PONYTAIL[nth - 1]).normalize());
            weights.toward(skeleton.ponytail[nth], smoothstep(-0.035, 0.035, past))
        })
    });
}
