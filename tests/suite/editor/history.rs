//! Undo, redo and gestures.

use proptest::prelude::*;

use rigyard::editor::{AddItem, SurfacePoint, edit};
use rigyard::project::{from_ron, to_ron};
use rigyard::sim::Scene;

use super::*;

/// Makes an edit of any kind out of a few random numbers, for whatever the scene holds by now.
pub fn some_edit(scene: &Scene, (kind, a, b, amount): (u8, usize, usize, f32)) -> Edit {
    let project = &scene.project;
    let pick = |index: usize| {
        scene.nodes.get(index % scene.nodes.len().max(1)).map_or(ObjectId(1), |it| it.object.id)
    };
    let (object, other) = (pick(a), pick(b));
    let objects = vec![object, pick(a / 7)];
    let material = project.materials[a % project.materials.len()].name.clone();
    let layer = |index: usize| project.layers[index % project.layers.len()].name.clone();
    let items: Vec<AddItem> = AddItem::groups().into_iter().flat_map(|(_, items)| items).collect();
    let moved =
        Transform { position: Vec3::splat(amount), rotation: Vec3::Y * amount * 20.0, scale: Vec3::ONE };
    match kind {
        0 => Edit::SetTransforms(vec![(object, moved)]),
        1 => items[a % items.len()].placed(
            scene,
            SurfacePoint { point: moved.position, normal: Vec3::Y, on: Some(other) },
            None,
        ),
        2 => Edit::Delete(objects),
        3 => Edit::Duplicate(objects),
        4 => Edit::Reparent { objects, parent: (b % 5 != 0).then_some(other) },
        5 => Edit::Group(objects),
        6 => Edit::Rename { object, name: format!("\"{amount}\" // (né)") },
        7 => Edit::SetHidden { objects, hidden: amount > 0.0 },
        8 => Edit::AddPart { objects, part: PartKind::ALL[b % PartKind::ALL.len()].blank() },
        9 => Edit::RemovePart {
            objects,
            which: PartRef { kind: PartKind::ALL[b % PartKind::ALL.len()], nth: 0 },
        },
        10 => set_part(object, PartKind::Collider, "collider.margin", Value::Number(amount)),
        11 => Edit::AddPart {
            objects: vec![object],
            part: Part::Joint(Joint { to: Some(other), ..Joint::default() }),
        },
        12 => Edit::Insert { fragment: Box::new(edit::copy(scene, &objects)), parent: None },
        13 => Edit::AssignMaterial { objects, material },
        14 => Edit::RenameMaterial { from: material, to: format!("M{b}").as_str().into() },
        15 => Edit::RemoveMaterial(material),
        16 => Edit::AddLayer(format!("L{b}").as_str().into()),
        17 => Edit::AssignLayer { objects, layer: layer(b) },
        18 => Edit::SetLayersMeet { layers: [layer(a), layer(b)], meet: amount > 1.0 },
        19 => Edit::RemoveLayer(layer(a)),
        20 => Edit::Revert(objects),
        _ => Edit::SetTakes(
            [&project.takes[..], &[Take { object, start: b as Tick, input: Input::Disable }]].concat(),
        ),
    }
}

proptest! {
    #![proptest_config(crate::support::seeded(96))]

    #[test]
    fn any_edits_undo_to_the_start_and_redo_to_the_end(
        steps in prop::collection::vec((0..22_u8, 0..500_usize, 0..500_usize, -2.0..4.0_f32), 1..30)
    ) {
        static MODELS: std::sync::LazyLock<Models> = std::sync::LazyLock::new(|| Models::of(&EXAMPLES[0].project()));
        let mut document = Document::new(EXAMPLES[0].project(), MODELS.clone(), None, "Test");
        let mut states = vec![document.scene().project.clone()];
        for step in steps {
            let edit = some_edit(document.scene(), step);
            let result = document.edit(&edit);
            let now = document.scene().project.clone();
            // These are always possible, whatever refers to what.
            let is_sure = matches!(edit, Edit::Delete(_) | Edit::Duplicate(_) | Edit::Group(_) | Edit::Insert { .. } | Edit::Revert(_));
            prop_assert!(result.is_ok() || !is_sure, "{edit:?}: {result:?}");
            prop_assert!(result.is_ok() || Some(&now) == states.last(), "a refused edit changed the project");
            prop_assert_eq!(&from_ron(&to_ron(&now)).unwrap(), &*now);
            if Some(&now) != states.last() {
                states.push(now);
            }
        }
        for state in states.iter().rev().skip(1) {
            document.undo();
            prop_assert_eq!(&document.scene().project, state);
        }
        prop_assert!(document.undo_label().is_none() && !document.is_unsaved());
        for state in &states[1..] {
            document.redo();
            prop_assert_eq!(&document.scene().project, state);
        }
        prop_assert!(document.redo_label().is_none());
    }
}

