//! Parts that do not work together.

use super::{Fix, Problem};
use crate::geometry::{Bounds, Solid, affine};
use crate::parts::{Part, Shape};
use crate::sim::{Scene, SceneNode};

/// A collider is astray when the gap to its mesh is over this share of the mesh's size.
const ASTRAY_GAP: f32 = 0.1;

pub(crate) fn of_bodies(scene: &Scene, problems: &mut Vec<Problem>) {
    let def = &scene.def;
    let mut solid = vec![false; def.bodies.len()];
    def.colliders
        .iter()
        .filter(|c| !c.trigger)
        .filter_map(|c| c.mount.body)
        .for_each(|body| solid[body.0] = true);
    for (index, body) in def.bodies.iter().enumerate() {
        if !solid[index] && def.is_dynamic(Some(crate::physics::BodyIndex(index))) {
            let text = format!(
                "{:?} is dynamic but has no solid collider, so it falls through everything",
                scene.name(body.object)
            );
            let has_mesh = scene.subtree(body.object).iter().any(|node| node.render_mesh.is_some());
            problems.push(Problem {
                fix: has_mesh.then_some(Fix::Refit { object: body.object }),
                ..Problem::warning([body.object], text)
            });
        }
    }
}

pub(crate) fn of_joints(scene: &Scene, problems: &mut Vec<Problem>) {
    for node in &scene.nodes {
        let (id, name) = (node.object.id, &node.object.name);
        if node
            .object
            .parts
            .iter()
            .filter_map(Part::joint)
            .any(|joint| joint.to.is_some_and(|to| scene.node(to).is_none()))
        {
            problems.push(Problem::error(
                [id],
                format!("{name:?} has a joint to a node that is no longer in its file"),
            ));
        }
    }
    let def = &scene.def;
    for joint in def.joints.iter().filter(|joint| !def.joint_acts(joint)) {
        let text = format!(
            "The joint of {:?} holds nothing: it needs a dynamic body at one end only, or two different ones",
            scene.name(joint.object)
        );
        problems
            .push(Problem::warning([joint.object], text).fixed_by(Fix::MakeDynamic { object: joint.object }));
    }
}

pub(crate) fn of_colliders(scene: &Scene, problems: &mut Vec<Problem>) {
    let with_parts = scene.nodes.iter().filter(|node| !node.object.parts.is_empty());
    with_parts.for_each(|node| colliders(scene, node, problems));
}

fn colliders(scene: &Scene, node: &SceneNode, problems: &mut Vec<Problem>) {
    let (id, name) = (node.object.id, &node.object.name);
    let solids = || scene.def.colliders[node.colliders.clone()].iter().filter(|collider| !collider.trigger);
    if scene.def.is_dynamic(node.body)
        && solids().any(|collider| matches!(collider.solid, Solid::Triangles { .. }))
    {
        let text = format!(
            "{name:?} is a triangle mesh on a dynamic body: it is hollow and slow, and catches on the level"
        );
        problems.push(Problem::warning([id], text).fixed_by(Fix::Refit { object: id }));
    }
    let Some(render_mesh) = &node.render_mesh else {
        let has_no_look =
            node.object.look.as_ref().is_none_or(|look| !matches!(look, crate::project::Look::Node { .. }));
        if has_no_look
            && node.triangles.is_none()
            && node.object.colliders().any(|collider| collider.shape == Shape::Mesh)
        {
            problems.push(Problem::error(
                [id],
                format!("{name:?} has a mesh collider but no mesh; choose another shape"),
            ));
        }
        return;
    };
    let mesh = render_mesh.whole.bounds().transformed(&node.world_from_object);
    let shapes: Bounds =
        solids().map(|collider| collider.solid.bounds().transformed(&affine(&collider.mount.pose))).collect();
    let gap = mesh.non_empty().zip(shapes.non_empty()).map_or(0.0, |(mesh, shapes)| mesh.distance(shapes));
    if gap > 0.0 && gap > ASTRAY_GAP * mesh.size().max_element() {
        let text = format!("The collider of {name:?} is {gap:.2} m away from its mesh");
        problems.push(Problem::warning([id], text).fixed_by(Fix::Refit { object: id }));
    }
}

pub(crate) fn of_zones(scene: &Scene, problems: &mut Vec<Problem>) {
    scene.nodes.iter().for_each(|node| zone(node, problems));
}

fn zone(node: &SceneNode, problems: &mut Vec<Problem>) {
    let Some(zone) = node.object.parts.iter().find_map(Part::zone) else { return };
    let trigger = zone.fills_triggers();
    if node.object.colliders().all(|collider| collider.trigger != trigger) {
        let needs = if trigger { "a trigger collider to fill" } else { "a solid collider to cover" };
        let problem = Problem::warning(
            [node.object.id],
            format!("The zone of {:?} does nothing: it needs {needs}", node.object.name),
        );
        let fix = node.object.colliders().next().map(|_| Fix::SetTrigger { object: node.object.id, trigger });
        problems.push(Problem { fix, ..problem });
    }
}
