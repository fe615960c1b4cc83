//! Finds bodies that pass through a collider, by following their centres in that collider's own axes.

use glam::Vec3;
use parry3d::query::Ray;

use super::causes;
use super::surroundings::Step;
use crate::geometry::{Bounds, Pose};
use crate::rigid::incident::Cause;
use crate::{BodyIndex, BodyState, ColliderIndex, Filter};

/// A body is followed in a tick in which it moves or sinks by this share of its thickness.
const SUSPECT: f32 = 0.25;
/// A kinematic body is followed in a tick in which it moves by this many metres.
const SUSPECT_MOVE: f32 = 0.02;
/// A centre that has been in for this many seconds is stuck.
const STUCK_SECONDS: f32 = 0.5;
/// A way out that faces away from the way in by this cosine is on the other side, and not round a corner.
const OPPOSITE: f32 = -0.5;

/// A collider of a dynamic body whose centre has gone in through the surface of another.
#[derive(Clone)]
pub(super) struct Crossing {
    pub body: BodyIndex,
    own: ColliderIndex,
    pub other: ColliderIndex,
    /// Where it went in, and the normal toward where it came from, in the other's axes.
    point: Vec3,
    normal: Vec3,
    pub cause: Cause,
    /// In seconds.
    age: f32,
}

pub(super) enum Outcome {
    Inside,
    CameBack,
    Through,
    Stuck,
}

/// Whether a body has moved or sunk enough to be followed.
pub(super) fn is_suspect(step: Step, body: BodyIndex, before: &BodyState, now: &BodyState) -> bool {
    let size = step.world.cooked().bodies[body.0].bounds.size();
    let moved = now.pose.translation.distance_squared(before.pose.translation);
    let least = size.min_element() * SUSPECT;
    if now.depth.max(before.depth) > least || moved > least * least {
        return true;
    }
    let swept = || now.spin.length() * step.rapier.integration_parameters.dt * size.max_element();
    now.contacts == 0 && !step.is_dynamic(body) && moved.sqrt() + swept() > SUSPECT_MOVE
}

/// Adds the crossings that a body has made, and those that it has made others make.
pub(super) fn find(step: Step, body: BodyIndex, found: &mut Vec<Crossing>) {
    let (world, def) = (step.world, &step.world.cooked().def);
    for &(collider, _) in
        world.cooked().bodies[body.0].colliders.iter().filter(|it| !def.colliders[it.0.0].trigger)
    {
        let mut look = |own, other| {
            if !found.iter().any(|known| (known.own, known.other) == (own, other)) {
                found.extend(Crossing::of(step, own, other));
            }
        };
        world.dynamic_candidates(world.swept_bounds(collider)).for_each(|own| look(own, collider));
        if let Some(centre) = centre_of(step, collider).filter(|_| step.is_dynamic(body)) {
            let path = Bounds::of(poses(step, collider).map(|pose| pose * centre));
            let others = world
                .fixed_near(path)
                .chain(world.moving_candidates(path, world.meets(world.layer(collider))));
            others.for_each(|other| look(collider, other));
        }
    }
}

/// Before the step and after it.
fn poses(step: Step, collider: ColliderIndex) -> [Pose; 2] {
    let local = step.world.cooked().locals[collider.0];
    let before = step.world.body_of(collider).map_or(local, |body| step.before[body.0].pose * local);
    [before, step.world.pose(collider)]
}

/// In its own axes. `None` if that is not in it, as with a ring.
fn centre_of(step: Step, collider: ColliderIndex) -> Option<Vec3> {
    let shape = step.world.cooked().shape(collider);
    let centre = match shape.as_convex_polyhedron() {
        Some(hull) => hull.points().iter().sum::<Vec3>() / hull.points().len() as f32,
        None => shape.compute_local_aabb().center(),
    };
    (shape.is_convex() || shape.contains_local_point(centre)).then_some(centre)
}

fn half_thickness(step: Step, collider: ColliderIndex) -> f32 {
    step.world.cooked().shape(collider).compute_local_aabb().half_extents().min_element()
}

