//! Handles on a walker's resting spots.

use glam::Vec3;

use super::{DragConstraint, Handle};
use crate::editor::Edit;
use crate::parts::{Transform, rounded};
use crate::physics::gait::LegDef;
use crate::sim::{Scene, SceneNode};

impl Handle {
    /// The label of a resting spot, which is drawn as an X.
    pub const RESTING_SPOT: &str = "resting spot";
}

/// For a walker, or one of its legs.
pub(crate) fn of_walker(scene: &Scene, node: &SceneNode) -> Vec<Handle> {
    let Some((_, walker)) = scene.walker_of(node.object.id) else { return Vec::new() };
    let body = scene.def.bodies[walker.body.0].pose;
    let handle = |leg: &LegDef| {
        let node = scene.node(leg.object)?;
        let (id, transform, parent_from_world) =
            (leg.object, node.object.transform, node.world_from_parent.inverse());
        Some(Handle::new(
            body.transform_point(leg.spot),
            DragConstraint::Plane(Vec3::Y),
            Handle::RESTING_SPOT,
            move |drag| {
                let spot = body.inverse_transform_point(drag.to).with_y(0.0).map(|x| drag.metres(x));
                let position = rounded(parent_from_world.transform_point3(body.transform_point(spot)), 1e4);
                let words = format!("{} m out, {} m forward", spot.x.abs(), spot.z);
                (Edit::SetTransforms(vec![(id, Transform { position, ..transform })]), words)
            },
        ))
    };
    walker.legs.iter().filter_map(handle).collect()
}
