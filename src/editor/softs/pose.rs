//! Makes a soft body start as it lies now.

use glam::{Affine3A, Vec3};

use super::changed;
use crate::editor::{Edit, Editor, Run, poses};
use crate::geometry::Bounds;
use crate::parts::{ObjectId, rounded};
use crate::physics::soft::{Attachment, SoftShape};
use crate::sim::Scene;

impl Editor {
    /// The edits that keep the poses of the soft bodies at or under `objects`, whose rigid bodies are
    /// kept too. Says which cannot be.
    pub(in crate::editor) fn keep_soft_poses(&mut self, objects: &[ObjectId]) -> Vec<Edit> {
        let (scene, mut edits) = (self.scene().clone(), Vec::new());
        let run = self.run().filter(|run| run.scene.def == scene.def).cloned();
        let is_kept = |id: ObjectId| {
            !id.is_spawned() && scene.lineage(id).any(|node| objects.contains(&node.object.id))
        };
        for object in scene.def.soft_bodies.iter().map(|soft| soft.object).filter(|&id| is_kept(id)) {
            let name = scene.name(object);
            if scene.soft(object).is_some_and(|soft| soft.settings().worn.is_some()) {
                self.tell(format!("{name:?} is worn, and always starts on its skin"));
                continue;
            }
            let Some(run) = &run else {
                self.tell(format!("{name:?} is still being simulated; keep its pose again in a moment"));
                continue;
            };
            match run.moment.soft_shapes.iter().find(|shape| shape.object == object) {
                Some(shape)
                    if shape.soft_mesh.cooked().is_ok_and(|it| it.start.len() < shape.positions.len()) =>
                {
                    self.tell(format!("{name:?} has torn, and a tear cannot be kept; go back to before it"));
                }
                shape => edits.extend(shape.and_then(|shape| kept(&scene, run, shape, is_kept))),
            }
        }
        edits
    }
}

fn kept(scene: &Scene, run: &Run, shape: &SoftShape, is_kept: impl Fn(ObjectId) -> bool) -> Option<Edit> {
    let (def, frame) = (scene.soft(shape.object)?, &run.moment.frame);
    let cooked_mesh = def.soft_mesh.cooked().ok()?;
    let stays = |holder: &Attachment| matches!(holder, Attachment::Body { body, .. } if is_kept(scene.def.bodies[body.0].object));
    let undone = |holder: &Attachment| holder.motion(&frame.bodies, &frame.rigs).inverse();
    // A cape goes back with its wearer, and an object goes on with a parent that is kept.
    let whole = match &def.attachments[..] {
        _ if stays(&def.parent) => Some(&def.parent),
        [only] if !stays(only) => Some(only),
        _ => None,
    };
    let back = whole.map_or(Affine3A::IDENTITY, undone);
    let place = |(point, now): (&crate::physics::soft::Point, Vec3)| {
        let holder = point.pin.map(|pin| &def.attachments[pin as usize]);
        let own = holder.filter(|&it| !stays(it) && Some(it) != whole).map_or(Affine3A::IDENTITY, undone);
        (back * own).transform_point3(now) - def.pose.translation
    };
    let places: Vec<_> = cooked_mesh.net.points.iter().zip(shape.points()).map(place).collect();
    // What is loose takes its object along, so that the gizmo stays on it.
    let at_rest = Bounds::of(cooked_mesh.net.points.iter().map(|point| def.pose.rotation * point.rest));
    let moved = rounded(Bounds::of(places.iter().copied()).centre() - at_rest.centre(), 1e3);
    let moved = if def.attachments.is_empty() { moved } else { Vec3::ZERO };
    let mut marks = cooked_mesh.marks.clone();
    let shift = |(point, place): (u32, Vec3)| {
        (point, def.pose.rotation.inverse() * (place - moved) - cooked_mesh.net.rest(point))
    };
    marks.pose = (0..).zip(places).map(shift).collect();
    let posed = changed(scene, def.object, "keep pose", |settings| {
        (settings.edits, settings.velocity) = (cooked_mesh.edits_for(&marks), Vec3::ZERO);
    });
    let carried = (moved != Vec3::ZERO).then_some(poses::shifted(scene.node(def.object)?, moved));
    Some(Edit::Many("keep pose", vec![posed, Edit::SetTransforms(carried.into_iter().collect())]))
}
