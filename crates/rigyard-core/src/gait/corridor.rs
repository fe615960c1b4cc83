//! Shape casts for the walls ahead of and beside the body and for drops, and the narrowing of the stance
//! between walls.

use glam::{Quat, Vec3};
use parry3d::shape::Capsule;

use super::body_pose::hip_height;
use super::ground::Ground;
use super::math::horizontal;
use super::report::Hindrance;
use crate::collision::{Hit, Placed};
use crate::def::{LegDef, WalkerDef};
use crate::geometry::{PortableMath, Pose};

/// The walker looks for a narrow place this many step lengths beyond its front feet, since each foot has to
/// wait for its phase to step inward.
const LOOK_AHEAD: f32 = 2.2;
/// The radius of the cast shapes, as a fraction of a leg's reach.
const PROBE_RADIUS: f32 = 0.06;
/// Feet and knees keep this fraction of a leg's reach from a wall beside them, beyond their radius.
const WALL_GAP: f32 = 0.1;
/// A wall stops the walker if the cosine between its normal and head-on is above this. The walker slides
/// along any other wall.
const HEAD_ON_COSINE: f32 = 0.8;
/// The ground is probed for a drop at this many points ahead.
const DROP_PROBES: u8 = 3;
/// Resting spots move inward at this many leg reaches a second.
const NARROWING_RATE: f32 = 2.5;
/// Resting spots move back out at this many leg reaches a second.
const WIDENING_RATE: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corridor {
    /// The direction that the walker last tried to go in, in character space.
    pub heading: Vec3,
    /// How far the walker may still go along `heading`, in metres, and what stops it there.
    pub end: Option<(f32, Hindrance)>,
    /// The distances to the walls on the left and the right of its path, in metres.
    side_distances: [f32; 2],
}

impl Default for Corridor {
    fn default() -> Self {
        Self { heading: Vec3::Z, end: None, side_distances: [f32::MAX; 2] }
    }
}

impl Corridor {
    /// `velocity` is the velocity that the input asks for, in world space.
    pub(super) fn probe(
        &mut self,
        def: &WalkerDef,
        ground: &Ground,
        character_pose: &Pose,
        world_from_body: &Pose,
        velocity: Vec3,
    ) {
        let going = velocity.try_normalize();
        self.heading =
            going.map_or(self.heading, |direction| character_pose.inverse_transform_vector(direction));
        let (size, length, character) = (def.size(), def.settings.step_length, &def.character);
        let extent = |direction: Vec3| def.legs.iter().map(|leg| leg.spot.dot(direction)).fold(0.0, f32::max);
        let shape_extent = (character.shape.half_size() * self.heading).length();
        let (radius, front_extent) = (size * PROBE_RADIUS, extent(self.heading).max(shape_extent));
        let is_wall = |hit: &Hit| hit.normal.y < character.slope_limit.to_radians().portable_cos();

        // Cast above anything that the character could step onto.
        let height = hip_height(def).max(character.step + radius * 2.0 - def.settings.ride_height);
        let (centre, ahead) =
            (world_from_body.transform_point(Vec3::Y * height), world_from_body.rotation * self.heading);
        let free = |direction: Vec3, far: f32| {
            let hit = ground.sweep(centre, centre + direction * far, radius);
            (hit.map_or(far, |hit| (hit.distance - radius).max(0.0)), hit)
        };
        let (front, wall) = free(ahead, front_extent + length * LOOK_AHEAD);
        let (back, _) = free(-ahead, extent(-self.heading) + length * 0.75);

        let spine = Capsule::new(-ahead * back, ahead * front, radius);
        let spine = Placed::new(&spine, Pose::from_translation(centre));
        let left = Vec3::Y.cross(self.heading);
        self.side_distances = [left, -left].map(|side| {
            let far = extent(side) + size * WALL_GAP * 2.0;
            let hit = ground.world.cast(&spine, world_from_body.rotation * side, far, &ground.filter);
            // A surface that faces the walker is ahead of it, and not beside it.
            let is_beside = |hit: &Hit| is_wall(hit) && hit.distance > 0.0 && hit.normal.dot(ahead) > -0.97;
            hit.filter(is_beside).map_or(f32::MAX, |hit| hit.distance + radius)
        });

        let world = &ground.world.cooked().def;
        let stops = |hit: &Hit| {
            // A second ray, higher up, tells a wall from a rising flight of stairs.
            let above = centre + Vec3::Y * (hit.distance * 0.9);
            is_wall(hit)
                && horizontal(hit.normal).normalize_or_zero().dot(ahead) < -HEAD_ON_COSINE
                && !world.is_dynamic(world.colliders[hit.collider.0].mount.body)
                && ground.ray(above, ahead, hit.distance + radius * 2.0).is_some()
        };
        self.end = going.and_then(|direction| {
            let distance = |hit: &Hit| (hit.distance - front_extent - size * WALL_GAP).max(0.0);
            let wall = wall.filter(stops).map(|hit| (distance(&hit), Hindrance::Wall(Some(hit.collider))));
            let drop = distance_to_drop(def, ground, character_pose, direction)
                .map(|distance| (distance, Hindrance::Drop));
            wall.into_iter().chain(drop).min_by(|a, b| a.0.total_cmp(&b.0))
        });
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.side_distances != Self::default().side_distances
    }

