//! Runs a command, or opens the editor.

// So that a double click opens no console.
#![cfg_attr(feature = "gui", windows_subsystem = "windows")]

use std::process::ExitCode;

use clap::Parser;
use rigyard::cli::{self, Arguments, EditorArguments};

/// A frame makes thousands of small allocations, which were an eighth of its time with glibc's.
#[cfg(feature = "gui")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(windows)]
    print_to_the_callers_console();
    #[cfg(feature = "gui")]
    if let Some(status) = rigyard::ui::serve_file_dialog() {
        return status;
    }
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

/// A program of the windows subsystem has no console of its own. Output that is redirected stays so.
#[cfg(windows)]
fn print_to_the_callers_console() {
    const ATTACH_PARENT_PROCESS: u32 = u32::MAX;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn AttachConsole(process: u32) -> i32;
    }
    // It fails after a double click, when there is nowhere to print.
    AttachConsole(ATTACH_PARENT_PROCESS);
}
