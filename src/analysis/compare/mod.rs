//! Two versions of a project side by side: the values that differ, and where their runs part.

mod parting;
mod values;

pub(crate) use parting::{Parting, parting};
pub(crate) use values::{ADDED, Difference, REMOVED, differences};
