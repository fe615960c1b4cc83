//! The ground under the trunk, from a row of rays. The body keeps its belly off it, and bends its spine to a
//! parabola that is fitted to it by least squares. A biped fits a line to the ground ahead, to pace its steps.

use glam::{Vec3, Vec3Swizzles};

use super::body_pose::hip_height;
use super::ground::Ground;
use super::state::GaitState;
use crate::def::WalkerDef;
use crate::geometry::PortableMath;

const RAYS: usize = 9;
/// The hips keep this fraction of their height over the ground under them.
const LEAST_HIP_HEIGHT: f32 = 0.45;
/// They also keep this many padded radii of a leg, if they stand that high.
const LEAST_HIP_RADII: f32 = 2.5;
/// A belly that may sink by less than this fraction of a leg's reach needs watching.
const LOW_BELLY: f32 = 0.15;
/// The spine bends by at most this many radians.
const MAX_BEND: f32 = 0.45;
/// The spine follows the ground in this many times the body's smoothing time, which evens out stairs.
const BEND_SMOOTHING: f32 = 2.0;

/// How far the body may sink toward the ground under it from where it stands on the level, in metres.
fn max_sink(def: &WalkerDef) -> f32 {
    let height = hip_height(def) + def.settings.ride_height;
    let radius = def.legs.iter().map(|leg| leg.max_padded_radius).fold(0.0, f32::max);
    (height - (height * LEAST_HIP_HEIGHT).max(radius * LEAST_HIP_RADII)).max(0.0)
}

/// The ground along a line of the walker's front, relative to the character's origin and in world axes.
struct Profile {
    points: [Vec3; RAYS],
    /// In metres.
    half_length: f32,
}

impl Profile {
    /// From -1 at the back to 1 at the front.
    fn along(nth: usize) -> f32 {
        nth as f32 / (RAYS / 2) as f32 - 1.0
    }

    /// The coefficient of one of the polynomials that are orthogonal over the rays.
    fn fit(&self, polynomial: impl Fn(f32) -> f32) -> f32 {
        let values = (0..RAYS).map(|nth| polynomial(Self::along(nth)));
        let norm: f32 = values.clone().map(|value| value * value).sum();
        values.zip(&self.points).map(|(value, point)| value * point.y).sum::<f32>() / norm
    }

    fn slope(&self) -> f32 {
        self.fit(|along| along) / self.half_length
    }

    /// Positive on a crest, in 1/m.
    fn curvature(&self) -> f32 {
        let mean_square = (0..RAYS).map(|nth| Self::along(nth).squared()).sum::<f32>() / RAYS as f32;
        -2.0 * self.fit(|along| along * along - mean_square) / self.half_length.squared()
    }
}

impl GaitState {
    /// Where a ray finds nothing within a step, the ground is taken to go on as under the feet.
    fn profile(&self, def: &WalkerDef, ground: &Ground, centre: Vec3, half_length: f32) -> Profile {
        let step = def.character.step;
        let point = |nth: usize| {
            let offset = centre + self.character_pose.rotation * Vec3::Z * half_length * Profile::along(nth);
            let expected = offset.with_y(self.body_pose.plane.height_at(offset));
            let hit = ground.ray(
                self.character_pose.translation + expected + Vec3::Y * step,
                Vec3::NEG_Y,
                step * 2.0,
            );
            expected + Vec3::Y * hit.filter(|hit| hit.distance > 0.0).map_or(0.0, |hit| step - hit.distance)
        };
        Profile { points: std::array::from_fn(point), half_length }
    }

    pub(super) fn probe_profile(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let (settings, is_down, sink) = (&def.settings, !self.is_airborne(), max_sink(def));
        // It looks where the body will be by the time that its springs have followed.
        let lead = self.velocity * settings.smoothing * self.time_scale;
        if def.legs.len() == 2 && is_down {
            let ahead = self.velocity.normalize_or_zero() * settings.step_length * 0.5;
            let slope = self.profile(def, ground, ahead, settings.step_length).slope().clamp(-1.0, 1.0);
            self.slope_ahead +=
                (slope - self.slope_ahead) * (1.0 - (-dt / settings.smoothing).portable_exp());
        }
        let may_scrape = sink < def.size() * LOW_BELLY && def.legs.len() > 2;
        let under = (is_down && (may_scrape || !def.spine.is_empty())).then(|| {
            let hips = def.legs.iter().map(|leg| leg.hip.z.abs());
            self.profile(def, ground, lead, hips.fold(def.character.shape.half_size().z, f32::max))
        });
        let tilt = self.body_pose.tilt.position.xz();
        self.body_pose.scraping_height = under.as_ref().filter(|_| may_scrape).map(|under| {
            let heights = under.points.iter().map(|point| point.y - tilt.dot(point.xz()));
            heights.fold(f32::MIN, f32::max) + settings.ride_height - sink
        });
        let bend = under
            .zip(settings.spine.as_ref())
            .map_or(0.0, |(under, spine)| under.curvature() * def.spine_length * spine.bend);
        self.body_pose.bend.follow(
            Vec3::X * bend.clamp(-MAX_BEND, MAX_BEND),
            settings.smoothing * BEND_SMOOTHING,
            dt,
        );
    }
}
