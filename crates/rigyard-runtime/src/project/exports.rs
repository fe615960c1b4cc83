//! The exports that a project remembers, so that they can all be made again.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use rigyard_core::parts::{ObjectId, Tick, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedExport {
    /// Absolute while its project is open, and relative in the RON.
    #[serde(with = "forward_slashes")]
    pub path: PathBuf,
    pub content: ExportContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExportContent {
    /// The level as it starts, with its physics.
    Level(LevelSettings),
    /// The whole run as one animation.
    Bake(TickRange),
    /// One character's motion, on its own skeleton.
    Clip(ClipSettings),
}

/// Who is to read the physics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    /// `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.
    #[default]
    Khr,
    /// The OMI extensions, laid out as Godot 4.3 and later import them.
    Godot,
    /// Collision meshes under Unreal's names.
    Unreal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LevelSettings {
    pub profile: Profile,
    /// Leaves out all that is only drawn.
    #[serde(skip_serializing_if = "is_default")]
    pub collision_only: bool,
}

impl From<Profile> for LevelSettings {
    fn from(profile: Profile) -> Self {
        Self { profile, collision_only: false }
    }
}

/// With both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TickRange {
    #[serde(default)]
    pub from: Tick,
    pub to: Tick,
}

/// What becomes of the way that a character goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClipTravel {
    /// The root bone carries it.
    #[default]
    RootMotion,
    /// It is taken out.
    InPlace,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClipSettings {
    /// The character or the model. It may be gone, and the export then fails.
    pub object: ObjectId,
    pub name: String,
    pub ticks: TickRange,
    /// Frames a second. `None` for the tick rate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fps: Option<u32>,
    #[serde(default)]
    pub travel: ClipTravel,
    /// Cuts one seamless cycle out of the ticks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub looped: bool,
    /// How far thinning the keys may move a bone, in metres.
    #[serde(default = "usual_tolerance")]
    pub tolerance: f32,
    /// Also writes the model's own clips.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_clips: bool,
    /// The most bones that are added for each soft body. At 0 it stays as it was modelled.
    #[serde(default = "usual_cloth_bones")]
    pub cloth_bones: u32,
}

fn usual_tolerance() -> f32 {
    0.0005
}

fn usual_cloth_bones() -> u32 {
    16
}

/// A field and what is wrong with it.
type Fault = (String, String);

fn require(is_so: bool, field: &str, value: impl std::fmt::Debug, needed: &str) -> Result<(), Fault> {
    if is_so { Ok(()) } else { Err((field.to_owned(), format!("is {value:?}, but must {needed}"))) }
}

impl TickRange {
    /// Past this, the time of a key cannot tell one tick from the next.
    pub const LAST: Tick = 1_000_000;

    pub fn check(self) -> Result<(), Fault> {
        require(self.to > self.from, "ticks.to", self.to, &format!("be after {}", self.from))?;
        require(self.to <= Self::LAST, "ticks.to", self.to, &format!("be at most {}", Self::LAST))
    }
}

impl ClipSettings {
    pub const MOST_FPS: u32 = 1000;
    pub const MOST_CLOTH_BONES: u32 = 128;
    /// In metres.
    pub const MOST_TOLERANCE: f32 = 1.0;

    pub fn new(object: ObjectId, ticks: TickRange) -> Self {
        Self {
            object,
            name: "Baked".to_owned(),
            ticks,
            fps: None,
            travel: ClipTravel::default(),
            looped: false,
            tolerance: usual_tolerance(),
            keep_clips: false,
            cloth_bones: usual_cloth_bones(),
        }
    }

    pub fn check(&self) -> Result<(), Fault> {
        let (fps, bones, tolerance) = (self.fps.unwrap_or(1), self.cloth_bones, self.tolerance);
        require(!self.name.trim().is_empty(), "name", &self.name, "not be empty")?;
        require(
            (1..=Self::MOST_FPS).contains(&fps),
            "fps",
            fps,
            &format!("be from 1 to {}", Self::MOST_FPS),
        )?;
        let most = Self::MOST_CLOTH_BONES;
        require(bones <= most, "cloth_bones", bones, &format!("be at most {most}"))?;
        let most = Self::MOST_TOLERANCE;
        require(
            (0.0..=most).contains(&tolerance),
            "tolerance",
            tolerance,
            &format!("be from 0 to {most} m"),
        )?;
        self.ticks.check()
    }
}

impl SavedExport {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn check(&self) -> Result<(), Fault> {
        let ends_in = |wanted| self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        require(ends_in("glb") || ends_in("gltf"), "path", &self.path, "end in .glb or .gltf")?;
        match &self.content {
            ExportContent::Level(_) => Ok(()),
            ExportContent::Bake(ticks) => ticks.check(),
            ExportContent::Clip(clip) => clip.check(),
        }
    }

    /// A list with this one, in place of any that writes the same file.
    pub fn added_to(mut self, list: &[Self]) -> Vec<Self> {
        self.path = super::source::absolute(&self.path);
        let mut list = list.to_vec();
        match list.iter_mut().find(|other| other.path == self.path) {
            Some(other) => *other = self,
            None => list.push(self),
        }
        list
    }
}

/// So that a project opens on any system.
mod forward_slashes {
    use super::{Deserialize, Path, PathBuf};

    pub(super) fn serialize<S: serde::Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&path.to_string_lossy().replace('\\', "/"))
    }

    pub(super) fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        Ok(String::deserialize(from)?.replace('\\', "/").into())
    }
}
