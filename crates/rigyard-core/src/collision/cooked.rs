//! A definition with all that is worked out from it once: shapes, masses, the level's tree and look-ups.
//! Checkpoints share it, and only a spawn that needs rows changes it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use parry3d::mass_properties::MassProperties;
use parry3d::partitioning::Bvh;
use parry3d::shape::SharedShape;

use super::BodyState;
use super::mass::{BARE_BODY_RADIUS, combined_mass, mass_of, with_settings};
use crate::geometry::{Bounds, Pose, QuickMap, tree_of};
use crate::parts::{InstanceId, ObjectId};
use crate::{BodyIndex, ColliderDef, ColliderIndex, LayerMask, Motion, Mount, Rows, WorldDef};

/// The shapes of the last definition that was cooked, so that an edit to one collider does not rebuild the level.
#[derive(Clone, Default)]
pub struct ShapeCache(HashMap<ShapeKey, Option<SharedShape>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShapeKey {
    solid: u64,
    is_on_body: bool,
}

impl ShapeKey {
    fn of(collider: &ColliderDef) -> Self {
        Self { solid: collider.solid.key(), is_on_body: collider.mount.body.is_some() }
    }
}

impl ShapeCache {
    pub fn of(cooked: &CookedDef) -> Self {
        let keys = cooked.def.colliders.iter().map(ShapeKey::of);
        Self(keys.zip(cooked.shapes.iter().cloned()).collect())
    }
}

#[derive(Clone)]
pub struct CookedDef {
    pub def: Arc<WorldDef>,
    /// For each collider. `None` when its solid has no extent.
    shapes: Vec<Option<SharedShape>>,
    /// For each collider, its pose on its body or in the world.
    pub(crate) locals: Vec<Pose>,
    /// Over the level's colliders that are on no body.
    pub(super) level_tree: Arc<Bvh>,
    pub(crate) bodies: Vec<CookedBody>,
    /// For each bone, its object and its morph weights. Frames share it.
    pub(crate) bone_objects: Arc<Vec<(ObjectId, Range<usize>)>>,
    parts: QuickMap<ObjectId, ObjectRows>,
    /// Each instance's place among the definition's spawns.
    spawns: QuickMap<InstanceId, usize>,
}

/// What a body's colliders add up to, in its own axes, and what else is tied to it.
#[derive(Clone)]
pub(crate) struct CookedBody {
    pub mass: MassProperties,
    /// Of its solid colliders.
    pub bounds: Bounds,
    /// Those that have a shape, each with its box. A character's boxes include its skin.
    pub colliders: Vec<(ColliderIndex, Bounds)>,
    /// Those that its colliders start on.
    pub layers: LayerMask,
    /// The bodies of the bones that ride on it.
    pub riders: Vec<BodyIndex>,
    pub joints: Vec<usize>,
}

/// An object's row in each table where it can have only one.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectRows {
    pub body: Option<BodyIndex>,
    pub zone: Option<usize>,
    pub probe: Option<usize>,
    pub skeleton: Option<usize>,
    pub limb: Option<usize>,
    pub walker: Option<usize>,
    pub feet: Option<usize>,
    pub look_at: Option<usize>,
    pub ragdoll: Option<usize>,
    pub soft_body: Option<usize>,
    /// Tied chains share one.
    pub spring: Option<usize>,
    /// Its first joint and its last, of which it can have many.
    pub joints: Option<[usize; 2]>,
}

