//! Making a limb, and each way in which one can be wrong.

use glam::{Vec3, vec3};
use rigyard::analysis::limbs::new_limb;
use rigyard::editor::Edit;
use rigyard::parts::*;
use serde_json::json;

use super::fixtures::*;
use super::limbs::{ARRIVED, BENT};
use crate::support::*;

fn working() -> (Sketch, Vec<ObjectId>, ObjectId) {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &BENT);
    let limb = sketch.limb("Arm", &chain, Vec3::X);
    sketch.assert_no_problem();
    (sketch, chain, limb)
}

/// The limb has this problem and is left out, and the rest runs.
#[track_caller]
fn assert_fault(sketch: &Sketch, words: &[&str]) {
    sketch.assert_problem(words);
    let mut run = sketch.run();
    run.timeline.seek(3);
    assert_eq!(run.timeline.frame().limbs.values().count(), 0);
}

#[test]
fn a_new_limb_starts_at_its_tip_with_a_pole_on_the_side_of_its_bend() {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &BENT);
    sketch.object(chain[0]).transform.position = Vec3::Z * 5.0;
    let scene = sketch.scene();
    let object = new_limb(&scene, chain[0], chain[2]).unwrap();
    assert_eq!(new_limb(&scene, chain[2], chain[0]).as_ref(), Ok(&object));
    assert_close(object.transform.position, vec3(1.6, 0.0, 5.0), 1e-5);
    let limb = object.limb().unwrap();
    assert_eq!((limb.root, limb.tip, limb.tip_offset), (Some(chain[0]), Some(chain[2]), Vec3::ZERO));
    assert_near(limb.radius, 0.08, 1e-4);
    assert_close(limb.pole.as_ref().unwrap().at, vec3(0.8, 2.0, 0.0), 1e-3);

    sketch.project.objects.push(object.into());
    assert_close(sketch.run().joint(60, "Joint 1"), vec3(0.8, 0.6, 5.0), 1e-3);
}

#[test]
fn a_new_limb_takes_its_thickness_and_its_end_from_the_skin() {
    let (_folder, mut sketch) = tube().sketch();
    sketch.project.sources[0].scale = 0.1;
    let limb = sketch.new_limb("Bone 2", "Bone 0");
    assert_close(sketch.object(limb).transform.position, Vec3::Y * 0.29, 2e-3);
    let settings = sketch.settings(limb);
    // The tube's flat sides are up to 3.4% nearer than its corners.
    assert_near(settings.radius, 0.01, 4e-4);
    assert_close(settings.tip_offset, Vec3::Y * 0.09, 2e-3);
    assert_eq!(settings.pole, None, "a straight chain has no side");
}

#[test]
fn a_new_limb_on_a_playing_clip_starts_where_the_clip_has_its_bones() {
    let mut file = tube();
    file.clip("Bend", (2, "rotation"), "STEP", &[0.0], &about_z(90.0));
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Bend"));
    let limb = sketch.new_limb("Bone 0", "Bone 2");
    assert_close(sketch.object(limb).transform.position, vec3(-1.9, 1.0, 0.0), 0.02);
    assert_close(sketch.run().joint(60, "Bone 1"), Vec3::Y, 0.02);
}

#[test]
fn no_limb_is_made_of_bones_that_are_no_chain() {
    let (mut sketch, chain, _) = working();
    let stray = sketch.add("Stray", Vec3::Y, []);
    let refusal = |a, b| new_limb(&sketch.scene(), a, b).unwrap_err();
    assert_mentions(&refusal(chain[0], stray), &["\"Stray\" is not under", "\"Joint 0\""]);
    assert_mentions(&refusal(stray, stray), &["\"Stray\" has no length"]);
    assert_mentions(&refusal(chain[0], ObjectId(99)), &["no longer in the scene"]);
}

#[test]
fn a_tip_that_is_not_under_its_root_is_a_problem() {
    let (mut sketch, chain, limb) = working();
    sketch.edit(Edit::Reparent { objects: vec![chain[2]], parent: None });
    assert_fault(&sketch, &["\"Arm\"", "the tip \"Joint 2\" is not under the root \"Joint 0\""]);
    sketch.edit(Edit::Reparent { objects: vec![chain[2]], parent: Some(chain[1]) });
    assert_close(sketch.run().tip(90, limb), Vec3::X, ARRIVED);
}

