//! Every humanoid and creature in the folder that `RIGYARD_CORPUS` names, at the defaults.

use rigyard::analysis::rig::Anatomy;

use super::fixtures::*;
use super::judge::*;
use crate::corpus::corpus;

/// Each with its walk, if it has one.
pub const RIGS: [(&str, Option<&str>); 14] = [
    ("characters/quaternius_human/AnimationLibrary_Godot_Standard.gltf", Some("Walk_Loop")),
    ("characters/mesh2motion_human_male.glb", None),
    ("characters/mesh2motion_horse.glb", Some("Walk")),
    ("characters/mesh2motion_spider.glb", Some("Walk")),
    ("characters/mesh2motion_dragon.glb", Some("Walk")),
    ("characters/Godette_vrm_v4.vrm", None),
    ("characters/rigify_human.glb", None),
    ("characters/rigify_human_def.glb", None),
    ("rigs/Fox.glb", Some("Walk")),
    ("rigs/RiggedFigure.glb", None),
    ("rigs/gdquest_beetle_bot.glb", Some("walk")),
    ("rigs/gdquest_mannequiny.glb", None),
    ("rigs/kaykit_knight.glb", Some("Walking_A")),
    ("rigs/kenney_soldier/character-soldier.glb", Some("walk")),
];

pub fn rig(file: &str) -> crate::support::Sketch {
    doll_of(&corpus().join(file), if file.ends_with("Fox.glb") { 0.01 } else { 1.0 })
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn every_rig_falls_soundly_and_follows_its_walk() {
    let mut falls = Vec::new();
    for (file, walk) in RIGS {
        let made = rig(file);
        let (scene, copy) = (made.scene(), || crate::support::Sketch { project: made.project.clone() });
        let anatomy = Anatomy::of(&scene, DOLL).unwrap();
        let (size, bodies) = (anatomy.bounds.size().max_element(), scene.def.ragdolls[0].members.len());
        assert!((11.min(anatomy.roles.joints().count())..=20).contains(&bodies), "{file}: {bodies} bodies");
        falls.push((fall(&mut copy().over_floor(size).run(), 6.0, size), format!("{file} on a floor")));
        falls.push((fall(&mut copy().over_stairs(size).run(), 7.0, size), format!("{file} down stairs")));
        if let Some(walk) = walk {
            let angle = angle_from_clip(copy().playing(walk), 150);
            assert!(angle < 5.0, "{file} is {angle}° from its walk");
        }
    }
    falls.iter().for_each(|(fall, what)| fall.assert_sound_within(3.0, what));
    let slow: Vec<_> = falls.iter().filter(|(fall, _)| fall.settling >= 2.0).collect();
    assert!(slow.len() <= 4, "{slow:#.3?}");
}
