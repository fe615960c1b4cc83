//! One rig's foot placement, as a world's definition holds it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::contacts::ClipContacts;
use super::legs::{Armature, ArmatureBone, LegBones, MAX_SEGMENTS, PlacedLeg, SkinPoint, Sole};
use crate::def::index::BodyIndex;
use crate::def::rig::RigsDef;
use crate::geometry::{Clip, Pose, affine};
use crate::parts::{Feet, ObjectId};

/// How many poses of the animator's clip are looked at, to learn how the knees bend.
const LESSONS: u8 = 12;
/// Soles within this share of a leg's length of the origin's height stand on a floor at that height.
const ON_ORIGIN: f32 = 0.12;

#[derive(Clone, Debug, PartialEq)]
pub struct FeetDef {
    pub object: ObjectId,
    pub settings: Feet,
    /// The object that shows the model.
    pub model: ObjectId,
    pub(crate) carrier: Option<BodyIndex>,
    /// The stance is the space that the clips were made in. Its floor is at Y = 0.
    pub(crate) carrier_from_stance: Pose,
    /// The whole rig. `rig` numbers its bones from the first of these.
    pub(crate) bones: Range<usize>,
    pub(crate) skeleton: usize,
    pub(crate) animator: Option<usize>,
    pub(crate) rig: Arc<FeetRig>,
}

/// What all the copies of a prefab share.
#[derive(Debug)]
pub(crate) struct FeetRig {
    pub legs: Vec<PlacedLeg>,
    /// The bones that carry the body.
    pub body: Vec<usize>,
    /// The mean length of its legs, in metres.
    pub size: f32,
    armature: Armature,
    clips: Vec<Arc<Clip>>,
    /// For each clip. A model may have a hundred, so each is studied when it first plays.
    contacts: Vec<OnceLock<ClipContacts>>,
}

impl PartialEq for FeetRig {
    fn eq(&self, other: &Self) -> bool {
        (&self.legs, &self.body, &self.armature, &self.clips)
            == (&other.legs, &other.body, &other.armature, &other.clips)
    }
}

/// What a [`FeetDef`] is made from. Bones are numbered from the first of `bones`.
pub struct FeetSource {
    pub object: ObjectId,
    pub settings: Feet,
    pub skeleton: usize,
    pub bones: Range<usize>,
    /// The model's origin and its turn, on the body that carries it.
    pub carrier_from_model: Pose,
    pub legs: Vec<LegBones>,
    pub body: Vec<usize>,
    /// The vertices that go with the legs.
    pub skin: Vec<SkinPoint>,
}

/// Why feet are not placed. A leg goes by its place among the legs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeetFault {
    TooFewLegs,
    NoKnee(usize),
    TooManySegments(usize),
    NoLength(usize),
}

impl FeetFault {
    /// What is wrong with legs that have these numbers of segments, if anything is.
    pub fn among(segments: impl Iterator<Item = usize> + Clone) -> Option<Self> {
        let of_leg = |(leg, count): (usize, usize)| match count {
            ..2 => Some(Self::NoKnee(leg)),
            2..=MAX_SEGMENTS => None,
            _ => Some(Self::TooManySegments(leg)),
        };
        segments.clone().enumerate().find_map(of_leg).or((segments.count() < 2).then_some(Self::TooFewLegs))
    }
}

