//! The body's height and tilt, which follow the feet through springs.

use glam::{Mat2, Quat, Vec2, Vec3, Vec3Swizzles};

use super::foot::{Foot, Footing};
use super::math::{ease, level};
use super::spring::Spring;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Pose;

/// The body sinks so as to keep each foot within this share of its leg's reach.
const EASY_REACH: f32 = 0.95;
/// Whatever the springs say, it sinks to keep a planted foot within this share.
const FULL_REACH: f32 = 0.992;
/// It sinks no more than this share of a leg's reach for a foot. Beyond that the foot has to step.
const DEEPEST_STOOP: f32 = 0.25;
/// Nor does it give up more than this share of its hips' height over the character's floor.
const DEEPEST_CROUCH: f32 = 0.55;
/// Feet that span less than this share of a leg's reach say little about the slope.
const LEAST_SPAN: f32 = 0.15;
/// A start or a stop throws the body no farther off its character than this share of a leg's reach.
const WIDEST_SWAY: f32 = 0.06;
/// The share of its speed of fall that the body takes into a landing.
const LANDING_GIVE: f32 = 0.4;

/// The plane that the feet stand on, about the character's origin and in the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plane {
    pub height: f32,
    /// The rise for each metre along X and Z.
    pub slope: Vec2,
}

impl Plane {
    pub(super) fn height_at(&self, offset: Vec3) -> f32 {
        self.height + self.slope.dot(offset.xz())
    }

