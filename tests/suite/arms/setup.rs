//! The action that adds arms, and a game's use of them.

use glam::{Vec3, vec3};
use rigyard::analysis::problems;
use rigyard::editor::Edit;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};

use super::fixtures::*;
use crate::rigs::fixtures::INSTANCE;
use crate::support::*;

#[test]
fn adding_arms_again_replaces_their_settings_and_keeps_their_targets() {
    let mut figure = Figure::armed();
    assert_eq!(problems::in_scene(&figure.scene()), []);
    let [left, _] = figure.arms();
    figure.edit(|_| Edit::SetTransforms(vec![(left, Transform::at(vec3(0.2, 1.2, 0.4)))]));
    assert_eq!(figure.sketch.settings(left).target, LimbTarget::Origin);
    let aimed = figure.scene();
    (figure.sketch.settings(left).ease, figure.body().hips) = (3.0, 0.0);
    let again = figure.with_arms();
    assert_eq!(again.scene().def, aimed.def);
    assert_close(again.run().tip(80, left), vec3(0.2, 1.2, 0.4), 1e-3);
}

#[test]
fn a_rig_with_no_arms_says_so() {
    let scene = Figure::of(Project::of_model(SourcePath::Embedded("scarab.glb".into()))).scene();
    assert_mentions(&Addition::Arms.edit(&scene, INSTANCE).unwrap_err(), &["scarab", "arm"]);
}

#[test]
fn a_body_with_no_arm_to_help_is_a_problem() {
    let mut figure = Figure::armed();
    let arms = figure.arms();
    figure.edit(|_| Edit::Delete(arms.into()));
    assert_mentions(&problems::in_scene(&figure.scene())[0].text, &["humanoid", "helps no arm"]);
}

#[test]
fn a_model_that_is_turned_scaled_and_mirrored_reaches_alike() {
    let mut figure = Figure::plain();
    let transform =
        Transform { position: vec3(40.0, 0.0, -7.0), rotation: Vec3::Y * 130.0, scale: vec3(-3.0, 3.0, 3.0) };
    figure.sketch.object(INSTANCE).transform = transform;
    let mut figure = figure.with_arms();
    let place = figure.scene().node(INSTANCE).unwrap().world_from_object;
    let hand = figure.id("Hand.L");
    let limb = figure.scene().def.limbs.iter().find(|limb| limb.bone_objects.contains(&hand)).unwrap().object;
    let target = place.transform_point3(vec3(0.28, 0.5, 0.5));
    figure.aim(0, limb, target);
    let mut run = figure.run();
    assert_close(run.tip(130, limb), target, 3e-3);
    assert_close(
        run.joint(130, "Foot.L"),
        place.transform_point3(Figure::plain().run().joint(130, "Foot.L")),
        1e-3,
    );
    assert!(place.inverse().transform_point3(run.joint(130, "Shin.L")).z > 0.1, "the knee bent backward");
}
