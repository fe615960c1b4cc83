//! Making a walker, and keeping its two sides alike.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3, vec3};

use super::draft::Draft;
use super::{EditError, parts};
use crate::analysis::walkers::{Proposal, Setup, setup};
use crate::geometry::{affine, rigid_part, split_affine};
use crate::parts::*;
use crate::physics::gait::{LegDef, WalkerDef};
use crate::project::Object;
use crate::sim::{Scene, SceneNode, mirror};

/// Two legs are a pair when one's hip is within this share of its reach from the other's mirror image.
const PAIRED: f32 = 0.15;
const FLIP: Vec3 = vec3(-1.0, 1.0, 1.0);

/// A rig that is a walker already gets new legs in place of its old ones.
pub(crate) fn make(draft: &mut Draft, proposal: &Proposal) -> Result<(), EditError> {
    let (scene, object) = (draft.scene, proposal.object);
    let Setup { character, walker, legs, bones } = setup(scene, proposal).map_err(EditError::Refused)?;
    let old = scene.subtree(object).iter().map(|node| &node.object).filter(|it| it.leg().is_some());
    super::tree::delete(draft, &old.map(|it| it.id).collect::<Vec<_>>());
    let route = scene.node(object).and_then(|node| node.object.character()?.route.clone());
    parts::add(draft, &[object], &Part::Walker(walker));
    parts::add(draft, &[object], &Part::Character(Character { route, ..character }));
    bones.into_iter().for_each(|(id, bone)| parts::add(draft, &[id], &Part::Bone(bone)));
    draft.project.objects.extend(legs.into_iter().map(Arc::new));
    draft.created = Some(vec![object]);
    Ok(())
}

fn twin<'a>(walker: &'a WalkerDef, leg: &LegDef) -> Option<&'a LegDef> {
    let miss = |other: &&LegDef| other.hip.distance(leg.hip * FLIP);
    let others =
        walker.legs.iter().filter(|other| other.object != leg.object && other.hip.x * leg.hip.x <= 0.0);
    others.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|other| miss(other) < leg.reach * PAIRED)
}

/// Repeats on the other side what an edit did to a leg or its bones. What it did to both sides stands.
pub(crate) fn mirror_changes(draft: &mut Draft) {
    let scene = draft.scene;
    for walker in scene.def.walkers.iter().filter(|walker| walker.settings.mirror) {
        let body = affine(&scene.def.bodies[walker.body.0].pose);
        let reflect = body * Affine3A::from_scale(FLIP) * body.inverse();
        let members =
            |leg: &LegDef| [leg.object].into_iter().chain(scene.def.limbs[leg.limb].bone_objects.clone());
        let pairs = walker.legs.iter().filter_map(|leg| Some(members(leg).zip(members(twin(walker, leg)?))));
        let lopsided = pairs.flatten().filter(|&(_, to)| draft.edited(to).is_none());
        let edits: Vec<_> =
            lopsided.filter_map(|(from, to)| Some((draft.edited(from)?.clone(), to))).collect();
        for (edited, to) in edits {
            let Some((from, to)) = scene.node(edited.id).zip(scene.node(to)) else { continue };
            draft.change(to.object.id, |twin| MirrorPair { scene, reflect, from, to }.repeat(&edited, twin));
        }
    }
}

struct MirrorPair<'a> {
    scene: &'a Scene,
    /// Across the walker's midline, in the world.
    reflect: Affine3A,
    from: &'a SceneNode,
    to: &'a SceneNode,
}

/// From the axes that a bone's settings are in, to the world's.
fn axes(node: &SceneNode) -> Mat3 {
    let (pose, stretch) = split_affine(&node.world_from_object);
    Mat3::from_quat(pose.rotation) * Mat3::from_diagonal(mirror(&stretch))
}

impl MirrorPair<'_> {
    fn repeat(&self, edited: &Object, twin: &mut Object) {
        let before = &self.from.object;
        if edited.transform != before.transform && edited.parent == before.parent {
            let now = self.from.world_from_parent * edited.transform.affine();
            let change = self.reflect * now * self.from.world_from_object.inverse() * self.reflect;
            let mut placed = change * self.to.world_from_object;
            placed.translation = self.reflect.transform_point3a(now.translation);
            let local = self.to.world_from_parent.inverse() * placed;
            if local.is_finite() {
                twin.transform = Transform::from_affine(&local);
            }
        }
        for part in edited.parts.iter().filter(|part| !before.parts.contains(part)) {
            let old = twin.parts.iter().position(|old| old.kind() == part.kind());
            let was = before.parts.iter().find(|was| was.kind() == part.kind());
            match (self.mirrored(part, was, old.map(|at| &twin.parts[at])), old) {
                (Some(new), Some(at)) => twin.parts[at] = new,
                (Some(new), None) => twin.parts.push(new),
                (None, _) => {}
            }
        }
        if before.bone().is_some() && edited.bone().is_none() {
            twin.parts.retain(|part| part.bone().is_none());
        }
    }

    /// A direction in one set of axes, as its mirror image in another.
    fn across(&self, from: Mat3, to: Mat3) -> Mat3 {
        to.transpose() * Mat3::from(self.reflect.matrix3) * from
    }

    /// `was` is the part before the edit, and `old` the twin's. Each keeps its own bones.
    fn mirrored(&self, part: &Part, was: Option<&Part>, old: Option<&Part>) -> Option<Part> {
        match part {
            Part::Leg(leg) => {
                let is_retimed = was?.leg()?.phase != leg.phase;
                let opposite = rounded(Vec3::splat((leg.phase + 0.5).fract()), 1e4).x;
                Some(Part::Leg(Leg {
                    phase: if is_retimed { opposite } else { old?.leg()?.phase },
                    ..leg.clone()
                }))
            }
            Part::Limb(limb) => {
                let (old, node) = (old?.limb()?, |id: Option<ObjectId>| self.scene.node(id?));
                let base = |id| Some(Mat3::from_quat(rigid_part(&node(id)?.world_from_parent).rotation));
                let bases = self.across(base(limb.root)?, base(old.root)?);
                let tips = self.across(axes(node(limb.tip)?), axes(node(old.tip)?));
                Some(Part::Limb(Limb {
                    root: old.root,
                    tip: old.tip,
                    tip_offset: rounded(tips * limb.tip_offset, 1e4),
                    pole: limb.pole.as_ref().map(|pole| Pole { at: rounded(bases * pole.at, 1e4) }),
                    ..limb.clone()
                }))
            }
            Part::Bone(bone) => {
                let across = self.across(axes(self.from), axes(self.to));
                let follows = old.and_then(|old| old.bone()?.follows);
                Some(Part::Bone(Bone {
                    joint: bone.joint.in_axes(across).rounded(),
                    follows,
                    ..bone.clone()
                }))
            }
            Part::Body(_)
            | Part::Collider(_)
            | Part::Joint(_)
            | Part::Zone(_)
            | Part::Probe(_)
            | Part::Rule(_)
            | Part::Character(_)
            | Part::Walker(_)
            | Part::Animator(_)
            | Part::Rig(_)
            | Part::Feet(_)
            | Part::LookAt(_)
            | Part::SkinCapsule(_)
            | Part::BodyReach(_)
            | Part::Ragdoll(_)
            | Part::RagdollBody(_)
            | Part::SpringChain(_)
            | Part::SpringBone(_)
            | Part::SpringCollider(_)
            | Part::SoftBody(_) => None,
        }
    }
}
