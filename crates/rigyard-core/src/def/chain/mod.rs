//! A limb's chain of links: its joints, their limits, and forward kinematics.

mod animated;
mod joint;
mod kinematics;
mod links;
mod rng;
mod swing;

pub use joint::Limit;
pub(crate) use joint::{AngleRange, JointCoords, JointModel, rotation_vector, twist_angle};
pub(crate) use kinematics::{ChainPose, Configuration, JointPositions, JointStep, PerLink};
pub(crate) use links::Link;
pub use links::{Chain, ChainError, LinkDef, MAX_LINKS};
pub(crate) use rng::CounterRng;
