//! The copies of a world that seeks start from.

use std::collections::BTreeMap;
use std::time::Duration;

use rigyard_core::World;
use rigyard_core::parts::Tick;

/// There is a checkpoint every so many ticks, until the budget thins them out.
const SPACING: Tick = 30;
/// Where ticks are slow there is an extra one after this much work, which is then all that a seek repeats.
const LONGEST_REPLAY: Duration = Duration::from_millis(20);
/// But not before this much work for each byte of a world, so that copying it stays near 1% of a run.
const WORK_PER_BYTE: Duration = Duration::from_nanos(50);

pub(super) struct Checkpoints {
    /// Always holds tick 0.
    worlds: BTreeMap<Tick, World>,
    spacing: Tick,
    /// What the ticks since the last checkpoint took.
    work: Duration,
}

impl Checkpoints {
    pub(super) fn new(start: World) -> Self {
        Self { worlds: BTreeMap::from([(0, start)]), spacing: SPACING, work: Duration::ZERO }
    }

    pub(super) fn len(&self) -> usize {
        self.worlds.len()
    }

    /// The last that is not after `tick`.
    pub(super) fn up_to(&self, tick: Tick) -> &World {
        self.worlds.range(..=tick).next_back().expect("tick 0 is never dropped").1
    }

    pub(super) fn worlds_mut(&mut self) -> impl Iterator<Item = &mut World> {
        self.worlds.values_mut()
    }

    pub(super) fn forget_after(&mut self, tick: Tick) {
        self.worlds.split_off(&tick.saturating_add(1));
    }

    /// Copies a world if a checkpoint is due. `work` is what its last tick took, and `budget` is in bytes.
    pub(super) fn offer(&mut self, world: &World, work: Duration, budget: usize) {
        let (tick, spacing) = (world.tick(), self.spacing);
        self.work = work + if self.worlds.contains_key(&(tick - 1)) { Duration::ZERO } else { self.work };
        let is_regular = |tick: &Tick| tick.is_multiple_of(spacing);
        if self.worlds.contains_key(&tick) || !(is_regular(&tick) || self.work >= LONGEST_REPLAY) {
            return;
        }
        let footprint = world.footprint();
        let (room, is_worth_it) =
            (budget / footprint.max(1), self.work.as_nanos() >= WORK_PER_BYTE.as_nanos() * footprint as u128);
        // Once the regular ones have been thinned, there is no room for others.
        if !(is_regular(&tick) || (is_worth_it && spacing == SPACING)) {
            return;
        }
        self.worlds.insert(tick, world.clone());
        while self.worlds.len() > room {
            let Some(oldest_extra) = self.worlds.keys().copied().find(|tick| !is_regular(tick)) else {
                self.spacing = spacing.saturating_mul(2);
                return self.worlds.retain(|tick, _| tick.is_multiple_of(self.spacing));
            };
            self.worlds.remove(&oldest_extra);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;
    use crate::sim::{Models, Scene, Timeline};

    /// The ticks that have checkpoints after a run, with room for so many.
    fn kept(ticks: Tick, milliseconds_each: u64, room: usize) -> Vec<Tick> {
        let mut world =
            Timeline::of(&Scene::new(Project::default().into(), Models::default())).world().clone();
        let mut checkpoints = Checkpoints::new(world.clone());
        for _ in 0..ticks {
            world.step(&[]);
            checkpoints.offer(
                &world,
                Duration::from_millis(milliseconds_each),
                room * world.footprint().max(1),
            );
        }
        checkpoints.worlds.into_keys().collect()
    }

    #[test]
    fn slow_ticks_get_extra_checkpoints_which_are_the_first_to_go() {
        assert_eq!(kept(65, 0, 99), [0, 30, 60]);
        assert_eq!(kept(45, 2, 99), [0, 10, 20, 30, 40]);
        assert_eq!(kept(85, 2, 5), [0, 30, 60, 70, 80]);
        assert_eq!(kept(125, 2, 3), [0, 60, 120]);
    }
}
