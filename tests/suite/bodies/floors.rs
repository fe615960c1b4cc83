//! Level floors made in every way, and things to put on them.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::geometry::{MeshData, primitives};
use rigyard::parts::*;
use tempfile::TempDir;

use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

/// Each floor has its top at y = 0, and reaches at least this many metres from the origin.
pub const REACH: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floor {
    Slab,
    Boxes,
    Blockouts,
    /// Boxes that are the colliders of one object.
    Compound,
    HexagonalHulls,
    /// Discs that overlap.
    Cylinders,
    /// Two triangles, 40 m across.
    Quad,
    Grid,
    /// Closed boxes of triangles, each a node of its own.
    MeshKit,
    /// The same, as one mesh with faces inside it.
    MergedKit,
    /// Boxes, hulls and discs of several depths, whose seams do not line up.
    Mixed,
}

impl Floor {
    pub const SEAMED: [Self; 9] = [
        Self::Boxes,
        Self::Blockouts,
        Self::Compound,
        Self::HexagonalHulls,
        Self::Cylinders,
        Self::Grid,
        Self::MeshKit,
        Self::MergedKit,
        Self::Mixed,
    ];

    /// `side` is the size of a tile. The sketch lasts as long as the folder.
    pub fn sketch(self, side: f32) -> (Option<TempDir>, Sketch) {
        let count = (REACH / side).ceil() as i32 + 1;
        let cells = || (-count..=count).flat_map(|x| (-count..=count).map(move |z| (x, z)));
        let centre = |(x, z): (i32, i32)| vec3(x as f32 * side, -0.25, z as f32 * side);
        let size = vec3(side, 0.5, side);
        let of_file = |file: GltfSketch| {
            let (folder, sketch) = file.sketch();
            (Some(folder), sketch)
        };
        let hull = |points: Vec<Vec3>| collider(Shape::Hull(Hull { points: points.into() }));
        let disc = |height| collider(Shape::Cylinder(Round { radius: side * 0.75, height }));
        let mut sketch = Sketch::default();
        match self {
            Self::Slab => _ = sketch.floor(),
            Self::Boxes => {
                cells().for_each(|at| _ = sketch.add("Tile", centre(at), [collider(Shape::cuboid(size))]))
            }
            Self::Blockouts => cells().for_each(|at| {
                let piece = Piece::Box(Block { size });
                let top = piece.mesh().positions.iter().map(|it| it.y).fold(f32::MIN, f32::max);
                sketch.blockout("Tile", centre(at).with_y(-top), piece);
            }),
            Self::Compound => {
                let tile =
                    |at| Part::Collider(Collider { offset: centre(at), ..Collider::of(Shape::cuboid(size)) });
                sketch.add("Tiles", Vec3::ZERO, cells().map(tile));
            }
            Self::HexagonalHulls => cells().for_each(|(x, z)| {
                let corner = |nth: u32| {
                    Quat::from_rotation_y(nth as f32 * TAU / 6.0) * vec3(0.0, 0.0, side * 2.0 / 3.0)
                };
                let corners = (0..12).map(|nth| corner(nth % 6).with_y(if nth < 6 { 0.25 } else { -0.25 }));
                let across = (x as f32 + (z & 1) as f32 * 0.5) * side * 2.0 / 3_f32.sqrt();
                sketch.add("Tile", centre((x, z)).with_x(across), [hull(corners.collect())]);
            }),
            Self::Cylinders => cells().for_each(|at| _ = sketch.add("Tile", centre(at), [disc(0.5)])),
            Self::Quad => return of_file(GltfSketch::of_mesh(&grid(40.0, 1))),
            Self::Grid => {
                return of_file(GltfSketch::of_mesh(&grid(side * count as f32 * 2.0, count as u32 * 2)));
            }
            Self::MeshKit => {
                let mut file = GltfSketch::of_mesh(&primitives::cuboid(size));
                let node =
                    |at| serde_json::json!({"name": format!("{at:?}"), "mesh": 0, "translation": centre(at)});
                file.json["nodes"] = cells().map(node).collect();
                file.json["scenes"][0]["nodes"] = (0..cells().count()).collect();
                return of_file(file);
            }
            Self::MergedKit => {
                let (mut all, tile) = (MeshData::default(), primitives::cuboid(size));
                cells().for_each(|at| all.append_bare(&tile, &Affine3A::from_translation(centre(at))));
                return of_file(GltfSketch::of_mesh(&all));
            }
            Self::Mixed => cells().for_each(|(x, z)| {
                let depth = 0.1 + (x * 7 + z * 3).rem_euclid(4) as f32 * 0.3;
                let size = size.with_y(depth);
                let tile = match (x + z * 2).rem_euclid(3) {
                    0 => collider(Shape::cuboid(size)),
                    1 => hull(primitives::cuboid(size).positions),
                    _ => disc(depth),
                };
                let at = centre((x, z)).with_y(-depth * 0.5) + Vec3::X * side * 0.3 * z.rem_euclid(3) as f32;
                let id = sketch.add("Tile", at, [tile]);
                sketch.object(id).transform.rotation.y = 90.0 * x.rem_euclid(4) as f32;
            }),
        }
        (None, sketch)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Box,
    Cylinder,
    Cone,
    /// A prism of seven sides.
    Hull,
    /// The same, whose points are turned in its own axes.
    SlantedHull,
}

impl Form {
    pub const ALL: [Self; 5] = [Self::Box, Self::Cylinder, Self::Cone, Self::Hull, Self::SlantedHull];

    /// It stands on its base, half its height below its origin.
    pub fn collider(self, width: f32, height: f32) -> Part {
        let round = Round { radius: width * 0.5, height };
        let prism = |turn: Quat| {
            let corner = |nth: u32| {
                let at = vec3(width * 0.5, if nth < 7 { height * 0.5 } else { -height * 0.5 }, 0.0);
                turn * Quat::from_rotation_y((nth % 7) as f32 * TAU / 7.0) * at
            };
            Shape::Hull(Hull { points: (0..14).map(corner).collect() })
        };
        match self {
            Self::Box => collider(Shape::cuboid(vec3(width, height, width))),
            Self::Cylinder => collider(Shape::Cylinder(round)),
            Self::Cone => collider(Shape::Cone(round)),
            Self::Hull => collider(prism(Quat::IDENTITY)),
            Self::SlantedHull => Part::Collider(Collider {
                rotation: Vec3::X * -40.0,
                ..Collider::of(prism(Quat::from_rotation_x(40_f32.to_radians())))
            }),
        }
    }
}

/// Tick rates and substeps.
pub fn any_settings() -> impl Strategy<Value = WorldSettings> {
    (prop::sample::select(&[30, 50, 60, 120, 240][..]), prop::sample::select(&[2, 4, 4, 8, 16][..]))
        // In a longer substep, gravity alone moves a small thing by its own height.
        .prop_map(|(tick_rate, substeps): (u32, u32)| WorldSettings {
            tick_rate,
            substeps: substeps.max(120_u32.div_ceil(tick_rate)),
            ..WorldSettings::default()
        })
}

/// Spread evenly over the orders of magnitude.
pub fn any_between(least: f32, most: f32) -> impl Strategy<Value = f32> {
    (least.ln()..most.ln()).prop_map(f32::exp)
}

pub fn heading(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::X
}

pub fn set_friction(sketch: &mut Sketch, friction: f32) {
    (sketch.material().static_friction, sketch.material().dynamic_friction) = (friction, friction);
}
