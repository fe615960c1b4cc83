//! Small scenes for tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use proptest::test_runner::{Config, RngSeed};
use rigyard::editor::LogicPiece;
use rigyard::parts::*;
use rigyard::physics::{BodyState, EventKind};
use rigyard::project::{Look, Object, Project};
use rigyard::sim::{Models, Scene, Timeline};

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_close(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in {text:?}");
    }
}

/// In m/s².
pub const GRAVITY: f32 = 9.81;

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Whether slow tests try all their cases, and not a sample.
pub fn is_exhaustive() -> bool {
    std::env::var_os("RIGYARD_EVERY_VARIATION").is_some()
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The scene of a project or a glTF file.
pub fn open(path: &Path) -> Scene {
    let (project, models, _) = rigyard::sim::open(path).unwrap();
    Scene::new(Arc::new(project), models)
}

pub fn id_of(scene: &Scene, name: &str) -> ObjectId {
    let node = scene.nodes.iter().find(|node| node.object.name == name);
    node.unwrap_or_else(|| panic!("there is no {name:?}")).object.id
}

/// A cube with this side.
pub fn cube(side: f32) -> Shape {
    Shape::cuboid(Vec3::splat(side))
}

/// A body of this mass that nothing slows.
pub fn weighing(mass: f32) -> Dynamics {
    Dynamics { mass: Some(mass), angular_damping: 0.0, ..Dynamics::default() }
}

/// A body of 1 kg that keeps this velocity.
pub fn drifting(velocity: Vec3) -> Dynamics {
    Dynamics { velocity, gravity_factor: 0.0, ..weighing(1.0) }
}

pub fn trigger(shape: Shape) -> Part {
    Part::Collider(Collider { trigger: true, ..Collider::of(shape) })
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

    /// A block between two corners.
    pub fn block(&mut self, name: &str, min: Vec3, max: Vec3) -> ObjectId {
        self.add(name, min.midpoint(max), [collider(Shape::cuboid(max - min))])
    }

    /// Adds a ready-made piece, and gives its first object.
    pub fn logic_piece(&mut self, piece: LogicPiece, at: Vec3) -> ObjectId {
        let (fragment, first) = (piece.fragment(&self.scene(), at), self.project.next_id());
        let shifted = |id: ObjectId| ObjectId(id.0 + first.0 - 1);
        for object in fragment.objects {
            let mut object =
                Object { id: shifted(object.id), parent: object.parent.map(shifted), ..(*object).clone() };
            for part in &mut object.parts {
                let Part::Rule(rule) = part else { continue };
                for wire in rule.then.iter_mut().chain(&mut rule.afterward) {
                    if let Recipient::Object(to) = &mut wire.to {
                        *to = shifted(*to);
                    }
                }
            }
            self.project.objects.push(Arc::new(object));
        }
        first
    }

    /// The last object of this name.
    pub fn named(&self, name: &str) -> ObjectId {
        self.project.objects.iter().rfind(|object| object.name == name).unwrap().id
    }

    pub fn body(&mut self, name: &str, position: Vec3, shape: Shape, dynamics: Dynamics) -> ObjectId {
        self.add(name, position, [dynamic(dynamics), collider(shape)])
    }

    pub fn blockout(&mut self, name: &str, position: Vec3, piece: Piece) -> ObjectId {
        let id = self.add(name, position, [collider(Shape::Mesh)]);
        self.object(id).look = Some(Look::Blockout(Blockout { piece, ..Blockout::default() }));
        id
    }

    pub fn edit_collider(&mut self, id: ObjectId, edit: impl Fn(&mut Collider)) {
        self.object(id).colliders_mut().for_each(edit);
    }

    /// What all is made of, unless it says otherwise.
    pub fn material(&mut self) -> &mut Material {
        &mut self.project.materials[0]
    }

    /// Gives an object a material of its own.
    pub fn make_of(&mut self, id: ObjectId, material: Material) {
        let name = MaterialName::from(format!("Material {}", id.0).as_str());
        self.edit_collider(id, |collider| collider.material = name.clone());
        self.project.materials.push(Material { name, ..material });
    }

    /// Adds a layer that ignores the default one.
    pub fn ghost_layer(&mut self) -> LayerName {
        let layer = Layer { ignores: vec![LayerName::default()], ..Layer::named("Ghosts".into()) };
        self.project.layers.push(layer.clone());
        layer.name
    }

    pub fn join(&mut self, id: ObjectId, to: Option<ObjectId>, anchor: Vec3, kind: JointKind) {
        self.object(id).parts.push(Part::Joint(Joint { kind, to, anchor, ..Joint::default() }));
    }

    pub fn input(&mut self, start: Tick, object: ObjectId, input: Input) {
        self.project.takes.push(Take { object, start, input });
    }

    pub fn scene(&self) -> Scene {
        self.project.validate().unwrap();
        Scene::new(Arc::new(self.project.clone()), Models::of(&self.project))
    }

    pub fn run(&self) -> Run {
        Run::of(self.scene())
    }
}

pub struct Run {
    pub scene: Scene,
    pub timeline: Timeline,
}

impl Run {
    pub fn of(scene: Scene) -> Self {
        Self { timeline: Timeline::of(&scene), scene }
    }

    /// A body's state at each of some ticks.
    pub fn track(&mut self, ticks: std::ops::RangeInclusive<Tick>, id: ObjectId) -> Vec<BodyState> {
        ticks.map(|tick| self.at(tick, id)).collect()
    }

    /// A body's mean acceleration between two ticks.
    pub fn acceleration(&mut self, from: Tick, to: Tick, id: ObjectId) -> Vec3 {
        let before = self.at(from, id).velocity;
        (self.at(to, id).velocity - before) / ((to - from) as f32 * self.scene.def.settings.dt())
    }

    pub fn position(&mut self, tick: Tick, id: ObjectId) -> Vec3 {
        self.at(tick, id).pose.translation
    }

    /// A body's state at a tick.
    pub fn at(&mut self, tick: Tick, id: ObjectId) -> BodyState {
        self.timeline.seek(tick);
        self.timeline.frame().bodies[self.timeline.world().cooked().body_of(id).unwrap().0]
    }

    /// The kinds of all events up to a tick.
    pub fn event_kinds(&mut self, tick: Tick) -> Vec<EventKind> {
        self.timeline.seek(tick);
        self.timeline.recording().events().map(|event| event.kind).collect()
    }
}

/// The greatest of some measure over a track.
pub fn most(track: &[BodyState], measure: impl Fn(&BodyState) -> f32) -> f32 {
    track.iter().map(measure).fold(f32::MIN, f32::max)
}
