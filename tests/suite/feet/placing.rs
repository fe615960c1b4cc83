//! Our own humanoid's feet, at the default settings.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use rigyard::analysis::problems;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::physics::Frame;
use rigyard::project::Project;
use rigyard::{BonePose, History, Simulation, Steering, WorldPose};

use super::fixtures::{HERO, Stage};
use super::judge::{Soles, Verdict, judge};
use crate::counting::allocations_in;
use crate::support::*;

fn on_a_floor() -> Stage {
    let mut stage = Stage::humanoid().with_feet();
    stage.floor();
    stage
}

fn feet_of(stage: &Stage) -> ObjectId {
    id_of(&stage.scene(), "Feet")
}

#[track_caller]
fn assert_sound(verdict: &Verdict) {
    assert!(verdict.sunk.0 < 0.01 && verdict.slip.0 < 0.005 && verdict.hips_jolt.0 < 0.003, "{verdict:?}");
    assert!(verdict.hovering < 0.05 && verdict.planted > 0.4, "{verdict:?}");
}

fn drive(stage: &mut Stage, start: Tick, spans: &[(Steer, Tick)]) {
    let mut drive = Drive::default();
    spans.iter().for_each(|&(steer, ticks)| drive.hold(steer, ticks));
    stage.sketch.input(start, HERO, Input::Drive(drive));
}

fn toward(x: f32, z: f32) -> Steer {
    Steer { direction: Vec2::new(x, z), ..Steer::default() }
}

/// The height of each foot's lowest vertex.
fn lows(run: &mut Run, tick: Tick) -> Vec<f32> {
    run.timeline.seek(tick);
    let feet = Soles::of(&run.scene).posed(run.timeline.frame());
    feet.iter().map(|foot| foot.iter().map(|it| it.y).fold(f32::MAX, f32::min)).collect()
}

#[test]
fn the_action_finds_the_walk_its_speed_and_the_idle_and_can_be_run_again() {
    let mut stage = on_a_floor();
    let animator = stage.animator().clone();
    let pace = animator.pace.unwrap();
    assert_eq!([&*animator.clip.0, &*pace.standing.unwrap().clip.0], ["Walk", "Idle"]);
    assert_near(pace.ground_speed, 1.4, 0.02);
    assert_eq!(stage.character().speed, pace.ground_speed);
    assert_eq!(problems::in_scene(&stage.scene()), []);

    stage.walk(3.0);
    let before = stage.sketch.project.clone();
    stage.add(Addition::Feet);
    assert_eq!(stage.sketch.project, before);
}

#[test]
fn on_the_level_at_the_clips_own_speed_next_to_nothing_changes() {
    let mut stage = on_a_floor();
    stage.walk(9.0);
    let verdict = judge(&stage.scene(), 90..=220);
    assert_sound(&verdict);
    assert!(verdict.change.0 < 0.01, "{verdict:?}");
}

#[test]
fn it_goes_up_and_down_stairs_with_its_feet_on_the_treads_and_its_hips_gliding() {
    let mut stage = on_a_floor();
    let end = stage.stairs(1.0);
    let ticks = stage.walk(end + 1.0);
    let verdict = judge(&stage.scene(), 0..=ticks);
    assert!(verdict.plain[0].0 > 0.04 && verdict.plain[1].0 > 0.015, "the plain clip is sound: {verdict:?}");
    assert_sound(&verdict);
}

#[test]
fn it_crosses_rubble() {
    let mut stage = on_a_floor();
    let end = stage.rubble(1.0, 0.28, 3);
    let ticks = stage.walk(end);
    let verdict = judge(&stage.scene(), 0..=ticks);
    assert!(verdict.plain[0].0 > 0.03, "the plain clip is sound: {verdict:?}");
    assert_sound(&verdict);
}

#[test]
fn on_a_ramp_a_sole_lies_on_the_slope_from_heel_to_toe() {
    let mut stage = on_a_floor();
    stage.ramps(0.5);
    let ticks = stage.walk(2.2) + 90;
    assert_sound(&judge(&stage.scene(), 0..=ticks));
    let mut run = stage.run();
    run.timeline.seek(ticks);
    for foot in Soles::of(&run.scene).posed(run.timeline.frame()) {
        let touching = foot.iter().filter(|it| (it.y - (it.z - 0.5) * 0.34).abs() < 0.004).map(|it| it.z);
        assert!(touching.clone().fold(f32::MIN, f32::max) - touching.fold(f32::MAX, f32::min) > 0.14);
    }
}

