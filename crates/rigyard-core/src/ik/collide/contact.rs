//! A link's contact with an obstacle, and the reduction of many contacts to a few.

use glam::Vec3A;

use crate::def::chain::MAX_LINKS;
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, Scratch};

/// A link keeps this many contacts, the nearest. A corner of a room needs three at each end.
pub(crate) const MAX_PER_LINK: usize = 6;
/// Two contacts with normals within this cosine, and this near along a link, say the same thing.
const SAME_NORMAL: f32 = 0.98;
pub(super) const SAME_PLACE: f32 = 0.15;
/// More lists of contacts than a tick ever holds at once.
const CONTACT_LISTS: usize = 8;

thread_local! {
    static CONTACTS: Pool<Contact> = const { Pool::new(CONTACT_LISTS, MAX_LINKS * MAX_PER_LINK) };
}

pub(crate) type Contacts = Scratch<Contact>;

pub(crate) fn no_contacts() -> Contacts {
    Scratch::new(&CONTACTS)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub link: usize,
    /// How far along the link, from 0 to 1.
    pub along: f32,
    /// The way that clears it.
    pub normal: Vec3A,
    /// Between the surfaces, in metres.
    pub gap: f32,
    pub blocker: Blocker,
    /// The link's axis goes through a mesh.
    pub pierced: bool,
}

impl Contact {
    fn repeats(&self, other: &Self) -> bool {
        self.blocker == other.blocker
            && (self.along - other.along).abs() < SAME_PLACE
            && self.normal.dot(other.normal) > SAME_NORMAL
    }
}

/// Adds a contact to those of its link, which start at `first`, unless a nearer one stands for it.
pub(super) fn offer(contacts: &mut Vec<Contact>, first: usize, contact: Contact) {
    let known = &mut contacts[first..];
    let farthest = || (0..known.len()).max_by(|&a, &b| known[a].gap.total_cmp(&known[b].gap));
    let rival = known.iter().position(|known| known.repeats(&contact));
    match rival.or_else(|| (known.len() >= MAX_PER_LINK).then(farthest).flatten()) {
        Some(rival) if contact.gap < known[rival].gap => known[rival] = contact,
        Some(_) => {}
        None => contacts.push(contact),
    }
}
