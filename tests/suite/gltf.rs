//! glTF files as exporters write them, and as accidents leave them.

use std::path::Path;

use glam::{Mat4, Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::geometry::primitives;
use rigyard::model::Model;
use rigyard::parts::*;
use rigyard::physics::Filter;
use rigyard::physics::collision::Placed;
use serde_json::{Value, json};

use crate::gltf_files::GltfSketch;
use crate::mutants::gltf::pointers;
use crate::support::*;

fn unit_cube() -> GltfSketch {
    GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE))
}

pub fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn textured(uri: &str) -> GltfSketch {
    let mut file = unit_cube();
    file.json["images"] = json!([{"uri": uri}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    file
}

fn has_texture(model: &Model) -> bool {
    model.nodes[0].render_mesh.as_ref().unwrap().surfaces[0].appearance.texture.is_some()
}

#[track_caller]
fn assert_error(bytes: &[u8], words: &[&str]) {
    assert_mentions(&Model::read(bytes, None).unwrap_err().to_string(), words);
}

#[test]
fn faces_point_outward_under_one_mirror_and_under_two() {
    for (outer, inner) in [([1, 1, 1], [-1, 1, 1]), ([1, -1, 1], [-1, 1, 1]), ([-1, -1, -1], [1, 1, 1])] {
        let mut file = unit_cube();
        file.json["nodes"] = json!([{"scale": outer, "children": [1]}, {"scale": inner, "mesh": 0}]);
        let (_folder, sketch) = file.sketch();
        let surface = sketch.scene().def.colliders[0].solid.surface();
        for [a, b, c] in (0..12).map(|index| surface.corners(index)) {
            assert!((b - a).cross(c - a).dot(a + b + c) > 0.0);
        }
    }
}

#[test]
fn a_sheared_node_collides_as_it_is_drawn() {
    let turn = Quat::from_rotation_y(45_f32.to_radians());
    let mut file = unit_cube();
    file.json["nodes"] = json!([{"scale": [3, 1, 1], "children": [1]}, {"rotation": turn, "mesh": 0}]);
    let (_folder, sketch) = file.sketch();
    let world = sketch.run().timeline.world().collision().clone();
    // From above it is a rhombus with half diagonals of 3/√2 and 1/√2.
    for x in [-2.0, -0.7, 0.1, 1.5_f32] {
        let hit = world.cast(&Placed::point(vec3(x, 0.0, 5.0)), Vec3::NEG_Z, 9.0, &Filter::SOLID).unwrap();
        assert_near(hit.point.z, 0.5_f32.sqrt() - x.abs() / 3.0, 1e-4);
    }
}

#[test]
fn only_its_joints_move_a_skinned_mesh_and_it_does_not_collide() {
    let mut file = unit_cube();
    let joints = file.accessor(&[0; 24 * 4], 5121, "VEC4", 24);
    let weights = file.accessor(bytemuck::cast_slice(&[[1.0_f32, 0.0, 0.0, 0.0]; 24]), 5126, "VEC4", 24);
    let binds = file.accessor(bytemuck::bytes_of(&Mat4::from_translation(Vec3::NEG_Y)), 5126, "MAT4", 1);
    file.json["meshes"][0]["primitives"][0]["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    file.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": binds}]);
    file.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [100, 0, 0]}, {"translation": [0, 3, 0]}]);
    file.json["scenes"] = json!([{"nodes": [0, 1]}]);
    let (_folder, sketch) = file.sketch();
    let scene = sketch.scene();
    assert_close(scene.subtree_bounds(ObjectId(1)).centre(), Vec3::Y * 2.0, 1e-4);
    assert!(scene.def.colliders.is_empty());
}

#[test]
fn files_are_found_however_their_names_are_escaped_slashed_or_cased() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    for (uri, stored) in
        [("Normal%20Map.png", "models/Normal Map.png"), ("..\\textures\\Wall.PNG", "textures/wall.png")]
    {
        let folder = tempfile::tempdir().unwrap();
        let file = textured(uri);
        write(folder.path(), stored, png.get_ref());
        write(folder.path(), "models/10%.bin", &file.buffer);
        let model = Model::open(&write(folder.path(), "models/a.gltf", file.text("10%.bin"))).unwrap();
        assert!(model.warnings.is_empty() && has_texture(&model), "{uri}");
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_a_missing_buffer_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let file = textured("gone.png");
    let model = Model::open(&write(folder.path(), "a.gltf", file.embedded())).unwrap();
    assert_mentions(&model.warnings[0], &["gone.png"]);
    assert!(!has_texture(&model) && model.triangles() == 12);
    for uri in ["gone.bin", "%FF.bin"] {
        let error = Model::open(&write(folder.path(), "b.gltf", file.text(uri))).unwrap_err();
        assert_mentions(&error.to_string(), &[uri]);
    }
}

#[test]
fn files_with_little_in_them_or_odd_wrapping_load() {
    let changed = |change: fn(&mut Value)| {
        let mut file = unit_cube();
        change(&mut file.json);
        file.model().unwrap().triangles()
    };
    assert_eq!(changed(|json| json["scenes"] = json!([{}])), 0);
    assert_eq!(changed(|json| drop(json.as_object_mut().unwrap().remove("scenes"))), 12);
    assert_eq!(changed(|json| json["accessors"][0]["count"] = json!(24.0)), 12);
    assert_eq!(changed(|json| json["extensionsUsed"] = json!(["ACME_sparkle"])), 12);
    assert_eq!(changed(|json| json["nodes"][0]["extensions"] = json!({"ACME_sparkle": {"level": 11}})), 12);

    let folder = tempfile::tempdir().unwrap();
    let marked = write(folder.path(), "a.gltf", format!("\u{feff}{}\r\n", unit_cube().embedded()));
    let shouting = write(folder.path(), "B.GLB", unit_cube().glb());
    assert_eq!([open(&marked).triangles(), open(&shouting).triangles()], [12, 12]);
}

