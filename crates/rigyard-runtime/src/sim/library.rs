//! The public face of the crate. Vectors are plain arrays, so that no maths crate is part of it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};
use parry3d::shape::SharedShape;

use super::{OpenError, Scene, Timeline};
use rigyard_core::collision::Placed;
use rigyard_core::geometry::Pose;
use rigyard_core::parts::Shape;
use rigyard_core::{CollisionWorld, EventKind, Filter, Hit, LayerMask, Status};

/// Why a file could not be opened. Its message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<OpenError>);

/// A project being simulated, with the solvers and the results of the editor.
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// let mut run = rigyard_runtime::Simulation::open("projects/playground.ron")?;
/// run.seek(120);
/// let ball = run.object("Rubber ball").expect("the playground has one");
/// println!("after two seconds it is at {:?}", ball.position);
/// # Ok::<(), rigyard_runtime::Error>(())
/// ```
pub struct Simulation {
    scene: Scene,
    timeline: Timeline,
    /// For the current tick, made by the first query.
    colliders: OnceLock<CollisionWorld>,
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

/// An object that can move, at the current tick. Units are metres and seconds, in world axes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectState<'a> {
    /// Its name in the project.
    pub name: &'a str,
    /// Where its origin is.
    pub position: [f32; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The velocity of its centre of mass.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub angular_velocity: [f32; 3],
    /// How many points it touches others at.
    pub contacts: u32,
    /// Whether it has come to rest and is not being simulated.
    pub asleep: bool,
}

/// Something that happened between two objects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventRecord<'a> {
    /// The first tick that shows it.
    pub tick: u32,
    /// What happened.
    pub kind: EventKind,
    /// The name of the trigger, or of a dynamic body in the collision.
    pub a: &'a str,
    /// The name of the other object.
    pub b: &'a str,
}

/// What a query found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit<'a> {
    /// The name of the object that has the collider.
    pub object: &'a str,
    /// How far the cast went, or how wide the gap is, in metres. Zero if they overlap at the start.
    pub distance: f32,
    /// The point on the collider's surface, margin included.
    pub point: [f32; 3],
    /// The unit normal out of that surface.
    pub normal: [f32; 3],
}

/// Which colliders a query sees. By default, the solid ones of every layer.
#[derive(Clone, Debug, Default)]
pub struct QueryFilter {
    ignored: Vec<String>,
    triggers: bool,
}

impl QueryFilter {
    /// Passes through the layer of this name.
    pub fn ignoring(mut self, layer: &str) -> Self {
        self.ignored.push(layer.to_owned());
        self
    }

    /// Finds triggers too.
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }
}

/// A convex shape, placed in the world, to query with. One whose sizes or place are not finite, or
/// whose sizes are not above zero, finds nothing.
#[derive(Clone, Debug)]
pub struct QueryShape {
    shape: Option<SharedShape>,
    pose: Pose,
}

impl QueryShape {
    fn new(shape: Shape, sizes: &[f32]) -> Self {
        let sound = sizes.iter().all(|&size| size > 0.0 && size.is_finite());
        Self {
            shape: sound.then(|| shape.solids(glam::Mat3::IDENTITY)[0].shape()).flatten(),
            pose: Pose::IDENTITY,
        }
    }

    /// A sphere at the origin.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Shape::sphere(radius), &[radius])
    }

    /// A box of this full size at the origin.
    pub fn cuboid(size: [f32; 3]) -> Self {
        Self::new(Shape::cuboid(size.into()), &size)
    }

    /// A capsule along Y at the origin. `height` includes the caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Shape::capsule(radius, height), &[radius, height])
    }

    /// A cylinder along Y at the origin.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(Shape::Cylinder(rigyard_core::parts::Round { radius, height }), &[radius, height])
    }

    /// A cone with its tip up, centred on the origin.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::new(Shape::Cone(rigyard_core::parts::Round { radius, height }), &[radius, height])
    }

    /// The same shape with its centre here.
    pub fn at(mut self, position: [f32; 3]) -> Self {
        self.pose.translation = position.into();
        self
    }

    /// The same shape turned by a quaternion, given as x, y, z, w.
    pub fn turned(mut self, rotation: [f32; 4]) -> Self {
        self.pose.rotation = Quat::from_array(rotation).normalize();
        self
    }

    fn placed(&self) -> Option<Placed<'_>> {
        Some(Placed::new(&**self.shape.as_ref()?, self.pose)).filter(|_| self.pose.is_finite())
    }
}

