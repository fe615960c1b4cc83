//! What the File menu writes besides the project.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::rigging::RigAction;
use super::{Edit, Editor, JobKind, PathPurpose, Prompt, presets};
use crate::exchange::gltf::{self, Profile};
use crate::exchange::plots::{self, Plotted};
use crate::exchange::{ExportError, ExportReport, pack};
use crate::parts::Tick;
use crate::project::{ClipSettings, ExportContent, LevelSettings, SavedExport, SourcePath, TickRange};
use crate::wording::counted;

/// How much of the run a clip is first offered, if none has been played.
const USUAL_SECONDS: Tick = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Physics(Profile),
    CollisionOnly(Profile),
    Clip,
    Bake,
    Pack,
    PlotTable,
    PlotImage,
    Events,
    RigPreset,
}

/// What can be done with the exports that a project keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedExports {
    WriteAll,
    List,
}

impl SavedExports {
    /// Its name, its help and its keys.
    pub(crate) fn text(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::WriteAll => (
                "Export all again",
                "Writes every export that the project keeps, over its file",
                &["Ctrl+Shift+E"],
            ),
            Self::List => {
                ("Saved exports…", "Lists the exports that the project keeps, to change or remove them", &[])
            }
        }
    }
}

impl Export {
    pub const PROFILES: [Profile; 3] = [Profile::Khr, Profile::Godot, Profile::Unreal];
    pub const OTHERS: [Self; 4] = [Self::Pack, Self::PlotTable, Self::PlotImage, Self::Events];

    /// Its name and its help.
    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Physics(Profile::Khr) => {
                ("glTF with KHR physics", "The level as it starts, with the Khronos physics extensions")
            }
            Self::Physics(Profile::Godot) => (
                "glTF for Godot",
                "The level as it starts, with the OMI physics that Godot 4.3 and later import",
            ),
            Self::Physics(Profile::Unreal) => (
                "glTF for Unreal",
                "The level as it starts, with its collision as UCX_, UBX_, USP_ and UCP_ meshes",
            ),
            Self::CollisionOnly(Profile::Khr) => (
                "Collision only, with KHR physics",
                "Bodies, shapes and joints in the Khronos extensions, with nothing drawn",
            ),
            Self::CollisionOnly(Profile::Godot) => {
                ("Collision only, for Godot", "Bodies and shapes in the OMI extensions, with nothing drawn")
            }
            Self::CollisionOnly(Profile::Unreal) => (
                "Collision only, for Unreal",
                "Collision meshes under Unreal's names, on meshes that cannot be seen",
            ),
            Self::Clip => (
                "Clip for a game",
                "One character's motion on its own skeleton, with root motion or in place",
            ),
            Self::Bake => (
                "Baked motion",
                "The loop range, or the run up to the playhead, as a glTF animation that any engine plays",
            ),
            Self::Pack => ("Packed project", "A new folder with the project and every file that it needs"),
            Self::RigPreset => {
                ("Rig preset", "Saves the selected model's setup, to be applied by role to any other")
            }
            Self::PlotTable => {
                ("Plots as CSV", "The curves of the Plots panel, over the loop range or the run so far")
            }
            Self::PlotImage => (
                "Plots as an image",
                "The Plots panel as a PNG or SVG, over the loop range or the run so far",
            ),
            Self::Events => {
                ("Events as CSV", "Every collision and trigger of the loop range, or of the run so far")
            }
        }
    }

    /// The first is given to a name that has none of them. A folder has none.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Physics(_) | Self::CollisionOnly(_) | Self::Clip | Self::Bake => &["glb", "gltf"],
            Self::RigPreset => &[presets::EXTENSION],
            Self::Pack => &[],
            Self::PlotTable | Self::Events => &["csv"],
            Self::PlotImage => &["png", "svg"],
        }
    }

    /// Never the project's bare title, which is often that of its level's own file.
    pub(crate) fn suggested_name(self, title: &str) -> String {
        let word = match self {
            Self::Physics(Profile::Khr) => "physics",
            Self::Physics(Profile::Godot) => "godot",
            Self::Physics(Profile::Unreal) => "unreal",
            Self::CollisionOnly(_) => "collision",
            Self::Clip => "clip",
            Self::Bake => "baked",
            Self::RigPreset => "rig",
            Self::Pack => "packed",
            Self::PlotTable | Self::PlotImage => "plots",
            Self::Events => "events",
        };
        format!("{title}-{word}{}", self.extensions().first().map_or(String::new(), |it| format!(".{it}")))
    }
}

impl Editor {
    /// The ticks that an export of the run covers. Plots and events have all that their panels show.
    fn exported_ticks(&self, export: Export) -> RangeInclusive<Tick> {
        let last = if matches!(export, Export::Bake | Export::Clip) {
            self.open.transport.playhead
        } else {
            self.last_tick()
        };
        self.open.transport.looping.map_or(0..=last, |(from, to)| from..=to)
    }