#[test]
fn the_stride_stretches_to_a_speed_that_is_not_the_clips() {
    for speed in [0.9, 1.9] {
        let mut stage = on_a_floor();
        (stage.animator().pace, stage.character().speed) = (None, speed);
        stage.walk(9.0);
        let verdict = judge(&stage.scene(), 70..=200);
        assert!(verdict.change.0 > 0.1, "{verdict:?}");
        assert_sound(&verdict);
    }
    let mut stage = on_a_floor();
    (stage.animator().pace, stage.character().speed) = (None, 5.0);
    assert_mentions(&problems::in_scene(&stage.scene())[0].text, &["\"Walk\"", "cannot stretch to 5 m/s"]);
}

#[test]
fn a_clip_that_plays_backward_plants_its_feet_too() {
    let mut stage = on_a_floor();
    (stage.animator().speed, stage.character().facing) = (-1.0, Facing::Fixed);
    stage.block(vec3(0.0, 0.075, -3.0), vec3(3.0, 0.15, 3.0));
    let ticks = stage.walk(-3.0);
    assert_sound(&judge(&stage.scene(), 0..=ticks));
}

#[test]
fn after_a_stop_and_a_turn_on_the_spot_it_steps_back_to_the_clips_stance() {
    let mut stage = on_a_floor();
    stage.character().facing = Facing::Steered;
    drive(
        &mut stage,
        0,
        &[(toward(0.0, 1.0), 47), (toward(0.0, 0.0), 70), (Steer { facing: 90.0, ..toward(0.0, 0.0) }, 100)],
    );
    let scene = stage.scene();
    let verdict = judge(&scene, 0..=215);
    assert_sound(&verdict);
    assert!(verdict.change.0 > 0.1 && judge(&scene, 205..=215).change.0 < 0.08, "{verdict:?}");
}

#[test]
fn planted_feet_ride_a_platform_that_travels_and_turns() {
    let mut stage = Stage::humanoid().with_feet();
    let platform = stage.block(vec3(1.0, -0.25, 0.0), vec3(12.0, 0.5, 12.0));
    let route = Route { waypoints: vec![vec3(3.0, 2.0, 1.0)], wait: 0.0, ..Route::default() };
    let motion = Kinematics { route: Some(route), turn: Some(Turn::default()), parked: false };
    stage.sketch.object(platform).parts.push(Part::Body(Body::Kinematic(motion)));
    drive(&mut stage, 60, &[(toward(0.0, 1.0), 120)]);
    let mut run = stage.run();
    let (soles, mut before, mut slips, mut planted) = (Soles::of(&run.scene), Vec::new(), [0.0; 2], 0);
    for tick in 2..180 {
        let deck = run.at(tick, platform).pose;
        let frame = run.timeline.frame();
        let on_deck =
            |foot: &Vec<Vec3>| foot.iter().map(|&it| deck.inverse_transform_point(it)).collect::<Vec<_>>();
        let feet: Vec<_> = soles
            .posed(frame)
            .iter()
            .map(on_deck)
            .zip(&frame.feet[0].feet)
            .map(|it| (it.0, it.1.is_planted))
            .collect();
        for (((now, is), (last, was)), slip) in feet.iter().zip(&before).zip(&mut slips) {
            let (last, was): (&Vec<Vec3>, &bool) = (last, was);
            let touching = now.iter().zip(last).filter(|it| (it.0.y - 0.25).abs() < 0.025);
            let least = touching.map(|(now, last)| (*now - *last).xz().length()).fold(f32::MAX, f32::min);
            *slip = if *is && *was { *slip + least } else { 0.0 };
            planted += u32::from(*is);
            // As the walk fades in, the plain clips have a toe 4 cm under their floor.
            let (lowest, most_slip) = if (60..78).contains(&tick) { (0.2, 0.007) } else { (0.23, 0.005) };
            assert!(*slip < most_slip && now.iter().all(|it| it.y > lowest), "{slip} at {tick}");
        }
        before = feet;
    }
    assert!(planted > 220 && run.position(180, platform).y > 1.0, "{planted}");
}

