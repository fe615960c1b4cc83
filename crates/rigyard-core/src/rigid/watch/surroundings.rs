//! What the watch looks at.

use rapier3d::prelude::{ContactPair, PhysicsWorld, RigidBody, RigidBodyHandle};

use crate::geometry::QuickSet;
use crate::parts::ObjectId;
use crate::{BodyIndex, BodyState, ColliderIndex, CollisionWorld, Slots};

/// A world just after its rigid bodies have moved.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub rapier: &'a PhysicsWorld,
    pub handles: &'a Slots<RigidBodyHandle>,
    pub world: &'a CollisionWorld,
    /// As the last tick left them.
    pub before: &'a [BodyState],
    /// The bodies that were given a force or an impulse. Sorted.
    pub driven: &'a [BodyIndex],
}

/// What a body is in contact with.
pub(super) struct Neighbour<'a> {
    pub collider: ColliderIndex,
    pub body: Option<BodyIndex>,
    pub pair: &'a ContactPair,
}

impl<'a> Step<'a> {
    pub(super) fn body(&self, index: BodyIndex) -> &'a RigidBody {
        &self.rapier.bodies[self.handles[index.0]]
    }

    /// `None` for the level.
    pub(super) fn index_of(&self, body: RigidBodyHandle) -> Option<BodyIndex> {
        self.rapier
            .bodies
            .get(body)
            .filter(|body| !body.is_fixed())
            .map(|body| BodyIndex(body.user_data as usize))
    }

    pub(super) fn object(&self, body: BodyIndex) -> ObjectId {
        self.world.cooked().def.bodies[body.0].object
    }

    /// An animated ragdoll's bodies are not.
    pub(super) fn is_dynamic(&self, body: BodyIndex) -> bool {
        let def = &self.world.cooked().def;
        def.is_dynamic(Some(body)) && (def.bodies[body.0].ragdoll.is_none() || self.body(body).is_dynamic())
    }

    /// Whether it is a kinematic body or a character that has moved in this tick.
    pub(super) fn is_unstoppable(&self, body: BodyIndex) -> bool {
        !self.is_dynamic(body) && self.before[body.0].pose != self.world.bodies()[body.0].pose
    }

    pub(super) fn touching(self, body: BodyIndex) -> impl Iterator<Item = Neighbour<'a>> {
        self.body(body).colliders().iter().flat_map(move |&own| {
            let pairs = self.rapier.narrow_phase.contact_pairs_with(own);
            pairs.filter(|pair| pair.has_any_active_contact()).filter_map(move |pair| {
                let other = self.rapier.colliders.get(if pair.collider1 == own {
                    pair.collider2
                } else {
                    pair.collider1
                })?;
                let body = other.parent().and_then(|parent| self.index_of(parent));
                Some(Neighbour { collider: crate::rigid::hooks::index_of(other), body, pair })
            })
        })
    }

    /// Whether a run of joints through dynamic bodies leads from one to the other.
    pub(super) fn are_joined(self, first: BodyIndex, last: BodyIndex) -> bool {
        let (mut open, mut known) = (vec![first], QuickSet::from_iter([first]));
        while let Some(body) = open.pop() {
            open.extend(self.joined(body).filter(|&other| self.is_dynamic(other) && known.insert(other)));
        }
        known.contains(&last)
    }

    /// The other ends of its joints, but for the level.
    pub(super) fn joined(self, body: BodyIndex) -> impl Iterator<Item = BodyIndex> {
        let handle = self.handles[body.0];
        let joints = self.rapier.impulse_joints.attached_enabled_joints(handle);
        joints.filter_map(move |(first, second, ..)| {
            self.index_of(if first == handle { second } else { first })
        })
    }
}
