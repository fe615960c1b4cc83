//! From a project and its models to a world, and that world through time.

mod actors;
pub mod authored;
mod body_reaches;
mod checkpoints;
mod define;
mod discard;
mod instances;
mod limbs;
pub(crate) mod merge;
mod models;
mod nodes;
mod notes;
mod open;
mod precedent;
mod prefab_files;
mod ragdolls;
mod recording;
mod revise;
mod rig_roles;
mod rigs;
mod rules;
mod ruling;
mod scene;
mod script;
pub mod series;

mod skins;
mod softs;
mod spawns;
mod springs;

mod timeline;
mod tree;
mod walkers;
mod wearers;

pub use discard::discard;
pub use limbs::{LimbFault, RestChain, mirror};
pub use models::{Models, PrefabReading};
pub use notes::Notes;
pub use open::{OpenError, is_model_path, open, open_bytes, open_from};
pub use recording::Recording;
pub use rig_roles::RoleFault;
pub use rigs::moves_itself;
pub use rigyard_core::{ObjectStatus, signals};
pub use ruling::{FitRequest, Ruling};
pub use scene::{Origin, Scene, SceneNode};
pub use script::Script;
pub(crate) use skins::BoundJoint;
pub use springs::largest_scale;
pub use timeline::{Moment, Timeline};
pub use walkers::LEAST_LEGS;
