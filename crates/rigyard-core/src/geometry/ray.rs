use glam::{Affine3A, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    /// Distances along the ray are in lengths of this vector.
    pub direction: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub distance: f32,
    /// Faces the ray, whichever side was hit.
    pub normal: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in another space. Distances along it keep their meaning.
    pub fn transformed(&self, by: &Affine3A) -> Self {
        Self { origin: by.transform_point3(self.origin), direction: by.transform_vector3(self.direction) }
    }

    /// Where the ray meets a plane, if it does so ahead of its origin.
    pub fn meet_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then(|| self.at(distance))
    }

    /// How far along a line, with a unit `axis`, the ray passes closest. `None` when they are parallel.
    pub fn closest_along(&self, point: Vec3, axis: Vec3) -> Option<f32> {
        let across = self.direction.cross(axis).cross(self.direction);
        let slope = axis.dot(across);
        (slope > 1e-4 * self.direction.length_squared()).then(|| (self.origin - point).dot(across) / slope)
    }
}

impl From<Ray> for parry3d::query::Ray {
    fn from(ray: Ray) -> Self {
        Self::new(ray.origin, ray.direction)
    }
}
