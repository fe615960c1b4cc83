//! The timeline's lane of takes: a bar for each stream, and a mark for each input that acts once.

use egui::{Painter, Pos2, Rect, vec2};

use crate::ui::Cx;
use crate::ui::take_style::colour;

/// The lane is drawn in columns this many points wide, so that thousands of takes cost few shapes.
const COLUMN: f32 = 3.0;
/// While the selection has takes, the others are this faint.
const OTHERS: f32 = 0.3;

/// The take that a column shows. The greatest wins: the chosen one, then one of the selection, then the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shown {
    is_chosen: bool,
    is_attended: bool,
    index: usize,
}

/// `span` is the ticks in view. Gives the take at `pointer`, by its place in the project.
pub(crate) fn show(
    painter: &Painter,
    cx: &Cx,
    lane: Rect,
    span: (f32, f32),
    pointer: Option<Pos2>,
) -> Option<usize> {
    let takes = Some(&cx.editor.scene().project.takes).filter(|takes| !takes.is_empty())?;
    let last = (lane.width().max(0.0) / COLUMN) as usize;
    let column = |tick: u32| {
        ((egui::remap(tick as f32, span.0..=span.1, 0.0..=lane.width()) / COLUMN) as usize).min(last)
    };
    let (concerns, chosen) = (cx.editor.concerns_selection(), cx.editor.chosen_take());
    let (mut bars, mut marks, mut has_own) = (vec![None; last + 1], vec![None; last + 1], false);
    for (index, take) in takes.iter().enumerate() {
        let shown = Shown { is_chosen: chosen == Some(index), is_attended: concerns(take), index };
        has_own |= shown.is_attended;
        if (take.end() as f32) < span.0 || take.start as f32 > span.1 {
            continue;
        }
        let columns = match take.input.ticks() {
            Some(_) => &mut bars[column(take.start)..=column(take.end())],
            None => &mut marks[column(take.start)..=column(take.start)],
        };
        columns.iter_mut().for_each(|column| *column = Some(shown).max(*column));
    }
    let ink = |shown: Shown| match colour(&takes[shown.index].input, cx.colours) {
        _ if shown.is_chosen => cx.colours.strong,
        colour if has_own && !shown.is_attended => colour.gamma_multiply(OTHERS),
        colour => colour,
    };
    for (columns, inset) in [(&bars, vec2(0.0, 1.75)), (&marks, vec2(0.25, 0.0))] {
        let mut left = lane.left();
        for stretch in columns.chunk_by(|a, b| a == b) {
            let right = left + stretch.len() as f32 * COLUMN;
            let place = Rect::from_x_y_ranges(left..=right, lane.y_range()).shrink2(inset);
            stretch[0].inspect(|&shown| _ = painter.rect_filled(place, 1, ink(shown)));
            left = right;
        }
    }
    let at = ((pointer.filter(|&at| lane.expand2(vec2(COLUMN, 0.0)).contains(at))?.x - lane.left()) / COLUMN)
        as usize;
    let mut near = [at, at.saturating_sub(1), at + 1].into_iter();
    Some(near.find_map(|at| *marks.get(at)?).or(*bars.get(at)?)?.index)
}
