//! Points on the selected object that can be dragged. Each says how it moves and what edit a drag
//! makes, so the viewport treats them all alike. They sit on the object as it starts.

mod character;
mod joint;
mod limb;
mod points;
mod sizes;
mod springs;
mod walker;

use std::sync::Arc;

use glam::Vec3;

pub(crate) use joint::{limit_radius, limit_zero};

use super::{Edit, Staging, Target};
use crate::geometry::Ray;
use crate::parts::field::Value;
use crate::parts::{ObjectId, Part, PartRef};
use crate::sim::SceneNode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DragConstraint {
    /// Along a unit direction.
    Line(Vec3),
    /// In a plane with this normal.
    Plane(Vec3),
    /// Across the picture.
    Free,
}

#[derive(Clone, Copy, Debug)]
pub struct Drag {
    /// Where the handle is dragged to, in the world.
    pub to: Vec3,
    /// The opposite face moves too.
    pub symmetric: bool,
    /// Steps in metres and in degrees.
    pub snap: Option<(f32, f32)>,
}

impl Drag {
    fn metres(&self, length: f32) -> f32 {
        stepped(length, self.snap.map_or(1e-3, |(metres, _)| metres))
    }

    fn degrees(&self, angle: f32) -> f32 {
        stepped(angle, self.snap.map_or(0.1, |(_, degrees)| degrees))
    }
}

fn stepped(value: f32, step: f32) -> f32 {
    let steps = (f64::from(value) / f64::from(step)).round();
    ((steps * f64::from(step) * 1e5).round() / 1e5) as f32
}

#[derive(Clone)]
pub struct Handle {
    pub at: Vec3,
    pub track: DragConstraint,
    /// What it sets, such as "radius".
    pub label: &'static str,
    /// The edit that a drag makes, with the new value in words.
    edit: Arc<dyn Fn(Drag) -> (Edit, String) + Send + Sync>,
}

impl Handle {
    fn new(
        at: Vec3,
        track: DragConstraint,
        label: &'static str,
        edit: impl Fn(Drag) -> (Edit, String) + Send + Sync + 'static,
    ) -> Self {
        Self { at, track, label, edit: Arc::new(edit) }
    }

    pub fn dragged(&self, drag: Drag) -> (Edit, String) {
        (self.edit)(drag)
    }

    /// The point of its track under a ray, for a camera that looks along `forward`.
    pub(crate) fn under(&self, ray: Ray, forward: Vec3) -> Option<Vec3> {
        match self.track {
            DragConstraint::Line(axis) => {
                ray.closest_along(self.at, axis).map(|along| self.at + axis * along)
            }
            DragConstraint::Plane(normal) => ray.meet_plane(self.at, normal),
            DragConstraint::Free => ray.meet_plane(self.at, forward),
        }
    }
}

/// One part of one object.
#[derive(Clone, Copy)]
struct Owner {
    object: ObjectId,
    which: PartRef,
}

impl Owner {
    fn set(self, part: Part) -> Edit {
        Edit::SetPart { object: self.object, which: self.which, part }
    }

    fn set_field(self, path: &str, value: Value) -> Edit {
        Edit::SetField { target: Target::Part(vec![self.object], self.which), path: path.to_owned(), value }
    }
}

/// The handles of more colliders than this would hide them, so those of a compound are picked one at a time.
const MOST_SIZED: usize = 3;

/// Those of the object's collider at `nth`.
pub fn of_collider(scene: &crate::sim::Scene, node: &SceneNode, nth: usize) -> Vec<Handle> {
    let owner =
        Owner { object: node.object.id, which: PartRef { kind: crate::parts::PartKind::Collider, nth } };
    node.object
        .colliders()
        .nth(nth)
        .map(|collider| sizes::of_collider(scene, node, owner, collider))
        .unwrap_or_default()
}

pub fn handles(staging: &Staging, node: &SceneNode) -> Vec<Handle> {
    let scene = staging.scene;
    let mut handles = sizes::of_blockout(node);
    handles.extend(sizes::of_openings(node));
    // The colliders of a soft body are set aside.
    for (which, part) in node.object.indexed_parts().filter(|_| node.object.soft_body().is_none()) {
        let owner = Owner { object: node.object.id, which };
        handles.extend(match part {
            Part::Limb(settings) => limb::of_limb(staging, node, owner, settings),
            Part::Bone(bone) => limb::of_bone(staging, owner, bone),
            Part::Collider(_) if node.object.colliders().count() > MOST_SIZED => Vec::new(),
            Part::Collider(collider) => sizes::of_collider(scene, node, owner, collider),
            Part::Body(body) => points::of_body(node, owner, body),
            Part::Joint(joint) => joint::of_joint(scene, node, owner, joint),
            Part::Probe(probe) => points::of_probe(node, owner, probe),
            Part::Character(settings) => character::of_character(node, owner, settings),
            Part::SpringBone(bone) => springs::of_bone(staging, node, owner, bone),
            Part::SpringCollider(collider) => springs::of_collider(staging, node, owner, collider),
            Part::SpringChain(_) | Part::Rule(_) => Vec::new(),
            Part::Walker(_) | Part::Leg(_) => walker::of_walker(scene, node),
            Part::Feet(_) | Part::LookAt(_) => Vec::new(),
            Part::SkinCapsule(_) | Part::BodyReach(_) => Vec::new(),
            Part::Ragdoll(_) | Part::RagdollBody(_) => Vec::new(),
            Part::Zone(_) | Part::SoftBody(_) | Part::Animator(_) | Part::Rig(_) => Vec::new(),
        });
    }
    handles
}
