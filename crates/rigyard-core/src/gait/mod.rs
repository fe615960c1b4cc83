//! Walkers: characters whose legs are limbs.
//!
//! In a tick, `limit_input` holds the character's input to what the legs allow, and the mover moves it. Then
//! `passage` looks ahead, `rhythm` says which feet lift, `foothold` and `swing` say where they go, and
//! `body_pose` poses the body over them. Last the limbs are solved, and `tempo` slows the whole gait if
//! one of them has a hard step or has fallen behind.

mod arc;
mod body_pose;
mod foot;
mod foothold;
mod ground;
mod hips;
mod limit_input;
mod outlook;
mod passage;
mod report;
mod rhythm;
mod room;
mod state;
mod stepping;
mod swing;
mod tempo;

pub use arc::StepArc;
pub use report::{
    Candidate, Candidates, FootPhase, FootReport, Hindrance, Verdict, WalkerReport, WalkerStatus,
};
pub use {foot::LegOrder, state::GaitState};

pub use crate::def::{LegDef, WalkerDef};

/// The part of a vector that is across the ground.
fn level(vector: glam::Vec3) -> glam::Vec3 {
    vector.with_y(0.0)
}

/// From 0 to 1, with no speed at either end.
fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
