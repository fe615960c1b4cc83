//! Puts the extras of Rigyard's own exports into the form that they are read in.
//!
//! Other tools rewrite a file. Blender mangles large integers and mixed arrays, renumbers meshes, and drops those
//! that no node draws. So an export keeps its extras as JSON text, refers to a mesh by a key that the mesh
//! carries, and has a spare copy of the triangles of each mesh that is not drawn. It also puts joints into their
//! bind pose, so a joint that rests elsewhere says where.

use std::collections::HashMap;

use base64::Engine;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use rigyard_core::geometry::{Bounds, MeshData};

/// In the `extras` of the scene it holds a project with no objects, on a node its object, and on a mesh or a
/// skin its key.
pub const KEY: &str = "rigyard";
/// In the `extras` of the scene: a [`SpareMesh`] for each key.
pub const SPARES: &str = "rigyard_meshes";

/// Bare triangles, as text.
#[derive(Debug, Serialize, Deserialize)]
pub struct SpareMesh {
    vertices: u32,
    triangles: u32,
    bounds: [Vec3; 2],
    /// Base64 of the positions, then the indices.
    data: String,
}

impl SpareMesh {
    pub fn of(mesh: &MeshData) -> Self {
        let bytes = [bytemuck::cast_slice::<_, u8>(&mesh.positions), bytemuck::cast_slice(&mesh.triangles)];
        let bounds = Bounds::of(mesh.positions.iter().copied());
        Self {
            vertices: mesh.positions.len() as u32,
            triangles: mesh.triangles.len() as u32,
            bounds: [bounds.min, bounds.max],
            data: base64::engine::general_purpose::STANDARD.encode(bytes.concat()),
        }
    }

    /// Gives its index among the file's meshes.
    fn add_to(self, file: &mut Value) -> Option<usize> {
        let mut push = |list: &str, item: Value| {
            let list = file.as_object_mut()?.entry(list).or_insert(json!([])).as_array_mut()?;
            list.push(item);
            Some(list.len() - 1)
        };
        let [positions, indices] = [self.vertices, self.triangles].map(|count| u64::from(count) * 12);
        let length = usize::try_from(positions + indices).ok()?;
        // A copy that has been cut short costs only its node.
        (base64::encoded_len(length, true)? == self.data.len()).then_some(())?;
        let uri = format!("data:application/octet-stream;base64,{}", self.data);
        let buffer = push("buffers", json!({"uri": uri, "byteLength": positions + indices}))?;
        let [min, max] = self.bounds;
        let view = push("bufferViews", json!({"buffer": buffer, "byteLength": positions}))?;
        let vertices = push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "type": "VEC3", "count": self.vertices, "min": min, "max": max}),
        )?;
        let view =
            push("bufferViews", json!({"buffer": buffer, "byteOffset": positions, "byteLength": indices}))?;
        let corners = push(
            "accessors",
            json!({"bufferView": view, "componentType": 5125, "type": "SCALAR", "count": indices / 4}),
        )?;
        push("meshes", json!({"primitives": [{"attributes": {"POSITION": vertices}, "indices": corners}]}))
    }
}

/// In the extras of a joint whose rest pose is not its bind pose. Both are against its parent.
#[derive(Debug, Serialize, Deserialize)]
pub struct JointPoses {
    pub rest: (Vec3, Quat, Vec3),
    pub bind: (Vec3, Quat),
}

impl JointPoses {
    pub const KEY: &str = "poses";

    /// Whether a translation and a rotation are those of the bind pose, but for rounding.
    pub fn is_bound(&self, translation: Vec3, rotation: Quat) -> bool {
        let is_unturned = [rotation, -rotation].iter().any(|it| it.abs_diff_eq(self.bind.1, 1e-4));
        is_unturned && translation.distance(self.bind.0) <= 1e-5 + 1e-3 * translation.length()
    }

