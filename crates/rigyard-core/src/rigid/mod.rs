//! Rigid bodies and joints, on Rapier.

mod build;
mod commands;
mod contacts;
mod forces;
mod hooks;
mod joints;
mod kinematic;
mod motors;
mod rails;
mod rolling;
mod settle;
mod solver;
mod step;

pub(crate) use forces::{InverseMass, Load, PointForce, Reaction};
pub use solver::Rigid;
