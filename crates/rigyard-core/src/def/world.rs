//! The tables of a whole world.

use super::{
    BodyDef, BodyIndex, CharacterDef, ColliderDef, ColliderIndex, FeetDef, JointDef, LayerMask, LimbDef,
    LookAtDef, Motion, Mount, ProbeDef, RagdollDef, RigsDef, Rows, SoftDef, SpawnDef, SpringDef, WalkerDef,
    ZoneDef,
};
use crate::geometry::Pose;
use crate::parts::{InstanceId, LayerName, Material, ObjectId, WorldSettings};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldDef {
    pub settings: WorldSettings,
    pub materials: Vec<Material>,
    /// Each layer's name, and the layers that it collides with.
    pub layers: Vec<(LayerName, LayerMask)>,
    /// All that can move.
    pub bodies: Vec<BodyDef>,
    pub colliders: Vec<ColliderDef>,
    pub joints: Vec<JointDef>,
    pub zones: Vec<ZoneDef>,
    pub probes: Vec<ProbeDef>,
    pub rules: Vec<super::RuleDef>,
    pub rigs: RigsDef,
    /// Only the limbs that make a valid chain.
    pub limbs: Vec<LimbDef>,
    /// Only those that have an arm to help.
    pub body_reaches: Vec<super::BodyReachDef>,
    /// Only the walkers with legs enough, in the order of their bodies.
    pub walkers: Vec<WalkerDef>,
    pub feet: Vec<FeetDef>,
    pub look_ats: Vec<LookAtDef>,
    pub ragdolls: Vec<RagdollDef>,
    pub soft_bodies: Vec<SoftDef>,
    /// Only the chains that have a bone to swing, in the order of the tree.
    pub springs: Vec<SpringDef>,
    /// The copies of prefabs that have rows in the tables, in the order of those rows.
    pub spawns: Vec<SpawnDef>,
}

impl WorldDef {
    /// The object that events name for a collider: its body if it moves, and else its own.
    pub fn owner(&self, collider: &ColliderDef) -> ObjectId {
        collider.mount.body.map_or(collider.object, |body| self.bodies[body.0].object)
    }

    /// The place among the layers of the one with this name.
    pub(crate) fn layer_named(&self, name: &LayerName) -> Option<u8> {
        self.layers.iter().position(|(it, _)| it == name).map(|place| place as u8)
    }

    /// Whether anything changes from tick to tick.
    pub fn moves(&self) -> bool {
        !(self.bodies.is_empty()
            && self.rigs.animators.is_empty()
            && self.limbs.is_empty()
            && self.feet.is_empty()
            && self.look_ats.is_empty()
            && self.soft_bodies.is_empty()
            && self.springs.is_empty()
            && self.rules.is_empty()
            && self.spawns.is_empty())
    }

    /// The place among the limbs, here and in a frame, of the one on this object.
    pub fn limb_of(&self, object: ObjectId) -> Option<usize> {
        self.limbs.iter().position(|limb| limb.object == object)
    }

    /// The place among the soft bodies, here and in a frame, of this object.
    pub fn soft_of(&self, object: ObjectId) -> Option<usize> {
        self.soft_bodies.iter().position(|soft| soft.object == object)
    }

    /// The place among the springs, here and in a frame, of the chain with this root.
    pub fn spring_of(&self, root: ObjectId) -> Option<usize> {
        self.springs.iter().position(|spring| spring.roots.contains(&root))
    }

    pub fn layers_meet(&self, a: u8, b: u8) -> bool {
        self.layers[usize::from(a)].1.has(b)
    }

    pub fn is_dynamic(&self, body: Option<BodyIndex>) -> bool {
        body.is_some_and(|body| matches!(self.bodies[body.0].motion, Motion::Dynamic(_)))
    }

    pub fn character(&self, body: BodyIndex) -> Option<&CharacterDef> {
        if let Motion::Character(character) = &self.bodies[body.0].motion { Some(character) } else { None }
    }

