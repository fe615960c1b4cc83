//! Watches a run for what a solver should never do. It only reads, so a run is the same without it.

mod causes;
mod energy;
mod passes;
mod run;
mod surroundings;

pub(super) use run::Watch;
pub(super) use surroundings::Step;
