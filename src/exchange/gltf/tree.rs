//! A node for each object, in the same tree.
//!
//! Engines want a body at unit scale, so a scaled one is split: its node is rigid, and a helper under
//! it holds its scale, its mesh and its children. They also give the shapes of a body under another to the upper
//! one, so such a body goes to the top of the scene. Extras say which nodes are helpers, and what was moved.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use super::clips::ClipNames;
use super::exporter::PlacedNodes;
use super::nodes::{is_body, source_of};
use super::writer::{is_same, stretch_of};
use super::{Exporter, Profile, meshes};
use crate::geometry::{Trs, affine, rigid_part};
use crate::model::index_in;
use crate::model::own_extras::JointPoses;
use crate::parts::Transform;
use crate::parts::field::{Section, Slot};
use crate::project::Look;
use crate::sim::authored::extras::{self, Helper, NodeExtras};
use crate::sim::{Scene, SceneNode};

pub(crate) fn lay_out(exporter: &mut Exporter) {
    let scene = exporter.scene;
    exporter.out.marks_helpers = exporter.profile.is_some() && !exporter.collision_only;
    let has_bodies = matches!(exporter.profile, Some(Profile::Khr | Profile::Godot));
    let mut tracked = HashSet::new();
    for source in scene.project.sources.iter().map(|source| source.id) {
        let tracks =
            scene.model(source).into_iter().flat_map(|model| &model.clips).flat_map(|clip| clip.tracks());
        tracked.extend(tracks.map(|track| (source, track.node)));
    }
    let mut units = HashMap::new();
    for (at, node) in scene.nodes.iter().enumerate() {
        if exporter.collision_only && !scene.nodes[at..node.end].iter().any(|it| is_physical(scene, it)) {
            exporter.placed.push(PlacedNodes::NONE);
            continue;
        }
        let out = &mut exporter.out;
        let mut above = node.parent.map(|parent| exporter.placed[parent].space);
        let mut parent_from_above = Affine3A::from_scale(Vec3::splat(node.unit));
        if let Some(parent) = node.parent.filter(|_| node.unit != 1.0) {
            // Clips replace the transforms of a model's roots, so its scale needs a node of its own.
            above = Some(*units.entry(parent).or_insert_with(|| {
                let name = format!("{} units", scene.nodes[parent].object.name);
                out.add_node(above, &name, Trs::from_affine(&parent_from_above))
            }));
        }
        let name = &node.object.name;

        let (world, from) = (node.world_from_object, source_of(scene, node));
        // A character stands upright in a tilted copy, and so leaves its parent's space.
        let mut world_from_parent = match node.parent.filter(|_| node.object.id.is_spawned()) {
            Some(parent) => scene.nodes[parent].world_from_object * parent_from_above,
            None => node.world_from_parent,
        };
        let [mut outer, inner] = [world_from_parent, world].map(|it| stretch_of(&it));
        let is_sheared = !is_same(&(world_from_parent * node.rest.affine()), &world);
        let deforms = node.render_mesh.as_ref().is_some_and(|render_mesh| render_mesh.deformer.is_some());
        let is_rigged = node.is_joint
            || deforms
            || (node.origin.is_some() && from.is_some_and(|it| tracked.contains(&it)));
        // What is static under something that moves turns against its parent too.
        let is_free =
            node.bone.is_none() && node.body != node.parent.and_then(|parent| scene.nodes[parent].body);
        let wants_rigid = exporter.profile != Some(Profile::Unreal) && (is_free || is_body(scene, node));
        let wants_split = is_sheared || (wants_rigid && outer.or(inner).is_some());
        let can_split = !is_rigged && world.inverse().is_finite();
        let is_nested = has_bodies
            && is_body(scene, node)
            && scene.lineage(node.object.id).skip(1).any(|it| it.body.is_some());
        let is_lifted = is_nested && can_split && node.bone.is_none();
        if is_lifted {
            (above, outer, world_from_parent) = (None, None, Affine3A::IDENTITY);
        } else if is_nested && scene.def.is_dynamic(node.body) && exporter.profile == Some(Profile::Khr) {
            let text = "a bone's body stays under the body above it, to which Babylon.js gives its shapes";
            exporter.notes.add(text, name);
        }
        let (own, space, object_from_node) = if is_lifted || (wants_split && can_split) {
            if let Some(undone) = outer.map(|stretch| stretch.inverse()) {
                above = Some(out.add_helper(above, &format!("{name} unscaled"), undone, Helper::Other));
                parent_from_above *= undone;
            }
            let local = rigid_part(&world_from_parent).inv_mul(&rigid_part(&world));
            let local = Trs {
                translation: local.translation,
                rotation: local.rotation.normalize(),
                scale: Vec3::ONE,
            };
            let own = out.add_node(above, name, local);
            let space = inner
                .map(|stretch| out.add_helper(Some(own), &format!("{name} scale"), stretch, Helper::Space));
            (own, space.unwrap_or(own), inner.unwrap_or_default().inverse())
        } else {
            let own = out.add_node(above, name, node.rest);
            (own, own, Affine3A::IDENTITY)
        };
        exporter.placed.push(PlacedNodes { node: own, space, parent_from_above, object_from_node });
    }
    for at in 0..if exporter.collision_only { 0 } else { scene.nodes.len() } {
        dress(exporter, at);
        furnish(exporter, at);
    }
}

