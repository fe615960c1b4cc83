//! Which rows of a definition's tables belong to an instance.

use std::ops::Range;

use super::{BodyIndex, ColliderIndex};
use crate::parts::InstanceId;

macro_rules! rows {
    ($($table:ident)*) => {
        /// An instance has one unbroken run of rows in each table.
        ///
        /// A game gives the rows of a despawned copy to the next, and the editor gives each copy its own. So
        /// that both get the same bits, no result may depend on the order of two instances' rows.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Rows {
            $( pub $table: Range<usize>, )*
        }

        impl Rows {
            pub(super) const TABLES: usize = [$( stringify!($table) ),*].len();

            pub(super) fn new(starts: [usize; Self::TABLES], lengths: [usize; Self::TABLES]) -> Self {
                let [$( $table ),*] = std::array::from_fn(|table| starts[table]..starts[table] + lengths[table]);
                Self { $( $table ),* }
            }

            pub(super) fn starts(&self) -> [usize; Self::TABLES] {
                [$( self.$table.start ),*]
            }
        }
    };
}

rows!(bodies colliders joints zones probes rules bones weights animators skeletons limbs body_reaches walkers feet look_ats ragdolls soft_bodies springs);

impl Rows {
    pub(super) fn of_lengths(lengths: [usize; Self::TABLES]) -> Self {
        Self::new([0; Self::TABLES], lengths)
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyIndex> + Clone + use<> {
        self.bodies.clone().map(BodyIndex)
    }

    pub fn colliders(&self) -> impl Iterator<Item = ColliderIndex> + Clone + use<> {
        self.colliders.clone().map(ColliderIndex)
    }

    pub fn has_body(&self, body: BodyIndex) -> bool {
        self.bodies.contains(&body.0)
    }

    pub fn has_collider(&self, collider: ColliderIndex) -> bool {
        self.colliders.contains(&collider.0)
    }
}

/// A copy of a prefab that has been placed in a definition. It is in the world only once it is spawned.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnDef {
    pub instance: InstanceId,
    pub rows: Rows,
}
