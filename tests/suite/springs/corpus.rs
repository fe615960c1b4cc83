//! Public rigs and VRM files, from the folder that `RIGYARD_CORPUS` names.
//!
//! The rest positions are those that @pixiv/three-vrm-springbone 3.5.5 gives after ten seconds at 2,000 Hz. It
//! pushes a tail out of a collider once a frame, so at 60 Hz it rests up to 7 mm inside.

use glam::vec3;
use rigyard::analysis::rig::Anatomy;
use serde_json::json;

use super::setup::sets;
use super::skirt::with_springs;
use super::vrm::{changed, written_and_read};
use super::*;
use crate::corpus::corpus;
use crate::rigs::fixtures::{INSTANCE, playing};

fn assert_rests(scene: rigyard::sim::Scene, rests: &[(&str, Vec3)]) {
    for mut run in [written_and_read(&scene).0, scene].map(Run::of) {
        let worst = rests.iter().map(|&(name, rest)| run.joint(600, name).distance(rest)).fold(0.0, f32::max);
        println!("{:.2} mm", worst * 1e3);
        rests.iter().for_each(|&(name, rest)| assert_close(run.joint(600, name), rest, 1.5e-3));
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_sample_springs_rest_where_three_vrms_do() {
    // As they come, each only just touches its collider. So that is also moved into the way.
    let moved = [
        ("sphere", [0.5, 0.9, 0.1], vec3(-0.2199, 1.0531, -0.0440), vec3(-0.6598, 0.1594, -0.1320)),
        ("plane", [0.1, 1.0, 0.0], vec3(0.6995, 1.2854, 0.0), vec3(1.3990, 0.5708, 0.0)),
        ("inside", [0.4, 1.2, 0.1], Vec3::Y, vec3(0.3880, 0.1999, 0.0970)),
    ];
    for (kind, place, middle, tip) in moved {
        let path = corpus().join(format!("characters/vrm_springs/{kind}-collider.gltf"));
        assert_rests(open(&path), &[("Spring C", Vec3::Y), ("Spring E", Vec3::ZERO)]);
        let scene = changed(&path, "moved.glb", |json| json["nodes"][5]["translation"] = json!(place));
        assert_rests(scene, &[("Spring C", middle), ("Spring E", tip)]);
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn godettes_hair_rests_where_three_vrms_does() {
    // As she comes, and with a gravity power of 1.5. She faces -Z in these.
    let rests = [
        ("FrontHair_Center_L_End", [-0.0500, 1.2454, -0.1789], [-0.0514, 1.2420, -0.1709]),
        ("FrontHair_Center_R_End", [0.0600, 1.2454, -0.1789], [0.0604, 1.2410, -0.1679]),
        ("FrontHair_R_End", [0.1654, 1.1926, -0.0579], [0.1662, 1.1922, -0.0545]),
        ("FrontHair_L_End", [-0.1654, 1.1926, -0.0579], [-0.1662, 1.1922, -0.0545]),
        ("Ribbon_end", [0.0, 0.8603, -0.1131], [0.0, 0.8585, -0.1097]),
        ("HairBall_L_End", [-0.2207, 1.2817, 0.1999], [-0.2141, 1.1765, 0.1945]),
        ("HairBall_R_End", [0.2207, 1.2817, 0.1999], [0.2141, 1.1765, 0.1945]),
        ("HairBall_Center_End", [0.0, 1.4213, 0.1476], [0.0, 1.3737, 0.1935]),
    ];
    let (path, turned) =
        (corpus().join("characters/Godette_vrm_v4.vrm"), |[x, y, z]: [f32; 3]| vec3(-x, y, -z));
    let scene = open(&path);
    assert_eq!(rigyard::analysis::problems::in_scene(&scene), []);
    let anatomy = Anatomy::of(&scene, INSTANCE).unwrap();
    assert_close(anatomy.front, Vec3::Z, 1e-3);
    assert_eq!((anatomy.roles.limbs.len(), anatomy.roles.hips), (4, Some(id_of(&scene, "pelvis_Armature"))));
    assert_rests(scene, &rests.map(|(name, rest, _)| (name, turned(rest))));
    let heavy = changed(&path, "heavy.vrm", |json| {
        let groups = json["extensions"]["VRM"]["secondaryAnimation"]["boneGroups"].as_array_mut().unwrap();
        groups.iter_mut().for_each(|group| group["gravityPower"] = json!(1.5));
    });
    assert_rests(heavy, &rests.map(|(name, _, rest)| (name, turned(rest))));
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn tails_and_ears_are_found_and_swing_calmly_through_a_clip() {
    let rigs: [(&str, &str, &[&str]); 5] = [
        ("characters/mesh2motion_horse.glb", "Run", &["ear_1_l", "ear_1_r", "tail_1"]),
        ("characters/mesh2motion_dragon.glb", "Walk", &["tail_1"]),
        ("characters/mesh2motion_spider.glb", "Walk", &["tail_1"]),
        ("rigs/Fox.glb", "Run", &["b_Tail01_012"]),
        ("characters/Godette_vrm_v4.vrm", "", &[]),
    ];
    for (file, clip, roots) in rigs {
        let mut sketch = Sketch { project: Project::of_model(SourcePath::file(&corpus().join(file))) };
        sketch.project.sources[0].scale = if file.contains("Fox") { 0.01 } else { 1.0 };
        let had = sets(&sketch.scene()).len();
        let mut sketch = with_springs(sketch);
        let mut still = sketch.run();
        if had > 0 {
            assert_eq!(sets(&still.scene).len(), had);
            continue;
        }
        let mut found = sets(&still.scene).concat();
        found.sort_unstable();
        assert_eq!(found, roots);
        sketch.animate(playing(clip));
        let mut run = sketch.run();
        for root in roots.iter().map(|name| sketch.id(name)) {
            assert_near(still.spring(60, root).offset, 0.0, 1e-3);
            let swing = (0..180).map(|tick| run.spring(tick, root).swing).fold(0.0, f32::max);
            println!("{file} {} swings {swing}°", run.scene.name(root));
            assert!((0.5..80.0).contains(&swing), "{file}: {swing}");
        }
    }
}
