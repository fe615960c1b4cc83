//! All that a walker keeps from one tick to the next, and the order of its tick.

use std::ops::Range;

use glam::Vec3;
use xxhash_rust::xxh3::Xxh3;

use super::body_pose::{BodyPose, Travel, hip_height};
use super::foot::{Foot, Footing, Hold, LegOrder, belt};
use super::ground::Ground;
use super::limit_input::InputLimits;
use super::passage::Passage;
use super::rhythm::Rhythm;
use super::{FootReport, Hindrance, WalkerDef, WalkerReport, WalkerStatus, level};
use crate::geometry::Pose;
use crate::ik::LimbReport;
use crate::{CharacterState, ColliderIndex, CollisionWorld, Footing as Support};

/// A step has landed when the tip is within this share of the leg's reach from its hold.
const LANDED: f32 = 5e-4;
/// The feet keep their holds through this many seconds in the air, unless it jumped.
const HOP: f32 = 0.12;
/// A hanging foot is drawn this share of the way from its spot to its hip.
const TUCK: f32 = 0.2;
/// The velocity that steps are aimed by follows the real one at this rate, in 1/s.
const SENSE_RATE: f32 = 40.0;
/// Under these shares of the speed that it wants, it reports that it is slowed, and stopped.
const SLOWED: f32 = 0.7;
const STOPPED: f32 = 0.05;
/// Seconds enough for any spring to come to rest.
const FOR_GOOD: f32 = 1e3;

/// A clone is a checkpoint, and steps to the same bits.
#[derive(Clone, Debug)]
pub struct GaitState {
    pub(super) feet: Vec<Foot>,
    pub(super) rhythm: Rhythm,
    pub(super) body_pose: BodyPose,
    pub(super) passage: Passage,
    pub(super) input_limits: InputLimits,
    /// The character's pose, and the carriage's.
    pub(super) body: Pose,
    pub(super) pose: Pose,
    /// The gait's seconds in a real one, and the limb that is slowing it.
    pub(super) tempo: f32,
    pub(super) snag: Option<Hindrance>,
    /// What it expects over its floor, in metres and in radians about Y for each of the gait's seconds.
    pub(super) velocity: Vec3,
    pub(super) spin: f32,
    /// As it really was in the last tick.
    last_velocity: Vec3,
    /// What the character stands on, and where that was.
    floor: Option<(ColliderIndex, Pose)>,
    /// What the character is up against.
    barrier: Option<ColliderIndex>,
    /// In seconds.
    airborne: f32,
}

impl GaitState {
    pub fn new(def: &WalkerDef, body: Pose) -> Self {
        Self {
            feet: def.legs.iter().map(|leg| Foot::new(leg, &body)).collect(),
            rhythm: Rhythm::default(),
            body_pose: BodyPose::default(),
            passage: Passage::default(),
            input_limits: InputLimits::default(),
            body,
            pose: body,
            tempo: 1.0,
            snag: None,
            velocity: Vec3::ZERO,
            spin: 0.0,
            last_velocity: Vec3::ZERO,
            floor: None,
            barrier: None,
            airborne: 0.0,
        }
    }

    /// Where the rig is carried, given where the character is.
    pub fn carry(&self, def: &WalkerDef, body: &Pose) -> Pose {
        self.body_pose.pose(def, body)
    }

    /// For each leg.
    pub fn orders(&self, dt: f32) -> impl Iterator<Item = LegOrder> {
        self.feet.iter().map(move |foot| foot.order(dt))
    }

    /// Drops every reference to some despawned colliders, whose indices may be used again.
    pub fn forget(&mut self, colliders: &Range<usize>) {
        let is_gone = |collider: ColliderIndex| colliders.contains(&collider.0);
        self.feet.iter_mut().for_each(|foot| foot.forget(is_gone, &self.pose));
        self.floor.take_if(|(floor, _)| is_gone(*floor));
        self.barrier.take_if(|barrier| is_gone(*barrier));
        for limit in [&mut self.passage.end, &mut self.input_limits.slide, &mut self.input_limits.check] {
            limit.take_if(|(_, why)| matches!(*why, Hindrance::Wall(Some(wall)) if is_gone(wall)));
        }
    }

    pub(super) fn is_aloft(&self) -> bool {
        self.airborne > HOP
    }

    pub(super) fn floor(&self) -> Option<ColliderIndex> {
        self.floor.map(|(collider, _)| collider)
    }

    /// Puts the feet down where the character starts, so that the first tick already shows its stance.
    pub fn stand(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (ground, grounded) = (Ground::of(def, world), state.footing == Support::Grounded);
        let still = Travel { grounded, ..Travel::default() };
        self.body = world.bodies()[def.body.0].pose;
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        self.body_pose.shift.at.y = def.settings.ride_height;
        self.airborne = if grounded { 0.0 } else { HOP * 2.0 };
        // The first footholds tell how the body lies, and from there it may reach others.
        for _ in 0..3 {
            self.pose = self.carry(def, &self.body);
            self.survey(def, &ground, FOR_GOOD);
            self.feet
                .iter_mut()
                .zip(&def.legs)
                .for_each(|(foot, leg)| foot.footing = Footing::Hanging(leg.tip, Vec3::ZERO));
            (0..def.legs.len()).filter(|_| grounded).for_each(|index| self.plant(def, &ground, index));
            self.pose_body(def, &still, FOR_GOOD);
        }
    }

