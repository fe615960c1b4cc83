//! Rigid bodies against the formulas of mechanics.

mod floors;
mod materials;
mod rolling;
mod seams;
mod shoves;
mod switching;
mod tunnelling;

use glam::{Quat, Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::{BodyIndex, EventKind, Status};

use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

/// A floor of 0.5 m squares, 40 m across, with no thickness.
fn meshed_floor() -> (tempfile::TempDir, Sketch) {
    GltfSketch::of_mesh(&grid(40.0, 80)).sketch()
}

#[test]
fn a_falling_body_follows_the_parabola_at_any_tick_rate() {
    for tick_rate in [30, 60, 240] {
        let mut sketch = Sketch::default();
        sketch.project.settings.tick_rate = tick_rate;
        let thrown = Dynamics { velocity: vec3(3.0, 4.0, 0.0), ..weighing(1.0) };
        let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(0.1), thrown);
        let state = sketch.run().at(tick_rate, ball);
        assert_close(state.velocity, vec3(3.0, 4.0 - GRAVITY, 0.0), 1e-3);
        // Semi-implicit Euler is ahead by half a substep's worth of the speed gained.
        let lead = GRAVITY / (2 * tick_rate * sketch.project.settings.substeps) as f32;
        assert_close(state.pose.translation, vec3(3.0, 4.0 - GRAVITY / 2.0 - lead, 0.0), 1e-3);
    }
}

/// A flat box at rest on a slope that falls toward -X.
fn on_slope(degrees: f32) -> (Sketch, [ObjectId; 2]) {
    let mut sketch = Sketch::default();
    let up = Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y;
    let slope = sketch.add("Slope", -up * 0.5, [collider(Shape::cuboid(vec3(100.0, 1.0, 10.0)))]);
    let block = sketch.body("Box", up * 0.1, Shape::cuboid(vec3(1.0, 0.2, 1.0)), weighing(10.0));
    for id in [slope, block] {
        sketch.object(id).transform.rotation.z = degrees;
    }
    (sketch, [slope, block])
}

fn sliding(degrees: f32, friction: f32) -> f32 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    GRAVITY * (sin - friction * cos)
}

fn gripping(static_friction: f32, dynamic_friction: f32) -> Material {
    Material { static_friction, dynamic_friction, ..Material::named(MaterialName::default()) }
}

#[test]
fn ten_stacked_boxes_stand_for_a_minute() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let awake = Dynamics { can_sleep: false, ..weighing(10.0) };
    let boxes: Vec<_> =
        (0..10).map(|i| sketch.body("Box", Vec3::Y * (i as f32 + 0.5), cube(1.0), awake)).collect();
    let mut run = sketch.run();
    assert_close(run.position(3600, boxes[9]), Vec3::Y * 9.5, 0.03);
    assert!(run.at(3600, boxes[9]).velocity.length() < 0.001);
}

#[test]
fn balloons_under_a_box_hover_rise_or_fall_as_one_stack() {
    // Each balloon lifts its own kilogram and the box's.
    for (balloons, expected) in [(1, 0.0), (2, GRAVITY / 3.0), (0, -GRAVITY)] {
        let mut sketch = Sketch::default();
        let block = sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0));
        let lifting = Dynamics { gravity_factor: -1.0, ..weighing(1.0) };
        let stack: Vec<_> = (1..=balloons)
            .map(|i| sketch.body("Balloon", Vec3::NEG_Y * i as f32, cube(1.0), lifting))
            .collect();
        let mut run = sketch.run();
        assert_close(run.acceleration(20, 120, block), Vec3::Y * expected, 0.01);
        for (i, &balloon) in stack.iter().enumerate() {
            assert_close(
                run.position(120, block) - run.position(120, balloon),
                Vec3::Y * (i + 1) as f32,
                0.01,
            );
        }
    }
}

