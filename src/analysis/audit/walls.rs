//! An upright box along a leak, and the openings that ways need in it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::math::lifted;
use crate::parts::{Collider, ObjectId, Part, Shape, Transform, rounded};
use crate::project::Object;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    pub middle: Vec2,
    pub along: Vec2,
    /// Half its length and its thickness.
    pub half: Vec2,
    pub bottom: f32,
    pub top: f32,
}

impl Wall {
    fn local(&self, point: Vec3) -> Vec2 {
        let way = point.xz() - self.middle;
        Vec2::new(way.dot(self.along), self.along.perp_dot(way))
    }

    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        (self.local(point).abs() - self.half).max(Vec2::ZERO).length()
    }

    /// The stretch of its length that a character of some radius and height meets as its feet go along a line.
    pub(crate) fn met(&self, [from, to]: [Vec3; 2], radius: f32, height: f32) -> Option<[f32; 2]> {
        let (start, way, half) = (self.local(from), self.local(to) - self.local(from), self.half + radius);
        let (a, b) = ((-half - start) / way, (half - start) / way);
        let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
        let is_level = from.y.min(to.y) < self.top && from.y.max(to.y) + height > self.bottom;
        let [a, b] = [enter, leave].map(|share| start.x + way.x * share);
        (enter <= leave && is_level).then_some([a.min(b), a.max(b)])
    }

    /// What is left of it without some stretches of its length, each widened by `room` on both sides.
    pub(crate) fn without(self, mut openings: Vec<[f32; 2]>, room: f32) -> Vec<Self> {
        openings.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (mut from, mut pieces) = (-self.half.x, Vec::new());
        for [low, high] in
            openings.into_iter().map(|[low, high]| [low - room, high + room]).chain([[self.half.x; 2]])
        {
            let half = Vec2::new((low - from) * 0.5, self.half.y);
            pieces.extend((half.x > room * 0.25).then_some(Self {
                middle: self.middle + self.along * (from + half.x),
                half,
                ..self
            }));
            from = from.max(high);
        }
        pieces
    }

    /// Under a parent that is at `origin`.
    pub(crate) fn object(&self, id: ObjectId, name: String, origin: Vec3) -> Object {
        let size = rounded(Vec3::new(self.half.x * 2.0, self.top - self.bottom, self.half.y * 2.0), 1e2);
        let position = rounded(lifted(self.middle, self.bottom.midpoint(self.top)) - origin, 1e3);
        let rotation = rounded(Vec3::Y * (-self.along.y).atan2(self.along.x).to_degrees(), 1e3);
        Object {
            transform: Transform { position, rotation, ..Transform::default() },
            parts: vec![Part::Collider(Collider::of(Shape::cuboid(size)))],
            ..Object::new(id, name)
        }
    }
}
