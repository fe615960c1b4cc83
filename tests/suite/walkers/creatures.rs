//! Walkers that are made of skinned models at the default settings, judged on their skins.

use std::ops::Range;

use rigyard::editor::rigging::Addition;
use rigyard::physics::gait::WalkerStatus;
use rigyard::project::{Project, SourcePath, from_ron};

use super::skin::Skin;
use super::*;
use crate::problems::problems_of;

/// The top of the stairs of `with_hill`, and the top of its ramp, along Z.
const CRESTS: [f32; 2] = [4.5, 7.8];

/// A model on a floor, made a walker as the window and the command make one.
fn made(model: SourcePath, clip: Option<Animator>) -> Sketch {
    let mut sketch = Sketch { project: Project::of_model(model) };
    sketch.object(WALKER).parts = clip.map(Part::Animator).into_iter().collect();
    sketch.floor();
    let scene = sketch.scene();
    Sketch { project: Addition::Walker.edit(&scene, WALKER).unwrap().apply(&scene).unwrap().project }
}

fn ours(file: &str) -> SourcePath {
    SourcePath::file(&repository(&format!("assets/{file}")))
}

fn playing(clip: &str) -> Option<Animator> {
    Some(Animator { clip: clip.into(), ..Animator::default() })
}

/// Six stairs of 0.17 m from 3 m ahead, a deck and a ramp down. It walks to a point along Z.
fn with_hill(mut sketch: Sketch, goal: f32) -> Sketch {
    let stairs = Piece::Stairs(Stairs { size: vec3(5.0, 1.02, 1.8), steps: 6 });
    let stairs = sketch.blockout("Stairs", vec3(0.0, 0.51, 3.9), stairs);
    sketch.object(stairs).transform.rotation.y = 180.0;
    sketch.block("Deck", vec3(-2.5, 0.0, 4.8), vec3(2.5, 1.02, 7.8));
    sketch.blockout("Ramp", vec3(0.0, 0.51, 9.3), Piece::Ramp(Block { size: vec3(5.0, 1.02, 3.0) }));
    sketch.mover().route =
        Some(Patrol { waypoints: vec![Vec3::Z * goal], repeat: Repeat::Once, ..Patrol::default() });
    sketch
}

/// The ticks in which it goes from one place along Z to another.
fn between(walk: &Walk, from: f32, to: f32) -> Range<usize> {
    let at = |z: f32| (0..=walk.last()).find(|&tick| walk.pose(tick).translation.z > z);
    at(from).unwrap()
        ..at(to).unwrap_or_else(|| panic!("it ends at {}: {}", walk.end(), walk.status(walk.last())))
}

/// How far the skin of its hips sinks below the rest pose on the level, on average and at most.
fn crouch(walk: &Walk, skin: &Skin, ticks: Range<usize>) -> (f32, f32) {
    let hips = |tick: Option<usize>| skin.middle(tick, |bone| Some(bone) == skin.anatomy.roles.hips).y;
    let sunk: Vec<_> =
        ticks.map(|tick| hips(None) - hips(Some(tick)) + walk.pose(tick).translation.y).collect();
    (sunk.iter().sum::<f32>() / sunk.len() as f32, sunk.into_iter().fold(0.0, f32::max))
}

/// The correlation between how far the left hand is ahead of the right, and the right foot of the left.
fn arms_against_legs(skin: &Skin, ticks: Range<usize>) -> f32 {
    let hand = |side| {
        skin.anatomy.roles.limbs_of(LimbKind::Arm).find(|it| it.1.side == side).unwrap().1.end.unwrap()
    };
    let lead = |a: &dyn Fn(ObjectId) -> bool, b: &dyn Fn(ObjectId) -> bool| {
        let leads: Vec<_> =
            ticks.clone().map(|tick| skin.middle(tick, a).z - skin.middle(tick, b).z).collect();
        let mean = leads.iter().sum::<f32>() / leads.len() as f32;
        leads.into_iter().map(|lead| lead - mean).collect::<Vec<_>>()
    };
    let hands = lead(&skin.under(hand(Side::Left)), &skin.under(hand(Side::Right)));
    let feet = lead(&skin.foot(1), &skin.foot(0));
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(&hands, &feet) / (dot(&hands, &hands) * dot(&feet, &feet)).sqrt()
}

