//! Turns limb parts into chains for the solver.

use glam::{Affine3A, Mat3, Vec3};

use super::{Scene, SceneNode, moves_itself};
use crate::project::Project;
use rigyard_core::geometry::{Pose, QuickMap, rigid_part};
use rigyard_core::ik::{Chain, ChainError, LinkDef};
use rigyard_core::parts::{Avoidance, Bone, BoneJoint, BoneTwist, Limb, LimbTarget, ObjectId, Part};
use rigyard_core::{
    Anchor, BoneCapsule, ColliderDef, ColliderIndex, LimbBody, LimbDef, Mount, RigidLink, TwistDef,
    covering_capsules,
};

/// How far skin stands out of a collider that was fitted to it: a share of its radius, or of the limb's reach.
const SKIN_EXCESS: [f32; 2] = [0.25, 0.018];

/// Why a limb is not simulated. Its settings are kept.
#[derive(Clone, Debug, PartialEq)]
pub enum LimbFault {
    /// Its root or its tip is not chosen.
    Unset,
    /// This bone is no longer in its file.
    Gone(ObjectId),
    TipNotUnderRoot {
        root: ObjectId,
        tip: ObjectId,
    },
    /// This bone has a body that decides where it is.
    MovesItself(ObjectId),
    /// With the bone at fault, if it is one bone.
    Chain(ChainError, Option<ObjectId>),
}

/// A limb's bones at rest, as the solver sees them.
pub struct RestChain {
    /// Scene nodes, from the root to the tip, without the twist bones between those two.
    pub nodes: Vec<usize>,
    /// The parent of the root, without its scale.
    pub base: Pose,
    pub links: Vec<LinkDef>,
    /// In the rigid axes of the last link.
    pub tip_offset: Vec3,
    pub chain: Chain,
}

/// A limb that works, before its nodes have bones.
pub(super) struct Found {
    node: usize,
    settings: Limb,
    rest: RestChain,
    followers: Vec<usize>,
    /// Each twist bone's node, and the link that it lies along.
    twists: Vec<(usize, usize)>,
}

impl Scene {
    /// The chain that a limb's settings make of this scene's nodes.
    pub fn rest_chain(&self, limb: &Limb) -> Result<RestChain, LimbFault> {
        rest_chain(&self.nodes, |id| self.index_of(id), limb)
    }
}

pub(super) fn find(nodes: &[SceneNode], index: &QuickMap<ObjectId, usize>) -> Vec<Found> {
    let mut followers: QuickMap<ObjectId, Vec<usize>> = QuickMap::default();
    for (at, node) in nodes.iter().enumerate() {
        node.active()
            .and_then(|it| it.bone()?.follows)
            .inspect(|&limb| followers.entry(limb).or_default().push(at));
    }
    let found = |(node, owner): (usize, &SceneNode)| {
        let settings = owner.active()?.limb()?.clone();
        let rest = rest_chain(nodes, |id| index.get(&id).copied(), &settings).ok()?;
        let own = followers.get(&owner.object.id).into_iter().flatten().copied();
        let followers = own.filter(|&at| rest.can_lead(nodes, at)).collect();
        Some(Found { node, followers, twists: rest.twists(nodes), settings, rest })
    };
    nodes.iter().enumerate().filter_map(found).collect()
}

fn rest_chain(
    nodes: &[SceneNode],
    index_of: impl Fn(ObjectId) -> Option<usize>,
    limb: &Limb,
) -> Result<RestChain, LimbFault> {
    let (root, tip) = limb.root.zip(limb.tip).ok_or(LimbFault::Unset)?;
    let [first, last] = [root, tip].map(|id| index_of(id).ok_or(LimbFault::Gone(id)));
    let (first, last) = (first?, last?);
    if !(first..nodes[first].end).contains(&last) {
        return Err(LimbFault::TipNotUnderRoot { root, tip });
    }
    let upward = std::iter::successors(Some(last), |&at| nodes[at].parent.filter(|_| at != first));
    let mut chain_nodes: Vec<usize> = upward.collect();
    chain_nodes.reverse();
    if let Some(&at) = chain_nodes.iter().find(|&&at| moves_itself(&nodes[at].object)) {
        return Err(LimbFault::MovesItself(nodes[at].object.id));
    }
    chain_nodes.retain(|&at| at == first || at == last || twist_of(&nodes[at]).is_none());
    let bones = || chain_nodes.iter().map(|&at| &nodes[at]);

    let mut rigid = Vec::new();
    let base = RigidLink::chain(
        bones().enumerate().map(|(link, node)| {
            let Some(before) = link.checked_sub(1) else { return (node.world_from_parent, node.rest) };
            let unit = |node: &SceneNode| Affine3A::from_scale(Vec3::splat(node.unit));
            let between = std::iter::successors(node.parent, |&at| nodes[at].parent)
                .take_while(|&at| at != chain_nodes[before])
                .map(|at| &nodes[at]);
            (between.fold(unit(node), |below, twist| unit(twist) * twist.rest.affine() * below), node.rest)
        }),
        &mut rigid,
    );
    let links: Vec<_> = bones().zip(&rigid).map(|(node, link)| link_def(node, link, limb)).collect();
    let tip_offset = mirror(&rigid[rigid.len() - 1].stretch) * limb.tip_offset;
    let chain = Chain::new(&links, tip_offset).map_err(|error| {
        LimbFault::Chain(error, error.link().map(|link| nodes[chain_nodes[link]].object.id))
    })?;
    Ok(RestChain { nodes: chain_nodes, base, links, tip_offset, chain })
}