impl CookedDef {
    pub fn new(def: Arc<WorldDef>, cache: &mut ShapeCache) -> Self {
        let keys: Vec<_> = def.colliders.iter().map(ShapeKey::of).collect();
        let solids: HashMap<_, _> =
            keys.iter().zip(&def.colliders).map(|(&key, collider)| (key, &collider.solid)).collect();
        let known = &cache.0;
        let shape = |(key, solid): (ShapeKey, &crate::geometry::Solid)| {
            let cook = || if key.is_on_body { solid.shape_on_body() } else { solid.shape() };
            (key, known.get(&key).cloned().unwrap_or_else(cook))
        };
        cache.0 = crate::parallel::map(solids, shape).into_iter().collect();

        let mut cooked = Self {
            shapes: keys.iter().map(|key| cache.0[key].clone()).collect(),
            locals: Vec::new(),
            level_tree: Arc::default(),
            bodies: Vec::new(),
            bone_objects: Arc::default(),
            parts: QuickMap::default(),
            spawns: def.spawns.iter().enumerate().map(|(index, spawn)| (spawn.instance, index)).collect(),
            def: def.clone(),
        };
        let level = def.level_rows();
        std::iter::once(&level)
            .chain(def.spawns.iter().map(|spawn| &spawn.rows))
            .for_each(|rows| cooked.cook(rows));
        let fixed = cooked.colliders_in(&level).filter(|index| def.colliders[index.0].mount.body.is_none());
        let leaves = fixed.map(|index| (index.0, cooked.bounds_at(index, &cooked.locals[index.0])));
        cooked.level_tree = Arc::new(tree_of(leaves));
        cooked
    }

    /// As [`WorldDef::place`]. The copy shares the prefab's shapes. Gives its place among the spawns.
    pub(crate) fn place(
        &mut self,
        prefab: &Self,
        instance: InstanceId,
        pose: Pose,
        vacant: Option<usize>,
    ) -> usize {
        if let Some(spawn) = vacant {
            let former = self.def.spawns[spawn].instance;
            self.spawns.remove(&former);
            prefab.parts.keys().for_each(|&object| _ = self.parts.remove(&former.object(object)));
        } else {
            self.shapes.extend_from_slice(&prefab.shapes);
        }
        let rows = Arc::make_mut(&mut self.def).place(&prefab.def, instance, pose, vacant).rows;
        self.cook(&rows);
        let spawn = vacant.unwrap_or(self.def.spawns.len() - 1);
        self.spawns.insert(instance, spawn);
        spawn
    }

    /// The place among the definition's spawns of an instance that has rows.
    pub fn spawn_of(&self, instance: InstanceId) -> Option<usize> {
        self.spawns.get(&instance).copied()
    }