    /// Moves a resting spot toward `open`, or as near to `open` as the walls allow. A leg first shortens its
    /// spread. That brings a protruding knee no nearer, so then the whole leg swings fore or aft about its
    /// hip.
    pub(super) fn narrow_stance(&self, def: &WalkerDef, leg: &LegDef, open: Vec3, spot: &mut Vec3, dt: f32) {
        let left = Vec3::Y.cross(self.heading);
        let (out, distance) = if leg.spot.dot(left) > 0.0 {
            (left, self.side_distances[0])
        } else {
            (-left, self.side_distances[1])
        };
        let (hip, spread) = (horizontal(leg.hip), horizontal(open - leg.hip));
        let distance = (distance - leg.radius - leg.reach * WALL_GAP - hip.dot(out)).max(0.0);
        let mut target = open;
        if leg.avoids && spread.dot(out) > distance {
            let hip_up = leg.hip + Vec3::Y * def.settings.ride_height;
            let knee = leg.knee(hip_up, leg.spot + Vec3::Y * leg.ankle, Quat::IDENTITY);
            let shortest = (horizontal(knee - leg.hip).length() * 1.1).min(spread.length());
            let length = (spread.length() * distance / spread.dot(out)).max(shortest);
            let fore = if spread.dot(self.heading) > spread.length() * 0.2 { 1.0 } else { -1.0 };
            target = hip
                + out * distance
                + self.heading * fore * (length * length - distance * distance).max(0.0).sqrt();
        }
        let rate = if target.dot(out) < spot.dot(out) { NARROWING_RATE } else { WIDENING_RATE };
        *spot = spot.move_towards(target, rate * leg.reach * dt);
    }
}

/// How far the body can go before it would fall, if that is within about a step. A crack that the character's
/// shape bridges does not count.
fn distance_to_drop(def: &WalkerDef, ground: &Ground, character_pose: &Pose, direction: Vec3) -> Option<f32> {
    let (character, half) = (&def.character, def.character.shape.half_size());
    let radius = half.x.min(half.z) * 0.5;
    let margin = radius * 2.0 + def.settings.step_length * 0.25;
    let spacing = (margin + def.settings.step_length * 0.5) / f32::from(DROP_PROBES);
    let depth = character.step.max(character.snap)
        + spacing * character.slope_limit.to_radians().portable_tan().min(1.5);
    // Each probe starts from the height that the last one found, so that a ledge is a drop and stairs are
    // not.
    let ground_height = |ahead: f32, height: f32| {
        let over = character_pose.translation + direction * ahead + Vec3::Y * (radius + height);
        let hit = ground.sweep(over + Vec3::Y * character.step, over - Vec3::Y * depth, radius)?;
        Some(height + character.step - hit.distance)
    };
    let mut height = 0.0;
    let past = (1..=DROP_PROBES).map(|nth| spacing * f32::from(nth)).find(|&ahead| {
        ground_height(ahead, height)
            .map(|found| height = if found < height + character.step { found } else { height })
            .is_none()
    })?;
    let bisect = |(safe, past): (f32, f32), _| {
        let middle = safe.midpoint(past);
        if ground_height(middle, height).is_some() { (middle, past) } else { (safe, middle) }
    };
    Some(((0..7).fold((past - spacing, past), bisect).0 - margin).max(0.0))
}
