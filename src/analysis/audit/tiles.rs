//! Cuts the ground plan into squares: small ones near any edge, and ever larger ones over open ground.

use std::collections::HashSet;

use glam::{I64Vec2, Vec2, Vec3, Vec3Swizzles};
use parry3d::partitioning::Bvh;

use super::math::{lifted, normal_of};
use crate::geometry::{Bounds, MeshData, tree_of};

/// The side of the smallest tile, in character radii. Under √2, no wall fits between two characters in one
/// tile.
const FINEST: f32 = 1.4;
/// A tile is as wide as this many tiles of the next lower rank.
const SPLIT: i64 = 4;
/// An open tile has no edge within this many of the smallest tiles.
const CLEARANCE: f32 = 1.5;
/// A tile is busy if an edge is near it. With more busy tiles than this in one rank, the search for open
/// tiles stops at that rank.
const MOST_BUSY: usize = 40_000;
/// An edge of more metres than this is the same all along, so it is tried only near its ends and its middle.
const LONG_EDGE: f32 = 300.0;
/// "Near" is within this many of a tile's own sides, or else this many metres.
const NEAR_SIDES: f32 = 6.5;
pub(crate) const NEAR: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    /// 0 is the smallest.
    pub rank: u32,
    pub index: I64Vec2,
}

impl Tile {
    pub(crate) fn beside(self, by: I64Vec2) -> Self {
        Self { index: self.index + by, ..self }
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let offsets = (0..SPLIT * SPLIT).map(|at| I64Vec2::new(at % SPLIT, at / SPLIT));
        offsets.map(move |offset| Self { rank: self.rank - 1, index: self.index * SPLIT + offset })
    }
}

pub(crate) const SIDES: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];

/// An edge of a triangle, other than one in the middle of a smooth floor.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub ends: [Vec3; 2],
    /// If a floor ends at this edge, the horizontal direction away from the floor.
    pub off_floor: Option<Vec3>,
}

impl Edge {
    pub(crate) fn is_long(&self) -> bool {
        self.ends[0].distance_squared(self.ends[1]) > LONG_EDGE * LONG_EDGE
    }
}

pub(crate) struct Tiles {
    pub finest: f32,
    pub edges: Vec<Edge>,
    edge_tree: Bvh,
    /// The short edges, and the ends and the middles of the long ones. `None` if there is no long one.
    details: Option<Bvh>,
    pub roots: Vec<Tile>,
    busy: HashSet<Tile>,
    /// The lowest rank that was searched for open tiles.
    lowest: u32,
}

impl Tiles {
    /// The edges of `boxes` count as edges too.
    pub(crate) fn new(solid: &MeshData, boxes: &[Bounds], radius: f32, least_up: f32) -> Self {
        let mut edges = edges(solid, least_up);
        edges.extend(boxes.iter().flat_map(|it| it.edges()).map(|ends| Edge { ends, off_floor: None }));
        let detail = |edge: &Edge| match edge.ends {
            [a, b] if edge.is_long() => [a, a.midpoint(b), b].map(|point| Bounds::of([point])).to_vec(),
            ends => vec![Bounds::of(ends)],
        };
        let details =
            edges.iter().any(Edge::is_long).then(|| tree_of(edges.iter().flat_map(detail).enumerate()));
        let edge_tree = tree_of(edges.iter().map(|edge| Bounds::of(edge.ends)).enumerate());
        let (roots, busy) = Default::default();
        let mut tiles = Self { finest: radius * FINEST, edges, edge_tree, details, roots, busy, lowest: 1 };
        let bounds = Bounds::of(solid.positions.iter().copied()).grown(tiles.finest * CLEARANCE);
        let extent = bounds.size().xz().max_element();
        let rank = (1..24).find(|&rank| tiles.side(rank) >= extent).unwrap_or(24);
        for corner in bounds.corners().map(|corner| tiles.of_rank(rank, corner.xz())) {
            if !tiles.roots.contains(&corner) {
                tiles.roots.push(corner);
            }
        }

        let all: Vec<u32> = (0..tiles.edges.len() as u32).collect();
        let mut busy: Vec<_> = tiles.roots.iter().filter_map(|&root| tiles.crossed(root, &all)).collect();
        for rank in (1..=rank).rev() {
            tiles.busy.extend(busy.iter().map(|(tile, _)| tile));
            tiles.lowest = rank;
            if rank == 1 || busy.len() > MOST_BUSY {
                break;
            }
            let children = busy.iter().flat_map(|(tile, near)| tile.children().map(move |it| (it, near)));
            busy = children.filter_map(|(child, near)| tiles.crossed(child, near)).collect();
        }
        tiles
    }

