//! A ragdoll as glTF bodies, joints and drives.

use rigyard::exchange::gltf::{Profile, export};
use rigyard::parts::*;
use serde_json::Value;

use super::fixtures::*;
use crate::support::*;

const KHR: &str = "KHR_physics_rigid_bodies";

#[test]
fn its_bodies_are_on_its_bones_with_their_joints_and_drives() {
    let folder = tempfile::tempdir().unwrap();
    for mode in [RagdollMode::Animated, POWERED, RagdollMode::Limp] {
        let (scene, path) = (doll().tune_doll(|it| it.mode = mode).scene(), folder.path().join("doll.gltf"));
        let report = export(&scene, Profile::Khr, &path).unwrap();
        let json: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let (nodes, ragdoll) = (json["nodes"].as_array().unwrap(), &scene.def.ragdolls[0]);
        let is_bone = |at: usize| json["skins"][0]["joints"].as_array().unwrap().contains(&at.into());
        let motions = nodes
            .iter()
            .enumerate()
            .filter_map(|(at, node)| Some((at, node["extensions"][KHR].get("motion")?)));
        let mut mass = 0.0;
        for (at, motion) in motions {
            assert!(
                is_bone(at) && (motion["isKinematic"] == true) == (mode == RagdollMode::Animated),
                "{motion}"
            );
            mass += motion["mass"].as_f64().unwrap() as f32;
        }
        assert_near(mass, ragdoll.settings.mass, 1e-3);

        let joints = nodes.iter().filter_map(|node| node["extensions"][KHR].get("joint"));
        let joints: Vec<_> = joints
            .map(|it| &json["extensions"][KHR]["physicsJoints"][it["joint"].as_u64().unwrap() as usize])
            .collect();
        let drives: Vec<_> = joints.iter().filter_map(|it| it["drives"].get(0)).collect();
        assert_eq!(drives.len(), ragdoll.members.len() - 1);
        assert!(drives.iter().all(
            |it| (it["stiffness"] != 0.0, it["maxForce"].is_null()) == (mode == POWERED, mode == POWERED)
        ));
        let ignored: u32 =
            scene.def.bodies.iter().filter_map(|it| it.ragdoll).map(|it| it.ignores.count_ones()).sum();
        assert_eq!(joints.iter().filter(|it| it["limits"][0].is_null()).count() as u32 * 2, ignored);
        assert_mentions(
            &report.notes.iter().map(|it| it.text).collect::<String>(),
            &["changes of mode", "elliptical cone"],
        );

        let (mut own, mut opened) = (Run::of(scene), Run::of(open(&path)));
        let [hips, again] = [&own.scene, &opened.scene]
            .map(|scene| scene.def.bodies[scene.def.ragdolls[0].members[0].body.0].object);
        assert_close(opened.bone_at(15, again), own.bone_at(15, hips), 0.005);
    }
}
