//! All integration tests, in one binary so that they link once.

mod architecture;
mod arms;
mod assemblies;
mod asset_sources;
mod audit;
mod bodies;
mod characters;
mod cli;
mod compressed;
mod corpus;
mod counting;
mod determinism;
mod editor;
mod events;
mod examples;
mod exchange;
mod explaining;
mod feet;
mod fitting;
mod formats;
mod game;
mod gltf;
mod gltf_files;
mod joints;
mod keeping;
mod kinematics;
mod limbs;
mod limits;
mod mutants;
mod problems;
mod queries;
mod ragdolls;
mod released_files;
#[rustfmt::skip]
#[allow(clippy::all, deprecated)]
mod released_library;
mod rigs;
mod saving;
mod soft;
mod springs;
mod support;
mod tuning;
mod walkers;
#[cfg(feature = "gui")]
mod window;
mod zones;
