//! The roles of a rig's bones, and what follows from them. All that rigs a model goes by these.

mod anatomy;
mod bone_part;
mod clip_range;
mod detect;
mod limb_shape;
mod names;
mod range;
mod skeleton;

pub use anatomy::{Anatomy, RigError};
pub(super) use names::Words;
pub use range::JointRange;

pub use crate::parts::{LimbPart, Role};
