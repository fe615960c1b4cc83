//! The clip track: a block for each clip or pose that takes give the selected model, with its cross-fade as a
//! slope. Like the footfall chart it lies over the foot of the picture.

use egui::{Align, Id, Painter, PointerButton, Rect, Response, Sense, Shape, Stroke, Ui, WidgetInfo, pos2};

use super::timeline::Ruler;
use crate::editor::clips::{ClipSpan, clip_offers, clip_spans};
use crate::editor::{Edit, Intent};
use crate::parts::{Input, Tick};
use crate::ui::{Cx, take_menu, take_style, widgets};

/// In points.
const HEIGHT: f32 = 26.0;
const PADDING: f32 = 3.0;
/// A stop that has no fade is still this wide, so that it can be taken hold of.
const LEAST_STOP_WIDTH: f32 = 8.0;
/// A narrower block has no label.
const LEAST_LABEL_WIDTH: f32 = 24.0;

#[derive(Default)]
pub(crate) struct ClipTrack {
    /// The take that is being dragged, and how many ticks after its start it is held.
    held: Option<(usize, f32)>,
    /// The tick that the open menu is about, and the take there.
    menu: (Tick, Option<usize>),
}

impl ClipTrack {
    /// It goes on top of `below`.
    pub(crate) fn show(&mut self, ui: &Ui, cx: &mut Cx, ruler: &Ruler, below: Rect) {
        let Some(skeleton) = cx.editor.selected_skeleton().filter(|_| cx.editor.driven().is_none()) else {
            return;
        };
        let spans = clip_spans(cx.editor.scene(), skeleton.object);
        if spans.is_empty() && skeleton.clips.is_empty() {
            return;
        }
        let rect = Rect::from_x_y_ranges(below.x_range(), below.top() - HEIGHT..=below.top());
        let response = ui.interact(rect, Id::unique("clip track"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Clip track"));
        let blocks: Vec<_> = spans.iter().map(|&span| (span, place(cx, ruler, rect, span))).collect();
        let at = |x: f32| blocks.iter().rev().find(|(_, it)| it.x_range().contains(x)).map(|&(span, _)| span);
        let pointer = response.hover_pos().or(response.interact_pointer_pos()).map(|at| at.x);
        let pointed = pointer.and_then(at).map(|span| span.take);
        paint(&ui.painter_at(rect), cx, ruler, rect, &blocks, self.held.map(|it| it.0).or(pointed));

        if response.drag_started_by(PointerButton::Primary) {
            let origin = ui.input(|input| input.pointer.press_origin());
            self.held =
                origin.and_then(|it| at(it.x).map(|span| (span.take, ruler.tick(it.x) - span.start as f32)));
        }
        self.held.take_if(|_| !response.dragged());
        if let Some(x) = pointer {
            self.follow_pointer(cx, &response, ruler.tick(x), pointed);
        }
        let menu = egui::Popup::context_menu(&response);
        menu.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let (tick, take) = self.menu;
            widgets::note(ui, format!("Play from tick {tick}"));
            take_menu::list(ui, cx, &Vec::from_iter(clip_offers(skeleton, tick)));
            if let Some(index) = take.filter(|&index| index < cx.editor.scene().project.takes.len()) {
                ui.separator();
                if ui.button("Remove this take").clicked() {
                    ui.close();
                    cx.send(Edit::remove_take(cx.editor.scene(), index));
                }
            }
        });
    }

