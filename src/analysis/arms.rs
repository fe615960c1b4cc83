//! Limbs for all of a rig's arms, with the capsules that they and the body keep clear.

use glam::Vec3;
use rayon::prelude::*;

use super::fit::{flesh, girth, mesh_points, skin_capsules};
use super::problems::describe_fault;
use super::rig::Anatomy;
use crate::geometry::{rigid_part, split_affine};
use crate::parts::*;
use crate::project::Object;
use crate::sim::{Scene, SceneNode, mirror};

/// In seconds.
const EASE: f32 = 0.25;
/// As a fraction of the arm's length: a centimetre on a person.
const CLEARANCE: f32 = 0.016;
/// The skin capsules say how thick an arm is. Its links are only this fraction of its thinnest part.
const LINK_RADIUS: f32 = 0.5;
/// For an arm with no skin, as a fraction of its length.
const BARE_RADIUS: f32 = 0.04;
/// A wrist that did its share would droop or cock on the way to everything.
const WRIST_STIFFNESS: f32 = 0.5;
/// The palm is this fraction of the way from the wrist to the middle of the hand's skin.
const PALM: f32 = 0.9;
/// The most skin capsules on a bone of the trunk or a thing that is held, on one of a limb, and on a finger's.
const CAPSULES: [usize; 3] = [4, 3, 1];
const PER_METRE: f64 = 1e4;

/// All that makes a rig's arms reach.
#[derive(Clone, Debug, PartialEq)]
pub struct ArmsSetup {
    /// The object that shows the model.
    pub object: ObjectId,
    /// An arm that has a limb already keeps that object, and its target.
    pub limbs: Vec<Object>,
    pub bones: Vec<(ObjectId, Bone)>,
    /// They replace those that these objects have.
    pub capsules: Vec<(ObjectId, Vec<SkinCapsule>)>,
}

pub fn setup(scene: &Scene, anatomy: &Anatomy) -> Result<ArmsSetup, String> {
    let arms: Vec<_> = anatomy.roles.limbs_of(LimbKind::Arm).collect();
    if arms.is_empty() {
        let name = scene.name(anatomy.object);
        return Err(format!(
            "{name:?} has no limb marked as an arm. Mark one on the diagram of its rig part"
        ));
    }
    let mut setup =
        ArmsSetup { object: anatomy.object, limbs: Vec::new(), bones: Vec::new(), capsules: Vec::new() };
    for &(nth, arm) in &arms {
        let name = anatomy.limb_name(nth);
        let (limb, transform) = limb(scene, anatomy, arm)
            .map_err(|why| format!("No limb can be made of the {}: {why}", name.to_lowercase()))?;
        setup.bones.extend(bones(scene, anatomy, &limb));
        let old = scene.nodes.iter().find(|node| node.object.limb().is_some_and(|it| it.root == limb.root));
        setup.limbs.push(match old.map(|node| (*node.object).clone()) {
            Some(mut object) => {
                let target = object.limb().map(|old| old.target.clone()).unwrap_or_default();
                object.parts.retain(|part| part.limb().is_none());
                object.parts.push(Part::Limb(Limb { target, ..limb }));
                object
            }
            None => Object {
                parent: Some(anatomy.object),
                transform,
                parts: vec![Part::Limb(limb)],
                ..Object::new(ObjectId(scene.project.next_id().0 + setup.limbs.len() as u64), name)
            },
        });
    }
    setup.capsules = capsules(scene, anatomy, arms.iter().map(|(_, arm)| *arm));
    Ok(setup)
}

/// An arm's settings, and the place of its hand at tick 0 in the space of the model's object.
fn limb(scene: &Scene, anatomy: &Anatomy, arm: &RigLimb) -> Result<(Limb, Transform), String> {
    let (root, last) = (arm.segments[0], arm.end.unwrap_or(arm.segments[arm.segments.len() - 1]));
    let node = |id| scene.node(id).ok_or("a bone is no longer in the scene");
    let (tip, model) = (node(last)?, node(anatomy.object)?);
    let girths = arm.segments.iter().chain(&arm.end).filter_map(|&bone| {
        let joint = anatomy.joint(bone);
        girth(anatomy.flesh(bone), joint, (anatomy.tip(bone) - joint).try_normalize()?)
    });
    let (thinnest, skin) = (girths.reduce(f32::min), anatomy.flesh(last));
    let span = anatomy.tip(last) - anatomy.joint(last);
    let to_tip = match arm.end {
        Some(_) if !skin.is_empty() => {
            (skin.iter().sum::<Vec3>() / skin.len() as f32 - anatomy.joint(last)) * PALM
        }
        _ => span.clamp_length_max((span.length() - thinnest.unwrap_or(0.0)).max(span.length() * 0.5)),
    };
    let (tip_pose, stretch) = split_affine(&tip.world_from_object);
    let mut limb = Limb {
        root: Some(root),
        tip: Some(last),
        tip_offset: rounded(mirror(&stretch) * tip_pose.inverse_transform_vector(to_tip), PER_METRE),
        target: LimbTarget::Clip,
        guard_clip: true,
        ease: EASE,
        ..Limb::default()
    };
    let rest = scene.rest_chain(&limb).map_err(|fault| describe_fault(scene, &fault))?;
    let (reach, tidy) = (rest.chain.reach(), |length: f32| quantity::to_digits(length, 3));
    limb.radius = tidy(thinnest.map_or(reach * BARE_RADIUS, |girth| girth * LINK_RADIUS));
    let clearance = tidy(reach * CLEARANCE).min(quantity::MARGIN.max);
    limb.avoidance = Avoidance::Plan(Planning { clearance, ..Planning::default() });
    // An elbow hangs down, back and out, which suits a hand that is anywhere in front or at the side.
    let elbow = anatomy.left * arm.side.sign() * 0.45 - anatomy.up() * 0.7 - anatomy.front * 0.55;
    let at = rounded(rest.base.inverse_transform_vector(elbow * reach), PER_METRE);
    limb.pole = (arm.segments.len() > 1).then_some(Pole { at });

    let at_start =
        tip.bone.map_or(tip.world_from_object, |bone| crate::physics::bones_at_start(&scene.def)[bone.0]);
    let hand = rigid_part(&at_start);
    let position = model.world_from_object.inverse().transform_point3(hand.transform_point(rest.tip_offset));
    let rotation = rigid_part(&model.world_from_object).rotation.inverse() * hand.rotation;
    Ok((
        limb,
        Transform {
            rotation: rounded(degrees_from_quat(rotation), 100.0),
            ..Transform::at(rounded(position, 1e5))
        },
    ))
}

