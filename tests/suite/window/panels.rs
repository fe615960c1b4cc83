//! Each panel, driven by its labels.

use rigyard::editor::{Action, Intent};
use rigyard::parts::*;

use super::*;
use crate::editor::{hash, undo_all};
use crate::support::assert_close;
use rigyard::editor::Overlay;

fn radius(window: &Window, name: &str) -> f32 {
    let Shape::Sphere(sphere) = &window.object(name).colliders().next().unwrap().shape else {
        panic!("not a sphere")
    };
    sphere.radius
}

#[test]
fn a_field_takes_a_comma_and_refuses_a_negative_size_by_name() {
    let mut window = Window::playground();
    window.click("Rubber ball");
    window.set("Collider shape radius", "0.123456");
    window.set("Collider shape radius", "0,5");
    assert_eq!(radius(&window, "Rubber ball"), 0.5);
    window.set("Collider shape radius", "-2");
    assert_eq!(radius(&window, "Rubber ball"), 0.5);
    assert!(window.shows("\"Rubber ball\": collider.shape.radius is -2"));
    assert_eq!(undo_all(window.editor_mut()), 2);
}

#[test]
fn dragging_a_field_is_one_step_and_escape_cancels_it() {
    let mut window = Window::playground();
    window.click("Rubber ball");
    let (field, before) = (window.rect("Collider shape radius").center(), radius(&window, "Rubber ball"));
    window.pull(field, field + egui::vec2(40.0, 0.0));
    assert!(radius(&window, "Rubber ball") > before);
    window.key(Key::Escape);
    window.button(field, false, Modifiers::NONE);
    assert_eq!((radius(&window, "Rubber ball"), window.editor().selection().len()), (before, 1));
    window.drag(field, field + egui::vec2(40.0, 0.0));
    assert_eq!(undo_all(window.editor_mut()), 1);
}

#[test]
fn one_field_edits_all_the_selected_objects_and_keeps_their_other_axes() {
    let mut window = Window::playground();
    window.click("Crate 1");
    window.click_at(window.rect("Crate 3").center(), Modifiers::SHIFT);
    window.set("Transform position Y", "4");
    let places =
        ["Crate 1", "Crate 2", "Crate 3", "Crate 4"].map(|name| window.object(name).transform.position);
    assert_eq!(places.map(|place| place.y == 4.0), [true, true, true, false]);
    assert!(places[0].x < places[1].x);
}

#[test]
fn the_outliner_renames_hides_and_reparents_and_a_text_field_keeps_its_keys() {
    let mut window = Window::playground();
    window.click("Boulder");
    window.key(Key::F2);
    window.key(Key::Space);
    window.enter("Big rock");
    assert!(!window.editor().transport().playing);
    window.click("Hide Big rock");
    assert!(window.object("Big rock").hidden);
    window.drag(window.rect("Big rock").center(), window.rect("Crates").center());
    assert_eq!(window.object("Big rock").parent, Some(window.object("Crates").id));
    window.click("Search objects");
    window.enter("ice");
    assert!(window.shows("Ice block") && !window.shows("Crate 1"));
}

#[test]
fn renaming_many_takes_what_is_typed_at_once() {
    let mut window = Window::playground();
    window.click("Boulder");
    window.chord(Modifiers::COMMAND, Key::A);
    window.key(Key::F2);
    window.enter("Thing #");
    let names: Vec<_> = window.editor().scene().nodes.iter().map(|it| it.object.name.clone()).collect();
    assert!(names.contains(&"Thing 2".to_owned()), "{names:?}");
}

#[test]
fn the_transport_and_its_keys_step_both_ways() {
    let mut window = Window::playground();
    window.chord(Modifiers::SHIFT, Key::ArrowRight);
    let tenth = hash(window.editor());
    window.click("Step forward");
    assert!(window.shows("tick 11 ") && hash(window.editor()) != tenth);
    window.key(Key::ArrowLeft);
    assert_eq!(hash(window.editor()), tenth);
    window.click("Play");
    window.wait(|editor| editor.transport().playhead > 12);
    window.key(Key::Space);
    window.key(Key::Home);
    assert!(window.shows("tick 0 ") && !window.editor().transport().playing);
}

