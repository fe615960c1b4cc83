//! Where rigs meet bodies and characters.

use glam::{Vec2, Vec3, vec3};
use rigyard::analysis::explain;
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::physics::Status;
use tempfile::TempDir;

use super::fixtures::*;
use crate::gltf_files::GltfSketch;
use crate::problems::problems_of;
use crate::support::*;

fn bone_capsule() -> Part {
    Part::Collider(Collider { offset: Vec3::Y * 0.5, ..Collider::of(Shape::capsule(0.1, 1.0)) })
}

/// The tube, whose middle bone has a capsule and swings to -X in a second.
fn swinging() -> (TempDir, Sketch) {
    let mut file = tube();
    file.clip("Swing", (2, "rotation"), "LINEAR", &[0.0, 1.0], [about_z(0.0), about_z(90.0)].as_flattened());
    file.clip("Crouch", (1, "translation"), "STEP", &[0.0], &[0.0, -0.5, 0.0]);
    let (folder, mut sketch) = file.sketch();
    sketch.animate(Animator { repeat: Repeat::Once, ..playing("Swing") });
    sketch.give("Bone 1", bone_capsule());
    (folder, sketch)
}

fn collider_centre(run: &mut Run, tick: Tick, name: &str) -> Vec3 {
    run.timeline.seek(tick);
    let first = run.scene.node(id_of(&run.scene, name)).unwrap().colliders.start;
    run.timeline.world().collision().clone().pose(rigyard::physics::ColliderIndex(first)).translation
}

/// Puts the model on a character that walks along +Z at 3 m/s for two seconds.
fn dress(sketch: &mut Sketch) -> ObjectId {
    sketch.floor();
    let character = Character { speed: 3.0, ..Character::default() };
    let walker = sketch.add("Walker", Vec3::ZERO, [Part::Character(character)]);
    sketch.object(INSTANCE).parent = Some(walker);
    let mut drive = Drive::default();
    drive.hold(Steer { direction: Vec2::Y, ..Steer::default() }, 120);
    sketch.input(0, walker, Input::Drive(drive));
    walker
}

#[test]
fn a_collider_follows_its_bone_from_tick_0_on() {
    let (_folder, mut sketch) = swinging();
    sketch.give("Bone 2", bone_capsule());
    sketch.give("Bone 0", bone_capsule());
    let mut run = sketch.run();
    assert_eq!(run.scene.def.bodies.len(), 1, "only what moves by itself needs a body");
    assert_close(
        collider_centre(&mut run, 20, "Bone 1"),
        vec3(-0.25, 1.0 + 0.75_f32.sqrt() * 0.5, 0.0),
        1e-4,
    );
    assert_close(collider_centre(&mut run, 60, "Bone 2"), vec3(-1.5, 1.0, 0.0), 1e-4);
    assert_close(collider_centre(&mut run, 60, "Bone 0"), Vec3::Y * 0.5, 1e-4);

    sketch.animate(Animator { start: 1.0, repeat: Repeat::Once, ..playing("Swing") });
    let bystander = sketch.body("Bystander", vec3(-0.6, 1.7, 0.0), Shape::sphere(0.2), drifting(Vec3::ZERO));
    let mut run = sketch.run();
    assert_close(collider_centre(&mut run, 0, "Bone 1"), vec3(-0.5, 1.0, 0.0), 1e-4);
    assert_close(run.at(1, sketch.id("Bone 1")).spin, Vec3::ZERO, 1e-3);
    assert_eq!(run.at(30, bystander).velocity, Vec3::ZERO);
}

#[test]
fn a_swinging_bone_bats_a_ball_away_at_its_own_speed() {
    let (_folder, mut sketch) = swinging();
    let ball = sketch.body("Ball", vec3(-0.6, 1.5, 0.0), Shape::sphere(0.1), drifting(Vec3::ZERO));
    let velocity = sketch.run().at(40, ball).velocity;
    // It is struck about 0.76 m out on a bone that turns a quarter in a second.
    assert!(velocity.x < 0.0 && velocity.y < 0.0 && (1.1..1.6).contains(&velocity.length()), "{velocity}");
}

