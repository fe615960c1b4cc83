//! Rigs and limbs in the window.

use glam::vec3;
use rigyard::editor::{Edit, Intent};
use rigyard::parts::*;
use rigyard::project::SourcePath;

use super::*;
use crate::editor::{place_of, undo_all};
use crate::support::*;

impl Window {
    fn click_bone(&mut self, name: &str) {
        self.click_at(self.pixel_of(place_of(self.editor(), named(self.editor(), name))), Modifiers::NONE);
    }

    /// The two clicks. Gives the limb.
    fn make_limb(&mut self, bones: [&str; 2]) -> Limb {
        self.key(Key::I);
        bones.into_iter().for_each(|bone| self.click_bone(bone));
        let limb = self.editor().sole_selection().unwrap().object.parts[0].limb().unwrap().clone();
        assert_eq!([limb.root, limb.tip], bones.map(|bone| Some(named(self.editor(), bone))));
        limb
    }
}

#[test]
fn a_limb_is_drawn_with_no_skeleton_and_a_bone_is_picked_and_hinged() {
    let mut window = Window::empty();
    window.chord(Modifiers::SHIFT, Key::I);
    for joint in [Vec3::ZERO, vec3(0.5, 1.5, 0.0), vec3(2.0, 2.0, 0.0)] {
        window.click_at(window.pixel_of(joint), Modifiers::NONE);
    }
    window.key(Key::Enter);
    assert_eq!(window.editor().scene().def.limbs[0].bones.len(), 3);
    assert!(window.shows("Plot of Tip error (m)") && window.shows("Reached"));
    window.click("Select Bone 2");
    window.click("Hinge");
    assert!(matches!(&window.object("Bone 2").parts[0], Part::Bone(Bone { joint: BoneJoint::Hinge(_), .. })));
    window.click_bone("Bone 1");
    assert_eq!(window.editor().selection(), [window.object("Bone 1").id]);
    assert_eq!(undo_all(window.editor_mut()), 2);
}

/// Makes a limb in two clicks, stands a pillar between its tip and a new target, and plays.
fn reach_round_a_pillar(window: &mut Window, bones: [&str; 2], by: Vec3, radius: f32) {
    window.make_limb(bones);
    let limb = window.editor().selection()[0];
    let from = window.editor().staging().limb(limb).unwrap().report.tip.translation;
    let pillar = Object {
        transform: Transform::at(from + by * 0.5),
        parts: vec![collider(Shape::capsule(radius, 2.0))],
        ..Object::new(window.editor().scene().project.next_id(), "Pillar")
    };
    window.editor_mut().apply(Edit::Add(vec![pillar]));
    window.editor_mut().apply(Edit::SetTransforms(vec![(limb, Transform::at(from + by))]));
    window.editor_mut().apply(Intent::Select(vec![limb]));
    window.editor_mut().apply(Intent::Seek(180));
    window.settle();
    let reports: Vec<_> =
        window.editor().run().unwrap().recording.frames(10).map(|it| it.limbs[0].clone()).collect();
    assert!(reports.iter().any(|report| report.tip_error < 1e-3), "it never got there");
    assert!(reports.iter().all(|report| report.least_clearance > -1e-3));
}

fn rig_from_the_corpus(file: &str) -> Window {
    Window::of(&Project::of_model(SourcePath::file(&crate::corpus::corpus().join("rigs").join(file))))
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_mannequin_reaches_round_a_pillar() {
    let mut window = rig_from_the_corpus("gdquest_mannequiny.glb");
    window.key(Key::Num1);
    reach_round_a_pillar(&mut window, ["upperarm.l", "hand.l"], vec3(-0.3, 0.0, 0.35), 0.05);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_fox_reaches_round_a_pillar_as_it_walks() {
    let mut window = rig_from_the_corpus("Fox.glb");
    window.click("1 problem");
    window.click("Scale by 0.01");
    window.click("Fox");
    window.click("Play a clip");
    window.click("Animator clip");
    window.click_at(window.0.get_by_label_contains("Walk (").rect().center(), Modifiers::NONE);
    reach_round_a_pillar(
        &mut window,
        ["b_LeftUpperArm_09", "b_LeftHand_011"],
        vec3(0.18, 0.12, -0.08),
        0.015,
    );
}

#[test]
fn each_action_of_the_rig_menu_is_one_undo_step_and_a_bones_role_can_be_corrected() {
    let mut window = Window::of(&Project::of_model(SourcePath::Embedded("humanoid.glb".into())));
    let model = ObjectId(1);
    for (label, kind) in [
        ("Place feet", PartKind::Feet),
        ("Add a look-at", PartKind::LookAt),
        ("Add arms", PartKind::BodyReach),
        ("Add springs", PartKind::SpringChain),
        ("Make a ragdoll", PartKind::Ragdoll),
    ] {
        window.editor_mut().apply(Intent::Select(vec![model]));
        window.settle();
        window.command(label);
        assert!(window.editor().scene().project.parts().any(|part| part.kind() == kind), "{label}");
        // It was opened alone, so its feet are given a floor, and nothing later adds another.
        assert_eq!(
            window.editor().scene().project.objects.iter().filter(|it| it.name == "Floor").count(),
            1,
            "{label}"
        );
    }
    window.editor_mut().apply(Intent::PauseAt(60));
    window.settle();
    assert!(crate::editor::place_of(window.editor(), model).y.abs() < 0.03);
    let forearm = named(window.editor(), "Forearm.L");
    window.editor_mut().apply(Intent::Select(vec![forearm]));
    window.settle();
    window.click("Role");
    window.click("Helper");
    let rig = window.editor().scene().project.parts().find_map(Part::rig).unwrap();
    assert_eq!(rig.role(forearm), Some(Role::Helper));
    assert_eq!(undo_all(window.editor_mut()), 6);
}
