//! The contacts of a character at one position, and how they clip a move.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::SLACK;
use crate::ColliderIndex;
use crate::character::planes::{HalfSpace, nearest_feasible};

/// Three planes can stop a move, but more may touch, and any of them may be among the three.
pub(crate) const MAX_CONTACTS: usize = 8;
/// A plane within this angle of the floor, in radians, is parallel to it but for rounding.
const PARALLEL_TO_FLOOR: f32 = 5e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MoveContact {
    pub collider: ColliderIndex,
    /// The index of the triangle, if the collider is a mesh.
    pub triangle: u32,
    /// From the feet at the start of the move.
    pub point: Vec3,
    /// From the point toward the character's axis.
    pub normal: Vec3,
    /// The gap beyond the skin, in metres. Negative within the skin.
    pub clearance: f32,
}

impl MoveContact {
    /// Whether `other` is an internal edge of this contact's surface, such as that of the next triangle of
    /// a flat floor. The normal of such an edge leans, and would make a bump where there is none.
    fn hides(&self, other: &Self) -> bool {
        self.clearance <= other.clearance && self.normal.dot(other.point - self.point) <= SLACK
    }
}

/// A position of the feet, relative to the start of the move, and the contacts there.
#[derive(Clone, Default)]
pub(crate) struct Placement {
    pub at: Vec3,
    pub contacts: ArrayVec<MoveContact, MAX_CONTACTS>,
}

impl Placement {
    /// Adds a contact, unless a nearer one hides it.
    pub(super) fn add_contact(&mut self, contact: MoveContact) {
        if self.contacts.iter().any(|known| known.hides(&contact)) {
            return;
        }
        self.contacts.retain(|known| !contact.hides(known));
        if !self.contacts.is_full() {
            self.contacts.push(contact);
        } else if let Some(farthest) =
            self.contacts.iter_mut().max_by(|a, b| a.clearance.total_cmp(&b.clearance))
            && contact.clearance < farthest.clearance
        {
            *farthest = contact;
        }
    }

    /// Adds a contact that stopped a sweep, and so has to be slid along whatever else touches.
    pub(super) fn add_blocking_contact(&mut self, contact: MoveContact) {
        if self.contacts.iter().all(|known| known.normal != contact.normal) {
            if self.contacts.is_full() {
                self.contacts.remove(0);
            }
            self.contacts.push(contact);
        }
    }

    /// The move nearest to `wanted` that enters no contact's plane.
    pub(crate) fn slide(&self, wanted: Vec3) -> Vec3 {
        let planes: ArrayVec<_, MAX_CONTACTS> =
            self.contacts.iter().map(|c| HalfSpace::new(c.normal, 0.0)).collect();
        nearest_feasible(wanted, &planes).unwrap_or_default()
    }

    /// The move nearest to `wanted`, as seen from above, that keeps to the plane with the normal `floor`
    /// and enters no contact's plane. So no wall can lift the character, and no ceiling sink it.
    pub(crate) fn slide_over(&self, floor: Vec3, wanted: Vec3) -> Vec3 {
        let rise = floor.with_y(0.0) / -floor.y;
        let across = |contact: &MoveContact| {
            let (normal, length) =
                (contact.normal.with_y(0.0) + rise * contact.normal.y).normalize_and_length();
            (length > PARALLEL_TO_FLOOR).then(|| HalfSpace::new(normal, 0.0))
        };
        let mut planes = ArrayVec::<_, MAX_CONTACTS>::new();
        planes.extend(self.contacts.iter().filter_map(across));
        let level = nearest_feasible(wanted.with_y(0.0), &planes).unwrap_or_default();
        level.with_y(level.dot(rise))
    }
}
