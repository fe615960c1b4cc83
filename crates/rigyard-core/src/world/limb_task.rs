//! What one limb is asked to do at one tick.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use crate::def::LegDef;
use crate::def::route::path_point;
use crate::geometry::Pose;
use crate::ik::{Duty, LimbInput, MAX_LINKS};
use crate::parts::{LimbTarget, Tick};
use crate::skeleton::PoseBuffer;
use crate::{Anchor, LimbDef, RigsDef, WorldDef};

/// A limb's input, before it is borrowed for the solver.
pub(super) struct LimbTask<'a> {
    pub limb: &'a LimbDef,
    pub duty: Duty,
    pub awaits_body: bool,
    pub target: Vec3,
    pub orientation: Quat,
    pub plans_orientation: bool,
    carrier: Pose,
    base: Pose,
    animated: ArrayVec<Quat, MAX_LINKS>,
    is_guided: bool,
    offsets: ArrayVec<Vec3, MAX_LINKS>,
    dt: f32,
}

/// A limb's joints and then its tip, in the world.
pub(super) type Joints = ArrayVec<Vec3, { MAX_LINKS + 1 }>;

impl<'a> LimbTask<'a> {
    /// With the limb's own target. `age` counts from its spawn.
    pub(super) fn new(def: &WorldDef, limb: &'a LimbDef, pose: &PoseBuffer, age: Tick) -> Self {
        let (base, links) = pose.clip_links(&def.rigs, limb);
        let (target, orientation) = own_target(def, limb, pose, age);
        Self {
            limb,
            duty: if limb.settings.target == LimbTarget::Clip { Duty::FollowClip } else { Duty::Reach },
            awaits_body: false,
            plans_orientation: true,
            is_guided: false,
            target,
            orientation,
            carrier: pose.carrier(def.rigs.bones[limb.root().0].carrier),
            base,
            animated: links.iter().map(|link| link.pose.rotation).collect(),
            offsets: links.iter().map(|link| link.pose.translation).collect(),
            dt: def.settings.dt(),
        }
    }

    /// Puts a leg's own pose for the target in the place of the clip's. That pose heeds the pole already.
    pub(super) fn follow_posture(&mut self, leg: &LegDef) {
        let tip = Pose::from_parts(self.root(), self.base.rotation)
            .inv_mul(&Pose::from_parts(self.target, self.orientation));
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
            pole: settings
                .pole
                .as_ref()
                .filter(|_| !self.is_guided)
                .map(|pole| chain.pole_point(&self.base, pole)),
            duty: self.duty,
            awaits_body: self.awaits_body,
            carrier: self.carrier,
            animated: &self.animated,
            is_guided: self.is_guided,
            offsets: &self.offsets,
            ..LimbInput::new(self.base, self.target, self.dt)
        }
    }
}

pub(super) fn joints(rigs: &RigsDef, limb: &LimbDef, pose: &PoseBuffer) -> Joints {
    let tip = pose.rigid(rigs, limb.tip()).transform_point(limb.tip_offset);
    limb.bones.iter().map(|&bone| pose.world_from_bone(rigs, bone).translation.into()).chain([tip]).collect()
}

/// Where a limb's settings put its target in the world, and how they turn it. `age` counts from its spawn.
pub(super) fn own_target(def: &WorldDef, limb: &LimbDef, pose: &PoseBuffer, age: Tick) -> (Vec3, Quat) {
    let aim = match limb.aim {
        Anchor::Bone(bone) => pose.rigid(&def.rigs, bone),
        Anchor::Mount(mount) => pose.carrier(mount.body) * def.local(&mount),
    };
    let target = match &limb.settings.target {
        LimbTarget::Path(path) => path_point(&aim, path, f64::from(age) / f64::from(def.settings.tick_rate)),
        LimbTarget::Origin | LimbTarget::Object(_) | LimbTarget::Clip => aim.translation,
    };
    (target, aim.rotation)
}
