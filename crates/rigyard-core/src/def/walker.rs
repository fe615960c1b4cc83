//! A walker's definition. Positions are in body space, in the rest pose.

use glam::{Affine3A, Quat, Vec3};

use super::leg_posture::LegPosture;
use super::stride_clip::StrideClip;
use crate::geometry::{PortableMath, Pose};
use crate::parts::{Avoidance, Character, Gait, Leg, ObjectId, Walker};
use crate::{Anchor, BodyIndex, BoneRef, LimbDef, RigsDef};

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
/// This fraction of a thigh, from the hip on, may overlap the walker's other legs. On many rigs it does at rest.
pub(crate) const SHARED_THIGH: f32 = 0.85;
/// A leg that stands within the second fraction of its reach from straight works nearer to straight than others,
/// in proportion, down to the first.
const STANDING_SLACK: [f32; 2] = [0.01, 0.05];
/// A foot that is longer to its ball than this fraction of the leg's reach lifts its heel by less.
const LONG_FOOT: f32 = 0.2;

/// A bone that the gait pitches about the body's X axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PitchedBone {
    pub bone: BoneRef,
    /// The body's X, in the bone's own axes.
    pub(crate) axis: Vec3,
    /// Its joint.
    at: Vec3,
    /// Its fraction of the angle.
    pub(crate) share: f32,
}

impl PitchedBone {
    pub fn new(bone: BoneRef, body_from_bone: Affine3A) -> Option<Self> {
        let linear = body_from_bone.matrix3;
        let axis = (linear.inverse() * Vec3::X * linear.determinant().signum()).try_normalize()?;
        Some(Self { bone, axis, at: body_from_bone.translation.into(), share: 1.0 })
    }
}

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
    /// From its root on.
    pub spine: Vec<PitchedBone>,
    /// From the spine's root to the farthest hip along it, in metres.
    pub spine_length: f32,
    pub clip: Option<StrideClip>,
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
    /// The limb's, in degrees a second.
    pub(crate) speed_limit: Option<f32>,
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
    /// The normal of the plane that the knee bends in, if the leg keeps to that and not to a side.
    knee_axis: Option<Vec3>,
    /// The least distance from hip to tip.
    pub(crate) min_extension: f32,
    /// The least horizontal distance from hip to tip. Zero for a foot that rests under its hip.
    pub(crate) min_spread: f32,
    /// From the tip to the point that the foot rolls on.
    pub ball: Vec3,
    /// In radians. Zero for a foot that does not lie flat.
    pub max_heel_roll: f32,
    pub(crate) toe_bone: Option<PitchedBone>,
    /// Scales the gap between any limit on the leg's extension and its full reach.
    slack: f32,
    pub(crate) posture: Option<LegPosture>,
}

impl LegDef {
    /// `base` is the pose of the root bone's parent, in body space.
    pub fn new(
        index: usize,
        limb: &LimbDef,
        leg: &Leg,
        base: Pose,
        spot: Vec3,
        toe_bone: Option<PitchedBone>,
    ) -> Self {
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
        let ankle = leg.ankle.max(radius + clearance * SOLE_CLEARANCES);
        let is_flat = limb.settings.orient_tip && leg.toe > 0.0;
        // A hoof is under its ankle and not ahead of it, and rolls on its edge with the rest of the foot.
        let to_toe = |toe: &PitchedBone| (toe.at - tip.translation).with_x(0.0);
        let bend_at = toe_bone.as_ref().map(to_toe).filter(|it| it.z > -it.y * 0.7);
        let toe_bone = toe_bone
            .filter(|_| is_flat)
            .map(|toe| PitchedBone { share: f32::from(bend_at.is_some()), ..toe });
        let ball = bend_at.unwrap_or(Vec3::new(0.0, -ankle, leg.toe));
        // A heel that tips past the ball lowers the ankle again.
        let heel_roll = (leg.heel_lift.to_radians() * (reach * LONG_FOOT / ball.z).min(1.0))
            .min(ball.z.portable_atan2(-ball.y));
        let [up, front] = [Vec3::Y, Vec3::Z].map(|axis| base.inverse_transform_vector(axis));
        let posture = LegPosture::of(limb, up, front);
        let swivel = posture.as_ref().and_then(LegPosture::swivel_axis).map(|axis| base.rotation * axis);
        let knee_side = swivel.or(side).unwrap_or(bend(&knee)).normalize_or(Vec3::Z);
        Self {
            object: limb.object,
            limb: index,
            spot: spot.with_y(0.0),
            hip,
            phase: leg.phase.fract(),
            reach,
            speed_limit: limb.settings.speed_limit,
            radius,
            padded_radius: radius + clearance,
            max_padded_radius: limb.links.iter().map(|link| link.radius).fold(0.0, f32::max) + clearance,
            avoids: limb.settings.avoidance != Avoidance::Off,
            toe: leg.toe,
            ankle,
            tip,
            bones,
            knee_side,
            knee_axis: (posture.is_some() && swivel.is_none()).then(|| line.cross(knee_side)),
            min_extension: ((bones[0] - bones[1]).abs() * 1.2).max(reach * MIN_EXTENSION),
            min_spread: Some((spot - hip).with_y(0.0).length())
                .filter(|&out| out > reach * MIN_SPREAD)
                .unwrap_or(0.0)
                * MIN_SPREAD,
            ball,
            max_heel_roll: if is_flat && swivel.is_none() { heel_roll } else { 0.0 },
            toe_bone,
            slack: 1.0,
            posture,
        }
    }

