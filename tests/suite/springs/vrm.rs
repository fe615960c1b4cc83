//! VRM files, read and written.

use std::path::Path;

use glam::vec3;
use rigyard::analysis::problems;
use rigyard::analysis::rig::Anatomy;
use rigyard::exchange::gltf::{Profile, export};
use rigyard::model::{glb, split};
use rigyard::sim::Scene;
use serde_json::{Value, json};

use super::skirt::with_springs;
use super::*;
use crate::rigs::fixtures::INSTANCE;

/// Opens a glTF file under another name, once its JSON is changed.
pub fn changed(path: &Path, name: &str, change: impl FnOnce(&mut Value)) -> Scene {
    let bytes = std::fs::read(path).unwrap();
    let (text, binary) = split(&bytes).unwrap();
    let mut json: Value = serde_json::from_slice(text).unwrap();
    let beside = json["buffers"][0]["uri"].as_str().is_some();
    change(&mut json);
    let (folder, file) = (path.parent().unwrap().to_owned(), glb(&json, binary).unwrap());
    let assets = |wanted: &str| {
        if wanted == name || !beside { Ok(file.clone()) } else { std::fs::read(folder.join(wanted)) }
    };
    let (project, models) = rigyard::sim::open_from(&assets, name).unwrap();
    project.validate().unwrap();
    Scene::new(project.into(), models)
}

/// A bar along X of two bones of half a metre, under a root, and a node for colliders.
fn bar(extensions: Value) -> Scene {
    changed(&repository("assets/crate.glb"), "bar.VRM", |json| {
        json["nodes"] = json!([
            {"name": "Root", "children": [1, 4], "translation": [0, 1, 0], "scale": [2, 2, 2]},
            {"name": "A", "children": [2]},
            {"name": "B", "children": [3], "translation": [0.25, 0, 0]},
            {"name": "C", "translation": [0.25, 0, 0]},
            {"name": "Holder"},
        ]);
        (json["scenes"], json["extensions"]) = (json!([{"nodes": [0]}]), extensions);
        json["extensionsRequired"] = json["extensions"].as_object().unwrap().keys().cloned().collect();
    })
}

fn bar_1(colliders: Value, joint: &Value) -> Scene {
    let joints = [1, 2, 3].map(|node| {
        let mut joint = joint.clone();
        joint["node"] = node.into();
        joint
    });
    let all = Vec::from_iter(0..colliders.as_array().unwrap().len());
    bar(json!({"VRMC_springBone": {
        "specVersion": "1.0",
        "colliders": colliders,
        "colliderGroups": [{"colliders": all}],
        "springs": [{"joints": joints, "colliderGroups": [0]}],
    }}))
}

fn warnings(scene: &Scene) -> String {
    problems::in_scene(scene).into_iter().map(|problem| problem.text + "\n").collect()
}

#[test]
fn a_spring_moves_as_the_specifications_own_steps_do_at_60_hz() {
    for (stiffness, gravity, drag) in [(1.0, 0.5, 0.4), (4.0, 1.0, 0.1), (0.5, 0.2, 0.9)] {
        let scene =
            bar_1(json!([]), &json!({"stiffness": stiffness, "gravityPower": gravity, "dragForce": drag}));
        assert_eq!(warnings(&scene), "");
        let (mut run, mut tails) = (Run::of(scene), [[Vec3::X * 0.5; 2], [Vec3::X; 2]]);
        for tick in 1..=400 {
            let (mut pivot, mut axis) = (Vec3::ZERO, Vec3::X);
            for [before, now] in &mut tails {
                let next =
                    *now + (*now - *before) * (1.0 - drag) + (axis * stiffness - Vec3::Y * gravity) / 60.0;
                axis = (next - pivot).normalize();
                pivot += axis * 0.5;
                (*before, *now) = (*now, pivot);
            }
            assert_close(run.joint(tick, "C") - Vec3::Y, pivot, if tick < 400 { 0.045 } else { 1e-3 });
        }
    }
}

#[test]
fn each_kind_of_collider_is_read_in_metres_whatever_its_nodes_scale() {
    let extended = |shape: Value| {
        let newer = json!({"VRMC_springBone_extended_collider": {"specVersion": "1.0", "shape": shape}});
        json!({"node": 4, "shape": {"sphere": {"radius": 0.0}}, "extensions": newer})
    };
    // Each stops the first tail 0.3 m down, where it is 0.4 m out.
    let colliders = [
        json!({"node": 4, "shape": {"sphere": {"offset": [0.2, -0.3, 0], "radius": 0.25}}}),
        json!({"node": 4, "shape": {"capsule": {"offset": [0.2, -0.3, -1], "tail": [0.2, -0.3, 1], "radius": 0.25}}}),
        extended(json!({"plane": {"offset": [0, -0.175, 0], "normal": [0, 1, 0]}})),
        extended(json!({"sphere": {"offset": [0.2, 0.35, 0], "radius": 1.05, "inside": true}})),
        extended(
            json!({"capsule": {"offset": [0.2, 0.35, -1], "tail": [0.2, 0.35, 1], "radius": 1.05, "inside": true}}),
        ),
    ];
    for collider in colliders {
        let scene =
            bar_1(json!([collider]), &json!({"stiffness": 0.1, "gravityPower": 1.0, "hitRadius": 0.05}));
        let (mut first, mut again) = (Run::of(written_and_read(&scene).0), Run::of(scene));
        assert_close(first.joint(200, "B"), vec3(0.4, 0.7, 0.0), 1e-3);
        assert_close(again.joint(200, "B"), vec3(0.4, 0.7, 0.0), 1e-3);
    }
}

