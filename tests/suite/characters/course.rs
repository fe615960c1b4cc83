//! Builds one scene in many variations, and runs it under the judge's eye.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Mat3, Vec3, Vec3Swizzles, vec3};
use rigyard::geometry::{MeshData, Solid};
use rigyard::parts::*;
use rigyard::physics::{CookedDef, Footing, ShapeCache};
use rigyard::sim::Timeline;
use xxhash_rust::xxh3::xxh3_64;

use super::judge;
use crate::support::{Sketch, collider};

pub const RADIUS: f32 = 0.3;
pub const SKIN: f32 = 0.02;
/// From the axis to a wall that it rests against.
pub const STANDOFF: f32 = RADIUS + SKIN;
pub const GRAVITY: f32 = 9.81;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Capsule,
    Sphere,
    Ellipsoid,
}

/// What the level is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Made {
    Triangles,
    /// Triangles in another order, each with its corners in another order too.
    Shuffled,
    /// Boxes and hulls, where the scene allows.
    Solids,
}

#[derive(Clone, Copy, Debug)]
pub struct Variation {
    pub form: Form,
    pub rate: u32,
    pub made: Made,
    /// In degrees about Y.
    pub turn: f32,
    pub origin: Vec3,
}

const FAR: Vec3 = vec3(3000.0, 100.0, -4000.0);
pub const PLAIN: Variation =
    Variation { form: Form::Capsule, rate: 60, made: Made::Triangles, turn: 0.0, origin: Vec3::ZERO };
const SLOW_SOLID: Variation = Variation { rate: 30, made: Made::Solids, turn: 37.0, ..PLAIN };
const FAST_FAR: Variation = Variation { rate: 240, made: Made::Shuffled, turn: 37.0, origin: FAR, ..PLAIN };

const VARIATIONS: [Variation; 15] = [
    PLAIN,
    Variation { rate: 30, ..PLAIN },
    Variation { rate: 240, ..PLAIN },
    Variation { turn: 37.0, ..PLAIN },
    Variation { made: Made::Shuffled, ..PLAIN },
    Variation { made: Made::Solids, ..PLAIN },
    Variation { origin: FAR, ..PLAIN },
    SLOW_SOLID,
    FAST_FAR,
    Variation { form: Form::Sphere, ..PLAIN },
    Variation { form: Form::Sphere, ..SLOW_SOLID },
    Variation { form: Form::Sphere, ..FAST_FAR },
    Variation { form: Form::Ellipsoid, ..PLAIN },
    Variation { form: Form::Ellipsoid, ..SLOW_SOLID },
    Variation { form: Form::Ellipsoid, ..FAST_FAR },
];

fn variations() -> Vec<Variation> {
    if !crate::support::is_exhaustive() {
        return VARIATIONS.to_vec();
    }
    let variation = |index: usize| Variation {
        form: [Form::Capsule, Form::Sphere, Form::Ellipsoid][index % 3],
        rate: [30, 60, 240][index / 3 % 3],
        made: [Made::Triangles, Made::Shuffled, Made::Solids][index / 9 % 3],
        turn: [0.0, 37.0][index / 27 % 2],
        origin: [Vec3::ZERO, FAR][index / 54],
    };
    (0..108).map(variation).collect()
}

/// Runs a scene for each of `values`, in each variation that `keep` lets through.
pub fn vary_where<T: Copy + std::fmt::Debug>(
    keep: impl Fn(&Variation) -> bool,
    values: &[T],
    scene: impl Fn(Course, T),
) {
    struct Blocker(String);
    impl Drop for Blocker {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed with {}", self.0);
            }
        }
    }
    let kept: Vec<_> = variations().into_iter().filter(keep).collect();
    assert!(!kept.is_empty() && !values.is_empty(), "there is nothing to try");
    for variation in kept {
        for &value in values {
            let _blame = Blocker(format!("{value:?} in {variation:?}"));
            scene(Course::new(variation), value);
        }
    }
}

pub fn vary_over<T: Copy + std::fmt::Debug>(values: &[T], scene: impl Fn(Course, T)) {
    vary_where(|_| true, values, scene);
}

pub fn vary(scene: impl Fn(Course)) {
    vary_over(&[()], |course, ()| scene(course));
}

/// For scenes whose outcome depends on being 1.8 m tall.
pub fn is_tall(variation: &Variation) -> bool {
    variation.form != Form::Sphere
}

/// A level unit vector, turned from +X toward +Z.
pub fn heading(degrees: f32) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    vec3(cos, 0.0, sin)
}

/// Numbers that depend on a seed alone.
pub struct Dice([u32; 2]);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self([seed, 0])
    }

    /// From -1 to 1.
    pub fn roll(&mut self) -> f32 {
        self.0[1] += 1;
        (xxh3_64(bytemuck::bytes_of(&self.0)) >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        vec3(self.roll(), self.roll(), self.roll())
    }
}

/// A scene in its own axes, which the variation turns and moves.
pub struct Course {
    pub sketch: Sketch,
    pub variation: Variation,
    root: ObjectId,
    meshes: HashMap<ObjectId, MeshData>,
    /// The judge looks away before this tick, for scenes that start inside something.
    pub judged_from: Tick,
}

