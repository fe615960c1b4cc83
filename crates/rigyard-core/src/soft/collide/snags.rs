//! A body's edges against ridges, and its faces against the ridges' ends. These keep a pole or a
//! table's corner from slipping between the points.

use glam::Vec3A;

use super::{BLOCK, ESCAPE_SPEED, Obstacle, Overlap, Span, allowance, sided};
use crate::def::soft_mesh::net::sides;
use crate::geometry::distance::{closest_between_segments, closest_on_triangle};
use crate::soft::plan::{Patch, Plan};
use crate::soft::rigid_proxy::RigidProxy;
use crate::soft::swarm::{Blend, Swarm};

/// Ridges are kept at this share of the points' gap, so that cloth which lies flat rests on its points.
const GAP_SHARE: f32 = 0.8;
/// Ridges are looked for this many edges' lengths beyond where a face is expected to go.
const ROOM_SHARE: f32 = 0.25;
/// A ridge pushes only in directions that lean less than this sine toward one of its faces. So what is
/// already through is let go, and is not held inside.
const LEAN: f32 = 0.15;
/// As `LEAN`, for what may come to be pushed later in the tick.
const LOOSE_LEAN: f32 = 0.75;

struct Snag {
    /// An edge has its last corner repeated.
    corners: [u32; 3],
    /// Where the ridge began the tick. Against a face, both are the same end.
    ends: [Vec3A; 2],
    /// The directions from it into the solid.
    inward: [Vec3A; 3],
    /// Toward the body, when last measured.
    normal: Vec3A,
    /// How far the two can still move before it needs measuring again.
    clear: f32,
    gap: f32,
    allowance: f32,
    obstacle: u32,
}

#[derive(Default)]
pub struct Snags(Vec<Snag>);

impl Snag {
    /// The body's nearest place, the ridge's, and the distance between them.
    #[inline]
    fn measure(&mut self, swarm: &Swarm, proxy: &RigidProxy) -> (Blend<3>, Vec3A, f32) {
        let [i, j, k] = self.corners;
        let (a, b, tip) = (swarm.at(i), swarm.at(j), proxy.carry(self.ends[0]));
        let (weights, own, at, square) = if j == k {
            let end = proxy.carry(self.ends[1]);
            let [s, t] = closest_between_segments([a, b], [tip, end]).along;
            let (square, sizes) =
                ((b - a).cross(end - tip), a.distance_squared(b) * tip.distance_squared(end));
            let crossing = s > 0.0 && s < 1.0 && t > 0.0 && t < 1.0 && square.length_squared() > sizes * 0.01;
            ([1.0 - s, s, 0.0], a.lerp(b, s), tip.lerp(end, t), crossing.then(|| square.normalize()))
        } else {
            let near = closest_on_triangle(tip, [a, b, swarm.at(k)]);
            (near.weights, near.point, tip, near.face)
        };
        let distance;
        (self.normal, distance) = sided(own - at, square, self.normal);
        ([(i, weights[0]), (j, weights[1]), (k, weights[2])], at, distance)
    }

    #[inline]
    fn faces_out(&self, proxy: &RigidProxy, lean: f32) -> bool {
        self.inward.iter().all(|&inward| proxy.turned(inward).dot(self.normal) <= lean)
    }
}

