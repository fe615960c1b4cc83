//! Self-collision and collision between soft bodies: points against faces and cords.

use glam::Vec3A;

use super::aabb::Aabb3A;
use super::response::{ESCAPE_SPEED, allowance, friction, signed_separation};
use crate::geometry::distance::closest_on_triangle;
use crate::geometry::{Bounds, tree_of};
use crate::parts::Pairing;
use crate::soft::constraints::Constraints;
use crate::soft::particles::Particles;

/// A point is tested against this many of a body's nearest faces. More is surer in a heap, and slower.
const MAX_FACES: usize = 8;
/// Faces are looked for this many edges' lengths beyond where they are expected to come.
const ROOM_SHARE: f32 = 0.3;
/// This many neighbouring faces share a leaf of the hierarchy.
const LEAF: usize = 4;

pub(crate) struct IslandBody<'a> {
    pub constraints: &'a Constraints,
    /// For each body of the island, this one included: the pair's friction, or `None` if the two do not
    /// collide.
    pub meets: Vec<Option<Pairing>>,
}

struct FaceContact {
    /// The body that has the point, and the body that has the face.
    bodies: [usize; 2],
    point: u32,
    corners: [u32; 3],
    /// Toward the point, when last measured.
    normal: Vec3A,
    /// A lower bound on the clearance. The contact is not measured again until motion has used it up.
    clearance: f32,
    gap: f32,
    allowance: f32,
    pairing: Pairing,
}

#[derive(Default)]
pub(crate) struct FaceContacts(Vec<FaceContact>);

impl FaceContacts {
    pub(crate) fn gather(members: &[IslandBody], all_particles: &[Particles], substeps: u32) -> Self {
        let mut pairs = Vec::new();
        for (face_body, (member, faces)) in members.iter().zip(all_particles).enumerate() {
            if member.meets.iter().all(Option::is_none) {
                continue;
            }
            // Motion is taken relative to the faces' mean, so that a body that falls as a whole sweeps
            // nothing.
            let drift = faces.step.iter().sum::<Vec3A>() / faces.step.len() as f32;
            let way = |particles: &Particles, point: u32| {
                (particles.step[point as usize] - drift) * substeps as f32
            };
            let swept = |particles: &Particles, point: u32| {
                let start = particles.start[point as usize];
                Aabb3A::of([start, start + way(particles, point)])
            };
            let (elements, net, room) = (
                &member.constraints.elements,
                &member.constraints.net,
                member.constraints.spacing * ROOM_SHARE,
            );
            let aabb = |[a, b, c]: [u32; 3]| swept(faces, a).union(swept(faces, b)).union(swept(faces, c));
            let aabbs: Vec<_> = elements.iter().map(|element| aabb(element.corners)).collect();
            let leaves =
                aabbs.chunks(LEAF).map(|leaf| leaf.iter().fold(Aabb3A::EMPTY, |all, &it| all.union(it)));
            let tree = tree_of(leaves.map(Bounds::from).enumerate());
            for (point_body, points) in all_particles.iter().enumerate() {
                let Some(pairing) = member.meets[point_body] else { continue };
                let mut found = Vec::new();
                for point in 0..points.start.len() as u32 {
                    let gap = points.soft_radius + faces.soft_radius;
                    let within = swept(points, point).grown(gap + room);
                    let query = Bounds::from(within).into();
                    let near = tree
                        .intersect_aabb(&query)
                        .flat_map(|leaf| leaf as usize * LEAF..(leaf as usize + 1) * LEAF);
                    for element in near.filter(|&at| aabbs.get(at).is_some_and(|aabb| aabb.overlaps(within)))
                    {
                        let corners = elements[element].corners;
                        let source = |point: u32| net.points[point as usize].source;
                        if point_body == face_body
                            && corners.iter().any(|&corner| source(corner) == source(point))
                        {
                            continue;
                        }
                        let at = points.start[point as usize];
                        let near =
                            closest_on_triangle(at, corners.map(|corner| faces.start[corner as usize]));
                        let (normal, distance) = signed_separation(at - near.point, near.face, Vec3A::ZERO);
                        let closing = corners.map(|it| way(points, point).distance_squared(way(faces, it)));
                        if distance > gap + room + closing.into_iter().fold(0.0, f32::max).sqrt() {
                            continue;
                        }
                        // Neighbours that are nearer than the gap at rest must not push the cloth apart.
                        let at_rest = || {
                            let rest = |point: u32| Vec3A::from(net.rest(point));
                            closest_on_triangle(rest(point), corners.map(rest)).point.distance(rest(point))
                        };
                        let gap = if point_body == face_body { gap.min(at_rest() * 0.5) } else { gap };
                        let (bodies, clearance, allowance) =
                            ([point_body, face_body], distance - gap, allowance(gap - distance, gap));
                        found.push(FaceContact {
                            bodies,
                            point,
                            corners,
                            normal,
                            clearance,
                            gap,
                            allowance,
                            pairing,
                        });
                    }
                    found.sort_by(|a, b| a.clearance.total_cmp(&b.clearance));
                    pairs.extend(found.drain(..).take(MAX_FACES));
                }
            }
        }
        Self(pairs)
    }

    pub(crate) fn solve(&mut self, all_particles: &mut [Particles], seconds: f32) {
        for pair in &mut self.0 {
            let (points, faces) = (&all_particles[pair.bodies[0]], &all_particles[pair.bodies[1]]);
            let (point, [i, j, k]) = ([(pair.point, 1.0)], pair.corners);
            let own = points.moved(&point);
            let apart = |corner: u32| own.distance_squared(faces.moved(&[(corner, 1.0)]));
            pair.clearance -= apart(i).max(apart(j)).max(apart(k)).sqrt() * 2.0;
            pair.allowance = (pair.allowance - ESCAPE_SPEED * seconds).max(0.0);
            if pair.clearance > 0.0 {
                continue;
            }
            let at = points.at(pair.point);
            let near = closest_on_triangle(at, [faces.at(i), faces.at(j), faces.at(k)]);
            let distance;
            (pair.normal, distance) = signed_separation(at - near.point, near.face, pair.normal);
            pair.clearance = distance - pair.gap;
            let place = [(i, near.weights[0]), (j, near.weights[1]), (k, near.weights[2])];
            let (depth, inv_mass) =
                (-pair.clearance - pair.allowance, points.inv_mass_at(&point) + faces.inv_mass_at(&place));
            if depth > 0.0 && inv_mass > 0.0 {
                let (pressed, slip) = (depth / inv_mass, own - faces.moved(&place));
                let push =
                    pair.normal * pressed + friction(slip, pair.normal, pressed, &pair.pairing, |_| inv_mass);
                all_particles[pair.bodies[0]].push(&point, push);
                all_particles[pair.bodies[1]].push(&place, -push);
            }
        }
    }
}
