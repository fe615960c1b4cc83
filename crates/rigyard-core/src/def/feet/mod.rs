//! What foot placement knows of a rig before it runs: its legs and soles, and when each clip puts them down.

mod contacts;
mod legs;
mod placement;
mod print;

pub use contacts::ClipContacts;
pub(crate) use contacts::{Cue, Landing, Track};
pub use legs::{LegBones, SkinPoint};
pub(crate) use legs::{LegPose, MAX_SEGMENTS, PlacedLeg, Sole, contact_weight};
pub use placement::{FeetDef, FeetFault, FeetSource};
pub use print::Print;
