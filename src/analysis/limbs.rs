//! A sensible limb, from two bones.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::fit::{flesh, girth};
use super::problems::describe_fault;
use crate::geometry::{Pose, rigid_part, split_affine};
use crate::parts::{Limb, ObjectId, Part, Pole, Transform, degrees_from_quat, rounded};
use crate::project::Object;
use crate::sim::{RestChain, Scene, mirror};

/// A limb with no skin is this thick, as a share of its length.
const BARE_RADIUS: f32 = 0.04;
/// A chain that bows less than this share of its length is straight, and has no side to bend to.
const LEAST_BOW: f32 = 0.005;
/// Lengths are rounded to this many parts of a metre.
const PER_METRE: f64 = 1e4;

/// The object of a limb from one bone to another, given in either order. Its origin and its pole agree
/// with the pose at tick 0, which is a clip's if one plays, so that it starts where the bones are.
pub fn new_limb(scene: &Scene, root: ObjectId, tip: ObjectId) -> Result<Object, String> {
    let upside_down = scene.lineage(root).any(|node| node.object.id == tip);
    let (root, tip) = if upside_down { (tip, root) } else { (root, tip) };
    let [Some(first), Some(last)] = [root, tip].map(|id| scene.index_of(id)) else {
        return Err("One of the two bones is no longer in the scene".to_owned());
    };
    let flesh = flesh(scene, |at| at >= first && (at..scene.nodes[at].end).contains(&last));
    let (tip_pose, stretch) = split_affine(&scene.nodes[last].world_from_object);
    // A last bone with none under it has only its skin to say where it ends.
    let is_last = !scene.subtree(tip)[1..].iter().any(|node| node.is_joint);
    let beyond = flesh.get(&last).filter(|_| is_last).and_then(|skin| far_end(skin, tip_pose.translation));
    let tip_offset = mirror(&stretch) * tip_pose.inverse_transform_vector(beyond.unwrap_or_default());

    let mut limb = Limb {
        root: Some(root),
        tip: Some(tip),
        tip_offset: rounded(tip_offset, PER_METRE),
        ..Limb::default()
    };
    let rest = scene
        .rest_chain(&limb)
        .map_err(|fault| format!("No limb can be made of these: {}", describe_fault(scene, &fault)))?;
    let at_rest = |at: usize| scene.nodes[at].world_from_object;
    limb.radius = rounded(Vec3::splat(radius(&rest, &points(&rest, at_rest), &flesh)), PER_METRE).x;

    let bones = crate::physics::bones_at_start(&scene.def);
    let at_start = |at: usize| scene.nodes[at].bone.map_or(at_rest(at), |bone| bones[bone.0]);
    let base = scene.nodes[first].parent.map_or(rest.base, |parent| rigid_part(&at_start(parent)));
    limb.pole = pole(&points(&rest, at_start), &base, rest.chain.reach());
    let tip_pose = rigid_part(&at_start(last));
    let end = tip_pose.transform_point(rest.tip_offset);
    Ok(Object {
        transform: Transform {
            rotation: degrees_from_quat(tip_pose.rotation),
            ..Transform::at(rounded(end, 1e5))
        },
        parts: vec![Part::Limb(limb)],
        ..Object::new(scene.project.next_id(), format!("{} limb", scene.name(tip)))
    })
}

/// Each joint and then the end, given the world transform of each scene node.
fn points(rest: &RestChain, place: impl Fn(usize) -> Affine3A) -> Vec<Vec3> {
    let end = rest.nodes.last().map(|&tip| rigid_part(&place(tip)).transform_point(rest.tip_offset));
    rest.nodes.iter().map(|&at| place(at).translation.into()).chain(end).collect()
}

/// From a joint to the centre of the cap of a capsule that fills its skin.
fn far_end(skin: &[Vec3], joint: Vec3) -> Option<Vec3> {
    let axis = skin.iter().map(|&point| point - joint).sum::<Vec3>().try_normalize()?;
    let length = skin.iter().map(|&point| (point - joint).dot(axis)).fold(0.0, f32::max);
    Some(axis * (length - girth(skin, joint, axis)?).max(length * 0.5))
}

/// That of the middling link: a thigh's would keep the foot off the ground.
fn radius(rest: &RestChain, points: &[Vec3], flesh: &BTreeMap<usize, Vec<Vec3>>) -> f32 {
    let of_link = |(node, ends): (&usize, &[Vec3])| {
        girth(flesh.get(node)?, ends[0], (ends[1] - ends[0]).try_normalize()?)
    };
    let mut girths: Vec<f32> = rest.nodes.iter().zip(points.windows(2)).filter_map(of_link).collect();
    girths.sort_by(f32::total_cmp);
    girths.get(girths.len().saturating_sub(1) / 2).copied().unwrap_or(rest.chain.reach() * BARE_RADIUS)
}

/// Out from the middle of the chain, on the side that its first bend is on.
fn pole(points: &[Vec3], base: &Pose, reach: f32) -> Option<Pole> {
    let (root, line) = (points[0], points[points.len() - 1] - points[0]);
    let along = line.normalize_or_zero();
    let mut bows = points.iter().map(|&point| (point - root).reject_from(along));
    let bow = bows.find(|bow| bow.length() > reach * LEAST_BOW)?;
    let at = base.inverse_transform_vector(line * 0.5 + bow.normalize() * reach);
    Some(Pole { at: rounded(at, PER_METRE) })
}
