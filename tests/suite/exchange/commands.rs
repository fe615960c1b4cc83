//! Exports as people ask for them: from the command line and from the File menu.

use rigyard::editor::{Action, Answer, Export, Intent, Prompt};
use rigyard::project::{Project, ProjectFile, SourcePath};

use super::*;
use crate::cli::Outcome;
use crate::editor::{editor_of, hash_at, select, settle};

pub fn rigyard(folder: &Path, arguments: &str) -> Outcome {
    crate::cli::rigyard(folder, &Vec::from_iter(arguments.split(' ')))
}

/// A ball with a formula for a name, which lands after half a second.
pub fn falling() -> Sketch {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body("=1+1", Vec3::Y * (0.5 + GRAVITY / 8.0), Shape::sphere(0.5), Dynamics::default());
    sketch.add("<Hero>", Vec3::X * 5.0, [Part::Character(Character::default())]);
    sketch
}

pub fn saved(sketch: &Sketch) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    ProjectFile::save(&sketch.project, &folder.path().join("drop.ron")).unwrap();
    folder
}

pub fn rows(path: &Path) -> Vec<Vec<String>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn an_export_goes_through_info_new_and_run() {
    let folder = saved(&falling());
    let run = |arguments: &str| rigyard(folder.path(), arguments);
    let exported = run("export drop.ron -o drop.glb --profile godot");
    assert_eq!((exported.status, exported.out.as_str()), (0, "drop.glb: 2 bodies, 3 shapes, 0 joints\n"));
    assert_mentions(&exported.errors, &["warning: a character", "\"<Hero>\""]);
    assert_eq!(run("export drop.ron -o drop.gltf --json").json()["notes"][0]["names"], json!(["<Hero>"]));

    let info = run("info drop.glb --json").json();
    assert_eq!([&info["bodies"], &info["colliders"], &info["warnings"]], [&json!(2), &json!(2), &json!([])]);
    assert_eq!(run("new drop.glb -o again.ron").status, 0);
    let objects = ["drop.ron", "drop.glb", "again.ron"]
        .map(|file| run(&format!("run {file} --ticks 120 --json")).json()["objects"].take());
    assert!(objects[1] == objects[0] && objects[2] == objects[0]);

    assert_eq!(run("export drop.ron -o baked.glb --bake 60").status, 0);
    assert_eq!(run("info baked.glb --json").json()["animations"], 1);
    run("export drop.ron -o out.fbx").assert_refused(&["out.fbx", ".glb or .gltf"]);
    run("export drop.glb -o drop.glb").assert_refused(&["is a source"]);
    run("export drop.ron -o out.glb --bake 0").assert_refused(&["--bake"]);
    run("export drop.ron -o nowhere/out.glb").assert_refused(&["cannot write", "nowhere"]);
    run("export drop.ron -o out.csv --plot mood").assert_refused(&["\"mood\"", "height"]);
    run("export drop.ron -o out.csv --plot speed --object Nobody").assert_refused(&["\"Nobody\""]);
    run("export drop.ron -o drop.ron --events").assert_refused(&[".csv"]);
}

#[test]
fn plots_and_events_are_tables_in_which_a_formula_stays_text() {
    let folder = saved(&falling());
    rigyard(
        folder.path(),
        "export drop.ron -o plots.csv --plot speed --plot height --object =1+1 --ticks 40 --json",
    )
    .json();
    let table = rows(&folder.path().join("plots.csv"));
    assert_eq!(table[0], ["tick", "time", "'=1+1 speed (m/s)", "'=1+1 height (m)"]);
    assert_eq!((table.len(), &table[16][..2]), (42, &["15".to_owned(), "0.25".to_owned()][..]));
    assert_near(table[16][2].parse().unwrap(), GRAVITY * 0.25, 1e-3);

    rigyard(folder.path(), "export drop.ron -o events.csv --events --ticks 60 --json").json();
    let table = rows(&folder.path().join("events.csv"));
    let landing = table.iter().find(|row| row[3] == "'=1+1").unwrap();
    assert_eq!(
        [&table[0].join(","), &landing[2], &landing[4]],
        ["tick,time,kind,a,b", "collision_enter", "Floor"]
    );
    assert_near(landing[1].parse().unwrap(), 0.5, 0.04);
}

