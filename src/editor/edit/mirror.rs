//! Mirroring to a rig's other side: on request, and along with each edit.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::draft::Draft;
use super::{EditError, clipboard, free_name};
use crate::analysis::rig::{BoneSpace, Symmetry, Transfer, transferred};
use crate::parts::*;
use crate::project::Object;
use crate::sim::{Scene, SceneNode};

/// The object that shows the skinned model which an object is a bone of, or a limb of.
fn model_of(scene: &Scene, node: &SceneNode) -> Option<ObjectId> {
    let bone = node.object.limb().map_or(Some(node), |limb| scene.node(limb.tip?))?;
    Some(bone.origin.as_ref().filter(|_| bone.is_joint)?.instance)
}

/// A bone's twin gets its parts, and a limb's twin its settings and its bones' joints. What is in no rig gets a
/// mirrored copy.
pub(super) fn mirror(draft: &mut Draft, objects: &[ObjectId]) -> Result<(), EditError> {
    let (scene, mut loose, mut made) = (draft.scene, Vec::new(), Vec::new());
    for node in objects.iter().filter_map(|&id| scene.node(id)) {
        let Some(symmetry) = model_of(scene, node).and_then(|model| Symmetry::of(scene, model)) else {
            loose.extend([node.object.id].into_iter().chain(node.object.limb().and_then(|limb| limb.root)));
            continue;
        };
        let twin = match node.object.limb() {
            Some(limb) => mirror_limb(draft, &symmetry, node, limb)?,
            None => mirror_bone(draft, &symmetry, node)?,
        };
        if twin != node.object.id && objects.contains(&twin) {
            let [a, b] = [node.object.id, twin].map(|id| scene.name(id));
            return Err(EditError::Refused(format!(
                "{a:?} and {b:?} mirror each other; select only the one to keep"
            )));
        }
        made.push(twin);
    }
    if !loose.is_empty() {
        clipboard::duplicate_by(draft, &loose, Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
    }
    made.extend(draft.created.take().into_iter().flatten());
    draft.created = Some(made);
    Ok(())
}

fn mirrored(symmetry: &Symmetry, owner: ObjectId, part: &Part) -> Part {
    transferred(part, owner, &|id| symmetry.transfer(id)).unwrap_or_else(|| part.clone())
}

/// A bone on the midline is its own twin, and gets the images of those of its colliders that are to one side.
fn mirror_bone(draft: &mut Draft, symmetry: &Symmetry, node: &SceneNode) -> Result<ObjectId, EditError> {
    let (id, parts) = (node.object.id, &node.object.parts);
    let images = parts.iter().map(|part| mirrored(symmetry, id, part));
    if let Some(twin) = symmetry.opposite(id) {
        draft.change(twin, |twin| twin.parts = images.collect());
        return Ok(twin);
    }
    let is_new = |image: &Part| {
        let apart = |a: &Collider, b: &Collider| {
            node.world_from_object.transform_vector3(a.offset - b.offset).length()
        };
        image.collider().is_some_and(|image| node.object.colliders().all(|old| apart(old, image) > 0.005))
    };
    let new: Vec<_> = images.filter(is_new).collect();
    if new.is_empty() {
        let name = &node.object.name;
        return Err(EditError::Refused(format!(
            "{name:?} has no twin on the other side, and no collider to one side"
        )));
    }
    draft.change(id, |object| object.parts.extend(new));
    Ok(id)
}

fn mirror_limb(
    draft: &mut Draft,
    symmetry: &Symmetry,
    node: &SceneNode,
    limb: &Limb,
) -> Result<ObjectId, EditError> {
    let (scene, id) = (draft.scene, node.object.id);
    let Some(tip) = limb.tip.filter(|&tip| symmetry.opposite(tip).is_some()) else {
        let name = &node.object.name;
        return Err(EditError::Refused(format!(
            "The tip of {name:?} has no twin on the other side of its rig"
        )));
    };
    let old = symmetry.opposite(id).and_then(|twin| scene.node(twin));
    let twin = old.map_or_else(|| draft.project.next_id(), |old| old.object.id);
    let flip = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let mut placed = node.clone();
    placed.world_from_object = symmetry.reflection * node.world_from_object * flip;
    let own =
        Transfer::rigid(BoneSpace::of(node), BoneSpace::of(&placed), symmetry.reflection.matrix3.into());
    let counterparts = |of| if of == id { Some((twin, own)) } else { symmetry.transfer(of) };
    let image = |owner, part: &Part| transferred(part, owner, &counterparts).map(out_of_step);
    let parts = node.object.parts.iter().filter_map(|part| image(id, part)).collect();
    let transform =
        Transform::from_affine(&(old.unwrap_or(node).world_from_parent.inverse() * placed.world_from_object));
    match old {
        Some(_) => draft.change(twin, |twin| (twin.parts, twin.transform) = (parts, transform)),
        None => {
            let name = free_name(&other_side(&node.object.name), |name| {
                scene.nodes.iter().any(|it| it.object.name == name)
            });
            draft.project.objects.push(Arc::new(Object {
                id: twin,
                name,
                parts,
                transform,
                ..(*node.object).clone()
            }));
        }
    }
    let above_root = limb.root.and_then(|root| scene.node(root)?.parent).map(|at| scene.nodes[at].object.id);
    let chain = scene.lineage(tip).take_while(|bone| Some(bone.object.id) != above_root);
    let followers =
        scene.notable().filter(|it| it.object.bone().is_some_and(|bone| bone.follows == Some(id)));
    for bone in chain.chain(followers).map(|it| &it.object) {
        let Some(to) = symmetry.opposite(bone.id) else { continue };
        let joint =
            bone.parts.iter().find(|part| part.bone().is_some()).and_then(|part| image(bone.id, part));
        draft.change(to, |twin| {
            twin.parts.retain(|part| part.bone().is_none());
            twin.parts.extend(joint);
        });
    }
    Ok(twin)
}

/// A leg's twin lifts half a cycle later.
fn out_of_step(mut part: Part) -> Part {
    if let Part::Leg(leg) = &mut part {
        leg.phase = quantity::to_digits((leg.phase + 0.5).fract(), 4);
    }
    part
}

fn other_side(name: &str) -> String {
    let sides =
        [("Left", "Right"), ("left", "right"), (".L", ".R"), (".l", ".r"), ("_L", "_R"), ("_l", "_r")];
    let is_word =
        |side: &str| name.rsplit_once(side).is_some_and(|(_, rest)| !rest.starts_with(char::is_lowercase));
    let swap = sides.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(side, _)| is_word(side));
    let swapped = swap
        .and_then(|(from, to)| name.rsplit_once(from).map(|(before, after)| format!("{before}{to}{after}")));
    swapped.unwrap_or_else(|| name.to_owned())
}

