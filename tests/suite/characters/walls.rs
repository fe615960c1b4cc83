//! Corners, wedges, and sliding along walls.

use glam::{Vec3, Vec3Swizzles, vec3};
use rigyard::geometry::{MeshData, primitives};
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::{assert_near, collider};

/// Two walls that meet at the origin and open toward -X.
fn corner(course: &mut Course, degrees: f32) {
    course.floor();
    course.wall(heading(180.0 + degrees / 2.0) * 12.0, Vec3::ZERO);
    course.wall(Vec3::ZERO, heading(180.0 - degrees / 2.0) * 12.0);
}

fn rest_from_apex(degrees: f32) -> f32 {
    STANDOFF / (degrees / 2.0).to_radians().sin()
}

#[test]
fn pushed_into_a_blunt_corner_it_is_still() {
    vary_over(&[100.0, 120.0, 150.0], |mut course, degrees| {
        corner(&mut course, degrees);
        let hero = course.walker(vec3(-1.0, 0.0, 0.1), heading(4.0) * 5.0, 1.5);
        let track = course.track(hero, 1.5);
        assert_under(track.after(1.0).longest_move(), 1e-4);
        assert_under(track.end().distance(Vec3::NEG_X * rest_from_apex(degrees)), 0.001);
    });
}

#[test]
fn in_a_sharp_wedge_it_rests_where_it_fits_and_backs_out_at_once() {
    vary_over(&[5.0, 10.0, 20.0], |mut course, degrees| {
        corner(&mut course, degrees);
        let rest = rest_from_apex(degrees);
        let hero = course.walker(vec3(-rest - 2.0, 0.0, 0.04), Vec3::X * 5.0, 1.0);
        course.drive(hero, Vec3::NEG_X, course.dt());
        let track = course.track(hero, 1.0 + course.dt());
        assert_near(track.at(1.0).at.x, -rest, 0.01);
        assert_under(track.at(0.7).at.distance(track.at(1.0).at), 1e-4);
        assert_near(track.end().x - track.at(1.0).at.x, -5.0 * course.dt(), 1e-4);
    });
}

#[test]
fn along_a_wall_it_keeps_the_speed_that_runs_with_the_wall() {
    vary(|mut course| {
        course.floor();
        for x in (-5..55).step_by(5) {
            course.wall(Vec3::X * x as f32, Vec3::X * (x + 5) as f32);
        }
        let hero = course.walker(Vec3::Z * 0.5, vec3(5.0, 0.0, -1.0), 10.0);
        let track = course.track(hero, 10.0);
        assert_near(track.end().x, 50.0, 0.05);
        assert_near(track.end().z, STANDOFF, 0.001);
        assert_over(track.level_speeds()[0], 4.9);
    });
}

#[test]
fn grazing_a_wall_it_never_enters_it() {
    vary_over(&[0.1_f32, 1.0, 5.0], |mut course, degrees| {
        course.floor();
        course.wall(Vec3::X * -5.0, Vec3::X * 20.0);
        let start = Vec3::Z * (STANDOFF + 2.0 * degrees.to_radians().tan());
        let hero = course.walker(start, heading(-degrees) * 5.0, 2.0);
        let track = course.track(hero, 2.0);
        assert_near(track.span(|at| at.z)[0], STANDOFF, 0.001);
        assert_near(track.end().x, 10.0 * degrees.to_radians().cos(), 0.005);
    });
}

#[test]
fn grazing_a_low_wall_it_is_never_faster_than_commanded() {
    vary(|mut course| {
        course.floor();
        course.block(vec3(-5.0, 0.0, -2.0), vec3(20.0, 0.35, 0.0));
        let hero = course.walker(Vec3::Z * 0.6, heading(-10.0) * 5.0, 2.0);
        let track = course.track(hero, 2.0);
        assert_under(track.level_speeds()[1], 5.002);
        assert_near(track.end().x, 10.0 * heading(10.0).x, 0.005);
        assert_under(track.height_range(), 1e-4);
    });
}

#[test]
fn inside_a_quarter_dome_it_slides_smoothly_and_never_gets_out() {
    vary_over(&[-130.0, -90.0, -45.0], |mut course, degrees| {
        course.floor();
        course.mesh(Vec3::ZERO, primitives::quarter_dome(3.0, 0.2, 10));
        let hero = course.walker(vec3(-1.5, 0.0, -0.5), heading(degrees) * 5.0, 2.0);
        let track = course.track(hero, 2.0);
        // It ends where the shell faces it, to within a facet.
        assert_under(track.end().angle_between(heading(degrees)).to_degrees(), 9.0);
        assert_under(track.span(|at| at.xz().length())[1], 3.0 - RADIUS);
        assert_under(track.height_range(), 1e-4);
        track.assert_always(Footing::Grounded);
        // Smoothly: no tick undoes the one before it.
        let moves: Vec<_> = track.moves().collect();
        assert!(moves.windows(2).all(|pair| pair[0].dot(pair[1]) > -1e-8));
    });
}

#[test]
fn round_the_inside_of_a_dome_it_never_catches_on_a_facet() {
    vary_where(
        |variation| variation.form == Form::Capsule,
        &[()],
        |mut course, ()| {
            course.floor();
            course.mesh(Vec3::ZERO, primitives::quarter_dome(3.0, 0.2, 10));
            // The top of the capsule touches the shell this far from the middle.
            let ring = ((3.0 - STANDOFF).powi(2) - 1.52_f32.powi(2)).sqrt() - 0.03;
            let hero = course.character(heading(185.0) * ring);
            let speed = 5.0 * heading(20.0).x;
            for tick in 0..course.ticks(1.2) {
                let round = (speed * tick as f32 * course.dt() / ring).to_degrees();
                course.drive(hero, heading(185.0 + round + 70.0), course.dt());
            }
            let track = course.track(hero, 1.2);
            assert_over(track.level_speeds()[0], 5.0 * heading(35.0).x);
            assert_near(track.after(0.2).span(|at| at.xz().length())[0], ring, 0.04);
        },
    );
}

