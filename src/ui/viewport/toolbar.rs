//! The row of tools and view switches above the picture.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, Ui};

use crate::editor::actions::Menu;
use crate::editor::level::snapping::SnapTarget;
use crate::editor::level::{LevelAction, LevelTool};
use crate::editor::{Action, Colouring, Intent, Overlay, Tool};
use crate::parts::quantity::{CONE_ANGLE, FACTOR, Quantity, SIZE};
use crate::ui::widgets::{fields, number};
use crate::ui::{Cx, icons, menus};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for tool in [Tool::Select, Tool::Move, Tool::Rotate, Tool::Scale, Tool::Grab, Tool::Wire] {
            menus::icon_button(ui, cx, Action::Use(tool));
        }
        menus::icon_button(ui, cx, Action::Soft(crate::editor::softs::SoftAction::StickMode));
        let placing = if let Tool::Place(item) = cx.editor.view().tool { Some(item.text().0) } else { None };
        let icon = icons::text(icons::ICON_ADD_LOCATION_ALT);
        let button =
            Button::selectable(placing.is_some(), (icon, placing.unwrap_or_else(|| "Place".to_owned())));
        let (place, _) = MenuButton::from_button(button).ui(ui, |ui| {
            menus::items(ui, cx, &Menu::placing().items);
            ui.menu_button("Prefab", |ui| prefabs(ui, cx));
        });
        place.accessible_name("Place").on_hover_text("Choose something, then click surfaces to put it there");
        let is_drawing = matches!(
            cx.editor.view().tool,
            Tool::Level(LevelTool::Draw(_) | LevelTool::Cut(_) | LevelTool::Ruler)
        );
        let button = Button::selectable(is_drawing, (icons::text(icons::ICON_SQUARE_FOOT), "Draw"));
        let (draw, _) =
            MenuButton::from_button(button).ui(ui, |ui| menus::items(ui, cx, &LevelTool::drawing_items()));
        draw.accessible_name("Draw").on_hover_text("Draw boxes, walls, rooms and stairs on the grid");
        ui.separator();
        menus::icon_button(ui, cx, Action::Snap);
        popup(
            ui,
            Button::selectable(false, icons::text(icons::ICON_ARROW_DROP_DOWN)).small(),
            "Snap steps",
            |ui| snap_steps(ui, cx),
        );
        menus::add(
            ui,
            cx,
            Action::LocalAxes,
            Button::selectable(false, if cx.editor.view().local_axes { "Local" } else { "World" }),
        );

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            popup(
                ui,
                Button::selectable(false, (icons::text(icons::ICON_LAYERS), "Overlays")),
                "Overlays",
                |ui| overlays(ui, cx),
            );
            for action in [Action::Section, Action::Show(Overlay::XRay), Action::Frame] {
                menus::icon_button(ui, cx, action);
            }
        });
    });
}

/// A menu that stays open while its settings are changed.
fn popup(ui: &mut Ui, button: Button, name: &str, contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::from_button(button).config(config).ui(ui, contents).0.accessible_name(name);
}

fn snap_steps(ui: &mut Ui, cx: &mut Cx) {
    ui.set_width(220.0);
    let mut view = cx.editor.view().clone();
    for (name, step, quantity) in [
        ("Move by", &mut view.snap.metres, SIZE),
        ("Turn by", &mut view.snap.degrees, Quantity { min: 0.1, ..CONE_ANGLE }),
        ("Scale by", &mut view.snap.scale, Quantity { min: 0.01, ..FACTOR }),
    ] {
        let field = |ui: &mut Ui| {
            // A menu's style takes the backgrounds away, and a field without one looks like a label.
            ui.reset_style();
            number::clamped(ui, name, *step, quantity, 100.0)
        };
        *step = fields::labelled(ui, name, "", 0.0, |ui| ui.scope(field).inner).0.unwrap_or(*step);
    }
    if view != *cx.editor.view() {
        cx.send(Intent::SetView(view));
    }
    ui.separator();
    menus::items(ui, cx, &LevelAction::items(SnapTarget::ALL.map(LevelAction::SnapTo)));
}

fn prefabs(ui: &mut Ui, cx: &mut Cx) {
    for (prefab, placed) in cx.editor.scene().project.placed.iter().enumerate() {
        menus::add(
            ui,
            cx,
            Action::Use(Tool::Level(LevelTool::PlacePrefab(prefab))),
            Button::new(placed.path.stem()),
        );
    }
    menus::items(ui, cx, &LevelAction::items([LevelAction::AddPrefab, LevelAction::MakePrefab]));
}

fn overlays(ui: &mut Ui, cx: &mut Cx) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for overlay in Overlay::ALL {
        let (label, help) = overlay.text();
        if ui.checkbox(&mut cx.editor.view().shows(overlay), label).on_hover_text(help).changed() {
            cx.send(Action::Show(overlay));
        }
    }
    ui.separator();
    ui.weak("Colour by");
    ui.horizontal(|ui| {
        Colouring::ALL.into_iter().for_each(|it| _ = menus::text_button(ui, cx, Action::Colour(it)))
    });
}
