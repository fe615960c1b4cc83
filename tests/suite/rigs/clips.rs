//! Clips and animators, against values worked out by hand.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use serde_json::json;

use super::fixtures::*;
use crate::gltf_files::GltfSketch;
use crate::support::*;

/// Where a track takes the point (1, 0, 0) of its node, at each of some ticks.
fn sampled<const N: usize>(
    path: &str,
    interpolation: &str,
    times: &[f32],
    values: &[f32],
    ticks: [Tick; N],
) -> [Vec3; N] {
    let mut file = triangle();
    file.clip("Clip", (0, path), interpolation, times, values);
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(Animator { repeat: Repeat::Once, ..playing("Clip") });
    let mut run = sketch.run();
    ticks.map(|tick| run.bone(tick, "Thing").transform_point3(Vec3::X))
}

fn heights(heights: &[f32]) -> Vec<f32> {
    heights.iter().flat_map(|&height| [0.0, height, 0.0]).collect()
}

#[track_caller]
fn assert_all_near<const N: usize>(actual: [f32; N], expected: [f32; N]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{actual:?} is not {expected:?}");
}

fn degrees(point: Vec3) -> f32 {
    point.y.atan2(point.x).to_degrees()
}

#[test]
fn a_step_track_holds_each_key_until_the_next() {
    let at = sampled(
        "translation",
        "STEP",
        &[0.5, 1.0, 3.0],
        &heights(&[2.0, 4.0, -4.0]),
        [0, 59, 60, 179, 180, 500],
    );
    assert_all_near(at.map(|point| point.y), [2.0, 2.0, 4.0, 4.0, -4.0, -4.0]);
}

#[test]
fn a_linear_track_goes_straight_between_uneven_keys_and_holds_beyond_them() {
    let at =
        sampled("translation", "LINEAR", &[0.5, 1.0, 3.0], &heights(&[2.0, 4.0, -4.0]), [0, 45, 60, 90, 500]);
    assert_all_near(at.map(|point| point.y), [2.0, 3.0, 4.0, 2.0, -4.0]);
    let scaled = sampled("scale", "LINEAR", &[0.0, 1.0], &[1.0, 1.0, 1.0, 5.0, 1.0, 1.0], [15]);
    assert_close(scaled[0], Vec3::X * 2.0, 1e-5);
}

#[test]
fn a_linear_rotation_turns_steadily_and_the_short_way() {
    for sign in [1.0, -1.0] {
        let keys = [about_z(0.0), about_z(160.0).map(|x| x * sign)];
        let at = sampled("rotation", "LINEAR", &[0.0, 1.0], keys.as_flattened(), [15, 30, 60]);
        assert_all_near(at.map(degrees), [40.0, 80.0, 160.0]);
    }
}

#[test]
fn a_cubic_track_scales_its_tangents_by_the_time_between_keys() {
    // From 1 with slope 3 to 5 with slope -2, over 2 s. The outer tangents play no part.
    let keys = heights(&[99.0, 1.0, 3.0, -2.0, 5.0, 99.0]);
    let at = sampled("translation", "CUBICSPLINE", &[0.0, 2.0], &keys, [0, 30, 60, 120]);
    // A quarter of the way, the four weights are 27/32, 9/64, 5/32 and -3/64.
    assert_all_near(at.map(|point| point.y), [1.0, 2.65625, 4.25, 5.0]);
}

#[test]
fn a_cubic_rotation_is_brought_back_to_unit_length() {
    let keys = [[0.0; 4], about_z(0.0), [0.0; 4], [0.0; 4], about_z(180.0), [0.0; 4]];
    let [early, middle] = sampled("rotation", "CUBICSPLINE", &[0.0, 1.0], keys.as_flattened(), [15, 30]);
    // Twice the angle whose tangent is 5/27.
    assert_near(degrees(early), 20.983, 1e-2);
    assert_close(middle, Vec3::Y, 1e-5);
}

/// Its height is its time, up to 2.
fn rising() -> GltfSketch {
    let mut file = triangle();
    file.clip("Rise", (0, "translation"), "LINEAR", &[0.0, 2.0], &heights(&[0.0, 2.0]));
    file
}

#[test]
fn an_animator_starts_paces_and_repeats_its_clip_as_told() {
    let (_folder, mut sketch) = rising().sketch();
    for (speed, start, repeat, expected) in [
        (1.0, 0.0, Repeat::Loop, [0.0, 1.0, 0.5]),
        (1.0, 0.0, Repeat::Once, [0.0, 1.0, 2.0]),
        (1.0, 0.0, Repeat::BackAndForth, [0.0, 1.0, 1.5]),
        (0.5, 1.0, Repeat::Loop, [1.0, 1.5, 0.25]),
        (-1.0, 0.25, Repeat::Loop, [0.25, 1.25, 1.75]),
        (-1.0, 0.0, Repeat::Once, [2.0, 1.0, 0.0]),
    ] {
        sketch.animate(Animator { speed, start, repeat, ..Animator::default() });
        let mut run = sketch.run();
        assert_all_near([0, 60, 150].map(|tick| run.joint(tick, "Thing").y), expected);
    }
}

