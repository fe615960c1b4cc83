//! What one limb is asked to do at one tick, and what stands in its way.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use super::{Anchor, BoneRef, LimbDef, Posing, RigsDef};
use crate::collision::Placed;
use crate::geometry::{Bounds, Pose};
use crate::ik::{LimbInput, MAX_LINKS, Obstacles, OtherLink, path_point};
use crate::parts::{LimbTarget, Tick};
use crate::{ColliderIndex, CollisionWorld, CookedDef, Filter, LayerMask, WorldDef};

/// A limb's root is inside something when it is deeper than this many metres. Lower, and a limb that
/// stands on a floor could pass through it.
const ROOTED_DEPTH: f32 = 1e-3;
/// Limbs farther apart than this many times their reaches together are not shown to each other.
const NEIGHBOURHOOD: f32 = 1.25;

pub struct Task<'a> {
    pub limb: &'a LimbDef,
    pub target: Vec3,
    base: Pose,
    pub orientation: Quat,
    animated: Vec<Quat>,
    dt: f32,
    layers: LayerMask,
    ignored: &'a [ColliderIndex],
    others: Vec<OtherLink>,
}

/// A limb's joints and then its tip, in the world.
pub type Joints = ArrayVec<Vec3, { MAX_LINKS + 1 }>;

impl<'a> Task<'a> {
    /// `held` has the joints of each limb before any took its turn, or is empty if none has.
    pub fn new(
        def: &WorldDef,
        limb: &'a LimbDef,
        ignored: &'a [ColliderIndex],
        posing: &Posing,
        held: &[Joints],
        tick: Tick,
    ) -> Self {
        let (base, links) = posing.clip_links(limb);
        let aim = match limb.aim {
            Anchor::Bone(bone) => posing.rigid(bone),
            Anchor::Mount(mount) => posing.body_pose(mount.body) * def.local(&mount),
        };
        let target = match &limb.settings.target {
            LimbTarget::Path(path) => {
                path_point(&aim, path, f64::from(tick) / f64::from(def.settings.tick_rate))
            }
            LimbTarget::Origin | LimbTarget::Object(_) => aim.translation,
        };
        Self {
            limb,
            target,
            base,
            orientation: aim.rotation,
            animated: links.iter().map(|link| link.pose.rotation).collect(),
            dt: def.settings.dt(),
            layers: def.layers[usize::from(limb.layer)].1,
            ignored,
            others: other_links(def, limb, posing, held),
        }
    }

    /// The first joint, in the world.
    pub fn root(&self) -> Vec3 {
        self.base.transform_point(self.limb.chain.root())
    }

    pub fn input(&self) -> LimbInput<'_> {
        let LimbDef { chain, settings, .. } = self.limb;
        LimbInput {
            orientation: Some(self.orientation),
            pole: settings.pole.as_ref().map(|pole| chain.pole_point(&self.base, pole)),
            animated: &self.animated,
            ..LimbInput::new(self.base, self.target, self.dt)
        }
    }

    pub fn obstacles<'b>(&'b self, world: &'b CollisionWorld) -> Obstacles<'b> {
        let filter = Filter { layers: self.layers, ..Filter::SOLID };
        Obstacles { world, filter, ignored: self.ignored, limbs: &self.others }
    }
}

/// The links of the limbs nearby, but for those that move with this one or that it is rooted in.
fn other_links(def: &WorldDef, limb: &LimbDef, posing: &Posing, held: &[Joints]) -> Vec<OtherLink> {
    let joint = |bone: BoneRef| Vec3::from(posing.world_from_bones[bone.0].translation);
    let root = joint(limb.root());
    let mut links = Vec::new();
    for (index, other) in def.limbs.iter().enumerate().filter(|(_, it)| def.layers_meet(limb.layer, it.layer))
    {
        if root.distance(joint(other.root())) > (limb.extent() + other.extent()) * NEIGHBOURHOOD {
            continue;
        }
        let (now, radii) = (other.joints(posing), other.links.iter().map(|link| link.radius));
        let all = OtherLink::along(other.object, radii, [held.get(index).unwrap_or(&now), &now]);
        for (link, _) in all.zip(&other.bones).filter(|(_, bone)| !limb.moves(&def.rigs, **bone)) {
            if distance_to_segment(root, link.capsule.ends) > link.capsule.radius + limb.links[0].radius {
                links.push(link);
            }
        }
    }
    links
}

fn distance_to_segment(point: Vec3, [from, to]: [Vec3; 2]) -> f32 {
    let (along, length) = (to - from).normalize_and_length();
    point.distance(from + along * (point - from).dot(along).clamp(0.0, length))
}

impl LimbDef {
    pub(super) fn joints(&self, posing: &Posing) -> Joints {
        let tip = posing.rigid(self.tip()).transform_point(self.tip_offset);
        self.bones
            .iter()
            .map(|bone| posing.world_from_bones[bone.0].translation.into())
            .chain([tip])
            .collect()
    }

    /// Whether a bone goes along when the limb bends.
    pub fn moves(&self, rigs: &RigsDef, bone: BoneRef) -> bool {
        let is_over = |top: &BoneRef| (top.0..rigs.bones[top.0].end).contains(&bone.0);
        is_over(&self.root()) || self.followers.iter().any(is_over)
    }

    /// The colliders that it does not avoid, in order: those that it carries, and those it is rooted in.
    pub(super) fn ignored(&self, cooked: &CookedDef) -> Vec<ColliderIndex> {
        let def = &cooked.def;
        let rig = &def.rigs.bones[self.root().0];
        let (root, radius) = (self.root_at_rest, self.links[0].radius);
        let shell = rig.carrier.and_then(|body| def.character(body)).map(|character| character.collider);
        let ignores = |&index: &ColliderIndex| {
            let collider = &def.colliders[index.0];
            let bone = collider.mount.body.and_then(|body| def.bodies[body.0].bone);
            if shell == Some(index) || bone.is_some_and(|bone| self.moves(&def.rigs, bone)) {
                return true;
            }
            let pose = collider.mount.pose;
            if !cooked.bounds_at(index, &pose).overlaps(Bounds::of([root]).grown(radius)) {
                return false;
            }
            let placed = Placed { shape: &**cooked.shape(index), pose, margin: collider.margin };
            let Some(touch) = Placed::point(root).nearest(&placed, radius) else { return false };
            // Touching its own body is enough. Anything else has to hold it, and to stay where it is.
            self.hosts.contains(&collider.object)
                || (touch.distance < -ROOTED_DEPTH && collider.mount.body == rig.carrier)
        };
        cooked.colliders().filter(ignores).collect()
    }

    /// No part of it is ever farther from its root than this, in metres.
    fn extent(&self) -> f32 {
        self.chain.reach() + self.links.iter().map(|link| link.radius).fold(0.0, f32::max)
    }
}
