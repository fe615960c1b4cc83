//! A progress bar on standard error, if that is a terminal.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::files::printable;
use crate::analysis::Progress;

const INTERVAL: Duration = Duration::from_millis(100);

pub(crate) fn with_progress_bar<T>(label: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(100).with_style(style).with_message(printable(label).to_string());
    let (progress, (working, ended)) = (&Progress::default(), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction().unwrap_or(0.0) * 100.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work(progress)
    })
}
