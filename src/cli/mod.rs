//! The command line.

mod audit;
mod check;
mod export;
mod failure;
mod files;
mod fit;
mod info;
mod interrupt;
mod new;
mod progress;
mod rig;
mod run;
mod sweep;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::parts::Tick;
use failure::Failure;
use files::printable;

/// The exit status for bad input or usage.
const BAD_INPUT: u8 = 2;

/// What to say where there can be no window.
pub const WINDOWLESS_COMMANDS: &str =
    "`rigyard info`, `rigyard run` and the other commands need none; see `rigyard --help`";

/// An editor for the physics of game levels and rigs.
///
/// With no command, opens the editor. FILE is a .ron project, or a .gltf, .glb or .vrm model.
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
    Info(info::InfoArguments),
    /// Explore a level for leaks, traps, snags and cracks; exit with 1 if it has any
    Audit(audit::AuditArguments),
    /// Make a project from a glTF file
    New(new::NewArguments),
    /// Give a whole level lean collision, under the project's rules
    Fit(fit::FitArguments),
    /// Rig a skinned model by its bones' roles
    Rig(rig::RigArguments),
    /// Simulate without a window
    Run(run::RunArguments),
    /// Run the checks that are saved in each project; exit with 1 if any fails
    Check(check::CheckArguments),
    /// Run variants of one or two values, and write a measure of each as CSV
    Sweep(sweep::SweepArguments),
    /// Write glTF with physics, baked motion or a character's clip, a packed project, plots or events
    Export(export::ExportArguments),
}

impl Command {
    pub fn execute(self) -> ExitCode {
        interrupt::clean_up_on_signal();
        let mut out = io::BufWriter::new(io::stdout().lock());
        let result = match self {
            Self::Info(info) => info.execute(&mut out),
            Self::Audit(audit) => audit.execute(&mut out),
            Self::New(new) => new.execute(&mut out),
            Self::Fit(fit) => fit.execute(&mut out),
            Self::Rig(rig) => rig.execute(&mut out),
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
