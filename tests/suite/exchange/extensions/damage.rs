//! Physics and extras with junk in them.

use proptest::prelude::*;
use rigyard::project::Project;

use super::*;

fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    found.push(path.clone());
    value
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, field)| leaves(field, format!("{path}/{key}"), found));
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(at, item)| leaves(item, format!("{path}/{at}"), found));
}

#[test]
fn no_damage_to_physics_or_extras_gives_a_panic_or_a_project_that_cannot_be_saved() {
    let scene = crate::exchange::round_trips::mechanisms().scene();
    let files = PROFILES
        .into_iter()
        .flat_map(|profile| [Exported::of(&scene, profile), Exported::of(&scene, profile).stripped()]);
    let junk = [
        json!(null),
        json!(-1),
        json!(0),
        json!(3),
        json!(1e30),
        json!(-1e39),
        json!("x"),
        json!([]),
        json!({}),
        json!([0, 0, 0]),
    ];
    for file in files {
        let (mut whole, mut places) = (file.json(), Vec::new());
        // As values, which they may be too, so that the junk gets inside them.
        for list in ["nodes", "scenes"] {
            for text in whole[list]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .filter_map(|it| it.pointer_mut("/extras/rigyard"))
            {
                *text = serde_json::from_str(text.as_str().unwrap()).unwrap();
            }
        }
        ["nodes", "extensions", "scenes"]
            .into_iter()
            .for_each(|key| leaves(&whole[key], format!("/{key}"), &mut places));
        places.retain(|place| place.contains("extensions") || place.contains("extras"));
        let opened = std::cell::Cell::new(0);
        proptest!(seeded(60), |(changes in prop::collection::vec((0..places.len(), 0..junk.len()), 1..6))| {
            let mut json = whole.clone();
            for (place, value) in changes {
                json.pointer_mut(&places[place]).into_iter().for_each(|it| *it = junk[value].clone());
            }
            std::fs::write(&file.path, json.to_string()).unwrap();
            let Ok((project, models, _)) = rigyard::sim::open(&file.path) else { return Ok(()) };
            opened.set(opened.get() + 1);
            let scene = Scene::new(project.into(), models);
            // With every node as an object, so that its parts are checked too.
            let objects = scene.nodes.iter().map(|node| node.object.clone()).collect();
            prop_assert_eq!(Project { objects, overrides: Vec::new(), ..(*scene.project).clone() }.validate(), Ok(()));
            Run::of(scene).timeline.seek(1);
        });
        assert!(opened.get() > 30, "only {} damaged files opened, and so were checked", opened.get());
    }
}
