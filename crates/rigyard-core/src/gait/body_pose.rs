//! The body's height and tilt, which follow the feet through springs.

use glam::{Mat2, Quat, Vec2, Vec3, Vec3Swizzles};

use super::foot::{Foot, FootState};
use super::math::{horizontal, smoothstep};
use super::spring::DampedSpring;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Pose;

/// The body sinks so as to keep each foot within this share of its leg's reach.
const SOFT_REACH: f32 = 0.95;
/// Whatever the springs say, it sinks to keep a planted foot within this share.
const HARD_REACH: f32 = 0.992;
/// It sinks no more than this share of a leg's reach for a foot. Beyond that the foot has to step.
const MAX_DIP: f32 = 0.25;
/// Nor does it give up more than this share of its hips' height over the character's floor.
const MAX_CROUCH: f32 = 0.55;
/// Feet that span less than this share of a leg's reach say little about the slope.
const MIN_SUPPORT_SPAN: f32 = 0.15;
/// A start or a stop throws the body no farther off its character than this share of a leg's reach.
const MAX_SWAY: f32 = 0.06;
/// The share of its speed of fall that the body takes into a landing.
const LANDING_COMPLIANCE: f32 = 0.4;

/// The plane that the feet stand on, about the character's origin and in the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SupportPlane {
    pub height: f32,
    /// The rise for each metre along X and Z.
    pub slope: Vec2,
}

impl SupportPlane {
    pub(super) fn height_at(&self, offset: Vec3) -> f32 {
        self.height + self.slope.dot(offset.xz())
    }

