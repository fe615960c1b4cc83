//! `rigyard audit`, and audits as checks.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::project::ProjectFile;
use serde_json::Value;
use tempfile::TempDir;

use super::buildings::{Fault, Plan};
use crate::cli::rigyard;
use crate::support::*;

fn saved(sketch: &Sketch) -> TempDir {
    let folder = TempDir::new().unwrap();
    ProjectFile::save(&sketch.project, &folder.path().join("level.ron")).unwrap();
    folder
}

fn vector(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn the_example_has_one_fault_of_each_kind_and_its_sound_court_has_none() {
    let run = |more: &[&str]| rigyard(&repository("projects"), &[&["audit", "audit.ron"], more].concat());
    let faulty = run(&["--json"]);
    assert_eq!(faulty.status, 1, "{}", faulty.errors);
    let report: Value = serde_json::from_str(&faulty.out).unwrap();
    let planted = [
        ("leak", vec3(-13.8, 0.0, 1.15)),
        ("trap", vec3(-5.25, -1.5, 1.25)),
        ("snag", vec3(-4.0, 0.0, -2.15)),
        ("crack", vec3(-10.54, 0.0, 1.25)),
    ];
    assert_eq!(report["findings"].as_array().unwrap().len(), planted.len(), "{report}");
    for (finding, (kind, position)) in report["findings"].as_array().unwrap().iter().zip(planted) {
        assert_eq!(finding["kind"], kind);
        assert_close(vector(&finding["position"]), position, 0.5);
    }

    let sound = run(&["--character", "Second tester", "--walkers", "5"]);
    assert_eq!(sound.status, 0, "{}", sound.out);
    assert_mentions(&sound.out, &["\"Second tester\"", "0 findings"]);
}

#[test]
fn the_paths_are_unbroken_and_stay_clear_inside_a_sealed_room() {
    let folder = saved(&Plan::room(None).build());
    let flags = "audit level.ron --start -1,0.5,-2 --walkers 3 --seconds 4 --seed 9 --paths walks.csv --json";
    let report = rigyard(folder.path(), &flags.split(' ').collect::<Vec<_>>()).json();
    assert_close(vector(&report["start"]), vec3(-1.0, 0.0, -2.0), 1e-3);
    assert!(report["moves"].as_u64().unwrap() > 3 * 240);

    let mut file = csv::Reader::from_path(folder.path().join("walks.csv")).unwrap();
    assert_eq!(file.headers().unwrap(), vec!["walker", "tick", "x", "y", "z"]);
    let rows: Vec<(usize, usize, Vec3)> = file.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 3 * 241);
    for (index, &(walker, tick, at)) in rows.iter().enumerate() {
        assert_eq!((walker, tick), (index / 241, index % 241));
        assert!(at.x.abs().max(at.z.abs()) < 3.7 && (0.9..2.1).contains(&at.y), "{at}");
        assert!(tick == 0 || at.distance(rows[index - 1].2) < 0.15);
    }
    assert!(
        rows.iter().any(|row| row.2.y > 1.8) && rows.iter().any(|row| row.2.x.abs().max(row.2.z.abs()) > 3.6)
    );
}

#[test]
fn bad_input_is_refused_with_the_way_out() {
    let folder = saved(&Plan::room(None).build());
    let run = |flags: &[&str]| rigyard(folder.path(), &[&["audit", "level.ron"], flags].concat());
    run(&["--start", "4.15,1,0"]).assert_refused(&["level.ron", "inside \"East\""]);
    run(&["--start", "50,1,0"]).assert_refused(&["over nothing"]);
    run(&["--start", "1,2"]).assert_refused(&["three numbers"]);
    run(&["--start", "1,nan,2"]).assert_refused(&["must be a number"]);
    run(&["--seconds", "inf"]).assert_refused(&["--seconds"]);
    run(&["--walkers", "99999999"]).assert_refused(&["--walkers"]);
    run(&["--character", "East"]).assert_refused(&["no character", "East"]);
    run(&["--paths", "level.ron"]).assert_refused(&[".csv"]);
}

#[test]
fn a_finding_fails_the_command_and_a_check_until_it_is_marked_as_intended() {
    let mut sketch = Plan::room(Some(Fault::Pit)).build();
    let check = |name: &str, kind, start| Check {
        name: name.to_owned(),
        measure: Measure::Findings(Findings { kind, start }),
        during: Span::default(),
        must_be: Bound::AtMost(0.0),
    };
    sketch.project.checks = vec![
        check("All", None, None),
        check("Leaks", Some(FindingKind::Leak), None),
        check("Lost", None, Some(Vec3::splat(90.0))),
    ];
    let outcomes = |sketch: &Sketch| {
        let folder = saved(sketch);
        let checked: Value =
            serde_json::from_str(&rigyard(folder.path(), &["check", "level.ron", "--json"]).out).unwrap();
        assert_mentions(checked["checks"][2]["reason"].as_str().unwrap(), &["over nothing"]);
        let values = [0, 1]
            .map(|at| (checked["checks"][at]["passed"] == true, checked["checks"][at]["value"].as_f64()));
        (rigyard(folder.path(), &["audit", "level.ron"]).status, values)
    };
    assert_eq!(outcomes(&sketch), (1, [(false, Some(1.0)), (true, Some(0.0))]));
    let at = vec3(0.0, -2.0, 0.0);
    sketch.project.audit.intended = vec![Intended { kind: FindingKind::Leak, at, covers: Vec::new() }];
    assert_eq!(outcomes(&sketch).0, 1);
    sketch.project.audit.intended = vec![Intended { kind: FindingKind::Trap, at, covers: Vec::new() }];
    assert_eq!(outcomes(&sketch), (0, [(true, Some(0.0)); 2]));
}
