//! The directed graph of where the character has stood.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles, vec3};
use parry3d::partitioning::Bvh;

use super::level::AuditLevel;
use super::machinery::{Arrangement, MechanismSet, Occupancy, members};
use super::math::lifted;
use super::pilot::{Attempt, InputLog};
use super::tiles::Tile;
use crate::geometry::{Bounds, tree_of};
use crate::parts::Tick;
use crate::physics::CharacterState;
use std::sync::Arc;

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
    /// The mechanisms that can get to the tile, and a hash of where they stand. Beside a door that is shut is another
    /// place than beside one that is open.
    local: (MechanismSet, u64),
    inside: Occupancy,
}

impl Address {
    pub(crate) fn of(level: &AuditLevel, attempt: &Attempt) -> Self {
        let near = level.machinery.near(level.room(attempt.feet(), level.radius * 0.5));
        let stances =
            members(near).fold(0_u64, |hash, at| hash.rotate_left(7) ^ attempt.arrangement.keys[at]);
        let tile = if near == 0 {
            level.tiles.at(attempt.feet().xz())
        } else {
            level.tiles.of_rank(0, attempt.feet().xz())
        };
        Self { local: (near, stances), inside: attempt.inside, ..Self::on(level, tile, attempt.feet()) }
    }

    fn on(level: &AuditLevel, tile: Tile, feet: Vec3) -> Self {
        let below = || level.column(feet.xz()).iter().filter(|it| it.0 < feet.y + level.radius).count();
        Self {
            tile,
            storey: if tile.rank == 0 { 0 } else { below() },
            height: feet.y,
            local: (0, 0),
            inside: 0,
        }
    }
}

/// One attempt from a place, whether or not the level's logic lets it be made.
pub(crate) struct Move {
    /// `None` if it fell out or was taken away.
    pub to: Option<PlaceId>,
    pub ticks: Tick,
    /// Where it passes through a drawn surface.
    pub crossed: Option<Vec3>,
    /// `None` for a plain walk, and for any move in a level with no logic.
    pub trail: Option<Box<Trail>>,
}

/// What a move depends on, what it sets off, and how to make it again.
pub(crate) struct Trail {
    pub manner: Manner,
    pub arrangement: Arc<Arrangement>,
    pub near: MechanismSet,
    pub sensed: Vec<(Occupancy, Vec3)>,
    /// Its place among the falls that are leaks unless a rule catches them.
    pub fall: Option<usize>,
}

pub(crate) enum Manner {
    Walk,
    Inputs {
        from: Vec3,
        inputs: InputLog,
    },
    /// Standing still, while the mechanisms that go round and round come to the trail's arrangement.
    Wait,
}

impl Move {
    pub(crate) fn sensed(&self) -> &[(Occupancy, Vec3)] {
        self.trail.as_ref().map_or(&[], |trail| &trail.sensed)
    }

    /// Whether it serves wherever another does.
    fn is_like(&self, other: &Self) -> bool {
        let fits = |own: &Trail| {
            let theirs = other.trail.as_ref().filter(|it| own.near & !it.near == 0 && it.fall.is_none());
            own.near == 0 && own.sensed.is_empty()
                || theirs.is_some_and(|it| it.arrangement.agrees(&own.arrangement, own.near))
        };
        self.to == other.to
            && self.trail.as_deref().is_none_or(fits)
            && self.sensed().iter().map(|it| it.0).eq(other.sensed().iter().map(|it| it.0))
    }

