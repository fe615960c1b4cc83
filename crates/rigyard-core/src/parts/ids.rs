//! Names and numbers by which one thing refers to another.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A count of fixed steps from the start of a run.
pub type Tick = u32;

/// Identifies an object for as long as it exists, across saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// Ids from here up are derived from the paths of glTF nodes. Those below are counted out.
    pub const FIRST_DERIVED: u32 = 1 << 31;
}

macro_rules! names {
    ($($(#[$meta:meta])* $name:ident,)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub Arc<str>);

        /// The one that every project has.
        impl Default for $name {
            fn default() -> Self {
                Self::from("Default")
            }
        }

        impl From<&str> for $name {
            fn from(name: &str) -> Self {
                Self(name.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

names! {
    /// Refers to one of the project's materials.
    MaterialName,
    /// Refers to one of the project's layers.
    LayerName,
}
