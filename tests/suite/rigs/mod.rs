//! Skins, clips, and limbs in the world.

mod actors;
mod bodies;
mod clips;
mod corpus;
mod course;
pub mod fixtures;
mod limb_roles;
mod limbs;
mod obstacles;
mod setup;
mod skins;
mod twists;
