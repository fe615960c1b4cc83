//! A game's recording in the editor: its spawned copies, and what edits do to them.

use std::path::PathBuf;

use glam::vec3;
use proptest::prelude::*;
use rigyard::analysis::problems::{Fix, in_scene};
use rigyard::editor::{Answer, Template, edit};
use rigyard::geometry::Ray;
use rigyard::project::{ProjectFile, from_ron, to_ron};
use rigyard::sim::Scene;
use rigyard::{Asset, History, Playback, Simulation, Steering, WorldPose};
use tempfile::TempDir;

use super::files::{open, save_as};
use super::history::some_edit;
use super::*;
use crate::game::clips::{bendy_tube, bent_pose};
use crate::soft::fixtures::{FLAT, sheet};
use crate::support::{self, GRAVITY, Sketch, assert_close, assert_mentions, assert_near, cube, weighing};

/// | Copy | of | spawned at tick | despawned at |
/// | --- | --- | --- | --- |
/// | 1 | "crate": a 1 m "Box" of "Wood" on the layer "Props", with an "Eye" probe, 3 m up | 10 | 60 |
/// | 2 | the same, 3 m along X, pushed at 25 | 20 | |
/// | 3 | "tube": a model with a limb, posed from 22 to 40, and playing "Left" from 45 | 20 | 60 |
/// | 4 | "cloth" | 20 | 60 |
/// | 5 | "biped": a walker, which is driven | 20 | 60 |
pub struct Recorded {
    pub path: PathBuf,
    /// The game's own, for each tick from 0 to 90.
    pub hashes: Vec<u64>,
    /// It has the tube's model, "level.glb".
    pub folder: TempDir,
}

impl Recorded {
    pub fn new() -> Self {
        let (folder, mut tube) = bendy_tube();
        let limb = tube.new_limb("Bone 1", "Bone 2");
        tube.object(limb).name = "Reach".into();
        let (mut level, mut cloth) = (Sketch::default(), Sketch::default());
        level.blockout("Floor", Vec3::NEG_Y * 0.5, Piece::Box(Block { size: vec3(14.0, 1.0, 14.0) }));
        level.add("Hero", vec3(5.0, 0.0, 5.0), [Part::Character(Character::default())]);
        cloth.soft(Vec3::Y, FLAT, sheet(1.0, 5), SoftBody::default());
        let asset = |name: &str, project: &Project| {
            let path = folder.path().join(name).with_extension("ron");
            Asset::open(ProjectFile::save(project, &path).unwrap().path).unwrap()
        };
        let mut game = Simulation::new(&asset("level", &level.project), History::Inputs);
        let [boxes, tube, cloth, biped] = [
            ("crate", wooden_box()),
            ("tube", tube.project),
            ("cloth", cloth.project),
            ("biped", Template::Biped.fragment(Vec3::ZERO)),
        ]
        .map(|(name, project)| game.add_prefab(&asset(name, &project)).unwrap());
        let spawns = [
            (10, boxes, [0.0, 3.0, 0.0]),
            (20, boxes, [3.0, 3.0, 0.0]),
            (20, tube, [-3.0, 0.0, 0.0]),
            (20, cloth, [0.0, 0.0, 4.0]),
            (20, biped, [0.0, 0.0, -4.0]),
        ];
        let (mut copies, mut hashes) = (Vec::new(), vec![game.state_hash()]);
        for tick in 0..90 {
            for &(_, prefab, at) in spawns.iter().filter(|it| it.0 == tick) {
                copies.push(game.spawn(prefab, WorldPose::at(at)).unwrap());
            }
            if (20..60).contains(&tick) {
                let [second, tube, biped] = [(1, "Box"), (2, "Tube"), (4, "Biped")]
                    .map(|(copy, name)| game.find_under(copies[copy], name).unwrap());
                game.drive(biped, Steering::toward([1.0, 0.0])).unwrap();
                if (22..40).contains(&tick) {
                    game.set_pose(tube, &bent_pose(&game, tube, tick as f32)).unwrap();
                }
                match tick {
                    25 => game.push(second, [0.0, 2.0, 0.0]).unwrap(),
                    45 => game.play_clip(tube, "Left", Playback::default()).unwrap(),
                    _ => {}
                }
            } else if tick == 60 {
                [0, 2, 3, 4].into_iter().for_each(|copy| game.despawn(copies[copy]).unwrap());
            }
            game.step();
            hashes.push(game.state_hash());
        }
        let path = folder.path().join("run.ron");
        game.save_recording(&path).unwrap();
        Self { path, hashes, folder }
    }

    pub fn scene(&self) -> Scene {
        support::open(&self.path)
    }