    /// A limit on the distance from hip to tip, in metres. `fraction` is of the reach, for a leg that stands bent.
    pub(crate) fn extension(&self, fraction: f32) -> f32 {
        self.reach * (1.0 - (1.0 - fraction) * self.slack)
    }

    pub fn is_left(&self) -> bool {
        self.spot.x > 0.0
    }

    /// Predicts the knee's position by analytic two-bone IK.
    pub(crate) fn knee(&self, hip: Vec3, tip: Vec3, body_rotation: Quat) -> Vec3 {
        let ([upper, lower], (line, span)) = (self.bones, (tip - hip).normalize_and_length());
        let along = ((span * span + upper * upper - lower * lower) / (2.0 * span.max(f32::EPSILON)))
            .clamp(-upper, upper);
        let side =
            self.knee_axis.map_or(body_rotation * self.knee_side, |axis| (body_rotation * axis).cross(line));
        let side = side.reject_from_normalized(line).normalize_or_zero();
        hip + line * along + side * (upper * upper - along * along).max(0.0).sqrt()
    }
}

impl WalkerDef {
    /// Orders the legs, and gives each its phase in the gait.
    pub fn in_step(mut self) -> Self {
        self.legs.sort_by(|a, b| b.is_left().cmp(&a.is_left()).then(b.hip.z.total_cmp(&a.hip.z)));
        let (count, left) = (self.legs.len(), self.legs.iter().filter(|leg| leg.is_left()).count());
        for (index, leg) in self.legs.iter_mut().enumerate() {
            let standing = (leg.hip + Vec3::Y * (self.settings.ride_height - leg.ankle)).distance(leg.spot);
            leg.slack =
                (1.0 - standing / leg.reach).clamp(STANDING_SLACK[0], STANDING_SLACK[1]) / STANDING_SLACK[1];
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

    /// Finds the clip that keeps in step, once the legs are in order.
    pub fn with_clip(self, rigs: &RigsDef, limbs: &[LimbDef]) -> Self {
        let legs: Vec<_> = self.legs.iter().map(|leg| &limbs[leg.limb]).collect();
        Self { clip: self.settings.clip_in_step.then(|| StrideClip::find(rigs, &legs)).flatten(), ..self }
    }

    /// Shares a bend evenly among a chain's bones but the first. That one turns back, so that the two ends of the
    /// back keep their heights.
    pub fn with_spine(mut self, mut spine: Vec<PitchedBone>) -> Self {
        let [root, rest @ ..] = &mut spine[..] else { return self };
        let Some(tip) = rest.last() else { return self };
        let way = (tip.at.z - root.at.z).signum();
        let along = |point: Vec3| (point.z - root.at.z) * way;
        let length = self.legs.iter().map(|leg| along(leg.hip)).fold(along(tip.at), f32::max);
        let share = way / rest.len() as f32;
        rest.iter_mut().for_each(|bone| bone.share = share);
        let back =
            rest.iter().map(|bone| share * (1.0 - along(bone.at) / length).clamp(0.0, 1.0)).sum::<f32>();
        root.share = -back;
        if length > 0.0 {
            (self.spine, self.spine_length) = (spine, length);
        }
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
