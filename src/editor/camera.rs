//! Where the viewport looks from, and how its points relate to the world's.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{EulerRot, Mat4, Quat, Vec2, Vec3, vec2};

use crate::geometry::{Bounds, Ray};

/// The tangent of half the vertical field of view, which is 40°.
const HALF_FOV_TANGENT: f32 = 0.364;
/// In metres.
const DISTANCE_RANGE: (f32, f32) = (0.01, 1e6);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// What it orbits.
    pub pivot: Vec3,
    pub distance: f32,
    /// In radians about Y. At zero it looks toward -Z.
    pub yaw: f32,
    /// In radians. Below zero it looks down.
    pub pitch: f32,
    pub orthographic: bool,
    /// It is orthographic only for a plan, until it is next turned.
    pub is_flattened: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            pivot: Vec3::Y * 0.5,
            distance: 10.0,
            yaw: 0.45,
            pitch: -0.52,
            orthographic: false,
            is_flattened: false,
        }
    }
}

impl Camera {
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }

    pub fn eye(&self) -> Vec3 {
        self.pivot - self.forward() * self.distance
    }

    pub(crate) fn orbited(self, radians: Vec2) -> Self {
        let pitch = (self.pitch - radians.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        let rest = if radians == Vec2::ZERO { self } else { self.unflattened() };
        Self { yaw: (self.yaw - radians.x) % (2.0 * PI), pitch, ..rest }
    }

    /// Turns on the spot.
    pub(crate) fn turned(self, radians: Vec2) -> Self {
        let orbited = self.orbited(radians);
        orbited.moved(self.eye() - orbited.eye())
    }

    pub(crate) fn moved(self, by: Vec3) -> Self {
        Self { pivot: self.pivot + by, ..self }
    }

    /// Closes in on a point, which stays where it is in the picture. The pivot takes on its depth, so
    /// that the zoom neither stalls short of a wall nor shoots through it.
    pub(crate) fn zoomed(self, toward: Vec3, factor: f32) -> Self {
        let depth = if self.orthographic { self.distance } else { (toward - self.eye()).dot(self.forward()) };
        let depth = depth.max(DISTANCE_RANGE.0);
        let distance = (depth * factor).clamp(DISTANCE_RANGE.0, DISTANCE_RANGE.1);
        let pivot = self.eye() + self.forward() * depth;
        Self { pivot: toward + (pivot - toward) * (distance / depth), distance, ..self }
    }

    /// Looks at the origin's side from along a world axis.
    pub(crate) fn looking_from(self, axis: Vec3) -> Self {
        let yaw = if axis.y == 0.0 { axis.x.atan2(axis.z) } else { 0.0 };
        let (own, is_plan) = (self.unflattened(), axis.y > 0.0);
        let (orthographic, is_flattened) = (own.orthographic || is_plan, is_plan && !own.orthographic);
        Self { yaw, pitch: -axis.y * FRAC_PI_2, orthographic, is_flattened, ..own }
    }

    fn unflattened(self) -> Self {
        Self { orthographic: self.orthographic && !self.is_flattened, is_flattened: false, ..self }
    }

    /// Whether it looks straight down.
    pub fn shows_plan(&self) -> bool {
        self.pitch <= -FRAC_PI_2 + 1e-3
    }

    /// Backs off until all the boxes are in a picture of this width over height.
    pub(crate) fn framing(self, boxes: &[Bounds], aspect: f32) -> Self {
        let bounds: Bounds = boxes.iter().copied().collect();
        let Some(bounds) = bounds.non_empty().filter(|bounds| bounds.size().is_finite()) else { return self };
        let tangents = vec2(aspect, 1.0) * HALF_FOV_TANGENT * 0.92;
        // Each side of the view is pushed in until it touches a corner, and the eye is where they meet.
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        let corners = boxes.iter().filter_map(|it| it.non_empty()).flat_map(Bounds::corners);
        for seen in corners.map(|corner| self.rotation().inverse() * (corner - bounds.centre())) {
            let spread = if self.orthographic { Vec2::ZERO } else { tangents * seen.z };
            (low, high) = (low.min(seen.truncate() - spread), high.max(seen.truncate() + spread));
        }
        let distances = (high - low) * 0.5 / tangents;
        let distance = distances.max_element();
        // Where there is room to spare, the pivot stays nearer the middle.
        let (middle, spare) = ((high + low) * 0.5, (distance - distances) * tangents * 0.5);
        let shift = middle - middle.clamp(-spare, spare);
        Self {
            pivot: bounds.centre() + self.rotation() * shift.extend(0.0),
            distance: distance.clamp(DISTANCE_RANGE.0, DISTANCE_RANGE.1),
            ..self
        }
    }
}

/// A camera with the size of its picture. Points in the picture run from its top left.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub(crate) camera: Camera,
    pub size: Vec2,
    /// How far from the pivot anything can be, in metres.
    reach: f32,
}

impl Lens {
    pub(crate) fn new(camera: Camera, size: Vec2, contents: Bounds) -> Self {
        let farthest = |it: Bounds| it.centre().distance(camera.pivot) + it.size().length();
        let reach = contents.non_empty().map_or(0.0, farthest).max(camera.distance * 12.0).min(1e9);
        Self { camera, size: size.max(Vec2::ONE), reach }
    }

    fn half_extent(&self) -> Vec2 {
        vec2(self.size.x / self.size.y, 1.0) * HALF_FOV_TANGENT
    }

    fn near(&self) -> f32 {
        if self.camera.orthographic {
            -self.reach
        } else {
            (self.camera.distance * 0.02).min(self.reach * 0.002)
        }
    }

    pub(crate) fn clip_from_view(&self) -> Mat4 {
        let (half, near, far) = (self.half_extent(), self.near(), self.camera.distance + self.reach);
        let (scale, depth, last) = match self.camera.orthographic {
            true => (1.0 / (half * self.camera.distance), [-2.0, -(far + near)], [0.0, 1.0]),
            false => (1.0 / half, [-(far + near), -2.0 * far * near], [-1.0, 0.0]),
        };
        Mat4::from_cols_array_2d(&[
            [scale.x, 0.0, 0.0, 0.0],
            [0.0, scale.y, 0.0, 0.0],
            [0.0, 0.0, depth[0] / (far - near), last[0]],
            [0.0, 0.0, depth[1] / (far - near), last[1]],
        ])
    }

    /// The ray through a point of the picture, with a unit direction.
    pub fn ray(&self, at: Vec2) -> Ray {
        let Camera { distance, orthographic, .. } = self.camera;
        let across = (at / self.size * 2.0 - 1.0) * vec2(1.0, -1.0) * self.half_extent();
        let (origin, direction) = match orthographic {
            true => ((across * distance).extend(-self.near()), Vec3::NEG_Z),
            false => (Vec3::ZERO, across.extend(-1.0).normalize()),
        };
        let rotation = self.camera.rotation();
        Ray { origin: self.camera.eye() + rotation * origin, direction: rotation * direction }
    }

    /// Where a point is in the picture, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.camera.rotation().inverse() * (point - self.camera.eye());
        let across = seen.truncate() / self.metres_per_point(point);
        (-seen.z > self.near()).then(|| self.size * 0.5 + across * vec2(1.0, -1.0))
    }

    /// How much of the world one point of the picture covers, at a place.
    pub fn metres_per_point(&self, at: Vec3) -> f32 {
        let Camera { distance, orthographic, .. } = self.camera;
        let depth = if orthographic { distance } else { (at - self.camera.eye()).dot(self.camera.forward()) };
        depth.abs() * 2.0 * HALF_FOV_TANGENT / self.size.y
    }
}
