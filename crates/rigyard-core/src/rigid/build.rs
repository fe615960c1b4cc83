//! From a stage to Rapier's sets.

use std::sync::Arc;

use rapier3d::prelude::{
    ColliderBuilder, Group, InteractionGroups, InteractionTestMode, LockedAxes, PhysicsWorld,
    RigidBodyBuilder,
};

use super::rails::Rail;
use super::{Marks, Rigid, Surfaces, joints};
use crate::geometry::Pose;
use crate::parts::Dynamics;
use crate::{CookedDef, Motion, WorldDef};

/// Bodies slower than this, in m/s, may fall asleep. Rapier's 0.05 stops a slow slide or swing that
/// a designer can still see.
const SLEEP_SPEED: f32 = 0.02;

impl Rigid {
    pub fn new(cooked: &Arc<CookedDef>) -> Self {
        Self::posed(cooked, &cooked.def.bodies.iter().map(|body| body.pose).collect::<Vec<_>>())
    }

    /// With each body starting at the given pose, since a clip may start away from the rest pose.
    pub(crate) fn posed(cooked: &Arc<CookedDef>, poses: &[Pose]) -> Self {
        let def = &cooked.def;
        let mut rapier = PhysicsWorld { gravity: def.settings.gravity, ..PhysicsWorld::default() };
        rapier.integration_parameters.num_solver_iterations = def.settings.substeps as usize;
        // Without it chains and hinges under load visibly stretch.
        rapier.integration_parameters.warmstart_joints = true;
        // Rapier's first step numbers its islands anew, and panics if a body has been disabled by then.
        rapier.step();

        let mut handles = Vec::with_capacity(def.bodies.len());
        for (index, body) in def.bodies.iter().enumerate() {
            let builder = match &body.motion {
                Motion::Dynamic(dynamics) => {
                    dynamic(dynamics).additional_mass_properties(cooked.bodies[index].mass)
                }
                Motion::Kinematic(_) | Motion::Character(_) => RigidBodyBuilder::kinematic_position_based(),
            };
            let mut built = builder.pose(poses[index]).user_data(index as u128).build();
            let sleep_speed = &mut built.activation_mut().normalized_linear_threshold;
            *sleep_speed = sleep_speed.min(SLEEP_SPEED);
            handles.push(rapier.insert_body(built));
        }

        let surfaces = Surfaces::new(cooked.clone());
        for index in cooked.colliders().filter(|index| !def.colliders[index.0].trigger) {
            let collider = &def.colliders[index.0];
            let builder = ColliderBuilder::new(cooked.shape(index).clone())
                .position(cooked.locals[index.0])
                .contact_skin(collider.margin)
                .density(0.0)
                .friction(def.materials[collider.material].dynamic_friction)
                .collision_groups(groups(def, collider.layer))
                .active_hooks(surfaces.hooks_for(index))
                .user_data(index.0 as u128);
            rapier.insert_collider(builder, collider.mount.body.map(|body| handles[body.0]));
        }
        let motors = joints::insert_all(&mut rapier, def, &handles);
        let rails = Rail::insert_all(&mut rapier, cooked, &handles);

        // A step of no time finds the contacts of tick 0 and moves nothing.
        rapier.integration_parameters.dt = 0.0;
        rapier.step_with_events(&surfaces, &());
        rapier.integration_parameters.dt = def.settings.dt();
        Self {
            rapier,
            motors,
            rails,
            marks: vec![Marks::default(); handles.len()],
            handles: handles.into(),
            surfaces: Arc::new(surfaces),
        }
    }
}

pub(super) fn groups(def: &WorldDef, layer: u8) -> InteractionGroups {
    let meets = Group::from_bits_retain(def.layers[usize::from(layer)].1.0);
    InteractionGroups::new(Group::from_bits_retain(1 << layer), meets, InteractionTestMode::And)
}

fn dynamic(dynamics: &Dynamics) -> RigidBodyBuilder {
    // Positions are locked by rails.
    let turns = glam::BVec3::from(dynamics.lock_rotation).bitmask() as u8;
    let locked = LockedAxes::from_bits_retain(turns * LockedAxes::ROTATION_LOCKED_X.bits());
    // Rapier's locks stop forces, not a velocity that the body starts with.
    let unlocked = |vector, locks: [bool; 3]| glam::Vec3::select(locks.into(), glam::Vec3::ZERO, vector);
    RigidBodyBuilder::dynamic()
        .linear_damping(dynamics.linear_damping)
        .angular_damping(dynamics.angular_damping)
        .gravity_scale(dynamics.gravity_factor)
        .linvel(unlocked(dynamics.velocity, dynamics.lock_position))
        .angvel(unlocked(dynamics.spin.map(f32::to_radians), dynamics.lock_rotation))
        .locked_axes(locked)
        // Precession would leak spin onto a locked axis.
        .gyroscopic_forces_enabled(!dynamics.lock_rotation.contains(&true))
        .ccd_enabled(dynamics.continuous)
        .can_sleep(dynamics.can_sleep)
        // Small balls roll faster than Rapier's cap on spin allows.
        .allow_fast_rotation(true)
}
