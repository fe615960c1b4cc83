//! A world's definition, as plain data in world space. Equal definitions give equal runs.

mod actor;
mod bodies;
mod body_reach;
pub(crate) mod chain;
mod cone;
pub(crate) mod feet;
pub mod freedoms;
mod index;
mod joint_range;
mod leg_posture;
mod limb_body;
mod look_at;
mod place;
mod ragdoll;
mod rig;
mod root_motion;
pub mod route;
mod rows;
mod rule;
mod soft;
pub(crate) mod soft_mesh;
mod spring;
mod stride_clip;
mod turbulence;
mod walker;
mod world;

pub(crate) use bodies::{AIR_DENSITY, falloff};
pub use bodies::{BodyDef, CharacterDef, ColliderDef, JointDef, Motion, Mount, ProbeDef, ZoneDef};
pub use body_reach::{
    BodyReachDef, HelpedArm, HelperKind, HelpingJoint, Leader, MAX_HELPERS, MAX_STANDING_LEGS, Rider,
};
pub use cone::Cone;
pub use feet::{ClipContacts, FeetDef, FeetFault, FeetSource, LegBones, Print, SkinPoint};
pub use index::{BodyIndex, BoneRef, ColliderIndex, LayerMask};
pub(crate) use joint_range::swing_to;
pub use limb_body::{BoneCapsule, LimbBody, covering_capsules};
pub use look_at::LookAtDef;
pub use place::Placement;
pub use ragdoll::{BoneTie, RagdollDef, RagdollMember, RagdollPlace};
pub(crate) use rig::RigsDef;
pub use rig::{
    Anchor, AnimatorDef, BoneDef, BoundClip, LimbDef, Posability, SkeletonDef, SkeletonNode, TwistDef,
};

pub use rows::Rows;
pub(crate) use rows::SpawnDef;
pub use soft::{Attachment, SoftDef, SoftShape, WearerDef, WearerJoint};
pub use spring::{
    SpringDef, SpringForm, SpringLink, SpringNet, SpringPair, SpringPanel, SpringShapeDef, SpringTier,
};
pub(crate) use turbulence::eddy;
pub(crate) use walker::SHARED_THIGH;
pub use walker::{LegDef, PitchedBone, WalkerDef};
pub use world::WorldDef;

pub use rule::RuleDef;
