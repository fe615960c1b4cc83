//! Makes worn cloth in one action: its settings, its paint, and the capsules that it needs on its wearer.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::{changed, hanging};
use crate::analysis::fit;
use crate::analysis::rig::Anatomy;
use crate::editor::Edit;
use crate::parts::*;
use crate::physics::soft::{CookedMesh, SoftDef};
use crate::sim::{Scene, SceneNode};

/// Of the cloth that the action makes, in kg/m².
const DENSITY: f32 = 0.5;
/// Cloth is refined until it is at least this many edges long,
const LEAST_EDGES: f32 = 11.0;
/// unless its mesh would then have more points than this.
const MOST_REFINED_POINTS: usize = 4000;
/// A model's largest skin is its body, and no garment, if it is bound to this many joints.
const BODY_JOINTS: usize = 10;
/// A point goes with the selected bones if they have this share of its weight.
const BONE_SHARE: f32 = 0.5;

/// Makes worn cloth of each selected mesh, and of the skin that is on each selected bone and those under it. A
/// mesh that is a whole body is left on its skin, to be painted.
pub fn make_worn(scene: &Scene, objects: &[ObjectId]) -> Result<Edit, String> {
    let bones = selected_bones(scene, objects);
    let meshes: Vec<_> = wearable(scene, objects).map(|node| node.object.id).collect();
    if meshes.is_empty() {
        return Err(NOTHING_WEARABLE.to_owned());
    }
    let (mut edits, mut dressed) = (Vec::new(), None::<Scene>);
    for id in meshes {
        let now = dressed.as_ref().unwrap_or(scene);
        let Some(settings) = settings_for(now, id, (!objects.contains(&id)).then_some(&bones))? else {
            continue;
        };
        edits.push(Edit::AddPart { objects: vec![id], part: Part::SoftBody(settings) });
        dressed = Some(after(now, &edits[edits.len() - 1])?);
    }
    let dressed = dressed.ok_or("No skin goes mostly with the selected bones")?;
    let wearers: BTreeSet<_> = objects.iter().filter_map(|&id| model_above(&dressed, id)).collect();
    edits.extend(wearers.into_iter().flat_map(|wearer| equip(&dressed, wearer)));
    Ok(Edit::Many("make worn cloth", edits))
}

pub(super) const NOTHING_WEARABLE: &str =
    "Select a skinned mesh, a mesh under a bone, or the bones of a garment first";

/// The selected meshes that move with a rig or a body, and the skins of the selected bones.
pub(super) fn wearable<'a>(scene: &'a Scene, objects: &'a [ObjectId]) -> impl Iterator<Item = &'a SceneNode> {
    let is_drawn = |node: &&SceneNode| node.render_mesh.as_ref().is_some_and(|it| !it.surfaces.is_empty());
    let is_carried = |node: &&SceneNode| {
        node.bone.is_some() || node.parent.is_some_and(|parent| scene.nodes[parent].body.is_some())
    };
    let selected = || objects.iter().filter_map(|&id| scene.node(id));
    let models: BTreeSet<_> = selected()
        .filter(|node| node.is_joint)
        .filter_map(|node| model_above(scene, node.object.id))
        .collect();
    let skins = models.into_iter().flat_map(|model| scene.subtree(model));
    let skins =
        skins.filter(|node| node.visible && !node.skin.is_empty() && !objects.contains(&node.object.id));
    selected().filter(is_carried).chain(skins).filter(is_drawn)
}

/// By their places in the scene, with all that is under them.
fn selected_bones(scene: &Scene, objects: &[ObjectId]) -> BTreeSet<usize> {
    let joints = objects.iter().filter_map(|&id| scene.index_of(id)).filter(|&at| scene.nodes[at].is_joint);
    joints.flat_map(|at| at..scene.nodes[at].end).collect()
}

fn model_above(scene: &Scene, id: ObjectId) -> Option<ObjectId> {
    scene.lineage(id).find_map(|node| node.origin.as_ref()).map(|origin| origin.instance)
}

fn after(scene: &Scene, edit: &Edit) -> Result<Scene, String> {
    Ok(scene.revised(Arc::new(edit.apply(scene).map_err(|error| error.to_string())?.project)))
}

/// With `bones`, only their skin becomes cloth, and `None` says that this mesh has none.
fn settings_for(
    scene: &Scene,
    id: ObjectId,
    bones: Option<&BTreeSet<usize>>,
) -> Result<Option<SoftBody>, String> {
    let Some(node) = scene.node(id) else { return Ok(None) };
    let mut settings =
        SoftBody { shear: 100.0, bend: 5.0, damping: 2.0, viscosity: 10.0, ..SoftBody::default() };
    if let Some(old) = node.object.soft_body() {
        (settings.layer, settings.material) = (old.layer.clone(), old.material.clone());
    }
    let mut refine = 0;
    loop {
        // Each round starts unpainted, so that its keys are those of the mesh as it is refined.
        settings.worn = Some(Worn { refine, ..Worn::default() });
        let trial =
            after(scene, &Edit::AddPart { objects: vec![id], part: Part::SoftBody(settings.clone()) })?;
        let cannot = |why: String| format!("{:?} cannot be cloth: {why}", node.object.name);
        let def = trial.soft(id).ok_or_else(|| cannot("it is too far from the origin".to_owned()))?;
        let cooked_mesh = def.soft_mesh.cooked().map_err(|error| cannot(error.to_string()))?;
        let chosen = match bones {
            Some(bones) => on_bones(node, cooked_mesh, bones),
            None if is_body(scene, node, cooked_mesh) => return Ok(Some(settings)),
            None => (0..cooked_mesh.start.len() as u32).collect(),
        };
        if chosen.is_empty() {
            return Ok(None);
        }
        let (spacing, area) = measure(cooked_mesh, &chosen);
        loosen(&mut settings, def, cooked_mesh, &chosen);
        let length = settings.worn.as_ref().map_or(0.0, |worn| worn.max_distance);
        let can_refine = refine < 3 && cooked_mesh.start.len() * 4 <= MOST_REFINED_POINTS;
        if length < spacing * LEAST_EDGES && can_refine {
            (refine, settings.edits) = (refine + 1, SoftEdits::default());
            continue;
        }
        settings.mass = two_figures((area * DENSITY).clamp(1e-3, 1e8));
        settings.thickness = two_figures((spacing * 0.2).min(length * 0.015).clamp(1e-3, 1.0));
        let gap = (settings.thickness * 2.0).min(quantity::MARGIN.max);
        settings.worn.iter_mut().for_each(|worn| worn.backstop = Some(Backstop { gap }));
        return Ok(Some(settings));
    }
}

