//! A static collider as a custom shape, which knows where in the world it is.

use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingSphere};
use parry3d::mass_properties::MassProperties;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{FeatureId, Shape, ShapeType, SharedShape, TypedShape};

use crate::geometry::{Bounds, Pose};
use crate::{ColliderIndex, CookedDef, LayerMask};

#[derive(Clone)]
pub(in crate::rigid) struct StaticCollider {
    pub(super) shape: SharedShape,
    pub(super) pose: Pose,
    pub(super) margin: f32,
    /// The layers that it collides with.
    pub(super) meets: LayerMask,
    /// Its material and its zone, which are all that a body can feel of it.
    pub(super) finish: (usize, Option<usize>),
}

impl StaticCollider {
    pub(crate) fn new(cooked: &CookedDef, index: ColliderIndex) -> Self {
        let def = &cooked.def.colliders[index.0];
        Self {
            shape: cooked.shape(index).clone(),
            pose: cooked.locals[index.0],
            margin: def.margin,
            meets: cooked.def.layers[usize::from(def.layer)].1,
            finish: (def.material, def.zone),
        }
    }

    /// The shape as parry knows it.
    pub(crate) fn plain(&self) -> &SharedShape {
        &self.shape
    }

    /// Tries each piece that may reach into a box in the collider's axes, until one gives a result.
    pub(super) fn find_piece<T>(
        &self,
        bounds: Bounds,
        mut visit: impl FnMut(&dyn Shape) -> Option<T>,
    ) -> Option<T> {
        match self.shape.as_trimesh() {
            Some(mesh) => {
                mesh.bvh().intersect_aabb(&bounds.into()).find_map(|index| visit(&mesh.triangle(index)))
            }
            None => visit(&*self.shape),
        }
    }

    pub(super) fn for_each_piece(&self, bounds: Bounds, mut visit: impl FnMut(&dyn Shape)) {
        self.find_piece(bounds, |piece| {
            visit(piece);
            None::<()>
        });
    }
}

impl Shape for StaticCollider {
    fn compute_local_aabb(&self) -> Aabb {
        self.shape.compute_local_aabb()
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        self.shape.compute_aabb(pose)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.shape.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, _: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.shape.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.shape.ccd_angular_thickness()
    }
}

impl RayCast for StaticCollider {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, reach: f32, solid: bool) -> Option<RayIntersection> {
        self.shape.cast_local_ray_and_get_normal(ray, reach, solid)
    }
}

impl PointQuery for StaticCollider {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.shape.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.shape.project_local_point_and_get_feature(point)
    }
}
