//! What edits do to a level.

use glam::{Affine3A, vec3};
use rigyard::analysis::problems::Fix;
use rigyard::editor::{AddItem, Form, SurfacePoint};
use rigyard::geometry::Ray;
use rigyard::project::SourceId;

use super::*;
use crate::support::*;

fn world_of(editor: &Editor, id: ObjectId) -> Affine3A {
    editor.scene().node(id).unwrap().world_from_object
}

/// The playground, with its yard in half-metre units and turned, and one of the yard's nodes.
fn turned_yard() -> (Editor, ObjectId) {
    let mut editor = playground();
    let yard = named(&editor, "Yard");
    editor.apply(Edit::ScaleSource { source: SourceId(1), scale: 0.5 });
    let transform =
        Transform { position: vec3(1.0, 2.0, 3.0), rotation: vec3(0.0, 30.0, 10.0), scale: Vec3::splat(3.0) };
    editor.apply(Edit::SetTransforms(vec![(yard, transform)]));
    let node = editor.scene().subtree(yard).iter().find(|node| node.render_mesh.is_some()).unwrap().object.id;
    (editor, node)
}

#[test]
fn a_node_stays_in_place_when_reparented_grouped_duplicated_or_pasted() {
    let (mut editor, node) = turned_yard();
    let (place, home) = (world_of(&editor, node), editor.scene().node(node).unwrap().object.parent);
    let stays = |editor: &Editor, id| assert!(world_of(editor, id).abs_diff_eq(place, 1e-3));
    for parent in [Some(named(&editor, "Ice block")), None, home] {
        editor.apply(Edit::Reparent { objects: vec![node], parent });
        assert_eq!(editor.scene().node(node).unwrap().object.parent, parent);
        stays(&editor, node);
    }
    for actions in [&[Action::Duplicate][..], &[Action::Copy, Action::Paste]] {
        editor.apply(Intent::Select(vec![node]));
        actions.iter().for_each(|&action| editor.apply(action));
        assert_ne!(editor.selection(), [node]);
        stays(&editor, editor.selection()[0]);
    }
    editor.apply(Edit::Group(vec![node]));
    assert_eq!(editor.scene().node(node).unwrap().object.parent, Some(named(&editor, "Group")));
    stays(&editor, node);
}

#[test]
fn an_object_cannot_go_under_itself() {
    let mut editor = playground();
    editor.apply(Edit::Reparent {
        objects: vec![named(&editor, "Crates")],
        parent: Some(named(&editor, "Crate 1")),
    });
    assert_eq!(editor.take_notices()[0].text, "\"Crates\" cannot go under itself");
    assert!(!editor.document().is_unsaved());
}

#[test]
fn a_deleted_node_stops_colliding_and_comes_back_on_revert() {
    let (mut editor, node) = turned_yard();
    let (colliders, before) = (editor.scene().def.colliders.len(), project_of(&editor));
    editor.apply(Edit::Delete(vec![node]));
    assert!(editor.scene().node(node).is_none() && editor.scene().def.colliders.len() < colliders);
    select(&mut editor, &["Yard"]);
    editor.apply(Action::Revert);
    assert_eq!(project_of(&editor), before);
}

#[test]
fn a_copy_carries_its_model_material_and_inner_joints_to_another_project() {
    let mut from = playground();
    let (first, second, boulder) =
        (named(&from, "Crate 1"), named(&from, "Crate 2"), named(&from, "Boulder"));
    for to in [second, boulder] {
        from.apply(Edit::AddPart {
            objects: vec![first],
            part: Part::Joint(Joint { to: Some(to), ..Joint::default() }),
        });
    }
    select(&mut from, &["Crate 1", "Crate 2"]);
    from.apply(Action::Copy);

    let mut into = editor_of(&Project::default());
    into.apply(Intent::Paste(from.clipboard().unwrap().to_owned()));
    settle(&mut into);
    let pasted = into.scene().node(named(&into, "Crate 1")).unwrap();
    let joined: Vec<_> = pasted.object.parts.iter().filter_map(Part::joint).map(|joint| joint.to).collect();
    assert_eq!(joined, [Some(named(&into, "Crate 2")), None]);
    assert!(pasted.render_mesh.is_some());
    assert_eq!(into.scene().project.material(&"Wood".into()), from.scene().project.material(&"Wood".into()));
    assert!(into.scene().project.material(&"Ice".into()).is_none());
}

