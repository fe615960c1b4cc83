//! The roles of a rig's bones, and what follows from them. All that rigs a model goes by these.

mod anatomy;
mod bone_part;
mod clip_range;
mod detect;
mod limb_shape;
mod names;
mod picking;
mod range;
mod skeleton;
mod symmetry;
mod transfer;

pub use anatomy::{Anatomy, RigError};
pub(super) use names::Words;
pub use picking::{LimbPick, Pick, faults, missing};
pub use range::JointRange;
pub use symmetry::{Symmetry, left_of};
pub use transfer::{BoneSpace, Transfer, transferred};

pub use crate::parts::{LimbPart, Role};
