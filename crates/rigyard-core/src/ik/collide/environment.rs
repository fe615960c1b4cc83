//! The obstacles within a limb's reach for one tick, in limb space: the limb's mid phase and ray cast.

use std::ops::ControlFlow;

use glam::{Mat3A, Quat, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::BvhNode;
use parry3d::shape::{SharedShape, TriMesh};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::contact::LinkContact;
use super::load::Load;
use super::margins::Margins;
use super::moving_link::MovingLink;
use super::separation::{self, LinkAxis, Separation};
use crate::collision::CollisionWorld;
use crate::def::ColliderIndex;
use crate::def::chain::{Chain, PerLink};
use crate::geometry::{Bounds, Pose, SimdVec3, Solid};
use crate::ik::input::{CarriedCapsule, Obstacles};
use crate::ik::report::{Blocker, LinkCapsule};
use crate::ik::scratch::{Pool, PooledVec};
use crate::ik::work::{WorkCounter, WorkKind};

/// Contacts are generated this fraction of the reach beyond the clearance. Too low and a step hits an
/// obstacle that it had no constraint for; too high and each step measures much of the level.
const CONTACT_RANGE: f32 = 0.06;
/// A ray has hit when it is within this fraction of the reach from a surface.
const HIT_TOLERANCE: f32 = 1e-5;
/// Conservative advancement reaches a flat face in one advance, and a curved one in a few.
const MAX_ADVANCES: usize = 24;

thread_local! {
    static OBSTACLES: Pool<Obstacle> = const { Pool::new(1, 256) };
    static MOVING_LINKS: Pool<MovingLink> = const { Pool::new(1, 256) };
}

enum ObstacleGeometry {
    Box(SimdVec3),
    /// A capsule's axis. Its radius is in the margin.
    Segment(LinkAxis),
    Cylinder {
        radius: f32,
        half_height: f32,
        shape: SharedShape,
    },
    Convex(SharedShape),
    Mesh(SharedShape),
}

#[derive(Clone, Copy, PartialEq)]
enum ObstacleKind {
    /// It is at rest in the world.
    Still,
    Moving,
    /// It is part of the limb's own body, and the links from this one on keep out of it.
    Own {
        clear_from: usize,
    },
}

struct Obstacle {
    blocker: Blocker,
    kind: ObstacleKind,
    geometry: ObstacleGeometry,
    margin: f32,
    /// In the obstacle's local space, without the margin.
    bounds: [SimdVec3; 2],
    /// The obstacle's pose in limb space, at the start of the tick and at its end.
    poses: [Pose; 2],
    limb_from_local: Mat3A,
    local_from_limb: Mat3A,
    /// The limb's root joint, in the obstacle's local space.
    root: SimdVec3,
}

impl Obstacle {
    fn new(
        blocker: Blocker,
        geometry: ObstacleGeometry,
        margin: f32,
        bounds: Bounds,
        poses: [Pose; 2],
    ) -> Self {
        let mut obstacle = Self {
            blocker,
            kind: ObstacleKind::Moving,
            geometry,
            margin,
            bounds: [bounds.min.into(), bounds.max.into()],
            poses,
            limb_from_local: Mat3A::IDENTITY,
            local_from_limb: Mat3A::IDENTITY,
            root: SimdVec3::ZERO,
        };
        obstacle.set_pose(&poses[1]);
        obstacle
    }

    fn of(world: &CollisionWorld, collider: ColliderIndex, poses: [Pose; 2]) -> Self {
        let (def, shape) = (&world.cooked().def.colliders[collider.0], world.cooked().shape(collider));
        let (geometry, radius) = match def.solid {
            Solid::Box { half } => (ObstacleGeometry::Box(half.into()), 0.0),
            Solid::Capsule { radius, half_segment } => (
                ObstacleGeometry::Segment([SimdVec3::NEG_Y, SimdVec3::Y].map(|up| up * half_segment)),
                radius,
            ),
            Solid::Cylinder { radius, half_height } => {
                (ObstacleGeometry::Cylinder { radius, half_height, shape: shape.clone() }, 0.0)
            }
            _ if shape.as_trimesh().is_some() => (ObstacleGeometry::Mesh(shape.clone()), 0.0),
            _ => (ObstacleGeometry::Convex(shape.clone()), 0.0),
        };
        let bounds = Bounds::from(shape.compute_local_aabb()).grown(-radius);
        Self::new(Blocker::Collider(collider), geometry, def.margin + radius, bounds, poses)
    }

    fn of_capsule(blocker: Blocker, capsule: &LinkCapsule, world_from_limb: &Pose) -> Self {
        let ends = capsule.ends.map(|end| world_from_limb.inverse_transform_point(end));
        let geometry = ObstacleGeometry::Segment(ends.map(SimdVec3::from));
        Self::new(blocker, geometry, capsule.radius, Bounds::of(ends), [Pose::IDENTITY; 2])
    }

    fn is_own(&self) -> bool {
        matches!(self.kind, ObstacleKind::Own { .. })
    }

    fn mesh(&self) -> Option<&TriMesh> {
        if let ObstacleGeometry::Mesh(shape) = &self.geometry { shape.as_trimesh() } else { None }
    }

    fn set_pose(&mut self, pose: &Pose) {
        self.limb_from_local = Mat3A::from_quat(pose.rotation);
        self.local_from_limb = self.limb_from_local.transpose();
        self.root = self.local_from_limb * -SimdVec3::from(pose.translation);
    }

    #[inline]
    fn local(&self, point: SimdVec3) -> SimdVec3 {
        self.local_from_limb * point + self.root
    }
}

/// One convex part of an obstacle.
pub(super) struct ConvexPiece<'a> {
    obstacle: &'a Obstacle,
    /// The corners and the normal in limb space, if the piece is a triangle of a mesh.
    triangle: ([SimdVec3; 3], SimdVec3),
    work: &'a WorkCounter,
}

