use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::failure::Failure;
use super::files::{open, printable, write_json};
use super::progress::with_progress_bar;
use crate::editor::Edit;
use crate::exchange::gltf::{self, Profile};
use crate::exchange::plots::{self, Plotted};
use crate::exchange::{ExportError, ExportReport, pack};
use crate::parts::{ObjectId, Tick};
use crate::project::{
    ClipSettings, ClipTravel, ExportContent, LevelSettings, Project, ProjectFile, SavedExport, SourcePath,
    TickRange, has_comments,
};
use crate::sim::Scene;
use crate::sim::series::measured_objects;
use crate::sim::signals::SIGNALS;

const USUAL_TICKS: Tick = 600;

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    /// KHR_physics_rigid_bodies and KHR_implicit_shapes
    Khr,
    /// The OMI extensions, laid out as Godot 4.3 and later import them
    Godot,
    /// UCX_, UBX_, USP_ and UCP_ meshes, for Unreal
    Unreal,
}

#[derive(Args)]
#[command(group(ArgGroup::new("kind").args(["bake", "pack", "plot", "events", "all"])))]
#[command(group(ArgGroup::new("run").args(["plot", "events"])))]
#[command(group(ArgGroup::new("of_objects").args(["plot", "bake"])))]
pub struct ExportArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// A .glb or .gltf file; a folder with --pack; a .csv, .png or .svg file with --plot
    #[arg(short, long, value_name = "OUT", required_unless_present = "all")]
    output: Option<PathBuf>,
    /// Who is to read the physics [default: khr]
    #[arg(long, conflicts_with_all = ["pack", "run", "all"])]
    profile: Option<ProfileName>,
    /// Leave out all that is only drawn
    #[arg(long, conflicts_with = "kind")]
    collision_only: bool,
    /// Write this many ticks of the run as an animation, in place of the physics
    #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(Tick).range(1..))]
    bake: Option<Tick>,
    /// Start the bake at this tick [default: 0]
    #[arg(long, value_name = "TICK", requires = "bake")]
    from: Option<Tick>,
    /// Keep these settings in the project, for --all
    #[arg(long, conflicts_with_all = ["pack", "run", "all"])]
    save: bool,
    /// Make every export that the project keeps
    #[arg(long, conflicts_with = "output")]
    all: bool,
    /// Write the project and all that it needs into a new folder
    #[arg(long)]
    pack: bool,
    /// Write this plot of the run, such as speed or height; may be repeated
    #[arg(long, value_name = "NAME")]
    plot: Vec<String>,
    /// Bake only this character, as a clip for a game; or plot only this object, and then it may be repeated
    #[arg(long, value_name = "NAME", requires = "of_objects")]
    object: Vec<String>,
    /// Write the run's events as CSV
    #[arg(long)]
    events: bool,
    /// How many ticks to simulate for --plot or --events [default: 600]
    #[arg(long, value_name = "N", requires = "run")]
    ticks: Option<Tick>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    clip: ClipArguments,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "A clip for a game, with --bake")]
struct ClipArguments {
    /// What the clip is called [default: Baked]
    #[arg(long, value_name = "CLIP")]
    name: Option<String>,
    /// Put the travel on the root bone [default]
    #[arg(long)]
    root_motion: bool,
    /// Take the travel out
    #[arg(long, conflicts_with = "root_motion")]
    in_place: bool,
    /// Cut one seamless cycle of the gait out of the ticks
    #[arg(long = "loop")]
    looped: bool,
    /// Frames a second [default: the tick rate]
    #[arg(long, value_name = "N")]
    fps: Option<u32>,
    /// How far thinning the keys may move a bone, in metres [default: 0.0005]
    #[arg(long, value_name = "M")]
    tolerance: Option<f32>,
    /// Also write the model's own clips
    #[arg(long)]
    keep_clips: bool,
    /// The most bones to add for each cloth; 0 leaves it as it was modelled [default: 16]
    #[arg(long, value_name = "N")]
    cloth_bones: Option<u32>,
}

