//! The ruler of time: the playhead, the loop, marks for events, and bands for inputs and status.

use egui::{
    Align2, Color32, FontId, Id, Painter, PointerButton, Rangef, Rect, Response, Sense, Shape, Stroke, Ui,
    pos2,
};

use super::status_band::Band;
use super::take_marks;
use crate::editor::{Intent, Run};
use crate::parts::Tick;
use crate::physics::Event;
use crate::ui::panels::describe_event;
use crate::ui::widgets::number;
use crate::ui::{Cx, take_style};

pub(crate) const HEIGHT: f32 = 46.0;
/// The lanes, in points from the top.
const EVENTS: Rangef = Rangef { min: 21.0, max: 31.0 };
const INPUTS: Rangef = Rangef { min: 31.5, max: 37.5 };
const STATUS: Rangef = Rangef { min: 38.0, max: 43.0 };
/// A click this many points from an event's mark goes to the event.
const MARK_REACH: f32 = 3.0;

#[derive(Default)]
pub(crate) struct TimelineBar {
    /// The ticks in view. It stays put during a drag, and once the wheel has set it.
    span: (f32, f32),
    zoomed: bool,
    /// Where the drag that sets the loop began.
    loop_from: Option<Tick>,
    /// The event that the open menu is about.
    menu_event: Option<Event>,
}

pub(crate) struct Ruler {
    rect: Rect,
    span: (f32, f32),
}

impl Ruler {
    /// The first and the last in view.
    pub(crate) fn ticks(&self) -> (Tick, Tick) {
        (self.span.0 as Tick, self.span.1 as Tick)
    }

    pub(crate) fn x(&self, tick: Tick) -> f32 {
        egui::remap(tick as f32, self.span.0..=self.span.1, self.rect.x_range())
    }

    /// In points.
    pub(crate) fn width_of(&self, ticks: f32) -> f32 {
        ticks * self.rect.width() / (self.span.1 - self.span.0)
    }

    pub(crate) fn tick(&self, x: f32) -> f32 {
        egui::remap_clamp(x, self.rect.x_range(), self.span.0..=self.span.1)
    }

    fn band(&self, from: Tick, to: Tick, lane: Rangef) -> Rect {
        let top = self.rect.top();
        Rect::from_x_y_ranges(
            self.x(from)..=self.x(to).max(self.x(from) + 1.5),
            top + lane.min..=top + lane.max,
        )
    }
}

