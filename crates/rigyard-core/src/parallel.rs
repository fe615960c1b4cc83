//! Work that is spread over rayon's threads with the feature `parallel`, and done in place without it.

/// The results keep the order of the items, so they do not depend on the number of threads.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    #[cfg(feature = "parallel")]
    if items.len() > 1 {
        use rayon::prelude::*;
        return items.into_par_iter().map(work).collect();
    }
    items.into_iter().map(work).collect()
}

/// How many threads share the work of [`map`].
fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// How many shares to cut `count` items into, if a share is worth a thread only from `least` items on.
pub(crate) fn shares(count: usize, least: usize) -> usize {
    // Asking for the threads starts them, which a small world should not.
    if count < least * 2 || threads() == 1 { 1 } else { (count / least).min(threads() * 2) }
}
