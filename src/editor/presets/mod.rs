//! A rig's setup, saved apart from its model and applied by role to another.
//!
//! A preset keeps which actions made the setup, and how a person then changed what they made. Applying it runs
//! those actions on the new rig, so that all fits that rig's skin, and then makes the same changes in proportion.

mod apply;
mod capture;
mod places;
mod retune;

use crate::wording::counted;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rigging::Addition;
use crate::exchange::{ExportError, ExportReport, write_file};
use crate::parts::{Layer, Material, ObjectId, Part, RigLimits};
use crate::project::{FORMAT_VERSION, MAX_PROJECT_BYTES, data_from_ron, data_to_ron};
use crate::sim::Scene;
use places::Site;

pub use apply::Applied;

pub const EXTENSION: &str = "rigpreset";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    version: u32,
    limits: RigLimits,
    additions: Vec<Addition>,
    /// Every object that a change is on or names.
    sites: Vec<Site>,
    changes: Vec<Change>,
    materials: Vec<Material>,
    layers: Vec<Layer>,
}

/// How one part differs from what the actions make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    on: ObjectId,
    /// Among the object's parts of its kind.
    nth: usize,
    /// `None` for a part that was added by hand.
    made: Option<Part>,
    /// `None` for a part that was removed.
    tuned: Option<Part>,
}

impl Preset {
    pub fn read(path: &Path) -> Result<Self, String> {
        let fault = |cause: String| format!("cannot read the preset {}: {cause}", path.display());
        let size = std::fs::metadata(path).map_err(|error| fault(error.to_string()))?.len();
        if size > MAX_PROJECT_BYTES {
            return Err(fault(format!("it has {size} bytes, and the most is {MAX_PROJECT_BYTES}")));
        }
        let text = std::fs::read_to_string(path).map_err(|error| fault(error.to_string()))?;
        let preset: Self = data_from_ron(&text).map_err(|error| fault(error.to_string()))?;
        if preset.version > FORMAT_VERSION {
            return Err(fault(format!("it has format {}; update Rigyard", preset.version)));
        }
        Ok(preset)
    }
}

/// Saves the preset of the model that an object shows.
pub fn export(scene: &Scene, model: ObjectId, path: &Path) -> Result<ExportReport, ExportError> {
    let (preset, left_out) = Preset::of(scene, model).map_err(ExportError::Refused)?;
    write_file(scene, path, |out| out.write_all(data_to_ron(&preset).as_bytes()))?;
    let (actions, changes) = (preset.additions.len(), preset.changes.len());
    let summary =
        format!("{} and {}", counted(actions, "action", "actions"), counted(changes, "change", "changes"));
    let mut report = ExportReport { files: vec![path.to_owned()], summary, ..ExportReport::default() };
    left_out.iter().for_each(|(name, why)| report.notes.add(*why, name));
    Ok(report)
}
