//! The readers that an export can be laid out for.

use crate::sim::authored::Dialect;

/// Who is to read the physics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Profile {
    /// KHR_physics_rigid_bodies and KHR_implicit_shapes
    #[default]
    Khr,
    /// The OMI extensions, laid out as Godot 4.3 and later import them
    Godot,
}

impl Profile {
    pub(super) fn dialect(self) -> Dialect {
        match self {
            Self::Khr => Dialect::Khr,
            Self::Godot => Dialect::Omi,
        }
    }
}
