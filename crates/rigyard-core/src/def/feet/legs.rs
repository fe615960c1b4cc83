//! A rig's legs, with a few points of each sole that stand for its skin.

use arrayvec::ArrayVec;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::print::Print;
use crate::geometry::{Clip, PortableMath, Trs};

pub(crate) const MAX_SEGMENTS: usize = 6;
const MAX_SOLE_POINTS: usize = 40;
/// Points of a sole within this share of the leg's length of its lowest bear weight.
const CONTACT_BAND: f32 = 0.002;
/// A leg straightens by this share of what is left beyond the longest that its rig shows it. At 1 a horse
/// walks on stilts.
const EXTRA_REACH: f32 = 0.5;
/// In degrees above the horizon, each with how many directions round it a sole's outermost vertices are kept.
const RINGS: [(f32, u8); 4] = [(-78.0, 8), (-40.0, 6), (-5.0, 8), (40.0, 2)];

/// A sole's points, with X and Z measured from the ankle and Y from the clip's floor.
pub(crate) type Sole = ArrayVec<Vec3, MAX_SOLE_POINTS>;

/// A vertex of a skin. Each influence is a bone, the vertex in that bone's space, and a weight. The heaviest
/// comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct SkinPoint(ArrayVec<(usize, Vec3, f32), 4>);

impl SkinPoint {
    /// Keeps the heaviest four. `None` without any.
    pub fn new(influences: impl IntoIterator<Item = (usize, Vec3, f32)>) -> Option<Self> {
        let mut all: Vec<_> = influences.into_iter().filter(|it| it.2 > 0.005).collect();
        all.sort_by(|a, b| b.2.total_cmp(&a.2));
        all.truncate(4);
        let total: f32 = all.iter().map(|it| it.2).sum();
        (!all.is_empty()).then(|| Self(all.iter().map(|&(bone, at, it)| (bone, at, it / total)).collect()))
    }

    fn on(bone: usize, at: Vec3) -> Self {
        Self([(bone, at, 1.0)].into_iter().collect())
    }

    pub(super) fn bone(&self) -> usize {
        self.0[0].0
    }

    pub(super) fn bones(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|it| it.0)
    }

    fn at(&self, bones: &[Affine3A]) -> Vec3 {
        self.0.iter().map(|&(bone, at, weight)| bones[bone].transform_point3(at) * weight).sum()
    }
}

/// Bones are numbered from the first of their rig.
#[derive(Clone, Debug, PartialEq)]
pub struct LegBones {
    /// From the hip down.
    pub segments: Vec<usize>,
    pub foot: Option<usize>,
    pub toe: Option<usize>,
    pub followers: Vec<usize>,
}

/// A rig's bones apart from any world, so that a clip can be studied before it plays.
#[derive(Debug, PartialEq)]
pub(super) struct Armature {
    pub bones: Vec<ArmatureBone>,
    /// For each node of the model.
    pub bone_of_node: Vec<Option<usize>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct ArmatureBone {
    pub parent: Option<usize>,
    /// To its parent, or to the stance: the upright space whose floor is at Y = 0.
    pub above_from_local: Affine3A,
    pub rest: Trs,
    pub end: usize,
}

impl Armature {
    /// Each bone in the stance, at a time in a clip or else at rest.
    pub(super) fn posed(&self, moment: Option<(&Clip, f32)>) -> Vec<Affine3A> {
        let mut locals: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
        if let Some((clip, seconds)) = moment {
            for track in clip.tracks() {
                if let Some(&Some(bone)) = self.bone_of_node.get(track.node) {
                    track.apply(seconds, &mut locals[bone], &mut []);
                }
            }
        }
        let mut posed: Vec<Affine3A> = Vec::with_capacity(locals.len());
        for (bone, local) in self.bones.iter().zip(locals) {
            let own = bone.above_from_local * local.affine();
            posed.push(bone.parent.map_or(own, |parent| posed[parent] * own));
        }
        posed
    }

