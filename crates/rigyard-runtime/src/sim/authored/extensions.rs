//! The KHR and OMI physics extensions, in their current and older forms.

use std::collections::HashSet;

use glam::{Affine3A, Mat3, Quat, Vec3};
use serde_json::Value;

use super::libraries::Libraries;
use super::{Reader, bodies, joints, shapes};
use rigyard_core::geometry::{rigid_part, split_affine};
use rigyard_core::parts::{Collider, CombinePriority, Part, Shape, degrees_from_quat, rounded};

/// Drafts from before either family had its present name.
const UNREAD: [&str; 4] = ["MSFT_rigid_bodies", "MSFT_RigidBodies", "MSFT_physics", "KHR_rigid_bodies"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Khr,
    Omi,
}

impl Dialect {
    /// The extension that holds bodies, colliders, materials and filters.
    pub fn bodies(self) -> &'static str {
        match self {
            Self::Khr => "KHR_physics_rigid_bodies",
            Self::Omi => "OMI_physics_body",
        }
    }

    pub fn shapes(self) -> &'static str {
        match self {
            Self::Khr => "KHR_implicit_shapes",
            Self::Omi => "OMI_physics_shape",
        }
    }

    pub fn joints(self) -> &'static str {
        match self {
            Self::Khr => self.bodies(),
            Self::Omi => "OMI_physics_joint",
        }
    }

    fn is_on(self, node: &Value) -> bool {
        let names = [self.bodies(), self.joints(), self.shapes(), "OMI_collider"];
        names[..if self == Self::Omi { 4 } else { 1 }].iter().any(|name| node["extensions"][name].is_object())
    }
}

/// Says whether the file has any.
pub(super) fn read(reader: &mut Reader, is_restored: bool) -> bool {
    let json = &reader.model.file.json;
    for name in UNREAD.iter().filter(|name| items(&json["extensionsUsed"]).iter().any(|used| used == *name)) {
        reader.notes.say(format!("the physics in {name} is not read; export it as KHR_physics_rigid_bodies"));
    }
    for name in ["OMI_physics_gravity", "OMI_vehicle_body"] {
        if items(&json["extensionsUsed"]).iter().any(|used| used == name) {
            reader.notes.say(format!("{name} is not read"));
        }
    }
    let is_used = |dialect: &Dialect| {
        items(&json["nodes"]).iter().any(|node| dialect.is_on(node))
            || json["extensions"][dialect.bodies()].is_object()
    };
    let mut used = [Dialect::Khr, Dialect::Omi].into_iter().filter(is_used);
    let Some(dialect) = used.next() else { return false };
    if used.next().is_some() {
        reader.notes.say("it has both KHR and OMI physics, and only the KHR physics is read");
    }
    let open: Vec<_> = (0..reader.nodes.len())
        .filter(|&at| !reader.restored[at] && dialect.is_on(reader.json(at)))
        .collect();
    if !is_restored {
        reader.project.settings.combine_priority = CombinePriority::Gltf;
    } else if open.is_empty() {
        return true;
    }
    let libraries = Libraries::read(reader, &json["extensions"][dialect.bodies()]);
    for &at in &open {
        colliders(reader, at, dialect, &libraries);
    }
    bodies::read(reader, &open, dialect);
    open.iter().for_each(|&at| joints::read(reader, at, dialect));
    open.iter().for_each(|&at| gather_compound(reader, at, dialect));
    true
}

