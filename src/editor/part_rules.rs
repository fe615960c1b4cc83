//! How the editor treats each kind of part. No match here has a catch-all arm, so a new kind must say.

use glam::Vec3;

use crate::parts::{Body, LimbTarget, Part, PartKind, Patrol, Route, TargetPath};

#[derive(Clone, Copy, Default)]
pub(super) struct PartRules {
    /// It decides how its object moves, which only one part of an object can.
    pub moves_object: bool,
    /// It has signals of its own, apart from those of the body that carries it.
    pub has_own_signals: bool,
    /// It acts on all that is under its object, so a group that has it is picked by its members.
    pub acts_on_subtree: bool,
    /// It is placed by its object's shape, so the origin may move to stay at a resized shape's centre.
    pub follows_shape: bool,
}

impl PartRules {
    pub(crate) fn of(part: &Part) -> Self {
        let none = Self::default();
        match part.kind() {
            PartKind::Body => Self { moves_object: true, acts_on_subtree: true, follows_shape: true, ..none },
            PartKind::Character => Self { moves_object: true, ..none },
            PartKind::SoftBody => Self { moves_object: true, has_own_signals: true, ..none },
            PartKind::Ragdoll => Self { has_own_signals: true, acts_on_subtree: true, ..none },
            PartKind::RagdollBody => Self { moves_object: true, ..none },
            PartKind::Probe | PartKind::Feet | PartKind::LookAt => Self { has_own_signals: true, ..none },
            PartKind::SpringChain => Self { has_own_signals: true, ..none },
            PartKind::SpringBone | PartKind::SpringCollider => none,
            PartKind::Zone | PartKind::Rule => Self { follows_shape: true, ..none },
            PartKind::Animator => Self { acts_on_subtree: true, ..none },
            PartKind::Collider
            | PartKind::Joint
            | PartKind::Walker
            | PartKind::Leg
            | PartKind::Rig
            | PartKind::Limb
            | PartKind::SkinCapsule
            | PartKind::BodyReach
            | PartKind::Bone => none,
        }
    }
}

/// Whether adding a part removes an object's part of another kind.
pub(super) fn displaces(added: &Part, other: &Part) -> bool {
    let both_move = PartRules::of(added).moves_object && PartRules::of(other).moves_object;
    // A character brings its own shape.
    let is_second_shape = added.character().is_some() && other.collider().is_some_and(|it| !it.trigger);
    (both_move && added.kind() != other.kind()) || is_second_shape
}

/// The waypoints of a part's route, which is made if it has none. `None` if it cannot follow one.
pub(super) fn waypoints_mut(part: &mut Part) -> Option<&mut Vec<Vec3>> {
    match part {
        Part::Character(character) => {
            let empty = Patrol { waypoints: Vec::new(), ..Patrol::default() };
            Some(&mut character.route.get_or_insert(empty).waypoints)
        }
        Part::Body(Body::Kinematic(kinematics)) => {
            let empty = Route { waypoints: Vec::new(), ..Route::default() };
            Some(&mut kinematics.route.get_or_insert(empty).waypoints)
        }
        Part::Limb(limb) => {
            if !matches!(limb.target, LimbTarget::Path(_)) {
                limb.target = LimbTarget::Path(TargetPath { waypoints: Vec::new(), ..TargetPath::default() });
            }
            let LimbTarget::Path(path) = &mut limb.target else { return None };
            Some(&mut path.waypoints)
        }
        Part::Body(Body::Static | Body::Dynamic(_))
        | Part::Collider(_)
        | Part::Joint(_)
        | Part::Zone(_)
        | Part::Probe(_)
        | Part::Rule(_)
        | Part::Walker(_)
        | Part::Leg(_)
        | Part::Feet(_)
        | Part::LookAt(_)
        | Part::Rig(_)
        | Part::SkinCapsule(_)
        | Part::BodyReach(_)
        | Part::Animator(_)
        | Part::Bone(_)
        | Part::Ragdoll(_)
        | Part::RagdollBody(_)
        | Part::SpringChain(_)
        | Part::SpringBone(_)
        | Part::SpringCollider(_)
        | Part::SoftBody(_) => None,
    }
}
