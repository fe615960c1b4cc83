//! What a limb is near, and whether a move keeps it clear.
//!
//! Every piece of an obstacle is convex: a triangle, or a whole collider of another shape. Measuring
//! one gives a gap and a plane that the piece is wholly behind. A solver's step keeps to those
//! planes, and a sweep proves that a link stays in front of them.

mod contact;
mod crossing;
mod gap;
mod margins;
mod proximity;
mod space;
mod sweep;

pub(super) use contact::{Contact, Contacts, MAX_PER_LINK, no_contacts};
pub(super) use margins::Floor;
pub(super) use space::Space;
