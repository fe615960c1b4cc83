//! What counts as a floor.

use glam::Vec3;

use super::context::{Move, Support, WALL};
use crate::character::collide::{MoveContact, Placement};
use crate::character::level;

impl Move<'_> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= self.mover.least_up
    }

    pub(super) fn most_upright(&self, placement: &Placement) -> Option<MoveContact> {
        placement.contacts.iter().copied().max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))
    }

    /// A walkable floor, or steep surfaces that together hold the character up as a floor would. Without
    /// the second case, a character that fell into a groove could never walk or jump out.
    pub(super) fn support_at(&self, placement: &Placement) -> Option<Support> {
        let contact = self.most_upright(placement)?;
        let normal = match placement.contacts.len() {
            _ if self.is_walkable(contact.normal) => contact.normal,
            1 => return None,
            _ => (placement.slide(Vec3::NEG_Y) + Vec3::Y)
                .try_normalize()
                .filter(|_| contact.normal.y > WALL)?,
        };
        self.is_walkable(normal).then_some(Support { contact, normal })
    }

    /// Sets the support, and measures later steps from its height.
    pub(super) fn stand_on(&mut self, support: Option<Support>) {
        self.support = support;
        self.base = support.map_or(self.base, |support| support.contact.point.y);
    }

    /// Clips a horizontal move to the floor and the walls. In a valley, uses the floor that leaves the move
    /// nearest to `wanted`.
    pub(super) fn slide_on_floor(&self, placement: &Placement, wanted: Vec3) -> Vec3 {
        let floors = placement.contacts.iter().filter(|contact| self.is_walkable(contact.normal));
        let miss = |slide: &Vec3| level(*slide).distance_squared(wanted);
        let best = floors
            .map(|floor| placement.slide_over(floor.normal, wanted))
            .min_by(|a, b| miss(a).total_cmp(&miss(b)));
        best.unwrap_or_else(|| {
            placement.slide_over(self.support_at(placement).map_or(Vec3::Y, |support| support.normal), wanted)
        })
    }

    /// The velocity of a touched surface, with its conveyor's, relative to the floor that has carried the
    /// character.
    pub(super) fn surface_velocity(&self, contact: &MoveContact) -> Vec3 {
        let surroundings = self.queries.surroundings;
        let belt = surroundings.belt(contact.collider).reject_from_normalized(contact.normal);
        surroundings.velocity_at(contact.collider, self.in_world(contact.point)) + belt - self.ride
    }
}
