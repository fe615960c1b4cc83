//! A hundred chains that swing.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::Status;
use rigyard::project::{Object, Project};
use rigyard::sim::{Models, Scene, Timeline};

use crate::verdict::judge;
use crate::{best, milliseconds};

const CHAINS: usize = 100;
const LINKS: usize = 10;
/// In metres.
const PITCH: f32 = 0.2;
const TICKS: Tick = 300;
/// One frame at 60 Hz.
const TICK_MS: f64 = 16.7;

/// Each is let go from its own angle, with a last link of `load` times the mass of the others.
fn chains(load: f32) -> Scene {
    let mut project = Project::default();
    for chain in 0..CHAINS {
        let (top, degrees) =
            (vec3((chain % 10) as f32 * 5.0, 0.0, (chain / 10) as f32), 15.0 + chain as f32 * 0.3);
        let down = glam::Quat::from_rotation_z(degrees.to_radians()) * Vec3::NEG_Y;
        for link in 0..LINKS {
            let id = ObjectId(project.objects.len() as u64 + 1);
            let joint = Joint {
                kind: JointKind::Ball(BallJoint::default()),
                to: (link > 0).then_some(ObjectId(id.0 - 1)),
                anchor: Vec3::Y * PITCH * 0.5,
                ..Joint::default()
            };
            let mass = Some(if link + 1 == LINKS { load } else { 1.0 });
            let parts = vec![
                Part::Body(Body::Dynamic(Dynamics { mass, can_sleep: false, ..Dynamics::default() })),
                Part::Collider(Collider::of(Shape::capsule(0.025, PITCH * 0.9))),
                Part::Joint(joint),
            ];
            let position = top + down * PITCH * (link as f32 + 0.5);
            let transform = Transform { rotation: Vec3::Z * degrees, ..Transform::at(position) };
            project.objects.push(Arc::new(Object { transform, parts, ..Object::new(id, "") }));
        }
    }
    project.validate().expect("the chains are valid");
    Scene::new(Arc::new(project), Models::default())
}

/// Five seconds with recording, events and checkpoints. It fails too if any joint comes apart.
pub fn budget() -> bool {
    let within = |load: f32| {
        let (scene, mut is_sound) = (chains(load), true);
        let time = best(|| {
            let mut timeline = Timeline::of(&scene);
            let time = milliseconds(|| timeline.seek(TICKS));
            is_sound &= timeline.recording().incidents().is_empty()
                && timeline.frame().bodies.iter().all(|body| body.status == Status::Awake);
            time
        });
        if !is_sound {
            println!("FAULT: a chain blew up");
        }
        let what =
            format!("a tick of {CHAINS} swinging chains of {LINKS} links, the last {load} times as heavy");
        judge(&what, time / f64::from(TICKS), TICK_MS, "ms") && is_sound
    };
    [1.0, 20.0].into_iter().filter(|&load| !within(load)).count() == 0
}