#[test]
fn a_clip_keeps_the_axis_that_its_node_is_mirrored_on() {
    let mut file = triangle();
    file.json["nodes"][0]["scale"] = json!([1, -1, 1]);
    file.clip("Turn", (0, "rotation"), "STEP", &[0.0], &about_z(90.0));
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Turn"));
    assert_close(
        sketch.run().bone(0, "Thing").transform_point3(vec3(1.0, 2.0, 0.0)),
        vec3(2.0, 1.0, 0.0),
        1e-5,
    );
}

#[test]
fn a_clip_that_flings_a_node_past_all_numbers_leaves_the_run_finite() {
    let mut file = triangle();
    file.clip("Fling", (0, "translation"), "LINEAR", &[0.0, 1.0], &heights(&[-3e38, 3e38]));
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Fling"));
    let mut run = sketch.run();
    let thing = sketch.id("Thing");
    assert!((0..70).all(|tick| run.bone(tick, "Thing").is_finite() && run.position(tick, thing).is_finite()));
}

#[test]
fn every_clip_has_a_name_of_its_own() {
    let mut file = rising();
    for name in ["Rise", " "] {
        file.clip(name, (0, "translation"), "STEP", &[0.25], &[0.0; 3]);
    }
    let model = file.model().unwrap();
    let clips: Vec<_> = model.clips.iter().map(|clip| (&*clip.name, clip.duration)).collect();
    assert_eq!(clips, [("Rise", 2.0), ("Rise (2)", 0.25), ("Clip 3", 0.25)]);
}

#[test]
fn a_damaged_clip_is_left_out_with_a_warning_and_the_others_stay() {
    let left_out = |damage: &dyn Fn(&mut GltfSketch), words: &str| {
        let mut file = rising();
        file.clip("Bad", (0, "translation"), "LINEAR", &[0.0, 1.0], &[0.0; 6]);
        damage(&mut file);
        let model = file.model().unwrap();
        assert_eq!(model.clips.len(), 1);
        assert_mentions(&model.warnings.concat(), &["\"Bad\"", words]);
    };
    let input = |times: &'static [f32]| {
        move |file: &mut GltfSketch| {
            file.json["animations"][1]["samplers"][0]["input"] = file.floats("SCALAR", times).into()
        }
    };
    left_out(&input(&[1.0, 0.0]), "go backward");
    left_out(&input(&[0.0, f32::INFINITY]), "not finite");
    left_out(&input(&[0.0, 1.0, 2.0]), "6 numbers where its keys need 9");
    left_out(&input(&[]), "empty");
    for (pointer, value, words) in [
        ("/samplers/0/interpolation", json!("CUBICSPLINE"), "need 18"),
        ("/samplers/0/interpolation", json!("WOBBLY"), "unknown interpolation"),
        ("/samplers/0/output", json!(99), "accessor 99"),
        ("/channels/0/sampler", json!(5), "sampler 5"),
        ("/channels/0/target/node", json!(7), "node 7"),
        ("/channels/0/target/path", json!("rotation"), "4 are needed"),
    ] {
        left_out(&|file| *file.json["animations"][1].pointer_mut(pointer).unwrap() = value.clone(), words);
    }
}

#[test]
fn a_channel_for_something_other_than_a_node_is_passed_over() {
    let mut file = rising();
    let channels = file.json["animations"][0]["channels"].as_array_mut().unwrap();
    channels.push(json!({"sampler": 0, "target": {"path": "pointer"}}));
    assert_eq!(file.model().unwrap().clips[0].tracks().len(), 1);
}

#[test]
fn a_clip_that_a_new_export_lost_is_a_problem_and_plays_again_when_it_is_back() {
    let mut file = rising();
    let (folder, mut sketch) = file.sketch();
    sketch.animate(playing("Rise"));
    sketch.assert_no_problem();
    file.json["animations"][0]["name"] = json!("Ascend");
    std::fs::write(folder.path().join("level.glb"), file.glb()).unwrap();
    sketch.assert_problem(&["\"Rise\"", "no longer in its file"]);
    assert!(!sketch.scene().def.moves());
    std::fs::write(folder.path().join("level.glb"), rising().glb()).unwrap();
    assert_near(sketch.run().joint(60, "Thing").y, 1.0, 1e-5);
}

#[test]
fn an_animator_that_can_move_nothing_is_a_problem() {
    let (_folder, mut sketch) = triangle().sketch();
    sketch.animate(Animator::default());
    sketch.assert_problem(&["has no clips"]);
    sketch.give("Thing", Part::Animator(Animator::default()));
    sketch.assert_problem(&["\"Thing\"", "top object of a model"]);

    let (_folder, mut sketch) = rising().sketch();
    sketch.animate(Animator { pace: Some(Pace::default()), ..Animator::default() });
    sketch.assert_problem(&["no character or body carries it"]);
    sketch.give("Thing", Part::Body(Body::Static));
    sketch.assert_problem(&["does not move \"Thing\""]);
}
