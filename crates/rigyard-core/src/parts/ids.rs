//! Names and numbers by which one thing refers to another.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A count of fixed steps from the start of a run.
pub type Tick = u32;

/// Identifies an object for as long as it exists, across saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ObjectId(pub u64);

/// The level, or one spawned copy of a prefab. Spawns count from 1, and no number is used twice in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u32);

impl ObjectId {
    /// Ids from here up are derived from the paths of glTF nodes. Those below are counted out.
    pub const FIRST_DERIVED: u64 = 1 << 31;
    /// The greatest id that a project or a prefab may give an object of its own.
    pub const MAX_OWN: u64 = u32::MAX as u64;
    /// No object has this id. A rule keeps it in place of an object that was deleted.
    pub const NONE: Self = Self(Self::MAX_OWN + 1);
    /// A spawned object's id is its instance times this, plus its id in the prefab. A power of ten keeps
    /// both readable in a file.
    const PER_INSTANCE: u64 = 10_000_000_000;

    pub fn instance(self) -> InstanceId {
        InstanceId(u32::try_from(self.0 / Self::PER_INSTANCE).unwrap_or(u32::MAX))
    }

    /// Whether it is of a spawned copy, and not of the level.
    pub fn is_spawned(self) -> bool {
        self.0 >= Self::PER_INSTANCE
    }

    /// Whether it stands for the whole of a spawned copy.
    pub fn is_spawn_root(self) -> bool {
        self.is_spawned() && self == self.instance().root()
    }

    /// Its id in the prefab or the project that it comes from.
    pub fn local(self) -> Self {
        Self(self.0 % Self::PER_INSTANCE)
    }
}

impl InstanceId {
    pub const LEVEL: Self = Self(0);
    pub const MAX: Self = Self(1_000_000_000);

    /// The id that an object of the prefab has in this copy.
    pub fn object(self, local: ObjectId) -> ObjectId {
        ObjectId(u64::from(self.0) * ObjectId::PER_INSTANCE + local.0)
    }

    /// What ends the name of each object of this copy, so that lists and tables tell the copies apart.
    pub fn name_suffix(self) -> String {
        format!(" #{}", self.0)
    }

    /// The object that stands for the whole copy, and is the parent of all the rest.
    pub fn root(self) -> ObjectId {
        self.object(ObjectId(ObjectId::PER_INSTANCE / 2))
    }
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
    /// A switch that rules set and ask for. All the objects of a run share it.
    FlagName,
    /// Refers to one of the project's prefabs.
    PrefabName,
}
