//! Ledges, stairs and headroom.

use glam::{Vec3, vec3};
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::assert_near;

/// A ledge whose face is at x = 0.
fn ledge(course: &mut Course, height: f32) {
    course.floor();
    course.block(vec3(0.0, 0.0, -9.0), vec3(9.0, height, 9.0));
}

/// Twelve steps that rise toward -Z from z = 0, and a deck at the top. Gives the deck's near edge.
fn stairs(course: &mut Course, rise: f32, run: f32) -> Vec3 {
    let top = vec3(0.0, rise, -run) * 12.0;
    course.floor();
    if course.variation.made == Made::Solids {
        for step in 0..12 {
            let near = -run * step as f32;
            course.block(vec3(-6.0, 0.0, near - run), vec3(6.0, rise * (step + 1) as f32, near));
        }
    } else {
        course.mesh(top / 2.0, primitives::stairs(vec3(12.0, top.y, -top.z), 12));
    }
    course.block(vec3(-6.0, 0.0, top.z - 9.0), top.with_x(6.0));
    top
}

#[test]
fn it_climbs_a_ledge_just_under_its_step_height() {
    vary_over(&[0.2_f32, 8.0], |mut course, speed| {
        ledge(&mut course, 0.29);
        let seconds = (0.8 / speed).max(0.5);
        let hero = course.walker(Vec3::X * -0.4, Vec3::X * speed, seconds);
        let track = course.track(hero, seconds);
        assert_under(track.end().distance(vec3(speed * seconds - 0.4, 0.29, 0.0)), 0.002);
        assert_under(track.level_speeds()[1], speed * 1.001);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn a_ledge_just_over_its_step_height_blocks_it() {
    vary_over(&[0.2, 8.0], |mut course, speed| {
        ledge(&mut course, 0.31);
        let hero = course.walker(Vec3::X * -0.4, Vec3::X * speed, 2.0);
        let track = course.track(hero, 2.0);
        assert_under(track.height_range(), 1e-4);
        assert_under(track.after(1.5).longest_move(), 1e-4);
        assert_under(track.end().x, -0.2);
    });
}

#[test]
fn its_step_height_holds_for_any_size_and_from_any_angle() {
    let big = Character { shape: CharacterShape::capsule(0.5, 2.0), skin: 0.08, ..Character::default() };
    let leggy = Character { shape: CharacterShape::capsule(0.2, 1.8), step: 0.7, ..Character::default() };
    let cases: Vec<_> = [&big, &leggy].into_iter().flat_map(|who| [(who, 0.0), (who, 75.0)]).collect();
    vary_where(
        |variation| variation.form == Form::Capsule,
        &cases,
        |course, (settings, degrees)| {
            for (height, reached) in
                [(settings.step - 0.01, settings.step - 0.01), (settings.step + 0.01, 0.0)]
            {
                let mut course = Course::new(course.variation);
                ledge(&mut course, height);
                let hero = course.character_with(Vec3::X * -0.7, settings.clone());
                course.drive(hero, heading(degrees), 0.8);
                assert_near(course.track(hero, 0.8).end().y, reached, 0.001);
            }
        },
    );
}

#[test]
fn it_runs_down_stairs_and_is_never_airborne() {
    vary_over(&[1.0_f32, 8.0], |mut course, speed| {
        let top = stairs(&mut course, 0.18, 0.28);
        let seconds = 4.0 / speed;
        let hero = course.walker(top + Vec3::NEG_Z * 0.1, Vec3::Z * speed, seconds);
        let track = course.track(hero, seconds);
        track.assert_always(Footing::Grounded);
        assert_under(track.end().distance(Vec3::Z * (top.z + 3.9)), 0.002);
    });
}

#[test]
fn it_runs_up_stairs_at_full_speed() {
    let flights = [(0.18, 0.28, 8.0, 0.0), (0.18, 0.28, 2.0, 50.0), (0.297, 0.3, 5.0, 0.0)];
    vary_over(&flights, |mut course, (rise, run, speed, slant): (f32, f32, f32, f32)| {
        let top = stairs(&mut course, rise, run);
        let velocity = heading(slant - 90.0) * speed;
        let seconds = course.ticks(4.4 / -velocity.z) as f32 * course.dt();
        let start = vec3(-3.0, 0.0, 0.5);
        let hero = course.walker(start, velocity, seconds);
        let track = course.track(hero, seconds);
        track.assert_always(Footing::Grounded);
        assert_under(track.end().distance((start + velocity * seconds).with_y(top.y)), 0.005);
    });
}

#[test]
fn it_stands_still_wherever_it_stops_on_stairs() {
    vary_over(&[0.9, 0.97, 1.04, 1.11], |mut course, distance: f32| {
        stairs(&mut course, 0.18, 0.28);
        let hero = course.walker(Vec3::Z * 0.5, Vec3::NEG_Z * distance * 2.0, 0.5);
        let track = course.track(hero, 1.0);
        track.assert_always(Footing::Grounded);
        assert_under(track.at(0.5).at.distance(track.end()), 1e-4);
    });
}

#[test]
fn it_climbs_stairs_while_pressed_against_their_wall() {
    vary(|mut course| {
        let top = stairs(&mut course, 0.18, 0.28);
        course.wall(vec3(0.0, 0.0, 2.0), vec3(-1.0, 0.0, -9.0));
        course.wall(vec3(1.0, 0.0, -9.0), vec3(2.0, 0.0, 2.0));
        let hero = course.walker(vec3(1.0, 0.0, 0.5), heading(-60.0) * 5.0, 1.2);
        assert_near(course.track(hero, 1.2).end().y, top.y, 0.001);
    });
}

#[test]
fn it_climbs_stairs_while_pressed_against_a_leaning_wall() {
    vary_over(&[-75.0, -30.0], |mut course, degrees| {
        let top = stairs(&mut course, 0.29, 0.4);
        course.prism(&[[1.0, 0.0], [2.5, 6.0], [2.5, 0.0]]);
        let hero = course.walker(vec3(0.6, 0.0, 0.5), heading(degrees) * 5.0, 2.4);
        let track = course.track(hero, 2.4);
        assert_near(track.span(|at| at.y)[1], top.y, 0.001);
        assert!(track.moves().all(|step| step.z < 0.0), "it was held up, or slipped back");
    });
}

#[test]
fn it_steps_over_a_kerb_with_a_sloping_face() {
    vary(|mut course| {
        course.floor();
        course.prism(&[[0.0, 0.0], [0.15, 0.28], [2.0, 0.28], [2.15, 0.0]]);
        let hero = course.walker(Vec3::X * -0.5, Vec3::X * 2.0, 2.0);
        let track = course.track(hero, 2.0);
        track.assert_always(Footing::Grounded);
        assert_near(track.at(0.8).at.y, 0.28, 0.001);
        assert_near(track.end().x, 3.5, 0.005);
    });
}

#[test]
fn a_wall_of_narrow_ledges_is_not_a_stair() {
    vary(|mut course| {
        stairs(&mut course, 0.25, 0.03);
        let hero = course.walker(Vec3::Z, Vec3::NEG_Z * 5.0, 1.0);
        assert_under(course.track(hero, 1.0).span(|at| at.y)[1], 0.25);
    });
}

#[test]
fn it_climbs_a_step_with_just_enough_headroom() {
    // The ceiling is over everything, or begins as a lintel over the step.
    vary_where(is_tall, &[-9.0, 0.0], |mut course, ceiling_from| {
        ledge(&mut course, 0.1);
        course.block(vec3(ceiling_from, 0.1 + 1.85, -9.0), vec3(9.0, 3.0, 9.0));
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 1.0);
        let track = course.track(hero, 1.0);
        assert_near(track.end().y, 0.1, 0.001);
        assert_over(track.end().x, 3.9);
    });
}

#[test]
fn a_step_with_too_little_headroom_leaves_it_blocked_and_still() {
    vary_where(is_tall, &[-9.0, 0.0], |mut course, ceiling_from| {
        ledge(&mut course, 0.1);
        course.block(vec3(ceiling_from, 0.1 + 1.75, -9.0), vec3(9.0, 3.0, 9.0));
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 1.0);
        let track = course.track(hero, 1.0);
        assert_under(track.end().x, -0.05);
        assert_under(track.after(0.5).longest_move(), 1e-4);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn each_preset_takes_the_stairs_as_its_settings_say() {
    let presets = Character::presets();
    vary_where(
        |variation| variation.form == Form::Capsule,
        &presets.each_ref(),
        |mut course, (_, settings)| {
            let top = stairs(&mut course, 0.18, 0.28);
            let hero = course.character_with(Vec3::Z, settings.clone());
            course.drive(hero, Vec3::NEG_Z, 1.2);
            assert_near(
                course.track(hero, 1.2).end().y,
                if settings.step > 0.18 { top.y } else { 0.0 },
                0.001,
            );
        },
    );
}

#[test]
fn with_no_snap_it_hops_down_stairs() {
    let mut course = Course::new(PLAIN);
    let top = stairs(&mut course, 0.18, 0.28);
    let hero = course.character_with(top, Character { snap: 0.0, ..Character::default() });
    course.drive(hero, Vec3::Z, 1.5);
    let track = course.track(hero, 1.5);
    assert!(track.samples.iter().any(|sample| sample.is(Footing::Airborne)));
    assert_near(track.end().y, 0.0, 0.001);
}