#[test]
fn one_foot_rides_a_lift_and_finds_the_floor_when_that_goes() {
    let mut stage = on_a_floor();
    stage.character().shape = CharacterShape::capsule(0.03, 1.7);
    let lift = stage.block(vec3(0.58, -0.095, 0.0), vec3(1.0, 0.2, 1.0));
    let route = Route { waypoints: vec![Vec3::Y * 0.2], wait: 0.0, repeat: Repeat::Once, ..Route::default() };
    stage.sketch.object(lift).parts.push(Part::Body(Body::Kinematic(Kinematics {
        route: Some(route),
        turn: None,
        parked: false,
    })));
    stage.sketch.input(60, lift, Input::Disable);
    let mut run = stage.run();
    let mut raised = lows(&mut run, 59);
    raised.sort_by(f32::total_cmp);
    assert_near(raised[0], 0.0, 0.003);
    assert_near(raised[1], 0.205, 0.003);
    lows(&mut run, 100).into_iter().for_each(|low| assert_near(low, 0.0, 0.003));
}

#[test]
fn a_foot_stands_on_a_round_stone_but_not_on_a_table() {
    let mut stage = on_a_floor();
    stage.character().shape = CharacterShape::capsule(0.02, 0.5);
    let stone = Shape::Cylinder(Round { radius: 0.5, height: 0.2 });
    stage.sketch.add("Stone", vec3(0.56, 0.0, 0.0), [collider(stone)]);
    stage.block(vec3(0.0, 0.75, 0.0), vec3(2.0, 0.05, 2.0));
    let mut heights = lows(&mut stage.run(), 30);
    heights.sort_by(f32::total_cmp);
    assert_near(heights[0], 0.0, 0.003);
    assert_near(heights[1], 0.1, 0.003);
}

#[test]
fn in_a_jump_the_feet_leave_the_ground_with_the_body() {
    let mut stage = on_a_floor();
    drive(&mut stage, 10, &[(Steer { jump: true, ..Steer::default() }, 1)]);
    let mut run = stage.run();
    let height = run.position(38, HERO).y;
    assert!(height > 0.9);
    lows(&mut run, 38).into_iter().for_each(|low| assert_near(low, height, 0.005));
    for tick in 55..90 {
        assert!(lows(&mut run, tick).iter().all(|&low| low > -0.005), "{tick}");
    }
    assert_eq!(run.timeline.frame().feet[0].planted(), 2);
}

#[test]
fn a_take_fades_it_out_to_the_very_clip_and_a_rewind_gives_the_same_bits() {
    let mut stage = on_a_floor();
    stage.stairs(0.5);
    stage.walk(4.0);
    let (feet, mut plain) = (feet_of(&stage), Stage::of(stage.sketch.project.clone()));
    plain.sketch.project.objects.retain(|it| it.id != feet);
    stage.sketch.input(50, feet, Input::SetWeight(SetWeight { weight: 0.0, fade: 0.25 }));
    stage.sketch.input(75, feet, Input::SetWeight(SetWeight { weight: 1.0, fade: 0.25 }));
    let (mut run, mut plain) = (stage.run(), plain.run());
    let mut differs = |tick| {
        [&mut run, &mut plain].into_iter().for_each(|it| it.timeline.seek(tick));
        run.timeline.frame().rigs.bones() != plain.timeline.frame().rigs.bones()
    };
    assert_eq!([50, 60, 66, 75, 80, 100].map(&mut differs), [true, true, false, false, true, true]);
    let frame = Frame::clone(run.timeline.frame());
    run.timeline.seek(40);
    run.timeline.seek(100);
    assert_eq!(**run.timeline.frame(), frame);
}

#[test]
fn a_collider_on_a_foot_goes_where_the_foot_is_placed() {
    let mut stage = on_a_floor();
    stage.stairs(0.5);
    stage.walk(2.0);
    let (scene, mut bare) = (stage.scene(), stage.run());
    let ankle = Soles::of(&scene).ankles[0];
    let bone = scene.def.rigs.bones[ankle.0].object;
    let edit = rigyard::editor::Edit::AddPart { objects: vec![bone], part: collider(cube(0.1)) };
    stage.sketch.project = edit.apply(&scene).unwrap().project;
    let mut run = stage.run();
    for tick in [30, 55, 80] {
        bare.timeline.seek(tick);
        assert_close(run.position(tick, bone), bare.timeline.frame().bone(ankle).translation.into(), 1e-4);
    }
}

pub fn game_of(project: &Project) -> (Simulation, rigyard::Asset) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.ron");
    rigyard::project::ProjectFile::save(project, &path).unwrap();
    let asset = rigyard::Asset::open(path).unwrap();
    (Simulation::new(&asset, History::Off), asset)
}

