//! The command line.

mod audit;
mod check;
mod export;
mod info;
mod new;
mod progress;
mod run;
mod sweep;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand};

use crate::parts::Tick;
use crate::project::{ProjectError, write_atomically};
use crate::sim::{self, OpenError, Scene};
use progress::with_progress_bar;

/// The exit status for bad input or usage.
pub const BAD_INPUT: u8 = 2;

/// What to say where there can be no window.
pub const WINDOWLESS_COMMANDS: &str =
    "`rigyard info`, `rigyard run` and the other commands need none; see `rigyard --help`";

/// An editor for the physics of game levels and rigs.
///
/// With no command, opens the editor. FILE is a .ron project, or a .gltf or .glb level.
#[derive(Parser)]
#[command(name = "rigyard", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub editor: EditorArguments,
}

#[derive(Args)]
pub struct EditorArguments {
    /// The project or level to open; the playground example if left out
    pub file: Option<PathBuf>,
    /// Start at this tick
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub tick: Tick,
    /// Save the window as a PNG once it has drawn that tick, and quit
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
    /// Start with the object of this name selected; may be repeated
    #[arg(long, value_name = "NAME")]
    pub select: Vec<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what is in a project or level, and its problems
    Info(info::Info),
    /// Explore a level for leaks, traps, snags and cracks; exit with 1 if it has any
    Audit(audit::Audit),
    /// Make a project from a glTF file
    New(new::New),
    /// Simulate without a window
    Run(run::Run),
    /// Run the checks that are saved in each project; exit with 1 if any fails
    Check(check::Check),
    /// Run variants of one or two values, and write a measure of each as CSV
    Sweep(sweep::Sweep),
    /// Write glTF with physics or baked motion, a packed project, plots or events
    Export(export::Export),
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Usage(String),
    /// The command did its work and has said what it found.
    #[error("a fault was found")]
    Found,
}

impl Command {
    pub fn execute(self) -> ExitCode {
        let mut out = io::BufWriter::new(io::stdout().lock());
        let result = match self {
            Self::Info(info) => info.execute(&mut out),
            Self::Audit(audit) => audit.execute(&mut out),
            Self::New(new) => new.execute(&mut out),
            Self::Run(run) => run.execute(&mut out),
            Self::Check(check) => check.execute(&mut out),
            Self::Sweep(sweep) => sweep.execute(&mut out),
            Self::Export(export) => export.execute(&mut out),
        };
        match result.and_then(|()| Ok(out.flush()?)) {
            // The reader, such as `head`, has seen all that it wants.
            Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
            Err(Failure::Found) => ExitCode::FAILURE,
            Err(failure) => fail(&failure.to_string()),
            Ok(()) => ExitCode::SUCCESS,
        }
    }
}

/// Reports bad input or usage.
pub fn fail(message: &str) -> ExitCode {
    eprintln!("error: {}", printable(message));
    ExitCode::from(BAD_INPUT)
}

/// Names come from files, and must not be able to send commands to a terminal.
fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

fn open(path: &Path) -> Result<Scene, Failure> {
    let (project, models, _) = sim::open(path)?;
    Ok(Scene::new(Arc::new(project), models))
}

/// Where a table may be written.
struct CsvFile<'a>(&'a Path);

impl<'a> CsvFile<'a> {
    /// Refuses a path that could be a project's or a model's.
    fn new(path: &'a Path, flag: &str) -> Result<Self, Failure> {
        if sim::is_model_path(path) || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            let name = path.display();
            return Err(Failure::Usage(format!(
                "{name} is named like a project or a model; give {flag} a .csv file"
            )));
        }
        Ok(Self(path))
    }

    fn write(self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let path = self.0;
        // A pipe or a device, such as /dev/stdout, cannot be replaced, only written to.
        let written = match std::fs::metadata(path) {
            Ok(target) if !target.is_file() => {
                std::fs::File::create(path).and_then(|mut file| write(&mut file))
            }
            _ => write_atomically(path, write),
        };
        Ok(written.map_err(|cause| ProjectError::Write { path: path.to_owned(), cause })?)
    }
}

fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}
