//! Adds instances to Rapier's sets, and removes them.

use std::sync::Arc;

use rapier3d::prelude::{
    ColliderBuilder, Group, InteractionGroups, InteractionTestMode, LockedAxes, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle, SharedShape,
};

use super::Rigid;
use super::motors::Motor;
use super::portable::portable_mass;
use super::rails::Rail;
use super::solver::{Rapier, RoutedBody};
use super::statics::{self, StaticCollider};
use crate::parts::{Dynamics, InstanceId, WorldSettings};
use crate::{BodyIndex, ColliderIndex, CollisionWorld, CookedDef, Motion, Rows, WorldDef};

/// Bodies slower than this, in m/s, may fall asleep. Rapier's 0.05 stops a slow slide or swing that
/// a designer can still see.
const SLEEP_SPEED: f32 = 0.02;

impl Rigid {
    pub(crate) fn empty(settings: &WorldSettings) -> Self {
        let mut rapier = PhysicsWorld { gravity: settings.gravity, ..PhysicsWorld::default() };
        rapier.integration_parameters.dt = settings.dt();
        rapier.integration_parameters.num_solver_iterations = settings.substeps as usize;
        // Without it chains and hinges under load visibly stretch.
        rapier.integration_parameters.warmstart_joints = true;
        // Rapier's first step numbers its islands anew, and panics if a body has been disabled by then.
        rapier.step();
        Self {
            rapier: Rapier(rapier),
            handles: Default::default(),
            moved: Vec::new(),
            routes: Default::default(),
            fixed: Vec::new(),
            has_new_fixed: false,
            statics: Default::default(),
            rollers: Default::default(),
            ground: None,
            surfaces: Arc::default(),
            joints: Default::default(),
            motors: Vec::new(),
            rails: Vec::new(),
            assemblies: Default::default(),
            holds: Default::default(),
            leeways: Default::default(),
            tumblers: Vec::new(),
            forced: Vec::new(),
            driven: Vec::new(),
            watch: Default::default(),
            contacts: Vec::new(),
            touches: Vec::new(),
            centres: Vec::new(),
            sides: Default::default(),
            has_changes: false,
        }
    }

    /// Adds an instance, with its bodies where `world` has them, and gives those their start velocities.
    pub(crate) fn spawn(&mut self, world: &mut CollisionWorld, rows: &Rows) {
        Arc::make_mut(&mut self.surfaces).define(world.cooked(), rows);
        rows.bodies().for_each(|body| self.add_body(world, body));
        let cooked = world.cooked();
        self.add_colliders(cooked, rows);
        self.rollers.spawn(cooked, rows);
        self.add_joints(&cooked.def, rows);
        rows.bodies().for_each(|body| self.add_rail(cooked, body));
        let bodies = rows.bodies().map(|body| self.handles[body.0]);
        self.assemblies.add(&mut self.rapier, bodies, &cooked.def.settings);
        self.has_changes = true;
    }

    pub(crate) fn despawn(&mut self, rows: &Rows) {
        for body in rows.bodies() {
            self.rapier.remove_body(self.handles[body.0]);
        }
        for (_, collider) in self.fixed.extract_if(.., |(collider, _)| rows.has_collider(*collider)) {
            self.rapier.remove_collider(collider);
            self.has_new_fixed = true;
        }
        self.assemblies.prune(&self.rapier);
        self.watch.despawn(rows);
        self.rollers.despawn(rows);
        self.handles.remove(&rows.bodies);
        self.moved.retain(|&body| !rows.has_body(body));
        self.routes.remove(&rows.bodies);
        self.holds.remove(&rows.bodies);
        self.leeways.remove(&rows.bodies);
        self.joints.despawn(rows);
        self.motors.retain(|(joint, _)| !rows.joints.contains(joint));
        self.rails.retain(|&(body, _)| !rows.has_body(body));
        self.contacts
            .retain(|contact| !contact.colliders.iter().any(|&collider| rows.has_collider(collider)));
        self.has_changes = true;
    }

    fn add_body(&mut self, world: &mut CollisionWorld, index: BodyIndex) {
        let (cooked, pose) = (world.cooked(), world.bodies()[index.0].pose);
        let def = &cooked.def.bodies[index.0];
        let builder = match &def.motion {
            Motion::Dynamic(dynamics) => {
                dynamic(dynamics).additional_mass_properties(portable_mass(cooked.bodies[index.0].mass))
            }
            Motion::Kinematic(_) | Motion::Character(_) => RigidBodyBuilder::kinematic_position_based(),
        };
        let mut body = builder.pose(pose).user_data(index.0 as u128).build();
        let sleep_speed = &mut body.activation_mut().normalized_linear_threshold;
        *sleep_speed = sleep_speed.min(SLEEP_SPEED);
        // Mass properties are otherwise worked out in the next step, too late for a push in this tick.
        body.recompute_mass_properties_from_colliders(&self.rapier.colliders);
        let (velocity, spin) = (body.linvel(), body.angvel());
        self.handles.insert(index.0, self.rapier.insert_body(body));
        if let (Motion::Kinematic(kinematics), None) = (&def.motion, def.bone) {
            let clock = crate::route::RouteClock::new(kinematics, cooked.def.settings.tick_rate);
            self.routes.insert(index.0, RoutedBody { origin: pose, clock, held: None });
        }
        if !matches!(def.motion, Motion::Character(_)) {
            self.moved.push(index);
            world.change(index, |state| (state.velocity, state.spin) = (velocity, spin));
        }
    }

