//! One foot: planted, stepping or hanging.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Candidate, FootPhase, LegDef, StepArc, Verdict, ease, level};
use crate::geometry::Pose;
use crate::parts::Zone;
use crate::physics::{ColliderIndex, CollisionWorld};

/// A foot that turns with its target points its toes down by this many radians in a full step.
const CURL: f32 = 0.6;
/// A foot in the air keeps within this share of its leg's reach. Nearer to 1, the knee snaps straight.
const AIRBORNE_REACH: f32 = 0.975;
/// A hanging foot closes on its place at this rate, in 1/s.
const HANG_RATE: f32 = 12.0;

/// A pose of the tip, kept in the axes of what it stands on so that it rides along.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub on: Option<ColliderIndex>,
    local: Pose,
    /// Where that is at this tick.
    pub pose: Pose,
}

impl Hold {
    pub fn new(world: &CollisionWorld, on: Option<ColliderIndex>, pose: Pose) -> Self {
        Self { on, local: on.map_or(pose, |on| world.pose(on).inv_mul(&pose)), pose }
    }

    fn ride(&mut self, world: &CollisionWorld, dt: f32) {
        let Some(on) = self.on else { return };
        let (ground, belt) = (world.pose(on), belt(world, on));
        if belt != Vec3::ZERO || world.stage().def.colliders[on.0].mount.body.is_some() {
            self.local.translation += ground.inverse_transform_vector(belt * dt);
            self.pose = ground * self.local;
        }
    }
}

/// How fast a conveyor's surface moves over its collider.
pub fn belt(world: &CollisionWorld, collider: ColliderIndex) -> Vec3 {
    let (stage, def) = (world.stage(), &world.stage().def);
    let Some(zone) = def.colliders[collider.0].zone.map(|zone| &def.zones[zone]) else { return Vec3::ZERO };
    let Zone::Conveyor(belt) = &zone.zone else { return Vec3::ZERO };
    stage.pose(&zone.mount, world.bodies()).rotation * belt.velocity
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: Hold,
    pub to: Hold,
    pub lift: f32,
    /// How long it takes.
    pub seconds: f32,
    /// Of its time. It goes on past 1 while the limb is late.
    pub share: f32,
    /// The ideal place that it was aimed for, from the landing.
    pub aimed: Vec3,
    /// What a change of aim would have made the foot jump by, and the share at which it came.
    pub swerve: (Vec3, f32),
}

impl Step {
    pub fn arc(&self) -> StepArc {
        StepArc { from: self.from.pose.translation, to: self.to.pose.translation, lift: self.lift }
    }

    pub fn point(&self) -> Vec3 {
        let (share, (swerve, since)) = (self.share.min(1.0), self.swerve);
        self.arc().at(share) + swerve * (1.0 - ease((share - since) / (1.0 - since)))
    }

    /// From 0 on the ground to 1 in the middle of a step of at least `length`.
    pub fn rise(&self, length: f32) -> f32 {
        let way = level(self.to.pose.translation - self.from.pose.translation);
        (self.share.min(1.0) * PI).sin().powi(2) * (way.length() / length).min(1.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Footing {
    Planted(Hold),
    Stepping(Step),
    /// With the tip in the body's axes.
    Hanging(Pose),
}

#[derive(Clone, Debug)]
pub struct Foot {
    pub footing: Footing,
    /// In the character's axes, drawn in if the way is narrow.
    pub spot: Vec3,
    /// In the carriage's axes, where the clips last had it.
    pub hip: Vec3,
    /// Where the limb is sent.
    pub goal: Pose,
    /// From where the tip really got to, to that.
    pub lag: Vec3,
    /// Why its last search found nothing.
    pub refusal: Option<Verdict>,
    /// Seconds before it may search out of turn again.
    pub rest: f32,
    pub candidates: Arc<[Candidate]>,
}

impl Foot {
    pub fn new(leg: &LegDef, body: &Pose) -> Self {
        Self {
            footing: Footing::Hanging(leg.tip),
            spot: leg.spot,
            hip: leg.hip,
            goal: *body * leg.tip,
            lag: Vec3::ZERO,
            refusal: None,
            rest: 0.0,
            candidates: Arc::default(),
        }
    }

    pub fn phase(&self) -> FootPhase {
        match self.footing {
            Footing::Planted(_) => FootPhase::Planted,
            Footing::Stepping(_) => FootPhase::Stepping,
            Footing::Hanging(_) => FootPhase::Hanging,
        }
    }

    /// Where it stands, or is about to.
    pub fn hold(&self) -> Option<&Hold> {
        match &self.footing {
            Footing::Planted(hold) | Footing::Stepping(Step { to: hold, .. }) => Some(hold),
            Footing::Hanging(_) => None,
        }
    }

    pub fn ride(&mut self, world: &CollisionWorld, dt: f32) {
        match &mut self.footing {
            Footing::Planted(hold) => hold.ride(world, dt),
            Footing::Stepping(step) => {
                [&mut step.from, &mut step.to].into_iter().for_each(|it| it.ride(world, dt))
            }
            Footing::Hanging(_) => {}
        }
    }

    /// `carriage` is that of the tick in which the goal was set.
    pub fn let_go(&mut self, carriage: &Pose) {
        self.footing = Footing::Hanging(carriage.inv_mul(&self.goal.append_translation(-self.lag)));
    }

    /// The tip's height if it went straight from hold to hold, and where it is across the ground.
    pub fn support(&self) -> Option<Vec3> {
        match &self.footing {
            Footing::Planted(hold) => Some(hold.pose.translation),
            Footing::Stepping(step) => {
                Some(step.from.pose.translation.lerp(step.to.pose.translation, ease(step.share)))
            }
            Footing::Hanging(_) => None,
        }
    }

    /// Sets the goal for this tick. `hang` is where a foot with no foothold goes, in the body's axes.
    pub fn aim(&mut self, carriage: &Pose, hang: Pose, reach: f32, step_length: f32, dt: f32) {
        let hip = carriage.transform_point(self.hip);
        self.goal = match &mut self.footing {
            Footing::Planted(hold) => hold.pose,
            Footing::Stepping(step) => {
                let turn = step.from.pose.rotation.slerp(step.to.pose.rotation, ease(step.share));
                let curl = CURL * step.rise(step_length) * (1.5 - step.share.min(1.0));
                // It sets off as stretched as it stood.
                let most = reach * (1.0 - (1.0 - AIRBORNE_REACH) * ease(step.share * 4.0));
                let point = step.point();
                Pose::from_parts(
                    if point.distance(hip) > most { hip.move_towards(point, most) } else { point },
                    Quat::from_axis_angle(carriage.rotation * Vec3::X, curl) * turn,
                )
            }
            Footing::Hanging(tip) => {
                let share = 1.0 - (-HANG_RATE * dt).exp();
                tip.translation = tip.translation.lerp(hang.translation, share);
                tip.rotation = tip.rotation.slerp(hang.rotation, share);
                *carriage * *tip
            }
        };
    }
}
