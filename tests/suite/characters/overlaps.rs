//! Starting inside things, and tight fits.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::{assert_near, collider};

#[test]
fn started_inside_a_wall_it_comes_straight_out_with_no_speed() {
    vary(|mut course| {
        course.floor();
        // It starts right at a seam, whose buried edges must not push it sideways.
        course.wall(Vec3::X * -5.0, Vec3::X * 0.1);
        course.wall(Vec3::X * 0.1, Vec3::X * 5.0);
        let hero = course.character(Vec3::Z * (RADIUS - 0.2));
        let track = course.track(hero, 0.5);
        assert_under(track.samples[1].at.distance(Vec3::Z * STANDOFF), 0.001);
        assert_under(track.after(course.dt()).longest_move(), 1e-4);
        assert!(track.samples.iter().all(|sample| sample.velocity.length() < 0.01));
    });
}

#[test]
fn started_inside_a_sharp_wedge_it_comes_out_along_the_middle() {
    vary(|mut course| {
        course.floor();
        course.wall(heading(195.0) * 9.0, Vec3::ZERO);
        course.wall(Vec3::ZERO, heading(165.0) * 9.0);
        let hero = course.character(Vec3::X * -0.9);
        assert_under(course.track(hero, 0.2).end().distance(Vec3::X * -STANDOFF / heading(15.0).z), 0.002);
    });
}

#[test]
fn started_with_its_axis_inside_a_solid_it_takes_the_nearest_way_out() {
    let round = Round { radius: 1.0, height: 9.0 };
    for shape in [Shape::cuboid(vec3(2.0, 9.0, 4.0)), Shape::Cylinder(round.clone()), Shape::Capsule(round)] {
        vary_where(
            |variation| variation.made == Made::Solids,
            &[()],
            |mut course, ()| {
                course.floor();
                course.add(Vec3::ZERO, [collider(shape.clone())]);
                let hero = course.character(Vec3::X * 0.9);
                assert_under(course.track(hero, 0.1).end().distance(Vec3::X * (1.0 + STANDOFF)), 0.002);
            },
        );
    }
}

#[test]
fn with_no_room_at_all_it_says_that_it_is_stuck_and_stays_put() {
    vary(|mut course| {
        course.floor();
        course.wall(vec3(-9.0, 0.0, -0.2), vec3(9.0, 0.0, -0.2));
        course.wall(vec3(9.0, 0.0, 0.2), vec3(-9.0, 0.0, 0.2));
        let hero = course.walker(Vec3::ZERO, Vec3::Z * 5.0, 0.3);
        course.judged_from = Tick::MAX;
        let track = course.track(hero, 0.3);
        track.after(course.dt()).assert_always(Footing::Stuck);
        assert_eq!(track.longest_move(), 0.0);
    });
}

#[test]
fn in_a_corridor_too_tight_for_its_skin_it_still_walks() {
    vary(|mut course| {
        course.floor();
        for x in (-2..8).map(|x| x as f32) {
            course.wall(vec3(x, 0.0, -0.312), vec3(x + 1.0, 0.0, -0.312));
            course.wall(vec3(x + 1.0, 0.0, 0.312), vec3(x, 0.0, 0.312));
        }
        let hero = course.walker(Vec3::ZERO, Vec3::X * 5.0, 1.0);
        let track = course.track(hero, 1.0);
        assert_near(track.end().x, 5.0, 0.01);
        track.after(0.1).assert_always(Footing::Grounded);
    });
}