/// How far the back arches, in degrees: the pitch of its last bone against its first, from the rest pose.
fn arch(walk: &Walk, skin: &Skin, tick: usize) -> f32 {
    let turn = |bone: ObjectId| {
        let node = walk.scene.node(bone).unwrap();
        walk.frames[tick].bone(node.bone.unwrap()).matrix3 * node.world_from_object.matrix3.inverse()
    };
    let roles = &skin.anatomy.roles;
    let front = turn(roles.hips.unwrap()).inverse() * turn(*roles.spine.last().unwrap()) * Vec3::Z;
    (-front.y).atan2(front.z).to_degrees()
}

#[track_caller]
fn assert_soles(skin: &Skin, most_depth: f32, most_hover: f32) {
    let (depth, hover) = skin.soles();
    println!("soles {depth} m deep, {hover} m up");
    assert!(depth < most_depth && hover < most_hover, "soles {depth} m deep, {hover} m up");
}

#[test]
fn our_humanoid_stands_and_walks_upright_and_rolls_over_flat_toes() {
    let mut sketch = made(ours("humanoid.glb"), None);
    sketch.send(&[(Vec2::ZERO, 10), (Vec2::Y, 200)]);
    let walk = sketch.walk(300);
    let skin = Skin::of(&walk);
    let (standing, (mean, most)) = (crouch(&walk, &skin, 290..300).1, crouch(&walk, &skin, 60..200));
    assert!(standing < 0.015 && mean < 0.04 && most < 0.06, "{standing}, {mean} and {most} m");
    walk.assert_sound();
    assert_soles(&skin, 0.02, 0.005);
    let lifts = (60..200).filter(|&tick| walk.is_planted(tick, 0) && !walk.is_planted(tick + 1, 0));
    let toe = skin.under(id_of(&walk.scene, "Toe.L"));
    assert!(lifts.clone().count() >= 2);
    for tick in lifts {
        let landed = walk.landings(0).take_while(|&it| it < tick).last().unwrap();
        assert!(walk.tip(tick, 0).y > walk.tip(landed, 0).y + 0.04, "the heel is down at tick {tick}");
        assert_close(skin.middle(tick, &toe), skin.middle(landed, &toe), 0.004);
    }
}

#[test]
fn a_walking_clip_keeps_in_step_at_any_speed_and_backward_unless_that_is_off() {
    let agreement = |clip: &str, direction: Vec2, clip_in_step: bool| {
        let mut sketch = made(ours("humanoid.glb"), playing(clip));
        (sketch.gait().clip_in_step, sketch.mover().facing) = (clip_in_step, Facing::Fixed);
        sketch.send(&[(direction, 300)]);
        arms_against_legs(&Skin::of(&sketch.walk(300)), 60..300)
    };
    for (clip, direction) in
        [("Walk", Vec2::Y), ("Walk", Vec2::Y * 0.4), ("Walk", Vec2::NEG_Y), ("Run", Vec2::Y)]
    {
        let found = agreement(clip, direction, true);
        assert!(found > 0.85, "{clip} toward {direction}: {found}");
    }
    let free = agreement("Walk", Vec2::Y * 0.7, false);
    assert!(free.abs() < 0.4, "{free}");
}

#[test]
fn a_clip_that_does_not_walk_keeps_its_own_time_and_one_that_does_rests_with_the_walker() {
    let hand_travel = |clip: &str| {
        let mut sketch = made(ours("humanoid.glb"), playing(clip));
        sketch.send(&[(Vec2::Y, 50)]);
        let walk = sketch.walk(230);
        let skin = Skin::of(&walk);
        let hand = |name| skin.middle(230, skin.under(id_of(&walk.scene, name))).z;
        assert_near(hand("Hand.L"), hand("Hand.R"), 0.15);
        let [before, after] =
            [200, 230].map(|tick| skin.middle(tick, skin.under(id_of(&walk.scene, "Hand.L"))));
        before.distance(after)
    };
    let [idle, walk] = ["Idle", "Walk"].map(hand_travel);
    assert!(idle > 2e-3 && walk < 5e-4, "{idle} and {walk}");
}

#[test]
fn our_humanoid_crosses_a_hill_with_its_soles_on_it() {
    let walk = with_hill(made(ours("humanoid.glb"), playing("Walk")), 12.0).walk(720);
    assert!(walk.end().z > 11.8);
    walk.assert_sound();
    assert_soles(&Skin::of(&walk), 0.01, 0.01);
}

