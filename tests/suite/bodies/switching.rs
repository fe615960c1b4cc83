//! Layers, and bodies that are switched off and on.

use super::*;

#[test]
fn layers_that_ignore_each_other_pass_through_whichever_lists_the_other() {
    for lister in [0, 1] {
        let mut sketch = Sketch::default();
        sketch.project.layers.push(Layer::named("Ghosts".into()));
        sketch.project.layers[lister].ignores = vec![sketch.project.layers[1 - lister].name.clone()];
        sketch.floor();
        let solid = sketch.body("Solid", vec3(5.0, 0.5, 0.0), cube(1.0), weighing(1.0));
        let ghost = sketch.body("Ghost", Vec3::Y * 0.5, cube(1.0), weighing(1.0));
        let ledge = sketch.add("Ghost ledge", Vec3::NEG_Y * 3.0, [collider(cube(1.0))]);
        for id in [ghost, ledge] {
            sketch.edit_collider(id, |collider| collider.layer = "Ghosts".into());
        }
        let mut run = sketch.run();
        assert_near(run.position(120, solid).y, 0.5, 0.002);
        assert_near(run.position(120, ghost).y, -2.0, 0.01);
    }
}

#[test]
fn the_last_of_32_layers_works_like_the_first() {
    let mut sketch = Sketch::default();
    sketch.project.layers.extend((1..31).map(|i| Layer::named(format!("Layer {i}").as_str().into())));
    let last = sketch.ghost_layer();
    sketch.floor();
    let ghost = sketch.body("Ghost", Vec3::Y, cube(1.0), weighing(1.0));
    sketch.edit_collider(ghost, |collider| collider.layer = last.clone());
    assert!(sketch.run().position(60, ghost).y < -3.0);
}

#[test]
fn a_sleeping_box_falls_when_its_support_is_taken_away() {
    let gone = Input::Teleport(Teleport::to(vec3(20.0, 0.5, 0.0)));
    let supports = [dynamic(weighing(1.0)), Part::Body(Body::Kinematic(Kinematics::default()))];
    for support in supports {
        for input in
            [Input::Disable, gone.clone(), Input::ChangeLayer(ChangeLayer { layer: "Ghosts".into() })]
        {
            let mut sketch = Sketch::default();
            sketch.ghost_layer();
            sketch.floor();
            let under = sketch.add("Under", Vec3::Y * 0.5, [support.clone(), collider(cube(1.0))]);
            let over = sketch.body("Over", Vec3::Y * 1.5, cube(1.0), weighing(1.0));
            sketch.input(300, under, input.clone());
            let mut run = sketch.run();
            assert_eq!(run.at(300, over).status, Status::Asleep);
            assert!((run.position(400, over).y - 0.5).abs() < 0.01, "{input:?} on {support:?}");
        }
    }
}

#[test]
fn a_disabled_body_waits_where_it_was_and_goes_on_when_enabled() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let ball = sketch.body("Ball", Vec3::Y * 3.0, Shape::sphere(0.5), weighing(1.0));
    sketch.input(20, ball, Input::Disable);
    sketch.input(80, ball, Input::Enable);
    let mut run = sketch.run();
    assert_eq!(run.position(20, ball), run.position(80, ball));
    assert_eq!(run.at(80, ball).status, Status::Disabled);
    assert_near(run.position(200, ball).y, 0.5, 0.005);
}

#[test]
fn nothing_that_acts_on_a_body_disturbs_it_while_it_is_disabled() {
    type Meddler = fn(&mut Sketch, ObjectId);
    fn motor() -> JointKind {
        JointKind::Hinge(Hinge { motor: Some(TurnMotor::default()), ..Hinge::default() })
    }
    let meddlers: [Meddler; 7] = [
        |sketch, _| {
            _ = sketch.add("Wind", Vec3::ZERO, [trigger(cube(50.0)), Part::Zone(Zone::Wind(Wind::default()))])
        },
        |sketch, id| sketch.join(id, None, Vec3::ZERO, motor()),
        |sketch, id| {
            let other = sketch.body("Other", Vec3::X * 3.0, cube(1.0), weighing(1.0));
            sketch.join(other, Some(id), Vec3::ZERO, motor());
        },
        |sketch, id| {
            sketch.object(id).parts[0] =
                dynamic(Dynamics { lock_position: [true, false, false], ..weighing(1.0) })
        },
        |sketch, id| sketch.input(10, id, Input::Teleport(Teleport::to(Vec3::Y))),
        |sketch, id| sketch.input(10, id, Input::ChangeLayer(ChangeLayer::default())),
        |sketch, id| {
            sketch.input(0, id, Input::Grab(Grab { point: Vec3::ZERO, targets: [Vec3::ONE; 40].into() }))
        },
    ];
    for meddler in meddlers {
        for start in [0, 5] {
            let mut sketch = Sketch::default();
            let block = sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0));
            sketch.body("Bystander", Vec3::Z * 5.0, cube(1.0), weighing(1.0));
            sketch.input(start, block, Input::Disable);
            sketch.input(30, block, Input::Enable);
            meddler(&mut sketch, block);
            let mut run = sketch.run();
            let (mut early, late) = (run.at(11, block), run.at(30, block));
            // It marks only the tick of a teleport.
            early.teleported = false;
            assert_eq!((early.status, early), (Status::Disabled, late));
            assert_ne!(run.at(40, block).pose, late.pose);
        }
    }
}
