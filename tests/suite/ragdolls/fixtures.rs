//! A model with a ragdoll, and things to do to it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use glam::{Vec3, vec3};
use rigyard::editor::Edit;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::physics::{Frame, RagdollReport};
use rigyard::project::{Project, SourcePath};
use rigyard::sim::Scene;

use crate::support::*;

/// The object that shows the model.
pub const DOLL: ObjectId = ObjectId(1);
pub const POWERED: RagdollMode = RagdollMode::Powered(Power { strength: 1.0, held_up: true });

pub fn edited(scene: &Scene, edit: &Edit) -> Project {
    edit.apply(scene).unwrap().project
}

pub fn bare(file: &Path, scale: f32) -> Sketch {
    let mut project = Project::of_model(SourcePath::file(file));
    project.sources[0].scale = scale;
    Sketch { project }
}

/// At the defaults, on a floor.
pub fn doll_of(file: &Path, scale: f32) -> Sketch {
    let scene = bare(file, scale).scene();
    let mut sketch = Sketch { project: edited(&scene, &Addition::Ragdoll.edit(&scene, DOLL).unwrap()) };
    sketch.floor();
    sketch
}

/// Our own humanoid.
pub fn doll() -> Sketch {
    static MADE: LazyLock<Project> =
        LazyLock::new(|| doll_of(&repository("assets/humanoid.glb"), 1.0).project);
    Sketch { project: MADE.clone() }
}

pub fn bone(scene: &Scene, pick: impl Fn(&Rig) -> Option<ObjectId>) -> ObjectId {
    pick(scene.node(DOLL).unwrap().object.parts.iter().find_map(Part::rig).unwrap()).unwrap()
}

/// A long bone of the left arm or leg.
pub fn left(scene: &Scene, kind: LimbKind, nth: usize) -> ObjectId {
    bone(scene, |rig| Some(rig.limbs_of(kind).find(|it| it.1.side == Side::Left)?.1.segments[nth]))
}

impl Sketch {
    pub fn tune_doll(&mut self, change: impl FnOnce(&mut Ragdoll)) -> &mut Self {
        let mut parts = self.object(DOLL).parts.iter_mut();
        change(parts.find_map(|part| if let Part::Ragdoll(it) = part { Some(it) } else { None }).unwrap());
        self
    }

    pub fn playing(&mut self, clip: &str) -> &mut Self {
        let animator = Animator { clip: ClipName(Arc::from(clip)), ..Animator::default() };
        self.object(DOLL).parts.push(Part::Animator(animator));
        self
    }

    /// As a character that walks along +Z at this speed.
    pub fn walking(&mut self, speed: f32) -> &mut Self {
        let route = Some(Patrol { waypoints: vec![Vec3::Z * 50.0], ..Patrol::default() });
        self.playing("Walk").object(DOLL).parts.push(Part::Character(Character {
            speed,
            route,
            ..Character::default()
        }));
        self
    }

    pub fn switch(&mut self, tick: Tick, object: ObjectId, mode: RagdollMode) -> &mut Self {
        self.input(tick, object, Input::SetRagdoll(SetRagdoll::to(mode)));
        self
    }

    /// Limp, and leaning out over the top of stairs that are in scale with it.
    pub fn over_stairs(&mut self, size: f32) -> &mut Self {
        let piece = Piece::Stairs(Stairs { size: vec3(3.0, 1.1, 1.7) * size, steps: 11 });
        self.blockout("Stairs", Vec3::Y * 0.55 * size, piece);
        self.object(DOLL).transform =
            Transform { rotation: Vec3::X * 25.0, ..Transform::at(vec3(0.0, 1.25, -0.7) * size) };
        self.tune_doll(|it| it.mode = RagdollMode::Limp)
    }

    /// Limp, and tilted in the air.
    pub fn over_floor(&mut self, size: f32) -> &mut Self {
        self.object(DOLL).transform =
            Transform { rotation: vec3(-20.0, 0.0, 15.0), ..Transform::at(Vec3::Y * 0.5 * size) };
        self.tune_doll(|it| it.mode = RagdollMode::Limp)
    }
}

impl Run {
    pub fn frame(&mut self, tick: Tick) -> Arc<Frame> {
        self.timeline.seek(tick);
        self.timeline.frame().clone()
    }

    pub fn doll(&mut self, tick: Tick) -> RagdollReport {
        self.frame(tick).ragdolls[0]
    }

    /// Where the skeleton has a bone.
    pub fn bone_at(&mut self, tick: Tick, bone: ObjectId) -> Vec3 {
        let frame = self.frame(tick);
        self.scene.world_from_bone(self.scene.node(bone).unwrap(), &frame).unwrap().translation.into()
    }
}
