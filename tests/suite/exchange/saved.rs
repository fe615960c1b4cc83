//! Exports that a project keeps, bakes that are refused, and commands that are interrupted.

use rigyard::editor::{Action, Answer, Export, Intent, Prompt, SavedExports};
use rigyard::project::{ExportContent, ProjectFile};

use super::commands::{falling, rigyard, saved};
use super::*;
use crate::editor::{editor_of, settle};

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn one_command_makes_all_the_saved_exports_again_wherever_the_project_has_gone() {
    let folder = saved(&super::clips::walking(1.4));
    let run = |arguments: &str| rigyard(folder.path(), arguments);
    run("export drop.ron --all").assert_refused(&["keeps no exports", "--save"]);
    run("export drop.ron -o level.glb --profile unreal --collision-only --save --json").json();
    let clip = "export drop.ron -o walk.glb --bake 150 --from 30 --object humanoid --name Stroll --in-place --loop --fps 30 --save --json";
    assert_near(run(clip).json()["clip"]["speed"].as_f64().unwrap() as f32, 1.4, 0.03);
    run(clip).json();
    assert_mentions(
        &std::fs::read_to_string(folder.path().join("drop.ron")).unwrap(),
        &["path: \"walk.glb\""],
    );

    // Beside the first, so that the path of the model still leads to it.
    let moved = tempfile::tempdir().unwrap();
    std::fs::copy(folder.path().join("drop.ron"), moved.path().join("drop.ron")).unwrap();
    assert_eq!(
        rigyard(moved.path(), "export drop.ron --all --json").json()["exports"].as_array().unwrap().len(),
        2
    );
    for name in ["level.glb", "walk.glb"] {
        assert!(
            std::fs::read(moved.path().join(name)).unwrap()
                == std::fs::read(folder.path().join(name)).unwrap()
        );
    }
    run("export drop.ron -o a.glb --bake 9 --object Floor").assert_refused(&["\"Floor\"", "\"humanoid\""]);
    run("export drop.ron -o a.glb --bake 9 --fps 0").assert_refused(&["fps is 0"]);
    run("export drop.ron -o a.glb --loop").assert_refused(&["--bake"]);
    run("export drop.ron -o a.glb --bake 9 --in-place --root-motion").assert_refused(&["--in-place"]);
}

#[test]
fn the_editor_keeps_an_export_from_its_report_as_one_step_and_writes_it_again() {
    let (folder, mut editor) = (tempfile::tempdir().unwrap(), editor_of(&falling().project));
    let again = Action::SavedExports(SavedExports::WriteAll);
    assert_mentions(editor.why_disabled(again).unwrap(), &["keeps no exports"]);
    editor.apply(Action::Export(Export::CollisionOnly(Profile::Godot)));
    editor.apply(Intent::Answer(Answer::Typed(folder.path().join("solid"))));
    settle(&mut editor);
    assert!(matches!(editor.prompt(), Some(Prompt::Exported(_, Some(_)))));
    editor.apply(Intent::Answer(Answer::Yes));
    std::fs::remove_file(folder.path().join("solid.glb")).unwrap();
    editor.apply(again);
    settle(&mut editor);
    assert_eq!(names_in(folder.path()), ["solid.glb"]);
    editor.apply(Action::Undo);
    assert!(editor.scene().project.exports.is_empty() && !editor.document().is_unsaved());
}

#[test]
fn the_exports_of_format_2_are_read() {
    let file = ProjectFile::open(&repository("tests/formats/format-2.ron")).unwrap();
    let [level, _, clip] = &file.project.exports[..] else { panic!("{:?}", file.project.exports) };
    assert_eq!(level.path, repository("tests/formats/out/level.glb"));
    assert!(
        matches!(&clip.content, ExportContent::Clip(it) if it.looped && it.fps == Some(30) && it.cloth_bones == 8)
    );
}

#[test]
fn a_bake_that_would_be_too_large_is_refused_within_a_few_ticks() {
    let (folder, scene, mut ticks) = (tempfile::tempdir().unwrap(), super::clips::walking(1.4).scene(), 0);
    let mut count = || {
        ticks += 1;
        true
    };
    let error = gltf::bake(&scene, 0..=900_000, &folder.path().join("out.glb"), &mut count).unwrap_err();
    assert_mentions(&error.to_string(), &["would take about", "256 MB", "bake at most"]);
    assert!(ticks < 12 && names_in(folder.path()).is_empty(), "{ticks}");
}

#[test]
#[cfg(unix)]
fn an_interrupted_command_leaves_no_file() {
    use std::os::unix::process::ExitStatusExt;
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let (folder, start) = (saved(&falling()), std::time::Instant::now());
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rigyard"));
        command
            .current_dir(folder.path())
            .args(["run", "drop.ron", "--ticks", "2000000", "--csv", "out.csv", "--all"]);
        let mut child = command.spawn().unwrap();
        while names_in(folder.path()).len() < 2 && start.elapsed() < crate::editor::PATIENCE {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let was_writing = names_in(folder.path()).len() == 2;
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!((child.wait().unwrap().signal(), was_writing), (Some(signal), true));
        assert_eq!(names_in(folder.path()), ["drop.ron"]);
    }
}