fn colliders(reader: &mut Reader, at: usize, dialect: Dialect, libraries: &Libraries) {
    let (root, extensions) = (&reader.model.file.json["extensions"], &reader.json(at)["extensions"]);
    let listed = |index: &Value| {
        let lists = [
            &root[dialect.shapes()]["shapes"],
            &root["KHR_collision_shapes"]["shapes"],
            &root["OMI_collider"]["colliders"],
        ];
        lists.into_iter().find_map(|list| item(list, index))
    };
    // Before OMI's bodies had colliders, a shape stood by itself, listed or in place.
    let older = [(&extensions["OMI_physics_shape"], "shape"), (&extensions["OMI_collider"], "collider")];
    let older = older.into_iter().filter(|(it, _)| it.is_object() && dialect == Dialect::Omi);
    let mut found = Vec::new();
    for (holder, key) in older {
        let shape = if holder["type"].is_string() { Some(holder) } else { listed(&holder[key]) };
        let kind = reader
            .lineage(at)
            .find_map(|at| reader.json(at)["extensions"][dialect.bodies()]["type"].as_str());
        let trigger = kind == Some("trigger") || shape.is_some_and(|shape| shape["isTrigger"] == true);
        found.push((shapes::of_shape(reader, at, shape, dialect), holder, trigger));
    }
    for (key, trigger) in [("collider", false), ("trigger", true)] {
        let holder = &extensions[dialect.bodies()][key];
        let geometry = if holder["geometry"].is_object() { &holder["geometry"] } else { holder };
        let collider = if !geometry["mesh"].is_null() || !geometry["node"].is_null() {
            shapes::of_meshes(reader, at, geometry)
        } else if geometry["shape"].is_null() || geometry["shape"] == -1 {
            continue;
        } else {
            shapes::of_shape(reader, at, listed(&geometry["shape"]), dialect)
        };
        found.push((collider, holder, trigger));
    }
    if !found.is_empty() && extensions["EXT_mesh_gpu_instancing"].is_object() {
        reader.note(at, "a collider on an instanced mesh is there once, and not at each instance");
    }
    for (collider, holder, trigger) in found {
        match collider {
            Ok(collider) => {
                let (material, layer) = libraries.of(reader, at, holder);
                reader.add(at, Part::Collider(Collider { trigger, material, layer, ..collider }));
            }
            Err(why) => reader.note(at, format!("a collider is left out, as {why}")),
        }
    }
}

/// Moves the shapes of a compound trigger onto its node, so that a body enters and leaves it once.
fn gather_compound(reader: &mut Reader, at: usize, dialect: Dialect) {
    let body = &reader.json(at)["extensions"][dialect.bodies()];
    let trigger = &body["trigger"];
    let is_bare = trigger.is_object() && trigger["geometry"].is_null() && !trigger["shape"].is_u64();
    if !is_bare && body["type"] != "trigger" {
        return;
    }
    let listed = if trigger["nodes"].is_array() { &trigger["nodes"] } else { &reader.json(at)["children"] };
    let mut seen = HashSet::from([at]);
    let members: Vec<_> =
        items(listed).iter().filter_map(|it| reader.placed(it)).filter(|&it| seen.insert(it)).collect();
    for member in members {
        let from_member = reader.model_from(at).inverse() * reader.model_from(member);
        let is_rigid =
            from_member.is_finite() && split_affine(&from_member).1.abs_diff_eq(Mat3::IDENTITY, 1e-5);
        let moves = |part: &mut Part| part.collider().is_some_and(|it| it.trigger && it.shape != Shape::Mesh);
        if !is_rigid || bodies::owner(reader, member) != bodies::owner(reader, at) {
            reader.note(member, "a scaled or moving piece of a compound trigger reports by itself");
            continue;
        }
        let moved: Vec<_> = reader.nodes[member].parts.extract_if(.., moves).collect();
        if reader.nodes[member].parts.iter().filter_map(Part::collider).any(|it| it.trigger) {
            reader.note(member, "a triangle mesh in a compound trigger reports by itself");
        }
        for collider in moved.iter().filter_map(Part::collider) {
            reader.add(
                at,
                Part::Collider(placed(collider.clone(), &(from_member * collider.object_from_shape()))),
            );
        }
    }
}

/// A collider moved to the rigid part of a transform.
pub(super) fn placed(collider: Collider, object_from_shape: &Affine3A) -> Collider {
    let pose = rigid_part(object_from_shape);
    Collider {
        offset: rounded(pose.translation, 1e5),
        rotation: degrees_from_quat(pose.rotation),
        ..collider
    }
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn item<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    list.get(crate::model::index_in(index)?)
}

pub(super) fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

pub(super) fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    items(value).iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) fn vector(value: &Value) -> Option<Vec3> {
    numbers(value).map(Vec3::from)
}

pub(super) fn rotation(value: &Value) -> Quat {
    numbers(value).and_then(|it| glam::Vec4::from(it).try_normalize()).map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// The world axis that a direction lies along, if it does.
pub(super) fn world_axis(direction: Vec3) -> Option<usize> {
    (0..3).find(|&axis| direction[axis].abs() > 0.9999)
}
