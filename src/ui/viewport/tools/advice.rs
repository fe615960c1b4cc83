//! Tells the person what the pointer and the keys will do.

use egui::{CursorIcon, Ui};

use super::{Doing, Navigation, Tools};
use crate::editor::Tool;
use crate::ui::Cx;
use crate::ui::keys::Claim;

impl Tools {
    /// Sets the cursor, the status bar's hint, and the claim on the keyboard.
    pub(super) fn advise(&mut self, ui: &Ui, cx: &Cx, hovering: bool) {
        const LOOK: &str =
            "Middle drag or Alt+drag orbits, with Shift pans · Wheel zooms · Hold right to fly";
        let tool = cx.editor.view().tool;
        let is_armed = tool.is_armed();
        self.claim =
            match is_armed || cx.editor.proposal().is_some() || cx.editor.proposed_springs().next().is_some()
            {
                _ if self.press.is_some() || cx.editor.driven().is_some() => Claim::All,
                true => Claim::Escape,
                false => Claim::None,
            };
        let hint = match (self.press.as_ref().map(|press| &press.doing), tool) {
            _ if cx.editor.driven().is_some() => {
                "W A S D walk · Space jumps · Drag or the arrow keys turn · Escape lets go and keeps the take"
                    .to_owned()
            }
            (Some(Doing::Navigating(Navigation::Fly)), _) => {
                "W A S D fly · Q and E sink and rise · Shift is faster".to_owned()
            }
            (Some(Doing::Handle(_)), _) => "Alt moves both sides · Ctrl snaps · Escape cancels".to_owned(),
            (Some(Doing::Gizmo), _) => "Ctrl snaps · Escape cancels".to_owned(),
            (Some(Doing::Grabbing(_)), _) => {
                "Let go to keep this as a recorded input · Escape drops it".to_owned()
            }
            _ if let Some(shaping) = cx.editor.shaping() => {
                format!("{} · Escape goes back", shaping.tool.text().1)
            }
            (_, Tool::Level(tool)) => self.building.hint(tool),
            (_, Tool::Place(item)) if item.can_be_laid() => {
                "Click a surface to place it, or drag between two points to lay it · Escape stops".to_owned()
            }
            (_, Tool::Place(_)) => "Click a surface to place it · Escape stops".to_owned(),
            (_, Tool::PickLimb | Tool::DrawLimb) => self.limbs.hint(tool).to_owned(),
            (_, Tool::Sticks(tool)) => format!("{} · X reaches the far side · Escape stops", tool.text().1),
            (_, Tool::Wire) => {
                "Drag from a trigger, a plate or a switch to what it should work · Escape stops".to_owned()
            }
            (_, Tool::Poke) => "Click a ragdoll or a body to push it · Escape stops".to_owned(),
            (_, Tool::Waypoints) => "Click the floor to add a waypoint · Escape stops".to_owned(),
            _ if tool == Tool::Grab || cx.editor.transport().playing => {
                format!("Drag a body to pull it · {LOOK}")
            }
            _ => format!("Click selects, right click adds · {LOOK}"),
        };
        if hint != self.hint {
            self.hint = hint;
            ui.ctx().request_repaint();
        }
        if hovering && (is_armed || tool == Tool::Grab) {
            ui.ctx().set_cursor_icon(if is_armed { CursorIcon::Crosshair } else { CursorIcon::Grab });
        }
    }
}
