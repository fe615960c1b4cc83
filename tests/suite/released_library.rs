//! A program that uses all of the library as release 0.1 documented it. This file is never edited:
//! if it stops compiling or passing, so do the programs of those who use that release.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use rigyard::{Error, EventKind, EventRecord, ObjectState, QueryFilter, QueryHit, QueryShape, Simulation};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/release-0.1");

/// A ball falls 5 m through a gate, at 10 m/s² and 50 ticks a second. At tick 250 it is lifted away.
fn open() -> Simulation {
    Simulation::open(format!("{FOLDER}/library.ron")).unwrap()
}

#[track_caller]
fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N], tolerance: f32) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{actual:?} is not {expected:?}");
}

#[test]
fn the_types_keep_their_traits() {
    fn value<T: Clone + Debug + PartialEq + Send + Sync>() {}
    fn setting<T: Clone + Debug + Send + Sync + 'static>() {}
    fn error<T: std::error::Error + Display + Send + Sync + 'static>() {}
    fn key<T: Copy + Debug + Eq + std::hash::Hash + Send + Sync + 'static>() {}
    fn shared<T: Debug + Send + Sync + Unpin + 'static>() {}
    value::<ObjectState<'_>>();
    value::<EventRecord<'_>>();
    value::<QueryHit<'_>>();
    setting::<QueryFilter>();
    setting::<QueryShape>();
    error::<Error>();
    key::<EventKind>();
    shared::<Simulation>();
    assert!(format!("{:?}", open()).contains("Simulation"));
}

#[test]
fn projects_and_models_open_by_any_kind_of_path() -> Result<(), Error> {
    let model: PathBuf = Path::new(FOLDER).join("assets/quarry.glb");
    assert!(Simulation::open(&model)?.objects().count() > 0);
    assert_eq!(Simulation::open(model.as_path())?.tick(), 0);
    assert_eq!(Simulation::open(model.to_str().unwrap())?.tick_rate(), 60);
    let mut run = Simulation::open(model.with_file_name("../projects/playground.ron"))?;
    run.seek(120);
    assert!(run.object("Rubber ball").is_some());

    let error: Error = Simulation::open("no such level.ron").unwrap_err();
    assert!(error.to_string().contains("no such level.ron"));
    Ok(())
}

#[test]
fn time_goes_forward_and_back_to_the_same_state() {
    let mut run = open();
    let (tick, rate, start): (u32, u32, u64) = (run.tick(), run.tick_rate(), run.state_hash());
    assert_eq!((tick, rate), (0, 50));
    for _ in 0..70 {
        let () = run.step();
    }
    let stepped = run.state_hash();
    assert!(run.tick() == 70 && stepped != start);
    let () = run.seek(300);
    run.seek(70);
    assert_eq!((run.tick(), run.state_hash()), (70, stepped));
    run.seek(0);
    assert_eq!(run.state_hash(), start);
}

#[test]
fn objects_tell_their_motion() {
    let mut run = open();
    run.seek(25);
    let names: Vec<&str> = run.objects().map(|object| object.name).collect();
    assert_eq!(names, ["Ball", "Top", "Cloth"]);
    assert_eq!(run.object("Floor"), None);

    let ObjectState { position, velocity, contacts, asleep, .. } = run.object("Ball").unwrap();
    assert_near(position, [0.0, 5.5 - 1.25, 0.0], 0.06);
    assert_near(velocity, [0.0, -5.0, 0.0], 1e-3);
    assert_eq!((contacts, asleep), (0_u32, false));

    let top = run.object("Top").unwrap();
    let (sin, cos) = (45.0_f32.to_radians() / 2.0).sin_cos();
    assert_near(top.rotation, [0.0, sin, 0.0, cos], 1e-3);
    assert_near(top.angular_velocity, [0.0, 90.0_f32.to_radians(), 0.0], 1e-3);

    let triangles: Vec<[[f32; 3]; 3]> = run.soft_triangles("Cloth").unwrap();
    assert_eq!(triangles.len(), 8);
    for corner in triangles.into_iter().flatten() {
        assert_near(corner, [0.0, 5.0 - 1.25, 20.0], 0.55);
    }
    assert_eq!(run.soft_triangles("Ball"), None);

    run.seek(60);
    assert!(run.object("Ball").unwrap().contacts > 0);
    run.seek(249);
    assert!(run.object("Ball").unwrap().asleep);
}

