//! A walker's definition. Positions are in body space, in the rest pose.

use glam::{Quat, Vec3};

use crate::geometry::Pose;
use crate::parts::{Avoidance, Character, Gait, Leg, ObjectId, Walker};
use crate::{Anchor, BodyIndex, LimbDef};

/// In an alternating gait each foot swings for this fraction of the cycle. Under a half, one group lands
/// before the other lifts.
const ALTERNATING_SWING_FRACTION: f32 = 0.46;
/// A planted tip keeps this many times its limb's clearance from the ground, so that the solver does
/// not take the floor for an obstacle to push off.
const SOLE_CLEARANCES: f32 = 1.2;
/// The least clearance, as a fraction of a leg's reach. With none, a foot's casts would hit the ground that
/// it stands on.
const MIN_CLEARANCE: f32 = 0.003;
/// A leg folds no shorter than this fraction of its reach, whatever its bones allow.
const MIN_EXTENSION: f32 = 0.25;
/// A foot that rests out from its hip keeps this fraction of that spread, or the knee would whirl round.
const MIN_SPREAD: f32 = 0.4;

#[derive(Clone, Debug, PartialEq)]
pub struct WalkerDef {
    pub object: ObjectId,
    pub body: BodyIndex,
    pub settings: Walker,
    pub character: Character,
    pub layer: u8,
    /// The left side from front to back, and then the right.
    pub legs: Vec<LegDef>,
    /// The object that the walker keeps facing.
    pub face: Option<Anchor>,
    /// The fraction of a cycle that a foot swings for at top speed: one minus the duty factor.
    pub air: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LegDef {
    pub object: ObjectId,
    /// The leg's index among the world's limbs.
    pub limb: usize,
    /// The foot's resting spot, on the ground.
    pub spot: Vec3,
    pub hip: Vec3,
    /// The gait phase at which the foot lifts, from 0 to 1.
    pub phase: f32,
    pub reach: f32,
    /// The radius of the last link.
    pub radius: f32,
    /// The last link's radius plus the limb's clearance.
    pub(crate) padded_radius: f32,
    /// The thickest link's radius plus the limb's clearance.
    pub(crate) max_padded_radius: f32,
    /// False if the limb's avoidance is off. The gait then tests only the ground under the foot.
    pub(crate) avoids: bool,
    /// How far the foot reaches ahead of the tip.
    pub(crate) toe: f32,
    /// The tip's height above the ground when it is planted.
    pub ankle: f32,
    pub(crate) tip: Pose,
    /// The lengths of the thigh and the shin, for predicting the knee by two-bone IK.
    pub(crate) bones: [f32; 2],
    /// The side that the knee bends to.
    pub(crate) knee_side: Vec3,
    /// The least distance from hip to tip.
    pub(crate) min_extension: f32,
    /// The least horizontal distance from hip to tip. Zero for a foot that rests under its hip.
    pub(crate) min_spread: f32,
}

impl LegDef {
    /// `base` is the pose of the root bone's parent, in body space.
    pub fn new(index: usize, limb: &LimbDef, leg: &Leg, base: Pose, spot: Vec3) -> Self {
        let mut pose = base;
        let mut joints = Vec::new();
        for link in &limb.links {
            pose *= Pose::from_parts(link.offset, link.rest);
            joints.push(pose.translation);
        }
        let tip = Pose::from_parts(pose.transform_point(limb.tip_offset), pose.rotation);
        let (hip, reach) = (joints[0], limb.chain.reach());
        let line = (tip.translation - hip).normalize_or(Vec3::NEG_Y);
        let bend = |joint: &Vec3| (*joint - hip).reject_from_normalized(line);
        let knee = joints[1..].iter().max_by(|a, b| bend(a).length().total_cmp(&bend(b).length()));
        let knee = knee.copied().unwrap_or(hip.midpoint(tip.translation));
        let pole = limb.settings.pole.as_ref().map(|pole| base.rotation * pole.at);
        // With more than two links the pole turns their middle, which may not be on the knee's side.
        let side = pole.filter(|_| joints.len() == 2 || bend(&knee).length() < reach * 0.02);
        let bones = [hip.distance(knee), knee.distance(tip.translation)];
        let clearance = match &limb.settings.avoidance {
            Avoidance::Plan(planning) => planning.clearance,
            Avoidance::Steer(steering) => steering.touch,
            Avoidance::Off => 0.0,
        };
        let clearance = clearance.max(reach * MIN_CLEARANCE);
        let radius = limb.links[limb.links.len() - 1].radius;
        Self {
            object: limb.object,
            limb: index,
            spot: spot.with_y(0.0),
            hip,
            phase: leg.phase.fract(),
            reach,
            radius,
            padded_radius: radius + clearance,
            max_padded_radius: limb.links.iter().map(|link| link.radius).fold(0.0, f32::max) + clearance,
            avoids: limb.settings.avoidance != Avoidance::Off,
            toe: leg.toe,
            ankle: leg.ankle.max(radius + clearance * SOLE_CLEARANCES),
            tip,
            bones,
            knee_side: side.unwrap_or(bend(&knee)).normalize_or(Vec3::Z),
            min_extension: ((bones[0] - bones[1]).abs() * 1.2).max(reach * MIN_EXTENSION),
            min_spread: Some((spot - hip).with_y(0.0).length())
                .filter(|&out| out > reach * MIN_SPREAD)
                .unwrap_or(0.0)
                * MIN_SPREAD,
        }
    }