#[test]
fn a_bone_of_no_length_is_a_problem() {
    let (mut sketch, chain, _) = working();
    sketch.object(chain[2]).transform.position = Vec3::ZERO;
    assert_fault(&sketch, &["\"Joint 1\" has no length"]);
    sketch.object(chain[0]).transform.scale = Vec3::ZERO;
    assert_fault(&sketch, &["\"Joint 0\" has no length"]);
}

#[test]
fn limits_that_exclude_the_rest_pose_are_a_problem() {
    let limits = Some(AngleLimits { min: 10.0, max: 50.0 });
    for (joint, word) in [
        (BoneJoint::Hinge(BoneHinge { limits: limits.clone(), ..BoneHinge::default() }), "hinge"),
        (BoneJoint::Ball(BoneBall { twist: limits, ..BoneBall::default() }), "twist"),
    ] {
        let (mut sketch, ..) = working();
        sketch.give("Joint 1", Part::Bone(Bone { joint, ..Bone::default() }));
        assert_fault(&sketch, &["\"Joint 1\"", word, "exclude its rest pose"]);
    }
}

#[test]
fn a_bone_that_a_new_export_renamed_is_a_problem_and_the_limb_is_kept() {
    let mut file = tube();
    let (folder, mut sketch) = file.sketch();
    let limb = sketch.new_limb("Bone 0", "Bone 2");
    sketch.assert_no_problem();
    let export = |file: &crate::gltf_files::GltfSketch| {
        std::fs::write(folder.path().join("level.glb"), file.glb()).unwrap()
    };

    file.json["nodes"][2]["name"] = json!("Forearm");
    export(&file);
    assert_eq!(sketch.scene().def.limbs.len(), 1, "a bone in the middle may be called anything");
    file.json["nodes"][3]["name"] = json!("Hand");
    export(&file);
    assert_fault(&sketch, &["the bone \"Bone 2\" is no longer in its file"]);

    sketch.edit(Edit::SetTransforms(vec![(limb, Transform::at(Vec3::ONE))]));
    export(&tube());
    sketch.assert_no_problem();
    assert_close(sketch.run().tip(120, limb), Vec3::ONE, ARRIVED);
}

#[test]
fn a_limb_with_a_bone_deleted_too_many_or_dynamic_is_a_problem() {
    let (mut sketch, chain, _) = working();
    sketch.edit(Edit::Delete(vec![chain[2]]));
    assert_fault(&sketch, &["needs a root bone and a tip bone"]);

    let (mut sketch, ..) = working();
    sketch.give("Joint 1", dynamic(weighing(1.0)));
    assert_fault(&sketch, &["\"Joint 1\" has a body"]);

    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &(0..40).map(|joint| Vec3::X * joint as f32).collect::<Vec<_>>());
    sketch.limb("Snake", &chain, Vec3::ZERO);
    assert_fault(&sketch, &["40 bones"]);
}

#[test]
fn a_limb_that_works_against_itself_is_warned_of_and_stays_finite() {
    let warned = |spoil: fn(&mut Sketch, &[ObjectId], ObjectId), words: &str| {
        let (mut sketch, chain, limb) = working();
        spoil(&mut sketch, &chain, limb);
        sketch.assert_problem(&[words]);
        assert!(sketch.run().tip(30, limb).is_finite());
    };
    fn following(limb: ObjectId) -> Part {
        Part::Bone(Bone { follows: Some(limb), ..Bone::default() })
    }
    warned(|sketch, chain, limb| sketch.object(limb).parent = Some(chain[2]), "chase it");
    warned(
        |sketch, _, limb| sketch.settings(limb).target = LimbTarget::Object(TargetObject::default()),
        "no object to follow",
    );
    warned(|sketch, chain, _| _ = sketch.limb("Rival", &chain[1..], Vec3::Y), "both turn \"Joint 1\"");
    warned(|sketch, _, limb| sketch.give("Joint 0", following(limb)), "in that chain");
    warned(|sketch, chain, _| sketch.give("Joint 0", following(chain[1])), "has no limb");
}
