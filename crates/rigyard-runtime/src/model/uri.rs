//! The files and data that a glTF file refers to.

use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use unicode_normalization::UnicodeNormalization;

use super::limits;

pub const LFS_MAGIC: &[u8] = b"version https://git-lfs";
pub const LFS_POINTER: &str = "a Git LFS pointer (run `git lfs pull`)";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');

/// A relative path as a URI.
pub fn escaped(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let metadata = std::fs::metadata(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    })?;
    // Reading a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    limits::FILE_BYTES.check(metadata.len()).map_err(|error| error.to_string())?;
    std::fs::read(path).map_err(|error| error.to_string())
}

pub fn read(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its data is not base64")?;
        return STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(|error| error.to_string());
    }
    let bytes = read_file(&locate(uri, folder)?)?;
    if bytes.starts_with(LFS_MAGIC) { Err(format!("it is {LFS_POINTER}")) } else { Ok(bytes) }
}

/// The file that a URI names, or where it should be if it is not there.
pub fn locate(uri: &str, folder: Option<&Path>) -> Result<PathBuf, String> {
    if uri.starts_with("data:") {
        return Err("it is not a file".to_owned());
    }
    let slashed = uri.replace('\\', "/");
    if slashed.contains("://") || slashed.starts_with("//") {
        return Err("it is a network address, and Rigyard opens only local files".to_owned());
    }
    let folder = folder.ok_or("there is no folder to look in")?;
    // Exporters differ on whether they escape names, so try both readings.
    let unescaped = percent_encoding::percent_decode_str(&slashed).decode_utf8().unwrap_or_default();
    let names =
        [&*unescaped, &slashed].into_iter().filter(|name| !name.is_empty() && !name.starts_with("//"));
    let found = names.clone().find_map(|name| find_ignoring_case(folder, Path::new(name)));
    found.or_else(|| Some(folder.join(names.clone().next()?))).ok_or_else(|| "no such file".to_owned())
}

/// The path itself, unless only one in another letter case is there.
pub fn find_file(path: &Path) -> PathBuf {
    let found = (!path.exists()).then(|| find_ignoring_case(Path::new(""), path)).flatten();
    found.unwrap_or_else(|| path.to_owned())
}

/// A short name for a URI in messages: data can run to megabytes.
pub fn label(uri: &str) -> String {
    if uri.starts_with("data:") { "embedded data".to_owned() } else { uri.to_owned() }
}

/// Windows ignores letter case in names, and macOS also whether an accent is a character of its own.
fn folded(name: &std::ffi::OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfd().collect()
}
fn find_ignoring_case(folder: &Path, name: &Path) -> Option<PathBuf> {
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