    fn is_under(&self, bone: usize, top: usize) -> bool {
        (top..self.bones[top].end).contains(&bone)
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct PlacedLeg {
    pub bones: LegBones,
    /// Where the last segment ends.
    ankle: SkinPoint,
    sole: Vec<SkinPoint>,
    /// The share of some of those points that goes with the leg and not with the foot. Each has the point's place
    /// in the sole, and then an influence.
    pub loose: Vec<(usize, (usize, Vec3, f32))>,
    /// For each joint between segments, the axis that flexes it, in the space of the segment above.
    pub hinges: Vec<Vec3>,
    /// The most that it shows of its length from hip to ankle, in metres.
    pub reach: f32,
    /// From the hip to the sole when it is straight, in metres.
    pub length: f32,
    /// Where its hip is, seen from above.
    pub home: Vec2,
}

/// A leg as a clip has it, in the stance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LegPose {
    pub hip: Vec3,
    pub ankle: Vec3,
    pub print: Print,
    /// The height of the sole's lowest point. Many clips go a little below their floor.
    pub low: f32,
}

impl LegPose {
    pub(super) fn lerp(&self, to: &Self, share: f32) -> Self {
        Self {
            hip: self.hip.lerp(to.hip, share),
            ankle: self.ankle.lerp(to.ankle, share),
            print: self.print.lerp(to.print, share),
            low: self.low + (to.low - self.low) * share,
        }
    }
}

/// How much of the foot's weight a point bears, from its height over the lowest.
pub(crate) fn contact_weight(above_lowest: f32, leg_length: f32) -> f32 {
    (1.0 - above_lowest / (CONTACT_BAND * leg_length)).max(0.0).squared()
}

impl PlacedLeg {
    /// `poses` show how the rig moves, and the first is its rest pose. `None` if the leg has no length.
    pub(super) fn new(
        bones: LegBones,
        armature: &Armature,
        skin: &[SkinPoint],
        poses: &[Vec<Affine3A>],
    ) -> Option<Self> {
        let (rest, &last) = (&poses[0], bones.segments.last()?);
        let joint = |pose: &[Affine3A], bone: usize| Vec3::from(pose[bone].translation);
        let ends = || bones.foot.iter().chain(&bones.toe).chain(&bones.followers).copied();
        let skin_under = |top: usize| skin.iter().filter(move |it| armature.is_under(it.bone(), top));
        let ankle = match bones.foot.or(bones.followers.first().copied()) {
            Some(bone) => SkinPoint::on(bone, Vec3::ZERO),
            None => {
                let away = |point: &&SkinPoint| point.at(rest).distance(joint(rest, last));
                let tip = skin_under(last).max_by(|a, b| away(a).total_cmp(&away(b)))?;
                SkinPoint::on(last, rest[last].inverse().transform_point3(tip.at(rest)))
            }
        };
        let flesh: Vec<_> = ends().flat_map(skin_under).map(|point| (point, point.at(rest))).collect();
        let mut sole = outline(&flesh, |bone| bones.toe.is_some_and(|toe| armature.is_under(bone, toe)));
        if sole.is_empty() {
            sole.push(ankle.clone());
        }

        let joints = |pose: &[Affine3A]| -> Vec<Vec3> {
            bones.segments.iter().map(|&bone| joint(pose, bone)).chain([ankle.at(pose)]).collect()
        };
        let hinge = |nth: usize| {
            let bend = |pose: &Vec<Affine3A>, axis: &dyn Fn(&[Vec3]) -> Vec3| {
                let own = pose[bones.segments[nth]].inverse().transform_vector3(axis(&joints(pose)));
                own * pose[bones.segments[nth]].matrix3.y_axis.length()
            };
            let shown = |at: &[Vec3]| {
                (at[nth + 1] - at[nth])
                    .normalize_or_zero()
                    .cross((at[nth + 2] - at[nth + 1]).normalize_or_zero())
            };
            // A leg that is never seen to bend has its knee in front, and each joint below folds the other way.
            let assumed = bend(rest, &|_| Vec3::X * if nth.is_multiple_of(2) { 0.02 } else { -0.02 });
            (poses.iter().map(|pose| bend(pose, &shown)).sum::<Vec3>() + assumed).normalize_or(Vec3::X)
        };
        let at_rest = joints(rest);
        let straight: f32 = at_rest.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let span = |pose: &Vec<Affine3A>| joint(pose, bones.segments[0]).distance(ankle.at(pose));
        let longest = poses.iter().map(span).fold(0.0, f32::max).min(straight);
        let lowest = sole.iter().map(|point| point.at(rest).y).fold(f32::MAX, f32::min);
        let is_loose = |bone: usize| bones.foot.is_some() && !ends().any(|end| armature.is_under(bone, end));
        let influences =
            sole.iter().enumerate().flat_map(|(nth, point)| point.0.iter().map(move |&it| (nth, it)));
        let leg = Self {
            loose: influences.filter(|(_, it)| is_loose(it.0)).collect(),
            hinges: (0..bones.segments.len() - 1).map(hinge).collect(),
            reach: longest + (straight - longest) * EXTRA_REACH,
            length: straight + (ankle.at(rest).y - lowest).max(0.0),
            home: at_rest[0].xz(),
            bones,
            ankle,
            sole,
        };
        (straight.is_normal() && leg.length.is_finite()).then_some(leg)
    }

    /// `bones` are in some space, which `stance_from_space` leaves.
    pub(crate) fn measure(
        &self,
        bones: &[Affine3A],
        stance_from_space: &Affine3A,
        sole: &mut Sole,
    ) -> LegPose {
        let ankle = stance_from_space.transform_point3(self.ankle.at(bones));
        let hip = stance_from_space.transform_point3(bones[self.bones.segments[0]].translation.into());
        let (mut print, mut low) = (Print::EMPTY, f32::MAX);
        sole.clear();
        for point in &self.sole {
            let at = stance_from_space.transform_point3(point.at(bones)) - ankle.with_y(0.0);
            (print, low) = (print.union(Print { min: at.xz(), max: at.xz() }), low.min(at.y));
            sole.push(at);
        }
        LegPose { hip, ankle, print, low }
    }
}

/// The vertices that lie farthest out in some directions. A foot bends at its toe, so the underside of each
/// half gets an outline of its own.
fn outline(flesh: &[(&SkinPoint, Vec3)], is_toe: impl Fn(usize) -> bool) -> Vec<SkinPoint> {
    let mut kept: Vec<(&SkinPoint, Vec3)> = Vec::new();
    for (ring, (elevation, count)) in RINGS.into_iter().enumerate() {
        let halves: &[Option<bool>] = if ring == 0 { &[Some(false), Some(true)] } else { &[None] };
        for nth in 0..count {
            let (up, out) = elevation.to_radians().portable_sin_cos();
            let (x, z) = (std::f32::consts::TAU * f32::from(nth) / f32::from(count)).portable_sin_cos();
            let direction = Vec3::new(x * out, up, z * out);
            for half in halves {
                let among = flesh.iter().filter(|it| half.is_none_or(|toe| is_toe(it.0.bone()) == toe));
                let farthest = among.max_by(|a, b| a.1.dot(direction).total_cmp(&b.1.dot(direction)));
                let new = farthest.filter(|it| kept.iter().all(|old| old.1 != it.1));
                kept.extend(new);
            }
        }
    }
    kept.into_iter().map(|(point, _)| point.clone()).collect()
}
