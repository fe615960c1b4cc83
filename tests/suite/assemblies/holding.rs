//! Chains, cars and ragdolls hold together, come to rest and sleep, at the default settings.

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use proptest::test_runner::Config;
use rigyard::parts::*;

use super::fixtures::*;
use crate::support::*;

#[test]
fn a_load_of_a_hundred_links_mass_swings_within_the_length_of_its_chain() {
    let mut sketch = Sketch::default();
    let mut above = None;
    for x in [0.1, 0.3, 0.5] {
        let link = sketch.body("Link", Vec3::X * x, Shape::cuboid(vec3(0.18, 0.04, 0.04)), massed(1.0));
        sketch.join(link, above.replace(link), Vec3::NEG_X * 0.1, ball());
    }
    let load = sketch.body("Load", Vec3::X * 0.8, Shape::sphere(0.18), massed(100.0));
    sketch.join(load, above, Vec3::NEG_X * 0.2, ball());
    let mut run = sketch.run();
    let track = run.track(0..=600, load);
    assert_near(most(&track, |state| state.pose.translation.length()), 0.8, 0.8 * 0.015);
    assert_near(most(&track, |state| -state.pose.translation.y), 0.8, 0.8 * 0.015);
    run.assert_no_incident();
}

#[test]
fn a_chain_of_150_beads_hangs_still() {
    let mut sketch = Sketch::default();
    let mut above = None;
    for nth in 0..150 {
        let bead =
            sketch.body("Bead", Vec3::Y * (47.0 - 0.3 * nth as f32), Shape::sphere(0.1), Dynamics::default());
        sketch.join(bead, above.replace(bead), Vec3::Y * 0.15, ball());
    }
    let mut run = sketch.run();
    let track = run.track(0..=600, above.unwrap());
    assert!(most(&track, |state| state.pose.translation.distance(Vec3::Y * 2.3)) < 0.02);
    assert!(run.is_asleep(600));
    run.assert_no_incident();
}

#[test]
fn two_hundred_links_hold_a_load_of_two_hundred_times_their_mass() {
    let mut sketch = Sketch::default();
    let links = Chain { links: 200, ratio: 200.0, ..Chain::default() }.add(&mut sketch, None);
    let mut run = sketch.run();
    assert!(run.widest_gap(90) < 0.001);
    assert_close(run.position(90, links[199]), Vec3::NEG_Y * 39.9, 0.04);
    run.assert_no_incident();
}

fn leg(sketch: &mut Sketch, height: f32, trunk_mass: f32) {
    sketch.floor();
    let mut above = sketch.body(
        "Trunk",
        Vec3::Y * (height + 1.1),
        Shape::cuboid(vec3(0.3, 0.6, 0.2)),
        massed(trunk_mass),
    );
    for (name, y, mass) in [("Thigh", 0.6, 8.0), ("Shin", 0.2, 4.0)] {
        let limb = sketch.body(name, Vec3::Y * (height + y), Shape::capsule(0.06, 0.4), massed(mass));
        sketch.join(limb, Some(std::mem::replace(&mut above, limb)), Vec3::Y * 0.2, ball());
    }
}

#[test]
fn a_leg_that_falls_15_m_keeps_its_joints_within_a_centimetre() {
    let mut sketch = Sketch::default();
    leg(&mut sketch, 15.0, 40.0);
    let mut run = sketch.run();
    assert!(run.widest_gap(180) < 0.01);
    run.assert_no_incident();
}

#[test]
fn a_parked_car_sleeps_where_it_stands() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let car = car(&mut sketch, 1000.0, 20.0);
    let mut run = sketch.run();
    assert!(run.is_asleep(90));
    assert_close(run.position(600, car), Vec3::Y * 0.55, 0.005);
}

#[test]
fn a_welded_beam_neither_droops_nor_springs_up() {
    let mut sketch = Sketch::default();
    let links = Chain { kind: JointKind::Fixed, degrees: 90.0, ..Chain::default() }.add(&mut sketch, None);
    let track = sketch.run().track(0..=90, links[9]);
    assert!(most(&track, |state| state.pose.translation.y.abs()) < 0.03);
}

