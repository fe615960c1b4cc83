//! Analytic IK for a leg of hinges under a ball: one number folds all the hinges together, and the hip then aims
//! the leg. The pose depends on the foot's place alone, so a limb that follows it cannot drift into a twist.

use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec3};

use super::chain::{LinkDef, MAX_LINKS};
use crate::LimbDef;
use crate::geometry::{PortableMath, Pose};
use crate::parts::{BoneHinge, BoneJoint};

/// The folds at which the leg's length is tabled. At 0 it is as modelled.
const FOLD_RANGE: [f32; 2] = [-4.0, 2.0];
const FOLD_SAMPLES: usize = 37;
/// At a fold of 1 every hinge has about these log-odds of its range, however it was modelled.
const FOLDED_LOGIT: f32 = 0.6;
/// A hinge opens to this many radians short of straight.
const LEAST_BEND: f32 = 0.03;
/// Steps of regula falsi between two tabled folds.
const REFINEMENTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
struct Hinge {
    axis: Vec3,
    /// In radians from the rest pose.
    open: f32,
    folded: f32,
    /// Where the rest pose lies between them, as log-odds.
    rest_logit: f32,
}

#[derive(Clone, Debug, PartialEq)]
struct Segment {
    rest: Quat,
    to_next: Vec3,
    hinge: Option<Hinge>,
}

/// What decides the plane that the leg bends in, in the space of its base.
#[derive(Clone, Copy, Debug, PartialEq)]
enum BendPlane {
    /// It keeps this normal, as a leg under the body does.
    Across(Vec3),
    /// It holds this direction, and swivels about it as an insect's leg does.
    Through(Vec3),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LegPosture {
    segments: Vec<Segment>,
    /// From the ankle to the tip, if the last link is a foot that takes the target's rotation.
    foot: Option<Vec3>,
    /// Folds, each with the leg's length. The lengths fall.
    lengths: Vec<(f32, f32)>,
    /// The normal of the plane that it bends in, with the hip at rest.
    normal: Vec3,
    plane: BendPlane,
}

impl Hinge {
    /// `None` for any other joint, and for a hinge with no limits to say which way it folds.
    fn of(link: &LinkDef, to_next: Vec3) -> Option<Self> {
        let BoneJoint::Hinge(BoneHinge { axis, limits: Some(limits) }) = &link.joint else { return None };
        let axis = axis.try_normalize()?;
        let [from, to] =
            [link.rest.inverse() * link.offset, to_next].map(|it| it.reject_from_normalized(axis));
        let bend = from.cross(to).dot(axis).portable_atan2(from.dot(to));
        let (min, max) = (limits.min.to_radians(), limits.max.to_radians());
        let folded = if (bend + max).abs() >= (bend + min).abs() { max } else { min };
        let open = (LEAST_BEND.copysign(bend + folded) - bend).clamp(min, max);
        let share = (open / (open - folded)).clamp(0.02, 0.9);
        (open != folded).then(|| Self {
            axis,
            open,
            folded,
            rest_logit: (share / (1.0 - share)).portable_ln(),
        })
    }

