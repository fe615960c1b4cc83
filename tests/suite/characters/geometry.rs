//! The closed-form distance to a triangle, and the mover in a heap of random ones.

use glam::{Vec3, vec3};
use parry3d::query;
use parry3d::shape::{Segment, Triangle};
use proptest::prelude::*;
use rigyard::geometry::{MeshData, Pose};
use rigyard::parts::*;
use rigyard::physics::Footing;
use rigyard::physics::character::distance_to_triangle;

use super::course::*;
use crate::support::assert_near;

#[test]
fn a_collapsed_triangle_is_as_far_as_the_segment_that_is_left_of_it() {
    let (point, once, twice) =
        (vec3(1.1, -7.9, 16.588), vec3(2.277, -7.9, 16.318), vec3(-0.57, -8.1, 16.607));
    for corners in [[once, twice, twice], [twice, once, twice], [twice, twice, once]] {
        assert_near(distance_to_triangle(point, 0.0, corners), 0.1715, 1e-4);
    }
    assert_near(distance_to_triangle(point, 0.0, [once; 3]), point.distance(once), 1e-5);
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

proptest! {
    #[test]
    fn the_distance_to_a_triangle_is_what_parry_finds(corners in prop::array::uniform3(point(2.0)), half in 0.0_f32..1.0) {
        let (axis, triangle) = (Segment::new(Vec3::Y * -half, Vec3::Y * half), Triangle::from(corners));
        let expected = query::distance(&Pose::IDENTITY, &axis, &Pose::IDENTITY, &triangle).unwrap().distance;
        prop_assert!((distance_to_triangle(Vec3::ZERO, half, corners).max(0.0) - expected).abs() < 2e-3);
    }

    #[test]
    fn a_sliver_is_as_far_as_its_long_edge(
        (a, b) in (point(8.0), point(8.0)),
        along in 0.0_f32..1.0,
        width in point(1e-6),
        beyond in -1.0_f32..2.0,
        aside in point(0.5),
    ) {
        let from = a.lerp(b, beyond) + aside;
        let expected = from.distance(a.lerp(b, ((from - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
        prop_assert!((distance_to_triangle(from, 0.0, [a, a.lerp(b, along) + width, b]) - expected).abs() < 2e-5);
    }
}

#[test]
fn running_and_jumping_through_rubble_it_is_never_inside_or_stuck() {
    vary_over(&[1_u32, 2], |mut course, seed| {
        let mut dice = Dice::new(seed);
        course.floor();
        let corners = [45.0, 135.0, 225.0, 315.0, 45.0].map(|degrees| heading(degrees) * 5.0);
        corners.windows(2).for_each(|ends| _ = course.wall(ends[0], ends[1]));
        let mut rubble = MeshData::default();
        for _ in 0..150 {
            let centre = vec3(dice.roll() * 3.5, dice.roll().abs().powi(3), dice.roll() * 3.5);
            rubble.face(&[(); 3].map(|()| centre + dice.vector() * vec3(0.6, 0.3, 0.6)));
        }
        course.mesh(Vec3::ZERO, rubble);
        let hero = course.character(Vec3::Y * 1.5);
        for _ in 0..12 {
            let direction = heading(dice.roll() * 180.0);
            course.drive(hero, direction, 0.4);
            if dice.roll() > 0.3 {
                course.jump(hero, direction);
            }
        }
        let track = course.track(hero, 5.0);
        assert!(track.samples.iter().all(|sample| !sample.is(Footing::Stuck)));
        assert_over(track.moves().map(Vec3::length).sum(), 5.0);
    });
}

#[test]
fn extreme_settings_stay_finite() {
    let sizes = [
        CharacterShape::sphere(0.02),
        CharacterShape::capsule(20.0, 0.02),
        CharacterShape::ellipsoid(vec3(0.02, 20.0, 3.0)),
    ];
    for shape in sizes {
        for (skin, step, slope_limit, speed, mass) in
            [(0.001, 0.0, 0.0, 0.0, 1e-6), (1.0, 20.0, 85.0, 400.0, 1e9)]
        {
            let mut course = Course::new(Variation { rate: 10, ..PLAIN });
            course.floor();
            course.prism(&[[25.0, 0.0], [30.0, 4.0], [30.0, 0.0]]);
            let shape = shape.clone();
            let settings = Character {
                shape,
                skin,
                step,
                snap: step,
                slope_limit,
                speed,
                jump: speed,
                mass,
                ..Character::default()
            };
            let hero = course.character_with(Vec3::ZERO, settings);
            course.drive(hero, Vec3::X, 0.2);
            course.jump(hero, Vec3::Z);
            assert!(course.track(hero, 1.0).end().is_finite());
        }
    }
}
