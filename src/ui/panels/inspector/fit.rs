//! Fitting colliders to the selected meshes, and how well they fit.

use egui::Ui;

use super::{heading, wide};
use crate::editor::actions::{Menu, MenuItem};
use crate::editor::{Action, Intent, Overlay};
use crate::parts::FitKind;
use crate::parts::field::{Section, rows};
use crate::ui::widgets::fields;
use crate::ui::{Cx, icons, menus};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
    let best = Action::Fit(FitKind::Best);
    if cx.editor.why_disabled(best).is_some() || !heading(ui, cx, "Fit to mesh", icons::ICON_FIT_SCREEN) {
        return;
    }
    fields::labelled(
        ui,
        "Colliders",
        "Replaces the solid colliders at and under the selection.",
        0.0,
        |ui| {
            menus::text_button(ui, cx, best);
            if let MenuItem::Menu(menu) = Menu::fits() {
                ui.menu_button("Other shapes", |ui| menus::items(ui, cx, &menu.items[1..]));
            }
        },
    );
    let by_hand = Action::Collision(crate::editor::collision::CollisionAction::Edit);
    if let Some(node) = cx.editor.sole_selection() {
        let is_on = cx.editor.is_on(by_hand) == Some(true);
        fields::labelled(ui, "", "", 0.0, |ui| {
            menus::add(ui, cx, by_hand, wide(ui, "Edit by hand").selected(is_on))
        });
        if let Some(ruling) = node.ruling().filter(|it| !it.rules.is_empty() || it.request.is_some()) {
            let by =
                ruling.rules.first().map_or("the level's fit".to_owned(), |at| format!("rule {}", at + 1));
            crate::ui::widgets::note(
                ui,
                format!("Its collision is set by {by}. An edit to its parts takes it over."),
            );
        }
    }
    let mut settings = cx.editor.fit_settings().clone();
    for row in rows(&settings) {
        let Some(change) = fields::field(ui, cx, &row, &[], &mut Vec::new()) else { continue };
        cx.send(match settings.set(&row.path, &change.value()) {
            Ok(()) => Intent::SetFitSettings(settings.clone()),
            Err(error) => Intent::Complain(error.to_string()),
        });
    }
    let Some(report) = cx.editor.sole_selection().and_then(|node| cx.editor.fitting().report(node.object.id))
    else {
        return;
    };
    let centimetres = |metres: f32| format!("{:.1} cm", metres * 100.0);
    fields::readout(
        ui,
        "Gap",
        "The farthest that the collider stands off the mesh: an unseen wall.",
        centimetres(report.gap),
    );
    fields::readout(
        ui,
        "Overhang",
        "The farthest that the mesh sticks out of the collider, where things sink in.",
        centimetres(report.overhang),
    );
    let paint = Action::Show(Overlay::FitError);
    fields::labelled(ui, "", "", 0.0, |ui| {
        menus::add(
            ui,
            cx,
            paint,
            wide(ui, "Paint them on the mesh").selected(cx.editor.is_on(paint) == Some(true)),
        )
    });
}
