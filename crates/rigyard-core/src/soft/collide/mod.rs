//! Contacts, as position constraints with friction: points against solids, edges and faces against the
//! sharp edges that would slip between points, and soft bodies against each other.

mod aabb;
mod edges;
mod obstacles;
mod pairs;
mod points;
mod response;
mod sharp_edges;
mod stops;

use aabb::Aabb3A;
pub use edges::EdgeContacts;
pub use obstacles::{ObstacleShape, SoftObstacle};
pub use pairs::{FaceContacts, IslandBody};
pub use points::PointContacts;
pub use sharp_edges::SharpEdges;
pub use stops::{RestingContact, clamp_to_level};