#[test]
fn a_spine_arches_over_a_crest_and_hollows_in_a_dip_and_the_feet_hold() {
    let mut sketch = on_floor(Template::Quadruped);
    let scene = sketch.scene();
    let [body, head, left, right] = ["Body", "Head", "Hip L1", "Hip R1"].map(|name| id_of(&scene, name));
    let chest = sketch.add("Chest", Vec3::ZERO, []);
    sketch.object(chest).parent = Some(body);
    [head, left, right].into_iter().for_each(|id| sketch.object(id).parent = Some(chest));
    sketch.gait().spine = Some(WalkerSpine { root: Some(body), tip: Some(chest), bend: 1.0 });
    let up = sketch.blockout("Up", vec3(0.0, 0.3, 2.5), Piece::Ramp(Block { size: vec3(3.0, 0.6, 2.0) }));
    sketch.object(up).transform.rotation.y = 180.0;
    sketch.block("Top", vec3(-1.5, 0.0, 3.5), vec3(1.5, 0.6, 9.0));
    sketch.send(&[(Vec2::Y, 330)]);
    let walk = sketch.walk(330);
    let bone = |tick: usize, id| walk.frames[tick].bone(walk.scene.node(id).unwrap().bone.unwrap()).matrix3;
    let arch = |tick| -(bone(tick, body).inverse() * bone(tick, chest) * Vec3::Z).y;
    let extremes = |from, to| {
        between(&walk, from, to).map(arch).fold((0.0_f32, 0.0_f32), |(a, b), it| (a.min(it), b.max(it)))
    };
    let (dip, crest) = (extremes(1.0, 2.4), extremes(3.0, 4.2));
    // The ground turns by 0.29 radians at each, and the back spans about half of what is probed.
    assert!((-0.29..-0.1).contains(&dip.0) && dip.1 < 0.01, "{dip:?}");
    assert!((0.1..0.29).contains(&crest.1) && crest.0 > -0.01, "{crest:?}");
    assert_near(arch(330), 0.0, 0.01);
    walk.assert_sound();

    sketch.gait().spine = Some(WalkerSpine { root: Some(chest), tip: Some(body), bend: 1.0 });
    assert_mentions(&problems_of(&mut sketch.run(), 0)[0].text, &["spine", "under its root"]);
}

