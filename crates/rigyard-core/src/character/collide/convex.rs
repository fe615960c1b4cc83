//! The distance from a character's core to a convex collider, by GJK. A core that is inside the collider
//! gets the least penetration along a set of candidate axes.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use parry3d::shape::ConvexPolyhedron;
use wide::f32x4;

use super::core_shape::{CoreShape, Gaps};
use crate::collision::gjk::{self, Vertex};
use crate::geometry::Solid;
use crate::geometry::lanes::Vec3x4;
use crate::{ColliderIndex, CookedDef};

/// A horizontal way out wins over a vertical one that is this much shorter, so that two characters that
/// start in one place end side by side.
const LEVEL_PREFERENCE: f64 = 0.01;
/// A box's top is measured without GJK only if it faces up by this cosine, so that the core's lower end is nearest.
const LEAST_UP: f64 = 0.1;
/// GJK also takes a core whose lower end is within this many metres of the top, or under it.
const LEAST_HEIGHT: f64 = 1e-3;

pub(super) struct Convex<'a> {
    solid: &'a Solid,
    hull: Option<&'a ConvexPolyhedron>,
    core_from_local: DAffine3,
    /// Takes a direction in the core's space to the one with the same support in the collider's.
    local_from_direction: DMat3,
    /// A capsule's radius, or zero in an ellipsoid's space. It is left out of the support function and
    /// taken off the distance, which is exact and saves most of GJK's iterations.
    convex_radius: f64,
}

impl<'a> Convex<'a> {
    pub(super) fn new(
        cooked: &'a CookedDef,
        collider: ColliderIndex,
        placed: &DAffine3,
        shape: &CoreShape,
    ) -> Self {
        let solid = &cooked.def.colliders[collider.0].solid;
        let (core_from_local, convex_radius) = match (&shape.ellipsoid, solid) {
            (Some(ellipsoid), _) => {
                (DAffine3::from_mat3(ellipsoid.core_from_world.as_dmat3()) * *placed, 0.0)
            }
            (None, &Solid::Capsule { radius, .. }) => (*placed, radius.into()),
            (None, _) => (*placed, 0.0),
        };
        let hull =
            cooked.shape(collider).as_convex_polyhedron().filter(|_| matches!(solid, Solid::Hull { .. }));
        Self {
            solid,
            hull,
            core_from_local,
            local_from_direction: core_from_local.matrix3.transpose(),
            convex_radius,
        }
    }

    /// The same answer in every lane. `centre` is in the core's space.
    pub(super) fn measure(&self, centre: Vec3, shape: &CoreShape) -> Gaps {
        let (centre, half_segment) = (centre.as_dvec3(), f64::from(shape.half_segment));
        let support = |direction: DVec3| {
            let on_obstacle =
                self.core_from_local.transform_point3(self.support(self.local_from_direction * direction));
            Vertex {
                difference: on_obstacle - centre + DVec3::Y * half_segment.copysign(direction.y),
                on_obstacle,
            }
        };
        let nearest = self
            .on_box(centre, shape)
            .or_else(|| gjk::nearest(centre - self.core_from_local.translation, support));
        let (distance, normal, point) = match nearest {
            Some(nearest) => {
                let (normal, distance) = (-nearest.difference).normalize_and_length();
                (distance, normal, nearest.on_obstacle)
            }
            None => {
                let (depth, normal) =
                    self.penetration(centre, |normal| support(normal).difference.dot(normal));
                (-depth, normal, centre - DVec3::Y * half_segment.copysign(normal.y) + normal * depth)
            }
        };
        shape.gaps(
            f32x4::splat((distance - self.convex_radius) as f32),
            Vec3x4::splat(normal.as_vec3()),
            Vec3x4::splat((point + normal * self.convex_radius).as_vec3()),
        )
    }

    /// What GJK would find for a capsule that stands over a box's top face, as most do in a blockout.
    fn on_box(&self, centre: DVec3, shape: &CoreShape) -> Option<Vertex> {
        let (&Solid::Box { half }, None) = (self.solid, &shape.ellipsoid) else { return None };
        let (foot, half, up) = (
            centre - DVec3::Y * f64::from(shape.half_segment),
            half.as_dvec3(),
            self.core_from_local.matrix3.y_axis,
        );
        let local = self.local_from_direction * (foot - self.core_from_local.translation);
        let height = local.y - half.y;
        let is_over =
            up.y > LEAST_UP && height > LEAST_HEIGHT && local.x.abs() < half.x && local.z.abs() < half.z;
        is_over.then(|| Vertex { difference: up * -height, on_obstacle: foot - up * height })
    }

    /// The collider's support point for a direction, both in the collider's own axes.
    fn support(&self, direction: DVec3) -> DVec3 {
        let upright = |half: f32| DVec3::Y * f64::from(half).copysign(direction.y);
        let rim = |radius: f32| direction.with_y(0.0).normalize_or(DVec3::X) * f64::from(radius);
        let farther = |a: DVec3, b: DVec3| if a.dot(direction) >= b.dot(direction) { a } else { b };
        match *self.solid {
            Solid::Box { half } => half.as_dvec3().copysign(direction),
            Solid::Capsule { radius, half_segment } => {
                upright(half_segment)
                    + direction.normalize_or(DVec3::Y) * (f64::from(radius) - self.convex_radius)
            }
            Solid::Cylinder { radius, half_height } => upright(half_height) + rim(radius),
            Solid::Cone { radius, half_height } => {
                let tip = DVec3::Y * f64::from(half_height);
                farther(tip, rim(radius) - tip)
            }
            Solid::Ellipsoid { radii } => {
                radii.as_dvec3() * (radii.as_dvec3() * direction).normalize_or(DVec3::Y)
            }
            Solid::Hull { .. } | Solid::Triangles { .. } => {
                let points = self.hull.iter().flat_map(|hull| hull.points());
                points.map(|point| point.as_dvec3()).reduce(farther).unwrap_or_default()
            }
        }
    }

    /// The penetration depth and normal for a core that is inside the collider: the least over its faces
    /// and sides.
    fn penetration(&self, centre: DVec3, depth: impl Fn(DVec3) -> f64) -> (f64, DVec3) {
        let local = self.core_from_local.inverse().transform_point3(centre);
        let outward = local.with_y(0.0).normalize_or(DVec3::X);
        let side = match *self.solid {
            Solid::Cone { radius, half_height } => {
                outward * f64::from(2.0 * half_height) + DVec3::Y * f64::from(radius)
            }
            _ => outward,
        };
        let faces = self.hull.iter().flat_map(|hull| hull.faces()).map(|face| face.normal.as_dvec3());
        let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let cost = |(depth, normal): (f64, DVec3)| depth + normal.y.abs() * LEVEL_PREFERENCE;
        let direction_from_local = self.local_from_direction.inverse();
        (axes.chain([side, local]).chain(faces))
            .filter_map(|normal| (direction_from_local * normal).try_normalize())
            .map(|normal| (depth(normal), normal))
            .fold((f64::MAX, DVec3::Y), |best, way| if cost(way) < cost(best) { way } else { best })
    }
}
