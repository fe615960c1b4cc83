//! The text of a project file.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Deserialize;

use super::Project;
use super::tokens::tokens;
use rigyard_core::parts::{Layer, LayerName, Material, MaterialName};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// Several times what any project has. The parser recurses.
const MAX_NESTING: usize = 32;

/// Deeper nesting than this goes on one line, which gives each part a line of its own.
const LINE_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

fn options() -> ron::Options {
    ron::Options::default()
        // It counts some brackets several times.
        .with_recursion_limit(MAX_NESTING * 4)
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub fn to_ron(project: &Project) -> String {
    data_to_ron(project)
}

/// Other data in the style of a project file.
pub fn data_to_ron(data: &impl serde::Serialize) -> String {
    let config = PrettyConfig::new().depth_limit(LINE_DEPTH).new_line("\n");
    options().to_string_pretty(data, config).expect("plain data always serialises") + "\n"
}

pub fn data_from_ron<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, SyntaxError> {
    options().from_str(text).map_err(|error| syntax_error(&error))
}

fn syntax_error(error: &ron::error::SpannedError) -> SyntaxError {
    SyntaxError { line: error.span.start.line, column: error.span.start.col, cause: describe(&error.code) }
}

/// Reads a project as written: it is not validated, and its paths are still relative.
pub fn from_ron(text: &str) -> Result<Project, SyntaxError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.trim().is_empty() {
        return Err(error_at(
            text,
            0,
            "the file is empty; the least that a project has is `(version: 1)`".to_owned(),
        ));
    }
    if text.starts_with("version https://git-lfs") {
        return Err(error_at(text, 0, "this is a Git LFS pointer; run `git lfs pull`".to_owned()));
    }
    // A conflict repeats brackets that it does not close, and is the better thing to say.
    if let Some(at) = too_deep(text).filter(|_| conflict_in(text).is_none()) {
        return Err(error_at(text, at, describe(&ron::Error::ExceededRecursionLimit)));
    }
    let parsed = options().from_str::<Project>(text);
    let version = parsed.as_ref().map(|project| project.version).ok().or_else(|| claimed_version(text));
    if let Some(version) = version.filter(|version| !(1..=FORMAT_VERSION).contains(version)) {
        let cause = match version {
            0 => "there is no format version 0".to_owned(),
            _ => format!(
                "the project has format {version}, and this Rigyard reads up to {FORMAT_VERSION}; update Rigyard"
            ),
        };
        let key = tokens(text).find(|token| token.text == "version");
        return Err(error_at(text, key.map_or(0, |key| key.at), cause));
    }
    let mut project = parsed.map_err(|error| match conflict_in(text) {
        Some(at) => error_at(text, at, "a merge conflict is marked here; resolve it first".to_owned()),
        None => match super::mistakes::find(text, fails_at) {
            Some((at, cause)) => error_at(text, at, cause),
            None => syntax_error(&error),
        },
    })?;
    // Each format only adds to the one before, so an older file is read as it is.
    project.version = FORMAT_VERSION;
    // A file written by hand may leave these out.
    if project.layer(&LayerName::default()).is_none() {
        project.layers.insert(0, Layer::named(LayerName::default()));
    }
    if project.material(&MaterialName::default()).is_none() {
        project.materials.insert(0, Material::named(MaterialName::default()));
    }
    Ok(project)
}

/// The byte offset of the first error in a project's text.
fn fails_at(text: &str) -> Option<usize> {
    let place = options().from_str::<Project>(text).err()?.span.end;
    let line: usize = text.split_inclusive('\n').take(place.line.saturating_sub(1)).map(str::len).sum();
    Some(line + text[line..].chars().take(place.col.saturating_sub(1)).map(char::len_utf8).sum::<usize>())
}

/// The first line that git left in the text, whether or not the rest of that conflict was resolved.
fn conflict_in(text: &str) -> Option<usize> {
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let markers = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    starts.into_iter().find(|&at| markers.iter().any(|marker| text[at..].starts_with(marker)))
}

fn describe(error: &ron::Error) -> String {
    use ron::Error::*;
    match error {
        NoSuchStructField { expected, found, .. } | NoSuchEnumVariant { expected, found, .. } => {
            let kind = if matches!(error, NoSuchStructField { .. }) { "field" } else { "choice" };
            let distance =
                |name: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &found.to_lowercase());
            let alike = expected.iter().filter(|name| found.len() <= name.len() * 2);
            match alike
                .min_by_key(|name| distance(name))
                .filter(|name| distance(name) <= name.len().div_ceil(3))
            {
                Some(meant) => format!("there is no {kind} `{found}` here; did you mean `{meant}`?"),
                None => error.to_string(),
            }
        }
        ExceededRecursionLimit => format!("brackets are nested more than {MAX_NESTING} deep"),
        _ => error.to_string(),
    }
}

/// Where brackets first nest too deep.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let found = tokens(text).find(|token| {
        depth = depth.saturating_add_signed(token.nesting());
        depth > MAX_NESTING
    });
    Some(found?.at)
}

/// The version of a file that may hold fields which this release does not know.
fn claimed_version(text: &str) -> Option<u32> {
    #[derive(Deserialize)]
    #[serde(rename = "Project")]
    struct Header {
        version: u32,
    }
    options().from_str::<Header>(text).ok().map(|header| header.version)
}

/// The error for something at a byte offset of `text`.
pub(super) fn error_at(text: &str, offset: usize, cause: String) -> SyntaxError {
    let before = &text[..offset];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    SyntaxError { line: before.matches('\n').count() + 1, column, cause }
}

/// Whether the text has comments, which saving would drop.
pub fn has_comments(text: &str) -> bool {
    tokens(text).any(|token| token.is_comment())
}