    /// By least squares. `None` if no foot has a hold.
    fn fit(def: &WalkerDef, feet: &[Foot], origin: Vec3) -> Option<Self> {
        let points = || {
            let soles = feet.iter().zip(&def.legs);
            soles.filter_map(|(foot, leg)| Some(foot.support()? - Vec3::Y * leg.ankle - origin))
        };
        let count = Some(points().count() as f32).filter(|&count| count > 0.0)?;
        let centroid = points().sum::<Vec3>() / count;
        let mut covariance = Mat2::IDENTITY * (def.size() * MIN_SUPPORT_SPAN).powi(2);
        let mut rise = Vec2::ZERO;
        for offset in points().map(|point| point - centroid) {
            covariance += Mat2::from_cols(offset.xz() * offset.x, offset.xz() * offset.z);
            rise += offset.xz() * offset.y;
        }
        let slope = (covariance.inverse() * rise).clamp_length_max(1.2);
        Some(Self { height: centroid.y - slope.dot(centroid.xz()), slope })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodyPose {
    pub plane: SupportPlane,
    /// From the character's origin, in the world's axes.
    pub offset: DampedSpring,
    /// The slope that it takes, along the world's X and Z.
    pub tilt: DampedSpring,
}

/// How the character moved in a tick, apart from being carried.
#[derive(Clone, Copy, Default)]
pub(super) struct CharacterMotion {
    pub moved: Vec3,
    /// Across the ground, in m/s.
    pub velocity: Vec3,
    pub change: Vec3,
    /// Its vertical speed, if it has just come down.
    pub landed: Option<f32>,
    pub grounded: bool,
    /// In the air for more than a hop.
    pub airborne: bool,
}

impl BodyPose {
    /// It tilts about the middle of the hips, so that a slope does not throw them off the feet.
    pub(super) fn pose(&self, def: &WalkerDef, character_pose: &Pose) -> Pose {
        let tilt = Quat::from_rotation_arc(Vec3::Y, (Vec3::Y - self.tilt.position).normalize());
        let pivot = Vec3::Y * hip_height(def);
        Pose::from_parts(
            character_pose.translation + self.offset.position + pivot - tilt * pivot,
            tilt * character_pose.rotation,
        )
    }

    pub(super) fn follow(
        &mut self,
        def: &WalkerDef,
        feet: &[Foot],
        character_pose: &Pose,
        motion: &CharacterMotion,
        dt: f32,
    ) {
        let (settings, size) = (&def.settings, def.size());
        let previous = self.offset.position.y;
        // In the air there is nothing to hold it anywhere but on its character.
        self.plane = SupportPlane::fit(def, feet, character_pose.translation)
            .filter(|_| !motion.airborne)
            .unwrap_or_default();
        let feet = if motion.airborne { &[] } else { feet };
        if motion.grounded && motion.landed.is_none() {
            // The mover takes a stair in one jolt, which the body must not share.
            self.offset.position.y -= motion.moved.y;
        }
        self.offset.velocity.y += motion.landed.unwrap_or(0.0) * LANDING_COMPLIANCE;
        self.offset.velocity -= motion.change;
        let slope = self.plane.slope * settings.tilt;
        self.tilt.follow(Vec3::new(slope.x, 0.0, slope.y), settings.smoothing, dt);

        let rise = |foot: &Foot| match &foot.state {
            FootState::Stepping(step) => step.rise(settings.step_length),
            _ => 0.0,
        };
        let bob = settings.bob * feet.iter().map(rise).fold(0.0, f32::max);
        let standing = self.plane.height + settings.ride_height + bob;
        let lowest = standing - size * MAX_DIP;
        // A landing counts from where the hip will be by then, and more as it nears.
        let landing = |foot: &Foot, _: &LegDef| match &foot.state {
            FootState::Stepping(step) => Some(
                foot.support()?
                    .lerp(step.to.pose.translation - foot.hip_travel, smoothstep(step.progress * 2.5)),
            ),
            _ => Some(foot.support()? - foot.hip_travel),
        };
        // Crouching for the whole of a slope is smoother than ducking at each step down it.
        let downhill = -self.plane.slope.normalize_or_zero() * motion.velocity.length() / def.top_speed();
        let lowest_step = |foot: &Foot, leg: &LegDef| {
            let offset = character_pose.rotation * foot.spot
                + Vec3::new(downhill.x, 0.0, downhill.y)
                    * settings.step_length
                    * self.plane.slope.length().min(0.45);
            Some(character_pose.translation + offset.with_y(self.plane.height_at(offset) + leg.ankle))
        };
        let max_height = self
            .max_height(def, feet, character_pose, SOFT_REACH, landing)
            .min(self.max_height(def, feet, character_pose, SOFT_REACH, lowest_step));
        // Looking as far up the slope as the spring lags keeps it from sinking into a long climb.
        let climb = self.plane.slope.dot(motion.velocity.xz()) * settings.smoothing;
        let min_height = settings.ride_height - (hip_height(def) + settings.ride_height) * MAX_CROUCH;
        let target = (standing.min(max_height).max(lowest) + climb).max(min_height);
        self.offset.follow(Vec3::Y * target, settings.smoothing, dt);

        self.offset.position =
            horizontal(self.offset.position).clamp_length_max(size * MAX_SWAY).with_y(self.offset.position.y);
        let planted = |foot: &Foot, _: &LegDef| match &foot.state {
            FootState::Planted(lock) => Some(lock.pose.translation),
            _ => None,
        };
        let highest =
            self.max_height(def, feet, character_pose, HARD_REACH, planted).clamp(lowest, standing + size);
        let height = self.offset.position.y.clamp(lowest.min(previous).min(highest), highest.max(lowest));
        if height != self.offset.position.y {
            // It goes on as it was pulled, or it would spring back as the foot lifts.
            self.offset.velocity.y += (height - self.offset.position.y) / dt * 0.7;
            self.offset.position.y = height;
        }
    }

    /// The highest shift at which some feet are all within a share of their legs' reach.
    fn max_height(
        &self,
        def: &WalkerDef,
        feet: &[Foot],
        character_pose: &Pose,
        fraction: f32,
        tip: impl Fn(&Foot, &LegDef) -> Option<Vec3>,
    ) -> f32 {
        let pose = self.pose(def, character_pose);
        let spare = feet.iter().zip(&def.legs).filter_map(|(foot, leg)| {
            let span = pose.transform_point(foot.hip) - tip(foot, leg)?;
            Some(
                ((leg.reach * fraction).powi(2) - horizontal(span).length_squared()).max(0.0).sqrt() - span.y,
            )
        });
        self.offset.position.y + spare.fold(def.size() * 2.0, f32::min)
    }
}

/// In the rest pose.
pub(super) fn hip_height(def: &WalkerDef) -> f32 {
    def.legs.iter().map(|leg| leg.hip.y).sum::<f32>() / def.legs.len() as f32
}