    fn turn(&self, fold: f32) -> Quat {
        let logit = self.rest_logit + fold * (FOLDED_LOGIT - self.rest_logit).max(1.0);
        Quat::from_axis_angle(
            self.axis,
            self.open + (self.folded - self.open) / (1.0 + (-logit).portable_exp()),
        )
    }
}

impl Segment {
    fn rotation(&self, fold: f32) -> Quat {
        self.hinge.as_ref().map_or(self.rest, |hinge| self.rest * hinge.turn(fold))
    }
}

impl LegPosture {
    /// `up` and `front` are the body's, in the space of the limb's base. `None` for any other kind of chain.
    pub(crate) fn of(limb: &LimbDef, up: Vec3, front: Vec3) -> Option<Self> {
        let is_free = |link: &LinkDef| matches!(link.joint, BoneJoint::Ball(_)) && link.stiffness < 1.0;
        let (links, last) = (&limb.links, limb.links.len() - 1);
        let foot = (limb.settings.orient_tip && is_free(&links[last])).then_some(limb.tip_offset);
        let segment = |nth: usize| {
            let (link, to_next) =
                (&links[nth], links.get(nth + 1).map_or(limb.tip_offset, |next| next.offset));
            let is_fixed = nth == 0 || link.stiffness >= 1.0 || to_next == Vec3::ZERO;
            let hinge = if is_fixed { None } else { Some(Hinge::of(link, to_next)?) };
            Some(Segment { rest: link.rest, to_next, hinge })
        };
        let segments: Vec<_> =
            (0..links.len() - usize::from(foot.is_some())).map(segment).collect::<Option<_>>()?;
        if !is_free(&links[0]) || limb.settings.orient_tip != foot.is_some() {
            return None;
        }
        let mut it =
            Self { segments, foot, lengths: Vec::new(), normal: Vec3::X, plane: BendPlane::Through(up) };
        for nth in 0..FOLD_SAMPLES {
            let fold =
                FOLD_RANGE[0] + (FOLD_RANGE[1] - FOLD_RANGE[0]) * nth as f32 / (FOLD_SAMPLES - 1) as f32;
            let length = it.ankle(fold).length();
            match it.lengths.last() {
                Some(last) if length >= last.1 && fold > 0.0 => break,
                Some(last) if length >= last.1 => it.lengths.clear(),
                _ => {}
            }
            it.lengths.push((fold, length));
        }
        let line = it.ankle(0.0).try_normalize()?;
        let sprawls = line.reject_from_normalized(up).length() > -line.dot(up) * 0.7;
        let pole = limb.settings.pole.as_ref().map(|pole| pole.at);
        let side = pole.unwrap_or(if sprawls { up } else { front });
        it.normal = match pole {
            Some(_) => it.ankle(0.5).cross(it.joints(0.5).take(it.segments.len().max(1) - 1).sum()),
            None => line.cross(side),
        }
        .try_normalize()?;
        it.plane = if sprawls { BendPlane::Through(side) } else { BendPlane::Across(line.cross(side)) };
        Some(it).filter(|it| it.lengths.len() > 1)
    }

    /// The direction that a sprawling leg swivels about and bends toward, in the space of its base.
    pub(crate) fn swivel_axis(&self) -> Option<Vec3> {
        if let BendPlane::Through(side) = self.plane { side.try_normalize() } else { None }
    }

    /// The far end of each segment, from the hip.
    fn joints(&self, fold: f32) -> impl Iterator<Item = Vec3> {
        self.segments.iter().scan((Quat::IDENTITY, Vec3::ZERO), move |(turn, at), segment| {
            *turn *= segment.rotation(fold);
            *at += *turn * segment.to_next;
            Some(*at)
        })
    }

    fn ankle(&self, fold: f32) -> Vec3 {
        self.joints(fold).last().unwrap_or_default()
    }

    /// The fold that comes nearest to a length.
    fn fold_for(&self, length: f32) -> f32 {
        let after = self.lengths.partition_point(|it| it.1 > length).clamp(1, self.lengths.len() - 1);
        let (mut long, mut short) = (self.lengths[after - 1], self.lengths[after]);
        let between = |long: (f32, f32), short: (f32, f32)| {
            long.0 + (short.0 - long.0) * ((long.1 - length) / (long.1 - short.1).max(1e-9)).clamp(0.0, 1.0)
        };
        for _ in 0..REFINEMENTS {
            let fold = between(long, short);
            let found = (fold, self.ankle(fold).length());
            *(if found.1 > length { &mut long } else { &mut short }) = found;
        }
        between(long, short)
    }

    /// Each link against the one before it, for a tip that is given from the hip and in the axes of the base.
    /// `None` if the tip is at the hip, or leaves the plane of the leg open.
    pub(crate) fn rotations(&self, tip: Pose) -> Option<ArrayVec<Quat, MAX_LINKS>> {
        let ankle = tip.translation - tip.rotation * self.foot.unwrap_or_default();
        let fold = self.fold_for(ankle.length());
        let normal = match self.plane {
            BendPlane::Across(normal) => normal,
            BendPlane::Through(side) => ankle.cross(side),
        };
        let frame = |line: Vec3, normal: Vec3| {
            let line = line.try_normalize()?;
            let normal = normal.reject_from_normalized(line).try_normalize()?;
            Some(Quat::from_mat3(&Mat3::from_cols(line, normal, line.cross(normal))))
        };
        let mut rotations: ArrayVec<_, MAX_LINKS> =
            self.segments.iter().map(|it| it.rotation(fold)).collect();
        rotations[0] = frame(ankle, normal)? * frame(self.ankle(fold), self.normal)?.inverse() * rotations[0];
        if self.foot.is_some() {
            rotations.push(rotations.iter().product::<Quat>().inverse() * tip.rotation);
        }
        Some(rotations)
    }
}