#[test]
fn version_0_is_turned_to_face_forward_with_its_gravity_and_its_mirrored_offsets() {
    let scene = bar(json!({"VRM": {"secondaryAnimation": {
        "boneGroups": [{
            "bones": [1], "center": -1, "colliderGroups": [0], "stiffiness": 0.0, "dragForce": 0.3, "hitRadius": 0.05,
            "gravityPower": 1.0, "gravityDir": {"x": 0, "y": 0, "z": 1},
        }],
        "colliderGroups": [{"node": 4, "colliders": [{"offset": {"x": 0.2, "y": 0, "z": -0.3}, "radius": 0.25}]}],
    }}}));
    assert_eq!(warnings(&scene), "");
    assert_eq!(scene.def.springs[0].bones.len(), 3);
    let mut run = Run::of(scene);
    assert_close(run.joint(0, "C"), vec3(-1.0, 1.0, 0.0), 1e-6);
    assert_close(run.joint(200, "B"), vec3(-0.4, 1.0, -0.3), 1e-3);
}

#[test]
fn what_is_damaged_or_not_read_is_named_and_the_rest_opens() {
    let scene = bar(json!({"VRMC_springBone": {
        "specVersion": "1.0",
        "colliders": [{"node": 99, "shape": {"sphere": {}}}, {"node": 4, "shape": {"sphere": {"radius": 1}}}],
        "springs": [
            {"joints": [{"node": 3}, {"node": 1}]},
            {"joints": [{"node": 1, "extensions": {"VRMC_springBone_limit": {}}}, {"node": 3}], "colliderGroups": [7]},
            {"joints": [{"node": 2}, {"node": 3}]},
            {"joints": "none"},
        ],
    }}));
    let said = [
        "not in the scene",
        "no spring meets",
        "each under the one before",
        "between",
        "in another",
        "_limit",
    ];
    assert_mentions(&warnings(&scene), &said);
    assert_eq!(scene.def.springs.len(), 1);
}

#[test]
fn the_humanoid_of_either_version_gives_the_roles() {
    let path = repository("assets/humanoid.glb");
    // The sides are swapped, which no detector would do.
    let named = [
        ("hips", "Hips"),
        ("head", "Head"),
        ("rightUpperLeg", "Thigh.L"),
        ("rightLowerLeg", "Shin.L"),
        ("rightFoot", "Foot.L"),
        ("leftUpperLeg", "Thigh.R"),
        ("leftLowerLeg", "Shin.R"),
    ];
    for is_old in [true, false] {
        let scene = changed(&path, "ranger.vrm", |json| {
            let nodes = json["nodes"].as_array().unwrap();
            let bones =
                named.map(|(role, name)| (role, nodes.iter().position(|it| it["name"] == name).unwrap()));
            json["animations"] = json!([]);
            json["extensions"] = match is_old {
                true => {
                    json!({"VRM": {"humanoid": {"humanBones": bones.map(|(bone, node)| json!({"bone": bone, "node": node}))}}})
                }
                false => {
                    json!({"VRMC_vrm": {"humanoid": {"humanBones": Value::from_iter(bones.map(|(bone, node)| (bone, json!({"node": node}))))}}})
                }
            };
        });
        let rig = scene.node(INSTANCE).unwrap().object.parts.iter().find_map(Part::rig).unwrap();
        let right = rig.limbs.iter().find(|limb| limb.side == Side::Right).unwrap();
        assert_eq!(right.segments, ["Thigh.L", "Shin.L"].map(|name| id_of(&scene, name)));
        assert_eq!((rig.limbs.len(), rig.head), (2, Some(id_of(&scene, "Head"))));
        assert_eq!(Anatomy::found(&scene, INSTANCE).unwrap().roles, *rig);
    }
}

/// As another program would read its export, with what the export says that it loses.
pub fn written_and_read(scene: &Scene) -> (Scene, String) {
    fn strip(value: &mut Value) {
        value.as_object_mut().map(|fields| fields.remove("extras"));
        value.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).for_each(strip);
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.glb");
    let report = export(scene, Profile::Khr, &path).unwrap();
    let nets =
        |scene: &Scene| Vec::from_iter(scene.def.springs.iter().map(|it| (it.bones.len(), it.holders.len())));
    assert_eq!(nets(&open(&path)), nets(scene));
    (changed(&path, "out.glb", strip), report.notes.iter().map(|note| format!("{note}\n")).collect())
}

#[test]
fn our_own_springs_are_written_to_rest_where_they_do_and_each_loss_is_listed() {
    let mut sketch = Sketch::default();
    let chain = SpringChain { sag: 0.6, follow: 1.0, stiffness: 3.0, ..SpringChain::default() };
    sketch.spring("Bone", &line(Vec3::ZERO, vec3(0.5, -0.1, 0.0), 1), chain);
    let mut read = Run::of(written_and_read(&sketch.scene()).0);
    assert_close(read.joint(300, "Bone 1"), sketch.run().joint(300, "Bone 1"), 1e-4);

    let (read, losses) = written_and_read(&with_springs(humanoid()).scene());
    assert_eq!(read.def.springs.iter().map(|it| it.bones.len()).sum::<usize>(), 29);
    assert!(read.def.springs.iter().all(|it| !it.holders.is_empty()));
    assert_mentions(&losses, &["cannot tie", "no limits", "the level", "end of each bone", "Ponytail"]);
}