#[test]
fn a_small_ball_rolls_over_mesh_seams_without_a_hop() {
    let (_folder, mut sketch) = meshed_floor();
    for (radius, degrees) in [(0.1, 0.0_f32), (0.05, 0.0), (0.1, 37.0), (0.05, 45.0)] {
        let velocity = Quat::from_rotation_y(degrees.to_radians()) * Vec3::X * 5.0;
        let spin = (Vec3::Y.cross(velocity) / radius).map(f32::to_degrees);
        let start = vec3(-10.0, radius, 5.0);
        let ball =
            sketch.body("Ball", start, Shape::sphere(radius), Dynamics { velocity, spin, ..weighing(1.0) });
        let track = sketch.run().track(0..=180, ball);
        let hop = most(&track, |state| state.velocity.y.abs());
        assert!(hop < 0.01, "{hop} m/s at {degrees}° with radius {radius}");
        assert_close(track[180].velocity, velocity, 0.05);
        sketch.project.objects.pop();
    }
}

#[test]
fn a_ball_rolls_down_a_slope_as_its_inertia_says_and_stays_on_it() {
    for tick_rate in [30, 60, 240] {
        let (mut sketch, [_, ball]) = on_slope(20.0);
        sketch.project.settings.tick_rate = tick_rate;
        sketch.edit_collider(ball, |collider| collider.shape = Shape::sphere(0.1));
        let mut run = sketch.run();
        assert_near(
            run.acceleration(tick_rate, 4 * tick_rate, ball).length(),
            sliding(20.0, 0.0) * 5.0 / 7.0,
            0.02,
        );
        let up = Quat::from_rotation_z(20_f32.to_radians()) * Vec3::Y;
        let track = run.track(1..=4 * tick_rate, ball);
        assert!(most(&track, |state| (state.pose.translation.dot(up) - 0.1).abs()) < 0.002);
        assert!(track.iter().all(|state| state.contacts > 0 && state.depth < 0.002));
    }
}

#[test]
fn a_rolling_ball_leaves_a_ledge_on_a_parabola() {
    let mut sketch = Sketch::default();
    sketch.add("Ledge", vec3(-5.0, -0.5, 0.0), [collider(Shape::cuboid(vec3(10.0, 1.0, 2.0)))]);
    let rolling =
        Dynamics { velocity: Vec3::X * 4.0, spin: Vec3::NEG_Z * 40_f32.to_degrees(), ..weighing(1.0) };
    let ball = sketch.body("Ball", vec3(-2.0, 0.1, 0.0), Shape::sphere(0.1), rolling);
    // It reaches the edge at tick 30, and the contact there can last for one tick more.
    assert_close(sketch.run().at(60, ball).velocity, vec3(4.0, -GRAVITY * 0.5, 0.0), GRAVITY / 60.0 + 0.01);
}

#[test]
fn a_thin_fast_slab_ends_above_a_mesh_floor() {
    let (_folder, mut sketch) = meshed_floor();
    let slabs: Vec<_> = (0..12)
        .map(|i| {
            let at = vec3((i % 4) as f32 * 8.0 - 12.0, 2.0 + i as f32 * 0.03, (i / 4) as f32 * 8.0 - 8.0);
            let hurled = Dynamics { velocity: Vec3::NEG_Y * 20.0, ..Dynamics::default() };
            let slab = sketch.body("Slab", at, Shape::cuboid(vec3(1.0, 0.06, 1.0)), hurled);
            sketch.object(slab).transform.rotation = vec3(3.0 + 6.0 * i as f32, 0.0, 4.0 * (i % 3) as f32);
            slab
        })
        .collect();
    let mut run = sketch.run();
    for slab in slabs {
        assert_near(run.position(240, slab).y, 0.03, 0.005);
    }
}

#[test]
fn a_continuous_bullet_hits_a_thin_moving_body() {
    let mut sketch = Sketch::default();
    let plate = sketch.body("Plate", Vec3::ZERO, Shape::cuboid(vec3(0.05, 2.0, 2.0)), drifting(Vec3::ZERO));
    let fired = Dynamics { continuous: true, ..drifting(Vec3::X * 200.0) };
    let bullet = sketch.body("Bullet", Vec3::NEG_X * 5.0, Shape::sphere(0.05), fired);
    let mut run = sketch.run();
    assert_near(run.at(10, plate).velocity.x, 100.0, 1.0);
    assert!(run.position(10, bullet).x < run.position(10, plate).x);
}

