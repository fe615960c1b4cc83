//! Limbs on bones: scale, clips, followers, targets and previews.

use glam::{Quat, Vec3, vec3};
use rigyard::analysis::{Progress, reach};
use rigyard::editor::Edit;
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;
use rigyard::sim::signals::{SIGNALS, Subject};

use super::fixtures::*;
use crate::support::*;

/// A limb has arrived when it is within this many metres.
pub const ARRIVED: f32 = 1.1e-3;

/// Two links of 1 m from the origin, with the elbow up.
pub const BENT: [Vec3; 3] = [Vec3::ZERO, vec3(0.8, 0.6, 0.0), vec3(1.6, 0.0, 0.0)];

fn bent(target: Vec3) -> (Sketch, Vec<ObjectId>, ObjectId) {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &BENT);
    let limb = sketch.limb("Limb", &chain, target);
    (sketch, chain, limb)
}

fn hinge(min: f32, max: f32) -> Part {
    let hinge = BoneHinge { axis: Vec3::Z, limits: Some(AngleLimits { min, max }) };
    Part::Bone(Bone { joint: BoneJoint::Hinge(hinge), ..Bone::default() })
}

#[test]
fn plain_objects_make_a_limb_that_starts_at_rest_and_reaches() {
    let target = vec3(0.5, 0.4, 1.0);
    let (mut sketch, chain, limb) = bent(target);
    let nail = sketch.add("Nail", Vec3::X * 0.1, [collider(cube(0.3))]);
    sketch.object(nail).parent = Some(chain[2]);
    let mut run = sketch.run();
    assert_eq!(run.scene.def.limbs[0].bone_objects, chain);
    assert_close(run.tip(0, limb), BENT[2], 1e-5);
    assert_close(run.limb(0, limb).tip.translation, BENT[2], 1e-5);
    assert_close(run.tip(90, limb), target, ARRIVED);
    let report = run.limb(90, limb);
    assert_eq!(report.status, LimbStatus::Reached);
    assert_close(report.links[1].pose.translation, run.joint(90, "Joint 1"), 1e-5);
    assert_near(run.joint(90, "Joint 1").length(), 1.0, 1e-5);
    assert_near(run.joint(90, "Nail").distance(target), 0.1, ARRIVED);
    assert_close(run.position(90, chain[2]), target, ARRIVED);
}

#[test]
fn a_scaled_or_mirrored_rig_takes_the_same_angles_and_keeps_its_scales() {
    let elbow_angle = |scale: Vec3| {
        let (mut sketch, chain, limb) = bent(vec3(0.6, 0.8, 0.0) * scale);
        let holder = sketch.add("Holder", Vec3::ZERO, []);
        sketch.object(holder).transform.scale = scale;
        sketch.object(chain[0]).parent = Some(holder);
        sketch.object(chain[0]).parts.push(hinge(-5.0, 120.0));
        sketch.object(chain[1]).parts.push(hinge(-90.0, 5.0));
        let settings = sketch.settings(limb);
        (settings.radius, settings.avoidance) = (0.04 * scale.y, Avoidance::Off);
        let mut run = sketch.run();
        assert_close(run.tip(120, limb) / scale, vec3(0.6, 0.8, 0.0), 2e-3);
        let (size, ..) = run.bone(120, "Joint 1").to_scale_rotation_translation();
        assert_close(size / scale, Vec3::ONE, 1e-4);
        run.limb(120, limb).links[1].angle
    };
    // A triangle with equal sides bends 120° at the elbow, and the rest pose has twice 36.87°.
    for scale in [Vec3::ONE, Vec3::splat(0.01), Vec3::splat(100.0), vec3(-1.0, 1.0, 1.0)] {
        assert_near(elbow_angle(scale), -46.26, 0.1);
    }
}

