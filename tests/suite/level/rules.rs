//! Rules, the fit of a whole level, and what becomes of them in a new export.

use glam::{Vec3, vec3};
use rigyard::analysis::fit::listing::collision_triangles;
use rigyard::analysis::problems::Fix;
use rigyard::editor::collision::{self, CollisionAction};
use rigyard::editor::{Action, Answer, Edit, Intent};
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::project::{CollisionRule, RuleCollision, matches_pattern};

use super::fixtures::*;
use crate::cli::rigyard;
use crate::editor::{named, select, settle, wait};
use crate::support::*;

fn first_export() -> Vec<ArtNode<'static>> {
    let leaves = boxes([(Vec3::splat(2.0), Vec3::Y * 2.0)]);
    vec![
        plain("Ground", Vec3::ZERO, hills(Vec3::ZERO, 16)),
        plain("Table", Vec3::X * 5.0, table()),
        plain("Grass.001", Vec3::X * 8.0, table()),
        plain("Bolt", Vec3::X * 10.0, primitives::cuboid(Vec3::splat(0.03))),
        (
            "Tree",
            Vec3::X * 14.0,
            vec![(primitives::cuboid(vec3(0.3, 2.0, 0.3)), "Bark"), (leaves, "Oak leaves")],
        ),
        ("Pond", Vec3::X * 20.0, vec![(wall_with_window(), "Ice")]),
        plain("Statue", Vec3::X * 30.0, primitives::frustum(1.0, 0.2, 2.0)),
    ]
}

fn ruled() -> Art {
    let mut art = Art::of(&first_export());
    let off = CollisionRule { collision: Some(RuleCollision::Off), ..CollisionRule::default() };
    let rules = vec![
        CollisionRule { name: "grass*".into(), ..off.clone() },
        CollisionRule { smaller_than: Some(0.1), ..off.clone() },
        CollisionRule { source_material: "*leaves".into(), ..off },
        CollisionRule {
            source_material: "Ice".into(),
            material: Some("Slick".into()),
            ..CollisionRule::default()
        },
        CollisionRule {
            name: "P?nd".into(),
            collision: Some(RuleCollision::Fit(FitKind::Box)),
            ..CollisionRule::default()
        },
    ];
    act(&mut art.editor, Edit::AddMaterial(Material::named("Slick".into())));
    act(&mut art.editor, Edit::SetRules(rules));
    art
}

fn save(art: &mut Art) {
    art.editor.apply(Action::SaveAs);
    act(&mut art.editor, Intent::Answer(Answer::Typed(art.folder.path().join("a.ron"))));
}

#[test]
fn patterns_take_wildcards_in_any_letter_case() {
    let cases = [("*", ""), ("a*c", "ABBC"), ("*.00?", "Valve.002"), ("*a*a*", "banana"), ("é?", "Éx")];
    assert!(cases.iter().all(|(pattern, text)| matches_pattern(pattern, text)));
    assert!(
        [("a", "ab"), ("a*b", "abc"), ("?", ""), ("", "a")]
            .iter()
            .all(|(pattern, text)| !matches_pattern(pattern, text))
    );
}

#[test]
fn rules_go_by_name_size_and_source_material_and_are_one_step_of_history() {
    let Art { mut editor, folder: _folder, .. } = ruled();
    assert_eq!(["Grass.001", "Bolt", "Table"].map(|name| colliders(&editor, name).len()), [0, 0, 1]);
    let tree = editor.scene().node(named(&editor, "Tree")).unwrap();
    assert_eq!(editor.scene().def.colliders[tree.colliders.start].solid.bounds().size(), vec3(0.3, 2.0, 0.3));
    let pond = &colliders(&editor, "Pond")[0];
    assert_eq!((&pond.shape, &*pond.material.0), (&Shape::cuboid(vec3(4.0, 3.0, 0.25)), "Slick"));
    assert!(editor.scene().project.overrides.is_empty() && problems(&editor).is_empty());

    act(&mut editor, Edit::RenameMaterial { from: "Slick".into(), to: "Glassy".into() });
    assert!(
        editor.scene().project.overrides.is_empty() && &*colliders(&editor, "Pond")[0].material.0 == "Glassy"
    );
    [Action::Undo; 2].into_iter().for_each(|undo| act(&mut editor, undo));
    assert_eq!(colliders(&editor, "Pond"), [Collider::default()]);
    act(&mut editor, Action::Redo);
    assert!(
        matches!(colliders(&editor, "Pond")[0].shape, Shape::Box(_))
            && editor.document().redo_label().is_some()
    );
}

#[test]
fn rules_and_hand_edits_hold_in_a_new_export_whether_or_not_the_editor_is_open() {
    let mut art = ruled();
    act(&mut art.editor, Action::Collision(CollisionAction::FitLevel));
    let (statue, grass, ball) =
        (named(&art.editor, "Statue"), named(&art.editor, "Grass.001"), Collider::of(Shape::sphere(1.0)));
    act(
        &mut art.editor,
        Edit::ReplaceColliders(vec![(statue, vec![ball.clone()]), (grass, vec![ball.clone()])]),
    );
    select(&mut art.editor, &["Table"]);
    act(&mut art.editor, Action::Collision(CollisionAction::Remove));
    save(&mut art);

    let mut second = first_export();
    (second[1].0, second[6].0) = ("Desk", "Monument");
    second.insert(0, plain("Grass.002", Vec3::Z * 9.0, table()));
    second.insert(3, plain("Wall", Vec3::Z * 15.0, wall_with_window()));
    std::fs::write(&art.path, glb(&second)).unwrap();
    wait(&mut art.editor, |editor| editor.scene().nodes.iter().any(|node| node.object.name == "Wall"));
    let mut opened = crate::editor::editor_of(&Default::default());
    act(&mut opened, Intent::Open(art.folder.path().join("a.ron")));
    for editor in [&mut art.editor, &mut opened] {
        settle(editor);
        assert_eq!(["Grass.002", "Desk", "Wall"].map(|name| colliders(editor, name).len()), [0, 0, 4]);
        assert_eq!(
            ["Monument", "Grass.001"].map(|name| colliders(editor, name)),
            [[ball.clone()], [ball.clone()]]
        );
        assert_eq!(problems(editor), []);
    }
    let info = rigyard(art.folder.path(), &["info", "a.ron", "--json"]).json();
    assert_eq!(info["collision_triangles"], collision_triangles(opened.scene()));
}

