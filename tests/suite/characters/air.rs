//! Jumps, falls and bounces.

use glam::{Vec3, vec3};
use rigyard::geometry::MeshData;
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::assert_near;

const JUMP_HEIGHT: f32 = 4.5 * 4.5 / (2.0 * GRAVITY);

#[test]
fn a_jump_is_the_same_parabola_at_any_tick_rate() {
    vary(|mut course| {
        course.floor();
        let hero = course.character(Vec3::ZERO);
        course.jump(hero, Vec3::X);
        let track = course.track(hero, 1.0);
        for seconds in [0.1, 0.5, 0.9] {
            let expected = vec3(5.0 * seconds, 4.5 * seconds - GRAVITY * seconds * seconds / 2.0, 0.0);
            assert_under(track.at(seconds).at.distance(expected), 0.001);
        }
        assert!(track.at(0.9).is(Footing::Airborne) && track.at(1.0).is(Footing::Grounded));
    });
}

#[test]
fn a_ceiling_ends_a_jump_on_the_tick_of_contact() {
    vary(|mut course| {
        course.floor();
        let height = if is_tall(&course.variation) { 1.8 } else { 0.6 };
        course.block(vec3(-5.0, height + 0.2, -5.0), vec3(5.0, 3.0, 5.0));
        let hero = course.character(Vec3::ZERO);
        course.jump(hero, Vec3::ZERO);
        let track = course.track(hero, 0.5);
        let room = 0.2 - 2.0 * SKIN;
        let contact = (4.5 - (4.5 * 4.5 - 2.0 * GRAVITY * room).sqrt()) / GRAVITY;
        let tick = (contact / course.dt()).ceil() as usize;
        assert_over(track.samples[tick - 1].velocity.y, 4.0);
        // It has no upward speed left, and has fallen only for the rest of that tick.
        assert_near(track.samples[tick].velocity.y, -GRAVITY * (tick as f32 * course.dt() - contact), 0.01);
        assert_near(track.span(|at| at.y)[1], room, 0.005);
    });
}

#[test]
fn jumping_along_kilometre_triangles_it_is_never_thrown_back() {
    vary(|mut course| {
        let mut mesh = MeshData::default();
        let (near, far) = (-500.0, 500.0);
        mesh.face(&[
            vec3(near, 0.0, 0.0),
            vec3(near, 0.0, 1000.0),
            vec3(far, 0.0, 1000.0),
            vec3(far, 0.0, 0.0),
        ]);
        mesh.face(&[
            vec3(near, -499.0, 0.0),
            vec3(far, -499.0, 0.0),
            vec3(far, 501.0, 0.0),
            vec3(near, 501.0, 0.0),
        ]);
        course.mesh(Vec3::ZERO, mesh);
        let hero = course.character(vec3(-8.0, 0.0, STANDOFF));
        (0..course.ticks(3.0)).for_each(|_| course.jump(hero, heading(-10.0)));
        let track = course.track(hero, 3.0);
        assert!(track.moves().all(|step| step.x > 4.9 * course.dt()));
        assert_near(track.span(|at| at.z)[1], STANDOFF, 0.001);
        assert_near(track.span(|at| at.y)[1], JUMP_HEIGHT, 0.005);
    });
}

#[test]
fn pressed_against_a_ledge_it_jumps_its_full_height_and_gets_on_top() {
    vary(|mut course| {
        course.floor();
        course.block(vec3(0.0, 0.0, -5.0), vec3(9.0, 0.95, 5.0));
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 0.3);
        course.jump(hero, Vec3::X);
        course.drive(hero, Vec3::X, 1.0);
        let track = course.track(hero, 1.3);
        assert_near(track.end().y, 0.95, 0.001);
    });
}

#[test]
fn a_jump_while_running_up_a_ramp_leaves_the_ramp() {
    vary(|mut course| {
        course.floor();
        course.prism(&[[0.0, 0.0], [20.0, 20.0 * 44_f32.to_radians().tan()], [20.0, 0.0]]);
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 0.5);
        course.jump(hero, Vec3::X);
        let track = course.track(hero, 1.2);
        let above = |at: Vec3| at.y - at.x * 44_f32.to_radians().tan();
        assert_near(track.after(0.5).span(above)[1] - above(track.at(0.5).at), JUMP_HEIGHT, 0.005);
    });
}

#[test]
fn dropped_on_rubber_it_bounces_and_then_settles() {
    vary(|mut course| {
        let floor = course.floor();
        course.coat(floor, "Rubber");
        let hero = course.character(Vec3::Y * 2.0);
        let track = course.track(hero, 5.5);
        assert_near(track.after(0.7).span(|at| at.y)[1], 2.0 * 0.8 * 0.8, 0.02);
        track.after(5.3).assert_always(Footing::Grounded);
    });
}

#[test]
fn a_rubber_wall_bounces_it_in_the_air_but_not_on_the_floor() {
    vary(|mut course| {
        course.floor();
        let wall = course.wall(Vec3::X * -9.0, Vec3::X * 9.0);
        course.coat(wall, "Rubber");
        let walker = course.walker(vec3(-3.0, 0.0, 1.0), Vec3::NEG_Z * 5.0, 0.2);
        let jumper = course.character(vec3(3.0, 0.0, 1.0));
        course.jump(jumper, Vec3::NEG_Z);
        let played = course.run(0.3);
        assert_near(played.track(walker).end().z, STANDOFF, 0.001);
        assert_near(played.track(jumper).at(0.3).velocity.z, 5.0 * 0.8, 0.01);
    });
}

#[test]
fn in_the_air_a_wall_rubs_off_speed_by_its_friction() {
    vary_over(&[("Default", 0.6), ("Ice", 0.03)], |mut course, (material, friction): (&str, f32)| {
        course.floor();
        let wall = course.wall(Vec3::X * -9.0, Vec3::X * 9.0);
        course.coat(wall, material);
        // It meets the wall at the top of its jump, when all its speed along the wall is level.
        let velocity = heading(-20.0) * 5.0;
        let hero = course.character(Vec3::Z * (STANDOFF - velocity.z * 4.5 / GRAVITY));
        course.jump(hero, velocity / 5.0);
        assert_near(course.track(hero, 0.6).at(0.6).velocity.x, velocity.x + friction * velocity.z, 0.01);
    });
}

#[test]
fn air_control_bends_a_jump_at_its_set_rate() {
    vary_over(&[0.0, 4.0], |mut course, air_control: f32| {
        course.floor();
        let hero = course.character_with(Vec3::ZERO, Character { air_control, ..Character::default() });
        course.jump(hero, Vec3::ZERO);
        course.drive(hero, Vec3::X, 0.5);
        assert_near(course.track(hero, 0.8).at(0.8).velocity.x, air_control * 0.5, 0.01);
    });
}