#[test]
fn mass_comes_from_density_over_all_solid_colliders() {
    let mut sketch = Sketch::default();
    let parent =
        sketch.body("Hammer", Vec3::ZERO, cube(1.0), Dynamics { density: 100.0, ..Dynamics::default() });
    let head = sketch.add("Head", Vec3::X * 3.0, [collider(Shape::sphere(0.5)), trigger(cube(9.0))]);
    sketch.object(head).parent = Some(parent);
    let run = sketch.run();
    let (cooked, ball) = (run.timeline.world().cooked(), 100.0 * std::f32::consts::PI / 6.0);
    assert_near(cooked.mass(BodyIndex(0)), 100.0 + ball, 0.01);
    assert_close(cooked.centre_of_mass(BodyIndex(0)), Vec3::X * 3.0 * ball / (100.0 + ball), 1e-4);
}

#[test]
fn a_body_spins_about_its_centre_of_mass() {
    let mut sketch = Sketch::default();
    let weighted = Dynamics { centre_of_mass: Vec3::X, spin: Vec3::Y * 180.0, ..drifting(Vec3::ZERO) };
    let block = sketch.body("Box", Vec3::ZERO, cube(1.0), weighted);
    assert_close(sketch.run().position(60, block), Vec3::X * 2.0, 0.005);
}

#[test]
fn damping_slows_exponentially() {
    let mut sketch = Sketch::default();
    let damped = Dynamics {
        linear_damping: 1.0,
        angular_damping: 0.5,
        spin: Vec3::Y * 360.0,
        ..drifting(Vec3::X * 10.0)
    };
    let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(0.5), damped);
    let state = sketch.run().at(60, ball);
    assert_near(state.velocity.x, 10.0 * (-1.0_f32).exp(), 0.04);
    assert_near(state.spin.y.to_degrees(), 360.0 * (-0.5_f32).exp(), 1.0);
}

#[test]
fn a_locked_axis_never_moves_and_the_others_do() {
    for axis in 0..3 {
        let locks = std::array::from_fn(|i| i == axis);
        let mut sketch = Sketch::default();
        sketch.project.settings.gravity = Vec3::splat(-1.0);
        let start = Dynamics { velocity: Vec3::NEG_ONE, spin: Vec3::splat(30.0), ..weighing(1.0) };
        let locked = Dynamics { lock_position: locks, lock_rotation: locks, ..start };
        let block = sketch.body("Box", Vec3::ZERO, cube(1.0), locked);
        let fired = Dynamics { gravity_factor: 0.0, ..drifting(Vec3::splat(-8.0)) };
        sketch.body("Shot", vec3(1.0, 1.3, 0.8), Shape::sphere(0.2), fired);
        let mut run = sketch.run();
        let track = run.track(0..=60, block);
        assert!(run.event_kinds(60).contains(&EventKind::CollisionEnter));
        assert!(most(&track, |state| state.pose.translation[axis].abs()) < 1e-6);
        assert!(most(&track, |state| state.spin[axis].abs()) < 1e-6);
        assert!(track[60].pose.translation[(axis + 1) % 3] < -0.5 && track[60].spin.length() > 0.1);
    }
}

#[test]
fn a_body_that_is_locked_to_a_plane_still_has_friction() {
    for lock_rotation in [[false; 3], [true, true, false], [true; 3]] {
        let (mut sketch, [_, block]) = on_slope(20.0);
        *sketch.material() = gripping(0.2, 0.2);
        sketch.object(block).parts[0] =
            dynamic(Dynamics { lock_position: [false, false, true], lock_rotation, ..weighing(10.0) });
        sketch.input(100, block, Input::Teleport(Teleport::to(vec3(0.0, 5.0, 2.0))));
        let mut run = sketch.run();
        assert_near(run.acceleration(30, 90, block).length(), sliding(20.0, 0.2), 0.01);
        assert_eq!([run.position(100, block).z, run.position(200, block).z], [0.0, 2.0]);
    }
}

#[test]
fn a_locked_axis_stops_what_hits_it_as_a_wall_does_and_the_body_can_sleep() {
    let mut sketch = Sketch::default();
    let locked =
        Dynamics { lock_position: [true, false, false], lock_rotation: [true; 3], ..drifting(Vec3::ZERO) };
    let block = sketch.body("Box", Vec3::ZERO, cube(1.0), locked);
    let shot = sketch.body(
        "Shot",
        Vec3::NEG_X * 2.0,
        Shape::sphere(0.5),
        Dynamics { mass: Some(5.0), ..drifting(Vec3::X * 3.0) },
    );
    let mut run = sketch.run();
    assert!(run.at(60, shot).velocity.x < 0.01 && run.position(60, shot).x < -0.99);
    assert_eq!((run.position(300, block), run.at(300, block).status), (Vec3::ZERO, Status::Asleep));
}

