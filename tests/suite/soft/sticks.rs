//! Sticks, volume and air, against formulas.

use glam::{Vec3, vec3};
use rigyard::editor::softs::Mark;
use rigyard::parts::*;
use rigyard::physics::Status;

use super::fixtures::*;
use crate::support::*;

/// A kilogram that hangs from one stick of 0.001 m/N.
fn plumb_line(substeps: u32) -> (Sketch, ObjectId) {
    let mut sketch = Sketch::default();
    let settings = SoftBody { mass: 2.0, stretch: 1000.0, tethers: None, drag: 8.0, substeps, ..in_vacuum() };
    let id = sketch.soft(Vec3::ZERO, vec3(0.0, 0.0, -90.0), rope(1.0, 1), settings);
    sketch.pin(id, |at| at.x < 0.0);
    (sketch, id)
}

fn settled_length(sketch: &Sketch, id: ObjectId) -> f32 {
    sketch.run().shape(sketch.project.settings.tick_rate * 4, id).bounds().size().y
}

#[test]
fn a_stick_stretches_by_its_compliance_at_any_substep_count_and_tick_rate() {
    for (substeps, rate) in [(5, 60), (10, 60), (40, 60), (10, 30), (40, 240)] {
        let (mut sketch, id) = plumb_line(substeps);
        sketch.project.settings.tick_rate = rate;
        assert_near(settled_length(&sketch, id) - 1.0, 0.00981, 0.00981 * 0.02);
    }
}

#[test]
fn painted_stiffness_and_mass_and_a_new_rest_length_change_the_stretch_as_a_spring_would() {
    let length_with = |mark, end: fn(Vec3) -> bool| {
        let (mut sketch, id) = plumb_line(16);
        sketch.mark(id, mark, end);
        settled_length(&sketch, id)
    };
    assert_near(length_with(Mark::Stiffness(0.1), |_| true), 1.0981, 1e-3);
    // The low end now has ten of eleven shares.
    assert_near(length_with(Mark::Mass(10.0), |at| at.x > 0.0), 1.0 + 0.00981 * 20.0 / 11.0, 2e-4);
    assert_near(length_with(Mark::Length(0.8), |_| true), 0.80981, 2e-4);
    assert_near(length_with(Mark::Shift(Vec3::X * 0.5), |at| at.x > 0.0), 1.50981, 2e-4);
}

fn never_gains_energy(mass: f32) {
    let mut sketch = Sketch::default();
    let id = sketch.soft(Vec3::ZERO, FLAT, sheet(2.0, 50), SoftBody { mass, ..in_vacuum() });
    sketch.pin(id, top_corners(2.0));
    let mut run = sketch.run();
    let (start, allowed) = (run.soft(0, id).energy, 0.01 * mass * GRAVITY * 2.0);
    for tick in 1..=1800 {
        let state = run.soft(tick, id);
        assert!(state.status == Status::Awake && state.energy <= start + allowed, "{state:?} at {tick}");
    }
    assert!(run.shape(1800, id).points().all(Vec3::is_finite) && run.soft(1800, id).centre.y < -0.5);
}

#[test]
fn a_sheet_of_a_gram_never_gains_energy() {
    never_gains_energy(0.001);
}

#[test]
fn a_sheet_of_a_kilogram_never_gains_energy() {
    never_gains_energy(1.0);
}

#[test]
fn a_sheet_of_a_tonne_never_gains_energy() {
    never_gains_energy(1000.0);
}

#[test]
fn energy_counts_motion_height_and_stretch() {
    let mut sketch = Sketch::default();
    let thrown = SoftBody { mass: 2.0, velocity: vec3(3.0, 4.0, 0.0), ..in_vacuum() };
    let id = sketch.soft(Vec3::ZERO, FLAT, sheet(1.0, 4), thrown);
    let mut run = sketch.run();
    assert_close(run.soft(60, id).centre, vec3(3.0, 4.0 - GRAVITY / 2.0, 0.0), 0.01);
    [0, 60].into_iter().for_each(|tick| assert_near(run.soft(tick, id).energy, 25.0, 0.15));

    // At rest on a spring, half of what the fall gave is stored.
    let (sketch, id) = plumb_line(16);
    assert_near(sketch.run().soft(240, id).energy, -0.5 * GRAVITY * 0.00981, 1e-3);
}

#[test]
fn cloth_moves_the_same_half_a_kilometre_from_the_origin() {
    let swung = |at: Vec3| {
        let mut sketch = Sketch::default();
        let id = sketch.soft(at, FLAT, sheet(2.0, 16), SoftBody { substeps: 40, ..SoftBody::default() });
        sketch.pin(id, top_corners(2.0));
        sketch.run().shape(120, id).points().map(|point| point - at).collect::<Vec<_>>()
    };
    let (near, far) = (swung(Vec3::ZERO), swung(Vec3::splat(500.0)));
    assert!(near.iter().any(|point| point.y < -1.0));
    near.into_iter().zip(far).for_each(|(near, far)| assert_close(far, near, 2e-4));
}

