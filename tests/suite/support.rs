//! Small scenes for tests.

use std::sync::Arc;

use glam::Vec3;
use rigyard::parts::*;
use rigyard::physics::{BodyState, EventKind};
use rigyard::project::{Look, Object, Project};
use rigyard::sim::{Models, Scene, Timeline};

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

pub fn collider(shape: Shape) -> Part {
    Part::Collider(Collider::of(shape))
}

pub fn dynamic(dynamics: Dynamics) -> Part {
    Part::Body(Body::Dynamic(dynamics))
}

/// Builds a project an object at a time.
#[derive(Default)]
pub struct Sketch {
    pub project: Project,
}

impl Sketch {
    pub fn add(&mut self, name: &str, position: Vec3, parts: impl IntoIterator<Item = Part>) -> ObjectId {
        let id = self.project.next_id();
        let object = Object {
            transform: Transform::at(position),
            parts: parts.into_iter().collect(),
            ..Object::new(id, name)
        };
        self.project.objects.push(Arc::new(object));
        id
    }

    pub fn object(&mut self, id: ObjectId) -> &mut Object {
        Arc::make_mut(self.project.objects.iter_mut().find(|object| object.id == id).unwrap())
    }

    /// A 200 m slab whose top is at y = 0.
    pub fn floor(&mut self) -> ObjectId {
        self.add("Floor", Vec3::NEG_Y * 0.5, [collider(Shape::cuboid(Vec3::new(200.0, 1.0, 200.0)))])
    }

    pub fn body(&mut self, name: &str, position: Vec3, shape: Shape, dynamics: Dynamics) -> ObjectId {
        self.add(name, position, [dynamic(dynamics), collider(shape)])
    }

    pub fn blockout(&mut self, name: &str, position: Vec3, piece: Piece) -> ObjectId {
        let id = self.add(name, position, [collider(Shape::Mesh)]);
        self.object(id).look = Some(Look::Blockout(Blockout { piece, ..Blockout::default() }));
        id
    }

    pub fn scene(&self) -> Scene {
        self.project.validate().unwrap();
        Scene::new(Arc::new(self.project.clone()), Models::of(&self.project))
    }

    pub fn run(&self) -> Run {
        let scene = self.scene();
        Run { timeline: Timeline::of(&scene), scene }
    }
}

pub struct Run {
    pub scene: Scene,
    pub timeline: Timeline,
}

impl Run {
    /// A body's state at a tick.
    pub fn at(&mut self, tick: Tick, id: ObjectId) -> BodyState {
        self.timeline.seek(tick);
        self.timeline.frame().bodies[self.timeline.world().stage().body_of(id).unwrap().0]
    }

    /// The kinds of all events up to a tick.
    pub fn event_kinds(&mut self, tick: Tick) -> Vec<EventKind> {
        self.timeline.seek(tick);
        self.timeline.recording().events().map(|event| event.kind).collect()
    }
}
