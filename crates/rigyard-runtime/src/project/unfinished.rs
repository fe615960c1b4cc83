//! The temporary files and folders that are being written, so that an interrupted program can remove them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a path on the list.
pub struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
    }
}

/// Makes a temporary file or folder, and lists it in the same step.
pub fn listed<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(T, Listed)> {
    let mut paths = paths();
    let made = make()?;
    let path = made.as_ref().to_owned();
    paths.push(path.clone());
    Ok((made, Listed(path)))
}

/// Removes them all, and lets no other be made until `exit` returns.
pub fn remove_all_and(exit: impl FnOnce()) {
    let paths = paths();
    for path in paths.iter() {
        // Another thread may still be adding files to a folder.
        let remove = || std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
        (0..8).find(|_| remove().is_ok() || !path.exists());
    }
    exit();
}
