//! A rig's roles, with the measures of its body.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::clip_range::{self, ClipTurns};
use super::range::{JointFacts, JointRange};
use super::skeleton::{Skeleton, skin_end};
use super::{detect, limb_shape};
use crate::geometry::Bounds;
use crate::parts::*;
use crate::sim::Scene;

/// A branch with no role and this many bones in a row dangles, as hair does. Its skin is not the body's.
const DANGLING_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RigError {
    #[error("The model is no longer in the scene")]
    Gone,
    #[error("{0:?} has no skinned mesh to find bones in")]
    NoSkin(String),
    #[error("{0:?} has no bone marked as its hips. Pick one on the diagram of its rig part")]
    NoHips(String),
}

impl From<RigError> for String {
    fn from(error: RigError) -> Self {
        error.to_string()
    }
}

/// All places and axes are in the world, in the rest pose.
pub struct Anatomy {
    /// The object that shows the model.
    pub object: ObjectId,
    /// They name only bones of the model, each once. Every limb has a segment.
    pub roles: Rig,
    pub front: Vec3,
    pub left: Vec3,
    /// Of the skin.
    pub bounds: Bounds,
    bones: HashMap<ObjectId, Measures>,
    turns: ClipTurns,
}

#[derive(Default)]
struct Measures {
    joint: Vec3,
    tip: Vec3,
    role: Option<Role>,
    parent_role: Option<ObjectId>,
    flesh: Vec<Vec3>,
}

impl Anatomy {
    /// Of the model that an object shows, or is part of: by its rig part, or else by roles that are found now.
    pub fn of(scene: &Scene, id: ObjectId) -> Result<Self, RigError> {
        let object = Self::model_of(scene, id).ok_or(RigError::Gone)?;
        Self::with(
            scene,
            object,
            scene.node(object).and_then(|node| node.object.parts.iter().find_map(Part::rig)),
        )
    }

    /// The same by roles that are found now, whatever its rig part says.
    pub fn found(scene: &Scene, id: ObjectId) -> Result<Self, RigError> {
        Self::with(scene, Self::model_of(scene, id).ok_or(RigError::Gone)?, None)
    }

    /// The object that shows the skinned model which an object is, is a node of, carries or hangs under.
    pub fn model_of(scene: &Scene, id: ObjectId) -> Option<ObjectId> {
        let instance_of = |node: &crate::sim::SceneNode| Some(node.origin.as_ref()?.instance);
        let is_skinned = |&id: &ObjectId| scene.model_of(id).is_some_and(|model| model.joints > 0);
        let above = || scene.lineage(id).map(|node| node.object.id).find(is_skinned);
        let own = instance_of(scene.node(id)?).filter(is_skinned);
        let below = || scene.subtree(id).iter().find(|node| node.is_joint).and_then(instance_of);
        own.or_else(above).or_else(below).or(Some(id))
    }

    fn with(scene: &Scene, object: ObjectId, saved: Option<&Rig>) -> Result<Self, RigError> {
        let (top, name) = (scene.index_of(object).ok_or(RigError::Gone)?, || scene.name(object).to_owned());
        let skeleton = Skeleton::of(scene, top).ok_or_else(|| RigError::NoSkin(name()))?;
        let roles = usable(
            saved
                .cloned()
                .or_else(|| scene.authored_roles(object))
                .unwrap_or_else(|| detect::roles(&skeleton)),
            &skeleton,
        );
        roles.hips.ok_or_else(|| RigError::NoHips(name()))?;
        let world = |point| skeleton.world_from_model.transform_point(point);
        let (turn, front) = (skeleton.world_from_model.rotation, detect::facing(&skeleton, &roles));
        let bones = measure(&skeleton, &roles);
        let parents = roles.joints().filter_map(|(_, id)| Some((id, bones[&id].parent_role?)));
        Ok(Self {
            object,
            front: turn * front,
            left: turn * Vec3::Y.cross(front),
            bounds: Bounds::of(skeleton.joints.iter().flat_map(|it| &it.skin).copied().map(world)),
            turns: clip_range::sample(scene, top, parents, roles.limits),
            roles,
            bones,
        })
    }

