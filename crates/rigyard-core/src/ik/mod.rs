//! Limb IK that reaches round obstacles.
//!
//! A [`Chain`] describes the bones, a [`LimbState`] holds all that changes, and [`step`] makes one
//! tick. Under it, `solve` takes small steps within limits and clearances, `collide` measures and
//! sweeps the links, and `steer` and `plan` are the two ways round what is in the way.

mod collide;
mod input;
mod outline;
mod plan;
mod report;
mod reporting;
mod scratch;
mod solve;
mod state;
mod steer;
mod target;
mod tick;
mod track;
mod work;

pub(crate) use input::path_point;
pub use input::{LimbInput, Obstacles, OtherLink};
pub use outline::{JointFrame, LimitOutline};
pub use report::{Blocker, LimbReport, LimbStatus, LinkCapsule, LinkReport, LookAhead, LookHit};
pub(crate) use scratch::{Pool, PooledVec};
pub use state::LimbState;
pub use tick::{settle, step};

pub use crate::def::chain::{Chain, ChainError, Limit, LinkDef, MAX_LINKS};
