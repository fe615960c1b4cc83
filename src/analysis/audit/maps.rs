//! The surfaces that the overlays paint.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::level::AuditLevel;
use super::math::{lifted, normal_of};
use super::places::ReachableSpace;
use super::survey::FloorSample;
use crate::geometry::{Bounds, Mesh, MeshData};
use crate::physics::Filter;
use crate::physics::character::distance_to_triangle;
use crate::physics::collision::Placed;

/// Paint floats this many metres off its surface.
const LIFT: f32 = 0.015;
/// Tiles are painted this many metres too narrow, so that the gaps show how finely the floor was covered.
const GROUT: f32 = 0.04;
/// Collision and drawing disagree where they are more than this many metres apart.
const TOLERANCE: f32 = 0.1;
/// Surfaces are compared in pieces no longer than the smallest tile, or longer ones if there would be
/// more than about this many.
const MOST_PIECES: f32 = 300_000.0;

pub struct Maps {
    pub reachable: Arc<Mesh>,
    pub cut_off: Arc<Mesh>,
    /// Within reach, what collides where nothing is drawn.
    pub undrawn: Arc<Mesh>,
    /// Within reach, what is drawn where nothing collides.
    pub intangible: Arc<Mesh>,
}

impl Maps {
    pub(super) fn new(
        level: &AuditLevel,
        reach: &ReachableSpace,
        reached: &[&FloorSample],
        cut_off: &[&FloorSample],
    ) -> Self {
        let is_undrawn = |point: Vec3| {
            let around = Bounds::around(point, Vec3::splat(TOLERANCE)).into();
            let gap =
                |triangle: u32| distance_to_triangle(point, 0.0, level.drawn.corners(triangle as usize));
            let drawn = &level.drawn;
            drawn.triangles.is_empty() || drawn.tree().intersect_aabb(&around).all(|it| gap(it) > TOLERANCE)
        };
        let is_intangible =
            |point| level.world.closest(&Placed::point(point), TOLERANCE, &Filter::SOLID).is_none();
        Self {
            reachable: tiles(level, reached),
            cut_off: tiles(level, cut_off),
            undrawn: pieces(level, reach, &level.unseen, is_undrawn),
            intangible: pieces(level, reach, &level.scenery, is_intangible),
        }
    }
}

fn tiles(level: &AuditLevel, samples: &[&FloorSample]) -> Arc<Mesh> {
    let mut mesh = MeshData::default();
    for sample in samples {
        let half = (level.tiles.side(sample.tile.rank) - GROUT.min(level.tiles.finest * 0.1)) * 0.5;
        mesh.face(&[[-half, -half], [-half, half], [half, half], [half, -half]].map(|corner| {
            let across = lifted(Vec2::from(corner), 0.0);
            sample.floor + across.with_y(LIFT - across.dot(sample.normal) / sample.normal.y)
        }));
    }
    Arc::new(mesh.into())
}

/// Cuts a surface into small triangles. Keeps, two-sided, those in reach whose centres pass `wanted`.
fn pieces(
    level: &AuditLevel,
    reach: &ReachableSpace,
    surface: &MeshData,
    wanted: impl Fn(Vec3) -> bool + Sync,
) -> Arc<Mesh> {
    let triangles = || (0..surface.triangles.len()).map(|index| surface.corners(index));
    // Each triangle's share of the budget is capped, so that vast open ground does not coarsen the rest.
    let share = MOST_PIECES / 16.0;
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() * 0.5;
    let finest = level.tiles.finest;
    let total: f32 = triangles().map(|corners| area(corners).min(share * finest * finest / 6.0)).sum();
    let longest = finest.max((total * 6.0 / MOST_PIECES).sqrt());
    let cut = |corners: [Vec3; 3]| {
        let longest = longest.max((area(corners) * 6.0 / share).sqrt());
        let (mut open, mut kept) = (vec![corners], Vec::new());
        while let Some(mut piece) = open.pop() {
            let length = |at: &usize| piece[*at].distance(piece[(at + 1) % 3]);
            let first = (0..3).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0);
            piece.rotate_left(first);
            let ([a, b, c], middle) = (piece, piece[0].midpoint(piece[1]));
            if !reach.touches(Bounds::of(piece)) {
                continue;
            } else if a.distance(b) > longest && middle != a && middle != b {
                open.extend([[a, middle, c], [middle, b, c]]);
            } else if wanted((a + b + c) / 3.0) {
                kept.push(piece);
            }
        }
        kept
    };
    let kept: Vec<_> = triangles().collect::<Vec<_>>().into_par_iter().flat_map_iter(cut).collect();
    let mut mesh = MeshData::default();
    for [a, b, c] in kept {
        for side in [[a, b, c], [a, c, b]] {
            mesh.face(&side.map(|corner| corner + normal_of(side) * LIFT));
        }
    }
    Arc::new(mesh.into())
}