    pub fn up(&self) -> Vec3 {
        self.front.cross(self.left)
    }

    /// Zero for what is no bone of the model.
    pub fn joint(&self, bone: ObjectId) -> Vec3 {
        self.bones.get(&bone).map_or(Vec3::ZERO, |it| it.joint)
    }

    /// The joint of the next role, or else where its skin ends.
    pub fn tip(&self, bone: ObjectId) -> Vec3 {
        self.bones.get(&bone).map_or(Vec3::ZERO, |it| it.tip)
    }

    /// Points of its skin, spread by area. A joint of the body also has those of the twist, helper and small
    /// bones that it carries, but not those of what dangles from it.
    pub fn flesh(&self, bone: ObjectId) -> &[Vec3] {
        self.bones.get(&bone).map_or(&[], |it| &it.flesh)
    }

    /// A control bone, which is outside the tree of those that move skin, is a helper without being listed.
    pub fn role(&self, bone: ObjectId) -> Option<Role> {
        self.bones.get(&bone)?.role
    }

    /// The joint of the body that it hangs from, whatever the file's tree says.
    pub fn parent_role(&self, bone: ObjectId) -> Option<ObjectId> {
        self.bones.get(&bone)?.parent_role
    }

    /// The bone with the same role in the opposite limb.
    pub fn opposite(&self, bone: ObjectId) -> Option<ObjectId> {
        self.roles.opposite(bone)
    }

    /// Such as "Left front leg". No two limbs have the same.
    pub fn limb_name(&self, limb: usize) -> String {
        self.roles.limb_name(limb)
    }

    /// Whether its trunk stands up, as against lying along its way.
    pub fn is_upright(&self) -> bool {
        let mut trunk = self.roles.trunk().map(|(_, id)| id);
        let Some(hips) = trunk.next() else { return false };
        let line =
            self.tip(self.roles.spine.last().copied().or(trunk.last()).unwrap_or(hips)) - self.joint(hips);
        line.dot(self.up()) > line.dot(self.front).abs()
    }

    /// Whether a leg sticks out like an insect's, as against standing under the body.
    pub fn sprawls(&self, limb: usize) -> bool {
        let segments = &self.roles.limbs[limb].segments;
        let line = self.tip(segments[segments.len() - 1]) - self.joint(segments[0]);
        limb_shape::sprawls(Vec3::new(line.dot(self.left), line.dot(self.up()), line.dot(self.front)))
    }

    /// How far a joint of the body may turn against its `parent_role`. It always holds the rest pose.
    pub fn range(&self, bone: ObjectId) -> Option<JointRange> {
        let (role, parent) = (self.role(bone)?, self.parent_role(bone)?);
        let direction = |bone| (self.tip(bone) - self.joint(bone)).normalize_or(self.up());
        let limb = if let Role::Limb { limb, .. } = role { Some(limb) } else { None };
        let turns = self.turns.get(&bone).map_or(&[][..], Vec::as_slice);
        let facts = JointFacts {
            rig: &self.roles,
            role,
            along: direction(bone),
            before: direction(parent),
            front: self.front,
            left: self.left,
            is_upright: self.is_upright(),
            sprawls: limb.is_some_and(|limb| self.sprawls(limb)),
            turns,
        };
        let range = facts.anatomical()?;
        Some(if self.roles.limits == RigLimits::FromClips { range.fitted(turns) } else { range })
    }

    /// The turns that the model's clips give a joint against its `parent_role`, from the rest pose.
    pub fn clip_turns(&self, bone: ObjectId) -> &[Quat] {
        self.turns.get(&bone).map_or(&[], Vec::as_slice)
    }
}

