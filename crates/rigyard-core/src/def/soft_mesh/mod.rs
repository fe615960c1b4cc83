//! Cooks a mesh and its settings into a net of points and sticks.

mod binding;
mod cage;
mod cook;
mod links;
mod marks;
pub(crate) mod net;
mod recipe;
mod shared;
mod spatial_hash;
mod topology;

pub use binding::DrawnSurfaces;
pub use cook::{CookError, CookedMesh, MAX_POINTS};
pub use marks::SoftMarks;
pub use recipe::{Recipe, SoftSource};
pub use shared::SoftMesh;
pub use topology::Leak;
pub(crate) use topology::half_edges;
