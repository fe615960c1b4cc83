//! Springs and their colliders, from VRM 0.x's `secondaryAnimation` and from `VRMC_springBone`.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use serde_json::Value;

use super::Reader;
use super::extensions::{item, items, number, vector};
use super::vrm_joint::{VrmJoint, to_chain};
use crate::sim::springs::largest_scale;
use rigyard_core::parts::{
    ObjectId, Part, SpringBone, SpringCapsule, SpringChain, SpringCollider, SpringContact, SpringPlane,
    SpringShape, SpringSphere,
};

pub const SPRING_BONE: &str = "VRMC_springBone";
pub const EXTENDED_COLLIDER: &str = "VRMC_springBone_extended_collider";

/// VRM 0.x swings a bone that has no child as if it were this long, in its own units.
const LEAF_LENGTH: f32 = 0.07;

/// A bone that swings. Its tail is in its own axes, and `child` is the node that is there.
struct Swinger {
    node: usize,
    child: Option<usize>,
    tail: Vec3,
    joint: VrmJoint,
}

struct Spring {
    /// The root is first.
    bones: Vec<Swinger>,
    end: Option<usize>,
    centre: Option<usize>,
    /// Places among the file's colliders.
    colliders: BTreeSet<usize>,
}

/// A collider and its node. `None` if it could not be read.
type Collider = Option<(usize, SpringCollider)>;

/// `turn` is what has been done to the whole model.
pub(super) fn read(reader: &mut Reader, turn: Quat) {
    let extensions = &reader.model.file.json["extensions"];
    let (springs, colliders) = match &extensions[SPRING_BONE] {
        Value::Null => read_0(reader, &extensions["VRM"]["secondaryAnimation"]),
        newer => read_1(reader, newer),
    };
    let mut taken = BTreeSet::new();
    let mut added = Vec::new();
    for spring in &springs {
        let root = spring.bones[0].node;
        if spring.bones.iter().any(|bone| taken.contains(&bone.node)) {
            reader.note(root, "a spring is left out, as its bones are in another");
        } else if add(reader, spring, turn) {
            taken.extend(spring.bones.iter().map(|bone| bone.node));
            added.push(spring);
        }
    }
    for (index, (at, collider)) in
        colliders.into_iter().enumerate().filter_map(|(index, it)| Some((index, it?)))
    {
        let meeting = added.iter().filter(|spring| spring.colliders.contains(&index));
        let mut only: Vec<_> = meeting.map(|spring| id(spring.bones[0].node)).collect();
        if only.is_empty() {
            reader.note(at, "a spring collider that no spring meets is left out");
            continue;
        }
        if only.len() == added.len() && is_worn_by_all(reader, at, &added) {
            only.clear();
        }
        reader.add(at, Part::SpringCollider(SpringCollider { only, ..collider }));
    }
}

/// A collider that names no chain is met only by those of its wearer, and a body may be a wearer of its own.
fn is_worn_by_all(reader: &Reader, collider: usize, springs: &[&Spring]) -> bool {
    let moves = |at: usize| reader.nodes[at].parts.iter().any(|part| part.body().is_some());
    let roots = springs.iter().map(|spring| spring.bones[0].node);
    !roots.chain([collider]).any(|at| reader.lineage(at).any(moves))
}

fn id(node: usize) -> ObjectId {
    ObjectId(node as u64)
}

/// VRM's radii are in the model's metres, and ours in the units of their node.
fn scale_of(reader: &Reader, at: usize) -> f32 {
    largest_scale(&reader.model_from(at))
}

