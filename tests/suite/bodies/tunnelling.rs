//! Thin and small things stay on their own side of a static mesh.

use glam::{Vec3, vec3};
use proptest::prelude::*;
use proptest::sample::select;
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::physics::Status;

use super::floors::*;
use crate::gltf_files::GltfSketch;
use crate::support::*;

fn coin() -> Shape {
    Shape::Cylinder(Round { radius: 0.012, height: 0.002 })
}

fn any_vector(most: f32) -> impl Strategy<Value = Vec3> {
    [-most..most, -most..most, -most..most].prop_map(Vec3::from)
}

#[test]
fn a_coin_comes_to_rest_on_a_mesh_from_any_angle() {
    let (_folder, mut sketch) = Floor::Quad.sketch(1.0);
    let mut random = fastrand::Rng::with_seed(3);
    let mut drops = vec![(vec3(6.3, 1.0, -14.4), vec3(2.0, 70.0, 50.0))];
    drops.extend((0..100).map(|nth| {
        let at = vec3((nth % 10) as f32 * 2.5 - 12.0, 0.5 + random.f32(), (nth / 10) as f32 * 2.5 - 12.0);
        (at, Vec3::from([(); 3].map(|()| random.f32() * 360.0)))
    }));
    let drop = |(at, rotation)| {
        let id = sketch.body("Coin", at, coin(), Dynamics::default());
        sketch.object(id).transform.rotation = rotation;
        id
    };
    let coins: Vec<_> = drops.into_iter().map(drop).collect();
    let mut run = sketch.run();
    let ends: Vec<_> = coins.iter().map(|&id| run.at(600, id)).collect();
    for state in &ends {
        // Flat, or on its rim.
        let (sin, height) = ((state.pose.rotation * Vec3::Y).y.abs().min(1.0), state.pose.translation.y);
        assert_near(height, 0.001 * sin + 0.012 * (1.0 - sin * sin).sqrt(), 5e-4);
    }
    let asleep = ends.iter().filter(|state| state.status == Status::Asleep).count();
    assert!(asleep >= 95, "{asleep} are asleep");
}

#[test]
fn a_heavy_crate_does_not_press_a_coin_through_a_mesh() {
    for (mass, height) in [(1.0, 0.26), (50.0, 0.26), (50.0, 2.0), (2000.0, 1.0)] {
        let (_folder, mut sketch) = Floor::Grid.sketch(1.0);
        let id = sketch.body("Coin", vec3(0.3, 0.001, 0.4), coin(), Dynamics::default());
        let load = sketch.body("Crate", vec3(0.35, height, 0.4), cube(0.5), weighing(mass));
        sketch.input(120, load, Input::Teleport(Teleport::to(vec3(3.0, 0.25, 0.0))));
        assert_near(sketch.run().position(240, id).y, 0.001, 5e-4);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn nothing_that_is_hurled_about_gets_out_of_a_room_of_triangles(
        (form, width, flatness) in (select(&Form::ALL[..]), any_between(0.01, 1.0), any_between(0.01, 1.0)),
        (mass, bounce) in (any_between(0.001, 100.0), select(&[0.0_f32, 0.0, 0.8][..])),
        (rotation, direction, axis) in (any_vector(180.0), any_vector(1.0), any_vector(1.0)),
        (speed, spin) in (any_between(0.5, 200.0), any_between(10.0, 20_000.0)),
        settings in any_settings(),
    ) {
        let (_folder, mut sketch) = GltfSketch::of_mesh(&primitives::cuboid(Vec3::splat(3.0))).sketch();
        sketch.material().bounce = bounce;
        let hurled = Dynamics { velocity: direction * speed, spin: axis * spin, ..weighing(mass) };
        let thing = sketch.add("Thing", Vec3::ZERO, [dynamic(hurled), form.collider(width, (width * flatness).max(0.001))]);
        sketch.object(thing).transform.rotation = rotation;
        sketch.project.settings = settings.clone();
        let track = sketch.run().track(0..=3 * settings.tick_rate, thing);
        let farthest = most(&track, |state| state.pose.translation.abs().max_element());
        // A cone's origin is not its middle.
        prop_assert!(farthest < 1.5 + width * flatness * 0.5, "it got to {}", farthest);
        // It is never held still in the air, or in a wall.
        let is_stalled = |pair: &[rigyard::physics::BodyState]| {
            let speed = pair[0].velocity.length().min(pair[1].velocity.length());
            speed > 0.5 && pair[0].pose.translation.distance(pair[1].pose.translation) < speed * settings.dt() * 0.01
        };
        let stalls: Vec<_> = track.windows(2).map(is_stalled).collect();
        prop_assert!(!stalls.windows(4).any(|ticks| ticks == [true; 4]), "it stalls");
    }
}
