//! The nodes that a clip is written on: a model's own, as its file has them, and what has been hung on them.
//!
//! Clip space is the space of that file, so it has the file's unit and not the project's.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use crate::geometry::{Bounds, Trs};
use crate::parts::ObjectId;
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

pub(super) struct Skeleton {
    /// The character's place among the scene's nodes.
    pub top: usize,
    /// Parents come before their children. A model's nodes come first, in its order.
    pub members: Vec<Member>,
    pub top_from_clip: Affine3A,
    /// In one unit of clip space.
    pub metres: f32,
    /// In clip space, as is `size`.
    pub up: Vec3,
    pub size: f32,
}

pub(super) struct Member {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Trs,
    /// Its place among the scene's nodes. `None` if the project has deleted it, or the clip adds it.
    pub at: Option<usize>,
    pub is_joint: bool,
    /// Any other keeps its rest pose, and what moves it in the run goes to the members under it.
    pub is_keyed: bool,
    /// A spring swings it, so it is no guide to the gait.
    pub dangles: bool,
}

fn has_bones(scene: &Scene, node: &SceneNode) -> bool {
    scene.subtree(node.object.id).iter().skip(1).any(|it| it.bone.is_some())
}

/// It shows a model, or it stands for one in a file that has a whole level.
fn shows_a_rig(scene: &Scene, node: &SceneNode) -> bool {
    let object = &node.object;
    let is_whole = match node.origin {
        None => scene.model_of(object.id).is_some_and(|model| model.joints > 0 || !model.clips.is_empty()),
        Some(_) => object.character().is_some() || object.parts.iter().any(|part| part.animator().is_some()),
    };
    is_whole && has_bones(scene, node)
}

/// The object at the top of the skeleton that an object shows, carries or is part of.
pub(crate) fn character_of(scene: &Scene, id: ObjectId) -> Option<ObjectId> {
    let node = scene.node(id)?;
    let is_rig = |it: &&SceneNode| shows_a_rig(scene, it);
    // Such as a walker of blockouts, whose bones are objects of the project.
    let is_built = |it: &&SceneNode| it.object.character().is_some() && has_bones(scene, it);
    let below = scene.subtree(id).iter().find(is_rig).filter(|_| node.bone.is_none());
    let above = || scene.lineage(id).find(|it| is_rig(it) || is_built(it));
    let group = || scene.lineage(id).find(|it| it.bone.is_none()).filter(|it| has_bones(scene, it));
    below.or_else(above).or_else(group).map(|it| it.object.id)
}

/// Each that a clip can be made of, in the order of the tree.
pub fn characters(scene: &Scene) -> Vec<ObjectId> {
    let likely = scene.notable().filter(|it| it.object.character().is_some() || shows_a_rig(scene, it));
    let mut all: Vec<_> = likely.filter_map(|it| character_of(scene, it.object.id)).collect();
    all.dedup();
    let levels: Vec<_> =
        all.iter().filter_map(|&id| Some(scene.node(id)?.origin.as_ref()?.instance)).collect();
    all.retain(|id| !levels.contains(id));
    all
}

pub(super) fn is_drawn(node: &SceneNode) -> bool {
    let is_painted = matches!(node.object.look, Some(Look::Painted(_)));
    node.visible && (is_painted || node.render_mesh.as_ref().is_some_and(|it| !it.surfaces.is_empty()))
}

