//! What a run never changes. Checkpoints share it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use parry3d::mass_properties::MassProperties;
use parry3d::partitioning::Bvh;
use parry3d::shape::SharedShape;

use super::{BodyIndex, BodyState, ColliderIndex, Motion, Mount, WorldDef};
use crate::geometry::{Bounds, Pose, tree_of};
use crate::parts::{Dynamics, ObjectId};

/// A body with no solid collider weighs and spins as a ball of this radius, in metres.
const BARE_BODY_RADIUS: f32 = 0.1;
/// Flat triangle meshes weigh as if this thick, in metres.
const SHEET_THICKNESS: f32 = 0.02;

/// The shapes of the last stage, so that an edit to one collider does not rebuild the level.
#[derive(Clone, Default)]
pub struct ShapeCache(HashMap<u64, Option<SharedShape>>);

impl ShapeCache {
    pub fn of(cooked: &CookedDef) -> Self {
        let keys = cooked.def.colliders.iter().map(|collider| collider.solid.key());
        Self(keys.zip(cooked.shapes.iter().cloned()).collect())
    }
}

pub struct CookedDef {
    pub def: Arc<WorldDef>,
    /// For each collider. `None` when its solid has no extent.
    shapes: Vec<Option<SharedShape>>,
    /// For each collider, its pose on its body or in the world.
    pub(super) locals: Vec<Pose>,
    pub(super) fixed_tree: Bvh,
    /// The colliders that ride on a body.
    pub(super) carried: Vec<ColliderIndex>,
    pub(super) triggers: Vec<ColliderIndex>,
    pub(super) bodies: Vec<Build>,
    body_of: HashMap<ObjectId, BodyIndex>,
}

/// What a body's colliders add up to, in its own axes.
#[derive(Clone)]
pub(super) struct Build {
    pub mass: MassProperties,
    pub bounds: Bounds,
}

impl CookedDef {
    pub fn new(def: Arc<WorldDef>, cache: &mut ShapeCache) -> Self {
        let keys: Vec<u64> = def.colliders.iter().map(|collider| collider.solid.key()).collect();
        let solids: HashMap<_, _> =
            keys.iter().zip(&def.colliders).map(|(&key, collider)| (key, &collider.solid)).collect();
        let known = &cache.0;
        let shape = |(key, solid): (u64, &crate::geometry::Solid)| {
            (key, known.get(&key).cloned().unwrap_or_else(|| solid.shape()))
        };
        cache.0 = crate::parallel::map(solids, shape).into_iter().collect();

        let mut cooked = Self {
            shapes: keys.iter().map(|key| cache.0[key].clone()).collect(),
            locals: def.colliders.iter().map(|collider| def.local(&collider.mount)).collect(),
            fixed_tree: Bvh::new(),
            carried: Vec::new(),
            triggers: Vec::new(),
            bodies: Vec::new(),
            body_of: def
                .bodies
                .iter()
                .enumerate()
                .map(|(index, body)| (body.object, BodyIndex(index)))
                .collect(),
            def: def.clone(),
        };
        let (carried, fixed): (Vec<_>, Vec<_>) =
            cooked.colliders().partition(|i| def.colliders[i.0].mount.body.is_some());
        let leaves = fixed.iter().map(|&index| (index.0, cooked.bounds_at(index, &cooked.locals[index.0])));
        cooked.fixed_tree = tree_of(leaves);
        cooked.carried = carried;
        cooked.triggers = cooked.colliders().filter(|index| def.colliders[index.0].trigger).collect();
        cooked.bodies = cooked.builds();
        cooked
    }

