//! Why a soft body does or does not collide with something.

use super::explanation::{Explanation, Requirement};
use crate::parts::ObjectId;
use crate::physics::{ColliderIndex, CollisionWorld};
use crate::sim::Scene;

/// `None` unless `soft` is a soft body.
pub(super) fn pair(
    scene: &Scene,
    world: &CollisionWorld,
    soft: ObjectId,
    other: ObjectId,
) -> Option<Explanation> {
    let (own, def) = (scene.soft(soft)?, &scene.def);
    let mut checks = Vec::new();
    let mut check = |passed: bool, [yes, no]: [&str; 2]| {
        checks.push(Requirement { passed, text: if passed { yes } else { no }.to_owned() });
    };
    let layers = ["Their layers meet.", "Their layers ignore each other."];
    check(
        own.soft_mesh.cooked().is_ok(),
        ["The soft body is simulated.", "The soft body's mesh cannot be simulated."],
    );
    if let Some(theirs) = scene.soft(other) {
        let both = own.settings().soft_collision && theirs.settings().soft_collision;
        check(
            both,
            ["Both have soft collision on.", "Two soft bodies meet only if both have soft collision on."],
        );
        check(def.layers_meet(own.layer, theirs.layer), layers);
    } else {
        let colliders =
            scene.subtree(other).iter().flat_map(|node| node.colliders.clone()).map(ColliderIndex);
        let solid = colliders.filter(|&it| !def.colliders[it.0].trigger && world.is_present(it));
        let is_wearer =
            |&it: &ColliderIndex| own.wearers(&def.rigs).any(|body| def.is_shape_of_actor(body, it));
        let (shapes, solid): (Vec<_>, Vec<_>) = solid.partition(is_wearer);
        if !shapes.is_empty() {
            check(
                !solid.is_empty(),
                [
                    "It meets its wearer's colliders, and never its character shape.",
                    "Cloth never meets the shape of the character that wears it. Fit capsules to the bones.",
                ],
            );
        }
        let (meshes, solid): (Vec<_>, Vec<_>) =
            solid.into_iter().partition(|&it| own.leaves_to_backstop(def, it));
        if solid.is_empty() && !meshes.is_empty() {
            check(
                false,
                ["", "Worn cloth passes through its wearer's mesh colliders. Fit a convex shape instead."],
            );
        }
        let links = def.limb_of(other).map(|limb| def.limbs[limb].layer);
        let theirs: Vec<_> = solid.into_iter().map(|it| world.layer(it)).chain(links).collect();
        check(!theirs.is_empty(), ["The other is solid.", "The other has no solid collider in the world."]);
        if !theirs.is_empty() {
            check(theirs.into_iter().any(|layer| def.layers_meet(own.layer, layer)), layers);
        }
    }
    let names = format!("{:?} and {:?}", scene.name(soft), scene.name(other));
    let verdict = match checks.iter().find(|check| !check.passed) {
        Some(failed) => format!("{names} cannot collide. {}", failed.text),
        None => format!("{names} can collide."),
    };
    Some(Explanation { verdict, checks, closest: None })
}
