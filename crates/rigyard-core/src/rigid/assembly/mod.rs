//! Assemblies: dynamic bodies that joints tie together, and what it takes to keep them so.
//!
//! Rapier makes one Gauss-Seidel pass over the joints in each substep, and in effect starts each from
//! nothing. A joint in a chain therefore acts as a spring of about its reduced mass over the square of a
//! substep. So each assembly is given the substeps at which that spring's stretch is too small to see: at first
//! from its masses and its length, and then from how far its joints do give way.

mod all;
mod effort;
mod energy;
mod group;
mod inertia;
mod link;
mod loads;
mod projection;
mod settling;
mod springs;
mod substeps;

pub(super) use all::Assemblies;
pub(super) use group::Watched;
pub(super) use link::{DRIVEN, FRICTION, RAIL, SPRING, is_torn};
pub(super) use projection::is_pressed;
pub(super) use substeps::substeps_of;