    /// Places the feet and the body, once the character has moved.
    pub fn advance(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (body, dt) = (world.bodies()[def.body.0], world.cooked().def.settings.dt());
        if !body.in_world() {
            return;
        }
        let (ground, before) = (Ground::of(def, world), self.pose);
        let (travel, is_flung) = self.sense(def, world, state, body.pose, dt);
        self.pose = self.carry(def, &self.body);

        // On the way down, the feet reach for the ground as soon as it is near.
        let is_rising = is_flung || (self.is_aloft() && travel.moved.y >= 0.0);
        let fallen_past =
            if self.is_aloft() { body.pose.translation.y + def.character.step } else { f32::MAX };
        for foot in &mut self.feet {
            foot.ride(world, dt);
            let is_lost = |hold: &Hold| {
                is_rising
                    || hold.pose.translation.y > fallen_past
                    || hold.on.is_some_and(|on| !world.is_present(on))
            };
            if foot.hold().is_some_and(is_lost) {
                foot.let_go(&before);
            }
        }
        self.survey(def, &ground, dt);
        if !is_rising {
            self.step_feet(def, &ground, dt);
        }
        self.pose_body(def, &travel, dt);
        self.feel_hips(def, &ground);
        self.barrier = self.is_barred().then(|| ground.ahead_of(def, self.input_limits.allowed)).flatten();
    }

