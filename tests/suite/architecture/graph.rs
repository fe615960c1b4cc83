//! Which file uses which. An import is followed through re-exports to the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::source::{Names, Source};

/// What a path leads to. Modules are written as `rigyard::editor::files`.
enum Target {
    Module(String),
    /// An item of this module.
    Item(String),
    /// Something in a crate that was not read, by its whole path.
    Foreign(String),
}

/// What a file names outside itself.
#[derive(Default)]
pub struct Uses {
    pub modules: BTreeSet<String>,
    pub foreign: BTreeSet<String>,
}

/// The files of some crates, by their modules.
#[derive(Default)]
pub struct Workspace(BTreeMap<String, Source>);

impl Workspace {
    pub fn add(&mut self, module: &str, code: &str) {
        self.0.insert(module.to_owned(), Source::read(code));
    }

    pub fn add_folder(&mut self, module: &str, folder: &Path) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let code = || std::fs::read_to_string(&path).unwrap();
            let inner = format!("{module}::{}", path.file_stem().unwrap().display());
            match path.file_name().and_then(|name| name.to_str()).unwrap() {
                _ if path.is_dir() => self.add_folder(&inner, &path),
                "lib.rs" | "mod.rs" => self.add(module, &code()),
                name if name.ends_with(".rs") && name != "main.rs" => self.add(&inner, &code()),
                _ => {}
            }
        }
    }

    pub fn uses(&self) -> BTreeMap<String, Uses> {
        let of = |(module, source): (&String, &Source)| {
            let mut uses = Uses::default();
            for path in &source.named {
                match self.resolve(module, path, &mut Vec::new()) {
                    Target::Item(owner) if owner != *module => _ = uses.modules.insert(owner),
                    Target::Foreign(path) if path.contains("::") => _ = uses.foreign.insert(path),
                    _ => {}
                }
            }
            (module.clone(), uses)
        };
        self.0.iter().map(of).collect()
    }

    /// `open` holds the look-ups that are under way, as globs can lead in a circle.
    fn resolve(&self, from: &str, path: &Names, open: &mut Vec<String>) -> Target {
        let mut target = Target::Module(from.to_owned());
        for (at, name) in path.iter().enumerate() {
            let is_last = at + 1 == path.len();
            target = match (target, name.as_str()) {
                (item @ Target::Item(_), _) => return item,
                (Target::Foreign(start), _) => Target::Foreign(format!("{start}::{name}")),
                (Target::Module(_), "crate") => Target::Module(from.split("::").next().unwrap().to_owned()),
                (Target::Module(module), "super") => {
                    Target::Module(module.rsplit_once("::").map_or("", |(parent, _)| parent).to_owned())
                }
                (same, "self") => same,
                (Target::Module(module), _) => match self.look_up(&module, name, is_last, open) {
                    Some(found) => found,
                    // An item whose name a macro makes.
                    None if at > 0 => Target::Item(module),
                    None if self.0.contains_key(name) => Target::Module(name.clone()),
                    None => Target::Foreign(name.clone()),
                },
            };
        }
        target
    }

    /// A function may share its name with a module, and is meant at the end of a path.
    fn look_up(&self, module: &str, name: &str, is_last: bool, open: &mut Vec<String>) -> Option<Target> {
        let (source, inner) = (self.0.get(module)?, format!("{module}::{name}"));
        let child = self.0.contains_key(&inner).then(|| Target::Module(inner.clone()));
        if (child.is_some() && !is_last) || open.contains(&inner) {
            return child;
        }
        if source.items.contains(name) {
            return Some(Target::Item(module.to_owned()));
        }
        open.push(inner);
        let paths = |wanted| source.imports.iter().filter(move |(name, _)| name == wanted).map(|it| &it.1);
        let found = paths(name).next().map(|path| self.resolve(module, path, open)).or(child).or_else(|| {
            // A glob's own path never leads through another glob of the same file.
            let marker = format!("{module}::*");
            (!open.contains(&marker)).then_some(())?;
            open.push(marker);
            let found = paths("*").find_map(|path| match self.resolve(module, path, open) {
                Target::Module(other) => self.look_up(&other, name, is_last, open),
                Target::Item(_) | Target::Foreign(_) => None,
            });
            open.pop();
            found
        });
        open.pop();
        found
    }
}

/// The shortest chain of uses that leads from a file back to it, if there is one.
pub fn circle_through<'a>(uses: &'a BTreeMap<String, Uses>, start: &'a str) -> Option<Vec<&'a str>> {
    let mut chains = std::collections::VecDeque::from([vec![start]]);
    let mut seen = BTreeSet::new();
    while let Some(chain) = chains.pop_front() {
        for next in &uses[chain[chain.len() - 1]].modules {
            if next == start {
                return Some(chain);
            } else if seen.insert(next) {
                chains.push_back([&chain[..], &[next]].concat());
            }
        }
    }
    None
}
