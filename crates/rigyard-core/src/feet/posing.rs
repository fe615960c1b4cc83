//! Turns a foot's place into the moves of its leg's bones.

use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use super::foot::{Foot, SOFT_REACH};
use super::leg_ik;
use super::moment::Moment;
use super::place::flat;
use crate::def::feet::{MAX_SEGMENTS, PlacedLeg, Sole};
use crate::geometry::{Pose, wrapped_angle};

/// The most that a heel rises about the toe to keep a foot in reach, in radians.
const MOST_HEEL_RISE: f32 = 0.5;
/// A heel is not raised unless a radian gains this share of the leg's length. Too low and a hoof flicks over.
const LEAST_LEVER: f32 = 0.03;
/// With its ball this share of a leg's length above its heel, a foot has nothing to rise on.
const HEEL_STRIKE: f32 = 0.01;
/// The knee follows this share of its foot's turn.
const KNEE_TURN: f32 = 0.6;

/// A rig as the clips have it.
pub(super) struct Posing<'a> {
    pub moment: &'a Moment<'a>,
    pub bones: &'a [Affine3A],
    pub stance_from_carrier: Affine3A,
    /// The body's move, in the stance.
    pub body: Pose,
    pub weight: f32,
}

/// Turns about a point, and takes that point to another.
fn about(from: Vec3, to: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(to - rotation * from, rotation)
}

/// The moves of one leg's bones, in the stance.
pub(super) struct LegMoves {
    segments: ArrayVec<Pose, MAX_SEGMENTS>,
    foot: Pose,
    toe: Pose,
    /// How far the foot is from where it should be.
    pub miss: f32,
}

impl LegMoves {
    pub(super) fn bones<'a>(&'a self, leg: &'a PlacedLeg) -> impl Iterator<Item = (usize, Pose)> + 'a {
        let (bones, segments) = (&leg.bones, self.segments.iter().copied());
        let feet = bones.foot.iter().chain(&bones.followers).map(|&bone| (bone, self.foot));
        bones.segments.iter().copied().zip(segments).chain(feet).chain(bones.toe.map(|bone| (bone, self.toe)))
    }
}

