//! Finds where in a file a fault is. Validation sees only the parsed project, which has no places.

use super::Invalid;
use super::tokens::{Token, tokens};

/// One item of a list at the top level, such as an object.
#[derive(Clone, Copy)]
struct Entry<'a> {
    list: &'a str,
    at: usize,
    text: &'a str,
}

pub(super) struct Place {
    /// A byte offset.
    pub at: usize,
    /// For something that is used twice, where it is used first.
    pub(crate) first_use: Option<usize>,
}

pub(super) fn locate(text: &str, invalid: &Invalid) -> Option<Place> {
    let mut blamed: Vec<_> = entries(text).into_iter().filter(|entry| entry.is_subject_of(invalid)).collect();
    let first_use = (invalid.fault.contains("used twice") && blamed.len() > 1).then(|| blamed.remove(0).at);
    let start = blamed.first().map(|entry| entry.at);
    if blamed.is_empty() {
        blamed.push(Entry { list: "", at: 0, text });
    }
    let name = invalid.field.rsplit('.').next()?;
    let faulty = invalid.fault.strip_prefix("is ").and_then(|rest| code(rest).next()).map(|token| token.text);
    let keys = || blamed.iter().flat_map(|entry| entry.keys(name));
    let with_fault = keys().find(|(_, after)| faulty.is_some_and(|faulty| starts_with_value(after, faulty)));
    // A part as a whole has no key, only its name.
    let part = || {
        let words = code(blamed[0].text).filter(|token| token.text.eq_ignore_ascii_case(name));
        Some(start? + words.last()?.at)
    };
    let at = with_fault.or_else(|| keys().next()).map(|(at, _)| at).or_else(part).or(start)?;
    Some(Place { at, first_use })
}

fn code(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    tokens(text).filter(|token| !token.is_comment())
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut all, mut depth, mut list, mut at, mut before) = (Vec::new(), 0, "", 0, "");
    for token in code(text) {
        depth += token.nesting();
        match (depth, token.text) {
            (1, ":") => list = before,
            (3, "(") => at = token.at,
            (2, ")") => all.push(Entry { list, at, text: &text[at..=token.at] }),
            _ => {}
        }
        before = token.text;
    }
    all
}

impl<'a> Entry<'a> {
    fn is_subject_of(&self, invalid: &Invalid) -> bool {
        let (kind, name) = invalid.subject.split_once(' ').unwrap_or((&invalid.subject, ""));
        let has_id = |key| self.own(key).and_then(|id| id.parse().ok()) == invalid.object.map(|id| id.0);
        match (kind, self.list) {
            ("object", "objects" | "overrides") => has_id("id"),
            ("take", "takes") => {
                has_id("object") && self.own("start").is_some_and(|at| name == format!("\"at tick {at}\""))
            }
            ("source", "sources") => {
                self.own("path").is_some_and(|path| path.ends_with(name.trim_start_matches('"')))
            }
            _ => self.list.strip_suffix('s') == Some(kind) && self.own("name") == Some(name),
        }
    }

    /// The first token of one of its own fields.
    fn own(&self, key: &str) -> Option<&'a str> {
        let (mut depth, mut before) = (0, ["", ""]);
        let value = code(self.text).find(|token| {
            let follows_key = depth == 1 && before == [key, ":"];
            (depth, before) = (depth + token.nesting(), [before[1], token.text]);
            follows_key
        });
        Some(value?.text)
    }

    /// Where each field of this name is, at any depth, and the text after its colon.
    fn keys(self, name: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let pairs = code(self.text).zip(code(self.text).skip(1));
        let found = pairs.filter(move |(key, colon)| key.text == name && colon.text == ":");
        found.map(move |(key, colon)| (self.at + key.at, &self.text[colon.at + 1..]))
    }
}

/// Whether `wanted` is among the numbers and strings that a text starts with, through any brackets.
fn starts_with_value(text: &str, wanted: &str) -> bool {
    let number = |text: &str| text.parse::<f32>().ok().map(f32::to_bits);
    let words = code(text).filter(|token| token.nesting() == 0 && token.text != ",").map(|token| token.text);
    let mut values = words.take_while(|word| word.starts_with('"') || number(word).is_some());
    values.any(|value| value == wanted || number(value).is_some_and(|value| Some(value) == number(wanted)))
}
