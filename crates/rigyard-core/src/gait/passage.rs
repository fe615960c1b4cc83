//! What lies ahead of the body and beside it, and how the legs draw in to get by.

use glam::{Quat, Vec3};
use parry3d::shape::Capsule;

use super::body_pose::hip_height;
use super::ground::Ground;
use super::math::level;
use super::report::Hindrance;
use crate::collision::{Hit, Placed};
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Pose;

/// It looks for a narrow place this many step lengths beyond its front feet, since each foot needs a
/// turn to step in.
const LOOK_AHEAD: f32 = 2.2;
/// The feelers' radius, as a share of a leg's reach.
const FEELER: f32 = 0.06;
/// Feet and knees keep this share of a leg's reach from a wall beside them, beyond their radius.
const ELBOW_ROOM: f32 = 0.1;
/// A wall stops it when its normal is within this cosine of head on. Along any other it slides.
const HEAD_ON: f32 = 0.8;
/// It feels for a drop at this many places ahead.
const SOUNDINGS: u8 = 3;
/// Legs draw in at this many reaches a second, and spread again at this many.
const DRAW_RATE: f32 = 2.5;
const SPREAD_RATE: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    /// The way that it last meant to go, in the character's axes.
    pub heading: Vec3,
    /// How far it may still go that way, in metres, and what ends it.
    pub end: Option<(f32, Hindrance)>,
    /// The room to the left and the right of its path, in metres.
    sides: [f32; 2],
}

impl Default for Passage {
    fn default() -> Self {
        Self { heading: Vec3::Z, end: None, sides: [f32::MAX; 2] }
    }
}

impl Passage {
    /// `wanted` is the velocity that its input asks for.
    pub(super) fn survey(
        &mut self,
        def: &WalkerDef,
        ground: &Ground,
        body: &Pose,
        body_pose: &Pose,
        wanted: Vec3,
    ) {
        let going = wanted.try_normalize();
        self.heading = going.map_or(self.heading, |way| body.inverse_transform_vector(way));
        let (size, length, character) = (def.size(), def.settings.step_length, &def.character);
        let extent = |way: Vec3| def.legs.iter().map(|leg| leg.spot.dot(way)).fold(0.0, f32::max);
        let snout = (character.shape.half_size() * self.heading).length();
        let (radius, nose) = (size * FEELER, extent(self.heading).max(snout));
        let is_wall = |hit: &Hit| hit.normal.y < character.slope_limit.to_radians().cos();

        // Above anything that it could step onto.
        let height = hip_height(def).max(character.step + radius * 2.0 - def.settings.ride_height);
        let (centre, ahead) =
            (body_pose.transform_point(Vec3::Y * height), body_pose.rotation * self.heading);
        let free = |way: Vec3, far: f32| {
            let hit = ground.sweep(centre, centre + way * far, radius);
            (hit.map_or(far, |hit| (hit.distance - radius).max(0.0)), hit)
        };
        let (front, wall) = free(ahead, nose + length * LOOK_AHEAD);
        let (back, _) = free(-ahead, extent(-self.heading) + length * 0.75);

        let spine = Capsule::new(-ahead * back, ahead * front, radius);
        let spine = Placed::new(&spine, Pose::from_translation(centre));
        let left = Vec3::Y.cross(self.heading);
        self.sides = [left, -left].map(|side| {
            let far = extent(side) + size * ELBOW_ROOM * 2.0;
            let hit = ground.world.cast(&spine, body_pose.rotation * side, far, &ground.filter);
            // What is met head on is in the way, and not beside it.
            let is_beside = |hit: &Hit| is_wall(hit) && hit.distance > 0.0 && hit.normal.dot(ahead) > -0.97;
            hit.filter(is_beside).map_or(f32::MAX, |hit| hit.distance + radius)
        });

        let world = &ground.world.cooked().def;
        let stops = |hit: &Hit| {
            // A tall thing, and not the next stair but one.
            let above = centre + Vec3::Y * (hit.distance * 0.9);
            is_wall(hit)
                && level(hit.normal).normalize_or_zero().dot(ahead) < -HEAD_ON
                && !world.is_dynamic(world.colliders[hit.collider.0].mount.body)
                && ground.ray(above, ahead, hit.distance + radius * 2.0).is_some()
        };
        self.end = going.and_then(|way| {
            let room = |hit: &Hit| (hit.distance - nose - size * ELBOW_ROOM).max(0.0);
            let wall = wall.filter(stops).map(|hit| (room(&hit), Hindrance::Wall(Some(hit.collider))));
            let drop = way_to_drop(def, ground, body, way).map(|room| (room, Hindrance::Drop));
            wall.into_iter().chain(drop).min_by(|a, b| a.0.total_cmp(&b.0))
        });
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.sides != Self::default().sides
    }

