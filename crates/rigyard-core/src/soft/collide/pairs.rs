//! Self-collision and collision between soft bodies: points against faces and cords.

use super::face_search::{FaceSearch, Sweeps};
use super::response::{ESCAPE_SPEED, allowance, friction, signed_separation};
use crate::def::soft_mesh::net::Net;
use crate::geometry::SimdVec3;
use crate::geometry::distance::closest_on_triangle;
use crate::parts::Pairing;
use crate::soft::clusters::Clusters;
use crate::soft::constraints::Constraints;
use crate::soft::particles::Particles;

/// A point is tested against this many of a body's nearest faces. More is surer in a heap, and slower.
const MAX_FACES: usize = 8;
/// Faces are looked for this many edges' lengths beyond where they are expected to come.
const ROOM_SHARE: f32 = 0.3;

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
    normal: SimdVec3,
    /// A lower bound on the clearance. The contact is not measured again until motion has used it up.
    clearance: f32,
    gap: f32,
    allowance: f32,
    pairing: Pairing,
}

#[derive(Default)]
pub(crate) struct FaceContacts(Vec<FaceContact>);

impl IslandBody<'_> {
    fn room(&self) -> f32 {
        self.constraints.spacing * ROOM_SHARE
    }

    fn clusters(&self, particles: &Particles) -> &Clusters {
        let Constraints { clusters, net, elements, spacing, .. } = self.constraints;
        // Far enough for the corners of the boxes that are searched.
        let reach = (particles.soft_radius * 2.0 + self.room()) * 1.5 + spacing * 1.5;
        clusters.get_or_init(|| Clusters::new(net, elements, reach))
    }
}

impl FaceContacts {
    pub(crate) fn gather(members: &[IslandBody], all_particles: &[Particles], substeps: u32) -> Self {
        let (mut contacts, mut found) = (Vec::new(), Vec::new());
        for (face_body, (member, faces)) in members.iter().zip(all_particles).enumerate() {
            if member.meets.iter().all(Option::is_none) {
                continue;
            }
            // Motion is taken relative to the faces' mean, so that a body that falls as a whole sweeps
            // nothing.
            let drift = faces.step.iter().sum::<SimdVec3>() / faces.step.len() as f32;
            let faces = Sweeps::new(faces, drift, substeps);
            let search = FaceSearch::new(member.clusters(faces.particles), &faces);
            for (point_body, points) in all_particles.iter().enumerate() {
                let Some(pairing) = member.meets[point_body] else { continue };
                let meeting = Meeting {
                    bodies: [point_body, face_body],
                    points: &Sweeps::new(points, drift, substeps),
                    faces: &faces,
                    own: (point_body == face_body).then_some(&member.constraints.net),
                    gap: points.soft_radius + faces.particles.soft_radius,
                    room: member.room(),
                    pairing,
                };
                let clusters = members[point_body].clusters(points);
                let pairs = search.pairs(meeting.points, clusters, meeting.own, meeting.gap + meeting.room);
                for of_point in pairs.chunk_by(|a, b| a.0 == b.0) {
                    found.extend(
                        of_point.iter().filter_map(|&(point, corners)| meeting.contact(point, corners)),
                    );
                    found.sort_by(|a, b| a.clearance.total_cmp(&b.clearance));
                    contacts.extend(found.drain(..).take(MAX_FACES));
                }
            }
        }
        Self(contacts)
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

/// The points of one body and the faces of another, or of the same.
struct Meeting<'a> {
    bodies: [usize; 2],
    points: &'a Sweeps<'a>,
    faces: &'a Sweeps<'a>,
    /// The net, if they are of one body.
    own: Option<&'a Net>,
    gap: f32,
    room: f32,
    pairing: Pairing,
}

impl Meeting<'_> {
    /// `None` if the two cannot touch in this tick.
    fn contact(&self, point: u32, corners: [u32; 3]) -> Option<FaceContact> {
        let is_own_face = |net: &Net| {
            corners.iter().any(|&it| net.points[it as usize].source == net.points[point as usize].source)
        };
        if self.own.is_some_and(is_own_face) {
            return None;
        }
        let (at, way) = (self.points.particles.start[point as usize], self.points.ways[point as usize]);
        let near = closest_on_triangle(at, corners.map(|corner| self.faces.particles.start[corner as usize]));
        let (normal, distance) = signed_separation(at - near.point, near.face, SimdVec3::ZERO);
        let closing = corners.map(|it| way.distance_squared(self.faces.ways[it as usize]));
        if distance > self.gap + self.room + closing.into_iter().fold(0.0, f32::max).sqrt() {
            return None;
        }
        // Neighbours that are nearer than the gap at rest must not push the cloth apart.
        let gap = self.own.map_or(self.gap, |net| {
            let rest = |point: u32| SimdVec3::from(net.rest(point));
            self.gap
                .min(closest_on_triangle(rest(point), corners.map(rest)).point.distance(rest(point)) * 0.5)
        });
        let (clearance, allowance) = (distance - gap, allowance(gap - distance, gap));
        Some(FaceContact {
            bodies: self.bodies,
            point,
            corners,
            normal,
            clearance,
            gap,
            allowance,
            pairing: self.pairing,
        })
    }
}
