//! Walkers in the window.

use glam::vec3;
use rigyard::editor::Intent;
use rigyard::parts::*;
use rigyard::project::{Look, Source, SourceId, SourcePath};

use super::*;
use crate::editor::undo_all;
use crate::support::*;
use crate::walkers::judge::Walk;

#[test]
fn a_rig_becomes_a_walker_whose_spots_are_dragged_and_whose_footfalls_are_charted() {
    let mut window = Window::of(&crate::walkers::editing::rig("scarab.glb"));
    window.click("scarab");
    window.key(Key::F);
    window.click("Make a walker");
    assert!(window.shows("Found 6 legs"));
    window.key(Key::Enter);
    assert!(
        ["Standing", "Footfalls", "Plot of Foot slip (mm)", "Plot of Body height (m)"]
            .iter()
            .all(|it| window.shows(it))
    );

    let spot = |window: &Window, leg: usize| window.editor().scene().def.walkers[0].legs[leg].spot;
    let to = spot(&window, 1) + vec3(-0.1, 0.0, 0.1);
    window.drag(window.pixel_of(spot(&window, 1)), window.pixel_of(to));
    assert_close(spot(&window, 4), to.with_x(-to.x), 0.03);

    window.click("Select Right rear leg");
    window.click("Footholds");
    assert!(window.shows("Chosen 1") && window.shows("Farther 24"));
    window.click("Footfalls");
    assert_eq!(window.editor().transport().playhead, 150);
    assert_eq!(undo_all(window.editor_mut()), 2);
}

#[test]
fn a_template_is_added_and_driven_where_the_camera_looks() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let mut window = Window::of(&sketch.project);
    window.command("add hexapod");
    let start = window.object("Hexapod").transform.position;
    let ahead = window.editor().camera().forward().with_y(0.0).normalize();
    window.key(Key::Enter);
    window.0.key_down(Key::D);
    window.wait(|editor| editor.transport().playhead > 150);
    window.0.key_up(Key::D);
    window.key(Key::Escape);
    let moved = crate::editor::place_of(window.editor(), window.object("Hexapod").id) - start;
    assert!(moved.dot(ahead.cross(Vec3::Y)) > 0.2 && moved.dot(ahead).abs() < 1e-3, "{moved}");
}

/// A rig of the corpus, where it starts on the test level, and where it is sent.
pub struct Outing {
    pub rig: &'static str,
    pub start: Vec3,
    pub goal: Vec3,
    /// What is clicked between opening the project and drawing the waypoint.
    pub clicks: &'static [&'static str],
}

/// Up the eight steps, each as high as the beetle's hips.
pub const BEETLE: Outing = Outing {
    rig: "gdquest_beetle_bot",
    start: vec3(-3.55, 0.27, 5.3),
    goal: vec3(-4.1, 2.33, 0.85),
    clicks: &["gdquest_beetle_bot", "Make a walker", "Walk on these", "Draw waypoints"],
};

pub const FOX: Outing = Outing {
    rig: "Fox",
    clicks: &["1 problem", "Scale by 0.01", "Fox", "Make a walker", "Walk on these", "Draw waypoints"],
    ..BEETLE
};

impl Outing {
    pub const TICKS: Tick = 720;

    pub fn project(&self) -> Project {
        let file = |name: &str| SourcePath::file(&crate::corpus::corpus().join(name));
        let mut sketch = Sketch { project: Project::of_model(file(&format!("rigs/{}.glb", self.rig))) };
        sketch.object(ObjectId(1)).transform =
            Transform { rotation: Vec3::Y * 180.0, ..Transform::at(self.start) };
        let (level, source) = (sketch.add("Level", Vec3::ZERO, []), SourceId(2));
        sketch.object(level).look = Some(Look::Model { source });
        let first = sketch.project.sources[0].clone();
        sketch.project.sources.push(Source { id: source, path: file("levels/recast_nav_test.glb"), ..first });
        sketch.project
    }

    pub fn judge(&self, scene: rigyard::sim::Scene) {
        // With the click on the goal, and Space.
        assert!(self.clicks.len() + 2 < 10);
        let walk = Walk::of(scene, Self::TICKS);
        assert_close(walk.end(), self.goal, 0.2);
        walk.assert_sound_but_for(0.004, 1);
        walk.assert_still(walk.last() - 30..walk.last());
    }

    /// The first button of that name, as the inspector repeats some.
    pub(super) fn button(window: &Window, label: &str) -> Pos2 {
        let all = window.0.query_all_by_label(label).map(|node| node.rect().center().round());
        all.filter(|at| at.y < SIZE[1])
            .min_by(|a, b| a.y.total_cmp(&b.y))
            .unwrap_or_else(|| panic!("no {label:?}"))
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_beetle_and_fox_become_walkers_in_under_ten_actions_and_climb_the_stairs() {
    for outing in [BEETLE, FOX] {
        let mut window = Window::of(&outing.project());
        outing
            .clicks
            .iter()
            .for_each(|label| window.click_at(Outing::button(&window, label), Modifiers::NONE));
        let camera = rigyard::editor::Camera {
            pivot: outing.goal,
            distance: 8.0,
            pitch: -1.5,
            ..window.editor().camera()
        };
        window.editor_mut().apply(Intent::SetCamera(camera));
        window.click_at(window.pixel_of(outing.goal), Modifiers::NONE);
        let mut sketch = Sketch { project: crate::editor::project_of(window.editor()) };
        stop_there(&mut sketch);
        outing.judge(sketch.scene());
    }
}

/// A drawn route goes back and forth. To be judged at its goal, the walker has to stay there.
pub fn stop_there(sketch: &mut Sketch) {
    for part in &mut sketch.object(ObjectId(1)).parts {
        if let Part::Character(Character { route: Some(route), .. }) = part {
            route.repeat = Repeat::Once;
        }
    }
}
