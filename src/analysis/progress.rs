//! How far long work has got, and the wish that it stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Shared between the work and whoever waits for it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// Adds to the steps that are still to come.
    pub(crate) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    /// For work that knows nothing of this type: each call counts a step, and says whether to go on.
    pub(crate) fn counting(&self, steps: usize) -> impl FnMut() -> bool {
        self.expect(steps);
        || {
            self.advance();
            !self.is_cancelled()
        }
    }

    /// `None` while the amount of work is unknown.
    pub fn fraction(&self) -> Option<f32> {
        let total = self.total.load(Relaxed);
        (total > 0).then(|| (self.done.load(Relaxed) as f32 / total as f32).min(1.0))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
