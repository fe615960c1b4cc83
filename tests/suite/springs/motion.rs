//! Springs against formulas, at any tick rate, and under commands.

use std::f32::consts::TAU;

use glam::{Quat, vec3};
use rigyard::project::ProjectFile;
use rigyard::{Asset, History, Simulation};

use super::*;
use crate::counting::allocations_in;

const RATES: [u32; 3] = [30, 60, 240];

/// The step response of x'' + damping x' + ω² x = ω², from rest.
fn step_response(omega: f32, damping: f32, seconds: f32) -> f32 {
    let (decay, squared) = (damping * 0.5, omega * omega - damping * damping * 0.25);
    let (rate, angle) = (squared.abs().sqrt(), squared.abs().sqrt() * seconds);
    let (even, odd) = if squared > 0.0 { (angle.cos(), angle.sin()) } else { (angle.cosh(), angle.sinh()) };
    1.0 - (-decay * seconds).exp() * (even + decay / rate * odd)
}

#[test]
fn one_spring_is_a_damped_oscillator_at_any_tick_rate() {
    let mut worst = 0.0_f32;
    for rate in RATES.into_iter().chain([50, 144]) {
        for (stiffness, ratio, length) in
            [(2.0, 0.0, 0.5), (2.0, 0.1, 0.5), (4.0, 0.3, 0.05), (1.0, 2.0, 2.0)]
        {
            // A sideways pull that it balances at a fiftieth of a radian.
            let omega = TAU * stiffness;
            let mut sketch = Sketch::default();
            sketch.project.settings.tick_rate = rate;
            sketch.project.settings.gravity = Vec3::X * (0.02 * omega * omega * length);
            let chain = SpringChain { gravity: 1.0, sag: 1.0, ..weightless(stiffness, 0.0) };
            let chain = SpringChain { drag: 2.0 * ratio * omega, ..chain };
            sketch.spring("Bone", &line(Vec3::ZERO, Vec3::NEG_Y * length, 1), chain.clone());
            sketch.spring(
                "Other",
                &line(Vec3::Z, Vec3::Z - Vec3::Y * length, 1),
                SpringChain { damping: chain.drag, drag: 0.0, ..chain.clone() },
            );
            let mut run = sketch.run();
            for tick in 0..=rate * 2 {
                let wanted = step_response(omega, chain.drag, tick as f32 / rate as f32);
                for name in ["Bone 1", "Other 1"] {
                    worst = worst.max((run.joint(tick, name).x / (0.02 * length) - wanted).abs());
                }
            }
        }
    }
    println!("the worst error is {worst} of the amplitude");
    assert!(worst < 0.01, "{worst}");
}

#[test]
fn with_no_stiffness_it_is_a_pendulum_that_keeps_its_energy() {
    let mut sketch = Sketch::default();
    let chain = SpringChain { gravity: 1.0, sag: 1.0, ..weightless(0.0, 0.0) };
    sketch.spring("Bone", &[Vec3::ZERO, Vec3::X], chain);
    let mut run = sketch.run();
    // From level, the period is 1.18034 times that of a small swing.
    let period = 1.18034 * TAU / GRAVITY.sqrt();
    assert_close(run.joint((period * 5.0 * 60.0).round() as Tick, "Bone 1"), Vec3::X, 0.003);
}

fn swept_chain(rate: u32, inertia: f32) -> Run {
    let mut sketch = Sketch::default();
    sketch.project.settings.tick_rate = rate;
    let cart = sketch.cart(Vec3::X, 2.0);
    let root = sketch.spring(
        "Bone",
        &line(Vec3::ZERO, vec3(0.0, -0.6, 0.2), 5),
        SpringChain { inertia, ..Default::default() },
    );
    sketch.hang(root, cart);
    sketch.run()
}

