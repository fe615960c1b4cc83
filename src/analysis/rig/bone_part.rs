//! The joints that a limb's bones have by their roles.

use glam::{Mat3, Quat, Vec2, Vec3};

use super::anatomy::Anatomy;
use super::range::JointRange;
use crate::geometry::split_affine;
use crate::parts::*;
use crate::sim::{Scene, mirror};

impl Anatomy {
    /// The settings that keep a bone of a limb within its range.
    pub fn bone_part(&self, scene: &Scene, bone: ObjectId) -> Bone {
        let joint = match (self.role(bone), self.range(bone).zip(scene.node(bone))) {
            (_, Some((range, node))) => {
                let (pose, stretch) = split_affine(&node.world_from_object);
                let own_from_world =
                    Mat3::from_diagonal(mirror(&stretch)) * Mat3::from_quat(pose.rotation.inverse());
                joint_in_world(range).in_axes(own_from_world).rounded()
            }
            (Some(Role::Twist), _) => BoneJoint::Twist(self.twist_shares(scene, bone).unwrap_or_default()),
            (Some(Role::Helper), _) => BoneJoint::Twist(BoneTwist { share: 0.0, counter: 0.0 }),
            _ => BoneJoint::default(),
        };
        Bone { joint, ..Bone::default() }
    }

    /// The same for each bone of a chain that has a role, and for the twist bones beside it.
    pub fn chain_parts(&self, scene: &Scene, root: ObjectId, tip: ObjectId) -> Vec<(ObjectId, Bone)> {
        let is_in_chain = |id: ObjectId| scene.lineage(tip).any(|node| node.object.id == id);
        let is_twist = |id: ObjectId| self.role(id) == Some(Role::Twist);
        let is_beside = |id: ObjectId| {
            let mut lineage = scene.lineage(id).map(|node| node.object.id);
            is_twist(id) && lineage.find(|&above| !is_twist(above)).is_some_and(is_in_chain)
        };
        let bones = scene.subtree(root).iter().map(|node| node.object.id);
        bones
            .filter(|&id| self.role(id).is_some() && (is_in_chain(id) || is_beside(id)))
            .map(|id| (id, self.bone_part(scene, id)))
            .collect()
    }

    /// A twist bone's shares go by how far along its segment it is. `None` if it is under no limb's segment.
    fn twist_shares(&self, scene: &Scene, bone: ObjectId) -> Option<BoneTwist> {
        let (segment, nth) = scene.lineage(bone).find_map(|node| match self.role(node.object.id)? {
            Role::Limb { part: LimbPart::Segment(nth), .. } => Some((node.object.id, nth)),
            _ => None,
        })?;
        let (from, line) = (self.joint(segment), self.tip(segment) - self.joint(segment));
        let along = |point: Vec3| (point - from).dot(line) / line.length_squared().max(f32::MIN_POSITIVE);
        let is_in_chain =
            scene.subtree(bone).iter().any(|it| matches!(self.role(it.object.id), Some(Role::Limb { .. })));
        // One beside the chain may have its joint anywhere before the skin that it turns.
        let flesh = if is_in_chain { &[] } else { self.flesh(bone) };
        let middle = flesh.iter().map(|&point| along(point)).sum::<f32>() / flesh.len().max(1) as f32;
        let percent = (along(self.joint(bone)).max(middle).clamp(0.0, 1.0) * 100.0).round();
        Some(if nth == 0 && !is_in_chain {
            BoneTwist { share: 0.0, counter: (100.0 - percent) / 100.0 }
        } else {
            BoneTwist { share: percent / 100.0, counter: 0.0 }
        })
    }
}

/// Angles are rounded outward, to whole degrees.
fn joint_in_world(range: JointRange) -> BoneJoint {
    let limits = |min: f32, max: f32| Some(AngleLimits { min: min.floor(), max: max.ceil() });
    match range {
        JointRange::Hinge { axis, min, max } => {
            BoneJoint::Hinge(BoneHinge { axis, limits: limits(min, max) })
        }
        JointRange::Ball { along, centre, wide, swing, twist: [min, max] } => {
            let toward = Quat::from_rotation_arc(centre, along) * wide;
            let side = Vec2::new(centre.dot(toward), centre.dot(along.cross(toward)));
            let tilt = side.normalize_or_zero() * side.length().atan2(centre.dot(along)).to_degrees();
            let (lean, swing) = ((tilt * 10.0).round() / 10.0 + 0.0, Vec2::from(swing).max(Vec2::ONE));
            // Rounding must not leave the rest pose outside.
            let swing = (swing * (lean / swing).length().max(1.0)).ceil().min(Vec2::splat(180.0));
            let cone = SwingCone { toward, across: Some(swing.y), lean: lean.x, lean_across: lean.y };
            let cone = (lean != Vec2::ZERO || swing.x != swing.y).then_some(cone);
            BoneJoint::Ball(BoneBall { axis: along, swing: Some(swing.x), cone, twist: limits(min, max) })
        }
    }
}