#[test]
fn a_bridge_of_light_planks_takes_a_heavy_crate() {
    let mut sketch = Sketch::default();
    let mut last = None;
    for nth in 0..12 {
        let plank = sketch.body(
            "Plank",
            Vec3::X * (0.25 + 0.5 * nth as f32),
            Shape::cuboid(vec3(0.48, 0.08, 1.5)),
            massed(4.0),
        );
        sketch.join(plank, last.replace(plank), Vec3::NEG_X * 0.25, hinge(Vec3::Z));
    }
    sketch.join(last.unwrap(), None, Vec3::X * 0.25, hinge(Vec3::Z));
    let load = sketch.body("Crate", vec3(3.0, 0.6, 0.0), cube(0.9), massed(400.0));
    let mut run = sketch.run();
    let start = run.energy(0);
    assert!(run.widest_gap(120) < 0.015);
    assert!((0..=120).all(|tick| run.energy(tick) <= start + 1.0));
    assert_near(run.position(120, load).y, 0.35, 0.2);
    run.assert_no_incident();
}

#[test]
fn a_whipping_chain_of_slender_links_gains_no_energy() {
    let mut sketch = Sketch::default();
    let links = Chain { degrees: 90.0, ..Chain::default() }.add(&mut sketch, None);
    sketch.object(links[9]).parts[0] = dynamic(Dynamics { velocity: Vec3::Z * 0.3, ..massed(1.0) });
    let mut run = sketch.run();
    let swing = 10.0 * GRAVITY * 1.0;
    assert!((0..=900).all(|tick| run.energy(tick) < swing * 0.03));
}

#[test]
fn only_what_needs_more_substeps_takes_them() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let lone = sketch.body("Crate", vec3(5.0, 3.0, 0.0), cube(1.0), massed(1.0));
    let door =
        sketch.body("Door", vec3(9.0, 2.0, 0.0), cube(1.0), Dynamics { spin: Vec3::Y * 90.0, ..massed(1.0) });
    sketch.join(door, None, Vec3::X * 0.5, hinge(Vec3::Y));
    let [light, heavy] = [(1.0, 0.0), (200.0, 3.0)].map(|(ratio, z)| {
        Chain { ratio, degrees: 20.0, top: vec3(0.0, 5.0, z), ..Chain::default() }.add(&mut sketch, None)[0]
    });
    let mut run = sketch.run();
    let [lone, door, light, heavy] = [lone, door, light, heavy].map(|id| run.substeps(30, id));
    assert_eq!([lone, door], [4, 4]);
    assert!(light > 4 && light <= 12 && heavy >= 3 * light, "{light} and {heavy}");
}

#[test]
fn a_crate_rides_a_lift_as_smoothly_when_a_heavy_chain_hangs_from_that() {
    let mut sketch = Sketch::default();
    let route = Some(Route { waypoints: vec![Vec3::Y * 8.0], speed: 2.0, ..Route::default() });
    let body = Part::Body(Body::Kinematic(Kinematics { route, turn: None, parked: false }));
    let lift = sketch.add("Lift", Vec3::ZERO, [body, collider(Shape::cuboid(vec3(3.0, 0.2, 3.0)))]);
    let rider = sketch.body("Crate", Vec3::Y * 0.6, cube(1.0), massed(10.0));
    for (ratio, x) in [(100.0, -1.0), (1.0, 1.0)] {
        Chain { links: 4, ratio, top: vec3(x, -0.2, 0.0), ..Chain::default() }.add(&mut sketch, Some(lift));
    }
    let mut run = sketch.run();
    assert!(run.widest_gap(400) < 0.002);
    (0..400)
        .for_each(|tick| assert_near(run.position(tick, rider).y - run.position(tick, lift).y, 0.6, 0.003));
}

