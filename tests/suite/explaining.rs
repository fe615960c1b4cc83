//! "Why don't these two collide?", checked against what the simulation does.

use glam::{Vec3, vec3};
use rigyard::EventKind;
use rigyard::analysis::explain::{self, Explanation};
use rigyard::parts::*;

use crate::gltf_files::{GltfSketch, grid};
use crate::support::*;

fn explained(sketch: &Sketch, tick: Tick, a: ObjectId, b: ObjectId) -> Explanation {
    let mut run = sketch.run();
    run.timeline.seek(tick);
    explain::pair(&run.scene, run.timeline.world().collision(), a, b)
}

fn failures(explanation: &Explanation) -> Vec<&str> {
    explanation.checks.iter().filter(|check| !check.passed).map(|check| &*check.text).collect()
}

/// A ball that presses on a block.
fn touching() -> (Sketch, ObjectId, ObjectId) {
    let mut sketch = Sketch::default();
    let ball = sketch.body("Ball", Vec3::Y, Shape::sphere(0.5), weighing(1.0));
    let block = sketch.add("Block", Vec3::ZERO, [collider(cube(1.0))]);
    (sketch, ball, block)
}

#[test]
fn each_cause_is_named_and_really_keeps_the_two_apart() {
    type Cause = fn(&mut Sketch, ObjectId, ObjectId);
    let causes: [(Cause, &[&str]); 8] = [
        (|sketch, _, block| sketch.object(block).parts.clear(), &["\"Block\" has no collider"]),
        (
            |sketch, ball, block| {
                sketch.object(block).parent = Some(ball);
                sketch.object(block).transform.position = Vec3::NEG_Y;
            },
            &["body of \"Ball\""],
        ),
        (|sketch, ball, _| sketch.input(0, ball, Input::Disable), &["\"Ball\" is disabled"]),
        (
            |sketch, ball, _| {
                let layer = sketch.ghost_layer();
                sketch.input(0, ball, Input::ChangeLayer(ChangeLayer { layer }));
            },
            &["\"Ghosts\"", "\"Default\"", "Layers panel"],
        ),
        (
            |sketch, ball, _| {
                sketch.object(ball).parts[0] = Part::Body(Body::Kinematic(Kinematics::default()))
            },
            &["kinematic", "static", "Make one of them dynamic"],
        ),
        (
            |sketch, _, block| sketch.edit_collider(block, |collider| collider.trigger = true),
            &["\"Block\" is a trigger"],
        ),
        (
            |sketch, ball, block| {
                sketch.object(block).parts.push(dynamic(weighing(1.0)));
                sketch.join(block, Some(ball), Vec3::ZERO, JointKind::Fixed);
            },
            &["joint of \"Block\"", "Collide"],
        ),
        (|sketch, _, block| sketch.object(block).transform.position.y = -2.0, &["2.00 m apart"]),
    ];
    let contacts = |sketch: &Sketch| {
        let mut run = sketch.run();
        run.timeline.seek(1);
        run.timeline.world().contacts().count()
    };
    let (sketch, ball, block) = touching();
    let sound = explained(&sketch, 1, ball, block);
    assert_eq!((sound.verdict.as_str(), failures(&sound)), ("\"Ball\" and \"Block\" are colliding.", vec![]));
    assert_eq!((contacts(&sketch), sketch.run().event_kinds(1)), (1, vec![EventKind::CollisionEnter]));

    for (cause, words) in causes {
        let (mut sketch, ball, block) = touching();
        cause(&mut sketch, ball, block);
        assert_eq!(contacts(&sketch), 0, "{words:?}");
        for explanation in [explained(&sketch, 1, ball, block), explained(&sketch, 1, block, ball)] {
            let [failure] = failures(&explanation)[..] else { panic!("{explanation:#?}") };
            assert_mentions(failure, words);
            assert_mentions(&explanation.verdict, &["\"Ball\"", "\"Block\""]);
            assert!(!explanation.verdict.contains("are colliding"));
        }
    }
}

#[test]
fn the_distance_is_that_at_the_tick_with_margins() {
    let mut sketch = Sketch::default();
    let wall = sketch.add("Wall", Vec3::ZERO, [collider(cube(2.0))]);
    sketch.edit_collider(wall, |collider| collider.margin = 0.1);
    let ball = sketch.body("Ball", Vec3::X * 3.0, Shape::sphere(0.5), drifting(Vec3::NEG_X));
    let explanation = explained(&sketch, 60, ball, wall);
    assert_mentions(&explanation.verdict, &["can collide", "40.0 cm apart"]);
    let [on_ball, on_wall] = explanation.closest.unwrap();
    assert_close(on_ball, Vec3::X * 1.5, 1e-3);
    assert_close(on_wall, Vec3::X * 1.1, 1e-3);
}

#[test]
fn a_character_collides_with_the_floor_that_it_stands_on() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    let walker = sketch.add("Walker", Vec3::ZERO, [Part::Character(Character::default())]);
    assert_mentions(&explained(&sketch, 30, walker, floor).verdict, &["are colliding"]);
}

#[test]
fn of_many_colliders_it_speaks_of_the_nearest_that_could_collide() {
    let mut sketch = Sketch::default();
    let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(0.5), drifting(Vec3::ZERO));
    let group = sketch.add("Group", Vec3::ZERO, []);
    for (x, part) in [(0.0, trigger(cube(1.0))), (7.0, collider(cube(1.0))), (-4.0, collider(cube(1.0)))] {
        let child = sketch.add("Child", Vec3::X * x, [part]);
        sketch.object(child).parent = Some(group);
    }
    assert_mentions(&explained(&sketch, 0, ball, group).verdict, &["can collide", "3.00 m apart"]);
}

#[test]
fn two_triangle_meshes_have_a_distance_too() {
    let (_folder, mut sketch) = GltfSketch::of_mesh(&grid(20.0, 40)).sketch();
    let stairs =
        sketch.blockout("Stairs", vec3(1.0, 3.0, 2.0), Piece::Stairs(Stairs { size: Vec3::ONE, steps: 4 }));
    for (a, b, heights) in [(stairs, ObjectId(1), [2.5, 0.0]), (ObjectId(1), stairs, [0.0, 2.5])] {
        let explanation = explained(&sketch, 0, a, b);
        assert_mentions(&explanation.verdict, &["neither is dynamic"]);
        for (point, height) in explanation.closest.unwrap().into_iter().zip(heights) {
            assert_near(point.y, height, 1e-3);
        }
    }
}
