//! What a spring chain meets on its wearer.

use glam::{Affine3A, Vec3};

use crate::project::Look;
use crate::sim::{Scene, SceneNode};
use rigyard_core::geometry::{SimdVec3, Solid, affine, rigid_part};
use rigyard_core::parts::{ObjectId, SpringCollider, SpringShape};
use rigyard_core::{Anchor, ColliderDef, Mount, SpringForm, SpringShapeDef};

/// The node whose colliders are a node's own actor's: its character, or else the model whose skeleton it is in,
/// or else the body, the model or the topmost object that it is under.
pub(super) fn wearer_of(nodes: &[SceneNode], at: usize) -> usize {
    let lineage = || std::iter::successors(Some(at), |&at| nodes[at].parent);
    let nearest = |is_so: fn(&SceneNode) -> bool| lineage().skip(1).find(|&at| is_so(&nodes[at]));
    let model = || nearest(|node| matches!(node.object.look, Some(Look::Model { .. })));
    let body = || nearest(|node| node.object.body().is_some());
    // A model may be carried by a body, and its bones may have bodies of their own.
    let skeleton = model().filter(|_| nodes[at].is_joint).map(|model| {
        let above = std::iter::successors(Some(model), |&at| nodes[at].parent);
        above
            .take_while(|&it| nodes[it].body.is_some() && nodes[it].body == nodes[model].body)
            .last()
            .unwrap_or(model)
    });
    let found = nearest(|node| node.object.character().is_some()).or(skeleton).or_else(body).or_else(model);
    found.or_else(|| lineage().last()).unwrap_or(at)
}

impl Scene {
    /// The object whose spring colliders and solid colliders the springs at an object meet as their own.
    pub fn wearer_of(&self, id: ObjectId) -> Option<ObjectId> {
        Some(self.nodes[wearer_of(&self.nodes, self.index_of(id)?)].object.id)
    }
}

/// What round things in an object's own units are multiplied by.
pub fn largest_scale(world_from_object: &Affine3A) -> f32 {
    (0..3).map(|axis| world_from_object.matrix3.col(axis).length()).fold(0.0, f32::max)
}

pub(super) fn anchor_of(node: &SceneNode) -> Anchor {
    let mount = Mount { body: node.body, pose: rigid_part(&node.world_from_object) };
    node.bone.map_or(Anchor::Mount(mount), Anchor::Bone)
}

/// `rest` is in the world. `None` under a scale of zero.
fn held(
    node: &SceneNode,
    form: SpringForm,
    rest: [Vec3; 2],
    radius: f32,
) -> Option<(SpringShapeDef, Anchor)> {
    let holder = anchor_of(node);
    let holder_from_world = match holder {
        Anchor::Bone(_) => node.world_from_object.inverse(),
        Anchor::Mount(mount) => affine(&mount.pose.inverse()),
    };
    let ends = rest.map(|end| holder_from_world.transform_point3(end));
    let shape = SpringShapeDef {
        object: node.object.id,
        form,
        ends,
        rest: rest.map(SimdVec3::from),
        radius,
        is_behind: false,
    };
    (ends[0] + ends[1] + radius).is_finite().then_some((shape, holder))
}

pub(super) fn of_part(node: &SceneNode, collider: &SpringCollider) -> Option<(SpringShapeDef, Anchor)> {
    let (placed, scale) = (&node.world_from_object, largest_scale(&node.world_from_object));
    let at = placed.transform_point3(collider.offset);
    let round = |inside| if inside { SpringForm::InsideCapsule } else { SpringForm::Capsule };
    match &collider.shape {
        SpringShape::Sphere(it) => held(node, round(it.inside), [at; 2], it.radius * scale),
        SpringShape::Capsule(it) => {
            held(node, round(it.inside), [at, placed.transform_point3(it.tail)], it.radius * scale)
        }
        SpringShape::Plane(it) => {
            let normal = (placed.matrix3.inverse().transpose() * it.normal).try_normalize()?;
            held(node, SpringForm::Plane, [at, at + normal], 0.0)
        }
    }
}

/// `None` unless it is a capsule or a sphere.
pub(super) fn of_collider(node: &SceneNode, collider: &ColliderDef) -> Option<(SpringShapeDef, Anchor)> {
    let Solid::Capsule { radius, half_segment } = collider.solid else { return None };
    let ends = [half_segment, -half_segment].map(|y| collider.mount.pose * (Vec3::Y * y));
    held(node, SpringForm::Capsule, ends, radius + collider.margin)
}
