//! How deep each point of a cloth may go into its wearer's colliders. Capsules only roughly fit a body, so a
//! collar is often inside one, and an arm's sweeps through the seam. Pushing those points out would rip them off
//! the points that are held there.

use glam::Vec3;

use super::SoftInput;
use super::collide::SoftObstacle;
use super::instance::SoftInstance;
use super::worn::PUSH_SHARE;
use crate::geometry::Pose;

/// Where an obstacle is in the world.
pub(super) struct ObstaclePoses {
    /// In the project, if it is a collider.
    pub rest: Option<Pose>,
    /// Before the tick, and now.
    pub path: [Pose; 2],
    /// Of the island.
    pub origin: Vec3,
}

/// A point may go as deep as its skin or its pin would carry it, less what the wearer may push it. A worn point
/// may also go as deep as it is modelled.
pub(super) fn leeways(
    body: &SoftInstance,
    obstacle: &SoftObstacle,
    poses: &ObstaclePoses,
    input: &SoftInput,
) -> Vec<f32> {
    let def = &input.now.cooked().def.soft_bodies[body.index];
    let Ok(cooked_mesh) = def.soft_mesh.cooked() else { return Vec::new() };
    let (net, share) = (&body.constraints.net, PUSH_SHARE);
    // Each of these leads to the space in which the obstacle begins the tick.
    let start = poses.path[0].append_translation(-poses.origin);
    let depths = |pose: Pose| obstacle.depths(pose, cooked_mesh.radius);
    let at_rest = poses.rest.map(|rest| depths(start * rest.inv_mul(&def.pose)));
    let [before, now] =
        poses.path.map(|pose| depths(start * pose.append_translation(-body.origin).inverse()));

    if let Some((state, mesh)) = body.worn.as_ref().zip(cooked_mesh.worn.as_ref()) {
        let leeway = |(at, point): (usize, &super::Point)| {
            let skinned = before(state.places[0][at]).max(now(state.places[1][at]));
            let push = mesh.distances[point.source as usize] * state.weight * share;
            at_rest.as_ref().map_or(0.0, |depth| depth(point.rest)).max(skinned - push)
        };
        return net.points.iter().enumerate().map(leeway).collect();
    }
    let motions: Vec<_> =
        def.attachments.iter().map(|it| it.motion(input.now.bodies(), input.rigs)).collect();
    let leeway = |(point, &(way, pin)): (&super::Point, &(f32, u32))| {
        let Some(group) = net.points[pin as usize].pin.filter(|_| way.is_finite()) else { return 0.0 };
        let carried =
            motions[group as usize].transform_point3(def.pose * cooked_mesh.start[point.source as usize]);
        (now(carried - body.origin) - way * share).max(0.0)
    };
    net.points.iter().zip(&body.constraints.nearest_pins).map(leeway).collect()
}
