//! The recorded inputs, which replay in every run: a list in the order of time, and the settings of one.

use std::sync::Arc;

use egui::{Align, Rect, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use crate::editor::{Edit, Intent, Target};
use crate::parts::field::Value;
use crate::parts::{ClipName, Input, ObjectId, Tick};
use crate::project::Project;
use crate::ui::take_style::{clip_label, colour, help, summary, title};
use crate::ui::theme::ROW;
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons, take_menu};
use crate::wording::counted;

/// In points, unless that would be more than half the panel.
const SETTINGS_WIDTH: f32 = 330.0;

#[derive(Default)]
pub(crate) struct Inputs {
    search: String,
    selection_only: bool,
    /// Kept until the project or a filter changes, as a game records thousands of takes.
    listing: Option<Listing>,
    /// The chosen take that was last scrolled to, and its row.
    revealed: Option<(usize, usize)>,
}

struct Listing {
    project: Arc<Project>,
    filters: (String, Option<Vec<ObjectId>>),
    /// Places among the project's takes.
    rows: Arc<[usize]>,
}

impl Inputs {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let takes = &cx.editor.scene().project.takes;
        if takes.is_empty() {
            add_menu(ui, cx);
            let text =
                "Drag a body while it plays, or drive a character. What you do is kept here, and replays.";
            return widgets::empty(ui, icons::ICON_PAN_TOOL, text);
        }
        let mut list = ui.available_rect_before_wrap();
        if let Some(index) = cx.editor.chosen_take() {
            let (left, right) =
                list.split_left_right_at_x(list.right() - SETTINGS_WIDTH.min(list.width() * 0.5));
            ui.painter().vline(right.left(), right.y_range(), (1.0, cx.colours.line));
            let place =
                UiBuilder::new().id_salt(("take", index)).max_rect(right.with_min_x(right.left() + 8.0));
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(&mut ui.new_child(place), |ui| settings(ui, cx, index));
            list = left.with_max_x(left.right() - 6.0);
        }
        let ui = &mut ui.new_child(UiBuilder::new().id_salt("takes").max_rect(list));
        ui.set_clip_rect(list.expand(2.0).intersect(ui.clip_rect()));
        ui.horizontal(|ui| {
            add_menu(ui, cx);
            widgets::search(ui, &mut self.search, "Filter inputs", 110.0);
            self.selection_only ^= widgets::chip(ui, self.selection_only, "Selection only").clicked();
            let help =
                format!("Removes {}, whatever the filters show", counted(takes.len(), "input", "inputs"));
            if ui.button("Remove all").on_hover_text(help).clicked() {
                cx.send(Edit::SetTakes(Vec::new()));
            }
        });
        self.list(ui, cx);
    }

    fn rows(&mut self, cx: &Cx) -> Arc<[usize]> {
        let (scene, search) = (cx.editor.scene(), self.search.trim().to_lowercase());
        let filters =
            (search, self.selection_only.then(|| [cx.editor.selection(), cx.editor.pinned()].concat()));
        let still_holds = |old: &Listing| Arc::ptr_eq(&old.project, &scene.project) && old.filters == filters;
        let listing = self.listing.take().filter(still_holds).unwrap_or_else(|| {
            let (takes, concerns, (search, only)) =
                (&scene.project.takes, cx.editor.concerns_selection(), &filters);
            let has_words = |take| {
                format!("{} {}", title(scene, take), summary(scene, take)).to_lowercase().contains(search)
            };
            let wanted = |take| (only.is_none() || concerns(take)) && (search.is_empty() || has_words(take));
            let mut rows: Vec<_> = (0..takes.len()).filter(|&at| wanted(&takes[at])).collect();
            rows.sort_by_key(|&at| takes[at].start);
            Listing { project: scene.project.clone(), rows: rows.into(), filters: filters.clone() }
        });
        self.listing.insert(listing).rows.clone()
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let rows = self.rows(cx);
        if rows.is_empty() {
            return widgets::empty(ui, icons::ICON_PAN_TOOL, "No input gets through these filters");
        }
        let chosen =
            cx.editor.chosen_take().and_then(|index| Some((index, rows.iter().position(|&it| it == index)?)));
        let newly = chosen.filter(|_| self.revealed != chosen);
        self.revealed = chosen;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len(), |ui, range| {
            if let Some((_, row)) = newly {
                let top = ui.cursor().top() + (row as f32 - range.start as f32) * ROW;
                let place = Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW);
                ui.scroll_to_rect_animation(place, None, egui::style::ScrollAnimation::none());
            }
            rows[range].iter().for_each(|&index| row(ui, cx, index));
        });
    }
}

