//! The ground near one foot, as the faces that could be stood on. They are clipped to a foot's print
//! (Sutherland-Hodgman), which finds the edges and corners that a few rays would pass by.

use arrayvec::ArrayVec;
use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};
use parry3d::query::Ray;
use parry3d::shape::TypedShape;

use super::place::{Place, flat};
use crate::collision::{CollisionWorld, Filter};
use crate::geometry::{Bounds, affine};
use crate::{ColliderIndex, Print};

/// A face whose normal has less of Y than this is a wall. Its top edge is also that of the face above.
const WALL: f32 = 0.05;
/// A foot steps down this many times as far as it steps up.
pub(super) const DROP: f32 = 1.5;

#[derive(Clone)]
struct Face {
    corners: ArrayVec<Vec3, 4>,
    bounds: Bounds,
    slope: Vec2,
    collider: ColliderIndex,
}

/// The part of a face that is under a print, from the print's origin and in its axes.
#[derive(Clone)]
pub(super) struct Piece {
    pub corners: ArrayVec<Vec3, 8>,
    /// The face's, in the world.
    pub slope: Vec2,
    pub collider: ColliderIndex,
}

/// Working memory. It holds nothing between feet.
#[derive(Clone, Default)]
pub(super) struct Patch {
    colliders: Vec<ColliderIndex>,
    faces: Vec<Face>,
    /// Those that have no faces, which rays probe.
    round: Vec<(ColliderIndex, Bounds)>,
}

pub(super) struct Ground<'a> {
    pub world: &'a CollisionWorld,
    pub filter: Filter<'a>,
    pub patch: &'a mut Patch,
    /// The rig's own bones, whose colliders are no ground even if nothing carries it.
    pub own: std::ops::Range<usize>,
}

/// Turns X and Z as a yaw does.
pub(super) fn turn(yaw: f32) -> Mat2 {
    Mat2::from_angle(-yaw)
}

impl Piece {
    /// The height of its highest corner over a plane through the print's origin. `slope` is in the print's axes.
    pub(super) fn top(&self, slope: Vec2) -> f32 {
        self.corners.iter().map(|it| it.y - slope.dot(it.xz())).fold(f32::MIN, f32::max)
    }

    /// As seen from above.
    pub(super) fn area(&self) -> f32 {
        let from_first = |corner: Vec3| (corner - self.corners[0]).xz();
        let fan = self.corners.windows(2).map(|pair| from_first(pair[0]).perp_dot(from_first(pair[1])));
        fan.sum::<f32>().abs() * 0.5
    }
}

