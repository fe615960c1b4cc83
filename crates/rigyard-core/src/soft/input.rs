//! What soft bodies see of the rest of the world.

use crate::collision::DynamicTree;
use crate::ik::LimbReport;
use crate::parts::Tick;
use crate::rigid::Rigid;
use crate::{BodyIndex, BodyState, CollisionWorld, Contact, RigPose, Slots};

/// The rest of the world, which has already made this tick's move.
pub(crate) struct SoftInput<'a> {
    /// The tick that is being left.
    pub tick: Tick,
    pub before: &'a [BodyState],
    pub now: &'a CollisionWorld,
    pub rigid: &'a Rigid,
    /// The rigid solver's contacts, sorted by the body of their first collider.
    pub contacts: &'a [Contact],
    pub rigs: &'a RigPose,
    /// Before the tick, and now.
    pub limbs: [&'a Slots<LimbReport>; 2],
    /// Over all that each limb can have reached in this tick.
    pub(crate) limb_tree: &'a DynamicTree,
}

impl SoftInput<'_> {
    /// The states that say where a body began the tick. One that was teleported crossed no space.
    pub(super) fn start_of(&self, body: BodyIndex) -> &[BodyState] {
        if self.now.bodies()[body.0].teleported { self.now.bodies() } else { self.before }
    }

    /// The contacts whose first collider is on a body.
    pub(super) fn contacts_of(&self, body: BodyIndex) -> impl Iterator<Item = &Contact> {
        let first = |contact: &Contact| self.now.body_of(contact.colliders[0]);
        let from = self.contacts.partition_point(|contact| first(contact) < Some(body));
        self.contacts[from..].iter().take_while(move |contact| first(contact) == Some(body))
    }
}
