//! Grey textures that a material's colour tints. Each tiles.

use image::{GrayImage, Luma};

const SIDE: u32 = 256;

/// A repeatable number from 0 to 1.
fn noise(x: u32, y: u32) -> f32 {
    let mixed = (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0xc2b2_ae35);
    (mixed >> 24) as f32 / 255.0
}

fn paint(shade: impl Fn(u32, u32) -> f32) -> GrayImage {
    GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([(shade(x, y) * 255.0).round() as u8]))
}

/// Four tiles, each in quarters: over 2 m, a ruler with marks every half metre.
pub fn tiles() -> GrayImage {
    paint(|x, y| {
        let on_line = |every: u32| [x, y].iter().any(|at| (at + 1) % every < 2);
        let tile = if (x / 128 + y / 128) % 2 == 0 { 1.0 } else { 0.95 };
        match () {
            () if on_line(128) => 0.78,
            () if on_line(64) => tile - 0.05,
            () => tile,
        }
    })
}

pub fn planks() -> GrayImage {
    paint(|x, y| {
        let plank = y * 5 / SIDE;
        let gap = (y * 5) % SIDE < 12;
        if gap { 0.55 } else { 0.84 + 0.1 * noise(plank, 1) + 0.06 * noise((x + plank * 37) / 96, y / 2) }
    })
}
