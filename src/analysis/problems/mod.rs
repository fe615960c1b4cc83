//! What is probably wrong with a project, and how to put it right.

mod clips;
mod feet;
mod fits;
mod incidents;
mod limbs;
mod prefabs;
mod problem;
mod ragdolls;
mod roles;
mod routes;
mod rules;
mod run;
mod setup;
mod softs;
mod sources;
mod springs;
mod takes;
mod walkers;

pub(super) use limbs::describe_fault;
pub use problem::{Fix, Problem, Severity};
pub use run::{at_start, during_run};

use crate::parts::PartKind;
use crate::sim::Scene;

/// The problems that show without building a world.
pub fn in_scene(scene: &Scene) -> Vec<Problem> {
    let mut problems = Vec::new();
    sources::find(scene, &mut problems);
    for kind in PartKind::ALL {
        let found = &mut problems;
        match kind {
            PartKind::Body => setup::of_bodies(scene, found),
            PartKind::Collider => setup::of_colliders(scene, found),
            PartKind::Joint => setup::of_joints(scene, found),
            PartKind::Rule => rules::find(scene, found),
            PartKind::Zone => setup::of_zones(scene, found),
            PartKind::Walker => walkers::of_walkers(scene, found),
            PartKind::Leg => walkers::of_legs(scene, found),
            PartKind::Feet => feet::of_feet(scene, found),
            PartKind::LookAt => feet::of_look_ats(scene, found),
            PartKind::Rig => roles::find(scene, found),
            PartKind::Animator => clips::find(scene, found),
            PartKind::Limb => limbs::of_limbs(scene, found),
            PartKind::Bone => limbs::of_bones(scene, found),
            PartKind::BodyReach => limbs::of_body_reaches(scene, found),
            PartKind::SkinCapsule => {}
            PartKind::Ragdoll => ragdolls::of_ragdolls(scene, found),
            PartKind::RagdollBody => ragdolls::of_bodies(scene, found),
            PartKind::SoftBody => softs::find(scene, found),
            PartKind::SpringChain => springs::of_chains(scene, found),
            PartKind::SpringBone => springs::of_bones(scene, found),
            PartKind::SpringCollider => springs::of_colliders(scene, found),
            // These work with any settings that are valid.
            PartKind::Probe | PartKind::Character => {}
        }
    }
    takes::find(scene, &mut problems);
    fits::find(scene, &mut problems);
    prefabs::find(scene, &mut problems);
    problem::once_per_prefab(scene, problems)
}
