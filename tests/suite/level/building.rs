//! Drawing, cutting, snapping, arranging and selecting.

use glam::{UVec3, Vec3, vec3};
use proptest::prelude::*;
use rigyard::editor::level::arranging::{Array, Edge};
use rigyard::editor::level::drawing::{Drawn, Footprint};
use rigyard::editor::level::openings::{OpeningKind, cut};
use rigyard::editor::level::selecting::renamed;
use rigyard::editor::level::snapping::SnapTarget;
use rigyard::editor::level::{LevelAction, LevelTool};
use rigyard::editor::{Action, Edit, Editor, Intent, SurfacePoint, Tool, poses};
use rigyard::geometry::{Bounds, Ray, primitives};
use rigyard::parts::*;
use rigyard::physics::Filter;
use rigyard::physics::collision::Placed;

use super::fixtures::*;
use crate::editor::{editor_of, named, select, undo_all};
use crate::gltf_files::grid;
use crate::support::*;

fn down(x: f32, z: f32) -> Ray {
    Ray { origin: vec3(x, 50.0, z), direction: Vec3::NEG_Y }
}

fn draw(editor: &mut Editor, drawn: Drawn, from: [f32; 2], to: [f32; 2]) {
    let mut base = Footprint::begin(editor, drawn, down(from[0], from[1]), true);
    base.reach(down(to[0], to[1]));
    let edit = base.edit(editor.scene(), &editor.view().building).unwrap();
    act(editor, edit);
}

fn bounds(editor: &Editor, name: &str) -> Bounds {
    editor.scene().subtree_bounds(named(editor, name))
}

fn is_free(editor: &Editor, point: Vec3, radius: f32) -> bool {
    editor.run().unwrap().moment.world.closest(&Placed::point(point), radius, &Filter::SOLID).is_none()
}

/// Boxes of 1 m at these places, called A, B and so on, all selected.
fn cubes(places: &[Vec3]) -> Editor {
    let mut sketch = Sketch::default();
    let piece = Piece::Box(Block { size: Vec3::ONE });
    let ids = places
        .iter()
        .zip('A'..)
        .map(|(&at, name)| sketch.blockout(&name.to_string(), at, piece.clone()))
        .collect();
    let mut editor = editor_of(&sketch.project);
    editor.apply(Intent::Select(ids));
    editor
}

#[test]
fn two_rooms_share_a_wall_and_a_doorway_goes_through_it() {
    // From the first room's outer face, and from within its wall.
    for start in [4.04, 3.8] {
        let mut editor = editor_of(&Default::default());
        draw(&mut editor, Drawn::Room, [0.1, -0.1], [3.9, 4.05]);
        draw(&mut editor, Drawn::Room, [start, 0.0], [8.1, 3.9]);
        assert_eq!(bounds(&editor, "Room 2").max, vec3(8.0, 3.0, 4.0));
        assert_eq!(["Room", "Room 2"].map(|name| editor.scene().subtree(named(&editor, name)).len()), [6, 5]);
        assert!(!is_free(&editor, vec3(3.9, 1.0, 2.0), 0.01));
        let at = editor.snapped_spot(Ray { origin: vec3(2.0, 1.0, 2.1), direction: Vec3::X }, true);
        let edit = cut(editor.scene(), OpeningKind::Doorway, at, None).unwrap().edit;
        act(&mut editor, edit);
        assert!(is_free(&editor, vec3(3.9, 1.0, 2.0), 0.49) && !is_free(&editor, vec3(3.9, 1.0, 2.0), 0.51));
        assert!(
            !is_free(&editor, vec3(3.9, 2.3, 2.0), 0.01) && !is_free(&editor, vec3(3.9, -0.1, 2.0), 0.01)
        );
        assert_eq!(undo_all(&mut editor), 3);
    }
}

#[test]
fn a_window_goes_through_boxes_that_stand_back_to_back() {
    let mut sketch = Sketch::default();
    let [near, _] = [0.0, 0.3]
        .map(|x| sketch.blockout("Slab", vec3(x, 1.5, 0.0), Piece::Box(Block { size: vec3(0.3, 3.0, 6.0) })));
    let mut editor = editor_of(&sketch.project);
    let (before, at) = (
        editor.level_bounds(),
        SurfacePoint { point: vec3(-0.15, 1.0, 1.0), normal: Vec3::NEG_X, on: Some(near) },
    );
    let edit = cut(editor.scene(), OpeningKind::Window, at, Some(vec3(-0.15, 2.0, 2.0))).unwrap().edit;
    act(&mut editor, edit);
    assert!(is_free(&editor, vec3(0.15, 1.5, 1.5), 0.49) && !is_free(&editor, vec3(0.15, 1.5, 1.5), 0.51));
    assert_close(editor.level_bounds().size(), before.size(), 1e-4);
}

