//! Finds the nodes that are posed each tick, and defines their bones.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Models, SceneNode};
use crate::model::Model;
use crate::project::{Look, Object, Project};
use rigyard_core::geometry::{Clip, affine};
use rigyard_core::parts::{Animator, Body, Kinematics, ObjectId, Part};
use rigyard_core::{AnimatorDef, BodyIndex, BoneDef, BoneRef, BoundClip, WorldDef};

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

/// An animator, with the scene node of each of its model's nodes.
struct Player<'a> {
    instance: usize,
    settings: Animator,
    clip: &'a Arc<Clip>,
    standing: Option<&'a Arc<Clip>>,
    nodes: Vec<Option<usize>>,
}

/// What the rigs of a scene are made of.
pub struct Plan<'a> {
    players: Vec<Player<'a>>,
    /// For each node.
    roles: Vec<Role>,
    /// For each node: it is a bone that carries a kinematic body.
    embodied: Vec<bool>,
}

/// Whether an object's body, and not a clip or its parent bone, decides where it is.
pub fn moves_itself(object: &Object) -> bool {
    let led = matches!(object.body(), None | Some(Body::Kinematic(Kinematics { route: None, turn: None })));
    !led || object.character().is_some()
}

/// The model that an object is an instance of.
pub fn model_of<'a>(object: &Object, project: &Project, models: &'a Models) -> Option<&'a Arc<Model>> {
    let Some(Look::Model { source }) = object.look else { return None };
    models.model(&project.source(source)?.path)
}

/// For each node of a model, the scene node that it is in one instance, unless it was deleted.
pub fn instance_nodes(nodes: &[SceneNode], instance: ObjectId, model: &Model) -> Vec<Option<usize>> {
    let mut found = vec![None; model.nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        if let Some(origin) = node.origin.as_ref().filter(|origin| origin.instance == instance) {
            found[origin.index] = Some(at);
        }
    }
    found
}

impl<'a> Plan<'a> {
    /// `jointed` are the nodes that limbs move.
    pub fn new(
        project: &Project,
        models: &'a Models,
        nodes: &[SceneNode],
        jointed: impl Iterator<Item = usize>,
    ) -> Self {
        let player = |(instance, node): (usize, &SceneNode)| {
            let settings = node.active()?.parts.iter().find_map(Part::animator)?.clone();
            let top = nodes.iter().find(|other| other.object.id == node.player())?;
            let model = model_of(&top.object, project, models)?;
            let standing = settings.pace.as_ref().and_then(|pace| pace.standing.as_ref());
            Some(Player {
                instance,
                clip: model.clip(&settings.clip.0)?,
                standing: standing.and_then(|standing| model.clip(&standing.clip.0)),
                nodes: instance_nodes(nodes, top.object.id, model),
                settings,
            })
        };
        let players: Vec<_> = nodes.iter().enumerate().filter_map(player).collect();

        let mut roles = vec![Role::Plain; nodes.len()];
        for player in &players {
            let tracks = [player.clip].into_iter().chain(player.standing).flat_map(|clip| clip.tracks());
            for track in tracks.filter(|track| track.channel().moves_node()) {
                player.nodes[track.node].inspect(|&at| roles[at] = Role::Driven);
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
        Self { embodied: embodied(nodes, &roles), players, roles }
    }

    /// Whether a node is a bone that carries a kinematic body.
    pub fn is_embodied(&self, node: usize) -> bool {
        self.embodied[node]
    }

    /// Adds the bones and animators, once each node's `body` is known. Fills in each node's `bone`.
    pub fn define(&self, def: &mut WorldDef, nodes: &mut [SceneNode]) {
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
                    let at = player.nodes[track.node]?;
                    nodes[at].bone.filter(|_| self.roles[at] == Role::Driven || !track.channel().moves_node())
                });
                BoundClip { clip: clip.clone(), bones: bones.collect() }
            };
            let instance = &nodes[player.instance];
            def.rigs.animators.push(AnimatorDef {
                object: instance.object.id,
                settings: player.settings.clone(),
                carrier: instance.bone.map_or(instance.body, |bone| def.rigs.bones[bone.0].carrier),
                clip: bind(player.clip),
                standing: player.standing.map(bind),
            });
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

/// A driven bone needs a body if anything that the solvers place is fixed to it.
fn embodied(nodes: &[SceneNode], roles: &[Role]) -> Vec<bool> {
    let parts = nodes.iter().filter_map(SceneNode::active).flat_map(|object| &object.parts);
    let joined: HashSet<_> = parts.filter_map(|part| part.joint()?.to).collect();
    let mut laden = vec![false; nodes.len()];
    let mut embodied = vec![false; nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev().filter(|&(at, _)| roles[at] >= Role::Carried) {
        let is_placed =
            |part: &Part| matches!(part, Part::Collider(_) | Part::Joint(_) | Part::Zone(_) | Part::Probe(_));
        laden[at] |= node.object.parts.iter().any(is_placed) || joined.contains(&node.object.id);
        embodied[at] = node.object.body().is_some() || (laden[at] && roles[at] == Role::Driven);
        if let Some(parent) = node.parent.filter(|_| !embodied[at]) {
            laden[parent] |= laden[at];
        }
    }
    embodied
}
