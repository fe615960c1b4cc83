//! Giving bones their roles by hand, and what a rig's roles still lack.

use crate::parts::field::Choice;
use crate::parts::{LimbKind, LimbPart, ObjectId, Rig, RigLimb, Role, Side};
use crate::sim::Scene;

/// A role as a person picks it. Bones that share one are put in the order of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Nothing,
    Hips,
    Spine,
    Neck,
    Head,
    Tail,
    /// By its place in the rig's limbs.
    Limb(usize, LimbPick),
    /// The first long bone of a limb that the rig does not have yet.
    NewLimb(LimbKind, Side),
    Twist,
    Helper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimbPick {
    Girdle,
    Segment,
    End,
    Toe,
    Follower,
}

impl Pick {
    pub const PLAIN: [Self; 8] = [
        Self::Nothing,
        Self::Hips,
        Self::Spine,
        Self::Neck,
        Self::Head,
        Self::Tail,
        Self::Twist,
        Self::Helper,
    ];

    pub fn of(rig: &Rig, bone: ObjectId) -> Self {
        if let Some(limb) = rig.limbs.iter().position(|limb| limb.followers.contains(&bone)) {
            return Self::Limb(limb, LimbPick::Follower);
        }
        match rig.role(bone) {
            None => Self::Nothing,
            Some(Role::Hips) => Self::Hips,
            Some(Role::Spine(_)) => Self::Spine,
            Some(Role::Neck(_)) => Self::Neck,
            Some(Role::Head) => Self::Head,
            Some(Role::Tail(_)) => Self::Tail,
            Some(Role::Limb { limb, part: LimbPart::Girdle }) => Self::Limb(limb, LimbPick::Girdle),
            Some(Role::Limb { limb, part: LimbPart::Segment(_) }) => Self::Limb(limb, LimbPick::Segment),
            Some(Role::Limb { limb, part: LimbPart::End }) => Self::Limb(limb, LimbPick::End),
            Some(Role::Limb { limb, part: LimbPart::Toe }) => Self::Limb(limb, LimbPick::Toe),
            Some(Role::Twist) => Self::Twist,
            Some(Role::Helper) => Self::Helper,
        }
    }

    /// Those of one of a rig's limbs.
    pub fn in_limb(rig: &Rig, limb: usize) -> impl Iterator<Item = Self> {
        use LimbPick::*;
        let has_toe = rig.limbs[limb].kind == LimbKind::Leg;
        let picks = [Girdle, Segment, End, Toe, Follower].into_iter();
        picks.filter(move |&it| it != Toe || has_toe).map(move |it| Self::Limb(limb, it))
    }

    /// Enough under the name of its limb, if it has one.
    pub fn name(self, rig: &Rig) -> String {
        match self {
            Self::Nothing => "None".to_owned(),
            Self::Limb(_, LimbPick::Segment) => "long bone".to_owned(),
            Self::Limb(_, LimbPick::Follower) => "loose claw".to_owned(),
            Self::Limb(limb, LimbPick::Girdle) => rig.limbs[limb].part_name(LimbPart::Girdle),
            Self::Limb(limb, LimbPick::End) => rig.limbs[limb].part_name(LimbPart::End),
            Self::Limb(limb, LimbPick::Toe) => rig.limbs[limb].part_name(LimbPart::Toe),
            Self::NewLimb(kind, side) => {
                format!("{} {}", side.chosen_name(), kind.chosen_name().to_lowercase())
            }
            plain => format!("{plain:?}"),
        }
    }

    /// The rig with a bone in this role and no other. A bone that had the role alone loses it.
    pub fn given(self, scene: &Scene, rig: &Rig, bone: ObjectId) -> Rig {
        let mut rig = rig.clone();
        rig.retain(|id| id != bone);
        let join = |bones: &mut Vec<ObjectId>| {
            bones.insert(bones.partition_point(|&it| scene.index_of(it) < scene.index_of(bone)), bone);
        };
        match self {
            Self::Nothing => {}
            Self::Hips => rig.hips = Some(bone),
            Self::Spine => join(&mut rig.spine),
            Self::Neck => join(&mut rig.neck),
            Self::Head => rig.head = Some(bone),
            Self::Tail => join(&mut rig.tail),
            Self::Limb(limb, LimbPick::Girdle) => rig.limbs[limb].girdle = Some(bone),
            Self::Limb(limb, LimbPick::Segment) => join(&mut rig.limbs[limb].segments),
            Self::Limb(limb, LimbPick::End) => rig.limbs[limb].end = Some(bone),
            Self::Limb(limb, LimbPick::Toe) => rig.limbs[limb].toe = Some(bone),
            Self::Limb(limb, LimbPick::Follower) => join(&mut rig.limbs[limb].followers),
            Self::NewLimb(kind, side) => {
                rig.limbs.push(RigLimb { kind, side, segments: vec![bone], ..RigLimb::default() });
                sort_from_front(scene, &mut rig);
            }
            Self::Twist => join(&mut rig.twists),
            Self::Helper => join(&mut rig.helpers),
        }
        rig.limbs.retain(|limb| limb.bones().next().is_some());
        rig
    }
}

/// Limbs pair up, and get their names, by their order on each side.
fn sort_from_front(scene: &Scene, rig: &mut Rig) {
    let front = super::symmetry::left_of(scene, rig).map_or(glam::Vec3::Z, |left| left.cross(glam::Vec3::Y));
    let ahead = |limb: &RigLimb| {
        let root = limb.segments.first().and_then(|&id| scene.node(id));
        root.map_or(0.0, |node| front.dot(node.world_from_object.translation.into()))
    };
    rig.limbs.sort_by(|a, b| (a.kind, a.side).cmp(&(b.kind, b.side)).then(ahead(b).total_cmp(&ahead(a))));
}

/// What a rig lacks that any rig needs, each as it would follow "has no".
pub fn faults(rig: &Rig) -> Vec<String> {
    let hips = rig.hips.is_none().then(|| "hips".to_owned());
    let bare = (0..rig.limbs.len()).filter(|&limb| rig.limbs[limb].segments.is_empty());
    let bare = bare.map(|limb| format!("long bone in its {}", rig.limb_name(limb).to_lowercase()));
    hips.into_iter().chain(bare).collect()
}

/// The same, with what most rigs have and this one does not.
pub fn missing(rig: &Rig) -> Vec<String> {
    let mut missing = faults(rig);
    missing.extend(rig.head.is_none().then(|| "head".to_owned()));
    let legs = rig.limbs_of(LimbKind::Leg).count();
    for kind in [LimbKind::Arm, LimbKind::Leg, LimbKind::Wing] {
        let count = |side| rig.limbs_of(kind).filter(|(_, limb)| limb.side == side).count();
        let (left, right, noun) = (count(Side::Left), count(Side::Right), kind.chosen_name().to_lowercase());
        match left.cmp(&right) {
            std::cmp::Ordering::Less => missing.push(format!("left {noun} to match a right one")),
            std::cmp::Ordering::Greater => missing.push(format!("right {noun} to match a left one")),
            _ if left == 0 && kind != LimbKind::Wing && legs <= 2 => missing.push(format!("{noun}s")),
            _ => {}
        }
    }
    missing
}
