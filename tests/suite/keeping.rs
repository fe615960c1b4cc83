//! Project files as people keep them: moved, renamed, merged, and edited by hand.

use std::fs;

use rigyard::model::Model;
use rigyard::project::{Project, ProjectFile, SourcePath, has_comments};

use crate::gltf::{textured, write};
use crate::saving::opened;
use crate::support::*;

fn with_source(path: &str) -> String {
    format!(
        "(version: 1, sources: [(id: 1, path: {path:?})], objects: [(id: 1, name: \"Level\", look: Model(source: 1))])"
    )
}

#[test]
fn a_source_is_found_whatever_its_slashes_case_and_accents() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "Art/Café 箱.glb", fs::read(repository("assets/crate.glb")).unwrap());
    let triangles = open(&repository("assets/crate.glb")).triangles();
    for path in
        ["../Art/Café 箱.glb", "..\\Art\\Café 箱.glb", "./../ART/CAFÉ 箱.GLB", "../art/Cafe\u{301} 箱.glb"]
    {
        let project = write(folder.path(), "niveaux é/a.RON", with_source(path));
        assert_eq!(open(&project).triangles(), triangles, "{path}");
    }
}

#[test]
fn a_moved_folder_opens_and_saves_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let level = write(folder.path(), "old/art/crate.glb", fs::read(repository("assets/crate.glb")).unwrap());
    let saved =
        ProjectFile::save(&Project::of_model(SourcePath::file(&level)), &folder.path().join("old/a.ron"))
            .unwrap();
    fs::rename(folder.path().join("old"), folder.path().join("new")).unwrap();
    let moved = open(&folder.path().join("new/a.ron"));
    assert!(moved.triangles() > 0);
    assert_eq!(ProjectFile::save(&moved.project, &folder.path().join("new/a.ron")).unwrap().text, saved.text);
}

#[cfg(unix)]
#[test]
fn a_project_behind_a_link_keeps_its_paths_from_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "game/crate.glb", fs::read(repository("assets/crate.glb")).unwrap());
    let (real, link) =
        (write(folder.path(), "game/a.ron", with_source("crate.glb")), folder.path().join("link.ron"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let scene = open(&link);
    assert!(scene.triangles() > 0);
    assert_mentions(&ProjectFile::save(&scene.project, &link).unwrap().text, &["path: \"crate.glb\""]);
}

#[test]
fn a_save_keeps_the_files_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    let plain = ProjectFile::save(&Project::default(), &folder.path().join("a.ron")).unwrap();
    let windows = plain.text.replace('\n', "\r\n");
    fs::write(&plain.path, &windows).unwrap();
    let saved = ProjectFile::save(&ProjectFile::open(&plain.path).unwrap().project, &plain.path).unwrap();
    assert!(!plain.text.contains('\r') && !saved.changed_on_disk());
    assert_eq!(fs::read_to_string(&plain.path).unwrap(), windows);
}

#[test]
fn a_fault_is_placed_through_comments_lookalikes_and_any_layout() {
    let lines = [
        "// id: 2, parent: 9, version: 3",
        "Project(version:1,",
        "  objects: [ /* (id: 2, /* nested */ parent: 9) */",
        "    (name: \"id: 2, parent: 9 \\\" )\", id: 1, parent: 2),",
        "    (name: r#\"a \" ) b\"#, id : 2,",
        "     OBJECT),",
        "  ],",
        "  sources: [(id: 2, path: \"a.glb\"),",
        "            SOURCE],",
        "  materials: [(name: \"Ice\"),",
        "              MATERIAL],",
        "  takes: [(object: 2, start: 5, input: Enable),",
        "          TAKE])",
    ];
    let cases: [(&str, &str, &[&str]); 11] = [
        ("OBJECT", "parent: 9", &[":6:6:", "parent is 9, but no object has that id"]),
        ("OBJECT", "look: Model(source: 7)", &[":6:18:", "no source has that id"]),
        (
            "OBJECT",
            "), (id: 1, name: \"Twin\"",
            &[":6:10:", "\"Twin\": id is used twice", "first is at line 4"],
        ),
        ("OBJECT", "parts: [Body(Static), Body(Static)]", &[":6:28:", "twice"]),
        ("OBJECT", "Transfrom: ()", &[":6:6:", "no field `Transfrom`", "did you mean `transform`?"]),
        ("OBJECT", "colour: 1", &[":6:6:", "`colour`", "expected one of"]),
        ("SOURCE", "(id: 2, path: \"art/b.glb\")", &[":9:14:", "\"b.glb\": id is used twice"]),
        ("MATERIAL", "(name: \"Ice\")", &[":11:16:", "used twice", "first is at line 10"]),
        ("TAKE", "(object: 2, start: 9, input: ChangeLayer(layer: \"Fog\"))", &[":13:52:", "no such layer"]),
        ("TAKE", "(object: 8, start: 5, input: Enable)", &[":13:12:", "object is 8"]),
        ("TAKE", "\n>>>>>>> theirs\n", &[":14:1:", "merge conflict"]),
    ];
    let with = |slot: &str, text: &str, end: &str| {
        let filled = format!("\u{feff}{}", lines.join(end)).replace(slot, text);
        ["OBJECT", "SOURCE", "MATERIAL", "TAKE"].iter().fold(filled, |all, slot| all.replace(slot, ""))
    };
    assert_eq!(opened(with("TAKE", "", "\n")).unwrap().objects[1].name, "a \" ) b");
    for (slot, text, words) in cases {
        for end in ["\n", "\r\n"] {
            assert_mentions(&opened(with(slot, text, end)).unwrap_err(), words);
        }
    }
}

#[test]
fn slashes_in_strings_are_not_comments() {
    assert!(!has_comments(r##"(a: r#"say "//" \"#, b: "\\", c: "\" /*")"##));
    assert!(has_comments(r#"(a: r"\") // so"#));
}

#[test]
fn what_git_leaves_in_a_files_place_is_named() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
    assert_mentions(&opened(pointer).unwrap_err(), &["git lfs pull"]);
    let (folder, file) = (tempfile::tempdir().unwrap(), textured("big"));
    write(folder.path(), "big", pointer);
    let read = |text: String| Model::read(text.as_bytes(), Some(folder.path()));
    assert_mentions(&read(file.text("big")).unwrap_err().to_string(), &["buffer \"big\"", "git lfs pull"]);
    assert_mentions(&read(file.embedded()).unwrap().warnings[0], &["texture \"big\"", "git lfs pull"]);
    assert_mentions(
        &read("{\n<<<<<<< HEAD\n}".into()).unwrap_err().to_string(),
        &["merge conflict", "line 2"],
    );
}
