//! Building a level and tuning its collision with the pointer.

use egui::{Key, Modifiers};
use glam::{Vec3, vec3};
use rigyard::editor::level::snapping::on_grid;
use rigyard::editor::{Camera, Intent};
use rigyard::parts::{Block, Piece};
use rigyard::project::Look;

use super::Window;
use crate::level::fixtures::{Art, colliders, plain, table};

impl Window {
    fn look_at(&mut self, pivot: Vec3, distance: f32, pitch: f32) {
        self.editor_mut().apply(Intent::SetCamera(Camera {
            pivot,
            distance,
            yaw: 0.3,
            pitch,
            ..Camera::default()
        }));
        self.settle();
    }

    fn click_in_world(&mut self, point: Vec3) {
        self.click_at(self.pixel_of(point), Modifiers::NONE);
    }

    fn drag_in_world(&mut self, from: Vec3, to: Vec3) {
        self.drag(self.pixel_of(from), self.pixel_of(to));
    }
}

#[test]
fn two_rooms_a_doorway_stairs_twenty_pillars_and_ten_doors_take_under_forty_actions() {
    let (window, folder) = (&mut Window::empty(), tempfile::tempdir().unwrap());
    window.look_at(vec3(2.0, 0.0, 0.0), 34.0, -1.1);
    let steps: &[&dyn Fn(&mut Window)] = &[
        &|it| it.chord(Modifiers::SHIFT, Key::D),
        &|it| it.drag_in_world(vec3(-12.0, 0.0, -8.0), vec3(2.0, 0.0, 8.0)),
        &|it| it.drag_in_world(vec3(2.05, 0.0, -8.0), vec3(16.0, 0.0, 8.0)),
        &|it| it.command("Cut a doorway"),
        &|it| it.click_in_world(vec3(1.9, 3.0, 0.0)),
        &|it| it.command("Draw stairs"),
        &|it| it.drag_in_world(vec3(12.0, 0.0, 0.0), vec3(14.0, 0.0, -4.0)),
        &|it| it.click_in_world(vec3(14.0, 2.5, -4.0)),
        &|it| it.command("Draw a pillar"),
        &|it| it.drag_in_world(vec3(-10.0, 0.0, -6.0), vec3(-9.5, 0.0, -5.5)),
        &|it| it.click_in_world(vec3(-9.5, 3.0, -5.5)),
        &|it| it.chord(Modifiers::SHIFT, Key::A),
        &|it| it.set("Count Z", "4"),
        &|it| it.click_in_world(vec3(-1.75, 0.0, 3.25)),
        &|it| it.click("Add 19 copies"),
        &|it| it.chord(Modifiers::SHIFT, Key::S),
        &|it| it.command("Place door"),
        &|it| it.click_in_world(vec3(5.0, 0.0, -5.0)),
        &|it| it.chord(Modifiers::COMMAND, Key::P),
        &|it| it.enter(&folder.path().join("door").display().to_string()),
    ];
    steps.iter().for_each(|step| step(window));
    let doors = (1..10).map(|nth| vec3(5.0 + (nth % 3) as f32 * 2.0, 0.0, -5.0 + (nth / 3) as f32 * 2.5));
    assert!(steps.len() + doors.len() < 40);
    doors.for_each(|at| window.click_in_world(at));

    let scene = window.editor().scene().clone();
    let count = |name: &str| scene.nodes.iter().filter(|it| it.object.name.starts_with(name)).count();
    assert_eq!(["Room", "Stairs", "Pillar", "door"].map(count), [2, 1, 20, 10]);
    let has_doorway = |look: &Option<Look>| matches!(look, Some(Look::Blockout(it)) if matches!(&it.piece, Piece::Wall(it) if it.openings.len() == 1));
    assert_eq!(scene.nodes.iter().filter(|it| has_doorway(&it.object.look)).count(), 1);
    for node in scene.nodes.iter().filter(|it| it.body.is_none()) {
        let origin = Vec3::from(node.world_from_object.translation);
        let marks = node.bounds.non_empty().map_or([origin; 2], |it| [it.min, it.max]);
        assert!(
            marks.iter().all(|&at| on_grid(at, 0.25).distance(at) < 1e-3),
            "{} is at {marks:?}",
            node.object.name
        );
    }

    window.key(Key::Escape);
    let leaf = scene.nodes.iter().find(|it| it.object.name == "Door").unwrap().object.id;
    window.editor_mut().apply(Intent::Select(vec![leaf]));
    window.settle();
    ["Body section", "Joint section", "Collider section"].into_iter().for_each(|fold| window.click(fold));
    window.set("Blockout piece size X", "2*0.5+0.25");
    window.click("Apply to prefab");
    let is_wider = |look: &Option<Look>| matches!(look, Some(Look::Blockout(it)) if matches!(it.piece, Piece::Box(Block { size }) if size.x == 1.25));
    assert_eq!(window.editor().scene().nodes.iter().filter(|it| is_wider(&it.object.look)).count(), 10);
}

#[test]
fn a_level_is_fitted_listed_ruled_and_edited_by_hand() {
    let art = Art::of(&[plain("Table", Vec3::ZERO, table()), plain("Fern.001", Vec3::X * 4.0, table())]);
    let mut window = Window::of(&art.editor.scene().project);
    window.chord(Modifiers::COMMAND, Key::F);
    window.settle();
    assert!(window.shows("Table · 5, Box, Level fit, 0, 0.0 cm, 0.0 cm"));
    window.click("Fern.001");
    window.command("Add a collision rule");
    assert!(colliders(window.editor(), "Fern.001").is_empty() && window.shows("Name of rule 1"));

    window.look_at(Vec3::Y * 0.4, 4.0, -0.4);
    window.click("Table");
    window.chord(Modifiers::SHIFT, Key::C);
    window.click_in_world(vec3(0.7, 0.2, 0.45));
    window.key(Key::Delete);
    let left = colliders(window.editor(), "Table");
    assert!(left.len() == 4 && left.iter().all(|it| it.offset.distance(vec3(0.7, 0.35, 0.4)) > 0.5));
    assert!(window.shows("Overhang 70.0 cm"));
    window.key(Key::Escape);
    assert!(window.editor().shaping().is_none());
}
