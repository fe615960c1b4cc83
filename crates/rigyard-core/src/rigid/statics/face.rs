//! The faces of a piece, as convex polygons.

use std::f32::consts::TAU;

use glam::Vec3;
use parry3d::shape::{Shape, TypedShape};

use super::convex::Polygon;
use crate::geometry::PortableMath;

/// A disc is stood for by a polygon with this many corners, one of them at the place in question.
const RIM_CORNERS: usize = 16;
/// Half the width of the strip that stands for a round side, in metres.
const STRIP_HALF_WIDTH: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Plane {
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Face<'a> {
    pub plane: Plane,
    outline: Outline<'a>,
}

#[derive(Clone, Copy)]
enum Outline<'a> {
    Triangle([Vec3; 3]),
    /// From the plane's point to the middles of two sides.
    Rectangle([Vec3; 2]),
    /// The same, for the plane that touches a round side along a line.
    Strip([Vec3; 2]),
    /// From the plane's point to the first corner.
    Disc(Vec3),
    Hull(&'a [Vec3], &'a [u32]),
}

/// A triangle has one on each side. Those of round shapes are exact only toward `near`.
pub(super) fn faces(piece: &dyn Shape, near: Vec3) -> impl Iterator<Item = Face<'_>> {
    (0..).map_while(move |index| nth_face(piece, index, near))
}

/// The face that scores highest.
pub(super) fn best_face<'a>(
    faces: impl Iterator<Item = Face<'a>>,
    score: impl Fn(&Plane) -> f32,
) -> Option<Face<'a>> {
    faces.map(|face| (score(&face.plane), face)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, face)| face)
}

fn nth_face(piece: &dyn Shape, index: usize, near: Vec3) -> Option<Face<'_>> {
    let face = |point, normal, outline| Some(Face { plane: Plane { point, normal }, outline });
    let sign = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
    let outward = || near.with_y(0.0).normalize_or(Vec3::X);
    let cap = |radius: f32, half_height: f32| {
        face(Vec3::Y * half_height * sign, Vec3::Y * sign, Outline::Disc(outward() * radius))
    };
    let side = |radius: f32, half_height: f32| {
        let sides = [Vec3::Y * half_height, outward().cross(Vec3::Y) * STRIP_HALF_WIDTH];
        face(outward() * radius, outward(), Outline::Strip(sides))
    };
    match (piece.as_typed_shape(), index) {
        (TypedShape::Triangle(it), 0..2) => {
            let normal = (it.b - it.a).cross(it.c - it.a).try_normalize()?;
            face(it.a, normal * sign, Outline::Triangle([it.a, it.b, it.c]))
        }
        (TypedShape::Cuboid(it), 0..6) => {
            let half = |turn: usize| Vec3::AXES[(index / 2 + turn) % 3] * it.half_extents;
            face(half(0) * sign, Vec3::AXES[index / 2] * sign, Outline::Rectangle([half(1), half(2)]))
        }
        (TypedShape::ConvexPolyhedron(hull), _) => {
            let it = hull.faces().get(index)?;
            let corners = &hull.vertices_adj_to_face()[it.first_vertex_or_edge as usize..]
                [..it.num_vertices_or_edges as usize];
            face(hull.points()[corners[0] as usize], it.normal, Outline::Hull(hull.points(), corners))
        }
        (TypedShape::Cylinder(it), 0..2) => cap(it.radius, it.half_height),
        (TypedShape::Cylinder(it), 2) => side(it.radius, it.half_height),
        (TypedShape::Cone(it), 0) => cap(it.radius, it.half_height),
        (TypedShape::Capsule(it), 0) => side(it.radius, it.half_height()),
        _ => None,
    }
}

impl Face<'_> {
    pub(super) fn is_flat(&self) -> bool {
        !matches!(self.outline, Outline::Strip(_))
    }

    /// A round side carries a surface on only along its line.
    pub(super) fn runs_along(&self, direction: Vec3) -> bool {
        match self.outline {
            Outline::Strip([line, _]) => line.normalize_or_zero().dot(direction).abs() > 0.9,
            _ => true,
        }
    }

    fn corner_count(&self) -> usize {
        match self.outline {
            Outline::Triangle(_) => 3,
            Outline::Rectangle(_) | Outline::Strip(_) => 4,
            Outline::Disc(_) => RIM_CORNERS,
            Outline::Hull(_, corners) => corners.len(),
        }
    }

    fn corner(&self, index: usize) -> Vec3 {
        match self.outline {
            Outline::Triangle(corners) => corners[index],
            Outline::Rectangle([a, b]) | Outline::Strip([a, b]) => {
                self.plane.point + [a + b, b - a, -a - b, a - b][index]
            }
            Outline::Disc(first) => {
                let (sin, cos) = (index as f32 * TAU / RIM_CORNERS as f32).portable_sin_cos();
                self.plane.point + first * cos + self.plane.normal.cross(first) * sin
            }
            Outline::Hull(points, corners) => points[corners[index] as usize],
        }
    }

    pub(super) fn corners(&self) -> impl Iterator<Item = Vec3> {
        (0..self.corner_count()).map(|index| self.corner(index))
    }

    /// The sides of the prism that the face sweeps along a direction. Their normals point out.
    fn sides(&self, along: Vec3) -> impl Iterator<Item = Plane> {
        let middle = match self.outline {
            Outline::Triangle(_) | Outline::Hull(..) => {
                self.corners().sum::<Vec3>() / self.corner_count() as f32
            }
            _ => self.plane.point,
        };
        let mut last = self.corner(self.corner_count() - 1);
        self.corners().map(move |point| {
            let normal = along.cross(point - std::mem::replace(&mut last, point)).normalize_or_zero();
            Plane { point, normal: normal * normal.dot(point - middle).signum() }
        })
    }

    /// Whether a point is straight in front of the face or behind it, give or take `slack` metres.
    pub(super) fn spans(&self, point: Vec3, slack: f32) -> bool {
        self.sides(self.plane.normal).all(|side| side.height_of(point) <= slack)
    }

    /// The part of a polygon, a line or a point that lies over the face, seen along a direction
    /// (Sutherland and Hodgman's method).
    pub(super) fn clip(&self, mut polygon: Polygon, along: Vec3) -> Polygon {
        for side in self.sides(along) {
            let Some(&(mut last)) = polygon.last() else { break };
            if polygon.iter().all(|&point| side.height_of(point) <= 0.0) {
                continue;
            }
            for point in std::mem::take(&mut polygon) {
                let (before, now) = (side.height_of(last), side.height_of(point));
                if (before > 0.0) != (now > 0.0) {
                    _ = polygon.try_push(last.lerp(point, before / (before - now)));
                }
                if now <= 0.0 {
                    _ = polygon.try_push(point);
                }
                last = point;
            }
        }
        polygon
    }
}