#[test]
fn a_chain_under_an_uneven_scale_keeps_its_lengths() {
    let (mut sketch, chain, limb) = bent(vec3(0.0, 2.0, 2.0));
    sketch.object(chain[0]).transform.scale = vec3(3.0, 1.0, 1.0);
    let mut run = sketch.run();
    assert_close(run.tip(120, limb), vec3(0.0, 2.0, 2.0), 3.0 * ARRIVED);
    assert_near(run.joint(120, "Joint 1").length(), vec3(2.4, 0.6, 0.0).length(), 1e-4);
}

#[test]
fn the_tip_offset_is_in_metres_along_the_tip_bones_axes() {
    let (_folder, mut sketch) = tube().sketch();
    sketch.project.sources[0].scale = 0.1;
    let limb = sketch.new_limb("Bone 0", "Bone 2");
    sketch.settings(limb).tip_offset = Vec3::Y * 0.1;
    sketch.object(limb).transform.position = vec3(0.15, 0.15, 0.0);
    let tip = sketch.run().bone(120, "Bone 2");
    assert_close(tip.transform_point3(Vec3::Y), vec3(0.15, 0.15, 0.0), ARRIVED);
}

#[test]
fn the_weight_blends_the_solved_pose_over_the_clip() {
    let mut file = tube();
    file.clip("Lean", (1, "rotation"), "STEP", &[0.0], &about_z(20.0));
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Lean"));
    let limb = sketch.new_limb("Bone 0", "Bone 1");
    sketch.settings(limb).pole = None;
    sketch.object(limb).transform.position = Vec3::NEG_X;
    for (weight, degrees) in [(0.0, 20.0_f32), (0.5, 55.0), (1.0, 90.0)] {
        sketch.settings(limb).weight = weight;
        let expected = Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y;
        assert_close(sketch.run().joint(90, "Bone 1"), expected, 2e-3);
    }
}

#[test]
fn a_limb_holds_its_target_while_a_clip_slides_its_root_and_stretches_its_bones() {
    for (node, from, to) in [(1, Vec3::ZERO, Vec3::X * 0.5), (2, Vec3::Y, Vec3::Y * 1.4)] {
        let mut file = tube();
        file.clip("Slide", (node, "translation"), "LINEAR", &[0.0, 4.0], bytemuck::cast_slice(&[from, to]));
        let (_folder, mut sketch) = file.sketch();
        sketch.animate(playing("Slide"));
        let limb = sketch.new_limb("Bone 0", "Bone 2");
        sketch.object(limb).transform.position = vec3(1.0, 1.5, 1.0);
        let mut run = sketch.run();
        (90..200).for_each(|tick| assert_close(run.tip(tick, limb), vec3(1.0, 1.5, 1.0), ARRIVED));
        assert_near(run.joint(120, "Bone 0").x, to.x * 0.5, 1e-5);
    }
}

#[test]
fn a_follower_outside_the_chain_keeps_its_place_at_the_tip() {
    let mut sketch = Sketch::default();
    let claw = sketch.chain("Claw", &[BENT[2] + Vec3::Z * 0.1, BENT[2] + Vec3::Z * 0.3]);
    let chain = sketch.chain("Joint", &BENT);
    let limb = sketch.limb("Limb", &chain, vec3(0.0, 1.0, 1.0));
    let follows = Part::Bone(Bone { follows: Some(limb), ..Bone::default() });
    sketch.object(claw[0]).parts.extend([follows, collider(Shape::sphere(0.2))]);
    let mut run = sketch.run();
    for tick in [0, 5, 90] {
        let expected = run.bone(tick, "Joint 2").transform_point3(Vec3::Z * 0.3);
        assert_close(run.joint(tick, "Claw 1"), expected, 1e-5);
    }
    assert_close(run.tip(90, limb), vec3(0.0, 1.0, 1.0), ARRIVED);
}