/// Repeats on the other side what an edit did to the parts of a bone, in each rig that asks for that. What it did
/// to both sides stands.
pub(super) fn repeat_on_twins(draft: &mut Draft) {
    let scene = draft.scene;
    for (node, edited) in
        draft.all_edited().filter(|(node, _)| node.is_joint).map(|(a, b)| (a, b.clone())).collect::<Vec<_>>()
    {
        let asks = |&model: &ObjectId| {
            scene
                .node(model)
                .and_then(|it| it.object.parts.iter().find_map(Part::rig))
                .is_some_and(|rig| rig.mirror)
        };
        let Some(symmetry) = model_of(scene, node).filter(asks).and_then(|model| Symmetry::of(scene, model))
        else {
            continue;
        };
        let Some(twin) = symmetry.opposite(edited.id).filter(|&twin| draft.edited(twin).is_none()) else {
            continue;
        };
        draft.change(twin, |twin| {
            for &kind in PartKind::ALL {
                let of = |object: &Object| {
                    object.parts.iter().filter(|it| it.kind() == kind).cloned().collect::<Vec<_>>()
                };
                let (before, now) = (of(&node.object), of(&edited));
                // Sides that differ in how many parts they have are meant to.
                if before.len() != of(twin).len() {
                    continue;
                }
                let first_change = before.iter().zip(&now).take_while(|(a, b)| a == b).count();
                let at = twin.part_index(PartRef { kind, nth: first_change });
                match (now.len().cmp(&before.len()), at) {
                    (std::cmp::Ordering::Less, Some(at)) => _ = twin.parts.remove(at),
                    (std::cmp::Ordering::Equal, Some(at)) => {
                        twin.parts[at] = mirrored(&symmetry, edited.id, &now[first_change])
                    }
                    _ => twin.parts.extend(
                        now.iter().skip(before.len()).map(|part| mirrored(&symmetry, edited.id, part)),
                    ),
                }
            }
        });
    }
}
