//! The public face of the crate. Vectors are plain arrays, so that no maths crate is part of it.

mod asset;
mod errors;
mod flags;
mod inputs;
mod outputs;
mod poses;
mod queries;
mod ragdolls;
mod recording;
mod run;
mod spawning;
mod state;
mod timing;
mod values;

pub use asset::Asset;
pub use errors::{Error, SimulationError};
pub use outputs::{ContactPoint, EventRecord, ObjectState, TickEvent};
pub use poses::{BoneInfo, SoftSurface, SoftVertices};
pub use queries::{QueryFilter, QueryHit, QueryShape};
pub use ragdolls::RagdollControl;
pub use run::History;
pub use state::Simulation;
pub use values::{BonePose, Handle, Playback, PrefabHandle, Steering, WorldPose};
