//! Soft bodies: Verlet points and compliant sticks, in small substeps.
//!
//! `def::soft_mesh` cooks the mesh. Each tick, bodies that can affect each other form an `island`,
//! and islands run on separate threads. A `stepper` takes one body through the substeps.

mod air;
mod attachment;
mod clusters;
mod collide;
mod constraints;
mod damping;
mod elements;
mod fast_pins;
mod inertia;
mod input;
mod instance;
mod island;
mod leeway;
mod particles;
mod report;
mod rigid_proxy;
mod shape_matching;
mod simd;
mod solver;
mod stepper;
mod sticks;
mod substeps;
mod tear;
mod tethers;
mod volume;
mod watch;
mod watch_log;
mod worn;

pub use crate::def::soft_mesh::DrawnSurfaces;
pub use crate::def::soft_mesh::net::{Net, Point, Stick, StickKind, nearest_pins, ordered, volume_of};
pub use crate::def::soft_mesh::{
    CookError, CookedMesh, Leak, MAX_POINTS, Recipe, SoftMarks, SoftMesh, SoftSource, WearerMesh, WornMesh,
};
pub use crate::def::{Attachment, SoftDef, SoftShape, WearerDef, WearerJoint};
pub(crate) use input::SoftInput;
pub use report::SoftState;
pub(crate) use solver::Softs;
