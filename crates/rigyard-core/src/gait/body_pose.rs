//! The body's height and tilt, which follow the feet's support plane through critically damped springs.

use glam::{Mat2, Quat, Vec2, Vec3, Vec3Swizzles};

use super::foot::{Foot, FootState};
use super::math::{horizontal, smoothstep};
use super::spring::DampedSpring;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::{PortableMath, Pose};

/// The body's target height keeps each foot within this fraction of its leg's reach.
const SOFT_REACH: f32 = 0.95;
/// The body's height is clamped, overriding the spring, to keep a planted foot within this fraction of its
/// leg's reach.
const HARD_REACH: f32 = 0.992;
/// The body sinks no more than this fraction of a leg's reach for a foot. Beyond that the foot has to step.
const MAX_DIP: f32 = 0.25;
/// The body gives up no more than this fraction of the hips' height over the character's floor.
const MAX_CROUCH: f32 = 0.55;
/// The time over which the clips' lowering of the hips is averaged, in seconds.
const CLIP_DROP_TIME: f32 = 0.5;
/// Regularises the plane fit: feet that span less than this fraction of a leg's reach say little about the
/// slope.
const MIN_SUPPORT_SPAN: f32 = 0.15;
/// A start or a stop moves the body off its character by at most this fraction of a leg's reach.
const MAX_SWAY: f32 = 0.06;
/// The fraction of the falling speed that the body's spring takes on at a landing.
const LANDING_COMPLIANCE: f32 = 0.4;

/// The plane that the feet stand on, relative to the character's origin and in world axes.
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

    /// Fits a plane to the soles by least squares. `None` if every foot is hanging.
    fn fit(def: &WalkerDef, feet: &[Foot], origin: Vec3) -> Option<Self> {
        let points = || {
            let soles = feet.iter().zip(&def.legs);
            soles.filter_map(|(foot, leg)| Some(foot.support()? - Vec3::Y * leg.ankle - origin))
        };
        let count = Some(points().count() as f32).filter(|&count| count > 0.0)?;
        let centroid = points().sum::<Vec3>() / count;
        let mut covariance = Mat2::IDENTITY * (def.size() * MIN_SUPPORT_SPAN).squared();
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
    /// The body's offset from the character's origin, in world axes.
    pub offset: DampedSpring,
    /// The body's slope along world X and Z.
    pub tilt: DampedSpring,
    /// The spine's arch in X, in radians.
    pub bend: DampedSpring,
    /// The offset below which the belly would scrape the ground, if it hangs low enough to.
    pub scraping_height: Option<f32>,
    /// How far the clips hold the hips below the rest pose on average, in metres.
    pub clip_drop: f32,
}

/// How the character moved in a tick, relative to its floor.
#[derive(Clone, Copy, Default)]
pub(super) struct CharacterMotion {
    /// The displacement, in metres.
    pub moved: Vec3,
    /// The horizontal velocity, in m/s.
    pub velocity: Vec3,
    /// The change in `velocity` since the last tick.
    pub change: Vec3,
    /// The vertical velocity before landing, if the character landed in this tick.
    pub landed: Option<f32>,
    pub grounded: bool,
    /// The character has been in the air for longer than a hop.
    pub airborne: bool,
}

impl BodyPose {
    /// The body's world pose. It tilts about the middle of the hips, so that a slope does not move the hips
    /// off the feet.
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
        // In the air the feet support nothing, so the body follows the character alone.
        self.plane = SupportPlane::fit(def, feet, character_pose.translation)
            .filter(|_| !motion.airborne)
            .unwrap_or_default();
        let drop = hip_height(def) - feet.iter().map(|foot| foot.hip.y).sum::<f32>() / feet.len() as f32;
        self.clip_drop += (drop - self.clip_drop) * (1.0 - (-dt / CLIP_DROP_TIME).portable_exp());
        // A lowered body and a clip that walks with bent knees do not add up to a crouch.
        let ride_height = settings.ride_height + self.clip_drop.min(-settings.ride_height).max(0.0);
        let feet = if motion.airborne { &[] } else { feet };
        if motion.grounded && motion.landed.is_none() {
            // The mover climbs a stair in one tick. Cancel that jolt, and let the spring catch up.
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
        let standing = self.plane.height + ride_height + bob;
        let lowest = standing - size * MAX_DIP;
        let before = self.pose(def, character_pose);
        // A landing is measured from where the hip will be by then, and counts for more as it nears.
        let landing = |foot: &Foot, leg: &LegDef| match &foot.state {
            FootState::Stepping(step) => Some(
                foot.support()?
                    .lerp(step.to.pose.translation - foot.hip_travel, smoothstep(step.progress * 2.5)),
            ),
            FootState::Planted(lock) => {
                let hip = before.transform_point(foot.hip) + foot.hip_travel;
                Some(leg.planted_tip(hip, &lock.pose, lock.roll_room) - foot.hip_travel)
            }
            FootState::Hanging(..) => None,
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
        // Leading up the slope by the spring's lag keeps the body from sinking into a long climb.
        let climb = self.plane.slope.dot(motion.velocity.xz()) * settings.smoothing;
        let min_height = settings.ride_height - (hip_height(def) + settings.ride_height) * MAX_CROUCH;
        let target = (standing.min(max_height).max(lowest) + climb).max(min_height);
        let target =
            self.scraping_height.map_or(target, |it| target.max((it + climb).min(max_height + climb)));
        self.offset.follow(Vec3::Y * target, settings.smoothing, dt);

        self.offset.position =
            horizontal(self.offset.position).clamp_length_max(size * MAX_SWAY).with_y(self.offset.position.y);
        let planted = |foot: &Foot, leg: &LegDef| match &foot.state {
            FootState::Planted(lock) => Some(leg.rolled(lock.pose, foot.heel_roll).translation),
            _ => None,
        };
        let highest =
            self.max_height(def, feet, character_pose, HARD_REACH, planted).clamp(lowest, standing + size);
        let height = self.offset.position.y.clamp(lowest.min(previous).min(highest), highest.max(lowest));
        if height != self.offset.position.y {
            // Give the spring the clamp's velocity, or the body would spring back as the foot lifts.
            self.offset.velocity.y += (height - self.offset.position.y) / dt * 0.7;
            self.offset.position.y = height;
        }
    }

    /// The highest offset at which every point that `tip` gives is within `fraction` of its leg's reach.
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
                (leg.extension(fraction).squared() - horizontal(span).length_squared()).max(0.0).sqrt()
                    - span.y,
            )
        });
        self.offset.position.y + spare.fold(def.size() * 2.0, f32::min)
    }
}

/// The mean height of the hips in the rest pose, in metres.
pub(super) fn hip_height(def: &WalkerDef) -> f32 {
    def.legs.iter().map(|leg| leg.hip.y).sum::<f32>() / def.legs.len() as f32
}
