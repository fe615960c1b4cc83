//! The edges of a mesh that a fit must keep in place, as it is there that the mesh meets its neighbours.

use glam::Vec3;

use super::ArtMesh;
use crate::geometry::Bounds;

/// How far a fit may pull back from an open border, in metres. Twice this is still a smooth crack.
const BORDER_SLACK: f32 = 0.002;
/// The same for the edge of a floor, which also sets the height of a step.
const FLOOR_SLACK: f32 = 0.003;
/// An open border that spans fewer metres is the end of a pipe or a bolt, and joins nothing.
const LEAST_BORDER: f32 = 0.9;
/// The cosine of the steepest floor: 40°.
const FLOOR_COSINE: f32 = 0.766;
/// Where a floor must be found, in metres in from its edge and along it. One of them may miss.
const FOOTHOLD: [(f32, f32); 5] = [(0.12, 0.0), (0.2, 0.0), (0.17, 0.15), (0.17, -0.15), (0.04, 0.0)];
/// Boards that differ in height by less than this many metres are one floor.
const FLOOR_ROUGHNESS: f32 = 0.015;

pub struct Seam {
    pub ends: [Vec3; 2],
    /// How far from the collider it may be, in metres.
    pub slack: f32,
    /// A triangle that has it.
    pub(super) triangle: u32,
}

/// Long open borders, the outlines of floors, and edges along those of the mesh's box, where the pieces
/// of a kit meet. The mesh is in metres. With no `up` it has no floors.
pub fn seams(art_mesh: &ArtMesh, up: Option<Vec3>) -> Vec<Seam> {
    let (points, triangles) = (art_mesh.positions(), art_mesh.triangles());
    let mut edges = Vec::with_capacity(triangles.len() * 3);
    for (triangle, &[a, b, c]) in (0_u32..).zip(triangles) {
        edges.extend([[a, b], [b, c], [c, a]].map(|[p, q]| ([p.min(q), p.max(q)], triangle, [p, q])));
    }
    edges.sort_unstable();
    let shared = || edges.chunk_by(|a, b| a.0 == b.0);

    let mut borders = Islands::new(points.len());
    shared().filter(|sides| sides.len() == 1).for_each(|sides| borders.join(sides[0].0));
    let mut spans = vec![Bounds::EMPTY; points.len()];
    for (at, &point) in (0..).zip(points) {
        let span = &mut spans[borders.root(at) as usize];
        *span = span.union(Bounds::of([point]));
    }

    let whole = Bounds::of(points.iter().copied());
    let normal = |triangle: u32| art_mesh.normal(triangle);
    let is_floor = |triangle| up.is_some_and(|up| normal(triangle).dot(up) > FLOOR_COSINE);
    let mut seams = Vec::new();
    for sides in shared() {
        let ends = sides[0].0.map(|at| points[at as usize]);
        let is_border =
            sides.len() == 1 && spans[borders.root(sides[0].0[0]) as usize].size().length() > LEAST_BORDER;
        let mut floors = sides.iter().filter(|side| is_floor(side.1));
        let outlines_floor = match (floors.next(), floors.next()) {
            (Some(&(_, triangle, directed)), None) => {
                has_foothold(art_mesh, directed.map(|at| points[at as usize]), normal(triangle))
            }
            _ => false,
        };
        if is_border || outlines_floor || is_along_box(ends, whole) {
            seams.push(Seam {
                ends,
                slack: if is_border { BORDER_SLACK } else { FLOOR_SLACK },
                triangle: sides[0].1,
            });
        }
    }
    seams
}

fn is_along_box([a, b]: [Vec3; 2], whole: Bounds) -> bool {
    let is_on = |side: Vec3| (a - side).abs().max((b - side).abs()).cmple(Vec3::splat(BORDER_SLACK));
    let planes = (is_on(whole.min) | is_on(whole.max)).bitmask().count_ones();
    planes == 2 && whole.size().max_element() > LEAST_BORDER
}

/// Whether there is room to stand beside an edge, on its left. Rays see across the gaps between boards.
fn has_foothold(art_mesh: &ArtMesh, [from, to]: [Vec3; 2], normal: Vec3) -> bool {
    let along = (to - from).normalize_or_zero();
    let misses = FOOTHOLD.iter().filter(|(inward, aside)| {
        let over =
            from.midpoint(to) + normal.cross(along) * *inward + along * *aside + normal * FLOOR_ROUGHNESS;
        art_mesh.cast(over, -normal, FLOOR_ROUGHNESS * 2.0).is_none()
    });
    misses.take(2).count() < 2
}

/// Connected sets of vertices, by union-find.
pub(super) struct Islands(Vec<u32>);

impl Islands {
    pub(super) fn new(vertices: usize) -> Self {
        Self((0..vertices as u32).collect())
    }

    /// The triangles of each connected part of a mesh, by their places among `triangles`.
    pub(super) fn of(
        vertices: usize,
        triangles: impl Iterator<Item = (u32, [u32; 3])> + Clone,
    ) -> Vec<Vec<u32>> {
        let mut islands = Self::new(vertices);
        for (_, [a, b, c]) in triangles.clone() {
            islands.join([a, b]);
            islands.join([a, c]);
        }
        let mut rooted: Vec<_> = triangles.map(|(index, [a, ..])| (islands.root(a), index)).collect();
        rooted.sort_unstable();
        rooted.chunk_by(|a, b| a.0 == b.0).map(|island| island.iter().map(|it| it.1).collect()).collect()
    }

    pub(super) fn root(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            let above = self.0[self.0[vertex as usize] as usize];
            self.0[vertex as usize] = above;
            vertex = above;
        }
        vertex
    }

    pub(super) fn join(&mut self, ends: [u32; 2]) {
        let [a, b] = ends.map(|end| self.root(end));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
