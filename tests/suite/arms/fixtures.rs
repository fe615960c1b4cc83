//! A model with arms, and things to put in their way.

use std::sync::{Arc, LazyLock};

use glam::{Vec3, vec3};
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::project::{Project, SourcePath};
use rigyard::sim::{Models, Scene};

use super::judge::{Skin, some};
use crate::rigs::fixtures::{INSTANCE, playing};
use crate::support::*;

/// The deepest that skin may go into anything, in metres.
pub const GRAZE: f32 = 2e-3;
/// In the middle of the gap of [`Figure::shelf`].
pub const IN_SHELF: Vec3 = vec3(0.2, 1.32, 0.62);

/// A sketch that shows one model, and loads it only once.
pub struct Figure {
    pub sketch: Sketch,
    models: Models,
}

impl Figure {
    pub fn of(project: Project) -> Self {
        Self { models: Models::of(&project), sketch: Sketch { project } }
    }

    /// Our humanoid on a floor, idle. It faces +Z, and its left is +X.
    pub fn plain() -> Self {
        static PLAIN: LazyLock<Figure> = LazyLock::new(|| {
            let mut figure = Figure::of(Project::of_model(SourcePath::Embedded("humanoid.glb".into())));
            figure.sketch.floor();
            figure.sketch.animate(playing("Idle"));
            figure
        });
        PLAIN.copy()
    }

    /// The same, with its arms added.
    pub fn armed() -> Self {
        static ARMED: LazyLock<Figure> = LazyLock::new(|| Figure::plain().with_arms());
        ARMED.copy()
    }

    pub fn with_arms(mut self) -> Self {
        self.edit(|scene| Addition::Arms.edit(scene, INSTANCE).unwrap());
        self
    }

    pub fn copy(&self) -> Self {
        Self { sketch: Sketch { project: self.sketch.project.clone() }, models: self.models.clone() }
    }

    pub fn edit(&mut self, edit: impl FnOnce(&Scene) -> rigyard::editor::Edit) {
        let scene = self.scene();
        self.sketch.project = edit(&scene).apply(&scene).unwrap().project;
    }

    pub fn scene(&self) -> Scene {
        self.sketch.project.validate().unwrap();
        Scene::new(Arc::new(self.sketch.project.clone()), self.models.clone())
    }

    pub fn run(&self) -> Run {
        Run::of(self.scene())
    }

    pub fn id(&self, name: &str) -> ObjectId {
        id_of(&self.scene(), name)
    }

    /// The limbs of the left arm and the right.
    pub fn arms(&self) -> [ObjectId; 2] {
        let named = |name: &str| self.sketch.project.objects.iter().find(|it| it.name == name).unwrap().id;
        ["Left arm", "Right arm"].map(named)
    }

    pub fn body(&mut self) -> &mut BodyReach {
        let mut parts = self.sketch.object(INSTANCE).parts.iter_mut();
        parts.find_map(|part| if let Part::BodyReach(body) = part { Some(body) } else { None }).unwrap()
    }

    pub fn aim(&mut self, tick: Tick, limb: ObjectId, target: Vec3) {
        let mut places = Places::default();
        places.push((target, None));
        self.sketch.input(tick, limb, Input::Aim(places));
    }

    pub fn block(&mut self, centre: Vec3, size: Vec3) -> ObjectId {
        self.sketch.add("Block", centre, [collider(Shape::cuboid(size))])
    }

    /// Two boards and a back, at the height of the chest.
    pub fn shelf(&mut self) -> [ObjectId; 3] {
        let [low, high] = [1.2, 1.48].map(|y| self.block(vec3(0.25, y, 0.62), vec3(0.8, 0.03, 0.4)));
        [low, high, self.block(vec3(0.25, 1.34, 0.83), vec3(0.8, 0.3, 0.02))]
    }

    /// Two walls with a gap between them, whose middle is `ahead` along Z.
    pub fn passage(&mut self, width: f32, ahead: f32, length: f32) -> [ObjectId; 2] {
        [1.0, -1.0]
            .map(|side| self.block(vec3(side * (width + 1.0) * 0.5, 1.5, ahead), vec3(1.0, 3.0, length)))
    }

    /// Plays a clip while it travels along Z.
    pub fn travel(&mut self, clip: &str, speed: f32) {
        self.sketch.animate(playing(clip));
        let route =
            Route { waypoints: vec![Vec3::Z * 50.0], speed, wait: 0.0, repeat: Repeat::Once, ease: false };
        let body = Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
        self.sketch.object(INSTANCE).parts.push(body);
    }
}

/// A run's skin, and a few hundred vertices of all that its limbs move.
pub fn limb_skin(run: &Run) -> (Skin, Vec<usize>) {
    let skin = Skin::of(run, INSTANCE);
    let of_limb = |limb: &rigyard::physics::LimbDef| some(&skin.under(run, limb.bone_objects[0]), 250);
    let vertices = run.scene.def.limbs.iter().flat_map(of_limb).collect();
    (skin, vertices)
}

#[track_caller]
pub fn assert_out(depth: f32) {
    assert!(depth < GRAZE, "the skin went {:.1} mm in", depth * 1e3);
}

/// Over some ticks no joint of a limb turns fast, and no vertex steps or changes its step by much more than an
/// idle clip makes it. A public idle jumps by 3.2 mm where it loops.
#[track_caller]
pub fn assert_calm(run: &mut Run, limb: ObjectId, ticks: std::ops::RangeInclusive<Tick>) {
    let (skin, vertices) = limb_skin(run);
    let [step, change] = skin.unrest(run, ticks.clone(), &some(&vertices, 60));
    assert!(step < 0.006 && change < 0.0035, "the skin stepped {step} m, and changed its step by {change} m");
    for tick in ticks {
        let fastest = run.limb(tick, limb).links.iter().map(|link| link.speed).fold(0.0, f32::max);
        assert!(fastest < 70.0, "a joint turned at {fastest} °/s in tick {tick}");
    }
}
