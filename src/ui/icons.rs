//! Which icon stands for what.

use egui::{Align2, Color32, FontId, Painter, Pos2, RichText};
pub(crate) use egui_material_icons::MaterialIcon as Icon;
pub use egui_material_icons::icons::*;

use super::theme::Colours;
use crate::editor::softs::StickTool;
use crate::editor::{Action, Overlay, Tool};

const SIZE: f32 = 16.0;

pub(crate) fn text(icon: Icon) -> RichText {
    icon.rich_text().size(SIZE)
}

pub(crate) fn paint(painter: &Painter, centre: Pos2, icon: Icon, colour: Color32) {
    painter.text(
        centre,
        Align2::CENTER_CENTER,
        icon.codepoint,
        FontId::new(SIZE, icon.font_family()),
        colour,
    );
}

/// For the actions that toolbars show.
pub(crate) fn of_action(action: Action) -> Icon {
    match action {
        Action::Rewind => ICON_SKIP_PREVIOUS,
        Action::ToEnd => ICON_SKIP_NEXT,
        Action::Step(..=0) => ICON_CHEVRON_LEFT,
        Action::Step(_) => ICON_CHEVRON_RIGHT,
        Action::Loop => ICON_REPEAT,
        Action::Pin => ICON_PUSH_PIN,
        Action::Tune(crate::editor::tuning::TuneAction::PinBaseline) => ICON_COMPARE,
        Action::Use(Tool::Select) => ICON_ARROW_SELECTOR_TOOL,
        Action::Use(Tool::Move) => ICON_OPEN_WITH,
        Action::Use(Tool::Rotate) => ICON_ROTATE_RIGHT,
        Action::Use(Tool::Scale) => ICON_OPEN_IN_FULL,
        Action::Use(Tool::Grab) => ICON_PAN_TOOL,
        Action::Use(Tool::Place(_)) => ICON_ADD_LOCATION_ALT,
        Action::Use(Tool::Waypoints) => ICON_ROUTE,
        Action::Use(Tool::Wire) => ICON_CABLE,
        Action::StepStage(..=0) => ICON_EXPAND_LESS,
        Action::StepStage(_) => ICON_EXPAND_MORE,
        Action::Soft(_) => ICON_POLYLINE,
        Action::Use(Tool::Sticks(tool)) => match tool {
            StickTool::Select => ICON_HIGHLIGHT_ALT,
            StickTool::Brush => ICON_BRUSH,
            StickTool::Pin => ICON_PUSH_PIN,
            StickTool::Distance => ICON_GRADIENT,
            StickTool::Stiffness => ICON_TEXTURE,
            StickTool::Mass => ICON_WEIGHT,
            StickTool::Move => ICON_OPEN_WITH,
            StickTool::Add => ICON_ADD_LINK,
            StickTool::Cut => ICON_CONTENT_CUT,
        },
        Action::Snap => ICON_GRID_4X4,
        Action::LocalAxes => ICON_DEPLOYED_CODE,
        Action::Frame => ICON_CENTER_FOCUS_STRONG,
        Action::Show(Overlay::XRay) => ICON_OPACITY,
        Action::Section => ICON_CONTENT_CUT,
        _ => ICON_CIRCLE,
    }
}

/// The icon of a kind of finding, in its colour.
pub(crate) fn of_finding(kind: crate::parts::FindingKind, colours: &Colours) -> (Icon, Color32) {
    use crate::parts::FindingKind::*;
    match kind {
        Unreachable => (ICON_BLOCK, colours.problem),
        DeadEnd => (ICON_KEY_OFF, colours.selected),
        Leak => (ICON_LOGOUT, colours.problem),
        Trap => (ICON_LOCK, colours.kinematic),
        Snag => (ICON_FRONT_HAND, colours.warning),
        Crack => (ICON_BOLT, colours.dynamic),
    }
}
