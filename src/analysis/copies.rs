//! The copies that a project's takes spawn: which prefab each is of, and when it is in the world.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;

use crate::parts::{Input, InstanceId, ObjectId, Tick, Transform};
use crate::project::{Prefab, Project};

/// Where a project keeps an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder {
    Level,
    /// By its place among the project's prefabs.
    Prefab(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SpawnedCopy {
    /// By its place among the project's prefabs.
    pub prefab: usize,
    /// The starts of the takes that spawn and despawn it.
    pub spawned: Tick,
    pub despawned: Option<Tick>,
}

pub(crate) struct Copies {
    all: BTreeMap<InstanceId, SpawnedCopy>,
    /// For each prefab.
    firsts: Vec<Option<InstanceId>>,
}

impl SpawnedCopy {
    /// The ticks whose frames have it. A take acts in the step that leaves its tick.
    pub(crate) fn ticks(&self) -> RangeInclusive<Tick> {
        self.spawned.saturating_add(1)..=self.despawned.unwrap_or(Tick::MAX)
    }

    /// Such as "from tick 31 to 200".
    pub(crate) fn lifetime(&self) -> String {
        match self.ticks().into_inner() {
            (first, last) if last < first => "at no tick".to_owned(),
            (first, Tick::MAX) => format!("from tick {first} on"),
            (first, last) => format!("from tick {first} to {last}"),
        }
    }
}

impl Copies {
    pub(crate) fn of(project: &Project) -> Self {
        let mut copies = Self { all: BTreeMap::new(), firsts: vec![None; project.prefabs.len()] };
        for take in &project.takes {
            if let Input::Spawn(spawn) = &take.input
                && let Some(prefab) = project.prefabs.iter().position(|it| it.name == spawn.prefab)
            {
                let instance = take.object.instance();
                copies.all.insert(instance, SpawnedCopy { prefab, spawned: take.start, despawned: None });
                copies.firsts[prefab].get_or_insert(instance);
            }
        }
        for take in project.takes.iter().filter(|take| matches!(take.input, Input::Despawn)) {
            if let Some(copy) =
                copies.all.get_mut(&take.object.instance()).filter(|it| it.spawned <= take.start)
            {
                copy.despawned = Some(copy.despawned.map_or(take.start, |tick| tick.min(take.start)));
            }
        }
        copies
    }

    /// The copy that an object is in.
    pub(crate) fn get(&self, object: ObjectId) -> Option<&SpawnedCopy> {
        self.all.get(&object.instance())
    }

    pub(crate) fn count(&self, prefab: usize) -> usize {
        self.all.values().filter(|copy| copy.prefab == prefab).count()
    }

    /// `None` for an object of a copy that nothing spawns.
    pub(crate) fn holder(&self, object: ObjectId) -> Option<Holder> {
        if object.is_spawned() { Some(Holder::Prefab(self.get(object)?.prefab)) } else { Some(Holder::Level) }
    }

    /// The instance that stands for a holder in a scene: the level, or a prefab's first copy.
    pub(crate) fn first(&self, holder: Holder) -> Option<InstanceId> {
        match holder {
            Holder::Level => Some(InstanceId::LEVEL),
            Holder::Prefab(prefab) => *self.firsts.get(prefab)?,
        }
    }

    /// The same object in the first copy of its prefab, or itself if it is of the level.
    pub(crate) fn original(&self, object: ObjectId) -> ObjectId {
        self.holder(object).and_then(|it| self.first(it)).map_or(object, |first| first.object(object.local()))
    }
}

impl Holder {
    pub(crate) fn all_in(project: &Project) -> impl Iterator<Item = Self> + use<> {
        std::iter::once(Self::Level).chain((0..project.prefabs.len()).map(Self::Prefab))
    }

    /// Lets `change` treat a prefab as a project of its own, of which the objects and overrides are kept.
    pub(crate) fn change<T>(self, project: &mut Project, change: impl FnOnce(&mut Project) -> T) -> T {
        let Self::Prefab(index) = self else { return change(project) };
        let mut alone = project.of_prefab(&project.prefabs[index]);
        let (outcome, old) = (change(&mut alone), &mut project.prefabs[index]);
        let new = Prefab { name: old.name.clone(), objects: alone.objects, overrides: alone.overrides };
        if new != **old {
            *old = Arc::new(new);
        }
        outcome
    }
}

/// Moves the spawn of the copy whose root this is. False, with nothing changed, if the transform scales it.
#[must_use]
pub(crate) fn move_spawn(project: &mut Project, root: ObjectId, to: &Transform) -> bool {
    let is_rigid = to.scale == Vec3::ONE;
    for take in project.takes.iter_mut().filter(|take| take.object == root && is_rigid) {
        if let Input::Spawn(spawn) = &mut take.input {
            (spawn.position, spawn.rotation) = (to.position, to.rotation);
        }
    }
    is_rigid
}
