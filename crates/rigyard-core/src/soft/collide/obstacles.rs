//! The solid things near a body, where they began the tick.

use std::sync::Arc;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::shape::SharedShape;

use super::{Aabb3A, SharpEdges};
use crate::collision::visit_leaves;
use crate::geometry::distance::closest_on_triangle;
use crate::geometry::{Bounds, Pose, SimdVec3, affine};
use crate::parts::Pairing;
use crate::soft::rigid_proxy::RigidProxy;

/// A dynamic body may be pushed this far off its path in a tick, in metres, and still be met.
const STRAY: f32 = 0.02;

pub(crate) struct ObstacleShape {
    pub shape: SharedShape,
    /// From the island's origin.
    pub pose: Pose,
    pub margin: f32,
}

pub(crate) struct SoftObstacle {
    pub solid: ObstacleShape,
    pub(crate) sharp_edges: Arc<SharpEdges>,
    /// Its place among the island's movers.
    pub(crate) proxy: usize,
    pub(crate) pairing: Pairing,
    /// How far a conveyor's surface goes in a substep.
    pub belt: SimdVec3,
    /// How far outside its shape it may act in this tick.
    pub(super) sweep: f32,
    /// The greatest distance of its shape from the point that it turns about.
    pub(super) lever: f32,
    pub(super) aabb: Aabb3A,
    /// For each point of a cloth that is worn on it, how deep that may go in, in metres. Else empty.
    pub leeways: Vec<f32>,
}

/// A convex part of an obstacle: a triangle of a mesh, or else the whole.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ConvexPart {
    pub obstacle: u32,
    pub triangle: u32,
}

impl SoftObstacle {
    pub(crate) fn new(
        solid: ObstacleShape,
        sharp_edges: Arc<SharpEdges>,
        (index, proxy): (usize, &RigidProxy),
        pairing: Pairing,
    ) -> Self {
        let bounds = Bounds::from(solid.shape.compute_aabb(&solid.pose));
        let stray = if proxy.is_dynamic() { STRAY } else { 0.0 };
        let sweep = proxy.sweep(bounds.centre().into(), bounds.size().length() * 0.5) + stray + solid.margin;
        let aabb = Aabb3A { min: bounds.min.into(), max: bounds.max.into() }.grown(sweep);
        Self {
            solid,
            sharp_edges,
            proxy: index,
            pairing,
            belt: SimdVec3::ZERO,
            sweep,
            lever: proxy.longest_lever(bounds.centre().into(), bounds.size().length() * 0.5),
            aabb,
            leeways: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn leeway(&self, point: usize) -> f32 {
        self.leeways.get(point).copied().unwrap_or(0.0)
    }

    /// How deep a ball is in it, or 0, for balls of one radius that `island_from_ball` places. A mesh has no inside.
    pub(crate) fn depths(&self, island_from_ball: Pose, radius: f32) -> impl Fn(Vec3) -> f32 {
        let ObstacleShape { shape, pose, margin } = &self.solid;
        let bounds = match shape.as_trimesh() {
            Some(_) => Bounds::EMPTY,
            None => Bounds::from(shape.compute_aabb(&island_from_ball.inv_mul(pose))).grown(radius + margin),
        };
        let aabb = Aabb3A { min: bounds.min.into(), max: bounds.max.into() };
        move |place| match aabb.overlaps(Aabb3A::of([place.into()])) {
            true => (radius - self.measure(0, (island_from_ball * place).into(), SimdVec3::Y).1).max(0.0),
            false => 0.0,
        }
    }

    /// A box of the island, in the shape's own axes, and grown by the sweep.
    pub(super) fn local(&self, aabb: Aabb3A) -> Aabb {
        Bounds::from(aabb.grown(self.sweep)).transformed(&affine(&self.solid.pose.inverse())).into()
    }

    /// Adds the pieces that may come into a box, each with the box that it sweeps.
    pub(super) fn parts_within(&self, obstacle: u32, within: Aabb3A, found: &mut Vec<(ConvexPart, Aabb3A)>) {
        if !self.aabb.overlaps(within) {
            return;
        }
        let Some(mesh) = self.solid.shape.as_trimesh() else {
            return found.push((ConvexPart { obstacle, triangle: 0 }, self.aabb));
        };
        visit_leaves(mesh.bvh(), self.local(within).into(), |triangle| {
            let corners = mesh.triangle(triangle).vertices().map(|corner| (self.solid.pose * corner).into());
            found.push((ConvexPart { obstacle, triangle }, Aabb3A::of(corners).grown(self.sweep)));
        });
    }

    /// The way out of a piece at a place, and the distance to its margin. `side` decides for a place
    /// that is exactly on it.
    #[inline]
    pub(super) fn measure(&self, triangle: u32, place: SimdVec3, side: SimdVec3) -> (SimdVec3, f32) {
        let ObstacleShape { shape, pose, margin } = &self.solid;
        let local = pose.rotation.conjugate() * (place - SimdVec3::from(pose.translation));
        let (apart, face, inside) = match shape.as_trimesh() {
            Some(mesh) => {
                let near = closest_on_triangle(local, mesh.triangle(triangle).vertices().map(SimdVec3::from));
                (local - near.point, near.face, false)
            }
            None => {
                let near = shape.project_local_point(Vec3::from(local), false);
                (local - SimdVec3::from(near.point), None, near.is_inside)
            }
        };
        let (apart, distance) = (pose.rotation * apart, apart.length());
        let normal = match face.map(|face| pose.rotation * face) {
            Some(face) => face * (if distance > 1e-6 { apart } else { side }).dot(face).signum(),
            None if distance > 1e-6 => apart / if inside { -distance } else { distance },
            None => side,
        };
        (normal, if inside { -distance } else { distance } - margin)
    }
}