    /// The colliders that have a shape.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderIndex> {
        (0..self.shapes.len()).filter(|&index| self.shapes[index].is_some()).map(ColliderIndex)
    }

    pub fn has_shape(&self, collider: ColliderIndex) -> bool {
        self.shapes[collider.0].is_some()
    }

    /// # Panics
    /// If the collider has no shape. [`Self::colliders`] and all queries leave such colliders out.
    pub fn shape(&self, collider: ColliderIndex) -> &SharedShape {
        self.shapes[collider.0].as_ref().expect("shapeless colliders are never handed out")
    }

    pub fn body_of(&self, object: ObjectId) -> Option<BodyIndex> {
        self.body_of.get(&object).copied()
    }

    /// In kilograms. Zero for a kinematic body.
    pub fn mass(&self, body: BodyIndex) -> f32 {
        self.bodies[body.0].mass.mass()
    }

    /// Its principal moments, and how their axes are turned on the body.
    pub fn inertia(&self, body: BodyIndex) -> (Vec3, glam::Quat) {
        let mass = &self.bodies[body.0].mass;
        (mass.principal_inertia(), mass.principal_inertia_local_frame)
    }

    /// In the body's own axes.
    pub fn centre_of_mass(&self, body: BodyIndex) -> Vec3 {
        self.bodies[body.0].mass.local_com
    }

    /// The box of all that never moves.
    pub fn level_bounds(&self) -> Option<Bounds> {
        (!self.fixed_tree.is_empty()).then(|| self.fixed_tree.root_aabb().into())
    }

    /// Where a mount is, with the bodies in the given states.
    pub fn pose(&self, mount: &Mount, bodies: &[BodyState]) -> Pose {
        mount.body.map_or(mount.pose, |body| bodies[body.0].pose * self.def.local(mount))
    }

    /// A collider's box at a pose, margin included.
    pub(super) fn bounds_at(&self, collider: ColliderIndex, pose: &Pose) -> Bounds {
        Bounds::from(self.shape(collider).compute_aabb(pose)).grown(self.def.colliders[collider.0].margin)
    }

    fn builds(&self) -> Vec<Build> {
        let mut builds =
            vec![Build { mass: MassProperties::default(), bounds: Bounds::EMPTY }; self.def.bodies.len()];
        for &index in self.carried.iter().filter(|index| !self.def.colliders[index.0].trigger) {
            let Some(body) = self.def.colliders[index.0].mount.body else { continue };
            let (build, local) = (&mut builds[body.0], &self.locals[index.0]);
            build.bounds = build.bounds.union(self.bounds_at(index, local));
            if let Motion::Dynamic(dynamics) = &self.def.bodies[body.0].motion {
                build.mass += mass_of(self.shape(index), dynamics.density).transform_by(local);
            }
        }
        for (build, body) in builds.iter_mut().zip(&self.def.bodies) {
            if let Motion::Character(character) = &body.motion {
                let centre = character.settings.centre();
                build.mass = MassProperties::new(centre, character.settings.mass, Vec3::ZERO);
            }
            let Motion::Dynamic(Dynamics { mass, density, centre_of_mass, inertia, .. }) = body.motion else {
                continue;
            };
            if !build.mass.mass().is_normal() {
                build.mass = MassProperties::from_ball(density, BARE_BODY_RADIUS);
                build.bounds = Bounds::around(Vec3::ZERO, Vec3::splat(BARE_BODY_RADIUS));
            }
            if let Some(mass) = mass {
                build.mass.set_mass(mass, true);
            }
            build.mass.local_com += centre_of_mass;
            if let Some(inertia) = inertia {
                let (centre, axes) =
                    (build.mass.local_com, crate::parts::quat_from_degrees(inertia.rotation));
                build.mass = MassProperties::with_principal_inertia_frame(
                    centre,
                    build.mass.mass(),
                    inertia.moments,
                    axes,
                );
            }
        }
        builds
    }
}

pub fn mass_of(shape: &SharedShape, density: f32) -> MassProperties {
    if shape.as_trimesh().is_none() {
        return shape.mass_properties(density);
    }
    // Art meshes are seldom closed, so they have no volume of their own.
    let bounds = Bounds::from(shape.compute_local_aabb());
    let half = bounds.size().max(Vec3::splat(SHEET_THICKNESS)) * 0.5;
    MassProperties::from_cuboid(density, half).transform_by(&Pose::from_translation(bounds.centre()))
}
