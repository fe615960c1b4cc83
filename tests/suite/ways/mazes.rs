//! The way that is walked through a maze, against the shortest that there is.

use glam::{Vec2, Vec3Swizzles, vec2};
use proptest::prelude::*;

use super::*;

const SIDE: usize = 6;
const THICKNESS: f32 = 0.2;

/// Two corners.
type Wall = [Vec2; 2];

/// Kruskal's maze, with every fifth of its spare walls left out so that there is more than one way.
fn maze(order: &[usize], cell: f32) -> Vec<Wall> {
    let (mut sets, mut walls): (Vec<_>, _) = ((0..SIDE * SIDE).collect(), Vec::new());
    let mut wall =
        |from: Vec2, to: Vec2| walls.push([from * cell - THICKNESS * 0.5, to * cell + THICKNESS * 0.5]);
    for (nth, &edge) in order.iter().enumerate() {
        let (own, is_east) = (edge / 2, edge % 2 == 0);
        let (x, y) = (own % SIDE, own / SIDE);
        if (if is_east { x } else { y }) + 1 < SIDE {
            let (a, b) = (sets[own], sets[own + if is_east { 1 } else { SIDE }]);
            sets.iter_mut().filter(|set| **set == b).for_each(|set| *set = a);
            if a != b || nth % 5 == 0 {
                continue;
            }
        }
        let corner = vec2(x as f32, y as f32) + 1.0;
        wall(corner - if is_east { Vec2::Y } else { Vec2::X }, corner);
    }
    for axis in Vec2::AXES {
        wall(Vec2::ZERO, axis * SIDE as f32);
    }
    walls
}

/// Dijkstra over the points round each corner that see each other, for a disc.
fn shortest(walls: &[Wall], radius: f32, from: Vec2, to: Vec2) -> f32 {
    let is_clear =
        |at: Vec2| walls.iter().all(|&[min, max]| at.distance(at.clamp(min, max)) >= radius * 0.97);
    let corners = walls.iter().flat_map(|&[min, max]| [min, max, vec2(min.x, max.y), vec2(max.x, min.y)]);
    let round = |corner: Vec2| {
        (0..16).map(move |nth| corner + Vec2::from_angle(nth as f32 * std::f32::consts::TAU / 16.0) * radius)
    };
    let mut open: Vec<_> =
        corners.flat_map(round).filter(|&at| is_clear(at)).chain([to]).map(|at| (at, f32::MAX)).collect();
    let (mut here, mut length) = (from, 0.0);
    while here != to {
        for (there, best) in &mut open {
            let (way, samples) = (length + here.distance(*there), (here.distance(*there) / 0.1) as u32 + 1);
            if way < *best && (1..samples).all(|nth| is_clear(here.lerp(*there, nth as f32 / samples as f32)))
            {
                *best = way;
            }
        }
        let nearest = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)).unwrap();
        (here, length) = open.swap_remove(nearest);
    }
    length
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(10) })]

    #[test]
    fn the_way_through_a_maze_is_within_a_twentieth_of_the_shortest(
        order in Just((0..SIDE * SIDE * 2).collect::<Vec<_>>()).prop_shuffle(),
        cell in 1.1..2.5_f32,
        turn in 0.0..90.0_f32,
    ) {
        let (walls, mut sketch) = (maze(&order, cell), Sketch::default());
        let in_world = |at: Vec2| glam::Quat::from_rotation_y(turn.to_radians()) * vec3(at.x, 0.0, at.y);
        sketch.floor();
        for &[min, max] in &walls {
            let shape = Shape::cuboid(vec3(max.x - min.x, 3.0, max.y - min.y));
            let wall = sketch.add("Wall", in_world(min.midpoint(max)) + Vec3::Y * 1.5, [collider(shape)]);
            sketch.object(wall).transform.rotation.y = turn;
        }
        let [from, to] = [0.5, SIDE as f32 - 0.5].map(|at| Vec2::splat(at * cell));
        let (seeker, least) = (sketch.seeker(in_world(from), in_world(to)), shortest(&walls, 0.32, from, to));
        let track = sketch.run().track(0..=(least / Character::default().speed * 90.0) as Tick, seeker);
        assert_close(track.last().unwrap().pose.translation, in_world(to), 0.1);
        let walked: f32 = track.windows(2).map(|leg| leg[0].pose.translation.xz().distance(leg[1].pose.translation.xz())).sum();
        prop_assert!((0.98..1.05).contains(&(walked / least)), "{walked} against {least}");
    }
}