#[test]
fn events_come_in_order_up_to_the_current_tick() {
    let mut run = open();
    run.seek(260);
    let of_ball = |event: &EventRecord| event.a == "Ball" || event.b == "Ball";
    let events: Vec<EventRecord<'_>> = run.events().filter(of_ball).collect();
    let fall = |metres: f32| (metres / 5.0).sqrt() * 50.0;
    let expected = [
        (EventKind::TriggerEnter, "trigger_enter", true, "Gate", "Ball", fall(1.5)),
        (EventKind::TriggerExit, "trigger_exit", true, "Gate", "Ball", fall(3.5)),
        (EventKind::CollisionEnter, "collision_enter", false, "Ball", "Floor", fall(5.0)),
        (EventKind::CollisionExit, "collision_exit", false, "Ball", "Floor", 251.0),
    ];
    assert_eq!(events.len(), expected.len(), "{events:?}");
    for (&EventRecord { tick, kind, a, b, .. }, expected) in events.iter().zip(expected) {
        let (tick, key): (u32, &'static str) = (tick, kind.key());
        assert_eq!((kind, key, kind.is_trigger(), a, b), (expected.0, expected.1, expected.2, expected.3, expected.4));
        assert_near([tick as f32], [expected.5], 1.5);
    }
    assert_eq!(events.iter().map(|event| event.kind).collect::<HashSet<_>>().len(), 4);
    run.seek(30);
    assert_eq!(run.events().filter(of_ball).count(), 1);
}

#[test]
fn rays_see_what_their_filter_lets_them() {
    let (run, solid) = (open(), QueryFilter::default());
    let (from, to) = ([10.0, 4.0, 0.0], [10.0, -4.0, 0.0]);
    let QueryHit { object, distance, point, normal, .. } = run.cast_ray(from, to, &solid).unwrap();
    assert_eq!(object, "Table");
    assert_near([distance], [3.0], 1e-3);
    assert_near(point, [10.0, 1.0, 0.0], 1e-3);
    assert_near(normal, [0.0, 1.0, 0.0], 1e-3);
    assert_eq!(run.cast_ray(from, to, &solid.clone().ignoring("Props")).unwrap().object, "Floor");

    let (from, to) = ([0.0, 4.0, 0.0], [0.0, 1.0, 0.0]);
    assert_eq!(run.cast_ray(from, to, &solid), None);
    assert_eq!(run.cast_ray(from, to, &solid.with_triggers()).unwrap().object, "Gate");
}

#[test]
fn shapes_sweep_overlap_and_measure() {
    let (run, solid) = (open(), QueryFilter::default());
    let quarter_turn = [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()];
    let shapes_and_half_heights = [
        (QueryShape::sphere(0.2), 0.2),
        (QueryShape::cuboid([0.2, 0.6, 0.2]), 0.3),
        (QueryShape::capsule(0.1, 0.8), 0.4),
        (QueryShape::cylinder(0.1, 1.0), 0.5),
        (QueryShape::cone(0.1, 1.2), 0.6),
        (QueryShape::capsule(0.1, 0.8).turned(quarter_turn), 0.1),
    ];
    for (shape, half_height) in shapes_and_half_heights {
        let (above, gap) = (shape.clone().at([10.0, 3.0, 0.0]), 2.0 - half_height);
        let swept: QueryHit<'_> = run.sweep(&above, [10.0, -3.0, 0.0], &solid).unwrap();
        let nearest: QueryHit<'_> = run.closest(&above, 2.0, &solid).unwrap();
        assert_eq!([swept.object, nearest.object], ["Table"; 2]);
        assert_near([swept.distance, nearest.distance], [gap; 2], 0.005);
        assert_eq!(run.closest(&above, gap - 0.1, &solid), None);
        assert!(run.overlap(&above, &solid).is_empty());
        let touched: Vec<&str> = run.overlap(&shape.at([10.0, 1.0, 0.0]), &solid);
        assert_eq!(touched, ["Table"]);
    }
    for unsound in [QueryShape::sphere(-1.0), QueryShape::sphere(1.0).at([f32::NAN; 3])] {
        assert!(run.overlap(&unsound, &solid).is_empty());
    }
}
