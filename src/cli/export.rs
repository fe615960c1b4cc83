use std::io::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde_json::json;

use super::failure::Failure;
use super::files::{open, printable, write_json};
use super::progress::with_progress_bar;
use crate::exchange::gltf::{self, Profile};
use crate::exchange::plots::{self, Plotted};
use crate::exchange::{ExportError, ExportReport, pack};
use crate::parts::Tick;
use crate::project::SourcePath;
use crate::sim::Scene;
use crate::sim::series::measured_objects;
use crate::sim::signals::SIGNALS;

const USUAL_TICKS: Tick = 600;

#[derive(Args)]
#[command(group(ArgGroup::new("kind").args(["bake", "pack", "plot", "events"])))]
#[command(group(ArgGroup::new("run").args(["plot", "events"])))]
pub struct ExportArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// A .glb or .gltf file; a folder with --pack; a .csv, .png or .svg file with --plot
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Who is to read the physics [default: khr]
    #[arg(long, conflicts_with_all = ["pack", "run"])]
    profile: Option<Profile>,
    /// Write this many ticks of the run as an animation, in place of the physics
    #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(Tick).range(1..))]
    bake: Option<Tick>,
    /// Write the project and all that it needs into a new folder
    #[arg(long)]
    pack: bool,
    /// Write this plot of the run, such as speed or height; may be repeated
    #[arg(long, value_name = "NAME")]
    plot: Vec<String>,
    /// Plot only the object of this name; may be repeated
    #[arg(long, value_name = "NAME", requires = "plot")]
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
}

impl ExportArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scene = open(&self.file)?;
        let ExportReport { files, summary, notes } =
            self.write(&scene).map_err(|error| Failure::Usage(error.to_string()))?;
        let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        if self.json {
            return write_json(
                out,
                &json!({"files": files, "summary": summary, "notes": notes.iter().collect::<Vec<_>>()}),
            );
        }
        notes.iter().for_each(|note| eprintln!("warning: {}", printable(&note.to_string())));
        writeln!(out, "{}: {summary}", printable(&files[0]))?;
        Ok(files[1..].iter().try_for_each(|file| writeln!(out, "{}", printable(file)))?)
    }

    fn write(&self, scene: &Scene) -> Result<ExportReport, ExportError> {
        let path = &self.output;
        if self.pack {
            return pack(scene, &SourcePath::file(&self.file).stem(), path);
        }
        if self.bake.is_none() && self.plot.is_empty() && !self.events {
            return gltf::export(scene, self.profile.unwrap_or_default(), path);
        }
        let last = self.bake.or(self.ticks).unwrap_or(USUAL_TICKS);
        with_progress_bar("Simulating", |progress| {
            let goes_on = &mut progress.counting(last as usize);
            match (self.bake, self.events) {
                (Some(_), _) => gltf::bake(scene, 0..=last, path, goes_on),
                (_, true) => plots::write_events(scene, 0..=last, path, goes_on),
                _ => plots::write_plots(scene, &self.plotted(scene)?, 0..=last, path, goes_on),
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
