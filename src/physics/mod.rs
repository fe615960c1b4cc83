//! The solvers, and the one collision world that they share.

pub mod character;
mod def;
mod events;
mod frame;
mod lanes;
pub mod limb;
mod probes;
pub mod query;
mod rig;
pub mod rigid;
mod route;
pub mod soft;
mod stage;
mod triggers;
pub mod walker;
mod world;
mod zones;

pub use character::{CharacterState, Floor, Footing, MoveHit, MoveStage, MoveStageKind, MoveTrace};
pub use def::*;
pub use events::{Event, EventKind};
pub use frame::{BodyState, Contact, Frame, Status};
pub use probes::Reading;
pub use query::{CollisionWorld, Filter, Hit};
pub use rig::{
    AnimatorDef, BoneDef, BoneRef, BoundClip, LimbDef, RigPose, RigidLink, Rigs, RigsDef, Spot, Trial,
};
pub use stage::{ShapeCache, Stage, mass_of};
pub use world::World;
