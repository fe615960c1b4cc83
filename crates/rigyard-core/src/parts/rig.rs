//! The roles of a rig's bones.

use super::ObjectId;
use super::field::{Choice, Field, Setting, Slot, Visitor};

settings! {
    /// One arm, leg or wing.
    pub struct RigLimb {
        /// What it is for.
        kind: LimbKind = LimbKind::default(),
        /// The rig's own left or right.
        side: Side = Side::default(),
        /// The collar bone or shoulder blade that it hangs from.
        girdle: Option<ObjectId> = None,
        /// Its long bones, from the body out. A limb with no elbow or knee has only one. Twist bones may lie
        /// between them in the tree.
        segments: Vec<ObjectId> = Vec::new(),
        /// The hand or foot. Without one, the last segment ends in a bare tip.
        end: Option<ObjectId> = None,
        /// The bone at the ball of the foot.
        toe: Option<ObjectId> = None,
        /// Claws or feet that are not under its other bones in the tree.
        followers: Vec<ObjectId> = Vec::new(),
    }

    /// Says which bone of its object's model is which.
    pub struct Rig {
        /// The bone that carries the body.
        hips: Option<ObjectId> = None,
        /// From the hips to the shoulders.
        spine: Vec<ObjectId> = Vec::new(),
        /// From the shoulders to the head.
        neck: Vec<ObjectId> = Vec::new(),
        /// The skull.
        head: Option<ObjectId> = None,
        /// From the hips out.
        tail: Vec<ObjectId> = Vec::new(),
        /// Its arms, legs and wings.
        limbs: Vec<RigLimb> = Vec::new(),
        /// Bones that share out a limb's twist, and never bend.
        twists: Vec<ObjectId> = Vec::new(),
        /// Bones that are no joint of the body. Their skin counts as that of the bone that carries them.
        helpers: Vec<ObjectId> = Vec::new(),
        /// Where the joint limits of new limbs and ragdolls come from.
        limits: RigLimits = RigLimits::default(),
        /// Makes each edit to the parts of a bone on the other side too.
        mirror: bool = true,
    }
}

choice! {
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub enum LimbKind {
        /// It reaches.
        Arm,
        /// It is stood on.
        Leg,
        /// It neither reaches nor is stood on.
        Wing,
    }

    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub enum Side {
        /// Toward +X, on a rig that faces +Z.
        Left,
        /// Toward -X, on a rig that faces +Z.
        Right,
    }

    #[derive(Copy, Eq)]
    pub enum RigLimits {
        /// What a body of this build can do.
        Anatomical,
        /// The range that the model's own clips use. A joint that they leave still keeps its anatomical range.
        FromClips,
    }
}

/// What a bone is to its rig. Numbers count from the hips out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Hips,
    Spine(usize),
    Neck(usize),
    Head,
    Tail(usize),
    /// `limb` is a place in [`Rig::limbs`].
    Limb {
        limb: usize,
        part: LimbPart,
    },
    Twist,
    Helper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum LimbPart {
    Girdle,
    Segment(usize),
    End,
    Toe,
}

impl Side {
    /// 1 for the left, and -1 for the right.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

impl RigLimb {
    pub fn part_name(&self, part: LimbPart) -> String {
        let is_leg = self.kind == LimbKind::Leg;
        match part {
            LimbPart::Girdle => if is_leg { "girdle" } else { "shoulder" }.to_owned(),
            LimbPart::Segment(0) => "upper".to_owned(),
            LimbPart::Segment(1) => "lower".to_owned(),
            LimbPart::Segment(nth) => format!("segment {}", nth + 1),
            LimbPart::End => if is_leg { "foot" } else { "hand" }.to_owned(),
            LimbPart::Toe => "toe".to_owned(),
        }
    }

    /// From the body out.
    pub fn bones(&self) -> impl Iterator<Item = (LimbPart, ObjectId)> + '_ {
        let segments = self.segments.iter().enumerate().map(|(nth, &id)| (LimbPart::Segment(nth), id));
        let one = |part, id: Option<ObjectId>| id.map(|id| (part, id));
        let ends = one(LimbPart::End, self.end).into_iter().chain(one(LimbPart::Toe, self.toe));
        one(LimbPart::Girdle, self.girdle).into_iter().chain(segments).chain(ends)
    }
}

