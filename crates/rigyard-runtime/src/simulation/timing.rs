//! Where a step's time goes.

use std::time::Duration;

use super::Simulation;
use super::run::Run;
use crate::Stage;

impl Simulation {
    /// Has each step time its stages, which takes about a microsecond and changes no result. It does nothing on the web.
    pub fn time_stages(&mut self, on: bool) {
        match &mut self.run {
            Run::Forward { world, .. } => world.time_stages(on),
            Run::Rewindable(timeline) => timeline.time_stages(on),
        }
    }

    /// How long a stage took in the last step, on the clock. Zero unless stages are [timed](Self::time_stages).
    pub fn stage_time(&self, stage: Stage) -> Duration {
        self.world().stage_time(stage)
    }
}
