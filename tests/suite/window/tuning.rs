//! The tuning loop, by its labels.

use rigyard::editor::tuning::Parted;
use rigyard::parts::*;

use super::*;
use crate::tuning::Fall;

impl Window {
    #[track_caller]
    fn right_click(&mut self, label: &str) {
        self.right_click_at(self.rect(label).center());
    }

    #[track_caller]
    fn place_of_text(&self, text: &str) -> Pos2 {
        self.0
            .query_all_by_label_contains(text)
            .last()
            .unwrap_or_else(|| panic!("no {text:?}"))
            .rect()
            .center()
    }

    #[track_caller]
    fn click_text(&mut self, text: &str) {
        self.click_at(self.place_of_text(text), Modifiers::NONE);
    }

    fn select(&mut self, name: &str) {
        crate::editor::select(self.editor_mut(), &[name]);
        self.settle();
    }

    fn check(&self, index: usize) -> (&Check, bool) {
        let check = &self.editor().scene().project.checks[index];
        (check, self.editor().verdict(check).unwrap().passed)
    }
}

#[test]
fn a_sweep_finds_the_best_look_ahead_which_is_applied_compared_and_kept_as_a_check() {
    let mut project = EXAMPLES.iter().find(|it| it.title == "Limbs").unwrap().project();
    project.checks.clear();
    let mut window = Window::of(&project);
    window.select("Steer limb");
    let field = "Limb avoidance look ahead";
    window.0.get_by_label(field).scroll_to_me();
    window.0.run_steps(20);
    window.set(field, "0.04");
    window.chord(Modifiers::COMMAND, Key::B);
    window.right_click(field);
    window.click("Sweep look ahead…");
    window.right_click_at(window.rect(field).left_center() - egui::vec2(40.0, 0.0));
    window.click("Sweep look ahead…");
    for (field, text) in
        [("Look ahead from", "0.04"), ("Look ahead to", "0.3"), ("Look ahead steps", "3"), ("To", "3.8")]
    {
        window.set(field, text);
    }
    window.click("Run 3 variants");
    let errors: Vec<_> =
        window.editor().sweep_results().unwrap().variants.iter().map(|it| it.measure().unwrap()).collect();
    let least = errors.iter().copied().fold(f32::MAX, f32::min);
    assert!(least < errors[0] * 0.5, "{errors:?}");

    window.click("Apply best");
    assert!(window.shows("Look ahead: 0.04 m to") && window.shows("The runs part at tick"));
    window.click_text("The runs part");
    assert!(
        matches!(window.editor().baseline().unwrap().parted, Parted::At(at) if at.tick == window.editor().transport().playhead)
    );
    window.click("Keep as check");
    let (check, passed) = window.check(0);
    assert!(passed && (least..least * 1.2).contains(&check.must_be.value()), "{check:?}");
    window.click("Restore");
    assert!(!window.check(0).1 && window.shows("1 check fails"));
}

#[test]
fn two_values_give_a_heat_map_whose_cells_apply() {
    let mut window = Window::of(&Fall::new().sketch.project);
    window.select("Ball");
    window.right_click("Transform position Y");
    window.click("Sweep position y…");
    window.right_click("Collider shape radius");
    window.click_text("Sweep it against position y");
    for (field, text) in [("Position y steps", "3"), ("Radius steps", "2"), ("Radius to", "0.8"), ("To", "2")]
    {
        window.set(field, text);
    }
    window.click("Run 6 variants");
    window.click_at(window.rect("Heat map").right_top() + egui::vec2(-5.0, 5.0), Modifiers::NONE);
    let ball = window.object("Ball");
    assert_eq!(
        (ball.transform.position.y, &ball.colliders().next().unwrap().shape),
        (11.0, &Shape::sphere(0.8))
    );
}

#[test]
fn a_plot_goes_to_its_highest() {
    let mut window = Window::of(&Fall::new().sketch.project);
    window.select("Ball");
    window.right_click("Plot of Speed (m/s)");
    window.click("Go to its highest");
    let run = window.editor().run().unwrap();
    let fastest = run.recording.frames(0).map(|frame| frame.bodies[0].velocity.length()).fold(0.0, f32::max);
    assert!(fastest > 5.0 && run.moment.frame.bodies[0].velocity.length() == fastest);
}

#[test]
fn two_clicks_make_a_check_of_a_plot_an_event_or_a_status() {
    let fall = Fall::new();
    let mut window = Window::of(&fall.sketch.project);
    window.select("Ball");
    window.right_click("Plot of Speed (m/s)");
    window.click_text("speed stays below");
    let (check, passed) = window.check(0);
    assert!(!passed && (5.0..9.0).contains(&check.must_be.value()), "{check:?}");

    window.click("Events tab");
    window.right_click_at(window.place_of_text("Trigger enter, Goal"));
    window.click("Check that Ball enters Goal within 1.1 s");
    window.right_click_at(window.rect("Timeline").center_top() + egui::vec2(0.0, 5.0));
    window.click("Check that Ball is never frozen");
    assert!(window.check(1).1 && window.check(2).1);

    window.click("1 check fails");
    let name = window.check(0).0.name.clone();
    window.click(&name);
    let speed = window.editor().run().unwrap().moment.frame.bodies[0].velocity.length();
    assert!((0.0..0.17).contains(&(speed - window.check(0).0.must_be.value())), "{speed}");
    window.set("Bound", "20");
    assert_eq!((&*window.check(0).0.name, window.check(0).1), ("Ball: speed stays below 20 m/s", true));
}
