//! Opening and saving project files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::format::error_at;
use super::locate::locate;
use super::source::{absolute, relative};
use super::{Invalid, Project, SourcePath, SyntaxError, built_in_asset, from_ron, to_ron};
use crate::assets::AssetSource;

/// Thousands of times a real project.
pub const MAX_PROJECT_BYTES: u64 = 1 << 28;

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}:{cause}", path.display())]
    Syntax { path: PathBuf, cause: SyntaxError },
    #[error("{}{}: {cause}", path.display(), place.map_or(String::new(), |(line, column)| format!(":{line}:{column}")))]
    Invalid { path: PathBuf, place: Option<(usize, usize)>, cause: Box<Invalid> },
}

/// A project together with the file that holds it.
#[derive(Clone, Debug)]
pub struct ProjectFile {
    pub path: PathBuf,
    /// The file's contents when it was last read or written.
    pub text: String,
    pub project: Project,
}

impl ProjectFile {
    pub fn open(path: &Path) -> Result<Self, ProjectError> {
        let text = read_text(path).map_err(|cause| ProjectError::Read { path: path.into(), cause })?;
        let mut project = parse(&text, path)?;
        let path = absolute(path);
        let home = home_of(&path);
        project.rewrite_paths(&mut |path| {
            if let SourcePath::File(file) = path {
                *file = absolute(&super::mistakes::meant_path(&home, file));
            }
        });
        project.exports.iter_mut().for_each(|it| it.path = absolute(&home.join(&it.path)));
        Ok(Self { path, text, project })
    }

    /// Writes `project` to `path`, and any built-in assets that it uses into `assets/` beside it.
    /// The result refers to those copies.
    pub fn save(project: &Project, path: &Path) -> Result<Self, ProjectError> {
        let path = absolute(path);
        let folder = &home_of(&path);
        let failed = |cause| ProjectError::Write { path: path.clone(), cause };
        std::fs::metadata(folder).map_err(failed)?;
        let mut project = project.clone();
        let mut unpacked = Ok(());
        project.rewrite_paths(&mut |path| {
            if let SourcePath::Embedded(name) = path
                && let Some(bytes) = built_in_asset(name)
            {
                match unpack(bytes, &folder.join("assets").join(name)) {
                    Ok(file) => *path = SourcePath::File(file),
                    Err(cause) => unpacked = Err(cause),
                }
            }
        });
        unpacked.map_err(failed)?;
        // Those of a built-in example have had no folder until now.
        project.exports.iter_mut().for_each(|it| it.path = absolute(&folder.join(&it.path)));
        let mut written = project.clone();
        written.rewrite_paths(&mut |path| {
            if let SourcePath::File(file) = path {
                *file = relative(file, folder);
            }
        });
        written.exports.iter_mut().for_each(|it| it.path = relative(&it.path, folder));
        let mut text = to_ron(&written);
        // Other line ends would show in git as a change to every line.
        if read_text(&path).is_ok_and(|old| old.split('\n').next().is_some_and(|line| line.ends_with('\r'))) {
            text = text.replace('\n', "\r\n");
        }
        write_atomically(&path, |file| file.write_all(text.as_bytes())).map_err(failed)?;
        Ok(Self { path, text, project })
    }

    /// Whether something else has written the file since. A file that is gone has nothing to lose.
    pub fn changed_on_disk(&self) -> bool {
        self.path.exists() && read_text(&self.path).ok().as_ref() != Some(&self.text)
    }
}

impl Project {
    /// Reads the project at `path` in a source. The paths of its models are as they are written.
    pub(crate) fn open_from(assets: &dyn AssetSource, path: &str) -> Result<Self, ProjectError> {
        let bytes = assets.read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), "there is no such file"),
            _ => error,
        });
        let text = bytes.and_then(|bytes| check_length(bytes.len() as u64).and_then(|()| text_of(bytes)));
        parse(&text.map_err(|cause| ProjectError::Read { path: path.into(), cause })?, Path::new(path))
    }
}

/// `path` serves only to name the file in an error.
fn parse(text: &str, path: &Path) -> Result<Project, ProjectError> {
    let project = from_ron(text).map_err(|cause| ProjectError::Syntax { path: path.into(), cause })?;
    project.validate().map_err(|cause| placed(cause, text, path))?;
    Ok(project)
}

fn placed(mut cause: Invalid, text: &str, path: &Path) -> ProjectError {
    let line_and_column = |at| {
        let SyntaxError { line, column, .. } = error_at(text, at, String::new());
        (line, column)
    };
    let place = locate(text, &cause);
    if let Some(first) = place.as_ref().and_then(|place| place.first_use) {
        cause.fault += &format!(" (the first is at line {})", line_and_column(first).0);
    }
    ProjectError::Invalid {
        path: path.into(),
        place: place.map(|it| line_and_column(it.at)),
        cause: cause.into(),
    }
}

/// The folder that a project's paths start from: that of the file itself, and not of a link to it.
fn home_of(path: &Path) -> PathBuf {
    let real = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    folder_of(real.as_deref().unwrap_or(path)).to_owned()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn read_text(path: &Path) -> io::Result<String> {
    // Reading a pipe or a device could wait for ever.
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_length(metadata.len())?;
    text_of(std::fs::read(path)?)
}

fn check_length(bytes: u64) -> io::Result<()> {
    if bytes > MAX_PROJECT_BYTES {
        return Err(io::Error::other(format!(
            "it has more than the {MAX_PROJECT_BYTES} bytes that a project may"
        )));
    }
    Ok(())
}

/// UTF-8, or the UTF-16 with a byte-order mark that Windows PowerShell and older Notepads write.
fn text_of(bytes: Vec<u8>) -> io::Result<String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let line =
            text.chars().take_while(|&it| it != char::REPLACEMENT_CHARACTER).filter(|&it| it == '\n').count()
                + 1;
        return Err(io::Error::other(format!(
            "line {line} is not {} text; save the file as UTF-8",
            encoding.name()
        )));
    }
    // With only carriage returns, the first comment would run to the end of the file.
    Ok(if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}

/// Writes an asset at `wanted`, or beside it under another name if a different file is there.
fn unpack(bytes: &[u8], wanted: &Path) -> io::Result<PathBuf> {
    std::fs::create_dir_all(folder_of(wanted))?;
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
    let mut path = wanted.to_owned();
    for copy in 2.. {
        if !path.exists() {
            write_atomically(&path, |file| file.write_all(bytes))?;
        }
        if std::fs::read(&path)? == bytes {
            break;
        }
        path = wanted
            .with_file_name(format!("{stem}-{copy}.{}", wanted.extension().unwrap_or_default().display()));
    }
    Ok(path)
}

/// Replaces a file whole or not at all. A link is written through, and permissions are kept.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| absolute(path));
    let old = std::fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // Made as any new file is, and not with the private permissions of a temporary one.
    let (mut file, _listed) = super::unfinished::listed(|| {
        tempfile::Builder::new()
            .prefix(".rigyard-")
            .make_in(folder_of(&path), |at| std::fs::File::create_new(at))
    })?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    let mut buffered = io::BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    file.persist(&path).map_err(|failed| failed.error)?;
    // So that the new name outlasts a power cut. Not every system can open a folder.
    _ = std::fs::File::open(folder_of(&path)).and_then(|folder| folder.sync_all());
    Ok(())
}
