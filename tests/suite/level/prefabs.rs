//! Prefabs that a level places.

use std::path::Path;

use glam::{Vec3, vec3};
use rigyard::editor::edit::PrefabEdit;
use rigyard::editor::level::LevelAction;
use rigyard::editor::level::prefabs::{Difference, instance_at, placing};
use rigyard::editor::{Action, AddItem, Answer, Edit, Editor, Intent, SurfacePoint, Target};
use rigyard::parts::field::Value;
use rigyard::parts::*;
use rigyard::project::{Look, Object, ProjectFile};
use rigyard::sim::Scene;
use tempfile::TempDir;

use super::fixtures::*;
use crate::cli::rigyard;
use crate::editor::{editor_of, named, project_of, select, set_part, undo_all, wait};
use crate::support::*;

fn answer(editor: &mut Editor, action: Action, path: &Path) {
    editor.apply(action);
    act(editor, Intent::Answer(Answer::Typed(path.to_owned())));
    assert_eq!(editor.prompt(), None);
}

fn place(editor: &mut Editor, prefab: usize, at: Vec3) {
    let edit = placing(editor.scene(), prefab, at, 0).unwrap().0;
    act(editor, edit);
}

/// `level.ron`, with three instances of `gate.ron`: a leaf that is hinged to a post.
fn gates() -> (Editor, TempDir) {
    let (mut sketch, folder) = (Sketch::default(), tempfile::tempdir().unwrap());
    let post = sketch.blockout("Post", vec3(-0.6, 1.0, 0.0), Piece::Box(Block { size: vec3(0.1, 2.0, 0.1) }));
    let leaf = sketch.blockout("Leaf", Vec3::Y, Piece::Box(Block { size: vec3(1.0, 1.8, 0.1) }));
    sketch.object(leaf).parts.push(dynamic(weighing(10.0)));
    sketch.join(leaf, Some(post), Vec3::X * -0.5, JointKind::Hinge(Hinge::default()));
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Post", "Leaf"]);
    answer(&mut editor, Action::Level(LevelAction::MakePrefab), &folder.path().join("gate"));
    [5.0, 10.0].into_iter().for_each(|x| place(&mut editor, 0, Vec3::X * x));
    answer(&mut editor, Action::SaveAs, &folder.path().join("level.ron"));
    (editor, folder)
}

fn all<'a>(scene: &'a Scene, name: &str) -> Vec<&'a Object> {
    scene.nodes.iter().map(|node| &*node.object).filter(|it| it.name == name).collect()
}

/// The mass and the damping of each leaf.
fn leaves(scene: &Scene) -> Vec<(f32, f32)> {
    let of = |leaf: &Object| {
        if let Some(Body::Dynamic(it)) = leaf.body() {
            (it.mass.unwrap(), it.angular_damping)
        } else {
            panic!()
        }
    };
    all(scene, "Leaf").into_iter().map(of).collect()
}

fn set_leaf(editor: &mut Editor, nth: usize, path: &str, value: Value) {
    let leaf = all(editor.scene(), "Leaf")[nth].id;
    act(editor, set_part(leaf, PartKind::Body, path, value));
}

fn differences(editor: &Editor, root: &str) -> Vec<Difference> {
    instance_at(&editor.scene().project, named(editor, root)).unwrap().differences(editor.scene())
}

#[test]
fn each_instance_has_its_own_joints_and_no_override() {
    let (mut editor, _folder) = gates();
    select(&mut editor, &["gate 3"]);
    [Action::Duplicate, Action::Copy, Action::Paste].into_iter().for_each(|action| act(&mut editor, action));
    let (posts, leaves) = (all(editor.scene(), "Post"), all(editor.scene(), "Leaf"));
    assert_eq!((leaves.len(), editor.scene().project.placed[0].instances.len()), (5, 5));
    assert!(
        leaves
            .iter()
            .zip(posts)
            .all(|(leaf, post)| leaf.parts.iter().find_map(Part::joint).unwrap().to == Some(post.id))
    );
    assert!(["gate", "gate 2", "gate 4", "gate 5"].iter().all(|root| differences(&editor, root).is_empty()));
    assert_close(
        editor.scene().node(leaves[0].id).unwrap().world_from_object.translation.into(),
        Vec3::Y,
        1e-5,
    );
    assert_eq!(undo_all(&mut editor), 5);
}

