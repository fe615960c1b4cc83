//! What has no damping keeps its energy, and what has some loses only that.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use proptest::prelude::*;
use proptest::test_runner::Config;
use rigyard::parts::*;
use rigyard::physics::BodyState;

use super::fixtures::*;
use crate::support::*;

fn spring(stiffness: f32, damping: f32, far_anchor: Vec3) -> JointKind {
    JointKind::Spring(Spring { stiffness, damping, far_anchor, ..Spring::default() })
}

/// Of a weight on a spring, about where it would rest.
fn amplitude(state: &BodyState, frequency: f32) -> f32 {
    (state.pose.translation.y + GRAVITY / frequency.powi(2)).hypot(state.velocity.y / frequency)
}

#[test]
fn a_spring_with_no_damping_bobs_as_far_after_20_s() {
    let mut sketch = Sketch::default();
    let weight = sketch.body("Weight", Vec3::ZERO, Shape::sphere(0.05), massed(1.0));
    sketch.join(weight, None, Vec3::ZERO, spring(100.0, 0.0, Vec3::Y));
    let track = sketch.run().track(1100..=1200, weight);
    let span =
        most(&track, |state| state.pose.translation.y) + most(&track, |state| -state.pose.translation.y);
    assert_near(span * 0.5, GRAVITY / 100.0, 0.001);
}

#[test]
fn a_spinning_plank_stays_within_the_speeds_of_eulers_equations() {
    let mut sketch = Sketch::default();
    let dynamics = Dynamics { spin: vec3(1500.0, 300.0, 100.0), ..drifting(Vec3::ZERO) };
    let plank = sketch.body("Plank", Vec3::ZERO, Shape::cuboid(vec3(2.0, 0.05, 0.2)), dynamics);
    for state in sketch.run().track(0..=600, plank) {
        assert_near(state.spin.length().to_degrees(), 1521.5, 16.0);
    }
}

#[test]
fn a_rope_that_snaps_taut_still_stops_its_load() {
    let mut sketch = Sketch::default();
    let load = sketch.body("Load", vec3(0.01, 0.0, 0.0), Shape::sphere(0.1), weighing(1.0));
    sketch.join(
        load,
        None,
        Vec3::ZERO,
        JointKind::Rope(Rope { far_anchor: Vec3::NEG_X * 0.2, length: Some(2.0), soft: None }),
    );
    let track = sketch.run().track(45..=200, load);
    assert!(most(&track, |state| state.pose.translation.y) < -1.95);
}

#[test]
fn a_wheel_on_a_pendulum_does_not_take_up_its_swing() {
    let mut sketch = Sketch::default();
    let bob =
        sketch.body("Bob", Vec3::X, Shape::sphere(0.2), Dynamics { spin: Vec3::Z * 2000.0, ..weighing(1.0) });
    sketch.join(
        bob,
        None,
        Vec3::ZERO,
        JointKind::Rope(Rope { far_anchor: Vec3::NEG_X, length: None, soft: None }),
    );
    let track = sketch.run().track(1000..=1200, bob);
    assert_near(most(&track, |state| state.pose.translation.y), 0.0, 0.02);
    assert_near(track[200].spin.z.to_degrees(), 2000.0, 1.0);
}

