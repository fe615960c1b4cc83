//! Queries between two shapes. Margins count in all of them, so all agree on where a surface is.

use glam::Vec3;
use parry3d::query::{self, Ray, ShapeCastOptions};
use parry3d::shape::{Ball, Shape, ShapeType};

use crate::geometry::{Bounds, Pose};

/// A cast has arrived when the gap is below this many metres.
const ARRIVED: f32 = 2e-5;
/// A cast at a face takes two steps. One that grazes a curve halves its way there.
const MAX_ADVANCES: usize = 32;
/// GJK's normal at a gap of nothing can be noise. It is trusted within this cosine of the one before.
const STEADY_NORMAL: f32 = 0.99;

static POINT: Ball = Ball { radius: 0.0 };

/// A shape at a pose, with a skin round it.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a dyn Shape,
    pub pose: Pose,
    pub margin: f32,
}

/// Where one shape meets, or comes closest to, another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// Negative for the depth of an overlap.
    pub distance: f32,
    /// On the other shape's surface.
    pub point: Vec3,
    /// Out of the other shape.
    pub normal: Vec3,
}

impl Touch {
    pub(super) fn not_below_zero(self) -> Self {
        Self { distance: self.distance.max(0.0), ..self }
    }
}

impl<'a> Placed<'a> {
    pub fn new(shape: &'a dyn Shape, pose: Pose) -> Self {
        Self { shape, pose, margin: 0.0 }
    }

    pub fn point(at: Vec3) -> Self {
        Self::new(&POINT, Pose::from_translation(at))
    }

    fn is_point(&self) -> bool {
        self.shape.as_ball().is_some_and(|ball| ball.radius == 0.0)
    }

    /// Its box in the axes of `space`.
    pub(super) fn bounds_in(&self, space: &Pose) -> Bounds {
        Bounds::from(self.shape.compute_aabb(&space.inv_mul(&self.pose))).grown(self.margin)
    }

    pub fn touches(&self, other: &Placed) -> bool {
        if self.margin + other.margin > 0.0 {
            return self.gap(other, 0.0).is_some();
        }
        query::intersection_test(&self.pose, self.shape, &other.pose, other.shape)
            .is_ok_and(|test| test.intersecting)
    }

    /// The gap to another shape, if it is within `range`.
    pub fn gap(&self, other: &Placed, range: f32) -> Option<Touch> {
        let margins = self.margin + other.margin;
        let contact =
            query::contact(&other.pose, other.shape, &self.pose, self.shape, range + margins).ok()??;
        let (distance, normal) = (contact.dist - margins, contact.normal1);
        (distance <= range).then(|| Touch { distance, point: contact.point1 + normal * other.margin, normal })
    }

    /// As [`Self::gap`], but quick at any range when either shape is a triangle mesh.
    pub fn nearest(&self, other: &Placed, range: f32) -> Option<Touch> {
        let Some(mesh) = other.shape.as_trimesh() else {
            if self.shape.as_trimesh().is_none() {
                return self.gap(other, range);
            }
            let Touch { distance, point, normal } = other.nearest(self, range)?;
            return Some(Touch { distance, point: point + normal * distance, normal: -normal });
        };
        let bounds = self.bounds_in(&other.pose).grown(other.margin);
        let triangle = |index, nearest: f32| {
            let touch = self.nearest(&Placed { shape: &mesh.triangle(index), ..*other }, nearest)?;
            Some((touch.distance, touch))
        };
        let found = mesh.bvh().find_best(range, |node, _| bounds.distance(node.aabb().into()), triangle);
        found.map(|(_, (_, touch))| touch)
    }

    /// Moves along a unit direction until it meets another shape. One that starts inside meets it at once.
    pub fn cast(&self, other: &Placed, direction: Vec3, length: f32) -> Option<Touch> {
        let has_formula =
            matches!(other.shape.shape_type(), ShapeType::Triangle | ShapeType::Cuboid | ShapeType::Ball);
        if self.is_point() && self.margin + other.margin == 0.0 && has_formula {
            self.cast_ray(other, direction, length)
        } else if self.shape.is_convex() && other.shape.is_convex() {
            self.advance(other, direction, length)
        } else {
            self.cast_mesh(other, direction, length)
        }
    }

    fn cast_ray(&self, other: &Placed, direction: Vec3, length: f32) -> Option<Touch> {
        let ray = Ray::new(self.pose.translation, direction);
        let hit = other.shape.cast_ray_and_get_normal(&other.pose, &ray, length, true)?;
        let normal =
            hit.normal.try_normalize().map_or(-direction, |normal| normal * -normal.dot(direction).signum());
        Some(Touch { distance: hit.time_of_impact, point: ray.point_at(hit.time_of_impact), normal })
    }

    /// Steps to the plane that parts the two shapes until there is no gap left: Newton's method on a
    /// convex function, which cannot overshoot. parry's own cast stops millimetres short of round
    /// shapes, and misses some that it meets squarely.
    fn advance(&self, other: &Placed, direction: Vec3, length: f32) -> Option<Touch> {
        let mut touch = self.gap(other, length)?;
        let mut travelled = 0.0;
        for _ in 0..MAX_ADVANCES {
            if touch.distance <= 0.0 {
                break;
            }
            let closing = -touch.normal.dot(direction);
            travelled += touch.distance / closing;
            if !(closing > 0.0 && travelled <= length) {
                return None;
            }
            let moved = Placed { pose: self.pose.append_translation(direction * travelled), ..*self };
            let next = moved.gap(other, length - travelled + ARRIVED)?;
            // Far from the origin, positions themselves are coarser than `ARRIVED`.
            if next.distance <= ARRIVED.max(next.point.abs().max_element() * f32::EPSILON * 2.0) {
                let steady = next.normal.dot(touch.normal) > STEADY_NORMAL;
                touch = Touch { normal: if steady { next.normal } else { touch.normal }, ..next };
                break;
            }
            touch = next;
        }
        Some(Touch { distance: travelled, ..touch })
    }

    fn cast_mesh(&self, other: &Placed, direction: Vec3, length: f32) -> Option<Touch> {
        let options = ShapeCastOptions {
            target_distance: self.margin + other.margin,
            ..ShapeCastOptions::with_max_time_of_impact(length)
        };
        let hit = query::cast_shapes(
            &other.pose,
            Vec3::ZERO,
            other.shape,
            &self.pose,
            direction,
            self.shape,
            options,
        )
        .ok()??;
        let normal = other.pose.rotation * hit.normal1;
        Some(Touch {
            distance: hit.time_of_impact,
            point: other.pose * hit.witness1 + normal * other.margin,
            normal,
        })
    }
}
