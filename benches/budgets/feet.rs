//! Characters with feet and a look-at, beside the same ones that only play their clips.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::editor::rigging::Addition;
use rigyard::editor::{Edit, edit};
use rigyard::parts::*;
use rigyard::project::{Look, Object, Project, SourcePath};
use rigyard::sim::{Models, Scene, Timeline};

use super::{best, judge, milliseconds};

const CHARACTERS: usize = 20;
const TICKS: Tick = 600;
const OVER_PLAIN: f64 = 5.0;

/// Each has a flight of stairs to itself, which it goes up and down for the whole run.
fn crowd() -> Scene {
    let project = Project::of_model(SourcePath::Embedded("humanoid.glb".into()));
    let (hero, models) = (project.objects[0].id, Models::of(&project));
    let mut scene = Scene::new(Arc::new(project), models);
    let edited =
        |scene: &Scene, edit: Edit| scene.revised(Arc::new(edit.apply(scene).expect("it is valid").project));
    for addition in [Addition::Feet, Addition::Look] {
        scene = edited(&scene, addition.edit(&scene, hero).expect("the humanoid has roles"));
    }
    let mut character = scene.project.objects[0].character().expect("it was added").clone();
    character.route = Some(Patrol { waypoints: vec![Vec3::Z * 6.0], ..Patrol::default() });
    scene = edited(&scene, Edit::AddPart { objects: vec![hero], part: Part::Character(character) });
    let copied = edit::copy(&scene, &[hero]);
    for nth in 1..CHARACTERS {
        let mut fragment = Box::new(copied.clone());
        Arc::make_mut(&mut fragment.objects[0]).transform.position.x = nth as f32 * 3.0;
        scene = edited(&scene, Edit::Insert { fragment, parent: None });
    }
    let mut project = (*scene.project).clone();
    let mut add = |position: Vec3, piece: Piece| {
        let object = Object {
            transform: Transform { rotation: Vec3::Y * 180.0, ..Transform::at(position) },
            look: Some(Look::Blockout(Blockout { piece, ..Blockout::default() })),
            parts: vec![Part::Collider(Collider::of(Shape::Mesh))],
            ..Object::new(project.next_id(), "Ground")
        };
        project.objects.push(Arc::new(object));
    };
    add(Vec3::NEG_Y * 0.5, Piece::Box(Block { size: vec3(200.0, 1.0, 200.0) }));
    for nth in 0..CHARACTERS {
        add(vec3(nth as f32 * 3.0, 1.7, 4.0), Piece::Stairs(Stairs { size: vec3(2.5, 3.4, 6.0), steps: 20 }));
    }
    scene.revised(Arc::new(project))
}

/// In microseconds for each character and tick, with no history.
fn cost(scene: &Scene) -> f64 {
    let run = || {
        let mut timeline = Timeline::straight(scene);
        timeline.step();
        milliseconds(|| (0..TICKS).for_each(|_| timeline.step()))
    };
    best(run) * 1000.0 / f64::from(TICKS) / CHARACTERS as f64
}

pub fn budget() -> bool {
    let rigged = crowd();
    assert_eq!([rigged.def.feet.len(), rigged.def.look_ats.len()], [CHARACTERS; 2]);
    let mut plain = (*rigged.project).clone();
    plain.objects.retain(|it| it.parts.iter().all(|part| part.feet().is_none() && part.look_at().is_none()));
    let [with, without] = [cost(&rigged), cost(&rigged.revised(Arc::new(plain)))];
    println!(
        "on stairs a character takes {with:.1} µs with feet and a look-at, and {without:.1} µs with its clip alone"
    );
    judge("feet and look-at, over a plain clip", with / without, OVER_PLAIN, "times")
}
