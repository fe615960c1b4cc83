//! Which module may use which, held by reading the source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::repository;

/// Each module, and those that it may use along with all that they may use.
const LAYERS: &[(&str, &[&str])] = &[
    ("geometry", &[]),
    ("wording", &[]),
    ("parts", &["geometry"]),
    ("model", &["geometry"]),
    ("project", &["parts"]),
    ("physics", &["parts"]),
    ("sim", &["project", "model", "physics"]),
    ("examples", &["project"]),
    ("analysis", &["sim", "wording"]),
    ("exchange", &["sim", "wording"]),
    ("editor", &["analysis", "exchange", "examples"]),
    ("render", &["model"]),
    ("ui", &["editor", "render"]),
    ("cli", &["analysis", "exchange"]),
];

/// Crates, by how their names start, and the one module that may name them.
const CONFINED: &[(&str, &str)] = &[
    ("egui", "ui"),
    ("eframe", "ui"),
    ("epaint", "ui"),
    ("rfd", "ui"),
    ("three_d", "render"),
    ("rapier", "physics"),
];

fn uses(module: &str) -> Option<&'static [&'static str]> {
    LAYERS.iter().find(|layer| layer.0 == module).map(|layer| layer.1)
}

fn may_use(module: &str, other: &str) -> bool {
    module == other || uses(module).unwrap_or_default().iter().any(|used| may_use(used, other))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Words, and each other character by itself, outside line comments.
fn tokens(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    for line in code.lines() {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let length = if is_word(first) {
                rest.find(|c| !is_word(c)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// The first name of the path that starts here, or of each path in a `{…}` group.
fn heads<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let mut depth = 0;
    let mut heads = Vec::new();
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (depth, pair[0]) {
            (0, "}") => break,
            (0, head) => return vec![head],
            (1, "{" | ",") if pair[1] != "}" => heads.push(pair[1]),
            _ => {}
        }
    }
    heads
}

/// What a file of `module` names and should not. It is `depth` modules below the crate's root.
fn breaches<'a>(module: &str, depth: usize, code: &'a str) -> BTreeSet<&'a str> {
    let tokens = tokens(code);
    let climb = ["super", ":", ":"].repeat(depth);
    let mut found = BTreeSet::new();
    for at in 0..tokens.len() {
        let rest = &tokens[at..];
        if let Some(path) = rest.strip_prefix(&["crate", ":", ":"]) {
            // The root's own exports come from `sim`.
            found.extend(
                heads(path)
                    .into_iter()
                    .filter(|&head| !may_use(module, if uses(head).is_some() { head } else { "sim" })),
            );
        }
        if let Some(path) = rest.strip_prefix(&climb[..]) {
            found.extend(
                heads(path).into_iter().filter(|&head| uses(head).is_some() && !may_use(module, head)),
            );
        }
        let is_foreign = |&(name, owner): &(&str, &str)| rest[0].starts_with(name) && owner != module;
        if rest[1..].starts_with(&[":", ":"]) && CONFINED.iter().any(is_foreign) {
            found.insert(rest[0]);
        }
    }
    found
}

#[test]
fn each_module_uses_only_what_is_below_it() {
    let root = repository("src");
    let mut faults = Vec::new();
    let files = sources(&root);
    assert!(files.len() > 50);
    for path in files {
        let inside = path.strip_prefix(&root).unwrap().with_extension("");
        let names: Vec<_> =
            inside.iter().map(|name| name.to_str().unwrap()).filter(|&name| name != "mod").collect();
        if matches!(names[..], ["lib" | "main"]) {
            continue;
        }
        assert!(uses(names[0]).is_some(), "{} has no place among the layers", names[0]);
        let code = std::fs::read_to_string(&path).unwrap();
        faults.extend(
            breaches(names[0], names.len(), &code)
                .iter()
                .map(|name| format!("{} names {name}", inside.display())),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_scan_sees_every_way_to_name_a_module() {
    let code = "use crate::{geometry::{A, ui}, sim::B,\n};\nuse super::super::editor::C; // crate::cli::D\n\
                fn f() { crate::analysis::g(egui_plot::E, rapier3d::F, super::render); }";
    assert_eq!(breaches("physics", 2, code), ["analysis", "editor", "egui_plot", "sim"].into());
    assert_eq!(breaches("ui", 1, "use crate::cli::A; use crate::physics::B;"), ["cli"].into());
}