impl TimelineBar {
    pub(crate) fn ruler(&self, strip: Rect) -> Ruler {
        Ruler { rect: strip.shrink2(egui::vec2(12.0, 0.0)), span: self.span }
    }
    pub(crate) fn show(&mut self, ui: &Ui, cx: &mut Cx, strip: Rect) {
        let (colours, transport) = (cx.colours, cx.editor.transport());
        let rate = cx.editor.scene().def.settings.tick_rate as f32;
        let response = ui.interact(strip, Id::unique("timeline"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::slider(true, transport.playhead.into(), "Timeline"));
        let rect = self.ruler(strip).rect;
        self.choose_span(ui, cx, &response, rect, rate);
        let (ruler, painter) = (Ruler { rect, span: self.span }, ui.painter_at(strip));

        painter.rect_filled(strip, 0, colours.chrome);
        let recorded = cx.editor.run().map_or(0, |run| run.recording.last_tick());
        painter.rect_filled(ruler.band(0, recorded, Rangef::new(0.0, HEIGHT)), 0, colours.panel);
        if let Some((from, to)) = transport.looping {
            painter.rect_filled(ruler.band(from, to, Rangef::new(0.0, 19.0)), 3, colours.accent_fill);
        }
        graduate(&painter, cx, &ruler, rate);
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let lane = Rect::from_x_y_ranges(rect.x_range(), rect.top() + INPUTS.min..=rect.top() + INPUTS.max);
        let take = take_marks::show(&painter, cx, lane, self.span, pointer);
        let mut near = None;
        if let Some(run) = cx.editor.run() {
            status(&painter, cx, &ruler, run);
            near = events(
                &painter,
                cx,
                &ruler,
                run,
                pointer.filter(|at| take.is_none() && at.y > rect.top() + EVENTS.min - 2.0).map(|at| at.x),
            );
        }
        tuning_marks(&painter, cx, &ruler);
        playhead(&painter, cx, &ruler);
        if response.secondary_clicked() {
            self.menu_event = near;
        }
        response.context_menu(|ui| match (self.menu_event, cx.editor.watched().last()) {
            (Some(event), _) => crate::ui::offers::of_event(ui, cx, event),
            (None, Some(&object)) => crate::ui::offers::of_statuses(ui, cx, object),
            (None, None) => _ = ui.weak("Select an object to check or break on its status"),
        });

        let Some(tick) = pointer.map(|at| ruler.tick(at.x).round() as Tick) else { return };
        if response.drag_started_by(PointerButton::Primary) {
            let origin = ui.input(|input| input.pointer.press_origin().filter(|_| input.modifiers.shift));
            self.loop_from = origin.map(|at| ruler.tick(at.x).round() as Tick);
        }
        match (self.loop_from, near) {
            (Some(from), _) if response.dragged() => {
                cx.send(Intent::SetLoop((from != tick).then(|| (from.min(tick), from.max(tick)))))
            }
            (_, Some(event)) if response.clicked() => {
                cx.send(Intent::ShowEvent(event));
            }
            _ if response.clicked() => cx.send(take.map_or(Intent::Seek(tick), Intent::ShowTake)),
            _ if response.dragged_by(PointerButton::Primary) => cx.send(Intent::PauseAt(tick)),
            _ => {
                let scene = cx.editor.scene();
                let of_take = |index: usize| take_style::tip(scene, &scene.project.takes[index]);
                let text = take.map_or_else(|| tip(cx, tick, near), of_take);
                response.on_hover_text_at_pointer(text);
            }
        }
    }

    fn choose_span(&mut self, ui: &Ui, cx: &Cx, response: &Response, rect: Rect, rate: f32) {
        // It grows in whole steps of five seconds, so that it does not creep during play.
        let whole = (cx.editor.end_of_timeline() as f32 / (5.0 * rate)).ceil().max(1.0) * 5.0 * rate;
        let playhead = cx.editor.transport().playhead as f32;
        let scroll = ui.input(|input| input.smooth_scroll_delta);
        let (mut from, mut length) = (self.span.0, self.span.1 - self.span.0);
        if let Some(pointer) = response.hover_pos().filter(|_| scroll != egui::Vec2::ZERO) {
            let at = Ruler { rect, span: self.span }.tick(pointer.x);
            let new = (length * (-scroll.y / 250.0).exp()).clamp(10.0, whole);
            from = at - (at - from) * new / length - scroll.x * new / rect.width();
            (length, self.zoomed) = (new, new < whole);
        } else if response.is_pointer_button_down_on() {
            return;
        } else if !response.hovered() && !(from..=from + length).contains(&playhead) {
            from = playhead - length * 0.2;
        }
        let from = from.min(whole - length).max(0.0);
        self.span = if self.zoomed { (from, from + length) } else { (0.0, whole) };
    }
}

fn graduate(painter: &Painter, cx: &Cx, ruler: &Ruler, rate: f32) {
    let least = (ruler.span.1 - ruler.span.0) / rate * 64.0 / ruler.rect.width().max(1.0);
    let step = crate::ui::widgets::round_step(least.into()) as f32 / 5.0;
    for index in (ruler.span.0 / rate / step) as u32..=(ruler.span.1 / rate / step + 0.01) as u32 {
        let seconds = index as f32 * step;
        let x = egui::remap(seconds * rate, ruler.span.0..=ruler.span.1, ruler.rect.x_range());
        let (top, major) = (ruler.rect.top(), index % 5 == 0);
        painter.vline(
            x,
            top + if major { 5.0 } else { 15.0 }..=top + 19.0,
            Stroke::new(1.0, cx.colours.weak.gamma_multiply(0.55)),
        );
        if major && x < ruler.rect.right() - 20.0 {
            let text = format!("{} s", number::short(seconds));
            painter.text(
                pos2(x + 4.0, top + 9.0),
                Align2::LEFT_CENTER,
                text,
                FontId::proportional(11.0),
                cx.colours.weak,
            );
        }
    }
}

/// Marks the events of what is selected or pinned, or of everything. Gives the one at `pointer`.
fn events(painter: &Painter, cx: &Cx, ruler: &Ruler, run: &Run, pointer: Option<f32>) -> Option<Event> {
    let (mut nearest, mut drawn) = (None::<(f32, Event)>, [f32::MIN; 3]);
    for event in cx.editor.attended_events(run) {
        // A wire fires a tick after what set it off, and its mark must not be lost under that one.
        let is_wire = matches!(event.kind, crate::EventKind::WireFired | crate::EventKind::Finish);
        let (x, lane) = (ruler.x(event.tick), if is_wire { 2 } else { usize::from(event.kind.is_trigger()) });
        if x >= drawn[lane] + 2.0 {
            drawn[lane] = x;
            let top = ruler.rect.top() + EVENTS.min + if lane == 0 { 3.0 } else { 0.0 };
            let stroke =
                Stroke::new(1.0 + lane.min(1) as f32, cx.colours.of_event(event.kind).gamma_multiply(0.85));
            painter.vline(x, top..=ruler.rect.top() + EVENTS.max, stroke);
        }
        let away = pointer.map_or(f32::MAX, |pointer| (pointer - x).abs());
        let rank = away - if is_wire { MARK_REACH } else { 0.0 };
        if away <= MARK_REACH && nearest.is_none_or(|(best, _)| rank < best) {
            nearest = Some((rank, *event));
        }
    }
    nearest.map(|(_, event)| event)
}

fn status(painter: &Painter, cx: &Cx, ruler: &Ruler, run: &Run) {
    let Some(band) = Band::choose(cx, run) else { return };
    // Two frames to a point are enough, however long the run.
    let stride = ((ruler.span.1 - ruler.span.0) / (ruler.rect.width() * 2.0).max(1.0)) as usize + 1;
    let ticks = (ruler.span.0 as Tick..=ruler.span.1 as Tick).step_by(stride);
    let frames = ticks.map_while(|tick| run.recording.frame_near(tick));
    let states: Vec<_> = frames.filter_map(|frame| Some((frame.tick, band.colour(cx, frame)?))).collect();
    for spell in states.chunk_by(|a, b| a.1 == b.1) {
        let (from, to) = (spell[0].0.saturating_sub(1), spell[spell.len() - 1].0);
        painter.rect_filled(ruler.band(from, to, STATUS), 0, spell[0].1);
    }
}

/// A diamond where each failing check fails, and where the run parts from the baseline.
fn tuning_marks(painter: &Painter, cx: &Cx, ruler: &Ruler) {
    let failures = cx.editor.failed_checks().filter_map(|(_, it)| Some((it.tick?, cx.colours.problem)));
    let parting = cx.editor.baseline().and_then(|baseline| match baseline.parted {
        crate::editor::tuning::Parted::At(parting) => Some((parting.tick, cx.colours.baseline)),
        _ => None,
    });
    for (tick, colour) in failures.chain(parting) {
        let centre = pos2(ruler.x(tick), ruler.rect.top() + 19.0);
        let corners = [(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)].map(|offset| centre + offset.into());
        painter.add(Shape::convex_polygon(corners.into(), colour, Stroke::new(1.0, cx.colours.chrome)));
    }
}

fn playhead(painter: &Painter, cx: &Cx, ruler: &Ruler) {
    let (x, top) = (ruler.x(cx.editor.transport().playhead), ruler.rect.top());
    // Hollow while the run is still being simulated up to it.
    let is_there = cx.editor.is_caught_up() || cx.editor.transport().playing;
    let stroke = Stroke::new(1.5, cx.colours.accent);
    painter.vline(x, ruler.rect.y_range(), stroke);
    let head = [(-5.0, 1.0), (5.0, 1.0), (5.0, 8.0), (0.0, 13.0), (-5.0, 8.0)]
        .map(|(dx, dy)| pos2(x + dx, top + dy));
    painter.add(Shape::convex_polygon(
        head.into(),
        if is_there { cx.colours.accent } else { Color32::TRANSPARENT },
        stroke,
    ));
}

fn tip(cx: &Cx, tick: Tick, event: Option<Event>) -> String {
    let Some(run) = cx.editor.run() else { return format!("Tick {tick}") };
    let status = Band::choose(cx, run).and_then(|band| band.words(run, run.recording.frames(tick).next()?));
    match (event, status) {
        (Some(event), _) => format!("Tick {}\n{}", event.tick, describe_event(run, &event)),
        (None, Some(status)) => format!("Tick {tick}: {status}"),
        (None, None) => format!("Tick {tick}\nShift+drag sets a loop, and the wheel zooms"),
    }
}
