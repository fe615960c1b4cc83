//! What must not affect a run, and what its hash must notice.

use glam::{Vec2, vec3};
use rigyard::editor::Template;

use super::*;
use crate::soft::fixtures::{FLAT, ball, border, in_vacuum, sheet};

#[test]
fn a_walkers_change_of_layer_reaches_its_legs() {
    let walk = |has_posts: bool| {
        let mut sketch = level_floor();
        let fragment = Box::new(Template::Hexapod.fragment(Vec3::ZERO));
        sketch.edit(rigyard::editor::Edit::Insert { fragment, parent: None });
        let walker = sketch.id("Hexapod");
        let layers = [
            Layer::named("Posts".into()),
            Layer { ignores: vec!["Posts".into()], ..Layer::named("Sly".into()) },
        ];
        sketch.project.layers.extend(layers);
        // Out of its sight at tick 0, when it is still on its own layer.
        for z in [2.5, 3.0, 3.5].into_iter().filter(|_| has_posts) {
            let post = sketch.add("Post", vec3(0.55, 0.5, z), [collider(Shape::cuboid(vec3(0.1, 1.0, 0.1)))]);
            sketch.edit_collider(post, |collider| collider.layer = "Posts".into());
        }
        let mut drive = Drive::default();
        drive.hold(Steer { direction: Vec2::Y, ..Steer::default() }, 240);
        sketch.input(0, walker, Input::ChangeLayer(ChangeLayer { layer: "Sly".into() }));
        sketch.input(0, walker, Input::Drive(drive));
        let mut run = sketch.run();
        (0..240).map(|tick| run.joint(tick, "Knee L2")).collect::<Vec<_>>()
    };
    let (among_posts, in_the_open) = (walk(true), walk(false));
    assert!(in_the_open[239].z > 4.0);

    among_posts.iter().zip(in_the_open).for_each(|(&a, b)| assert_close(a, b, 1e-4));
}

#[test]
fn a_soft_body_far_away_changes_nothing() {
    let track = |has_other: bool| {
        let mut sketch = level_floor();
        let net = sketch.soft(Vec3::Y * 2.0, FLAT, sheet(2.0, 9), SoftBody { mass: 0.2, ..in_vacuum() });
        sketch.pin(net, border(2.0));
        let body = sketch.body("Box", Vec3::Y * 3.0, cube(0.5), weighing(20.0));
        if has_other {
            sketch.soft(vec3(80.0, 0.6, 0.0), Vec3::ZERO, ball(0.5), SoftBody { mass: 500.0, ..in_vacuum() });
        }
        sketch.run().track(0..=90, body)
    };
    let alone = track(false);
    assert!(alone[90].pose.translation.y > 1.0, "the net holds the box");
    assert_eq!(track(true), alone);
}

#[test]
fn takes_that_are_reordered_along_with_another_change_are_run_again() {
    let mut sketch = Sketch::default();
    let body = sketch.body("Box", Vec3::ZERO, cube(1.0), drifting(Vec3::ZERO));
    sketch.input(5, body, Input::Teleport(Teleport::to(Vec3::X)));
    sketch.input(5, body, Input::Teleport(Teleport::to(Vec3::Z)));
    let mut run = sketch.run();
    assert_eq!(run.position(100, body), Vec3::Z);
    sketch.project.takes.swap(0, 1);
    sketch.input(90, body, Input::Disable);
    run.timeline.set_takes(sketch.project.takes.clone());
    assert_eq!(run.position(100, body), Vec3::X);
}

#[test]
fn the_hash_tells_layers_apart() {
    let mut sketch = Sketch::default();
    let layer = sketch.ghost_layer();
    let objects = [
        sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0)),
        sketch.add("Hero", Vec3::X * 9.0, [hero()]),
        sketch.soft(Vec3::Z * 9.0, FLAT, sheet(1.0, 3), in_vacuum()),
    ];
    let hash_of = |sketch: &Sketch| {
        let mut run = sketch.run();
        run.timeline.seek(3);
        run.timeline.frame().state_hash()
    };
    let plain = hash_of(&sketch);
    for object in objects {
        sketch.project.takes.clear();
        sketch.input(0, object, Input::ChangeLayer(ChangeLayer { layer: layer.clone() }));
        assert_ne!(hash_of(&sketch), plain);
    }
}

#[test]
fn the_hash_tells_who_takes_part_in_an_event() {
    let hash_with_zones_at = |places: [Vec3; 2]| {
        let mut sketch = Sketch::default();
        sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0));
        places.into_iter().for_each(|place| _ = sketch.add("Zone", place, [trigger(cube(3.0))]));
        let run = sketch.run();
        assert_eq!(run.timeline.frame().events.len(), 1);
        run.timeline.frame().state_hash()
    };
    assert_ne!(
        hash_with_zones_at([Vec3::ZERO, Vec3::X * 9.0]),
        hash_with_zones_at([Vec3::X * 9.0, Vec3::ZERO])
    );
}
