//! Public rigs, from the folder that `RIGYARD_CORPUS` names, and the faults that were found on one of them.

use glam::{Vec3, vec3};
use rigyard::analysis::problems;
use rigyard::parts::*;

use rigyard::project::{Project, SourcePath};

use super::fixtures::*;
use super::giving_way::assert_passes_door;
use super::judge::{Skin, some};
use crate::corpus::corpus;
use crate::rigs::fixtures::{INSTANCE, playing};
use crate::support::*;

const QUATERNIUS: &str = "characters/quaternius_human/AnimationLibrary_Godot_Standard.gltf";
const LIMB: ObjectId = ObjectId(2);

fn fault(name: &str) -> Run {
    Run::of(open(&corpus().join("../faults/rigs").join(name).with_extension("ron")))
}

fn armed(file: &str, clip: Option<&str>) -> Figure {
    let mut figure = Figure::of(Project::of_model(SourcePath::file(&corpus().join(file))));
    clip.inspect(|clip| figure.sketch.animate(playing(clip)));
    // The knight holds all his swords at once, and their hilts lock his arm.
    figure.edit(|scene| {
        let swords = scene.nodes.iter().filter(|node| node.object.name.contains("2H_Sword"));
        rigyard::editor::Edit::Delete(swords.map(|node| node.object.id).collect())
    });
    figure.with_arms()
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn hand_through_panel() {
    let mut run = fault("hand_through_panel");
    let skin = Skin::of(&run, INSTANCE);
    let arm = skin.under(&run, id_of(&run.scene, "DEF-upper_arm.L"));
    let shelf = ["Shelf low", "Shelf top", "Back"].map(|name| id_of(&run.scene, name));
    assert_out(skin.depth_in(&mut run, (0..60).chain((60..360).step_by(5)), &arm, &shelf));
    assert_calm(&mut run, LIMB, 90..=360);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn arm_through_torso() {
    let mut run = fault("arm_through_torso");
    let skin = Skin::of(&run, INSTANCE);
    let torso =
        ["DEF-hips", "DEF-spine.001", "DEF-spine.002", "DEF-spine.003"].map(|it| id_of(&run.scene, it));
    let (torso, forearm) =
        (skin.on(&run, &torso), some(&skin.under(&run, id_of(&run.scene, "DEF-forearm.L")), 300));
    assert_out(skin.depth_under(&mut run, (0..30).step_by(2).chain((30..300).step_by(15)), &forearm, &torso));
    assert_calm(&mut run, LIMB, 90..=300);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn blocked_arm_twitches_elbow_jumps_and_torso_lurches() {
    for name in ["blocked_arm_twitches", "elbow_jumps", "torso_lurches"] {
        let mut run = fault(name);
        assert_calm(&mut run, LIMB, 75..=450);
        let ((skin, moved), pillar) = (limb_skin(&run), id_of(&run.scene, "Pillar"));
        assert_out(skin.depth_in(&mut run, (0..450).step_by(3), &moved, &[pillar]));
    }
}

/// Both hands get to points beyond the arms' own reach while the feet stay, are calm there, and go back.
fn assert_reaches(file: &str, clip: Option<&str>, beyond: f32) {
    let mut figure = armed(file, clip);
    let (mut still, arms) = (figure.run(), figure.arms());
    assert_eq!(problems::in_scene(&still.scene), [], "{file}");
    let roots = arms.map(|arm| still.links(0, arm)[0].segment.a);
    let left = (roots[0] - roots[1]).with_y(0.0).normalize();
    let reach = still.scene.def.limbs[0].chain.reach();
    let way = |side: f32| (left.cross(Vec3::Y) + left * side * 0.55 - Vec3::Y * 0.3).normalize();
    let targets = [0, 1].map(|arm| roots[arm] + way(1.0 - 2.0 * arm as f32) * reach * beyond);
    for (arm, target) in arms.into_iter().zip(targets) {
        figure.aim(0, arm, target);
        figure.sketch.input(200, arm, Input::Release);
    }
    let mut run = figure.run();
    let skin = Skin::of(&run, INSTANCE);
    let all = some(&skin.all(), 2000);
    let (before, after) = (skin.posed(&mut still, 200, &all), skin.posed(&mut run, 200, &all));
    let lowest = before.iter().map(|it| it.y).fold(f32::MAX, f32::min);
    for (before, after) in before.iter().zip(&after).filter(|(it, _)| it.y < lowest + reach * 0.03) {
        assert!(before.distance(*after) < reach * 0.025, "{file}: a sole went from {before} to {after}");
    }
    for (arm, target) in arms.into_iter().zip(targets) {
        let report = run.limb(200, arm);
        let miss = run.tip(200, arm).distance(target);
        assert!(miss < reach * 5e-3, "{file}: {:?} by {:?}, {miss} m off", report.status, report.blocker);
    }
    assert_calm(&mut run, arms[0], 140..=200);
    for arm in arms {
        let off = run.tip(360, arm).distance(still.tip(360, arm));
        assert!(off < reach * 0.05, "{file}: a hand came back {off} m from where it would have been");
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn animated_humanoids_reach_with_both_hands() {
    assert_reaches(QUATERNIUS, Some("Idle_Loop"), 1.2);
    assert_reaches("rigs/gdquest_mannequiny.glb", Some("idle_root.001"), 1.2);
    assert_reaches("rigs/kaykit_knight.glb", Some("Idle"), 1.1);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn humanoids_at_rest_reach_with_both_hands() {
    for file in ["mesh2motion_human_male.glb", "rigify_human.glb", "rigify_human_def.glb"] {
        assert_reaches(&format!("characters/{file}"), None, 1.2);
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn an_arm_of_one_bone_points_at_its_target() {
    let mut figure = armed("rigs/kenney_soldier/character-soldier.glb", None);
    let [left, _] = figure.arms();
    let target = figure.run().links(0, left)[0].segment.a + vec3(1.0, 0.0, 2.0);
    figure.aim(0, left, target);
    let arm = figure.run().links(120, left)[0].segment;
    assert!((arm.b - arm.a).angle_between(target - arm.a) < 0.02);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn public_walks_and_runs_pass_a_narrow_door() {
    assert_passes_door(armed(QUATERNIUS, None), ("Walk_Loop", 1.0), 0.6, 2.5);
    assert_passes_door(armed("rigs/gdquest_mannequiny.glb", None), ("run_root.001", 3.5), 0.44, 2.5);
}
