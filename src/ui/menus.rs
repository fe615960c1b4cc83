//! The menu bar with its transport, and the buttons that stand for actions.

use egui::{Button, Response, RichText, Ui, vec2};

use super::theme::ROW;
use super::{Cx, icons, keys};
use crate::editor::actions::{Menu, MenuItem, WindowAction, menus};
use crate::editor::{Action, Intent, Workspace};

const SPEEDS: [f32; 7] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0];

/// Adds a button that does an action, explains it, and says why when it cannot.
pub(crate) fn add(ui: &mut Ui, cx: &mut Cx, action: Action, button: Button) -> Response {
    let why_not = cx.editor.why_disabled(action);
    let entry = action.entry();
    let tip = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.strong(&entry.label);
            ui.weak(keys::text(action));
        });
        ui.label(entry.help);
        why_not.map(|reason| ui.colored_label(ui.visuals().warn_fg_color, reason));
    };
    let response = ui.add_enabled(why_not.is_none(), button).on_hover_ui(tip).on_disabled_hover_ui(tip);
    if response.clicked() {
        cx.send(action);
    }
    response
}

pub(crate) fn text_button(ui: &mut Ui, cx: &mut Cx, action: Action) -> Response {
    let on = cx.editor.is_on(action) == Some(true);
    add(ui, cx, action, Button::new(action.entry().short).selected(on))
}

pub(crate) fn icon_button(ui: &mut Ui, cx: &mut Cx, action: Action) -> Response {
    let on = cx.editor.is_on(action) == Some(true);
    let button = Button::selectable(on, icons::text(icons::of_action(action))).min_size(vec2(28.0, ROW));
    add(ui, cx, action, button).accessible_name(action.entry().label)
}

/// A button that drops a menu.
pub(crate) fn of_actions(ui: &mut Ui, cx: &mut Cx, title: &str, actions: impl IntoIterator<Item = Action>) {
    let list: Vec<_> = actions.into_iter().map(MenuItem::Action).collect();
    let button = Button::new(title).right_text(icons::text(icons::ICON_EXPAND_MORE));
    egui::containers::menu::MenuButton::from_button(button)
        .ui(ui, |ui| items(ui, cx, &list))
        .0
        .accessible_name(title);
}

pub(crate) fn items(ui: &mut Ui, cx: &mut Cx, list: &[MenuItem]) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for item in list {
        match item {
            MenuItem::Action(action) => entry(ui, cx, *action),
            MenuItem::Menu(menu) => _ = ui.menu_button(menu.title, |ui| items(ui, cx, &menu.items)),
            MenuItem::RecentFiles => {
                _ = ui.menu_button("Recent files", |ui| recent_files(ui, cx, usize::MAX))
            }
            MenuItem::Separator => _ = ui.separator(),
        }
    }
}

fn entry(ui: &mut Ui, cx: &mut Cx, action: Action) {
    let document = cx.editor.document();
    let label = match (action, document.undo_label(), document.redo_label()) {
        (Action::Undo, Some(edit), _) => format!("Undo {edit}"),
        (Action::Redo, _, Some(edit)) => format!("Redo {edit}"),
        _ => action.entry().short,
    };
    let mut button = Button::new(label.clone()).shortcut_text(keys::text(action));
    if cx.editor.is_on(action) == Some(true) {
        button = button.right_text(icons::text(icons::ICON_CHECK).color(cx.colours.accent));
    }
    add(ui, cx, action, button.min_size(vec2(170.0, ROW))).accessible_name(label);
}

pub(crate) fn recent_files(ui: &mut Ui, cx: &mut Cx, most: usize) {
    if cx.editor.recent().is_empty() {
        ui.weak("Files that you open are listed here");
    }
    for path in cx.editor.recent().iter().take(most) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if ui
            .add(Button::new(name).frame_when_inactive(false))
            .on_hover_text(path.display().to_string())
            .clicked()
        {
            cx.send(Intent::Open(path.clone()));
        }
    }
}

pub(crate) fn bar(ui: &mut Ui, cx: &mut Cx) {
    let middle = ui.max_rect().center().x;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        static MENUS: std::sync::LazyLock<Vec<Menu>> = std::sync::LazyLock::new(menus);
        for menu in MENUS.iter() {
            ui.menu_button(menu.title, |ui| items(ui, cx, &menu.items));
        }
        ui.add_space((middle - 150.0 - ui.cursor().left()).max(16.0));
        transport(ui, cx);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for workspace in Workspace::ALL.into_iter().rev() {
                let action = Action::Window(WindowAction::UseLayout(workspace));
                let button =
                    Button::selectable(cx.editor.view().workspace == workspace, format!("{workspace:?}"));
                add(ui, cx, action, button)
                    .accessible_name(format!("Use the {}", action.entry().label.to_lowercase()));
            }
            ui.add_space(4.0);
            ui.weak("Layout");
        });
    });
}

fn transport(ui: &mut Ui, cx: &mut Cx) {
    let transport = cx.editor.transport();
    icon_button(ui, cx, Action::Rewind);
    icon_button(ui, cx, Action::Step(-1));
    let (icon, label) =
        if transport.playing { (icons::ICON_PAUSE, "Pause") } else { (icons::ICON_PLAY_ARROW, "Play") };
    let play = Button::new((icons::text(icon), label)).selected(true).min_size(vec2(78.0, ROW + 2.0));
    add(ui, cx, Action::PlayPause, play).accessible_name(label);
    icon_button(ui, cx, Action::Step(1));
    icon_button(ui, cx, Action::ToEnd);
    icon_button(ui, cx, Action::Loop);
    let pace = |speed: f32| if speed < 1.0 { format!("1/{}×", speed.recip()) } else { format!("{speed}×") };
    let menu = ui.menu_button(pace(transport.speed), |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(speed == transport.speed, pace(speed)).clicked() {
                cx.send(Intent::SetSpeed(speed));
            }
        }
    });
    menu.response.on_hover_text("The pace of play. The run itself is the same at any pace.");
    ui.add_space(10.0);
    let seconds = transport.playhead as f32 * cx.editor.scene().def.settings.dt();
    ui.label(RichText::new(format!("tick {} · {seconds:.2} s", transport.playhead)).color(cx.colours.text));
}
