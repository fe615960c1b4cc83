//! How each kind of part is shown, wherever the window names it.

use egui::Color32;

use super::icons::*;
use super::theme::Colours;
use crate::parts::PartKind;
use crate::project::Look;
use crate::sim::{Scene, SceneNode};

#[derive(Clone, Copy)]
pub(crate) struct PartStyle {
    pub icon: Icon,
    /// `None` for a part that takes the colour of its body.
    pub tint: Option<Color32>,
    /// An object takes the icon of its part with the lowest rank. `None` says too little of the object.
    pub rank: Option<u8>,
    /// Whether an object that takes the part's icon takes its tint too.
    pub tints_object: bool,
}

impl PartStyle {
    pub(crate) fn of(kind: PartKind, colours: &Colours) -> Self {
        let (icon, tint, rank, tints_object) = match kind {
            PartKind::SoftBody => (ICON_WAVES, Some(colours.soft), Some(0), true),
            PartKind::Walker => (ICON_PEST_CONTROL, None, Some(1), false),
            PartKind::Leg => (ICON_FOOTPRINT, Some(colours.limb), Some(2), true),
            PartKind::Feet => (ICON_FOOTPRINT, Some(colours.limb), Some(4), true),
            PartKind::LookAt => (ICON_VISIBILITY, Some(colours.limb), Some(4), true),
            PartKind::Character => (ICON_DIRECTIONS_WALK, None, Some(3), false),
            PartKind::Limb => (ICON_PRECISION_MANUFACTURING, Some(colours.limb), Some(4), true),
            PartKind::Probe => (ICON_RADAR, Some(colours.guide), Some(5), true),
            PartKind::Rule => (ICON_CABLE, Some(colours.trigger), Some(6), true),
            PartKind::Zone => (ICON_AIR, Some(colours.guide), Some(6), false),
            PartKind::Joint => (ICON_LINK, Some(colours.guide), Some(7), false),
            PartKind::Body => (ICON_ANIMATION, None, Some(8), false),
            PartKind::Collider => (ICON_CHECK_BOX_OUTLINE_BLANK, None, None, false),
            PartKind::Bone => (ICON_PET_SUPPLIES, Some(colours.limb), None, false),
            PartKind::Rig => (ICON_ACCESSIBILITY, Some(colours.limb), None, false),
            PartKind::SkinCapsule => (ICON_CHECK_BOX_OUTLINE_BLANK, Some(colours.limb), None, false),
            PartKind::BodyReach => (ICON_ACCESSIBILITY, Some(colours.limb), None, false),
            PartKind::Ragdoll => (ICON_FALLING, Some(colours.dynamic), Some(8), false),
            PartKind::RagdollBody => (ICON_FALLING, Some(colours.dynamic), None, false),
            PartKind::SpringChain => (ICON_GESTURE, Some(colours.soft), Some(4), true),
            PartKind::SpringBone => (ICON_GESTURE, Some(colours.soft), None, false),
            PartKind::SpringCollider => (ICON_RADIO_BUTTON_UNCHECKED, Some(colours.guide), None, false),
            PartKind::Animator => (ICON_MOVIE, Some(colours.limb), None, false),
        };
        Self { icon, tint, rank, tints_object }
    }
}

/// The icon of an object, in the colour of what it does.
pub(crate) fn icon_of_node(scene: &Scene, node: &SceneNode, colours: &Colours) -> (Icon, Color32) {
    let icon_of = |kind| PartStyle::of(kind, colours).icon;
    let styles = node.object.parts.iter().map(|part| PartStyle::of(part.kind(), colours));
    let telling = styles.filter(|style| style.rank.is_some()).min_by_key(|style| style.rank);
    let colour = match node.object.colliders().next() {
        Some(_) if node.object.colliders().all(|collider| collider.trigger) => colours.trigger,
        None if node.body.is_none() => colours.weak,
        _ => colours.of_body(&scene.def, node.body),
    };
    let icon = match (telling, &node.object.look) {
        (Some(style), _) if style.tints_object => return (style.icon, style.tint.unwrap_or(colour)),
        _ if node.object.id.is_spawn_root() => ICON_FILE_COPY,
        (_, None) if crate::editor::level::prefabs::instance_at(&scene.project, node.object.id).is_some() => {
            return (ICON_WIDGETS, colours.accent);
        }
        _ if crate::editor::limbs::is_bone(node) => icon_of(PartKind::Bone),
        (Some(style), _) => style.icon,
        _ if colour == colours.trigger => ICON_SENSORS,
        (_, Some(Look::Model { .. })) => ICON_LANDSCAPE,
        (_, Some(Look::Blockout(_))) => ICON_STAIRS,
        (_, Some(_)) => ICON_DEPLOYED_CODE,
        _ if node.object.colliders().next().is_some() => icon_of(PartKind::Collider),
        _ if scene.subtree(node.object.id).len() > 1 => ICON_FOLDER,
        _ => ICON_ADJUST,
    };
    (icon, colour)
}
