//! Simple shapes that wrap a mesh, and how far they stray from it.

mod art_mesh;
mod ball;
mod boxed;
mod decompose;
mod deviation;
mod hull;
mod round;
mod search;

pub use art_mesh::ArtMesh;
pub use ball::Ball;
pub use boxed::OrientedBox;
pub use decompose::decompose;
pub use deviation::{Cover, Precision};
pub use hull::ConvexHull;
pub use round::Rod;
pub use search::least_thickness;
