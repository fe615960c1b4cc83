//! Edits that put objects somewhere.

use glam::{Affine3A, Vec3};

use super::part_rules::waypoints_mut;
use super::{Edit, Staging};
use crate::geometry::{Bounds, Pose, Solid, affine};
use crate::parts::{ObjectId, Part, Transform, rounded};
use crate::physics::collision::Placed;
use crate::physics::{ColliderIndex, CookedDef};
use crate::sim::{Scene, SceneNode};

/// How far below an object a floor is looked for, in metres.
const DROP_RANGE: f32 = 1000.0;

/// A node's transform after a step in the world. Only its position changes.
pub fn shifted(node: &SceneNode, by: Vec3) -> (ObjectId, Transform) {
    let transform = node.object.transform;
    let local = node.world_from_parent.inverse().transform_vector3(by);
    (node.object.id, Transform { position: rounded(transform.position + local, 1e5), ..transform })
}

/// A node's transform after a move in the world. What the move leaves alone keeps its exact numbers.
pub(crate) fn transformed(node: &SceneNode, by: &Affine3A) -> (ObjectId, Transform) {
    let old = node.object.transform;
    let mut new = Transform::from_affine(&(node.world_from_parent.inverse() * *by * node.world_from_object));
    let before = Transform::from_affine(&old.affine());
    if new.scale.abs_diff_eq(before.scale, 1e-4 * before.scale.abs().max_element())
        && before.scale.signum() == old.scale.signum()
    {
        new.scale = old.scale;
    }
    if new.rotation.abs_diff_eq(before.rotation, 1e-3) && new.scale.signum() == old.scale.signum() {
        new.rotation = old.rotation;
    }
    (node.object.id, new)
}

/// Adds a point of the world to the end of an object's route. `None` if it cannot have one.
pub(crate) fn add_waypoint(node: &SceneNode, point: Vec3) -> Option<Edit> {
    let extend = |(which, part): (_, &Part)| {
        let mut part = part.clone();
        waypoints_mut(&mut part)?.push(rounded(node.stance().inverse_transform_point(point), 1e2));
        Some(Edit::Many("add waypoint", vec![Edit::SetPart { object: node.object.id, which, part }]))
    };
    node.object.indexed_parts().find_map(extend)
}

/// Makes the bodies at or under `objects` start where they are now. A spawned one is passed over, as its
/// start is that of every copy of its prefab.
pub(crate) fn keep_pose(staging: &Staging, objects: &[ObjectId]) -> Edit {
    let scene = staging.scene;
    let under =
        scene.topmost(objects).into_iter().filter(|id| !id.is_spawned()).flat_map(|id| scene.subtree(id));
    let owns_body =
        |node: &&SceneNode| node.body.is_some_and(|it| scene.def.bodies[it.0].object == node.object.id);
    let bodies: Vec<_> = under.filter(owns_body).collect();
    let kept = |node: &&SceneNode| {
        // A body under another that is also kept has been carried that far already.
        let carrier = node.parent.and_then(|parent| scene.nodes[parent].body);
        let carried = staging.travel(carrier.filter(|_| bodies.iter().any(|other| other.body == carrier)));
        let travel = carried.unwrap_or(Pose::IDENTITY).inverse() * staging.travel(node.body)?;
        Some(transformed(node, &affine(&travel)))
    };
    Edit::Many("keep pose", vec![Edit::SetTransforms(bodies.iter().filter_map(kept).collect())])
}

/// Lets each object down onto what is below it, or up out of the floor. `cooked` is the scene's own.
/// A spawned object takes its whole copy along, as to move it in its prefab would lift or sink the other copies.
pub(crate) fn drop_to_floor(scene: &Scene, cooked: &CookedDef, objects: &[ObjectId]) -> Option<Edit> {
    let whole = |&id: &ObjectId| if id.is_spawned() { id.instance().root() } else { id };
    let roots = scene.topmost(&Vec::from_iter(objects.iter().map(whole)));
    let moving: Vec<_> =
        roots.iter().flat_map(|&id| scene.subtree(id)).map(|node| node.colliders.clone()).collect();
    let is_floor = |index: &ColliderIndex| {
        let collider = &scene.def.colliders[index.0];
        // A spawned copy is not there at the start.
        !collider.trigger
            && !collider.object.is_spawned()
            && !moving.iter().any(|range| range.contains(&index.0))
    };
    let floors: Vec<_> = cooked.colliders().filter(is_floor).collect();
    let dropped = |&id: &ObjectId| {
        let node = scene.node(id)?;
        let origin = Bounds::around(node.world_from_object.translation.into(), Vec3::splat(1e-3));
        let bounds = scene.subtree_bounds(id).non_empty().unwrap_or(origin);
        let raise = bounds.size().y * 0.5;
        let column = Bounds { min: bounds.min - Vec3::Y * DROP_RANGE, max: bounds.max };
        let mut nearest = f32::MAX;
        for (solid, pose, margin) in feet(scene, id, bounds) {
            let Some(shape) = solid.shape() else { continue };
            let foot = Placed { shape: &*shape, pose: pose.append_translation(Vec3::Y * raise), margin };
            for &index in &floors {
                let (def, shape) = (&scene.def.colliders[index.0], &**cooked.shape(index));
                if column.overlaps(shape.compute_aabb(&def.mount.pose).into()) {
                    let floor = Placed { shape, pose: def.mount.pose, margin: def.margin };
                    let hit = foot.cast(&floor, Vec3::NEG_Y, DROP_RANGE).filter(|hit| hit.distance > 0.0);
                    nearest = hit.map_or(nearest, |hit| hit.distance.min(nearest));
                }
            }
        }
        (nearest < f32::MAX).then(|| shifted(node, rounded(Vec3::Y * (raise - nearest), 1e4)))
    };
    let moves: Vec<_> = roots.iter().filter_map(dropped).collect();
    (!moves.is_empty()).then(|| Edit::Many("drop to floor", vec![Edit::SetTransforms(moves)]))
}

/// What an object lands on: its convex colliders if it has only such, and else its box.
fn feet(scene: &Scene, object: ObjectId, bounds: Bounds) -> Vec<(Solid, Pose, f32)> {
    let colliders =
        scene.subtree(object).iter().flat_map(|node| &scene.def.colliders[node.colliders.clone()]);
    let feet: Vec<_> = colliders.map(|it| (it.solid.clone(), it.mount.pose, it.margin)).collect();
    if !feet.is_empty() && feet.iter().all(|(solid, ..)| !matches!(solid, Solid::Triangles { .. })) {
        return feet;
    }
    vec![(Solid::Box { half: bounds.size() * 0.5 }, Pose::from_translation(bounds.centre()), 0.0)]
}
