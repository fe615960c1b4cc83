//! Spring colliders for the bones of a body, from its skin.

use glam::Vec3;

use super::strand::{Strand, StrandKind};
use crate::analysis::fit::girth;
use crate::analysis::rig::{Anatomy, LimbPart, Role};
use crate::geometry::fit::Rod;
use crate::parts::quantity::to_digits;
use crate::parts::{LimbKind, ObjectId, SpringCapsule, SpringCollider, SpringShape, rounded};
use crate::sim::{SceneNode, largest_scale};

/// A bone is within a chain's reach if its skin comes this many times the chain's length from the root.
const REACH: f32 = 1.25;
/// A leg tapers, so each long bone is wrapped in this many lengths.
const SLICES: usize = 2;
const LEAST_POINTS: usize = 16;

pub(super) fn is_of_leg(anatomy: &Anatomy, bone: ObjectId) -> bool {
    matches!(anatomy.role(bone), Some(Role::Limb { limb, part })
        if anatomy.roles.limbs[limb].kind == LimbKind::Leg && part != LimbPart::Girdle)
}

/// A bone's skin. That of the spine leaves out what lies above or below the bone, such as a cape that it carries.
fn skin(anatomy: &Anatomy, bone: ObjectId) -> Vec<Vec3> {
    let (joint, tip) = (anatomy.joint(bone), anatomy.tip(bone));
    let is_spine = matches!(anatomy.role(bone), Some(Role::Spine(_)));
    let is_beside = |point: &Vec3| {
        (-0.25..=1.25).contains(&((*point - joint).dot(tip - joint) / tip.distance_squared(joint)))
    };
    anatomy.flesh(bone).iter().copied().filter(|point| !is_spine || is_beside(point)).collect()
}

/// A skirt meets all of each leg that it reaches, and not the arms, which would pinch it against them.
pub(super) fn reaches(anatomy: &Anatomy, strand: &Strand, bone: ObjectId) -> bool {
    let reach = strand.length() * REACH;
    let is_near = |bone| skin(anatomy, bone).iter().any(|point| point.distance(strand.path[0]) < reach);
    match anatomy.role(bone) {
        Some(Role::Limb { limb, part }) if strand.kind == StrandKind::Panel => {
            let is_whole_leg = is_of_leg(anatomy, bone) && part != LimbPart::Toe;
            is_whole_leg && is_near(anatomy.roles.limbs[limb].segments[0])
        }
        _ => is_near(bone),
    }
}

/// With `must_cover`, none of the skin is left outside. Otherwise buckles, noses and ears are.
pub(super) fn colliders(anatomy: &Anatomy, node: &SceneNode, must_cover: bool) -> Vec<SpringCollider> {
    let (bone, flesh) = (node.object.id, &skin(anatomy, node.object.id));
    if flesh.len() < LEAST_POINTS {
        return Vec::new();
    }
    let is_long = matches!(anatomy.role(bone), Some(Role::Limb { part: LimbPart::Segment(_), .. }));
    let capsules = match must_cover && is_long {
        true => sleeves(flesh, [anatomy.joint(bone), anatomy.tip(bone)]),
        false => capsule(flesh, must_cover).into_iter().collect(),
    };
    let (own_from_world, scale) = (node.world_from_object.inverse(), largest_scale(&node.world_from_object));
    let part = |(ends, radius): ([Vec3; 2], f32)| {
        let radius = to_digits(radius / scale, 3);
        let per_unit = 10_f64.powi(2 - radius.log10().floor() as i32);
        let [offset, tail] = ends.map(|end| rounded(own_from_world.transform_point3(end), per_unit));
        let shape = SpringShape::Capsule(SpringCapsule { radius, tail, inside: false });
        (offset + tail + radius).is_finite().then_some(SpringCollider { shape, offset, only: Vec::new() })
    };
    capsules.into_iter().filter(|it| it.1 > 0.0).filter_map(part).collect()
}

fn farthest(points: &[Vec3], through: Vec3, axis: Vec3) -> f32 {
    points.iter().map(|&point| (point - through).reject_from_normalized(axis).length()).fold(0.0, f32::max)
}

/// It ends where the skin does.
fn capsule(flesh: &[Vec3], must_cover: bool) -> Option<([Vec3; 2], f32)> {
    let Rod { centre, axis, .. } = Rod::capsule_around(flesh);
    let radius = if must_cover { farthest(flesh, centre, axis) } else { girth(flesh, centre, axis)? };
    let along = flesh.iter().map(|&point| (point - centre).dot(axis));
    let (low, high) = along.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let half = ((high - low) * 0.5 - radius).max(0.0);
    Some(([-half, half].map(|end| centre + axis * (low.midpoint(high) + end)), radius))
}

/// They run from joint to joint, so that a knee is covered however it bends.
fn sleeves(flesh: &[Vec3], [joint, tip]: [Vec3; 2]) -> Vec<([Vec3; 2], f32)> {
    let (axis, length) = (tip - joint).normalize_and_length();
    let slice_of =
        |point: Vec3| (((point - joint).dot(axis) / length * SLICES as f32) as usize).min(SLICES - 1);
    let sleeve = |slice: usize| {
        let points: Vec<_> = flesh.iter().copied().filter(|&point| slice_of(point) == slice).collect();
        let aside = (points.iter().sum::<Vec3>() / points.len() as f32 - joint).reject_from_normalized(axis);
        let ends = [slice, slice + 1].map(|end| joint.lerp(tip, end as f32 / SLICES as f32) + aside);
        (points.len() >= LEAST_POINTS).then(|| (ends, farthest(&points, ends[0], axis)))
    };
    (0..SLICES).filter_map(sleeve).collect()
}