#[test]
fn a_click_on_a_plot_the_timeline_or_an_event_seeks() {
    let mut window = Window::playground();
    window.click("Capsule");
    window.click("Plot of Speed (m/s)");
    assert!(window.editor().transport().playhead.abs_diff(150) < 8);
    let ruler = window.rect("Timeline").shrink2(egui::vec2(12.0, 0.0));
    window.click_at(ruler.lerp_inside(egui::vec2(0.2, 0.1)), Modifiers::NONE);
    assert_eq!(window.editor().transport().playhead, 60);

    // The list scrolls with the playhead.
    window.key(Key::Home);
    window.click("Events tab");
    window.click("Filter by name");
    window.enter("rubber");
    let ball = window.object("Rubber ball").id;
    let event = *window.editor().run().unwrap().recording.events().find(|event| event.a == ball).unwrap();
    let row = window.0.query_all_by_label_contains("Collision enter, Rubber ball").next().unwrap().rect();
    window.click_at(row.center(), Modifiers::NONE);
    assert_eq!(
        (window.editor().transport().playhead, window.editor().selection()),
        (event.tick, &[ball, event.b][..])
    );
    assert_close(window.editor().camera().pivot, crate::editor::place_of(window.editor(), ball), 0.5);
    window.panel("Contacts");
    assert!(window.shows(&format!("Rubber ball, {}, ", window.editor().scene().name(event.b))));
}

#[test]
fn a_pinned_object_stays_in_the_plots() {
    let mut window = Window::playground();
    window.click("Capsule");
    window.key(Key::P);
    window.click("Boulder");
    assert!(window.shows("Curves of Capsule") && window.shows("Curves of Boulder"));
    window.click("Unpin Capsule");
    assert!(!window.shows("Curves of Capsule"));
}

#[test]
fn a_preset_material_is_dragged_onto_an_object() {
    let mut window = Window::playground();
    window.click("New material");
    window.click("Stone");
    window.click("Stone material");
    window.drag(window.rect("Stone material").center(), window.rect("Boulder").center());
    let ball = window.pixel_of(window.object("Rubber ball").transform.position);
    window.drag(window.rect("Stone material").center(), ball);
    for name in ["Boulder", "Rubber ball"] {
        assert_eq!(window.object(name).colliders().next().unwrap().material, "Stone".into());
    }
    // Ice takes the lower friction of a pair, and Rubber the higher bounce.
    window.panel("Pairs");
    assert!(window.shows("0.08 / 0.03 · 0.8"));
}

#[test]
fn the_layer_matrix_parts_two_objects_and_the_inspector_says_so() {
    let mut window = Window::playground();
    window.click("Crate 5");
    window.click("Layers tab");
    window.click("New layer");
    window.click("Put selection on it");
    window.click("Layer with Default");
    window.click_at(window.rect("Crate 1").center(), Modifiers::COMMAND);
    let explanation = window.editor().explanation().unwrap();
    assert!(
        explanation.verdict.contains("layer") && window.shows(&explanation.verdict),
        "{}",
        explanation.verdict
    );
}

#[test]
fn a_problem_selects_its_cause_and_its_button_mends_it() {
    let mut window = Window::playground();
    window.click("Rubber ball");
    window.set("Transform position Y", "0.2");
    window.key(Key::Escape);
    window.click("1 problem");
    let text = window.editor().run().unwrap().problems[0].text.clone();
    window.click(&text);
    assert_eq!(window.editor().selection(), [window.object("Rubber ball").id]);
    window.click("Move it clear");
    assert!(window.shows("No problems"));
}

