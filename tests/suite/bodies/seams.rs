//! Flush static colliders, and the triangles of a mesh, act as one surface.

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use proptest::sample::select;
use rigyard::parts::*;

use super::floors::*;
use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

fn sliding(velocity: Vec3) -> Dynamics {
    Dynamics { velocity, ..Dynamics::default() }
}

#[test]
fn a_crate_slides_over_tiles_as_far_as_friction_lets_it() {
    for floor in Floor::SEAMED {
        let (_folder, mut sketch) = floor.sketch(2.0);
        let block = sketch.body("Crate", vec3(0.0, 0.25, 0.1), cube(0.5), sliding(Vec3::X * 6.0));
        let track = sketch.run().track(0..=120, block);
        let hop = most(&track, |state| (state.pose.translation.y - 0.25).abs());
        assert!(hop < 0.001, "it hops {hop} m on {floor:?}");
        assert_close(track[120].pose.translation, vec3(36.0 / (2.0 * 0.6 * GRAVITY), 0.25, 0.1), 0.02);
    }
}

#[test]
fn a_puck_covers_the_same_ground_in_every_tick_on_a_mesh() {
    let (_folder, mut sketch) = GltfSketch::of_mesh(&grid(12.0, 12)).sketch();
    set_friction(&mut sketch, 0.0);
    let (start, shape) = (vec3(-4.8, 0.0125, 0.2), Shape::Cylinder(Round { radius: 0.04, height: 0.025 }));
    let puck = sketch.body("Puck", start, shape, sliding(Vec3::X * 8.0));
    for (tick, state) in sketch.run().track(0..=60, puck).iter().enumerate() {
        assert_close(state.pose.translation, start + Vec3::X * 8.0 * tick as f32 / 60.0, 0.001);
    }
}

#[test]
fn a_crate_that_is_pressed_into_a_corner_slides_past_the_seams_of_wall_and_floor() {
    for floor in [Floor::Boxes, Floor::MeshKit, Floor::Grid] {
        let (_folder, mut sketch) = floor.sketch(1.0);
        set_friction(&mut sketch, 0.0);
        sketch.project.settings.gravity.z = 5.0;
        for nth in -7..=7 {
            sketch.add("Panel", vec3(nth as f32, 1.0, 0.6), [collider(Shape::cuboid(vec3(1.0, 2.0, 0.2)))]);
        }
        let block = sketch.body("Crate", vec3(-5.0, 0.2, 0.3), cube(0.4), sliding(Vec3::X * 5.0));
        assert_close(sketch.run().position(120, block), vec3(5.0, 0.2, 0.3), 0.005);
    }
}

#[test]
fn a_step_still_stops_a_crate_and_a_gap_still_takes_a_die() {
    for floor in [Floor::Boxes, Floor::MeshKit] {
        let (_folder, mut sketch) = floor.sketch(2.0);
        set_friction(&mut sketch, 0.0);
        sketch.add("Sill", vec3(2.0, 0.0, 0.0), [collider(Shape::cuboid(vec3(2.0, 0.02, 2.0)))]);
        let block =
            sketch.body("Crate", Vec3::Y * 0.1, Shape::cuboid(vec3(1.0, 0.2, 1.0)), sliding(Vec3::X * 0.5));
        assert!(most(&sketch.run().track(0..=180, block), |state| state.pose.translation.x) < 0.51);
    }
    let mut sketch = Sketch::default();
    set_friction(&mut sketch, 0.0);
    for x in [-1.0, 1.06] {
        sketch.add("Tile", vec3(x, -1.0, 0.0), [collider(cube(2.0))]);
    }
    let die = sketch.body("Die", vec3(-0.1, 0.01, 0.0), cube(0.02), sliding(Vec3::X * 0.2));
    assert!(sketch.run().position(120, die).y < -1.0);
}

#[test]
fn a_neighbour_that_a_body_passes_through_covers_no_seam() {
    let mut sketch = Sketch::default();
    set_friction(&mut sketch, 0.0);
    let layer = sketch.ghost_layer();
    sketch.add("Floor", vec3(0.0, -1.1, 0.0), [collider(Shape::cuboid(vec3(8.0, 2.0, 2.0)))]);
    let ghost = sketch.add("Ghost", vec3(0.0, -1.0, 0.0), [collider(cube(2.0))]);
    sketch.edit_collider(ghost, |it| it.layer = layer.clone());
    sketch.add("Step", vec3(2.0, -1.0, 0.0), [collider(cube(2.0))]);
    let block = sketch.body("Crate", Vec3::Y * 0.15, cube(0.5), sliding(Vec3::X));
    assert!(most(&sketch.run().track(0..=120, block), |state| state.pose.translation.x) < 0.77);
}