#[test]
fn a_chain_swings_alike_at_any_tick_rate_and_comes_back_to_its_pose() {
    let (mut runs, rest) = (RATES.map(|rate| swept_chain(rate, 1.0)), vec3(0.0, -0.6, 0.2));
    let mut farthest = 0.0_f32;
    for tick in 0..=60 {
        let [slow, usual, fast] =
            [0, 1, 2].map(|nth| runs[nth].span(tick * RATES[nth] / 30, "Bone 0", "Bone 5"));
        assert_close(slow, usual, 1e-3);
        assert_close(fast, usual, 1e-3);
        farthest = farthest.max(usual.distance(rest));
    }
    assert!(farthest > 0.15, "{farthest}");
    assert_close(runs[1].span(300, "Bone 0", "Bone 5"), rest, 1e-4);
}

#[test]
fn it_feels_only_its_share_of_the_wearers_motion() {
    let swing = |inertia: f32| {
        let mut sketch = Sketch::default();
        let cart = sketch.cart(Vec3::X * 9.0, 0.2);
        let root = sketch.spring(
            "Bone",
            &[Vec3::ZERO, Vec3::NEG_Y],
            SpringChain { inertia, ..weightless(1.0, 0.0) },
        );
        sketch.hang(root, cart);
        // A quarter of a period after a sudden start, it lags by the speed over the angular frequency.
        -sketch.run().span(15, "Bone 0", "Bone 1").x * TAU / 0.2
    };
    [0.0, 0.3, 1.0].into_iter().for_each(|inertia| assert_near(swing(inertia), inertia, 0.005));
}

#[test]
fn each_bone_sags_by_its_own_values() {
    let mut sketch = Sketch::default();
    let tip = SpringFactors { stiffness: 0.5, ..SpringFactors::default() };
    let chain = SpringChain { stiffness: 3.0, sag: 1.0, tip: Some(tip), ..SpringChain::default() };
    sketch.spring("Bone", &line(Vec3::ZERO, Vec3::X * 0.6, 3), chain);
    let factors = Some(SpringFactors { gravity: 2.0, ..SpringFactors::default() });
    sketch.give("Bone 1", Part::SpringBone(SpringBone { factors, ..SpringBone::default() }));
    let mut run = sketch.run();
    for (nth, (stiffness, gravity)) in [(3.0, 1.0), (2.25, 2.0), (1.5, 1.0)].into_iter().enumerate() {
        let span = run.span(400, &format!("Bone {nth}"), &format!("Bone {}", nth + 1));
        assert_near(-span.y / span.x, GRAVITY * gravity / ((TAU * stiffness).powi(2) * 0.2), 1e-3);
        assert_near(span.length(), 0.2, 1e-5);
    }
}

#[test]
fn limits_and_hinges_hold_against_gravity() {
    let mut sketch = Sketch::default();
    sketch.project.settings.gravity = vec3(0.0, -9.0, 4.0);
    let limp = SpringChain { stiffness: 0.0, sag: 1.0, limit: Some(20.0), ..SpringChain::default() };
    sketch.spring("Cone", &line(Vec3::ZERO, Vec3::X * 0.3, 3), limp.clone());
    sketch.spring(
        "Hinge",
        &line(Vec3::ZERO, Vec3::X * 0.3, 3),
        SpringChain { hinge: Some(SpringHinge { axis: Vec3::Z }), ..limp },
    );
    let mut run = sketch.run();
    for (name, down) in [("Cone", vec3(0.0, -9.0, 4.0).normalize()), ("Hinge", Vec3::NEG_Y)] {
        for nth in 0..3_u8 {
            let (sine, cosine) = (20.0 * f32::from(nth + 1)).to_radians().sin_cos();
            let span = run.span(200, &format!("{name} {nth}"), &format!("{name} {}", nth + 1));
            assert_close(span, (Vec3::X * cosine + down * sine) * 0.1, 2e-4);
        }
    }
}

