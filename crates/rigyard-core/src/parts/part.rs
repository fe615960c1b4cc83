use serde::{Deserialize, Serialize};

use super::field::{Field, Section, Setting, Visitor};
use super::{
    Animator, Body, BodyReach, Bone, Character, Collider, Feet, Joint, Kinematics, Leg, Limb, LookAt, Probe,
    Ragdoll, RagdollBody, Rig, Rule, SkinCapsule, SoftBody, SpringBone, SpringChain, SpringCollider,
    SpringShape, Walker, Zone,
};

macro_rules! parts {
    ($($variant:ident $name:literal $getter:ident,)*) => {
        /// One thing that an object does.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Part {
            $( $variant($variant), )*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum PartKind {
            $( $variant, )*
        }

        impl PartKind {
            pub const ALL: &[Self] = &[$( Self::$variant ),*];

            pub fn name(self) -> &'static str {
                match self { $( Self::$variant => $name, )* }
            }

            pub fn blank(self) -> Part {
                match self { $( Self::$variant => Part::$variant($variant::default()), )* }
            }
        }

        impl Part {
            pub fn kind(&self) -> PartKind {
                match self { $( Self::$variant(_) => PartKind::$variant, )* }
            }

            $( pub fn $getter(&self) -> Option<&$variant> {
                if let Self::$variant(part) = self { Some(part) } else { None }
            } )*
        }

        impl Section for Part {
            fn fields(&mut self, visitor: &mut Visitor) {
                match self { $( Self::$variant(part) => part.visit(&Field::root($name), visitor), )* }
            }

            fn blank(&self) -> Box<dyn Section> {
                Box::new(self.kind().blank())
            }
        }
    };
}

parts! {
    Body "body" body,
    Collider "collider" collider,
    Joint "joint" joint,
    Zone "zone" zone,
    Probe "probe" probe,
    Rule "rule" rule,
    Character "character" character,
    Walker "walker" walker,
    Leg "leg" leg,
    Animator "animator" animator,
    Rig "rig" rig,
    Limb "limb" limb,
    Bone "bone" bone,
    Feet "feet" feet,
    LookAt "look_at" look_at,
    SkinCapsule "skin_capsule" skin_capsule,
    BodyReach "body_reach" body_reach,
    Ragdoll "ragdoll" ragdoll,
    RagdollBody "ragdoll_body" ragdoll_body,
    SoftBody "soft_body" soft_body,
    SpringChain "spring_chain" spring_chain,
    SpringBone "spring_bone" spring_bone,
    SpringCollider "spring_collider" spring_collider,
}

impl PartKind {
    /// As a sentence has it: "soft body".
    pub fn noun(self) -> String {
        self.name().replace('_', " ")
    }

    /// Whether an object may have more than one.
    pub fn repeats(self) -> bool {
        use PartKind::*;
        match self {
            Collider | Joint | SkinCapsule | SpringCollider => true,
            Rule => true,
            Feet | LookAt | BodyReach | Ragdoll | RagdollBody | SpringChain | SpringBone => false,
            Body | Zone | Probe | Character | Walker | Leg | Animator | Rig | Limb | Bone | SoftBody => false,
        }
    }
}

impl Part {
    /// Whether it refers to no object, and means the same whatever the other objects are.
    pub fn stands_alone(&self) -> bool {
        use PartKind::*;
        match self.kind() {
            Body | Collider | Character => true,
            Rule => false,
            Feet | LookAt => false,
            SkinCapsule | BodyReach => false,
            Ragdoll | RagdollBody => false,
            SpringChain | SpringBone | SpringCollider => false,
            Joint | Zone | Probe | Walker | Leg | Animator | Rig | Limb | Bone | SoftBody => false,
        }
    }

    /// The objects that its fields name.
    pub fn references(&self) -> Vec<super::ObjectId> {
        let mut found = Vec::new();
        if !self.stands_alone() {
            self.clone().fields(&mut |_, slot| {
                if let super::field::Slot::Object(id) = slot {
                    found.extend(*id);
                }
            });
        }
        found
    }

    /// Checks what no single number shows. A fault is a field's path and what is wrong with it.
    pub fn check_whole(&self) -> Result<(), (String, String)> {
        let no_axis = |path: &str| Err((path.to_owned(), "is zero, but must point somewhere".to_owned()));
        match self {
            Self::Joint(joint) if joint.kind.axis().is_some_and(|axis| axis.try_normalize().is_none()) => {
                no_axis("joint.kind.axis")
            }
            Self::SoftBody(SoftBody { edits, .. }) if !(0.0..=1e6).contains(&edits.grid) => Err((
                "soft_body.edits.grid".to_owned(),
                format!("is {}, but must be a number from 0 to 1000000", edits.grid),
            )),
            Self::LookAt(look) if look.front.try_normalize().is_none() => no_axis("look_at.front"),
            Self::Feet(_) | Self::LookAt(_) => Ok(()),
            Self::Joint(joint) => joint.kind.check_whole(),
            Self::Rule(rule) => rule.check(),
            Self::SpringChain(chain) => chain.zero_direction().map_or(Ok(()), no_axis),
            Self::SpringCollider(SpringCollider { shape: SpringShape::Plane(plane), .. })
                if plane.normal.try_normalize().is_none() =>
            {
                no_axis("spring_collider.shape.normal")
            }
            Self::SpringBone(_) | Self::SpringCollider(_) => Ok(()),
            Self::Body(Body::Kinematic(Kinematics { turn: Some(turn), .. }))
                if turn.axis.try_normalize().is_none() =>
            {
                no_axis("body.turn.axis")
            }
            Self::Body(_)
            | Self::Collider(_)
            | Self::Zone(_)
            | Self::Probe(_)
            | Self::Character(_)
            | Self::Walker(_)
            | Self::Leg(_)
            | Self::Animator(_)
            | Self::Rig(_)
            | Self::Limb(_)
            | Self::Bone(_)
            | Self::SkinCapsule(_)
            | Self::BodyReach(_)
            | Self::Ragdoll(_)
            | Self::RagdollBody(_)
            | Self::SoftBody(_) => Ok(()),
        }
    }
}

/// The `nth` part of a kind on an object. It names the like part on each object of a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PartRef {
    pub kind: PartKind,
    pub nth: usize,
}
