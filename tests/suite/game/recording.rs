//! A game's run, replayed from its recording.

use glam::{Quat, vec3};
use rigyard::editor::Template;
use rigyard::sim::Timeline;
use rigyard::{Playback, PrefabHandle, Steering, WorldPose};
use tempfile::TempDir;

use super::clips::{bendy_tube, bent_pose};
use super::*;
use crate::soft::fixtures::{FLAT, sheet};

#[expect(dead_code, reason = "the tests call it without its `main`")]
#[path = "../../../examples/game_loop.rs"]
mod game_loop;

const TICKS: u32 = 150;

/// A level, and prefabs with every kind of thing that moves.
struct Content {
    _folder: TempDir,
    level: Asset,
    prefabs: Vec<Asset>,
}

/// The objects of those prefabs that take input.
const NAMES: [&str; 7] = ["Box", "Hero", "Lift", "Tube", "Reach", "Soft", "Biped"];

fn content() -> Content {
    let (folder, mut tube) = bendy_tube();
    let limb = tube.new_limb("Bone 1", "Bone 2");
    tube.object(limb).name = "Reach".into();
    let (mut level, mut party, mut cloth) = (level_floor(), Sketch::default(), Sketch::default());
    level.ghost_layer();
    level.add("Breeze", Vec3::ZERO, [trigger(cube(3.0)), Part::Zone(Zone::Wind(Wind::default()))]);
    level.body("Boulder", Vec3::Y * 4.0, Shape::sphere(0.6), weighing(30.0));
    party.add("Hero", Vec3::X, [hero()]);
    party.add("Lift", Vec3::NEG_X, [Part::Body(Body::Kinematic(Kinematics::default())), collider(cube(1.0))]);
    party.add("Wall", Vec3::Z * 2.0, [collider(cube(1.0))]);
    cloth.soft(Vec3::Y, FLAT, sheet(1.0, 5), SoftBody::default());
    let walker = asset_of(&Template::Biped.fragment(Vec3::ZERO));
    let prefabs = vec![box_prefab(), party.asset(), tube.asset(), cloth.asset(), walker];
    Content { _folder: folder, level: level.asset(), prefabs }
}

/// Gives every kind of input at random. Calls that do not suit their object are refused, as they may be in a game.
struct Monkey {
    random: fastrand::Rng,
    prefabs: Vec<PrefabHandle>,
    copies: Vec<Handle>,
}

impl Monkey {
    fn start(content: &Content, history: History, seed: u64) -> (Self, Simulation) {
        let mut game = Simulation::new(&content.level, history);
        let prefabs = content.prefabs.iter().map(|asset| game.add_prefab(asset).unwrap()).collect();
        (Self { random: fastrand::Rng::with_seed(seed), prefabs, copies: Vec::new() }, game)
    }

    fn pose(&mut self) -> WorldPose {
        let [x, y, z, turn] = [(); 4].map(|()| self.random.f32());
        let position = vec3(x * 8.0 - 4.0, y * 2.0, z * 8.0 - 4.0).into();
        WorldPose { position, rotation: Quat::from_rotation_y(turn * 6.0).to_array() }
    }

    fn play_a_tick(&mut self, game: &mut Simulation) {
        if self.random.u8(..5) == 0 {
            let prefab = self.prefabs[self.random.usize(..self.prefabs.len())];
            let pose = self.pose();
            self.copies.push(game.spawn(prefab, pose).unwrap());
        }
        if self.copies.len() > 7 {
            game.despawn(self.copies.swap_remove(self.random.usize(..8))).unwrap();
        }
        let objects = self.copies.iter().flat_map(|&copy| NAMES.map(|name| game.find_under(copy, name)));
        for object in objects.flatten().collect::<Vec<_>>() {
            self.command(game, object);
            self.command(game, object);
        }
        game.step();
    }

    fn command(&mut self, game: &mut Simulation, object: Handle) {
        let (pose, share) = (self.pose(), self.random.f32());
        let [x, _, z] = pose.position;
        _ = match self.random.u8(..60) {
            0 => game.teleport(object, pose.position),
            1 => game.teleport_turned(object, pose),
            2 => game.push_at(object, [x, 2.0, z], pose.position),
            3 => game.set_enabled(object, share > 0.2),
            4 => game.set_layer(object, if share > 0.8 { "Ghosts" } else { "Default" }),
            5 => game.release(object),
            6 => game.set_weight(object, share, 0.2),
            7 => game.play_clip(object, "Sweep", Playback::default().speed(x)),
            8 => game.stop_clip(object, share),
            9 => game.aim_turned(object, pose),
            10 => game.move_to(object, pose),
            11..20 => game.aim(object, pose.position),
            20..30 if game.bones(object).is_ok() => game.set_pose(object, &bent_pose(game, object, x * 10.0)),
            _ => game.drive(object, Steering::toward([x, z]).facing(z).jumping(share > 0.95)),
        };
    }
}

fn hashes(mut step: impl FnMut() -> u64) -> Vec<u64> {
    (0..TICKS).map(|_| step()).collect()
}

#[track_caller]
fn assert_same(ours: &[u64], theirs: &[u64], what: &str) {
    assert_eq!(ours.iter().zip(theirs).position(|(a, b)| a != b), None, "{what} parts at this step");
}

