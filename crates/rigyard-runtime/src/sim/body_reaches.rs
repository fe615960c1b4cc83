//! Turns a body reach part, with its object's roles, into the joints that help and the bones that they lead.

use std::collections::BTreeMap;

use glam::Vec3;

use super::limbs::skin_capsules;
use super::{SceneNode, moves_itself};
use rigyard_core::geometry::{QuickMap, rigid_part};
use rigyard_core::parts::{BodyReach, LimbKind, ObjectId, Part, Rig, RigLimb};
use rigyard_core::{
    BodyReachDef, HelpedArm, HelperKind, HelpingJoint, Leader, LimbDef, MAX_HELPERS, MAX_STANDING_LEGS, Rider,
};

/// A longer spine bends only at its first bones.
const MAX_SPINE: usize = 9;

/// A body that can help, before its nodes have bones.
pub(super) struct Found {
    node: usize,
    settings: BodyReach,
    /// Each one's node, kind and parent.
    joints: Vec<(usize, HelperKind, Option<usize>)>,
    legs: Vec<[usize; 3]>,
    hips_are_free: bool,
    /// For the nodes that do not simply go with their parents.
    leaders: BTreeMap<usize, Leader>,
    /// The upper arms.
    arms: Vec<usize>,
    /// The bones of the trunk and the shoulders.
    trunk: Vec<usize>,
    front: Vec3,
}

/// `is_turned` says whether a limb turns a node.
pub(super) fn find(
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
    is_turned: impl Fn(usize) -> bool,
) -> Vec<Found> {
    let found = |(at, node): (usize, &SceneNode)| {
        let parts = &node.active()?.parts;
        let (settings, rig) = (parts.iter().find_map(Part::body_reach)?, parts.iter().find_map(Part::rig)?);
        let within = |id: ObjectId| index.get(&id).copied().filter(|bone| (at..node.end).contains(bone));
        Found::new(nodes, at, settings, rig, &within, &is_turned)
    };
    nodes.iter().enumerate().filter_map(found).collect()
}

impl Found {
    fn new(
        nodes: &[SceneNode],
        node: usize,
        settings: &BodyReach,
        rig: &Rig,
        node_of: &dyn Fn(ObjectId) -> Option<usize>,
        is_turned: &dyn Fn(usize) -> bool,
    ) -> Option<Self> {
        let hips = node_of(rig.hips?)?;
        let mut found = Self {
            node,
            settings: settings.clone(),
            joints: vec![(hips, HelperKind::Hips, None)],
            legs: Vec::new(),
            hips_are_free: rig.limbs_of(LimbKind::Leg).next().is_some(),
            leaders: BTreeMap::from([(hips, Leader::Joint(0))]),
            arms: Vec::new(),
            trunk: rig.trunk().filter_map(|(_, id)| node_of(id)).collect(),
            front: Vec3::Z,
        };
        for at in rig.spine.iter().filter_map(|&id| node_of(id)).take(MAX_SPINE) {
            found.add_joint(at, HelperKind::Spine, found.joints.len() - 1);
        }
        let chest = found.joints.len() - 1;
        for &at in &found.trunk {
            found.leaders.entry(at).or_insert(Leader::Joint(chest));
        }
        found.leaders.extend(rig.tail.first().and_then(|&id| node_of(id)).map(|at| (at, Leader::Joint(0))));
        let mut left = Vec3::ZERO;
        for limb in &rig.limbs {
            let Some(root) = limb.segments.first().and_then(|&id| node_of(id)) else { continue };
            left += Vec3::from(
                nodes[root].world_from_object.translation - nodes[hips].world_from_object.translation,
            ) * limb.side.sign();
            match limb.kind {
                LimbKind::Leg => found.add_leg(limb, node_of, is_turned(root)),
                kind => {
                    let mut joint = chest;
                    if let Some(girdle) = limb.girdle.and_then(node_of) {
                        found.leaders.insert(girdle, Leader::Joint(chest));
                        found.trunk.push(girdle);
                        if kind == LimbKind::Arm && found.joints.len() < MAX_HELPERS {
                            joint = found.add_joint(girdle, HelperKind::Shoulder, chest);
                        }
                    }
                    found.leaders.insert(root, Leader::Joint(joint));
                    found.arms.extend((kind == LimbKind::Arm).then_some(root));
                }
            }
        }
        let front = left.cross(Vec3::Y).normalize_or(Vec3::Z);
        found.front = rigid_part(&nodes[hips].world_from_object).rotation.inverse() * front;
        found.adopt_strays(nodes);
        // A limb that starts in the trunk has that to itself.
        let is_taken = |&(at, ..): &(usize, _, _)| is_turned(at) || moves_itself(&nodes[at].object);
        (found.arms.iter().any(|&at| is_turned(at)) && !found.joints.iter().any(is_taken)).then_some(found)
    }

