//! Twist bones, in a limb's chain and beside it.

use glam::{Quat, Vec3, vec3};
use rigyard::parts::*;

use super::fixtures::*;
use super::limbs::ARRIVED;
use crate::support::*;

fn joint(joint: BoneJoint) -> Part {
    Part::Bone(Bone { joint, ..Bone::default() })
}

fn twist(share: f32, counter: f32) -> Part {
    joint(BoneJoint::Twist(BoneTwist { share, counter }))
}

fn hinge(axis: Vec3) -> Part {
    joint(BoneJoint::Hinge(BoneHinge { axis, limits: None }))
}

/// How far a bone has turned about X, in degrees. It fails if the bone has turned any other way.
#[track_caller]
fn roll(run: &mut Run, name: &str) -> f32 {
    let bone = run.bone(120, name);
    assert_close(bone.transform_vector3(Vec3::X).abs(), Vec3::X, 1e-3);
    let up = bone.transform_vector3(Vec3::Y);
    up.z.atan2(up.y).to_degrees()
}

#[test]
fn twist_bones_in_a_chain_never_bend_and_are_not_links() {
    let mut sketch = Sketch::default();
    let points =
        [Vec3::ZERO, vec3(0.4, 0.32, 0.0), vec3(0.8, 0.6, 0.0), vec3(1.2, 0.3, 0.0), vec3(1.6, 0.0, 0.0)];
    let chain = sketch.chain("Joint", &points);
    [1, 3].into_iter().for_each(|at| sketch.object(chain[at]).parts.push(twist(0.5, 0.0)));
    // So near that the halves of the two bones would meet, if they were links.
    let target = vec3(0.1, 0.05, 0.1);
    let limb = sketch.limb("Limb", &chain, target);
    sketch.settings(limb).orient_tip = true;
    sketch.object(limb).transform.rotation = vec3(70.0, 20.0, -40.0);
    sketch.assert_no_problem();
    let mut run = sketch.run();
    assert_eq!(run.scene.def.limbs[0].bone_objects, [chain[0], chain[2], chain[4]]);
    for tick in (0..=120).step_by(5) {
        let now = [0, 1, 2, 3, 4].map(|at| run.joint(tick, &format!("Joint {at}")));
        for [a, b] in [[0, 1], [1, 2], [0, 2], [2, 3], [3, 4], [2, 4]] {
            assert_near(now[a].distance(now[b]), points[a].distance(points[b]), 1e-4);
        }
    }
    assert_close(run.joint(120, "Joint 4"), target, ARRIVED);
}

#[test]
fn twist_bones_take_their_shares_of_the_wrists_twist_in_the_chain_or_beside_it() {
    for (mirror, weight) in [(1.0, 1.0), (-1.0, 1.0), (1.0, 0.5)] {
        let mut sketch = Sketch::default();
        let chain = sketch.chain("Joint", &[0.0, 0.3, 0.6, 1.0].map(|x| Vec3::X * x));
        sketch.object(chain[0]).transform.scale.x = mirror;
        sketch.object(chain[0]).parts.push(hinge(Vec3::Z));
        sketch.object(chain[1]).parts.push(twist(0.25, 0.0));
        sketch.object(chain[2]).parts.push(twist(0.5, 0.0));
        let beside = sketch.add("Beside", Vec3::X * 0.75, [twist(0.75, 0.0)]);
        sketch.object(beside).parent = Some(chain[0]);
        let limb = sketch.limb("Limb", &chain, Vec3::X * mirror);
        (sketch.settings(limb).orient_tip, sketch.settings(limb).weight) = (true, weight);
        sketch.object(limb).transform.rotation.x = 80.0;
        let mut run = sketch.run();
        for (name, degrees) in
            [("Joint 0", 0.0), ("Joint 1", 20.0), ("Joint 2", 40.0), ("Beside", 60.0), ("Joint 3", 80.0)]
        {
            assert_near(roll(&mut run, name), degrees * weight, 0.2);
        }
    }
}

#[test]
fn a_twist_bone_by_the_shoulder_undoes_its_share_of_the_shoulders_twist() {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &[Vec3::ZERO, Vec3::X]);
    sketch.object(chain[1]).parts.push(hinge(Vec3::Z));
    let beside = sketch.add("Beside", Vec3::X * 0.1, [twist(0.5, 0.75)]);
    sketch.object(beside).parent = Some(chain[0]);
    let limb = sketch.limb("Limb", &chain, Vec3::X);
    sketch.settings(limb).orient_tip = true;
    sketch.object(limb).transform.rotation.x = 80.0;
    let mut run = sketch.run();
    assert_near(roll(&mut run, "Joint 0"), 80.0, 0.2);
    assert_near(roll(&mut run, "Beside"), 20.0, 0.2);
}

#[test]
fn a_clip_that_twists_a_twist_bone_before_a_hinge_is_kept_where_the_target_agrees() {
    let mut file = triangle();
    file.skin(4);
    file.weights(0, &[[0; 4]; 3], &[[1.0, 0.0, 0.0, 0.0]; 3]);
    file.json["nodes"][3]["rotation"] = about_z(60.0).into();
    file.clip("Turn", (2, "rotation"), "STEP", &[0.0], &Quat::from_rotation_y(0.8).to_array());
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Turn"));
    let names = ["Bone 0", "Bone 1", "Bone 2", "Bone 3"];
    let plain = names.map(|name| sketch.run().bone(0, name));
    sketch.give("Bone 1", twist(0.5, 0.0));
    sketch.give("Bone 2", hinge(Vec3::Z));
    sketch.new_limb("Bone 0", "Bone 3");
    let mut run = sketch.run();
    for tick in [1, 60] {
        for (name, plain) in names.iter().zip(plain) {
            assert!(run.bone(tick, name).abs_diff_eq(plain, 2e-3), "{name} at tick {tick}");
        }
    }
}
