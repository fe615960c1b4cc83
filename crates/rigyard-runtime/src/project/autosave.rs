//! Copies of unsaved work, kept apart from the project's own file.
//!
//! Each editor writes into a folder of its own, and holds a lock there. The system lets go of the
//! lock however the process ends, so a copy whose lock is free is work that was lost.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Project, ProjectError, ProjectFile, to_ron, write_atomically};

const COPY: &str = "unsaved.ron";
const LOCK: &str = "lock";
/// The copy is an ordinary project, whose first line is this and its [`Origin`].
const HEADER: &str = "// Unsaved work of ";
const MOST_HEADER_BYTES: u64 = 1 << 16;
/// A folder with no copy that is younger than this may be about to get one.
const GRACE: Duration = Duration::from_secs(60);

/// The document that a copy is of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub title: String,
    pub file: Option<String>,
    /// Of the file's text when the work on it began.
    hash: u64,
}

impl Origin {
    pub fn new(title: String, file: Option<&ProjectFile>) -> Self {
        let hash = file.map_or(0, |file| xxh3_64(file.text.as_bytes()));
        Self { title, file: file.map(|file| file.path.to_string_lossy().into_owned()), hash }
    }

    /// The project's own file, if it still opens.
    fn reopen(&self) -> Option<ProjectFile> {
        let mut file = ProjectFile::open(self.file.as_ref()?.as_ref()).ok()?;
        if xxh3_64(file.text.as_bytes()) != self.hash {
            // The work began from another text, so this one must count as a change on disk.
            file.text.clear();
        }
        Some(file)
    }
}

/// One editor's folder, with its lock held. Dropping it leaves the copy to be found as lost.
pub struct Locker {
    folder: PathBuf,
    lock: File,
}

impl Locker {
    pub fn new(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        Self::take(&tempfile::Builder::new().prefix("editor-").tempdir_in(root)?.keep())
    }

    fn take(folder: &Path) -> io::Result<Self> {
        let lock = File::options().create(true).truncate(false).write(true).open(folder.join(LOCK))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another editor has it open")),
            // Where the disk has no locks, a copy without one is better than none.
            _ => Ok(Self { folder: folder.to_owned(), lock }),
        }
    }

    /// False if something has cleaned its folder away.
    pub fn exists(&self) -> bool {
        self.folder.join(LOCK).exists()
    }

    pub fn write(&self, origin: &Origin, project: &Project) -> io::Result<()> {
        let text = format!("{HEADER}{}\n{}", serde_json::to_string(origin)?, to_ron(project));
        write_atomically(&self.folder.join(COPY), |file| file.write_all(text.as_bytes()))
    }

    pub fn remove(self) -> io::Result<()> {
        // The copy goes while the lock is held, so that it never looks lost.
        _ = fs::remove_file(self.folder.join(COPY));
        let folder = self.folder.clone();
        drop(self);
        fs::remove_dir_all(folder)
    }
}

impl Drop for Locker {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is just starting shares the file.
        _ = self.lock.unlock();
    }
}

/// A copy that no running editor looks after.
#[derive(Clone, Debug, PartialEq)]
pub struct Lost {
    pub origin: Origin,
    pub written: SystemTime,
    folder: PathBuf,
}

/// Lost work, read and locked.
pub struct Found {
    pub project: Project,
    pub file: Option<ProjectFile>,
    pub locker: Locker,
}

impl Lost {
    /// The newest first.
    pub fn all(root: &Path) -> Vec<Self> {
        let folders = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut all: Vec<_> =
            folders.filter(|folder| is_abandoned(folder)).filter_map(Self::in_folder).collect();
        all.sort_by_key(|lost| std::cmp::Reverse(lost.written));
        all
    }

    fn in_folder(folder: PathBuf) -> Option<Self> {
        let copy = match File::open(folder.join(COPY)) {
            Ok(copy) => copy,
            Err(error) => {
                let age = folder.metadata().ok()?.modified().ok()?.elapsed().ok()?;
                if error.kind() == io::ErrorKind::NotFound && age > GRACE {
                    _ = fs::remove_dir_all(folder);
                }
                return None;
            }
        };
        let written = copy.metadata().ok()?.modified().ok()?;
        let header = io::BufReader::new(copy.take(MOST_HEADER_BYTES)).lines().next().and_then(Result::ok);
        let origin = header.and_then(|line| serde_json::from_str(line.strip_prefix(HEADER)?).ok());
        Some(Self {
            origin: origin.unwrap_or_else(|| Origin::new("Untitled".to_owned(), None)),
            written,
            folder,
        })
    }

    /// The copy stays on disk, whether this fails or not.
    pub fn recover(&self) -> Result<Found, ProjectError> {
        let path = self.folder.join(COPY);
        let locker =
            Locker::take(&self.folder).map_err(|cause| ProjectError::Read { path: path.clone(), cause })?;
        Ok(Found { project: ProjectFile::open(&path)?.project, file: self.origin.reopen(), locker })
    }

    pub fn discard(&self) -> io::Result<()> {
        if self.folder.exists() { Locker::take(&self.folder)?.remove() } else { Ok(()) }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    let Ok(lock) = File::open(folder.join(LOCK)) else { return folder.join(COPY).exists() };
    // Shared, so that two editors that start together do not hide it from each other.
    let is_held = matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    _ = lock.unlock();
    !is_held
}
