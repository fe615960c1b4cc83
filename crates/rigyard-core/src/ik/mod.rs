//! Limb IK that reaches round obstacles.
//!
//! A [`Chain`] describes the bones, a [`LimbState`] holds all that changes, and [`step`] makes one
//! tick. Under it, `solve` takes small steps within limits and clearances, `collide` measures and
//! sweeps the links, and `steer` and `plan` are the two ways round what is in the way.

mod aim;
mod chain;
mod collide;
mod describe;
mod input;
mod joint;
mod outline;
mod plan;
mod posture;
mod random;
mod report;
mod solve;
mod state;
mod steer;
mod tick;
mod track;
mod work;

pub use chain::{Chain, ChainError, LinkDef, MAX_LINKS};
pub use input::{LimbInput, Obstacles, OtherLink, path_point};
pub use outline::{JointFrame, LimitOutline};
pub use report::{Blocker, LimbReport, LimbStatus, Limit, LinkCapsule, LinkReport, LookAhead, LookHit};
pub use state::LimbState;
pub use tick::{settle, step};
