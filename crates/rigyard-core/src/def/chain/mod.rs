//! A limb's chain of links: its joints, their limits, and forward kinematics.

mod joint;
mod links;
mod posture;
mod random;

pub use joint::Limit;
pub(crate) use joint::{Coordinates, Freedom, Span, rotation_vector};
pub(crate) use links::Link;
pub use links::{Chain, ChainError, LinkDef, MAX_LINKS};
pub(crate) use posture::{PerLink, Points, Posture, Stance, Step};
pub(crate) use random::Random;
