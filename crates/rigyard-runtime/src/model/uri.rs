//! The files and data that a glTF file refers to.

use std::io;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::limits;
use crate::assets::{AssetSource, resolve};
use crate::files::{find_ignoring_case, read_file};

pub(crate) const LFS_MAGIC: &[u8] = b"version https://git-lfs";
pub(crate) const LFS_POINTER: &str = "a Git LFS pointer (run `git lfs pull`)";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');

/// A relative path as a URI.
pub fn escaped(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// Where a glTF file is, which is where the files that it refers to are looked for.
#[derive(Clone, Copy)]
pub(super) enum Home<'a> {
    /// In this folder on disk, or in none.
    Disk(Option<&'a Path>),
    /// At this path in a source.
    Assets(&'a dyn AssetSource, &'a str),
}

pub(crate) fn is_data(uri: &str) -> bool {
    uri.starts_with("data:")
}

pub(super) fn read(uri: &str, home: Home) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its data is not base64")?;
        return STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(|error| error.to_string());
    }
    let bytes = match home {
        Home::Disk(folder) => read_file(&locate(uri, folder)?)?,
        Home::Assets(assets, from) => read_asset(uri, assets, from)?,
    };
    if bytes.starts_with(LFS_MAGIC) { Err(format!("it is {LFS_POINTER}")) } else { Ok(bytes) }
}

fn read_asset(uri: &str, assets: &dyn AssetSource, from: &str) -> Result<Vec<u8>, String> {
    let paths: Vec<_> = spellings(uri)?.iter().map(|name| resolve(from, name)).collect();
    for path in &paths {
        match assets.read(path) {
            Ok(bytes) => {
                limits::FILE_BYTES.check(bytes.len() as u64).map_err(|error| error.to_string())?;
                return Ok(bytes);
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error.to_string()),
        }
    }
    Err(format!("there is no asset {:?}", paths[0]))
}

/// The file that a URI names, or where it should be if it is not there.
pub(crate) fn locate(uri: &str, folder: Option<&Path>) -> Result<PathBuf, String> {
    let names = spellings(uri)?;
    let folder = folder.ok_or("there is no folder to look in")?;
    let found = names.iter().find_map(|name| find_ignoring_case(folder, Path::new(name)));
    Ok(found.unwrap_or_else(|| folder.join(&names[0])))
}

/// The one or two paths that a URI may mean, since exporters differ on whether they escape names.
fn spellings(uri: &str) -> Result<Vec<String>, String> {
    if is_data(uri) {
        return Err("it is not a file".to_owned());
    }
    let slashed = uri.replace('\\', "/");
    if slashed.contains("://") || slashed.starts_with("//") {
        return Err("it is a network address, and Rigyard opens only local files".to_owned());
    }
    let unescaped = percent_encoding::percent_decode_str(&slashed).decode_utf8().unwrap_or_default();
    let mut names = vec![unescaped.into_owned(), slashed];
    names.retain(|name| !name.is_empty() && !name.starts_with("//"));
    names.dedup();
    if names.is_empty() { Err("no such file".to_owned()) } else { Ok(names) }
}

/// A short name for a URI in messages: data can run to megabytes.
pub(super) fn label(uri: &str) -> String {
    if is_data(uri) { "embedded data".to_owned() } else { uri.to_owned() }
}
