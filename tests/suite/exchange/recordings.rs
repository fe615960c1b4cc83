//! What the commands and the exports make of a game's recording.

use glam::vec3;

use super::commands::{rigyard, rows};
use super::reader::Reader;
use super::*;
use crate::editor::recordings::{Recorded, fall};

#[test]
fn info_counts_the_level_and_a_table_has_a_copy_only_while_it_lasts() {
    let recorded = Recorded::new();
    let run = |arguments| rigyard(recorded.folder.path(), arguments).json();
    let info = run("info run.ron --json");
    assert_eq!([&info["bodies"], &info["spawns"], &info["warnings"]], [&json!(1), &json!(5), &json!([])]);

    let report = run("run run.ron --ticks 90 --csv run.csv --all --json");
    assert_eq!(report["state_hash"], format!("{:016x}", recorded.hashes[90]));
    let names: Vec<_> = report["objects"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["Hero", "Box #2"]);
    let table = rows(&recorded.folder.path().join("run.csv"));
    for (name, ticks) in [("Hero", 0..=90), ("Box #1", 11..=60), ("Box #2", 21..=90), ("Reach #3", 21..=60)] {
        let own = table.iter().filter(|row| row[2] == name).map(|row| row[0].parse::<Tick>().unwrap());
        assert!(own.eq(ticks), "{name}");
    }

    run("export run.ron -o plots.csv --plot speed --ticks 70 --json");
    let table = rows(&recorded.folder.path().join("plots.csv"));
    let column = table[0].iter().position(|it| it.starts_with("Box #1")).unwrap();
    assert!(
        table[1..]
            .iter()
            .filter(|row| !row[column].is_empty())
            .map(|row| row[0].parse::<Tick>().unwrap())
            .eq(11..=60)
    );
}

#[test]
fn an_export_is_the_level_alone_and_says_so() {
    let recorded = Recorded::new();
    for profile in PROFILES {
        let exported = Exported::of(&recorded.scene(), profile);
        assert_mentions(&exported.notes(), &["spawned copies", "crate #1"]);
        let again = exported.scene();
        assert_eq!(
            (again.def.bodies.len(), again.project.prefabs.len(), again.project.takes.len()),
            (1, 0, 0)
        );
        assert!(!exported.json().to_string().contains("Bone"));
    }
}

#[test]
fn a_bake_shows_each_copy_while_it_lasts() {
    let recorded = Recorded::new();
    let mut run = Run::of(recorded.scene());
    let baked = Exported::baked(&run.scene, 0..=70);
    let file = Reader::open(&baked.path);
    let corners = |name, tick: Tick| file.corners(file.named(name)[0], tick as f32 / 60.0);
    for (name, first, last) in [("crate #1", 11, 60), ("crate #2", 21, 70), ("cloth #4", 21, 60)] {
        assert!((0..=70).filter(|&tick| !corners(name, tick).is_empty()).eq(first..=last), "{name}");
    }
    let place =
        |name, tick: Tick| file.world(file.named(name)[0], Some(tick as f32 / 60.0)).w_axis.truncate();
    assert_close(place("Box #1", 40), vec3(0.0, 3.0 - fall(30), 0.0), 0.05);
    for tick in [21, 35, 60] {
        assert_close(place("Bone 2 #3", tick), run.joint(tick, "Bone 2 #3"), 1e-3);
        let biped = run.position(tick, id_of(&run.scene, "Biped #5"));
        assert_close(place("Biped #5", tick), biped, 1e-3);
    }
    let samplers = file.json["animations"][0]["samplers"].as_array().unwrap().iter();
    let mut starts =
        samplers.map(|it| &file.json["accessors"][it["input"].as_u64().unwrap() as usize]["min"][0]);
    assert!(starts.all(|start| start.as_f64().unwrap() >= 0.0));

    let early = Exported::baked(&run.scene, 0..=15);
    assert!(Reader::open(&early.path).named("crate #2").is_empty());
}

#[test]
fn a_pack_holds_the_models_of_its_prefabs() {
    let (recorded, elsewhere) = (Recorded::new(), tempfile::tempdir().unwrap());
    rigyard::exchange::pack(&recorded.scene(), "Run", elsewhere.path()).unwrap();
    drop(recorded.folder);
    let mut game = rigyard::Simulation::open(elsewhere.path().join("Run.ron")).unwrap();
    game.seek(50);
    assert_eq!(game.state_hash(), recorded.hashes[50]);
}
