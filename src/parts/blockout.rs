use glam::Vec3;

use super::field::section;
use super::{Colour, Round, Shape};
use crate::geometry::{MeshData, primitives};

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
        }
    }

    /// The solid shape that is exactly this piece, where there is one. It is cheaper than triangles,
    /// and has an inside.
    pub fn convex(&self) -> Option<Shape> {
        match self {
            Self::Box(Block { size }) => Some(Shape::cuboid(*size)),
            Self::Ramp(_) => Some(Shape::Hull(super::Hull { points: self.mesh().welded().positions.into() })),
            Self::Cylinder(round) => Some(Shape::Cylinder(round.clone())),
            Self::Stairs(_) | Self::QuarterDome(_) => None,
        }
    }
}
