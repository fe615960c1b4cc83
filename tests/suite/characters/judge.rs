//! What must hold after every tick, by parry's queries and none of the mover's.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::query::details::{closest_points_segment_segment, intersection_test_support_map_support_map};
use parry3d::query::{ClosestPoints, PointQuery, Ray, RayCast};
use parry3d::shape::{Capsule, Segment, Shape, SupportMap, Triangle};
use rigyard::geometry::{Pose, Solid};
use rigyard::physics::World;

/// The most that a character may be inside anything, in metres.
const MAX_DEPTH: f32 = 0.001;

pub fn check(world: &World) {
    let (frame, def, colliders) = (world.frame(), &world.cooked().def, world.collision().clone());
    for &(body, state) in frame.characters.iter().filter(|(body, _)| frame.bodies[body.0].in_world()) {
        assert!(state.feet.is_finite() && state.velocity.is_finite() && state.actual_speed.is_finite());
        let character = def.character(body).unwrap();
        let shrunk = match character.settings.shape.solid() {
            Solid::Capsule { radius, half_segment } => {
                Shrunk::Capsule(Capsule::new_y(half_segment, radius - MAX_DEPTH))
            }
            solid => Shrunk::Ellipsoid(solid.bounds().max - MAX_DEPTH),
        };
        let centre = state.feet + character.settings.centre().as_dvec3();
        for other in colliders.near(colliders.bounds(character.collider)) {
            let (other_def, pose) = (&def.colliders[other.0], colliders.pose(other));
            let meets = def.layers_meet(colliders.layer(character.collider), colliders.layer(other));

            if other == character.collider || other_def.trigger || !meets {
                continue;
            }
            let offset = (pose.translation.as_dvec3() - centre).as_vec3();
            let relative =
                Pose::from_rotation(state.pose().rotation).inv_mul(&Pose::from_parts(offset, pose.rotation));
            let inside = shrunk.overlaps(&**world.cooked().shape(other), &relative);
            assert!(!inside, "at tick {}, the character at {} is inside {other:?}", frame.tick, state.feet);
        }
    }
}

/// A character's shape, less the depth that it is allowed.
enum Shrunk {
    Capsule(Capsule),
    Ellipsoid(Vec3),
}

impl SupportMap for Shrunk {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        match self {
            Self::Capsule(capsule) => capsule.local_support_point(direction),
            Self::Ellipsoid(radii) => radii * (radii * direction).normalize_or_zero(),
        }
    }
}

impl Shrunk {
    fn overlaps(&self, shape: &dyn Shape, pose: &Pose) -> bool {
        if let Some(mesh) = shape.as_trimesh() {
            let half = Vec3::from(Vec3::AXES.map(|axis| self.local_support_point(axis).dot(axis)));
            let near = Aabb::from_half_extents(Vec3::ZERO, half).transform_by(&pose.inverse());
            return mesh
                .bvh()
                .intersect_aabb(&near)
                .any(|index| self.meets(&mesh.triangle(index).transformed(pose)));
        }
        // Now and then parry's GJK finds an overlap across a gap of centimetres. A real one is still
        // there when the shape is moved by a hair.
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].into_iter().all(|nudge| {
            let pose = pose.append_translation(nudge * MAX_DEPTH * 0.1);
            intersection_test_support_map_support_map(&pose, self, shape.as_support_map().unwrap())
        })
    }

    /// By parry's closed forms.
    fn meets(&self, triangle: &Triangle) -> bool {
        match *self {
            Self::Ellipsoid(radii) => {
                triangle.scaled(radii.recip()).distance_to_local_point(Vec3::ZERO, true) < 1.0
            }
            Self::Capsule(Capsule { segment: axis, radius }) => {
                let near =
                    |edge: &Segment| closest_points_segment_segment(&Pose::IDENTITY, &axis, edge, radius);
                triangle.edges().iter().any(|edge| near(edge) != ClosestPoints::Disjoint)
                    || [axis.a, axis.b]
                        .iter()
                        .any(|&end| triangle.distance_to_local_point(end, true) < radius)
                    || triangle.intersects_local_ray(&Ray::new(axis.a, axis.b - axis.a), 1.0)
            }
        }
    }
}

#[test]
fn the_judge_sees_two_millimetres_of_overlap_and_lets_a_touch_pass() {
    let slab = Solid::Box { half: Vec3::new(1.0, 5.0, 5.0) };
    let mesh =
        Solid::Triangles { mesh: std::sync::Arc::new(slab.surface().into()), stretch: glam::Mat3::IDENTITY };
    let radius = 0.3 - MAX_DEPTH;
    for shrunk in
        [Shrunk::Capsule(Capsule::new_y(0.6, radius)), Shrunk::Ellipsoid(Vec3::new(radius, 0.9, radius))]
    {
        for shape in [&slab, &mesh].map(|solid| solid.shape().unwrap()) {
            let overlaps =
                |depth: f32| shrunk.overlaps(&*shape, &Pose::from_translation(Vec3::X * (1.3 - depth)));
            assert!(overlaps(0.002) && !overlaps(0.0));
        }
    }
}
