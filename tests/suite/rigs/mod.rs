//! Skins, clips, and limbs in the world.

mod actors;
mod bodies;
mod clips;
mod corpus;
mod course;
pub mod fixtures;
pub mod generated;
mod limb_roles;
mod limbs;
mod obstacles;
mod reuse;
mod roles;
mod setup;
mod skins;
mod twists;
