//! Which file may use which, held by reading the source of every crate.

mod graph;
mod source;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::support::repository;
use graph::{Uses, Workspace, circle_through};

const CRATES: [(&str, &str); 3] = [
    ("rigyard", "src"),
    ("rigyard_core", "crates/rigyard-core/src"),
    ("rigyard_runtime", "crates/rigyard-runtime/src"),
];

/// The core's folders. Each uses only those before it, and any other module ranks with the last.
const CORE_LAYERS: &[&str] = &[
    "parallel",
    "slots",
    "geometry",
    "parts",
    "def",
    "collision",
    "rigid",
    "character",
    "navigation",
    "skeleton",
    "ik",
    "soft",
    "gait",
    "feet",
    "look",
    "ragdoll",
    "springs",
    "world",
];

/// The other crates' folders, each with those that it may use along with all that they may use.
const LAYERS: &[(&str, &[&str])] = &[
    ("rigyard_core::parts", &["rigyard_core::geometry"]),
    ("rigyard_runtime::files", &[]),
    ("rigyard_runtime::assets", &["rigyard_runtime::files"]),
    (
        "rigyard_runtime::model",
        &["rigyard_runtime::assets", "rigyard_core::geometry", "rigyard_core::parallel"],
    ),
    ("rigyard_runtime::project", &["rigyard_runtime::assets", "rigyard_core::parts"]),
    ("rigyard_runtime::sim", &["rigyard_runtime::project", "rigyard_runtime::model", "rigyard_core"]),
    ("rigyard::wording", &[]),
    ("rigyard::examples", &["rigyard_runtime::project"]),
    ("rigyard::analysis", &["rigyard_runtime", "rigyard_core", "rigyard::wording"]),
    ("rigyard::exchange", &["rigyard::analysis"]),
    ("rigyard::editor", &["rigyard::analysis", "rigyard::exchange", "rigyard::examples"]),
    ("rigyard::render", &["rigyard_runtime::model"]),
    ("rigyard::ui", &["rigyard::editor", "rigyard::render"]),
    ("rigyard::cli", &["rigyard::editor"]),
];

/// No file in these folders is part of a circle of imports.
const WITHOUT_CIRCLES: &[&str] =
    &["rigyard::analysis", "rigyard::cli", "rigyard::exchange", "rigyard::render", "rigyard_core"];

/// Other crates, by how their paths start, and the one folder that may name them.
const CONFINED: &[(&str, &str)] = &[
    ("egui", "rigyard::ui"),
    ("eframe", "rigyard::ui"),
    ("epaint", "rigyard::ui"),
    ("rfd", "rigyard::ui"),
    ("three_d", "rigyard::render"),
    ("rapier", "rigyard_core"),
];

/// What the core never names, so that it runs wherever a game does.
const NOT_IN_CORE: &[&str] = &["std::fs", "std::path", "std::thread", "std::net", "std::process", "std::env"];
/// The type of a `thread_local!`. It starts no thread, and exists on targets that have none.
const THREAD_LOCAL: &str = "std::thread::LocalKey";

static USES: LazyLock<BTreeMap<String, Uses>> = LazyLock::new(|| {
    let mut workspace = Workspace::default();
    CRATES.iter().for_each(|(name, folder)| workspace.add_folder(name, &repository(folder)));
    workspace.uses()
});

