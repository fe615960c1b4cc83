//! What rolls keeps its height, its line and its speed.

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use proptest::sample::select;
use rigyard::parts::*;
use rigyard::physics::BodyState;

use super::floors::*;
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Roller {
    Ball,
    Capsule,
    Cylinder,
    Wheel,
}

impl Roller {
    const ALL: [Self; 4] = [Self::Ball, Self::Capsule, Self::Cylinder, Self::Wheel];

    /// With its axis along Z.
    fn collider(self, radius: f32) -> Part {
        let shape = match self {
            Self::Ball => Shape::sphere(radius),
            Self::Capsule => Shape::capsule(radius, radius * 4.0),
            Self::Cylinder => Shape::Cylinder(Round { radius, height: radius * 3.0 }),
            Self::Wheel => Shape::Cylinder(Round { radius, height: radius * 0.6 }),
        };
        Part::Collider(Collider { rotation: Vec3::X * 90.0, ..Collider::of(shape) })
    }
}

/// The track of a car of 1,000 kg whose four motors drive it along X at `speed`.
fn drive(settings: WorldSettings, wheel: Roller, speed: f32, torque: f32, seconds: u32) -> Vec<BodyState> {
    let mut sketch = Sketch::default();
    sketch.add("Floor", Vec3::NEG_Y * 0.5, [collider(Shape::cuboid(vec3(600.0, 1.0, 600.0)))]);
    let heavy = |mass| Dynamics { mass: Some(mass), ..Dynamics::default() };
    let car = sketch.body("Car", Vec3::Y * 0.55, Shape::cuboid(vec3(3.6, 0.4, 1.3)), heavy(1000.0));
    for (x, z) in [(1.3, 0.8), (1.3, -0.8), (-1.3, 0.8), (-1.3, -0.8)] {
        let id = sketch.add("Wheel", vec3(x, 0.33, z), [dynamic(heavy(20.0)), wheel.collider(0.33)]);
        let motor = Some(TurnMotor { speed: (speed / 0.33).to_degrees(), torque, ..TurnMotor::default() });
        sketch.join(
            id,
            Some(car),
            Vec3::ZERO,
            JointKind::Hinge(Hinge { axis: Vec3::NEG_Z, motor, ..Hinge::default() }),
        );
    }
    let ticks = seconds * settings.tick_rate;
    sketch.project.settings = settings;
    sketch.run().track(0..=ticks, car)
}

#[test]
fn a_car_runs_straight_and_level_at_the_speed_of_its_wheels() {
    for wheel in [Roller::Ball, Roller::Wheel] {
        for (substeps, torque, seconds) in [(4, 400.0, 15), (16, 200.0, 10)] {
            let track =
                drive(WorldSettings { substeps, ..WorldSettings::default() }, wheel, 15.0, torque, seconds);
            let (hop, veer) = (
                most(&track[30..], |state| (state.pose.translation.y - 0.55).abs()),
                most(&track, |state| state.pose.translation.z.abs()),
            );
            assert!(
                hop < 0.003 && veer < 0.2,
                "{wheel:?}, {substeps} substeps: hops {hop} m, veers {veer} m"
            );
            assert_near(track[track.len() - 1].velocity.x, 15.0, 0.05);
        }
    }
}

#[test]
fn a_ball_rolls_over_a_dynamic_plank_at_its_own_height() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body("Plank", Vec3::Y * 0.1, Shape::cuboid(vec3(12.0, 0.2, 1.0)), weighing(50.0));
    let rolling =
        Dynamics { velocity: Vec3::X * 5.0, spin: Vec3::NEG_Z * 50_f32.to_degrees(), ..weighing(1.0) };
    let ball = sketch.body("Ball", vec3(-5.0, 0.3, 0.0), Shape::sphere(0.1), rolling);
    let track = sketch.run().track(0..=120, ball);
    assert!(most(&track, |state| (state.pose.translation.y - 0.3).abs()) < 0.001);
    assert_near(track[120].pose.translation.x, 5.0, 0.02);
}

#[test]
fn a_skidding_cylinder_ends_up_rolling_at_two_thirds_of_its_speed() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let skidding = Dynamics { velocity: Vec3::X * 9.0, ..weighing(3.0) };
    let id = sketch.add("Cylinder", Vec3::Y * 0.1, [dynamic(skidding), Roller::Cylinder.collider(0.1)]);
    let state = sketch.run().at(90, id);
    assert_close(state.velocity, Vec3::X * 6.0, 0.01);
    assert_close(state.spin, Vec3::NEG_Z * 60.0, 0.1);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_roller_keeps_its_height_its_line_and_its_speed_over_any_seams(
        (floor, side) in (select(&Floor::SEAMED[..]), 0.7_f32..2.5),
        (roller, radius, mass) in (select(&Roller::ALL[..]), any_between(0.01, 0.7), any_between(0.01, 1000.0)),
        (speed, degrees) in (any_between(0.3, 25.0), 0.0_f32..360.0),
        settings in any_settings(),
    ) {
        let (_folder, mut sketch) = floor.sketch(side);
        let (ahead, seconds) = (heading(degrees), (10.0 / speed).min(2.0));
        let start = ahead * -(speed * seconds * 0.5) + vec3(side * 0.5, radius, 0.0);
        let spin = Vec3::Y.cross(ahead) * speed / radius;
        prop_assume!(spin.length() < 600.0);
        let rolling = Dynamics { velocity: ahead * speed, spin: spin.map(f32::to_degrees), ..weighing(mass) };
        let id = sketch.add("Roller", start, [dynamic(rolling), roller.collider(radius)]);
        sketch.object(id).transform.rotation.y = degrees;
        sketch.project.settings = settings.clone();
        let track = sketch.run().track(0..=(seconds / settings.dt()) as Tick, id);
        let substep = settings.dt() / settings.substeps as f32;
        for (tick, state) in track.iter().enumerate() {
            let due = speed * tick as f32 * settings.dt();
            let off = state.pose.translation - start - ahead * due;
            prop_assert!(off.y.abs() < 0.001 + GRAVITY * substep * substep, "{} m up at tick {}", off.y, tick);
            prop_assert!(off.length() < 0.003 + due * 0.01, "{} off after {} m", off, due);
        }
        let turn = track[2].pose.rotation * track[1].pose.rotation.inverse();
        prop_assert!(turn.angle_between(Quat::from_scaled_axis(spin * settings.dt())) < 0.002 + spin.length() * settings.dt() * 0.03);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_car_keeps_its_height_and_its_line(
        wheel in select(&[Roller::Ball, Roller::Wheel][..]),
        (speed, torque) in (3.0_f32..30.0, 150.0_f32..400.0),
        settings in any_settings(),
    ) {
        let track = drive(settings.clone(), wheel, speed, torque, 8);
        let hop = most(&track[settings.tick_rate as usize..], |state| (state.pose.translation.y - 0.55).abs());
        let end = track[track.len() - 1].pose.translation;
        prop_assert!(hop < 0.01 && end.z.abs() < end.x * 0.01, "hops {} m, ends at {}", hop, end);
    }
}