/// The limits of an arm's joints. What lies between them in the tree, or is a twist bone beside them, never bends.
fn bones(scene: &Scene, anatomy: &Anatomy, limb: &Limb) -> Vec<(ObjectId, Bone)> {
    let (Some(root), Some(tip)) = (limb.root, limb.tip) else { return Vec::new() };
    let is_in_chain = |id: ObjectId| scene.lineage(tip).any(|node| node.object.id == id);
    let bone = |node: &SceneNode| {
        let id = node.object.id;
        let bone = match anatomy.role(id) {
            Some(Role::Twist) => anatomy.bone_part(scene, id),
            _ if !is_in_chain(id) => return None,
            Some(Role::Limb { part: LimbPart::End, .. }) => {
                Bone { stiffness: WRIST_STIFFNESS, ..anatomy.bone_part(scene, id) }
            }
            Some(Role::Limb { .. }) => anatomy.bone_part(scene, id),
            _ => Bone { joint: BoneJoint::Twist(BoneTwist { share: 0.0, counter: 0.0 }), ..Bone::default() },
        };
        Some((id, bone))
    };
    scene.subtree(root).iter().filter_map(bone).collect()
}

/// The capsules for a mesh that a reaching arm holds. None for any other object.
pub(crate) fn held_capsules(scene: &Scene, anatomy: &Anatomy, node: &SceneNode) -> Vec<SkinCapsule> {
    let reaches = scene
        .node(anatomy.object)
        .is_some_and(|it| it.object.parts.iter().any(|part| part.kind() == PartKind::BodyReach));
    let mut arms = anatomy.roles.limbs_of(LimbKind::Arm);
    let is_on_arm = arms
        .any(|(_, arm)| scene.lineage(node.object.id).any(|it| Some(&it.object.id) == arm.segments.first()));
    if reaches && is_on_arm && is_rigid(node) {
        skin_capsules(node, &mesh_points(node), CAPSULES[0])
    } else {
        Vec::new()
    }
}

fn is_rigid(node: &SceneNode) -> bool {
    node.visible && node.skin.is_empty() && !node.is_joint
}

/// For the trunk, the shoulders, the long bones, each bone of a hand, and each mesh that an arm holds.
fn capsules<'a>(
    scene: &Scene,
    anatomy: &Anatomy,
    arms: impl Iterator<Item = &'a RigLimb>,
) -> Vec<(ObjectId, Vec<SkinCapsule>)> {
    let [of_trunk, of_limb, of_finger] = CAPSULES;
    let whole = |id: ObjectId, most: usize| Some((scene.node(id)?, anatomy.flesh(id).to_vec(), most));
    let mut parts: Vec<_> = anatomy.roles.trunk().filter_map(|(_, id)| whole(id, of_trunk)).collect();
    for limb in anatomy.roles.limbs.iter().filter(|limb| limb.kind != LimbKind::Wing) {
        let most = if limb.kind == LimbKind::Arm { of_limb } else { 2 };
        parts.extend(limb.girdle.iter().chain(&limb.segments).filter_map(|&id| whole(id, most)));
    }
    for arm in arms {
        // Fingers curl, so each bone of a hand gets only its own skin.
        let hand = arm.end.and_then(|id| scene.index_of(id)).map_or(0..0, |at| at..scene.nodes[at].end);
        for (at, skin) in flesh(scene, |at| hand.contains(&at)) {
            let is_finger = at != hand.start && hand.len() > 6;
            parts.push((&scene.nodes[at], skin, if is_finger { of_finger } else { of_trunk }));
        }
        let held = scene.subtree(arm.segments[0]).iter().filter(|node| is_rigid(node));
        let bare = held.filter(|node| node.object.colliders().next().is_none());
        parts.extend(bare.map(|node| (node, mesh_points(node), of_trunk)));
    }
    let fitted =
        parts.into_par_iter().map(|(node, skin, most)| (node.object.id, skin_capsules(node, &skin, most)));
    fitted.filter(|(_, capsules)| !capsules.is_empty()).collect()
}
