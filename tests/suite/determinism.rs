//! A run is the same bits however it is reached.

use std::sync::Arc;

use glam::Vec3;
use rigyard::Simulation;
use rigyard::examples::{EXAMPLES, Example};
use rigyard::parts::*;
use rigyard::project::ProjectFile;
use rigyard::sim::{Models, Scene, Timeline};

use crate::cli::rigyard;
use crate::support::*;

const TICKS: Tick = 600;

pub fn scene_of(example: &Example) -> Scene {
    let project = example.project();
    project.validate().unwrap();
    let models = Models::of(&project);
    Scene::new(Arc::new(project), models)
}

/// The hash of each tick from 0 on.
fn straight(mut timeline: Timeline, ticks: Tick) -> Vec<u64> {
    let mut hash = |tick| {
        timeline.seek(tick);
        timeline.frame().state_hash()
    };
    (0..=ticks).map(&mut hash).collect()
}

#[test]
fn a_rewound_run_is_the_straight_run() {
    for example in EXAMPLES {
        let scene = scene_of(example);
        let mut reference = Timeline::of(&scene);
        reference.seek(TICKS);
        let expected = straight(Timeline::of(&scene), TICKS);
        let tight = reference.world().footprint() * 8;
        for mut timeline in [Timeline::of(&scene), Timeline::of(&scene).with_budget(tight)] {
            let scattered = (1..=12).map(|i| i * 373 % TICKS);
            let backward = (88..=92).rev();
            for tick in
                [95, 0, 1, 30, 29, 31, TICKS].into_iter().chain(scattered).chain(backward).chain([TICKS])
            {
                timeline.seek(tick);
                assert_eq!(
                    timeline.frame().state_hash(),
                    expected[tick as usize],
                    "{} at {tick}",
                    example.title
                );
            }
            assert!(timeline.recording().events().eq(reference.recording().events()));
        }
    }
}

#[test]
fn every_checkpoint_steps_on_as_the_run_did() {
    for example in EXAMPLES {
        let scene = scene_of(example);
        let expected = straight(Timeline::of(&scene), 3 * TICKS);
        let mut world = Timeline::of(&scene).world().clone();
        for hash in &expected[1..] {
            world = world.clone();
            rigyard::sim::Script::new(scene.project.takes.clone()).step(&mut world);
            assert_eq!(world.frame().state_hash(), *hash, "{} at {}", example.title, world.tick());
        }
    }
}

#[test]
fn threads_the_library_and_the_command_line_all_agree() {
    for example in EXAMPLES {
        let on_threads = |count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
            pool.install(|| straight(Timeline::of(&scene_of(example)), TICKS)[TICKS as usize])
        };
        let expected = on_threads(1);
        assert_eq!(on_threads(7), expected);

        let folder = tempfile::tempdir().unwrap();
        let path = ProjectFile::save(&example.project(), &folder.path().join("a.ron")).unwrap().path;
        let mut library = Simulation::open(&path).unwrap();
        (0..TICKS).for_each(|_| library.step());
        assert_eq!(library.state_hash(), expected);
        let report =
            rigyard(folder.path(), &["run", "a.ron", "--json", "--ticks", &TICKS.to_string()]).json();
        assert_eq!(report["state_hash"], format!("{expected:016x}"));
    }
}

#[test]
fn the_hash_sees_the_smallest_change() {
    let hash = |x: f32| {
        let mut sketch = Sketch::default();
        sketch.body("Ball", Vec3::X * x, Shape::sphere(0.5), weighing(1.0));
        straight(Timeline::of(&sketch.scene()), 10)[10]
    };
    assert_ne!(hash(1.0), hash(1.0_f32.next_up()));
}

#[test]
fn changing_the_inputs_gives_the_run_that_had_them_all_along() {
    let scene = scene_of(&EXAMPLES[0]);
    let object = scene.def.bodies[0].object;
    let grab = |start| Take {
        object,
        start,
        input: Input::Grab(Grab { point: Vec3::ZERO, targets: [Vec3::Y * 4.0; 40].into() }),
    };
    let mut edited = Timeline::of(&scene);
    let mut seen = Vec::new();
    for takes in [vec![], vec![grab(100)], vec![grab(100), grab(45)], vec![grab(60)]] {
        edited.set_takes(takes.clone());
        edited.seek(200);
        let mut fresh = Timeline::new(edited.world().cooked().clone(), takes);
        fresh.seek(200);
        assert_eq!(edited.frame(), fresh.frame());
        assert!(edited.recording().frames(0).eq(fresh.recording().frames(0)));
        assert!(!seen.contains(&fresh.frame().state_hash()));
        seen.push(fresh.frame().state_hash());
    }
}

#[test]
fn a_long_run_stays_within_its_budget_and_keeps_every_event() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    sketch.object(floor).parts.push(Part::Zone(Zone::BouncePad(BouncePad { launch: Vec3::Y * 4.0 })));
    sketch.body("Ball", Vec3::Y, Shape::sphere(0.25), weighing(1.0));
    let scene = sketch.scene();
    let budget = 1 << 17;
    let (mut whole, mut thinned) = (Timeline::of(&scene), Timeline::of(&scene).with_budget(budget));
    whole.seek(5000);
    thinned.seek(5000);
    assert!(thinned.checkpoint_count() * thinned.world().footprint() <= budget / 2);
    assert!(thinned.recording().frames(0).count() < 1000);
    assert!(
        whole.recording().events().count() > 100
            && thinned.recording().events().eq(whole.recording().events())
    );
}

#[test]
fn the_editors_worker_gives_the_straight_run() {
    use crate::editor::{editor_of, hash, hash_at, wait};
    use rigyard::editor::{Action, Intent};
    for example in EXAMPLES {
        let expected = straight(Timeline::of(&scene_of(example)), TICKS);
        let mut editor = editor_of(&example.project());
        for tick in [TICKS, 31, 30, 0, 417] {
            assert_eq!(hash_at(&mut editor, tick), expected[tick as usize], "{} at {tick}", example.title);
        }
        editor.apply(Intent::SetLoop(Some((400, TICKS))));
        editor.apply(Action::PlayPause);
        wait(&mut editor, |editor| {
            let tick = editor.run().unwrap().moment.frame.tick;
            assert_eq!(hash(editor), expected[tick as usize], "{} playing at {tick}", example.title);
            tick != 417 && !(418..430).contains(&tick)
        });
    }
}
