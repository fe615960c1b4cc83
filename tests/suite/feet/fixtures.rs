//! Rigs with their feet placed, and the courses that they walk.

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};
use rigyard::sim::{Models, Scene};

use crate::support::*;

pub const HERO: ObjectId = ObjectId(1);

/// A sketch that reads its model only once.
pub struct Stage {
    pub sketch: Sketch,
    models: Models,
}

impl Stage {
    pub fn of(project: Project) -> Self {
        Self { models: Models::of(&project), sketch: Sketch { project } }
    }

    pub fn humanoid() -> Self {
        Self::of(Project::of_model(SourcePath::Embedded("humanoid.glb".into())))
    }

    pub fn scene(&self) -> Scene {
        self.sketch.project.validate().unwrap();
        Scene::new(Arc::new(self.sketch.project.clone()), self.models.clone())
    }

    pub fn run(&self) -> Run {
        Run::of(self.scene())
    }

    /// Gives the object that the action made.
    pub fn add(&mut self, addition: Addition) -> ObjectId {
        let scene = self.scene();
        self.sketch.project = addition.edit(&scene, HERO).unwrap().apply(&scene).unwrap().project;
        let kind = if addition == Addition::Feet { PartKind::Feet } else { PartKind::LookAt };
        self.sketch.project.objects.iter().find(|it| it.parts.iter().any(|it| it.kind() == kind)).unwrap().id
    }

    pub fn with_feet(mut self) -> Self {
        self.add(Addition::Feet);
        self
    }

    pub fn character(&mut self) -> &mut Character {
        let mut parts = self.sketch.object(HERO).parts.iter_mut();
        parts.find_map(|it| if let Part::Character(it) = it { Some(it) } else { None }).unwrap()
    }

    pub fn animator(&mut self) -> &mut Animator {
        let mut parts = self.sketch.object(HERO).parts.iter_mut();
        parts.find_map(|it| if let Part::Animator(it) = it { Some(it) } else { None }).unwrap()
    }

    /// Sends it along +Z, and gives the ticks that it will take.
    pub fn walk(&mut self, metres: f32) -> Tick {
        let route = Patrol { waypoints: vec![Vec3::Z * metres], repeat: Repeat::Once, ..Patrol::default() };
        self.character().route = Some(route);
        (metres.abs() / self.character().speed * 60.0) as Tick
    }

    pub fn block(&mut self, position: Vec3, size: Vec3) -> ObjectId {
        self.sketch.blockout("Block", position, Piece::Box(Block { size }))
    }

    pub fn floor(&mut self) -> ObjectId {
        self.block(vec3(0.0, -0.5, 10.0), vec3(40.0, 1.0, 60.0))
    }

    /// A piece that climbs from `start` along Z, a deck, and the same piece down. Gives where that ends.
    fn hill(&mut self, start: f32, piece: Piece, size: Vec3) -> f32 {
        let (at, deck) = (|z: f32| vec3(0.0, size.y * 0.5, start + z), 2.1);
        let up = self.sketch.blockout("Up", at(size.z * 0.5), piece.clone());
        self.sketch.object(up).transform.rotation = Vec3::Y * 180.0;
        self.block(at(size.z + deck * 0.5), size.with_z(deck));
        self.sketch.blockout("Down", at(size.z * 1.5 + deck), piece);
        start + size.z * 2.0 + deck
    }

    /// Six steps of 17 by 30 cm, up and then down.
    pub fn stairs(&mut self, start: f32) -> f32 {
        let size = vec3(3.0, 1.02, 1.8);
        self.hill(start, Piece::Stairs(Stairs { size, steps: 6 }), size)
    }

    /// 19°, up and then down.
    pub fn ramps(&mut self, start: f32) -> f32 {
        let size = vec3(3.0, 1.02, 3.0);
        self.hill(start, Piece::Ramp(Block { size }), size)
    }

    /// Tilted slabs that stand up to `height` out of the floor.
    pub fn rubble(&mut self, start: f32, height: f32, seed: u64) -> f32 {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..30 {
            let [x, z, tall, pitch, yaw, roll] = [(); 6].map(|()| random.f32());
            let at = vec3(x * 2.0 - 1.0, 0.0, start + 0.4 + z * 3.2);
            let rock = self.block(at, vec3(0.6, height * (0.5 + tall), 0.6));
            self.sketch.object(rock).transform.rotation =
                vec3(pitch * 24.0 - 12.0, yaw * 90.0, roll * 24.0 - 12.0);
        }
        start + 4.0
    }
}