    /// A joint that is anywhere else was put there on purpose.
    fn restore(self, node: &mut Value) {
        let translation = Vec3::deserialize(&node["translation"]).unwrap_or_default();
        if self.is_bound(translation, Quat::deserialize(&node["rotation"]).unwrap_or_default()) {
            (node["translation"], node["rotation"], node["scale"]) =
                (json!(self.rest.0), json!(self.rest.1), json!(self.rest.2));
        }
    }
}

fn items<'a>(file: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    file.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn own(item: &mut Value) -> Option<&mut Value> {
    item.get_mut("extras")?.get_mut(KEY)
}

/// Turns the text into values and the keys into indices, and gives a hidden node its mesh back. A node whose
/// mesh is gone is marked `lost_mesh`.
pub(super) fn unpack(file: &mut Value) {
    for list in ["scenes", "nodes"] {
        for extras in items(file, list).filter_map(own) {
            if let Some(parsed) = extras.as_str().and_then(|text| serde_json::from_str(text).ok()) {
                *extras = parsed;
            }
        }
    }
    let mut nodes = file.get_mut("nodes").map(Value::take).unwrap_or_default();
    let mut lookup = Lookup::of(file);
    for node in nodes.as_array_mut().into_iter().flatten() {
        let Some(extras) = own(node).and_then(Value::as_object_mut) else { continue };
        let mut shelved = extras.remove("shelved").unwrap_or_default();
        let poses = extras.remove(JointPoses::KEY).and_then(|it| JointPoses::deserialize(it).ok());
        let mut is_lost = false;
        for mesh in [extras.get_mut("triangles"), shelved.get_mut("mesh")].into_iter().flatten() {
            *mesh = lookup.mesh(file, mesh).into();
            is_lost |= mesh.is_null();
        }
        if is_lost {
            extras.insert("lost_mesh".to_owned(), true.into());
        }
        poses.into_iter().for_each(|poses| poses.restore(node));
        if let Some(mesh) = super::index_in(&shelved["mesh"]) {
            node["mesh"] = mesh.into();
            if mesh < lookup.first_spare {
                lookup.find("skins", &shelved["skin"]).inspect(|&skin| node["skin"] = skin.into());
                shelved.get("weights").inspect(|&weights| node["weights"] = weights.clone());
            }
        }
    }
    if !nodes.is_null() {
        file["nodes"] = nodes;
    }
}

struct Lookup {
    /// By list and key.
    keyed: HashMap<(&'static str, String), usize>,
    spares: HashMap<String, SpareMesh>,
    first_spare: usize,
    /// Release 0.1 wrote indices, which hold only until another tool writes the file.
    has_our_numbering: bool,
}

impl Lookup {
    fn of(file: &mut Value) -> Self {
        let mut keyed = HashMap::new();
        for list in ["meshes", "skins"] {
            let keys = items(file, list).enumerate().filter_map(|(at, it)| Some((own(it)?.as_str()?, at)));
            keyed.extend(keys.map(|(key, at)| ((list, key.to_owned()), at)));
        }
        let texts =
            items(file, "scenes").filter_map(|it| it.get_mut("extras")?.as_object_mut()?.remove(SPARES));
        let spares = texts.filter_map(|text| serde_json::from_str::<HashMap<_, _>>(text.as_str()?).ok());
        Self {
            keyed,
            spares: spares.flatten().collect(),
            first_spare: items(file, "meshes").count(),
            has_our_numbering: file["asset"]["generator"]
                .as_str()
                .is_some_and(|it| it.starts_with("Rigyard ")),
        }
    }

    fn find(&self, list: &'static str, reference: &Value) -> Option<usize> {
        match reference {
            Value::String(key) => self.keyed.get(&(list, key.clone())).copied(),
            index => super::index_in(index).filter(|_| self.has_our_numbering),
        }
    }

    fn mesh(&mut self, file: &mut Value, reference: &Value) -> Option<usize> {
        self.find("meshes", reference).or_else(|| {
            let (key, spare) = self.spares.remove_entry(reference.as_str()?)?;
            let index = spare.add_to(file)?;
            self.keyed.insert(("meshes", key), index);
            Some(index)
        })
    }
}
