//! Edge-edge and vertex-face contacts: a body's edges against an obstacle's sharp edges, and its faces
//! against their ends. These keep a pole or a table's corner from slipping between the points.

use super::aabb::{Aabb3A, BLOCK};
use super::obstacles::SoftObstacle;
use super::odometers::Odometers;
use super::response::{ESCAPE_SPEED, Overlap, allowance, signed_separation};
use crate::def::soft_mesh::net::sides;
use crate::geometry::SimdVec3;
use crate::geometry::distance::{closest_between_segments, closest_on_segment, closest_on_triangle};
use crate::soft::constraints::Constraints;
use crate::soft::elements::Element;
use crate::soft::particles::{Barycentric, Particles};
use crate::soft::rigid_proxy::RigidProxy;

/// Sharp edges are kept at this share of the points' radius, so that cloth which lies flat rests on its
/// points.
const GAP_SHARE: f32 = 0.8;
/// Sharp edges are looked for this many mean edge lengths beyond where a face is expected to go.
const ROOM_SHARE: f32 = 0.25;
/// Contacts that are clear by this many mean edge lengths are left out of most substeps. Lower and all are looked over more
/// often; higher and more are looked at in each.
const MARGIN_SHARE: f32 = 0.15;
/// A sharp edge pushes only along normals that lean less than this sine toward one of its faces. So cloth
/// that is already through is let go, and is not held inside.
const LEAN: f32 = 0.15;
/// The wider `LEAN` for gathering, since a normal may turn during the tick.
const LOOSE_LEAN: f32 = 0.75;

struct EdgeContact {
    /// The body's face, or its edge with the last corner repeated.
    corners: [u32; 3],
    /// The sharp edge's ends at the start of the tick. Against a face, both are the same end.
    ends: [SimdVec3; 2],
    /// The directions from the sharp edge into the solid.
    inward: [SimdVec3; 3],
    /// Toward the body, when last measured.
    normal: SimdVec3,
    /// When last measured, with the odometers of each corner and the obstacle together.
    clearance: f32,
    readings: [f32; 3],
    gap: f32,
    /// At the start of the tick.
    allowance: f32,
    obstacle: u32,
}

#[derive(Default)]
pub(crate) struct EdgeContacts {
    all: Vec<EdgeContact>,
    /// A Verlet list: those that were within `margin` when it was made. It holds until the odometers' most is `expiry`.
    near: Vec<u32>,
    margin: f32,
    expiry: f32,
}

impl EdgeContact {
    /// The nearest place on the body, the nearest point of the sharp edge, and the distance between them.
    #[inline]
    fn measure(&mut self, particles: &Particles, proxy: &RigidProxy) -> (Barycentric<3>, SimdVec3, f32) {
        let [i, j, k] = self.corners;
        let (a, b, tip) = (particles.at(i), particles.at(j), proxy.carry(self.ends[0]));
        let (weights, own, at, square) = if j == k {
            let end = proxy.carry(self.ends[1]);
            let [s, t] = closest_between_segments([a, b], [tip, end]).along;
            let (square, sizes) =
                ((b - a).cross(end - tip), a.distance_squared(b) * tip.distance_squared(end));
            let crossing = s > 0.0 && s < 1.0 && t > 0.0 && t < 1.0 && square.length_squared() > sizes * 0.01;
            ([1.0 - s, s, 0.0], a.lerp(b, s), tip.lerp(end, t), crossing.then(|| square.normalize()))
        } else {
            let near = closest_on_triangle(tip, [a, b, particles.at(k)]);
            (near.weights, near.point, tip, near.face)
        };
        let distance;
        (self.normal, distance) = signed_separation(own - at, square, self.normal);
        ([(i, weights[0]), (j, weights[1]), (k, weights[2])], at, distance)
    }

    #[inline]
    fn readings(&self, odometers: &Odometers) -> [f32; 3] {
        let ([i, j, k], own) = (self.corners, odometers.obstacles[self.obstacle as usize]);
        [
            odometers.points[i as usize] + own,
            odometers.points[j as usize] + own,
            odometers.points[k as usize] + own,
        ]
    }

