//! Public glTF files, in the folder that `RIGYARD_CORPUS` names, against the figures of its manifest.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::Vec3;
use rigyard::analysis::Progress;
use rigyard::analysis::fit::{self, FitCache};
use rigyard::analysis::summary::Summary;
use rigyard::parts::*;
use rigyard::physics::Filter;
use rigyard::physics::collision::Placed;
use rigyard::project::{Object, Override};
use rigyard::sim::{Scene, SceneNode};

use crate::support::*;

pub fn corpus() -> PathBuf {
    std::env::var_os("RIGYARD_CORPUS").expect("set RIGYARD_CORPUS to the folder of glTF files").into()
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn every_file_has_the_figures_of_the_manifest() {
    let mut manifest = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(corpus().join("MANIFEST.tsv"))
        .unwrap();
    let rows: Vec<HashMap<String, String>> = manifest.deserialize().map(Result::unwrap).collect();
    assert!(rows.len() > 100);
    for row in rows {
        let path = corpus().join(&row["path"]);
        println!("{}", row["path"]);
        let scene = open(&path);
        let warnings = &scene.model_of(ObjectId(1)).unwrap().warnings;
        assert_eq!(warnings.is_empty(), !row["extensions_used"].contains("basisu"), "{warnings:?}");
        let summary = Summary::of(&scene);
        let counts = ["triangles", "joints", "animations"].map(|key| row[key].parse::<usize>().unwrap());
        assert_eq!([summary.triangles, summary.joints, summary.animations], counts);
        if !row["aabb_min"].is_empty() {
            let corner = |key: &str| {
                Vec3::from_slice(&row[key].split(' ').map(|x| x.parse().unwrap()).collect::<Vec<_>>())
            };
            let (min, max, bounds) = (corner("aabb_min"), corner("aabb_max"), summary.bounds.unwrap());
            let slack = min.abs().max(max.abs()).max_element() * 1e-5;
            assert!(bounds.min.abs_diff_eq(min, slack) && bounds.max.abs_diff_eq(max, slack), "{bounds:?}");
        }
        Run::of(scene).timeline.seek(2);
    }
}

/// A level with a fit applied to all of it.
fn fitted(path: &str, kind: FitKind) -> Scene {
    let scene = open(&corpus().join(path));
    let (settings, cache) = (FitSettings::default(), FitCache::default());
    let mut project = (*scene.project).clone();
    for (id, colliders) in
        fit::colliders(&scene, &[ObjectId(1)], kind, &settings, &cache, &Progress::default())
    {
        let origin = scene.node(id).unwrap().origin.as_ref().unwrap();
        let edited =
            Object { parts: colliders.into_iter().map(Part::Collider).collect(), ..(*origin.base).clone() };
        project
            .overrides
            .push(Override::between(&origin.base, &edited, origin.instance, origin.path.clone()).into());
    }
    project.validate().unwrap();
    Scene::new(project.into(), scene.models)
}

fn tiles(scene: &Scene) -> Vec<&SceneNode> {
    let tiles: Vec<_> = scene.nodes.iter().filter(|node| node.render_mesh.is_some()).collect();
    assert!(tiles.len() >= 3);
    tiles
}

fn shape_of<'a>(scene: &'a Scene, name: &str) -> &'a Shape {
    &scene.node(id_of(scene, name)).unwrap().object.colliders().next().unwrap().shape
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn best_fit_makes_the_rooms_balls_spheres_and_leaves_it_hollow() {
    let scene = fitted("levels/godot_occlusion_room.glb", FitKind::Best);
    let balls = scene.nodes.iter().flat_map(|node| node.object.colliders());
    assert_eq!(balls.filter(|collider| collider.shape == Shape::sphere(0.5)).count(), 16);
    assert!(matches!(shape_of(&scene, "Cube"), Shape::Triangles(_)));
    let world = Run::of(scene).timeline.world().collision().clone();
    assert!(world.closest(&Placed::point(Vec3::Y * 2.5), 0.5, &Filter::SOLID).is_none());
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn best_fit_keeps_every_tile_of_a_kit_within_the_tolerance() {
    let scene = fitted("conformance/godot-suffixes/tilemap_basic.glb", FitKind::Best);
    let mut measured = 0;
    for node in tiles(&scene) {
        let Some(report) = fit::report(&scene, node.object.id, &Progress::default()) else {
            assert_eq!(*shape_of(&scene, &node.object.name), Shape::Mesh, "only a mesh cannot stray");
            continue;
        };
        measured += 1;
        let stray = report.gap.max(report.overhang);
        assert!(stray <= FitSettings::default().tolerance + 0.001, "{} strays by {stray}", node.object.name);
    }
    assert!(measured >= 2);
    assert_eq!(*shape_of(&scene, "blockA01-col"), cube(1.0));
    assert!(matches!(shape_of(&scene, "rampA-col"), Shape::Hull(_)));
    let stairs = &scene.node(id_of(&scene, "stairA-col")).unwrap().object;
    assert!(stairs.colliders().filter(|it| matches!(it.shape, Shape::Box(_))).count() > 1, "{stairs:?}");
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn every_tile_of_a_kit_decomposes_into_hulls_that_cover_it() {
    let scene = fitted("conformance/godot-suffixes/tilemap_basic.glb", FitKind::Decomposition);
    for node in tiles(&scene) {
        let report = fit::report(&scene, node.object.id, &Progress::default()).unwrap();
        assert!(
            node.colliders.len() <= 12 && report.overhang < 0.05 && report.gap < 0.15,
            "{}",
            node.object.name
        );
    }
}
