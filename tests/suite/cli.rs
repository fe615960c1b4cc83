//! The command line, as scripts use it.

use std::path::Path;
use std::process::Command;

use glam::{Vec3, vec3};
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::project::ProjectFile;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::gltf_files::GltfSketch;
use crate::support::*;

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 0, "{}", self.errors);
        serde_json::from_str(&self.out).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.status, self.out.as_str()), (2, ""), "{}", self.errors);
        assert_mentions(&self.errors, words);
    }
}

pub fn rigyard(folder: &Path, arguments: &[&str]) -> Outcome {
    Outcome::of(Command::new(env!("CARGO_BIN_EXE_rigyard")).current_dir(folder).args(arguments))
}

fn level() -> TempDir {
    GltfSketch::of_mesh(&primitives::cuboid(vec3(2.0, 4.0, 6.0))).file().0
}

/// `drop.ron`: a ball that falls 1 m through a trigger onto a floor, beside a lift.
fn drop_project(ball: &str) -> TempDir {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body(ball, Vec3::Y * 1.1, Shape::sphere(0.1), weighing(1.0));
    sketch.add("Gate", Vec3::Y * 0.6, [trigger(cube(0.2))]);
    sketch.add(
        "Lift",
        vec3(5.0, 1.0, 0.0),
        [Part::Body(Body::Kinematic(Kinematics::default())), collider(cube(1.0))],
    );
    let folder = tempfile::tempdir().unwrap();
    ProjectFile::save(&sketch.project, &folder.path().join("drop.ron")).unwrap();
    folder
}

#[test]
fn info_counts_what_is_in_a_level_and_in_a_project() {
    let expected = json!({
        "triangles": 12, "collision_triangles": 12, "bounds": {"min": [-1.0, -2.0, -3.0], "max": [1.0, 2.0, 3.0]},
        "joints": 0, "animations": 0, "bodies": 0, "colliders": 1, "spawns": 0, "warnings": [],
    });
    let folder = level();
    assert_eq!(rigyard(folder.path(), &["info", "level.glb", "--json"]).json(), expected);
    assert_mentions(
        &rigyard(folder.path(), &["info", "level.glb"]).out,
        &["triangles   12", "problems    0"],
    );

    let report = rigyard(drop_project("Ball").path(), &["info", "drop.ron", "--json"]).json();
    assert_eq!(
        [&report["bounds"], &report["bodies"], &report["colliders"]],
        [&Value::Null, &json!(2), &json!(4)]
    );
}

#[test]
fn new_makes_the_project_that_a_level_stands_for_and_it_can_be_moved() {
    let folder = level();
    std::fs::create_dir(folder.path().join("projects")).unwrap();
    assert_eq!(rigyard(folder.path(), &["new", "level.glb", "-o", "projects/a.ron"]).status, 0);
    assert_mentions(
        &std::fs::read_to_string(folder.path().join("projects/a.ron")).unwrap(),
        &["\"../level.glb\""],
    );
    let expected = rigyard(folder.path(), &["info", "level.glb", "--json"]).json();
    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::rename(folder.path(), elsewhere.path().join("moved")).unwrap();
    assert_eq!(rigyard(elsewhere.path(), &["info", "moved/projects/a.ron", "--json"]).json(), expected);
}

#[test]
fn new_replaces_other_work_only_when_forced() {
    let folder = level();
    let new =
        |extra: &[&str]| rigyard(folder.path(), &[&["new", "level.glb", "-o", "a.ron"], extra].concat());
    assert_eq!([new(&[]).status, new(&[]).status], [0, 0]);
    std::fs::write(folder.path().join("a.ron"), "(version: 1)").unwrap();
    new(&[]).assert_refused(&["a.ron", "--force"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("a.ron")).unwrap(), "(version: 1)");
    assert_eq!(new(&["--force"]).status, 0);
}

#[test]
fn run_reports_objects_and_events_by_name() {
    let report = rigyard(drop_project("Ball").path(), &["run", "drop.ron", "--ticks", "90", "--json"]).json();
    assert_eq!(report["ticks"], 90);
    assert_eq!(report["state_hash"].as_str().unwrap().len(), 16);
    assert_eq!(
        report["objects"][1],
        json!({"name": "Lift", "position": [5.0, 1.0, 0.0], "velocity": [0.0, 0.0, 0.0]})
    );
    assert_near(report["objects"][0]["position"][1].as_f64().unwrap() as f32, 0.1, 0.002);

    let expected = [
        ("trigger_enter", "Gate", "Ball", 0.3),
        ("trigger_exit", "Gate", "Ball", 0.7),
        ("collision_enter", "Ball", "Floor", 1.0),
    ];
    assert_eq!(report["events"].as_array().unwrap().len(), expected.len());
    for (event, (kind, a, b, fall)) in report["events"].as_array().unwrap().iter().zip(expected) {
        assert_eq!([&event["kind"], &event["a"], &event["b"]], [kind, a, b]);
        assert_near(event["tick"].as_f64().unwrap() as f32, (2.0 * fall / GRAVITY).sqrt() * 60.0 + 0.5, 1.0);
    }
}

