//! Frees large things away from the window's thread.

use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

/// A thread of its own, since a long job can keep the shared ones busy.
static BIN: LazyLock<Sender<Box<dyn Send>>> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    _ = std::thread::Builder::new().name("discard".to_owned()).spawn(|| receiver.into_iter().for_each(drop));
    sender
});

/// Frees `value` on another thread, or here if there is none or the feature `parallel` is off.
pub fn discard(value: impl Send + 'static) {
    if cfg!(feature = "parallel") {
        _ = BIN.send(Box::new(value));
    }
}