    /// By least squares. `None` if no foot has a hold.
    fn under(def: &WalkerDef, feet: &[Foot], origin: Vec3) -> Option<Self> {
        let points = || {
            let soles = feet.iter().zip(&def.legs);
            soles.filter_map(|(foot, leg)| Some(foot.support()? - Vec3::Y * leg.ankle - origin))
        };
        let count = Some(points().count() as f32).filter(|&count| count > 0.0)?;
        let middle = points().sum::<Vec3>() / count;
        let mut spread = Mat2::IDENTITY * (def.size() * LEAST_SPAN).powi(2);
        let mut rise = Vec2::ZERO;
        for offset in points().map(|point| point - middle) {
            spread += Mat2::from_cols(offset.xz() * offset.x, offset.xz() * offset.z);
            rise += offset.xz() * offset.y;
        }
        let slope = (spread.inverse() * rise).clamp_length_max(1.2);
        Some(Self { height: middle.y - slope.dot(middle.xz()), slope })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodyPose {
    pub plane: Plane,
    /// From the character's origin, in the world's axes.
    pub shift: Spring,
    /// The slope that it takes, along the world's X and Z.
    pub lean: Spring,
}

/// How the character moved in a tick, apart from being carried.
#[derive(Clone, Copy, Default)]
pub(super) struct Travel {
    pub moved: Vec3,
    /// Across the ground, in m/s.
    pub velocity: Vec3,
    pub change: Vec3,
    /// Its vertical speed, if it has just come down.
    pub landed: Option<f32>,
    pub grounded: bool,
    /// In the air for more than a hop.
    pub aloft: bool,
}

impl BodyPose {
    /// It tilts about the middle of the hips, so that a slope does not throw them off the feet.
    pub(super) fn pose(&self, def: &WalkerDef, body: &Pose) -> Pose {
        let tilt = Quat::from_rotation_arc(Vec3::Y, (Vec3::Y - self.lean.at).normalize());
        let pivot = Vec3::Y * hip_height(def);
        Pose::from_parts(body.translation + self.shift.at + pivot - tilt * pivot, tilt * body.rotation)
    }

    pub(super) fn follow(&mut self, def: &WalkerDef, feet: &[Foot], body: &Pose, travel: &Travel, dt: f32) {
        let (settings, size) = (&def.settings, def.size());
        let was = self.shift.at.y;
        // In the air there is nothing to hold it anywhere but on its character.
        self.plane = Plane::under(def, feet, body.translation).filter(|_| !travel.aloft).unwrap_or_default();
        let feet = if travel.aloft { &[] } else { feet };
        if travel.grounded && travel.landed.is_none() {
            // The mover takes a stair in one jolt, which the body must not share.
            self.shift.at.y -= travel.moved.y;
        }
        self.shift.speed.y += travel.landed.unwrap_or(0.0) * LANDING_GIVE;
        self.shift.speed -= travel.change;
        let slope = self.plane.slope * settings.tilt;
        self.lean.follow(Vec3::new(slope.x, 0.0, slope.y), settings.smoothing, dt);

        let rise = |foot: &Foot| match &foot.footing {
            Footing::Stepping(step) => step.rise(settings.step_length),
            _ => 0.0,
        };
        let bob = settings.bob * feet.iter().map(rise).fold(0.0, f32::max);
        let standing = self.plane.height + settings.ride_height + bob;
        let lowest = standing - size * DEEPEST_STOOP;
        // A landing counts from where the hip will be by then, and more as it nears.
        let landing = |foot: &Foot, _: &LegDef| match &foot.footing {
            Footing::Stepping(step) => {
                Some(foot.support()?.lerp(step.to.pose.translation - foot.coming, ease(step.share * 2.5)))
            }
            _ => Some(foot.support()? - foot.coming),
        };
        // Crouching for the whole of a slope is smoother than ducking at each step down it.
        let downhill = -self.plane.slope.normalize_or_zero() * travel.velocity.length() / def.top_speed();
        let lowest_step = |foot: &Foot, leg: &LegDef| {
            let offset = body.rotation * foot.spot
                + Vec3::new(downhill.x, 0.0, downhill.y)
                    * settings.step_length
                    * self.plane.slope.length().min(0.45);
            Some(body.translation + offset.with_y(self.plane.height_at(offset) + leg.ankle))
        };
        let ceiling = self.ceiling(def, feet, body, EASY_REACH, landing).min(self.ceiling(
            def,
            feet,
            body,
            EASY_REACH,
            lowest_step,
        ));
        // Looking as far up the slope as the spring lags keeps it from sinking into a long climb.
        let climb = self.plane.slope.dot(travel.velocity.xz()) * settings.smoothing;
        let belly = settings.ride_height - (hip_height(def) + settings.ride_height) * DEEPEST_CROUCH;
        let goal = (standing.min(ceiling).max(lowest) + climb).max(belly);
        self.shift.follow(Vec3::Y * goal, settings.smoothing, dt);

        self.shift.at = level(self.shift.at).clamp_length_max(size * WIDEST_SWAY).with_y(self.shift.at.y);
        let planted = |foot: &Foot, _: &LegDef| match &foot.footing {
            Footing::Planted(hold) => Some(hold.pose.translation),
            _ => None,
        };
        let highest = self.ceiling(def, feet, body, FULL_REACH, planted).clamp(lowest, standing + size);
        let height = self.shift.at.y.clamp(lowest.min(was).min(highest), highest.max(lowest));
        if height != self.shift.at.y {
            // It goes on as it was pulled, or it would spring back as the foot lifts.
            self.shift.speed.y += (height - self.shift.at.y) / dt * 0.7;
            self.shift.at.y = height;
        }
    }

    /// The highest shift at which some feet are all within a share of their legs' reach.
    fn ceiling(
        &self,
        def: &WalkerDef,
        feet: &[Foot],
        body: &Pose,
        share: f32,
        tip: impl Fn(&Foot, &LegDef) -> Option<Vec3>,
    ) -> f32 {
        let pose = self.pose(def, body);
        let spare = feet.iter().zip(&def.legs).filter_map(|(foot, leg)| {
            let span = pose.transform_point(foot.hip) - tip(foot, leg)?;
            Some(((leg.reach * share).powi(2) - level(span).length_squared()).max(0.0).sqrt() - span.y)
        });
        self.shift.at.y + spare.fold(def.size() * 2.0, f32::min)
    }
}

/// In the rest pose.
pub(super) fn hip_height(def: &WalkerDef) -> f32 {
    def.legs.iter().map(|leg| leg.hip.y).sum::<f32>() / def.legs.len() as f32
}
