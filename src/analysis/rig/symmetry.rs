//! The two sides of a rig.

use glam::{Affine3A, Mat3, Vec3};

use super::transfer::{BoneSpace, Transfer};
use crate::geometry::rigid_part;
use crate::parts::{ObjectId, Part, Rig, Role};
use crate::sim::{Scene, SceneNode};

/// Two bones pair up by place if one misses the other's mirror image by less than this share of their distance.
const PAIRED: f32 = 0.15;

/// It needs no skin, so it is cheap enough for each step of a drag.
pub struct Symmetry<'a> {
    scene: &'a Scene,
    /// The object that shows the model, and all that is under it.
    nodes: &'a [SceneNode],
    rig: Option<&'a Rig>,
    /// Across the midline, in the world.
    pub reflection: Affine3A,
}

fn place(node: &SceneNode) -> Vec3 {
    node.world_from_object.translation.into()
}

/// From a rig's right limbs toward its left ones, in the world.
pub fn left_of(scene: &Scene, rig: &Rig) -> Option<Vec3> {
    let root = |limb: usize| Some(place(scene.node(*rig.limbs[limb].segments.first()?)?));
    let across =
        |limb: usize| Some((root(limb)? - root(rig.opposite_limb(limb)?)?) * rig.limbs[limb].side.sign());
    (0..rig.limbs.len()).filter_map(across).sum::<Vec3>().try_normalize()
}

impl<'a> Symmetry<'a> {
    /// Of the object that shows a model. Without roles, the model is taken to face its own +Z.
    pub fn of(scene: &'a Scene, model: ObjectId) -> Option<Self> {
        let nodes = scene.subtree(model);
        let rig = nodes.first()?.object.parts.iter().find_map(Part::rig);
        let turn = rigid_part(&nodes[0].world_from_object).rotation;
        let (x, z) = (turn * Vec3::X, turn * Vec3::Z);
        let faces_x =
            rig.and_then(|rig| left_of(scene, rig)).is_some_and(|it| it.dot(z).abs() > it.dot(x).abs());
        let normal = if faces_x { z } else { x };
        let hips =
            rig.and_then(|rig| scene.node(rig.hips?)).or_else(|| nodes.iter().find(|node| node.is_joint))?;
        let flip =
            Mat3::IDENTITY - Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * 2.0;
        let reflection = Affine3A::from_mat3_translation(flip, normal * normal.dot(place(hips)) * 2.0);
        Some(Self { scene, nodes, rig, reflection })
    }

    /// A bone's twin by role, or else by place. A limb's object pairs up with the one that ends in its tip's twin.
    /// `None` for what is on the midline, or has no twin.
    pub fn opposite(&self, id: ObjectId) -> Option<ObjectId> {
        let node = self.scene.node(id)?;
        if let Some(limb) = node.object.limb() {
            let tip = self.opposite(limb.tip?)?;
            let twin = self.scene.notable().find(|it| it.object.limb().is_some_and(|it| it.tip == Some(tip)));
            return twin.map(|it| it.object.id);
        }
        match self.rig.and_then(|rig| Some((rig, rig.role(id)?))) {
            Some((rig, Role::Limb { .. })) => rig.opposite(id),
            None | Some((_, Role::Twist | Role::Helper)) if node.is_joint => self.opposite_by_place(node),
            _ => None,
        }
    }

    /// Bones often share a joint, so what hangs under each counts too.
    fn opposite_by_place(&self, node: &SceneNode) -> Option<ObjectId> {
        let ends =
            |it: &SceneNode| [place(it), self.scene.subtree(it.object.id).get(1).map_or(place(it), place)];
        let image = ends(node).map(|point| self.reflection.transform_point3(point));
        let miss = |it: &SceneNode| ends(it).iter().zip(image).map(|(a, b)| a.distance(b)).sum::<f32>();
        let others = self.nodes.iter().filter(|it| it.is_joint && it.depth == node.depth);
        let likeness = |it: &SceneNode| strsim::levenshtein(&it.object.name, &node.object.name);
        let near = others.filter(|it| miss(it) < miss(node) * PAIRED && miss(node) > 1e-4);
        near.min_by(|a, b| likeness(a).cmp(&likeness(b)).then(miss(a).total_cmp(&miss(b))))
            .map(|it| it.object.id)
    }

    /// The twin of an object, or itself if it has none, and how its settings get there.
    pub fn transfer(&self, id: ObjectId) -> Option<(ObjectId, Transfer)> {
        let to = self.opposite(id).unwrap_or(id);
        let [from_space, to_space] = [id, to].map(|id| self.scene.node(id).map(BoneSpace::of));
        Some((to, Transfer::rigid(from_space?, to_space?, self.reflection.matrix3.into())))
    }
}
