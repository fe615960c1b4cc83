//! The checks that the example projects carry.

use rigyard::examples::EXAMPLES;

use super::*;
use crate::determinism::scene_of;

/// For each example, the object, field and value that spoil it, and a word of the check that then fails.
const SPOILERS: &[(&str, &str, &str, f32, &str)] = &[
    ("Playground", "Boulder", "body.linear_damping", 2.0, "boulder"),
    ("Imported physics", "Wrecking ball", "body.linear_damping", 20.0, "ball"),
    ("Character", "Hero", "character.step", 0.02, "deck"),
    ("Humanoid", "Ranger", "character.step", 0.02, "landing"),
    ("Soft bodies", "Deck", "soft_body.stretch", 20.0, "bridge"),
    ("Contraption", "Marble", "body.linear_damping", 20.0, "marble"),
    ("Walker", "Scarab", "character.speed", 0.3, "gap"),
    ("Audit", "Tester", "character.jump", 8.0, "sound"),
    ("Limbs", "Steer limb", "limb.avoidance.look_ahead", 0.04, "steering"),
    ("Vault", "Hero", "character.jump", 1.0, "findings"),
    ("Blockout", "Character", "character.speed", 1.0, "crosses"),
];

#[test]
fn every_example_has_checks_that_pass() {
    for example in EXAMPLES {
        let scene = scene_of(example);
        assert!(!scene.project.checks.is_empty(), "{} has no checks", example.title);
        for (check, verdict) in scene.project.checks.iter().zip(verdicts(&scene)) {
            assert!(verdict.passed, "{}: {}: {}", example.title, check.name, verdict.says);
        }
    }
}

#[test]
fn one_spoilt_value_fails_a_check_in_every_example() {
    for example in EXAMPLES {
        let spoiler = SPOILERS.iter().find(|(title, ..)| *title == example.title);
        let (_, object, key, value, word) =
            spoiler.unwrap_or_else(|| panic!("nothing spoils {}", example.title));
        let scene = scene_of(example);
        let object = &scene.node(id_of(&scene, object)).unwrap().object;
        let knob =
            Target::all_of(object).flat_map(|it| Knob::all_of(&scene, &it)).find(|it| it.key() == *key);
        let mut project = (*scene.project).clone();
        knob.unwrap().turn(&scene, &mut project, *value).unwrap();
        project.checks.retain(|check| check.name.contains(word));
        let verdict = &verdicts(&Scene::new(Arc::new(project), scene.models.clone()))[0];
        assert!(
            !verdict.passed && (verdict.tick.is_some() || verdict.value.is_some()),
            "{}: {verdict:?}",
            example.title
        );
    }
}
