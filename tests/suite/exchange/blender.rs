//! Exports in Blender itself, through tests/blender.py.

use std::collections::HashMap;
use std::process::Command;

use rigyard::examples::EXAMPLES;
use rigyard::parts::field::{Section, Slot};
use rigyard::project::{ClipSettings, ClipTravel};

use super::clips::{Clip, bones_of_run, dressed, over};
use super::*;
use crate::cli::Outcome;
use crate::determinism::scene_of;

const MOVE: Vec3 = Vec3::new(0.25, 1.5, -0.5);

fn in_blender(jobs: &[Value]) {
    let python = Path::new(env!("CARGO_TARGET_TMPDIR")).join("blender/bin/python");
    assert!(python.exists(), "{} is missing; .ci/run installs it", python.display());
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, json!(jobs).to_string()).unwrap();
    let outcome = Outcome::of(Command::new(python).arg(repository("tests/blender.py")).arg(list.path()));
    assert_eq!(outcome.status, 0, "{}", outcome.errors);
}

/// Each object that has parts: those as text, with places in the world for ids and without the numbering of
/// clips; its place; and the triangles of its mesh.
fn contents(scene: &Scene, shift: impl Fn(ObjectId) -> Vec3) -> Vec<(String, Vec3, usize)> {
    let describe = |node: &rigyard::sim::SceneNode| {
        let (mut parts, mut named) = (node.object.parts.clone(), Vec::new());
        for part in &mut parts {
            part.fields(&mut |_, slot| match slot {
                Slot::Object(Some(id)) => named.push(plain(scene.name(std::mem::replace(id, ObjectId(0))))),
                Slot::Clip(name) => {
                    let clip = scene.model_of(node.object.id).and_then(|model| model.clip(&name.0));
                    *name = clip.map_or("(none)", |it| it.name.split(" (").next().unwrap()).into();
                }
                _ => {}
            });
        }
        let place = Vec3::from(node.world_from_object.translation) + shift(node.object.id);
        let text = format!("{} {} {parts:?} {named:?}", plain(&node.object.name), node.visible);
        (text, place, node.render_mesh.as_ref().map_or(0, |it| it.whole.welded().triangles.len()))
    };
    scene.nodes.iter().filter(|node| !node.object.parts.is_empty()).map(describe).collect()
}

/// Without the number that Blender gives to the second of a name.
fn plain(name: &str) -> String {
    name.rsplit_once('.')
        .filter(|(_, number)| number.len() == 3 && number.parse::<u16>().is_ok())
        .map_or(name, |it| it.0)
        .to_owned()
}

#[test]
#[ignore = "needs Blender's bpy"]
fn every_example_comes_back_from_blender_with_all_its_parts_and_a_node_moved() {
    let (_source, hidden) = super::other_tools::hidden_cube();
    let others = [("Hidden cube", hidden.scene()), ("Dressed", dressed().scene())];
    let scenes = EXAMPLES.iter().map(|example| (example.title, scene_of(example))).chain(others);
    let (mut jobs, mut cases) = (Vec::new(), Vec::new());
    for (title, scene) in scenes {
        let is_alone = |name: &str| scene.nodes.iter().filter(|it| it.object.name == name).count() == 1;
        let mut movable = scene
            .nodes
            .iter()
            .filter(|it| !it.colliders.is_empty() && it.bone.is_none() && is_alone(&it.object.name));
        let moved = movable.next_back().unwrap().object.clone();
        let exported = Exported::by("ours.glb", |path| gltf::export(&scene, Profile::Khr, path).unwrap());
        let out = exported.path.with_file_name("blender.glb");
        jobs.push(json!({"move": {"file": exported.path, "node": moved.name, "by": MOVE, "out": out}}));
        cases.push((title, scene, moved.id, out, exported));
    }
    in_blender(&jobs);
    for (title, scene, moved, out, _) in &cases {
        let again = open(out);
        assert_eq!(warnings(&again), warnings(scene), "{title}");
        let shift = |id| if scene.lineage(id).any(|it| it.object.id == *moved) { MOVE } else { Vec3::ZERO };
        let mut found = contents(&again, |_| Vec3::ZERO);
        for (text, place, triangles) in contents(scene, shift) {
            let at =
                found.iter().position(|it| it.0 == text && it.1.distance(place) < 0.001 && it.2 == triangles);
            let like = || Vec::from_iter(found.iter().filter(|it| it.0[..8] == text[..8]));
            found.swap_remove(at.unwrap_or_else(|| {
                panic!("{title}: {text} at {place} with {triangles} is not among {:#?}", like())
            }));
        }
        assert_eq!(found, [], "{title}");
        assert_eq!(
            (&again.project.takes, &again.project.checks),
            (&scene.project.takes, &scene.project.checks),
            "{title}"
        );
        let counts = |it: &Scene| {
            let def = &it.def;
            [
                def.bodies.len(),
                def.colliders.len(),
                def.joints.len(),
                def.limbs.len(),
                def.walkers.len(),
                def.feet.len(),
                def.springs.len(),
            ]
        };
        assert_eq!(counts(&again), counts(scene), "{title}");
        assert!(again.def.soft_bodies.iter().all(|it| it.soft_mesh.cooked().is_ok()), "{title}");
    }
}

#[test]
#[ignore = "needs Blender's bpy"]
fn blender_plays_a_clip_on_the_original_rig_within_a_millimetre_of_the_run() {
    let (mut jobs, mut cases) = (Vec::new(), Vec::new());
    let runs = [
        ("humanoid", dressed().scene(), ClipTravel::RootMotion),
        ("humanoid", scene_of(example("Humanoid")), ClipTravel::InPlace),
        ("scarab", scene_of(example("Walker")), ClipTravel::RootMotion),
    ];
    for (model, scene, travel) in runs {
        let settings = ClipSettings { travel, ..over(&scene, 30, 210) };
        let clip = Clip::of(&scene, &settings).exported;
        let (times, bones): (Vec<_>, Vec<_>) = bones_of_run(scene, &settings, 1).into_iter().unzip();
        let (rig, out) = (repository(&format!("assets/{model}.glb")), clip.path.with_file_name("bones.json"));
        jobs.push(json!({"play": {"rig": rig, "clip": clip.path, "times": times, "out": out}}));
        cases.push((model, bones, out, clip));
    }
    in_blender(&jobs);
    for (model, ran, out, _) in &cases {
        let played: Vec<HashMap<String, Vec3>> =
            serde_json::from_slice(&std::fs::read(out).unwrap()).unwrap();
        let gaps = ran
            .iter()
            .zip(&played)
            .flat_map(|(ran, played)| ran.iter().map(|(bone, at)| played[bone].distance(*at)));
        let (count, worst) = (gaps.clone().count(), gaps.fold(0.0, f32::max));
        println!("{model}: {count} places, the worst {:.3} mm out", worst * 1e3);
        assert!(count > 181 * 15 && worst < 0.001, "{model} is {worst} m out");
    }
}
