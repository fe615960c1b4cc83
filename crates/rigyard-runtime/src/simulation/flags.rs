//! The flags of a level's rules.

use rigyard_core::parts::{FlagChange, SetFlag};
use rigyard_core::{Action, Command};

use super::{Simulation, SimulationError};

impl Simulation {
    /// The names of the flags that are set, in order. A rule's other commands show among the
    /// [events](Self::tick_events).
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.world().frame().flags.iter().map(|flag| &*flag.0)
    }

    /// Sets or clears a flag in the next step, as a rule would. Some rule of the level must name it.
    pub fn set_flag(&mut self, name: &str, is_set: bool) -> Result<(), SimulationError> {
        let flag = SetFlag { name: name.into(), to: if is_set { FlagChange::On } else { FlagChange::Off } };
        let unknown = || SimulationError::UnknownName {
            object: "the level".to_owned(),
            kind: "flag",
            name: name.to_owned(),
        };
        let rule = self.level.def.rules.iter().find(|it| it.rule.flags().any(|named| *named == flag.name));
        self.pending
            .push(Command { object: rule.ok_or_else(unknown)?.object, action: Action::SetFlag(flag) });
        Ok(())
    }
}
