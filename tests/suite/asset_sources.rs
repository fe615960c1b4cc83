//! Opening from bytes and through an asset source, which must give what opening from disk gives.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;

use glam::Vec3;
use rigyard::geometry::primitives;
use rigyard::project::{Project, ProjectFile};
use rigyard::sim::{Models, OpenError, Scene, open_bytes, open_from};
use rigyard::{AssetFolder, AssetSource};
use serde_json::json;

use crate::gltf_files::GltfSketch;
use crate::support::*;

type Opened = Result<(Project, Models), OpenError>;

fn scene_of(opened: Opened) -> Result<Scene, OpenError> {
    let (project, models) = opened?;
    let scene = Scene::new(Arc::new(project), models);
    scene.require_sources()?;
    Ok(scene)
}

#[track_caller]
fn assert_refused(opened: Opened, words: &[&str]) {
    assert_mentions(&scene_of(opened).err().expect("it opened").to_string(), words);
}

/// The number of triangles, and the state after half a second.
fn outcome(scene: Scene) -> (usize, u64) {
    let mut run = Run::of(scene);
    run.timeline.seek(30);
    (run.scene.triangles(), run.timeline.frame().state_hash())
}

/// The example projects and their models, by their paths in the repository.
fn packed_examples() -> BTreeMap<String, Vec<u8>> {
    let files = ["projects", "assets"].into_iter().flat_map(|folder| {
        std::fs::read_dir(repository(folder)).unwrap().map(move |entry| (folder, entry.unwrap()))
    });
    files
        .filter(|(_, entry)| entry.path().is_file())
        .map(|(folder, entry)| {
            (format!("{folder}/{}", entry.file_name().display()), std::fs::read(entry.path()).unwrap())
        })
        .collect()
}

/// A textured cube whose buffer and image are in files of their own.
fn cube_in_three_files() -> HashMap<&'static str, Vec<u8>> {
    let mut png = io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    file.json["images"] = json!([{"uri": "../paint/10%.png"}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    HashMap::from([
        ("art/cube.gltf", file.text("data/the%20cube.bin").into_bytes()),
        ("art/data/the cube.bin", file.buffer),
        ("paint/10%.png", png.into_inner()),
    ])
}

#[test]
fn a_map_a_folder_and_a_closure_each_give_the_run_that_the_disk_gives() {
    let (map, folder) = (packed_examples(), AssetFolder::new(repository("")));
    let closure = |path: &str| std::fs::read(repository(path));
    for path in
        ["projects/playground.ron", "projects/walker.ron", "projects/imported.ron", "assets/quarry.glb"]
    {
        let from_disk = outcome(open(&repository(path)));
        for assets in [&map as &dyn AssetSource, &folder, &closure] {
            assert_eq!(outcome(scene_of(open_from(assets, path)).unwrap()), from_disk, "{path}");
        }
    }
}

#[test]
fn a_file_that_refers_to_no_other_opens_from_its_bytes() {
    let map = packed_examples();
    for (path, name) in [("assets/quarry.glb", "quarry.glb"), ("projects/colliders.ron", ".\\any name.RON")] {
        let from_bytes = outcome(scene_of(open_bytes(name, &map[path])).unwrap());
        assert_eq!(from_bytes, outcome(open(&repository(path))), "{path}");
    }
}

#[test]
fn a_model_finds_its_buffer_and_image_in_the_source_and_asks_for_each_once() {
    let (files, asked) = (cube_in_three_files(), RefCell::new(Vec::new()));
    let noting = |path: &str| {
        asked.borrow_mut().push(path.to_owned());
        files.read(path)
    };
    let (project, models) = open_from(&noting, "art/cube.gltf").unwrap();
    assert_eq!(*asked.borrow(), ["art/cube.gltf", "art/data/the cube.bin", "paint/10%.png"]);
    let model = models.model(&project.sources[0].path).unwrap();
    assert_eq!((model.triangles(), model.warnings.len()), (12, 0));
    assert!(model.nodes[0].render_mesh.as_ref().unwrap().surfaces[0].appearance.texture.is_some());
}

#[test]
fn a_missing_asset_is_named() {
    let mut files = cube_in_three_files();
    files.remove("paint/10%.png");
    let (project, models) = open_from(&files, "art/cube.gltf").unwrap();
    assert_mentions(&models.model(&project.sources[0].path).unwrap().warnings[0], &["paint/10%.png"]);
    files.remove("art/data/the cube.bin");
    assert_refused(
        open_from(&files, "art/cube.gltf"),
        &["art/cube.gltf", "no asset \"art/data/the cube.bin\""],
    );

    let mut map = packed_examples();
    map.remove("assets/scarab.glb");
    assert_refused(
        open_from(&map, "projects/walker.ron"),
        &["open assets/scarab.glb: there is no such file"],
    );
    for assets in [&map as &dyn AssetSource, &AssetFolder::new(repository(""))] {
        for path in ["projects/gone.ron", "gone.glb"] {
            assert_refused(open_from(assets, path), &[path, "no such file"]);
        }
    }
    let walker = open_bytes("walker.ron", &map["projects/walker.ron"]);
    assert_refused(walker, &["../assets/scarab.glb", "only the bytes of walker.ron", "asset source"]);
}

#[test]
fn bad_bytes_and_a_failing_source_are_errors_that_say_where() {
    assert_refused(open_bytes("level.ron", b"(version: 1,\n  oops: 2)"), &["level.ron:2:", "oops"]);
    assert_refused(open_bytes("level.ron", b"(\n\xff)"), &["level.ron", "line 2 is not UTF-8"]);
    assert_refused(open_bytes("level.glb", b""), &["level.glb", "an empty file"]);
    assert_refused(open_bytes("level", b""), &["level", ".ron projects"]);
    let failing = |_: &str| Err(io::Error::other("the archive is locked"));
    for path in ["a.ron", "a.glb"] {
        assert_refused(open_from(&failing, path), &[path, "the archive is locked"]);
    }
}

#[test]
fn a_project_from_a_folder_can_be_saved_anywhere() {
    let (project, _) = open_from(&AssetFolder::new(repository("projects")), "imported.ron").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let saved = ProjectFile::save(&project, &folder.path().join("copy.ron")).unwrap();
    assert_eq!(outcome(open(&saved.path)), outcome(open(&repository("projects/imported.ron"))));
}