fn is_physical(scene: &Scene, node: &SceneNode) -> bool {
    !node.colliders.is_empty()
        || node.body.is_some_and(|body| scene.def.bodies[body.0].object == node.object.id)
}

/// Gives an object's nodes its mesh.
fn dress(exporter: &mut Exporter, at: usize) {
    let (scene, placed) = (exporter.scene, exporter.placed[at]);
    let node = &scene.nodes[at];
    let is_drawn = node.visible
        && node
            .render_mesh
            .as_ref()
            .is_none_or(|it| !it.surfaces.is_empty() || it.whole.triangles.is_empty());
    let is_morphed = exporter.profile.is_none() && super::morphs::is_baked(scene, node);
    if is_morphed
        || (!is_drawn && (exporter.profile.is_none() || !matches!(node.object.look, Some(Look::Node { .. }))))
    {
        return;
    }
    let name = format!("{} mesh", node.object.name);

    let rigid = affine(&rigid_part(&node.world_from_object));
    let is_bare =
        || scene.nodes[at..node.end].iter().all(|it| it.render_mesh.is_none() && it.object.look.is_none());
    let colour = match &node.object.look {
        Some(Look::Painted(painted)) => Some(painted.colour),
        // Or there would be nothing to watch.
        None if exporter.profile.is_none() && node.object.character().is_some() && is_bare() => {
            Some(meshes::STAND_IN)
        }
        _ => None,
    };
    // Godot makes one thing of a node, so a body's mesh must be on another.
    let is_taken = exporter.profile == Some(Profile::Godot) && is_body(scene, node);
    if let Some(colour) = colour {
        let Some(mesh) = meshes::painted(exporter, &scene.solids_mesh(node, rigid.inverse()), colour) else {
            return;
        };
        let fits = !is_taken && is_same(&exporter.out.world(Some(placed.node)), &rigid);
        let holder = if fits { placed.node } else { exporter.out.place(Some(placed.node), &name, rigid) };
        exporter.out.node(holder)["mesh"] = mesh.into();
        exporter.drawn.insert(at, holder);
        return;
    }
    let Some(mut fields) = meshes::of_node(exporter, at) else { return };
    let deforms = node.render_mesh.as_ref().is_some_and(|render_mesh| render_mesh.deformer.is_some());
    let holder = match is_taken && is_drawn && placed.space == placed.node && !deforms {
        true => exporter.out.add_helper(Some(placed.node), &name, Affine3A::IDENTITY, Helper::Mesh),
        false => placed.space,
    };
    let out = &mut exporter.out;
    if is_drawn {
        fields.into_iter().for_each(|(key, value)| out.node(holder)[key] = value);
        exporter.drawn.insert(at, holder);
    } else if let Some((mesh, render_mesh)) = index_in(&fields["mesh"]).zip(node.render_mesh.as_ref()) {
        fields["mesh"] = out.key_of_undrawn(mesh, &render_mesh.whole).into();
        if let Some(skin) = fields.get("skin").and_then(index_in) {
            fields["skin"] = out.key_of("skins", skin, skin.to_string()).into();
        }
        out.node(holder)["extras"][extras::KEY]["shelved"] = fields.into();
    }
}