impl Course {
    pub fn new(variation: Variation) -> Self {
        let mut sketch = Sketch::default();
        sketch.project.settings.tick_rate = variation.rate;
        sketch.project.materials.extend(Material::presets());
        let root = sketch.add("Course", variation.origin, []);
        sketch.object(root).transform.rotation.y = variation.turn;
        Self { sketch, variation, root, meshes: HashMap::new(), judged_from: 0 }
    }

    pub fn dt(&self) -> f32 {
        1.0 / self.variation.rate as f32
    }

    pub fn ticks(&self, seconds: f32) -> Tick {
        (seconds * self.variation.rate as f32).round() as Tick
    }

    pub fn add(&mut self, position: Vec3, parts: impl IntoIterator<Item = Part>) -> ObjectId {
        let id = self.sketch.add("Piece", position, parts);
        self.sketch.object(id).parent = Some(self.root);
        id
    }

    pub fn give(&mut self, id: ObjectId, part: Part) {
        self.sketch.object(id).parts.push(part);
    }

    pub fn coat(&mut self, id: ObjectId, material: &str) {
        self.sketch.object(id).colliders_mut().for_each(|collider| collider.material = material.into());
    }

    pub fn block(&mut self, min: Vec3, max: Vec3) -> ObjectId {
        self.add(min.midpoint(max), [collider(Shape::cuboid(max - min))])
    }

    /// 200 m square, with its top at 0.
    pub fn floor(&mut self) -> ObjectId {
        self.block(vec3(-100.0, -1.0, -100.0), vec3(100.0, 0.0, 100.0))
    }

    /// A wall 4 m high, with one face on the line given. Looking along +X, its body is toward -Z.
    pub fn wall(&mut self, from: Vec3, to: Vec3) -> ObjectId {
        let (along, length) = (to - from).normalize_and_length();
        let centre = from.midpoint(to) + Vec3::Y.cross(along) * 0.25 + Vec3::Y * 2.0;
        let id = self.add(centre, [collider(Shape::cuboid(vec3(length, 4.0, 0.5)))]);
        self.sketch.object(id).transform.rotation.y = (-along.z).atan2(along.x).to_degrees();
        id
    }

    /// A convex outline in X and Y, drawn out 10 m to each side in Z.
    pub fn prism(&mut self, outline: &[[f32; 2]]) -> ObjectId {
        let points = outline.iter().flat_map(|&[x, y]| [vec3(x, y, -10.0), vec3(x, y, 10.0)]).collect();
        self.add(Vec3::ZERO, [collider(Shape::Hull(Hull { points }))])
    }

    pub fn mesh(&mut self, position: Vec3, mesh: MeshData) -> ObjectId {
        let id = self.add(position, [collider(Shape::sphere(1.0))]);
        self.meshes.insert(id, mesh);
        id
    }

    /// Makes a piece go in a straight line for as long as any scene lasts.
    pub fn slide(&mut self, id: ObjectId, velocity: Vec3) {
        let (waypoints, speed) = (vec![velocity * 20.0], velocity.length());
        let route = Some(Route { waypoints, speed, wait: 0.0, repeat: Repeat::Once, ease: false });
        self.give(id, Part::Body(Body::Kinematic(Kinematics { route, turn: None, parked: false })));
    }

    pub fn character(&mut self, feet: Vec3) -> ObjectId {
        self.character_with(feet, Character::default())
    }

    /// The variation chooses the shape, unless `settings` has one of its own.
    pub fn character_with(&mut self, feet: Vec3, mut settings: Character) -> ObjectId {
        if settings.shape == CharacterShape::default() {
            settings.shape = match self.variation.form {
                Form::Capsule => settings.shape,
                Form::Sphere => CharacterShape::sphere(RADIUS),
                Form::Ellipsoid => CharacterShape::ellipsoid(vec3(RADIUS, 0.9, RADIUS)),
            };
        }
        self.add(feet, [Part::Character(settings)])
    }

    /// A character that keeps to one velocity for `seconds`.
    pub fn walker(&mut self, feet: Vec3, velocity: Vec3, seconds: f32) -> ObjectId {
        let id = self.character_with(feet, Character { speed: velocity.length(), ..Character::default() });
        self.drive(id, velocity.normalize(), seconds);
        id
    }

    /// Adds to the end of a character's take.
    pub fn drive(&mut self, id: ObjectId, direction: Vec3, seconds: f32) {
        self.steer(id, direction, false, self.ticks(seconds));
    }

    pub fn jump(&mut self, id: ObjectId, direction: Vec3) {
        self.steer(id, direction, true, 1);
    }

    fn steer(&mut self, object: ObjectId, direction: Vec3, jump: bool, ticks: Tick) {
        let direction = (self.variation.rotation() * direction.as_dvec3()).as_vec3().xz();
        let takes = &mut self.sketch.project.takes;
        if takes.iter().all(|take| take.object != object) {
            takes.push(Take { object, start: 0, input: Input::Drive(Drive::default()) });
        }
        for take in takes.iter_mut().filter(|take| take.object == object) {
            if let Input::Drive(drive) = &mut take.input {
                drive.hold(Steer { direction, facing: self.variation.turn, jump }, ticks);
            }
        }
    }