    /// What an export will hold, in a sentence.
    pub(crate) fn scope_of(&self, export: Export) -> String {
        let ((from, to), endings) =
            (self.exported_ticks(export).into_inner(), export.extensions().join(" or ."));
        match export {
            Export::Pack => format!("{}.", export.text().1),
            Export::Physics(_) | Export::CollisionOnly(_) | Export::Clip | Export::RigPreset => {
                format!("{}, as .{endings}.", export.text().1)
            }
            _ if self.open.transport.looping.is_some() => {
                format!("The loop range, ticks {from} to {to}, as .{endings}.")
            }
            _ => format!(
                "The run so far, ticks {from} to {to}, as .{endings}. Set a loop range to take a part."
            ),
        }
    }

    /// Says which plots the window shows, so that an export has the same.
    pub fn choose_plots(&mut self, objects: Vec<crate::parts::ObjectId>, plots: Vec<&'static str>) {
        self.open.plotted = Some(Plotted { objects, plots });
    }

    pub(super) fn why_no_export(&self, export: Export) -> Option<&'static str> {
        let is_of_run =
            matches!(export, Export::Bake | Export::PlotTable | Export::PlotImage | Export::Events);
        if self.open.jobs.is_running(JobKind::Export) {
            Some("Wait for the last export, or cancel it")
        } else if self.scene().project.sources.iter().any(|source| self.scene().model(source.id).is_none()) {
            Some("A glTF file is missing or still being read; see the problems")
        } else if export == Export::RigPreset {
            self.why_not_rig(RigAction::ApplyPreset)
        } else if export == Export::Clip && self.scene().def.rigs.bones.is_empty() {
            Some("Add a character with bones first")
        } else if matches!(export, Export::PlotTable | Export::PlotImage) && self.watched().is_empty() {
            Some("Select or pin something to plot first")
        } else {
            (is_of_run && *self.exported_ticks(export).end() == 0)
                .then_some("Play first, or move the playhead to where it should end")
        }
    }

    pub(super) fn why_no_saved_exports(&self, action: SavedExports) -> Option<&'static str> {
        let is_empty = self.scene().project.exports.is_empty();
        let none =
            is_empty.then_some("The project keeps no exports yet; make one, and keep it from its report");
        let has_no_folder = self.scene().project.exports.iter().any(|it| it.path.is_relative());
        let unsaved = has_no_folder.then_some("Save the project first: its exports are written beside it");
        none.or_else(|| {
            unsaved.or(self.why_no_export(Export::Pack)).filter(|_| action == SavedExports::WriteAll)
        })
    }

    /// Asks what an export needs.
    pub(super) fn begin_export(&mut self, export: Export) {
        self.open.clip_path = None;
        self.open.prompt = match (export, self.proposed_clip()) {
            (Export::Clip, Some(settings)) => Some(Prompt::Clip(settings)),
            (Export::Clip, None) => return self.tell("Add a character with bones first".to_owned()),
            _ => Some(Prompt::Path(PathPurpose::Export(export))),
        };
    }

    /// Of the selected character, or else the first, with the choices of the last clip.
    fn proposed_clip(&self) -> Option<ClipSettings> {
        let scene = self.scene();
        let selected = self.selection().iter().find_map(|&id| gltf::character_of(scene, id));
        let object = selected.or_else(|| gltf::characters(scene).first().copied())?;
        let (from, to) = self.exported_ticks(Export::Clip).into_inner();
        let ticks = TickRange {
            from,
            to: if to > from { to } else { from + USUAL_SECONDS * scene.def.settings.tick_rate },
        };
        let usual = ClipSettings::new(object, ticks);
        Some(self.open.clip.clone().map_or(usual, |last| ClipSettings { object, ticks, ..last }))
    }

    /// Goes on to ask for a file, unless the clip has one.
    pub(super) fn choose_clip(&mut self, settings: ClipSettings) {
        self.open.clip = Some(settings);
        match self.open.clip_path.take() {
            Some(path) => self.export_to(Export::Clip, path.clone(), Some(&path)),
            None => self.open.prompt = Some(Prompt::Path(PathPurpose::Export(Export::Clip))),
        }
    }

    /// What the file of an export is first called.
    pub(crate) fn name_for(&self, export: Export) -> String {
        let clip = self.open.clip.as_ref().filter(|_| export == Export::Clip);
        let own = clip.map(|clip| format!("{}-{}.glb", self.scene().name(clip.object), clip.name.trim()));
        let rig = self.selected_skin().filter(|_| export == Export::RigPreset);
        let own = own.or_else(|| Some(format!("{}.{}", self.scene().name(rig?), presets::EXTENSION)));
        let own = own.map(|name| name.replace(|c: char| c.is_control() || r#"\/:*?"<>|"#.contains(c), "_"));
        own.unwrap_or_else(|| export.suggested_name(&self.open.document.title()))
    }

    pub(super) fn change_saved_clip(&mut self, index: usize) {
        if let Some(SavedExport { path, content: ExportContent::Clip(settings) }) =
            self.scene().project.exports.get(index).cloned()
        {
            (self.open.clip_path, self.open.prompt) =
                (Some(path).filter(|it| it.is_absolute()), Some(Prompt::Clip(settings)));
        }
    }

    pub(super) fn keep_export(&mut self, export: SavedExport) {
        let exports = export.added_to(&self.scene().project.exports);
        if exports != self.scene().project.exports {
            self.edit(&Edit::SetExports(exports));
        }
    }

    pub(super) fn perform_saved_exports(&mut self, action: SavedExports) {
        if action == SavedExports::List {
            return self.open.prompt = Some(Prompt::SavedExports);
        }
        self.release_hand();
        let scene = self.scene().clone();
        self.open.jobs.start(JobKind::Export, "Exporting all again".to_owned(), move |progress| {
            let exports = &scene.project.exports;
            let goes_on = &mut progress.counting(exports.iter().map(gltf::ticks_of).sum());
            let wanted = exports.iter().take_while(|_| !progress.is_cancelled());
            let fail = |it| {
                Some(format!("{}: {}", SavedExport::file_name(it), gltf::write(&scene, it, goes_on).err()?))
            };
            let (count, failures): (_, Vec<_>) = (exports.len(), wanted.filter_map(fail).collect());
            move |editor: &mut Editor| match failures.len() {
                0 => editor.tell(format!("Exported {} again", counted(count, "file", "files"))),
                failed => editor.fail_export(format!(
                    "{} of {count} were written.\n\n{}",
                    count - failed,
                    failures.join("\n")
                )),
            }
        });
    }

    fn fail_export(&mut self, text: String) {
        // A question that is open must not be swept away.
        match self.open.prompt {
            Some(_) => self.complain(format!("Cannot export: {text}")),
            None => self.open.prompt = Some(Prompt::Failure { title: "Cannot export", text }),
        }
    }

    /// A clip's settings are kept at once, as they took some choosing. The report offers to keep any others.
    fn finish_export(&mut self, report: ExportReport, export: Option<SavedExport>) {
        if let Some(clip) = export.clone().filter(|_| report.clip.is_some()) {
            self.keep_export(clip);
        }
        if self.open.prompt.is_some() || (export.is_none() && report.notes.iter().next().is_none()) {
            return self.tell(format!(
                "Exported {}: {}",
                SourcePath::file(&report.files[0]).file_name(),
                report.summary
            ));
        }
        let kept = &self.scene().project.exports;
        let offer = export.filter(|it| it.clone().added_to(kept) != *kept);
        self.open.prompt = Some(Prompt::Exported(Box::new(report), offer));
    }

    /// `None` for what is no glTF file.
    fn content_of(&self, export: Export) -> Option<ExportContent> {
        let (from, to) = self.exported_ticks(export).into_inner();
        Some(match export {
            Export::Physics(profile) => ExportContent::Level(profile.into()),
            Export::CollisionOnly(profile) => {
                ExportContent::Level(LevelSettings { profile, collision_only: true })
            }
            Export::Clip => ExportContent::Clip(self.open.clip.clone()?),
            Export::Bake => ExportContent::Bake(TickRange { from, to }),
            Export::Pack | Export::PlotTable | Export::PlotImage | Export::Events | Export::RigPreset => {
                return None;
            }
        })
    }

    /// `confirmed` is a file that the person has agreed to replace.
    pub(super) fn export_to(&mut self, export: Export, mut path: PathBuf, confirmed: Option<&Path>) {
        let is_known = |known: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known));
        if let Some(usual) = export.extensions().first().filter(|_| !export.extensions().iter().any(is_known))
        {
            path.as_mut_os_string().push(format!(".{usual}"));
        }
        if export != Export::Pack && path.exists() && confirmed != Some(&path) {
            return self.open.prompt = Some(Prompt::Replace { export, path });
        }
        self.release_hand();
        let (scene, title, ticks) =
            (self.scene().clone(), self.open.document.title(), self.exported_ticks(export));
        let plotted = self
            .open
            .plotted
            .take()
            .unwrap_or_else(|| Plotted { objects: self.watched(), plots: Vec::new() });
        let model = self.selected_skin();
        let saved = self.content_of(export).map(|content| SavedExport { path: path.clone(), content });
        let label = format!("Exporting {}", SourcePath::file(&path).file_name());
        self.open.jobs.start(JobKind::Export, label, move |progress| {
            let counting = || progress.counting(*ticks.end() as usize);
            let written = match export {
                Export::Physics(_) | Export::CollisionOnly(_) | Export::Clip | Export::Bake => match &saved {
                    Some(saved) => gltf::write(&scene, saved, &mut progress.counting(gltf::ticks_of(saved))),
                    None => Err(ExportError::Refused("Choose the clip's settings first".to_owned())),
                },
                Export::RigPreset => model
                    .ok_or_else(|| ExportError::Refused("Select a skinned model first".to_owned()))
                    .and_then(|model| presets::export(&scene, model, &path)),
                Export::Pack => pack(&scene, &title, &path),

                Export::Events => plots::write_events(&scene, ticks.clone(), &path, &mut counting()),
                Export::PlotTable | Export::PlotImage => {
                    plots::write_plots(&scene, &plotted, ticks.clone(), &path, &mut counting())
                }
            };
            move |editor: &mut Editor| match written {
                Ok(report) => editor.finish_export(report, saved),
                Err(error) => editor.fail_export(error.to_string()),
            }
        });
    }
}