/// Carries over a glTF node's camera, light and extras.
pub(crate) fn furnish(exporter: &mut Exporter, at: usize) {
    const LIGHTS: &str = "KHR_lights_punctual";
    let node = &exporter.scene.nodes[at];
    let Some((source, index)) = source_of(exporter.scene, node).filter(|_| node.origin.is_some()) else {
        return;
    };
    let (model, placed) = (exporter.model(source), exporter.placed[at]);
    let (json, in_file) = (&model.file.json, model.nodes[index].in_file);
    if model.placed[in_file] != Some(index) {
        return;
    }
    let from = &json["nodes"][in_file];
    let listed = |list: &Value, index: &Value| list.get(index_in(index)?).cloned().filter(|_| node.visible);
    let out = &mut exporter.out;
    if let Some(camera) = listed(&json["cameras"], &from["camera"]) {
        out.node(placed.space)["camera"] = out.share(&["cameras"], camera).into();
    }
    if let Some(light) = listed(&json["extensions"][LIGHTS]["lights"], &from["extensions"][LIGHTS]["light"]) {
        out.node(placed.space)["extensions"][LIGHTS]["light"] =
            out.share(&["extensions", LIGHTS, "lights"], light).into();
    }
    for (key, value) in
        from["extras"].as_object().into_iter().flatten().filter(|(key, _)| *key != extras::KEY)
    {
        out.node(placed.node)["extras"][key] = value.clone();
    }
}

/// Writes each object into its node's extras.
pub(crate) fn describe(exporter: &mut Exporter, clip_names: &ClipNames) {
    let scene = exporter.scene;
    let binds: HashMap<_, _> =
        scene.nodes.iter().flat_map(|it| &it.skin).map(|it| (it.node, it.node_from_bind)).collect();
    for (at, node) in scene.nodes.iter().enumerate() {
        let bound = node.parent.and_then(|parent| Some(*binds.get(&parent)? * binds.get(&at)?.inverse()));
        let poses =
            bound.filter(Affine3A::is_finite).map(|it| Trs::from_affine(&it)).map(|bind| JointPoses {
                rest: (node.rest.translation, node.rest.rotation, node.rest.scale),
                bind: (bind.translation, bind.rotation),
            });
        let poses = json!(poses.filter(|it| !it.is_bound(node.rest.translation, node.rest.rotation)));
        let (object, own) = (&node.object, exporter.placed[at].node);
        let mut parts = object.parts.clone();
        for part in &mut parts {
            part.fields(&mut |_, slot| {
                if let Slot::Clip(name) = slot {
                    let clip = scene.model_of(object.id).and_then(|model| model.clip(&name.0));
                    clip.and_then(|clip| clip_names.get(&(node.player(), clip.name.clone())))
                        .inspect(|&new| *name = new.clone());
                }
            });
        }
        let triangles = node.triangles.as_ref().and_then(|mesh| {
            let index = meshes::bare(exporter, mesh)?;
            Some(exporter.out.key_of_undrawn(index, mesh))
        });
        let parent = node.parent.filter(|&it| !exporter.out.is_under(own, exporter.placed[it].node));
        let json = exporter.out.node(own);
        let is_exact = object.transform != Transform::default() && object.transform.trs() == node.rest;
        let shelved = json["extras"][extras::KEY]["shelved"].take();
        let mut described = json!(NodeExtras {
            id: Some(object.id),
            parent: parent.map(|it| scene.nodes[it].object.id),
            name: (json["name"] != object.name || object.name.trim().is_empty()).then(|| object.name.clone()),
            transform: is_exact.then_some(object.transform),
            hidden: object.hidden,
            undrawn: node
                .render_mesh
                .as_ref()
                .is_some_and(|it| it.surfaces.is_empty() && !it.whole.triangles.is_empty()),
            look: object.look.clone().filter(|look| look.source().is_none()),
            parts,
            ..NodeExtras::default()
        });
        for (key, value) in [("triangles", triangles.into()), ("shelved", shelved), (JointPoses::KEY, poses)]
        {
            if !Value::is_null(&value) {
                described[key] = value;
            }
        }
        json["extras"][extras::KEY] = described;
    }
}
