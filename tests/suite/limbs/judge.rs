//! Where a limb's links are and how near they come to things, by plain forward kinematics and parry's
//! queries. Of the solver it takes nothing but each bone's rotation. The benchmark shares it.

use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use parry3d::query::details::closest_points_segment_segment;
use parry3d::query::{ClosestPoints, PointQuery, Ray, RayCast};
use parry3d::shape::{Segment, Shape, Triangle};
use rigyard::geometry::{Bounds, MeshData, Pose, Solid};
use rigyard::parts::{Material, ObjectId};
use rigyard::physics::ik::{Chain, LinkDef};
use rigyard::physics::{ColliderDef, CollisionWorld, CookedDef, Mount, ShapeCache, WorldDef};
use xxhash_rust::xxh3::xxh3_64;

/// The most that a link may be inside anything, in metres.
pub const MAX_DEPTH: f32 = 0.001;
/// Between two ticks, a pose is judged for each this many metres that a joint travels.
const SPACING: f32 = 0.005;

/// Seeded numbers.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = xxh3_64(&self.0.to_le_bytes());
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn direction(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)));
            if (0.1..1.0).contains(&point.length()) {
                return point.normalize();
            }
        }
    }
}

#[derive(Clone)]
pub struct Arm {
    pub links: Vec<LinkDef>,
    pub tip: Vec3,
}

impl Arm {
    pub fn chain(&self) -> Chain {
        Chain::new(&self.links, self.tip).expect("the arm is a valid chain")
    }

    /// Each joint, and then the tip.
    pub fn points(&self, base: &Pose, rotations: &[Quat]) -> Vec<Vec3> {
        let (mut bone, mut points) = (*base, Vec::with_capacity(rotations.len() + 1));
        for (link, &rotation) in self.links.iter().zip(rotations) {
            bone *= Pose::from_parts(link.offset, rotation);
            points.push(bone.translation);
        }
        points.push(bone.transform_point(self.tip));
        points
    }

    /// The least gap from any link to the world or to a link that is not its neighbour, up to `range`.
    pub fn gap(&self, world: &CollisionWorld, points: &[Vec3], range: f32) -> f32 {
        let mut least = range;
        for (index, (link, ends)) in self.links.iter().zip(points.windows(2)).enumerate() {
            let axis = Segment::new(ends[0], ends[1]);
            least = least.min(distance_to_world(world, &axis, link.radius + least.max(0.0)) - link.radius);
            for (other, ends) in self.links[..index.saturating_sub(1)].iter().zip(points.windows(2)) {
                least =
                    least.min(between(&axis, &Segment::new(ends[0], ends[1])) - link.radius - other.radius);
            }
        }
        least
    }

    /// The least gap on the way from one tick's pose to the next, with each bone turning evenly.
    pub fn gap_between(
        &self,
        world: &CollisionWorld,
        base: &Pose,
        from: &[Quat],
        to: &[Quat],
        range: f32,
    ) -> f32 {
        let at = |share: f32| self.points(base, &blend(from, to, share));
        let parts = (farthest(&at(0.0), &at(1.0)) / SPACING).ceil().max(2.0) as usize;
        (1..=parts).fold(range, |least, part| self.gap(world, &at(part as f32 / parts as f32), least))
    }
}

pub fn blend(from: &[Quat], to: &[Quat], share: f32) -> Vec<Quat> {
    from.iter().zip(to).map(|(from, to)| from.slerp(*to, share).normalize()).collect()
}

pub fn farthest(from: &[Vec3], to: &[Vec3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| from.distance(*to)).fold(0.0, f32::max)
}

pub fn between(a: &Segment, b: &Segment) -> f32 {
    match closest_points_segment_segment(&Pose::IDENTITY, a, b, f32::MAX) {
        ClosestPoints::WithinMargin(a, b) => a.distance(b),
        _ => 0.0,
    }
}

/// Zero if the axis is in or through something, and `range` if nothing is that near.
pub fn distance_to_world(world: &CollisionWorld, axis: &Segment, range: f32) -> f32 {
    let mut least = range;
    for collider in world.near(Bounds::of([axis.a, axis.b]).grown(range)) {
        let placed = world.placed(collider);
        let axis = axis.transformed(&placed.pose.inverse());
        let distance = match placed.shape.as_trimesh() {
            Some(mesh) => {
                let near = Bounds::of([axis.a, axis.b]).grown(range + placed.margin).into();
                let triangles = mesh.bvh().intersect_aabb(&near).map(|index| mesh.triangle(index));
                triangles.map(|triangle| to_triangle(&axis, &triangle)).fold(f32::MAX, f32::min)
            }
            None => to_convex(&axis, placed.shape),
        };
        least = least.min(distance - placed.margin);
    }
    least
}

/// The distance is convex along the axis, so its least is where the way out stops pointing backward.
/// parry's GJK can stop millimetres short, so only its closed forms are used.
fn to_convex(axis: &Segment, shape: &dyn Shape) -> f32 {
    if let Some(hull) = shape.as_convex_polyhedron() {
        let (points, faces) = hull.to_trimesh();
        let to_face =
            |face: &[u32; 3]| to_triangle(axis, &Triangle::from(face.map(|it| points[it as usize])));
        let is_inside = hull.contains_local_point(axis.a);
        return if is_inside { 0.0 } else { faces.iter().map(to_face).fold(f32::MAX, f32::min) };
    }
    let (mut low, mut high, mut least) = (axis.a, axis.b, f32::MAX);
    for _ in 0..16 {
        let middle = low.midpoint(high);
        let away = middle - shape.project_local_point(middle, true).point;
        least = least.min(away.length());
        *(if away.dot(axis.b - axis.a) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    least
}

/// From parry's closed forms, since its GJK is rough on the long thin triangles of real levels.
fn to_triangle(axis: &Segment, triangle: &Triangle) -> f32 {
    if triangle.intersects_local_ray(&Ray::new(axis.a, axis.b - axis.a), 1.0) {
        return 0.0;
    }
    let ends = [axis.a, axis.b].map(|end| triangle.distance_to_local_point(end, false));
    triangle.edges().iter().map(|edge| between(axis, edge)).chain(ends).fold(f32::MAX, f32::min)
}

/// A world of things that never move.
pub fn world_of(solids: impl IntoIterator<Item = (Solid, Pose)>) -> CollisionWorld {
    let collider = |(index, (solid, pose))| ColliderDef {
        object: ObjectId(index as u64),
        nth: 0,
        mount: Mount { body: None, pose },
        solid,
        margin: 0.0,
        trigger: false,
        material: 0,
        layer: 0,
        zone: None,
    };
    let colliders = solids.into_iter().enumerate().map(collider).collect();
    let def = WorldDef { colliders, materials: vec![Material::default()], ..WorldDef::default() };
    CollisionWorld::at_start(Arc::new(CookedDef::new(Arc::new(def), &mut ShapeCache::default())))
}

/// A rectangle of no thickness that faces X.
pub fn sheet(half_height: f32, half_width: f32) -> Solid {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let positions = corners.map(|(y, z)| Vec3::new(0.0, y * half_height, z * half_width));
    let mesh = MeshData::bare(positions.into(), vec![[0, 1, 2], [0, 2, 3]]);
    Solid::Triangles { mesh: Arc::new(mesh.into()), stretch: Mat3::IDENTITY }
}