#[test]
fn a_slow_roller_is_slowed_by_its_damping_and_comes_to_rest() {
    let (_folder, on_mesh) = meshed_floor();
    let mut on_box = Sketch::default();
    on_box.floor();
    for mut sketch in [on_mesh, on_box] {
        let round = Round { radius: 0.25, height: 1.2 };
        let rolling = Dynamics {
            velocity: Vec3::X * 0.2,
            spin: Vec3::NEG_Z * 0.8_f32.to_degrees(),
            angular_damping: 1.0,
            ..weighing(9.0)
        };
        let rollers =
            [(Shape::Capsule(round.clone()), 2.0), (Shape::Cylinder(round), -2.0)].map(|(shape, z)| {
                let roller = sketch.body("Roller", vec3(0.1, 0.25, z), shape, rolling);
                sketch.object(roller).transform.rotation.x = 90.0;
                roller
            });
        let mut run = sketch.run();
        // A third of a cylinder's momentum is spin, which alone is damped.
        assert_near(run.at(180, rollers[1]).velocity.x, 0.2 * (-1.0_f32).exp(), 0.01);
        assert_eq!(rollers.map(|roller| run.at(900, roller).status), [Status::Asleep; 2]);
    }
}

#[test]
fn a_margin_holds_bodies_apart() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    let ball = sketch.body("Ball", Vec3::Y, Shape::sphere(0.5), weighing(1.0));
    sketch.edit_collider(floor, |collider| collider.margin = 0.1);
    sketch.edit_collider(ball, |collider| collider.margin = 0.05);
    assert_near(sketch.run().position(120, ball).y, 0.65, 0.002);
}

#[test]
fn contacts_of_a_resting_box_carry_its_weight() {
    let (_folder, on_mesh) = meshed_floor();
    let mut on_box = Sketch::default();
    on_box.floor();
    for mut sketch in [on_mesh, on_box] {
        let block = sketch.body(
            "Box",
            vec3(0.1, 0.5, 0.2),
            cube(1.0),
            Dynamics { can_sleep: false, ..weighing(12.0) },
        );
        let mut run = sketch.run();
        assert_near(run.at(60, block).impulse, 12.0 * GRAVITY / 60.0, 0.02);
        let contacts: Vec<_> = run.timeline.world().contacts().collect();
        assert_eq!(contacts.len() as u32, run.at(60, block).contacts);
        assert!(contacts.len() >= 3);
        for contact in contacts {
            assert_close(contact.normal, Vec3::Y, 1e-3);
            assert_near(contact.point.y, 0.0, 0.002);
        }
    }
}

#[test]
fn a_grab_carries_a_body_to_the_pointer_but_not_through_a_wall() {
    let mut sketch = Sketch::default();
    sketch.add("Wall", Vec3::X * 3.0, [collider(Shape::cuboid(vec3(0.2, 20.0, 20.0)))]);
    let block = sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(50.0));
    let targets = [[vec3(1.0, 2.0, 0.0); 60], [vec3(9.0, 2.0, 0.0); 60]].concat().into();
    sketch.input(0, block, Input::Grab(Grab { point: Vec3::ZERO, targets }));
    let mut run = sketch.run();
    assert_close(run.position(60, block), vec3(1.0, 2.0, 0.0), 0.02);
    assert_near(run.position(120, block).x, 2.4, 0.02);
}

#[test]
fn a_static_child_stays_when_its_parent_falls() {
    let mut sketch = Sketch::default();
    let parent = sketch.body("Parent", Vec3::Y * 3.0, cube(1.0), weighing(1.0));
    let child = sketch.add("Child", Vec3::NEG_Y * 3.0, [Part::Body(Body::Static), collider(cube(1.0))]);
    sketch.object(child).parent = Some(parent);
    assert_near(sketch.run().position(120, parent).y, 1.0, 0.005);
}
