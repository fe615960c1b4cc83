//! For figures that are of one core.

/// Keeps all that `work` would spread over threads on its own.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts").install(work)
}
