//! Makes the models in `assets/` again: `cargo run --example make_assets [FOLDER]`.

mod arm;
mod glb;
mod humanoid;
mod quarry;
mod scarab;
mod textures;
mod yard;

use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use glb::{Glb, Paint};
use rigyard::geometry::primitives;

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).map_or_else(|| PathBuf::from("assets"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    for (name, model) in [
        ("yard.glb", yard::build()),
        ("crate.glb", wooden_crate()),
        ("arm.glb", arm::build()),
        ("scarab.glb", scarab::build()),
        ("humanoid.glb", humanoid::build()),
        ("quarry.glb", quarry::build()),
    ] {
        std::fs::write(folder.join(name), model.into_bytes())?;
    }
    Ok(())
}

/// A 0.6 m crate round its origin: a planked core in a frame of battens.
fn wooden_crate() -> Glb {
    const SIDE: f32 = 0.6;
    const BATTEN: f32 = 0.07;
    let mut glb = Glb::default();
    let planks = glb.texture(&textures::planks());
    let core = glb.material("Planks", Paint { colour: 0xe3b778, texture: planks, metres_per_repeat: SIDE });
    let frame =
        glb.material("Battens", Paint { colour: 0xa9743f, texture: planks, metres_per_repeat: SIDE * 5.0 });
    let mut pieces = vec![(core, primitives::cuboid(Vec3::splat(SIDE - 0.03)), Affine3A::IDENTITY)];
    let edge = (SIDE - BATTEN) / 2.0;
    for axis in 0..3 {
        for (u, v) in [(-edge, -edge), (-edge, edge), (edge, -edge), (edge, edge)] {
            let (mut size, mut centre) = (Vec3::splat(BATTEN), Vec3::ZERO);
            size[axis] = if axis == 1 { SIDE } else { SIDE - 2.0 * BATTEN };
            (centre[(axis + 1) % 3], centre[(axis + 2) % 3]) = (u, v);
            pieces.push((frame, primitives::cuboid(size), Affine3A::from_translation(centre)));
        }
    }
    let mesh = glb.mesh("Crate", &pieces, Vec3::splat(SIDE / 2.0));
    glb.node("Crate", None, Some(mesh), Vec3::ZERO);
    glb
}
