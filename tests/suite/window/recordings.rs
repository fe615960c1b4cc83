//! A game's recording in the window, and clips on the timeline.

use egui::{pos2, vec2};
use rigyard::editor::{Action, Intent, Overlay};
use rigyard::parts::*;

use super::*;
use crate::editor::recordings::{Recorded, fall};
use crate::editor::{place_of, select, undo_all};
use crate::game::clips::bendy_tube;
use crate::rigs::fixtures::INSTANCE;
use crate::support::{Sketch, assert_near, cube, weighing};

impl Window {
    fn pause_at(&mut self, tick: Tick) {
        self.editor_mut().apply(Intent::PauseAt(tick));
        self.settle();
    }

    fn takes(&self) -> &[Take] {
        &self.editor().scene().project.takes
    }

    /// Where a tick is on the clip track, while the timeline shows five seconds.
    fn on_clip_track(&self, tick: Tick) -> Pos2 {
        let track = self.rect("Clip track").shrink2(vec2(12.0, 0.0));
        pos2(track.left() + track.width() * tick as f32 / 300.0, track.center().y)
    }
}

#[test]
fn a_copy_comes_and_goes_in_the_outliner_and_a_typed_value_changes_its_fall() {
    let recorded = Recorded::new();
    let mut window = Window::of(&recorded.scene().project);
    assert!(window.shows("crate #1 is absent") && window.shows("0 of 5 copies"));
    window.click("crate #1");
    window.click("Go to its spawn");
    assert_eq!(window.editor().transport().playhead, 11);
    assert!(!window.shows("crate #1 is absent") && window.shows("crate #2 is absent"));

    window.pause_at(30);
    let first = named(window.editor(), "Box #1");
    window.click_at(window.pixel_of(place_of(window.editor(), first)), Modifiers::NONE);
    assert!(window.editor().selection() == [first] && window.shows("all its 2 copies"));
    window.set("Body velocity Y", "3");
    assert_near(place_of(window.editor(), first).y, 3.0 + 3.0 * 20.0 / 60.0 - fall(20), 0.03);
}

#[test]
fn every_panel_and_overlay_draws_each_kind_of_spawned_object_before_during_and_after_its_life() {
    let recorded = Recorded::new();
    let mut window = Window::of(&recorded.scene().project);
    let hidden: Vec<_> = Overlay::ALL.into_iter().filter(|&it| !window.editor().view().shows(it)).collect();
    hidden.into_iter().for_each(|it| window.editor_mut().apply(Action::Show(it)));
    let names = ["crate #1", "Box #1", "Eye #1", "Tube #3", "Bone 1 #3", "Reach #3", "Soft #4", "Biped #5"];
    for (tick, tabs) in [(0, &["Plots"][..]), (30, &["Inputs"]), (70, &["Plots", "Move"])] {
        window.pause_at(tick);
        for tab in tabs {
            window.panel(tab);
            for name in names {
                select(window.editor_mut(), &[name]);
                window.editor_mut().apply(Action::Follow);
                window.settle();
                assert_eq!(window.0.get_by_label("Name").value().as_deref(), Some(name));
            }
        }
    }
    assert!(!window.editor().document().is_unsaved());
}

#[test]
fn a_long_list_of_clips_is_searched() {
    let mut file = crate::rigs::fixtures::tube();
    for name in ["Idle", "Walk", "Run"]
        .into_iter()
        .flat_map(|it| ["Sword", "Bow", "Axe", "Bare"].map(|with| format!("{it}_{with}")))
    {
        file.clip(&name, (2, "rotation"), "STEP", &[0.0], &[0.0, 0.0, 0.0, 1.0]);
    }
    let (_folder, mut sketch) = file.sketch();
    sketch.object(INSTANCE).name = "Tube".into();
    let mut window = Window::of(&sketch.project);
    let search = |window: &mut Window, text: &str| {
        window.click("Search the list");
        window.0.event(Event::Text(text.to_owned()));
        window.settle();
    };
    let played = |window: &Window| match window.takes() {
        [Take { input: Input::PlayClip(play), .. }] => play.clip.0.to_string(),
        takes => panic!("{takes:?}"),
    };
    window.click("Tube");
    window.right_click_at(window.on_clip_track(60));
    search(&mut window, "axe run");
    assert!(!window.shows("Run_Bow") && !window.shows("Idle_Axe"));
    window.click("Run_Axe (0.00 s)");
    assert_eq!(played(&window), "Run_Axe");
    assert!(!window.shows("Search the list"));

    window.click_at(window.on_clip_track(70), Modifiers::NONE);
    window.click("Take clip");
    assert!(window.shows("Idle_Bow"), "the last search is forgotten");
    search(&mut window, "k_b");
    window.key(Key::Enter);
    assert_eq!(played(&window), "Walk_Bow");
}

#[test]
fn a_clip_is_placed_dragged_changed_and_removed_on_the_clip_track() {
    let (_folder, sketch) = bendy_tube();
    let mut window = Window::of(&sketch.project);
    window.click("Tube");
    window.right_click_at(window.on_clip_track(60));
    window.click("Left (1.00 s)");
    window.drag(window.on_clip_track(100), window.on_clip_track(130));
    window.click("Take clip");
    window.click("Sweep (1.00 s)");
    window.set("Take fade", "0.5");
    let play = PlayClip { clip: "Sweep".into(), fade: 0.5, ..PlayClip::default() };
    assert_eq!(window.takes(), [Take { object: INSTANCE, start: 90, input: Input::PlayClip(play) }]);

    window.pull(window.on_clip_track(100), window.on_clip_track(200));
    window.key(Key::Escape);
    window.button(window.on_clip_track(210), false, Modifiers::NONE);
    window.pause_at(200);
    window.click("Add an input");
    window.click("Stop clip");
    assert_eq!(Vec::from_iter(window.takes().iter().map(|take| take.start)), [90, 200]);
    window.right_click_at(window.on_clip_track(150));
    window.click("Remove this take");
    assert!(matches!(window.takes(), [Take { input: Input::StopClip(_), .. }]));
    assert_eq!(undo_all(window.editor_mut()), 6);
}

#[test]
fn thousands_of_takes_make_only_the_rows_in_view_and_can_be_filtered() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let [ball, other] = [("Ball", 0.0), ("Other", 5.0)]
        .map(|(name, x)| sketch.body(name, Vec3::new(x, 0.5, 0.0), cube(1.0), weighing(1.0)));
    (0..5000).for_each(|nth| sketch.input(nth / 20, ball, Input::Enable));
    sketch.input(280, other, Input::Disable);
    let mut window = Window::of(&sketch.project);
    window.panel("Inputs");
    let rows = |window: &Window| window.0.query_all_by_label_contains(" at tick ").count();
    assert!((3..30).contains(&rows(&window)) && !window.shows("Disable Other at"));

    // Its mark on the timeline brings its row into view.
    let timeline = window.rect("Timeline").shrink2(vec2(12.0, 0.0));
    let mark = pos2(timeline.left() + timeline.width() * 280.0 / 300.0, timeline.top() + 34.0);
    window.click_at(mark, Modifiers::NONE);
    assert_eq!((window.editor().chosen_take(), window.editor().transport().playhead), (Some(5000), 280));
    assert!(window.shows("Disable Other at tick 280"));
    window.click("Selection only");
    assert_eq!(rows(&window), 1);
    select(window.editor_mut(), &["Ball"]);
    window.set("Filter inputs", "disable");
    assert_eq!(rows(&window), 0);
}
