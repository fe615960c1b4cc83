//! What differs from the baseline, and where the two runs part.

use egui::{Align, Button, Layout, RichText, ScrollArea, Ui};

use crate::analysis::compare::{ADDED, Difference, REMOVED};
use crate::editor::tuning::{Baseline, Parted, TuneAction};
use crate::editor::{Action, Edit, Intent};
use crate::parts::quantity::short;
use crate::ui::{Cx, icons, menus, widgets};

/// Three lines of text: the owner, and two for the change.
const ROW_HEIGHT: f32 = 50.0;

pub(crate) fn baseline(ui: &mut Ui, cx: &mut Cx) {
    let pin = Action::Tune(TuneAction::PinBaseline);
    let Some(baseline) = cx.editor.baseline() else {
        let text = "Pin this run, then change something. It stays as ghosts and dashed lines.";
        widgets::empty(ui, icons::ICON_COMPARE, text);
        ui.vertical_centered(|ui| menus::text_button(ui, cx, pin));
        return;
    };
    ui.horizontal(|ui| {
        menus::add(ui, cx, pin, Button::new("Pin again"));
        menus::add(ui, cx, Action::Tune(TuneAction::RestoreBaseline), Button::new("Restore"));
        menus::add(ui, cx, Action::Tune(TuneAction::ClearBaseline), Button::new("Clear"));
    });
    if baseline.differences.is_empty() {
        return widgets::empty(ui, icons::ICON_COMPARE, "No value differs from the baseline yet");
    }
    parting(ui, cx, baseline);
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ROW_HEIGHT,
        baseline.differences.len(),
        |ui, range| {
            baseline.differences[range].iter().for_each(|difference| row(ui, cx, difference));
        },
    );
}

fn parting(ui: &mut Ui, cx: &mut Cx, baseline: &Baseline) {
    let scene = cx.editor.scene();
    let seconds = |tick| short(scene.def.settings.seconds(tick));
    match baseline.parted {
        Parted::Looking => widgets::note(ui, "Looking for where the runs part…"),
        Parted::NotBy(tick) => {
            widgets::note(ui, format!("The runs are alike for the {} s so far", seconds(tick)))
        }
        Parted::At(at) => {
            let label = format!("The runs part at tick {}", at.tick);
            let button = Button::new((icons::text(icons::ICON_CALL_SPLIT), label.as_str())).truncate();
            menus::add(ui, cx, Action::Tune(TuneAction::GoToParting), button).accessible_name(&label);
            widgets::note(ui, format!("First in the {} of {}", at.signal.name(), scene.name(at.object)));
        }
    }
}

fn row(ui: &mut Ui, cx: &mut Cx, Difference { owner, object, what, old, new, undo }: &Difference) {
    let size = egui::vec2(ui.available_width(), ROW_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        // The scroll bar floats over the edge.
        ui.add_space(ui.spacing().scroll.bar_width);
        if let Some((target, path, value)) = undo.clone()
            && widgets::small_icon(ui, icons::ICON_UNDO, &format!("Restore {what}")).clicked()
        {
            cx.send(Edit::SetField { target, path, value });
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.set_min_height(ROW_HEIGHT);
            ui.spacing_mut().item_spacing.y = 0.0;
            let heading = egui::Label::new(RichText::new(owner).weak().size(12.0)).truncate();
            let change = match [&**old, &**new] {
                ADDED => " added".to_owned(),
                REMOVED => " removed".to_owned(),
                _ => format!(": {old} to {new}"),
            };
            let font = egui::TextStyle::Body.resolve(ui.style());
            let mut text = egui::text::LayoutJob::simple(
                widgets::capitalised(what) + &change,
                font,
                cx.colours.text,
                ui.available_width(),
            );
            text.wrap.max_rows = 2;
            let values = egui::Label::new(ui.painter().layout_job(text));
            let clicked = [heading, values].map(|label| ui.add(label.sense(egui::Sense::click())).clicked());
            if let Some(object) = object.filter(|_| clicked.contains(&true)) {
                cx.send(Intent::Select(vec![object]));
            }
        });
    });
}