    fn add_colliders(&mut self, cooked: &CookedDef, rows: &Rows) {
        let (def, mut level) = (&cooked.def, Vec::new());
        for index in cooked.colliders_in(rows).filter(|index| !def.colliders[index.0].trigger) {
            let collider = &def.colliders[index.0];
            let shape = match collider.mount.body {
                Some(_) => cooked.shape(index).clone(),
                None => SharedShape::new(StaticCollider::new(cooked, index)),
            };
            let builder = ColliderBuilder::new(shape)
                .position(cooked.locals[index.0])
                .contact_skin(collider.margin)
                .density(0.0)
                .friction(def.materials[collider.material].dynamic_friction)
                .collision_groups(groups(def, collider.layer))
                .active_hooks(self.surfaces.hooks_for(def, index))
                .user_data(index.0 as u128);
            let parent = collider.mount.body.map(|body| self.handles[body.0]);
            let handle = self.rapier.insert_collider(builder, parent);
            self.sides.insert(handle, def, index);
            if let Some(parent) = parent {
                // Rapier sweeps a body once a tick moves it by half the thinnest shape that it has ever had.
                if def.is_dynamic(collider.mount.body)
                    && let Some(inradius) = statics::hidden_thinness(&**cooked.shape(index))
                {
                    let gauge = self
                        .rapier
                        .insert_collider(ColliderBuilder::ball(inradius).density(0.0), Some(parent));
                    self.rapier.remove_collider(gauge);
                }
            } else if collider.object.instance() != InstanceId::LEVEL {
                self.fixed.push((index, handle));
                self.has_new_fixed = true;
            } else {
                level.push(index);
            }
        }
        // Each collider has had Rapier find the principal axes anew, from its own last answer.
        let rapier = &mut *self.rapier;
        for index in rows.bodies.clone().filter(|&index| def.is_dynamic(Some(BodyIndex(index)))) {
            rapier.bodies[self.handles[index]].recompute_mass_properties_from_colliders(&rapier.colliders);
        }
        if !level.is_empty() {
            let level = self.covers(cooked, level.into_iter());
            self.statics.set_level(level, &mut self.rapier.narrow_phase);
        }
    }

    /// Leaves static colliders to parry, seams and all: the benchmark's baseline.
    pub fn without_static_surfaces(mut self) -> Self {
        for (_, collider) in self.rapier.colliders.iter_mut() {
            if let Some(shape) = collider.shape().as_shape::<StaticCollider>().map(|it| it.plain().clone()) {
                collider.set_shape(shape);
            }
        }
        self
    }

    /// Once for all that a tick has spawned and despawned.
    pub(super) fn index_spawned_statics(&mut self, cooked: &CookedDef) {
        if std::mem::take(&mut self.has_new_fixed) {
            let spawned = self.covers(cooked, self.fixed.iter().map(|&(index, _)| index));
            self.statics.set_spawned(spawned, &mut self.rapier.narrow_phase);
        }
    }

    /// Those of some static colliders that can cover a seam.
    fn covers(
        &self,
        cooked: &CookedDef,
        colliders: impl Iterator<Item = ColliderIndex>,
    ) -> Vec<StaticCollider> {
        colliders
            .filter(|&it| !self.surfaces.is_fixture(it))
            .map(|it| StaticCollider::new(cooked, it))
            .collect()
    }

    fn add_joints(&mut self, def: &WorldDef, rows: &Rows) {
        let acting = rows.joints.clone().filter(|&row| def.joint_acts(&def.joints[row]));
        // The far body comes first, so that angles and travel are those of the object itself.
        let ends = |row: usize| [def.joints[row].far.body, def.joints[row].near.body];
        let held: Vec<_> =
            acting.map(|row| (row, ends(row).map(|body| self.handle_or_ground(body)))).collect();
        for (handle, &(row, _)) in self.joints.spawn(&mut self.rapier, def, &held).into_iter().zip(&held) {
            self.motors
                .extend(Motor::attach(&mut self.rapier, handle, &def.joints[row].kind).map(|it| (row, it)));
        }
    }

    fn add_rail(&mut self, cooked: &CookedDef, body: BodyIndex) {
        if let Motion::Dynamic(dynamics) = &cooked.def.bodies[body.0].motion
            && dynamics.lock_position.contains(&true)
        {
            let ends = [None, Some(body)].map(|body| self.handle_or_ground(body));
            let rail = Rail::insert(
                &mut self.rapier,
                ends,
                dynamics.lock_position.into(),
                cooked.centre_of_mass(body),
            );
            self.rails.push((body, rail));
        }
    }

    pub(super) fn handle_or_ground(&mut self, body: Option<BodyIndex>) -> RigidBodyHandle {
        match body {
            Some(body) => self.handles[body.0],
            None => *self.ground.get_or_insert_with(|| self.rapier.insert_body(RigidBodyBuilder::fixed())),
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
