//! Spring bones: each bone is a damped spherical pendulum that hangs from the one before, and cannot move it.
//!
//! They are integrated by leapfrog with SHAKE for their length, in substeps of about one length at any tick rate.
//! Limits, ties and contacts are then projected out, a tier of bones at a time.

mod broad_phase;
mod constraints;
mod contact;
mod integrate;
mod level;
mod overlaps;
mod state;
mod tick;
mod wind;

pub use overlaps::measure_overlaps;
pub use state::SpringReport;
pub(crate) use state::{Scratch, SpringState};
pub(crate) use tick::SpringInput;
