//! A convex collider of a moving body, as a static collider sees it.

use arrayvec::ArrayVec;
use glam::Vec3;
use parry3d::shape::{PolygonalFeature, Shape, SupportMap, TypedShape};

use crate::geometry::{Bounds, PortableMath, Pose};

/// A hull's face with more corners than this is stood for by some of them.
const MAX_CORNERS: usize = 16;

/// It has room for the corners that clipping adds.
pub(super) type Polygon = ArrayVec<Vec3, { MAX_CORNERS * 2 }>;

#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    pub shape: &'a dyn Shape,
    support_map: &'a dyn SupportMap,
    pub pose: Pose,
    /// A point well inside the shape. It decides which side of a surface the shape is on.
    pub centre: Vec3,
    /// The distance from that point to the shape's surface.
    pub inradius: f32,
}

/// The centre and the radius of a large ball inside a convex shape.
fn inner_ball(shape: &dyn Shape) -> (Vec3, f32) {
    match shape.as_typed_shape() {
        TypedShape::Cylinder(cylinder) => (Vec3::ZERO, cylinder.radius.min(cylinder.half_height)),
        TypedShape::Cone(cone) => {
            let height = cone.half_height * 2.0;
            let radius = cone.radius * height / (cone.radius + cone.radius.portable_hypot(height));
            (Vec3::Y * (radius - cone.half_height), radius)
        }
        TypedShape::ConvexPolyhedron(hull) => {
            let centre = hull.points().iter().sum::<Vec3>() / hull.points().len() as f32;
            let distances = hull.faces().iter().map(|face| {
                let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                face.normal.dot(hull.points()[corner as usize] - centre)
            });
            (centre, distances.fold(f32::MAX, f32::min).max(0.0))
        }
        _ => (Vec3::ZERO, shape.ccd_thickness()),
    }
}

/// The inradius of a convex shape that is thinner than parry takes it for, as a disc or a slanting hull is.
pub(in crate::rigid) fn hidden_thinness(shape: &dyn Shape) -> Option<f32> {
    Some(inner_ball(shape).1).filter(|&inradius| shape.is_convex() && inradius < shape.ccd_thickness() * 0.8)
}

impl<'a> Convex<'a> {
    /// `None` for a triangle mesh.
    pub(super) fn new(shape: &'a dyn Shape, pose: Pose) -> Option<Self> {
        let (support_map, (centre, inradius)) = (shape.as_support_map()?, inner_ball(shape));
        Some(Self { shape, support_map, pose, centre: pose * centre, inradius })
    }

    pub(super) fn moved_to(&self, pose: Pose) -> Self {
        Self { pose, centre: pose * self.pose.inverse_transform_point(self.centre), ..*self }
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.shape.compute_aabb(&self.pose).into()
    }

    /// Its farthest point in a unit direction.
    pub(super) fn support(&self, direction: Vec3) -> Vec3 {
        self.support_map.support_point(&self.pose, direction)
    }

    /// The face, edge or point that it would land on if moved in a unit direction.
    pub(super) fn support_feature(&self, direction: Vec3) -> Polygon {
        let local = self.pose.rotation.inverse() * direction;
        if let Some(hull) = self.shape.as_convex_polyhedron() {
            let faces = hull.faces().iter();
            let face = faces.max_by(|a, b| a.normal.dot(local).total_cmp(&b.normal.dot(local)));
            let corners = face.map_or(&[][..], |face| {
                &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
                    [..face.num_vertices_or_edges as usize]
            });
            let some = corners.iter().step_by(corners.len() / MAX_CORNERS + 1);
            return some.map(|&corner| self.pose * hull.points()[corner as usize]).collect();
        }
        let Some((map, radius)) = self.shape.as_polygonal_feature_map() else {
            return Polygon::from_iter([self.support(direction)]);
        };
        let mut feature = PolygonalFeature::default();
        map.local_support_feature(local, &mut feature);
        feature.vertices[..feature.num_vertices]
            .iter()
            .map(|&it| self.pose * it + direction * radius)
            .collect()
    }
}
