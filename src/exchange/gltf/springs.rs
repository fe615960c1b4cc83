//! Spring chains as `VRMC_springBone`, with all the round shapes that they meet.

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use super::Exporter;
use crate::geometry::affine;
use crate::parts::{InstanceId, SpringChain, SpringContact};
use crate::physics::{Anchor, SpringDef, SpringForm, SpringShapeDef};
use crate::sim::authored::extras::Helper;
use crate::sim::authored::{EXTENDED_COLLIDER, SPRING_BONE, VrmJoint};

/// A reader without the extended shapes gets a plane as a ball of this many metres, and for a shape that keeps
/// springs in, a point this far away.
const FAR: f32 = 1000.0;

pub(crate) fn write(exporter: &mut Exporter) {
    let scene = exporter.scene;
    for spring in &scene.def.springs {
        let colliders: Vec<_> = spring
            .net
            .shapes
            .iter()
            .zip(&spring.holders)
            .map(|(shape, holder)| collider(exporter, shape, holder, spring.roots[0].instance()))
            .collect();
        let links = &spring.net.links;
        // VRM has no branches, so each branch but the first is a spring of its own.
        let next = |at: usize| {
            let follows = |&child: &usize| {
                links[child].parent == Some(at)
                    && links[child].chain == links[at].chain
                    && links[child].rest[0].distance(links[at].rest[1]) < links[at].length() * 1e-3
            };
            (at..links.len()).find(follows)
        };
        for first in
            (0..links.len()).filter(|&at| links[at].parent.is_none_or(|parent| next(parent) != Some(at)))
        {
            let path: Vec<_> = std::iter::successors(Some(first), |&at| next(at)).collect();
            write_path(exporter, spring, &path, &colliders);
        }
        for (&root, chain) in spring.roots.iter().zip(&spring.net.chains) {
            losses(spring, chain).for_each(|text| exporter.notes.add(text, scene.name(root)));
        }
    }
    if !scene.def.springs.is_empty() {
        exporter.out.json["extensions"][SPRING_BONE]["specVersion"] = "1.0".into();
    }
}

/// A bone's place among the scene's nodes.
fn node_of(exporter: &Exporter, bone: crate::physics::BoneRef) -> usize {
    let object = exporter.scene.def.rigs.bones[bone.0].object;
    exporter.scene.index_of(object).expect("each bone is a node")
}

fn write_path(exporter: &mut Exporter, spring: &SpringDef, path: &[usize], colliders: &[usize]) {
    let (scene, links) = (exporter.scene, &spring.net.links);
    let (first, last) = (&links[path[0]], path[path.len() - 1]);
    let chain = &spring.net.chains[first.chain];
    let joint = |&at: &usize| {
        let VrmJoint { stiffness, gravity, direction, drag, radius } =
            VrmJoint::of(&links[at], chain, scene.def.settings.gravity);
        json!({
            "node": exporter.placed[node_of(exporter, spring.bones[at])].node,
            "hitRadius": radius,
            "stiffness": stiffness,
            "gravityPower": gravity,
            "gravityDir": direction,
            "dragForce": drag,
        })
    };
    let mut joints: Vec<_> = path.iter().map(joint).collect();
    joints.push(json!({"node": end_node(exporter, spring, last)}));
    let name = &scene.nodes[node_of(exporter, spring.bones[path[0]])].object.name;
    let mut written = json!({"name": name, "joints": joints});
    if !first.meets.is_empty() {
        let group =
            json!({"colliders": Vec::from_iter(first.meets.iter().map(|pair| colliders[pair.shape]))});
        written["colliderGroups"] =
            json!([exporter.out.share(&["extensions", SPRING_BONE, "colliderGroups"], group)]);
    }
    let centre = holder_node(exporter, &spring.wearer).filter(|_| spring.net.chains[0].inertia < 0.5);
    centre.inspect(|&centre| written["center"] = centre.into());
    exporter.out.push(&["extensions", SPRING_BONE, "springs"], written);
}

