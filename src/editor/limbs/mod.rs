//! Making limbs, and what is worked out about them in the background.

mod making;
mod trials;

use glam::Quat;

pub(crate) use making::drawn_limb;
pub use making::{limited_joint, picked_limb};
pub(super) use trials::Trials;

use super::{Editor, Staging};
use crate::geometry::Pose;
use crate::parts::ObjectId;
use crate::physics::LimbDef;
use crate::physics::ik::{Blocker, JointFrame, LimbReport, LimbStatus};
use crate::sim::{Scene, SceneNode};

/// A limb, and how it stands at the playhead.
#[derive(Clone, Copy)]
pub struct PosedLimb<'a> {
    pub(crate) def: &'a LimbDef,
    pub report: &'a LimbReport,
}

impl PosedLimb<'_> {
    /// What its first joint hangs from.
    pub(crate) fn base(&self) -> Pose {
        let first = &self.report.links[0];
        let rotation = first.pose.rotation * first.rotation.inverse();
        Pose::from_parts(first.pose.translation - rotation * self.def.chain.root(), rotation)
    }

    pub(crate) fn joint(&self, link: usize) -> JointFrame {
        self.def.chain.joint_frames(&self.base(), &self.report.rotations().collect::<Vec<Quat>>())[link]
    }

    /// How far out from a joint its limits are drawn and dragged, in metres.
    pub(crate) fn limit_size(&self) -> f32 {
        self.def.chain.reach() * 0.22
    }

    /// Such as `Blocked by "Pillar"`. `scene` is the one that was run.
    pub fn status(&self, scene: &Scene) -> String {
        let mut status = status_name(self.report.status).to_owned();
        if self.report.status == LimbStatus::PointOnly {
            let held = if self.report.blocker.is_some() { ", held" } else { "" };
            status = format!("{status}: {:.1}° off{held}", self.report.angle_error);
        }
        let bone = |link: usize| self.def.bone_objects.get(link).map_or("", |&id| scene.name(id));
        match self.report.blocker {
            None => status,
            Some(Blocker::Collider(it)) => {
                format!("{status} by {:?}", scene.name(scene.def.colliders[it.0].object))
            }
            Some(Blocker::Limb(other)) => format!("{status} by {:?}", scene.name(other)),
            Some(Blocker::OwnLink(link)) => format!("{status} by its own bone {:?}", bone(link)),
            Some(Blocker::OwnBody(bone)) => format!("{status} by its own body at {:?}", scene.name(bone)),
            Some(Blocker::Limit { link, limit }) => {
                format!("{status} by the {limit} limit of {:?}", bone(link))
            }
        }
    }
}

pub(crate) fn status_name(status: LimbStatus) -> &'static str {
    match status {
        LimbStatus::Reached => "Reached",
        LimbStatus::Moving => "Moving",
        LimbStatus::Stalled => "Stalled",
        LimbStatus::Blocked => "Blocked",
        LimbStatus::OutOfReach => "Out of reach",
        LimbStatus::PointOnly => "Point only",
        LimbStatus::Following => "Following its clip",
        LimbStatus::GivingWay => "Pushed aside",
    }
}

impl<'a> Staging<'a> {
    pub(crate) fn limbs(&self) -> impl Iterator<Item = PosedLimb<'a>> + use<'a> {
        let both = self.run.zip(self.frame).into_iter();
        both.flat_map(|(run, frame)| frame.limbs.beside(&run.scene.def.limbs))
            .map(|(def, report)| PosedLimb { def, report })
    }

    pub fn limb(&self, object: ObjectId) -> Option<PosedLimb<'a>> {
        self.limbs().find(|limb| limb.def.object == object)
    }

    /// The limb that turns a bone, and the bone's place in it.
    pub(crate) fn limb_through(&self, bone: ObjectId) -> Option<(PosedLimb<'a>, usize)> {
        self.limbs().find_map(|limb| Some((limb, limb.def.bone_objects.iter().position(|&it| it == bone)?)))
    }
}

/// Whether an object is drawn and picked as a bone.
pub(crate) fn is_bone(node: &SceneNode) -> bool {
    node.is_joint
        || (node.render_mesh.is_none() && node.object.parts.iter().any(|part| part.bone().is_some()))
}

impl Editor {
    /// The first limb that is selected, or turns a selected bone.
    pub(crate) fn selected_limb(&self) -> Option<ObjectId> {
        self.selection().iter().find_map(|&id| limb_of(self.scene(), id))
    }

    /// The model that the selection is, or is a node of, if it has joints or clips.
    pub(crate) fn selected_rig(&self) -> Option<ObjectId> {
        let scene = self.scene();
        let node = scene.node(*self.selection().first()?)?;
        let instance = node.origin.as_ref().map_or(node.object.id, |origin| origin.instance);
        scene.model_of(instance).filter(|model| model.joints > 0 || !model.clips.is_empty()).map(|_| instance)
    }
}

pub(super) fn limb_of(scene: &Scene, object: ObjectId) -> Option<ObjectId> {
    let limb =
        scene.def.limbs.iter().find(|limb| limb.object == object || limb.bone_objects.contains(&object));
    limb.map(|limb| limb.object)
}
