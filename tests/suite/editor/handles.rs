//! Dragging handles.

use glam::vec3;
use rigyard::editor::handles::{Drag, Handle, handles};
use rigyard::editor::{AddItem, SurfacePoint};

use super::*;
use crate::support::*;

fn handles_of(editor: &Editor, id: ObjectId) -> Vec<Handle> {
    handles(&editor.staging(), editor.scene().node(id).unwrap())
}

fn drag(editor: &mut Editor, handle: &Handle, to: Vec3, symmetric: bool) {
    editor.apply(handle.dragged(Drag { to, symmetric, snap: None }).0);
}

#[test]
fn a_face_follows_the_pointer_and_its_opposite_stays_or_mirrors() {
    // With a second collider the shape moves on its object; alone, it takes the object along.
    for (symmetric, alone) in [(false, true), (false, false), (true, false)] {
        let mut sketch = Sketch::default();
        let shape =
            Collider { offset: vec3(0.3, 0.1, 0.0), ..Collider::of(Shape::cuboid(vec3(1.0, 2.0, 3.0))) };
        let id = sketch.add(
            "Box",
            Vec3::X,
            std::iter::once(Part::Collider(shape)).chain((!alone).then(|| collider(Shape::sphere(0.1)))),
        );
        let transform = &mut sketch.object(id).transform;
        (transform.rotation, transform.scale) = (vec3(20.0, 50.0, 0.0), vec3(-2.0, 0.5, 1.5));
        let mut editor = editor_of(&sketch.project);
        for face in 0..6 {
            let before = handles_of(&editor, id);
            let (near, far) = (before[face].at, before[face ^ 1].at);
            let step = (near - far).normalize() * 0.4;
            drag(&mut editor, &before[face], near + step, symmetric);
            let after = handles_of(&editor, id);
            assert!(after[face].at.abs_diff_eq(near + step, 2e-3));
            assert!(after[face ^ 1].at.abs_diff_eq(if symmetric { far - step } else { far }, 2e-3));
        }
    }
}

#[test]
fn every_handle_of_every_added_item_goes_where_it_is_dragged() {
    use rigyard::editor::handles::DragConstraint;
    let mut editor = editor_of(&Project::default());
    let mut dragged = 0;
    for item in AddItem::groups().into_iter().flat_map(|(_, items)| items) {
        editor.apply(Intent::Place {
            item,
            at: SurfacePoint { point: Vec3::ZERO, normal: Vec3::Y, on: None },
            to: None,
        });
        let id = editor.selection()[0];
        for (index, handle) in handles_of(&editor, id).iter().enumerate() {
            let to = match handle.track {
                DragConstraint::Line(along) => handle.at + along * 0.1,
                DragConstraint::Free => handle.at + vec3(0.1, 0.2, -0.1),
                // A limit turns about its joint's anchor, and a foot's resting spot slides over the ground.
                DragConstraint::Plane(axis) => match editor.scene().def.joints.first() {
                    Some(joint) => {
                        let anchor = joint.near.pose.translation;
                        anchor + glam::Quat::from_axis_angle(axis, 0.3) * (handle.at - anchor)
                    }
                    None => handle.at + axis.any_orthonormal_vector() * 0.1,
                },
            };
            drag(&mut editor, handle, to, false);
            let now = handles_of(&editor, id)[index].at;
            assert!(now.abs_diff_eq(to, 3e-3), "the {} of {item:?} is at {now}, not {to}", handle.label);
            editor.apply(Action::Undo);
            dragged += 1;
        }
        editor.apply(Action::Undo);
    }
    assert!(dragged > 100);
}

#[test]
fn the_handles_of_a_cone_and_of_a_limit_past_half_a_turn_set_their_angles() {
    use rigyard::editor::handles::DragConstraint;
    let mut sketch = Sketch::default();
    let id = sketch.body("Hip", Vec3::NEG_Y, cube(0.2), weighing(1.0));
    let ball = |[swing, across, lean, max]: [f32; 4]| BallJoint {
        swing: Some(swing),
        cone: Some(SwingCone { across: Some(across), lean, ..SwingCone::default() }),
        twist: Some(TurnLimits::firm(-20.0, max)),
        ..BallJoint::default()
    };
    let angles = [60.0, 25.0, 30.0, 170.0];
    sketch.join(id, None, Vec3::Y, JointKind::Ball(ball(angles)));
    let mut editor = editor_of(&sketch.project);
    editor.apply(Intent::Select(vec![id]));
    for (nth, label) in ["swing", "swing across", "lean", "upper limit"].into_iter().enumerate() {
        let handle = handles_of(&editor, id).into_iter().find(|it| it.label == label).unwrap();
        let DragConstraint::Plane(axis) = handle.track else { panic!("the {label} does not turn") };
        drag(&mut editor, &handle, glam::Quat::from_axis_angle(axis, 20_f32.to_radians()) * handle.at, false);
        let mut expected = angles;
        expected[nth] += 20.0;
        assert_eq!(editor.scene().def.joints[0].kind, JointKind::Ball(ball(expected)), "{label}");
        editor.apply(Action::Undo);
    }
}
