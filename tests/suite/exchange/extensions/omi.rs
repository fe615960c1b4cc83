//! OMI's extensions, in their current and older forms.

use super::*;

fn omi(name: &str, extensions: Value, children: &[usize]) -> Value {
    json!({"name": name, "extensions": extensions, "children": children})
}

#[test]
fn omi_has_its_own_defaults_and_an_older_capsule() {
    let listed = json!([
        {"type": "capsule"},
        {"type": "cylinder", "cylinder": {}},
        {"type": "capsule", "capsule": {"radius": 0.25, "height": 1.5}},
        {"type": "trimesh", "trimesh": {"mesh": 0}},
    ]);
    let collider =
        |name, shape: i32| omi(name, json!({"OMI_physics_body": {"collider": {"shape": shape}}}), &[]);
    let motion = json!({"OMI_physics_body": {"motion": {"type": "dynamic", "inertiaDiagonal": [0, 0, 0]}, "collider": {"shape": -1}}});
    let nodes = json!([
        omi("Body", motion, &[1]),
        collider("Capsule", 0),
        collider("Cylinder", 1),
        collider("Older", 2),
        collider("Mesh", 3)
    ]);
    let scene = imported(&file_of(nodes, json!({"OMI_physics_shape": {"shapes": listed}})));
    assert_eq!(dynamics_of(&scene, "Body"), Dynamics { mass: Some(1.0), ..Dynamics::default() });
    let cylinder = Shape::Cylinder(Round { radius: 0.5, height: 2.0 });
    let expected = [Shape::capsule(0.5, 2.0), cylinder, Shape::capsule(0.25, 1.5), Shape::Mesh];
    assert_eq!(["Capsule", "Cylinder", "Older", "Mesh"].map(|name| shapes(&scene, name).remove(0)), expected);
    assert_eq!((scene.def.colliders.len(), scene.triangles(), warnings(&scene)), (4, 0, String::new()));
}

#[test]
fn omis_first_drafts_are_read() {
    let nodes = json!([
        with(
            omi("Crate", json!({"OMI_physics_body": {"type": "rigid", "mass": 3}}), &[1]),
            "translation",
            json!([2, 0, 0])
        ),
        omi("Box", json!({"OMI_collider": {"collider": 0}}), &[]),
        omi("Area", json!({"OMI_physics_body": {"type": "trigger"}}), &[3]),
        omi("Volume", json!({"OMI_collider": {"type": "sphere", "radius": 2}}), &[]),
        omi("Pin", json!({"OMI_physics_joint": {"nodeA": 0, "constraints": [0]}}), &[]),
    ]);
    let root = json!({
        "OMI_collider": {"colliders": [{"type": "box", "extents": [0.5, 0.25, 0.5]}]},
        "OMI_physics_joint": {"constraints": [{"linearAxes": [0, 1, 2]}]},
    });
    let mut run = Run::of(imported(&file_of(nodes, root)));
    assert_eq!(dynamics_of(&run.scene, "Crate").mass, Some(3.0));
    assert_eq!(shapes(&run.scene, "Box"), [Shape::cuboid(vec3(1.0, 0.5, 1.0))]);
    assert!(object(&run.scene, "Area").colliders().next().unwrap().trigger);
    let at = run.position(40, id_of(&run.scene, "Crate"));
    assert!(at.y < -1.0 && (at.length() - 2.0).abs() < 0.01, "{at}");
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn omis_examples_in_the_corpus_behave_as_they_are_named() {
    let run = |path: &str| Run::of(open(&crate::corpus::corpus().join("physics/omi").join(path)));
    let mut pit = run("OMI_physics_body/complex/ball_pit.gltf");
    pit.timeline.seek(120);
    assert_eq!(
        pit.timeline
            .frame()
            .bodies
            .iter()
            .filter(|ball| (0.54..0.56).contains(&ball.pose.translation.y))
            .count(),
        5
    );

    let mut slider = run("OMI_physics_joint/slider_ball.gltf");
    let track = slider.track(0..=240, id_of(&slider.scene, "Ball"));
    assert_near(most(&track, |it| it.pose.translation.x), 1.0, 0.02);
    assert!(most(&track, |it| it.pose.translation.y.abs()) < 0.01);

    let mut both = run("OMI_physics_joint/swing_and_slide.gltf");
    assert!(matches!(both.scene.def.joints[0].kind, JointKind::General(_)));
    let track = both.track(0..=240, both.scene.def.bodies[0].object);
    let start = track[0].pose;
    assert!(most(&track, |it| it.pose.rotation.angle_between(start.rotation)) > 0.1);

    for (name, joints) in [
        ("hanging_rope", 3),
        ("pendulum_balls", 3),
        ("rope_railing", 6),
        ("simple_joint", 1),
        ("weld_joint", 1),
    ] {
        let mut run = run(&format!("OMI_physics_joint/{name}.gltf"));
        assert_eq!(
            run.scene.def.joints.iter().filter(|joint| run.scene.def.joint_acts(joint)).count(),
            joints,
            "{name}"
        );
        run.timeline.seek(120);
        for joint in &run.scene.def.joints {
            let place =
                |mount| run.timeline.world().cooked().pose(mount, &run.timeline.frame().bodies).translation;
            assert!(place(&joint.near).distance(place(&joint.far)) < 0.02, "{name}");
        }
    }
    let both = run("omi-godot/collider_trigger_same_node.gltf");
    assert_eq!(both.scene.def.colliders.iter().map(|it| it.trigger).collect::<Vec<_>>(), [false, true]);
    assert_close(run("omi-godot/capsule_collider.gltf").scene.bounds.size(), vec3(1.0, 2.0, 1.0), 1e-6);
}
