//! Points against the faces and cords of their own body, and of other soft bodies.

use glam::Vec3A;

use super::{ESCAPE_SPEED, Span, allowance, friction, sided};
use crate::geometry::distance::closest_on_triangle;
use crate::geometry::{Bounds, tree_of};
use crate::parts::Pairing;
use crate::soft::plan::Plan;
use crate::soft::swarm::Swarm;

/// A point watches this many of the nearest faces of a body. More is surer in a heap, and slower.
const MAX_FACES: usize = 8;
/// Faces are looked for this many edges' lengths beyond where they are expected to come.
const ROOM_SHARE: f32 = 0.3;
/// This many neighbouring faces share a leaf of the hierarchy.
const LEAF: usize = 4;

pub struct Member<'a> {
    pub plan: &'a Plan,
    /// For each body of the island, itself too: how the two grip, if they collide.
    pub meets: Vec<Option<Pairing>>,
}

struct Pair {
    /// Of the point, and of the face.
    bodies: [usize; 2],
    point: u32,
    corners: [u32; 3],
    /// Toward the point, when last measured.
    normal: Vec3A,
    /// How far the two can still move before it needs measuring again.
    clear: f32,
    gap: f32,
    allowance: f32,
    grip: Pairing,
}

#[derive(Default)]
pub struct Pairs(Vec<Pair>);

impl Pairs {
    pub fn gather(members: &[Member], swarms: &[Swarm], substeps: u32) -> Self {
        let mut pairs = Vec::new();
        for (host, (member, faces)) in members.iter().zip(swarms).enumerate() {
            if member.meets.iter().all(Option::is_none) {
                continue;
            }
            // Seen from the host's mean motion, a body that falls as one sweeps nothing.
            let drift = faces.step.iter().sum::<Vec3A>() / faces.step.len() as f32;
            let way = |swarm: &Swarm, point: u32| (swarm.step[point as usize] - drift) * substeps as f32;
            let swept = |swarm: &Swarm, point: u32| {
                let start = swarm.start[point as usize];
                Span::of([start, start + way(swarm, point)])
            };
            let (patches, net, room) =
                (&member.plan.patches, &member.plan.net, member.plan.spacing * ROOM_SHARE);
            let span = |[a, b, c]: [u32; 3]| swept(faces, a).union(swept(faces, b)).union(swept(faces, c));
            let spans: Vec<_> = patches.iter().map(|patch| span(patch.corners)).collect();
            let leaves =
                spans.chunks(LEAF).map(|leaf| leaf.iter().fold(Span::EMPTY, |all, &it| all.union(it)));
            let tree = tree_of(leaves.map(Bounds::from).enumerate());
            for (guest, points) in swarms.iter().enumerate() {
                let Some(grip) = member.meets[guest] else { continue };
                let mut found = Vec::new();
                for point in 0..points.start.len() as u32 {
                    let gap = points.radius + faces.radius;
                    let within = swept(points, point).grown(gap + room);
                    let aabb = Bounds::from(within).into();
                    let near = tree
                        .intersect_aabb(&aabb)
                        .flat_map(|leaf| leaf as usize * LEAF..(leaf as usize + 1) * LEAF);
                    for patch in near.filter(|&at| spans.get(at).is_some_and(|span| span.overlaps(within))) {
                        let corners = patches[patch].corners;
                        let source = |point: u32| net.points[point as usize].source;
                        if guest == host && corners.iter().any(|&corner| source(corner) == source(point)) {
                            continue;
                        }
                        let at = points.start[point as usize];
                        let near =
                            closest_on_triangle(at, corners.map(|corner| faces.start[corner as usize]));
                        let (normal, distance) = sided(at - near.point, near.face, Vec3A::ZERO);
                        let closing = corners.map(|it| way(points, point).distance_squared(way(faces, it)));
                        if distance > gap + room + closing.into_iter().fold(0.0, f32::max).sqrt() {
                            continue;
                        }
                        // Neighbours that are nearer than the gap at rest must not push the cloth apart.
                        let at_rest = || {
                            let rest = |point: u32| Vec3A::from(net.rest(point));
                            closest_on_triangle(rest(point), corners.map(rest)).point.distance(rest(point))
                        };
                        let gap = if guest == host { gap.min(at_rest() * 0.5) } else { gap };
                        let (bodies, clear, allowance) =
                            ([guest, host], distance - gap, allowance(gap - distance, gap));
                        found.push(Pair { bodies, point, corners, normal, clear, gap, allowance, grip });
                    }
                    found.sort_by(|a, b| a.clear.total_cmp(&b.clear));
                    pairs.extend(found.drain(..).take(MAX_FACES));
                }
            }
        }
        Self(pairs)
    }

    pub fn solve(&mut self, swarms: &mut [Swarm], seconds: f32) {
        for pair in &mut self.0 {
            let (points, faces) = (&swarms[pair.bodies[0]], &swarms[pair.bodies[1]]);
            let (point, [i, j, k]) = ([(pair.point, 1.0)], pair.corners);
            let own = points.moved(&point);
            let apart = |corner: u32| own.distance_squared(faces.moved(&[(corner, 1.0)]));
            pair.clear -= apart(i).max(apart(j)).max(apart(k)).sqrt() * 2.0;
            pair.allowance = (pair.allowance - ESCAPE_SPEED * seconds).max(0.0);
            if pair.clear > 0.0 {
                continue;
            }
            let at = points.at(pair.point);
            let near = closest_on_triangle(at, [faces.at(i), faces.at(j), faces.at(k)]);
            let distance;
            (pair.normal, distance) = sided(at - near.point, near.face, pair.normal);
            pair.clear = distance - pair.gap;
            let place = [(i, near.weights[0]), (j, near.weights[1]), (k, near.weights[2])];
            let (depth, give) =
                (-pair.clear - pair.allowance, points.give_at(&point) + faces.give_at(&place));
            if depth > 0.0 && give > 0.0 {
                let (pressed, slip) = (depth / give, own - faces.moved(&place));
                let push = pair.normal * pressed + friction(slip, pair.normal, pressed, &pair.grip, |_| give);
                swarms[pair.bodies[0]].push(&point, push);
                swarms[pair.bodies[1]].push(&place, -push);
            }
        }
    }
}
