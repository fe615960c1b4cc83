//! Being shoved never makes a character faster than what shoves it.

use glam::{Vec3, vec3};
use proptest::prelude::*;
use rigyard::parts::*;
use rigyard::physics::BodyState;

use super::floors::*;
use crate::support::*;

/// The track of a character that a pusher drives a crate into, for four metres along Z.
fn bulldoze(settings: WorldSettings, mass: f32, speed: f32) -> Vec<BodyState> {
    let mut sketch = Sketch::default();
    sketch.floor();
    let hero = sketch.add("Hero", Vec3::Z * 2.5, [Part::Character(Character::default())]);
    sketch.body(
        "Crate",
        vec3(0.0, 0.5, 1.02),
        cube(1.0),
        Dynamics { mass: Some(mass), ..Dynamics::default() },
    );
    let route = Route { waypoints: vec![Vec3::Z * 4.0], speed, wait: 0.0, ease: false, repeat: Repeat::Once };
    let pusher = Body::Kinematic(Kinematics { route: Some(route), ..Kinematics::default() });
    sketch.add("Pusher", Vec3::Y * 0.5, [Part::Body(pusher), collider(cube(1.0))]);
    let ticks = settings.tick_at(4.0 / speed + 1.0);
    sketch.project.settings = settings;
    sketch.run().track(0..=ticks, hero)
}

#[test]
fn a_driven_crate_shoves_a_character_along_at_its_own_speed() {
    let track = bulldoze(WorldSettings::default(), 500.0, 2.0);
    assert!(most(&track, |state| state.velocity.length()) < 2.05);
    assert_near(track[110].pose.translation.z - track[50].pose.translation.z, 2.0, 0.05);
    // It then skids to a stop.
    assert_near(track[180].pose.translation.z, 5.8 + 4.0 / (2.0 * 0.6 * GRAVITY), 0.15);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_driven_crate_launches_a_character(
        (mass, speed) in (any_between(1.0, 50_000.0), any_between(0.5, 10.0)),
        settings in any_settings(),
    ) {
        let track = bulldoze(settings, mass, speed);
        let fastest = most(&track, |state| state.velocity.length());
        prop_assert!(fastest < speed * 1.05, "{} m/s", fastest);
        let end = track[track.len() - 1].pose.translation;
        prop_assert!(end.with_z(0.0).length() > 0.5 || end.z > 5.7, "it was left in the crate, at {}", end);
    }

    #[test]
    fn no_boulder_gives_a_character_more_than_its_own_speed(
        (mass, speed, bounce) in (any_between(1.0, 50_000.0), any_between(1.0, 20.0), 0.0_f32..1.0),
        (aside, weight) in (0.0_f32..0.5, any_between(5.0, 500.0)),
        settings in any_settings(),
    ) {
        let mut sketch = Sketch::default();
        sketch.floor();
        let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(Character { mass: weight, ..Character::default() })]);
        let hurled = Dynamics { mass: Some(mass), ..drifting(Vec3::X * speed) };
        let boulder = sketch.body("Boulder", vec3(-1.5, 0.9, aside), Shape::sphere(0.5), hurled);
        sketch.make_of(boulder, Material { bounce, ..Material::named(MaterialName::default()) });
        sketch.project.settings = settings.clone();
        let track = sketch.run().track(0..=2 * settings.tick_rate, hero);
        let fastest = most(&track, |state| state.velocity.length());
        prop_assert!(fastest <= speed * 1.01, "{} m/s", fastest);
        prop_assert!(mass < weight || fastest > speed * 0.05, "only {} m/s", fastest);
    }
}
