//! Where a game keeps its projects and models.

use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::PathBuf;

/// Gives the bytes of a project, a model, or a buffer or image that a model refers to.
///
/// It is implemented for an [`AssetFolder`], for a map of paths to bytes, and for a closure:
///
/// ```
/// use rigyard_runtime::AssetSource;
///
/// let map = std::collections::HashMap::from([("levels/empty.ron", "(version: 1)")]);
/// assert_eq!(map.read("levels/empty.ron")?, b"(version: 1)");
///
/// let closure = |path: &str| map.read(&path.to_lowercase());
/// assert_eq!(closure.read("Levels/Empty.ron")?, b"(version: 1)");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// A source is read only while a project is being opened, and only on the thread that opens it.
pub trait AssetSource {
    /// The whole of one asset. If there is none, the error's kind should be [`io::ErrorKind::NotFound`].
    ///
    /// `path` starts from the source's root and has `/` between its names. References are already
    /// resolved: `../art/yard.glb` in `levels/one.ron` is asked for as `art/yard.glb`. A reference that
    /// leaves the root keeps its leading `../` and an absolute one stays absolute, so a source that
    /// serves other people's files can refuse them.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The file that holds an asset, if there is one. A saved recording refers to its models by these
    /// files, and otherwise by their paths in the source.
    fn file_of(&self, _path: &str) -> Option<PathBuf> {
        None
    }
}

/// The files under a folder on disk, and any that they refer to outside it.
#[derive(Clone, Debug)]
pub struct AssetFolder(PathBuf);

impl AssetFolder {
    /// The source whose paths start from `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }
}

impl AssetSource for AssetFolder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = crate::files::find_file(&self.0.join(path));
        if !file.try_exists()? {
            return Err(io::ErrorKind::NotFound.into());
        }
        crate::files::read_file(&file).map_err(io::Error::other)
    }

    fn file_of(&self, path: &str) -> Option<PathBuf> {
        Some(self.0.join(path))
    }
}

impl<K: Borrow<str> + Eq + Hash, V: AsRef<[u8]>, S: BuildHasher> AssetSource for HashMap<K, V, S> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::ErrorKind::NotFound)?.as_ref().to_vec())
    }
}

impl<K: Borrow<str> + Ord, V: AsRef<[u8]>> AssetSource for BTreeMap<K, V> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::ErrorKind::NotFound)?.as_ref().to_vec())
    }
}

impl<F: Fn(&str) -> io::Result<Vec<u8>>> AssetSource for F {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// The path in a source of what the asset at `from` calls `reference`. An empty `from` is the root.
pub(crate) fn resolve(from: &str, reference: &str) -> String {
    let is_absolute = |path: &str| path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let folder = from.rfind('/').filter(|_| !is_absolute(reference)).map_or("", |slash| &from[..=slash]);
    let joined = format!("{folder}{reference}").replace('\\', "/");
    let mut names = Vec::new();
    for name in joined.split('/') {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|&last| last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    format!("{}{}", if joined.starts_with('/') { "/" } else { "" }, names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn a_reference_starts_from_the_folder_of_the_asset_that_makes_it() {
        for (from, reference, path) in [
            ("", "./levels//one.ron", "levels/one.ron"),
            ("levels/one.ron", "yard.glb", "levels/yard.glb"),
            ("levels/one.ron", "..\\art\\yard.glb", "art/yard.glb"),
            ("levels/one.ron", "../../../yard.glb", "../../yard.glb"),
            ("levels/one.ron", "/art/yard.glb", "/art/yard.glb"),
            ("levels/one.ron", "C:\\art\\yard.glb", "C:/art/yard.glb"),
            ("/one.ron", "yard.glb", "/yard.glb"),
        ] {
            assert_eq!(resolve(from, reference), path);
        }
    }
}
