//! All that the editor holds about one project. Opening another replaces it whole.

use std::sync::Arc;

use super::auditing::Auditing;
use super::camera::Camera;
use super::document::Document;
use super::driving::{Follower, MoveView};
use super::explaining::Explaining;
use super::fitting::Fitting;
use super::inputs::ChosenTake;
use super::jobs::Jobs;
use super::limbs::Trials;
use super::playback::{Playback, Role, Run, Transport};
use super::prompts::Prompt;
use super::ragdolls::Dropping;
use super::reloading::Reloading;
use super::softs::PointSelection;
use super::tuning::Tuning;
use super::{Waker, walkers};
use crate::exchange::plots::Plotted;
use crate::parts::ObjectId;

/// Dropping it cancels its jobs, and ends the threads that simulate it and watch its files.
pub(super) struct OpenProject {
    pub jobs: Jobs,
    pub playback: Playback,
    pub document: Document,
    /// As read from the playback at the last sync, so that a frame sees one state throughout.
    pub transport: Transport,
    pub run: Option<Arc<Run>>,
    pub reloading: Reloading,
    /// An answer acts on the project that the question was asked about.
    pub prompt: Option<Prompt>,

    pub fitting: Fitting,
    pub level: super::level::LevelWork,
    pub collision: super::collision::CollisionWork,
    pub auditing: Auditing,
    pub surveying: super::walkable::Surveying,
    pub dropping: Dropping,
    pub explaining: Explaining,
    pub trials: Trials,
    pub tuning: Tuning,
    pub points: PointSelection,
    pub pending_legs: Option<walkers::Pending>,
    pub pending_springs: Option<super::springs::Pending>,
    pub move_view: Option<MoveView>,
    pub pinned: Vec<ObjectId>,
    pub chosen_take: Option<ChosenTake>,
    /// What the window plots, for the export that is being asked for.
    pub plotted: Option<Plotted>,
    /// The settings of the last clip that was asked for.
    pub clip: Option<crate::project::ClipSettings>,
    /// The file of the saved clip whose settings are being changed.
    pub clip_path: Option<std::path::PathBuf>,

    pub camera: Camera,
    /// The camera that framing everything gave. While it is untouched, it follows the viewport's size.
    pub framed: Option<Camera>,
    pub follower: Option<Follower>,
    /// Whether the followed character takes its input from the keys.
    pub driving: bool,
}

impl OpenProject {
    pub(crate) fn new(document: Document, waker: &Waker) -> Self {
        Self {
            jobs: Jobs::new(waker.clone()),
            playback: Playback::new(document.scene().clone(), Role::Main, waker.clone()),
            document,
            transport: Transport::default(),
            run: None,
            reloading: Reloading::new(waker.clone()),
            prompt: None,
            fitting: Fitting::default(),
            level: Default::default(),
            collision: Default::default(),
            auditing: Auditing::default(),
            surveying: Default::default(),
            dropping: Dropping::default(),
            explaining: Explaining::default(),
            trials: Trials::default(),
            tuning: Tuning::default(),
            points: PointSelection::default(),
            pending_legs: None,
            pending_springs: None,
            move_view: None,
            pinned: Vec::new(),
            chosen_take: None,
            plotted: None,
            clip: None,
            clip_path: None,
            camera: Camera::default(),
            framed: None,
            follower: None,
            driving: false,
        }
    }
}
