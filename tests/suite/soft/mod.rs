//! Soft bodies.

mod contacts;
pub mod fixtures;
mod meshes;
mod pins;
mod sticks;
mod tearing;