impl Rig {
    /// From the hips to the head.
    pub fn trunk(&self) -> impl Iterator<Item = (Role, ObjectId)> + '_ {
        let hips = self.hips.map(|id| (Role::Hips, id)).into_iter();
        let column = numbered(&self.spine, Role::Spine).chain(numbered(&self.neck, Role::Neck));
        hips.chain(column).chain(self.head.map(|id| (Role::Head, id)))
    }

    /// The joints of the body, each after the one that it hangs from: all but twist and helper bones.
    pub fn joints(&self) -> impl Iterator<Item = (Role, ObjectId)> + '_ {
        let limbs = self.limbs.iter().enumerate();
        let limbs =
            limbs.flat_map(|(limb, it)| it.bones().map(move |(part, id)| (Role::Limb { limb, part }, id)));
        self.trunk().chain(numbered(&self.tail, Role::Tail)).chain(limbs)
    }

    /// Every bone that has a role. A follower is a helper.
    pub fn bones(&self) -> impl Iterator<Item = (Role, ObjectId)> + '_ {
        let helpers = self.helpers.iter().chain(self.limbs.iter().flat_map(|limb| &limb.followers));
        let twists = self.twists.iter().map(|&id| (Role::Twist, id));
        self.joints().chain(twists).chain(helpers.map(|&id| (Role::Helper, id)))
    }

    pub fn role(&self, bone: ObjectId) -> Option<Role> {
        self.bones().find(|&(_, id)| id == bone).map(|(role, _)| role)
    }

    /// Takes its role from each bone that is not wanted.
    pub fn retain(&mut self, mut is_wanted: impl FnMut(ObjectId) -> bool) {
        self.visit(&Field::root("rig"), &mut |_, slot| {
            if let Slot::Object(bone) = slot {
                *bone = bone.filter(|&id| is_wanted(id));
            }
        });
    }

    /// A limb's place from the front among those of its kind and side, and how many those are.
    pub fn rank(&self, limb: usize) -> (usize, usize) {
        let own = &self.limbs[limb];
        let alike = self.limbs_of(own.kind).filter(|(_, other)| other.side == own.side);
        (alike.clone().filter(|&(at, _)| at < limb).count(), alike.count())
    }

    /// The limb of the same kind and rank on the other side.
    pub fn opposite_limb(&self, limb: usize) -> Option<usize> {
        let own = self.limbs.get(limb)?;
        let others = self.limbs_of(own.kind).filter(|(_, other)| other.side != own.side);
        others.map(|(at, _)| at).nth(self.rank(limb).0)
    }

    /// The bone with the same role in the opposite limb.
    pub fn opposite(&self, bone: ObjectId) -> Option<ObjectId> {
        let Role::Limb { limb, part } = self.role(bone)? else { return None };
        self.limbs[self.opposite_limb(limb)?].bones().find(|it| it.0 == part).map(|it| it.1)
    }

    /// Such as "Left front leg". No two limbs have the same.
    pub fn limb_name(&self, limb: usize) -> String {
        let (side, kind) =
            (self.limbs[limb].side.chosen_name(), self.limbs[limb].kind.chosen_name().to_lowercase());
        match self.rank(limb) {
            (_, 1) => format!("{side} {kind}"),
            (0, 2 | 3) => format!("{side} front {kind}"),
            (1, 3) => format!("{side} middle {kind}"),
            (_, 2 | 3) => format!("{side} rear {kind}"),
            (rank, _) => format!("{side} {kind} {}", rank + 1),
        }
    }

    /// Such as "Spine 2" or "Left arm: hand".
    pub fn role_name(&self, role: Role) -> String {
        match role {
            Role::Hips => "Hips".to_owned(),
            Role::Spine(nth) => format!("Spine {}", nth + 1),
            Role::Neck(nth) => format!("Neck {}", nth + 1),
            Role::Head => "Head".to_owned(),
            Role::Tail(nth) => format!("Tail {}", nth + 1),
            Role::Limb { limb, part } => {
                format!("{}: {}", self.limb_name(limb), self.limbs[limb].part_name(part))
            }
            Role::Twist => "Twist".to_owned(),
            Role::Helper => "Helper".to_owned(),
        }
    }

    /// With their places in `limbs`.
    pub fn limbs_of(&self, kind: LimbKind) -> impl Iterator<Item = (usize, &RigLimb)> + Clone {
        self.limbs.iter().enumerate().filter(move |(_, limb)| limb.kind == kind)
    }
}

fn numbered(bones: &[ObjectId], role: fn(usize) -> Role) -> impl Iterator<Item = (Role, ObjectId)> + '_ {
    bones.iter().enumerate().map(move |(nth, &id)| (role(nth), id))
}

impl Setting for Vec<RigLimb> {
    fn visit(&mut self, field: &Field, visitor: &mut Visitor) {
        self.iter_mut().for_each(|limb| limb.visit(field, visitor));
    }
}
