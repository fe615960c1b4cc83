//! Gives a rig its arms, and an arm its target.

use std::sync::Arc;

use super::draft::Draft;
use super::parts;
use crate::analysis::arms::ArmsSetup;
use crate::parts::{BodyReach, LimbTarget, ObjectId, Part, Transform};

pub(super) fn add(draft: &mut Draft, setup: &ArmsSetup) {
    let is_capsule = |part: &Part| part.skin_capsule().is_some();
    for node in draft.scene.subtree(setup.object).iter().filter(|it| it.object.parts.iter().any(is_capsule)) {
        draft.change(node.object.id, |object| object.parts.retain(|part| !is_capsule(part)));
    }
    parts::add(draft, &[setup.object], &Part::BodyReach(BodyReach::default()));
    setup.bones.iter().for_each(|(id, bone)| parts::add(draft, &[*id], &Part::Bone(bone.clone())));
    for (id, capsules) in &setup.capsules {
        draft.change(*id, |object| object.parts.extend(capsules.iter().cloned().map(Part::SkinCapsule)));
    }
    for limb in &setup.limbs {
        match draft.scene.node(limb.id) {
            Some(_) => draft.change(limb.id, |object| object.parts.clone_from(&limb.parts)),
            None => draft.project.objects.push(Arc::new(limb.clone())),
        }
    }
    draft.created = setup.limbs.first().map(|limb| vec![limb.id]);
}

/// Moving only limbs that have no target can mean nothing but that they are to reach for where they are put.
pub(super) fn aim_moved(draft: &mut Draft, moves: &[(ObjectId, Transform)]) {
    let is_limb =
        |&(id, _): &(ObjectId, _)| draft.scene.node(id).is_some_and(|it| it.object.limb().is_some());
    if !moves.iter().all(is_limb) {
        return;
    }
    for &(id, _) in moves {
        draft.change(id, |object| {
            for part in &mut object.parts {
                if let Part::Limb(limb) = part
                    && limb.target == LimbTarget::Clip
                {
                    limb.target = LimbTarget::Origin;
                }
            }
        });
    }
}
