//! The parts that make a rig a ragdoll.

use glam::Mat3;

use super::bodies::{self, host};
use super::joints;
use super::shapes::{self, Fitted};
use crate::analysis::arms::held_capsules;
use crate::analysis::rig::{Anatomy, Role};
use crate::parts::quantity::{HEFT, MASS, to_digits};
use crate::parts::{Collider, Material, MaterialName, ObjectId, Part, Ragdoll, RagdollBody, Shape};
use crate::physics::collision::Placed;
use crate::physics::mass_of;
use crate::sim::{Scene, SceneNode};

/// Of its shapes, in kg/m³. It is under that of flesh, as they overlap.
const DENSITY: f32 = 900.0;
/// A body gets the heft that makes it at least this share of the whole. A lighter one would need far more substeps.
const LIGHTEST: f32 = 0.006;
/// Two bodies that are this share of the rig's size apart at rest, or nearer, pass through each other.
const TOUCHING: f32 = 0.003;

/// What a new ragdoll is made of, unless the project has one of this name. With less friction it slides down stairs.
pub fn material() -> Material {
    Material { name: "Ragdoll".into(), static_friction: 1.0, dynamic_friction: 0.9, ..Material::default() }
}

/// Each object that changes, with all the parts that it is to have. They replace any ragdoll that the rig has, with the
/// bodies, joints and solid colliders of the bones that have roles.
pub fn parts_for(
    scene: &Scene,
    anatomy: &Anatomy,
    material: &MaterialName,
) -> Result<Vec<(ObjectId, Vec<Part>)>, String> {
    let bodies = bodies::choose(anatomy);
    let shapes: Vec<_> = bodies.iter().map(|&body| shapes::of_body(anatomy, body, &bodies)).collect();
    if bodies.len() < 2 {
        let name = scene.name(anatomy.object);
        return Err(format!(
            "{name:?} has no limb, head or spine with skin of its own. Mark some on the diagram of its rig part"
        ));
    }
    let above = |body: ObjectId| host(anatomy, anatomy.parent_role(body)?, &bodies);
    let (followers, touching) =
        (followers(scene, anatomy, &bodies), TOUCHING * anatomy.bounds.size().max_element());
    let weigh = |shapes: &Vec<Fitted>| -> f32 {
        let solids = shapes.iter().flat_map(|it| it.shape.solids(Mat3::IDENTITY));
        solids.filter_map(|it| it.shape()).map(|it| mass_of(&it, DENSITY).mass()).sum()
    };
    let masses: Vec<_> = shapes.iter().map(weigh).collect();
    let whole: f32 = masses.iter().sum();
    let mut changes = Vec::new();
    for node in scene.subtree(anatomy.object) {
        let (id, mut parts) = (node.object.id, without_ragdoll(scene, anatomy, node));
        // The arms kept a sword out of walls by the collider that it has just lost.
        if node.object.colliders().next().is_some() && parts.is_empty() {
            parts.extend(held_capsules(scene, anatomy, node).into_iter().map(Part::SkinCapsule));
        }
        if let Some(at) = bodies.iter().position(|&body| body == id) {
            let overlaps = |&other: &usize| {
                above(id) != Some(bodies[other]) && are_within(&shapes[at], &shapes[other], touching)
            };
            parts.push(Part::RagdollBody(RagdollBody {
                heft: to_digits(LIGHTEST * whole / masses[at], 2).clamp(1.0, HEFT.max),
                ignores: (0..at).filter(overlaps).map(|other| bodies[other]).collect(),
                followers: followers.iter().filter(|it| it.1 == id).map(|it| it.0).collect(),
                ..RagdollBody::default()
            }));
            parts.extend(
                shapes[at]
                    .iter()
                    .map(|shape| Part::Collider(Collider { material: material.clone(), ..shape.on(node) })),
            );
            parts.extend(above(id).map(|above| Part::Joint(joints::of_body(anatomy, node, above))));
        }
        if id == anatomy.object {
            if parts.iter().all(|part| part.rig().is_none()) {
                parts.push(Part::Rig(anatomy.roles.clone()));
            }
            // A character weighs the same when it goes limp.
            let character = scene.lineage(id).find_map(|it| it.object.character());
            let mass = character.map_or(to_digits(whole, 2).clamp(MASS.min, MASS.max), |it| it.mass);
            parts.push(Part::Ragdoll(Ragdoll { mass, ..Ragdoll::default() }));
        }
        changes.extend((parts != node.object.parts).then_some((id, parts)));
    }
    Ok(changes)
}

