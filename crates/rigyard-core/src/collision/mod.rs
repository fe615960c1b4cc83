//! The collision world that every solver and probe queries: one broad phase, which lasts between ticks, one
//! filter, and the distance and sweep functions that the solvers share.

mod cooked;
mod dynamic_tree;
pub(crate) mod gjk;
mod hierarchy;
mod mass;
mod placed;
mod queries;
mod ragdoll_mass;
mod state;
mod trace;
mod world;

pub use cooked::{CookedDef, ObjectRows, ShapeCache};
pub(crate) use dynamic_tree::DynamicTree;
pub(crate) use dynamic_tree::visit_leaves;

pub use mass::{combined_mass, mass_of, principal_axes};
pub use placed::{Placed, Touch};
pub use queries::{Filter, Hit};
pub(crate) use state::ContactTotals;
pub use state::{BodyState, Contact, Status};
pub use trace::Trace;
pub use world::CollisionWorld;
