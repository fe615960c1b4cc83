//! Walkers: characters whose legs are limbs.
//!
//! In a tick, `limit_input` holds the character's input to what the legs allow, and the mover moves it. Then
//! `passage` looks ahead, `rhythm` says which feet lift, `foothold` and `swing` say where they go, and
//! `body_pose` poses the body over them. Last the limbs are solved, and `tempo` slows the whole gait if
//! one of them has a hard step or has fallen behind.

mod arc;
mod body_pose;
mod corridor;
mod foot;
mod foothold;
mod ground;
mod hip_contact;
mod hip_walls;
mod limit_input;
mod math;
mod phase;
mod prediction;
mod report;
mod review;
mod spring;
mod state;
mod stepping;
mod stride;
mod swing;
mod tick;
mod time_scale;

pub use arc::StepArc;
pub(crate) use foot::LegOrder;
pub use report::{
    Candidate, FootPhase, FootReport, FootholdCandidates, Hindrance, Verdict, WalkerReport, WalkerStatus,
};
pub(crate) use state::GaitState;

pub use crate::def::{LegDef, WalkerDef};
