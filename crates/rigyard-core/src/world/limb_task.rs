//! What one limb is asked to do at one tick, and what stands in its way.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use crate::collision::Placed;
use crate::def::LegDef;
use crate::def::route::path_point;
use crate::geometry::{Bounds, Pose};
use crate::ik::{LimbInput, MAX_LINKS};
use crate::parts::{LimbTarget, Tick};
use crate::skeleton::PoseBuffer;
use crate::{Anchor, BodyIndex, ColliderIndex, CollisionWorld, LimbDef, RigsDef, WorldDef};

/// A limb's root is inside something when it is deeper than this many metres. Lower, and a limb that
/// stands on a floor could pass through it.
const ROOTED_DEPTH: f32 = 1e-3;

/// A limb's input, before it is borrowed for the solver.
pub(super) struct LimbTask<'a> {
    pub limb: &'a LimbDef,
    pub target: Vec3,
    pub orientation: Quat,
    pub plans_orientation: bool,
    base: Pose,
    animated: ArrayVec<Quat, MAX_LINKS>,
    is_guided: bool,
    dt: f32,
}

/// A limb's joints and then its tip, in the world.
pub(super) type Joints = ArrayVec<Vec3, { MAX_LINKS + 1 }>;

impl<'a> LimbTask<'a> {
    /// With the limb's own target. `age` counts from its spawn.
    pub(super) fn new(def: &WorldDef, limb: &'a LimbDef, pose: &PoseBuffer, age: Tick) -> Self {
        let (base, links) = pose.clip_links(&def.rigs, limb);
        let aim = match limb.aim {
            Anchor::Bone(bone) => pose.rigid(&def.rigs, bone),
            Anchor::Mount(mount) => pose.carrier(mount.body) * def.local(&mount),
        };
        let target = match &limb.settings.target {
            LimbTarget::Path(path) => {
                path_point(&aim, path, f64::from(age) / f64::from(def.settings.tick_rate))
            }
            LimbTarget::Origin | LimbTarget::Object(_) => aim.translation,
        };
        let animated = links.iter().map(|link| link.pose.rotation).collect();
        Self {
            limb,
            target,
            orientation: aim.rotation,
            plans_orientation: true,
            base,
            animated,
            is_guided: false,
            dt: def.settings.dt(),
        }
    }

    /// Puts a leg's own pose for the target in the place of the clip's. That pose heeds the pole already.
    pub(super) fn follow_posture(&mut self, leg: &LegDef) {
        let tip = Pose::from_parts(self.root(), self.base.rotation).inv_mul(&Pose::from_parts(self.target, self.orientation));
        if let Some(rotations) = leg.posture.as_ref().and_then(|posture| posture.rotations(tip)) {
            (self.animated, self.is_guided) = (rotations, true);
        }
    }

    /// The first joint, in the world.
    pub(super) fn root(&self) -> Vec3 {
        self.base.transform_point(self.limb.chain.root())
    }

    pub(super) fn input(&self) -> LimbInput<'_> {
        let LimbDef { chain, settings, .. } = self.limb;
        LimbInput {
            orientation: Some(self.orientation),
            plans_orientation: self.plans_orientation,
            pole: settings.pole.as_ref().filter(|_| !self.is_guided).map(|pole| chain.pole_point(&self.base, pole)),
            animated: &self.animated,
            is_guided: self.is_guided,
            ..LimbInput::new(self.base, self.target, self.dt)
        }
    }
}

pub(super) fn joints(rigs: &RigsDef, limb: &LimbDef, pose: &PoseBuffer) -> Joints {
    let tip = pose.rigid(rigs, limb.tip()).transform_point(limb.tip_offset);
    limb.bones.iter().map(|&bone| pose.world_from_bone(rigs, bone).translation.into()).chain([tip]).collect()
}

/// The colliders that a limb does not avoid: its character's shape, those that it carries, and those that it
/// is rooted in. `bone_bodies` are the bodies that its instance's bones carry, sorted by bone.
pub(super) fn ignored_colliders(
    world: &CollisionWorld,
    limb: &LimbDef,
    bone_bodies: &[(BodyIndex, crate::BoneRef)],
) -> Vec<ColliderIndex> {
    let (cooked, def) = (world.cooked(), &world.cooked().def);
    let (carrier, root, radius) =
        (def.rigs.bones[limb.root().0].carrier, limb.root_at_rest, limb.links[0].radius);
    let colliders_of =
        |body: BodyIndex| cooked.bodies[body.0].colliders.iter().map(|&(collider, _)| collider);
    let around_root = Bounds::of([root]).grown(radius);
    let gap = |index: ColliderIndex| {
        let collider = &def.colliders[index.0];
        let is_near =
            cooked.has_shape(index) && cooked.bounds_at(index, &collider.mount.pose).overlaps(around_root);
        let placed = is_near.then(|| Placed {
            shape: &**cooked.shape(index),
            pose: collider.mount.pose,
            margin: collider.margin,
        })?;
        Some(Placed::point(root).nearest(&placed, radius)?.distance)
    };
    let mut ignored: Vec<_> =
        carrier.and_then(|body| def.character(body)).map(|it| it.collider).into_iter().collect();
    for bones in limb.moved(&def.rigs) {
        let [from, to] =
            [bones.start, bones.end].map(|at| bone_bodies.partition_point(|(_, bone)| bone.0 < at));
        ignored.extend(bone_bodies[from..to].iter().flat_map(|&(body, _)| colliders_of(body)));
    }
    // Touching its own body is enough. Anything else has to hold the root, and to stay where it is.
    ignored.extend(limb.hosts.iter().filter(|&&host| gap(host).is_some()));
    let holds_root = |&collider: &ColliderIndex| gap(collider).is_some_and(|gap| gap < -ROOTED_DEPTH);
    match carrier {
        Some(body) => ignored.extend(colliders_of(body).filter(holds_root)),
        None => ignored.extend(world.fixed_near(around_root).filter(holds_root)),
    }
    ignored
}
