//! One problem, and the fix that it offers.

use std::collections::HashSet;

use glam::Vec3;

use crate::analysis::copies::Copies;
use crate::parts::{ObjectId, Tick};
use crate::project::SourceId;
use crate::sim::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something that was asked for is not simulated.
    Error,
    /// It runs, but probably not as meant.
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    /// The first is the cause.
    pub objects: Vec<ObjectId>,
    pub text: String,
    /// When it happened, if it showed at one moment of a run.
    pub tick: Option<Tick>,
    pub fix: Option<Fix>,
}

/// An edit that puts a problem right.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    Rescale {
        source: SourceId,
        scale: f32,
    },
    Recentre {
        by: Vec3,
    },
    Relink {
        source: SourceId,
    },
    DropOverride {
        id: ObjectId,
    },
    /// Of their meshes.
    AddColliders {
        objects: Vec<ObjectId>,
    },
    Separate {
        object: ObjectId,
        by: Vec3,
    },
    SetMass {
        object: ObjectId,
        mass: f32,
    },
    SetMasses {
        objects: Vec<ObjectId>,
        mass: f32,
    },
    MakeContinuous {
        object: ObjectId,
    },
    /// Of the object's joints, the one at `nth`.
    StopColliding {
        object: ObjectId,
        nth: usize,
    },
    SetStep {
        object: ObjectId,
        step: f32,
    },
    SetTickRate {
        rate: u32,
    },
    /// Replaces the object's colliders by convex ones that fit its mesh.
    Refit {
        object: ObjectId,
    },
    /// By the kind of fit that each had.
    FitAgain {
        objects: Vec<ObjectId>,
    },
    CompleteFits,
    /// By its place among the project's.
    RelinkPrefab {
        prefab: usize,
    },
    Cage {
        object: ObjectId,
        spacing: f32,
    },
    SetThickness {
        object: ObjectId,
        thickness: f32,
    },
    NoVolume {
        object: ObjectId,
    },
    DropLostEdits {
        object: ObjectId,
    },
    SetTrigger {
        object: ObjectId,
        trigger: bool,
    },
    MakeDynamic {
        object: ObjectId,
    },
}

impl Fix {
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Rescale { scale, .. } => format!("Scale by {scale}"),
            Self::Recentre { .. } => "Move to the origin".to_owned(),
            Self::Relink { .. } | Self::RelinkPrefab { .. } => "Find the file…".to_owned(),
            Self::DropOverride { .. } => "Discard the changes".to_owned(),
            Self::AddColliders { .. } => "Make them collide".to_owned(),
            Self::Separate { .. } => "Move it clear".to_owned(),
            Self::SetMass { mass, .. } => format!("Make it {mass} kg"),
            Self::SetMasses { mass, .. } => format!("Make the light ones {mass} kg"),
            Self::MakeContinuous { .. } => "Make it continuous".to_owned(),
            Self::StopColliding { .. } => "Stop them colliding".to_owned(),
            Self::SetStep { step, .. } => format!("Step up {step} m"),
            Self::SetTickRate { rate } => format!("Run at {rate} Hz"),
            Self::Cage { spacing, .. } => format!("Use a cage of {spacing} m"),
            Self::SetThickness { thickness, .. } => format!("Make it {thickness} m"),
            Self::NoVolume { .. } => "Do without it".to_owned(),
            Self::DropLostEdits { .. } => "Discard them".to_owned(),
            Self::Refit { .. } => "Fit to the mesh".to_owned(),
            Self::FitAgain { .. } => "Fit again".to_owned(),
            Self::CompleteFits => "Make them".to_owned(),
            Self::SetTrigger { trigger: true, .. } => "Make it a trigger".to_owned(),
            Self::SetTrigger { trigger: false, .. } => "Make it solid".to_owned(),
            Self::MakeDynamic { .. } => "Make it dynamic".to_owned(),
        }
    }
}

impl Problem {
    pub(super) fn warning(objects: impl IntoIterator<Item = ObjectId>, text: String) -> Self {
        Self {
            severity: Severity::Warning,
            objects: objects.into_iter().collect(),
            text,
            tick: None,
            fix: None,
        }
    }

    pub(super) fn error(objects: impl IntoIterator<Item = ObjectId>, text: String) -> Self {
        Self { severity: Severity::Error, ..Self::warning(objects, text) }
    }

    pub(super) fn fixed_by(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

/// Of the problems that each copy of a prefab has alike, keeps the first. One fix mends them all.
pub(super) fn once_per_prefab(scene: &Scene, mut problems: Vec<Problem>) -> Vec<Problem> {
    let (copies, mut said) = (Copies::of(&scene.project), HashSet::new());
    problems.retain(|problem| {
        let Some(&cause) = problem.objects.first().filter(|id| id.is_spawned()) else { return true };
        said.insert((copies.original(cause), problem.text.replace(&cause.instance().name_suffix(), "")))
    });
    problems
}