impl Simulation {
    /// Opens a `.ron` project, or a `.gltf` or `.glb` file with the physics that it has, at tick 0.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let open = || {
            let (project, models, _) = super::open(path.as_ref())?;
            let scene = Scene::new(Arc::new(project), models);
            scene.require_sources()?;
            Ok(Self { timeline: Timeline::of(&scene), scene, colliders: OnceLock::new() })
        };
        open().map_err(|error| Error(Box::new(error)))
    }

    /// How many ticks have been simulated to get here.
    pub fn tick(&self) -> u32 {
        self.timeline.tick()
    }

    /// How many ticks make a second.
    pub fn tick_rate(&self) -> u32 {
        self.scene.def.settings.tick_rate
    }

    /// Simulates one tick.
    pub fn step(&mut self) {
        self.seek(self.tick().saturating_add(1));
    }

    /// Goes to a tick, forward or back. The state there does not depend on the way to it.
    pub fn seek(&mut self, tick: u32) {
        self.timeline.seek(tick);
        self.colliders.take();
    }

    /// A hash of the current state. `rigyard run --json` prints it in hexadecimal.
    pub fn state_hash(&self) -> u64 {
        self.timeline.frame().state_hash()
    }

    /// Everything that can move: the rigid in the order of the outliner, then the soft. A soft body is
    /// given by its centre of mass, and never turns.
    pub fn objects(&self) -> impl Iterator<Item = ObjectState<'_>> {
        self.scene.movers(self.timeline.frame()).map(|(object, state)| ObjectState {
            name: self.scene.name(object),
            position: state.pose.translation.into(),
            rotation: state.pose.rotation.into(),
            velocity: state.velocity.into(),
            angular_velocity: state.spin.into(),
            contacts: state.contacts,
            asleep: state.status == Status::Asleep,
        })
    }

    /// The first object of this name that can move.
    pub fn object(&self, name: &str) -> Option<ObjectState<'_>> {
        self.objects().find(|object| object.name == name)
    }

    /// The triangles of the first soft body of this name, as it is drawn now, in the world.
    pub fn soft_triangles(&self, name: &str) -> Option<Vec<[[f32; 3]; 3]>> {
        let shapes = self.timeline.world().soft_shapes();
        let meshes = shapes.iter().find(|shape| self.scene.name(shape.object) == name)?.meshes();
        let triangles = meshes.iter().flat_map(|mesh| (0..mesh.triangles.len()).map(|at| mesh.corners(at)));
        Some(triangles.map(|corners| corners.map(Into::into)).collect())
    }

    /// The events from tick 0 to the current tick, in order.
    pub fn events(&self) -> impl Iterator<Item = EventRecord<'_>> {
        self.timeline.recording().events().take_while(|event| event.tick <= self.tick()).map(|event| {
            EventRecord {
                tick: event.tick,
                kind: event.kind,
                a: self.scene.name(event.a),
                b: self.scene.name(event.b),
            }
        })
    }

    /// The first surface on the line from `from` to `to`.
    pub fn cast_ray(&self, from: [f32; 3], to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.cast(&Placed::point(from.into()), to, filter)
    }

    /// The first surface that `shape` meets as its centre moves to `to`.
    pub fn sweep(&self, shape: &QueryShape, to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.cast(&shape.placed()?, to, filter)
    }

    /// The names of the objects with a collider that `shape` overlaps.
    pub fn overlap(&self, shape: &QueryShape, filter: &QueryFilter) -> Vec<&str> {
        let found =
            shape.placed().map_or(Vec::new(), |shape| self.world().overlap(&shape, &self.filter(filter)));
        let mut objects: Vec<_> =
            found.into_iter().map(|collider| self.scene.def.colliders[collider.0].object).collect();
        objects.dedup();
        objects.into_iter().map(|object| self.scene.name(object)).collect()
    }

    /// The nearest surface to `shape`, if there is one within `range` metres.
    pub fn closest(&self, shape: &QueryShape, range: f32, filter: &QueryFilter) -> Option<QueryHit<'_>> {
        self.world()
            .closest(&shape.placed()?, range.min(f32::MAX / 2.0), &self.filter(filter))
            .map(|hit| self.named(hit))
    }

    fn cast(&self, shape: &Placed, to: [f32; 3], filter: &QueryFilter) -> Option<QueryHit<'_>> {
        let (direction, length) = (Vec3::from(to) - shape.pose.translation).normalize_and_length();
        (length > 0.0)
            .then(|| self.world().cast(shape, direction, length, &self.filter(filter)))?
            .map(|hit| self.named(hit))
    }

    fn world(&self) -> &CollisionWorld {
        self.colliders.get_or_init(|| self.timeline.world().collision_world())
    }

    fn filter(&self, filter: &QueryFilter) -> Filter<'static> {
        let seen = self
            .scene
            .def
            .layers
            .iter()
            .map(|(name, _)| !filter.ignored.iter().any(|ignored| **ignored == *name.0));
        Filter { layers: LayerMask::of(seen), triggers: filter.triggers, ..Filter::SOLID }
    }

    fn named(&self, hit: Hit) -> QueryHit<'_> {
        let object = self.scene.name(self.scene.def.colliders[hit.collider.0].object);
        QueryHit { object, distance: hit.distance, point: hit.point.into(), normal: hit.normal.into() }
    }
}
