//! The level audit: a real level within its budget, the cost of more floor, and a vast ground plane.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::audit::{self, AuditReport, ReportExtras};
use rigyard::parts::*;
use rigyard::project::{Look, Object, Project};
use rigyard::sim::{Models, Scene};

use super::{judge, level, milliseconds, open};

const LEVEL_SECONDS: f64 = 20.0;
const EXAMPLE_SECONDS: f64 = 10.0;
const VAST_FLOOR_SECONDS: f64 = 10.0;
const GROUND_SECONDS: f64 = 60.0;
const TEN_TIMES_THE_FLOOR: f64 = 13.0;
/// The side of a room, in metres.
const ROOM: f32 = 8.0;

/// Seconds on the clock and of all threads, on two of them, with the overlays that the editor asks for.
fn timed(scene: &Scene) -> (AuditReport, f64, f64) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads start");
    let (extras, mut report) = (ReportExtras { maps: true, paths: false }, None);
    let clock = milliseconds(|| {
        report = pool.install(|| audit::run(scene, &scene.project.audit, extras, &Progress::default())).ok();
    });
    let work: f64 = pool.broadcast(|_| crate::clock::clock().as_secs_f64()).iter().sum();
    (report.expect("the level can be audited"), clock / 1000.0, work)
}

pub fn budgets() -> bool {
    let within = |name: &str, scene: &Scene, budget: f64| {
        let (report, clock, work) = timed(scene);
        let (area, moves, places) = (report.reached_area, report.moves, report.places);
        let what = format!(
            "audit of {name}, {area:.0} m², {places} places, {moves} moves, {work:.1} s of processor"
        );
        judge(&what, clock, budget, "s")
    };
    let real = |name: &str, budget: f64| within(name, &open(&level(name)), budget);
    let vault = open(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("projects/vault.ron"));
    let [small, large] = [4, 40].map(|count| timed(&rooms(count)));
    let what = format!(
        "audit of {:.0} m² against {:.0} m², {:.2} s of processor against {:.2} s",
        large.0.reached_area, small.0.reached_area, large.2, small.2
    );
    [
        judge(&what, large.2 / small.2, TEN_TIMES_THE_FLOOR, "×"),
        within("the vault", &vault, EXAMPLE_SECONDS),
        within("a floor of 10 km", &vast_floor(), VAST_FLOOR_SECONDS),
        real("levels/sauerbraten_zdm2.glb", LEVEL_SECONDS),
        real("levels/godot_truck_town/town_model.gltf", GROUND_SECONDS),
    ] == [true; 5]
}

/// A row of furnished rooms, with walkers in proportion.
fn rooms(count: u32) -> Scene {
    let mut project = Project::default();
    project.audit.walkers = count * 5;
    let mut add = |centre: Vec3, piece: Piece| {
        project.objects.push(Arc::new(Object {
            transform: Transform::at(centre),
            look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
            parts: vec![Part::Collider(Collider::default())],
            ..Object::new(ObjectId(project.objects.len() as u64 + 1), "")
        }));
    };
    let block = |x, y, z| Piece::Box(Block { size: vec3(x, y, z) });
    for room in 0..count {
        let at = |x, y, z| vec3(room as f32 * ROOM + x, y, z);
        add(at(0.0, -0.1, 0.0), block(ROOM, 0.2, ROOM));
        add(at(0.0, 0.72, 0.0), Piece::Stairs(Stairs::default()));
        add(at(2.0, 0.4, -2.0), block(1.5, 0.8, 1.0));
        for side in [-0.5, 0.5] {
            add(at(0.0, 2.0, side * ROOM), block(ROOM, 4.0, 0.2));
            let is_end = room == if side < 0.0 { 0 } else { count - 1 };
            add(at(side * ROOM, 2.0, 0.0), block(0.2, 4.0, if is_end { ROOM } else { ROOM - 3.0 }));
        }
    }
    Scene::new(Arc::new(project), Models::default())
}

fn vast_floor() -> Scene {
    let piece = Piece::Box(Block { size: vec3(10_000.0, 1.0, 10_000.0) });
    let floor = Object {
        look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
        parts: vec![Part::Collider(Collider::default())],
        ..Object::new(ObjectId(1), "Floor")
    };
    let project = Project { objects: vec![Arc::new(floor)], ..Project::default() };
    let models = Models::of(&project);
    Scene::new(Arc::new(project), models)
}
