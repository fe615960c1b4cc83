//! From a project and its models to a world, and that world through time.

pub mod authored;
mod define;
mod discard;
mod library;
mod limbs;
mod models;
mod nodes;
mod notes;
mod open;
mod precedent;
mod recording;
mod revise;
mod rigs;
mod scene;
pub mod series;
pub mod signals;
mod skins;
mod softs;
mod statuses;
mod timeline;
mod tree;
mod walkers;

pub use discard::discard;
pub use library::{Error, EventRecord, ObjectState, QueryFilter, QueryHit, QueryShape, Simulation};
pub use limbs::{LimbFault, RestChain, mirror};
pub use models::Models;
pub use notes::{Note, Notes};
pub use open::{OpenError, is_model_path, open, open_bytes, open_from};
pub use recording::Recording;
pub use rigs::moves_itself;
pub use scene::{Origin, Scene, SceneNode};
pub use skins::BoundJoint;
pub use timeline::{Moment, Timeline};
pub use walkers::LEAST_LEGS;
