//! Soft bodies.

mod contacts;
mod example;
pub mod fixtures;
mod meshes;
pub mod pins;
mod sticks;
mod tearing;
pub mod worn;
mod worn_judge;