#[test]
fn a_stopped_walker_names_a_setting_and_goes_on_once_that_is_made() {
    type Case = (fn(&mut Sketch), &'static str, fn(&mut Character, f32));
    let cases: [Case; 4] = [
        (
            |it| _ = it.block("Kerb", vec3(-5.0, 0.0, 1.5), vec3(5.0, 0.25, 9.0)),
            "step to ",
            |it, to| it.step = to,
        ),
        (|it| it.object(WALKER).transform.position.y = 0.25, "snap to ", |it, to| it.snap = to),
        (
            |it| {
                let ramp = it.blockout(
                    "Ramp",
                    vec3(0.0, 1.0, 3.5),
                    Piece::Ramp(Block { size: vec3(5.0, 2.0, 4.0) }),
                );
                (it.object(ramp).transform.rotation.y, it.mover().slope_limit) = (180.0, 20.0);
            },
            "slope limit to ",
            |it, to| it.slope_limit = to,
        ),
        (
            |it| {
                it.block("Post", vec3(0.75, 0.0, 1.5), vec3(2.0, 2.0, 1.7));
                it.block("Post", vec3(-2.0, 0.0, 1.5), vec3(-0.75, 2.0, 1.7));
                it.mover().shape = CharacterShape::sphere(0.8);
            },
            "shape smaller",
            |it, _| it.shape = CharacterShape::sphere(0.4),
        ),
    ];
    for (build, words, mend) in cases {
        let mut sketch = on_floor(Template::Quadruped);
        (sketch.mover().step, sketch.mover().snap) = (0.1, 0.1);
        build(&mut sketch);
        if sketch.object(WALKER).transform.position.y > 0.0 {
            sketch.block("Stage", vec3(-5.0, 0.0, -2.0), vec3(5.0, 0.25, 1.5));
        }
        sketch.send(&[(Vec2::Y, 300)]);
        let stopped = sketch.walk(240);
        let status = stopped.status(240);
        assert_mentions(&status, &["Stopped", words]);
        assert!(stopped.end().z < 1.7);
        let value = status.split(words).nth(1).unwrap().trim_end_matches([' ', 'm', '°']);
        mend(sketch.mover(), value.parse().unwrap_or(0.0));
        assert!(sketch.walk(300).end().z > 2.5, "{status}");
    }
}

#[test]
fn a_ledge_that_its_legs_could_take_is_a_problem_with_a_fix_and_a_wall_is_none() {
    let problems = |height: f32| {
        let mut sketch = on_floor(Template::Hexapod);
        sketch.mover().step = 0.1;
        sketch.block("Kerb", vec3(-5.0, 0.0, 1.5), vec3(5.0, height, 9.0));
        sketch.send(&[(Vec2::Y, 240)]);
        problems_of(&mut sketch.run(), 240)
    };
    let fix = rigyard::analysis::problems::Fix::SetStep { object: WALKER, step: 0.27 };
    assert_eq!(problems(0.25).into_iter().map(|it| it.fix).collect::<Vec<_>>(), [Some(fix)]);
    assert_eq!(problems(3.0), []);
}

#[test]
fn the_same_creature_walks_alike_at_any_size() {
    let strides = [0.2, 1.0, 5.0].map(|scale: f32| {
        let mut sketch = Sketch { project: Project::of_model(ours("scarab.glb")) };
        sketch.object(WALKER).transform.scale = Vec3::splat(scale);
        sketch.floor();
        sketch.block("Step", vec3(-9.0, 0.0, 1.2 * scale), vec3(9.0, 0.2 * scale, 30.0));
        let scene = sketch.scene();
        sketch.project = Addition::Walker.edit(&scene, WALKER).unwrap().apply(&scene).unwrap().project;
        // By Froude's rule, time goes with the root of size.
        let ticks = (180.0 * scale.sqrt()) as Tick;
        sketch.send(&[(Vec2::Y, ticks)]);
        let walk = sketch.walk(ticks);
        assert!(walk.slip() < judge::MOST_SLIP * scale);

        walk.end() / scale
    });
    strides.into_iter().for_each(|end| assert_close(end, strides[1].with_y(0.2), strides[1].z * 0.2));
}

mod corpus {
    use super::*;
    use crate::walkers::judge::MOST_SLIP;

    fn model(path: &str) -> SourcePath {
        SourcePath::file(&crate::corpus::corpus().join(path))
    }

    /// A project as release 0.1 made it.
    fn as_it_was(name: &str) -> Sketch {
        let text = std::fs::read_to_string(repository(&format!("tests/faults/{name}.ron"))).unwrap();
        let mut project = from_ron(&text).unwrap();
        project.sources[0].path = model(&project.sources[0].path.to_string());
        Sketch { project }
    }

    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn the_human_walks_upright_and_swings_its_arms_against_its_legs() {
        let again = with_hill(
            made(
                model("characters/quaternius_human/AnimationLibrary_Godot_Standard.gltf"),
                playing("Walk_Loop"),
            ),
            13.0,
        );
        for (sketch, most_crouch) in [(again, 0.07), (as_it_was("biped_crouches"), 0.09)] {
            let walk = sketch.walk(800);
            let skin = Skin::of(&walk);
            for ticks in [between(&walk, 0.6, 2.5), between(&walk, 5.6, 7.4)] {
                let (mean, most) = crouch(&walk, &skin, ticks);
                println!("{mean} m down, and {most} m at most");
                assert!(mean < most_crouch && most < most_crouch + 0.03);
            }
            let [level, all] = [2.5, 12.0].map(|end| arms_against_legs(&skin, between(&walk, 0.6, end)));
            assert!(level > 0.85 && all > 0.65, "{level} on the level, and {all} in all");
            walk.assert_sound();
            // The old project does not know how long its feet are.
            if most_crouch < 0.09 {
                assert_soles(&skin, 0.015, 0.015);
            }
        }
    }

    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn the_horses_back_keeps_its_shape_and_arches_over_the_crests() {
        let walk = with_hill(made(model("characters/mesh2motion_horse.glb"), None), 13.0).walk(780);
        let skin = Skin::of(&walk);
        let girdles: Vec<_> = skin.anatomy.roles.limbs.iter().filter_map(|limb| limb.girdle).collect();
        assert_eq!(girdles.len(), 4);
        let back =
            |tick: Option<usize>| skin.points(tick, |bone| skin.trunk()(bone) || girdles.contains(&bone));
        let rest = back(None);
        let strain = |tick: usize| {
            let (now, pairs) =
                (back(Some(tick)), (0..rest.len()).zip((0..rest.len()).cycle().skip(rest.len() / 3)));
            pairs
                .map(|(a, b)| (now[a].distance(now[b]) - rest[a].distance(rest[b])).abs())
                .fold(0.0, f32::max)
        };
        let [level, hill] =
            [1.5, 12.5].map(|end| between(&walk, 0.0, end).step_by(5).map(strain).fold(0.0, f32::max));
        // Over the hill its arch takes the head nearer to the tail.
        assert!(level < 0.1 && hill < 0.2, "the back strains by {level} m, and by {hill} m on the hill");
        for crest in CRESTS {
            let most = between(&walk, crest - 0.5, crest + 0.8)
                .map(|tick| arch(&walk, &skin, tick))
                .fold(0.0, f32::max);
            assert!((5.0..26.0).contains(&most), "{most}° at {crest} m");
        }
        assert!(between(&walk, 0.0, 1.5).all(|tick| arch(&walk, &skin, tick).abs() < 0.1));
        walk.assert_sound();
        assert_soles(&skin, 0.04, 0.04);
    }

    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn the_spider_climbs_at_an_even_pace_with_its_knees_apart_and_its_belly_clear() {
        let again = with_hill(made(model("characters/mesh2motion_spider.glb"), None), 13.0);
        for sketch in [as_it_was("spider_stutters_at_crest"), again] {
            let walk = sketch.walk(780);
            let (skin, legs) = (Skin::of(&walk), &walk.def().legs);
            let speed = |tick: usize| {
                (walk.pose(tick + 1).translation - walk.pose(tick).translation).z * 60.0
                    / walk.def().character.speed
            };
            let (all, crest) = (between(&walk, 0.5, 12.5), between(&walk, 6.3, 9.3));
            let (mean, least) = (
                all.clone().map(speed).sum::<f32>() / all.len() as f32,
                crest.clone().map(speed).fold(1.0, f32::min),
            );
            assert!(mean > 0.9 && least > 0.7, "{mean} of its speed, and {least} at the crest");
            for tick in all {
                assert!(!matches!(walk.report(tick).status, WalkerStatus::Stopped(_)));
                let mut pairs = legs
                    .windows(2)
                    .map(|pair| walk.joints(tick, &pair[0])[1].distance(walk.joints(tick, &pair[1])[1]));
                assert!(pairs.all(|gap| gap > 0.1), "knees meet at tick {tick}");
            }
            let belly = crest.map(|tick| skin.height(tick, skin.trunk())).fold(1.0, f32::min);
            assert!(belly > -0.01, "{belly} m");
            walk.assert_sound_but_for(MOST_SLIP, 1);
        }
    }

    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn the_spider_with_a_step_too_low_says_what_to_raise_it_to() {
        let mut sketch = as_it_was("spider_stutters_at_crest");
        (sketch.mover().step, sketch.mover().snap) = (0.146, 0.146);
        assert_mentions(&problems_of(&mut sketch.run(), 420)[0].text, &["step to 0.18 m"]);
    }

    #[test]
    #[ignore = "needs RIGYARD_CORPUS"]
    fn twist_bones_are_no_knees_the_dragon_has_legs_and_no_two_legs_have_one_name() {
        for (file, count) in [
            ("rigify_human", 2),
            ("rigify_human_def", 2),
            ("mesh2motion_dragon", 4),
            ("mesh2motion_spider", 8),
        ] {
            let mut sketch = made(model(&format!("characters/{file}.glb")), None);
            sketch.send(&[(Vec2::Y, 180)]);
            let walk = sketch.walk(180);
            let names: std::collections::BTreeSet<_> =
                walk.def().legs.iter().map(|leg| walk.scene.name(leg.object)).collect();
            assert!(names.len() == count && walk.end().z > 2.0, "{file}: {names:?} got to {}", walk.end());
            walk.assert_sound();
            let skin = Skin::of(&walk);
            for long in ["DEF-thigh.L", "DEF-shin.L"].into_iter().filter(|_| count == 2) {
                let halves = [long.to_owned(), format!("{long}.001")].map(|name| id_of(&walk.scene, &name));
                let knee = walk.scene.subtree(halves[1])[1].object.id;
                let at = |tick: usize, id| {
                    walk.frames[tick].bone(walk.scene.node(id).unwrap().bone.unwrap()).translation
                };
                let length = |tick: Option<usize>| {
                    let [upper, lower] = halves.map(|half| skin.middle(tick, |bone| bone == half));
                    upper.distance(lower)
                };
                for tick in 0..180 {
                    let [a, b, c] = [halves[0], halves[1], knee].map(|id| at(tick, id));
                    assert!((b - a).angle_between(c - b) < 0.02, "{long} bends at tick {tick}");
                    assert_near(length(Some(tick)), length(None), 0.01);
                }
            }
        }
    }
}