#[test]
fn at_300_metres_a_second_it_stops_on_its_own_side_of_a_sheet() {
    vary_over(&[1.0_f32, -1.0], |mut course, side| {
        course.floor();
        let mut sheet = MeshData::default();
        sheet.face(&[[-9.0, -9.0], [9.0, -9.0], [9.0, 9.0], [-9.0, 9.0]].map(|[y, z]| vec3(0.0, y, z)));
        course.mesh(Vec3::ZERO, sheet);
        let walker = course.walker(Vec3::X * side * 23.0, Vec3::X * side * -300.0, 0.3);
        let settings = Character { speed: 300.0, ..Character::default() };
        let jumper = course.character_with(vec3(side * 23.0, 0.0, 3.0), settings);
        course.jump(jumper, Vec3::X * -side);
        let played = course.run(0.3);
        for track in [walker, jumper].map(|id| played.track(id)) {
            assert_near(track.end().x * side, STANDOFF, 0.001);
            assert_over(track.span(|at| at.x * side)[0], RADIUS);
        }
    });
}

#[test]
fn it_stops_a_skin_short_of_every_collider_shape_and_its_margin() {
    let round = Round { radius: 1.0, height: 6.0 };
    let corners = primitives::cuboid(vec3(2.0, 6.0, 2.0)).positions.into();
    let shapes = [
        Shape::cuboid(vec3(2.0, 6.0, 2.0)),
        Shape::Capsule(round.clone()),
        Shape::Cylinder(round.clone()),
        Shape::Hull(Hull { points: corners }),
        Shape::sphere(1.0),
        Shape::Cone(round),
    ];
    let is_solid = |variation: &Variation| variation.made == Made::Solids && variation.origin == Vec3::ZERO;
    vary_where(is_solid, &shapes.each_ref(), |mut course, shape| {
        course.floor();
        let waist = if course.variation.form == Form::Ellipsoid { 0.9 + SKIN } else { STANDOFF };
        let id = course
            .add(Vec3::Y * waist, [Part::Collider(Collider { margin: 0.1, ..Collider::of(shape.clone()) })]);
        // The cone lies with its base toward the character.
        if matches!(shape, Shape::Cone(_)) {
            let transform = &mut course.sketch.object(id).transform;
            (transform.rotation.z, transform.position.x) = (-90.0, 2.0);
        }
        let hero = course.walker(Vec3::X * -2.0, Vec3::X * 2.0, 0.4);
        assert_near(course.track(hero, 0.4).end().x, -1.1 - STANDOFF, 0.001);
    });
}

#[test]
fn it_keeps_clear_of_the_margin_of_a_mesh() {
    vary(|mut course| {
        course.floor();
        let wall = course.wall(Vec3::X * -9.0, Vec3::X * 9.0);
        course.sketch.object(wall).colliders_mut().for_each(|collider| collider.margin = 0.5);
        let hero = course.walker(Vec3::Z * 2.0, heading(-45.0) * 5.0, 1.0);
        assert_near(course.track(hero, 1.0).end().z, 0.5 + STANDOFF, 0.001);
    });
}

#[test]
fn it_slides_round_a_pillar() {
    vary(|mut course| {
        course.floor();
        course.add(Vec3::ZERO, [collider(Shape::Cylinder(Round { radius: 0.5, height: 6.0 }))]);
        let hero = course.walker(vec3(-2.0, 0.0, 0.2), Vec3::X * 5.0, 1.5);
        let end = course.track(hero, 1.5).end();
        assert_over(end.x, 3.0);
        // Each tick leaves along a tangent, so a slow tick rate swings a little wide.
        assert_near(end.z, 0.5 + STANDOFF, 0.03);
    });
}

#[test]
fn an_oblong_ellipsoid_keeps_its_skin_along_the_normal_of_a_slanted_wall() {
    let radii = vec3(0.25, 0.6, 0.9);
    vary_where(
        |variation| variation.form == Form::Capsule,
        &[0.0, 25.0, 60.0],
        |mut course, degrees| {
            course.floor();
            let (along, normal) = (heading(degrees), heading(degrees + 90.0));
            course.wall(along * -9.0, along * 9.0);
            let settings =
                Character { shape: CharacterShape::ellipsoid(radii), skin: 0.08, ..Character::default() };
            let hero = course.character_with(normal * 2.0, settings);
            course.drive(hero, -normal, 0.6);
            assert_near(course.track(hero, 0.6).end().dot(normal), (radii * normal).length() + 0.08, 0.001);
        },
    );
}

#[test]
fn an_oblong_ellipsoid_cannot_turn_round_in_a_corridor() {
    let mut course = Course::new(PLAIN);
    course.floor();
    course.wall(vec3(-0.4, 0.0, 9.0), vec3(-0.4, 0.0, -9.0));
    course.wall(vec3(0.4, 0.0, -9.0), vec3(0.4, 0.0, 9.0));
    let shape = CharacterShape::ellipsoid(vec3(0.25, 0.6, 0.9));
    let hero = course
        .character_with(Vec3::ZERO, Character { shape, facing: Facing::Travel, ..Character::default() });
    course.drive(hero, Vec3::NEG_Z, 1.0);
    let played = course.run(1.0);
    played.track(hero).assert_always(Footing::Grounded);
    assert_near(played.track(hero).end().z, -5.0, 0.01);
    assert_under(played.timeline.frame().characters[0].1.facing.abs(), 20_f32.to_radians());
}