    pub fn editor(&self) -> Editor {
        let mut editor = editor_of(&Project::default());
        open(&mut editor, &self.path);
        editor
    }
}

fn wooden_box() -> Project {
    let mut sketch = Sketch::default();
    let body = sketch.body("Box", Vec3::ZERO, cube(1.0), weighing(1.0));
    sketch.project.materials.push(Material::named("Wood".into()));
    sketch.project.layers.push(Layer::named("Props".into()));
    sketch.edit_collider(body, |it| (it.material, it.layer) = ("Wood".into(), "Props".into()));
    sketch.object(body).look = Some(rigyard::project::Look::Painted(Painted::default()));
    let eye = sketch.add("Eye", Vec3::NEG_Y, [Part::Probe(Probe::default())]);
    sketch.object(eye).parent = Some(body);
    sketch.project
}

/// How far a body has fallen after this many ticks, in metres.
pub fn fall(ticks: Tick) -> f32 {
    0.5 * GRAVITY * (ticks as f32 / 60.0).powi(2)
}

#[track_caller]
fn assert_refused(editor: &mut Editor, intent: impl Into<Intent>, words: &[&str]) {
    let before = project_of(editor);
    editor.apply(intent);
    assert_mentions(&editor.take_notices().pop().expect("it says why").text, words);
    assert_eq!(project_of(editor), before);
}

#[test]
fn it_opens_with_the_games_hashes_in_any_order_and_with_no_problem() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    for tick in [90, 0, 61, 11, 60, 10, 33] {
        assert_eq!(hash_at(&mut editor, tick), recorded.hashes[tick as usize], "at {tick}");
    }
    assert_eq!(editor.run().unwrap().problems[..], []);
    assert!(!editor.document().is_unsaved());
}

#[test]
fn a_copy_is_shown_picked_and_framed_only_while_it_is_in_the_world() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let [first, floor] = ["Box #1", "Floor"].map(|name| named(&editor, name));
    select(&mut editor, &["Box #1"]);
    for (tick, is_there) in [(0, false), (10, false), (11, true), (60, true), (61, false), (30, true)] {
        hash_at(&mut editor, tick);
        let picked = editor.pick(Ray { origin: Vec3::Y * 9.0, direction: Vec3::NEG_Y }).unwrap().object;
        assert_eq!((editor.staging().has(first), picked), (is_there, if is_there { first } else { floor }));
        let before = editor.camera();
        editor.apply(Action::Frame);
        assert_eq!((editor.camera() != before, editor.take_notices().is_empty()), (is_there, is_there));
    }
    assert_near(editor.camera().pivot.y, 3.0 - fall(20), 0.5);
}

#[test]
fn a_value_of_one_copy_changes_its_prefab_and_the_same_moment_is_seen_again() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let [first, second] = ["Box #1", "Box #2"].map(|name| named(&editor, name));
    hash_at(&mut editor, 25);
    editor.apply(set_part(second, PartKind::Body, "body.gravity_factor", Value::Number(3.0)));
    settle(&mut editor);
    assert_near(place_of(&editor, first).y, 3.0 - 3.0 * fall(15), 0.04);
    assert_near(place_of(&editor, second).y, 3.0 - 3.0 * fall(5), 0.02);
    assert_eq!(editor.scene().project.prefabs[0].objects[0].name, "Box");

    let (changed, path) = (hash_at(&mut editor, 90), recorded.folder.path().join("changed.ron"));
    save_as(&mut editor, &path);
    let mut game = Simulation::open(&path).unwrap();
    game.seek(90);
    assert_eq!(game.state_hash(), changed);
    assert_eq!((undo_all(&mut editor), hash_at(&mut editor, 90)), (1, recorded.hashes[90]));
}

#[test]
fn a_copys_root_moves_its_spawn_alone_and_so_does_a_drop_to_the_floor() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let [root, first, second] = ["crate #1", "Box #1", "Box #2"].map(|name| named(&editor, name));
    let prefabs = project_of(&editor).prefabs;
    editor.apply(Edit::SetTransforms(vec![(root, Transform::at(vec3(1.0, 5.0, 2.0)))]));
    hash_at(&mut editor, 21);
    assert_close(place_of(&editor, first), vec3(1.0, 5.0 - fall(11), 2.0), 0.02);
    assert_close(place_of(&editor, second), vec3(3.0, 3.0, 0.0), 0.01);

    select(&mut editor, &["Box #1", "Box #2"]);
    editor.apply(Action::DropToFloor);
    settle(&mut editor);
    assert_close(place_of(&editor, first), vec3(1.0, 0.5, 2.0), 0.01);
    assert_close(place_of(&editor, second), vec3(3.0, 0.5, 0.0), 0.01);
    assert_eq!(project_of(&editor).prefabs, prefabs);
}