#[test]
fn a_ball_squashed_to_a_twentieth_gets_its_volume_back() {
    for preset in [SoftPreset::Jelly, SoftPreset::Rubber] {
        let mut sketch = Sketch::default();
        let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, ball(0.5), preset);
        let whole = sketch.run().soft(0, id).volume.unwrap();
        assert_near(whole, std::f32::consts::FRAC_PI_6, 0.04);
        sketch.change_marks(id, |marks, cooked_mesh| {
            marks
                .pose
                .extend(cooked_mesh.net.points.iter().map(|it| (it.source, Vec3::NEG_Y * it.rest.y * 0.95)));
        });
        let mut run = sketch.run();
        assert_near(run.soft(0, id).volume.unwrap(), whole * 0.05, whole * 0.002);
        assert_near(run.soft(120, id).volume.unwrap(), whole, whole * 0.05);
    }
}

#[test]
fn a_stick_of_no_length_stays_finite_and_the_volume_holds() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, ball(0.5), SoftPreset::Rubber);
    sketch.change_marks(id, |marks, cooked_mesh| {
        let [a, b] = cooked_mesh.net.sticks[0].ends;
        marks.moved.insert(a, cooked_mesh.net.rest(b) - cooked_mesh.net.rest(a));
        marks.lengths.insert([a, b], 0.0);
    });
    assert!(
        sketch.cooked_mesh(id, |cooked_mesh| cooked_mesh.net.sticks.iter().any(|stick| stick.length == 0.0))
    );
    let mut run = sketch.run();
    let (start, end) = (run.soft(0, id), run.soft(120, id));
    assert!(end.status == Status::Awake && (end.energy + end.greatest_strain).is_finite());
    assert_near(end.volume.unwrap() / start.volume.unwrap(), 1.0, 0.05);
}

#[test]
fn a_balloon_swells_and_rises() {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, ball(0.25), SoftPreset::Balloon);
    let mut run = sketch.run();
    let (start, end) = (run.soft(0, id), run.soft(180, id));
    assert_near(end.volume.unwrap() / start.volume.unwrap(), 1.2, 0.05);
    assert!((2.0..8.0).contains(&end.centre.y), "{end:?}");
}

#[test]
fn jelly_slumps_more_than_rubber_and_silk_falls_more_slowly_than_canvas() {
    let height = |piece, rotation, preset, tick| {
        let mut sketch = Sketch::default();
        sketch.floor();
        let id = sketch.preset(Vec3::Y * 2.0, rotation, piece, preset);
        sketch.run().shape(tick, id).bounds().max.y
    };
    let [jelly, rubber] =
        [SoftPreset::Jelly, SoftPreset::Rubber].map(|it| height(block(1.0), Vec3::ZERO, it, 300));
    assert!((0.75..0.985).contains(&jelly) && (0.99..1.02).contains(&rubber), "{jelly} {rubber}");
    let [silk, canvas] = [SoftPreset::Silk, SoftPreset::Canvas].map(|it| height(sheet(1.0, 9), FLAT, it, 40));
    assert!(silk > canvas + 0.4, "{silk} {canvas}");
}

#[test]
fn a_flat_sheet_falls_at_the_speed_where_drag_is_its_weight() {
    let mut sketch = Sketch::default();
    let id = sketch.soft(Vec3::ZERO, FLAT, sheet(1.0, 5), SoftBody { mass: 0.2, ..SoftBody::default() });
    let terminal = (2.0 * 0.2 * GRAVITY / (1.2 * 1.28_f32)).sqrt();
    assert_near(sketch.run().soft(90, id).velocity.y, -terminal, terminal * 0.03);
}

#[test]
fn a_flag_flies_in_a_zone_of_wind_and_hangs_outside_it() {
    let reach = |zone_at: f32| {
        let mut sketch = Sketch::default();
        let wind = Part::Zone(Zone::Wind(Wind { velocity: Vec3::Z * 10.0, reach: None }));
        sketch.add("Wind", Vec3::X * zone_at, [wind, trigger(cube(6.0))]);
        let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, sheet(1.0, 10), SoftPreset::Silk);
        sketch.pin(id, |at| at.x < -0.499);
        sketch.run().soft(240, id).centre.z
    };
    assert!(reach(0.0) > 0.35 && reach(20.0).abs() < 0.1);
}

#[test]
fn damping_calms_a_wobble_without_slowing_a_flight() {
    let flown = |damping| {
        let mut sketch = Sketch::default();
        let springy =
            SoftBody { stretch: 20.0, gravity_factor: 0.0, velocity: Vec3::Z, damping, ..in_vacuum() };
        let id = sketch.soft(Vec3::ZERO, Vec3::ZERO, rope(1.0, 1), springy);
        sketch.mark(id, Mark::Length(0.7), |_| true);
        sketch.run().soft(120, id)
    };
    let (free, damped) = (flown(0.0), flown(6.0));
    assert_close(damped.velocity, Vec3::Z, 1e-3);
    assert!(free.energy > 1.2 && damped.energy < 0.505, "{free:?} {damped:?}");
}
