//! Simple shapes that wrap a mesh, and how far they stray from it.

mod art_mesh;
mod ball;
mod boxed;
mod chunk;
mod compound;
mod decompose;
mod deviation;
mod envelope;
mod hull;
mod primitive;
mod round;
mod seams;
mod search;
mod simplify;

pub use art_mesh::ArtMesh;
pub use ball::Ball;
pub use boxed::OrientedBox;
pub use decompose::decompose;
pub use deviation::{Cover, Precision};
pub use hull::ConvexHull;
pub use round::Rod;
pub use search::least_thickness;

pub use compound::{compound, compound_within};
pub use primitive::Primitive;
pub use seams::{Seam, seams};
pub use simplify::simplify;