fn add(reader: &mut Reader, spring: &Spring, turn: Quat) -> bool {
    let root = spring.bones[0].node;
    let length = |bone: &Swinger| reader.model_from(bone.node).transform_vector3(bone.tail).length();
    let joints = spring
        .bones
        .iter()
        .map(|it| (VrmJoint { direction: turn * it.joint.direction, ..it.joint }, length(it)));
    let (chain, factors) = to_chain(&joints.collect::<Vec<_>>(), reader.project.settings.gravity);
    let mut pulled =
        spring.bones.iter().filter(|bone| bone.joint.gravity != 0.0).map(|bone| bone.joint.direction);
    if pulled.next().is_some_and(|first| pulled.any(|other| first.angle_between(other) > 1e-2)) {
        reader.note(root, "a spring's joints all take the direction of gravity that the first has");
    }
    let chain = SpringChain {
        radius: chain.radius / scale_of(reader, root),
        inertia: if spring.centre.is_some() { 0.0 } else { 1.0 },
        centre: spring.centre.map(id),
        end: spring.end.map(id),
        contact: SpringContact::Tails,
        keep_overlap: false,
        body: false,
        level: false,
        ..chain
    };
    let had = reader.nodes[root].parts.len();
    reader.add(root, Part::SpringChain(chain));
    if reader.nodes[root].parts.len() == had {
        return false;
    }
    for (bone, factors) in spring.bones.iter().zip(factors) {
        let is_plain = |child: usize| spring.end.is_some() || reader.model.nodes[child].is_joint;
        let tail = if bone.child.is_some_and(is_plain) { Vec3::ZERO } else { bone.tail };
        let own = SpringBone { tail, factors: Some(factors).filter(|it| *it != Default::default()) };
        if own != SpringBone::default() {
            reader.add(bone.node, Part::SpringBone(own));
        }
    }
    true
}

fn toward(reader: &Reader, node: usize, child: usize, joint: VrmJoint) -> Swinger {
    let tail =
        reader.model_from(node).inverse().transform_point3(reader.model_from(child).translation.into());
    Swinger { node, child: Some(child), tail, joint }
}

fn read_0(reader: &mut Reader, animation: &Value) -> (Vec<Spring>, Vec<Collider>) {
    let xyz = |it: &Value| Vec3::from(["x", "y", "z"].map(|axis| number(&it[axis]).unwrap_or(0.0)));
    let (mut colliders, mut groups) = (Vec::new(), Vec::new());
    for group in items(&animation["colliderGroups"]) {
        let (node, first) = (reader.placed(&group["node"]), colliders.len());
        if node.is_none() {
            reader.notes.say("a spring collider is left out, as its node is not in the scene");
        }
        colliders.extend(items(&group["colliders"]).iter().map(|it| {
            let radius = number(&it["radius"]).unwrap_or(0.0) / scale_of(reader, node?);
            let shape = SpringShape::Sphere(SpringSphere { radius, inside: false });
            // Offsets are in Unity's axes, whose Z is the other way.
            Some((
                node?,
                SpringCollider {
                    shape,
                    offset: xyz(&it["offset"]) * Vec3::new(1.0, 1.0, -1.0),
                    only: Vec::new(),
                },
            ))
        }));
        groups.push(first..colliders.len());
    }
    let mut children = vec![Vec::new(); if animation.is_null() { 0 } else { reader.nodes.len() }];
    for at in 0..children.len() {
        reader.nodes[at].parent.inspect(|&parent| children[parent].push(at));
    }
    let mut springs = Vec::new();
    for group in items(&animation["boneGroups"]) {
        let direction = group.get("gravityDir").map(xyz);
        // The specification spells it so.
        let joint = VrmJoint::read(group, "stiffiness", direction);
        let met =
            items(&group["colliderGroups"]).iter().filter_map(|it| groups.get(crate::model::index_in(it)?));
        let met: BTreeSet<_> = met.cloned().flatten().collect();
        for root in items(&group["bones"]) {
            let Some(root) = reader.placed(root) else {
                reader.notes.say("a spring is left out, as its node is not in the scene");
                continue;
            };
            let (mut bones, mut open) = (Vec::new(), vec![root]);
            while let Some(node) = open.pop() {
                open.extend(children[node].iter().rev());
                let tail = reader.nodes[node].rest.translation.normalize_or_zero() * LEAF_LENGTH;
                let leaf = Swinger { node, child: None, tail, joint };
                bones.push(children[node].first().map_or(leaf, |&child| toward(reader, node, child, joint)));
            }
            springs.push(Spring {
                bones,
                end: None,
                centre: reader.placed(&group["center"]),
                colliders: met.clone(),
            });
        }
    }
    (springs, colliders)
}

