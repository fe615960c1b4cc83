//! Runs a command, or opens the editor.

use std::process::ExitCode;

use clap::Parser;
use rigyard::cli::{self, Arguments, EditorArguments};

fn main() -> ExitCode {
    let Arguments { command, editor } = Arguments::parse();
    command.map_or_else(|| open_editor(editor), cli::Command::execute)
}

#[cfg(feature = "gui")]
fn open_editor(EditorArguments { file, tick, screenshot, select }: EditorArguments) -> ExitCode {
    use rigyard::ui::{self, Launch, LaunchError};
    match ui::run(Launch { file, tick, screenshot, select }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error @ LaunchError::NoWindow(_)) => cli::fail(&format!("{error}; {}", cli::WINDOWLESS_COMMANDS)),
        Err(error) => cli::fail(&error.to_string()),
    }
}

#[cfg(not(feature = "gui"))]
fn open_editor(_: EditorArguments) -> ExitCode {
    cli::fail(&format!(
        "this build has no window, as it lacks the `gui` feature; {}",
        cli::WINDOWLESS_COMMANDS
    ))
}