#[test]
fn wind_bends_it_by_its_drag_and_only_inside_the_zone() {
    let mut sketch = Sketch::default();
    let wind = Zone::Wind(Wind { velocity: Vec3::X * 6.0, reach: None });
    sketch.add("Fan", Vec3::ZERO, [trigger(cube(4.0)), Part::Zone(wind)]);
    let chain = SpringChain { drag: 3.0, wind: 0.5, gusts: 0.0, ..weightless(1.0, 8.0) };
    sketch.spring("In", &[Vec3::ZERO, Vec3::NEG_Y * 0.5], chain.clone());
    let outside = sketch.spring("Out", &[Vec3::Z * 2.2, vec3(0.0, -0.5, 2.2)], chain.clone());
    sketch.spring("Gusty", &[Vec3::Z, vec3(0.0, -0.5, 1.0)], SpringChain { gusts: 0.5, ..chain });
    let mut run = sketch.run();
    let span = run.span(400, "In 0", "In 1");
    assert_near(span.x / -span.y, 3.0 * 3.0 / (TAU * TAU * 0.5), 1e-3);
    assert_near(run.spring(400, outside).offset, 0.0, 1e-6);
    assert!(run.joint(400, "Gusty 1").distance(run.joint(420, "Gusty 1")) > 0.01);
}

/// A chain that is still swinging from a push to its body.
fn shaken() -> (Sketch, ObjectId, ObjectId) {
    let mut sketch = Sketch::default();
    let body = sketch.body("Body", Vec3::ZERO, Shape::sphere(0.05), drifting(Vec3::ZERO));
    let root = sketch.spring("Bone", &line(Vec3::NEG_Y * 0.1, Vec3::NEG_Y * 0.7, 3), SpringChain::default());
    sketch.hang(root, body);
    for (tick, impulse) in [(2, Vec3::X), (10, Vec3::NEG_X)] {
        sketch.input(tick, body, Input::Push(Push { impulse, off_centre: None }));
    }
    (sketch, body, root)
}

#[test]
fn a_teleport_of_any_length_leaves_the_swing_as_it_was() {
    let mut plain = shaken().0.run();
    for (to, degrees) in [(Vec3::Z * 0.3, 0.0), (vec3(300.0, 20.0, 0.0), 120.0)] {
        let (mut sketch, body, _) = shaken();
        sketch.input(
            14,
            body,
            Input::Teleport(Teleport { to, turned: Some(Turned { rotation: Vec3::Y * degrees }) }),
        );
        let (mut run, turn) = (sketch.run(), Quat::from_rotation_y(f32::to_radians(degrees)));
        for tick in 15..60 {
            assert_close(
                run.span(tick, "Bone 0", "Bone 3"),
                turn * plain.span(tick, "Bone 0", "Bone 3"),
                1e-3,
            );
        }
    }
    assert!(plain.span(20, "Bone 0", "Bone 3").x > 0.03);
}

#[test]
fn a_jump_that_nothing_announces_is_taken_for_a_teleport() {
    let mut sketch = Sketch::default();
    let cart = sketch.cart(Vec3::X * 3.0, 180.0);
    let root = sketch.spring("Bone", &line(Vec3::ZERO, Vec3::NEG_Y * 0.5, 3), SpringChain::default());
    sketch.hang(root, cart);
    let mut run = sketch.run();
    assert_close(run.joint(2, "Bone 0"), Vec3::X * 3.0, 1e-3);
    (0..20).for_each(|tick| assert_near(run.spring(tick, root).offset, 0.0, 1e-3));
}

#[test]
fn a_take_fades_it_out_and_in_and_a_rewind_gives_the_same_bits() {
    let ((mut sketch, _, root), mut plain) = (shaken(), shaken().0.run());
    sketch.input(10, root, Input::SetWeight(SetWeight { weight: 0.0, fade: 0.2 }));
    sketch.input(40, root, Input::SetWeight(SetWeight { weight: 1.0, fade: 0.0 }));
    let mut run = sketch.run();
    assert_near(run.spring(16, root).swing, plain.spring(16, root).swing * 0.5, 0.01);
    assert_close(run.span(23, "Bone 0", "Bone 3"), Vec3::NEG_Y * 0.6, 1e-6);
    let hash = |run: &mut Run, tick| {
        run.timeline.seek(tick);
        run.timeline.frame().state_hash()
    };
    let hashes = [35, 70].map(|tick| hash(&mut run, tick));
    hash(&mut run, 5);
    assert_eq!([35, 70].map(|tick| hash(&mut run, tick)), hashes);
}

