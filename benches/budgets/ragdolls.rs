//! A hundred powered ragdolls that walk on the spot, against Rapier alone.

use std::path::Path;
use std::sync::Arc;

use glam::vec3;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::physics::{CookedDef, Status, World};
use rigyard::project::{Object, Prefab, Project, SourcePath};
use rigyard::sim::{Models, Scene, Script};

use crate::milliseconds;
use crate::verdict::judge;

const RAGDOLLS: u32 = 100;
const OVER_BARE: f64 = 1.3;
/// Rapier alone keeps the drives' last targets, so it is given a fresh copy after this many ticks.
const STRETCH: usize = 6;
const STRETCHES: usize = 10;

fn crowd() -> Scene {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/humanoid.glb");
    let bare = Project::of_model(SourcePath::file(&file));
    let (model, models) = (bare.objects[0].id, Models::of(&bare));
    let scene = Scene::new(Arc::new(bare), models.clone());
    let edit = Addition::Ragdoll.edit(&scene, model).expect("the humanoid has roles");
    let mut project = edit.apply(&scene).expect("the ragdoll is valid").project;
    let parts = &mut Arc::make_mut(&mut project.objects[0]).parts;
    parts.push(Part::Animator(Animator { clip: ClipName("Walk".into()), ..Animator::default() }));
    for part in parts {
        if let Part::Ragdoll(ragdoll) = part {
            ragdoll.mode = RagdollMode::Powered(Power::default());
        }
    }
    let (objects, overrides) = (std::mem::take(&mut project.objects), std::mem::take(&mut project.overrides));
    project.prefabs.push(Prefab { name: "Ragdoll".into(), objects, overrides }.into());
    project.objects.push(Arc::new(Object {
        transform: Transform::at(vec3(9.0, -0.5, 9.0)),
        parts: vec![Part::Collider(Collider::of(Shape::cuboid(vec3(24.0, 1.0, 24.0))))],
        ..Object::new(ObjectId(1), "Floor")
    }));
    // One in each tick, so that they are out of step.
    project.takes.extend((0..RAGDOLLS).map(|nth| {
        let position = vec3((nth % 10) as f32, 0.0, (nth / 10) as f32) * 2.0;
        let input = Input::Spawn(Spawn { prefab: "Ragdoll".into(), position, ..Spawn::default() });
        Take { object: InstanceId(nth + 1).root(), start: nth, input }
    }));
    project.validate().expect("the crowd is valid");
    Scene::new(Arc::new(project), models)
}

/// The whole tick, with the clips and the skeletons, over Rapier's step of the same bodies, joints, motors and substeps.
pub fn budget() -> bool {
    let scene = crowd();
    let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut Default::default()));
    let (mut world, mut script) = (World::new(cooked.clone()), Script::new(scene.project.takes.clone()));
    (0..RAGDOLLS + 30).for_each(|_| script.step(&mut world));
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..STRETCHES {
        let mut bare = world.rigid();
        bare.step_bare(&cooked);
        ours.extend((0..STRETCH).map(|_| milliseconds(|| script.step(&mut world))));
        theirs.extend((0..STRETCH).map(|_| milliseconds(|| bare.step_bare(&cooked))));
    }
    let frame = world.frame();
    assert!(frame.bodies.iter().all(|body| body.status == Status::Awake));
    assert_eq!(frame.ragdolls.values().filter(|it| it.clip_angle < 5.0).count(), RAGDOLLS as usize);
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    let what = format!("{RAGDOLLS} powered ragdolls: {ours:.2} ms a tick against {theirs:.2} ms bare");
    judge(&what, ours / theirs, OVER_BARE, "×")
}