fn read_1(reader: &mut Reader, extension: &Value) -> (Vec<Spring>, Vec<Collider>) {
    if !extension["specVersion"].as_str().is_some_and(|version| version.starts_with("1.")) {
        reader.notes.say(format!("{SPRING_BONE} is not read, as its specVersion is not 1.0"));
        return Default::default();
    }
    let colliders: Vec<_> = items(&extension["colliders"]).iter().map(|it| collider_1(reader, it)).collect();
    if colliders.contains(&None) {
        reader
            .notes
            .say("a spring collider is left out, as it has no known shape or its node is not in the scene");
    }
    let mut springs = Vec::new();
    for spring in items(&extension["springs"]) {
        match spring_1(reader, extension, spring) {
            Some(spring) => springs.push(spring),
            None => reader
                .notes
                .say("a spring is left out, as it needs two or more joints, each under the one before"),
        }
    }
    (springs, colliders)
}

fn spring_1(reader: &mut Reader, extension: &Value, spring: &Value) -> Option<Spring> {
    let joints = items(&spring["joints"]);
    let nodes = joints.iter().map(|joint| reader.placed(&joint["node"])).collect::<Option<Vec<_>>>()?;
    let mut bones = Vec::new();
    for (pair, json) in nodes.windows(2).zip(joints) {
        let mut path: Vec<_> = reader.lineage(pair[1]).collect();
        path.truncate(path.iter().position(|&at| at == pair[0]).filter(|&steps| steps > 0)? + 1);
        if path.len() > 2 {
            reader.note(pair[0], "the nodes between a spring's joints swing too");
        }
        for name in json["extensions"].as_object().into_iter().flat_map(|it| it.keys()) {
            reader.note(nodes[0], format!("{name} on a spring's joints is not read"));
        }
        let joint = VrmJoint::read(json, "stiffness", vector(&json["gravityDir"]));
        bones.extend(path.windows(2).rev().map(|step| toward(reader, step[1], step[0], joint)));
    }
    let groups =
        items(&spring["colliderGroups"]).iter().filter_map(|it| item(&extension["colliderGroups"], it));
    let colliders =
        groups.flat_map(|group| items(&group["colliders"])).filter_map(crate::model::index_in).collect();
    let (end, centre) = (nodes.last().copied(), reader.placed(&spring["center"]));
    (!bones.is_empty()).then_some(Spring { bones, end, centre, colliders })
}

fn collider_1(reader: &Reader, collider: &Value) -> Collider {
    let node = reader.placed(&collider["node"])?;
    let shape = collider["extensions"][EXTENDED_COLLIDER].get("shape").unwrap_or(&collider["shape"]);
    let (kind, fields) =
        ["sphere", "capsule", "plane"].into_iter().find_map(|it| Some((it, shape.get(it)?)))?;
    let (radius, inside) =
        (number(&fields["radius"]).unwrap_or(0.0) / scale_of(reader, node), fields["inside"] == true);
    let shape = match kind {
        "sphere" => SpringShape::Sphere(SpringSphere { radius, inside }),
        "capsule" => SpringShape::Capsule(SpringCapsule {
            radius,
            tail: vector(&fields["tail"]).unwrap_or_default(),
            inside,
        }),
        _ => SpringShape::Plane(SpringPlane { normal: vector(&fields["normal"]).unwrap_or(Vec3::Z) }),
    };
    Some((
        node,
        SpringCollider { shape, offset: vector(&fields["offset"]).unwrap_or_default(), only: Vec::new() },
    ))
}
