//! Rigyard's geometry, settings and solvers. It reads no files and starts no threads of its own.
//!
//! Games use `rigyard-runtime`. This crate is public only for Rigyard's other crates, and changes without
//! notice.

#![forbid(unsafe_code)]

pub mod character;
pub mod collision;
mod cooked;
mod def;
mod events;
mod frame;
pub mod gait;
pub mod geometry;
pub mod ik;
pub mod parallel;
pub mod parts;
mod probes;
mod rig;
pub mod rigid;
mod route;
pub mod soft;
mod triggers;
mod world;
mod zones;

pub use character::{CharacterState, Floor, Footing, MoveHit, MoveStage, MoveStageKind, MoveTrace};
pub use collision::{CollisionWorld, Filter, Hit};
pub use cooked::{CookedDef, ShapeCache, mass_of};
pub use def::*;
pub use events::{Event, EventKind};
pub use frame::{BodyState, Contact, Frame, Status};
pub use probes::Reading;
pub use rig::{
    Anchor, AnimatorDef, BoneDef, BoneRef, BoundClip, LimbDef, RigPose, RigidLink, Rigs, RigsDef, Trial,
};
pub use world::World;
