//! Public levels and kits, fitted.

use rigyard::analysis::fit::FitCache;
use rigyard::analysis::fit::listing::collision_triangles;
use rigyard::analysis::{Progress, audit, fit};
use rigyard::editor::collision::fit_level;
use rigyard::parts::*;
use rigyard::sim::Scene;

use super::judge::strays;
use crate::corpus::corpus;
use crate::support::*;

const LEVELS: [&str; 9] = [
    "avian_character_controller_demo.glb",
    "recast_nav_test.glb",
    "fantasy_game_inn.glb",
    "ld57_submarine.glb",
    "godot_occlusion_room.glb",
    "ecctrl_test_map.glb",
    "godot_truck_town/town_model.gltf",
    "sauerbraten_zdm2.glb",
    "dream_apartment.glb",
];

/// The first few, unless all are asked for.
fn levels(sample: usize) -> impl Iterator<Item = &'static str> {
    LEVELS.into_iter().take(if is_exhaustive() { LEVELS.len() } else { sample })
}

fn before_and_after(level: &str) -> [Scene; 2] {
    let scene = open(&corpus().join("levels").join(level));
    let edit =
        fit_level(&scene, &FitSettings::default(), &FitCache::default(), &Progress::default()).unwrap();
    let fitted = scene.revised(edit.apply(&scene).unwrap().project.into());
    [scene, fitted]
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn a_fitted_level_is_within_the_tolerance_both_ways() {
    let mut faults = Vec::new();
    for level in levels(5) {
        let [scene, fitted] = before_and_after(level);
        let nodes: Vec<_> =
            fitted.nodes.iter().filter(|node| !node.colliders.is_empty() && node.art().is_some()).collect();
        let all: Vec<_> = nodes
            .iter()
            .map(|node| (strays(&fitted, node, 200_000 / nodes.len()), &node.object.name))
            .collect();
        let worst = [0, 1].map(|way| all.iter().map(|it| it.0[way]).fold(0.0, f32::max));
        let [before, after] = [&scene, &fitted].map(collision_triangles);
        println!(
            "{level}: {before} to {after} triangles in {} colliders, gap and overhang {worst:?}",
            fitted.def.colliders.len()
        );
        faults
            .extend(all.iter().filter(|it| it.0[0].max(it.0[1]) > 0.05).map(|it| format!("{level} {it:?}")));
        assert!(after <= before && (!level.contains("submarine") || after <= 15_000));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn a_fitted_level_keeps_its_reached_area_and_gets_no_new_leak_or_crack() {
    let mut faults = Vec::new();
    for level in levels(3) {
        let [scene, fitted] = before_and_after(level);
        let run = |scene: &Scene, start| {
            let settings = AuditSettings { start, ..AuditSettings::default() };
            audit::run(scene, &settings, Default::default(), &Progress::default()).unwrap()
        };
        let before = run(&scene, None);
        let after = run(&fitted, Some(AuditStart { at: before.start.feet + glam::Vec3::Y * 0.1 }));
        println!("{level}: {} to {} m²", before.reached_area, after.reached_area);
        if (after.reached_area / before.reached_area - 1.0).abs() > 0.03 {
            faults.push(format!("{level}: {} to {} m²", before.reached_area, after.reached_area));
        }
        let is_known = |new: &audit::Finding| {
            let near = |old: &audit::Finding| {
                old.points.iter().any(|at| new.points.iter().any(|it| it.distance(*at) < 1.0))
            };
            before.findings.iter().any(|old| old.kind == new.kind && near(old))
        };
        let holes =
            after.findings.iter().filter(|it| matches!(it.kind, FindingKind::Leak | FindingKind::Crack));
        faults.extend(
            holes.filter(|it| !is_known(it)).map(|it| format!("{level}: {} at {}", it.text, it.position)),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn each_prop_of_a_kit_is_a_few_primitives_with_its_opening_open() {
    let props = [
        ("chair", "chair", 8, None),
        ("stairs_wood", "stairs_wood", 6, None),
        ("table_medium", "table_medium", 7, Some((0.4, 0.2))),
        ("wall_archedwindow_open", "wall_archedwindow_open", 4, Some((2.0, 0.5))),
        ("wall_doorway", "wall_doorway", 3, Some((1.0, 0.7))),
    ];
    for (file, name, most, opening) in props {
        let scene = open(&corpus().join(format!("kits/kaykit_{file}.glb")));
        let id =
            scene.nodes.iter().find(|it| it.object.name == name && it.art().is_some()).unwrap().object.id;
        let fitted = fit::colliders(
            &scene,
            &[id],
            FitKind::Compound,
            &FitSettings::default(),
            &FitCache::default(),
            &Progress::default(),
        );
        let (node, pieces) = (scene.node(id).unwrap(), &fitted[0].1);
        assert_eq!(
            fit::ramp::over_stairs(node.art().unwrap(), &node.world_from_object).len(),
            usize::from(file.starts_with("stairs"))
        );
        assert!((2..=most).contains(&pieces.len()), "{name} has {}", pieces.len());
        if let Some((height, clearance)) = opening {
            for piece in pieces {
                let shape = piece.shape.solids(glam::Mat3::IDENTITY)[0].shape().unwrap();
                let middle = piece.object_from_shape().inverse().transform_point3(glam::Vec3::Y * height);
                assert!(
                    shape.distance_to_local_point(middle, true) > clearance,
                    "{name} is blocked by {piece:?}"
                );
            }
        }
    }
}
