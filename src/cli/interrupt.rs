//! Removes half-written files when a command is interrupted.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::project::unfinished;

/// A handler may only set a flag, and Windows has nothing to wait on.
const POLL: Duration = Duration::from_millis(10);

/// From now on, Ctrl+C and a request to terminate clean up before they end the program as they would have.
pub(super) fn clean_up_on_signal() {
    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        // Without the handler, the signal still ends the command.
        _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
    }
    std::thread::spawn(move || {
        while caught.load(Ordering::SeqCst) == 0 {
            std::thread::sleep(POLL);
        }
        let signal = caught.load(Ordering::SeqCst) as i32;
        unfinished::remove_all_and(|| {
            _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(128 + signal);
        });
    });
}