fn row(ui: &mut Ui, cx: &mut Cx, index: usize) {
    let (scene, colours) = (cx.editor.scene(), cx.colours);
    let take = &scene.project.takes[index];
    let (title, summary) = (title(scene, take), summary(scene, take));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    let response = ui.interact(rect, egui::Id::unique(("take", index)), Sense::CLICK);
    let name = || format!("{title} at tick {}: {summary}", take.start);
    response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, true, name()));
    let is_chosen = cx.editor.chosen_take() == Some(index);
    if is_chosen || response.contains_pointer() {
        ui.painter().rect_filled(rect, 3, if is_chosen { colours.accent_fill } else { colours.raised });
    }
    let (left, right) = (rect.left() + 78.0, (rect.right() - 32.0).max(rect.left() + 79.0));
    let middle = left + ((right - left) * 0.52).min(280.0);
    let text = |from: f32, to: f32, align, text: &str, ink| {
        widgets::paint_text(ui.painter(), rect.with_min_x(from).with_max_x(to), align, text, ink);
    };
    // What acts at the playhead stands out.
    let tick = if take.acts_at(cx.editor.transport().playhead) { colours.strong } else { colours.weak };
    text(rect.left(), rect.left() + 52.0, Align::Max, &take.start.to_string(), tick);
    ui.painter().circle_filled(rect.left_center() + vec2(66.0, 0.0), 3.5, colour(&take.input, colours));
    text(left, middle - 8.0, Align::Min, &title, colours.text);
    text(middle, right, Align::Min, &summary, colours.weak);
    let end = &mut ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect.with_min_x(right)));
    if widgets::small_icon(end, icons::ICON_CLOSE, &format!("Remove {title}")).clicked() {
        cx.send(Edit::remove_take(scene, index));
    } else if response.clicked() {
        cx.send(Intent::ShowTake(index));
    }
}

fn settings(ui: &mut Ui, cx: &mut Cx, index: usize) {
    let scene = cx.editor.scene();
    let (take, target) = (&scene.project.takes[index], Target::Take(index));
    let help = help(&take.input);
    ui.add(egui::Label::new(egui::RichText::new(title(scene, take)).strong()).truncate()).on_hover_text(help);
    let mut start = take.start;
    let (field, _) =
        fields::labelled(ui, "From tick", "It acts in the step that leaves this tick.", 0.0, |ui| {
            let field = egui::DragValue::new(&mut start).range(0..=Tick::MAX / 2).update_while_editing(false);
            ui.add(field.min_size(vec2(ui.available_width(), ROW))).accessible_name("Start tick")
        });
    if field.changed() {
        cx.send(if field.dragged() { Intent::Preview } else { Intent::Edit }(Edit::move_take(
            scene, index, start,
        )));
    }
    if let Input::PlayClip(play) = &take.input
        && let (Some(clip), _) = fields::labelled(ui, "Clip", "The clip that it plays.", 0.0, |ui| {
            clip_picker(ui, cx, take.object, &play.clip)
        })
    {
        cx.send(Edit::SetField {
            target: target.clone(),
            path: "take.clip".into(),
            value: Value::Clip(clip),
        });
    }
    match take.input.ticks() {
        Some(_) => fields::readout(ui, "Recorded", help, summary(scene, take)),
        None => fields::some_of(ui, cx, [take], &target, |row| !["take", "clip"].contains(&row.name)),
    }
}

/// The clips of the take's own model, whatever is selected.
fn clip_picker(ui: &mut Ui, cx: &Cx, model: ObjectId, current: &ClipName) -> Option<ClipName> {
    let clips = cx.editor.scene().skeleton_under(model).map_or(&[][..], |skeleton| &skeleton.clips);
    let options = clips.iter().map(|clip| (clip_label(clip), "", ClipName(clip.name.clone())));
    let shown = clips.first().filter(|_| current.0.is_empty()).map_or(&current.0, |first| &first.name);
    fields::choose(ui, "Take clip", shown.to_string(), current, options)
}

fn add_menu(ui: &mut Ui, cx: &mut Cx) {
    let offers = cx.editor.input_offers();
    let menu = ui.add_enabled_ui(!offers.is_empty(), |ui| {
        ui.menu_button((icons::text(icons::ICON_ADD), "At the playhead"), |ui| {
            take_menu::items(ui, cx, &offers)
        })
    });
    let why = "Select one body, character, limb or animated model that is in the world at this tick";
    menu.inner.response.accessible_name("Add an input").on_disabled_hover_text(why);
}
