//! The constraints that keep a worn cloth near its skin and out of its wearer, for one tick.

use glam::Vec3;
use wide::f32x4;

use super::state::WornState;
use crate::def::soft_mesh::WornMesh;
use crate::geometry::lanes::{LANES, Vec3x4, lanes_of};
use crate::geometry::{PortableMath, SimdVec3};
use crate::soft::particles::Particles;

/// The wearer pushes a point off its skinned place by at most this share of the point's distance. More, and an
/// arm that sweeps through the seam rips the cloth off it; less, and knees show through a hem.
pub(crate) const PUSH_SHARE: f32 = 0.6;
/// Up to this many backstops are shared by all the points, and each point is kept out of the nearest few.
const MOST_SHARED: usize = 96;
const SHARED_EACH: usize = 3;
/// Nothing knocks a point faster than this past its skin, in m/s. Higher, and a leg that a clip or a stair snaps
/// round flings the cloth over the head; lower, and a kick goes through it.
const FASTEST_KNOCK: f32 = 8.0;

pub(crate) struct SkinLimits {
    distances: Vec<Sphere>,
    backstops: Vec<Sphere>,
}

/// A sphere that one point stays in, or out of.
struct Sphere {
    point: usize,
    /// At the start of the tick, from where the point began it.
    centre: SimdVec3,
    travel: SimdVec3,
    radius: f32,
}

impl SkinLimits {
    /// `positions` are from `origin`, as are the state's places.
    pub(crate) fn new(
        mesh: &WornMesh,
        state: &WornState,
        origin: Vec3,
        positions: &[Vec3],
        inv_mass: &[f32],
    ) -> Self {
        let placed = |backstop: &Option<(u32, f32)>| {
            backstop.map(|(centre, radius)| (state.path(mesh, centre, origin), radius))
        };
        let backstops: Vec<_> = mesh.backstops.iter().map(placed).collect();
        let stride = backstops.len().div_ceil(MOST_SHARED);
        let shared: Vec<_> = backstops.iter().step_by(stride).flatten().collect();
        let lanes = |group: &[&([Vec3; 2], f32)]| {
            let lanes: [_; LANES] = std::array::from_fn(|lane| group.get(lane));
            let centres = Vec3x4::of(lanes.map(|it| it.map_or(SimdVec3::INFINITY, |it| it.0[0].into())));
            (centres, f32x4::from_array(lanes.map(|it| it.map_or(0.0, |it| it.1))))
        };
        let shared_lanes: Vec<_> = shared.chunks(LANES).map(lanes).collect();
        let count = positions.len();
        let mut limits = Self {
            distances: Vec::with_capacity(count),
            backstops: Vec::with_capacity(count * (1 + SHARED_EACH)),
        };
        for (point, own) in mesh.net.points.iter().enumerate().filter(|&(point, _)| inv_mass[point] > 0.0) {
            let sphere = |[from, to]: [Vec3; 2], radius| Sphere {
                point,
                centre: (from - positions[point]).into(),
                travel: (to - from).into(),
                radius,
            };
            let skinned = state.places.each_ref().map(|places| places[point]);
            let distance = mesh.distances[own.source as usize] * state.weight;
            limits.distances.push(sphere(skinned, distance));
            // A backstop gives way where the skin itself would take the point deeper than it may be pushed.
            let yielding = |&(centre, radius): &([Vec3; 2], f32), push: f32| {
                let room = skinned[0].distance(centre[0]).min(skinned[1].distance(centre[1]));
                sphere(centre, radius.min(room + push))
            };
            limits.backstops.extend(backstops[point].iter().map(|own| yielding(own, distance * PUSH_SHARE)));
            // A point that has slid round the body is over the backstops of others.
            let mut nearest = [(distance * 2.0, None); SHARED_EACH];
            for (group, &(centres, radii)) in shared.chunks(LANES).zip(&shared_lanes) {
                let apart = centres - Vec3x4::splat(positions[point]);
                let gaps = apart.dot(apart).sqrt() - radii;
                for lane in lanes_of(gaps.simd_lt(f32x4::splat(nearest[SHARED_EACH - 1].0))) {
                    let mut entry = (gaps.as_array()[lane], Some(group[lane]));
                    nearest.iter_mut().for_each(|kept| {
                        if entry.0 < kept.0 {
                            std::mem::swap(kept, &mut entry);
                        }
                    });
                }
            }
            limits
                .backstops
                .extend(nearest.iter().filter_map(|(_, other)| *other).map(|other| yielding(other, 0.0)));
        }
        limits
    }

    /// `done` is the share of the tick that this substep completes.
    pub(crate) fn keep_out(&self, particles: &mut Particles, done: f32) {
        for &Sphere { point, centre, travel, radius } in &self.backstops {
            let out = particles.travel[point] - centre - travel * done;
            let squared = out.length_squared();
            if squared < radius * radius && squared > 0.0 && radius > 0.0 {
                particles.travel[point] += out * (radius / squared.sqrt() - 1.0);
                particles.touched[point] = true;
            }
        }
    }

    /// After contacts. `share` and `seconds` are a substep's part of the tick, and its length.
    pub(crate) fn soften_knocks(&self, particles: &mut Particles, share: f32, seconds: f32) {
        let most = (FASTEST_KNOCK * seconds).squared();
        for &Sphere { point, travel, .. } in &self.distances {
            let moved = particles.travel[point] - particles.before[point] - travel * share;
            let squared = moved.length_squared();
            if squared > most {
                let allowed = most.max(particles.step[point].distance_squared(travel * share));
                particles.travel[point] += moved * ((allowed / squared).min(1.0).sqrt() - 1.0);
            }
        }
    }

    pub(crate) fn keep_near(&self, particles: &mut Particles, done: f32) {
        for &Sphere { point, centre, travel, radius } in &self.distances {
            let out = particles.travel[point] - centre - travel * done;
            let squared = out.length_squared();
            if squared > radius * radius {
                particles.travel[point] += out * (radius / squared.sqrt() - 1.0);
            }
        }
    }
}
