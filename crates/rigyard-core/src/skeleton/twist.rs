//! Twist bones. A limb's solver never sees them: they are turned afterwards, about the link that they lie along,
//! and no joint moves. What a limb adds to a joint's twist is shared out, on top of what the clips do to them.

use glam::{Affine3A, Quat, Vec3};

use super::buffer::PoseBuffer;
use crate::def::chain::{LinkDef, twist_angle};
use crate::geometry::PortableMath;
use crate::geometry::split_affine;
use crate::parts::BoneJoint;
use crate::{BoneRef, LimbDef, RigsDef};

/// A hinge rolls a link, and does not bend it, if the cosine between its axis and the link is above this.
const ROLLING_COSINE: f32 = 0.9;

impl PoseBuffer {
    /// From the space of a bone's transform to the bone of the link before it, through the twist bones between
    /// them as the clips have those.
    pub(super) fn link_from_local(&self, rigs: &RigsDef, link: BoneRef, bone: BoneRef) -> Affine3A {
        let parent = |bone: &BoneRef| rigs.bones[bone.0].parent.filter(|&parent| parent != link);
        std::iter::successors(parent(&bone), parent)
            .fold(rigs.bones[bone.0].above_from_local, |below, twist| {
                rigs.bones[twist.0].above_from_local * self.local.bones[twist.0].affine() * below
            })
    }

    /// Turns the twist bones of a limb that has just been bent. `rotations` gives a link against the one before
    /// it, in the clips and now.
    pub(super) fn share_twist(
        &mut self,
        rigs: &RigsDef,
        limb: &LimbDef,
        rotations: impl Fn(usize) -> [Quat; 2],
    ) {
        if limb.twists.is_empty() {
            return;
        }
        // `along` is in the joint's own axes at rest.
        let added = |joint: usize, along: Vec3| {
            let link = &limb.links[joint];
            let [clip, now] = rotations(joint).map(|it| twist_angle(link.rest.inverse() * it, along));
            if bending_axis(link, along).is_some() { 0.0 } else { now - clip }
        };
        for twist in &limb.twists {
            let (along, next) = (limb.chain.links[twist.link].direction, limb.links.get(twist.link + 1));
            let shared = next.map_or(0.0, |next| added(twist.link + 1, next.rest.inverse() * along));
            let angle = shared * twist.settings.share - added(twist.link, along) * twist.settings.counter;
            let (link, _) = split_affine(&self.carrier_from_bones[limb.bones[twist.link].0]);
            let (from, turn) = (link.translation, Quat::from_axis_angle(link.rotation * along, angle));
            let about_link = Affine3A::from_rotation_translation(turn, from - turn * from);
            self.carrier_from_bones[twist.bone.0] = about_link * self.carrier_from_bones[twist.bone.0];
        }
        for bone in limb.twists.iter().map(|twist| twist.bone).chain(limb.bones[1..].iter().copied()) {
            self.replace(
                bone,
                self.carrier_from_local(rigs, bone).inverse() * self.carrier_from_bones[bone.0],
            );
        }
        self.refresh_under(rigs, limb.root());
    }
}

/// How far the twist bones before a hinge have turned it about the link that they lie along, given its rotation
/// against that link's bone. A hinge cannot twist, so the solver must count this as a twist of that link.
pub(super) fn twist_before_hinge(hinge: &LinkDef, rotation: Quat) -> Quat {
    let turn = || {
        let along = hinge.offset.try_normalize()?;
        let axis = bending_axis(hinge, hinge.rest.inverse() * along)?;
        let [from, to] = [hinge.rest, rotation].map(|it| (it * axis).reject_from_normalized(along));
        Some(Quat::from_axis_angle(along, from.cross(to).dot(along).portable_atan2(from.dot(to))))
    };
    turn().unwrap_or(Quat::IDENTITY)
}

/// The axis of a hinge that lies across a direction, both in the hinge's own axes.
fn bending_axis(link: &LinkDef, along: Vec3) -> Option<Vec3> {
    let BoneJoint::Hinge(hinge) = &link.joint else { return None };
    hinge.axis.try_normalize().filter(|axis| axis.dot(along).abs() < ROLLING_COSINE)
}