impl Ground<'_> {
    /// Forgets what it had, and takes in all that is within `bounds`.
    pub(super) fn gather(&mut self, bounds: Bounds) {
        let (world, def) = (self.world, &self.world.cooked().def);
        let mut colliders = std::mem::take(&mut self.patch.colliders);
        colliders.clear();
        let mut note = |collider: ColliderIndex| {
            let is_creature = world.body_of(collider).is_some_and(|body| {
                def.character(def.carrier(body).unwrap_or(body)).is_some()
                    || def.bodies[body.0].bone.is_some_and(|bone| self.own.contains(&bone.0))
            });
            if !is_creature && world.passes(&self.filter, collider) {
                colliders.push(collider);
            }
        };
        world.visit_fixed_near(bounds, &mut note);
        world.visit_moving_candidates(bounds, self.filter.layers, &mut note);
        colliders.sort_unstable_by_key(|&collider| def.collider_rank(collider));
        self.patch.faces.clear();
        self.patch.round.clear();
        colliders.iter().for_each(|&collider| self.add(collider, bounds));
        self.patch.colliders = colliders;
    }

    fn add(&mut self, collider: ColliderIndex, bounds: Bounds) {
        let placed = self.world.placed(collider);
        let (world_from_shape, faces) = (affine(&placed.pose), &mut self.patch.faces);
        let up = placed.pose.rotation.inverse() * Vec3::Y;
        let mut add = |normal: Vec3, corners: &[Vec3]| {
            if normal.dot(up) > WALL {
                let place = |&it: &Vec3| world_from_shape.transform_point3(it + normal * placed.margin);
                let corners: ArrayVec<_, 4> = corners.iter().map(place).collect();
                let (own, normal) = (Bounds::of(corners.iter().copied()), placed.pose.rotation * normal);
                if own.overlaps(bounds) {
                    faces.push(Face { corners, bounds: own, slope: -normal.xz() / normal.y, collider });
                }
            }
        };
        match placed.shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => {
                for axis in 0..3 {
                    let normal = Vec3::AXES[axis] * up[axis].signum();
                    let [centre, u, v] = [normal, Vec3::AXES[(axis + 1) % 3], Vec3::AXES[(axis + 2) % 3]]
                        .map(|it| it * cuboid.half_extents);
                    add(normal, &[centre - u - v, centre + u - v, centre + u + v, centre - u + v]);
                }
            }
            TypedShape::ConvexPolyhedron(hull) => {
                for face in hull.faces() {
                    let first = face.first_vertex_or_edge as usize;
                    let ring =
                        &hull.vertices_adj_to_face()[first..first + face.num_vertices_or_edges as usize];
                    for pair in ring.windows(2).skip(1) {
                        add(face.normal, &[ring[0], pair[0], pair[1]].map(|it| hull.points()[it as usize]));
                    }
                }
            }
            TypedShape::TriMesh(mesh) => {
                let near = bounds.grown(placed.margin).transformed(&affine(&placed.pose.inverse()));
                for index in mesh.bvh().leaves(|node| near.overlaps(node.aabb().into())) {
                    // Meshes collide from both sides.
                    let it = mesh.triangle(index);
                    let normal = (it.b - it.a).cross(it.c - it.a).normalize_or_zero();
                    add(normal * normal.dot(up).signum(), &[it.a, it.b, it.c]);
                }
            }
            _ => self.patch.round.push((collider, self.world.bounds(collider))),
        }
    }

    /// Visits the ground under a print.
    pub(super) fn under(&self, place: &Place, print: Print, mut visit: impl FnMut(Piece)) {
        let (outward, origin) = (turn(place.yaw), place.origin);
        let inward = outward.transpose();
        let centre = origin.xz() + outward * print.min.midpoint(print.max);
        let half = outward.abs() * (print.size() * 0.5);
        let is_near =
            |it: &Bounds| (it.min.xz().cmple(centre + half) & it.max.xz().cmpge(centre - half)).all();
        let own = |at: Vec3| flat(inward * (at - origin).xz()).with_y(at.y - origin.y);
        for face in self.patch.faces.iter().filter(|face| is_near(&face.bounds)) {
            let corners = clipped(face.corners.iter().map(|&it| own(it)).collect(), print);
            if !corners.is_empty() {
                visit(Piece { corners, slope: face.slope, collider: face.collider });
            }
        }
        // Each cell of the print takes the plane that touches the shape under its middle.
        let cells = if print.size().y > print.size().x { Vec2::new(1.0, 4.0) } else { Vec2::new(4.0, 1.0) };
        let size = print.size() / cells;
        for &(collider, bounds) in self.patch.round.iter().filter(|it| is_near(&it.1)) {
            let placed = self.world.placed(collider);
            for nth in 0..4_u8 {
                let min = print.min + size * (cells - 1.0) * (f32::from(nth) / 3.0);
                let from = flat(origin.xz() + outward * (min + size * 0.5)).with_y(bounds.max.y + 0.01);
                let (ray, length) = (Ray::new(from, Vec3::NEG_Y), bounds.size().y + 0.01);
                let hit = placed.shape.cast_ray_and_get_normal(&placed.pose, &ray, length, true);
                let Some(hit) = hit.filter(|hit| hit.normal.y > WALL) else { continue };
                let (slope, at) = (-hit.normal.xz() / hit.normal.y, own(ray.point_at(hit.time_of_impact)));
                let height = |corner: Vec2| {
                    (at.y + placed.margin + (inward * slope).dot(corner - at.xz()))
                        .min(bounds.max.y - origin.y)
                };
                let corners = Print { min, max: min + size }.corners().map(|it| flat(it).with_y(height(it)));
                visit(Piece { corners: corners.into_iter().collect(), slope, collider });
            }
        }
    }

    /// The height of a place's origin when its print rests on the ground. What is more than `step` above the
    /// place, or far below it, is no ground.
    pub(super) fn height(&self, place: &Place, print: Print, step: f32) -> Option<f32> {
        let (slope, mut highest) = (turn(place.yaw).transpose() * place.slope, f32::MIN);
        self.under(place, print, |piece| {
            highest =
                Some(piece.top(slope)).filter(|&top| top <= step).map_or(highest, |top| top.max(highest));
        });
        (highest >= -step * DROP).then_some(place.origin.y + highest)
    }
}

fn clipped(mut corners: ArrayVec<Vec3, 8>, print: Print) -> ArrayVec<Vec3, 8> {
    let sides =
        [(0, print.min.x, 1.0), (0, print.max.x, -1.0), (2, print.min.y, 1.0), (2, print.max.y, -1.0)];
    for (axis, edge, sign) in sides {
        let inside = |corner: &Vec3| (corner[axis] - edge) * sign;
        if corners.iter().all(|corner| inside(corner) >= 0.0) {
            continue;
        }
        let (mut kept, mut from) = (ArrayVec::new(), corners[corners.len() - 1]);
        for &to in &corners {
            let (a, b) = (inside(&from), inside(&to));
            // Rounding can make a sliver cross a side more than twice.
            if (a < 0.0) != (b < 0.0) {
                _ = kept.try_push(from + (to - from) * (a / (a - b)));
            }
            if b >= 0.0 {
                _ = kept.try_push(to);
            }
            from = to;
        }
        corners = kept;
    }
    corners
}
