//! The broad phase of points against the elements of soft bodies.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use parry3d::partitioning::Bvh;

use super::aabb::Aabb3A;
use crate::collision::visit_leaves;
use crate::def::soft_mesh::net::Net;
use crate::geometry::lanes::lanes_in;
use crate::geometry::{Bounds, SimdVec3, tree_of};
use crate::soft::clusters::Clusters;
use crate::soft::particles::Particles;
use crate::soft::simd::{Lanes, Packed, Vec3x8};

/// A point is tested against a neighbour on its own cloth only once the two have come within this share of their
/// distance at rest. They touch at half of it or less. Lower misses sharp folds; higher tests smooth cloth for nothing.
const FOLDED: f32 = 0.8;

/// A body's points, with where they are expected to go in this tick.
pub(super) struct Sweeps<'a> {
    pub particles: &'a Particles<'a>,
    pub ways: Vec<SimdVec3>,
}

impl<'a> Sweeps<'a> {
    /// `drift` is a substep's motion that is left out.
    pub(super) fn new(particles: &'a Particles<'a>, drift: SimdVec3, substeps: u32) -> Self {
        Self {
            particles,
            ways: particles.step.iter().map(|&step| (step - drift) * substeps as f32).collect(),
        }
    }

    #[inline]
    fn ends(&self, point: u32) -> [SimdVec3; 2] {
        let start = self.particles.start[point as usize];
        [start, start + self.ways[point as usize]]
    }
}

pub(super) struct FaceSearch<'a> {
    clusters: &'a Clusters,
    swept: Vec<SweptCluster>,
    tree: Bvh,
}

struct SweptCluster {
    all: Aabb3A,
    min: [Lanes; 3],
    max: [Lanes; 3],
    /// The sum of each element's corners, at the start and at the end of the tick.
    sums: [[Lanes; 3]; 2],
}

impl<'a> FaceSearch<'a> {
    pub(super) fn new(clusters: &'a Clusters, faces: &Sweeps) -> Self {
        let (mut swept, start) = (Vec::with_capacity(clusters.elements.len()), &*faces.particles.start);
        dispatch!(Level::new(), simd => for cluster in &clusters.elements {
            let (mut min, mut max) = (Vec3x8::splat(simd, SimdVec3::INFINITY), Vec3x8::splat(simd, SimdVec3::NEG_INFINITY));
            let mut sums = [Vec3x8::splat(simd, SimdVec3::ZERO); 2];
            for corners in &cluster.corners {
                let from = Packed::gather(simd, start, corners).axes();
                let to = from.plus(Packed::gather(simd, &faces.ways, corners).axes());
                sums = [sums[0].plus(from), sums[1].plus(to)];
                for axis in 0..3 {
                    min.0[axis] = min.0[axis].min(from.0[axis].min(to.0[axis]));
                    max.0[axis] = max.0[axis].max(from.0[axis].max(to.0[axis]));
                }
            }
            // Adding zero leaves one sign of zero, whichever a processor's minimum gave.
            let all = Aabb3A {
                min: SimdVec3::new(min.0[0].reduce_min(), min.0[1].reduce_min(), min.0[2].reduce_min()) + 0.0,
                max: SimdVec3::new(max.0[0].reduce_max(), max.0[1].reduce_max(), max.0[2].reduce_max()) + 0.0,
            };
            swept.push(SweptCluster { all, min: min.stored(), max: max.stored(), sums: [sums[0].stored(), sums[1].stored()] });
        });
        Self { clusters, tree: tree_of(swept.iter().map(|it| Bounds::from(it.all)).enumerate()), swept }
    }

    /// Each point with the corners of each element that may come within `reach` of it, grouped by point. `own` is the
    /// net, if the points and the elements are of one body.
    pub(super) fn pairs(
        &self,
        points: &Sweeps,
        clusters: &Clusters,
        own: Option<&Net>,
        reach: f32,
    ) -> Vec<(u32, [u32; 3])> {
        let (mut pairs, mut near) = (Vec::new(), Vec::new());
        let within = |point: u32| Aabb3A::of(points.ends(point)).grown(reach);
        for group in &clusters.points {
            near.clear();
            let all = group.iter().fold(Aabb3A::EMPTY, |all, &point| all.union(within(point)));
            visit_leaves(&self.tree, all.into(), |leaf| near.push(leaf));
            dispatch!(Level::new(), simd => for &point in group {
                let (Aabb3A { min, max }, [from, to]) = (within(point), points.ends(point));
                let (min, max) = (Vec3x8::splat(simd, min), Vec3x8::splat(simd, max));
                for &leaf in &near {
                    let (cluster, swept) = (&self.clusters.elements[leaf as usize], &self.swept[leaf as usize]);
                    let overlap = Vec3x8::load(simd, &swept.min).at_most(max) & min.at_most(Vec3x8::load(simd, &swept.max));
                    let mut lanes = overlap & u64::from(cluster.lanes);
                    if let Some(net) = own && lanes != 0 {
                        let rest = apart(simd, net.rest(point).into(), &cluster.rest) * (FOLDED * FOLDED);
                        let is_open = apart(simd, from, &swept.sums[0]).simd_gt(rest) & apart(simd, to, &swept.sums[1]).simd_gt(rest);
                        lanes &= !(is_open.to_bitmask() & u64::from(self.clusters.neighbours(point, leaf)));
                    }
                    pairs.extend(lanes_in(lanes).map(|lane| (point, cluster.corners.each_ref().map(|it| it[lane]))));
                }
            });
        }
        pairs
    }
}

/// Nine times the squared distance from a point to the centroids of elements.
#[inline(always)]
fn apart<S: Simd>(simd: S, point: SimdVec3, sums: &[Lanes; 3]) -> fearless_simd::f32x8<S> {
    Vec3x8::load(simd, sums).minus(Vec3x8::splat(simd, point * 3.0)).length_squared()
}