#[test]
fn assemblies_run_the_same_straight_or_rewound() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let hips = ragdoll(&mut sketch, Vec3::Y * 2.0, vec3(2.0, 0.0, 1.0));
    Chain { links: 5, ratio: 50.0, degrees: 80.0, top: vec3(1.0, 1.3, 0.5), ..Chain::default() }
        .add(&mut sketch, None);
    sketch.body(
        "Plank",
        vec3(-3.0, 4.0, 0.0),
        Shape::cuboid(vec3(1.0, 0.1, 0.3)),
        Dynamics { spin: Vec3::splat(300.0), ..massed(2.0) },
    );
    sketch.input(70, hips, Input::Teleport(Teleport::to(vec3(-3.0, 2.0, 0.0))));
    let mut run = sketch.run();
    let mut hash_at = |tick| {
        run.timeline.seek(tick);
        run.timeline.frame().state_hash()
    };
    let straight: Vec<_> = (0..=150).map(&mut hash_at).collect();
    for tick in [149, 119, 89, 59, 29] {
        assert_eq!(hash_at(tick), straight[tick as usize], "tick {tick}");
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(12) })]

    #[test]
    fn any_chain_swings_within_its_length_and_gains_no_energy(
        (rate, substeps) in any_rate(), links in 2..24_usize, pitch in 0.05..1.0_f32, mass in 0.05..30.0_f32,
        ratio in 1.0..200.0_f32, degrees in 10.0..90.0_f32, is_hinged: bool,
    ) {
        let mut sketch = at_rate(rate, substeps);
        let kind = if is_hinged { hinge(Vec3::Z) } else { ball() };
        let chain = Chain { links, pitch, ratio, degrees, kind, link: massed(mass), top: Vec3::ZERO };
        let load = chain.add(&mut sketch, None)[links - 1];
        let mut run = sketch.run();
        let (start, length) = (run.energy(0), pitch * (links as f32 - 0.5));
        let weight = mass * (links as f32 + ratio) * GRAVITY;
        for tick in 0..=run.ticks(2.5) {
            prop_assert!(run.position(tick, load).length() < length * 1.02, "at tick {tick}");
            prop_assert!(run.energy(tick) < start + weight * length * 0.02, "at tick {tick}");
        }
        run.assert_no_incident();
    }

    #[test]
    fn any_chain_that_hangs_straight_falls_asleep(
        (rate, substeps) in any_rate(), links in 2..25_usize, pitch in 0.05..1.0_f32, ratio in 1.0..200.0_f32,
    ) {
        let mut sketch = at_rate(rate, substeps);
        let load = Chain { links, pitch, ratio, ..Chain::default() }.add(&mut sketch, None)[links - 1];
        let mut run = sketch.run();
        let end = run.ticks(5.0);
        prop_assert!(run.is_asleep(end));
        assert_near(run.position(end, load).y, -pitch * (links as f32 - 0.5), 0.01);
    }

    #[test]
    fn any_leg_holds_together_as_it_lands(
        (rate, substeps) in any_rate(), height in 0.5..30.0_f32, trunk_mass in 10.0..400.0_f32,
    ) {
        let mut sketch = at_rate(rate, substeps);
        leg(&mut sketch, height, trunk_mass);
        let mut run = sketch.run();
        let widest = run.widest_gap(run.ticks(3.5));
        prop_assert!(widest < 0.01, "{widest}");
    }

    #[test]
    fn any_braked_car_stays_on_a_slope_and_sleeps(
        (rate, substeps) in any_rate(), mass in 200.0..5000.0_f32, ratio in 10.0..200.0_f32, degrees in -20.0..20.0_f32,
    ) {
        let mut sketch = at_rate(rate, substeps);
        sketch.project.settings.gravity = Quat::from_rotation_z(degrees.to_radians()) * Vec3::NEG_Y * GRAVITY;
        sketch.floor();
        let car = car(&mut sketch, mass, mass / ratio);
        let mut run = sketch.run();
        let end = run.ticks(4.0);
        prop_assert!(run.is_asleep(end));
        assert_close(run.position(end, car), Vec3::Y * 0.55, 0.03);
    }

    #[test]
    fn any_thrown_ragdoll_holds_together_and_falls_asleep(
        (rate, substeps) in any_rate(), height in 0.1..8.0_f32, velocity in [-6.0..6.0_f32, -3.0..3.0, -6.0..6.0],
    ) {
        let mut sketch = at_rate(rate, substeps);
        sketch.floor();
        ragdoll(&mut sketch, Vec3::Y * height, velocity.into());
        let mut run = sketch.run();
        let end = run.ticks(8.0);
        let widest = run.widest_gap(end);
        prop_assert!(widest < 0.012, "{widest}");
        let speeds: Vec<_> = run.timeline.frame().bodies.iter().map(|it| (it.velocity.length(), it.spin.length())).collect();
        prop_assert!(run.is_asleep(end), "{speeds:.3?}");
        run.assert_no_incident();
    }
}