#[test]
fn a_crate_runs_up_a_ramp_from_tiles_as_from_one_slab() {
    let climb = |floor: Floor, halves: &[f32]| {
        let (_folder, mut sketch) = floor.sketch(1.0);
        set_friction(&mut sketch, 0.0);
        let half = 1.0 / halves.len() as f32;
        for &z in halves {
            let side = [vec3(0.0, 0.0, half), vec3(5.0, 0.0, half), vec3(5.0, 1.0, half)];
            let points = side.into_iter().flat_map(|it| [it, it.with_z(-half)]).collect();
            sketch.add("Ramp", vec3(0.5, 0.0, z), [collider(Shape::Hull(Hull { points }))]);
        }
        let block = sketch.body(
            "Crate",
            vec3(-2.0, 0.1, 0.05),
            Shape::cuboid(vec3(0.4, 0.2, 0.4)),
            sliding(Vec3::X * 3.0),
        );
        most(&sketch.run().track(0..=180, block), |state| state.pose.translation.y - 0.1)
    };
    // The foot of the ramp takes at most the speed that is square to it.
    let most = 9.0 / (2.0 * GRAVITY);
    for height in
        [climb(Floor::Slab, &[0.0]), climb(Floor::Boxes, &[-0.5, 0.5]), climb(Floor::Grid, &[-0.5, 0.5])]
    {
        assert!((most * 25.0 / 26.0 - 0.01..most + 0.005).contains(&height), "{height} of {most}");
    }
}

#[test]
fn a_crate_that_lands_on_a_seam_keeps_its_speed_along_the_floor() {
    for floor in Floor::SEAMED {
        let (_folder, mut sketch) = floor.sketch(1.0);
        set_friction(&mut sketch, 0.0);
        let start = |nth: u32| vec3(-5.0 + nth as f32 * 0.085, 0.6 + nth as f32 * 0.03, nth as f32 - 6.0);
        let blocks: Vec<_> = (0..12)
            .map(|nth| sketch.body("Crate", start(nth), cube(0.5), sliding(vec3(6.0, -3.0, 0.0))))
            .collect();
        let mut run = sketch.run();
        for block in blocks {
            let velocity = run.at(60, block).velocity;
            assert!(velocity.distance(Vec3::X * 6.0) < 0.02, "{velocity} on {floor:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn anything_slides_over_any_seams_by_coulomb_s_law(
        (floor, side) in (select(&Floor::SEAMED[..]), 0.7_f32..2.5),
        (form, width, flatness) in (select(&Form::ALL[..]), any_between(0.02, 1.5), 0.1_f32..0.8),
        (mass, friction) in (any_between(0.01, 1000.0), select(&[0.0_f32, 0.1, 0.4][..])),
        (speed, degrees, turn) in (any_between(0.3, 25.0), 0.0_f32..360.0, 0.0_f32..90.0),
        settings in any_settings(),
    ) {
        let (_folder, mut sketch) = floor.sketch(side);
        set_friction(&mut sketch, friction);
        let (ahead, height) = (heading(degrees), width * flatness);
        let seconds = (10.0 / speed).min(speed / (friction * GRAVITY)).min(2.0);
        let start = ahead * -(speed * seconds * 0.5) + vec3(side * 0.5, height * 0.5, 0.0);
        let moving = Dynamics { velocity: ahead * speed, ..weighing(mass) };
        let slider = sketch.add("Slider", start, [dynamic(moving), form.collider(width, height)]);
        sketch.object(slider).transform.rotation.y = turn;
        sketch.project.settings = settings.clone();
        let track = sketch.run().track(0..=(seconds / settings.dt()) as Tick, slider);
        for (tick, state) in track.iter().enumerate() {
            let time = tick as f32 * settings.dt();
            let due = speed * time - friction * GRAVITY * time * time * 0.5;
            let off = state.pose.translation - start - ahead * due;
            let substep = settings.dt() / settings.substeps as f32;
            prop_assert!(off.y.abs() < 0.001 + GRAVITY * substep * substep, "{} m up at tick {}", off.y, tick);
            // Friction acts at the middle of four contacts, which for a heptagon is off its centre.
            let skew = match form {
                _ if friction == 0.0 => 0.001,
                Form::Hull | Form::SlantedHull => 0.05,
                _ => 0.015,
            };
            let allowed = 0.003 + due * skew + friction * GRAVITY * time * substep;
            prop_assert!(off.length() < allowed, "{} off after {} m at tick {}", off, due, tick);
            prop_assert!((state.pose.rotation * Vec3::Y).y > 0.999, "tipped at tick {}", tick);
        }
    }

    #[test]
    fn a_slope_of_tiles_is_one_slope(degrees in 5.0_f32..40.0, across in 0.0_f32..90.0, settings in any_settings()) {
        let (_folder, mut sketch) = Floor::Compound.sketch(1.0);
        let tilt = vec3(0.0, across, degrees);
        let (floor, turn): (_, Quat) = (sketch.project.objects[0].id, quat_from_degrees(tilt));
        let (far, up) = (vec3(300.0, 40.0, -200.0), turn * Vec3::Y);
        sketch.object(floor).transform.position = far;
        set_friction(&mut sketch, 0.05);
        let block = sketch.body("Crate", far + up * 0.1, Shape::cuboid(vec3(0.6, 0.2, 0.6)), weighing(5.0));
        [floor, block].into_iter().for_each(|id| sketch.object(id).transform.rotation = tilt);
        sketch.project.settings = settings.clone();
        let downhill = (Vec3::NEG_Y * GRAVITY).reject_from(up);
        let due = downhill - downhill.normalize() * 0.05 * GRAVITY * up.y;
        let velocity = sketch.run().at(settings.tick_rate, block).velocity;
        prop_assert!(velocity.distance(due) < 0.03, "{} against {}", velocity, due);
    }
}
