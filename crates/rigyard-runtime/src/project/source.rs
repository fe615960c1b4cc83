use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SourceId(pub u32);

/// A glTF file that the project draws on. It is never written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub id: SourceId,
    pub path: SourcePath,
    /// Metres in one of the file's units.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub scale: f32,
}

fn one() -> f32 {
    1.0
}

fn is_one(scale: &f32) -> bool {
    *scale == 1.0
}

/// Where a source is. A file's path is absolute while its project is open, and relative in the RON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum SourcePath {
    File(PathBuf),
    /// One of the assets inside the binary, by file name.
    Embedded(String),
}

/// The bytes of one of the editor's own models. A game is built without them.
pub(crate) fn built_in_asset(name: &str) -> Option<&'static [u8]> {
    #[cfg(feature = "built-in-assets")]
    let models = rigyard_assets::MODELS;
    #[cfg(not(feature = "built-in-assets"))]
    let models: &[(&str, &[u8])] = &[];
    models.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}

const EMBEDDED_PREFIX: &str = "embedded:";

impl From<String> for SourcePath {
    fn from(text: String) -> Self {
        match text.strip_prefix(EMBEDDED_PREFIX) {
            Some(name) => Self::Embedded(name.to_owned()),
            None => Self::File(text.replace('\\', "/").into()),
        }
    }
}

impl From<SourcePath> for String {
    fn from(path: SourcePath) -> Self {
        match path {
            SourcePath::File(path) => path.to_string_lossy().replace('\\', "/"),
            SourcePath::Embedded(name) => format!("{EMBEDDED_PREFIX}{name}"),
        }
    }
}

impl fmt::Display for SourcePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Embedded(name) => write!(f, "{name} (built in)"),
        }
    }
}

impl SourcePath {
    pub fn file(path: &Path) -> Self {
        Self::File(absolute(path))
    }

    pub fn file_name(&self) -> String {
        self.as_path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        self.as_path().file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn as_path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Embedded(name) => Path::new(name),
        }
    }
}

/// An absolute path without `.` or `..`. Links are followed only where a `..` steps out of one, as
/// the system does, so a linked asset folder stays linked in the saved file.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                if tidy.is_symlink() {
                    tidy = tidy.canonicalize().unwrap_or(tidy);
                }
                tidy.pop();
            }
            other => tidy.push(other),
        }
    }
    tidy
}

/// The path that leads from `folder` to `target`, both absolute.
pub(super) fn relative(target: &Path, folder: &Path) -> PathBuf {
    // The first guess is wrong when it climbs out of a linked folder.
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    [folder, &real]
        .into_iter()
        .filter_map(|from| pathdiff::diff_paths(target, from))
        .find(|path| absolute(&folder.join(path)) == target)
        .unwrap_or_else(|| target.to_owned())
}