/// The node at a link's tail. One is added unless a leaf is there already.
fn end_node(exporter: &mut Exporter, spring: &SpringDef, link: usize) -> usize {
    let (nodes, at, link) =
        (&exporter.scene.nodes, node_of(exporter, spring.bones[link]), &spring.net.links[link]);
    let is_there = |&child: &usize| {
        nodes[child].parent == Some(at)
            && nodes[child].world_from_object.translation.distance(link.rest[1].into()) < link.length() * 1e-3
            && nodes[child]
                .bone
                .is_some_and(|bone| exporter.scene.def.springs.iter().all(|it| !it.bones.contains(&bone)))
    };
    match (at + 1..nodes[at].end).find(is_there) {
        Some(child) => exporter.placed[child].node,
        None => {
            let (name, local) =
                (format!("{} end", nodes[at].object.name), Affine3A::from_translation(link.tail));
            exporter.out.add_helper(Some(exporter.placed[at].space), &name, local, Helper::Other)
        }
    }
}

/// `None` for the world.
fn holder_node(exporter: &Exporter, holder: &Anchor) -> Option<usize> {
    let at = match holder {
        Anchor::Bone(bone) => node_of(exporter, *bone),
        Anchor::Mount(mount) => exporter.scene.index_of(exporter.scene.def.bodies[mount.body?.0].object)?,
    };
    Some(exporter.placed[at].node)
}

/// `instance` is the level, or the copy that the shape is of.
fn collider(exporter: &mut Exporter, shape: &SpringShapeDef, holder: &Anchor, instance: InstanceId) -> usize {
    let at = exporter.scene.index_of(instance.object(shape.object)).expect("each shape is on a node");
    let world_from_holder = match holder {
        Anchor::Bone(_) => exporter.scene.nodes[at].world_from_object,
        Anchor::Mount(mount) => affine(&mount.pose),
    };
    let node = exporter.placed[at].node;
    let world_from_node = exporter.out.world(Some(node));
    let local = |point: Vec3| world_from_node.inverse().transform_point3(point);
    let [start, end] = shape.ends.map(|end| world_from_holder.transform_point3(end));
    let round = |mut fields: Value| {
        (fields["offset"], fields["radius"]) = (json!(local(start)), shape.radius.into());
        if start == end {
            return json!({"sphere": fields});
        }
        fields["tail"] = json!(local(end));
        json!({"capsule": fields})
    };
    let ball = |centre: Vec3, radius: f32| json!({"sphere": {"offset": local(centre), "radius": radius}});
    let (plain, extended) = match shape.form {
        SpringForm::Capsule => (round(json!({})), None),
        SpringForm::InsideCapsule => (ball(start - Vec3::Y * FAR, 0.0), Some(round(json!({"inside": true})))),
        SpringForm::Plane => {
            let out = (end - start).normalize();
            let normal = (world_from_node.matrix3.transpose() * out).normalize();
            (ball(start - out * FAR, FAR), Some(json!({"plane": {"offset": local(start), "normal": normal}})))
        }
    };
    let mut written = json!({"node": node, "shape": plain});
    if let Some(shape) = extended {
        written["extensions"][EXTENDED_COLLIDER] = json!({"specVersion": "1.0", "shape": shape});
    }
    exporter.out.share(&["extensions", SPRING_BONE, "colliders"], written)
}

fn losses(spring: &SpringDef, chain: &SpringChain) -> impl Iterator<Item = &'static str> {
    let (net, shared) = (&spring.net, &spring.net.chains[0]);
    let overlaps = net.links.iter().flat_map(|link| &link.meets).any(|pair| pair.allowance > 1e-3);
    let losses = [
        (!net.panels.is_empty(), "VRM cannot tie spring chains, so a leg can pass between them"),
        (chain.contact == SpringContact::Links, "VRM's springs collide only at the end of each bone"),
        (shared.level, "VRM's springs do not meet the level"),
        (!spring.solids.is_empty(), "VRM's springs do not meet their wearer's boxes, hulls and meshes"),
        (overlaps, "VRM pushes a spring out of a collider that it was modelled in"),
        (chain.limit.is_some() || chain.hinge.is_some(), "VRM's springs have no limits"),
        (
            net.links.iter().any(VrmJoint::loses_damping),
            "a spring's damping becomes drag, so it trails further behind a moving wearer",
        ),
        (chain.follow < 1.0 && net.tiers.len() > 1, "in VRM each spring bone follows the one before in full"),
        (
            chain.sag < 1.0 && chain.gravity > 0.0,
            "a spring that does not sag loses its droop when its wearer leans",
        ),
        (
            0.0 < shared.inertia && shared.inertia < 1.0,
            "VRM's springs feel all of their wearer's motion or none",
        ),
        (shared.weight < 1.0, "VRM's springs have no weight"),
    ];
    losses.into_iter().filter_map(|(is_lost, text)| is_lost.then_some(text))
}
