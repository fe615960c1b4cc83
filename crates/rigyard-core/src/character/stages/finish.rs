//! The end of a move: the contacts to report, and the state that the next move starts from.

use glam::Vec3;

use super::context::{Move, Support, WALL};
use crate::character::collide::MoveContact;
use crate::character::{CharacterContact, CharacterState, Floor, Footing, MoveStageKind};

/// Contacts on one collider whose normals are this alike (a cosine: 8°) are reported once.
const SAME_NORMAL: f32 = 0.99;
/// A bounce pad acts only on contacts whose normal agrees with its launch to this cosine.
const PAD_SIDE: f32 = 0.3;

impl Move<'_> {
    pub(super) fn remember_contacts(&mut self) {
        for nth in 0..self.placement.contacts.len() {
            let contact = self.placement.contacts[nth];
            self.remember(&contact);
        }
    }

    pub(super) fn remember(&mut self, contact: &MoveContact) {
        let reported = CharacterContact {
            collider: contact.collider,
            point: self.in_world(contact.point).as_vec3(),
            normal: contact.normal,
            depth: (-contact.clearance - self.queries.skin).max(0.0),
        };
        let same = |known: &&mut CharacterContact| {
            known.collider == reported.collider && known.normal.dot(reported.normal) > SAME_NORMAL
        };
        match self.contacts.iter_mut().find(same) {
            Some(known) => *known = reported,
            None => _ = self.contacts.try_push(reported),
        }
    }

    pub(super) fn launch_from_pads(&mut self) {
        let launch = self.contacts.iter().find_map(|reported| {
            let launch = self.queries.surroundings.launch(reported.collider)?;
            (reported.normal.dot(launch.normalize_or_zero()) > PAD_SIDE).then_some(launch)
        });
        if let Some(launch) = launch {
            self.state.velocity = self.state.velocity.reject_from(launch) + launch;
            self.support = None;
            let summary = || format!("A bounce pad launched it at {:.2} m/s.", launch.length());
            self.note(MoveStageKind::Bounce, None, Vec3::ZERO, summary);
        }
    }

    pub(super) fn finish(&mut self) {
        let slope = self.most_upright(&self.placement).filter(|contact| contact.normal.y > WALL);
        let (footing, under) = match (self.support, slope) {
            (Some(support), _) => (Footing::Grounded, Some(support.contact)),
            (None, Some(slope)) if !self.is_walkable(slope.normal) => (Footing::Steep, Some(slope)),
            (None, floor) => (Footing::Airborne, floor),
        };
        let surroundings = self.queries.surroundings;
        let floor_body = self.support.and_then(|support| surroundings.body_of(support.contact.collider));
        self.state.floor_pose = floor_body.map(|body| *surroundings.pose(body));
        if let Some(Support { contact, .. }) = self.support {
            self.state.steered = Vec3::ZERO;
            self.state.floor_velocity = self.surface_velocity(&contact) + self.ride;
        } else {
            (self.state.skid, self.state.climb) = (Vec3::ZERO, 0.0);
        }
        self.state.floor = under.map(|contact| Floor {
            collider: contact.collider,
            point: self.in_world(contact.point).as_vec3(),
            normal: contact.normal,
            gap: contact.clearance.max(0.0),
        });
        (self.state.feet, self.state.footing) = (self.in_world(self.placement.at), footing);
        self.state.base = self.base - self.placement.at.y;
        self.end_notes();
    }

    pub(super) fn finish_stuck(&mut self) {
        self.remember_contacts();
        let feet = self.in_world(self.placement.at);
        let CharacterState { facing, wanted_speed, patrol, .. } = *self.state;
        *self.state = CharacterState {
            footing: Footing::Stuck,
            wanted_speed,
            patrol,
            ..CharacterState::at(feet, facing)
        };
        self.end_notes();
    }
}