impl ConvexPiece<'_> {
    pub(crate) fn blocker(&self) -> Blocker {
        self.obstacle.blocker
    }

    pub(super) fn is_own(&self) -> bool {
        self.obstacle.is_own()
    }

    /// Whether `gap`, measured to this piece, shows that the link's axis passes through a mesh.
    pub(super) fn is_pierced(&self, gap: &Separation) -> bool {
        matches!(self.obstacle.geometry, ObstacleGeometry::Mesh(_)) && gap.distance < -self.obstacle.margin
    }

    /// The axis's separation from the piece's surface, margin included.
    pub(crate) fn separation(&self, axis: LinkAxis) -> Separation {
        let obstacle = self.obstacle;
        let local = || axis.map(|end| obstacle.local(end));
        let in_limb = |gap: Separation| Separation { normal: obstacle.limb_from_local * gap.normal, ..gap };
        let by_gjk = |shape: &SharedShape| {
            self.work.add(WorkKind::Gjk, 1);
            separation::to_convex(local(), &**shape)
        };
        self.work.add(WorkKind::Distance, 1);
        let gap = match obstacle.geometry {
            ObstacleGeometry::Mesh(_) => separation::to_triangle(axis, self.triangle.0, self.triangle.1),
            ObstacleGeometry::Box(half) => in_limb(separation::to_box(local(), half)),
            ObstacleGeometry::Segment(other) => in_limb(separation::to_segment(local(), other)),
            ObstacleGeometry::Cylinder { radius, half_height, ref shape } => in_limb(
                separation::to_cylinder(local(), radius, half_height).unwrap_or_else(|| by_gjk(shape)),
            ),
            ObstacleGeometry::Convex(ref shape) => in_limb(by_gjk(shape)),
        };
        Separation { distance: gap.distance - obstacle.margin, ..gap }
    }
}

pub(crate) struct Environment<'a> {
    pub chain: &'a Chain,
    pub(crate) margins: Margins,
    /// The greatest gap at which a contact is generated, in metres.
    pub(crate) contact_range: f32,
    pub work: WorkCounter,
    /// While this is off, the limb passes through itself and its own body.
    pub(crate) minds_own_body: bool,
    /// A hash of where the obstacles that are not its own body are in the world.
    pub(crate) world_hash: u64,
    pub(super) carried: &'a [CarriedCapsule],
    /// For each link, or empty if nothing is carried.
    pub(super) loads: PerLink<Load>,
    obstacles: PooledVec<Obstacle>,
    pub(super) moving_links: PooledVec<MovingLink>,
}