#[test]
fn a_bad_number_is_refused_with_its_object_and_field() {
    let mut editor = playground();
    let ball = named(&editor, "Rubber ball");
    let friction = Target::Material("Ice".into());
    for (edit, words) in [
        (
            set_part(ball, PartKind::Collider, "collider.shape.radius", Value::Number(-1.0)),
            "\"Rubber ball\": collider.shape.radius is -1",
        ),
        (
            set_part(ball, PartKind::Body, "body.mass", Value::MaybeNumber(Some(f32::INFINITY))),
            "\"Rubber ball\": body.mass is inf",
        ),
        (
            Edit::SetField {
                target: friction,
                path: "material.static_friction".into(),
                value: Value::Number(f32::NAN),
            },
            "\"Ice\": material.static_friction is NaN",
        ),
    ] {
        editor.apply(edit);
        let notice = editor.take_notices().remove(0);
        assert!(notice.is_error && notice.text.contains(words), "{notice:?}");
    }
    assert!(!editor.document().is_unsaved());
}

#[test]
fn a_wrong_path_or_type_is_refused_with_its_object_and_field() {
    use rigyard::parts::field::Choice;
    let mut editor = playground();
    let ball = named(&editor, "Rubber ball");
    let collider = |path, value| set_part(ball, PartKind::Collider, path, value);
    let one = || Value::Number(1.0);
    let bounce = |name: &str, value| Edit::SetField {
        target: Target::Material(name.into()),
        path: "material.bounce".into(),
        value,
    };
    for (edit, words) in [
        (collider("collider.radius", one()), "\"Rubber ball\": there is no field collider.radius"),
        (collider("collider.trigger", one()), "collider.trigger takes a switch, but was given a number"),
        (collider("collider.offset", Value::Component(3, 1.0)), "was given an axis that is not x, y or z"),
        (collider("collider.shape", Value::Choice(0, Body::default().options())), "collider.shape is one of"),
        (collider("collider.shape", Value::Choice(99, Shape::Mesh.options())), "collider.shape is one of"),
        (set_part(ball, PartKind::Character, "character.step", one()), "there is no field character.step"),
        (set_part(ObjectId(9999), PartKind::Collider, "collider.margin", one()), "no longer in the project"),
        (bounce("Ice", Value::Flag(true)), "\"Material Ice\": material.bounce takes a number"),
        (bounce("Cheese", one()), "\"Material Cheese\": there is no field material.bounce"),
    ] {
        editor.apply(edit);
        let notice = editor.take_notices().remove(0);
        assert!(notice.is_error && notice.text.contains(words), "{notice:?}");
    }
    assert!(!editor.document().is_unsaved());
}

#[test]
fn an_edit_to_a_selection_reaches_those_that_have_the_field_and_needs_one() {
    let mut sketch = Sketch::default();
    let cube = Shape::cuboid(Vec3::ONE);
    let ids = [cube.clone(), Shape::sphere(0.5), cube.clone()]
        .map(|shape| sketch.body("Thing", Vec3::ZERO, shape, Dynamics::default()));
    let mut editor = editor_of(&sketch.project);
    let set_radius = |objects: &[ObjectId], value| Edit::SetField {
        target: Target::Part(objects.to_vec(), PartRef { kind: PartKind::Collider, nth: 0 }),
        path: "collider.shape.radius".into(),
        value,
    };
    editor.apply(set_radius(&ids, Value::Number(0.25)));
    assert_eq!(editor.take_notices(), []);
    let shapes =
        ids.map(|id| editor.scene().node(id).unwrap().object.colliders().next().unwrap().shape.clone());
    assert_eq!(shapes, [cube.clone(), Shape::sphere(0.25), cube]);

    editor.apply(set_radius(&[ids[0], ids[2]], Value::Number(0.1)));
    assert_eq!(editor.take_notices()[0].text, "\"2 objects\": there is no field collider.shape.radius");
    // The sphere's complaint says more than those of the boxes on either side of it.
    editor.apply(set_radius(&ids, Value::Flag(true)));
    assert!(editor.take_notices()[0].text.ends_with("takes a number, but was given a switch"));
    assert_eq!(undo_all(&mut editor), 1);
}

#[test]
fn end_drops_a_tilted_box_onto_its_corner() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let id = sketch.body("Box", Vec3::Y * 5.0, Shape::cuboid(Vec3::ONE), Dynamics::default());
    sketch.object(id).transform.rotation.z = 45.0;
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Box"]);
    editor.apply(Action::DropToFloor);
    assert_near(place_of(&editor, id).y, 0.5_f32.sqrt(), 2e-3);
}

