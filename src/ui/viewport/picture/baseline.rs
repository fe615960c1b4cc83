//! The baseline's ghosts, wherever it has something in another place than the present run.

use glam::Affine3A;

use super::pen::{Ink, Pen};
use crate::editor::Staging;
use crate::render::Finish;
use crate::sim::SceneNode;
use crate::ui::Cx;
use crate::ui::theme::linear;

/// Nearer than this, in metres or as a share of an axis, a ghost would only flicker on its twin.
const SAME_PLACE: f32 = 2e-3;
const OPACITY: f32 = 0.22;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let Some(baseline) = cx.editor.baseline().filter(|it| !it.differences.is_empty()) else { return };
    let (Some(old), new) = (baseline.staging(), cx.editor.staging()) else { return };
    let (glass, ink) =
        (Finish::Glass(linear(cx.colours.baseline, OPACITY)), Ink::new(cx.colours.baseline, 1.0));
    for node in old.scene.nodes.iter().filter(|node| old.shows(node) && differs(&old, &new, node)) {
        let posed = old.posed_surfaces(node);
        let place = if posed.is_some() { Affine3A::IDENTITY } else { old.world_from_object(node) };
        let own = node.render_mesh.as_ref().map_or(&[][..], |render_mesh| &render_mesh.surfaces);
        for surface in posed.as_deref().unwrap_or(own) {
            pen.mesh(surface.mesh.clone(), place, glass.clone(), false);
        }
        for collider in old.colliders(node).iter().filter(|_| node.render_mesh.is_none() && !node.is_joint) {
            let pose = old.pose(&collider.mount);
            if !collider.trigger {
                pen.solid(&collider.solid, &pose, glass.clone(), false);
            }
            pen.outline(&collider.solid, &pose, ink.faded(0.7));
        }
    }
}

fn differs(old: &Staging, new: &Staging, node: &SceneNode) -> bool {
    let has_moved = |node: &SceneNode| {
        let twin = new.scene.node(node.object.id);
        twin.is_none_or(|twin| {
            !old.world_from_object(node).abs_diff_eq(new.world_from_object(twin), SAME_PLACE)
        })
    };
    let is_reshaped = |twin: &SceneNode| {
        let shapes = |staging: &Staging, node| {
            staging.colliders(node).iter().map(|it| it.solid.key()).collect::<Vec<_>>()
        };
        twin.object != node.object && shapes(old, node) != shapes(new, twin)
    };
    if let Some((was, is)) = old.soft(node.object.id).zip(new.soft(node.object.id)) {
        return was.points().zip(is.points()).any(|(was, is)| was.distance(is) > SAME_PLACE);
    }
    !new.has(node.object.id)
        || has_moved(node)
        || node.skin.iter().any(|joint| has_moved(&old.scene.nodes[joint.node]))
        || new.scene.node(node.object.id).is_some_and(is_reshaped)
}
