//! Soft bodies.

mod contacts;
mod example;
pub mod fixtures;
mod meshes;
mod pins;
mod sticks;
mod tearing;
