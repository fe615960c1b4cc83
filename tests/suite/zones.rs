//! Wind, magnets, conveyors and bounce pads.

use glam::{Quat, Vec3, vec3};
use rigyard::parts::*;

use crate::support::*;

fn volume(sketch: &mut Sketch, zone: Zone) -> ObjectId {
    sketch.add("Zone", Vec3::ZERO, [trigger(cube(40.0)), Part::Zone(zone)])
}

/// A slab whose top is at y = 0.
fn surface(sketch: &mut Sketch, zone: Zone) -> ObjectId {
    let floor = sketch.floor();
    sketch.object(floor).parts.push(Part::Zone(zone));
    floor
}

#[test]
fn wind_drags_with_the_square_of_its_speed_along_the_zones_own_axes() {
    let mut sketch = Sketch::default();
    let zone = volume(&mut sketch, Zone::Wind(Wind { velocity: Vec3::X * 10.0, reach: None }));
    sketch.object(zone).transform.rotation.y = 90.0;
    let sail =
        sketch.body("Sail", Vec3::ZERO, cube(1.0), Dynamics { mass: Some(48.0), ..drifting(Vec3::ZERO) });
    let outside = sketch.body("Outside", Vec3::Y * 30.0, cube(1.0), drifting(Vec3::ZERO));
    let mut run = sketch.run();
    // With ½ρCA/m = 0.01 per metre, the slip of the air is 10 / (1 + 0.1 t).
    assert_close(run.at(120, sail).velocity, Vec3::NEG_Z * (10.0 - 10.0 / 1.2), 0.01);
    assert_eq!(run.at(120, outside).velocity, Vec3::ZERO);
}

#[test]
fn a_feather_never_outruns_the_wind() {
    let mut sketch = Sketch::default();
    volume(&mut sketch, Zone::Wind(Wind { velocity: Vec3::X * 30.0, reach: None }));
    let feather =
        sketch.body("Feather", Vec3::ZERO, cube(1.0), Dynamics { mass: Some(0.001), ..drifting(Vec3::ZERO) });
    assert_near(most(&sketch.run().track(0..=20, feather), |state| state.velocity.length()), 30.0, 0.01);
}

#[test]
fn a_fan_holds_a_ball_where_its_drag_equals_the_weight() {
    let mut sketch = Sketch::default();
    volume(&mut sketch, Zone::Wind(Wind { velocity: Vec3::Y * 20.0, reach: Some(10.0) }));
    let ball = sketch.body("Ball", Vec3::NEG_Y * 18.0, cube(1.0), weighing(2.0));
    let needed = (2.0 * GRAVITY / (0.5 * 1.2 * 0.8)).sqrt();
    assert_near(sketch.run().position(900, ball).y, -20.0 + 10.0 * (1.0 - needed / 20.0), 0.03);
}

#[test]
fn a_magnet_pulls_all_masses_alike_and_fades_with_distance() {
    for (strength, reach, expected) in
        [(6.0, None, 6.0), (-6.0, None, -6.0), (6.0, Some(15.0), 2.0), (6.0, Some(5.0), 0.0)]
    {
        let mut sketch = Sketch::default();
        volume(&mut sketch, Zone::Magnet(Magnet { strength, reach, damping: 0.0 }));
        let light = sketch.body("Light", Vec3::X * 10.0, cube(1.0), drifting(Vec3::ZERO));
        let heavy = sketch.body(
            "Heavy",
            Vec3::Z * 10.0,
            cube(1.0),
            Dynamics { mass: Some(500.0), ..drifting(Vec3::ZERO) },
        );
        let mut run = sketch.run();
        assert_close(run.acceleration(0, 6, light), Vec3::NEG_X * expected, 0.01);
        assert_close(run.acceleration(0, 6, heavy), Vec3::NEG_Z * expected, 0.01);
    }
}