#[test]
fn two_welded_balls_that_whirl_as_they_fly_keep_their_spin_and_their_momentum() {
    let mut sketch = Sketch::default();
    let [first, second] = [-1.0, 1.0].map(|side| {
        let dynamics =
            Dynamics { spin: Vec3::Z * 10_f32.to_degrees(), ..drifting(vec3(1.0, side * 5.0, 0.0)) };
        sketch.body("Ball", Vec3::X * side * 0.5, Shape::sphere(0.1), dynamics)
    });
    sketch.join(second, Some(first), Vec3::ZERO, JointKind::Fixed);
    let mut run = sketch.run();
    let [first, second] = [first, second].map(|id| run.at(900, id).velocity);
    assert_close(first.midpoint(second), Vec3::X, 0.005);
    assert_near(first.distance(second), 10.0, 0.1);
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(16) })]

    #[test]
    fn any_spring_has_its_own_period_and_its_own_damping(
        (rate, substeps) in any_rate(), mass in 0.05..500.0_f32, frequency in 3.0..80.0_f32,
        decay in prop_oneof![Just(0.0), 0.02..0.1_f32],
    ) {
        let mut sketch = at_rate(rate, substeps);
        let dynamics = Dynamics { velocity: Vec3::Y * 0.3 * frequency, can_sleep: false, ..massed(mass) };
        let weight = sketch.body("Weight", Vec3::ZERO, Shape::sphere(0.05), dynamics);
        sketch.join(weight, None, Vec3::ZERO, spring(mass * frequency * frequency, 2.0 * mass * decay, Vec3::Y * 5.0));
        let mut run = sketch.run();
        let start = amplitude(&run.at(0, weight), frequency);
        let track = run.track(0..=run.ticks(12.0), weight);
        let last = &track[track.len() - 2 * rate as usize..];
        let mean = last.iter().map(|state| amplitude(state, frequency)).sum::<f32>() / last.len() as f32;
        assert_near(mean / start, (-decay * 11.0).exp(), 0.04);
        let turns = track.windows(2).filter(|pair| pair[0].velocity.y > 0.0 && pair[1].velocity.y <= 0.0).count();
        assert_near(turns as f32, frequency * 12.0 / TAU, 1.0 + frequency * 0.015);
    }

    #[test]
    fn any_pendulum_rises_as_high_after_20_s(
        (rate, substeps) in any_rate(), length in 0.2..5.0_f32, mass in 0.1..200.0_f32, degrees in 15.0..89.0_f32,
        kind in 0..3,
    ) {
        let mut sketch = at_rate(rate, substeps);
        let at = vec3(degrees.to_radians().sin(), -degrees.to_radians().cos(), 0.0) * length;
        let bob = sketch.body("Bob", at, Shape::sphere(length * 0.1), weighing(mass));
        match kind {
            0 => sketch.join(bob, None, -at, hinge(Vec3::Z)),
            1 => sketch.join(bob, None, -at, ball()),
            _ => sketch.join(bob, None, Vec3::ZERO, JointKind::Rope(Rope { far_anchor: -at, length: None, soft: None })),
        }
        let mut run = sketch.run();
        let track = run.track(run.ticks(20.0)..=run.ticks(25.0), bob);
        assert_near(most(&track, |state| state.pose.translation.y), at.y, (length + at.y) * 0.04);
    }

    #[test]
    fn any_pendulum_of_several_links_keeps_its_energy(
        (rate, substeps) in any_rate(), links in 2..5_usize, pitch in 0.3..1.5_f32, ratio in 1.0..20.0_f32,
        degrees in 20.0..90.0_f32,
    ) {
        let mut sketch = at_rate(rate, substeps);
        let chain = Chain { links, pitch, ratio, degrees, kind: hinge(Vec3::Z), link: weighing(1.0), top: Vec3::ZERO };
        let ghosts = sketch.ghost_layer();
        sketch.project.layers[1].ignores.push(ghosts.clone());
        for id in chain.add(&mut sketch, None) {
            sketch.edit_collider(id, |collider| collider.layer = ghosts.clone());
        }
        let mut hanging = Sketch::default();
        Chain { degrees: 0.0, ..chain }.add(&mut hanging, None);
        let (mut run, rest) = (sketch.run(), hanging.run().energy(0));
        let (start, ticks) = (run.energy(0), run.ticks(13.0)..run.ticks(15.0));
        let end = ticks.clone().map(|tick| run.energy(tick)).sum::<f32>() / ticks.len() as f32;
        assert_near((end - rest) / (start - rest), 1.0, 0.05);
    }

    #[test]
    fn any_box_that_tumbles_keeps_its_energy_and_its_angular_momentum(
        (rate, substeps) in any_rate(), size in [0.05..2.0_f32, 0.05..2.0, 0.05..2.0],
        spin in [-900.0..900.0_f32, -900.0..900.0, -900.0..900.0],
    ) {
        let mut sketch = at_rate(rate, substeps);
        sketch.project.settings.gravity = Vec3::ZERO;
        let (size, spin) = (Vec3::from(size), Vec3::from(spin));
        let block = sketch.body("Box", Vec3::ZERO, Shape::cuboid(size), Dynamics { spin, ..weighing(12.0) });
        let moments = size.length_squared() - size * size;
        let momentum = |it: BodyState| it.pose.rotation * (moments * (it.pose.rotation.inverse() * it.spin));
        let mut run = sketch.run();
        let end = run.ticks(10.0);
        assert_near(run.energy(end) / run.energy(0), 1.0, 0.005);
        let [was, is] = [0, end].map(|tick| momentum(run.at(tick, block)));
        assert_near(is.length() / was.length(), 1.0, 0.005);
        prop_assert!(is.angle_between(was).to_degrees() < 10.0, "{was} became {is}");
    }
}
