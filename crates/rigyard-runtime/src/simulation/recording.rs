//! A game's run, saved as a project.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rigyard_core::parts::InstanceId;

use super::{History, Simulation, SimulationError};
use crate::project::{Project, ProjectFile, to_ron};

impl Simulation {
    /// Saves the level, its prefabs and all the input so far as a project. In the editor, `rigyard run` or another
    /// simulation it replays to the same [hash](Self::state_hash) at every tick.
    ///
    /// Models that were read from disk are found from wherever it is saved. Those from an asset source keep their paths
    /// there, so put the file at the top of that source's folder.
    pub fn save_recording(&self, path: impl AsRef<Path>) -> Result<(), SimulationError> {
        let saved = ProjectFile::save(&self.recorded_project()?, path.as_ref());
        saved.map(drop).map_err(|error| SimulationError::NotSaved(error.to_string()))
    }

    /// The text of that project, for a game with no disk.
    pub fn recording_text(&self) -> Result<String, SimulationError> {
        Ok(to_ron(&self.recorded_project()?))
    }

    fn recorded_project(&self) -> Result<Project, SimulationError> {
        if self.history == History::Off {
            return Err(SimulationError::NoHistory {
                call: "saving a recording",
                needed: "History::Inputs or History::Full",
            });
        }
        let mut project =
            Project { takes: self.run.takes().to_vec(), baseline: None, ..self.project.clone() };
        // A file can name a node of a model only through an override.
        for id in project.takes.iter().map(|take| take.object).collect::<BTreeSet<_>>() {
            let Some(anchor) = self.look_up(id).and_then(|found| found.scene.node(id.local())?.anchor())
            else {
                continue;
            };
            let overrides = match id.instance() {
                InstanceId::LEVEL => &mut project.overrides,
                instance => &mut Arc::make_mut(&mut project.prefabs[self.copies[&instance].prefab]).overrides,
            };
            if overrides.iter().all(|it| it.id != anchor.id) {
                overrides.push(anchor);
            }
        }
        project
            .validate()
            .map_err(|invalid| SimulationError::NotSaved(format!("cannot save the recording: {invalid}")))?;
        Ok(project)
    }
}