#[test]
fn a_capsule_is_laid_between_two_points_of_a_surface() {
    let mut editor = editor_of(&Project::default());
    let spot = |x| SurfacePoint { point: vec3(x, 0.0, 0.0), normal: Vec3::Y, on: None };
    editor.apply(Intent::Place {
        item: AddItem::Collider(Form::Capsule),
        at: spot(1.0),
        to: Some(spot(4.0)),
    });
    let bounds = editor.level_bounds();
    assert!(
        bounds.min.abs_diff_eq(vec3(0.8, 0.0, -0.2), 1e-3)
            && bounds.max.abs_diff_eq(vec3(4.2, 0.4, 0.2), 1e-3)
    );
}

#[test]
fn a_collider_put_on_a_body_joins_it() {
    let mut editor = playground();
    let boulder = named(&editor, "Boulder");
    let at = editor.spot(Ray { origin: place_of(&editor, boulder) + Vec3::Y * 5.0, direction: Vec3::NEG_Y });
    editor.apply(Intent::Place { item: AddItem::Collider(Form::Cone), at, to: None });
    assert_eq!(editor.sole_selection().unwrap().body, editor.scene().node(boulder).unwrap().body);
}

#[test]
fn everything_in_the_add_menu_starts_without_a_problem() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let mut editor = editor_of(&sketch.project);
    for (place, item) in AddItem::groups().into_iter().flat_map(|(_, items)| items).enumerate() {
        let at = SurfacePoint {
            point: vec3((place % 6) as f32, 0.0, (place / 6) as f32) * 10.0,
            normal: Vec3::Y,
            on: None,
        };
        editor.apply(Intent::Place { item, at, to: None });
        assert_eq!(editor.sole_selection().unwrap().object.name, item.text().0);
    }
    // A sliding door is a problem until a wire leads to it.
    let [plate, door] = ["Pressure plate", "Sliding door"].map(|name| named(&editor, name));
    editor.apply(rigyard::editor::wiring::connect(editor.scene(), plate, door).unwrap().edit);
    settle(&mut editor);
    assert_eq!(*editor.run().unwrap().problems, []);
}

#[test]
fn each_offered_fix_removes_its_problem() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body("Sunk", Vec3::Y * 0.2, Shape::sphere(0.5), Dynamics::default());
    let stairs = sketch.blockout("Loose stairs", vec3(9.0, 1.0, 0.0), Piece::Stairs(Stairs::default()));
    sketch.object(stairs).parts.push(dynamic(Dynamics::default()));
    sketch.add("Fan", vec3(-9.0, 3.0, 0.0), [Part::Zone(Zone::default()), collider(Shape::sphere(1.0))]);
    let weighing = |mass| Dynamics { mass: Some(mass), ..Dynamics::default() };
    sketch.body("Feather", vec3(0.0, 0.5, 9.0), Shape::cuboid(Vec3::ONE), weighing(0.1));
    sketch.body("Anvil", vec3(0.0, 1.5, 9.0), Shape::cuboid(Vec3::ONE), weighing(500.0));
    let mut editor = editor_of(&sketch.project);
    let fixes: Vec<Fix> =
        editor.run().unwrap().problems.iter().filter_map(|problem| problem.fix.clone()).collect();
    assert_eq!(fixes.len(), 4);
    for fix in fixes {
        editor.apply(Intent::Mend(fix));
        settle(&mut editor);
    }
    assert_eq!(*editor.run().unwrap().problems, []);
    assert_eq!(undo_all(&mut editor), 4);
}

#[test]
fn picking_follows_the_run_and_passes_through_what_is_cut_away() {
    let mut editor = playground();
    let ball = named(&editor, "Rubber ball");
    hash_at(&mut editor, 20);
    let down = Ray { origin: place_of(&editor, ball).with_y(30.0), direction: Vec3::NEG_Y };
    let hit = editor.pick(down).unwrap();
    assert_eq!(hit.object, ball);
    assert_near(hit.point.y, place_of(&editor, ball).y + 0.35, 1e-3);
    let section = Some(rigyard::editor::SectionPlane { axis: 1, at: 1.0 });
    editor.apply(Intent::SetView(rigyard::editor::ViewOptions { section, ..editor.view().clone() }));
    assert_near(editor.pick(down).unwrap().point.y, 0.0, 1e-3);
}