    fn survey(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let way = if self.input_limits.aim == Vec3::ZERO {
            self.input_limits.allowed
        } else {
            self.input_limits.aim
        };
        self.passage.survey(def, ground, &self.body, &self.pose, way);
        let course = self.course(self.input_limits.wanted, self.input_limits.wanted_turn);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            self.passage.draw_in(def, leg, leg.straddled(def, course), &mut foot.spot, dt);
        }
    }

    /// Carries the body over the feet, and then sets each limb's goal.
    fn pose_body(&mut self, def: &WalkerDef, travel: &Travel, dt: f32) {
        self.body_pose.follow(def, &self.feet, &self.body, travel, dt);
        self.pose = self.carry(def, &self.body);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            let standing = foot.spot + Vec3::Y * (leg.ankle - def.settings.ride_height);
            let hang = Pose::from_parts(standing.lerp(leg.hip, TUCK), leg.tip.rotation);
            foot.aim(&self.pose, hang, leg, def.settings.step_length, dt);
        }
    }

    /// Works out how the character moved over its floor, and whether it jumped or was put elsewhere.
    fn sense(
        &mut self,
        def: &WalkerDef,
        world: &CollisionWorld,
        state: &CharacterState,
        body: Pose,
        dt: f32,
    ) -> (Travel, bool) {
        let carried = match self.floor {
            Some((floor, was)) if world.pose(floor) != was => world.pose(floor) * was.inv_mul(&self.body),
            _ => self.body,
        };
        let conveyed = self.floor.map_or(Vec3::ZERO, |(floor, _)| belt(world, floor) * dt);
        let mut moved = body.translation - carried.translation - conveyed;
        let teleported =
            (body.translation - self.body.translation - state.velocity * dt).length() > def.size();
        if teleported {
            moved = Vec3::ZERO;
        }
        let front = (body.rotation * carried.rotation.inverse()) * Vec3::Z;
        let (velocity, grounded) = (level(moved) / dt, state.footing == Support::Grounded);
        let change = velocity - level(self.last_velocity);
        let landed = (grounded && self.airborne > 0.0).then_some(self.last_velocity.y.max(-def.size() * 6.0));
        let share = 1.0 - (-SENSE_RATE * dt).exp();
        // Steps are aimed for the speed that it is about to have, unless something is holding it back.
        let InputLimits { wanted, allowed, wanted_turn, turn, check, .. } = self.input_limits;
        let (going, turning) = (velocity / self.tempo, front.x.atan2(front.z) / dt / self.tempo);
        let granted = match check {
            Some((share, Hindrance::Stretched { .. })) => share.max(0.5),
            Some((share, _)) => share,
            None => 1.0,
        };
        let is_free = going.distance(allowed) <= allowed.length() * 0.5 + def.top_speed() * STOPPED * 0.1;
        let gain = if is_free { def.settings.acceleration * def.settings.step_time } else { 0.0 };
        let expected = going.move_towards(wanted * granted, gain).clamp_length_max(def.top_speed());
        self.velocity = self.velocity.lerp(expected, share);
        let is_turning = (turning - turn).abs() <= turn.abs() * 0.5;
        self.spin +=
            (if is_turning { turning.midpoint(wanted_turn * granted) } else { turning } - self.spin) * share;

        let jumped = !grounded && moved.y / dt > def.character.jump.max(0.5) * 0.6;
        self.airborne = match (grounded, jumped) {
            (true, _) => 0.0,
            (false, true) => self.airborne.max(HOP) + dt,
            (false, false) => self.airborne + dt,
        };
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        (self.body, self.last_velocity) = (body, moved / dt);
        (Travel { moved, velocity, change, landed, grounded, aloft: self.is_aloft() }, teleported)
    }

    /// Learns where the limbs really got to. `limb_report` takes a [`crate::LegDef::limb`]. Every field
    /// of `report` is overwritten, and its buffer is reused.
    pub fn review<'a>(
        &mut self,
        def: &WalkerDef,
        limb_report: impl Fn(usize) -> &'a LimbReport,
        dt: f32,
        report: &mut WalkerReport,
    ) {
        let mut feet = std::mem::take(&mut report.feet);
        feet.clear();
        for (index, leg) in def.legs.iter().enumerate() {
            let (spot, foot, limb) = (self.spot(index), &mut self.feet[index], limb_report(leg.limb));
            foot.hip = self.pose.inverse_transform_point(limb.links[0].capsule.ends[0]);
            foot.lag = foot.goal.translation - limb.tip.translation;
            foot.joint_speed = limb.links.iter().map(|link| link.speed).fold(0.0, f32::max);
            if let Footing::Stepping(step) = foot.footing
                && step.share >= 1.0
                && limb.tip.translation.distance(step.to.pose.translation) <= leg.reach * LANDED
            {
                foot.footing = Footing::Planted(step.to);
            }
            let sole = |pose: Pose| {
                pose.translation - pose.rotation * leg.tip.rotation.inverse() * Vec3::Y * leg.ankle
            };
            feet.push(FootReport {
                phase: foot.phase(),
                spot,
                ground: foot.hold().and_then(|hold| Some((hold.on?, sole(hold.pose)))),
                arc: if let Footing::Stepping(step) = &foot.footing { Some(step.arc()) } else { None },
                slip: if let Footing::Planted(_) = foot.footing { foot.lag.length() } else { 0.0 },
                candidates: foot.candidates.clone(),
            });
        }
        let status = self.status(def);
        self.set_tempo(def, dt);
        let least = |gap: fn(&LimbReport) -> f32| {
            def.legs.iter().map(|leg| gap(limb_report(leg.limb))).fold(f32::MAX, f32::min)
        };
        *report = WalkerReport {
            status,
            body_pose: self.pose,
            body_height: hip_height(def) + self.body_pose.shift.at.y - self.body_pose.plane.height,
            slip: feet.iter().map(|foot| foot.slip).fold(0.0, f32::max),
            least_clearance: least(|limb| limb.least_clearance),
            wall_clearance: least(|limb| limb.wall_clearance),
            feet,
            state_hash: self.state_hash(),
        };
    }

    /// Whether the mover has met something that the feelers did not.
    fn is_barred(&self) -> bool {
        level(self.last_velocity).length() < self.input_limits.allowed.length() * self.tempo * STOPPED
    }

    fn status(&self, def: &WalkerDef) -> WalkerStatus {
        let InputLimits { allowed, check, turn, crowding, .. } = self.input_limits;
        let narrow = (self.passage.is_narrow() && allowed != Vec3::ZERO)
            .then_some((1.0 - crowding, Hindrance::Narrow));
        let checks = [check, self.input_limits.slide, self.snag.map(|why| (self.tempo, why)), narrow]
            .into_iter()
            .flatten();
        let check = checks.min_by(|a, b| a.0.total_cmp(&b.0));
        let is_still = self.spot_speed(self.course(self.velocity, self.spin)) < def.top_speed() * STOPPED;
        match check {
            _ if self.is_aloft() => WalkerStatus::Airborne,
            Some((share, why)) if share < STOPPED => WalkerStatus::Stopped(why),
            _ if self.is_barred() => WalkerStatus::Stopped(Hindrance::Wall(self.barrier)),
            Some((share, why)) if share < SLOWED => WalkerStatus::Slowed(why),
            _ if allowed == Vec3::ZERO && turn == 0.0 && is_still => WalkerStatus::Standing,
            _ => WalkerStatus::Walking,
        }
    }

    fn state_hash(&self) -> u64 {
        let BodyPose { shift, lean, .. } = self.body_pose;
        let own = [shift.at, shift.speed, lean.at, lean.speed, self.velocity, self.input_limits.allowed];
        let feet = self.feet.iter().flat_map(|foot| [foot.spot, foot.goal.translation]);
        let mut hash = Xxh3::new();
        for vector in own.into_iter().chain(feet).chain([Vec3::new(self.rhythm.clock, self.spin, self.tempo)])
        {
            vector.to_array().iter().for_each(|x| hash.update(&x.to_le_bytes()));
        }
        hash.digest()
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.feet)
    }
}
