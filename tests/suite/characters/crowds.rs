//! Characters among themselves.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::assert_near;

#[test]
fn two_head_on_stop_or_slide_by() {
    vary_over(&[0.0, 0.2], |mut course, offset: f32| {
        course.floor();
        let left = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 1.0);
        let right = course.walker(vec3(1.0, 0.0, offset), Vec3::X * -5.0, 1.0);
        let played = course.run(1.0);
        let (left, right) = (played.track(left), played.track(right));
        let apart = left.samples.iter().zip(&right.samples).map(|(left, right)| left.at.distance(right.at));
        assert_over(apart.fold(f32::MAX, f32::min), 2.0 * RADIUS + SKIN - 0.001);
        assert!(left.moves().all(|step| step.x > -1e-4) && right.moves().all(|step| step.x < 1e-4));
        let stopped = left.after(0.9).longest_move().max(right.after(0.9).longest_move()) < 1e-4;
        assert!(left.end().x > right.end().x || (stopped && offset == 0.0));
    });
}

#[test]
fn one_that_runs_into_another_passes_on_no_momentum() {
    vary_over(&[0.005, 0.02, 0.08], |mut course, skin: f32| {
        course.floor();
        let idle = course.character_with(Vec3::ZERO, Character { skin, ..Character::default() });
        let runner = course.walker(vec3(-1.5, 0.0, 0.05), Vec3::X * 8.0, 1.0);
        let jumper = course.character(vec3(0.05, 0.0, -1.0));
        course.jump(jumper, Vec3::Z);
        let played = course.run(1.0);
        assert_under(played.track(idle).longest_move(), 1e-4);
        assert_over(played.track(runner).end().x, 1.0);
    });
}

#[test]
fn of_twenty_in_a_doorway_none_is_shoved_or_pushed_into_a_wall() {
    vary(|mut course| {
        course.floor();
        course.block(vec3(0.0, 0.0, -9.0), vec3(0.2, 3.0, -0.7));
        course.block(vec3(0.0, 0.0, 0.7), vec3(0.2, 3.0, 9.0));
        let mut walker = |index: u8| {
            let start = vec3(-1.0 - 0.7 * f32::from(index / 5), 0.0, 0.7 * f32::from(index % 5) - 1.43);
            let route =
                Patrol { waypoints: vec![Vec3::X - start, Vec3::X * 30.0 - start], ..Patrol::default() };
            course.character_with(start, Character { route: Some(route), ..Character::default() })
        };
        let crowd: Vec<_> = (0..20).map(&mut walker).collect();
        let played = course.run(1.5);
        let tracks: Vec<_> = crowd.iter().map(|&id| played.track(id)).collect();
        for track in &tracks {
            assert_under(track.level_speeds()[1], 5.01);
            assert!(track.samples.iter().all(|sample| !sample.is(Footing::Stuck)));
        }
        assert!(tracks.iter().any(|track| track.end().x > 0.5));
    });
}

#[test]
fn two_side_by_side_on_a_lift_both_ride_it() {
    vary(|mut course| {
        let lift = course.block(vec3(-3.0, -0.2, -3.0), vec3(3.0, 0.0, 3.0));
        course.slide(lift, Vec3::Y * 3.0);
        let riders = [0.0, 2.0 * RADIUS + SKIN + 0.001].map(|x| course.character(Vec3::X * x));
        let played = course.run(1.0);
        riders.iter().for_each(|&id| assert_near(played.track(id).end().y, 3.0, 0.001));
    });
}

#[test]
fn two_that_start_in_the_same_place_come_apart() {
    vary(|mut course| {
        course.floor();
        let twins = [(); 2].map(|()| course.character(Vec3::ZERO));
        let played = course.run(0.1);
        let [first, second] = twins.map(|id| played.track(id).end());
        assert_near(first.distance(second), 2.0 * RADIUS + SKIN, 0.002);
        assert_under(first.y.abs().max(second.y.abs()), 0.001);
    });
}

#[test]
fn an_ellipsoid_slides_round_an_unlike_one_a_skin_away() {
    let (long, wide) = (vec3(0.2, 0.7, 0.9), vec3(0.8, 0.7, 0.3));
    vary_where(
        |variation| variation.form == Form::Ellipsoid,
        &[()],
        |mut course, ()| {
            course.floor();
            let shaped =
                |radii| Character { shape: CharacterShape::ellipsoid(radii), ..Character::default() };
            course.character_with(Vec3::ZERO, shaped(long));
            let hero = course.character_with(vec3(-2.0, 0.0, 0.6), shaped(wide));
            course.drive(hero, Vec3::X, 1.5);
            let track = course.track(hero, 1.5);
            // The gap between two convex shapes is the widest slab that fits between them.
            let slab =
                |at: Vec3, normal: Vec3| at.dot(normal) - (long * normal).length() - (wide * normal).length();
            let gap =
                |at: Vec3| (0..900).map(|part| slab(at, heading(part as f32 * 0.2))).fold(f32::MIN, f32::max);
            assert_near(track.span(gap)[0], SKIN, 0.001);
            assert_over(track.end().x, 1.0);
        },
    );
}
