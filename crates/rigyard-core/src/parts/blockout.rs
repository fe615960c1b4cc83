use glam::Vec3;

use super::Wall;
use super::field::section;
use super::{Colour, Round, Shape};
use crate::geometry::{MeshData, nets, primitives};

settings! {
    pub struct Block {
        /// Full width, height and depth. A ramp rises toward -Z.
        size: Vec3 = Vec3::new(2.0, 1.0, 3.0) => SIZE,
    }

    pub struct Stairs {
        /// Full width, height and depth. They rise toward -Z.
        size: Vec3 = Vec3::new(1.5, 1.44, 2.24) => SIZE,
        /// How many steps share that height and depth. Comfortable ones rise about 0.18 m.
        steps: u32 = 8 => STEPS,
    }

    pub struct Dome {
        /// The radius of the inside.
        radius: f32 = 3.0 => SIZE,
        /// The thickness of the wall.
        thickness: f32 = 0.2 => SIZE,
        /// Faces from floor to top. Too few and things catch on the corners; each costs triangles.
        segments: u32 = 10 => SEGMENTS,
    }

    pub struct SheetNet {
        /// From side to side.
        width: f32 = 2.0 => SIZE,
        /// From top to bottom.
        height: f32 = 2.0 => SIZE,
        /// Points across. Too few and it folds like card; each costs time.
        columns: u32 = 25 => ROW_POINTS,
        /// Points down. Too few and it folds like card; each costs time.
        rows: u32 = 25 => ROW_POINTS,
    }

    pub struct RopeNet {
        /// From end to end.
        length: f32 = 2.0 => SIZE,
        /// From its middle to its surface.
        radius: f32 = 0.02 => SIZE,
        /// Its straight lengths. Too few and it kinks; too many and it stretches under a load.
        segments: u32 = 24 => ROPE_SEGMENTS,
    }

    pub struct BallNet {
        /// From the centre to the surface.
        radius: f32 = 0.3 => SIZE,
        /// Faces in a quarter turn. Too few and it rolls like a die; each costs time.
        segments: u32 = 6 => CELLS,
    }

    pub struct BlockNet {
        /// Full width, height and depth.
        size: Vec3 = Vec3::splat(0.6) => SIZE,
        /// Faces along its longest side. Too few and it cannot bulge; each costs time.
        segments: u32 = 6 => CELLS,
    }

    /// A piece of level made from a few numbers.
    pub struct Blockout {
        /// Its form.
        piece: Piece = Piece::default(),
        /// What it is painted.
        colour: Colour = Colour::GREY,
    }

    /// Draws an object's solid colliders as its look.
    pub struct Painted {
        /// What it is painted.
        colour: Colour = Colour::hex(0xe0a458),
    }
}
section!(Blockout, "blockout");
section!(Painted, "look");

choice! {
    pub enum Piece {
        /// A wall, floor or crate.
        Box(Block),
        /// A wedge.
        Ramp(Block),
        /// A solid flight of steps.
        Stairs(Stairs),
        /// A pillar.
        Cylinder(Round),
        /// A quarter of a hollow sphere, open toward +Z.
        QuarterDome(Dome),
        /// An upright grid, to be made soft.
        Sheet(SheetNet),
        /// A cord along X, to be made soft.
        Rope(RopeNet),
        /// An evenly divided sphere, to be made soft.
        Ball(BallNet),
        /// An evenly divided box, to be made soft.
        Block(BlockNet),
/// A slab along X, with doorways and windows.
Wall(Wall),
}
}

impl Piece {
    pub fn mesh(&self) -> MeshData {
        match self {
            Self::Box(Block { size }) => primitives::cuboid(*size),
            Self::Ramp(Block { size }) => primitives::ramp(*size),
            Self::Stairs(Stairs { size, steps }) => primitives::stairs(*size, *steps),
            Self::Cylinder(Round { radius, height }) => primitives::frustum(*radius, *radius, *height),
            Self::QuarterDome(Dome { radius, thickness, segments }) => {
                primitives::quarter_dome(*radius, *thickness, *segments)
            }
            Self::Sheet(SheetNet { width, height, columns, rows }) => {
                nets::sheet(glam::vec2(*width, *height), glam::uvec2(*columns, *rows))
            }
            Self::Rope(RopeNet { length, radius, segments }) => {
                let mut mesh = MeshData::default();
                nets::tube(&mut mesh, &nets::line(*length, *segments), *radius);
                mesh
            }
            Self::Ball(BallNet { radius, segments }) => nets::ball(*radius, *segments),
            Self::Block(BlockNet { size, segments }) => nets::block(*size, *segments),
            Self::Wall(wall) => wall.mesh(),
        }
    }

    /// The size of a piece that is made to be soft. An axis that it has no extent along gets its length.
    pub fn net_size(&self) -> Option<Vec3> {
        match self {
            Self::Sheet(SheetNet { width, height, .. }) => {
                Some(Vec3::new(*width, *height, width.max(*height)))
            }
            Self::Rope(RopeNet { length, .. }) => Some(Vec3::splat(*length)),
            Self::Ball(BallNet { radius, .. }) => Some(Vec3::splat(radius * 2.0)),
            Self::Block(BlockNet { size, .. }) => Some(*size),
            _ => None,
        }
    }

    /// The solid shape that is exactly this piece, where there is one. It is cheaper than triangles,
    /// and has an inside.
    pub fn convex(&self) -> Option<Shape> {
        match self {
            Self::Box(Block { size }) | Self::Block(BlockNet { size, .. }) => Some(Shape::cuboid(*size)),
            Self::Ramp(_) => Some(Shape::Hull(super::Hull { points: self.mesh().welded().positions.into() })),
            Self::Cylinder(round) => Some(Shape::Cylinder(round.clone())),
            Self::Wall(wall) if wall.openings.is_empty() => Some(Shape::cuboid(wall.size)),
            Self::Wall(wall) => Some(Shape::Hulls(super::Hulls {
                pieces: wall.boxes().into_iter().map(|it| it.corners().into()).collect(),
            })),
            Self::Stairs(_) | Self::QuarterDome(_) | Self::Sheet(_) | Self::Rope(_) | Self::Ball(_) => None,
        }
    }
}
