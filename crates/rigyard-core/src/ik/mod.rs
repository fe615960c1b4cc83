//! Inverse kinematics with collision avoidance: damped least squares under joint limits and contacts, and
//! RRT-Connect where that gets stuck.
//!
//! A [`Chain`] describes the bones, a [`LimbState`] holds all that changes, and [`step`] runs one tick. Under
//! it, `track` follows the target with the local steps of `solve`, `collide` finds contacts and sweeps the
//! links, and `steer` and `plan` are the two methods of getting round an obstacle. They move the solved pose.
//! `shown` follows that, or the clip, smoothly and without entering anything.
//!
//! The solver works in limb space: the axes of the base, with the root joint at the origin. Tolerances are
//! fractions of the reach, which is the sum of the links' lengths.

mod approach;
pub(crate) mod body;
mod calm;
mod collide;
mod engagement;
mod foresight;
mod input;
mod outline;
mod plan;
mod report;
mod reporting;
mod scratch;
mod shown;
mod solve;
mod spring;
mod state;
mod steer;
mod target;
mod tick;
mod track;
mod work;

pub use input::{BodyCapsule, CarriedCapsule, Duty, LimbInput, Obstacles, OtherLink, OwnBody, OwnPart};
pub use outline::JointFrame;
pub use report::{Blocker, LimbReport, LimbStatus, LinkCapsule, LinkReport};
pub(crate) use scratch::{Pool, PooledVec};
pub use state::LimbState;
pub use tick::{settle, step};

pub use crate::def::chain::{Chain, ChainError, Limit, LinkDef, MAX_LINKS};
