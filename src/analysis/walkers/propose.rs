//! Measures the legs that a rig's roles name.

use glam::Vec3;

use super::{LegPlan, Proposal};
use crate::analysis::fit::girth;
use crate::analysis::rig::{Anatomy, RigError};
use crate::geometry::{Bounds, Pose, rigid_part};
use crate::parts::{Bone, LimbKind, ObjectId, Side};
use crate::sim::{LEAST_LEGS, Scene};

/// A leg is at least this thick, and at most this, as shares of its length.
const THICKNESS: [f32; 2] = [0.02, 0.08];
/// The end of a sprawling leg is a claw, and no foot to lay flat, if it is shorter than this share of the leg.
const CLAW: f32 = 0.12;

/// A rig as the object that shows it has it, without that object's scale.
struct Measurer<'a> {
    scene: &'a Scene,
    anatomy: &'a Anatomy,
    space: Pose,
}

/// For the model that an object is, or is part of.
pub(crate) fn propose(scene: &Scene, id: ObjectId) -> Result<Proposal, String> {
    let anatomy = &Anatomy::of(scene, id)?;
    let (object, roles, name) = (anatomy.object, &anatomy.roles, scene.name(anatomy.object));
    let space = rigid_part(&scene.node(object).ok_or(RigError::Gone)?.world_from_object);
    let rig = Measurer { scene, anatomy, space };
    let of_side = |side| roles.limbs_of(LimbKind::Leg).filter(move |(_, limb)| limb.side == side);
    let legs: Vec<_> =
        of_side(Side::Left).chain(of_side(Side::Right)).filter_map(|it| rig.leg(it.0)).collect();
    if legs.len() < LEAST_LEGS {
        return Err(format!(
            "Found no pair of legs in {name:?}. It should stand on its feet and face +Z. Pick its legs on the \
             diagram of its rig part, each a chain of two long bones or more"
        ));
    }
    if space.inverse_transform_vector(anatomy.front).z < 0.9 {
        return Err(format!(
            "{name:?} does not face its own +Z, which is a walker's front. Turn the nodes under it so that it does"
        ));
    }
    let trunk = roles.trunk().map(|(_, bone)| bone).chain(roles.tail.iter().copied());
    let trunk = Bounds::of(trunk.flat_map(|bone| rig.flesh(bone)).chain(legs.iter().map(LegPlan::hip)));
    let back = roles.hips.zip(roles.spine.last().copied());
    let spine =
        back.filter(|&(root, tip)| legs.len() > 2 && !anatomy.is_upright() && rig.is_under(tip, root));
    Ok(Proposal { object, legs, trunk, spine: spine.map(Into::into) })
}

impl Measurer<'_> {
    fn joint(&self, bone: ObjectId) -> Vec3 {
        self.space.inverse_transform_point(self.anatomy.joint(bone))
    }

    fn flesh(&self, bone: ObjectId) -> impl Iterator<Item = Vec3> {
        self.anatomy.flesh(bone).iter().map(|&point| self.space.inverse_transform_point(point))
    }

    fn is_under(&self, bone: ObjectId, above: ObjectId) -> bool {
        self.scene.lineage(bone).any(|node| node.object.id == above)
    }

    /// Where a bone's skin ends on its own axis, in the world. Its very end would be on one of its claws.
    fn between_claws(&self, bone: ObjectId) -> Option<Vec3> {
        let joint = self.anatomy.joint(bone);
        let offsets = || self.anatomy.flesh(bone).iter().map(|&point| point - joint);
        let axis = offsets().sum::<Vec3>().try_normalize()?;
        Some(joint + axis * offsets().map(|offset| offset.dot(axis)).fold(0.0, f32::max))
    }

    /// `None` unless its long bones hang under each other.
    fn leg(&self, index: usize) -> Option<LegPlan> {
        let (anatomy, limb) = (self.anatomy, &self.anatomy.roles.limbs[index]);
        let (root, last) = (limb.segments[0], *limb.segments.last()?);
        if limb.segments.len() < 2 || !limb.segments.windows(2).all(|pair| self.is_under(pair[1], pair[0])) {
            return None;
        }
        let skin_end = match limb.toe.or(limb.end) {
            None if !limb.followers.is_empty() => self.between_claws(last)?,
            end => anatomy.tip(end.unwrap_or(last)),
        };
        let is_claw = |end| {
            anatomy.sprawls(index)
                && anatomy.joint(end).distance(skin_end) < anatomy.joint(root).distance(skin_end) * CLAW
        };
        let foot = limb.end.filter(|&end| self.is_under(end, last) && !is_claw(end));
        let bones: Vec<_> = limb.segments.iter().copied().chain(foot).collect();
        let mut points: Vec<_> = bones.iter().map(|&bone| self.joint(bone)).collect();
        points.extend(foot.is_none().then(|| self.space.inverse_transform_point(skin_end)));

        let girth_of = |&bone: &ObjectId| {
            let (from, to) = (anatomy.joint(bone), anatomy.tip(bone));
            girth(anatomy.flesh(bone), from, (to - from).try_normalize()?)
        };
        let thinnest = limb.segments.iter().filter_map(girth_of).fold(f32::MAX, f32::min);
        let sole = Bounds::of(foot.into_iter().chain(limb.toe).flat_map(|bone| self.flesh(bone))).non_empty();
        let ground = anatomy.bounds.min.y - self.space.translation.y;
        let tip = bones[bones.len() - 1];
        let between = self.scene.lineage(tip).map(|node| node.object.id).take_while(|&bone| bone != root);
        let passive = |bone| (bone, Bone { stiffness: 1.0, ..anatomy.bone_part(self.scene, bone) });
        let mut leg = LegPlan {
            radius: 0.0,
            ankle: foot.map(|foot| self.joint(foot).y - sole.map_or(ground, |sole| sole.min.y)),
            toe: foot.zip(sole).map_or(0.0, |(foot, sole)| (sole.max.z - self.joint(foot).z).max(0.0)),
            toe_bone: limb.toe.filter(|_| foot.is_some()),
            twists: between.filter(|bone| !bones.contains(bone)).map(passive).collect(),
            followers: limb
                .end
                .iter()
                .chain(&limb.followers)
                .copied()
                .filter(|&it| !self.is_under(it, last))
                .collect(),
            wanted: true,
            bones,
            points,
        };
        let [least, most] = THICKNESS.map(|share| share * leg.reach());
        leg.radius = thinnest.clamp(least, most);
        if foot.is_none() {
            // The tip is the middle of the capsule's cap, and the skin's end stands on the ground.
            let (end, joint) = (leg.tip(), self.joint(last));
            *leg.points.last_mut()? =
                end.move_towards(joint, (leg.radius * 1.2).min(end.distance(joint) * 0.5));
        }
        Some(leg).filter(|leg| leg.points.windows(2).all(|ends| ends[0].distance(ends[1]) > least))
    }
}
