//! Frees large things away from the window's thread.

use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

/// A thread of its own, since a long job can keep the shared ones busy.
static BIN: LazyLock<Sender<Box<dyn Send>>> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    _ = std::thread::Builder::new().name("discard".to_owned()).spawn(|| receiver.into_iter().for_each(drop));
    sender
});

/// Without the thread, it is freed here.
pub fn discard(value: impl Send + 'static) {
    _ = BIN.send(Box::new(value));
}
