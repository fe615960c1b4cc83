//! Plain settings. Each is declared once, with its default, unit, range and help, and that
//! declaration serves the file, validation, the inspector and the solvers.

#[macro_use]
mod declare;

mod animator;
mod audit;
mod blockout;
mod body;
mod body_reach;
mod character;
mod check;
mod collider;
mod drive;
mod feet;
pub mod field;
mod fit;
mod ids;
mod joint;
mod joint_axis;
mod limb;
mod look_at;
mod material;
mod part;
mod probe;
pub mod quantity;
mod ragdoll;
mod rig;
mod rule;
mod samples;
mod soft;
mod spring_chain;
mod table;
mod take;
mod transform;
mod triangles;
mod varint;
mod walker;
mod wall;
mod world;
mod zone;

pub use animator::*;
pub use audit::*;
pub use blockout::*;
pub use body::*;
pub use body_reach::*;
pub use character::*;
pub use check::*;
pub use collider::*;
pub use drive::*;
pub use feet::*;
pub use field::Cloud;
pub use fit::*;
pub use ids::*;
pub use joint::*;
pub use joint_axis::*;
pub use limb::*;
pub use look_at::*;
pub use material::*;
pub use part::*;
pub use probe::*;
pub use ragdoll::*;
pub use rig::*;
pub use rule::*;
pub use samples::*;
pub use soft::*;
pub use spring_chain::*;
pub use table::*;
pub use take::*;
pub use transform::*;
pub use triangles::*;
pub use walker::*;
pub use wall::*;
pub use world::*;
pub use zone::*;

/// For fields that are left out of the file while they say nothing.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
