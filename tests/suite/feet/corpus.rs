//! Public rigs at the default settings, from the folder that `RIGYARD_CORPUS` names.

use glam::Vec3;
use rigyard::parts::{Feet, Part};
use rigyard::project::{Project, SourcePath, from_ron};

use super::fixtures::{HERO, Stage};
use super::judge::judge;
use crate::corpus::corpus;
use crate::support::assert_near;

const HUMAN: &str = "characters/quaternius_human/AnimationLibrary_Godot_Standard.gltf";
/// In metres. The knight's sole gets 12 mm into a ramp, and a toe that a clip has under its floor slides 7 mm as it
/// rolls off an edge.
const MOST_SUNK: f32 = 0.013;
const MOST_SLIP: f32 = 0.008;

fn rig(file: &str) -> Stage {
    let mut project = Project::of_model(SourcePath::file(&corpus().join(file)));
    project.sources[0].scale = if file.ends_with("Fox.glb") { 0.01 } else { 1.0 };
    let mut stage = Stage::of(project).with_feet();
    stage.floor();
    stage
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn a_human_whose_clip_ignored_the_stairs_now_stands_on_them() {
    let mut project = from_ron(include_str!("feet_ignore_stairs.ron")).unwrap();
    project.sources[0].path = SourcePath::file(&corpus().join(HUMAN));
    let verdict = judge(&Stage::of(project).with_feet().scene(), 0..=1060);
    println!("{verdict:?}");
    assert!(verdict.plain[0].0 > 0.05 && verdict.plain[1].0 > 0.02, "{verdict:?}");
    assert!(
        verdict.sunk.0 < MOST_SUNK && verdict.slip.0 < MOST_SLIP && verdict.hips_jolt.0 < 0.003,
        "{verdict:?}"
    );
    assert!(verdict.hovering < 0.05 && verdict.planted > 0.5, "{verdict:?}");
}

/// The hips' jolt is held to a share of the plain clip's, since a sprint cannot glide as a walk does.
fn crosses_each_course(file: &str) {
    let courses: [fn(&mut Stage) -> f32; 3] =
        [|it| it.stairs(2.5), |it| it.ramps(2.5), |it| it.rubble(2.5, 0.28, 1)];
    let mut stage = rig(file);
    let level = stage.sketch.project.clone();
    for (nth, course) in courses.into_iter().enumerate() {
        stage.sketch.project = level.clone();
        let end = course(&mut stage);
        let ticks = stage.walk(end + 2.0) + 60;
        let verdict = judge(&stage.scene(), 0..=ticks);
        println!("{file}, course {nth}: {verdict:?}");
        assert!(verdict.plain[0].0 > 0.03, "course {nth}: {verdict:?}");
        assert!(verdict.sunk.0 < MOST_SUNK && verdict.slip.0 < MOST_SLIP, "course {nth}: {verdict:?}");
        assert!(verdict.hips_jolt.0 < (verdict.plain[1].0 / 3.0).max(0.003), "course {nth}: {verdict:?}");
        assert!(
            verdict.planted > 0.35 && verdict.hovering < verdict.planted * 0.3,
            "course {nth}: {verdict:?}"
        );
    }
}

macro_rules! courses {
    ($($name:ident $file:expr,)*) => {$(
        #[test]
        #[ignore = "needs RIGYARD_CORPUS"]
        fn $name() {
            crosses_each_course($file);
        }
    )*};
}

courses! {
    the_human_crosses_stairs_ramps_and_rubble HUMAN,
    the_knight_crosses_stairs_ramps_and_rubble "rigs/kaykit_knight.glb",
    the_mannequin_crosses_stairs_ramps_and_rubble "rigs/gdquest_mannequiny.glb",
    the_horse_crosses_stairs_ramps_and_rubble "characters/mesh2motion_horse.glb",
    the_fox_crosses_stairs_ramps_and_rubble "rigs/Fox.glb",
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn a_long_body_pitches_with_a_ramp() {
    for file in ["characters/mesh2motion_horse.glb", "rigs/Fox.glb"] {
        let mut stage = rig(file);
        stage.ramps(1.5);
        let ticks = stage.walk(3.0) + 120;
        let (mut run, slope) = (stage.run(), 1.02_f32 / 3.0);
        let rig = stage.sketch.object(HERO).parts.iter().find_map(Part::rig).unwrap();
        let hips = run.scene.node(rig.hips.unwrap()).unwrap().bone.unwrap();
        let mut level = Stage::of(stage.sketch.project.clone());
        level.sketch.project.objects.retain(|it| it.name != "Feet");
        let mut plain = level.run();
        let [placed, plain] = [&mut run, &mut plain].map(|it| {
            it.timeline.seek(ticks);
            it.timeline.frame().bone(hips)
        });
        let front = (placed * plain.inverse()).transform_vector3(Vec3::Z);
        assert_near(front.y / front.z, slope * Feet::default().tilt, 0.08);
    }
}
