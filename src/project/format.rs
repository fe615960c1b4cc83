//! The text of a project file.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Deserialize;

use super::Project;
use crate::parts::{Layer, LayerName, Material, MaterialName};

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// Several times what any project has. The parser recurses, and counts some brackets twice.
const MAX_NESTING: usize = 128;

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
        .with_recursion_limit(MAX_NESTING)
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub fn to_ron(project: &Project) -> String {
    let config = PrettyConfig::new().depth_limit(LINE_DEPTH).new_line("\n");
    options().to_string_pretty(project, config).expect("plain data always serialises") + "\n"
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
    let parsed = options().from_str::<Project>(text);
    let version = parsed.as_ref().map(|project| project.version).ok().or_else(|| claimed_version(text));
    if let Some(version) = version.filter(|version| !(1..=FORMAT_VERSION).contains(version)) {
        let cause = match version {
            0 => "there is no format version 0".to_owned(),
            _ => format!(
                "the project has format {version}, and this Rigyard reads up to {FORMAT_VERSION}; update Rigyard"
            ),
        };
        return Err(error_at(text, text.find("version").unwrap_or(0), cause));
    }
    let mut project = parsed.map_err(|error| match conflict_in(text) {
        Some(at) => error_at(text, at, "a merge conflict starts here; resolve it first".to_owned()),
        None => SyntaxError {
            line: error.span.start.line,
            column: error.span.start.col,
            cause: error.code.to_string(),
        },
    })?;
    // A file written by hand may leave these out.
    if project.layer(&LayerName::default()).is_none() {
        project.layers.insert(0, Layer::named(LayerName::default()));
    }
    if project.material(&MaterialName::default()).is_none() {
        project.materials.insert(0, Material::named(MaterialName::default()));
    }
    Ok(project)
}

fn conflict_in(text: &str) -> Option<usize> {
    text.match_indices("<<<<<<< ").map(|(at, _)| at).find(|&at| at == 0 || text[..at].ends_with('\n'))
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
    let mut in_string = false;
    let mut chars = text.chars().peekable();
    while let Some(char) = chars.next() {
        match char {
            '\\' if in_string => drop(chars.next()),
            '"' => in_string = !in_string,
            '/' if !in_string && matches!(chars.peek(), Some('/' | '*')) => return true,
            _ => {}
        }
    }
    false
}
