//! Simple shapes that wrap a mesh, and how far they stray from it.

mod ball;
mod boxed;
mod decompose;
mod deviation;
mod hull;
mod round;
mod search;
mod skin;

pub use ball::Ball;
pub use boxed::OrientedBox;
pub use decompose::decompose;
pub use deviation::{Cover, Precision};
pub use hull::ConvexHull;
pub use round::Rod;
pub use search::least_thickness;
pub use skin::Skin;
