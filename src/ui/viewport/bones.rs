//! Skeletons, painted over their skins so that each bone can be clicked.

use std::collections::BTreeMap;

use egui::{Color32, Pos2, Rect, Shape, Stroke, Ui};

use super::Screen;
use super::marks::Marker;
use crate::editor::limbs::is_bone;
use crate::editor::{Overlay, Tool};
use crate::sim::SceneNode;
use crate::ui::Cx;

/// A skeleton that is smaller than this in the picture, in points, would only blot out its skin.
const LEAST_SIZE: f32 = 150.0;
const JOINT_RADIUS: f32 = 3.0;

pub(crate) fn show(ui: &Ui, cx: &Cx, screen: &Screen) -> Vec<Marker> {
    let (editor, staging) = (cx.editor, cx.editor.staging());
    let (scene, picking) = (staging.scene, editor.view().tool == Tool::PickLimb);
    let mut skeletons = BTreeMap::<_, Vec<(&SceneNode, Pos2)>>::new();
    for node in scene.notable().filter(|node| is_bone(node) && staging.shows(node)) {
        let owner = node
            .origin
            .as_ref()
            .map(|it| it.instance)
            .or_else(|| Some(scene.lineage(node.object.id).last()?.object.id));
        skeletons.entry(owner).or_default().extend(screen.project(staging.origin(node)).map(|at| (node, at)));
    }
    let mut markers = Vec::new();
    for (owner, mut bones) in skeletons {
        let is_large = Rect::from_points(&bones.iter().map(|it| it.1).collect::<Vec<_>>()).size().max_elem()
            > LEAST_SIZE;
        let is_selected = bones.iter().any(|(node, _)| editor.selection().contains(&node.object.id));
        // A limb's own links say more than its bones, and motion is easier to judge without them.
        let is_wanted = editor.view().shows(Overlay::Bones)
            && !editor.transport().playing
            && editor.selected_limb().is_none()
            && editor.proposal().is_none()
            && bones.first().is_none_or(|(node, _)| scene.walker_of(node.object.id).is_none());
        if picking || is_selected || (is_large && is_wanted) {
            let controls = owner.filter(|_| !picking).map(|it| scene.control_bones(it)).unwrap_or_default();
            if !editor.selection().iter().any(|id| controls.contains(id)) {
                bones.retain(|(node, _)| !controls.contains(&node.object.id));
            }
            markers.extend(skeleton(ui, cx, &bones));
        }
    }
    markers
}

fn skeleton(ui: &Ui, cx: &Cx, bones: &[(&SceneNode, Pos2)]) -> Vec<Marker> {
    let (scene, painter) = (cx.editor.scene(), ui.painter());
    let colour = |node: &SceneNode| {
        if cx.editor.selection().contains(&node.object.id) { cx.colours.selected } else { cx.colours.limb }
    };
    let edge = Stroke::new(1.0, Color32::from_black_alpha(130));
    let mut markers = Vec::new();
    for &(node, to) in bones {
        let parent = node.parent.map(|parent| scene.nodes[parent].object.id);
        let Some(&(parent, from)) = bones.iter().find(|(other, _)| Some(other.object.id) == parent) else {
            continue;
        };
        let (waist, side) =
            (from.lerp(to, 0.15), (to - from).rot90().normalized() * (from.distance(to) * 0.08).min(4.0));
        if from.distance(to) > JOINT_RADIUS * 2.0 {
            painter.add(Shape::convex_polygon(
                vec![from, waist + side, to, waist - side],
                colour(parent).gamma_multiply(0.45),
                Stroke::NONE,
            ));
            [[from, waist + side], [waist + side, to], [to, waist - side], [waist - side, from]]
                .into_iter()
                .for_each(|line| _ = painter.line_segment(line, edge));
            markers.push(Marker::along(parent.object.id, [from, to], 4.0));
        }
    }
    for &(node, at) in bones {
        painter.circle(at, JOINT_RADIUS, colour(node), edge);
        markers.push(Marker::at(node.object.id, at, JOINT_RADIUS * 2.5));
    }
    markers
}
