//! The system's file dialog.
//!
//! On Windows and macOS it belongs to our window: it blocks that, and goes when the editor does. Elsewhere it is
//! another program's window, which rfd cannot close. So there a second Rigyard process asks for it, and ends with
//! all that it started when its standard input closes, as that does even if the editor is killed.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, ExitCode, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::Context;
use rfd::AsyncFileDialog;

/// The first argument of that second process.
const FLAG: &str = "--file-dialog";
/// Whether the dialog is in a process of its own, and so can be closed.
pub(super) const IS_APART: bool = cfg!(all(unix, not(target_os = "macos")));
/// A dialog that gives nothing sooner than this was never shown: no person cancels so fast.
const SHOWN_FOR: Duration = Duration::from_millis(700);
/// The exit status of a process that had no dialog to show.
const UNAVAILABLE: u8 = 3;

pub(super) struct Request {
    pub title: String,
    pub folder: PathBuf,
    /// What to call a file that is to be written. Empty for one that is to be read.
    pub name: String,
    pub kind: String,
    pub extensions: Vec<String>,
}

pub(super) enum Outcome {
    Chosen(PathBuf),
    Cancelled,
    Unavailable,
}

/// Dropping it closes a dialog that is apart.
pub(super) struct SystemDialog {
    outcome: Receiver<Outcome>,
    _lifeline: Option<ChildStdin>,
}

impl Request {
    fn ask(self, dialog: AsyncFileDialog) -> impl FnOnce() -> Outcome + Send {
        let (mut dialog, opened) = (dialog.set_title(self.title).set_directory(&self.folder), Instant::now());
        if !self.extensions.is_empty() {
            dialog = dialog.add_filter(self.kind, &self.extensions);
        }
        // Some systems want the dialog made on this thread. It is waited for on another.
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match (self.name.is_empty(), IS_APART)
        {
            (false, _) => Box::pin(dialog.set_file_name(self.name).save_file()),
            // Without a name, zenity starts among the recent files.
            (true, true) => {
                Box::pin(dialog.set_file_name(self.folder.join("").to_string_lossy()).pick_file())
            }
            (true, false) => Box::pin(dialog.pick_file()),
        };
        move || match pollster::block_on(chosen) {
            Some(file) => Outcome::Chosen(file.path().to_owned()),
            None if opened.elapsed() < SHOWN_FOR => Outcome::Unavailable,
            None => Outcome::Cancelled,
        }
    }

    fn into_arguments(self) -> impl Iterator<Item = OsString> {
        let texts = [self.title, self.name, self.kind].into_iter().chain(self.extensions);
        [FLAG.into(), self.folder.into()].into_iter().chain(texts.map(Into::into))
    }

    fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        arguments.next().filter(|first| first == FLAG)?;
        let folder = arguments.next()?.into();
        let mut texts = arguments.map(|text| text.to_string_lossy().into_owned());
        Some(Self {
            folder,
            title: texts.next()?,
            name: texts.next()?,
            kind: texts.next()?,
            extensions: texts.collect(),
        })
    }
}

impl SystemDialog {
    /// `owned` has the editor's window as its parent.
    pub(super) fn open(ctx: &Context, request: Request, owned: AsyncFileDialog) -> Option<Self> {
        let (lifeline, wait): (_, Box<dyn FnOnce() -> Outcome + Send>) = if IS_APART {
            let mut command = Command::new(std::env::current_exe().ok()?);
            command.args(request.into_arguments()).stdin(Stdio::piped()).stdout(Stdio::piped());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            let mut child = command.spawn().ok()?;
            let lifeline = child.stdin.take();
            let wait = move || match child.wait_with_output() {
                Ok(output) if !output.stdout.is_empty() => {
                    Outcome::Chosen(String::from_utf8_lossy(&output.stdout).as_ref().into())
                }
                Ok(output) if output.status.success() => Outcome::Cancelled,
                _ => Outcome::Unavailable,
            };
            (lifeline, Box::new(wait))
        } else {
            (None, Box::new(request.ask(owned)))
        };
        let ((sender, outcome), ctx) = (channel(), ctx.clone());
        std::thread::spawn(move || {
            _ = sender.send(wait());
            ctx.request_repaint();
        });
        Some(Self { outcome, _lifeline: lifeline })
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.outcome.try_recv().ok()
    }
}

/// If the editor started this process for a file dialog, shows it and prints the path that is chosen.
pub fn serve_file_dialog() -> Option<ExitCode> {
    let request = Request::from_arguments(std::env::args_os().skip(1)).filter(|_| IS_APART)?;
    std::thread::spawn(|| {
        _ = std::io::stdin().read_to_end(&mut Vec::new());
        // SAFETY: it takes no pointers. The group of this id is the one that was made for this process, or none.
        #[cfg(unix)]
        unsafe {
            libc::killpg(std::process::id() as libc::pid_t, libc::SIGTERM);
        }
        std::process::exit(0);
    });
    Some(match request.ask(AsyncFileDialog::new())() {
        Outcome::Chosen(path) => {
            _ = std::io::stdout().write_all(path.to_string_lossy().as_bytes());
            ExitCode::SUCCESS
        }
        Outcome::Cancelled => ExitCode::SUCCESS,
        Outcome::Unavailable => ExitCode::from(UNAVAILABLE),
    })
}
