//! What the File menu writes besides the project.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::rigging::RigAction;
use super::{Editor, JobKind, Prompt, presets};
use crate::exchange::gltf::{self, Profile};
use crate::exchange::plots::{self, Plotted};
use crate::exchange::{ExportError, pack};
use crate::parts::Tick;
use crate::project::SourcePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Physics(Profile),
    Bake,
    Pack,
    PlotTable,
    PlotImage,
    Events,
    RigPreset,
}

impl Export {
    pub const ALL: [Self; 7] = [
        Self::Physics(Profile::Khr),
        Self::Physics(Profile::Godot),
        Self::Bake,
        Self::Pack,
        Self::PlotTable,
        Self::PlotImage,
        Self::Events,
    ];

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
            Self::Bake => (
                "Baked motion",
                "The loop range, or the run up to the playhead, as a glTF animation that any engine plays",
            ),
            Self::Pack => ("Packed project", "A new folder with the project and every file that it needs"),
            Self::RigPreset => {
                ("Rig preset", "The selected model's setup, to be applied by role to any other")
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
            Self::Physics(_) | Self::Bake => &["glb", "gltf"],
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
        let last = if export == Export::Bake { self.open.transport.playhead } else { self.last_tick() };
        self.open.transport.looping.map_or(0..=last, |(from, to)| from..=to)
    }

    /// What an export will hold, in a sentence.
    pub(crate) fn scope_of(&self, export: Export) -> String {
        let ((from, to), endings) =
            (self.exported_ticks(export).into_inner(), export.extensions().join(" or ."));
        match export {
            Export::Pack => format!("{}.", export.text().1),
            Export::Physics(_) | Export::RigPreset => format!("{}, as .{endings}.", export.text().1),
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
        let is_of_run = !matches!(export, Export::Physics(_) | Export::Pack | Export::RigPreset);
        if self.open.jobs.is_running(JobKind::Export) {
            Some("Wait for the last export, or cancel it")
        } else if self.scene().project.sources.iter().any(|source| self.scene().model(source.id).is_none()) {
            Some("A glTF file is missing or still being read; see the problems")
        } else if export == Export::RigPreset {
            self.why_not_rig(RigAction::ApplyPreset)
        } else if matches!(export, Export::PlotTable | Export::PlotImage) && self.watched().is_empty() {
            Some("Select or pin something to plot first")
        } else {
            (is_of_run && *self.exported_ticks(export).end() == 0)
                .then_some("Play first, or move the playhead to where it should end")
        }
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
        let label = format!("Exporting {}", SourcePath::file(&path).file_name());
        self.open.jobs.start(JobKind::Export, label, move |progress| {
            let counting = || progress.counting(*ticks.end() as usize);
            let written = match export {
                Export::Physics(profile) => gltf::export(&scene, profile, &path),
                Export::RigPreset => model
                    .ok_or_else(|| ExportError::Refused("Select a skinned model first".to_owned()))
                    .and_then(|model| presets::export(&scene, model, &path)),
                Export::Pack => pack(&scene, &title, &path),
                Export::Bake => gltf::bake(&scene, ticks.clone(), &path, &mut counting()),
                Export::Events => plots::write_events(&scene, ticks.clone(), &path, &mut counting()),
                Export::PlotTable | Export::PlotImage => {
                    plots::write_plots(&scene, &plotted, ticks.clone(), &path, &mut counting())
                }
            };
            move |editor: &mut Editor| match written {
                // A question that is open must not be swept away.
                Ok(report) if editor.open.prompt.is_some() || report.notes.iter().next().is_none() => {
                    editor.tell(format!(
                        "Exported {}: {}",
                        SourcePath::file(&path).file_name(),
                        report.summary
                    ));
                }
                Ok(report) => editor.open.prompt = Some(Prompt::Exported(report)),
                Err(error) if editor.open.prompt.is_some() => {
                    editor.complain(format!("Cannot export: {error}"))
                }
                Err(error) => {
                    editor.open.prompt =
                        Some(Prompt::Failure { title: "Cannot export", text: error.to_string() })
                }
            }
        });
    }
}
