//! The ragdoll stage of a pose: active ragdolls by proportional-derivative joint drives with feed-forward.
//!
//! Before the rigid step, `drive` works out each body's goal from the pose so far, and sets the drives. After the
//! stages that bend the clip, `show` writes the bodies back into the pose. `control` changes modes.

mod blend;
mod control;
mod drive;
mod gains;
mod member;
mod report;
mod set;
mod show;
mod state;

pub use gains::starting_drive;
pub use report::{RagdollReport, RagdollStatus};
pub(crate) use set::Ragdolls;
