//! A link's contact with an obstacle, and contact reduction.

use crate::def::chain::MAX_LINKS;
use crate::geometry::SimdVec3;
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, PooledVec};

/// A link keeps its nearest contacts, up to this many. A corner of a room needs three at each end of the
/// link.
pub(crate) const MAX_CONTACTS_PER_LINK: usize = 6;
/// Two contacts with one obstacle are duplicates if the cosine between their normals is above this, and they
/// are within `DUPLICATE_SPACING` of each other.
const DUPLICATE_COSINE: f32 = 0.98;
/// As a fraction of the link's size.
pub(super) const DUPLICATE_SPACING: f32 = 0.15;
/// More lists of contacts than a tick ever holds at once.
const CONTACT_LISTS: usize = 8;

thread_local! {
    static CONTACTS: Pool<LinkContact> = const { Pool::new(CONTACT_LISTS, MAX_LINKS * MAX_CONTACTS_PER_LINK) };
}

pub(crate) type LinkContacts = PooledVec<LinkContact>;

pub(crate) fn no_contacts() -> LinkContacts {
    PooledVec::new(&CONTACTS)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkContact {
    pub link: usize,
    /// On the axis of the link, or of a capsule that it carries, in limb space.
    pub point: SimdVec3,
    /// Points out of the obstacle, in limb space.
    pub normal: SimdVec3,
    /// The distance between the surfaces in metres, negative when they overlap.
    pub gap: f32,
    pub blocker: Blocker,
    /// The obstacle is part of the limb's own body.
    pub(crate) is_own: bool,
    /// The link's axis goes through a mesh.
    pub(crate) pierced: bool,
}

impl LinkContact {
    fn duplicates(&self, other: &Self, spacing: f32) -> bool {
        self.blocker == other.blocker
            && self.point.distance_squared(other.point) <= spacing * spacing
            && self.normal.dot(other.normal) > DUPLICATE_COSINE
    }
}

/// Adds a contact to its link's contacts, which start at `first`. Of two duplicates the nearer is kept, and a
/// full link drops its farthest contact. `size` is the link's, in metres.
pub(super) fn add_contact(contacts: &mut Vec<LinkContact>, first: usize, contact: LinkContact, size: f32) {
    let known = &mut contacts[first..];
    let farthest = || (0..known.len()).max_by(|&a, &b| known[a].gap.total_cmp(&known[b].gap));
    let replaced = known.iter().position(|known| known.duplicates(&contact, size * DUPLICATE_SPACING));
    match replaced.or_else(|| (known.len() >= MAX_CONTACTS_PER_LINK).then(farthest).flatten()) {
        Some(replaced) if contact.gap < known[replaced].gap => known[replaced] = contact,
        Some(_) => {}
        None => contacts.push(contact),
    }
}
