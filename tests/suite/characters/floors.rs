//! Flat floors with seams, slopes, and ceilings over them.

use glam::{Vec3, vec3};
use rigyard::geometry::MeshData;
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::assert_near;

/// A floor of quads between the given lines.
fn tiles(mesh: &mut MeshData, xs: &[f32], zs: &[f32]) {
    for (x, z) in xs.windows(2).flat_map(|x| zs.windows(2).map(move |z| (x, z))) {
        mesh.face(&[(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, k)| vec3(x[i], 0.0, z[k])));
    }
}

/// A slope that rises toward +X through the origin.
fn slope(course: &mut Course, degrees: f32) -> ObjectId {
    let rise = 20.0 * degrees.to_radians().tan();
    course.prism(&[[-20.0, -rise], [20.0, rise], [20.0, -rise]])
}

#[test]
fn to_and_fro_on_a_flat_box_its_height_is_steady() {
    vary(|mut course| {
        course.floor();
        let hero = course.walker(Vec3::ZERO, Vec3::X * 9.0, 0.5);
        for lap in 0..5 {
            course.drive(hero, heading(180.0 * (lap + 1) as f32), 0.5);
        }
        let track = course.track(hero, 3.0);
        assert_under(track.height_range(), 1e-4);
        assert_over(track.level_speeds()[0], 8.99);
        track.assert_always(Footing::Grounded);
    });
}

#[derive(Clone, Copy, Debug)]
enum Seams {
    FlushBoxes,
    Grid,
    TJunctions,
    Slivers,
}