    fn add_joint(&mut self, at: usize, kind: HelperKind, parent: usize) -> usize {
        self.leaders.insert(at, Leader::Joint(self.joints.len()));
        self.joints.push((at, kind, Some(parent)));
        self.joints.len() - 1
    }

    /// A leg that a limb turns goes with the hips, and that limb keeps its foot in place.
    fn add_leg(&mut self, limb: &RigLimb, node_of: &dyn Fn(ObjectId) -> Option<usize>, is_turned: bool) {
        let long: Vec<_> = limb.segments.iter().chain(&limb.end).filter_map(|&id| node_of(id)).collect();
        self.leaders.extend(limb.girdle.and_then(node_of).map(|at| (at, Leader::Joint(0))));
        match long[..] {
            [hip, ..] if is_turned => _ = self.leaders.insert(hip, Leader::Joint(0)),
            [hip, knee, .., ankle] if self.legs.len() < MAX_STANDING_LEGS => {
                let leg = self.legs.len();
                self.legs.push([hip, knee, ankle]);
                self.leaders.extend(long.iter().map(|&at| (at, Leader::Shin(leg))));
                let feet =
                    limb.toe.iter().chain(&limb.followers).filter_map(|&id| node_of(id)).chain([ankle]);
                self.leaders.extend(feet.map(|at| (at, Leader::Ground)).chain([(hip, Leader::Thigh(leg))]));
            }
            _ => {
                self.hips_are_free = false;
                self.leaders.extend(long.iter().map(|&at| (at, Leader::Ground)));
            }
        }
    }

    /// Some rigs hang a face or a breast from control bones, or from nothing. Each goes with the nearest bone.
    fn adopt_strays(&mut self, nodes: &[SceneNode]) {
        let led: Vec<_> = self.leaders.iter().map(|(&at, &leader)| (at, leader)).collect();
        let place = |at: usize| nodes[at].world_from_object.translation;
        let mut at = self.node + 1;
        while at < nodes[self.node].end {
            let holds_led = self.leaders.range(at..nodes[at].end).next().is_some();
            let is_stray = nodes[at].is_joint && !holds_led;
            if is_stray {
                // Only a leaf is placed by its own joint. A branch of controls may hold bones of any part.
                let leaves = (at..nodes[at].end).filter(|&it| nodes[it].is_joint);
                for stray in leaves {
                    let distance = |it: &&(usize, Leader)| place(it.0).distance(place(stray));
                    let nearest = led.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                    self.leaders.extend(nearest.map(|it| (stray, it.1)));
                }
            }
            at = if is_stray || self.leaders.contains_key(&at) { nodes[at].end } else { at + 1 };
        }
    }

    fn leader_of(&self, nodes: &[SceneNode], at: Option<usize>) -> Leader {
        let mut lineage = std::iter::successors(at, |&at| nodes[at].parent);
        lineage.find_map(|at| self.leaders.get(&at).copied()).unwrap_or(Leader::Ground)
    }

    /// The nodes that it moves.
    pub(super) fn driven(&self) -> impl Iterator<Item = usize> {
        self.leaders.keys().copied()
    }

    /// Once each node has its bone, and the limbs are defined. `None` if it has no arm to help.
    pub(super) fn define(self, nodes: &[SceneNode], limbs: &[LimbDef]) -> Option<BodyReachDef> {
        let joint_of = |at: usize| match self.leader_of(nodes, Some(at)) {
            Leader::Joint(joint) => Some(joint),
            _ => None,
        };
        let arm = |&at: &usize| {
            let limb = limbs.iter().position(|limb| Some(limb.root()) == nodes[at].bone)?;
            Some(HelpedArm { limb, joint: joint_of(at)? })
        };
        let rider = |(&at, &leader): (&usize, &Leader)| {
            let parents_leader = self.leader_of(nodes, nodes[at].parent);
            (leader != parents_leader).then_some(Rider { bone: nodes[at].bone?, leader, parents_leader })
        };
        let joint =
            |&(at, kind, parent): &(usize, _, _)| Some(HelpingJoint { bone: nodes[at].bone?, kind, parent });
        let leg = |&[hip, knee, ankle]: &[usize; 3]| {
            Some([nodes[hip].bone?, nodes[knee].bone?, nodes[ankle].bone?])
        };
        let capsules =
            self.trunk.iter().flat_map(|&at| skin_capsules(&nodes[at]).zip(joint_of(at).into_iter().cycle()));
        Some(BodyReachDef {
            object: nodes[self.node].object.id,
            joints: self.joints.iter().map(joint).collect::<Option<_>>()?,
            arms: Some(self.arms.iter().filter_map(arm).collect::<Vec<_>>())
                .filter(|arms| !arms.is_empty())?,
            legs: self.legs.iter().map(leg).collect::<Option<_>>()?,
            hips_are_free: self.hips_are_free,
            riders: self.leaders.iter().filter_map(rider).collect(),
            capsules: capsules.collect(),
            front: self.front,
            settings: self.settings.clone(),
        })
    }
}
