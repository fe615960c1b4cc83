//! A progress bar on standard error, if that is a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::files::printable;
use crate::analysis::Progress;

const WIDTH: usize = 30;
const INTERVAL: Duration = Duration::from_millis(100);

pub(crate) fn with_progress_bar<T>(label: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(progress);
    }
    let (label, (working, ended)) = (printable(label), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let done = progress.fraction().unwrap_or(0.0);
                eprint!(
                    "\r[{:WIDTH$}] {:3.0}% {label}",
                    "#".repeat((done * WIDTH as f32) as usize),
                    done * 100.0
                );
            }
            eprint!("\r{}\r", " ".repeat(WIDTH + 8 + label.chars().count()));
        });
        let _working = working;
        work(progress)
    })
}