#[test]
fn stairs_rise_the_way_that_they_are_dragged() {
    for (to, top) in [
        ([3.0, 1.0], [2.9, 0.5]),
        ([-3.0, 1.0], [-2.9, 0.5]),
        ([1.0, 3.0], [0.5, 2.9]),
        ([1.0, -3.0], [0.5, -2.9]),
    ] {
        let mut editor = editor_of(&Default::default());
        draw(&mut editor, Drawn::Stairs, [0.0, 0.0], to);
        assert_near(editor.spot(down(top[0], top[1])).point.y, 2.0, 1e-4);
    }
}

#[test]
fn a_box_is_drawn_on_a_wall_and_out_from_it() {
    let mut editor = cubes(&[Vec3::Y * 0.5]);
    let west = |y, z| Ray { origin: vec3(9.0, y, z), direction: Vec3::NEG_X };
    let mut base = Footprint::begin(&editor, Drawn::Box, west(0.27, -0.2), true);
    base.reach(west(0.7, 0.51));
    base.raise(down(2.45, 0.5));
    let edit = base.edit(editor.scene(), &editor.view().building).unwrap();
    act(&mut editor, edit);
    assert_eq!(bounds(&editor, "Block"), Bounds { min: vec3(0.5, 0.25, -0.25), max: vec3(2.5, 0.75, 0.5) });
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_wall_is_closed_and_has_the_volume_of_its_boxes(
        holes in prop::collection::vec((-3.0_f32..3.0, 0.0_f32..3.0, 0.1_f32..2.0, 0.1_f32..2.0), 0..5),
    ) {
        let openings = holes.into_iter().map(|(along, sill, width, height)| Opening { along, sill, width, height }).collect();
        let wall = Wall { openings, ..Wall::default() };
        let mesh = wall.mesh();
        // Off the origin, so that a missing face would show.
        let enclosed = (0..mesh.triangles.len()).map(|at| mesh.corners(at).map(|it| it + 1.0)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0);
        assert_near(enclosed.sum(), wall.boxes().iter().map(|it| it.size().element_product()).sum(), 1e-3);
    }

    #[test]
    fn a_snapped_move_lands_on_the_grid_and_keeps_to_its_axis(start in -5.0_f32..5.0, drag in 0.01_f32..5.0) {
        let editor = cubes(&[vec3(start, 0.61, 0.13)]);
        let step = editor.snapped_step(editor.scene(), vec3(start, 0.61, 0.13), Vec3::X * drag, down(0.0, 0.0));
        let side = (start - 0.5 + step.x) * 4.0;
        prop_assert!((side - side.round()).abs() < 1e-3 && (step.x - drag).abs() <= 0.126 && step.with_x(0.0) == Vec3::ZERO);
    }
}

#[test]
fn a_move_snaps_to_a_vertex_or_onto_a_face() {
    let mut editor = cubes(&[Vec3::ZERO, vec3(3.13, 2.07, 0.11)]);
    select(&mut editor, &["A"]);
    let mut step = |target, by| {
        editor.apply(Action::Level(LevelAction::SnapTo(target)));
        editor.snapped_step(editor.scene(), Vec3::ZERO, by, down(2.7, -0.3))
    };
    assert_close(step(SnapTarget::Vertices, vec3(2.0, 3.0, -1.0)), vec3(2.13, 3.07, -0.89), 1e-4);
    assert_close(step(SnapTarget::Faces, Vec3::Y), Vec3::Y * 3.07, 1e-4);
}

