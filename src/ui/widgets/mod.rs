//! Small pieces that panels share.

mod arithmetic;
pub(crate) mod charts;
pub(crate) mod fields;
pub(crate) mod measures;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod table;

use egui::{
    Align, Button, Color32, FontId, Id, Key, Label, Layout, Painter, Rect, Response, Sense, TextEdit, Ui,
    vec2,
};

use super::icons::{self, Icon};
use super::theme::{Colours, ROW};

const TEXT_SIZE: f32 = 13.5;

/// The least 1, 2 or 5 times a power of ten that is at least this large.
pub(crate) fn round_step(least: f64) -> f64 {
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|&it| it >= least).unwrap_or(decade * 10.0)
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `BouncePad` or `linear_damping` as words.
pub(crate) fn humanised(name: &str) -> String {
    let spaced = name.chars().flat_map(|c| match c {
        '_' => vec![' '],
        c if c.is_uppercase() => vec![' ', c.to_ascii_lowercase()],
        c => vec![c],
    });
    capitalised(spaced.collect::<String>().trim())
}

/// What an empty panel says: what would fill it, and how.
pub(crate) fn empty(ui: &mut Ui, icon: Icon, text: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.5 - 36.0).clamp(0.0, 80.0));
        ui.label(icons::text(icon).size(26.0).weak());
        ui.weak(text);
    });
}

/// A bare icon to click. Its name is its tooltip, and what a screen reader says.
pub(crate) fn small_icon(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(20.0, ui.spacing().interact_size.y), Sense::click());
    let colours = Colours::of(ui.ctx());
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 4, colours.hover);
    }
    icons::paint(
        ui.painter(),
        rect.center(),
        icon,
        if response.hovered() { colours.strong } else { colours.weak },
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, name));
    response.on_hover_text(name)
}

/// A switch that looks like a tag.
pub(crate) fn chip(ui: &mut Ui, on: bool, label: &str) -> Response {
    ui.add(Button::selectable(on, egui::RichText::new(label).size(12.5)).corner_radius(11))
}

pub(crate) fn search(ui: &mut Ui, text: &mut String, hint: &str, width: f32) {
    ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(width).margin(vec2(6.0, 3.0)))
        .accessible_name(hint);
}

/// One line of text in a rectangle. Says whether it had to be cut short.
pub(crate) fn paint_text(painter: &Painter, rect: Rect, align: Align, text: &str, colour: Color32) -> bool {
    let mut job =
        egui::text::LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(TEXT_SIZE), colour);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(0.0));
    let galley = painter.layout_job(job);
    let (place, is_cut) =
        (egui::Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect), galley.elided);
    painter.galley(place.min, galley, colour);
    is_cut
}

/// The same for a field's label, which first goes smaller and onto a second line.
pub(crate) fn paint_label(painter: &Painter, rect: Rect, text: &str, colour: Color32) {
    let laid_out = |size: f32, max_rows: usize| {
        let format = egui::TextFormat {
            line_height: (max_rows > 1).then_some(size),
            ..egui::TextFormat::simple(FontId::proportional(size), colour)
        };
        let mut job = egui::text::LayoutJob::single_section(text.to_owned(), format);
        job.wrap =
            egui::text::TextWrapping { max_width: rect.width().max(0.0), max_rows, ..Default::default() };
        painter.layout_job(job)
    };
    let mut one_line = [TEXT_SIZE, 12.0].into_iter().map(|size| laid_out(size, 1));
    let galley = one_line.find(|galley| !galley.elided).unwrap_or_else(|| laid_out(11.5, 2));
    painter.galley(egui::Align2::LEFT_CENTER.align_size_within_rect(galley.size(), rect).min, galley, colour);
}

/// The same for a name, which loses its middle and not its end.
pub(crate) fn paint_name(ui: &Ui, rect: Rect, name: &str, colour: Color32) {
    let shown = names::elided(ui, name, &FontId::proportional(TEXT_SIZE), rect.width() - 1.0);
    paint_text(ui.painter(), rect, Align::Min, &shown, colour);
}

pub(crate) fn name_width(ui: &Ui, name: &str) -> f32 {
    names::text_width(ui, name, &FontId::proportional(TEXT_SIZE))
}

/// A few words on a small plate, from their bottom left.
pub(crate) fn tag(painter: &Painter, at: egui::Pos2, text: &str) {
    let colours = Colours::of(painter.ctx());
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(12.5), colours.text);
    let place = egui::Align2::LEFT_BOTTOM.anchor_size(at, galley.size());
    painter.rect_filled(place.expand2(vec2(6.0, 2.0)), 4, colours.panel.gamma_multiply(0.9));
    painter.galley(place.min, galley, colours.text);
}

/// A field that gives its text once, when Enter is pressed or it is left. Escape drops the change.
pub(crate) fn name_field(ui: &mut Ui, id: Id, name: &str, label: &str) -> Option<String> {
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| name.to_owned());
    let field =
        TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width()).margin(vec2(6.0, 3.0));
    let response = ui.add(field).accessible_name(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let escaped = ui.input(|input| input.key_pressed(Key::Escape));
    (response.lost_focus() && !escaped && text.trim() != name).then(|| text.trim().to_owned())
}

/// Puts the cursor in a text field, with all of it selected.
pub(crate) fn focus_all(ctx: &egui::Context, id: Id) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    let all =
        egui::text::CCursorRange::two(egui::text::CCursor::new(0), egui::text::CCursor::new(usize::MAX));
    state.cursor.set_char_range(Some(all));
    state.store(ctx, id);
    ctx.memory_mut(|memory| memory.request_focus(id));
}

/// A heading that folds what is under it.
pub(crate) struct SectionHeading<'a> {
    pub title: &'a str,
    pub icon: Icon,
    pub tint: Color32,
    pub starts_open: bool,
}

impl SectionHeading<'_> {
    /// Draws the heading, with `buttons` at its right, and says whether it is open.
    pub(crate) fn heading(&self, ui: &mut Ui, buttons: impl FnOnce(&mut Ui)) -> bool {
        let (id, colours) = (Id::unique(("section", self.title, self.starts_open)), Colours::of(ui.ctx()));
        let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(self.starts_open);
        ui.add_space(5.0);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW + 2.0), Sense::click());
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("{} section", self.title))
        });
        open ^= response.clicked();
        ui.data_mut(|data| data.insert_temp(id, open));
        let painter = ui.painter();
        painter.rect_filled(
            rect,
            4,
            if response.hovered() { colours.hover } else { colours.raised.gamma_multiply(0.7) },
        );
        let chevron = if open { icons::ICON_EXPAND_MORE } else { icons::ICON_CHEVRON_RIGHT };
        icons::paint(painter, rect.left_center() + vec2(11.0, 0.0), chevron, colours.weak);
        icons::paint(painter, rect.left_center() + vec2(30.0, 0.0), self.icon, self.tint);
        paint_text(
            painter,
            rect.with_min_x(rect.left() + 44.0).with_max_x(rect.right() - 24.0),
            Align::Min,
            self.title,
            colours.strong,
        );
        buttons(&mut ui.new_child(
            egui::UiBuilder::new().max_rect(rect.shrink(1.0)).layout(Layout::right_to_left(Align::Center)),
        ));
        open
    }
}

/// A paragraph in the quiet colour.
pub(crate) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(egui::RichText::new(text).weak().size(12.5)).wrap());
}

/// The heading of a kind of finding.
pub(crate) fn finding_name(kind: crate::parts::FindingKind) -> String {
    if kind == crate::parts::FindingKind::Unreachable { "No way".to_owned() } else { humanised(kind.key()) }
}
