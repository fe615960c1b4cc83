//! The move, rotate and scale gizmo. It sits on the selection as that starts.

use std::sync::Arc;

use egui::{Color32, Modifiers, Pos2, Rgba, Ui};
use glam::{Affine3A, DMat4, DQuat, DVec3, Vec3};
use transform_gizmo::math::Transform;
use transform_gizmo::{
    GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoResult, GizmoVisuals,
};

use super::Screen;
use crate::editor::{Edit, Intent, Staging, Tool, poses};
use crate::geometry::{Pose, affine, rigid_part};
use crate::sim::Scene;
use crate::ui::Cx;

#[derive(Default)]
pub(crate) struct Gizmo {
    inner: transform_gizmo::Gizmo,
    /// Where it is, while there is something for it to move.
    place: Option<Transform>,
    drag: Option<Dragging>,
    /// Whether a move lands on the grid, a vertex or a face. Along turned axes it goes in steps instead.
    lands: bool,
}

/// The scene and the gizmo's pose when the drag began, and the last edit that it made.
struct Dragging {
    scene: Arc<Scene>,
    start: Pose,
    sent: Option<Edit>,
}

fn pose_of(place: &Transform) -> Pose {
    Pose::from_parts(DVec3::from(place.translation).as_vec3(), DQuat::from(place.rotation).as_quat())
}

/// The one object's origin, unless that is far outside it, as in levels with baked positions.
fn pivot(cx: &Cx) -> Option<Pose> {
    let (scene, selection) = (cx.editor.scene(), cx.editor.selection());
    if let Some(shaping) = cx.editor.shaping() {
        return shaping.pivot(scene);
    }
    selection.iter().find(|&&id| cx.editor.staging().has(id))?;
    let pose = rigid_part(&scene.node(*selection.last()?)?.world_from_object);
    let bounds = Staging::at_rest(scene).bounds_under(selection);
    let is_near = bounds
        .grown(bounds.size().max_element() * 0.25 + 1e-3)
        .overlaps(crate::geometry::Bounds::of([pose.translation]));
    Some(if selection.len() == 1 && is_near {
        pose
    } else {
        Pose::from_parts(bounds.centre(), pose.rotation)
    })
}

impl Gizmo {
    pub(crate) fn prepare(&mut self, ui: &Ui, cx: &Cx, screen: &Screen, modifiers: Modifiers) {
        let (view, camera) = (cx.editor.view(), screen.lens.camera);
        let modes = match view.tool {
            _ if !cx.editor.shows_start() => return self.place = None,
            Tool::Move => GizmoMode::all_translate(),
            Tool::Rotate => GizmoMode::all_rotate(),
            Tool::Scale => {
                GizmoMode::ScaleX | GizmoMode::ScaleY | GizmoMode::ScaleZ | GizmoMode::ScaleUniform
            }
            _ => return self.place = None,
        };
        if self.drag.is_none() {
            let placed = |pose: Pose| {
                Transform::from_scale_rotation_translation(
                    DVec3::ONE,
                    pose.rotation.as_dquat(),
                    pose.translation.as_dvec3(),
                )
            };
            self.place = pivot(cx).filter(|pose| screen.project(pose.translation).is_some()).map(placed);
        }
        let [x_color, y_color, z_color] =
            cx.colours.axes.map(|it| transform_gizmo::Color32::from_rgb(it.r(), it.g(), it.b()));
        let (min, max) = (screen.rect.min, screen.rect.max);
        let snaps = view.snap.always != modifiers.command;
        let is_square = |place: Transform| {
            Vec3::AXES.iter().all(|&axis| (pose_of(&place).rotation * axis).abs().max_element() > 0.99999)
        };
        self.lands =
            snaps && view.tool == Tool::Move && (!view.local_axes || self.place.is_some_and(is_square));
        self.inner.update_config(GizmoConfig {
            view_matrix: DMat4::from_rotation_translation(
                camera.rotation().as_dquat().normalize(),
                camera.eye().as_dvec3(),
            )
            .inverse()
            .into(),
            projection_matrix: screen.lens.clip_from_view().as_dmat4().into(),
            viewport: transform_gizmo::Rect { min: (min.x, min.y).into(), max: (max.x, max.y).into() },
            modes,
            // A scale along other axes than the object's own would shear it.
            orientation: if view.local_axes || view.tool == Tool::Scale {
                GizmoOrientation::Local
            } else {
                GizmoOrientation::Global
            },
            snapping: snaps && !self.lands,
            snap_angle: view.snap.degrees.to_radians(),
            snap_distance: view.snap.metres,
            snap_scale: view.snap.scale,
            visuals: GizmoVisuals {
                x_color,
                y_color,
                z_color,
                inactive_alpha: 0.85,
                stroke_width: 3.0,
                gizmo_size: 80.0,
                ..GizmoVisuals::default()
            },
            pixels_per_point: ui.ctx().pixels_per_point(),
            ..GizmoConfig::default()
        });
    }