#[test]
fn it_crosses_seams_with_no_hop_and_no_catch() {
    let kinds = [Seams::FlushBoxes, Seams::Grid, Seams::TJunctions, Seams::Slivers];
    vary_over(&kinds, |mut course, seams| {
        let lines = |count: usize| {
            (0..=count).map(|line| line as f32 * 10.0 / count as f32 - 5.0).collect::<Vec<_>>()
        };
        let mut mesh = MeshData::default();
        match seams {
            Seams::FlushBoxes => {
                for (x, z) in (-5..5).flat_map(|x| [(x as f32, -5.0), (x as f32, 0.0)]) {
                    course.block(vec3(x, -1.0, z), vec3(x + 1.0, 0.0, z + 5.0));
                }
            }
            Seams::Grid => tiles(&mut mesh, &lines(100), &lines(100)),
            Seams::TJunctions => {
                tiles(&mut mesh, &[-5.0, 0.0], &[-5.0, 5.0]);
                tiles(&mut mesh, &[0.0, 5.0], &lines(14));
            }
            Seams::Slivers => {
                let doubled: Vec<_> = lines(20).into_iter().flat_map(|line| [line, line + 1e-6]).collect();
                tiles(&mut mesh, &doubled, &[-5.0, 0.0, 1e-6, 5.0]);
            }
        }
        if !mesh.triangles.is_empty() {
            course.mesh(Vec3::ZERO, mesh);
        }
        // Right along a seam, and then back at a slant across them all.
        let hero = course.walker(Vec3::X * -4.0, Vec3::X * 5.0, 1.5);
        course.drive(hero, heading(160.0), 1.5);
        let track = course.track(hero, 3.0);
        assert_under(track.height_range(), 1e-4);
        assert_over(track.level_speeds()[0], 4.995);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn it_does_not_creep_down_a_walkable_slope() {
    vary_over(&[5.0, 30.0, 44.0], |mut course, degrees| {
        slope(&mut course, degrees);
        let hero = course.character(Vec3::ZERO);
        course.judged_from = 1;
        // Put down with its feet on the slope, it is lifted clear in the first tick.
        let track = course.track(hero, 10.0).after(course.dt());
        assert_under(track.span(|at| at.distance(track.end()))[1], 0.001);
        assert_under(track.end().with_y(0.0).length(), 0.001);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn it_slides_down_a_slope_just_over_its_limit() {
    vary_over(&["Default", "Rubber"], |mut course, material| {
        let id = slope(&mut course, 46.0);
        course.coat(id, material);
        let hero = course.character(Vec3::ZERO);
        let track = course.track(hero, 1.0).after(0.1);
        track.assert_always(Footing::Steep);
        assert!(track.moves().all(|step| step.y < 0.0));
        if material == "Default" {
            let (sin, cos) = 46_f32.to_radians().sin_cos();
            assert_near(track.at(0.9).velocity.length(), GRAVITY * (sin - 0.6 * cos), 0.03);
        }
    });
}

#[test]
fn pushing_at_a_steep_slope_it_stays_on_the_floor() {
    vary_over(&[0.0, 40.0], |mut course, slant| {
        course.floor();
        course.prism(&[[0.0, 0.0], [2.0, 2.0 * 60_f32.to_radians().tan()], [2.0, 0.0]]);
        let hero = course.walker(vec3(-1.0, 0.0, -4.0), heading(slant) * 5.0, 2.0);
        let track = course.track(hero, 2.0);
        assert_under(track.height_range(), 0.001);
        assert_near(track.end().z, -4.0 + 10.0 * heading(slant).z, 0.005);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn jumping_at_a_steep_slope_does_not_climb_it() {
    vary(|mut course| {
        course.floor();
        course.prism(&[[0.0, 0.0], [10.0, 10.0 * 50_f32.to_radians().tan()], [10.0, 0.0]]);
        let hero = course.character(Vec3::X * -1.0);
        (0..course.ticks(4.0)).for_each(|_| course.jump(hero, Vec3::X));
        // No higher than all the energy of one running jump would take it.
        assert_under(course.track(hero, 4.0).span(|at| at.y)[1], (25.0 + 4.5 * 4.5) / (2.0 * GRAVITY));
    });
}

#[test]
fn running_up_or_down_a_ramp_it_is_never_airborne() {
    vary_over(&[1.0_f32, -1.0], |mut course, way| {
        course.floor();
        let top = 6.0 * 30_f32.to_radians().tan();
        course.prism(&[[-3.0, 0.0], [3.0, top], [9.0, top], [9.0, 0.0]]);
        let (low, high) = (vec3(-4.0, 0.0, 0.0), vec3(4.0, top, 0.0));
        let (from, to) = if way > 0.0 { (low, high) } else { (high, low) };
        let hero = course.walker(from, Vec3::X * 8.0 * way, 1.0);
        let track = course.track(hero, 1.0);
        track.assert_always(Footing::Grounded);
        assert_under(track.end().distance(to), 0.002);
    });
}

#[test]
fn off_a_ledge_it_falls_freely() {
    vary(|mut course| {
        course.floor();
        course.block(vec3(-5.0, 0.0, -5.0), vec3(0.0, 1.0, 5.0));
        let hero = course.walker(vec3(-1.0, 1.0, 0.0), Vec3::X * 8.0, 1.0);
        let track = course.track(hero, 1.0);
        let fall: Vec<_> = track.samples.iter().filter(|sample| sample.is(Footing::Airborne)).collect();
        // It rolls over the edge as far as its slope limit, and is pulled down no farther than that.
        assert_over(fall[0].at.y, 1.0 - STANDOFF * (1.0 - heading(45.0).x) - 0.01);
        assert_near(
            fall.len() as f32 * course.dt(),
            (2.0 * fall[0].at.y / GRAVITY).sqrt(),
            1.5 * course.dt(),
        );
        for three in fall.windows(3) {
            let fallen = three[2].at.y - 2.0 * three[1].at.y + three[0].at.y;
            assert_near(fallen / course.dt().powi(2), -GRAVITY, 0.05);
        }
        assert_under(track.end().distance(Vec3::X * 7.0), 0.005);
    });
}

#[test]
fn over_a_crest_with_a_sheer_back_it_loses_no_speed() {
    vary(|mut course| {
        course.floor();
        course.prism(&[[0.0, 0.0], [3.0, 3.0 * 30_f32.to_radians().tan()], [3.0, 0.0]]);
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 2.0);
        let track = course.track(hero, 2.0);
        assert_over(track.level_speeds()[0], 4.995);
        assert!(track.samples.iter().any(|sample| sample.is(Footing::Airborne)));
    });
}

#[test]
fn under_a_sloping_ceiling_it_stops_and_is_not_pressed_down() {
    vary_where(is_tall, &[()], |mut course, ()| {
        course.floor();
        course.prism(&[[0.0, 2.2], [5.0, 1.2], [5.0, 3.0], [0.0, 3.0]]);
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 1.5);
        let track = course.track(hero, 1.5);
        let normal = vec3(1.0, 5.0, 0.0).normalize();
        let reach = match course.variation.form {
            Form::Ellipsoid => (vec3(RADIUS, 0.9, RADIUS) * normal).length(),
            _ => RADIUS + 0.6 * normal.y,
        };
        assert_near(track.end().x, ((2.2 - 0.9 - SKIN) * normal.y - reach - SKIN) / normal.x, 0.002);
        assert_under(track.height_range(), 1e-4);
        assert_under(track.after(1.0).longest_move(), 1e-4);
    });
}

#[test]
fn in_a_groove_between_steep_slopes_it_can_walk_and_jump() {
    vary(|mut course| {
        course.prism(&[[0.0, 0.0], [2.0, 4.0], [2.0, 0.0]]);
        course.prism(&[[0.0, 0.0], [-2.0, 4.0], [-2.0, 0.0]]);
        let hero = course.character(vec3(0.05, 0.7, -4.0));
        course.drive(hero, Vec3::ZERO, 1.0);
        course.drive(hero, Vec3::Z, 1.0);
        course.jump(hero, Vec3::ZERO);
        let track = course.track(hero, 2.6);
        assert!(track.at(1.0).is(Footing::Grounded) && track.at(2.0).is(Footing::Grounded));
        assert_near(track.at(2.0).at.z, 1.0, 0.005);
        assert_near(track.after(2.0).height_range(), 4.5 * 4.5 / (2.0 * GRAVITY), 0.005);
    });
}
