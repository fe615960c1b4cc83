//! `rigyard check` and `rigyard sweep`.

use rigyard::project::ProjectFile;
use rigyard::sim::signals::SIGNALS;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::cli::rigyard;

fn saved(fall: &Fall) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    ProjectFile::save(&fall.sketch.project, &folder.path().join("fall.ron")).unwrap();
    folder
}

#[test]
fn check_exits_with_1_only_when_a_check_fails() {
    let mut fall = Fall::new();
    assert_mentions(&rigyard(saved(&fall).path(), &["check", "fall.ron"]).errors, &["no checks"]);
    fall.check(Measure::Count(fall.when(Happening::Enters(None))), [0.0, 2.0], Bound::AtLeast(1.0));
    let report = rigyard(saved(&fall).path(), &["check", "fall.ron", "fall.ron", "--json"]).json();
    let line = json!({"project": "fall.ron", "name": "Check 1", "passed": true, "value": 1.0, "tick": 120, "reason": null});
    assert_eq!(report["checks"], json!([line, line]));

    fall.sketch.project.objects.remove(1);
    let outcome = rigyard(saved(&fall).path(), &["check", "fall.ron"]);
    assert_eq!(outcome.status, 1);
    assert_mentions(&outcome.out, &["FAIL", "Check 1", "deleted", "0 passed, 1 failed"]);
    rigyard(saved(&fall).path(), &["check", "fall.ron", "absent.ron"]).assert_refused(&["absent.ron"]);
}

#[test]
fn sweep_writes_a_row_for_each_variant_with_the_hash_that_run_gives() {
    let mut fall = Fall::new();
    fall.sketch.object(fall.ball).name = "=1+1".to_owned();
    let folder = saved(&fall);
    let words = "sweep fall.ron --vary =1+1 body.gravity_factor 1 2 2 --vary World settings.gravity.y -9.81 -1.81 3 \
        --measure lowest =1+1 vy --to 0.5 --csv out.csv";
    assert_eq!(rigyard(folder.path(), &words.split(' ').collect::<Vec<_>>()).status, 0);
    let mut csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    let headings =
        ["'=1+1 body.gravity_factor", "World settings.gravity.y", "measure", "ticks", "state_hash"];
    assert!(csv.headers().unwrap().iter().eq(headings));
    let rows: Vec<(f32, f32, f32, u32, String)> = csv.deserialize().map(Result::unwrap).collect();
    assert_eq!((rows.len(), rows[4].0, rows[4].1), (6, 2.0, -5.81));
    rows.iter().for_each(|(factor, gravity, speed, ..)| assert_near(*speed, factor * gravity * 0.5, 1e-3));
    assert_eq!(
        rigyard(folder.path(), &["run", "fall.ron", "--ticks", "30", "--json"]).json()["state_hash"],
        rows[0].4
    );
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused_with_what_would() {
    let folder = saved(&Fall::new());
    let cases: [(&str, &[&str]); 8] = [
        ("Bal body.mass 1 2 2 --measure mean Ball y", &["no object \"Bal\""]),
        ("Ball body.weight 1 2 2 --measure mean Ball y", &["body.weight", "body.mass"]),
        ("Ball body.mass -1 2 2 --measure mean Ball y", &["body.mass is -1"]),
        ("Ball body.mass 1 2 99999999 --measure mean Ball y", &["10000 variants"]),
        ("Ball body.mass 1 2 2 --measure mean Ball height", &["no signal", "speed"]),
        ("Ball body.mass 1 2 2 --measure count Ball flies", &["not a measure"]),
        ("Ball body.mass 1 2 2 --measure mean Ball y --to inf", &["during.to"]),
        ("Ball body.mass 1 2 2 --check Absent", &["no check \"Absent\""]),
    ];
    for (words, said) in cases {
        let arguments: Vec<_> = ["sweep", "fall.ron", "--vary"].into_iter().chain(words.split(' ')).collect();
        rigyard(folder.path(), &arguments).assert_refused(said);
    }
}

#[test]
fn the_csv_has_a_column_for_every_signal_and_rows_for_probes_when_asked() {
    let mut fall = Fall::new();
    fall.sketch.add("Ray", vec3(9.0, 1.0, 0.0), [Part::Probe(Probe::default())]);
    let folder = saved(&fall);
    rigyard(folder.path(), &["run", "fall.ron", "--ticks", "0", "--csv", "out.csv", "--all"]);
    let mut csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    assert!(csv.headers().unwrap().iter().skip(3).eq(SIGNALS.iter().map(|signal| signal.key)));
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv.deserialize().map(Result::unwrap).collect();
    assert_eq!((&*rows[1]["object"], &*rows[1]["x"]), ("Ray", ""));
    assert_near(rows[1]["probe_distance"].parse().unwrap(), 1.0, 1e-4);
}

#[test]
fn the_csv_fills_the_columns_of_feet_look_ats_and_springs() {
    let (folder, project) = (tempfile::tempdir().unwrap(), repository("projects/humanoid.ron"));
    rigyard(folder.path(), &["run", project.to_str().unwrap(), "--ticks", "2", "--csv", "out.csv", "--all"]);
    let mut csv = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv.deserialize().map(Result::unwrap).collect();
    for column in ["feet_planted", "look_error", "spring_swing"] {
        assert!(rows.iter().any(|row| !row[column].is_empty()), "{column}");
    }
}

#[test]
fn a_sweep_names_the_checks_that_each_variant_breaks() {
    let mut fall = Fall::new();
    // It lands after 1.43 s, and at twice the gravity after 1.01 s. The sweep's own measure ends sooner than either.
    fall.check(Measure::TimeUntil(fall.when(Happening::Touches(None))), [0.0, 2.0], Bound::AtMost(1.2));
    let words =
        "sweep fall.ron --vary Ball body.gravity_factor 1 2 2 --measure lowest Ball vy --to 0.5 --checks";
    let out = rigyard(saved(&fall).path(), &words.split(' ').collect::<Vec<_>>()).out;
    let mut csv = csv::Reader::from_reader(out.as_bytes());
    assert_eq!(&csv.headers().unwrap()[4], "broken_checks");
    let rows: Vec<(f32, f32, u32, String, String)> = csv.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|it| (it.2, &*it.4)).collect::<Vec<_>>(), [(30, "Check 1"), (30, "")]);
}
