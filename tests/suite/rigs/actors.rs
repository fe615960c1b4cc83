//! Which parts of an actor meet.

use glam::{Vec2, Vec3, vec3};
use rigyard::analysis::explain;
use rigyard::editor::softs::Mark;
use rigyard::parts::*;
use rigyard::physics::{ColliderIndex, collision::Placed};
use tempfile::TempDir;

use super::fixtures::*;
use crate::corpus::corpus;
use crate::problems::problems_of;
use crate::soft::fixtures::sheet;
use crate::support::*;

/// A character 2 m wide and 4 m tall, which stands for a second and then walks 3 m along +Z.
fn giant(sketch: &mut Sketch) -> ObjectId {
    sketch.floor();
    let shape = CharacterShape::Capsule(CharacterCapsule { radius: 1.0, height: 4.0 });
    let giant = sketch.add(
        "Giant",
        Vec3::ZERO,
        [Part::Character(Character { shape, speed: 3.0, ..Character::default() })],
    );
    let mut drive = Drive::default();
    drive.hold(Steer { direction: Vec2::Y, ..Steer::default() }, 60);
    sketch.input(60, giant, Input::Drive(drive));
    giant
}

/// The tube, wholly inside a giant.
fn dressed_giant() -> (TempDir, Sketch, ObjectId) {
    let mut file = tube();
    file.clip("Lean", (2, "rotation"), "LINEAR", &[0.0, 1.0], [about_z(0.0), about_z(5.0)].as_flattened());
    let (folder, mut sketch) = file.sketch();
    let giant = giant(&mut sketch);
    sketch.object(INSTANCE).parent = Some(giant);
    (folder, sketch, giant)
}

fn ball_joint() -> Part {
    Part::Joint(Joint { kind: JointKind::Ball(BallJoint::default()), ..Joint::default() })
}

fn ball_at(offset: Vec3, radius: f32) -> Part {
    Part::Collider(Collider { offset, ..Collider::of(Shape::sphere(radius)) })
}

#[track_caller]
fn assert_walks_undisturbed(run: &mut Run, giant: ObjectId) {
    assert_close(run.position(60, giant), Vec3::ZERO, 0.02);
    assert_close(run.position(150, giant), Vec3::Z * 3.0, 0.02);
    assert_eq!(problems_of(run, 150), []);
}

#[test]
fn a_dynamic_bone_swings_through_its_character_s_shape_and_lands_on_its_bones() {
    for is_animated in [false, true] {
        let (_folder, mut sketch, giant) = dressed_giant();
        if is_animated {
            sketch.animate(Animator { repeat: Repeat::Once, ..playing("Lean") });
        }
        // A still bone's colliders are on the character's own body, so the joint holds on to another.
        sketch.give("Bone 1", Part::Body(Body::Kinematic(Kinematics::default())));
        sketch.give("Bone 0", ball_at(Vec3::Y * 1.3, 0.3));
        sketch.give("Bone 2", dynamic(Dynamics { angular_damping: 3.0, ..weighing(20.0) }));
        sketch.give("Bone 2", ball_at(Vec3::X * 0.7, 0.1));
        let hinge = JointKind::Hinge(Hinge { axis: Vec3::Z, ..Hinge::default() });
        sketch.give("Bone 2", Part::Joint(Joint { kind: hinge, ..Joint::default() }));
        let (mut run, tail) = (sketch.run(), sketch.id("Bone 2"));
        let end = run.at(60, tail).pose.transform_point(Vec3::X * 0.7);
        assert_near(end.distance(Vec3::Y * 1.3), 0.4, 0.01);
        assert_walks_undisturbed(&mut run, giant);
    }
}

#[test]
fn a_chain_that_is_joined_to_a_character_hangs_inside_its_shape_and_still_meets_other_characters() {
    let mut sketch = Sketch::default();
    let giant = giant(&mut sketch);
    let mut links = vec![giant];
    for height in [2.0, 1.6, 1.2] {
        let link = sketch.body("Link", vec3(0.0, height, -0.5), Shape::sphere(0.1), weighing(1.0));
        sketch.join(link, links.last().copied(), Vec3::Y * 0.2, JointKind::Ball(BallJoint::default()));
        links.push(link);
    }
    let stranger = sketch.add("Stranger", Vec3::X * 9.0, [Part::Character(Character::default())]);
    let mut run = sketch.run();
    assert_close(run.position(60, links[3]), vec3(0.0, 1.2, -0.5), 0.01);
    assert_walks_undisturbed(&mut run, giant);
    let verdict =
        |other| explain::pair(&run.scene, run.timeline.world().collision(), links[3], other).verdict;
    assert_mentions(&verdict(giant), &["cannot collide"]);
    assert_mentions(&verdict(stranger), &["can collide"]);
}

