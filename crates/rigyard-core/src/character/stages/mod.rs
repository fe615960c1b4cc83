//! One move, stage by stage: carry, push out, and then walk or fly until the tick's time is spent.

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