#[test]
fn a_plot_is_a_picture_of_its_curve() {
    let folder = saved(&falling());
    rigyard(folder.path(), "export drop.ron -o speed.png --plot speed --object =1+1 --ticks 60 --json")
        .json();
    let picture = image::open(folder.path().join("speed.png")).unwrap().into_rgb8();
    // The speed peaks as it lands, half way along the chart.
    let on_curve =
        picture.enumerate_pixels().filter(|(x, _, pixel)| *x < 960 && pixel[2] > 150 && pixel[0] < 60);
    let (x, y, _) = on_curve.min_by_key(|(_, y, _)| *y).unwrap();
    assert!((490..540).contains(&x) && y < 80, "{x}, {y}");

    rigyard(folder.path(), "export drop.ron -o speed.svg --plot speed --ticks 60 --json").json();
    assert_mentions(
        &std::fs::read_to_string(folder.path().join("speed.svg")).unwrap(),
        &["Speed (m/s)", "&lt;Hero&gt;"],
    );
}

#[test]
fn a_packed_project_runs_the_same_with_its_originals_gone() {
    let originals = tempfile::tempdir().unwrap();
    let mut project = Project::default();
    // Two models of one name, whose buffers share a name too and lie outside their folders.
    for (side, size) in [("a", 4.0), ("b", 6.0)] {
        let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::new(size, 1.0, size)));
        file.json["images"] = json!([{"uri": "wall%20paper.png"}, {"uri": "gone.png"}]);
        let folder = originals.path().join(side).join("models");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("level.gltf"), file.text("../data.bin")).unwrap();
        std::fs::write(folder.join("../data.bin"), &file.buffer).unwrap();
        image::RgbImage::new(1, 1).save(folder.join("wall paper.png")).unwrap();
        let look = rigyard::project::Look::Model {
            source: project.add_source(SourcePath::file(&folder.join("level.gltf")), 1.0),
        };
        project.objects.push(Object { look: Some(look), ..Object::new(project.next_id(), side) }.into());
    }
    project.add_source(SourcePath::Embedded("crate.glb".to_owned()), 1.0);
    let mut sketch = Sketch { project };
    sketch.body("Ball", Vec3::new(2.5, 2.0, 0.0), Shape::sphere(0.2), Dynamics::default());
    let (elsewhere, before) = (tempfile::tempdir().unwrap(), sketch.run().position(90, ObjectId(3)));
    let report = rigyard::exchange::pack(&sketch.scene(), "Level", &elsewhere.path().join("pack")).unwrap();
    assert!(report.files.len() == 8 && report.files.iter().all(|file| file.is_file()), "{:?}", report.files);
    assert_mentions(&report.notes.iter().next().unwrap().to_string(), &["gone.png"]);

    drop(originals);
    std::fs::rename(elsewhere.path().join("pack"), elsewhere.path().join("moved")).unwrap();
    let scene = open(&elsewhere.path().join("moved/Level.ron"));
    scene.require_sources().unwrap();
    assert_eq!(Run::of(scene).position(90, ObjectId(3)), before);
    rigyard(elsewhere.path(), "export moved/Level.ron --pack -o moved")
        .assert_refused(&["new or empty folder"]);
    assert_eq!(rigyard(elsewhere.path(), "export moved/Level.ron --pack -o again").status, 0);
    assert_eq!(std::fs::read_dir(elsewhere.path()).unwrap().count(), 2);
}

#[test]
fn each_export_of_the_file_menu_writes_its_file_and_asks_before_replacing_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = editor_of(&falling().project);
    assert_mentions(editor.why_disabled(Action::Export(Export::Bake)).unwrap(), &["Play first"]);
    hash_at(&mut editor, 40);
    editor.apply(Intent::SetLoop(Some((10, 19))));
    select(&mut editor, &["=1+1"]);
    let exports = PROFILES.map(Export::Physics).into_iter().chain([Export::Bake]).chain(Export::OTHERS);
    for (number, export) in exports.enumerate() {
        editor.apply(Action::Export(export));
        editor.choose_plots(editor.watched(), vec!["Speed"]);
        editor.apply(Intent::Answer(Answer::Typed(folder.path().join(number.to_string()))));
        settle(&mut editor);
        assert_eq!(
            matches!(editor.prompt(), Some(Prompt::Exported(..))),
            number < 3,
            "{:?}",
            editor.prompt()
        );
        editor.apply(Intent::Answer(Answer::Cancel));
    }
    for name in ["0.glb", "1.glb", "2.glb", "3/Test.ron", "4.csv", "5.png", "6.csv"] {
        assert!(folder.path().join(name).is_file(), "{name}");
    }
    let table = folder.path().join("4.csv");
    assert_eq!((rows(&table).len(), rows(&table)[1][0].as_str()), (11, "10"));
    editor.apply(Action::Export(Export::Events));
    editor.apply(Intent::Answer(Answer::Typed(table.clone())));
    assert!(matches!(editor.prompt(), Some(Prompt::Replace { .. })) && rows(&table).len() == 11);
    editor.apply(Intent::Answer(Answer::Yes));
    settle(&mut editor);
    assert_eq!(rows(&table)[0][2], "kind");
    assert!(!editor.document().is_unsaved());
}