#[test]
fn a_game_spawns_drives_and_fades_it_without_allocating() {
    let mut hero = Stage::humanoid().with_feet();
    hero.add(Addition::Look);
    hero.sketch.object(HERO).name = "Hero".to_owned();
    let mut level = Stage::of(Project::default());
    level.floor();
    level.block(vec3(5.0, 0.075, 1.0), vec3(2.0, 0.15, 1.0));
    let mut game = game_of(&level.sketch.project).0;
    let prefab = game.add_prefab(&game_of(&hero.sketch.project).1).unwrap();
    game.spawn(prefab, WorldPose::at([-5.0, 0.0, 0.0])).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([5.0, 0.0, 0.0])).unwrap();
    let [hero, feet] = ["Hero", "Feet"].map(|name| game.find_under(copy, name).unwrap());
    let mut greatest = 0.0_f32;
    let mut lap = |game: &mut Simulation| {
        for tick in 0..180 {
            let (sine, cosine) = (tick as f32 / 180.0 * std::f32::consts::TAU).sin_cos();
            game.drive(hero, Steering::toward([sine, cosine])).unwrap();
            game.step();
            greatest = greatest.max(game.signal(feet, "hips_offset").unwrap().unwrap().abs());
        }
    };
    (0..2).for_each(|_| lap(&mut game));
    assert_eq!(allocations_in(|| lap(&mut game)), 0);
    assert!(greatest > 0.03);
    game.set_weight(feet, 0.25, 0.0).unwrap();
    game.step();
    assert_eq!(game.signal(feet, "feet_weight"), Ok(Some(0.25)));
    assert!(game.set_weight(feet, 2.0, 0.0).is_err() && game.aim(feet, [0.0; 3]).is_err());
}

#[test]
fn a_games_own_poses_are_planted_by_how_their_feet_move() {
    let mut stage = on_a_floor();
    stage.sketch.object(HERO).name = "Hero".to_owned();
    stage.stairs(1.0);
    let ticks = stage.walk(4.0);
    let feet = feet_of(&stage);
    let mut plain = stage.sketch.project.clone();
    plain.objects.retain(|it| it.id != feet);
    let mut source = game_of(&plain).0;
    let mut game = Simulation::new(&game_of(&stage.sketch.project).1, History::Full);
    let [from, to] = [&source, &game].map(|it| it.find("Hero").unwrap());
    let mut pose = vec![BonePose::default(); source.bones(from).unwrap().count()];
    for _ in 0..ticks {
        source.step();
        source.bone_poses(from, 1.0, &mut pose).unwrap();
        game.set_pose(to, &pose).unwrap();
        game.step();
    }
    stage.sketch.project.takes = rigyard::project::from_ron(&game.recording_text().unwrap()).unwrap().takes;
    let verdict = judge(&stage.scene(), 0..=ticks);
    assert!(verdict.sunk.0 < 0.01 && verdict.slip.0 < 0.005 && verdict.planted > 0.35, "{verdict:?}");
}

#[test]
fn feet_that_cannot_work_say_why() {
    let problem = |change: &dyn Fn(&mut Stage)| {
        let mut stage = on_a_floor();
        change(&mut stage);
        problems::in_scene(&stage.scene()).into_iter().map(|it| it.text).collect::<String>()
    };
    let roles = |change: fn(&mut Rig)| {
        move |stage: &mut Stage| {
            stage.sketch.object(HERO).parts.iter_mut().for_each(|it| {
                if let Part::Rig(rig) = it {
                    change(rig)
                }
            });
        }
    };
    let no_rig = |stage: &mut Stage| stage.sketch.object(HERO).parts.retain(|it| it.rig().is_none());
    assert_mentions(&problem(&no_rig), &["\"Feet\" places no feet", "rig part"]);
    assert_mentions(
        &problem(&roles(|rig| rig.limbs.retain(|it| it.side == Side::Left))),
        &["fewer than two legs"],
    );
    let stiff = roles(|rig| rig.limbs.iter_mut().for_each(|it| it.segments.truncate(1)));
    assert_mentions(&problem(&stiff), &["left leg has no knee"]);
    let twice = |stage: &mut Stage| {
        let second = stage.sketch.add("More feet", Vec3::ZERO, [Part::Feet(Feet::default())]);
        stage.sketch.object(second).parent = Some(HERO);
    };
    assert_mentions(&problem(&twice), &["\"More feet\"", "\"Feet\" already"]);
}
