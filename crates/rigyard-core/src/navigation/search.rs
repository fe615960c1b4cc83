//! A* over the grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec3, Vec3Swizzles};

use super::grid::{Grid, NodeId};
use super::path::{Path, Step};
use super::scout::Obstacles;
use crate::geometry::QuickMap;

/// A search gives up after this many nodes, which are about 16,000 m² to the default character.
pub(super) const MAX_NODES: usize = 100_000;

struct Visit {
    cost: f32,
    /// The node before it, and the place of the link from there.
    via: Option<(NodeId, u32)>,
    is_done: bool,
}

/// The shortest way along the grid's links to where a waypoint stands.
pub(super) fn find(grid: &mut Grid, start: NodeId, waypoint: Vec3, avoid: Option<Obstacles>) -> Path {
    let (ends, goal) = ends(grid, waypoint);
    let mut visits = QuickMap::from_iter([(start, Visit { cost: 0.0, via: None, is_done: false })]);
    // Ties go to the later entry, which is the farther along.
    let (mut open, mut entries) = (BinaryHeap::from([(Reverse(0), 0_u32, start)]), 0);
    let (mut nearest, mut done) = ((f32::MAX, start), 0);
    while let Some((.., node)) = open.pop().filter(|_| done < MAX_NODES) {
        let Some(visit) = visits.get_mut(&node).filter(|visit| !visit.is_done) else { continue };
        let cost = visit.cost;
        (visit.is_done, done) = (true, done + 1);
        if let Some(&(_, spot)) = ends.iter().find(|(end, _)| *end == node) {
            let mut steps = trace(grid, &visits, node);
            steps.push(Step::walk(spot));
            return Path { steps, arrives: true };
        }
        let away = grid.feet(node).distance(goal);
        nearest = if away < nearest.0 { (away, node) } else { nearest };
        for at in grid.links_from(node) {
            let link = &grid.links[at as usize];
            let (cost, feet) = (cost + link.cost, grid.feet(link.to));
            let is_shorter = visits.get(&link.to).is_none_or(|known| !known.is_done && cost < known.cost);
            if is_shorter && !avoid.is_some_and(|it| grid.scout.meets(feet, it)) {
                visits.insert(link.to, Visit { cost, via: Some((node, at)), is_done: false });
                let across = (goal - feet).xz().abs();
                let left = across.max_element() + across.min_element() * (std::f32::consts::SQRT_2 - 1.0);
                entries += 1;
                open.push((Reverse((cost + left).to_bits()), entries, link.to));
            }
        }
    }
    Path { steps: trace(grid, &visits, nearest.1), arrives: false }
}

/// The nodes from which a waypoint can be walked to, each with the spot where the character then stands; and the point to
/// make for. A waypoint that is on a floor means that floor, and any other means whichever floor can be got to.
fn ends(grid: &mut Grid, waypoint: Vec3) -> (Vec<(NodeId, Vec3)>, Vec3) {
    let around = grid.nodes_around(waypoint);
    let scout = &grid.scout;
    let floors = scout.floors(waypoint.xz()).into_iter();
    let mut spots: Vec<_> = floors
        .filter_map(|(height, normal)| scout.stand(waypoint.with_y(height), normal))
        .map(|it| it.feet.as_vec3())
        .collect();
    spots.sort_by(|a, b| (a.y - waypoint.y).abs().total_cmp(&(b.y - waypoint.y).abs()));
    if spots.first().is_some_and(|spot| (spot.y - waypoint.y).abs() <= scout.character.centre().y) {
        spots.truncate(1);
    }
    let end = |node: NodeId| {
        let feet = grid.feet(node);
        let mut level = spots.iter().filter(|spot| (spot.y - feet.y).abs() <= scout.rise * 2.0);
        level.find(|&&spot| scout.walks(&scout.put(feet).0, spot, scout.cell, None)).map(|&spot| (node, spot))
    };
    (around.into_iter().filter_map(end).collect(), spots.first().copied().unwrap_or(waypoint))
}

fn trace(grid: &Grid, visits: &QuickMap<NodeId, Visit>, mut node: NodeId) -> Vec<Step> {
    let mut steps = vec![Step::walk(grid.feet(node))];
    while let Some((before, link)) = visits[&node].via {
        steps.extend(grid.links[link as usize].steps.iter().flat_map(|steps| steps.iter().rev()));
        steps.push(Step::walk(grid.feet(before)));
        node = before;
    }
    steps.reverse();
    steps
}
