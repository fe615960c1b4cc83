//! The example project, from outside the editor.

use glam::Vec3;
use rigyard::Simulation;

use crate::cli::rigyard;
use crate::support::*;

#[test]
fn the_command_line_and_the_library_report_soft_bodies() {
    let (path, folder) = (repository("projects/soft_bodies.ron"), tempfile::tempdir().unwrap());
    let mut run = Simulation::open(&path).unwrap();
    run.seek(10);
    let centre = Vec3::from(run.object("Jelly").unwrap().position);
    assert_near(centre.y, 1.9 - 0.5 * GRAVITY / 36.0, 0.01);
    let corners = run.soft_triangles("Jelly").unwrap().concat();
    assert_close(corners.iter().map(|&it| Vec3::from(it)).sum::<Vec3>() / corners.len() as f32, centre, 1e-3);
    assert!(run.soft_triangles("Crate").is_none());

    let arguments = ["run", path.to_str().unwrap(), "--ticks", "10", "--json", "--csv", "run.csv"];
    let report = rigyard(folder.path(), &arguments).json();
    let jelly = report["objects"].as_array().unwrap().iter().find(|it| it["name"] == "Jelly").unwrap();
    assert_near(jelly["position"][1].as_f64().unwrap() as f32, centre.y, 1e-6);
    let mut csv = csv::Reader::from_path(folder.path().join("run.csv")).unwrap();
    let volume = csv.headers().unwrap().iter().position(|key| key == "volume").unwrap();
    let row = csv.records().map(Result::unwrap).find(|row| &row[2] == "Jelly").unwrap();
    assert_near(row[volume].parse().unwrap(), 0.343, 1e-4);
}
