//! What a game draws between ticks.

use glam::vec3;
use rigyard::{Playback, SoftVertices, WorldPose};

use super::clips::bendy_tube;
use super::*;
use crate::soft::fixtures::{FLAT, in_vacuum, sheet};

#[test]
fn a_body_is_drawn_part_of_the_way_through_its_step_unless_it_was_teleported() {
    let mut sketch = Sketch::default();
    sketch.body("Box", Vec3::ZERO, cube(1.0), Dynamics { spin: Vec3::Y * 600.0, ..drifting(Vec3::X * 6.0) });
    let mut game = sketch.game();
    let body = game.find("Box").unwrap();
    steps(&mut game, 3);
    for alpha in [0.0, 0.25, 1.0] {
        let (drawn, angle) = (matrix(&game, body, alpha), (10.0 * (2.0 + alpha)).to_radians());
        assert_close(drawn.w_axis.truncate(), Vec3::X * 0.1 * (2.0 + alpha), 1e-5);
        assert_close(drawn.x_axis.truncate(), vec3(angle.cos(), 0.0, -angle.sin()), 1e-3);
    }
    game.teleport(body, [0.0, 50.0, 0.0]).unwrap();
    game.step();
    assert_near(matrix(&game, body, 0.5).w_axis.y, 50.0, 1e-5);
}

#[test]
fn skin_matrices_take_a_spawned_meshs_vertices_where_its_bones_go() {
    let (_folder, tube) = bendy_tube();
    let mut game = Sketch::default().game();
    let prefab = game.add_prefab(&tube.asset()).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([5.0, 0.0, 0.0])).unwrap();
    game.play_clip(copy, "Sweep", Playback::default().fade(0.0)).unwrap();
    steps(&mut game, 20);
    let mut skin = vec![[0.0; 16]; game.joint_count(copy).unwrap()];
    game.skin_matrices(copy, 0.5, &mut skin).unwrap();
    let [base, middle, top] = [0, 1, 2].map(|joint| Mat4::from_cols_array(&skin[joint]));
    let (sine, cosine) = (19.5 * 1.5_f32).to_radians().sin_cos();
    assert_close(base.transform_point3(Vec3::Y * 0.5), vec3(5.0, 0.5, 0.0), 1e-4);
    assert_close(middle.transform_point3(Vec3::Y * 2.0), vec3(5.0 - sine, 1.0 + cosine, 0.0), 1e-3);
    assert_close(top.transform_point3(Vec3::Y * 3.0), vec3(5.0 - 2.0 * sine, 1.0 + 2.0 * cosine, 0.0), 1e-3);
}

#[test]
fn a_soft_bodys_vertices_and_normals_are_drawn_between_ticks() {
    let mut cloth = Sketch::default();
    let settings = SoftBody { gravity_factor: 0.0, velocity: Vec3::Y * 3.0, ..in_vacuum() };
    cloth.soft(Vec3::ZERO, FLAT, sheet(1.0, 5), settings);
    let mut game = Sketch::default().game();
    let prefab = game.add_prefab(&cloth.asset()).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([7.0, 1.0, 0.0])).unwrap();
    steps(&mut game, 10);
    let mut vertices = SoftVertices::default();
    game.soft_vertices(game.find_under(copy, "Soft").unwrap(), 0.5, &mut vertices).unwrap();
    let surface = vertices.surfaces().next().unwrap();
    assert!(surface.positions.len() >= 25 && surface.normals.len() == surface.positions.len());
    for (&[x, y, _], normal) in surface.positions.iter().zip(surface.normals) {
        assert_near(x, 7.0, 0.501);
        assert_near(y, 1.0 + 3.0 * 9.5 * DT, 1e-3);
        assert_near(normal[1].abs(), 1.0, 1e-3);
    }
}