#[test]
fn an_unknown_required_extension_is_named() {
    let mut file = unit_cube();
    file.json["extensionsRequired"] = json!(["ACME_sparkle"]);
    assert_error(&file.glb(), &["ACME_sparkle"]);
}

#[test]
fn a_network_address_is_reported_and_never_called() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (folder, address) = (tempfile::tempdir().unwrap(), listener.local_addr().unwrap());
    let uri = format!("http://{address}/a");
    let error = Model::read(unit_cube().text(&uri).as_bytes(), Some(folder.path())).unwrap_err();
    assert_mentions(&error.to_string(), &[&uri, "network"]);
    assert_mentions(
        &Model::read(&textured(&uri).glb(), Some(folder.path())).unwrap().warnings[0],
        &[&uri, "network"],
    );
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_reported_and_never_opened() {
    let folder = tempfile::tempdir().unwrap();
    // Opening one with no writer would never return.
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path().join("pipe.glb")).status().unwrap().success()
    );
    let as_buffer = Model::read(unit_cube().text("pipe.glb").as_bytes(), Some(folder.path()));
    for error in [as_buffer.unwrap_err(), Model::open(&folder.path().join("pipe.glb")).unwrap_err()] {
        assert_mentions(&error.to_string(), &["not a regular file"]);
    }
}

#[test]
fn a_file_of_another_kind_is_called_what_it_is() {
    assert_error(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", &["Git LFS"]);
    assert_error(b"Kaydara FBX Binary  \0\x1a\0", &["FBX"]);
    assert_error(b"glTF\x01\0\0\0\x20\0\0\0", &["glTF 1.0"]);
    assert_error(br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, &["glTF 1.0"]);
    assert_error(b"", &["empty"]);
}

#[test]
fn damage_is_an_error_that_says_where() {
    let cases = [
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9"),
        ("/accessors/0/count", json!(0), "accessor 0"),
        ("/accessors/0/count", json!(u64::MAX), "accessor 0"),
        ("/accessors/0/count", json!(5), "uses vertex"),
        ("/accessors/0/componentType", json!(5124), "accessor 0"),
        ("/accessors/0/type", json!("SCALAR"), "accessor 0"),
        ("/accessors/1/componentType", json!(5126), "accessor 1"),
        ("/bufferViews/1/byteLength", json!(100_000), "buffer view 1"),
        ("/nodes/0", json!({"children": [0]}), "its own ancestor"),
        ("/nodes/0", json!({"children": [7]}), "node 7"),
        ("/nodes/0/mesh", json!(3), "mesh 3"),
        ("/nodes/0", json!({"scale": [1e39, 1, 1]}), "not finite"),
    ];
    for (pointer, value, words) in cases {
        let mut file = unit_cube();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_error(&file.glb(), &["damaged", words]);
    }
    let mut ring = unit_cube();
    (ring.json["scenes"], ring.json["nodes"]) =
        (json!([]), json!([{"children": [1]}, {"children": [0], "mesh": 0}]));
    assert_error(&ring.glb(), &["its own ancestor"]);

    assert_error(b"{\"asset\": {\"version\": \"2.0\"},\n\"scene\": \"main\"}", &["\"main\"", "line 2"]);

    assert_error(b"{\"min\": [NaN, 0]}", &["line 1", "NaN"]);

    let mut not_a_number = unit_cube();
    not_a_number.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_error(&not_a_number.glb(), &["not finite"]);
    let mut short = unit_cube().glb();
    short[8..12].copy_from_slice(&4_u32.to_le_bytes());
    assert_error(&short, &["header"]);
}

#[test]
fn a_file_cut_off_anywhere_is_an_error() {
    let whole = unit_cube().glb();
    assert!((0..whole.len()).all(|length| Model::read(&whole[..length], None).is_err()));
}

#[test]
fn no_wrong_value_anywhere_in_the_json_panics_the_reader_or_the_simulation() {
    let file = || {
        let mut file = textured("gone.png");
        file.json["nodes"][0] =
            json!({"mesh": 0, "translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]});
        file
    };
    let mut all = Vec::new();
    pointers(&file().json, String::new(), &mut all);
    let mut loaded = 0;
    for pointer in all {
        for value in [
            json!(0),
            json!(1),
            json!(-1),
            json!(u32::MAX),
            json!(1e30),
            json!(""),
            json!([]),
            json!({}),
            Value::Null,
        ] {
            let mut file = file();
            *file.json.pointer_mut(&pointer).unwrap() = value;
            if file.model().is_ok() {
                let (_folder, mut sketch) = file.sketch();
                sketch.body("Ball", vec3(1.0, 2.6, 3.0), Shape::sphere(0.2), weighing(1.0));
                crate::problems::problems_of(&mut sketch.run(), 2);
                loaded += 1;
            }
        }
    }
    assert!(loaded > 50);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_corrupt_byte_panics_the_reader(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = unit_cube().glb();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Ok(model) = Model::read(&bytes, None) {
            prop_assert!(model.nodes.iter().filter_map(|node| node.render_mesh.as_ref()).all(|render_mesh| render_mesh.whole.positions.iter().all(|p| p.is_finite())));
        }
    }
}