    /// A tile with the edges that come near it. `None` if none of `edges` does.
    fn crossed(&self, tile: Tile, edges: &[u32]) -> Option<(Tile, Vec<u32>)> {
        let (centre, half) = (self.centre(tile), self.side(tile.rank) * 0.5 + self.finest * CLEARANCE);
        let crosses = |edge: &u32| {
            let [a, b] = self.edges[*edge as usize].ends.map(|end| end.xz() - centre);
            let along = b - a;
            a.min(b).max_element() <= half
                && a.max(b).min_element() >= -half
                && along.perp_dot(a).abs() <= half * along.abs().element_sum()
        };
        let near: Vec<_> = edges.iter().copied().filter(crosses).collect();
        (!near.is_empty()).then_some((tile, near))
    }

    pub(crate) fn side(&self, rank: u32) -> f32 {
        self.finest * (SPLIT as f32).powi(rank as i32)
    }

    pub(crate) fn area(&self, tile: Tile) -> f32 {
        self.side(tile.rank).powi(2)
    }

    pub(crate) fn centre(&self, tile: Tile) -> Vec2 {
        ((tile.index.as_dvec2() + 0.5) * f64::from(self.side(tile.rank))).as_vec2()
    }

    pub(crate) fn of_rank(&self, rank: u32, at: Vec2) -> Tile {
        Tile { rank, index: (at.as_dvec2() / f64::from(self.side(rank))).floor().as_i64vec2() }
    }

    /// Whether a tile is cut into smaller tiles.
    pub(crate) fn is_split(&self, tile: Tile) -> bool {
        tile.rank > 0 && (tile.rank < self.lowest || self.busy.contains(&tile))
    }

    /// The largest open tile round a point, or else the smallest tile.
    pub(crate) fn at(&self, at: Vec2) -> Tile {
        let upward = (self.lowest..=self.roots[0].rank).map(|rank| self.of_rank(rank, at));
        upward.take_while(|tile| !self.busy.contains(tile)).last().unwrap_or_else(|| self.of_rank(0, at))
    }

    /// Whether a tile is as small as it is only because a long edge passes by.
    pub(crate) fn is_plain(&self, tile: Tile) -> bool {
        self.details.as_ref().is_some_and(|details| {
            let range = (self.side(tile.rank) * NEAR_SIDES).max(NEAR);
            let around = Bounds::around(lifted(self.centre(tile), 0.0), Vec3::new(range, 1e9, range));
            details.intersect_aabb(&around.into()).next().is_none()
        })
    }

    pub(crate) fn edges_in(&self, bounds: Bounds) -> Vec<Edge> {
        self.edge_tree.intersect_aabb(&bounds.into()).map(|index| self.edges[index as usize]).collect()
    }
}

fn edges(solid: &MeshData, least_up: f32) -> Vec<Edge> {
    let mut sides = Vec::with_capacity(solid.triangles.len() * 3);
    for (index, &[a, b, c]) in solid.triangles.iter().enumerate() {
        let normal = normal_of(solid.corners(index));
        for [from, to, apex] in [[a, b, c], [b, c, a], [c, a, b]] {
            let ends = [from.min(to), from.max(to)];
            let [p, q, r] = [ends[0], ends[1], apex].map(|corner| solid.positions[corner as usize]);
            let across = (q - p).cross(Vec3::Y).normalize_or_zero();
            let away = across * -across.dot(r - p).signum();
            sides.push((ends, (normal.y.abs() >= least_up).then_some(away)));
        }
    }
    sides.sort_by_key(|side| side.0);
    let edge = |sides: &[([u32; 2], Option<Vec3>)]| match sides {
        [(_, Some(one)), (_, Some(other))] if one.dot(*other) < 0.0 => None,
        _ => Some(Edge {
            ends: sides[0].0.map(|corner| solid.positions[corner as usize]),
            off_floor: sides.iter().find_map(|side| side.1),
        }),
    };
    sides.chunk_by(|a, b| a.0 == b.0).filter_map(edge).collect()
}