/// The roles without what is no bone of the model, or has a role already, or is a limb with no long bone.
fn usable(mut rig: Rig, skeleton: &Skeleton) -> Rig {
    let mut free: Vec<_> = skeleton.joints.iter().map(|joint| joint.id).collect();
    rig.limbs.retain(|limb| !limb.segments.is_empty());
    rig.retain(|id| free.iter().position(|&it| it == id).map(|at| free.swap_remove(at)).is_some());
    rig.limbs.retain(|limb| !limb.segments.is_empty());
    rig
}

fn measure(skeleton: &Skeleton, rig: &Rig) -> HashMap<ObjectId, Measures> {
    let joints = &skeleton.joints;
    let index: HashMap<_, _> = joints.iter().enumerate().map(|(at, joint)| (joint.id, at)).collect();
    let mut roles = vec![None; joints.len()];
    rig.bones().for_each(|(role, id)| roles[index[&id]] = Some(role));
    let is_joint = |at: usize| !matches!(roles[at], None | Some(Role::Twist | Role::Helper));
    let above = |at: usize| std::iter::successors(Some(at), |&at| joints[at].parent.or(joints[at].above));

    let (mut parents, mut next) = (vec![None; joints.len()], vec![None; joints.len()]);
    let trunk: Vec<_> = rig.trunk().map(|(_, id)| index[&id]).collect();
    let limbs = rig.limbs.iter().map(|limb| limb.bones().map(|(_, id)| index[&id]).collect());
    for chain in [trunk.clone(), rig.tail.iter().map(|id| index[id]).collect()].into_iter().chain(limbs) {
        chain.windows(2).for_each(|pair| (next[pair[0]], parents[pair[1]]) = (Some(pair[1]), Some(pair[0])));
        if let Some(&first) = chain.first().filter(|first| !trunk.contains(first)) {
            let nearest = || skeleton.nearest_skin(trunk.iter().copied(), joints[first].at);
            parents[first] = above(first).find(|at| trunk.contains(at)).or_else(nearest);
        }
    }
    for limb in &rig.limbs {
        let last = limb.end.or(limb.segments.last().copied()).map(|id| index[&id]);
        limb.followers.iter().for_each(|id| parents[index[id]] = last);
    }
    let host = |at: usize| above(at).find_map(|it| if is_joint(it) { Some(it) } else { parents[it] });
    let hosts: Vec<_> = (0..joints.len()).map(host).collect();

    let world = |point: Vec3| skeleton.world_from_model.transform_point(point);
    let mut flesh: Vec<Vec<Vec3>> = joints.iter().map(|joint| joint.skin.clone()).collect();
    for at in (0..joints.len()).filter(|&at| !is_joint(at)) {
        let loose = above(at).take_while(|&it| roles[it].is_none()).last();
        let is_digit =
            |host: usize| matches!(roles[host], Some(Role::Limb { part: LimbPart::End | LimbPart::Toe, .. }));
        let dangles = |top: usize| {
            joints[top].words.is_accessory() || skeleton.longest_path(top).len() >= DANGLING_DEPTH
        };
        if let Some(host) = hosts[at].filter(|&host| is_digit(host) || !loose.is_some_and(dangles)) {
            flesh[host].extend(&joints[at].skin);
        }
    }
    let measures = |(at, flesh): (usize, Vec<Vec3>)| {
        let is_control = !above(at).any(|it| joints[it].in_body);
        let child = joints[at].children.first().copied().filter(|_| !is_joint(at));
        let tip = next[at].or(child).map_or_else(|| skin_end(joints[at].at, &flesh), |next| joints[next].at);
        let measures = Measures {
            joint: world(joints[at].at),
            tip: world(tip),
            role: roles[at].or(is_control.then_some(Role::Helper)),
            parent_role: if is_joint(at) { parents[at] } else { hosts[at] }.map(|at| joints[at].id),
            flesh: flesh.into_iter().map(world).collect(),
        };
        (joints[at].id, measures)
    };
    flesh.into_iter().enumerate().map(measures).collect()
}