#[test]
fn a_zone_acts_only_on_layers_that_its_trigger_meets() {
    let mut sketch = Sketch::default();
    let layer = sketch.ghost_layer();
    volume(&mut sketch, Zone::Magnet(Magnet::default()));
    let ghost = sketch.body("Ghost", Vec3::X * 5.0, cube(1.0), drifting(Vec3::ZERO));
    sketch.edit_collider(ghost, |collider| collider.layer = layer.clone());
    assert_eq!(sketch.run().at(30, ghost).velocity, Vec3::ZERO);
}

#[test]
fn a_conveyor_brings_its_load_up_to_speed_by_friction() {
    // Which collider comes first in a pair decides the sign of the belt's velocity in the solver.
    for belt_first in [true, false] {
        for body in [Body::Static, Body::Kinematic(Kinematics::default())] {
            let mut sketch = Sketch::default();
            let belt = surface(&mut sketch, Zone::Conveyor(Conveyor { velocity: Vec3::X * 3.0 }));
            sketch.object(belt).transform.rotation.y = 30.0;
            sketch.object(belt).parts.push(Part::Body(body));
            let load = sketch.body("Load", Vec3::Y * 0.1, Shape::cuboid(vec3(1.0, 0.2, 1.0)), weighing(5.0));
            if !belt_first {
                sketch.project.objects.reverse();
            }
            let mut run = sketch.run();
            let along = Quat::from_rotation_y(30_f32.to_radians()) * Vec3::X;
            assert_close(run.acceleration(5, 20, load), along * 0.6 * GRAVITY, 0.1);
            assert_close(run.at(300, load).velocity, along * 3.0, 0.01);
        }
    }
}

#[test]
fn a_conveyor_moves_its_load_on_once_a_gate_lifts() {
    let mut sketch = Sketch::default();
    surface(&mut sketch, Zone::Conveyor(Conveyor { velocity: Vec3::X }));
    let gate = sketch.add(
        "Gate",
        vec3(2.0, 0.5, 0.0),
        [Part::Body(Body::Kinematic(Kinematics::default())), collider(cube(1.0))],
    );
    let load = sketch.body("Load", Vec3::Y * 0.25, cube(0.5), weighing(5.0));
    sketch.input(400, gate, Input::Disable);
    let mut run = sketch.run();
    assert_near(run.position(400, load).x, 1.25, 0.01);
    assert_close(run.at(460, load).velocity, Vec3::X, 0.01);
}

#[test]
fn a_bounce_pad_launches_at_its_own_speed_from_any_fall() {
    for height in [0.0, 0.3, 6.0] {
        let mut sketch = Sketch::default();
        sketch.material().static_friction = 0.0;
        sketch.material().dynamic_friction = 0.0;
        surface(&mut sketch, Zone::BouncePad(BouncePad { launch: Vec3::Y * 7.0 }));
        let skipping = Dynamics { velocity: Vec3::X * 2.0, ..weighing(3.0) };
        let ball = sketch.body("Ball", Vec3::Y * (0.5 + height), Shape::sphere(0.5), skipping);
        let track = sketch.run().track(0..=130, ball);
        let launch = track.iter().position(|state| state.velocity.y > 0.0).unwrap();
        assert_close(track[launch].velocity, vec3(2.0, 7.0, 0.0), 0.01);
        assert_near(
            most(&track[launch..], |state| state.pose.translation.y) - 0.5,
            49.0 / (2.0 * GRAVITY),
            0.15,
        );
    }
}

#[test]
fn the_underside_of_a_bounce_pad_is_an_ordinary_surface() {
    let mut sketch = Sketch::default();
    surface(&mut sketch, Zone::BouncePad(BouncePad::default()));
    let ball = sketch.body("Ball", Vec3::NEG_Y * 3.0, Shape::sphere(0.5), drifting(Vec3::Y * 3.0));
    assert_close(sketch.run().at(60, ball).velocity, Vec3::ZERO, 0.05);
}