#[test]
fn a_limb_on_a_limb_is_solved_after_it_whatever_their_order() {
    let mut sketch = Sketch::default();
    let joints = [BENT[0], BENT[1], BENT[2], vec3(2.0, 0.0, 0.0), vec3(2.4, 0.3, 0.0), vec3(2.8, 0.0, 0.0)];
    let chain = sketch.chain("Joint", &joints);
    let finger = sketch.limb("Finger", &chain[3..], vec3(1.7, 0.0, 1.0));
    let arm = sketch.limb("Arm", &chain[..3], vec3(1.2, 0.0, 0.9));
    let mut run = sketch.run();
    for tick in 1..20 {
        assert_close(run.limb(tick, finger).links[0].pose.translation, run.joint(tick, "Joint 3"), 1e-5);
    }
    assert_close(run.tip(120, arm), vec3(1.2, 0.0, 0.9), ARRIVED);
    assert_close(run.tip(120, finger), vec3(1.7, 0.0, 1.0), ARRIVED);
}

#[test]
fn the_target_follows_an_object_or_a_path() {
    let (mut sketch, _, limb) = bent(BENT[2]);
    let ball = sketch.add("Ball", Vec3::X, [dynamic(drifting(Vec3::Z * 0.5))]);
    sketch.settings(limb).target = LimbTarget::Object(TargetObject { object: Some(ball) });
    assert_close(sketch.run().tip(120, limb), vec3(1.0, 0.0, 1.0), 2.0 * ARRIVED);

    let path = TargetPath { waypoints: vec![Vec3::X], speed: 0.5, wait: 1.0, repeat: Repeat::Once };
    sketch.settings(limb).target = LimbTarget::Path(path);
    sketch.object(limb).transform.rotation = Vec3::Y * 90.0;
    let mut run = sketch.run();
    assert_close(run.limb(120, limb).target, BENT[2] - Vec3::Z * 0.5, 1e-4);
    assert_close(run.tip(240, limb), BENT[2] - Vec3::Z, ARRIVED);
}

#[test]
fn a_take_moves_the_target_and_leaves_it_at_its_last_place() {
    let (mut sketch, _, limb) = bent(BENT[2]);
    let targets = [vec3(1.5, 0.0, 0.2), vec3(1.4, 0.0, 0.4), vec3(1.0, 0.5, 0.5)];
    sketch.input(10, limb, Input::Grab(Grab { targets: targets.into(), ..Grab::default() }));
    let mut run = sketch.run();
    let seen = [10, 11, 12, 13, 100].map(|tick| run.limb(tick, limb).target);
    assert_eq!(seen, [BENT[2], targets[0], targets[1], targets[2], targets[2]]);
    assert_close(run.tip(100, limb), targets[2], ARRIVED);
}

#[test]
fn the_elbow_turns_toward_a_pole_that_is_in_the_axes_of_the_base() {
    let (mut sketch, chain, limb) = bent(Vec3::NEG_Z * 1.6);
    let holder = sketch.add("Holder", Vec3::ZERO, []);
    sketch.object(holder).transform.rotation = Vec3::Y * 90.0;
    sketch.object(chain[0]).parent = Some(holder);
    sketch.settings(limb).pole = Some(Pole { at: vec3(0.8, 0.0, 2.0) });
    assert_close(sketch.run().joint(180, "Joint 1"), vec3(0.6, 0.0, -0.8), 0.03);
}

#[test]
fn an_oriented_tip_takes_the_rotation_of_its_target() {
    let (mut sketch, _, limb) = bent(vec3(1.0, 0.5, 0.0));
    sketch.settings(limb).orient_tip = true;
    sketch.object(limb).transform.rotation = Vec3::Z * 90.0;
    assert_close(sketch.run().bone(120, "Joint 2").transform_vector3(Vec3::X), Vec3::Y, 0.01);
}