/// From a bone's own axes to its rigid ones, and back: they differ in X if it is mirrored.
pub fn mirror(stretch: &Mat3) -> Vec3 {
    Vec3::new(stretch.x_axis.x.signum(), 1.0, 1.0)
}

fn link_def(node: &SceneNode, link: &RigidLink, limb: &Limb) -> LinkDef {
    let Bone { joint, radius, stiffness, .. } = node.object.bone().cloned().unwrap_or_default();
    let joint = joint.in_axes(Mat3::from_diagonal(mirror(&link.stretch)));
    let (offset, rest) = (link.pose.translation, link.pose.rotation);
    LinkDef { offset, rest, joint, radius: radius.unwrap_or(limb.radius), stiffness }
}

fn twist_of(node: &SceneNode) -> Option<&BoneTwist> {
    if let BoneJoint::Twist(twist) = &node.object.bone()?.joint { Some(twist) } else { None }
}

impl RestChain {
    /// The twist bones that hang from a link, directly or through others, each with that link.
    fn twists(&self, nodes: &[SceneNode]) -> Vec<(usize, usize)> {
        let link_at = |at: usize| self.nodes.iter().position(|&link| link == at);
        let is_twist = |at: usize| {
            link_at(at).is_none() && twist_of(&nodes[at]).is_some() && !moves_itself(&nodes[at].object)
        };
        let with_link = |at: usize| {
            let mut lineage = std::iter::successors(Some(at), |&at| nodes[at].parent);
            Some((at, link_at(lineage.find(|&at| !is_twist(at))?)?))
        };
        (self.nodes[0]..nodes[self.nodes[0]].end).filter(|&at| is_twist(at)).filter_map(with_link).collect()
    }

    /// The colliders and skin capsules that the links carry, and the skin capsules of the rest of the rig. Those
    /// that another limb carries are met with that limb.
    fn body(
        &self,
        project: &Project,
        nodes: &[SceneNode],
        followers: &[usize],
        roots: &[usize],
        (colliders, layer): (&[ColliderDef], u8),
    ) -> LimbBody {
        let (top, last) = (top_bone(nodes, self.nodes[0]), self.nodes.len() - 1);
        let link_at = |at: usize| {
            self.nodes.iter().position(|&link| link == at).or(followers.contains(&at).then_some(last))
        };
        let outside = followers.iter().filter(|&&at| !(top..nodes[top].end).contains(&at));
        let (mut capsules, reach) = (Vec::new(), self.chain.reach());
        for at in std::iter::once(&top).chain(outside).flat_map(|&top| top..nodes[top].end) {
            let (node, world_from_bone) = (&nodes[at], nodes[at].world_from_object);
            let Some(bone) = node.bone.filter(|_| !node.object.parts.is_empty()) else { continue };
            let lineage = std::iter::successors(Some(at), |&at| nodes[at].parent);
            let mut lineage = lineage.take_while(|&at| !moves_itself(&nodes[at].object));
            let link = lineage.clone().find_map(link_at);
            if link.is_none() && lineage.any(|at| roots.binary_search(&at).is_ok()) {
                continue;
            }
            let before = capsules.len();
            capsules.extend(skin_capsules(node).map(|it| (BoneCapsule { link, ..it }, world_from_bone)));
            let stands_for_skin = node.is_joint && capsules.len() == before;
            let bone_from_world = world_from_bone.inverse();
            if !(bone_from_world.is_finite() && (link.is_some() || stands_for_skin)) {
                continue;
            }
            let meets = |it: &&ColliderDef| {
                project.layers[usize::from(it.layer)].meets(&project.layers[usize::from(layer)])
            };
            for collider in colliders[node.colliders.clone()].iter().filter(|it| !it.trigger).filter(meets) {
                for (ends, radius) in covering_capsules(&collider.solid, &collider.mount.pose) {
                    let ends = ends.map(|end| bone_from_world.transform_point3(end));
                    let excess = (radius * SKIN_EXCESS[0]).max(reach * SKIN_EXCESS[1]);
                    let radius = radius + collider.margin + if stands_for_skin { excess } else { 0.0 };
                    let capsule = BoneCapsule { bone, ends, radius, link, clear_from: 0, is_collider: true };
                    capsules.push((capsule, world_from_bone));
                }
            }
        }
        let joints = self.nodes.iter().map(|&at| Vec3::from(nodes[at].world_from_object.translation));
        let tip = rigid_part(&nodes[self.nodes[last]].world_from_object).transform_point(self.tip_offset);
        let radii: Vec<_> = self.links.iter().map(|link| link.radius).collect();
        LimbBody::new(joints.chain([tip]).collect(), &radii, capsules)
    }

