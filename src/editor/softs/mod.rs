//! Making soft bodies, and editing their points and sticks.

mod actions;
mod hanging;
mod making;
mod pose;
mod sticks;
mod stroke;
mod wearing;

use std::sync::Arc;

pub use actions::SoftAction;
pub use making::SoftForm;
pub(super) use sticks::PointSelection;
pub(crate) use sticks::{Brush, StickMesh};
pub use sticks::{Mark, StickTool};
pub use stroke::{Stroke, StrokeMode};
pub use wearing::make_worn;

use super::{Edit, Staging};
use crate::model::{Appearance, Surface};
use crate::parts::{ObjectId, Part, PartKind, PartRef, SoftBody};
use crate::physics::soft::SoftShape;
use crate::sim::{Scene, SceneNode};

impl Staging<'_> {
    /// A soft body's points at the playhead. `None` for anything else.
    pub fn soft(&self, object: ObjectId) -> Option<SoftShape> {
        let def = self.scene.soft(object).filter(|_| self.has(object))?;
        let run = self
            .run
            .and_then(|run| Some((run, run.moment.soft_shapes.iter().find(|shape| shape.object == object)?)));
        // At the start there is no need to wait for the run, so a drag is followed at once.
        let is_stale =
            run.is_none_or(|(run, _)| run.moment.frame.tick == 0 && run.scene.soft(object) != Some(def));
        match is_stale && def.soft_mesh.cooked_if_quick().is_some() {
            true => def.shape_at_start().cloned(),
            false => run.map(|(_, shape)| shape.clone()),
        }
    }

    /// A soft body's surfaces, in the world. Cloth shows its back, and a torn body its inside.
    pub(super) fn soft_surfaces(&self, node: &SceneNode) -> Option<Vec<Surface>> {
        node.object.soft_body()?;
        let (shape, render_mesh) = (self.soft(node.object.id)?, node.render_mesh.as_ref()?);
        let surface = |(mesh, own): (&Arc<_>, &Surface)| Surface {
            mesh: Arc::clone(mesh),
            appearance: Arc::new(Appearance { double_sided: true, ..(*own.appearance).clone() }),
        };
        Some(shape.meshes().iter().zip(&render_mesh.surfaces).map(surface).collect())
    }
}

/// The edit that changes an object's soft body. It does nothing if there is none.
pub fn changed(
    scene: &Scene,
    object: ObjectId,
    label: &'static str,
    change: impl FnOnce(&mut SoftBody),
) -> Edit {
    let settings = scene.node(object).and_then(|node| node.object.soft_body().cloned());
    let set = settings.map(|mut settings| {
        change(&mut settings);
        Edit::SetPart {
            object,
            which: PartRef { kind: PartKind::SoftBody, nth: 0 },
            part: Part::SoftBody(settings),
        }
    });
    Edit::Many(label, set.into_iter().collect())
}

pub(super) fn without_lost_edits(scene: &Scene, object: ObjectId) -> Edit {
    changed(scene, object, "discard edits", |settings| {
        if let Some(Ok(cooked_mesh)) = scene.soft(object).map(|def| def.soft_mesh.cooked()) {
            settings.edits = cooked_mesh.matching_edits();
        }
    })
}
