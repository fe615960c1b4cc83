//! A short, seeded run of the fuzzer, and the cases that longer ones have found.

#[path = "../../../examples/fuzz/cases.rs"]
mod cases;
#[path = "../../../examples/fuzz/gltf.rs"]
pub mod gltf;
#[path = "../../../examples/fuzz/project.rs"]
mod project;

use cases::{Fuzzer, Seed};

fn survives<S: Seed>(count: usize) {
    let folder = tempfile::tempdir().unwrap();
    let mut fuzzer = Fuzzer::<S>::new(folder.path(), 1, &[]);
    let opened = (0..count).filter(|_| fuzzer.try_one()).count();
    assert!((count / 10..count * 9 / 10).contains(&opened), "{opened} of {count} opened");
    assert!(fuzzer.outcomes.len() > 20);
}

#[test]
fn no_mutant_of_our_models_panics() {
    survives::<gltf::Gltf>(400);
}

#[test]
fn no_mutant_of_our_projects_panics() {
    survives::<project::Ron>(200);
}