#[test]
fn a_bone_that_turns_for_ever_never_jerks() {
    let mut file = tube();
    let keys = [0.0, 120.0, 240.0, 360.0].map(about_z);
    file.clip("Spin", (2, "rotation"), "LINEAR", &[0.0, 1.0, 2.0, 3.0], keys.as_flattened());
    let (_folder, mut sketch) = file.sketch();
    sketch.animate(playing("Spin"));
    sketch.give("Bone 1", bone_capsule());
    for state in sketch.run().track(1..=400, sketch.id("Bone 1")) {
        assert_close(state.spin, Vec3::Z * 120_f32.to_radians(), 0.01);
    }
}

#[test]
fn a_platform_that_a_clip_moves_carries_a_crate_and_a_character() {
    for declared in [false, true] {
        let mut file = GltfSketch::of_mesh(&primitives::cuboid(vec3(6.0, 0.2, 6.0)));
        let keys = [Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, vec3(2.0, 1.0, 0.0), Vec3::ZERO];
        file.clip("Ride", (0, "translation"), "CUBICSPLINE", &[0.5, 4.0], bytemuck::cast_slice(&keys));
        let (_folder, mut sketch) = file.sketch();
        sketch.animate(Animator { repeat: Repeat::Once, ..playing("Ride") });
        if declared {
            sketch.give("Thing", Part::Body(Body::Kinematic(Kinematics::default())));
        }
        let load = sketch.body("Crate", vec3(1.0, 0.35, 1.0), cube(0.5), weighing(5.0));
        let rider = sketch.add("Rider", vec3(-1.0, 0.1, 0.0), [Part::Character(Character::default())]);
        let mut run = sketch.run();
        assert_close(run.position(260, load), vec3(3.0, 1.35, 1.0), 0.02);
        assert_close(run.position(260, rider), vec3(1.0, 1.1, 0.0), 0.01);
    }
}

#[test]
fn a_model_dresses_a_character_without_getting_in_its_way() {
    let (_folder, mut sketch) = swinging();
    let walker = dress(&mut sketch);
    sketch.give("Bone 2", trigger(Shape::sphere(1.5)));
    let mut run = sketch.run();
    for tick in [1, 30, 120] {
        let feet = run.position(tick, walker);
        assert_close(feet, Vec3::Z * tick as f32 / 20.0, 1e-3);
        assert_close(run.joint(tick, "Bone 1"), feet + Vec3::Y, 1e-5);
    }
    assert_close(run.at(120, sketch.id("Bone 1")).velocity, Vec3::Z * 3.0, 0.01);
    assert!(run.timeline.recording().events().all(|event| event.b != walker));
}

#[test]
fn a_paced_clip_keeps_step_with_the_ground_and_fades_to_standing() {
    let (_folder, mut sketch) = swinging();
    dress(&mut sketch);
    let mut pace = Pace { ground_speed: 12.0, standing: None };
    sketch.animate(Animator { pace: Some(pace.clone()), ..playing("Swing") });
    // Six metres are half of the clip, and there it stays.
    let halfway = vec3(-0.5_f32.sqrt(), 1.0 + 0.5_f32.sqrt(), 6.0);
    let mut run = sketch.run();
    assert_close(run.joint(125, "Bone 2"), halfway, 2e-3);
    assert_close(run.joint(300, "Bone 2"), halfway, 2e-3);

    pace.standing = Some(Standing { clip: "Crouch".into(), fade: 0.5 });
    sketch.animate(Animator { pace: Some(pace), ..playing("Swing") });
    let mut run = sketch.run();
    let heights = [0, 15, 60, 136, 200].map(|tick| run.joint(tick, "Bone 1").y);
    heights.into_iter().zip([0.5, 0.75, 1.0, 0.75, 0.5]).for_each(|(is, due)| assert_near(is, due, 0.03));
    assert_close(run.joint(200, "Bone 2"), vec3(0.0, 1.5, 6.0), 2e-3);
}

