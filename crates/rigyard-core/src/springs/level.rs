//! The solid things round a spring, as planes that part each link from them.

use glam::{DVec3, Vec3};
use parry3d::shape::{Shape, Triangle};

use super::contact::{Contact, Segment};
use crate::collision::gjk::{self, Vertex};
use crate::geometry::distance::closest_on_segment;
use crate::geometry::{Bounds, Pose, SimdVec3};
use crate::{ColliderIndex, CollisionWorld, SpringDef};

/// A link of no thickness still keeps this many metres from a surface, so that its side stays known.
const LEAST_CLEARANCE: f32 = 5e-4;
/// A closest point within this share of either end of a link is that end's.
const END: f32 = 0.02;

/// A convex collider, or one triangle of a mesh.
#[derive(Clone, Copy)]
struct Piece {
    collider: ColliderIndex,
    triangle: Option<u32>,
    /// As the tick begins and as it ends.
    poses: [Pose; 2],
    /// Over the whole tick.
    bounds: Bounds,
    is_own: bool,
}

#[derive(Default)]
pub(super) struct Surroundings {
    near: Vec<ColliderIndex>,
    pieces: Vec<Piece>,
    /// The triggers of zones, in an order that does not depend on rows.
    pub zones: Vec<ColliderIndex>,
}

/// Keeps one point of a link on one side of a plane.
#[derive(Clone, Copy)]
pub(super) struct Wall {
    pub link: usize,
    along: f32,
    normal: SimdVec3,
    offset: f32,
    pub is_still: bool,
}

impl Wall {
    pub(super) fn contact(&self, [pivot, tail]: Segment) -> Contact {
        let depth = self.offset - pivot.lerp(tail, self.along).dot(self.normal);
        Contact { along: self.along, across: 0.0, normal: self.normal, depth }
    }
}

/// A link that asks for its walls.
pub(super) struct Seeker {
    pub link: usize,
    /// Where it was when it was last clear.
    pub before: Segment,
    /// Where it may get to in this substep.
    pub bounds: Bounds,
    pub radius: f32,
    pub is_whole: bool,
}

impl Surroundings {
    /// `bounds` and all that is found are from `origin`.
    pub(super) fn gather(
        &mut self,
        spring: &SpringDef,
        world: &CollisionWorld,
        origin: Vec3,
        bounds: Bounds,
    ) {
        let (def, Self { near, pieces, zones }) = (&world.cooked().def, self);
        let carrier = def.rigs.bones[spring.bones[0].0].carrier;
        let layers = world.meets(carrier.and_then(|it| world.bodies()[it.0].layer).unwrap_or(spring.layer));
        let shifted = |bounds: Bounds, by: Vec3| Bounds { min: bounds.min + by, max: bounds.max + by };
        let is_own = |it: ColliderIndex| spring.own.binary_search(&it).is_ok();
        near.clear();
        pieces.clear();
        zones.clear();
        let mut consider = |it: ColliderIndex| {
            let is_wanted = match def.colliders[it.0].trigger {
                true => def.colliders[it.0].zone.is_some(),
                false if is_own(it) => spring.solids.contains(&it),
                false => spring.net.chains[0].level,
            };
            if is_wanted && layers.has(world.layer(it)) {
                near.push(it);
            }
        };
        world.visit_fixed_near(shifted(bounds, origin), &mut consider);
        world.visit_moving_candidates(shifted(bounds, origin), layers, &mut consider);
        near.sort_unstable_by_key(|&it| def.collider_rank(it));
        for &collider in near.iter() {
            if def.colliders[collider.0].trigger {
                zones.push(collider);
                continue;
            }
            let placed = world.placed(collider);
            let local = world.cooked().locals[collider.0];
            let start = world.body_of(collider).map_or(placed.pose, |body| *world.start(body) * local);
            let poses = [start, placed.pose].map(|pose| pose.append_translation(-origin));
            let mut add = |triangle, shape: &dyn Shape| {
                let [from, to] = poses.map(|pose| Bounds::from(shape.compute_aabb(&pose)));
                let swept = from.union(to).grown(placed.margin);
                if swept.overlaps(bounds) {
                    pieces.push(Piece { collider, triangle, poses, bounds: swept, is_own: is_own(collider) });
                }
            };
            let Some(mesh) = placed.shape.as_trimesh() else {
                add(None, placed.shape);
                continue;
            };
            let within = |pose: Pose| bounds.transformed(&crate::geometry::affine(&pose.inverse()));
            let within = within(poses[0]).union(within(poses[1])).grown(placed.margin);
            for index in mesh.bvh().leaves(|node| within.overlaps(node.aabb().into())) {
                add(Some(index), &mesh.triangle(index));
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Adds a link's walls for the substep between two shares of the tick. They are found from where the link
    /// was, so it cannot tunnel at any speed.
    pub(super) fn walls(
        &self,
        world: &CollisionWorld,
        seeker: &Seeker,
        shares: [f32; 2],
        walls: &mut Vec<Wall>,
    ) {
        for piece in self.pieces.iter().filter(|piece| piece.bounds.overlaps(seeker.bounds)) {
            let placed = world.placed(piece.collider);
            let triangle: Option<Triangle> =
                piece.triangle.zip(placed.shape.as_trimesh()).map(|(index, mesh)| mesh.triangle(index));
            let shape = triangle.as_ref().map_or(placed.shape, |triangle| triangle);
            let [start, end] = piece.poses;
            let [from, to] = shares.map(|share| if start == end { end } else { start.lerp(&end, share) });
            let link = seeker.before.map(|point| from.inverse_transform_point(point.into()));
            let clearance = seeker.radius.max(LEAST_CLEARANCE) + placed.margin;
            let mut add = |along: f32, point: Vec3, normal: Vec3| {
                let normal = to.rotation * normal;
                let offset = (to * point).dot(normal) + clearance;
                walls.push(Wall {
                    link: seeker.link,
                    along,
                    normal: normal.into(),
                    offset,
                    is_still: start == end,
                });
            };
            match closest(shape, [link[1]; 2]) {
                Some((_, point, normal)) => add(1.0, point, normal),
                // Hair may be modelled inside a box that stands for the head.
                None if piece.is_own || triangle.is_some() => continue,
                None => {
                    let surface = shape.project_local_point(link[1], false).point;
                    (surface - link[1]).try_normalize().inspect(|&normal| add(1.0, surface, normal));
                    continue;
                }
            }
            let inner = seeker.is_whole.then(|| closest(shape, link)).flatten();
            if let Some((along, point, normal)) = inner.filter(|it| (END..1.0 - END).contains(&it.0)) {
                add(along, point, normal);
            }
        }
    }
}

/// How far along a segment it is closest to a shape, the shape's point, and the way out. `None` if they overlap.
fn closest(shape: &dyn Shape, [a, b]: [Vec3; 2]) -> Option<(f32, Vec3, Vec3)> {
    let map = shape.as_support_map()?;
    let found = gjk::nearest(-a.as_dvec3().normalize_or(DVec3::Y), |direction| {
        let direction = direction.as_vec3();
        let own = if direction.dot(b - a) > 0.0 { b } else { a };
        let on_obstacle = map.local_support_point(-direction).as_dvec3();
        Vertex { difference: own.as_dvec3() - on_obstacle, on_obstacle }
    })?;
    let on_link = (found.on_obstacle + found.difference).as_vec3();
    let along = closest_on_segment(on_link.into(), [a.into(), b.into()]);
    Some((along, found.on_obstacle.as_vec3(), found.difference.try_normalize()?.as_vec3()))
}
