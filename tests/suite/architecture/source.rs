//! What one source file defines, imports and names, read from its tokens.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};

/// A path, such as `["super", "level", "Level"]`.
pub type Names = Vec<String>;

const DEFINING: [&str; 7] = ["struct", "enum", "trait", "type", "fn", "const", "static"];

#[derive(Default)]
pub struct Source {
    /// The names of its top-level items, those that are written inside a macro call included.
    pub items: BTreeSet<String>,
    /// Each name that a `use` brings in, with its path. A glob's name is `*`.
    pub imports: Vec<(String, Names)>,
    /// The paths that its code and its private imports name. A re-export alone names nothing.
    pub named: BTreeSet<Names>,
}

impl Source {
    /// Leaves out inline modules, which hold unit tests.
    pub fn read(code: &str) -> Self {
        let mut source = Self::default();
        source.scan(code.parse().expect("the source is Rust"), true);
        source
    }

    fn scan(&mut self, tokens: TokenStream, is_top: bool) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let words: Vec<_> = tokens.iter().map(text).collect();
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let back = |by: usize| word(at.wrapping_sub(by));
            match token {
                TokenTree::Group(group) => self.scan(group.stream(), is_top && back(1) == "!"),
                TokenTree::Ident(_) if word(at) == "mod" => at += 2,
                TokenTree::Ident(_) if word(at) == "use" && word(at + 1) != "<" => {
                    let end = (at..tokens.len()).find(|&end| word(end) == ";").unwrap_or(tokens.len());
                    self.import(Names::new(), &tokens[at + 1..end], back(1) == "pub" || back(2) == "pub");
                    at = end;
                }
                TokenTree::Ident(_) if DEFINING.contains(&back(1)) && back(2) != "'" => {
                    self.items.extend(is_top.then(|| word(at).to_owned()));
                }
                // A field or a method.
                TokenTree::Ident(_) if back(1) == "." && back(2) != "." => {}
                TokenTree::Ident(_) if word(at + 1) == ":" && word(at + 2) != ":" => {}
                TokenTree::Ident(_) => {
                    let mut path = vec![word(at).to_owned()];
                    while [word(at + 1), word(at + 2)] == [":"; 2]
                        && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_)))
                    {
                        at += 3;
                        path.push(word(at).to_owned());
                    }
                    self.named.insert(path);
                }
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            at += 1;
        }
    }

    /// Takes in the rest of a `use`, after the start of its `path`.
    fn import(&mut self, mut path: Names, tree: &[TokenTree], is_export: bool) {
        let mut alias = None;
        for (at, token) in tree.iter().enumerate() {
            match (token, text(token).as_str()) {
                (TokenTree::Group(group), _) => {
                    let inner: Vec<_> = group.stream().into_iter().collect();
                    let branches = inner.split(|token| text(token) == ",").filter(|it| !it.is_empty());
                    return branches.for_each(|branch| self.import(path.clone(), branch, is_export));
                }
                (_, "*") => return self.imports.push(("*".to_owned(), path)),
                (_, "as") => {
                    alias = tree.get(at + 1).map(text);
                    break;
                }
                (_, ":") => {}
                (_, "self") if !path.is_empty() => {}
                (_, name) => path.push(name.to_owned()),
            }
        }
        self.named.extend((!is_export).then(|| path.clone()));
        self.imports.extend(alias.or(path.last().cloned()).map(|name| (name, path)));
    }
}

/// Empty for a group.
fn text(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    }
}