#[test]
fn one_change_reaches_every_instance_but_for_the_field_that_one_overrides() {
    let (mut editor, folder) = gates();
    set_leaf(&mut editor, 1, "body.mass", Value::MaybeNumber(Some(99.0)));
    set_leaf(&mut editor, 0, "body.mass", Value::MaybeNumber(Some(20.0)));
    set_leaf(&mut editor, 0, "body.angular_damping", Value::Number(3.0));
    select(&mut editor, &["gate"]);
    let before = project_of(&editor);
    act(&mut editor, Action::Level(LevelAction::ApplyPrefab));
    assert_eq!(leaves(editor.scene()), [(20.0, 3.0), (99.0, 3.0), (20.0, 3.0)]);
    act(&mut editor, Action::Undo);
    assert_eq!(project_of(&editor), before);
    [Action::Redo, Action::Save].into_iter().for_each(|action| act(&mut editor, action));
    assert_eq!(leaves(&open(&folder.path().join("gate.ron"))), [(20.0, 3.0)]);
    assert_eq!(*open(&folder.path().join("level.ron")).project, project_of(&editor));

    let [Difference::Field(id, path)] = &differences(&editor, "gate 2")[..] else {
        panic!("it has one override")
    };
    assert_eq!(path, &["parts", "Body", "Dynamic", "mass"]);
    let (root, field) = (named(&editor, "gate 2"), Some((*id, path.clone())));
    set_leaf(&mut editor, 1, "body.angular_damping", Value::Number(7.0));
    act(&mut editor, Edit::Prefab(PrefabEdit::Apply { root, field: field.clone() }));
    assert_eq!(leaves(editor.scene()), [(99.0, 3.0), (99.0, 7.0), (99.0, 3.0)]);
    act(&mut editor, Action::Undo);
    act(&mut editor, Edit::Prefab(PrefabEdit::Revert { root, field }));
    assert_eq!(leaves(editor.scene())[1], (20.0, 7.0));
}

#[test]
fn objects_come_and_go_with_the_prefab_and_one_that_an_instance_deleted_stays_so() {
    let (mut editor, _folder) = gates();
    let last = all(editor.scene(), "Leaf")[2].id;
    act(&mut editor, Edit::Delete(vec![last]));
    act(
        &mut editor,
        Intent::Place {
            item: AddItem::Pillar,
            at: SurfacePoint { point: Vec3::Z, normal: Vec3::Y, on: None },
            to: None,
        },
    );
    let edits = vec![
        Edit::Reparent { objects: vec![named(&editor, "Pillar")], parent: Some(named(&editor, "gate")) },
        Edit::Delete(vec![named(&editor, "Post")]),
    ];
    act(&mut editor, Edit::Many("rebuild", edits));
    select(&mut editor, &["gate"]);
    act(&mut editor, Action::Level(LevelAction::ApplyPrefab));
    let counts = |editor: &Editor| ["Pillar", "Post", "Leaf"].map(|name| all(editor.scene(), name).len());
    assert_eq!(
        (counts(&editor), differences(&editor, "gate 3")),
        ([3, 0, 2], vec![Difference::Deleted("Leaf".into())])
    );
    select(&mut editor, &["gate 3"]);
    act(&mut editor, Action::Level(LevelAction::RevertPrefab));
    assert_eq!((counts(&editor), differences(&editor, "gate 3")), ([3, 0, 3], vec![]));
}

#[test]
fn a_change_to_the_file_reaches_the_editor_the_commands_and_a_game_which_can_spawn_it_too() {
    let (mut editor, folder) = gates();
    let (gate, level) = (folder.path().join("gate.ron"), folder.path().join("level.ron"));
    std::fs::write(&gate, std::fs::read_to_string(&gate).unwrap().replace("mass: 10.0", "mass: 123.0"))
        .unwrap();
    wait(&mut editor, |editor| leaves(editor.scene()) == [(123.0, 0.0); 3]);
    assert_eq!(leaves(&open(&level)), [(123.0, 0.0); 3]);
    let files = |path: &str| std::fs::read(folder.path().join(path));
    assert_eq!(
        rigyard::sim::open_from(&files, "level.ron").unwrap().0.objects,
        editor.scene().project.objects
    );

    let mut game = rigyard::Simulation::new(&rigyard::Asset::open(&level).unwrap(), rigyard::History::Off);
    let prefab = game.add_prefab(&rigyard::Asset::open(&gate).unwrap()).unwrap();
    let copy = game.spawn(prefab, rigyard::WorldPose::at([20.0, 0.0, 0.0])).unwrap();
    assert!(game.find_under(copy, "Leaf").is_some());
}

#[test]
fn a_missing_prefab_is_a_problem_and_nothing_is_lost() {
    let (editor, folder) = gates();
    let saved = project_of(&editor);
    drop(editor);
    std::fs::rename(folder.path().join("gate.ron"), folder.path().join("moved.ron")).unwrap();
    let mut editor = editor_of(&Default::default());
    act(&mut editor, Intent::Open(folder.path().join("level.ron")));
    let problem = problems(&editor).remove(0);
    assert_mentions(&problem.text, &["gate.ron", "no such file", "3 instances"]);
    assert_eq!(project_of(&editor), saved);
    editor.apply(Intent::Mend(problem.fix.unwrap()));
    act(&mut editor, Intent::Answer(Answer::Typed(folder.path().join("moved.ron"))));
    assert_eq!((problems(&editor), &editor.scene().project.objects), (vec![], &saved.objects));
}

