//! Collision detection for a limb: contacts for the solver, and continuous tests of its motion.
//!
//! Links are capsules, and may carry more. Obstacles are split into convex pieces: a mesh's triangles, or a whole collider of
//! another shape. Measuring a piece gives a distance and a separating plane. The solver takes those planes as
//! constraints, and a sweep proves that a link stays in front of them.

mod carried;
mod contact;
mod environment;
mod load;
mod margins;
mod moving_link;
mod proximity;
mod separation;
mod sweep;

pub(super) use contact::{LinkContact, LinkContacts, MAX_CONTACTS_PER_LINK, no_contacts};
pub(super) use environment::Environment;
pub(super) use margins::MarginLevel;