    pub fn timeline(&self) -> Timeline {
        let mut def = (*self.sketch.scene().def).clone();
        for index in 0..def.colliders.len() {
            let body = def.colliders[index].mount.body;
            let is_level = !def.is_dynamic(body) && body.is_none_or(|body| def.character(body).is_none());
            let collider = &mut def.colliders[index];
            let as_mesh = is_level && !collider.trigger && self.variation.made != Made::Solids;
            let given = self.meshes.get(&collider.object).cloned();
            let Some(mut mesh) = given.or_else(|| as_mesh.then(|| collider.solid.surface())) else {
                continue;
            };
            if self.variation.made == Made::Shuffled {
                let key = |triangle: &[u32; 3]| xxh3_64(bytemuck::bytes_of(triangle));
                mesh.triangles.sort_by_key(key);
                for triangle in &mut mesh.triangles {
                    let key = key(triangle) as usize;
                    triangle.rotate_left(key % 3);
                    triangle.swap(0, key / 3 % 2);
                }
            }
            collider.solid = Solid::Triangles { mesh: Arc::new(mesh.into()), stretch: Mat3::IDENTITY };
        }
        Timeline::new(
            Arc::new(CookedDef::new(Arc::new(def), &mut ShapeCache::default())),
            self.sketch.project.takes.clone(),
        )
    }

    pub fn run(&self, seconds: f32) -> Played {
        let mut timeline = self.timeline();
        for tick in 1..=self.ticks(seconds) {
            timeline.step();
            if tick >= self.judged_from {
                judge::check(timeline.world());
            }
        }
        Played { timeline, variation: self.variation }
    }

    pub fn track(&self, id: ObjectId, seconds: f32) -> Track {
        self.run(seconds).track(id)
    }
}

impl Variation {
    fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(f64::from(self.turn).to_radians())
    }
}

pub struct Played {
    pub timeline: Timeline,
    variation: Variation,
}

impl Played {
    /// Where a character or a body was at each tick, in the course's own axes.
    pub fn track(&self, id: ObjectId) -> Track {
        let body = self.timeline.world().cooked().body_of(id).unwrap();
        let local = |vector: DVec3| (self.variation.rotation().inverse() * vector).as_vec3();
        let samples = self.timeline.recording().frames(0).map(|frame| {
            let (state, character) = (frame.bodies[body.0], frame.character(body));
            let at = character.map_or(state.pose.translation.as_dvec3(), |character| character.feet);
            Sample {
                at: local(at - self.variation.origin.as_dvec3()),
                velocity: local(state.velocity.as_dvec3()),
                footing: character.map(|character| character.footing),
            }
        });
        Track { samples: samples.collect(), rate: self.variation.rate as f32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub at: Vec3,
    pub velocity: Vec3,
    pub footing: Option<Footing>,
}

impl Sample {
    pub fn is(&self, footing: Footing) -> bool {
        self.footing == Some(footing)
    }
}

pub struct Track {
    pub samples: Vec<Sample>,
    rate: f32,
}

impl Track {
    pub fn end(&self) -> Vec3 {
        self.samples[self.samples.len() - 1].at
    }

    pub fn at(&self, seconds: f32) -> Sample {
        self.samples[(seconds * self.rate).round() as usize]
    }

    pub fn after(&self, seconds: f32) -> Self {
        Self { samples: self.samples[(seconds * self.rate).round() as usize..].to_vec(), rate: self.rate }
    }

    /// How far it went in each tick.
    pub fn moves(&self) -> impl Iterator<Item = Vec3> {
        self.samples.windows(2).map(|pair| pair[1].at - pair[0].at)
    }

    pub fn longest_move(&self) -> f32 {
        self.moves().map(Vec3::length).fold(0.0, f32::max)
    }

    /// The least and the greatest speed across the ground in any tick.
    pub fn level_speeds(&self) -> [f32; 2] {
        span(self.moves().map(|step| step.xz().length() * self.rate))
    }

    /// The least and the greatest value that a measure of its place takes.
    pub fn span(&self, measure: impl Fn(Vec3) -> f32) -> [f32; 2] {
        span(self.samples.iter().map(|sample| measure(sample.at)))
    }

    pub fn height_range(&self) -> f32 {
        let [low, high] = self.span(|at| at.y);
        high - low
    }

    #[track_caller]
    pub fn assert_always(&self, footing: Footing) {
        let lapse = self.samples.iter().enumerate().find(|(_, sample)| !sample.is(footing));
        assert!(lapse.is_none(), "not always {footing:?}: {lapse:?}");
    }
}

fn span(values: impl Iterator<Item = f32>) -> [f32; 2] {
    values.fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

#[track_caller]
pub fn assert_under(actual: f32, limit: f32) {
    assert!(actual < limit, "{actual} is not under {limit}");
}

#[track_caller]
pub fn assert_over(actual: f32, limit: f32) {
    assert!(actual > limit, "{actual} is not over {limit}");
}