    /// Whether a body is a lift, a door or the like: one that a route, a turn or a rule moves, and no bone.
    pub fn is_mechanism(&self, body: BodyIndex) -> bool {
        let def = &self.bodies[body.0];
        let Motion::Kinematic(kinematics) = &def.motion else { return false };
        let is_wired = |rule: &super::RuleDef| {
            rule.moves(def.object) || rule.stocks.iter().any(|it| it.1.contains(&body))
        };
        def.bone.is_none()
            && (kinematics.route.is_some() || kinematics.turn.is_some() || self.rules.iter().any(is_wired))
    }

    /// The body that carries the rig of a bone's body. `None` for any other.
    pub fn carrier(&self, body: BodyIndex) -> Option<BodyIndex> {
        self.rigs.bones[self.bodies[body.0].bone?.0].carrier
    }

    /// A mount's pose on its body, or in the world if it has none.
    pub fn local(&self, mount: &Mount) -> Pose {
        mount.body.map_or(mount.pose, |body| self.bodies[body.0].pose.inv_mul(&mount.pose))
    }

    /// The joint that keeps two colliders apart, if there is one. Of all that never moves, a joint
    /// switches off only the static body that it holds on to.
    pub fn joint_parting(&self, pair: [ColliderIndex; 2]) -> Option<&JointDef> {
        self.joints.iter().find(|joint| self.joint_parts(joint, pair))
    }

    pub(crate) fn joint_parts(&self, joint: &JointDef, pair: [ColliderIndex; 2]) -> bool {
        let [a, b] = pair.map(|collider| self.colliders[collider.0].mount.body);
        let is_held =
            |it: &ColliderIndex| self.colliders[it.0].mount.body.is_some() || joint.fixture.contains(&it.0);
        !joint.collide
            && a != b
            && [(a, b), (b, a)].contains(&(joint.near.body, joint.far.body))
            && pair.iter().all(is_held)
    }

    /// The place among the walkers of the one with this body.
    pub fn walker_on(&self, body: BodyIndex) -> Option<usize> {
        self.walkers.binary_search_by_key(&body, |walker| walker.body).ok()
    }
    /// Whether an object is a working leg of some walker.
    pub fn is_leg(&self, object: ObjectId) -> bool {
        self.walkers.iter().flat_map(|walker| &walker.legs).any(|leg| leg.object == object)
    }

    /// A joint does something only between two bodies of which one is dynamic.
    pub fn joint_acts(&self, joint: &JointDef) -> bool {
        joint.near.body != joint.far.body
            && (self.is_dynamic(joint.near.body) || self.is_dynamic(joint.far.body))
    }

    /// Orders bodies in a way that does not depend on which rows their instances were given.
    pub(crate) fn rank(&self, body: BodyIndex) -> (InstanceId, BodyIndex) {
        (self.bodies[body.0].object.instance(), body)
    }

    /// The same for colliders.
    pub(crate) fn collider_rank(&self, collider: ColliderIndex) -> (InstanceId, ColliderIndex) {
        (self.colliders[collider.0].object.instance(), collider)
    }

    /// The rows of the level itself, which come before those of any spawn.
    pub fn level_rows(&self) -> Rows {
        Rows::of_lengths(self.spawns.first().map_or_else(|| self.lengths(), |first| first.rows.starts()))
    }

    /// Of each table, in the order of the fields of [`Rows`].
    pub(super) fn lengths(&self) -> [usize; Rows::TABLES] {
        let Self {
            settings: _,
            materials: _,
            layers: _,
            spawns: _,
            bodies,
            colliders,
            joints,
            zones,
            probes,
            rules,
            rigs,
            limbs,
            body_reaches,
            walkers,
            feet,
            look_ats,
            ragdolls,
            soft_bodies,
            springs,
        } = self;
        let RigsDef { bones, weights, animators, skeletons } = rigs;
        [
            bodies.len(),
            colliders.len(),
            joints.len(),
            zones.len(),
            probes.len(),
            rules.len(),
            bones.len(),
            weights.len(),
            animators.len(),
            skeletons.len(),
            limbs.len(),
            body_reaches.len(),
            walkers.len(),
            feet.len(),
            look_ats.len(),
            ragdolls.len(),
            soft_bodies.len(),
            springs.len(),
        ]
    }
}
