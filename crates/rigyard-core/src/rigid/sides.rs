//! What reading a contact needs to know of its colliders. Rapier's colliders and our definitions are large,
//! and fetching them for each pair missed the cache six times.

use rapier3d::prelude::ColliderHandle;

use crate::geometry::Solid;
use crate::parts::{InstanceId, ObjectId};
use crate::{BodyIndex, ColliderIndex, ContactTotals, WorldDef};

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub collider: ColliderIndex,
    pub owner: ObjectId,
    pub is_ball: bool,
    is_dynamic: bool,
    rank: Option<(InstanceId, BodyIndex)>,
}

impl Side {
    pub(super) fn body(&self) -> Option<BodyIndex> {
        self.rank.map(|(_, body)| body)
    }
}

/// By Rapier's index of the collider.
#[derive(Clone, Default)]
pub(super) struct Sides(Vec<Side>);

impl Sides {
    pub(super) fn insert(&mut self, handle: ColliderHandle, def: &WorldDef, collider: ColliderIndex) {
        let (at, body) = (handle.into_raw_parts().0 as usize, def.colliders[collider.0].mount.body);
        let side = Side {
            collider,
            owner: def.owner(&def.colliders[collider.0]),
            is_ball: matches!(def.colliders[collider.0].solid, Solid::Capsule { half_segment: 0.0, .. }),
            is_dynamic: def.is_dynamic(body),
            rank: body.map(|body| def.rank(body)),
        };
        self.0.resize(self.0.len().max(at + 1), side);
        self.0[at] = side;
    }

    /// A pair, with one on a dynamic body first, and whether that swapped them.
    pub(super) fn of(&self, handles: [ColliderHandle; 2]) -> ([&Side; 2], bool) {
        let [a, b] = handles.map(|handle| &self.0[handle.into_raw_parts().0 as usize]);
        if (!b.is_dynamic, b.rank) < (!a.is_dynamic, a.rank) { ([b, a], true) } else { ([a, b], false) }
    }
}

/// The sum of a pair's contacts. Most readers need no more, and it is a fraction of their size.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub bodies: [Option<BodyIndex>; 2],
    /// The objects that events name.
    pub owners: (ObjectId, ObjectId),
    pub totals: ContactTotals,
}