#[test]
fn what_would_change_a_prefabs_tree_is_refused_by_name() {
    let recorded = Recorded::new();
    let editor = &mut recorded.editor();
    let [root, first, second, eye, hero] =
        ["crate #1", "Box #1", "Box #2", "Eye #1", "Hero"].map(|name| named(editor, name));
    let joint = |object, to| Edit::AddPart {
        objects: vec![object],
        part: Part::Joint(Joint { to: Some(to), ..Joint::default() }),
    };
    let scaled = Transform { scale: Vec3::splat(2.0), ..Transform::default() };
    let apart = vec![(first, Transform::at(Vec3::X)), (second, Transform::at(Vec3::Y))];
    for (edit, words) in [
        (Edit::Duplicate(vec![first]), ["Box #1", "duplicated"]),
        (Edit::Group(vec![hero, first]), ["Box #1", "grouped"]),
        (Edit::Reparent { objects: vec![first], parent: Some(hero) }, ["Box #1", "parent"]),
        (Edit::Reparent { objects: vec![hero], parent: Some(first) }, ["Box #1", "under it"]),
        (Edit::Delete(vec![eye]), ["Eye #1", "crate #1"]),
        (Edit::SetTransforms(vec![(root, scaled)]), ["crate #1", "only a spawn"]),
        (Edit::SetTransforms(apart), ["Box #2", "cannot differ"]),
        (joint(hero, first), ["Hero", "level cannot refer"]),
        (joint(first, second), ["Box #2", "only to others of that prefab"]),
    ] {
        assert_refused(editor, edit, &words);
    }
    select(editor, &["Box #1"]);
    assert_refused(editor, Action::Copy, &["spawned"]);
}

#[test]
fn a_spawn_takes_its_inputs_along_and_the_last_one_its_prefab_and_model() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let whole = project_of(&editor);
    let has_takes = |editor: &Editor, copy| {
        editor.scene().project.takes.iter().any(|take| take.object.instance() == InstanceId(copy))
    };
    editor.apply(Edit::Delete(vec![named(&editor, "Box #2")]));
    assert!(!has_takes(&editor, 2) && has_takes(&editor, 1) && project_of(&editor).prefabs == whole.prefabs);

    let root = named(&editor, "tube #3");
    let spawn = editor.scene().project.takes.iter().position(|take| take.object == root).unwrap();
    editor.apply(Edit::remove_take(editor.scene(), spawn));
    let project = project_of(&editor);
    assert_eq!((has_takes(&editor, 3), project.prefabs.len(), project.sources.len()), (false, 3, 0));
    assert_eq!((undo_all(&mut editor), project_of(&editor)), (2, whole));
}

#[test]
fn a_node_of_a_spawned_model_gets_its_override_and_its_anchor_in_the_prefab() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let (bone, whole) = (named(&editor, "Bone 0 #3"), project_of(&editor));
    let overrides = |editor: &Editor| editor.scene().project.prefabs[1].overrides.len();
    let before = overrides(&editor);
    editor.apply(Intent::AddTake(Take { object: bone, start: 30, input: Input::Disable }));
    assert_eq!((overrides(&editor), editor.scene().project.overrides.len()), (before + 1, 0));
    editor.apply(Edit::remove_take(editor.scene(), editor.chosen_take().unwrap()));
    assert_eq!(project_of(&editor), whole);

    editor.apply(Edit::Rename { object: bone, name: "Base #3".into() });
    assert_eq!((named(&editor, "Base #3"), overrides(&editor)), (bone, before + 1));
    select(&mut editor, &["Base #3"]);
    editor.apply(Action::Revert);
    assert_eq!(project_of(&editor), whole);
}

#[test]
fn what_only_a_prefab_uses_is_kept_renamed_and_left_out_of_the_clipboard() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let hero = named(&editor, "Hero");
    let copied = edit::copy(editor.scene(), &[hero, named(&editor, "Box #1")]);
    assert_eq!(
        [copied.objects.len(), copied.prefabs.len(), copied.sources.len(), copied.takes.len()],
        [1, 0, 0, 0]
    );

    editor.apply(Edit::RenameMaterial { from: "Wood".into(), to: "Oak".into() });
    editor.apply(Edit::RenameLayer { from: "Props".into(), to: "Loot".into() });
    let made_of = |editor: &Editor| {
        let collider =
            editor.scene().node(named(editor, "Box #2")).unwrap().object.colliders().next().unwrap();
        format!("{} {}", collider.material, collider.layer)
    };
    assert_eq!((made_of(&editor), hash_at(&mut editor, 90)), ("Oak Loot".into(), recorded.hashes[90]));
    editor.apply(Edit::RemoveMaterial("Oak".into()));
    editor.apply(Edit::RemoveLayer("Loot".into()));
    editor.apply(Edit::Delete(vec![hero]));
    assert_eq!((made_of(&editor), editor.scene().project.sources.len()), ("Default Default".into(), 1));
}