impl Snags {
    pub fn gather(
        plan: &Plan,
        swarm: &Swarm,
        obstacles: &[Obstacle],
        proxies: &[RigidProxy],
        substeps: u32,
    ) -> Self {
        let mut snags = Self::default();
        if obstacles.is_empty() {
            return snags;
        }
        let room = plan.spacing * ROOM_SHARE;
        let reach = |point: usize| swarm.step[point].length() * substeps as f32 * 1.2 + room;
        let reaches: Vec<_> = (0..swarm.start.len()).map(reach).collect();
        let around =
            |point: u32| Span::around(swarm.start[point as usize], reaches[point as usize] + swarm.radius);
        let whole = (0..swarm.start.len() as u32).fold(Span::EMPTY, |all, point| all.union(around(point)));
        let pokes = |obstacle: &Obstacle| {
            obstacle.span.overlaps(whole)
                && obstacle.sharp_edges.tree.intersect_aabb(&obstacle.local(whole)).next().is_some()
        };
        let near: Vec<_> = obstacles.iter().zip(0..).filter(|(obstacle, _)| pokes(obstacle)).collect();
        if near.is_empty() {
            return snags;
        }
        let mut spans = Vec::with_capacity(BLOCK);
        for block in plan.patches.chunks(BLOCK) {
            spans.clear();
            spans.extend(
                block
                    .iter()
                    .map(|&Patch { corners: [a, b, c], .. }| around(a).union(around(b)).union(around(c))),
            );
            let span = spans.iter().fold(Span::EMPTY, |all, &span| all.union(span));
            for &(obstacle, index) in near.iter().filter(|(obstacle, _)| obstacle.span.overlaps(span)) {
                let (pose, sharp_edges) = (&obstacle.solid.pose, &obstacle.sharp_edges);
                for ridge in sharp_edges
                    .tree
                    .intersect_aabb(&obstacle.local(span))
                    .map(|at| &sharp_edges.all[at as usize])
                {
                    let ends = ridge.ends.map(|end| Vec3A::from(*pose * end));
                    let [left, right] = ridge.wings.map(|wing| Vec3A::from(pose.rotation * wing));
                    let (along, thick) =
                        ((ends[1] - ends[0]).normalize_or_zero(), sharp_edges.radius + obstacle.sweep);
                    let gap = sharp_edges.radius + obstacle.solid.margin + swarm.radius * GAP_SHARE;
                    let mut consider = |corners: [u32; 3], ends, behind| {
                        let (inward, normal) = ([left, right, behind], Vec3A::ZERO);
                        let mut snag = Snag {
                            corners,
                            ends,
                            inward,
                            normal,
                            clear: 0.0,
                            gap,
                            allowance: 0.0,
                            obstacle: index,
                        };
                        let proxy = &proxies[obstacle.proxy];
                        let clear = snag.measure(swarm, proxy).2 - gap;
                        let reach =
                            corners.iter().map(|&corner| reaches[corner as usize]).fold(0.0, f32::max);
                        if clear < reach + obstacle.sweep && snag.faces_out(proxy, LOOSE_LEAN) {
                            snags.0.push(Snag { clear, allowance: allowance(-clear, swarm.radius), ..snag });
                        }
                    };
                    let swept = Span::of(ends).grown(thick);
                    for (patch, span) in block.iter().zip(&spans).filter(|(_, span)| span.overlaps(swept)) {
                        let owned =
                            sides(patch.corners).into_iter().zip(patch.owns).filter(|(_, owns)| *owns);
                        owned.for_each(|([a, b], _)| consider([a, b, b], ends, Vec3A::ZERO));
                        let tips = [(ends[0], along), (ends[1], -along)];
                        for (tip, behind) in tips.into_iter().take(if along == Vec3A::ZERO { 1 } else { 2 }) {
                            if !patch.is_cord() && span.overlaps(Span::around(tip, thick)) {
                                consider(patch.corners, [tip; 2], behind);
                            }
                        }
                    }
                }
            }
        }
        snags
    }

    pub fn solve(
        &mut self,
        swarm: &mut Swarm,
        obstacles: &[Obstacle],
        proxies: &mut [RigidProxy],
        seconds: f32,
    ) {
        for snag in &mut self.0 {
            let obstacle = &obstacles[snag.obstacle as usize];
            let proxy = &mut proxies[obstacle.proxy];
            let moved = |corner: u32| {
                let corner = corner as usize;
                let surface = proxy.step_at(swarm.start[corner]);
                // What later contacts did in the last substep shows in the step that it led to.
                let step = (swarm.travel[corner] - swarm.before[corner] - surface).length_squared();
                step.max((swarm.step[corner] - surface).length_squared())
            };
            snag.clear -=
                moved(snag.corners[0]).max(moved(snag.corners[1])).max(moved(snag.corners[2])).sqrt() * 1.5;
            snag.allowance = (snag.allowance - ESCAPE_SPEED * seconds).max(0.0);
            if snag.clear > 0.0 {
                continue;
            }
            let (place, at, distance) = snag.measure(swarm, proxy);
            snag.clear = distance - snag.gap;
            let depth = -snag.clear - snag.allowance;
            if depth > 0.0 && snag.faces_out(proxy, LEAN) {
                Overlap { at, normal: snag.normal, depth }.part(&place, swarm, obstacle, proxy);
            }
        }
    }
}