    /// Measures it if it may have come within `margin`, and gives the places that are nearest if it has.
    #[inline]
    fn within(
        &mut self,
        margin: f32,
        odometers: &Odometers,
        particles: &Particles,
        proxy: &RigidProxy,
    ) -> Option<(Barycentric<3>, SimdVec3)> {
        let now = self.readings(odometers);
        if (0..3).all(|corner| self.clearance - (now[corner] - self.readings[corner]) > margin) {
            return None;
        }
        let (place, at, distance) = self.measure(particles, proxy);
        (self.clearance, self.readings) = (distance - self.gap, now);
        (self.clearance <= margin).then_some((place, at))
    }

    #[inline]
    fn faces_out(&self, proxy: &RigidProxy, lean: f32) -> bool {
        self.inward.iter().all(|&inward| proxy.turned(inward).dot(self.normal) <= lean)
    }
}

impl EdgeContacts {
    pub(crate) fn gather(
        constraints: &Constraints,
        particles: &Particles,
        obstacles: &[SoftObstacle],
        proxies: &[RigidProxy],
        substeps: u32,
    ) -> Self {
        let mut contacts = Self { margin: constraints.spacing * MARGIN_SHARE, ..Self::default() };
        if obstacles.is_empty() {
            return contacts;
        }
        let room = constraints.spacing * ROOM_SHARE;
        let reach_of = |step: SimdVec3| step.length() * substeps as f32 * 1.2 + room;
        let reaches: Vec<_> = particles.step.iter().map(|&step| reach_of(step)).collect();
        let around = |point: u32| {
            Aabb3A::around(particles.start[point as usize], reaches[point as usize] + particles.radius)
        };
        let whole =
            (0..particles.start.len() as u32).fold(Aabb3A::EMPTY, |all, point| all.union(around(point)));
        let has_edge_near = |obstacle: &SoftObstacle| {
            obstacle.aabb.overlaps(whole)
                && obstacle.sharp_edges.tree.intersect_aabb(&obstacle.local(whole)).next().is_some()
        };
        let near: Vec<_> =
            obstacles.iter().zip(0..).filter(|(obstacle, _)| has_edge_near(obstacle)).collect();
        if near.is_empty() {
            return contacts;
        }
        let mut aabbs = Vec::with_capacity(BLOCK);
        for block in constraints.elements.chunks(BLOCK) {
            aabbs.clear();
            aabbs.extend(
                block
                    .iter()
                    .map(|&Element { corners: [a, b, c], .. }| around(a).union(around(b)).union(around(c))),
            );
            let aabb = aabbs.iter().fold(Aabb3A::EMPTY, |all, &aabb| all.union(aabb));
            for &(obstacle, index) in near.iter().filter(|(obstacle, _)| obstacle.aabb.overlaps(aabb)) {
                let (pose, sharp_edges) = (&obstacle.solid.pose, &obstacle.sharp_edges);
                // A cape goes along with its wearer's capsules, and comes no nearer to them for that.
                let shared = proxies[obstacle.proxy].path_step();
                let shared_way = shared.length() * substeps as f32;
                let closing = |point: u32| {
                    let alone = reaches[point as usize];
                    let together = if shared_way > 0.0 {
                        reach_of(particles.step[point as usize] - shared) - shared_way
                    } else {
                        alone
                    };
                    alone.min(together) + obstacle.sweep
                };
                for edge in sharp_edges
                    .tree
                    .intersect_aabb(&obstacle.local(aabb))
                    .map(|at| &sharp_edges.all[at as usize])
                {
                    let ends = edge.ends.map(|end| SimdVec3::from(*pose * end));
                    let [left, right] = edge.wings.map(|wing| SimdVec3::from(pose.rotation * wing));
                    let (along, thick) =
                        ((ends[1] - ends[0]).normalize_or_zero(), sharp_edges.radius + obstacle.sweep);
                    let gap = sharp_edges.radius + obstacle.solid.margin + particles.radius * GAP_SHARE;
                    let mut consider = |corners: [u32; 3], ends, behind, reach: f32| {
                        let gap = gap
                            - corners.map(|it| obstacle.leeway(it as usize)).into_iter().fold(0.0, f32::max);
                        let (inward, normal) = ([left, right, behind], SimdVec3::ZERO);
                        let mut contact = EdgeContact {
                            corners,
                            ends,
                            inward,
                            normal,
                            clearance: 0.0,
                            readings: [0.0; 3],
                            gap,
                            allowance: 0.0,
                            obstacle: index,
                        };
                        let proxy = &proxies[obstacle.proxy];
                        let clearance = contact.measure(particles, proxy).2 - gap;
                        if clearance < reach && contact.faces_out(proxy, LOOSE_LEAN) {
                            contacts.all.push(EdgeContact {
                                clearance,
                                allowance: allowance(-clearance, particles.radius),
                                ..contact
                            });
                        }
                    };
                    let swept = Aabb3A::of(ends).grown(thick);
                    for (element, aabb) in block.iter().zip(&aabbs).filter(|(_, aabb)| aabb.overlaps(swept)) {
                        let [i, j, k] = element.corners;
                        let (starts, closings) = (
                            [i, j, k].map(|it| particles.start[it as usize]),
                            [closing(i), closing(j), closing(k)],
                        );
                        let reach = closings[0].max(closings[1]).max(closings[2]);
                        if are_apart(starts, ends, gap + reach) {
                            continue;
                        }
                        for (side, [a, b]) in sides(element.corners).into_iter().enumerate() {
                            if element.owns[side] {
                                consider(
                                    [a, b, b],
                                    ends,
                                    SimdVec3::ZERO,
                                    closings[side].max(closings[(side + 1) % 3]),
                                );
                            }
                        }
                        let tips = [(ends[0], along), (ends[1], -along)];
                        for (tip, behind) in
                            tips.into_iter().take(if along == SimdVec3::ZERO { 1 } else { 2 })
                        {
                            if !element.is_cord() && aabb.overlaps(Aabb3A::around(tip, thick)) {
                                consider(element.corners, [tip; 2], behind, reach);
                            }
                        }
                    }
                }
            }
        }
        contacts
    }