#[test]
fn a_joint_that_is_added_to_a_bone_holds_on_to_the_body_above() {
    let joined_to = |sketch: &mut Sketch, name: &str| {
        sketch.give(name, ball_joint());
        let scene = sketch.scene();
        let parts = &scene.node(id_of(&scene, name)).unwrap().object.parts;
        parts.iter().filter_map(Part::joint).next_back().unwrap().to.map(|to| scene.name(to).to_owned())
    };
    let (_folder, mut sketch, _) = dressed_giant();
    assert_eq!(joined_to(&mut sketch, "Bone 2").unwrap(), "Bone 1");
    assert_eq!(joined_to(&mut sketch, "Bone 0").unwrap(), "Giant");
    sketch.give("Bone 0", dynamic(weighing(1.0)));
    assert_eq!(joined_to(&mut sketch, "Bone 2").unwrap(), "Bone 0");
    let lamp = sketch.body("Lamp", Vec3::Y, cube(0.1), weighing(1.0));
    sketch.object(lamp).parent = Some(sketch.id("Giant"));
    assert_eq!(joined_to(&mut sketch, "Lamp"), None);
}

/// Canvas 1 m square that hangs from the top bone, 0.3 m behind it.
fn cape(sketch: &mut Sketch) -> ObjectId {
    let cape = sketch.preset(vec3(0.0, 1.5, -0.3), Vec3::ZERO, sheet(1.0, 11), SoftPreset::Canvas);
    sketch.mark(cape, Mark::Pin(Some(sketch.id("Bone 2"))), |at| at.y > 0.499);
    cape
}

#[test]
fn a_cape_hangs_inside_its_wearer_s_shape_and_outside_its_bones() {
    let (_folder, mut sketch, giant) = dressed_giant();
    sketch.give("Bone 1", ball_at(Vec3::Y * 0.3, 0.27));
    let cape = cape(&mut sketch);
    let mut run = sketch.run();
    assert_close(run.soft(60, cape).centre, vec3(0.0, 1.5, -0.3), 0.01);
    let (ball, mut nearest) =
        (ColliderIndex(run.scene.node(sketch.id("Bone 1")).unwrap().colliders.start), f32::MAX);
    for tick in 60..150 {
        assert!(run.soft(tick, cape).greatest_strain < 0.1);
        for point in run.shape(tick, cape).points() {
            let touch = Placed::point(point).gap(&run.timeline.world().collision().placed(ball), 1.0);
            nearest = touch.map_or(nearest, |touch| nearest.min(touch.distance));
        }
    }
    assert_near(nearest, 0.01, 0.005);
    assert_walks_undisturbed(&mut run, giant);
}

#[test]
fn cloth_that_is_stretched_far_is_a_problem_that_names_what_holds_it() {
    let (_folder, mut sketch, _) = dressed_giant();
    let cape = cape(&mut sketch);
    let post = sketch.add("Post", vec3(0.0, 1.5, 1.0), [collider(Shape::cuboid(vec3(4.0, 9.0, 0.5)))]);
    let ghosts = sketch.ghost_layer();
    sketch.edit_collider(post, |it| it.layer = ghosts.clone());
    sketch.tune(cape, |it| it.layer = ghosts.clone());
    let found = problems_of(&mut sketch.run(), 120);
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_mentions(&found[0].text, &["\"Soft\" was stretched by", "caught on \"Post\""]);
    assert!((80..100).contains(&found[0].tick.unwrap()));
}

#[test]
fn cloth_whose_pins_part_is_a_problem() {
    let (_folder, mut sketch, _) = dressed_giant();
    let cape = cape(&mut sketch);
    sketch.pin(cape, |at| at.y < -0.499);
    let found = problems_of(&mut sketch.run(), 120);
    assert_mentions(&found[0].text, &["was stretched by", "pins that move apart"]);
}

fn fault(name: &str) -> Run {
    Run::of(open(&corpus().join("../faults/rigs").join(name)))
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_the_horse_walks_at_its_own_speed_while_its_tail_swings() {
    let mut run = fault("tail_launches_horse.ron");
    let [horse, tail] = ["Hero", "tail_4"].map(|name| id_of(&run.scene, name));
    let (body, tip) = (run.track(0..=120, horse), run.track(0..=120, tail));
    assert!(most(&body, |it| it.velocity.with_y(0.0).length()) < 1.6);
    assert!((2.0..3.2).contains(&body[120].pose.translation.z), "{:?}", body[120]);
    let on_horse = |tick: usize| body[tick].pose.inverse_transform_point(tip[tick].pose.translation);
    let swing = (0..=120).map(|tick| on_horse(tick).distance(on_horse(0))).fold(0.0, f32::max);
    assert!(swing > 0.05, "{swing}");
    assert!(most(&tip, |it| it.velocity.length()) < 10.0);
    assert_eq!(problems_of(&mut run, 120), []);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn corpus_the_knight_s_cape_hangs_from_his_shoulders() {
    let mut run = fault("cape_hits_own_capsule.ron");
    let cape = id_of(&run.scene, "Knight_Cape");
    let strains: Vec<_> = (0..=300).map(|tick| run.soft(tick, cape).greatest_strain).collect();
    // Its pins are inside the capsule of his head, which drags at it as he takes the corner.
    let most = |tick| if (120..160).contains(&tick) { 0.6 } else { 0.2 };
    assert!(strains.iter().enumerate().all(|(tick, &strain)| strain < most(tick)), "{strains:.2?}");
    assert!(run.soft(300, cape).centre.y < run.joint(300, "chest").y);
    assert_eq!(problems_of(&mut run, 300), []);
}
