//! Twenty scarabs roam a deathmatch level, and must do so at three times real time.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::{Edit, edit};
use rigyard::examples::EXAMPLES;
use rigyard::parts::*;
use rigyard::physics::collision::Placed;
use rigyard::physics::gait::FootPhase;
use rigyard::physics::{CollisionWorld, Filter};
use rigyard::sim::{Models, Scene, Timeline};

use super::{TRIES, judge, level, milliseconds, open};

const WALKERS: usize = 20;
const TICKS: Tick = 1200;
/// A third of a tick at 60 Hz.
const TICK_MS: f64 = 5.55;

/// Evenly spread numbers from 0 to 1, the same on every run.
pub fn spread(nth: usize) -> Vec3 {
    (glam::dvec3(0.819_172_513, 0.671_043_607, 0.549_700_478) * nth as f64).fract().as_vec3()
}

/// Level floors with room for a scarab, apart from each other.
pub fn starts(world: &CollisionWorld, count: usize) -> Vec<Vec3> {
    let bounds = world.cooked().level_bounds().expect("the level has colliders");
    let floor_under = |at| {
        world.cast(&Placed::point(at), Vec3::NEG_Y, 2.0, &Filter::SOLID).filter(|hit| hit.normal.y > 0.99)
    };
    let mut found: Vec<Vec3> = Vec::new();
    for floor in (0..1_000_000)
        .filter_map(|nth| floor_under(bounds.min + bounds.size() * spread(nth)))
        .map(|hit| hit.point)
    {
        let is_level = |x: f32, z: f32| {
            floor_under(floor + vec3(x, 1.0, z)).is_some_and(|hit| (hit.distance - 1.0).abs() < 0.01)
        };
        let is_open = world.closest(&Placed::point(floor + Vec3::Y), 0.95, &Filter::SOLID).is_none();
        let is_wide =
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].into_iter().all(|(x, z)| is_level(x, z));
        if is_open && is_wide && found.iter().all(|other| other.distance(floor) > 2.2) {
            found.push(floor);
        }
        if found.len() == count {
            break;
        }
    }
    found
}

fn crowd() -> Scene {
    let course =
        EXAMPLES.iter().find(|example| example.title == "Walker").expect("it is an example").project();
    let (models, mut scene) = (Models::of(&course), open(&level("levels/sauerbraten_zdm2.glb")));
    let course = Scene::new(Arc::new(course), models);
    let scarab = edit::copy(&course, &[course.def.walkers[0].object]);
    for (nth, start) in starts(Timeline::of(&scene).world().collision(), WALKERS).into_iter().enumerate() {
        let mut fragment = Box::new(scarab.clone());
        Arc::make_mut(&mut fragment.objects[0]).transform.position = start;
        let mut project =
            Edit::Insert { fragment, parent: None }.apply(&scene).expect("a scarab can be added").project;
        let object = project.objects.iter().rfind(|it| it.walker().is_some()).expect("it was added").id;
        let (mut drive, mut heading) = (Drive::default(), spread(nth).x * TAU);
        while drive.ticks() < TICKS {
            heading += (spread(nth * 97 + drive.ticks() as usize).y - 0.5) * 4.0;
            drive.hold(Steer { direction: Vec2::from_angle(heading), ..Steer::default() }, 150);
        }
        project.takes.push(Take { object, start: 0, input: Input::Drive(drive) });
        let models = if nth == 0 { Models::of(&project) } else { scene.models.clone() };
        scene = Scene::new(Arc::new(project), models);
    }
    assert_eq!(scene.def.walkers.len(), WALKERS);
    scene
}

/// Whole ticks, with recording and checkpoints. Each counts at its best of several runs.
pub fn budget() -> bool {
    let (scene, mut times) = (crowd(), vec![f64::MAX; TICKS as usize]);
    let (mut metres, mut stepping) = (0.0, 0);
    for _ in 0..TRIES {
        let mut timeline = Timeline::of(&scene);
        (metres, stepping) = (0.0, 0);
        for time in &mut times {
            *time = time.min(milliseconds(|| timeline.step()));
            let frame = timeline.frame();
            metres += frame.characters.iter().map(|(_, state)| state.actual_speed / 60.0).sum::<f32>();
            stepping += frame
                .walkers
                .values()
                .filter(|it| it.feet.iter().any(|foot| foot.phase == FootPhase::Stepping))
                .count();
        }
    }
    let (mean, slowest) =
        (times.iter().sum::<f64>() / f64::from(TICKS), times.iter().copied().fold(0.0, f64::max));
    println!(
        "in {} s each walker went {:.1} m and had a foot up {}% of the time; the slowest tick took {slowest:.1} ms",
        TICKS / 60,
        metres / WALKERS as f32,
        stepping * 100 / (WALKERS * TICKS as usize),
    );
    judge(
        &format!("a tick of {WALKERS} walkers, {:.1} times real time", 1000.0 / 60.0 / mean),
        mean,
        TICK_MS,
        "ms",
    )
}