    fn follow_pointer(&mut self, cx: &mut Cx, response: &Response, tick: f32, pointed: Option<usize>) {
        let (scene, nearest) = (cx.editor.scene(), tick.round() as Tick);
        match (self.held, pointed) {
            (Some((index, after)), _) => {
                cx.send(Intent::Preview(Edit::move_take(scene, index, (tick - after).round() as Tick)));
            }
            _ if response.secondary_clicked() => self.menu = (nearest, pointed),
            (_, Some(index)) if response.clicked() => cx.send(Intent::OpenTake(index)),
            _ if response.clicked() || response.dragged_by(PointerButton::Primary) => {
                cx.send(Intent::PauseAt(nearest));
            }
            (_, Some(index)) => {
                let tip = take_style::tip(scene, &scene.project.takes[index]);
                response.clone().on_hover_text_at_pointer(format!("{tip}\nDrag it to move it"));
            }
            (_, None) => {
                let tip = format!("Right-click to play a clip from tick {nearest}");
                response.clone().on_hover_text_at_pointer(tip);
            }
        }
    }
}

/// What follows a stop is the model's own clip, so a stop's block is just its fade.
fn place(cx: &Cx, ruler: &Ruler, track: Rect, span: ClipSpan) -> Rect {
    let left = ruler.x(span.start);
    let mut right = span.end.map_or(track.right() + PADDING, |end| ruler.x(end)).max(left + 1.0);
    if matches!(cx.editor.scene().project.takes[span.take].input, Input::StopClip(_)) {
        right = right.min(left + ruler.width_of(span.fade).max(LEAST_STOP_WIDTH));
    }
    Rect::from_x_y_ranges(left..=right, track.y_range().shrink(PADDING))
}

fn paint(
    painter: &Painter,
    cx: &Cx,
    ruler: &Ruler,
    track: Rect,
    blocks: &[(ClipSpan, Rect)],
    lit: Option<usize>,
) {
    let (scene, colours) = (cx.editor.scene(), cx.colours);
    painter.rect_filled(track, 0, colours.chrome);
    if blocks.is_empty() {
        let text = "Clips: right-click to play one from there";
        widgets::paint_text(painter, track.with_min_x(track.left() + 12.0), Align::Min, text, colours.weak);
    }
    // However many there are, at most one begins in each point of the width.
    let mut drawn = f32::MIN;
    for &(span, block) in blocks.iter().filter(|(_, block)| block.intersects(track)) {
        if block.right() < drawn + 1.0 {
            continue;
        }
        drawn = block.right();
        let input = &scene.project.takes[span.take].input;
        let (ink, fade) = (take_style::colour(input, colours), ruler.width_of(span.fade).max(1.0));
        // As far as the fade has got when the next one begins.
        let (knee, share) = (block.left() + fade.min(block.width()), (block.width() / fade).min(1.0));
        let (rise, fall) = (block.bottom() - block.height() * share, block.top() + block.height() * share);
        let corners = match input {
            Input::StopClip(_) => vec![block.left_top(), pos2(knee, fall), pos2(knee, block.bottom())],
            _ => vec![pos2(knee, rise), pos2(block.right(), rise), block.right_bottom()],
        };
        let strength = if lit == Some(span.take) { 0.42 } else { 0.3 };
        painter.rect_filled(block, 2, ink.gamma_multiply(0.1));
        let outline = [corners, vec![block.left_bottom()]].concat();
        painter.add(Shape::convex_polygon(outline, ink.gamma_multiply(strength), Stroke::NONE));
        painter.vline(block.left(), block.y_range(), (1.5, ink));
        if cx.editor.chosen_take() == Some(span.take) {
            painter.rect_stroke(block, 2, (1.0, colours.strong), egui::StrokeKind::Inside);
        }
        let room = block.intersect(track).shrink2(egui::vec2(6.0, 0.0));
        if room.width() >= LEAST_LABEL_WIDTH {
            let label = match input {
                Input::PlayClip(play) => {
                    take_style::clip_of(scene, scene.project.takes[span.take].object, play)
                        .map_or_else(|| format!("{} (missing)", play.clip.0), |clip| clip.name.to_string())
                }
                Input::StopClip(_) => "Stop".to_owned(),
                _ => "The game's pose".to_owned(),
            };
            widgets::paint_text(painter, room, Align::Min, &label, colours.strong);
        }
    }
    painter.vline(ruler.x(cx.editor.transport().playhead), track.y_range(), (1.5, colours.accent));
}
