//! How far some convex colliders stray from a mesh: a one-sided Hausdorff distance, by branch and bound.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use glam::{Vec3, vec3};
use parry3d::query::PointQuery;
use parry3d::shape::SharedShape;

use super::ArtMesh;
use super::search::cheapest;
use crate::geometry::{Bounds, MeshData, Pose, Solid, affine};

/// The search of the colliders' surfaces splits at most this many patches, the most suspect first.
const MAX_SPLITS: usize = 1500;
/// Points tried inside each collider, to find a hollow that it fills.
const DEPTH_SAMPLES: usize = 96;
const CLIMB_STEPS: usize = 40;
/// A step of the climb must gain this share of its length, or rounding would lead it along a ridge.
const WORTH_A_STEP: f32 = 0.01;

/// How exactly a distance is wanted.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// The value, to within this many metres.
    Within(f32),
    /// Only whether the value is above or below this many metres.
    Against(f32),
}

struct CoverPart {
    shape: SharedShape,
    pose: Pose,
    margin: f32,
    surface: MeshData,
    /// Margin included.
    bounds: Bounds,
}

/// Convex colliders, in the space of the mesh that they cover.
pub struct Cover(Vec<CoverPart>);

impl Cover {
    /// From solids with their poses and margins. Those with no extent are left out.
    pub fn new(solids: impl IntoIterator<Item = (Solid, Pose, f32)>) -> Self {
        let part = |(solid, pose, margin): (Solid, Pose, f32)| {
            let shape = solid.shape()?;
            let mut surface = MeshData::default();
            surface.append_bare(&solid.surface().welded(), &affine(&pose));
            Some(CoverPart {
                bounds: Bounds::from(shape.compute_aabb(&pose)).grown(margin),
                shape,
                pose,
                margin,
                surface,
            })
        };
        Self(solids.into_iter().filter_map(part).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How far a point is outside all the colliders: zero inside any.
    pub fn distance(&self, point: Vec3) -> f32 {
        let at = Bounds { min: point, max: point };
        self.0.iter().fold(f32::MAX, |nearest, part| {
            if part.bounds.distance(at) >= nearest {
                return nearest;
            }
            nearest.min((part.shape.distance_to_point(&part.pose, point, true) - part.margin).max(0.0))
        })
    }

    /// The greatest distance from the mesh to a point of air that the colliders take up.
    pub fn gap(&self, art_mesh: &ArtMesh, precision: Precision) -> f32 {
        let mut search = GapSearch { art_mesh, precision, widest: 0.0, place: None };
        let mut patches = BinaryHeap::new();
        for part in &self.0 {
            for &corner in &part.surface.positions {
                search.measure(corner, part.margin);
                if search.is_decided() {
                    return search.widest;
                }
            }
            search.sample_inside(part);
            let triangles = 0..part.surface.triangles.len();
            patches
                .extend(triangles.map_while(|index| search.patch(part.surface.corners(index), part.margin)));
        }
        for _ in 0..MAX_SPLITS {
            let Some(patch) = patches.pop().filter(|patch| patch.bound > search.floor()) else { break };
            patches.extend(patch.halves().into_iter().filter_map(|half| search.patch(half, patch.margin)));
        }
        if let Some(place) = search.place {
            self.0.iter().for_each(|part| search.climb(part, place));
        }
        search.widest
    }
}

/// A triangle of a collider's surface, and the most that the gap can be anywhere on it.
struct SurfacePatch {
    corners: [Vec3; 3],
    margin: f32,
    bound: f32,
}

impl SurfacePatch {
    fn halves(&self) -> [[Vec3; 3]; 2] {
        let [a, b, c] = self.corners;
        let [a, b, c] = cheapest([[a, b, c], [b, c, a], [c, a, b]], |[a, b, _]| -a.distance_squared(*b))
            .unwrap_or(self.corners);
        [[a, a.midpoint(b), c], [a.midpoint(b), b, c]]
    }
}

impl Ord for SurfacePatch {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

impl PartialOrd for SurfacePatch {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SurfacePatch {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for SurfacePatch {}

/// Branch and bound, which finds a small doorway in a large wall where even sampling would miss it.
struct GapSearch<'a> {
    art_mesh: &'a ArtMesh,
    precision: Precision,
    widest: f32,
    /// Where on a collider's surface the widest gap there was found.
    place: Option<Vec3>,
}

impl GapSearch<'_> {
    /// A gap no wider than this would not change the answer.
    fn floor(&self) -> f32 {
        match self.precision {
            Precision::Within(step) => self.widest + step,
            Precision::Against(limit) => limit,
        }
    }

    fn is_decided(&self) -> bool {
        matches!(self.precision, Precision::Against(limit) if self.widest > limit)
    }

    /// An upper bound on the gap at a point, and the nearest triangle. The gap is negative inside the mesh.
    fn measure(&mut self, point: Vec3, margin: f32) -> (f32, parry3d::shape::Triangle) {
        let (distance, nearest) = self.art_mesh.nearest(point);
        // Rays cost more than distances, so they are cast only where the side matters.
        if distance + margin <= self.floor() {
            return (distance + margin, nearest);
        }
        let gap = margin + if self.art_mesh.is_air(point) { distance } else { -distance };
        if gap > self.widest {
            (self.widest, self.place) = (gap, Some(point));
        }
        (gap, nearest)
    }

    /// Bounds the gap on one triangle. `None` once the answer is known.
    fn patch(&mut self, corners: [Vec3; 3], margin: f32) -> Option<SurfacePatch> {
        if self.is_decided() {
            return None;
        }
        let centre = corners.iter().sum::<Vec3>() / 3.0;
        let (gap, nearest) = self.measure(centre, margin);
        let most = |distance: &dyn Fn(Vec3) -> f32| corners.into_iter().map(distance).fold(0.0, f32::max);
        // The gap changes by no more than the distance moved. And the distance to one triangle is convex,
        // so it is greatest at a corner.
        let by_slope = gap + most(&|corner| corner.distance(centre));
        let by_triangle = margin + most(&|corner| nearest.distance_to_local_point(corner, true));
        Some(SurfacePatch { corners, margin, bound: by_slope.min(by_triangle) })
    }

    /// Samples a collider's inside. A box round a room lies flat on the walls, so its whole gap is inside
    /// it.
    fn sample_inside(&mut self, part: &CoverPart) {
        let local = Bounds::from(part.shape.compute_local_aabb());
        // Roberts' sequence, which spreads any number of points evenly and starts at the centre.
        let spread = |i: usize| (0.5 + vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * i as f32).fract();
        let samples = (0..DEPTH_SAMPLES).map(|i| part.pose * (local.min + local.size() * spread(i)));
        let filled = samples
            .filter(|&point| part.shape.contains_point(&part.pose, point) && self.art_mesh.is_air(point));
        if let Some(clearest) = cheapest(filled, |&point| -self.art_mesh.nearest(point).0) {
            self.climb(part, clearest);
        }
    }

    /// Hill climbing: moves away from the mesh through the air that a collider fills, to a local maximum of
    /// the gap.
    fn climb(&mut self, part: &CoverPart, start: Vec3) {
        let within = |point: Vec3| part.shape.project_point(&part.pose, point, true).point;
        let mut point = within(start);
        if !self.art_mesh.is_air(point) {
            return;
        }
        let mut clearance = self.art_mesh.nearest(point).0;
        let mut stride = clearance * 0.5;
        for _ in 0..CLIMB_STEPS {
            self.widest = self.widest.max(clearance + part.margin);
            if self.is_decided() || clearance + part.margin + stride * 2.0 <= self.floor() {
                break;
            }
            let steps = (0..27).map(|i| vec3((i % 3) as f32, (i / 3 % 3) as f32, (i / 9) as f32) - 1.0);
            let mut tried = steps
                .map(|step| within(point + step * stride))
                .map(|next| (next, self.art_mesh.nearest(next).0));
            match tried.find(|&(next, clear)| {
                clear > clearance + stride * WORTH_A_STEP && self.art_mesh.is_air(next)
            }) {
                Some(better) => (point, clearance) = better,
                None => stride *= 0.5,
            }
        }
    }
}
