//! RON text as tokens with their places, which the parser does not keep.

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// Its byte offset.
    pub at: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub(crate) fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    /// 1 for a bracket that opens, and -1 for one that closes.
    pub(crate) fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// Comments, strings, words and numbers, and each other character by itself. Any text will do.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let at = text.len() - rest.len();
        let (token, after) = rest.split_at(first_length(rest)?);
        rest = after;
        Some(Token { at, text: token })
    })
}

fn first_length(text: &str) -> Option<usize> {
    let is_word = |c: char| c.is_alphanumeric() || "_.+-".contains(c);
    let first = text.chars().next()?;
    let raw = text.strip_prefix('r').filter(|rest| rest.trim_start_matches('#').starts_with('"'));
    let end = match first {
        '/' if text.starts_with("//") => text.find('\n'),
        '/' if text.starts_with("/*") => block_comment_length(text),
        '"' => string_length(text),
        _ if raw.is_some() => {
            let quote = text.find('"')?;
            let close = format!("\"{}", &text[1..quote]);
            text[quote + 1..].find(&close).map(|at| quote + 1 + at + close.len())
        }
        _ if is_word(first) => text.find(|c| !is_word(c)),
        _ => Some(first.len_utf8()),
    };
    Some(end.unwrap_or(text.len()))
}

fn string_length(text: &str) -> Option<usize> {
    let mut escaped = true;
    let closes = |byte| {
        let is_plain = !escaped;
        escaped = is_plain && byte == b'\\';
        is_plain && byte == b'"'
    };
    Some(text.bytes().position(closes)? + 1)
}

/// These nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        let step = match text.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    Some(at)
}
