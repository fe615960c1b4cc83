//! The example projects of release 0.1 and an export of one, frozen in `tests/formats/release-0.1`.

use rigyard::analysis::summary::Summary;
use rigyard::sim::Scene;

use crate::problems::problems_of;
use crate::support::*;

/// Each file, with its numbers of nodes, parts, takes, checks, bodies and triangles.
const FILES: &[(&str, [usize; 6])] = &[
    ("projects/audit.ron", [39, 37, 0, 2, 2, 550]),
    ("projects/character.ron", [33, 30, 1, 3, 4, 2126]),
    ("projects/colliders.ron", [53, 110, 0, 3, 30, 108]),
    ("projects/imported.ron", [16, 20, 0, 1, 7, 1186]),
    ("projects/limb.ron", [49, 31, 0, 3, 0, 20628]),
    ("projects/playground.ron", [74, 78, 0, 3, 15, 18346]),
    ("projects/soft_bodies.ron", [36, 35, 0, 5, 3, 3306]),
    ("projects/walker.ron", [50, 47, 0, 4, 2, 14806]),
    ("character-export.glb", [34, 30, 1, 3, 4, 2126]),
];

fn released(file: &str) -> Scene {
    let scene = open(&repository("tests/formats/release-0.1").join(file));
    scene.require_sources().unwrap();
    scene
}

#[test]
fn each_opens_whole_and_starts_without_a_problem() {
    for &(file, counts) in FILES {
        let mut run = Run::of(released(file));
        let (nodes, project, summary) = (&run.scene.nodes, &run.scene.project, Summary::of(&run.scene));
        let parts = nodes.iter().map(|node| node.object.parts.len()).sum();
        let found = [
            nodes.len(),
            parts,
            project.takes.len(),
            project.checks.len(),
            summary.bodies,
            summary.triangles,
        ];
        assert_eq!(found, counts, "{file}");
        assert_eq!(problems_of(&mut run, 60), [], "{file}");
    }
}

#[test]
fn the_checks_that_each_carries_still_hold() {
    for (file, _) in FILES {
        let scene = released(file);
        assert!(!scene.project.checks.is_empty(), "{file}");
        for (check, verdict) in scene.project.checks.iter().zip(crate::tuning::verdicts(&scene)) {
            assert!(verdict.passed, "{file}: {}: {}", check.name, verdict.says);
        }
    }
}

/// A rename across the repository, or a change to an example, must not reach the frozen files.
#[test]
fn nothing_that_is_frozen_has_been_edited() {
    let models = ["arm", "crate", "quarry", "scarab", "yard"].map(|name| format!("assets/{name}.glb"));
    let others = ["library.ron", "../../suite/released_library.rs"];
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for file in FILES.iter().map(|(file, _)| *file).chain(models.iter().map(String::as_str)).chain(others) {
        let mut bytes = std::fs::read(repository("tests/formats/release-0.1").join(file)).unwrap();
        // Git may check text out with other line ends.
        bytes.retain(|&byte| byte != b'\r');
        hash.update(&bytes);
    }
    assert_eq!(hash.digest(), 16_455_917_169_989_823_770, "restore the frozen files from Git");
}
