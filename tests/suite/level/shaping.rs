//! Colliders edited by hand, and those that follow a blockout.

use glam::{Affine3A, Vec3, vec3};
use rigyard::analysis::fit::pieces;
use rigyard::editor::collision::{CollisionAction, Shaping, ShapingTool, surface_around};
use rigyard::editor::{Action, AddItem, Edit, Editor, Intent, SurfacePoint, Target};
use rigyard::geometry::{Bounds, Ray};
use rigyard::parts::field::Value;
use rigyard::parts::*;

use super::fixtures::*;
use crate::editor::{editor_of, named, select, undo_all};
use crate::support::*;

fn shaped_table() -> Art {
    let mut art = Art::of(&[plain("Table", Vec3::X * 5.0, table())]);
    select(&mut art.editor, &["Table"]);
    act(&mut art.editor, Action::Fit(FitKind::Compound));
    act(&mut art.editor, Action::Collision(CollisionAction::Edit));
    art
}

fn pick(editor: &mut Editor, change: impl FnOnce(&mut Shaping)) {
    let mut shaping = editor.shaping().unwrap().clone();
    change(&mut shaping);
    act(editor, Intent::Shape(shaping));
}

fn bounds(piece: &Collider) -> Bounds {
    Bounds::of(pieces::surface(piece).positions)
}

fn last(editor: &Editor) -> Collider {
    colliders(editor, "Table").pop().unwrap()
}

#[test]
fn one_piece_of_a_compound_is_picked_moved_split_merged_and_deleted() {
    let Art { mut editor, folder: _folder, .. } = shaped_table();
    let before = colliders(&editor, "Table");
    let along = editor
        .shaping()
        .unwrap()
        .pieces_along(editor.scene(), Ray { origin: vec3(5.7, 9.0, 0.4), direction: Vec3::NEG_Y });
    assert_eq!((along.len(), along[0]), (2, 0), "the top, and then a leg");
    pick(&mut editor, |it| it.pieces = [0].into());
    assert_close(
        editor.shaping().unwrap().pivot(editor.scene()).unwrap().translation,
        vec3(5.0, 0.75, 0.0),
        1e-4,
    );
    let raise = editor
        .shaping()
        .unwrap()
        .transformed(editor.scene(), &Affine3A::from_translation(Vec3::Y * 0.5))
        .unwrap();
    act(&mut editor, raise);
    assert_close(colliders(&editor, "Table")[0].offset, Vec3::Y * 1.25, 1e-4);
    assert_eq!(colliders(&editor, "Table")[1..], before[1..]);

    act(&mut editor, Action::Collision(CollisionAction::Split));
    assert_eq!(
        (colliders(&editor, "Table").len(), last(&editor).shape),
        (6, Shape::cuboid(vec3(0.8, 0.1, 1.0)))
    );
    act(&mut editor, Action::Collision(CollisionAction::Merge));
    assert_eq!((colliders(&editor, "Table").len(), last(&editor).shape), (5, before[0].shape.clone()));
    act(&mut editor, Action::Delete);
    assert_eq!(colliders(&editor, "Table").len(), 4);
    assert!(colliders(&editor, "Table")[0].fit.is_some());
    assert_eq!(undo_all(&mut editor), 5);
}

#[test]
fn the_points_of_a_hull_are_moved_added_and_deleted() {
    let Art { mut editor, folder: _folder, .. } = shaped_table();
    pick(&mut editor, |it| (it.tool, it.pieces) = (ShapingTool::Points, [0].into()));
    let points = editor.shaping().unwrap().all_points(editor.scene());
    pick(&mut editor, |it| it.points = (0..8).filter(|&at| points[at].y > 0.75).collect());
    let raise = editor
        .shaping()
        .unwrap()
        .transformed(editor.scene(), &Affine3A::from_translation(Vec3::Y * 0.2))
        .unwrap();
    act(&mut editor, raise);
    assert_close(bounds(&colliders(&editor, "Table")[0]).size(), vec3(1.6, 0.3, 1.0), 1e-4);

    editor.apply(Action::Delete);
    assert_mentions(&editor.take_notices()[0].text, &["four points"]);
    let peak = editor.shaping().unwrap().with_point(editor.scene(), vec3(5.0, 2.0, 0.0)).unwrap();
    act(&mut editor, peak);
    act(&mut editor, Action::Delete);
    let pyramid = &colliders(&editor, "Table")[0];
    assert_eq!((pieces::points(pyramid).len(), bounds(pyramid).max.y), (5, 2.0));
}

#[test]
fn a_hull_is_drawn_or_fitted_to_picked_faces_and_tightened() {
    let Art { mut editor, folder: _folder, .. } = shaped_table();
    let corners = Bounds { min: vec3(0.5, -1.0, 0.2), max: vec3(2.0, 0.5, 2.0) }.corners();
    pick(&mut editor, |it| (it.tool, it.drawn) = (ShapingTool::DrawHull, corners.into()));
    act(&mut editor, Action::Drive);
    assert_eq!(bounds(&last(&editor)), Bounds::of(corners));
    act(&mut editor, Action::Collision(CollisionAction::Tighten));
    assert_close(bounds(&last(&editor)).size(), vec3(0.1, 0.5, 0.1), 1e-3);

    // The first triangle is on the side of a leg.
    let faces = surface_around(editor.scene().node(named(&editor, "Table")).unwrap().art().unwrap(), 0);
    assert_eq!(faces.len(), 2);
    pick(&mut editor, |it| (it.tool, it.faces) = (ShapingTool::PickFaces, faces));
    act(&mut editor, Action::Fit(FitKind::Box));
    assert_eq!(
        (colliders(&editor, "Table").len(), last(&editor).shape),
        (7, Shape::cuboid(vec3(0.01, 0.7, 0.1)))
    );
}

#[test]
fn a_resized_door_keeps_its_hinge_on_its_edge_and_its_fit_follows() {
    let mut editor = editor_of(&Default::default());
    let at = SurfacePoint { point: Vec3::ZERO, normal: Vec3::Y, on: None };
    act(&mut editor, Intent::Place { item: AddItem::Door, at, to: None });
    act(&mut editor, Action::Fit(FitKind::Box));
    let door = named(&editor, "Door");
    let size = vec3(1.6, 2.4, 0.1);
    act(
        &mut editor,
        Edit::SetField {
            target: Target::Look(vec![door]),
            path: "blockout.piece.size".into(),
            value: Value::Vector(size),
        },
    );
    let object = &editor.scene().node(door).unwrap().object;
    assert_eq!(object.parts.iter().find_map(Part::joint).unwrap().anchor, Vec3::X * -0.8);
    assert_eq!((&colliders(&editor, "Door")[0].shape, problems(&editor)), (&Shape::cuboid(size), vec![]));
}