    /// Moves a resting spot toward `open`, or as near to that as the leg fits. A leg first shortens its spread. A knee that
    /// sticks out comes no nearer that way, so then the whole leg swings fore or aft about its hip.
    pub(super) fn draw_in(&self, def: &WalkerDef, leg: &LegDef, open: Vec3, spot: &mut Vec3, dt: f32) {
        let left = Vec3::Y.cross(self.heading);
        let (out, room) =
            if leg.spot.dot(left) > 0.0 { (left, self.sides[0]) } else { (-left, self.sides[1]) };
        let (hip, spread) = (level(leg.hip), level(open - leg.hip));
        let room = (room - leg.radius - leg.reach * ELBOW_ROOM - hip.dot(out)).max(0.0);
        let mut goal = open;
        if leg.avoids && spread.dot(out) > room {
            let hip_up = leg.hip + Vec3::Y * def.settings.ride_height;
            let knee = leg.knee(hip_up, leg.spot + Vec3::Y * leg.ankle, Quat::IDENTITY);
            let shortest = (level(knee - leg.hip).length() * 1.1).min(spread.length());
            let length = (spread.length() * room / spread.dot(out)).max(shortest);
            let fore = if spread.dot(self.heading) > spread.length() * 0.2 { 1.0 } else { -1.0 };
            goal = hip + out * room + self.heading * fore * (length * length - room * room).max(0.0).sqrt();
        }
        let rate = if goal.dot(out) < spot.dot(out) { DRAW_RATE } else { SPREAD_RATE };
        *spot = spot.move_towards(goal, rate * leg.reach * dt);
    }
}

/// How far the body can go on before it would fall, if that is within a step. A crack that its shape
/// bridges does not count.
fn way_to_drop(def: &WalkerDef, ground: &Ground, body: &Pose, way: Vec3) -> Option<f32> {
    let (character, half) = (&def.character, def.character.shape.half_size());
    let radius = half.x.min(half.z) * 0.5;
    let brink = radius * 2.0 + def.settings.step_length * 0.25;
    let cooked = (brink + def.settings.step_length * 0.5) / f32::from(SOUNDINGS);
    let depth =
        character.step.max(character.snap) + cooked * character.slope_limit.to_radians().tan().min(1.5);
    // Each sounding is from the ground that the last one found, so that stairs are no drop and a ledge is.
    let sound = |ahead: f32, height: f32| {
        let over = body.translation + way * ahead + Vec3::Y * (radius + height);
        let hit = ground.sweep(over + Vec3::Y * character.step, over - Vec3::Y * depth, radius)?;
        Some(height + character.step - hit.distance)
    };
    let mut height = 0.0;
    let past = (1..=SOUNDINGS).map(|nth| cooked * f32::from(nth)).find(|&ahead| {
        sound(ahead, height)
            .map(|found| height = if found < height + character.step { found } else { height })
            .is_none()
    })?;
    let halve = |(safe, past): (f32, f32), _| {
        let middle = safe.midpoint(past);
        if sound(middle, height).is_some() { (middle, past) } else { (safe, middle) }
    };
    Some(((0..7).fold((past - cooked, past), halve).0 - brink).max(0.0))
}
