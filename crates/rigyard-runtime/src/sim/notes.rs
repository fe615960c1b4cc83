//! What an import or an export could not carry over.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

/// More names than this are counted and not spelt out.
const MOST_NAMES: usize = 4;

/// Each thing is said once, with all that it is true of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes(BTreeMap<String, Vec<String>>);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Note<'a> {
    pub text: &'a str,
    /// Empty if it is about the whole file.
    pub names: &'a [String],
}

impl Notes {
    pub fn say(&mut self, text: impl Into<String>) {
        self.0.entry(text.into()).or_default();
    }

    pub fn add(&mut self, text: impl Into<String>, name: &str) {
        let names = self.0.entry(text.into()).or_default();
        if names.last().is_none_or(|last| last != name) {
            names.push(name.to_owned());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Note<'_>> {
        self.0.iter().map(|(text, names)| Note { text, names })
    }
}

impl Note<'_> {
    /// Such as `"Door", "Lid" and 3 more`.
    pub fn subjects(&self) -> String {
        let named: Vec<_> = self.names.iter().take(MOST_NAMES).map(|name| format!("{name:?}")).collect();
        match self.names.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

impl fmt::Display for Note<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.names {
            [] => f.write_str(self.text),
            _ => write!(f, "{}: {}", self.text, self.subjects()),
        }
    }
}
