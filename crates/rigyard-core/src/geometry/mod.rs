//! Transforms, meshes and solids. This folder uses no other part of the core.

mod bounds;
mod clip;
pub mod distance;
mod extremes;
pub mod fit;
pub(crate) mod lanes;
mod maps;
mod mesh;
pub mod nets;
mod placement;
mod portable;
pub mod primitives;
mod ray;
mod simd_vec3;
mod skin;
mod solid;
mod tree;
mod trs;

pub use bounds::Bounds;
pub use clip::{Channel, Clip, Interpolation, Track};
pub(crate) use extremes::Extremes;
pub use maps::{QuickMap, QuickSet};
pub use mesh::{Mesh, MeshData};
pub use placement::{Pose, affine, rigid_part, rotation_vector, split_affine, wrapped_angle};
pub(crate) use placement::{compose, unit_rotation};
pub use portable::PortableMath;
pub use ray::{Ray, RayHit};
pub use simd_vec3::SimdVec3;
pub use skin::Skin;
pub use solid::{MAX_REACH, Solid};
pub use tree::tree_of;
pub use trs::Trs;
