//! What Havok, in Babylon.js, and Godot's importer need of a file.

use glam::vec3;
use rigyard::project::{LevelSettings, Look};

use super::reader::Reader;
use super::round_trips::mechanisms;
use super::*;
use crate::determinism::scene_of;

const KHR: &str = "KHR_physics_rigid_bodies";

fn written(scene: &Scene, settings: impl Into<LevelSettings>) -> (Reader, Exported) {
    let exported = Exported::by("out.glb", |path| gltf::export(scene, settings, path).unwrap());
    (Reader::open(&exported.path), exported)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A cart on a lift, under a static shelf.
fn nested() -> Sketch {
    let mut sketch = Sketch::default();
    let shelf = sketch.add("Shelf", Vec3::X * 9.0, [collider(cube(1.0))]);
    let cart = sketch.body("Cart", Vec3::Y * 5.0, cube(1.0), Dynamics::default());
    let load = sketch.body("Load", vec3(1.0, 2.0, 0.0), cube(0.5), Dynamics::default());
    sketch.object(cart).transform =
        Transform { rotation: vec3(0.0, 30.0, 0.0), scale: Vec3::splat(2.0), ..Transform::at(Vec3::Y * 5.0) };
    (sketch.object(cart).parent, sketch.object(load).parent) = (Some(shelf), Some(cart));
    sketch
}

#[test]
fn every_file_keeps_the_rules_that_havok_needs() {
    let (mut cones, mut anchors) = (0, 0);
    for scene in [
        scene_of(example("Playground")),
        scene_of(example("Contraption")),
        mechanisms().scene(),
        nested().scene(),
    ] {
        let (file, _kept) = written(&scene, Profile::Khr);
        let (root, physics) =
            (&file.json["extensions"][KHR], |node: usize| &file.json["nodes"][node]["extensions"][KHR]);
        let lineage = |node: usize| std::iter::successors(Some(node), |&it| file.parents[it]);
        let is_body =
            |node: usize| physics(node)["motion"].is_object() || physics(node)["collider"].is_object();
        for node in 0..file.parents.len() {
            assert!(
                physics(node)["motion"].is_null() || !lineage(node).skip(1).any(is_body),
                "{}",
                file.json["nodes"][node]
            );
            if let Some(other) = physics(node)["joint"]["connectedNode"].as_u64() {
                assert!(
                    [node, other as usize].iter().all(|&end| lineage(end).any(is_body)),
                    "{}",
                    file.json["nodes"][node]
                );
                anchors += usize::from(physics(node)["motion"] == json!({"isKinematic": true}));
            }
        }
        assert!(
            list(&file.json["meshes"])
                .iter()
                .flat_map(|it| list(&it["primitives"]))
                .all(|it| it["indices"].is_u64())
        );
        assert!(
            list(&root["physicsMaterials"])
                .iter()
                .all(|it| it["frictionCombine"].is_string() && it["restitutionCombine"].is_string())
        );
        for limit in list(&root["physicsJoints"]).iter().flat_map(|it| list(&it["limits"])) {
            if list(&limit["angularAxes"]).len() == 2 && limit["max"] != 0.0 {
                assert_eq!(limit["min"].as_f64(), limit["max"].as_f64().map(|max| -max));
                cones += 1;
            }
        }
    }
    assert!(cones >= 2 && anchors >= 2, "{cones} and {anchors}");
}

#[test]
fn a_body_that_was_written_beside_another_comes_back_under_it() {
    let (sketch, scene) = (nested(), nested().scene());
    for profile in PROFILES {
        let (file, exported) = written(&scene, profile);
        let place = scene.node(id_of(&scene, "Load")).unwrap().world_from_object.translation;
        assert_close(file.world(file.named("Load")[0], None).w_axis.truncate(), place.into(), 1e-5);
        let again = exported.scene();
        assert_eq!(object(&again, "Load").parent, Some(id_of(&again, "Cart")));
        assert_eq!(object(&again, "Load").transform, sketch.project.objects[2].transform);
    }
}

#[test]
fn a_material_that_leaves_its_mode_open_gets_the_one_that_keeps_the_levels_pairs() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let [ball, block] =
        ["Ball", "Block"].map(|name| sketch.body(name, Vec3::Y, cube(1.0), Dynamics::default()));
    sketch.make_of(ball, Material { bounce: 0.8, bounce_combine: Combine::Maximum, ..Material::default() });
    sketch.make_of(block, Material { static_friction: 0.2, dynamic_friction: 0.2, ..Material::default() });
    let exported = Exported::of(&sketch.scene(), Profile::Khr);
    assert!(!exported.notes().contains("combine"), "{}", exported.notes());
    let again = exported.stripped().scene();
    let [floor, ball, block] = [0, 1, 2].map(|nth| &again.def.materials[again.def.colliders[nth].material]);
    assert_near(floor.paired(ball, CombinePriority::Gltf).bounce, 0.8, 1e-6);
    assert_near(floor.paired(block, CombinePriority::Gltf).dynamic_friction, 0.4, 1e-6);
}