    fn update(
        &mut self,
        at: Option<Pos2>,
        drag_started: bool,
        dragging: bool,
    ) -> Option<(GizmoResult, Vec<Transform>)> {
        let cursor_pos = at.map_or((0.0, 0.0), |at| (at.x, at.y));
        self.inner.update(
            GizmoInteraction { cursor_pos, hovered: at.is_some(), drag_started, dragging },
            &[self.place?],
        )
    }

    /// Says whether the press took hold of it.
    pub(crate) fn begin(&mut self, cx: &Cx, at: Pos2) -> bool {
        let Some(place) = self.place else { return false };
        self.update(Some(at), true, true);
        self.drag = self.inner.is_focused().then(|| Dragging {
            scene: cx.editor.scene().clone(),
            start: pose_of(&place),
            sent: None,
        });
        self.drag.is_some()
    }

    pub(crate) fn drag(&mut self, cx: &mut Cx, screen: &Screen, at: Pos2) {
        let Some((result, moved)) = self.update(Some(at), false, true) else { return };
        let (Some(drag), Some(&place)) = (&mut self.drag, moved.first()) else { return };
        self.place = Some(place);
        let scale = Affine3A::from_scale(DVec3::from(place.scale).as_vec3().max(Vec3::splat(0.01)));
        let mut by = affine(&pose_of(&place)) * scale * affine(&drag.start.inverse());
        let nodes =
            drag.scene.topmost(cx.editor.selection()).into_iter().filter_map(|id| drag.scene.node(id));
        let (label, transforms) = match result {
            GizmoResult::Translation { .. } => {
                let mut step =
                    crate::parts::rounded(pose_of(&place).translation - drag.start.translation, 1e3);
                if self.lands {
                    step = cx.editor.snapped_step(&drag.scene, drag.start.translation, step, screen.ray(at));
                }
                by = Affine3A::from_translation(step);
                ("move", nodes.map(|node| poses::shifted(node, step)).collect())
            }
            GizmoResult::Scale { .. } => ("scale", nodes.map(|node| poses::transformed(node, &by)).collect()),
            _ => ("rotate", nodes.map(|node| poses::transformed(node, &by)).collect()),
        };
        let shaped = cx.editor.shaping().and_then(|it| it.transformed(&drag.scene, &by));
        let edit = shaped.unwrap_or_else(|| Edit::Many(label, vec![Edit::SetTransforms(transforms)]));
        if drag.sent.replace(edit.clone()).as_ref() != Some(&edit) {
            cx.send(Intent::Preview(edit));
        }
    }

    pub(crate) fn end(&mut self) {
        self.drag = None;
        self.update(None, false, false);
    }

    pub(crate) fn paint(&mut self, ui: &Ui, hover: Option<Pos2>, hidden: bool) {
        if self.place.is_none() || hidden {
            return;
        }
        if self.drag.is_none() {
            self.update(hover, false, false);
        }
        let drawn = self.inner.draw();
        let mut mesh = egui::Mesh { indices: drawn.indices, ..egui::Mesh::default() };
        for (at, [r, g, b, a]) in drawn.vertices.into_iter().zip(drawn.colors) {
            let color = Color32::from(Rgba::from_rgba_premultiplied(r, g, b, a));
            mesh.vertices.push(egui::epaint::Vertex { pos: at.into(), uv: egui::epaint::WHITE_UV, color });
        }
        ui.painter().add(mesh);
    }
}
