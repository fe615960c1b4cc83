//! Files that ask for too much. Each is small, and must be refused by what it claims.

use glam::{Mat3, Vec3};
use rigyard::analysis::problems;
use rigyard::geometry::{Solid, primitives};
use rigyard::model::{Model, limits};
use rigyard::parts::Dynamics;
use rigyard::project::from_ron;
use serde_json::{Value, json};

use crate::gltf::textured;
use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

#[track_caller]
fn assert_refused(file: &GltfSketch, limit: limits::Limit) {
    assert_mentions(&file.model().unwrap_err().to_string(), &[&limit.most.to_string(), limit.what]);
}

fn with_roots(mut file: GltfSketch, node: Value, count: usize) -> GltfSketch {
    file.json["nodes"] = vec![node; count].into();
    file.json["scenes"] = json!([{"nodes": (0..count).collect::<Vec<_>>()}]);
    file
}

/// A node that shows mesh 0 this many times, with no bytes behind the count.
fn instanced(file: &mut GltfSketch, count: u64) -> Value {
    let accessors = file.json["accessors"].as_array_mut().unwrap();
    accessors.push(json!({"componentType": 5126, "type": "VEC3", "count": count}));
    json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": accessors.len() - 1}}}})
}

#[test]
fn instances_that_multiply_past_the_limits_are_refused() {
    let mut file = GltfSketch::of_mesh(&grid(1.0, 32));
    let node = instanced(&mut file, 60_000);
    assert_refused(&with_roots(file, node, 1), limits::TRIANGLES);
    let mut file = GltfSketch::of_mesh(&grid(1.0, 1));
    let node = instanced(&mut file, 60_000);
    assert_refused(&with_roots(file, node, 17), limits::NODES);
}

#[test]
fn shapes_whose_numbers_would_overflow_a_solver_are_left_out() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let hull =
        |scale: f32| Solid::Hull { points: corners.map(|it| it * scale).into(), stretch: Mat3::IDENTITY };
    assert_eq!([1e-38, 1.0, 1e21].map(|scale| hull(scale).shape().is_some()), [false, true, false]);
    let mut floor = grid(10.0, 1);
    floor.positions[0].x = 1e22;
    let (_folder, mut sketch) = GltfSketch::of_mesh(&floor).sketch();
    let id = sketch.add("Crate", Vec3::ZERO, [dynamic(Dynamics::default()), collider(cube(1.0))]);
    assert!(sketch.run().at(30, id).pose.translation.y < -1.0);
}

#[test]
fn a_count_with_no_bytes_behind_it_is_not_believed() {
    let mut file = GltfSketch::of_mesh(&grid(1.0, 1));
    file.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 1 << 30});
    assert_mentions(&file.model().unwrap_err().to_string(), &["damaged", "accessor 0"]);
}

#[test]
fn data_that_is_read_over_and_over_counts_each_time() {
    let mut file = GltfSketch::of_mesh(&grid(1.0, 32));
    file.json["meshes"][0]["primitives"][0]["targets"] = vec![json!({"POSITION": 0}); 1000].into();
    assert_refused(&with_roots(file, json!({"mesh": 0, "weights": [1]}), 1000), limits::DECODED_BYTES);
}

#[test]
fn nodes_may_nest_as_deep_as_the_limit_and_no_deeper() {
    let chain = |depth: u64| {
        let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
        let links = (1..depth).map(|child| json!({"children": [child]}));
        file.json["nodes"] = links.chain([json!({"mesh": 0})]).collect();
        file
    };
    let (_folder, sketch) = chain(limits::NODE_DEPTH.most).sketch();
    assert_eq!(sketch.scene().def.colliders.len(), 1);
    assert_refused(&chain(limits::NODE_DEPTH.most + 1), limits::NODE_DEPTH);
}

#[test]
fn json_of_too_many_values_is_refused_before_it_is_parsed() {
    let text = format!("[{}", ",".repeat(limits::JSON_VALUES.most as usize));
    assert_mentions(
        &Model::read(text.as_bytes(), None).unwrap_err().to_string(),
        &[limits::JSON_VALUES.what],
    );
    assert!(Model::read("[".repeat(100_000).as_bytes(), None).is_err());
}

#[cfg(unix)]
#[test]
fn a_file_that_is_too_long_is_refused_unread() {
    use rigyard::project::{MAX_PROJECT_BYTES, ProjectFile};
    let folder = tempfile::tempdir().unwrap();
    // These take no room on disk.
    let hollow = |name: &str, length: u64| {
        let path = folder.path().join(name);
        std::fs::File::create(&path).unwrap().set_len(length + 1).unwrap();
        path
    };
    let model = Model::open(&hollow("a.glb", limits::FILE_BYTES.most)).unwrap_err();
    assert_mentions(&model.to_string(), &[limits::FILE_BYTES.what]);
    let project = ProjectFile::open(&hollow("a.ron", MAX_PROJECT_BYTES)).unwrap_err();
    assert_mentions(&project.to_string(), &[&MAX_PROJECT_BYTES.to_string()]);
}

#[test]
fn a_texture_that_claims_too_many_pixels_is_a_warning() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let size = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    let folder = tempfile::tempdir().unwrap();
    for (side, words) in [(16_385_u16, limits::IMAGE_SIDE.what), (16_384, "too short to hold them")] {
        jpeg[size..size + 4].copy_from_slice(side.to_be_bytes().repeat(2).as_slice());
        std::fs::write(folder.path().join("wall.jpg"), &jpeg).unwrap();
        let model = Model::read(&textured("wall.jpg").glb(), Some(folder.path())).unwrap();
        assert_mentions(&model.warnings[0], &["wall.jpg", words]);
    }
}

#[test]
fn a_project_nested_too_deep_is_refused_with_the_place() {
    for bracket in ["(", "[", "Some("] {
        let error = from_ron(&format!("(version: 1,\nnovelty: {}", bracket.repeat(100_000))).unwrap_err();
        assert_mentions(&error.to_string(), &["2:", "nested more than 32 deep"]);
    }
}

#[test]
fn a_project_that_repeats_a_model_past_the_limit_opens_without_the_excess_and_does_not_run() {
    let mut file = GltfSketch::of_mesh(&grid(1.0, 100));
    let node = instanced(&mut file, 2000);
    let (_folder, mut sketch) = with_roots(file, node, 1).sketch();
    for name in ["Second", "Third"] {
        let id = sketch.add(name, Vec3::ZERO, []);
        sketch.object(id).look = sketch.project.objects[0].look.clone();
    }
    let scene = sketch.scene();
    assert_eq!(scene.triangles(), 2 * 2000 * 20_000);
    assert_mentions(&scene.require_sources().unwrap_err().to_string(), &[limits::TRIANGLES.what]);
    assert!(problems::in_scene(&scene).iter().any(|problem| problem.text.contains("model of \"Third\"")));
}
