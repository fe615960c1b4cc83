//! Work that is shared between threads gives the run of one thread.

use rigyard::editor::rigging::Addition;
use rigyard::{Steering, WorldPose};

use super::*;
use crate::feet::fixtures::Stage;

/// The hashes of a run in which copies of a prefab crowd toward its middle, over a step.
fn crowding(prefab: &Asset, name: &str, count: usize, ticks: usize, threads: usize) -> Vec<u64> {
    let mut sketch = level_floor();
    sketch.block("Step", Vec3::new(-2.0, 0.0, -2.0), Vec3::new(2.0, 0.15, 2.0));
    let level = sketch.asset();
    let play = || {
        let mut game = Simulation::new(&level, History::Off);
        let prefab = game.add_prefab(prefab).unwrap();
        let spawn = |nth: usize| {
            let at = glam::Vec2::from_angle(nth as f32 * 2.4) * (2.5 + 0.65 * (nth as f32).sqrt());
            let copy = game.spawn(prefab, WorldPose::at([at.x, 0.2, at.y])).unwrap();
            (game.find_under(copy, name).unwrap(), Steering::toward((-at.normalize()).into()))
        };
        let crowd: Vec<_> = (0..count).map(spawn).collect();
        let tick = |_| {
            crowd.iter().for_each(|&(member, steering)| game.drive(member, steering).unwrap());
            game.step();
            game.state_hash()
        };
        (0..ticks).map(tick).collect()
    };
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(play)
}

#[test]
fn characters_that_press_together() {
    let mut sketch = Sketch::default();
    sketch.add("Runner", Vec3::ZERO, [Part::Character(Character::default())]);
    let on = |threads| crowding(&sketch.asset(), "Runner", 100, 90, threads);
    assert_eq!(on(1), on(3));
}

#[test]
fn rigs_with_feet_and_springs() {
    let mut stage = Stage::humanoid().with_feet();
    let scene = stage.scene();
    let edit = Addition::Springs.edit(&scene, ObjectId(1)).unwrap();
    stage.sketch.project = edit.apply(&scene).unwrap().project;
    let folder = tempfile::tempdir().unwrap();
    let saved = ProjectFile::save(&stage.sketch.project, &folder.path().join("rig.ron")).unwrap();
    let prefab = Asset::open(saved.path).unwrap();
    let on = |threads| crowding(&prefab, scene.name(ObjectId(1)), 18, 40, threads);
    assert_eq!(on(1), on(3));
}