#[test]
fn a_preview_settles_the_skin_at_once_and_leaves_the_run_alone() {
    let mut sketch = robot_arm();
    let limb = sketch.new_limb("Shoulder", "Hand");
    let (mut run, mut untouched) = (sketch.run(), sketch.run());
    let (hand, target) = (run.scene.def.limbs[0].tip(), vec3(-0.6, 1.0, 0.2));
    for tick in [0, 20] {
        run.timeline.seek(tick);
        let preview = run.timeline.moment().preview_limbs(&[(limb, target)]).unwrap();
        assert_close(preview.bone(hand).translation.into(), target, ARRIVED);
        assert_eq!((preview.tick, preview.limbs[0].target), (tick, target));
        assert_eq!(run.timeline.moment().preview_limbs(&[(limb, target)]), Some(preview));
    }
    assert!(run.timeline.moment().preview_limbs(&[(INSTANCE, target)]).is_none());
    assert!(run.timeline.moment().preview_limbs(&[(limb, Vec3::NAN)]).is_none());
    assert_eq!(run.limb(40, limb), untouched.limb(40, limb));
}

#[test]
fn a_reach_map_tells_what_is_reached_walled_off_and_too_far() {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &BENT);
    let limb = sketch.limb("Limb", &chain, BENT[2]);
    sketch.settings(limb).avoidance = Avoidance::Plan(Planning { patience: 0.05, ..Planning::default() });
    sketch.add("Wall", Vec3::NEG_X * 1.5, [collider(Shape::cuboid(vec3(0.1, 20.0, 20.0)))]);
    let run = sketch.run();
    let (moment, progress) = (run.timeline.moment(), Progress::default());
    let map = reach::map(&run.scene, &moment, limb, &progress);
    assert_eq!(progress.fraction(), Some(1.0));
    let statuses = |within: &dyn Fn(Vec3) -> bool| {
        map.iter()
            .filter(|(at, _)| within(*at))
            .map(|&(_, status)| status)
            .collect::<std::collections::HashSet<_>>()
    };
    assert_eq!(
        statuses(&|at| at.x > 0.0 && (0.5..1.95).contains(&at.length())),
        [LimbStatus::Reached].into()
    );
    assert_eq!(statuses(&|at| at.x > 0.0 && at.length() > 2.01), [LimbStatus::OutOfReach].into());
    assert_eq!(statuses(&|at| at.x < -1.6 && at.length() < 2.0), [LimbStatus::Blocked].into());
    progress.cancel();
    assert_eq!(reach::map(&run.scene, &moment, limb, &progress), []);
}

#[test]
fn a_limb_has_signals_for_its_error_and_for_each_of_its_joints() {
    let (mut sketch, chain, limb) = bent(Vec3::Y * 3.0);
    sketch.object(chain[0]).parts.push(hinge(-90.0, 90.0));
    sketch.settings(limb).speed_limit = Some(60.0);
    let mut run = sketch.run();
    let [subject] = Subject::all_of(&run.scene.def, limb).collect::<Vec<_>>()[..] else { panic!() };
    let mut sample = |tick: Tick, key: &str| {
        run.timeline.seek(tick);
        let signal = SIGNALS.iter().find(|signal| signal.key == key && signal.applies_to(subject)).unwrap();
        signal.sample(run.timeline.frame(), subject)
    };
    let turned = sample(11, "joint_1_angle").unwrap() - sample(10, "joint_1_angle").unwrap();
    assert!(turned > 0.1);
    assert_near(sample(11, "joint_1_speed").unwrap(), turned * 60.0, 0.1);
    assert_near(sample(300, "tip_error").unwrap(), 1.0, 0.01);
    assert_near(sample(300, "joint_1_angle").unwrap(), 53.13, 2.0);
    assert_eq!(sample(300, "joint_4_angle"), None);
}

#[test]
fn a_copy_of_a_model_with_its_limb_bends_its_own_bones() {
    let mut sketch = robot_arm();
    let limb = sketch.new_limb("Shoulder", "Hand");
    sketch.edit(Edit::Duplicate(vec![INSTANCE, limb]));
    let scene = sketch.scene();
    let [first, second] = &scene.def.limbs[..] else { panic!("{:?}", scene.def.limbs) };
    assert!(first.bones.iter().all(|bone| !second.bones.contains(bone)));
}