fn without_ragdoll(scene: &Scene, anatomy: &Anatomy, node: &SceneNode) -> Vec<Part> {
    let is_of_body = node.object.ragdoll_body().is_some()
        || anatomy.role(node.object.id).is_some_and(|role| role != Role::Helper);
    let is_worn = || node.origin.is_some() && scene.lineage(node.object.id).any(|it| it.is_joint);
    let stays = |part: &&Part| match part {
        Part::Ragdoll(_) => node.object.id != anatomy.object,
        Part::RagdollBody(_) | Part::Body(_) | Part::Joint(_) => !is_of_body,
        // A file's helmet or sword comes with a collider of its triangles, which no moving body should have.
        Part::Collider(collider) if collider.shape == Shape::Mesh && is_worn() => collider.trigger,
        Part::Collider(collider) => collider.trigger || !is_of_body,
        _ => true,
    };
    node.object.parts.iter().filter(stays).cloned().collect()
}

/// The bones with skin that the tree would not take along with their body, each with that body.
fn followers(scene: &Scene, anatomy: &Anatomy, bodies: &[ObjectId]) -> Vec<(ObjectId, ObjectId)> {
    let mut found: Vec<(ObjectId, ObjectId)> = Vec::new();
    let bones = scene.subtree(anatomy.object).iter().map(|node| node.object.id);
    for bone in bones.filter(|bone| !bodies.contains(bone) && !anatomy.flesh(*bone).is_empty()) {
        let carried_by = scene.lineage(bone).map(|node| node.object.id).find_map(|id| {
            bodies.contains(&id).then_some(id).or(found.iter().find(|it| it.0 == id).map(|it| it.1))
        });
        let wanted = host(anatomy, bone, bodies).or(carried_by).unwrap_or(bodies[0]);
        found.extend((carried_by != Some(wanted)).then_some((bone, wanted)));
    }
    found
}

fn are_within(a: &[Fitted], b: &[Fitted], range: f32) -> bool {
    let cooked = |all: &[Fitted]| -> Vec<_> {
        all.iter()
            .filter_map(|it| Some((it.shape.solids(Mat3::IDENTITY).first()?.shape()?, it.pose)))
            .collect()
    };
    let (a, b) = (cooked(a), cooked(b));
    a.iter().any(|a| b.iter().any(|b| Placed::new(&*a.0, a.1).gap(&Placed::new(&*b.0, b.1), range).is_some()))
}

/// The parts that make two bodies of a ragdoll collide or not, and their opposites too. Between two that a joint ties,
/// that is the joint's own switch.
pub fn with_pair(scene: &Scene, pair: [ObjectId; 2], collide: bool) -> Vec<(ObjectId, Vec<Part>)> {
    let anatomy = Anatomy::of(scene, pair[0]).ok();
    let is_body = |id: &ObjectId| scene.node(*id).is_some_and(|node| node.object.ragdoll_body().is_some());
    let opposite = |id| {
        let anatomy = anatomy.as_ref().filter(|it| matches!(it.role(id), Some(Role::Limb { .. })));
        anatomy.and_then(|it| it.opposite(id)).filter(is_body).unwrap_or(id)
    };
    let pairs = [pair, pair.map(opposite)];
    let is_pair = |a: ObjectId, b: ObjectId| pairs.contains(&[a, b]) || pairs.contains(&[b, a]);
    let are_joined =
        |a, b| scene.def.joints.iter().any(|it| [(a, Some(b)), (b, Some(a))].contains(&(it.object, it.to)));
    let mut ids = pairs.concat();
    ids.sort_unstable();
    ids.dedup();
    let changed = ids.iter().filter_map(|&id| {
        let mut parts = scene.node(id)?.object.parts.clone();
        for part in &mut parts {
            match part {
                Part::Joint(joint) if joint.to.is_some_and(|to| is_pair(id, to)) => joint.collide = collide,
                Part::RagdollBody(body) => {
                    body.ignores.retain(|&other| !is_pair(id, other));
                    let earlier = ids.iter().filter(|&&it| scene.index_of(it) < scene.index_of(id));
                    body.ignores
                        .extend(earlier.filter(|&&it| !collide && is_pair(id, it) && !are_joined(id, it)));
                }
                _ => {}
            }
        }
        Some((id, parts))
    });
    changed.collect()
}