impl Posing<'_> {
    fn joint(&self, bone: usize) -> Vec3 {
        self.stance_from_carrier.transform_point3(self.bones[bone].translation.into())
    }

    pub(super) fn leg(&self, leg: &PlacedLeg, foot: &mut Foot) -> LegMoves {
        let moves = self.fit(leg, foot);
        let (shin, outward) = (moves.segments[moves.segments.len() - 1], self.moment.axes());
        let mut drawn: Sole = foot.sole.iter().map(|_| Vec3::ZERO).collect();
        for &(nth, (bone, point, weight)) in &leg.loose {
            let point = self.stance_from_carrier.transform_point3(self.bones[bone].transform_point3(point));
            drawn[nth] += flat(outward * (shin * point - moves.foot * point).xz()) * weight;
        }
        if foot.steady(drawn, self.moment.size) { self.fit(leg, foot) } else { moves }
    }

    fn fit(&self, leg: &PlacedLeg, foot: &Foot) -> LegMoves {
        let (moment, ankle, hip) = (self.moment, foot.pose.ankle, self.body * foot.pose.hip);
        let (inward, rotation) = (Quat::from_rotation_y(-moment.yaw), foot.place.rotation());
        let placed = foot.place.origin - moment.origin + foot.detour + rotation * (Vec3::Y * ankle.y);
        let rotation = Quat::IDENTITY.slerp(inward * rotation, self.weight).normalize();
        let mut toe = about(ankle, ankle.lerp(inward * placed, self.weight), rotation);

        let own = foot.pose.hip.distance(ankle);
        let heel = match leg.bones.toe {
            Some(bone) => {
                let reach = own.max(leg.reach * SOFT_REACH);
                let share = self.on_ball(foot, (self.joint(bone) - ankle).xz());
                self.heel_rise(toe * self.joint(bone), toe * ankle, hip, (reach, share))
            }
            None => Pose::IDENTITY,
        };
        let wanted = heel * (toe * ankle);
        let target = within(wanted - hip, own.max(leg.reach * 0.998));

        let twist = wrapped_angle(foot.place.yaw - moment.yaw) * KNEE_TURN * self.weight;
        let turned = Quat::from_rotation_y(twist) * self.body.rotation;
        let joints: ArrayVec<_, { MAX_SEGMENTS + 1 }> =
            leg.bones.segments.iter().map(|&bone| self.joint(bone)).chain([ankle]).collect();
        let segments: ArrayVec<_, MAX_SEGMENTS> =
            joints.windows(2).map(|it| turned * (it[1] - it[0])).collect();
        let hinge = |(&bone, &axis): (&usize, &Vec3)| {
            let axis = self.stance_from_carrier.transform_vector3(self.bones[bone].transform_vector3(axis));
            turned * axis.normalize_or(Vec3::X)
        };
        let hinges: ArrayVec<_, MAX_SEGMENTS> =
            leg.bones.segments.iter().zip(&leg.hinges).map(hinge).collect();
        let mut turns = leg_ik::solve(&segments, &hinges, target);
        let length = turns.iter().zip(&segments).map(|(turn, &it)| *turn * it).sum::<Vec3>().length();
        // A leg that cannot fold so far puts its foot farther out, and never farther down.
        if length > target.length() * 1.001 {
            let level = target.xz().normalize_or(Vec2::Y) * (length * length - target.y * target.y).sqrt();
            turns = leg_ik::solve(&segments, &hinges, flat(level).with_y(target.y));
        }
        let (mut end, mut moved) = (hip, ArrayVec::new());
        for (nth, turn) in turns.into_iter().enumerate() {
            moved.push(about(joints[nth], end, turn * turned));
            end += turn * segments[nth];
        }
        let mut sole = heel * toe;
        sole.translation += end - wanted;
        toe.translation += end - wanted;
        LegMoves { segments: moved, foot: sole, toe, miss: end.distance(wanted) }
    }

    /// 1 if the front of a sole is as low as any of it, and 0 for a foot that stands on its heel.
    fn on_ball(&self, foot: &Foot, to_ball: Vec2) -> f32 {
        let front = foot.sole.iter().filter(|it| it.xz().dot(to_ball) >= to_ball.length_squared() * 0.6);
        let raised = front.map(|it| it.y - foot.pose.low).reduce(f32::min).unwrap_or(0.0);
        (1.0 - raised / (HEEL_STRIKE * self.moment.size)).max(0.0)
    }

    /// The turn about the ball of the foot that brings the ankle within `reach` of the hip, or a share of that turn.
    fn heel_rise(&self, ball: Vec3, ankle: Vec3, hip: Vec3, (reach, share): (f32, f32)) -> Pose {
        let (lever, excess) = (ankle - ball, ankle.distance(hip) - reach);
        let Some(axis) = flat(lever.xz()).cross(Vec3::Y).try_normalize().filter(|_| excess > 0.0) else {
            return Pose::IDENTITY;
        };
        let gain = axis.cross(lever).dot((hip - ankle).normalize_or_zero());
        let least = LEAST_LEVER * self.moment.size;
        // Both fade, so that nothing jumps as a foot that points down passes the vertical.
        let share = share * (gain.min(lever.xz().length()) / least - 1.0).clamp(0.0, 1.0);
        about(ball, ball, Quat::from_axis_angle(axis, (excess / gain.max(least)).min(MOST_HEEL_RISE) * share))
    }
}

/// An ankle that is too far from its hip goes straight up, so that it neither slides nor meets a riser.
fn within(ankle: Vec3, reach: f32) -> Vec3 {
    if ankle.length() <= reach {
        return ankle;
    }
    let level = ankle.xz().clamp_length_max((reach * 0.85).max(ankle.xz().length() * reach / ankle.length()));
    flat(level).with_y((reach * reach - level.length_squared()).max(0.0).sqrt().copysign(ankle.y))
}