#[test]
fn unsaved_work_is_offered_for_saving_under_a_typed_path() {
    let (mut window, folder) = (Window::playground(), tempfile::tempdir().unwrap());
    window.command("add ramp");
    window.chord(Modifiers::COMMAND, Key::N);
    window.click("Save");

    window.enter(&folder.path().join("ramp").to_string_lossy());
    assert!(std::fs::read_to_string(folder.path().join("ramp.ron")).unwrap().contains("Ramp("));
    assert!(window.editor().scene().nodes.is_empty());
}

#[test]
fn every_panel_and_overlay_draws_each_kind_of_object_of_every_example() {
    for example in EXAMPLES {
        // Checks and reach maps take long to work out, and have tests of their own.
        let mut window = Window::of(&Project { checks: Vec::new(), ..example.project() });
        let hidden =
            Overlay::ALL.into_iter().filter(|&it| !window.editor().view().shows(it) && it != Overlay::Reach);
        hidden.collect::<Vec<_>>().into_iter().for_each(|it| window.editor_mut().apply(Action::Show(it)));
        window.editor_mut().apply(Intent::Seek(90));
        let mut objects = window.editor().scene().project.objects.clone();
        let mut kinds = std::collections::HashSet::new();
        objects.retain(|it| {
            let parts: Vec<_> = it.parts.iter().map(std::mem::discriminant).collect();
            kinds.insert((parts, it.look.as_ref().map(std::mem::discriminant)))
        });
        let tabs = ["Plots", "Contacts", "Events", "Move", "Inputs", "Pairs", "Problems"].into_iter().cycle();
        for (object, tab) in objects.iter().zip(tabs) {
            window.editor_mut().apply(Intent::Select(vec![object.id]));
            window.panel(tab);
            assert_eq!(window.0.get_by_label("Name").value().as_ref(), Some(&object.name));
        }
        assert!(!window.editor().document().is_unsaved(), "looking at {} changed it", example.title);
    }
}

#[test]
fn a_command_that_is_typed_within_one_slow_frame_is_not_taken_for_shortcuts() {
    let mut window = Window::empty();
    let press =
        |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    for count in 1..=2 {
        let typed = "add ramp".chars().flat_map(|letter| {
            let text = letter.to_string();
            [press(Key::from_name(&text).unwrap(), Modifiers::NONE), Event::Text(text)]
        });
        let all = [press(Key::K, Modifiers::COMMAND)]
            .into_iter()
            .chain(typed)
            .chain([press(Key::Enter, Modifiers::NONE)]);
        let release = |event: &Event| match *event {
            Event::Key { key, modifiers, .. } => {
                Some(Event::Key { key, physical_key: None, pressed: false, repeat: false, modifiers })
            }
            _ => None,
        };
        window.0.input_mut().events.extend(all.flat_map(|event| [release(&event), Some(event)]).flatten());
        window.settle();
        assert_eq!(window.editor().scene().project.objects.len(), count);
        assert!(!window.editor().transport().playing);
    }
}

#[test]
fn an_idle_window_does_not_repaint() {
    let mut window = Window::playground();
    window.click("Capsule");
    window.0.remove_cursor();
    window.0.run_steps(8);
    assert!(!window.0.ctx.has_requested_repaint(), "{:?}", window.0.ctx.repaint_causes());
}

#[test]
fn each_layout_has_its_own_panels_and_any_other_joins_when_it_is_needed() {
    let mut window = Window::playground();
    let tabs = |window: &Window| {
        ["Audit", "Materials", "Sweep", "Baseline"].map(|it| window.shows(&format!("{it} tab")))
    };
    assert_eq!(tabs(&window), [true, true, false, false]);
    window.command("Rig layout");
    assert_eq!(tabs(&window), [false, false, true, true]);
    window.command("Level layout");
    window.chord(Modifiers::COMMAND, Key::B);
    assert_eq!(tabs(&window), [true, true, false, true]);
}

#[test]
fn the_timing_panel_lists_the_stages_that_have_work() {
    let mut window = Window::playground();
    window.panel("Timing");
    assert!(window.shows("Rigid bodies") && window.shows("of real time"));
}
