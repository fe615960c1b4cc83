//! What floats over the picture: the welcome, and the controls and keys of the views that are on.

use egui::{Align, Align2, Area, Button, Color32, Id, Layout, Rect, RichText, Slider, Ui, vec2};

use crate::editor::{Action, Colouring, Intent, JobKind, Overlay, SectionPlane};
use crate::examples::EXAMPLES;
use crate::ui::{Cx, icons, menus, widgets};

pub(crate) fn show(ui: &Ui, cx: &mut Cx, picture: Rect, welcome: &mut bool) {
    let float = |name: &str, corner: Align2, cx: &mut Cx, contents: &mut dyn FnMut(&mut Ui, &mut Cx)| {
        let area = Area::new(Id::unique(("card", name)))
            .pivot(corner)
            .fixed_pos(corner.pos_in_rect(&picture.shrink(10.0)));
        area.order(egui::Order::Middle).constrain_to(picture).show(ui.ctx(), |ui| contents(ui, cx));
    };
    if cx.editor.jobs().is_running(JobKind::Open) {
        ui.painter().rect_filled(picture, 0, cx.colours.well.gamma_multiply(0.6));
        let label = cx
            .editor
            .jobs()
            .running()
            .iter()
            .find(|job| job.kind == JobKind::Open)
            .map_or("", |job| &job.label);
        ui.painter().text(
            picture.center(),
            Align2::CENTER_CENTER,
            format!("{label}…"),
            egui::FontId::proportional(16.0),
            cx.colours.text,
        );
    } else if *welcome && cx.editor.stick_mesh().is_none() {
        float("welcome", Align2::LEFT_TOP, cx, &mut |ui, cx| {
            *welcome = cx.colours.card().inner_margin(12).show(ui, |ui| welcome_card(ui, cx)).inner
        });
    } else {
        float("views", Align2::LEFT_TOP, cx, &mut |ui, cx| views(ui, cx));
    }
}

/// Says whether it stays.
fn welcome_card(ui: &mut Ui, cx: &mut Cx) -> bool {
    ui.set_width(214.0);
    let closed = ui.horizontal(|ui| {
        ui.label(RichText::new("Rigyard").size(18.0).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            widgets::small_icon(ui, icons::ICON_CLOSE, "Close the welcome card").clicked()
        })
        .inner
    });
    widgets::note(ui, "Press Space to play, and drag a body to throw it.");
    ui.add_space(4.0);
    menus::add(ui, cx, Action::Open, Button::new("Open a level…").selected(true).min_size(vec2(214.0, 26.0)));
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
        widgets::note(ui, "Examples");
        for example in EXAMPLES {
            menus::add(
                ui,
                cx,
                Action::OpenExample(example),
                Button::new(example.title).frame_when_inactive(false),
            );
        }
        if !cx.editor.recent().is_empty() {
            ui.add_space(4.0);
            widgets::note(ui, "Recent");
            menus::recent_files(ui, cx, 3);
        }
    });
    !closed.inner
}

fn views(ui: &mut Ui, cx: &mut Cx) {
    super::shaping::card(ui, cx);
    super::building_card::show(ui, cx);
    super::stick_card::show(ui, cx);
    super::stick_card::strain_key(ui, cx);
    let (editor, colours) = (cx.editor, cx.colours);
    let mut view = editor.view().clone();
    let card = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        _ = colours.card().show(ui, |ui| ui.horizontal(contents))
    };
    let key = |ui: &mut Ui, colour: Color32, text: &str| {
        ui.label(icons::text(icons::ICON_CIRCLE).size(11.0).color(colour));
        ui.label(text);
    };
    super::banners::show(ui, cx);
    if let Some(driven) = editor.driven() {
        card(ui, &mut |ui| {
            key(ui, colours.contact, &format!("Recording {} · Escape lets go", editor.scene().name(driven)))
        });
    }
    if editor.inspected_move().is_some() {
        card(ui, &mut |ui| {
            key(ui, colours.trigger, "Considered");
            key(ui, colours.contact, "Hit");
            key(ui, colours.dynamic, "Plane");
            key(ui, colours.selected, &format!("Remaining move, ×{}", super::picture::MOVE_MAGNIFICATION));
        });
    }
    super::walkers::cards(ui, cx);
    super::spring_card::show(ui, cx);
    if editor.is_previewing() {
        card(ui, &mut |ui| key(ui, colours.limb, "Preview: where the limb settles"));
    }
    if !editor.reach_map().is_empty() {
        use crate::physics::ik::LimbStatus::*;
        card(ui, &mut |ui| {
            for status in [Reached, PointOnly, Moving, Stalled, Blocked, OutOfReach] {
                let count = editor.reach_map().iter().filter(|(_, it)| *it == status).count();
                if count > 0 {
                    key(
                        ui,
                        colours.of_limb_status(status),
                        &format!("{} {count}", crate::editor::limbs::status_name(status)),
                    );
                }
            }
        });
    }
    if let Some(section) = &mut view.section {
        card(ui, &mut |ui| section_controls(ui, cx, section));
    }
    if view.shows(Overlay::Hierarchy) {
        card(ui, &mut |ui| {
            let label = ui.label("Hierarchy depth");
            ui.add(Slider::new(&mut view.hierarchy_depth, 1..=24)).labelled_by(label.id);
        });
    }
    if view.colouring == Colouring::Slope {
        card(ui, &mut |ui| {
            key(ui, colours.fixed, &format!("Walkable, up to {}°", super::picture::slope_limit(cx)));
            key(ui, colours.problem, "Too steep");
        });
    }
    if view.shows(Overlay::FitError)
        && editor.sole_selection().is_some_and(|it| editor.fitting().report(it.object.id).is_some())
    {
        card(ui, &mut |ui| {
            key(ui, colours.dynamic, "Gap");
            key(ui, colours.problem, "Overhang");
            ui.weak("strongest at 10 cm");
        });
    }
    if view != *editor.view() {
        cx.send(Intent::SetView(view));
    }
}

fn section_controls(ui: &mut Ui, cx: &Cx, section: &mut SectionPlane) {
    let Some(bounds) = cx.editor.section_range() else {
        ui.weak("There is nothing to cut");
        return;
    };
    let label = ui.label("Section");
    for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
        if ui.selectable_label(section.axis == axis, letter).clicked() {
            *section = SectionPlane { axis, at: cx.editor.section_start()[axis] };
        }
    }
    ui.spacing_mut().slider_width = 160.0;
    let range = bounds.min[section.axis]..=bounds.max[section.axis];
    ui.add(
        Slider::new(&mut section.at, range)
            .clamping(egui::SliderClamping::Never)
            .suffix(" m")
            .max_decimals(2),
    )
    .labelled_by(label.id);
}