    pub fn is_left(&self) -> bool {
        self.spot.x > 0.0
    }

    /// Predicts the knee's position by analytic two-bone IK.
    pub(crate) fn knee(&self, hip: Vec3, tip: Vec3, body_rotation: Quat) -> Vec3 {
        let ([upper, lower], (line, span)) = (self.bones, (tip - hip).normalize_and_length());
        let along = ((span * span + upper * upper - lower * lower) / (2.0 * span.max(f32::EPSILON)))
            .clamp(-upper, upper);
        let side = (body_rotation * self.knee_side).reject_from_normalized(line).normalize_or_zero();
        hip + line * along + side * (upper * upper - along * along).max(0.0).sqrt()
    }
}

impl WalkerDef {
    /// Orders the legs, and gives each its phase in the gait.
    pub fn in_step(mut self) -> Self {
        self.legs.sort_by(|a, b| b.is_left().cmp(&a.is_left()).then(b.hip.z.total_cmp(&a.hip.z)));
        let (count, left) = (self.legs.len(), self.legs.iter().filter(|leg| leg.is_left()).count());
        for (index, leg) in self.legs.iter_mut().enumerate() {
            let (side, first, end) = if index < left { (0, 0, left) } else { (1, left, count) };
            leg.phase = match self.settings.gait {
                Gait::Alternating => ((index - first + side) % 2) as f32 * 0.5,
                Gait::Wave => (first + end - 1 - index) as f32 / count as f32,
                Gait::Custom(_) => leg.phase,
            };
        }
        self.air = match &self.settings.gait {
            Gait::Alternating => ALTERNATING_SWING_FRACTION,
            Gait::Wave => ALTERNATING_SWING_FRACTION * 2.0 / count as f32,
            Gait::Custom(phases) => phases.air,
        };
        self
    }

    /// The greatest speed that the steps can keep up with, in m/s.
    pub fn top_speed(&self) -> f32 {
        self.settings.step_length * self.air / (self.settings.step_time * (1.0 - self.air))
    }

    /// How long a cycle takes at top speed, in seconds.
    pub(crate) fn min_cycle_time(&self) -> f32 {
        self.settings.step_time / self.air
    }

    /// A leg's side and its rank from the front, such as "L2".
    pub fn mark(&self, leg: usize) -> String {
        let is_left = self.legs[leg].is_left();
        let rank = self.legs[..=leg].iter().filter(|other| other.is_left() == is_left).count();
        format!("{}{rank}", if is_left { 'L' } else { 'R' })
    }

    /// The mean reach of the legs, in metres. Tolerances scale with it.
    pub fn size(&self) -> f32 {
        self.legs.iter().map(|leg| leg.reach).sum::<f32>() / self.legs.len() as f32
    }
}
