//! One move of collide and slide: carry, depenetrate, and then walk or fly until the tick's time is spent.
//! `sequence` has the order.

mod carry;
mod context;
mod finish;
mod fly;
mod footing;
mod notes;
mod push_out;
mod sequence;
mod steps;
mod sweep;
mod walk;

pub(super) use context::Move;