impl<'a> Environment<'a> {
    /// `frames` is the world-from-limb transform a tick ago and now. Obstacles up to `extra_range` metres
    /// beyond the reach are gathered too, for looking ahead.
    pub(crate) fn gather(
        chain: &'a Chain,
        sources: &Obstacles<'a>,
        frames: [Pose; 2],
        dt: f32,
        clearance: f32,
        extra_range: f32,
    ) -> Self {
        let (world, filter, contact_range) =
            (sources.world, &sources.filter, clearance + chain.reach * CONTACT_RANGE);
        let (body, loads) = (&sources.body, Load::of_each(chain, sources.body.carried));
        let thickest = chain.links.iter().map(|link| link.radius).fold(0.0, f32::max);
        let (mut extent, mut to_joint) = (chain.reach + thickest, 0.0);
        for (link, load) in chain.links.iter().zip(&loads) {
            extent = extent.max(to_joint + load.extent + load.girth);
            to_joint += link.length;
        }
        let region = Bounds::around(frames[1].translation, Vec3::splat(extent + contact_range + extra_range));
        let (mut obstacles, mut world_hash) = (PooledVec::new(&OBSTACLES), 0_u64);
        let mut add = |obstacle: Obstacle, kind: ObstacleKind, place: [Vec3; 2]| {
            let own = body.parts.iter().find(|part| part.blocker == obstacle.blocker);
            let kind = own.map_or(kind, |part| ObstacleKind::Own { clear_from: part.clear_from });
            if !matches!(kind, ObstacleKind::Own { .. }) {
                world_hash = world_hash.wrapping_add(xxh3_64_with_seed(bytemuck::cast_slice(&place), 0));
            }
            obstacles.push(Obstacle { kind, ..obstacle });
        };
        for collider in world.near(region) {
            if world.passes(filter, collider) && !sources.ignored.contains(&collider) {
                let (before, now) = (previous_pose(world, collider, dt), world.pose(collider));
                let obstacle =
                    Obstacle::of(world, collider, [frames[0].inv_mul(&before), frames[1].inv_mul(&now)]);
                let kind = if before == now { ObstacleKind::Still } else { ObstacleKind::Moving };
                add(obstacle, kind, [now.translation, now.rotation.xyz()]);
            }
        }
        let others =
            sources.limbs.iter().map(|it| (Blocker::Limb(it.limb), &it.capsule, ObstacleKind::Moving));
        let own = body.capsules.iter().map(|it| {
            (Blocker::OwnBody(it.bone), &it.capsule, ObstacleKind::Own { clear_from: it.clear_from })
        });
        for (blocker, capsule, kind) in others.chain(own) {
            if Bounds::of(capsule.ends).grown(capsule.radius).overlaps(region) {
                add(Obstacle::of_capsule(blocker, capsule, &frames[1]), kind, capsule.ends);
            }
        }
        let mut moving_links = PooledVec::new(&MOVING_LINKS);
        moving_links.extend(sources.limbs.iter().filter_map(|other| MovingLink::of(other, &frames[1])));
        let mut env = Self {
            chain,
            margins: Margins::new(chain, clearance),
            contact_range,
            work: WorkCounter::default(),
            minds_own_body: true,
            world_hash,
            carried: body.carried,
            loads,
            obstacles,
            moving_links,
        };
        env.work.add(WorkKind::Distance, env.obstacles.len());
        env.margins = env.root_margins(clearance);
        env
    }

    /// Margins that allow for the obstacles in or next to the root joint.
    fn root_margins(&self, clearance: f32) -> Margins {
        let mut margins = Margins::new(self.chain, clearance);
        let radius = self.girth(0);
        self.for_each_near(&[SimdVec3::ZERO], radius + margins.clearance(0) * 2.0, |piece| {
            margins.limit_root_gap(piece.blocker(), piece.separation([SimdVec3::ZERO; 2]).distance, radius);
        });
        margins
    }

    /// Whether a link has to keep out of a piece.
    #[inline]
    pub(super) fn minds(&self, link: usize, piece: &ConvexPiece) -> bool {
        !matches!(piece.obstacle.kind, ObstacleKind::Own { clear_from } if link < clear_from)
            && self.margins.possible_gap(link, piece.blocker()) > f32::NEG_INFINITY
    }

    fn minds_tip(&self, piece: &ConvexPiece) -> bool {
        !matches!(piece.obstacle.kind, ObstacleKind::Own { clear_from } if clear_from >= self.chain.links.len())
    }