#[test]
fn a_model_that_only_a_prefab_shows_is_missed_and_relinked() {
    let recorded = Recorded::new();
    let moved = recorded.folder.path().join("moved.glb");
    std::fs::rename(recorded.folder.path().join("level.glb"), &moved).unwrap();
    let mut editor = recorded.editor();
    let problems = in_scene(editor.scene());
    let lost = problems.iter().find(|it| matches!(it.fix, Some(Fix::Relink { .. }))).unwrap();
    assert_eq!(lost.objects, [named(&editor, "Tube #3")]);
    editor.apply(Intent::Mend(lost.fix.clone().unwrap()));
    editor.apply(Intent::Answer(Answer::Typed(moved)));
    settle(&mut editor);
    assert_eq!((in_scene(editor.scene()), hash_at(&mut editor, 50)), (Vec::new(), recorded.hashes[50]));
}

#[test]
fn an_absent_copy_is_explained_and_cannot_be_driven() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    select(&mut editor, &["Box #1", "Floor"]);
    settle(&mut editor);
    let explanation = editor.explanation().unwrap();
    assert_mentions(&explanation.verdict, &["\"Box #1\" is not in the world"]);
    assert_mentions(&explanation.checks[0].text, &["from tick 11 to 60"]);
    select(&mut editor, &["Biped #5"]);
    assert_refused(&mut editor, Action::Drive, &["not in the world"]);
    assert_eq!(editor.input_offers(), []);
}

#[test]
fn a_fault_of_a_prefab_is_one_problem_and_an_input_that_misses_its_copy_another() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    let first = named(&editor, "Box #1");
    editor.apply(Edit::AddPart { objects: vec![first], part: Part::Animator(Animator::default()) });
    editor.apply(Intent::AddTake(Take { object: first, start: 70, input: Input::Disable }));
    let texts: Vec<_> = in_scene(editor.scene()).into_iter().map(|problem| problem.text).collect();
    assert_eq!(texts.len(), 2, "{texts:#?}");
    assert_mentions(&texts[0], &["Box #1", "animator"]);
    assert_mentions(&texts[1], &["Box #1", "tick 70", "from tick 11 to 60"]);
}

#[test]
fn the_audit_leaves_copies_out_and_says_so() {
    let recorded = Recorded::new();
    let scene = recorded.scene();
    let mut bare = Sketch { project: (*scene.project).clone() };
    bare.edit(Edit::SetTakes(Vec::new()));
    let [with, without] = [&scene, &bare.scene()].map(crate::audit::judge::audit);
    assert_eq!((with.moves, with.reached_area), (without.moves, without.reached_area));
    assert_mentions(&with.omissions.concat(), &["Spawned copies"]);
    crate::audit::judge::assert_reproduces(&scene, &with, &with.findings[0]);
}

#[test]
fn any_edits_leave_a_recording_that_saves_runs_as_a_game_would_and_undoes() {
    let recorded = Recorded::new();
    let (start, path) = (recorded.scene(), recorded.folder.path().join("edited.ron"));
    let steps = prop::collection::vec((0..22_u8, 0..500_usize, 0..70_usize, 0.1..4.0_f32), 1..12);
    proptest!(support::seeded(40), |(steps in steps)| {
        let mut document = Document::new((*start.project).clone(), start.models.clone(), None, "Test");
        for step in steps {
            _ = document.edit(&some_edit(document.scene(), step));
            let scene = document.scene();
            prop_assert_eq!(&from_ron(&to_ron(&scene.project)).unwrap(), &*scene.project);
            prop_assert!(scene.def == Scene::new(scene.project.clone(), scene.models.clone()).def);
        }
        ProjectFile::save(&document.scene().project, &path).unwrap();
        let (mut game, mut run) = (Simulation::open(&path).unwrap(), support::Run::of(support::open(&path)));
        game.seek(65);
        crate::problems::problems_of(&mut run, 65);
        prop_assert_eq!(game.state_hash(), run.timeline.frame().state_hash());
        while document.undo_label().is_some() {
            document.undo();
        }
        prop_assert_eq!(&document.scene().project, &start.project);
    });
}
