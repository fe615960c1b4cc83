//! The body's height and tilt. Each follows the feet by a critically damped spring with feed-forward, and the
//! height's acceleration is capped so that every foot will be in reach when it is down.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::moment::Moment;
use crate::def::feet::PlacedLeg;
use crate::geometry::{PortableMath, Pose};

/// The hips' greatest acceleration at a walk, in m/s². Too low and feet hang short of a stair; too high and each
/// stair shows.
const GLIDE: f32 = 7.0;
/// At a run they must be able to turn onto a slope within this many leg lengths.
const RUN_UP: f32 = 1.6;
/// The hips answer a foot's need over this many seconds. Too low and a straight leg jolts them.
const RESPONSE: f32 = 0.1;
/// They count on this share of their greatest acceleration to get down in time. Too low and they crouch long
/// before they must; too high and they drop onto each step.
const BRAKING: f32 = 0.22;
/// Their acceleration takes this many seconds to rise to its greatest.
const RELEASE: f32 = 0.12;
/// The feet's rate of climb is smoothed over this many seconds.
const CLIMB_SMOOTHING: f32 = 0.1;
/// Hips that are spread over less than this share of a leg's length along an axis tell nothing of its slope.
const SPREAD: f32 = 0.3;
/// A leg never leans more than this sine for the hips' sake, or one wild step would put them on the floor.
const MOST_LEAN: f32 = 0.75;

/// A moment at which a foot will be down.
#[derive(Clone, Copy)]
pub(super) struct Foresight {
    pub seconds: f32,
    /// In the stance as it will be then.
    pub hip: Vec3,
    /// The same, but for Y, which is in the world.
    pub ankle: Vec3,
    pub reach: f32,
}

/// In each vector, Y is the height of the clip's floor in the world, and X and Z are the body's slopes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hips {
    pub position: Vec3,
    pub velocity: Vec3,
    pub acceleration: f32,
    goal: Vec3,
    climb: Vec3,
}

/// The plane that fits the ground under each leg best, by least squares.
pub(super) fn plane(moment: &Moment, legs: &[PlacedLeg], heights: impl Iterator<Item = f32> + Clone) -> Vec3 {
    let (count, centre) = (legs.len() as f32, centre(legs));
    let mean = heights.clone().sum::<f32>() / count;
    let (mut moments, mut spread) = (Vec2::ZERO, Vec2::ZERO);
    for (leg, height) in legs.iter().zip(heights) {
        moments += (leg.home - centre) * (height - mean);
        spread += (leg.home - centre) * (leg.home - centre);
    }
    let is_spread = (spread / count).cmpgt(Vec2::splat((SPREAD * moment.size).squared()))
        & glam::BVec2::splat(legs.len() > 2);
    let slope =
        Vec2::select(is_spread, moments / spread, Vec2::ZERO).clamp_length_max(1.0) * moment.settings.tilt;
    Vec3::new(slope.x, mean, slope.y)
}

fn centre(legs: &[PlacedLeg]) -> Vec2 {
    legs.iter().map(|leg| leg.home).sum::<Vec2>() / legs.len() as f32
}

impl Hips {
    pub(super) fn at_rest(goal: Vec3) -> Self {
        Self { position: goal, goal, ..Self::default() }
    }

    /// Goes up with what the rig stands on.
    pub(super) fn carry(&mut self, rise: f32) {
        self.position.y += rise;
        self.goal.y += rise;
    }

    /// Tilts the body in the stance, about the middle of its hips.
    pub(super) fn tilt(&self, legs: &[PlacedLeg], size: f32, weight: f32) -> Pose {
        let (slope, centre) = (self.position.xz() * weight, centre(legs));
        let rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::new(-slope.x, 1.0, -slope.y).normalize());
        let pivot = Vec3::new(centre.x, size * 0.8, centre.y);
        Pose::from_parts(pivot - rotation * pivot, rotation)
    }

    /// The greatest height from which a foot will be in reach.
    pub(super) fn ceiling(&self, tilt: &Pose, it: &Foresight) -> f32 {
        let hip = *tilt * it.hip;
        let lean = hip.xz().distance(it.ankle.xz());
        // Legs that sprawl in the clip may lean as much as they do there.
        let lean = if it.hip.y > it.reach * 0.8 {
            lean.min(MOST_LEAN * it.reach)
        } else {
            lean.min(it.reach * 0.97)
        };
        let tilting = self.velocity.xz().dot(it.hip.xz()) * it.seconds.min(0.2);
        it.ankle.y + (it.reach * it.reach - lean * lean).sqrt() - hip.y - tilting
    }

    pub(super) fn advance(&mut self, moment: &Moment, goal: Vec3, tilt: &Pose, foresights: &[Foresight]) {
        let (dt, rate) = (moment.dt, 2.0 / moment.settings.smoothing.max(moment.dt * 4.0));
        let fastest = moment.velocity.length() + moment.size;
        let climb = ((goal - self.goal) / dt).clamp(Vec3::splat(-fastest), Vec3::splat(fastest));
        self.climb = self.climb.lerp(climb, 1.0 - (-dt / CLIMB_SMOOTHING).portable_exp());
        self.goal = goal;
        let mut acceleration =
            (goal - self.position) * (rate * rate) + (self.climb - self.velocity) * (2.0 * rate);
        let most = GLIDE + moment.velocity.length_squared() / (RUN_UP * moment.size);
        for it in foresights {
            // The acceleration that, held for a moment and followed by gentle braking, just stays under the ceiling.
            let later = (it.seconds - RESPONSE).max(0.0);
            let coasting =
                self.position.y + self.velocity.y * it.seconds - BRAKING * most * later * later * 0.5;
            acceleration.y = acceleration
                .y
                .min((self.ceiling(tilt, it) - coasting) / (RESPONSE * (RESPONSE * 0.5 + later)));
        }
        // To rise a little later never puts a foot out of reach, so a release can be eased.
        acceleration.y = acceleration
            .y
            .min(self.acceleration.max(-most * BRAKING) + most * dt / RELEASE)
            .clamp(-most, most);
        self.acceleration = acceleration.y;
        self.velocity += acceleration * dt;
        self.position += self.velocity * dt;
        let held = self.position.y.clamp(goal.y - moment.size, goal.y + moment.size);
        if held != self.position.y {
            (self.position.y, self.velocity.y) = (held, self.climb.y);
        }
    }
}