    /// Whether a node can follow the tip: not if it is in the chain or above it, or moves by itself.
    pub fn can_lead(&self, nodes: &[SceneNode], follower: usize) -> bool {
        let tip = self.nodes[self.nodes.len() - 1];
        !(follower..nodes[follower].end).contains(&tip) && !moves_itself(&nodes[follower].object)
    }
}

impl Found {
    /// The nodes that it moves.
    pub(super) fn driven(&self) -> impl Iterator<Item = usize> {
        self.rest.nodes.iter().chain(&self.followers).copied().chain(self.twists.iter().map(|it| it.0))
    }

    pub(super) fn turns(&self, node: usize) -> bool {
        self.rest.nodes.contains(&node)
    }

    /// Its first bone, if it plans. Other limbs then meet its skin capsules along with its links.
    pub(super) fn planning_root(&self, nodes: &[SceneNode]) -> Option<usize> {
        let plans = matches!(self.settings.avoidance, Avoidance::Plan(_));
        (plans && nodes[self.node].object.leg().is_none()).then(|| self.rest.nodes[0])
    }

    /// Once each node has its bone and its body. `roots` are those of the limbs that plan, in order.
    pub(super) fn define(
        self,
        project: &Project,
        nodes: &[SceneNode],
        index: &QuickMap<ObjectId, usize>,
        colliders: &[ColliderDef],
        roots: &[usize],
    ) -> LimbDef {
        let Self { node, settings, rest, followers, twists } = self;
        let twist = |&(at, link): &(usize, usize)| {
            Some(TwistDef { bone: nodes[at].bone?, link, settings: twist_of(&nodes[at])?.clone() })
        };
        let bones = |of: &[usize]| of.iter().filter_map(|&at| nodes[at].bone).collect();
        let chosen = if let LimbTarget::Object(target) = &settings.target { target.object } else { None };
        let aim = &nodes[chosen.and_then(|id| index.get(&id).copied()).unwrap_or(node)];
        let mount = Mount { body: aim.body, pose: rigid_part(&aim.world_from_object) };
        LimbDef {
            object: nodes[node].object.id,
            bone_objects: rest.nodes.iter().map(|&at| nodes[at].object.id).collect(),
            bones: bones(&rest.nodes),
            followers: bones(&followers),
            twists: twists.iter().filter_map(twist).collect(),
            aim: aim.bone.map_or(Anchor::Mount(mount), Anchor::Bone),
            layer: project.layer_index(&settings.layer),
            hosts: hosts(nodes, rest.nodes[0]),
            body: rest.body(
                project,
                nodes,
                &followers,
                roots,
                (colliders, project.layer_index(&settings.layer)),
            ),
            chain: rest.chain,
            links: rest.links,
            tip_offset: rest.tip_offset,
            settings,
        }
    }
}

/// A bone's skin capsules, as if no link carried them.
pub(super) fn skin_capsules(node: &SceneNode) -> impl Iterator<Item = BoneCapsule> {
    node.object.parts.iter().filter_map(Part::skin_capsule).filter_map(|skin| {
        let (ends, radius) = ([skin.from, skin.to], skin.radius_in(&node.world_from_object));
        Some(BoneCapsule { bone: node.bone?, ends, radius, link: None, clear_from: 0, is_collider: false })
    })
}

/// The highest node of the rig that a bone is in.
fn top_bone(nodes: &[SceneNode], bone: usize) -> usize {
    let lineage = std::iter::successors(Some(bone), |&at| nodes[at].parent);
    lineage.take_while(|&at| nodes[at].bone.is_some()).last().unwrap_or(bone)
}

/// The colliders that are above a limb's root, or in the same rig.
fn hosts(nodes: &[SceneNode], root: usize) -> Vec<ColliderIndex> {
    let lineage = || std::iter::successors(Some(root), |&at| nodes[at].parent);
    let top = top_bone(nodes, root);
    let related = lineage().filter(|&at| at < top).chain(top..nodes[top].end).map(|at| &nodes[at]);
    let own = related.filter(|it| it.object.colliders().next().is_some());
    own.flat_map(|it| it.colliders.clone()).map(ColliderIndex).collect()
}
