//! The directed graph of where the character has stood.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles, vec3};
use parry3d::partitioning::Bvh;

use super::level::AuditLevel;
use super::math::lifted;
use super::pilot::{Attempt, InputLog};
use super::tiles::Tile;
use crate::geometry::{Bounds, tree_of};
use crate::physics::CharacterState;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlaceId(pub usize);

impl PlaceId {
    pub(crate) const START: Self = Self(0);
}

/// The key of a place: a tile, and which of the floors over that tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Address {
    pub tile: Tile,
    /// On open ground, which may slope, the number of floors below. Zero in the smallest tiles.
    storey: usize,
    height: f32,
}

impl Address {
    pub(crate) fn of(level: &AuditLevel, feet: Vec3) -> Self {
        let tile = level.tiles.at(feet.xz());
        let below = || level.column(feet.xz()).iter().filter(|it| it.0 < feet.y + level.radius).count();
        Self { tile, storey: if tile.rank == 0 { 0 } else { below() }, height: feet.y }
    }
}

pub(crate) struct Place {
    address: Address,
    /// The character's exact state when it first arrived.
    pub state: CharacterState,
    /// The place from which `inputs` lead here. The start is its own parent.
    pub parent: PlaceId,
    pub inputs: InputLog,
    pub crossed: Option<Vec3>,
    pub exits: Vec<Exit>,
}

impl Place {
    pub(crate) fn feet(&self) -> Vec3 {
        self.state.feet.as_vec3()
    }

    pub(crate) fn tile(&self) -> Tile {
        self.address.tile
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub to: PlaceId,
    /// Where the way to `to` passes through a drawn surface.
    pub crossed: Option<Vec3>,
}

pub(crate) struct Places {
    all: Vec<Place>,
    by_tile: HashMap<Tile, Vec<PlaceId>>,
    /// In the smallest tiles, heights within this many metres are one place. A larger tolerance would join
    /// the top of a ledge to its foot.
    tolerance: f32,
}

impl std::ops::Index<PlaceId> for Places {
    type Output = Place;
    fn index(&self, id: PlaceId) -> &Place {
        &self.all[id.0]
    }
}

impl Places {
    pub(crate) fn new(level: &AuditLevel, start: CharacterState) -> Self {
        let tolerance = level.climb.clamp(level.radius * 0.25, level.radius) * 0.7;
        let mut places = Self { all: Vec::new(), by_tile: HashMap::new(), tolerance };
        places.add(Address::of(level, start.feet.as_vec3()), PlaceId::START, Attempt::new(start));
        places
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.len()).map(PlaceId)
    }

    pub(crate) fn find(&self, address: &Address) -> Option<PlaceId> {
        self.within(address, self.tolerance)
    }

    /// As [`Self::find`], for a point on a floor that the character may have stood a little off.
    pub(crate) fn near(&self, level: &AuditLevel, point: Vec3) -> Option<PlaceId> {
        self.within(&Address::of(level, point), level.tiles.finest)
    }

    fn within(&self, address: &Address, tolerance: f32) -> Option<PlaceId> {
        let rise = |id: &PlaceId| (self[*id].address.height - address.height).abs();
        let same = |id: &PlaceId| match address.tile.rank {
            0 => rise(id) <= tolerance,
            _ => self[*id].address.storey == address.storey,
        };
        let candidates = self.by_tile.get(&address.tile)?.iter().copied().filter(same);
        candidates.min_by(|a, b| rise(a).total_cmp(&rise(b)))
    }

    pub(crate) fn add(&mut self, address: Address, parent: PlaceId, attempt: Attempt) -> PlaceId {
        let id = PlaceId(self.len());
        let Attempt { state, inputs, crossed, .. } = attempt;
        self.all.push(Place { address, state, parent, inputs, crossed, exits: Vec::new() });
        self.by_tile.entry(address.tile).or_default().push(id);
        id
    }

    pub(crate) fn link(&mut self, from: PlaceId, exit: Exit) {
        let exits = &mut self.all[from.0].exits;
        match exits.iter_mut().find(|known| known.to == exit.to) {
            Some(known) => known.crossed = exit.crossed.and(known.crossed),
            None if exit.to != from => exits.push(exit),
            None => {}
        }
    }

    /// A place, then the one that it was first reached from, and so on back to the start.
    pub(crate) fn lineage(&self, id: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(id), |&id| (id != PlaceId::START).then(|| self[id].parent))
    }

    pub(crate) fn reach(&self, level: &AuditLevel) -> ReachableSpace {
        let room = |place: &Place| {
            let (tile, side) = (place.tile(), level.tiles.side(place.tile().rank));
            let half = side * 0.5 + level.radius + level.tiles.finest * 0.5;
            let slope = if tile.rank == 0 { level.radius } else { side };
            let centre = lifted(level.tiles.centre(tile), place.feet().y);
            Bounds {
                min: centre - vec3(half, slope, half),
                max: centre + vec3(half, slope + level.height, half),
            }
        };
        ReachableSpace(tree_of(self.all.iter().map(room).enumerate()))
    }
}

/// The space that the character can touch, roughly.
pub(crate) struct ReachableSpace(Bvh);

impl ReachableSpace {
    pub(crate) fn touches(&self, bounds: Bounds) -> bool {
        self.0.intersect_aabb(&bounds.into()).next().is_some()
    }

    pub(crate) fn places_at(&self, point: Vec3) -> Vec<PlaceId> {
        self.0.intersect_aabb(&Bounds::of([point]).into()).map(|id| PlaceId(id as usize)).collect()
    }
}
