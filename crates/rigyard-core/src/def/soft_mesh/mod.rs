//! Cooks a mesh and its settings into a net of points and sticks.

mod backstop;
mod binding;
mod cage;
mod cook;
mod links;
mod marks;
pub(crate) mod net;
mod recipe;
mod refine;
mod shared;
mod skin;
mod spatial_hash;
mod topology;
mod worn;

pub use binding::DrawnSurfaces;
pub use cook::{CookError, CookedMesh, MAX_POINTS};
pub use marks::SoftMarks;
pub use recipe::{Recipe, SoftSource};
pub use shared::SoftMesh;
pub use skin::WearerMesh;
pub use topology::Leak;
pub(crate) use topology::half_edges;
pub use worn::WornMesh;