fn is_in(module: &str, folder: &str) -> bool {
    module.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn may_use(layer: &str, other: &str) -> bool {
    let below = LAYERS.iter().find(|it| it.0 == layer).map_or(&[][..], |it| it.1);
    is_in(other, layer) || below.iter().any(|lower| may_use(lower, other))
}

/// Fails with each file that uses something which `is_wrong` for it.
#[track_caller]
fn assert_none(
    used: fn(&Uses) -> &std::collections::BTreeSet<String>,
    is_wrong: impl Fn(&str, &str) -> bool,
) {
    let pairs = USES.iter().flat_map(|(module, uses)| used(uses).iter().map(move |other| (module, other)));
    let faults: Vec<_> =
        pairs.filter(|(a, b)| is_wrong(a, b)).map(|(a, b)| format!("{a} uses {b}")).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_folder_uses_only_what_is_below_it() {
    assert_none(
        |uses| &uses.modules,
        |module, other| match LAYERS.iter().find(|layer| is_in(module, layer.0)) {
            Some((layer, _)) => !may_use(layer, other),
            // The rest of the runtime is its API, which is above `sim`. The editor's crate has no rest.
            None => is_in(module, "rigyard"),
        },
    );
}

#[test]
fn each_folder_of_the_core_uses_only_those_before_it() {
    fn folder(module: &str) -> &str {
        module.split("::").nth(1).unwrap_or_default()
    }
    let rank = |module: &str| {
        CORE_LAYERS.iter().position(|&layer| layer == folder(module)).unwrap_or(CORE_LAYERS.len() - 1)
    };
    assert_none(
        |uses| &uses.modules,
        |module, other| is_in(module, "rigyard_core") && rank(other) > rank(module),
    );
}

#[test]
fn the_core_uses_no_files_or_threads() {
    assert_none(
        |uses| &uses.foreign,
        |module, path| {
            is_in(module, "rigyard_core") && is_in(path, "rayon") && module != "rigyard_core::parallel"
        },
    );
    assert_none(
        |uses| &uses.foreign,
        |module, path| {
            is_in(module, "rigyard_core")
                && path != THREAD_LOCAL
                && NOT_IN_CORE.iter().any(|banned| is_in(path, banned))
        },
    );
}

#[test]
fn the_window_the_renderer_and_rapier_are_each_named_in_one_place() {
    assert_none(
        |uses| &uses.foreign,
        |module, path| CONFINED.iter().any(|(start, owner)| path.starts_with(start) && !is_in(module, owner)),
    );
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for folder in WITHOUT_CIRCLES {
        let files: Vec<_> = USES.keys().filter(|module| is_in(module, folder)).collect();
        assert!(!files.is_empty(), "there is no {folder}");
        circles.extend(
            files.into_iter().filter_map(|file| circle_through(&USES, file)).map(|it| it.join(" > ")),
        );
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn the_scan_follows_re_exports_globs_and_other_crates() {
    let mut workspace = Workspace::default();
    for (module, code) in [
        ("low", "pub mod shapes;"),
        ("low::shapes", "settings! { pub struct Ball { radius: f32 = 1.0, } }"),
        (
            "top",
            "pub use low::{self as base, shapes::*}; mod a; mod b; mod c; pub use {a::run, b::B as Other};",
        ),
        (
            "top::a",
            "use std::{fs, io::Read as _}; pub fn run(_: super::Other) { fs::read(\"crate::c::C\"); }",
        ),
        ("top::b", "use crate::*; pub struct B(Ball); impl B { fn f() { c::make(); } } // super::a::run"),
        ("top::c", "pub fn make(it: crate::base::shapes::Ball) { it.run(); crate::run() }"),
        ("top::d", "use super::*; fn f() { run() } mod tests { use crate::b::B; }"),
    ] {
        workspace.add(module, code);
    }
    let uses = workspace.uses();
    let used = |module: &str| Vec::from_iter(&uses[module].modules);
    assert!(used("top").is_empty());
    assert_eq!(used("top::a"), ["top::b"]);
    assert_eq!(used("top::b"), ["low::shapes", "top::c"]);
    assert_eq!(used("top::c"), ["low::shapes", "top::a"]);
    assert_eq!(used("top::d"), ["top::a"]);
    assert_eq!(Vec::from_iter(&uses["top::a"].foreign), ["std::fs", "std::fs::read", "std::io::Read"]);
    assert_eq!(circle_through(&uses, "top::a").unwrap(), ["top::a", "top::b", "top::c"]);
    assert_eq!(circle_through(&uses, "top::d"), None);
}

#[test]
fn the_scan_sees_the_workspace() {
    let level = &USES["rigyard::analysis::audit::level"];
    assert!(level.modules.iter().any(|module| is_in(module, "rigyard_core::character")));
    assert!(level.foreign.contains("glam::Vec3"));
}
