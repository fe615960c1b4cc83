//! The tools that build a level: drawing blockouts, snapping, arranging, selecting, and prefabs.

mod actions;
pub mod arranging;
pub mod drawing;
pub mod openings;
pub mod prefabs;
pub mod selecting;
pub mod snapping;

use std::collections::HashSet;
use std::sync::Arc;

use crate::geometry::{Bounds, QuickSet};
use crate::parts::ObjectId;
use crate::project::SourcePath;
pub use actions::LevelAction;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelTool {
    Draw(drawing::Drawn),
    Cut(openings::OpeningKind),
    Ruler,
    Array,
    /// By its place among the project's.
    PlacePrefab(usize),
}

/// The settings of those tools, which the card over the viewport changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolSettings {
    /// Of walls and rooms, in metres.
    pub wall_height: f32,
    pub wall_thickness: f32,
    pub array: arranging::Array,
    /// About Y, of the prefab that is being placed.
    pub quarter_turns: u8,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self { wall_height: 3.0, wall_thickness: 0.25, array: Default::default(), quarter_turns: 0 }
    }
}

#[derive(Default)]
pub(super) struct LevelWork {
    /// What the outliner lists, and so what Select all takes.
    pub filter: String,
    /// All that is put out of sight while something is isolated. What is added meanwhile shows.
    pub set_aside: Option<Arc<QuickSet<ObjectId>>>,
    /// The box that was last framed as the level's detail.
    pub detail: Option<Bounds>,
    /// What the last duplicate made, each with the object that it is a copy of.
    last_copies: Vec<[ObjectId; 2]>,
    /// The prefabs that were changed from here, and whose files a save must bring up to date.
    changed_prefabs: HashSet<SourcePath>,
}
