//! Rigid bodies and joints, on Rapier.

mod assembly;
mod build;
mod commands;
mod contacts;
mod forces;
mod hooks;
mod incident;
mod joints;
mod kinematic;
mod leeway;
mod motors;
mod portable;
mod ragdolls;
mod rails;
mod rolling;
mod sides;
mod solver;
mod statics;
mod step;
mod tumbling;
mod watch;

pub(crate) use forces::{InverseMass, Load, PointForce, Reaction};
pub use incident::{Cause, Incident, IncidentKind};
pub use joints::JointState;
pub(crate) use joints::{Muscle, Tone};
pub(crate) use leeway::Leeway;
pub(crate) use ragdolls::Hold;
pub use solver::Rigid;