impl ExportArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        if self.bake.is_none() && self.clip != ClipArguments::default() {
            return Err(Failure::Usage("the options of a clip need --bake TICKS".to_owned()));
        }
        let scene = open(&self.file)?;
        let Some(path) = &self.output else { return self.write_all(&scene, out) };
        let export = self.content(&scene)?.map(|content| SavedExport { path: path.clone(), content });
        let kept =
            export.as_ref().filter(|_| self.save).map(|export| self.keeping(&scene, export)).transpose()?;
        let report = match &export {
            Some(export) => write_gltf(&scene, export),
            None => self.write_other(&scene, path),
        };
        let report = report.map_err(|error| Failure::Usage(error.to_string()))?;
        kept.map(|project| ProjectFile::save(&project, &self.file)).transpose()?;
        if self.json { write_json(out, &json_of(&report)) } else { print(&report, out) }
    }

    /// One that fails does not stop the rest.
    fn write_all(&self, scene: &Scene, out: &mut impl Write) -> Result<(), Failure> {
        if scene.project.exports.is_empty() {
            return Err(Failure::Usage(format!(
                "{} keeps no exports; make one with --save",
                self.file.display()
            )));
        }
        let (mut reports, mut errors) = (Vec::new(), Vec::new());
        for export in &scene.project.exports {
            match write_gltf(scene, export) {
                Ok(report) if self.json => reports.push(json_of(&report)),
                Ok(report) => print(&report, out)?,
                Err(error) => errors.push(format!("{}: {error}", export.file_name())),
            }
        }
        if self.json {
            write_json(out, &json!({"exports": reports, "errors": errors}))?;
        }
        if errors.is_empty() { Ok(()) } else { Err(Failure::Usage(errors.join("; "))) }
    }

    /// The project with an export added.
    fn keeping(&self, scene: &Scene, export: &SavedExport) -> Result<Project, Failure> {
        let refuse =
            |why: &str| Failure::Usage(format!("--save cannot change {}: {why}", self.file.display()));
        if crate::sim::is_model_path(&self.file) {
            return Err(refuse("it is a model; make a project of it with `rigyard new`"));
        }
        if has_comments(&ProjectFile::open(&self.file)?.text) {
            return Err(refuse("its comments would be lost; add the export to its `exports` by hand"));
        }
        let edit = Edit::SetExports(export.clone().added_to(&scene.project.exports));
        Ok(edit.apply(scene).map_err(|error| refuse(&error.to_string()))?.project)
    }

    /// `None` for what is no glTF file.
    fn content(&self, scene: &Scene) -> Result<Option<ExportContent>, Failure> {
        if self.pack || self.events || !self.plot.is_empty() {
            return Ok(None);
        }
        let Some(count) = self.bake else {
            let profile = match self.profile {
                None | Some(ProfileName::Khr) => Profile::Khr,
                Some(ProfileName::Godot) => Profile::Godot,
                Some(ProfileName::Unreal) => Profile::Unreal,
            };
            return Ok(Some(ExportContent::Level(LevelSettings {
                profile,
                collision_only: self.collision_only,
            })));
        };
        let (from, clip) = (self.from.unwrap_or(0), &self.clip);
        let ticks = TickRange { from, to: from.saturating_add(count) };
        if self.object.is_empty() && *clip == ClipArguments::default() {
            return Ok(Some(ExportContent::Bake(ticks)));
        }
        let usual = ClipSettings::new(self.character(scene).map_err(Failure::Usage)?, ticks);
        Ok(Some(ExportContent::Clip(ClipSettings {
            name: clip.name.clone().unwrap_or(usual.name),
            fps: clip.fps,
            travel: if clip.in_place { ClipTravel::InPlace } else { ClipTravel::RootMotion },
            looped: clip.looped,
            tolerance: clip.tolerance.unwrap_or(usual.tolerance),
            keep_clips: clip.keep_clips,
            cloth_bones: clip.cloth_bones.unwrap_or(usual.cloth_bones),
            ..usual
        })))
    }

    /// The one that is named, or else the only one.
    fn character(&self, scene: &Scene) -> Result<ObjectId, String> {
        let all = gltf::characters(scene);
        let listed = match &all[..] {
            [] => "the project has none".to_owned(),
            _ => format!(
                "there is {}",
                Vec::from_iter(all.iter().map(|&id| format!("{:?}", scene.name(id)))).join(", ")
            ),
        };
        let name = match (&self.object[..], &all[..]) {
            ([], &[only]) => return Ok(only),
            ([name], _) => name,
            _ => {
                return Err(format!(
                    "a clip is of one character with bones; name it with --object: {listed}"
                ));
            }
        };
        let named = scene.nodes.iter().filter(|node| node.object.name == *name);
        let mut found: Vec<_> = named.filter_map(|node| gltf::character_of(scene, node.object.id)).collect();
        found.dedup();
        match found[..] {
            [character] => Ok(character),
            [] => Err(format!("no character with bones is named {name:?}; {listed}")),
            _ => Err(format!("{} characters are named {name:?}; rename all but one", found.len())),
        }
    }

    fn write_other(&self, scene: &Scene, path: &Path) -> Result<ExportReport, ExportError> {
        if self.pack {
            return pack(scene, &SourcePath::file(&self.file).stem(), path);
        }
        let last = self.ticks.unwrap_or(USUAL_TICKS);
        with_progress_bar("Simulating", |progress| {
            let goes_on = &mut progress.counting(last as usize);
            match self.events {
                true => plots::write_events(scene, 0..=last, path, goes_on),
                false => plots::write_plots(scene, &self.plotted(scene)?, 0..=last, path, goes_on),
            }
        })
    }

    fn plotted(&self, scene: &Scene) -> Result<Plotted, ExportError> {
        let plot = |name: &String| {
            plots::plot_named(name).ok_or_else(|| {
                let titles: std::collections::BTreeSet<_> =
                    SIGNALS.iter().map(|it| it.plot.to_lowercase()).collect();
                ExportError::Refused(format!(
                    "there is no plot {name:?}; there are {}",
                    Vec::from_iter(titles).join(", ")
                ))
            })
        };
        let mut objects = measured_objects(&scene.def);
        if let Some(name) = self.object.iter().find(|name| objects.iter().all(|&id| scene.name(id) != *name))
        {
            return Err(ExportError::Refused(format!("no body, limb or probe is named {name:?}")));
        }
        objects.retain(|&id| self.object.is_empty() || self.object.iter().any(|name| scene.name(id) == name));
        Ok(Plotted { objects, plots: self.plot.iter().map(plot).collect::<Result<_, _>>()? })
    }
}

fn write_gltf(scene: &Scene, export: &SavedExport) -> Result<ExportReport, ExportError> {
    with_progress_bar("Exporting", |progress| {
        gltf::write(scene, export, &mut progress.counting(gltf::ticks_of(export)))
    })
}

fn json_of(ExportReport { files, summary, notes, clip }: &ExportReport) -> Value {
    let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    let mut report = json!({"files": files, "summary": summary, "notes": notes.iter().collect::<Vec<_>>()});
    clip.as_ref().inspect(|clip| report["clip"] = json!(clip));
    report
}

fn print(report: &ExportReport, out: &mut impl Write) -> Result<(), Failure> {
    report.notes.iter().for_each(|note| eprintln!("warning: {}", printable(&note.to_string())));
    let mut files = report.files.iter().map(|file| printable(&file.display().to_string()));
    writeln!(out, "{}: {}", files.next().unwrap_or_default(), printable(&report.summary))?;
    Ok(files.try_for_each(|file| writeln!(out, "{file}"))?)
}
