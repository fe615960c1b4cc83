//! Finds the nodes that are posed each tick, and defines their bones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::SceneNode;
use super::instances::{PlacedModel, PlacedModels};
use crate::project::Object;
use rigyard_core::geometry::{Clip, QuickSet, affine};
use rigyard_core::parts::{Animator, Body, Kinematics, ObjectId, Part};
use rigyard_core::{
    AnimatorDef, BodyIndex, BoneDef, BoneRef, BoundClip, Posability, SkeletonDef, SkeletonNode, WorldDef,
};

/// How a node is posed. Each is all that the one before is.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Role {
    /// It is in no rig.
    Plain,
    /// A bone that keeps its place on its carrier.
    Still,
    /// A bone under one that is driven.
    Carried,
    /// A bone that a clip or a limb moves.
    Driven,
}

/// An animator, with the model whose clips it plays.
struct Player<'a> {
    instance: usize,
    settings: Animator,
    clip: &'a Arc<Clip>,
    standing: Option<&'a Arc<Clip>>,
    placed: &'a PlacedModel<'a>,
}

/// What the rigs of a scene are made of.
pub(super) struct Plan<'a> {
    models: &'a PlacedModels<'a>,
    players: Vec<Player<'a>>,
    /// For each node.
    roles: Vec<Role>,
    /// For each node: it is a bone that carries a kinematic body.
    embodied: Vec<bool>,
    /// For each node: its shapes are part of a ragdoll's body above it.
    merged: Vec<bool>,
}

/// Whether an object's body, and not a clip or its parent bone, decides where it is.
pub fn moves_itself(object: &Object) -> bool {
    let led = matches!(
        object.body(),
        None | Some(Body::Kinematic(Kinematics { parked: _, route: None, turn: None }))
    );
    !led || object.character().is_some()
}

impl<'a> Plan<'a> {
    /// `jointed` are the nodes that limbs and springs move.
    pub(super) fn new(
        models: &'a PlacedModels<'a>,
        nodes: &[SceneNode],
        jointed: impl Iterator<Item = usize>,
        ragdoll_bodies: &QuickSet<usize>,
    ) -> Self {
        let player = |(instance, node): (usize, &SceneNode)| {
            let settings = node.active()?.parts.iter().find_map(Part::animator)?.clone();
            let placed = models.get(node.player())?;
            let model = placed.model;
            let standing = settings.pace.as_ref().and_then(|pace| pace.standing.as_ref());
            Some(Player {
                instance,
                clip: model.clip(&settings.clip.0)?,
                standing: standing.and_then(|standing| model.clip(&standing.clip.0)),
                placed,
                settings,
            })
        };
        let players: Vec<_> = nodes.iter().enumerate().filter_map(player).collect();

        let mut roles = vec![Role::Plain; nodes.len()];
        if !models.all.is_empty() {
            // A node that some clip moves is a bone, so that a command can play that clip, unless that would change
            // what collides.
            let laden = laden(nodes, |_| false);
            let playing: HashSet<_> = players.iter().map(|player| player.placed.top).collect();
            let skeletons = models.all.iter().filter(|it| it.model.joints > 0 || playing.contains(&it.top));
            skeletons
                .flat_map(|it| moved_by(it, &it.model.clips))
                .filter(|&at| !laden[at])
                .for_each(|at| roles[at] = Role::Still);
        }
        for &Player { placed, clip, standing, ref settings, .. } in &players {
            moved_by(placed, [clip].into_iter().chain(standing)).for_each(|at| roles[at] = Role::Driven);
            if settings.any_pose {
                let joints = placed.nodes.iter().flatten().copied().filter(|&at| nodes[at].is_joint);
                joints.chain(moved_by(placed, &placed.model.clips)).for_each(|at| roles[at] = Role::Driven);
            }
        }
        jointed.for_each(|at| roles[at] = Role::Driven);
        for (at, node) in nodes.iter().enumerate() {
            let above = node.parent.map_or(Role::Plain, |parent| roles[parent]);
            let free = node.active().is_some_and(moves_itself);
            roles[at] = match (roles[at], above) {
                (Role::Driven, _) if !free => Role::Driven,
                (_, Role::Driven | Role::Carried) if !free => Role::Carried,
                (Role::Plain, Role::Plain) if !node.is_joint && !node.gist.deforms => Role::Plain,
                _ => Role::Still,
            };
        }
        let mut embodied = embodied(nodes, &roles);
        let merged = merge_into_ragdolls(nodes, ragdoll_bodies, &mut embodied);
        Self { embodied, merged, models, players, roles }
    }

