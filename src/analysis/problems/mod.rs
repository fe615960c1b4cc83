//! What is probably wrong with a project, and how to put it right.

mod clips;
mod limbs;
mod problem;
mod run;
mod setup;
mod softs;
mod sources;
mod walkers;

pub(super) use limbs::describe_fault;
pub use problem::{Fix, Problem, Severity};
pub use run::{at_start, during_run};

use crate::sim::Scene;

/// The problems that show without building a world.
pub fn in_scene(scene: &Scene) -> Vec<Problem> {
    let mut problems = Vec::new();
    sources::find(scene, &mut problems);
    setup::find(scene, &mut problems);
    clips::find(scene, &mut problems);
    softs::find(scene, &mut problems);
    limbs::find(scene, &mut problems);
    walkers::find(scene, &mut problems);
    problems
}
