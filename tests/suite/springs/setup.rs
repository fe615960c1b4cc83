//! The actions that add springs, and the problems of chains that cannot swing.

use rigyard::analysis::fit::bone_capsules;
use rigyard::editor::rigging::{Addition, RigAction};
use rigyard::editor::springs::{SpringAnswer, make_swing};
use rigyard::editor::{Action, Edit, Intent};
use rigyard::project::{from_ron, to_ron};
use rigyard::sim::Scene;

use super::skirt::with_springs;
use super::*;
use crate::editor::{editor_of, select, undo_all};
use crate::rigs::fixtures::INSTANCE;

/// The names of the roots of each set of tied chains.
pub fn sets(scene: &Scene) -> Vec<Vec<&str>> {
    scene.def.springs.iter().map(|it| it.roots.iter().map(|&root| scene.name(root)).collect()).collect()
}

fn bones_with_spring_colliders(scene: &Scene) -> Vec<&str> {
    let holders =
        scene.nodes.iter().filter(|it| it.object.parts.iter().any(|it| it.spring_collider().is_some()));
    holders.map(|node| &*node.object.name).collect()
}

#[test]
fn one_action_finds_the_hair_and_ties_the_skirt_and_leaves_the_rest_pose_alone() {
    let sketch = with_springs(humanoid());
    sketch.assert_no_problem();
    let mut run = sketch.run();
    let mut sizes: Vec<_> = run
        .scene
        .def
        .springs
        .iter()
        .map(|it| (it.roots.len(), it.bones.len(), it.net.panels.len()))
        .collect();
    sizes.sort_unstable();
    assert_eq!(sizes, [(1, 5, 0), (8, 24, 24)]);
    let holders = bones_with_spring_colliders(&run.scene).join(" ");
    assert_mentions(&holders, &["Head", "Thigh.L", "Shin.R"]);
    for root in Vec::from_iter(run.scene.def.springs.iter().map(|it| it.roots[0])) {
        assert_near(run.spring(60, root).offset, 0.0, 1e-3);
    }
    assert_eq!(from_ron(&to_ron(&sketch.project)).unwrap(), sketch.project);
    let once = sketch.project.clone();
    assert_eq!(with_springs(sketch).project, once);
}

#[test]
fn bones_that_have_colliders_get_no_more_except_under_a_skirt() {
    let mut sketch = humanoid();
    let scene = sketch.scene();
    let mut capsules = bone_capsules(&scene, &[INSTANCE]);
    capsules.retain(|(id, _)| ["Head", "Thigh.L"].contains(&scene.name(*id)));
    sketch.edit(Edit::ReplaceColliders(capsules));
    let scene = with_springs(sketch).scene();
    let holders = bones_with_spring_colliders(&scene);
    assert!(!holders.contains(&"Head") && holders.contains(&"Thigh.L"), "{holders:?}");
    let head = rigyard::physics::Anchor::Bone(scene.node(id_of(&scene, "Head")).unwrap().bone.unwrap());
    assert!(scene.def.springs.iter().any(|it| it.roots.len() == 1 && it.holders.contains(&head)));
}

#[test]
fn proposed_chains_are_chosen_and_a_root_is_picked_each_in_one_undo_step() {
    let mut editor = editor_of(&humanoid().project);
    editor.apply(Intent::Select(vec![INSTANCE]));
    editor.apply(Action::Rig(RigAction::ChooseSprings));
    let roots: Vec<_> = editor.proposed_springs().map(|(strand, _)| strand.root).collect();
    assert_eq!(roots.len(), 9);
    let hair = *roots.iter().find(|&&root| editor.scene().name(root).contains("Ponytail")).unwrap();
    editor.apply(Intent::AnswerSprings(SpringAnswer::Want { root: hair, wanted: false }));
    editor.apply(Intent::AnswerSprings(SpringAnswer::Accept));
    assert_eq!(sets(editor.scene()).concat().len(), 8);

    let name = editor.scene().name(hair).to_owned();
    select(&mut editor, &[&name]);
    editor.apply(Action::Rig(RigAction::Swing));
    assert!(sets(editor.scene()).contains(&vec![&*name]));
    assert!(bones_with_spring_colliders(editor.scene()).contains(&"Head"));
    assert_eq!(undo_all(&mut editor), 2);
    assert!(editor.scene().def.springs.is_empty());
}

#[test]
fn what_cannot_swing_says_why() {
    let mut sketch = Sketch::default();
    let lone = sketch.add("Lone", Vec3::ZERO, []);
    assert_mentions(&make_swing(&sketch.scene(), &[lone]).unwrap_err(), &["Lone", "no length"]);
    let arm = crate::rigs::fixtures::robot_arm().scene();
    assert_mentions(&Addition::Springs.edit(&arm, INSTANCE).unwrap_err(), &["arm"]);

    let joints = [Vec3::ZERO, Vec3::X];
    sketch.spring("Stub", &joints[..1], SpringChain::default());
    sketch.spring("Astray", &joints, SpringChain { end: Some(lone), ..SpringChain::default() });
    let loose = sketch.spring("Loose", &joints, SpringChain { tie: Some(lone), ..SpringChain::default() });
    sketch.spring("Odd", &joints, SpringChain { tie: Some(loose), inertia: 0.5, ..SpringChain::default() });
    sketch.give("Lone", Part::SpringBone(SpringBone::default()));
    sketch
        .give("Lone", Part::SpringCollider(SpringCollider { only: vec![lone], ..SpringCollider::default() }));
    sketch.assert_problem(&["Stub 0", "no length"]);
    sketch.assert_problem(&["Astray 0", "its end"]);
    sketch.assert_problem(&["Loose 0", "tied to \"Lone\""]);
    sketch.assert_problem(&["Odd 0", "inertia"]);
    sketch.assert_problem(&["spring bone \"Lone\""]);
    sketch.assert_problem(&["spring collider on \"Lone\""]);

    let flat = SpringChain { hinge: Some(SpringHinge { axis: Vec3::ZERO }), ..SpringChain::default() };
    sketch.spring("Flat", &joints, flat);
    assert_mentions(
        &sketch.project.validate().unwrap_err().to_string(),
        &["Flat 0", "spring_chain.hinge.axis"],
    );
}
