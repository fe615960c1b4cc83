//! Where an object is in a rig, in terms that hold for any skeleton.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::analysis::fit::girth;
use crate::analysis::rig::{Anatomy, BoneSpace, Transfer};
use crate::parts::{LimbKind, LimbPart, ObjectId, Role, Side};
use crate::sim::{Scene, SceneNode};

/// Chains differ in length, so a place along one is a share of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Place {
    Model,
    Hips,
    Spine(f32),
    Neck(f32),
    Head,
    Tail(f32),
    /// `rank` counts from the front.
    Limb {
        kind: LimbKind,
        side: Side,
        rank: usize,
        part: LimbPart,
    },
    /// The object of the limb that ends in a bone.
    Target(Box<Place>),
    /// Anything else goes by its name.
    Named(String),
}

/// An object of the rig that a preset was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Site {
    pub id: ObjectId,
    pub name: String,
    pub place: Place,
    pub space: BoneSpace,
    /// Y is along the bone. X is the same side of it in a T pose as with the arms down.
    frame: Mat3,
    length: f32,
    girth: f32,
    /// From the rig's hips, in the world's axes.
    pub offset: Vec3,
}

/// A rig in its scene.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
}

impl<'a> Body<'a> {
    /// The model, all that is under it, and the limbs that turn its bones.
    pub(super) fn nodes(&self) -> Vec<&'a SceneNode> {
        let (scene, model) = (self.scene, self.anatomy.object);
        let is_under = |id| scene.lineage(id).any(|it| it.object.id == model);
        let turns_bones = |it: &&SceneNode| it.object.limb().and_then(|limb| limb.tip).is_some_and(is_under);
        let limbs = scene.notable().filter(turns_bones).filter(|it| !is_under(it.object.id));
        scene.subtree(model).iter().chain(limbs).collect()
    }

    pub(super) fn place(&self, node: &SceneNode) -> Place {
        let (rig, id) = (&self.anatomy.roles, node.object.id);
        let share = |nth: usize, chain: &[ObjectId]| (nth as f32 + 0.5) / chain.len() as f32;
        let tip = node
            .object
            .limb()
            .and_then(|limb| self.scene.node(limb.tip?))
            .filter(|it| it.object.limb().is_none());
        match (rig.role(id), tip) {
            _ if id == self.anatomy.object => Place::Model,
            (Some(Role::Hips), _) => Place::Hips,
            (Some(Role::Spine(nth)), _) => Place::Spine(share(nth, &rig.spine)),
            (Some(Role::Neck(nth)), _) => Place::Neck(share(nth, &rig.neck)),
            (Some(Role::Head), _) => Place::Head,
            (Some(Role::Tail(nth)), _) => Place::Tail(share(nth, &rig.tail)),
            (Some(Role::Limb { limb, part }), _) => Place::Limb {
                kind: rig.limbs[limb].kind,
                side: rig.limbs[limb].side,
                rank: rig.rank(limb).0,
                part,
            },
            (_, Some(tip)) => Place::Target(Box::new(self.place(tip))),
            _ => Place::Named(node.object.name.clone()),
        }
    }

    pub(super) fn find(&self, place: &Place) -> Option<&'a SceneNode> {
        let rig = &self.anatomy.roles;
        let along =
            |chain: &[ObjectId], share: f32| chain.get((share * chain.len() as f32) as usize).copied();
        self.scene.node(match place {
            Place::Model => self.anatomy.object,
            Place::Hips => rig.hips?,
            Place::Spine(share) => along(&rig.spine, *share)?,
            Place::Neck(share) => along(&rig.neck, *share)?,
            Place::Head => rig.head?,
            Place::Tail(share) => along(&rig.tail, *share)?,
            Place::Limb { kind, side, rank, part } => {
                let (_, limb) = rig.limbs_of(*kind).filter(|(_, limb)| limb.side == *side).nth(*rank)?;
                limb.bones().find(|it| it.0 == *part)?.1
            }
            Place::Target(_) | Place::Named(_) => {
                return self.nodes().into_iter().find(|it| self.place(it) == *place);
            }
        })
    }

    pub(super) fn site(&self, node: &SceneNode) -> Site {
        let (anatomy, id) = (self.anatomy, node.object.id);
        let (joint, line) = (anatomy.joint(id), anatomy.tip(id) - anatomy.joint(id));
        let is_arm = |limb: usize| anatomy.roles.limbs[limb].kind != LimbKind::Leg || anatomy.sprawls(limb);
        let side = match anatomy.role(id) {
            Some(Role::Limb { limb, .. }) if is_arm(limb) => anatomy.front,
            _ => anatomy.left,
        };
        // What is no bone goes by the whole body.
        let (along, length, girth) = match line.try_normalize() {
            Some(along) => (along, line.length(), girth(anatomy.flesh(id), joint, along).unwrap_or(0.0)),
            None => (anatomy.up(), anatomy.bounds.size().y, 0.0),
        };
        let side =
            side.reject_from_normalized(along).try_normalize().unwrap_or(along.any_orthonormal_vector());
        Site {
            id,
            name: node.object.name.clone(),
            place: self.place(node),
            space: BoneSpace::of(node),
            frame: Mat3::from_cols(side, along, side.cross(along)),
            length,
            girth,
            offset: Vec3::from(node.world_from_object.translation) - self.hips(),
        }
    }

    pub(super) fn hips(&self) -> Vec3 {
        self.anatomy.roles.hips.map_or(Vec3::ZERO, |hips| self.anatomy.joint(hips))
    }
}

impl Site {
    pub(super) fn turn_to(&self, other: &Self) -> Mat3 {
        other.frame * self.frame.transpose()
    }

    /// How many times as long another is.
    pub(super) fn growth_to(&self, other: &Self) -> f32 {
        other.length / self.length
    }

    /// The turn from this site's world to another's, that with its change of proportions, and the change across.
    fn change_to(&self, other: &Self) -> (Mat3, Mat3, f32) {
        let along = self.growth_to(other);
        let across = Some(other.girth / self.girth).filter(|it| it.is_normal()).unwrap_or(along);
        let stretch = Mat3::from_diagonal(Vec3::new(across, along, across));
        (self.turn_to(other), other.frame * stretch * self.frame.transpose(), across)
    }

    pub(super) fn transfer_to(&self, other: &Self) -> Transfer {
        let (turn, stretched, across) = self.change_to(other);
        Transfer::between(self.space, other.space, turn, stretched, across)
    }
}
