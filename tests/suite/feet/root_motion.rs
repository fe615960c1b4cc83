//! Root motion, on a tube whose lowest bone travels.

use glam::{Vec3, vec3};
use rigyard::parts::*;

use crate::rigs::fixtures::{INSTANCE, playing, tube};
use crate::support::*;

/// "Lunge" goes 3 m in half a second and then 1 m in another, and "Still" goes nowhere.
fn lunger(clip: &str, root_motion: RootMotion) -> (tempfile::TempDir, Sketch) {
    let mut file = tube();
    let root = file.json["skins"][0]["joints"][0].as_u64().unwrap() as usize;
    let keys = [Vec3::ZERO, vec3(0.0, 0.2, 3.0), Vec3::Z * 4.0].map(<[f32; 3]>::from);
    file.clip("Lunge", (root, "translation"), "LINEAR", &[0.0, 0.5, 1.0], keys.as_flattened());
    file.clip("Still", (root, "translation"), "LINEAR", &[0.0, 1.0], &[0.0; 6]);
    let (folder, mut sketch) = file.sketch();
    sketch.animate(Animator { root_motion, ..playing(clip) });
    (folder, sketch)
}

fn root(run: &mut Run, tick: Tick) -> Vec3 {
    run.timeline.seek(tick);
    let bone = run.scene.nodes.iter().find(|node| node.is_joint).unwrap().bone.unwrap();
    run.timeline.frame().bone(bone).translation.into()
}

#[test]
fn in_place_takes_out_the_travel_and_keeps_the_height() {
    for (mode, wanted) in [(RootMotion::Shown, 3.0), (RootMotion::InPlace, 0.0)] {
        assert_close(root(&mut lunger("Lunge", mode).1.run(), 30), vec3(0.0, 0.2, wanted), 1e-4);
    }
}

#[test]
fn a_played_clip_moves_a_character_as_far_as_its_root_goes_and_the_way_that_it_faces() {
    for (mode, repeat, metres) in [
        (RootMotion::Moves, Repeat::Once, 4.0),
        (RootMotion::Moves, Repeat::Loop, 7.0),
        (RootMotion::InPlace, Repeat::Once, 0.0),
    ] {
        let (_folder, mut sketch) = lunger("Still", mode);
        sketch.floor();
        sketch.object(INSTANCE).transform.rotation = Vec3::Y * 90.0;
        sketch.object(INSTANCE).parts.push(Part::Character(Character { speed: 1.0, ..Character::default() }));
        sketch.input(
            10,
            INSTANCE,
            Input::PlayClip(PlayClip { clip: "Lunge".into(), repeat, ..PlayClip::default() }),
        );
        let mut run = sketch.run();
        assert_close(run.position(100, INSTANCE), Vec3::X * metres, 0.005);
        assert_close(root(&mut run, 100).with_y(0.0), Vec3::X * metres, 0.005);
    }
}
