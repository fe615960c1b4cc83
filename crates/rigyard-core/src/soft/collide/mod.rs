//! Contacts, as position constraints with friction: points against solids, edges and faces against the
//! sharp edges that would slip between points, and soft bodies against each other.

mod aabb;
mod edges;
mod face_search;
mod obstacles;
mod odometers;
mod pairs;
mod points;
mod response;
mod sharp_edges;
mod stops;

use aabb::Aabb3A;
pub(crate) use edges::EdgeContacts;
pub(crate) use obstacles::{ObstacleShape, SoftObstacle};
pub(crate) use odometers::Odometers;
pub(super) use pairs::{FaceContacts, IslandBody};
pub(crate) use points::PointContacts;
pub(crate) use sharp_edges::SharpEdges;
pub(crate) use stops::{RestingContact, clamp_to_level};
