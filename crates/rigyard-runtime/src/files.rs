//! Finding and reading files on disk, as any system would find them.

use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The most that a model, a buffer or an image may have.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 31;

/// The whole of a regular file, or why it cannot be had.
pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let metadata = std::fs::metadata(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    })?;
    // Reading a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(format!("it has more than the {MAX_FILE_BYTES} bytes in one file that Rigyard takes"));
    }
    std::fs::read(path).map_err(|error| error.to_string())
}

/// The path itself, unless only one in another letter case is there.
pub fn find_file(path: &Path) -> PathBuf {
    let found = (!path.exists()).then(|| find_ignoring_case(Path::new(""), path)).flatten();
    found.unwrap_or_else(|| path.to_owned())
}

/// Windows ignores letter case in names, and macOS also whether an accent is a character of its own.
fn folded(name: &std::ffi::OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfd().collect()
}

pub(crate) fn find_ignoring_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    let start = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    name.components().try_fold(start.to_owned(), |folder, component| {
        let exact = folder.join(component);
        // Alone, a Windows drive does not name a folder.
        if exact.exists() || matches!(component, Component::Prefix(_)) {
            return Some(exact);
        }
        let Component::Normal(wanted) = component else { return None };
        let wanted = folded(wanted);
        let entries = std::fs::read_dir(&folder).ok()?.flatten();
        entries.filter(|entry| folded(&entry.file_name()) == wanted).map(|entry| entry.path()).min()
    })
}