    /// `elapsed` is the time since the tick began.
    pub(crate) fn solve(
        &mut self,
        particles: &mut Particles,
        (obstacles, odometers): (&[SoftObstacle], &Odometers),
        proxies: &mut [RigidProxy],
        elapsed: f32,
    ) {
        if odometers.most >= self.expiry {
            self.expiry = odometers.most + self.margin;
            self.near.clear();
            for (contact, index) in self.all.iter_mut().zip(0..) {
                let proxy = &proxies[obstacles[contact.obstacle as usize].proxy];
                self.near.extend(contact.within(self.margin, odometers, particles, proxy).map(|_| index));
            }
        }
        for &index in &self.near {
            let contact = &mut self.all[index as usize];
            let obstacle = &obstacles[contact.obstacle as usize];
            let proxy = &mut proxies[obstacle.proxy];
            let Some((place, at)) = contact.within(0.0, odometers, particles, proxy) else { continue };
            let depth = -contact.clearance - (contact.allowance - ESCAPE_SPEED * elapsed).max(0.0);
            if depth > 0.0 && contact.faces_out(proxy, LEAN) {
                Overlap { at, normal: contact.normal, depth }.resolve(&place, particles, obstacle, proxy);
            }
        }
    }
}

/// Whether a face and a segment are farther apart than `reach`, as far as the plane that faces its middle shows.
#[inline]
fn are_apart([a, b, c]: [SimdVec3; 3], ends: [SimdVec3; 2], reach: f32) -> bool {
    let middle = (a + b + c) * (1.0 / 3.0);
    let nearest = ends[0].lerp(ends[1], closest_on_segment(middle, ends));
    let least = reach * middle.distance(nearest);
    [a, b, c].iter().all(|&corner| (corner - nearest).dot(middle - nearest) > least)
}
