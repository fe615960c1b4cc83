//! Ragdolls that a game spawns and commands.

use rigyard::parts::*;
use rigyard::project::ProjectFile;
use rigyard::sim::Timeline;
use rigyard::{Asset, History, ObjectStatus, RagdollControl, Simulation, WorldPose};

use super::fixtures::*;
use crate::support::*;

#[test]
fn a_game_commands_copies_and_its_recording_replays_to_the_same_bits() {
    let (folder, mut level, mut prefab) = (tempfile::tempdir().unwrap(), Sketch::default(), doll());
    level.floor();
    prefab.walking(1.4).project.objects.retain(|it| it.name != "Floor");
    let arm = prefab.scene().name(left(&prefab.scene(), LimbKind::Arm, 0)).to_owned();
    let [level, prefab] = [("level.ron", level), ("doll.ron", prefab)].map(|(name, sketch)| {
        ProjectFile::save(&sketch.project, &folder.path().join(name)).unwrap();
        Asset::open(folder.path().join(name)).unwrap()
    });
    let mut game = Simulation::new(&level, History::Full);
    let prefab = game.add_prefab(&prefab).unwrap();
    let steps = |game: &mut Simulation, count: u32| (0..count).for_each(|_| game.step());
    let [first, second] = [0.0, 0.9].map(|x| game.spawn(prefab, WorldPose::at([x, 0.0, 0.0])).unwrap());
    game.set_ragdoll(first, RagdollControl::powered(1.0)).unwrap();
    steps(&mut game, 10);
    let arm = game.find_under(second, &arm).unwrap();
    game.set_ragdoll(arm, RagdollControl::limp()).unwrap();
    game.push(arm, [-5.0, 0.0, 0.0]).unwrap();
    steps(&mut game, 10);
    game.despawn(first).unwrap();
    steps(&mut game, 1);
    // It takes over the rows of the first.
    let third = game.spawn(prefab, WorldPose::at([0.5, 0.0, 1.2])).unwrap();
    game.set_ragdoll(third, RagdollControl::falling(0.3)).unwrap();
    steps(&mut game, 40);
    let model = game.find_under(third, "humanoid").unwrap();
    assert!(game.statuses(model).unwrap().any(|it| it == ObjectStatus::Limp));
    assert!(game.signal(model, "clip_distance").unwrap().unwrap() > 0.1);

    let floor = game.find("Floor").unwrap();
    assert_mentions(
        &game.set_ragdoll(floor, RagdollControl::limp()).unwrap_err().to_string(),
        &["\"Floor\" is not a ragdoll"],
    );
    assert_mentions(
        &game.set_ragdoll(third, RagdollControl::powered(f32::NAN)).unwrap_err().to_string(),
        &["strength"],
    );

    game.save_recording(folder.path().join("run.ron")).unwrap();
    let mut replay = Timeline::of(&open(&folder.path().join("run.ron")));
    replay.seek(game.tick());
    assert_eq!(replay.frame().state_hash(), game.state_hash());
}
