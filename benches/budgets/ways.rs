//! Characters that find their way, against as many on straight routes.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::project::{Object, Project};
use rigyard::sim::{Models, Scene, Timeline};

use super::{best, judge, milliseconds};

const COUNT: u32 = 200;
const TICKS: Tick = 1800;
const AGAINST_STRAIGHT: f64 = 2.0;

/// Each goes to and fro over 12 m. Those that find their way have a pillar in it, and the others have it beside them.
fn hall(find_way: bool) -> Scene {
    let mut project = Project::default();
    let mut add = |position, part| {
        let id = ObjectId(project.objects.len() as u64 + 1);
        let object = Object { transform: Transform::at(position), parts: vec![part], ..Object::new(id, "") };
        project.objects.push(Arc::new(object));
    };
    let block = |size| Part::Collider(Collider::of(Shape::cuboid(size)));
    add(Vec3::NEG_Y * 0.5, block(vec3(300.0, 1.0, 300.0)));
    for nth in 0..COUNT {
        let at = vec3((nth % 40) as f32 * 3.0 - 60.0, 0.0, (nth / 40) as f32 * 14.0 - 35.0);
        let route = Some(Patrol { waypoints: vec![Vec3::Z * 12.0], find_way, ..Patrol::default() });
        add(at, Part::Character(Character { route, ..Character::fresh() }));
        add(at + vec3(if find_way { 0.1 } else { 1.5 }, 1.5, 6.0), block(vec3(0.8, 3.0, 0.8)));
    }
    Scene::new(Arc::new(project), Models::default())
}

/// Half a minute from the first tick, with all the planning.
pub fn budget() -> bool {
    let [straight, finding] = [false, true].map(|find_way| {
        let scene = hall(find_way);
        best(|| {
            let mut timeline = Timeline::of(&scene);
            milliseconds(|| timeline.seek(TICKS)) / f64::from(TICKS)
        })
    });
    let what =
        format!("{COUNT} characters that find their way, {finding:.2} ms a tick against {straight:.2} ms");
    judge(&what, finding / straight, AGAINST_STRAIGHT, "×")
}
