//! Procedural locomotion for walkers, which are characters whose legs are limbs: a phase-driven gait with
//! foot locking, predicted footholds and a sprung body.
//!
//! In a tick, `limit_input` limits the character's input to what the legs allow, and the mover moves the
//! character. Then `tick` runs the stages: `corridor` looks ahead, `stepping` lifts feet by the gait `phase`,
//! `foothold` and `swing` choose where they land and by what arc, and `body_pose` poses the body over them and
//! over the ground's `profile`. `heel` rolls the trailing feet, and `clip_phase` keeps a clip in step. Once the limbs are solved, `review` reads them back, and `time_scale` slows the whole gait if a step is
//! hard or a limb has fallen behind.
//!
//! Character space is that of the mover's shape. Body space is that of the rig, which is raised and tilted
//! from it. A foot's resting spot is the point under the body that its steps centre on.

mod arc;
mod body_pose;
mod clip_phase;
mod corridor;
mod foot;
mod foothold;
mod ground;
mod heel;
mod hip_contact;
mod hip_walls;
mod limit_input;
mod math;
mod phase;
mod prediction;
mod profile;
mod remedy;
mod report;
mod review;
mod spring;
mod state;
mod stepping;
mod stride;
mod swing;
mod tick;
mod time_scale;

pub(crate) use foot::LegOrder;
pub use report::{Candidate, FootPhase, Hindrance, Remedy, Verdict, WalkerReport, WalkerStatus};

pub(crate) use state::GaitState;

pub use crate::def::{LegDef, PitchedBone, WalkerDef};