    /// The radius of the thickest capsule that a link is or carries.
    pub(crate) fn girth(&self, link: usize) -> f32 {
        self.loads.get(link).map_or(self.chain.links[link].radius, |load| load.girth)
    }

    /// The last link's girth, and the radius of a sphere round all that it carries.
    pub(crate) fn tip_size(&self) -> [f32; 2] {
        let girth = self.girth(self.chain.links.len() - 1);
        [girth, self.loads.last().map_or(girth, |load| load.radius)]
    }

    pub(crate) fn has_own_body(&self) -> bool {
        !self.carried.is_empty() || self.obstacles.iter().any(Obstacle::is_own)
    }

    pub(crate) fn has_foreign_obstacles(&self) -> bool {
        !self.obstacles.iter().all(Obstacle::is_own)
    }

    pub(crate) fn has_still_obstacles(&self) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.kind == ObstacleKind::Still)
    }

    /// An obstacle that is within `radius` of a segment, if there is one.
    pub(crate) fn obstacle_along(&self, axis: LinkAxis, radius: f32, only_still: bool) -> Option<Blocker> {
        let search = self.visit_near(&axis, radius, |piece| {
            let counts = !only_still || piece.obstacle.kind == ObstacleKind::Still;
            let hits = counts && piece.separation(axis).distance < radius;
            if hits { ControlFlow::Break(piece.blocker()) } else { ControlFlow::Continue(()) }
        });
        search.break_value()
    }

    /// How far a contact's obstacle came toward the link during the tick, in metres.
    pub(crate) fn approach(&self, contact: &LinkContact) -> f32 {
        let obstacle = self.obstacles.iter().find(|obstacle| obstacle.blocker == contact.blocker);
        obstacle.filter(|it| it.poses[0] != it.poses[1]).map_or(0.0, |Obstacle { poses, .. }| {
            let before = poses[0].transform_point(poses[1].inverse_transform_point(contact.point.into()));
            contact.normal.dot(contact.point - SimdVec3::from(before))
        })
    }

    /// A hash that changes whenever an obstacle within reach moves relative to the limb's base.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.obstacles.iter().fold(0, |seed, obstacle| {
            let [low, high] = obstacle.bounds;
            let [x, y, _] = SimdVec3::columns(obstacle.local_from_limb);
            let numbers = [low, high, obstacle.root, x, y];
            xxh3_64_with_seed(bytemuck::cast_slice(&numbers.map(Vec3::from)), seed)
        })
    }

    /// The farthest that any of these points moved relative to an obstacle during the tick, in metres.
    pub(crate) fn max_obstacle_motion(&self, points: &[SimdVec3]) -> f32 {
        let moving = self.obstacles.iter().filter(|obstacle| obstacle.poses[0] != obstacle.poses[1]);
        let motions = moving.flat_map(|obstacle| {
            let change = obstacle.poses[0] * obstacle.poses[1].inverse();
            points.iter().map(move |&point| change.transform_point(point.into()).distance(point.into()))
        });
        motions.fold(0.0, f32::max)
    }

    /// Puts the obstacles where they were at a fraction of the tick.
    pub(crate) fn interpolate_obstacles(&mut self, fraction: f32) {
        for obstacle in self.obstacles.iter_mut() {
            let [before, now] = obstacle.poses;
            // Interpolate the inverse poses: the root's path in the obstacle's space is short, even if the
            // obstacle's origin is far away.
            let (from, to) = (before.inverse(), now.inverse());
            let between = Pose::from_parts(
                from.translation.lerp(to.translation, fraction),
                from.rotation.slerp(to.rotation, fraction),
            );
            obstacle.set_pose(&if fraction < 1.0 { between.inverse() } else { now });
        }
    }

    /// Visits each piece that may be within `range` of the points' convex hull, until `visit` breaks.
    #[inline]
    pub(super) fn visit_near<B>(
        &self,
        points: &[SimdVec3],
        range: f32,
        mut visit: impl FnMut(&ConvexPiece) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let work = &self.work;
        work.add(WorkKind::BoundsTest, self.obstacles.len() * points.len());
        for obstacle in self.obstacles.iter().filter(|it| self.minds_own_body || !it.is_own()) {
            let range = range + obstacle.margin;
            let (low, high) =
                points.iter().fold((SimdVec3::INFINITY, SimdVec3::NEG_INFINITY), |(low, high), &point| {
                    let point = obstacle.local(point);
                    (low.min(point), high.max(point))
                });
            let (low, high) = (low - range, high + range);
            if !(low.is_at_most(obstacle.bounds[1]) & obstacle.bounds[0].is_at_most(high)) {
                continue;
            }
            let Some(mesh) = obstacle.mesh() else {
                visit(&ConvexPiece { obstacle, triangle: Default::default(), work })?;
                continue;
            };
            let overlaps = |node: &BvhNode| {
                work.add(WorkKind::BoundsTest, 1);
                let Aabb { mins, maxs } = node.aabb();
                low.is_at_most(maxs.into()) & SimdVec3::from(mins).is_at_most(high)
            };
            for index in mesh.bvh().leaves(overlaps) {
                work.add(WorkKind::Transform, 1);
                let corner = |index: u32| SimdVec3::from(mesh.vertices()[index as usize]) - obstacle.root;
                let [a, b, c] =
                    mesh.indices()[index as usize].map(|index| obstacle.limb_from_local * corner(index));
                let face = (b - a).cross(c - a).normalize_or_zero();
                let (below, above) = points.iter().fold((f32::MAX, f32::MIN), |(below, above), &point| {
                    let height = face.dot(point - a);
                    (below.min(height), above.max(height))
                });
                if below <= range && above >= -range {
                    visit(&ConvexPiece { obstacle, triangle: ([a, b, c], face), work })?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits every piece that may be within `range` of the points' convex hull.
    pub(super) fn for_each_near(&self, points: &[SimdVec3], range: f32, mut visit: impl FnMut(&ConvexPiece)) {
        let _: ControlFlow<()> = self.visit_near(points, range, |piece| {
            visit(piece);
            ControlFlow::Continue(())
        });
    }

    /// The nearest obstacle to a point for the tip, if one is within `range`.
    pub(crate) fn nearest(&self, point: SimdVec3, range: f32) -> Option<(Separation, Blocker)> {
        let mut best: Option<(Separation, Blocker)> = None;
        self.for_each_near(&[point], range, |piece| {
            let gap = piece.separation([point; 2]);
            if self.minds_tip(piece) && gap.distance < best.map_or(range, |best| best.0.distance) {
                best = Some((gap, piece.blocker()));
            }
        });
        best
    }

    /// Casts a ray by conservative advancement. The separation's `distance` is the distance along the ray.
    pub(crate) fn cast_ray(
        &self,
        from: SimdVec3,
        direction: SimdVec3,
        length: f32,
    ) -> Option<(Separation, Blocker)> {
        let mut best: Option<(Separation, Blocker)> = None;
        self.for_each_near(&[from, from + direction * length], 0.0, |piece| {
            let (mut gap, mut travelled) = (piece.separation([from; 2]), 0.0);
            // Each advance ends on a separating plane of the piece, so none overshoots.
            for _ in 0..MAX_ADVANCES {
                let closing = -gap.normal.dot(direction);
                travelled += gap.distance.max(0.0) / closing;
                if !(closing > 0.0 && travelled <= best.map_or(length, |best| best.0.distance)) {
                    return;
                }
                let next = piece.separation([from + direction * travelled; 2]);
                if next.distance <= self.chain.reach * HIT_TOLERANCE {
                    break;
                }
                gap = next;
            }
            // The last advance's normal may be an edge's, so measure the normal again just short of the hit.
            let short = (travelled - self.chain.reach * HIT_TOLERANCE * 100.0).max(0.0);
            best = Some((
                Separation { distance: travelled, ..piece.separation([from + direction * short; 2]) },
                piece.blocker(),
            ));
        });
        best
    }
}

/// Where a collider was a tick ago, going by its body's velocity.
fn previous_pose(world: &CollisionWorld, collider: ColliderIndex, dt: f32) -> Pose {
    let now = world.pose(collider);
    let Some(index) = world.cooked().def.colliders[collider.0].mount.body else { return now };
    let body = &world.bodies()[index.0];
    if body.velocity == Vec3::ZERO && body.spin == Vec3::ZERO {
        return now;
    }
    let centre = body.pose.transform_point(world.cooked().centre_of_mass(index));
    let back = Quat::from_scaled_axis(body.spin * -dt);
    Pose::from_parts(centre - body.velocity * dt + back * (now.translation - centre), back * now.rotation)
}
