//! Gathers each walker's legs.

use super::{Scene, SceneNode};
use rigyard_core::gait::{LegDef, PitchedBone, WalkerDef};
use rigyard_core::geometry::{QuickMap, affine, rigid_part};
use rigyard_core::parts::{ObjectId, WalkerSpine};
use rigyard_core::{Anchor, Mount, WorldDef};

/// With fewer working legs, a walker is a plain character.
pub const LEAST_LEGS: usize = 2;

fn is_walker(node: &SceneNode) -> bool {
    node.active().is_some_and(|it| it.walker().is_some() && it.character().is_some())
}

/// The nearest walker above a node.
fn walker_over(nodes: &[SceneNode], at: usize) -> Option<usize> {
    std::iter::successors(nodes[at].parent, |&at| nodes[at].parent).find(|&at| is_walker(&nodes[at]))
}

/// The nodes that rise and tilt with a walker's body: all its children but bare resting spots.
pub(super) fn carried(nodes: &[SceneNode]) -> impl Iterator<Item = usize> {
    (0..nodes.len()).filter(|&at| {
        let is_spot = || nodes[at].object.leg().is_some() && nodes[at].end == at + 1;
        nodes[at].parent.is_some_and(|parent| is_walker(&nodes[parent])) && !is_spot()
    })
}

/// From the root to the tip. `None` unless the tip is under the root.
fn spine_nodes(
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
    spine: &WalkerSpine,
) -> Option<Vec<usize>> {
    let (root, tip) = (*index.get(&spine.root?)?, *index.get(&spine.tip?)?);
    let mut chain: Vec<_> =
        std::iter::successors(Some(tip), |&at| nodes[at].parent.filter(|_| at != root)).collect();
    chain.reverse();
    Some(chain).filter(|chain| chain[0] == root)
}

/// Once the limbs are defined.
pub(super) fn define(
    def: &WorldDef,
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
) -> Vec<WalkerDef> {
    let mut limbs_of: QuickMap<usize, Vec<_>> = QuickMap::default();
    for (number, limb) in def.limbs.iter().enumerate() {
        let owner = index[&limb.object];
        walker_over(nodes, owner)
            .inspect(|&walker| limbs_of.entry(walker).or_default().push((number, limb, owner)));
    }
    let walker = |(at, node): (usize, &SceneNode)| {
        let (settings, body) = (node.active()?.walker()?.clone(), node.body?);
        let character = def.character(body).filter(|_| def.bodies[body.0].object == node.object.id)?;
        let pose = def.bodies[body.0].pose;
        let pitched = |at: usize| {
            let bone = nodes[at].bone.filter(|bone| def.rigs.bones[bone.0].carrier == Some(body))?;
            PitchedBone::new(bone, affine(&pose.inverse()) * nodes[at].world_from_object)
        };
        let legs = limbs_of.get(&at)?.iter().filter_map(|&(number, limb, owner)| {
            let root = &nodes[*index.get(&limb.bone_objects[0])?];
            let base = pose.inv_mul(&rigid_part(&root.world_from_parent));
            let spot = pose.inverse_transform_point(nodes[owner].world_from_object.translation.into());
            let leg =
                nodes[owner].object.leg().filter(|_| def.rigs.bones[limb.root().0].carrier == Some(body))?;
            let toe = leg.toe_bone.and_then(|id| pitched(*index.get(&id)?));
            let under_tip = limb.tip().0 + 1..def.rigs.bones[limb.tip().0].end;
            Some(LegDef::new(
                number,
                limb,
                leg,
                base,
                spot,
                toe.filter(|toe| under_tip.contains(&toe.bone.0)),
            ))
        });
        let legs = Some(legs.collect::<Vec<_>>()).filter(|legs| legs.len() >= LEAST_LEGS)?;
        let face = settings.face.and_then(|id| index.get(&id)).map(|&at| &nodes[at]).map(|node| {
            let mount = Mount { body: node.body, pose: rigid_part(&node.world_from_object) };
            node.bone.map_or(Anchor::Mount(mount), Anchor::Bone)
        });
        let (object, layer) = (node.object.id, def.colliders[character.collider.0].layer);
        let character = character.settings.clone();
        let chain = settings.spine.as_ref().and_then(|spine| spine_nodes(nodes, index, spine));
        let spine = chain.and_then(|chain| chain.into_iter().map(pitched).collect()).unwrap_or_default();
        let bare = WalkerDef {
            object,
            body,
            settings,
            character,
            layer,
            legs,
            face,
            air: 0.0,
            spine: Vec::new(),
            spine_length: 0.0,
            clip: None,
        };
        Some(bare.in_step().with_spine(spine).with_clip(&def.rigs, &def.limbs))
    };
    nodes.iter().enumerate().filter_map(walker).collect()
}

impl Scene {
    /// The working walker that an object is, or is part of, with its place among the definition's.
    pub fn walker_of(&self, id: ObjectId) -> Option<(usize, &WalkerDef)> {
        let object = self.lineage(id).find(|node| is_walker(node))?.object.id;
        self.def.walkers.iter().enumerate().find(|(_, walker)| walker.object == object)
    }
}