#[test]
fn bones_ride_a_dynamic_body_and_never_push_it() {
    let (_folder, mut sketch) = swinging();
    let carrier = sketch.body("Carrier", Vec3::ZERO, cube(3.0), drifting(Vec3::X * 2.0));
    sketch.object(INSTANCE).parent = Some(carrier);
    let mut run = sketch.run();
    assert_eq!(problems_of(&mut run, 0), []);
    let why = explain::pair(&run.scene, run.timeline.world().collision(), carrier, sketch.id("Bone 1"));
    assert_mentions(&why.verdict, &["cannot collide"]);
    assert_eq!(run.at(90, carrier).velocity, Vec3::X * 2.0);
    assert_close(collider_centre(&mut run, 90, "Bone 1"), vec3(2.5, 1.0, 0.0), 1e-3);
}

#[test]
fn bones_are_teleported_and_disabled_with_their_carrier() {
    let (_folder, mut sketch) = swinging();
    let (walker, bone) = (dress(&mut sketch), sketch.id("Bone 1"));
    sketch.input(130, walker, Input::Teleport(Teleport::to(Vec3::X * 40.0)));
    sketch.input(140, walker, Input::Disable);
    sketch.input(150, walker, Input::Enable);
    let mut run = sketch.run();
    assert_close(run.position(131, bone), vec3(40.0, 1.0, 0.0), 0.05);
    assert!(most(&run.track(125..=160, bone), |state| state.velocity.length()) < 2.0);
    assert_eq!(run.at(145, bone).status, Status::Disabled);
    assert!(run.at(155, bone).in_world());
}

#[test]
fn a_bone_that_is_enabled_again_does_not_sweep_to_where_its_clip_has_got() {
    let (_folder, mut sketch) = swinging();
    sketch.give("Bone 2", bone_capsule());
    let bone = sketch.id("Bone 1");
    sketch.input(1, bone, Input::Disable);
    sketch.input(70, bone, Input::Enable);
    assert!(most(&sketch.run().track(71..=75, bone), |state| state.spin.length()) < 0.01);
}

#[test]
fn a_bone_with_a_dynamic_body_leaves_its_clip_and_takes_the_skin_along() {
    let (_folder, mut sketch) = swinging();
    sketch.give("Bone 1", dynamic(drifting(Vec3::Z)));
    let skin = sketch.run().skin(60, "Thing");
    assert_close(skin.positions[0], vec3(0.0, 0.0, 0.2), 1e-4);
    assert_close(skin.positions[60], vec3(0.0, 3.0, 1.1), 1e-3);
}

#[test]
fn a_body_that_is_joined_to_a_bone_goes_with_it() {
    let (_folder, mut sketch) = swinging();
    let load = sketch.body("Load", Vec3::Y * 2.5, cube(0.2), weighing(1.0));
    let joint = Joint { kind: JointKind::Fixed, to: Some(sketch.id("Bone 2")), ..Joint::default() };
    sketch.give("Load", Part::Joint(joint));
    assert_close(sketch.run().position(120, load), vec3(-1.5, 1.0, 0.0), 0.01);
}

#[test]
fn a_dynamic_bone_is_teleported_and_disabled_with_the_character_that_it_hangs_from() {
    let (_folder, mut sketch) = swinging();
    let walker = dress(&mut sketch);
    let (bone, tail) = (sketch.id("Bone 1"), sketch.id("Bone 2"));
    sketch.give("Bone 2", dynamic(weighing(1.0)));
    sketch.give("Bone 2", collider(Shape::sphere(0.05)));
    sketch.give("Bone 2", Part::Joint(Joint { to: Some(bone), ..Joint::default() }));
    let mut plain = sketch.run();
    let start = plain.position(70, walker);
    sketch.input(70, walker, Input::Teleport(Teleport::to(start + Vec3::X * 40.0)));
    sketch.input(100, walker, Input::Disable);
    let mut run = sketch.run();
    for tick in [71, 72, 90] {
        assert_close(run.position(tick, tail), plain.position(tick, tail) + Vec3::X * 40.0, 0.06);
        assert!(run.at(tick, tail).velocity.length() < 8.0);
    }
    assert_eq!(run.at(101, tail).status, Status::Disabled);
    assert_eq!(run.timeline.recording().incidents(), []);
}