#[test]
fn godot_is_left_no_hint_in_the_name_of_a_node_or_a_mesh() {
    let names = ["Shelf-col", "Steering_wheel", "Toy-vehicle.001", "Left$col piece"];
    let mut file = file_of(names.iter().map(|name| json!({"name": name, "mesh": 0})).collect(), json!({}));
    file.json["meshes"][0]["name"] = json!("Shelf-col");
    let (file, exported) = written(&imported(&file), Profile::Godot);
    for name in
        ["nodes", "meshes"].iter().flat_map(|key| list(&file.json[key])).filter_map(|it| it["name"].as_str())
    {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        assert!(
            !name.contains('$') && !["-col", "_wheel", "-vehicle"].iter().any(|hint| name.ends_with(hint)),
            "{name}"
        );
    }
    let again = exported.scene();
    assert!(
        names.iter().all(|name| shapes(&again, name).len() <= 1) && shapes(&again, "Shelf-col").len() == 1
    );
}

#[test]
fn the_report_for_godot_lists_flipped_faces_and_no_sound_ones() {
    let notes = |mesh: &MeshData| Exported::of(&imported(&GltfSketch::of_mesh(mesh)), Profile::Godot).notes();
    let mut block = primitives::cuboid(Vec3::splat(4.0));
    assert!(!notes(&block).contains("flipped"));
    block.triangles[6..8].iter_mut().for_each(|triangle| triangle.swap(1, 2));
    assert_mentions(&notes(&block), &["flipped face", "2 faces", ", 2.00, "]);

    let square = |y: f32| [vec3(0.0, y, 0.0), vec3(1.0, y, 0.0), vec3(1.0, y, 1.0), vec3(0.0, y, 1.0)];
    let mut sheets = MeshData::default();
    sheets.face(&square(3.0));
    assert_mentions(&notes(&sheets), &["flipped face", "2 faces"]);
    // Over a floor, the same sheet is a ceiling.
    sheets.face(&[3, 2, 1, 0].map(|corner| square(0.0)[corner]));
    assert!(!notes(&sheets).contains("flipped"));
}

#[test]
fn a_one_sided_audit_falls_through_a_flipped_tile_of_a_sealed_room() {
    let mut room = primitives::cuboid(vec3(6.0, 3.0, 6.0));
    room.triangles.drain(4..6);
    room.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    for (x, z) in (0..9_u8).map(|tile| (f32::from(tile % 3) * 2.0 - 3.0, f32::from(tile / 3) * 2.0 - 3.0)) {
        let mut corners =
            [(0.0, 0.0), (0.0, 2.0), (2.0, 2.0), (2.0, 0.0)].map(|it| vec3(x + it.0, -1.5, z + it.1));
        if (x, z) == (-1.0, -1.0) {
            corners.reverse();
        }
        room.face(&corners);
    }
    let (folder, path) = GltfSketch::of_mesh(&room).file();
    let audit = |flag: &str| {
        let arguments =
            format!("audit {} --start 2,-1,2 --walkers 0 --json{flag}", path.file_name().unwrap().display());
        serde_json::from_str::<Value>(&super::commands::rigyard(folder.path(), &arguments).out).unwrap()["findings"].take()
    };
    assert_eq!(audit(""), json!([]));
    let [leak] = &list(&audit(" --one-sided")).to_vec()[..] else { panic!("{}", audit(" --one-sided")) };
    let place: Vec3 = serde_json::from_value(leak["position"].clone()).unwrap();
    assert!(leak["kind"] == "leak" && place.x.abs().max(place.z.abs()) < 1.5, "{leak}");
}

#[test]
fn a_collision_only_file_draws_nothing_and_collides_the_same() {
    let mut sketch = Sketch { project: example("Playground").project() };
    let decoration = sketch.add("Bunting", Vec3::Y * 9.0, []);
    sketch.object(decoration).look = Some(Look::Blockout(Blockout::default()));
    let scene = sketch.scene();
    for profile in PROFILES {
        let (file, exported) = written(&scene, LevelSettings { profile, collision_only: true });
        assert!(
            list(&file.json["nodes"]).iter().all(|node| node["mesh"].is_null() && node["name"] != "Bunting")
        );
        assert!(["materials", "images", "skins", "animations"].iter().all(|key| file.json[key].is_null()));
        assert!(!exported.notes().contains("in extras"));
        let again = exported.scene();
        assert_eq!(
            [again.def.bodies.len(), again.def.colliders.len()],
            [scene.def.bodies.len(), scene.def.colliders.len()]
        );
        let solid = |scene: &Scene| {
            let boxes = scene
                .def
                .colliders
                .iter()
                .map(|it| it.solid.bounds().transformed(&rigyard::geometry::affine(&it.mount.pose)));
            boxes.collect::<rigyard::geometry::Bounds>()
        };
        assert_close(solid(&again).size(), solid(&scene).size(), 1e-3);
    }
}
