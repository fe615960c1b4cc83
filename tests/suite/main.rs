//! All integration tests, in one binary so that they link once.

mod bodies;
mod events;
mod fitting;
mod gltf_files;
mod joints;
mod kinematics;
mod queries;
mod support;
mod zones;