impl Skeleton {
    /// `top` is what [`character_of`] gave.
    pub(super) fn of(scene: &Scene, top: ObjectId) -> Self {
        let (id, top) = (top, scene.index_of(top).expect("a character is in its scene"));
        let node = &scene.nodes[top];
        let source = node.object.look.as_ref().and_then(Look::source).filter(|_| node.origin.is_none());
        let model = source.and_then(|it| Some((scene.model_of(id)?, scene.project.source(it)?.scale)));
        let unit = model.map_or(1.0, |(_, unit)| unit);
        let member = |name: &str, parent, rest, at, is_joint| Member {
            name: name.to_owned(),
            parent,
            rest,
            at,
            is_joint,
            is_keyed: false,
            dangles: false,
        };
        let mut members: Vec<_> = match model {
            Some((model, _)) => {
                model.nodes.iter().map(|it| member(&it.name, it.parent, it.rest, None, it.is_joint)).collect()
            }
            None => {
                vec![member(&node.object.name, None, Trs::from_affine(&Affine3A::IDENTITY), Some(top), false)]
            }
        };
        let mut places = HashMap::from([(top, model.is_none().then_some(0))]);
        for (at, under) in scene.nodes.iter().enumerate().take(node.end).skip(top + 1) {
            let is_wanted = |it: &SceneNode| is_drawn(it) || (model.is_none() && it.bone.is_some());
            if let Some(origin) = under.origin.as_ref().filter(|it| it.instance == id) {
                members[origin.index].at = Some(at);
                places.insert(at, Some(origin.index));
            } else if let Some(&parent) = under.parent.and_then(|it| places.get(&it))
                && scene.nodes[at..under.end].iter().any(is_wanted)
            {
                let by = under.unit / if under.parent == Some(top) { unit } else { 1.0 };
                let rest = Trs {
                    translation: under.rest.translation * by,
                    scale: under.rest.scale * by,
                    ..under.rest
                };
                places.insert(at, Some(members.len()));
                members.push(member(&under.object.name, parent, rest, Some(at), under.is_joint));
            }
        }
        choose_keyed(scene, &mut members);
        let top_from_clip = Affine3A::from_scale(Vec3::splat(unit));
        let world_from_clip = node.world_from_object * top_from_clip;
        let mut skeleton = Self {
            top,
            members,
            top_from_clip,
            metres: world_from_clip.matrix3.determinant().abs().cbrt(),
            up: world_from_clip.inverse().transform_vector3(Vec3::Y).normalize_or(Vec3::Y),
            size: 0.0,
        };
        let rest = skeleton.rest_worlds();
        let joints = Bounds::of(skeleton.keyed().map(|at| rest[at].translation.into()));
        let least = 0.1 / skeleton.metres;
        skeleton.size = joints.non_empty().map_or(least, |it| it.size().max_element().max(least));
        skeleton
    }

    pub(super) fn keyed(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.members.len()).filter(|&at| self.members[at].is_keyed)
    }

    /// A member's parent, and so on up.
    pub(super) fn above(&self, member: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.members[member].parent, |&it| self.members[it].parent)
    }

    /// The keyed members that hang from no other, each with the space that it is placed in.
    pub(super) fn roots(&self) -> Vec<(usize, Affine3A)> {
        let rest = self.rest_worlds();
        let roots = self.keyed().filter(|&at| self.above(at).all(|it| !self.members[it].is_keyed));
        roots.map(|at| (at, self.members[at].parent.map_or(Affine3A::IDENTITY, |it| rest[it]))).collect()
    }

    /// Each member in clip space.
    pub(super) fn worlds(&self, locals: &[Trs]) -> Vec<Affine3A> {
        let mut worlds: Vec<Affine3A> = Vec::with_capacity(locals.len());
        for (member, local) in self.members.iter().zip(locals) {
            worlds.push(member.parent.map_or(local.affine(), |parent| worlds[parent] * local.affine()));
        }
        worlds
    }

    pub(super) fn rest_worlds(&self) -> Vec<Affine3A> {
        self.worlds(&Vec::from_iter(self.members.iter().map(|it| it.rest)))
    }
}

/// Joints are keyed, and so is whatever else shows its motion. An armature's node is not, as engines look for
/// root motion on the root bone; nor is a skinned mesh, whose transform they ignore.
fn choose_keyed(scene: &Scene, members: &mut [Member]) {
    let springs = scene.def.springs.iter().flat_map(|it| &it.bones).collect::<std::collections::HashSet<_>>();
    let (mut holds_joints, mut holds_rigid) = (vec![false; members.len()], vec![false; members.len()]);
    for (nth, member) in members.iter().enumerate().rev() {
        let node = member.at.map(|at| &scene.nodes[at]);
        holds_joints[nth] |= member.is_joint;
        holds_rigid[nth] |= node.is_some_and(|it| is_drawn(it) && it.skin.is_empty());
        if let Some(parent) = member.parent {
            (holds_joints[parent], holds_rigid[parent]) =
                (holds_joints[parent] || holds_joints[nth], holds_rigid[parent] || holds_rigid[nth]);
        }
    }
    let has_joints = members.iter().any(|it| it.is_joint);
    for nth in 0..members.len() {
        let above = members[nth].parent.map(|it| &members[it]);
        let (is_under_keyed, hangs) = above.map_or((false, false), |it| (it.is_keyed, it.dangles));
        let member = &mut members[nth];
        let Some(node) = member.at.map(|at| &scene.nodes[at]) else { continue };
        member.is_keyed =
            member.is_joint || is_under_keyed || !has_joints || (holds_rigid[nth] && !holds_joints[nth]);
        member.dangles = hangs || node.bone.is_some_and(|bone| springs.contains(&bone));
    }
}
