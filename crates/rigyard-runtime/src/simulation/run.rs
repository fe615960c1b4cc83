//! A world, with as much of its past as the game wants kept.

use std::sync::Arc;

use rigyard_core::parts::{Take, Tick};
use rigyard_core::{CookedDef, World};

use crate::sim::{Script, Timeline};

/// What a simulation keeps of its past. The run itself is the same bits with any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum History {
    /// Nothing. Memory stays flat, however long the game goes on.
    Off,
    /// What the game handed in, so that the run can be saved and opened in the editor.
    Inputs,
    /// That, every event, and checkpoints, so that the run can also seek back. They take up to about 400 MB.
    Full,
}

pub(super) enum Run {
    Forward { world: Box<World>, script: Script },
    Rewindable(Box<Timeline>),
}

impl Run {
    pub(super) fn new(cooked: Arc<CookedDef>, takes: Vec<Take>, history: History) -> Self {
        match history {
            History::Full => Self::Rewindable(Box::new(Timeline::new(cooked, takes))),
            History::Off | History::Inputs => {
                Self::Forward { world: Box::new(World::new(cooked)), script: Script::new(takes) }
            }
        }
    }

    pub(super) fn world(&self) -> &World {
        match self {
            Self::Forward { world, .. } => world,
            Self::Rewindable(timeline) => timeline.world(),
        }
    }

    pub(super) fn takes(&self) -> &[Take] {
        match self {
            Self::Forward { script, .. } => script.takes(),
            Self::Rewindable(timeline) => timeline.takes(),
        }
    }

    pub(super) fn script_mut(&mut self) -> &mut Script {
        match self {
            Self::Forward { script, .. } => script,
            Self::Rewindable(timeline) => timeline.script_mut(),
        }
    }

    /// Drops what the takes after the first `kept` do from `tick` on.
    pub(super) fn cut(&mut self, kept: usize, tick: Tick) {
        self.script_mut().edit(|takes| _ = takes.extract_if(kept.., |take| !take.cut_at(tick)).count());
    }
}
