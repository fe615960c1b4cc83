//! What Make a ragdoll makes.

use glam::Vec3;
use rigyard::analysis::problems;
use rigyard::analysis::ragdoll::with_pair;
use rigyard::editor::Edit;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;
use rigyard::physics::collision::Placed;
use rigyard::physics::{BodyIndex, mass_of};
use rigyard::sim::Scene;

use super::fixtures::*;
use crate::cli::rigyard;
use crate::support::*;

fn ignore(scene: &Scene, pair: [ObjectId; 2]) -> bool {
    let [a, b] = pair.map(|id| scene.node(id).unwrap().body.unwrap());
    scene.def.ragdoll_parts(a, b).unwrap()
}

#[test]
fn its_bodies_cover_the_skin_and_share_the_mass_by_volume() {
    let mut sketch = doll();
    let run = sketch.tune_doll(|it| it.mass = 64.0).run();
    let (scene, world) = (&run.scene, run.timeline.world().collision());
    let (cooked, members) = (world.cooked(), &scene.def.ragdolls[0].members);
    assert!((11..=20).contains(&members.len()));
    assert_eq!(problems::in_scene(scene), []);
    assert_eq!(problems::at_start(scene, world), []);

    let shapes = |body: BodyIndex| {
        cooked.colliders().filter(move |it| scene.def.colliders[it.0].mount.body == Some(body))
    };
    let heft = |body: BodyIndex| {
        scene.node(scene.def.bodies[body.0].object).unwrap().object.ragdoll_body().unwrap().heft
    };
    assert!(members.iter().all(|it| heft(it.body) < 2.0));
    let volume = |body| shapes(body).map(|it| mass_of(cooked.shape(it), heft(body)).mass()).sum::<f32>();
    let whole: f32 = members.iter().map(|it| volume(it.body)).sum();
    members.iter().for_each(|it| assert_near(cooked.mass(it.body), 64.0 * volume(it.body) / whole, 1e-3));

    let anatomy = rigyard::analysis::rig::Anatomy::of(scene, DOLL).unwrap();
    // Its cape is skinned to its spine.
    let bones = anatomy.roles.joints().filter(|(role, _)| !matches!(role, Role::Spine(_)));
    let skin: Vec<_> = bones.flat_map(|(_, bone)| anatomy.flesh(bone)).step_by(50).collect();
    let is_covered = |point: &&&Vec3| {
        let mut all = members.iter().flat_map(|it| shapes(it.body));
        all.any(|it| Placed::point(***point).gap(&world.placed(it), 0.03).is_some())
    };
    assert!(skin.iter().filter(is_covered).count() * 10 > skin.len() * 9);
}

#[test]
fn making_it_again_replaces_it() {
    let made = doll();
    let mut changed = doll();
    let scene = changed.tune_doll(|it| it.mass = 5.0).scene();
    assert_eq!(edited(&scene, &Addition::Ragdoll.edit(&scene, DOLL).unwrap()), made.project);
}

#[test]
fn a_scaled_and_mirrored_model_falls_as_well() {
    let mut sketch = bare(&repository("assets/humanoid.glb"), 0.01);
    sketch.object(DOLL).transform =
        Transform { scale: Vec3::new(-50.0, 50.0, 50.0), rotation: Vec3::Y * 70.0, ..Transform::default() };
    let scene = sketch.scene();
    sketch.project = edited(&scene, &Addition::Ragdoll.edit(&scene, DOLL).unwrap());
    sketch.floor();
    let mass = |sketch: &Sketch| sketch.scene().def.ragdolls[0].settings.mass;
    assert_near(mass(&sketch) * 8.0 / mass(&doll()), 1.0, 0.1);
    sketch.object(DOLL).transform.position.y = 0.4;
    let fall = super::judge::fall(&mut sketch.tune_doll(|it| it.mode = RagdollMode::Limp).run(), 4.0, 0.9);
    fall.assert_sound("half size");
}

#[test]
fn a_pair_is_switched_on_both_sides_and_then_passes_through() {
    let mut sketch = doll();
    let scene = sketch.scene();
    let anatomy = rigyard::analysis::rig::Anatomy::of(&scene, DOLL).unwrap();
    let pair = [left(&scene, LimbKind::Leg, 1), anatomy.opposite(left(&scene, LimbKind::Leg, 1)).unwrap()];
    let [arm, hips] = [left(&scene, LimbKind::Arm, 1), bone(&scene, |rig| rig.hips)];
    let off =
        Sketch { project: edited(&scene, &Edit::SetParts(with_pair(&scene, [arm, hips], false))) }.scene();
    assert!(
        !ignore(&scene, [arm, hips])
            && ignore(&off, [arm, hips])
            && ignore(&off, [anatomy.opposite(arm).unwrap(), hips])
    );
    assert_eq!(edited(&off, &Edit::SetParts(with_pair(&off, [hips, arm], true))), sketch.project);

    // It hangs by its hips, and its shins are knocked together.
    sketch.object(DOLL).transform.position.y = 1.0;
    for (shin, way) in pair.into_iter().zip([-1.0, 1.0]) {
        sketch.switch(0, anatomy.parent_role(shin).unwrap(), RagdollMode::Limp);
        sketch.input(20, shin, Input::Push(Push { impulse: Vec3::X * way * 6.0, off_centre: None }));
    }
    let touch = |sketch: &Sketch| {
        let mut run = sketch.run();
        run.timeline.seek(50);
        run.timeline.recording().events().any(|it| pair.contains(&it.a) && pair.contains(&it.b))
    };
    assert!(touch(&sketch));
    let scene = sketch.scene();
    assert!(!touch(&Sketch { project: edited(&scene, &Edit::SetParts(with_pair(&scene, pair, false))) }));
}

#[test]
fn a_body_with_no_joint_and_a_take_to_no_ragdoll_are_problems() {
    let mut sketch = doll();
    let (scene, floor) = (sketch.scene(), id_of(&sketch.scene(), "Floor"));
    let (objects, which) = (vec![left(&scene, LimbKind::Arm, 0)], PartRef { kind: PartKind::Joint, nth: 0 });
    sketch.project = edited(&scene, &Edit::RemovePart { objects, which });
    let texts: Vec<_> =
        problems::in_scene(&sketch.switch(3, floor, POWERED).scene()).into_iter().map(|it| it.text).collect();
    assert_mentions(&texts.join("\n"), &["falls off", "\"Floor\" at tick 3 does nothing"]);
}

#[test]
fn the_command_makes_one_that_is_limp_from_the_start() {
    let (folder, model) = (tempfile::tempdir().unwrap(), repository("assets/humanoid.glb"));
    let name = open(&model).name(DOLL).to_owned();
    let rig = |what| {
        rigyard(
            folder.path(),
            &["rig", model.to_str().unwrap(), "--object", &name, "--add", what, "--limp", "-o", "out.ron"],
        )
    };
    rig("walker").assert_refused(&["--limp needs a ragdoll"]);
    assert_eq!(rig("ragdoll").status, 0);
    let mut run = Run::of(open(&folder.path().join("out.ron")));
    let hips = bone(&run.scene, |rig| rig.hips);
    assert_near(run.bone_at(0, hips).y - run.bone_at(30, hips).y, 0.5 * GRAVITY * 0.25, 0.02);
}