#[test]
fn a_game_has_the_same_bits_with_any_history_in_the_editor_and_after_a_rewind() {
    let (content, folder) = (content(), tempfile::tempdir().unwrap());
    for seed in 0..4 {
        let [(off, _), (inputs, recorded), (full, mut rewindable)] =
            [History::Off, History::Inputs, History::Full].map(|history| {
                let (mut monkey, mut game) = Monkey::start(&content, history, seed);
                let hashes = hashes(|| {
                    monkey.play_a_tick(&mut game);
                    game.state_hash()
                });
                (hashes, game)
            });
        assert_same(&off, &inputs, "a recorded run");
        assert_same(&off, &full, "a rewindable run");
        for tick in [100, 1, 149, 31] {
            rewindable.seek(tick);
            assert_eq!(rewindable.state_hash(), off[tick as usize - 1], "back at {tick}");
        }

        let path = folder.path().join("run.ron");
        recorded.save_recording(&path).unwrap();
        let (mut editor, mut replay) = (Timeline::of(&open(&path)), Simulation::open(&path).unwrap());
        let in_editor = hashes(|| {
            editor.step();
            editor.frame().state_hash()
        });
        assert_same(&off, &in_editor, &format!("with seed {seed}, the editor's replay"));
        let replayed = hashes(|| {
            replay.step();
            replay.state_hash()
        });
        assert_same(&off, &replayed, "another game's replay");
    }
}

#[test]
fn new_input_after_a_rewind_replaces_the_rest_of_the_recording() {
    let mut game = Simulation::new(&example("level"), History::Full);
    let (hero, prefab) = (game.find("Hero").unwrap(), game.add_prefab(&box_prefab()).unwrap());
    let walk = |game: &mut Simulation, direction, ticks| {
        for _ in 0..ticks {
            game.drive(hero, Steering::toward(direction)).unwrap();
            game.step();
        }
    };
    walk(&mut game, [1.0, 0.0], 90);
    let dropped = game.spawn(prefab, WorldPose::at([0.0, 5.0, 0.0])).unwrap();
    game.step();
    game.seek(60);
    walk(&mut game, [-1.0, 0.0], 24);
    steps(&mut game, 36);
    assert_near(place(&game, hero).x, -3.0 + 2.5 * (60.0 - 24.0) * DT, 0.01);
    assert!(game.despawn(dropped).is_err() && game.object("Box").is_none());

    let folder = tempfile::tempdir().unwrap();
    game.save_recording(folder.path().join("run.ron")).unwrap();
    let mut replay = Simulation::open(folder.path().join("run.ron")).unwrap();
    replay.seek(120);
    assert_eq!(replay.state_hash(), game.state_hash());
}

#[test]
fn handed_in_poses_take_a_few_bytes_for_each_bone_that_moves() {
    let (_folder, tube) = bendy_tube();
    let mut game = Simulation::new(&tube.asset(), History::Inputs);
    let (tube, empty) = (game.find("Tube").unwrap(), game.recording_text().unwrap().len());
    for tick in 0..600 {
        game.set_pose(tube, &bent_pose(&game, tube, 40.0 * (tick as f32 * 0.1).sin())).unwrap();
        game.step();
    }
    // Ten numbers of four bytes for each of three bones would be 120.
    let bytes_a_tick = (game.recording_text().unwrap().len() - empty) / 600;
    assert!(bytes_a_tick <= 16, "{bytes_a_tick}");
}

#[test]
fn damaged_samples_are_refused_or_replay_without_a_panic() {
    let (content, mut random) = (content(), fastrand::Rng::with_seed(1));
    let (mut monkey, mut game) = Monkey::start(&content, History::Inputs, 2);
    (0..40).for_each(|_| monkey.play_a_tick(&mut game));
    let text = game.recording_text().unwrap();
    let starts: Vec<_> = text.match_indices("data: \"").map(|(at, key)| at + key.len()).collect();
    let mut refused = 0;
    for _ in 0..60 {
        let (start, mut damaged) = (*random.choice(&starts).unwrap(), text.clone());
        let at = start + random.usize(..text[start..].find('"').unwrap());
        damaged.replace_range(at..=at, &random.alphanumeric().to_string());
        match rigyard::project::from_ron(&damaged) {
            Ok(project) => Sketch { project }.run().timeline.seek(40),
            Err(error) => {
                assert_mentions(&error.to_string(), &["damaged"]);
                refused += 1;
            }
        }
    }
    assert!((1..60).contains(&refused));
}

#[test]
fn the_example_game_replays_to_its_hash_with_no_problem() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ron");
    let (ticks, hash) = game_loop::play(&path).unwrap();
    let mut run = Run::of(open(&path));
    assert_eq!(crate::problems::problems_of(&mut run, ticks), []);
    assert_eq!((run.timeline.tick(), run.timeline.frame().state_hash()), (ticks, hash));
    let (hero, goal) = (id_of(&run.scene, "Hero"), id_of(&run.scene, "Goal"));
    assert!(run.timeline.recording().events().any(|event| (event.a, event.b) == (goal, hero)));
}