    fn is_walk(&self) -> bool {
        self.trail.as_ref().is_none_or(|trail| matches!(trail.manner, Manner::Walk))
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
    /// The one in which `inputs` were made.
    pub arrangement: Arc<Arrangement>,
    /// Whether `inputs` lead here wherever the mechanisms stand. They do not to where it was carried or teleported.
    pub is_repeatable: bool,
    pub moves: Vec<Move>,
    /// Where the moves lead that can be made in some state of the level.
    pub exits: Vec<Exit>,
    /// Whether the character gets here in some state.
    pub is_reached: bool,
    /// Whether it is at a wall or an edge, or on a slope.
    pub is_rim: bool,
    /// Each arrangement that it has been probed in, with the mechanisms that made a difference.
    pub probed: Vec<(Arc<Arrangement>, MechanismSet)>,
}

impl Place {
    pub(crate) fn feet(&self) -> Vec3 {
        self.state.feet.as_vec3()
    }

    pub(crate) fn set_off(&self, arrangement: &Arc<Arrangement>) -> Attempt {
        Attempt::new(self.state, arrangement, self.address.inside)
    }

    pub(crate) fn inside(&self) -> Occupancy {
        self.address.inside
    }

    /// The mechanisms that can get to it.
    pub(crate) fn local(&self) -> MechanismSet {
        self.address.local.0
    }

    /// Keeps a move, unless one that is known serves as well. A walk serves better than a jump.
    pub(crate) fn learn(&mut self, new: Move) -> bool {
        match self.moves.iter_mut().find(|known| known.is_like(&new) && (known.is_walk() || !new.is_walk())) {
            Some(known) if known.crossed.is_some() && new.crossed.is_none() => known.crossed = None,
            Some(_) => return false,
            None => self.moves.push(new),
        }
        true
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
    pub is_teleport: bool,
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

impl std::ops::IndexMut<PlaceId> for Places {
    fn index_mut(&mut self, id: PlaceId) -> &mut Place {
        &mut self.all[id.0]
    }
}

impl Places {
    pub(crate) fn new(level: &AuditLevel, start: Attempt) -> Self {
        let tolerance = level.climb.clamp(level.radius * 0.25, level.radius) * 0.7;
        let mut places = Self { all: Vec::new(), by_tile: HashMap::new(), tolerance };
        places.add(Address::of(level, &start), PlaceId::START, start);
        places
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.len()).map(PlaceId)
    }

    pub(crate) fn find(&self, address: &Address) -> Option<PlaceId> {
        self.within(address, self.tolerance, |it| {
            (it.address.local, it.address.inside) == (address.local, address.inside)
        })
    }

    /// A place that is reached in some state, for a point on a floor that the character may have stood a little off.
    pub(crate) fn near(&self, level: &AuditLevel, point: Vec3) -> Option<PlaceId> {
        let near =
            |tile| self.within(&Address::on(level, tile, point), level.tiles.finest, |it| it.is_reached);
        near(level.tiles.at(point.xz())).or_else(|| near(level.tiles.of_rank(0, point.xz())))
    }

    fn within(&self, address: &Address, tolerance: f32, counts: impl Fn(&Place) -> bool) -> Option<PlaceId> {
        let rise = |id: &PlaceId| (self[*id].address.height - address.height).abs();
        let same = |id: &PlaceId| match address.tile.rank {
            0 => rise(id) <= tolerance,
            _ => self[*id].address.storey == address.storey,
        };
        let candidates =
            self.by_tile.get(&address.tile)?.iter().copied().filter(same).filter(|&id| counts(&self[id]));
        candidates.min_by(|a, b| rise(a).total_cmp(&rise(b)))
    }

    pub(crate) fn add(&mut self, address: Address, parent: PlaceId, attempt: Attempt) -> PlaceId {
        let id = PlaceId(self.len());
        let Attempt { state, inputs, crossed, arrangement, near, .. } = attempt;
        let (moves, exits, probed, is_reached, is_rim) = Default::default();
        self.all.push(Place {
            address,
            state,
            parent,
            inputs,
            crossed,
            arrangement,
            is_repeatable: near == 0,
            moves,
            exits,
            is_reached,
            is_rim,
            probed,
        });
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
        ReachableSpace(tree_of(
            self.all.iter().enumerate().filter(|(_, it)| it.is_reached).map(|(id, it)| (id, room(it))),
        ))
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
