//! Contacts and sweeps of convex bodies against static colliders, in place of parry's.
//!
//! parry meets each box and each triangle alone, so a body that slides over a seam hits the side of the next
//! tile: a ghost collision. Here a contact counts only if its normal is one that the union of all static
//! colliders has at that place. Rapier is handed each static collider as a custom shape, which sends its
//! contacts and its continuous collision detection through our query dispatcher.
//!
//! A *piece* is a convex static collider, or one triangle of a mesh. All work is in the static collider's axes.

mod collider;
mod convex;
mod dispatcher;
mod face;
mod manifolds;
mod patch;
mod seams;
mod sweep;

pub(super) use collider::StaticCollider;
pub(super) use convex::hidden_thinness;
pub(super) use dispatcher::Statics;