    /// Whether a node is a bone that carries a kinematic body.
    pub(crate) fn is_embodied(&self, node: usize) -> bool {
        self.embodied[node]
    }

    /// Adds the bones and animators, once each node's `body` is known. Fills in each node's `bone`.
    pub(super) fn define(&self, def: &mut WorldDef, nodes: &mut [SceneNode]) {
        let mut bone_of_body = HashMap::new();
        for at in (0..nodes.len()).filter(|&at| self.roles[at] != Role::Plain) {
            let bone = self.add_bone(def, nodes, at);
            nodes[at].bone = Some(bone);
            if self.embodied[at] {
                bone_of_body.insert(nodes[at].object.id, bone);
            }
        }
        def.bodies.iter_mut().for_each(|body| body.bone = bone_of_body.get(&body.object).copied());
        for at in (0..nodes.len()).rev() {
            let above = nodes[at].parent.and_then(|parent| nodes[parent].bone);
            if let Some((above, bone)) = above.zip(nodes[at].bone) {
                def.rigs.bones[above.0].end = def.rigs.bones[above.0].end.max(def.rigs.bones[bone.0].end);
            }
        }
        for player in &self.players {
            let bind = |clip: &Arc<Clip>| {
                let bones = clip.tracks().iter().map(|track| {
                    let at = player.placed.nodes[track.node]?;
                    nodes[at].bone.filter(|_| self.roles[at] == Role::Driven || !track.channel().moves_node())
                });
                BoundClip { clip: clip.clone(), bones: bones.collect() }
            };
            let (instance, clip, standing) =
                (&nodes[player.instance], bind(player.clip), player.standing.map(bind));
            let mut bones: Vec<_> =
                standing.iter().chain([&clip]).flat_map(|it| &it.bones).flatten().copied().collect();
            bones.sort_unstable();
            bones.dedup();
            def.rigs.animators.push(AnimatorDef {
                object: instance.object.id,
                settings: player.settings.clone(),
                carrier: instance.bone.map_or(instance.body, |bone| def.rigs.bones[bone.0].carrier),
                clip,
                standing,
                bones,
            });
        }
        if !self.models.all.is_empty() {
            let laden = laden(nodes, |at| self.embodied[at] || self.merged[at]);
            def.rigs.skeletons =
                self.models.all.iter().filter_map(|placed| skeleton(placed, nodes, &laden)).collect();
        }
    }

    fn add_bone(&self, def: &mut WorldDef, nodes: &[SceneNode], at: usize) -> BoneRef {
        let (node, bone) = (&nodes[at], BoneRef(def.rigs.bones.len()));
        let has_own_body = node.object.body().is_some() || node.object.character().is_some();
        let above = node.parent.map(|parent| &nodes[parent]);
        let rides_own_body = has_own_body && !self.embodied[at];
        let parent = above.and_then(|above| above.bone).filter(|_| !rides_own_body);
        let (top, carrier, above_from_local) = match parent.map(|parent| &def.rigs.bones[parent.0]) {
            Some(parent) => (parent.top, parent.carrier, Affine3A::from_scale(Vec3::splat(node.unit))),
            None => {
                let carrier = if rides_own_body { node.body } else { above.and_then(|above| above.body) };
                (bone, carrier, body_from_world(def, carrier) * node.world_from_parent)
            }
        };
        let first = def.rigs.weights.len();
        def.rigs.weights.extend(node.render_mesh.iter().flat_map(|render_mesh| render_mesh.morph_weights()));
        def.rigs.bones.push(BoneDef {
            object: node.object.id,
            parent,
            top,
            carrier,
            above_from_local,
            rest: node.rest,
            end: bone.0 + 1,
            weights: first..def.rigs.weights.len(),
        });
        bone
    }
}

/// At the start. `None` stands for the world.
fn body_from_world(def: &WorldDef, body: Option<BodyIndex>) -> Affine3A {
    body.map_or(Affine3A::IDENTITY, |body| affine(&def.bodies[body.0].pose.inverse()))
}

/// The scene nodes that some of a model's clips move.
fn moved_by<'a>(
    placed: &PlacedModel,
    clips: impl IntoIterator<Item = &'a Arc<Clip>>,
) -> impl Iterator<Item = usize> {
    let tracks = clips.into_iter().flat_map(|clip| clip.tracks());
    tracks.filter(|track| track.channel().moves_node()).filter_map(|track| placed.nodes[track.node])
}

