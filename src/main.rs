//! Runs a command, or opens the editor.

use std::process::ExitCode;

use clap::Parser;
use rigyard::cli::{self, Arguments, EditorArguments};

fn main() -> ExitCode {
    let Arguments { command, editor } = Arguments::parse();
    command.map_or_else(|| open_editor(editor), cli::Command::execute)
}

fn open_editor(_: EditorArguments) -> ExitCode {
    cli::fail(&format!(
        "this build has no window, as it lacks the `gui` feature; {}",
        cli::WINDOWLESS_COMMANDS
    ))
}
