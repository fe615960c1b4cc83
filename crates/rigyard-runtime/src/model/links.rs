//! The files on disk that a model is made of.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gltf::json::Value;

use super::container::{glb, split};
use super::{ModelError, Result, damaged, uri};

/// A file as it was at some moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub path: PathBuf,
    /// Its length and time. `None` if it was not there.
    state: Option<(u64, Option<SystemTime>)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = std::fs::metadata(crate::files::find_file(path))
            .ok()
            .map(|file| (file.len(), file.modified().ok()));
        Self { path: path.to_owned(), state }
    }
}

const LINKING_LISTS: [&str; 2] = ["buffers", "images"];

/// The buffers and images that are in files of their own, whether those are there or not.
pub(super) fn stamps(json: &Value, folder: Option<&Path>) -> Vec<Stamp> {
    let items = LINKING_LISTS.iter().filter_map(|list| json[list].as_array()).flatten();
    let paths = items.filter_map(|item| uri::locate(item["uri"].as_str()?, folder).ok());
    paths.map(|path| Stamp::of(&path)).collect()
}

/// A glTF file's bytes, with each link to a file replaced by what `move_to` makes of that file.
pub fn relinked(bytes: &[u8], folder: &Path, mut move_to: impl FnMut(&Path) -> String) -> Result<Vec<u8>> {
    let (text, binary) = split(bytes)?;
    let Ok(mut json) = serde_json::from_slice::<Value>(text) else {
        return damaged("its JSON does not parse");
    };
    let mut changed = false;
    for list in LINKING_LISTS {
        let items = json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for link in items.filter_map(|item| item.get_mut("uri")) {
            if let Some(path) = link.as_str().and_then(|link| uri::locate(link, Some(folder)).ok()) {
                let moved = Value::from(uri::escaped(&move_to(&path)));
                changed |= moved != *link;
                *link = moved;
            }
        }
    }
    match (changed, bytes.starts_with(b"glTF")) {
        (false, _) => Ok(bytes.to_vec()),
        (true, false) => Ok(format!("{json:#}\n").into_bytes()),
        (true, true) => {
            glb(&json, binary).ok_or_else(|| ModelError::Unreadable("it is too large".to_owned()))
        }
    }
}