#[test]
fn a_circle_of_prefabs_is_a_problem_and_none_can_be_made() {
    let (mut editor, folder) = gates();
    let nest =
        Edit::Reparent { objects: vec![named(&editor, "gate 2")], parent: Some(named(&editor, "gate")) };
    act(&mut editor, nest);
    select(&mut editor, &["gate"]);
    editor.apply(Action::Level(LevelAction::ApplyPrefab));
    assert_mentions(&editor.take_notices()[0].text, &["gate.ron", "itself"]);

    let circle = "(version: 2, objects: [(id: 1, name: \"Inner\")], placed: [(path: \"level.ron\", instances: [(root: 1)])])";
    std::fs::write(folder.path().join("gate.ron"), circle).unwrap();
    let info = rigyard(folder.path(), &["info", "level.ron", "--json"]).json();
    assert_mentions(
        info["warnings"][0].as_str().unwrap(),
        &["circular", "level.ron places gate.ron places level.ron"],
    );
    assert_eq!(info["bodies"], 3);
}

#[test]
fn a_prefab_in_a_prefab_is_followed_and_a_pack_has_both_whole() {
    let (mut editor, folder) = gates();
    select(&mut editor, &["gate", "gate 2"]);
    answer(&mut editor, Action::Level(LevelAction::MakePrefab), &folder.path().join("pair.ron"));
    place(&mut editor, 1, Vec3::Z * 9.0);
    act(&mut editor, Action::Save);
    drop(editor);
    let gate = folder.path().join("gate.ron");
    std::fs::write(&gate, std::fs::read_to_string(&gate).unwrap().replace("mass: 10.0", "mass: 2.0"))
        .unwrap();
    assert_eq!(leaves(&open(&folder.path().join("level.ron"))), [(2.0, 0.0); 5]);

    rigyard::exchange::pack(&open(&folder.path().join("level.ron")), "level", &folder.path().join("packed"))
        .unwrap();
    std::fs::remove_file(gate).unwrap();
    let packed = open(&folder.path().join("packed/level.ron"));
    assert_eq!((leaves(&packed).len(), rigyard::analysis::problems::in_scene(&packed)), (5, vec![]));
}

#[test]
fn a_rigged_model_keeps_its_rig_in_each_instance() {
    let folder = tempfile::tempdir().unwrap();
    let original = open(&repository("projects/limb.ron"));
    let mut editor = editor_of(&original.project);
    editor.apply(Intent::Select(
        original.nodes.iter().filter(|it| it.parent.is_none()).map(|it| it.object.id).collect(),
    ));
    answer(&mut editor, Action::Level(LevelAction::MakePrefab), &folder.path().join("cell.ron"));
    place(&mut editor, 0, Vec3::Z * 30.0);
    assert_eq!(editor.scene().def.limbs.len(), original.def.limbs.len() * 2);
    assert_eq!(
        (differences(&editor, "cell"), differences(&editor, "cell 2"), problems(&editor)),
        (vec![], vec![], vec![])
    );
    assert_eq!(open(&folder.path().join("cell.ron")).def.limbs.len(), original.def.limbs.len());
}

#[test]
fn a_node_of_the_art_becomes_a_prefab_with_the_collision_that_its_rule_gave() {
    let mut art = Art::of(&[plain("Table", Vec3::X * 5.0, table())]);
    act(&mut art.editor, Edit::SetLevelFit(Some(FitSettings::default())));
    select(&mut art.editor, &["Table"]);
    let before = art.editor.level_bounds();
    answer(&mut art.editor, Action::Level(LevelAction::MakePrefab), &art.folder.path().join("table.ron"));
    assert_close(art.editor.level_bounds().min, before.min, 1e-4);
    assert_eq!(
        [
            art.editor.scene().def.colliders.len(),
            open(&art.folder.path().join("table.ron")).def.colliders.len()
        ],
        [5, 5]
    );
}

#[test]
fn a_change_to_an_examples_prefab_is_saved_beside_the_project() {
    let example = rigyard::examples::EXAMPLES.iter().find(|it| it.title == "Blockout").unwrap();
    let (mut editor, folder) = (editor_of(&example.project()), tempfile::tempdir().unwrap());
    let (leaf, red) = (all(editor.scene(), "Leaf")[0].id, Colour::hex(0xff0000));
    act(
        &mut editor,
        Edit::SetField {
            target: Target::Look(vec![leaf]),
            path: "blockout.colour".into(),
            value: Value::Colour(red),
        },
    );
    editor.apply(Intent::Select(vec![leaf]));
    act(&mut editor, Action::Level(LevelAction::ApplyPrefab));
    answer(&mut editor, Action::SaveAs, &folder.path().join("a.ron"));
    let door = ProjectFile::open(&folder.path().join("assets/door.ron")).unwrap().project;
    assert!(matches!(&door.objects[0].look, Some(Look::Blockout(it)) if it.colour == red));
}