    /// The colliders that have a shape.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderIndex> {
        (0..self.shapes.len()).map(ColliderIndex).filter(|&index| self.has_shape(index))
    }

    /// The same, of one instance.
    pub(crate) fn colliders_in(&self, rows: &Rows) -> impl Iterator<Item = ColliderIndex> {
        rows.colliders().filter(|&index| self.has_shape(index))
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
        self.rows_of(object).body
    }

    #[inline]
    pub fn rows_of(&self, object: ObjectId) -> &ObjectRows {
        static NONE: LazyLock<ObjectRows> = LazyLock::new(ObjectRows::default);
        self.parts.get(&object).unwrap_or_else(|| &NONE)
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
        (!self.level_tree.is_empty()).then(|| self.level_tree.root_aabb().into())
    }

    /// Where a mount is, with the bodies in the given states.
    pub fn pose(&self, mount: &Mount, bodies: &[BodyState]) -> Pose {
        mount.body.map_or(mount.pose, |body| bodies[body.0].pose * self.def.local(mount))
    }

    /// A collider's box at a pose, margin included.
    pub(crate) fn bounds_at(&self, collider: ColliderIndex, pose: &Pose) -> Bounds {
        Bounds::from(self.shape(collider).compute_aabb(pose)).grown(self.def.colliders[collider.0].margin)
    }

    fn cook(&mut self, rows: &Rows) {
        let def = self.def.clone();
        let bare = CookedBody {
            mass: MassProperties::default(),
            bounds: Bounds::EMPTY,
            colliders: Vec::new(),
            layers: LayerMask(0),
            riders: Vec::new(),
            joints: Vec::new(),
        };
        self.bodies.resize(def.bodies.len(), bare.clone());
        self.bodies[rows.bodies.clone()].fill(bare);
        self.locals.resize(def.colliders.len(), Pose::IDENTITY);
        for index in rows.colliders() {
            let mount = &def.colliders[index.0].mount;
            self.locals[index.0] = def.local(mount);
            if let Some(body) = mount.body.filter(|_| self.has_shape(index)) {
                self.add_collider(body, index);
            }
        }
        for body in rows.bodies() {
            self.bodies[body.0].weigh(&def.bodies[body.0].motion);
            def.carrier(body).inspect(|carrier| self.bodies[carrier.0].riders.push(body));
        }
        for (index, joint) in rows.joints.clone().map(|index| (index, &def.joints[index])) {
            joint
                .near
                .body
                .into_iter()
                .chain(joint.far.body)
                .for_each(|body| self.bodies[body.0].joints.push(index));
        }
        for ragdoll in &def.ragdolls[rows.ragdolls.clone()] {
            let shapes = ragdoll.members.iter().map(|it| self.bodies[it.body.0].mass).collect();
            for (member, mass) in
                ragdoll.members.iter().zip(super::ragdoll_mass::share(&def, ragdoll, shapes))
            {
                self.bodies[member.body.0].mass = mass;
            }
        }
        if !rows.bones.is_empty() {
            let objects = Arc::make_mut(&mut self.bone_objects);
            let bones =
                def.rigs.bones[rows.bones.clone()].iter().map(|bone| (bone.object, bone.weights.clone()));
            objects.splice(rows.bones.start..rows.bones.end.min(objects.len()), bones);
        }
        self.index_objects(rows);
    }

    fn add_collider(&mut self, body: BodyIndex, collider: ColliderIndex) {
        let (local, def) = (self.locals[collider.0], &self.def);
        let (bounds, skin) =
            (self.bounds_at(collider, &local), def.character(body).map_or(0.0, |it| it.settings.skin));
        self.bodies[body.0].colliders.push((collider, bounds.grown(skin)));
        self.bodies[body.0].layers.0 |= 1 << def.colliders[collider.0].layer;
        if def.colliders[collider.0].trigger {
            return;
        }
        self.bodies[body.0].bounds = self.bodies[body.0].bounds.union(bounds);
        if let Motion::Dynamic(dynamics) = &def.bodies[body.0].motion {
            let mass = mass_of(self.shape(collider), dynamics.density).transform_by(&local);
            self.bodies[body.0].mass = combined_mass(self.bodies[body.0].mass, mass);
        }
    }

    fn index_objects(&mut self, rows: &Rows) {
        let (def, parts) = (&self.def, &mut self.parts);
        macro_rules! index {
            ($rows:ident, $table:expr, $field:ident, $wrap:expr) => {
                for row in rows.$rows.clone() {
                    parts.entry($table[row].object).or_default().$field = Some($wrap(row));
                }
            };
        }
        let plain = std::convert::identity;
        index!(bodies, def.bodies, body, BodyIndex);
        index!(zones, def.zones, zone, plain);
        index!(probes, def.probes, probe, plain);
        index!(skeletons, def.rigs.skeletons, skeleton, plain);
        index!(limbs, def.limbs, limb, plain);
        index!(walkers, def.walkers, walker, plain);
        index!(feet, def.feet, feet, plain);
        index!(look_ats, def.look_ats, look_at, plain);
        index!(ragdolls, def.ragdolls, ragdoll, plain);
        index!(soft_bodies, def.soft_bodies, soft_body, plain);
        for row in rows.springs.clone() {
            def.springs[row].roots.iter().for_each(|&root| parts.entry(root).or_default().spring = Some(row));
        }
        for row in rows.joints.clone() {
            parts.entry(def.joints[row].object).or_default().joints.get_or_insert([row; 2])[1] = row;
        }
    }
}

impl CookedBody {
    /// Once its colliders have been added.
    fn weigh(&mut self, motion: &Motion) {
        match motion {
            Motion::Character(character) => {
                self.mass =
                    MassProperties::new(character.settings.centre(), character.settings.mass, Vec3::ZERO);
            }
            Motion::Dynamic(dynamics) => {
                if !self.mass.mass().is_normal() {
                    self.mass = MassProperties::from_ball(dynamics.density, BARE_BODY_RADIUS);
                    self.bounds = Bounds::around(Vec3::ZERO, Vec3::splat(BARE_BODY_RADIUS));
                }
                self.mass = with_settings(self.mass, dynamics);
            }
            Motion::Kinematic(_) => {}
        }
    }
}