impl FeetDef {
    pub fn new(rigs: &RigsDef, source: FeetSource) -> Result<Self, FeetFault> {
        let FeetSource { object, settings, skeleton, bones, carrier_from_model, legs, body, mut skin } =
            source;
        FeetFault::among(legs.iter().map(|leg| leg.segments.len())).map_or(Ok(()), Err)?;
        skin.retain(|point| point.bones().all(|bone| bone < bones.len()));
        let model = &rigs.skeletons[skeleton];
        let animator = rigs.animators.iter().position(|it| it.bones.iter().any(|it| bones.contains(&it.0)));
        let lesson = animator.map(|at| &*rigs.animators[at].clip.clip);
        let build = |carrier_from_stance: &Pose| {
            let armature = armature(rigs, skeleton, &bones, carrier_from_stance);
            let moments = lesson.into_iter().flat_map(|clip| {
                (0..LESSONS).map(move |nth| Some((clip, clip.duration * f32::from(nth) / f32::from(LESSONS))))
            });
            let poses: Vec<_> = [None].into_iter().chain(moments).map(|it| armature.posed(it)).collect();
            let leg = |(nth, leg): (usize, &LegBones)| {
                PlacedLeg::new(leg.clone(), &armature, &skin, &poses).ok_or(FeetFault::NoLength(nth))
            };
            let legs = legs.iter().enumerate().map(leg).collect::<Result<Vec<_>, _>>()?;
            // The rest pose is left out if there is a clip: some rigs rest with their legs in the air.
            let shown = poses[usize::from(lesson.is_some())..].iter();
            let lows = shown.flat_map(|pose| {
                legs.iter().map(|leg| leg.measure(pose, &Affine3A::IDENTITY, &mut Sole::new()).low)
            });
            let floor = lows.fold(f32::MAX, f32::min);
            Ok((armature, legs, floor))
        };
        let mut carrier_from_stance = carrier_from_model;
        let (mut armature, mut legs, floor) = build(&carrier_from_stance)?;
        let size = legs.iter().map(|leg| leg.length).sum::<f32>() / legs.len() as f32;
        let rests_on_origin = || {
            let rest = armature.posed(None);
            legs.iter().any(|it| {
                it.measure(&rest, &Affine3A::IDENTITY, &mut Sole::new()).low.abs() < ON_ORIGIN * size
            })
        };
        if floor.abs() > ON_ORIGIN * size && !rests_on_origin() {
            carrier_from_stance *= Pose::from_translation(Vec3::Y * floor);
            (armature, legs, _) = build(&carrier_from_stance)?;
        }
        let (clips, contacts) = (model.clips.clone(), model.clips.iter().map(|_| OnceLock::new()).collect());
        Ok(Self {
            object,
            settings,
            model: model.object,
            carrier: rigs.bones[bones.start].carrier,
            carrier_from_stance,
            bones,
            skeleton,
            animator,
            rig: Arc::new(FeetRig { legs, body, size, armature, clips, contacts }),
        })
    }

    /// What one of the model's clips does with the feet. `None` for any other clip.
    pub fn contacts(&self, clip: &Clip) -> Option<&ClipContacts> {
        let rig = &*self.rig;
        let at = rig.clips.iter().position(|it| **it == *clip)?;
        Some(rig.contacts[at].get_or_init(|| ClipContacts::of(clip, &rig.armature, &rig.legs)))
    }

    /// The mean length of its legs, in metres.
    pub fn leg_length(&self) -> f32 {
        self.rig.size
    }
}

fn armature(rigs: &RigsDef, skeleton: usize, bones: &Range<usize>, carrier_from_stance: &Pose) -> Armature {
    let stance_from_carrier = affine(&carrier_from_stance.inverse());
    let own = |bone: usize| bones.contains(&bone).then(|| bone - bones.start);
    let bone = |def: &crate::def::rig::BoneDef| {
        let parent = def.parent.and_then(|parent| own(parent.0));
        let above = if parent.is_some() { Affine3A::IDENTITY } else { stance_from_carrier };
        ArmatureBone {
            parent,
            above_from_local: above * def.above_from_local,
            rest: def.rest,
            end: def.end - bones.start,
        }
    };
    let nodes = rigs.skeletons[skeleton].nodes.iter();
    Armature {
        bones: rigs.bones[bones.clone()].iter().map(bone).collect(),
        bone_of_node: nodes.map(|node| own(node.as_ref()?.bone?.0)).collect(),
    }
}