#[test]
fn objects_are_aligned_distributed_mirrored_and_repeated() {
    let mut editor = cubes(&[Vec3::ZERO, vec3(1.5, 1.0, 0.0), vec3(8.0, 3.0, 0.0)]);
    act(&mut editor, Action::Level(LevelAction::Align(1, Edge::Greatest)));
    act(&mut editor, Action::Level(LevelAction::Distribute(0)));
    assert_eq!(
        ["A", "B", "C"].map(|name| bounds(&editor, name).centre()),
        [0.0, 4.0, 8.0].map(|x| vec3(x, 3.0, 0.0))
    );
    act(&mut editor, Action::Level(LevelAction::Mirror(0)));
    assert_eq!(bounds(&editor, "A 2").centre(), vec3(17.0, 3.0, 0.0));

    select(&mut editor, &["B"]);
    editor.apply(Action::Use(Tool::Level(LevelTool::Array)));
    let mut view = editor.view().clone();
    view.building.array = Array { counts: UVec3::new(5, 1, 4), ..view.building.array }
        .reaching(vec3(8.1, 0.0, -9.2), Some(0.25));
    editor.apply(Intent::SetView(view));
    act(&mut editor, Action::Level(LevelAction::MakeArray));
    assert_eq!((editor.selection().len(), bounds(&editor, "B 21").centre()), (19, vec3(12.0, 3.0, -9.0)));
    assert_eq!(undo_all(&mut editor), 4);
}

#[test]
fn a_duplicate_repeats_the_last_offset() {
    let mut editor = cubes(&[Vec3::ZERO]);
    act(&mut editor, Action::Duplicate);
    let moved =
        Edit::SetTransforms(vec![poses::shifted(editor.sole_selection().unwrap(), vec3(2.0, 0.5, 0.0))]);
    act(&mut editor, moved);
    [Action::Duplicate; 2].into_iter().for_each(|again| act(&mut editor, again));
    assert_eq!(bounds(&editor, "A 4").centre(), vec3(6.0, 1.5, 0.0));
    select(&mut editor, &["A"]);
    act(&mut editor, Action::Duplicate);
    assert_eq!(bounds(&editor, "A 5").centre(), Vec3::ZERO);
}

#[test]
fn select_all_keeps_to_the_filter_and_to_what_is_isolated() {
    let mut sketch = Sketch::default();
    for name in ["Wall 1", "Wall 2", "Firewall"] {
        sketch.blockout(name, Vec3::ZERO, Piece::Wall(Wall::default()));
    }
    sketch.body("Wall ball", Vec3::Y * 9.0, Shape::sphere(0.5), Dynamics::default());
    let mut editor = editor_of(&sketch.project);
    let after = |editor: &mut Editor, action| {
        editor.apply(action);
        editor.selection().iter().map(|id| id.0).collect::<Vec<_>>()
    };
    for (filter, expected) in [
        ("wall*", &[1, 2, 4][..]),
        ("wall -kind:dyn", &[1, 2, 3]),
        ("kind:sphere", &[4]),
        ("", &[1, 2, 3, 4]),
    ] {
        editor.apply(Intent::SetFilter(filter.to_owned()));
        assert_eq!(after(&mut editor, Action::SelectAll), expected, "{filter}");
    }
    select(&mut editor, &["Wall 2"]);
    assert_eq!(after(&mut editor, Action::Level(LevelAction::SelectSimilar)), [1, 2, 3]);
    assert_eq!(after(&mut editor, Action::Level(LevelAction::Invert)), [4]);
    editor.apply(Action::Level(LevelAction::Isolate));
    assert_eq!(after(&mut editor, Action::SelectAll), [4]);
    assert!(editor.pick(down(1.5, 0.0)).is_none() && editor.document().undo_label().is_none());
    editor.apply(Action::Section);
    assert_eq!(editor.view().section.unwrap().at, 9.0);
}

#[test]
fn a_batch_rename_numbers_and_replaces() {
    assert_eq!(
        [
            renamed("Cube", 6, "", "Pillar_###"),
            renamed("A", 0, "", "* #"),
            renamed("Old wall", 0, "Old", "New")
        ],
        ["Pillar_007", "A 1", "New wall"]
    );
}

#[test]
fn a_level_opens_on_its_detail_and_not_on_its_vast_ground() {
    let art = Art::of(&[
        plain("Plain", Vec3::ZERO, grid(2000.0, 1)),
        plain("Town", Vec3::X * 300.0, primitives::capsule(20.0, 0.0)),
    ]);
    assert!(
        art.editor.camera().distance < 150.0 && art.editor.camera().pivot.distance(Vec3::X * 300.0) < 20.0
    );
}
