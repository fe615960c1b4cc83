//! Limb IK that reaches round obstacles.
//!
//! A [`Chain`] describes the bones, a [`LimbState`] holds all that changes, and [`step`] makes one tick.
#![allow(dead_code)]

mod chain;
mod input;
mod joint;
mod outline;
mod posture;
mod program;
mod random;
mod report;
mod tick;

pub use chain::{Chain, ChainError, LinkDef, MAX_LINKS};
pub use input::{LimbInput, Obstacles, OtherLink, path_point};
pub use outline::{JointFrame, LimitOutline};
pub use report::{Blame, LimbReport, LimbStatus, Limit, LinkCapsule, LinkReport, LookAhead, LookHit};
pub use tick::{LimbState, settle, step};
