//! A world's definition, as plain data in world space. Equal definitions give equal runs.

mod actor;
mod bodies;
pub(crate) mod chain;
mod cone;
pub(crate) mod feet;
pub mod freedoms;
mod index;
mod leg_posture;
mod look_at;
mod place;
mod rig;
mod root_motion;
pub(crate) mod route;
mod rows;
mod soft;
pub(crate) mod soft_mesh;
mod stride_clip;
mod walker;
mod world;

pub(crate) use bodies::{AIR_DENSITY, falloff};
pub use bodies::{BodyDef, CharacterDef, ColliderDef, JointDef, Motion, Mount, ProbeDef, ZoneDef};
pub use cone::Cone;
pub use feet::{ClipContacts, FeetDef, FeetFault, FeetSource, LegBones, Print, SkinPoint};
pub use index::{BodyIndex, BoneRef, ColliderIndex, LayerMask};
pub use look_at::LookAtDef;
pub use place::Placement;
pub(crate) use rig::RigsDef;
pub use rig::{
    Anchor, AnimatorDef, BoneDef, BoundClip, LimbDef, Posability, SkeletonDef, SkeletonNode, TwistDef,
};

pub use rows::Rows;
pub(crate) use rows::SpawnDef;
pub use soft::{Attachment, SoftDef, SoftShape};
pub(crate) use walker::SHARED_THIGH;
pub use walker::{LegDef, PitchedBone, WalkerDef};
pub use world::WorldDef;