#[test]
fn a_drag_is_one_step_and_a_cancelled_one_is_none() {
    let mut editor = playground();
    let (start, ball) = (project_of(&editor), named(&editor, "Rubber ball"));
    let drag = |editor: &mut Editor| {
        for radius in [0.4, 0.5, 0.6] {
            editor.apply(Intent::Preview(set_part(
                ball,
                PartKind::Collider,
                "collider.shape.radius",
                Value::Number(radius),
            )));
        }
    };
    drag(&mut editor);
    assert_ne!(project_of(&editor), start);
    editor.apply(Intent::Cancel);
    assert_eq!((project_of(&editor), editor.document().undo_label()), (start.clone(), None));
    drag(&mut editor);
    editor.apply(Intent::Commit);
    assert_eq!(undo_all(&mut editor), 1);
    assert_eq!(project_of(&editor), start);
}

#[test]
fn undoing_a_delete_brings_back_the_selection() {
    let mut editor = playground();
    select(&mut editor, &["Boulder", "Crates"]);
    let selection = editor.selection().to_vec();
    editor.apply(Action::Delete);
    assert!(editor.selection().is_empty());
    editor.apply(Action::Undo);
    assert_eq!(editor.selection(), selection);
}

/// Changes numbers, as a drag does.
fn some_drag(scene: &Scene, (kind, a, _, amount): (u8, usize, usize, f32)) -> Edit {
    let object = scene.nodes[a % scene.nodes.len()].object.id;
    match kind % 5 {
        0 | 1 => some_edit(scene, (0, a, 0, amount)),
        2 => set_part(object, PartKind::Collider, "collider.offset", Value::Component(0, amount)),
        3 => set_part(object, PartKind::Body, "body.gravity_factor", Value::Number(amount)),
        _ => set_part(object, PartKind::Character, "character.step", Value::Number(amount.abs())),
    }
}

#[test]
fn a_patched_scene_is_the_scene_that_is_built_anew() {
    let mut patches = 0;
    for example in EXAMPLES {
        let mut document = Document::new(example.project(), Models::of(&example.project()), None, "Test");
        for step in 0..180_usize {
            let numbers = ((step * 7 % 22) as u8, step * 7919, step * 104_729, (step % 9) as f32 * 0.4 - 1.5);
            let before = document.scene().clone();
            match step % 6 {
                _ if before.nodes.is_empty() => break,
                4 => document.undo(),
                3 | 5 => _ = document.edit(&some_edit(&before, numbers)),
                _ => _ = document.edit(&some_drag(&before, numbers)),
            }
            let scene = document.scene();
            patches +=
                usize::from(before.project != scene.project && before.patched(&scene.project).is_some());
            let anew = Scene::new(scene.project.clone(), scene.models.clone());
            let facts = |scene: &Scene| {
                let nodes = scene.nodes.iter();
                nodes
                    .map(|it| {
                        let look =
                            (it.render_mesh.as_ref().map(|render_mesh| render_mesh.whole.key()), it.visible);
                        let base = it.origin.as_ref().map(|origin| origin.base.clone());
                        let tree = (it.parent, it.end, it.body, it.bone, it.colliders.clone(), it.skin.len());
                        (it.object.clone(), base, look, tree, it.world_from_object, it.bounds)
                    })
                    .collect::<Vec<_>>()
            };
            assert!(
                scene.def == anew.def && facts(scene) == facts(&anew),
                "{} at step {step}",
                example.title
            );
            assert_eq!(
                (scene.bounds, scene.triangles(), scene.project.validate()),
                (anew.bounds, anew.triangles(), Ok(()))
            );
            assert!(scene.notable().map(|it| it.object.id).eq(anew.notable().map(|it| it.object.id)));
            assert!(scene.nodes.iter().enumerate().all(|(at, it)| scene.index_of(it.object.id) == Some(at)));
        }
    }
    assert!(patches > 100, "{patches}");
}
