//! A VRM avatar's facing and its bones' roles, in versions 0.x and 1.0.

use glam::{Affine3A, Quat};
use serde_json::Value;

use super::Reader;
use super::extensions::items;
use rigyard_core::parts::{LimbKind, ObjectId, Rig, RigLimb, Side, Transform};

/// Half a turn about Y, exactly.
const ABOUT_FACE: Quat = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);

/// Turns a 0.x avatar, which faces -Z, to face +Z as every other model does. Gives the turn.
pub(super) fn face_forward(reader: &mut Reader) -> Quat {
    let (model, extensions) = (reader.model, &reader.model.file.json["extensions"]);
    if !extensions["VRM"].is_object() || extensions["VRMC_vrm"].is_object() {
        return Quat::IDENTITY;
    }
    let mut moved = model.clips.iter().flat_map(|clip| clip.tracks()).filter(|it| it.channel().moves_node());
    if moved.any(|track| model.nodes[track.node].parent.is_none()) {
        reader.notes.say("the avatar is left facing -Z, as a clip moves its root");
        return Quat::IDENTITY;
    }
    for node in reader.nodes.iter_mut().filter(|node| node.parent.is_none()) {
        node.parent_from_node = Affine3A::from_quat(ABOUT_FACE) * node.parent_from_node;
        (node.rest.translation, node.rest.rotation) =
            (ABOUT_FACE * node.rest.translation, ABOUT_FACE * node.rest.rotation);
        node.transform = Transform::from_affine(&node.parent_from_node);
    }
    ABOUT_FACE
}

/// An id in them is the place of a node in the model.
pub(super) fn roles(reader: &Reader) -> Option<Rig> {
    let extensions = &reader.model.file.json["extensions"];
    let bone = |name: &str| {
        let older =
            || items(&extensions["VRM"]["humanoid"]["humanBones"]).iter().find(|it| it["bone"] == name);
        let entry: &Value = extensions["VRMC_vrm"]["humanoid"]["humanBones"].get(name).or_else(older)?;
        Some(ObjectId(reader.placed(&entry["node"])? as u64))
    };
    let limb = |(kind, side): (LimbKind, Side)| {
        let of = |name: &str| bone(&format!("{}{name}", if side == Side::Left { "left" } else { "right" }));
        let (girdle, segments, end, toe) = match kind {
            LimbKind::Leg => (None, ["UpperLeg", "LowerLeg"], of("Foot"), of("Toes")),
            _ => (of("Shoulder"), ["UpperArm", "LowerArm"], of("Hand"), None),
        };
        let segments = segments.into_iter().map(of).collect::<Option<_>>()?;
        Some(RigLimb { kind, side, girdle, segments, end, toe, followers: Vec::new() })
    };
    let limbs = [LimbKind::Arm, LimbKind::Leg].map(|kind| [(kind, Side::Left), (kind, Side::Right)]);
    Some(Rig {
        hips: Some(bone("hips")?),
        spine: ["spine", "chest", "upperChest"].into_iter().filter_map(bone).collect(),
        neck: bone("neck").into_iter().collect(),
        head: bone("head"),
        limbs: limbs.into_iter().flatten().filter_map(limb).collect(),
        helpers: ["leftEye", "rightEye", "jaw"].into_iter().filter_map(bone).collect(),
        ..Rig::default()
    })
}