fn on_bones(node: &SceneNode, cooked_mesh: &CookedMesh, bones: &BTreeSet<usize>) -> BTreeSet<u32> {
    let is_selected =
        |&(joint, _): &(usize, f32)| node.skin.get(joint).is_some_and(|it| bones.contains(&it.node));
    let share = |point| {
        let weights = cooked_mesh.worn.iter().flat_map(|worn| worn.weights(point));
        weights.filter(is_selected).map(|(_, weight)| weight).sum::<f32>()
    };
    (0..cooked_mesh.start.len() as u32).filter(|&point| share(point) >= BONE_SHARE).collect()
}

fn is_body(scene: &Scene, node: &SceneNode, cooked_mesh: &CookedMesh) -> bool {
    let weights = |point| cooked_mesh.worn.iter().flat_map(move |worn| worn.weights(point));
    let joints: BTreeSet<_> =
        (0..cooked_mesh.start.len() as u32).flat_map(weights).map(|(joint, _)| joint).collect();
    let area = |node: &SceneNode| node.recipe(SoftBody::default()).extent().area;
    let model = model_above(scene, node.object.id).map_or(&[][..], |model| scene.subtree(model));
    joints.len() >= BODY_JOINTS
        && model.iter().filter(|it| !it.skin.is_empty()).all(|it| area(it) <= area(node))
}

/// The mean length of an edge, and the area, of the faces that have one of some points.
fn measure(cooked_mesh: &CookedMesh, chosen: &BTreeSet<u32>) -> (f32, f32) {
    let net = &cooked_mesh.net;
    let faces = net.triangles.iter().filter(|corners| corners.iter().any(|it| chosen.contains(it)));
    let area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| net.rest(corner));
        (b - a).cross(c - a).length() * 0.5
    };
    let (count, area) = (faces.clone().count(), faces.map(area).sum::<f32>());
    // Two faces make a square.
    (if count > 0 { (area * 2.0 / count as f32).sqrt() } else { net.spacing() }, area)
}

/// Paints some points by how far they are from where they hang. The others keep their distances.
fn loosen(settings: &mut SoftBody, def: &SoftDef, cooked_mesh: &CookedMesh, chosen: &BTreeSet<u32>) {
    let Some(worn) = &mut settings.worn else { return };
    let mut marks = cooked_mesh.marks.clone();
    marks.distance.retain(|point, _| !chosen.contains(point));
    marks.distance.values_mut().for_each(|share| *share *= worn.max_distance);
    marks.distance.extend(hanging::distances(
        &def.soft_mesh.recipe,
        &cooked_mesh.net,
        chosen,
        def.pose.rotation.inverse() * Vec3::Y,
    ));
    if let Some(greatest) = marks.distance.values().copied().reduce(f32::max) {
        worn.max_distance = quantity::to_digits(greatest, 3).min(quantity::DISTANCE.max);
        marks.distance.values_mut().for_each(|distance| *distance = (*distance / worn.max_distance).min(1.0));
    }
    settings.edits = cooked_mesh.edits_for(&marks);
}

/// The edit that makes cloth of some points of a worn mesh.
pub(super) fn loosened(scene: &Scene, def: &SoftDef, points: &BTreeSet<u32>) -> Option<Edit> {
    let cooked_mesh = def.soft_mesh.cooked().ok()?;
    Some(changed(scene, def.object, "make cloth of points", |settings| {
        if cooked_mesh.marks.distance.is_empty() {
            settings.mass = two_figures((measure(cooked_mesh, points).1 * DENSITY).clamp(1e-3, 1e8));
        }
        loosen(settings, def, cooked_mesh, points);
    }))
}

/// Gives capsules to those bones of a model's trunk and limbs that have no collider, and lets them follow any clip.
fn equip(scene: &Scene, model: ObjectId) -> Vec<Edit> {
    let is_bare = |id| scene.node(id).is_some_and(|node| node.object.colliders().all(|it| it.trigger));
    let mut capsules = fit::bone_capsules(scene, &[model]);
    // Fingers, hair and a skirt's panels would cost time and snag it, and the backstop covers them.
    let anatomy = Anatomy::of(scene, model).ok();
    let is_large =
        |bone| anatomy.as_ref().is_none_or(|it| it.role(bone).is_some_and(|role| role != Role::Helper));
    capsules.retain(|&(bone, _)| is_bare(bone) && is_large(bone));
    let animator = scene.node(model).and_then(|node| node.object.parts.iter().find_map(Part::animator));
    let freed = animator.map(|animator| Edit::AddPart {
        objects: vec![model],
        part: Part::Animator(Animator { any_pose: true, ..animator.clone() }),
    });
    [Edit::ReplaceColliders(capsules)].into_iter().chain(freed).collect()
}