#[test]
fn run_writes_a_row_for_each_moving_object_and_tick() {
    for (name, cell) in [("Ball, \"red\"", "Ball, \"red\""), ("=1+1", "'=1+1")] {
        let folder = drop_project(name);
        let report =
            rigyard(folder.path(), &["run", "drop.ron", "--ticks", "60", "--csv", "out.csv", "--json"])
                .json();
        let mut csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
        // The released columns keep their places.
        let joints = ["angle", "speed"]
            .map(|of| (1..=8).map(|nth| format!("joint_{nth}_{of},")).collect::<String>())
            .concat();
        let released = format!(
            "tick,time,object,x,y,z,vx,vy,vz,contacts,speed,angular_speed,impulse,depth,probe_distance,probe_hits,slope,\
             floor_gap,actual_speed,wanted_speed,tip_error,clearance,{joints}foot_slip,body_height,leg_clearance,\
             wall_clearance,mean_strain,greatest_strain,volume,energy,tears,point_vx,point_vy,point_vz"
        );
        assert!(csv.headers().unwrap().iter().collect::<Vec<_>>().join(",").starts_with(&released));
        let rows: Vec<_> = csv.records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), 61 * 2);
        assert!(rows[24].iter().take(3).eq(["12", "0.2", cell]));
        assert_near(rows[24][7].parse().unwrap(), -GRAVITY * 0.2, 1e-4);
        assert_eq!((&rows[24][9], &rows[120][9]), ("0", "1"));
        assert_eq!(rows[120][4].parse::<f64>().unwrap(), report["objects"][0]["position"][1]);
    }
}

#[test]
fn bad_input_and_usage_exit_with_2_and_say_why() {
    let folder = level();
    std::fs::write(folder.path().join("broken.ron"), "(\n    version: 1,\n    objcts: [],\n)").unwrap();
    std::fs::write(folder.path().join("notes.txt"), "").unwrap();
    let cases: [(&[&str], &[&str]); 11] = [
        (&["info", "absent.glb"], &["absent.glb"]),
        (&["run", "absent.ron"], &["absent.ron"]),
        (&["info", "broken.ron"], &["broken.ron:3:5", "objcts"]),
        (&["info", "notes.txt"], &["notes.txt", ".ron"]),
        (&["run", "level.glb", "--ticks", "many"], &["--ticks"]),
        (&["run", "level.glb", "--csv", "absent/out.csv"], &["out.csv"]),
        (&["run", "level.glb", "--csv", "level.glb"], &["--csv"]),
        (&["run", "level.glb", "--csv", "WORK.RON"], &["--csv"]),
        (&["audit", "level.glb", "--paths", "work.ron"], &["--paths"]),
        (&["new", "broken.ron", "-o", "a.ron"], &["broken.ron", ".glb"]),
        (&["new", "level.glb", "-o", "level.glb"], &[".ron"]),
    ];
    for (arguments, words) in cases {
        rigyard(folder.path(), arguments).assert_refused(words);
    }
}

#[test]
fn a_missing_level_is_a_warning_for_info_and_an_error_for_run() {
    let folder = level();
    rigyard(folder.path(), &["new", "level.glb", "-o", "a.ron"]);
    std::fs::remove_file(folder.path().join("level.glb")).unwrap();
    assert_mentions(
        rigyard(folder.path(), &["info", "a.ron", "--json"]).json()["warnings"][0].as_str().unwrap(),
        &["level.glb"],
    );
    rigyard(folder.path(), &["run", "a.ron"]).assert_refused(&["level.glb"]);
}

#[test]
fn warnings_go_to_standard_error_and_names_cannot_steer_the_terminal() {
    let mut sketch = Sketch::default();
    sketch.add("Red\u{1b}[31m", Vec3::ZERO, [dynamic(Dynamics::default())]);
    let folder = tempfile::tempdir().unwrap();
    ProjectFile::save(&sketch.project, &folder.path().join("a.ron")).unwrap();
    let outcome = rigyard(folder.path(), &["run", "a.ron", "--ticks", "1"]);
    assert_eq!(outcome.status, 0);
    assert!(outcome.errors.starts_with("warning: ") && !outcome.out.contains("warning"));
    assert!(outcome.out.contains("Red") && !(outcome.out + &outcome.errors).contains('\u{1b}'));
}
