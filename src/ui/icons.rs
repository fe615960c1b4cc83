//! Which icon stands for what.

use egui::{Align2, Color32, FontId, Painter, Pos2, RichText};
pub use egui_material_icons::MaterialIcon as Icon;
pub use egui_material_icons::icons::*;

use super::theme::Colours;
use crate::editor::softs::StickTool;
use crate::editor::{Action, Overlay, Tool};
use crate::parts::{Part, PartKind};
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

const SIZE: f32 = 16.0;

pub fn text(icon: Icon) -> RichText {
    icon.rich_text().size(SIZE)
}

pub fn paint(painter: &Painter, centre: Pos2, icon: Icon, colour: Color32) {
    painter.text(
        centre,
        Align2::CENTER_CENTER,
        icon.codepoint,
        FontId::new(SIZE, icon.font_family()),
        colour,
    );
}

/// For the actions that toolbars show.
pub fn of_action(action: Action) -> Icon {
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
        Action::StepStage(..=0) => ICON_EXPAND_LESS,
        Action::StepStage(_) => ICON_EXPAND_MORE,
        Action::Soft(_) => ICON_POLYLINE,
        Action::Use(Tool::Sticks(tool)) => match tool {
            StickTool::Select => ICON_HIGHLIGHT_ALT,
            StickTool::Brush => ICON_BRUSH,
            StickTool::Pin => ICON_PUSH_PIN,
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
pub fn of_finding(kind: crate::parts::FindingKind, colours: &Colours) -> (Icon, Color32) {
    use crate::parts::FindingKind::*;
    match kind {
        Leak => (ICON_LOGOUT, colours.problem),
        Trap => (ICON_LOCK, colours.kinematic),
        Snag => (ICON_FRONT_HAND, colours.warning),
        Crack => (ICON_BOLT, colours.dynamic),
    }
}

pub fn of_part(kind: PartKind) -> Icon {
    match kind {
        PartKind::Body => ICON_ANIMATION,
        PartKind::Collider => ICON_CHECK_BOX_OUTLINE_BLANK,
        PartKind::Joint => ICON_LINK,
        PartKind::Zone => ICON_AIR,
        PartKind::Probe => ICON_RADAR,
        PartKind::Animator => ICON_MOVIE,
        PartKind::Limb => ICON_PRECISION_MANUFACTURING,
        PartKind::Bone => ICON_PET_SUPPLIES,
        PartKind::SoftBody => ICON_WAVES,
        PartKind::Character => ICON_DIRECTIONS_WALK,
        PartKind::Walker => ICON_PEST_CONTROL,
        PartKind::Leg => ICON_FOOTPRINT,
    }
}

/// The icon of an object, in the colour of what it does.
pub fn of_node(scene: &Scene, node: &SceneNode, colours: &Colours) -> (Icon, Color32) {
    let has = |kind| node.object.parts.iter().map(Part::kind).any(|other| other == kind);
    if has(PartKind::SoftBody) {
        return (of_part(PartKind::SoftBody), colours.soft);
    }
    let colour = match node.object.colliders().next() {
        Some(_) if node.object.colliders().all(|collider| collider.trigger) => colours.trigger,
        None if node.body.is_none() => colours.weak,
        _ => colours.of_body(&scene.def, node.body),
    };
    let telling = [
        PartKind::Walker,
        PartKind::Leg,
        PartKind::Character,
        PartKind::Limb,
        PartKind::Probe,
        PartKind::Zone,
        PartKind::Joint,
        PartKind::Body,
    ];
    let icon = match (telling.into_iter().find(|&kind| has(kind)), &node.object.look) {
        (Some(PartKind::Probe), _) => return (of_part(PartKind::Probe), colours.guide),
        (Some(kind @ (PartKind::Limb | PartKind::Leg)), _) => return (of_part(kind), colours.limb),
        _ if crate::editor::limbs::is_bone(node) => of_part(PartKind::Bone),
        (Some(kind), _) => of_part(kind),
        _ if colour == colours.trigger => ICON_SENSORS,
        (_, Some(Look::Model { .. })) => ICON_LANDSCAPE,
        (_, Some(Look::Blockout(_))) => ICON_STAIRS,
        (_, Some(_)) => ICON_DEPLOYED_CODE,
        _ if has(PartKind::Collider) => of_part(PartKind::Collider),
        _ if scene.subtree(node.object.id).len() > 1 => ICON_FOLDER,
        _ => ICON_ADJUST,
    };
    (icon, colour)
}
