//! What a limb is near, and whether a move keeps it clear.
//!
//! Every piece of an obstacle is convex: a triangle, or a whole collider of another shape. Measuring
//! one gives a gap and a plane that the piece is wholly behind. A solver's step keeps to those
//! planes, and a sweep proves that a link stays in front of them.

mod contact;
mod environment;
mod margins;
mod moving_link;
mod proximity;
mod separation;
mod sweep;

pub(super) use contact::{LinkContact, LinkContacts, MAX_CONTACTS_PER_LINK, no_contacts};
pub(super) use environment::Environment;
pub(super) use margins::MarginLevel;