#[test]
fn the_command_makes_the_edit_that_the_window_makes_and_a_game_gets_its_fits() {
    let mut art = ruled();
    save(&mut art);
    let folder = art.folder.path();
    let report = rigyard(folder, &["fit", "a.ron", "-o", "b.ron", "--json"]).json();
    act(&mut art.editor, Action::Collision(CollisionAction::FitLevel));
    let written = open(&folder.join("b.ron"));
    assert_eq!((&written.project, &written.def), (&art.editor.scene().project, &art.editor.scene().def));
    assert_eq!(report["collision_triangles"], collision_triangles(&written));
    assert!(
        report["collision_triangles"].as_u64().unwrap() * 2
            < report["collision_triangles_before"].as_u64().unwrap()
    );

    rigyard(folder, &["fit", "a.ron", "-o", "b.ron", "--json"]).json();
    rigyard(folder, &["fit", "a.ron", "-o", "b.ron", "--tolerance", "0.2"])
        .assert_refused(&["b.ron", "--force"]);
    rigyard(folder, &["fit", "a.ron", "-o", "c.ron", "--tolerance", "-1"]).assert_refused(&["tolerance"]);

    // A copy that a game spawns has its prefab's rules, and not the level's.
    let mut game = rigyard::Simulation::new(
        &rigyard::Asset::from_bytes("a.ron", b"(version: 2)").unwrap(),
        rigyard::History::Inputs,
    );
    let prefab = game.add_prefab(&rigyard::Asset::open(folder.join("b.ron")).unwrap()).unwrap();
    game.spawn(prefab, rigyard::WorldPose::at([0.0; 3])).unwrap();
    game.step();
    game.save_recording(folder.join("run.ron")).unwrap();
    assert_eq!(open(&folder.join("run.ron")).def.colliders.len(), written.def.colliders.len());
}

#[test]
fn triangles_count_meshes_and_the_faces_of_hulls_and_a_budget_is_a_check() {
    let mut art = Art::of(&[
        plain("A", Vec3::ZERO, table()),
        plain("B", Vec3::X * 3.0, table()),
        plain("C", Vec3::X * 6.0, table()),
    ]);
    let fits = [("B", Shape::Hull(Hull::default())), ("C", cube(1.0))];
    let fits = fits.map(|(name, shape)| (named(&art.editor, name), vec![Collider::of(shape)]));
    act(&mut art.editor, Edit::ReplaceColliders(fits.into()));
    assert_eq!(collision_triangles(art.editor.scene()), 60 + 12);
    for (most, passed) in [(72, true), (71, false)] {
        let edit = collision::set_budget(art.editor.scene(), Some(most));
        act(&mut art.editor, edit);
        let verdicts = crate::tuning::verdicts(art.editor.scene());
        assert_eq!(
            verdicts.iter().map(|it| (it.passed, it.value)).collect::<Vec<_>>(),
            [(passed, Some(72.0))]
        );
    }
    act(&mut art.editor, Intent::ListColliders(true));
    let list = art.editor.listed_colliders().unwrap();
    assert_eq!(
        list.iter().map(|it| (it.shape, it.triangles)).collect::<Vec<_>>(),
        [("Mesh", 60), ("Hull", 12), ("Box", 0)]
    );
    // From the corner of the table's top to that of the cube.
    assert_near(list[2].error.unwrap().overhang, 0.3_f32.hypot(0.3), 1e-3);
}

#[test]
fn a_fit_that_its_mesh_has_outgrown_is_a_problem_with_a_cure() {
    let mut art = Art::of(&[plain("Crate", Vec3::ZERO, primitives::cuboid(Vec3::ONE))]);
    select(&mut art.editor, &["Crate"]);
    act(&mut art.editor, Action::Fit(FitKind::Box));
    assert_eq!(problems(&art.editor), []);
    std::fs::write(&art.path, glb(&[plain("Crate", Vec3::ZERO, primitives::cuboid(vec3(1.0, 1.5, 1.0)))]))
        .unwrap();
    wait(&mut art.editor, |editor| !problems(editor).is_empty());
    let problem = problems(&art.editor).remove(0);
    assert!(matches!(problem.fix, Some(Fix::FitAgain { .. })) && problem.text.contains("Crate"));
    act(&mut art.editor, Intent::Mend(problem.fix.unwrap()));
    assert_eq!(
        (&colliders(&art.editor, "Crate")[0].shape, problems(&art.editor)),
        (&Shape::cuboid(vec3(1.0, 1.5, 1.0)), vec![])
    );
}

#[test]
fn a_face_that_names_no_point_is_refused_with_its_place() {
    let text = "(version: 2, objects: [(id: 1, name: \"A\", parts: [Collider(shape: Triangles(points: [(0, 0, 0)], faces: [(0, 0, 3)]))])])";
    assert_mentions(&rigyard::project::from_ron(text).unwrap_err().to_string(), &["1:", "point 3", "only 1"]);
}
