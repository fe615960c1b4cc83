//! The move inspector: what a character did within one tick, stage by stage.

use egui::Ui;

use crate::editor::{Action, MoveView};
use crate::ui::widgets;
use crate::ui::widgets::table::{Column, Line, table};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

const COLUMNS: [Column; 4] = [
    Column::text("Stage", 0.8),
    Column::text("What happened", 5.0),
    Column::text("Against", 1.0),
    Column::number("Moved (mm)", 1.0),
];

/// Gives the move that it wants traced.
pub(crate) fn move_stages(ui: &mut Ui, cx: &mut Cx) -> Option<MoveView> {
    let say = |ui: &mut Ui, text| widgets::empty(ui, icons::ICON_DIRECTIONS_WALK, text);
    let Some((character, _)) = cx.editor.selected_character() else {
        say(ui, "Select a character to see each stage of its move at this tick");
        return None;
    };
    let view = cx
        .editor
        .move_view()
        .filter(|view| view.character == character)
        .unwrap_or(MoveView { character, stage: 0 });
    let (Some(run), Some((trace, current))) = (cx.editor.run(), cx.editor.inspected_move()) else {
        say(
            ui,
            if cx.editor.transport().playing {
                "Pause to look inside a tick"
            } else {
                "Step forward to its first move"
            },
        );
        return Some(view);
    };
    ui.horizontal(|ui| {
        menus::icon_button(ui, cx, Action::StepStage(-1));
        menus::icon_button(ui, cx, Action::StepStage(1));
        let (triangles, shapes) = (
            counted(trace.triangles.len(), "triangle", "triangles"),
            counted(trace.colliders.len(), "shape", "shapes"),
        );
        let tick = run.moment.frame.tick;
        ui.weak(format!(
            "{}, from tick {} to {tick}: {triangles} and {shapes} were near",
            run.scene.name(character),
            tick - 1
        ));
    });
    let clicked =
        table(ui, &COLUMNS, trace.stages.len(), Some(view.stage.min(trace.stages.len() - 1)), |index| {
            let stage = &trace.stages[index];
            let against =
                stage.hit.map_or("", |hit| run.scene.name(run.scene.def.colliders[hit.collider.0].object));
            let moved = format!("{:.2}", stage.from.distance(stage.to) * 1000.0);
            Line {
                cells: [stage.kind.label().to_owned(), stage.summary.clone(), against.to_owned(), moved],
                tint: if stage.hit.is_some() { cx.colours.contact } else { cx.colours.character },
                highlighted: std::ptr::eq(stage, current),
            }
        });
    Some(MoveView { stage: clicked.unwrap_or(view.stage), ..view })
}