/// The body of `own`, if the two are meant to collide and both have moved without a jump.
fn body_that_meets(step: Step, own: ColliderIndex, other: ColliderIndex) -> Option<BodyIndex> {
    let (world, def) = (step.world, &step.world.cooked().def);
    let body = world.body_of(own).filter(|&body| step.is_dynamic(body) && !def.colliders[own.0].trigger)?;
    let filter = Filter { layers: world.meets(world.layer(own)), except: Some(body), ..Filter::SOLID };
    let has_stayed = |body: BodyIndex| !world.bodies()[body.0].teleported && def.character(body).is_none();
    let mut joints = world.cooked().bodies[body.0].joints.iter();
    let meets = world.passes(&filter, other)
        && [own, other]
            .into_iter()
            .all(|it| world.is_present(it) && world.body_of(it).is_none_or(has_stayed))
        && !joints.any(|&joint| def.joint_parts(&def.joints[joint], [own, other]));
    meets.then_some(body)
}

/// Where a line first meets a collider's surface, and the normal toward its start. `None` from inside.
fn entry(step: Step, collider: ColliderIndex, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
    let (direction, length) = (to - from).normalize_and_length();
    let ray = Ray::new(from, direction);
    let hit = step.world.cooked().shape(collider).cast_local_ray_and_get_normal(&ray, length, true)?;
    let normal = hit.normal * -hit.normal.dot(direction).signum();
    (length > 0.0 && hit.time_of_impact > 0.0).then(|| (ray.point_at(hit.time_of_impact), normal))
}

impl Crossing {
    fn of(step: Step, own: ColliderIndex, other: ColliderIndex) -> Option<Self> {
        let body = body_that_meets(step, own, other)?;
        let (centre, own_poses, other_poses) = (centre_of(step, own)?, poses(step, own), poses(step, other));
        let [from, to] =
            [0, 1].map(|when| other_poses[when].inverse_transform_point(own_poses[when] * centre));
        let (point, normal) = entry(step, other, from, to)?;
        // Beside something that turns fast, the true path is an arc that may be well clear of this line.
        let bow =
            |[before, now]: [Pose; 2]| before.rotation.angle_between(now.rotation) * from.distance(to) / 8.0;
        let half = half_thickness(step, own);
        let is_off_centre = (step.world.cooked().locals[own.0] * centre)
            .distance(step.world.cooked().centre_of_mass(body))
            > half;
        if bow(other_poses) > half || is_off_centre && bow(own_poses) > half {
            return None;
        }
        // The links of a chain or the limbs of a ragdoll are not swept against each other, and need not be.
        if step.world.body_of(other).is_some_and(|other| step.are_joined(body, other)) {
            return None;
        }
        let approach = (from - to).dot(normal);
        let travel = |[before, now]: [Pose; 2]| before.translation.distance(now.translation);
        let mover = step.world.body_of(other).filter(|_| travel(own_poses) < approach * 0.5).unwrap_or(body);
        let speed = Cause::Speed(step.object(mover), approach / step.rapier.integration_parameters.dt);
        let pressed =
            causes::of(step, &[body]).filter(|_| step.before[body.0].contacts > 0 || approach < half);
        let cause = pressed.unwrap_or(if approach < half { Cause::Unknown } else { speed });
        Some(Self { body, own, other, point, normal, cause, age: 0.0 })
    }

    /// What has come of it by the end of this step.
    pub(super) fn follow(&mut self, step: Step) -> Outcome {
        self.age += step.rapier.integration_parameters.dt;
        let Some(centre) =
            body_that_meets(step, self.own, self.other).and_then(|_| centre_of(step, self.own))
        else {
            return Outcome::CameBack;
        };
        let centre = step.world.pose(self.other).inverse_transform_point(step.world.pose(self.own) * centre);
        let (depth, half) = ((self.point - centre).dot(self.normal), half_thickness(step, self.own));
        // A little past the way in, so as to meet a surface that has no thickness.
        match entry(step, self.other, centre, self.point + self.normal * half * 0.1) {
            _ if depth <= 0.0 => Outcome::CameBack,
            Some((_, way_out)) if way_out.dot(self.normal) > OPPOSITE => Outcome::CameBack,
            Some(_) if depth > half * 0.5 => Outcome::Through,
            _ if self.age > STUCK_SECONDS => Outcome::Stuck,
            _ => Outcome::Inside,
        }
    }
}
