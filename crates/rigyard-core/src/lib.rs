//! Rigyard's geometry, settings and solvers. It reads no files and starts no threads of its own.
//!
//! Games use `rigyard-runtime`. This crate is public only for Rigyard's other crates, and changes without
//! notice.

#![warn(unreachable_pub)]
#![forbid(unsafe_code)]

pub mod character;
pub mod collision;
mod def;
pub mod feet;
pub mod gait;
pub mod geometry;
pub mod ik;
pub mod look;
pub mod navigation;
pub mod parallel;
pub mod parts;
pub mod ragdoll;
pub mod rigid;
mod skeleton;
mod slots;
pub mod soft;
pub mod springs;
mod world;

pub use character::{CharacterState, Floor, Footing, MoveStage, MoveStageKind, MoveTrace};
pub(crate) use collision::ContactTotals;
pub use collision::{
    BodyState, CollisionWorld, Contact, CookedDef, Filter, Hit, ObjectRows, ShapeCache, Status,
    combined_mass, mass_of, principal_axes,
};
pub use def::*;
pub use ragdoll::{RagdollReport, RagdollStatus};
pub use rigid::{Cause, Incident, IncidentKind, JointState};
pub(crate) use skeleton::RigPose;
pub use skeleton::{RigidLink, bones_at_start};
pub(crate) use slots::Slots;
pub use world::{
    Action, Command, Event, EventKind, Firing, Frame, Instance, LogicState, MAX_CHAIN, ObjectStatus, Reading,
    Rigs, Stage, Trial, World, signals,
};
