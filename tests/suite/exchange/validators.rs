//! Exports, held to Khronos's validator and to the physics schemas.

use std::process::Command;

use rigyard::analysis::summary::Summary;
use rigyard::examples::EXAMPLES;

use super::*;
use crate::corpus::corpus;
use crate::determinism::scene_of;
use rigyard::editor::Export;
use rigyard::project::LevelSettings;

/// The errors that tests/validate.cjs finds.
fn errors(flags: &[&Path], files: &[Exported]) -> String {
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("validators/node_modules");
    assert!(packages.exists(), "{} is missing; .ci/run installs it", packages.display());
    assert!(!files.is_empty());
    let mut node = Command::new("node");
    node.env("NODE_PATH", packages).arg(repository("tests/validate.cjs")).args(flags);
    let outcome = crate::cli::Outcome::of(node.args(files.iter().map(|file| &file.path)));
    assert_eq!((outcome.errors.as_str(), outcome.status == 0), ("", outcome.out.is_empty()));
    outcome.out
}

fn scenes() -> impl Iterator<Item = (&'static str, Scene)> {
    let others = [
        ("mechanisms", super::round_trips::mechanisms().scene()),
        ("format", open(&repository("tests/formats/format-1.ron"))),
        ("troupe", super::round_trips::troupe(&repository("assets/arm.glb"), 0.5)),
        ("torn", super::baking::tearing().scene()),
        ("empty", Sketch::default().scene()),
    ];
    EXAMPLES.iter().map(|example| (example.title, scene_of(example))).chain(others)
}

fn with_physics(name: &str, scene: &Scene) -> [Exported; 2] {
    [(Profile::Khr, "khr.glb"), (Profile::Godot, "godot.gltf")].map(|(profile, end)| {
        Exported::by(&format!("{name} {end}"), |path| gltf::export(scene, profile, path).unwrap())
    })
}

#[test]
#[ignore = "needs Node.js and gltf-validator"]
fn every_export_of_every_example_passes_the_validator() {
    let mut files = Vec::new();
    for (name, scene) in scenes() {
        files.extend(with_physics(name, &scene));
        let bare = Export::PROFILES.map(|profile| LevelSettings { profile, collision_only: true });
        for (nth, settings) in bare.into_iter().chain([Profile::Unreal.into()]).enumerate() {
            files.push(Exported::by(&format!("{name} {nth}.glb"), |path| {
                gltf::export(&scene, settings, path).unwrap()
            }));
        }
        files.push(Exported::by(&format!("{name} baked.glb"), |path| {
            gltf::bake(&scene, 0..=60, path, &mut || true).unwrap()
        }));
    }
    files.extend(super::clips::samples());
    let recorded = crate::editor::recordings::Recorded::new();
    files.extend(with_physics("recording", &recorded.scene()));
    files.push(Exported::baked(&recorded.scene(), 0..=70));
    assert_eq!(errors(&[], &files), "");
    let broken = files.swap_remove(1).changed(|json| json["nodes"][0]["mesh"] = json!(9999));
    assert_mentions(&errors(&[], &[broken]), &["UNRESOLVED_REFERENCE"]);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS, Node.js and ajv"]
fn every_export_of_every_example_passes_the_schemas_of_the_corpus() {
    let schemas = corpus().join("physics/schemas");
    let flags = ["--schemas".as_ref(), schemas.as_path()];
    let mut files: Vec<_> = scenes().flat_map(|(name, scene)| with_physics(name, &scene)).collect();
    assert_eq!(errors(&flags, &files), "");
    let broken = files
        .swap_remove(1)
        .changed(|json| json["extensions"]["OMI_physics_shape"]["shapes"][0]["type"] = json!("torus"));
    assert_mentions(&errors(&flags, &[broken]), &["OMI_physics_shape"]);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS, Node.js and gltf-validator"]
fn every_file_of_the_corpus_exports_whole_and_valid() {
    let mut manifest = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(corpus().join("MANIFEST.tsv"))
        .unwrap();
    let mut files = Vec::new();
    for row in manifest.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap) {
        println!("{}", row["path"]);
        let scene = open(&corpus().join(&row["path"]));
        let name = format!("{}.glb", row["path"].replace('/', " "));
        let exported = Exported::by(&name, |path| gltf::export(&scene, Profile::Khr, path).unwrap());
        let again = exported.scene();
        let [before, after] = [&scene, &again].map(Summary::of);
        assert_eq!(
            [after.triangles, after.bodies, after.colliders],
            [before.triangles, before.bodies, before.colliders]
        );
        assert_eq!(after.bounds.is_some(), before.bounds.is_some());
        if let Some((before, after)) = before.bounds.zip(after.bounds) {
            let slack = before.min.abs().max(before.max.abs()).max_element() * 1e-4;
            assert!(after.min.abs_diff_eq(before.min, slack) && after.max.abs_diff_eq(before.max, slack));
        }
        let looks = |scene: &Scene| -> Vec<_> {
            let surfaces = scene
                .nodes
                .iter()
                .flat_map(|node| &node.render_mesh)
                .flat_map(|render_mesh| &render_mesh.surfaces);
            surfaces.map(|it| (it.appearance.clone(), it.mesh.uvs.clone())).collect()
        };
        assert!(looks(&again) == looks(&scene));
        let clips = |scene: &Scene| {
            scene
                .model_of(scene.project.objects[0].id)
                .unwrap()
                .clips
                .iter()
                .filter(|it| !it.tracks().is_empty())
                .count()
        };
        assert_eq!(clips(&again), clips(&scene));
        files.push(exported);
    }
    assert!(files.len() > 100);
    assert_eq!(errors(&[], &files), "");
}
