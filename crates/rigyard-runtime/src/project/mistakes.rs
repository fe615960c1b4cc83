//! Names the slips that people make when they write a project by hand.
//!
//! The parser says only what it expected. So each likely slip near that place is put right in a copy of the text,
//! and the one that lets the parser get further is the cause.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::tokens::{Token, tokens};

/// How many tokens on each side of the parser's place are looked at.
const NEAR: usize = 4;

struct Repair {
    place: Range<usize>,
    text: String,
    cause: String,
}

/// The byte offset of the slip, and what it is. `fails_at` parses a text, and gives the offset of its first error.
pub(super) fn find(text: &str, fails_at: impl Fn(&str) -> Option<usize>) -> Option<(usize, String)> {
    let failure = fails_at(text)?;
    let code: Vec<_> = tokens(text).filter(|token| !token.is_comment()).collect();
    let next = code.partition_point(|token| token.at < failure);
    let near = next.saturating_sub(NEAR)..(next + NEAR).min(code.len());
    let helps = |repair: &Repair| {
        let mended = [&text[..repair.place.start], &repair.text, &text[repair.place.end..]].concat();
        let passed =
            (failure + mended.len()).saturating_sub(text.len()).max(repair.place.start + repair.text.len());
        fails_at(&mended).is_none_or(|at| at > passed + 1)
    };
    near.flat_map(|at| repairs(&code[at..])).find(helps).map(|repair| (repair.place.start, repair.cause))
}

/// For a slip that starts at the first token.
fn repairs(code: &[Token]) -> Vec<Repair> {
    let (first, mut found) = (code[0], Vec::new());
    let word = first.text;
    let mut add = |length: usize, text: String, cause: String| {
        found.push(Repair { place: first.at..first.at + length, text, cause });
    };
    let is_whole = |text: &str| text.parse::<i64>().is_ok();
    if let [_, comma, fraction, ..] = code
        && is_whole(word)
        && comma.text == ","
        && fraction.text.bytes().all(|byte| byte.is_ascii_digit())
        && fraction.at == first.at + word.len() + 1
    {
        let (typed, meant) = (format!("{word},{}", fraction.text), format!("{word}.{}", fraction.text));
        add(
            typed.len(),
            meant.clone(),
            format!("`{typed}` has a decimal comma; write `{meant}`, with a point"),
        );
    }
    if let Some(number) = word.parse::<f64>().ok().filter(|it| !is_whole(word) && it.is_finite()) {
        let meant = format!("{:.0}", number.abs());
        add(
            word.len(),
            meant.clone(),
            format!("this takes a whole number, and not `{word}`; write `{meant}`"),
        );
    }
    if word.starts_with(char::is_uppercase) && code.get(1).is_none_or(|next| next.text != "(") {
        let cause = format!("`{word}` needs parentheses, even with nothing in them; write `{word}()`");
        add(word.len(), format!("{word}()"), cause);
    }
    if word.starts_with('"') && word.contains('\\') {
        let cause = "a backslash in text starts an escape; write a path with `/`, or double each backslash";
        add(word.len(), word.replace('\\', "/"), cause.to_owned());
    }
    found
}

/// In `"art\tree.glb"`, the parser takes `\t` for a tab. The file that is there shows which was meant.
pub(super) fn meant_path(folder: &Path, written: &Path) -> PathBuf {
    let (path, text) = (folder.join(written), written.to_string_lossy());
    let escapes = [('\t', "/t"), ('\n', "/n"), ('\r', "/r"), ('\0', "/0")];
    let meant =
        folder.join(escapes.iter().fold(text.into_owned(), |text, (from, to)| text.replace(*from, to)));
    if meant != path && !path.exists() && meant.exists() { meant } else { path }
}
