//! The footfall chart: a lane for each leg of the selected walker, filled while its foot is down. It
//! lies over the foot of the picture, so that selecting a walker does not move what was clicked.

use egui::{Align2, FontId, Id, Rangef, Rect, Sense, Ui, pos2};

use super::timeline::Ruler;
use crate::editor::{Intent, Overlay};
use crate::parts::Tick;
use crate::physics::gait::FootPhase;
use crate::ui::Cx;

/// In points.
const LANE: f32 = 10.0;
const TALLEST: f32 = 84.0;
const PADDING: f32 = 3.0;

/// `strip` is the timeline's place. Gives the chart's own, if there is one.
pub(crate) fn show(ui: &Ui, cx: &mut Cx, ruler: &Ruler, strip: Rect) -> Option<Rect> {
    let walker = cx.editor.selected_walker().filter(|_| cx.editor.view().shows(Overlay::Steps));
    let (walker, run, colours) = (walker?, cx.editor.run()?, cx.colours);
    let legs = &walker.def.legs;
    let lane = LANE.min(TALLEST / legs.len() as f32);
    let top = strip.top() - lane * legs.len() as f32 - PADDING;
    let rect = Rect::from_x_y_ranges(strip.x_range(), top - PADDING..=strip.top());
    let response = ui.interact(rect, Id::unique("footfalls"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Footfalls"));
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0, colours.chrome);

    let (first, last) = ruler.ticks();
    let frames = run.recording.frames(first).take_while(|frame| frame.tick <= last);
    let reports: Vec<_> =
        frames.filter_map(|frame| Some((frame.tick, frame.walkers.get(walker.index)?))).collect();
    for (index, leg) in legs.iter().enumerate() {
        let rows = Rangef::new(top + lane * index as f32 + 1.0, top + lane * (index + 1) as f32 - 1.0);
        let is_chosen = cx.editor.selected_limb() == Some(leg.object);
        for spell in reports.chunk_by(|a, b| a.1.feet[index].phase == b.1.feet[index].phase) {
            let colour = match spell[0].1.feet[index].phase {
                FootPhase::Stepping => continue,
                FootPhase::Hanging => colours.problem,
                FootPhase::Planted if is_chosen => colours.selected,
                FootPhase::Planted if leg.is_left() => colours.limb,
                FootPhase::Planted => colours.character,
            };
            let span = ruler.x(spell[0].0.saturating_sub(1))..=ruler.x(spell[spell.len() - 1].0);
            painter.rect_filled(Rect::from_x_y_ranges(span, rows), 1, colour.gamma_multiply(0.8));
        }
        let (at, font) = (pos2(rect.left() + 0.5, rows.center()), FontId::proportional(lane.min(9.0)));
        painter.text(at, Align2::LEFT_CENTER, walker.def.mark(index), font, colours.text);
    }
    painter.vline(ruler.x(cx.editor.transport().playhead), rect.y_range(), (1.5, colours.accent));

    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else { return Some(rect) };
    let tick = ruler.tick(pointer.x).round() as Tick;
    let index = (((pointer.y - top) / lane) as usize).min(legs.len() - 1);
    if response.clicked() || response.dragged() {
        cx.send(Intent::PauseAt(tick));
    } else if let Some((_, report)) = reports.iter().find(|(at, _)| *at >= tick) {
        let doing = match report.feet[index].phase {
            FootPhase::Planted => "planted",
            FootPhase::Stepping => "stepping",
            FootPhase::Hanging => "hanging, with no foothold",
        };
        response.on_hover_text_at_pointer(format!(
            "Tick {tick}: {} is {doing}",
            run.scene.name(legs[index].object)
        ));
    }
    Some(rect)
}