/// `None` for a model without bones. `laden` says which nodes would leave something behind if they moved.
fn skeleton(placed: &PlacedModel, nodes: &[SceneNode], laden: &[bool]) -> Option<SkeletonDef> {
    placed.nodes.iter().flatten().find_map(|&at| nodes[at].bone)?;
    let node = |at: usize| {
        let posability = match &nodes[at] {
            node if node.active().is_some_and(moves_itself) => Posability::Simulated,
            node if node.bone.is_none() || laden[at] => Posability::Pinned,
            _ => Posability::Posable,
        };
        SkeletonNode { object: nodes[at].gist.id, bone: nodes[at].bone, posability }
    };
    let (object, clips) = (nodes[placed.top].gist.id, placed.model.clips.clone());
    Some(SkeletonDef { object, clips, nodes: placed.nodes.iter().map(|at| at.map(node)).collect() })
}

/// For each node, whether the solvers place something on it or under it that does not follow a bone.
/// What is on or under a node that `has_body` does.
fn laden(nodes: &[SceneNode], has_body: impl Fn(usize) -> bool) -> Vec<bool> {
    let (joined, mut laden) = (joined(nodes), vec![false; nodes.len()]);
    for (at, node) in nodes.iter().enumerate().rev() {
        let is_carried = has_body(at) || node.active().is_some_and(moves_itself);
        laden[at] = !is_carried && (laden[at] || node.object.body().is_some() || is_loaded(node, &joined));
        node.parent.inspect(|&parent| laden[parent] |= laden[at]);
    }
    laden
}

/// The objects that joints hold on to.
fn joined(nodes: &[SceneNode]) -> HashSet<ObjectId> {
    let parts = nodes.iter().filter_map(SceneNode::active).flat_map(|object| &object.parts);
    parts.filter_map(|part| part.joint()?.to).collect()
}

/// Whether anything that the solvers place is fixed to the node itself.
fn is_loaded(node: &SceneNode, joined: &HashSet<ObjectId>) -> bool {
    let is_placed =
        |part: &Part| matches!(part, Part::Collider(_) | Part::Joint(_) | Part::Zone(_) | Part::Probe(_));
    node.object.parts.iter().any(is_placed) || joined.contains(&node.object.id)
}

/// A driven bone needs a body if anything that the solvers place is fixed to it.
fn embodied(nodes: &[SceneNode], roles: &[Role]) -> Vec<bool> {
    let joined = joined(nodes);
    let mut laden = vec![false; nodes.len()];
    let mut embodied = vec![false; nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev().filter(|&(at, _)| roles[at] >= Role::Carried) {
        laden[at] |= is_loaded(node, &joined);
        embodied[at] = node.object.body().is_some() || (laden[at] && roles[at] == Role::Driven);
        if let Some(parent) = node.parent.filter(|_| !embodied[at]) {
            laden[parent] |= laden[at];
        }
    }
    embodied
}

/// Gives a ragdoll's bones their bodies, and takes those of the bones under them that carry only solid shapes. Says
/// which nodes are then part of a ragdoll's body above them.
fn merge_into_ragdolls(nodes: &[SceneNode], bodies: &QuickSet<usize>, embodied: &mut [bool]) -> Vec<bool> {
    let mut merged = vec![false; nodes.len()];
    let Some(&first) = bodies.iter().min() else { return merged };
    let joined = joined(nodes);
    for (at, node) in nodes.iter().enumerate().skip(first) {
        let is_plain = |part: &Part| match part {
            Part::Collider(collider) => !collider.trigger,
            other => !matches!(
                other,
                Part::Body(_) | Part::Character(_) | Part::Joint(_) | Part::Zone(_) | Part::Probe(_)
            ),
        };
        let is_under = node.parent.is_some_and(|parent| merged[parent] || bodies.contains(&parent));
        merged[at] = is_under
            && !bodies.contains(&at)
            && node.object.parts.iter().all(is_plain)
            && !joined.contains(&node.object.id);
        // What stays apart under a merged bone needs a body of its own to keep up with that bone.
        let is_apart = is_under && !merged[at] && is_loaded(node, &joined) && !moves_itself(&node.object);
        embodied[at] = bodies.contains(&at) || is_apart || (embodied[at] && !merged[at]);
    }
    merged
}
