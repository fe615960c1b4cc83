//! Pulling a body, a soft body or a limb's target about while the run plays.

use egui::{Pos2, Ui};
use glam::Vec3;

use crate::editor::{Editor, Hand, Intent, Staging};
use crate::geometry::Ray;
use crate::parts::ObjectId;
use crate::ui::Cx;
use crate::ui::viewport::Screen;
use crate::ui::viewport::marks::marked_point;

pub(crate) struct Grip {
    object: ObjectId,
    /// In the object's own axes.
    point: Vec3,
    /// Where that was in the world when it was taken.
    taken_at: Vec3,
}

impl Grip {
    /// On its target. `None` if the object is no limb or look-at.
    pub(crate) fn on_limb(editor: &Editor, object: ObjectId) -> Option<Self> {
        let def = &editor.scene().def;
        let has_target = def.limb_of(object).is_some() || def.look_ats.iter().any(|it| it.object == object);
        let node = editor.scene().node(object).filter(|_| has_target)?;
        Some(Self { object, point: Vec3::ZERO, taken_at: marked_point(&editor.staging(), node) })
    }

    /// On what a ray meets first, if that is soft or dynamic.
    pub(crate) fn along(editor: &Editor, ray: Ray) -> Option<Self> {
        let (hit, staging, def) = (editor.pick(ray)?, editor.staging(), &editor.scene().def);
        if let Some(shape) = staging.soft(hit.object) {
            let held = shape.nearest(|point| (shape.point(point), hit.point))?;
            return Some(Self {
                object: hit.object,
                point: shape.net.rest(held),
                taken_at: shape.point(held),
            });
        }
        let body = editor.body_at(hit.object, hit.point)?;
        let point = staging.state(body)?.pose.inverse_transform_point(hit.point);
        Some(Self { object: def.bodies[body.0].object, point, taken_at: hit.point })
    }

    /// Pulls toward the pointer, and draws a line to it.
    pub(crate) fn pull(&self, ui: &Ui, cx: &mut Cx, screen: &Screen, pointer: Pos2) {
        let Self { object, point, taken_at } = *self;
        let target =
            screen.ray(pointer).meet_plane(taken_at, screen.lens.camera.forward()).unwrap_or(taken_at);
        cx.send(Intent::Hold(Hand::Grab { object, point, target }));
        if let Some(held) = self.place(&cx.editor.staging()).and_then(|held| screen.project(held)) {
            ui.painter().line_segment([held, pointer], (2.0, cx.colours.selected));
            ui.painter().circle_filled(held, 4.0, cx.colours.selected);
        }
    }

    /// Where the held point is now. A limb's target is at the pointer, and needs no line.
    fn place(&self, staging: &Staging) -> Option<Vec3> {
        if let Some(shape) = staging.soft(self.object) {
            return Some(shape.point(shape.nearest(|it| (shape.net.rest(it), self.point))?));
        }
        let node = staging.scene.node(self.object).filter(|_| staging.limb(self.object).is_none())?;
        Some(staging.state(node.body?)?.pose * self.point)
    }
}