#[test]
fn a_game_spawns_and_fades_springs_and_a_steady_tick_allocates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let asset = |name: &str, sketch: &Sketch| {
        ProjectFile::save(&sketch.project, &folder.path().join(name)).unwrap();
        Asset::open(folder.path().join(name)).unwrap()
    };
    let mut prefab = Sketch::default();
    let post = prefab.add("Post", Vec3::ZERO, []);
    let limp = SpringChain { stiffness: 0.0, sag: 1.0, ..SpringChain::default() };
    let root = prefab.spring("Bone", &line(Vec3::Y * 0.3, vec3(0.6, 0.3, 0.0), 3), limp);
    prefab.hang(root, post);
    let mut level = Sketch::default();
    level.blockout("Ramp", Vec3::X * 50.0, Piece::default());
    level.floor();
    let (level, prefab) = (asset("level.ron", &level), asset("post.ron", &prefab));
    let mut game = Simulation::new(&level, History::Off);
    let prefab = game.add_prefab(&prefab).unwrap();
    let copies = [0.0, 5.0].map(|x| game.spawn(prefab, rigyard::WorldPose::at([x, 0.0, 0.0])).unwrap());
    game.step();
    game.set_spring_weight(copies[1], 0.0, 0.1).unwrap();
    (0..120).for_each(|_| game.step());
    let height = |copy| game.transform(game.find_under(copy, "Bone 3").unwrap(), 1.0).unwrap()[13];
    assert_near(height(copies[0]), 0.02, 1e-3);
    assert_near(height(copies[1]), 0.3, 1e-5);
    let floor = game.find("Floor").unwrap();
    assert_mentions(&game.set_spring_weight(floor, 0.0, 0.0).unwrap_err().to_string(), &["Floor", "spring"]);
    assert_eq!(allocations_in(|| (0..20).for_each(|_| game.step())), 0);
}

#[test]
fn scaled_and_mirrored_bones_swing_as_plain_ones_do() {
    let tip = |scale: Vec3| {
        let mut sketch = Sketch::default();
        let holder = sketch.add("Holder", Vec3::ZERO, []);
        sketch.object(holder).transform.scale = scale;
        let joints = line(Vec3::ZERO, vec3(0.5, 0.0, 0.3) / scale, 3);
        let root = sketch.spring("Bone", &joints, SpringChain { sag: 1.0, ..SpringChain::default() });
        sketch.hang(root, holder);
        sketch.run().joint(25, "Bone 3")
    };
    assert!(tip(Vec3::ONE).y < -0.1);
    for scale in [Vec3::splat(0.01), vec3(-1.0, 1.0, 1.0), vec3(2.0, 0.5, -3.0)] {
        assert_close(tip(scale), tip(Vec3::ONE), 1e-4);
    }
}

proptest::proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_valid_settings_keep_each_bone_its_length(
        stiffness in 0.0..30.0_f32,
        damping in 0.0..400.0_f32,
        gravity in 0.0..100.0_f32,
        follow in 0.0..=1.0_f32,
        size in -3.0..2.0_f32,
        rate in 10..400_u32,
    ) {
        let (mut sketch, length) = (Sketch::default(), 10.0_f32.powf(size));
        sketch.project.settings.tick_rate = rate;
        sketch.floor();
        let cart = sketch.cart(vec3(1.0, -1.0, 0.0), 5.0);
        let chain = SpringChain { stiffness, damping, gravity, follow, sag: 1.0, ..SpringChain::default() };
        let root = sketch.spring("Bone", &line(Vec3::Y * 0.5, vec3(0.0, 0.5, length * 4.0), 4), chain);
        sketch.hang(root, cart);
        assert_near(sketch.run().span(rate / 2, "Bone 3", "Bone 4").length(), length, length * 1e-3);
    }
}
