//! A glTF file's JSON and its one buffer, as they grow.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Affine3A, DMat3, Mat3, Quat, Vec3};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::geometry::{Mesh, Trs, split_affine};
use crate::model::own_extras::{SPARES, SpareMesh};
use crate::sim::authored::extras::{self, Helper, NodeExtras};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Transforms that differ by less than this share are the same, and need no node between them.
pub(crate) const SAME: f32 = 1e-5;

/// What numbers are for, which decides what their accessor must say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    Positions,
    Vertices,
    Times,
    Other,
}

pub(crate) struct Writer {
    pub json: Value,
    binary: Vec<u8>,
    /// For each node, its parent and where it is at the start.
    nodes: Vec<(Option<usize>, Affine3A)>,
    /// By list and by a hash of the contents, so that what is alike is written once.
    known: HashMap<(String, u128), usize>,
    /// Whether nodes that are no object say so.
    pub marks_helpers: bool,
    /// By the keys that extras refer to them by.
    spares: BTreeMap<String, SpareMesh>,
    has_overflowed: bool,
}

impl Default for Writer {
    fn default() -> Self {
        let asset = json!({"version": "2.0", "generator": concat!("Rigyard ", env!("CARGO_PKG_VERSION"))});
        let json = json!({"asset": asset, "scene": 0, "scenes": [{}]});
        let (binary, nodes, known, spares) = Default::default();
        Self { json, binary, nodes, known, spares, marks_helpers: false, has_overflowed: false }
    }
}

fn push(list: &mut Value, item: Value) -> usize {
    if !list.is_array() {
        *list = json!([]);
    }
    list.as_array_mut().map_or(0, |list| {
        list.push(item);
        list.len() - 1
    })
}

impl Writer {
    /// Adds to the list at a path from the root.
    pub(crate) fn push(&mut self, list: &[&str], item: Value) -> usize {
        push(list.iter().fold(&mut self.json, |json, key| &mut json[key]), item)
    }

    /// As [`Self::push`], unless the list has the like already.
    pub(crate) fn share(&mut self, list: &[&str], item: Value) -> usize {
        let key = (list.join("/"), xxh3_128(item.to_string().as_bytes()));
        let index = self.known.get(&key).copied().unwrap_or_else(|| self.push(list, item));
        self.known.insert(key, index);
        index
    }

    pub(crate) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let key = (format!("{target:?}"), xxh3_128(bytes));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let mut view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        target.inspect(|&target| view["target"] = target.into());
        self.binary.extend_from_slice(bytes);
        let index = self.push(&["bufferViews"], view);
        self.known.insert(key, index);
        index
    }

    /// A view of its own for each accessor of vertices, since two that share one need a stride.
    fn accessor(&mut self, bytes: &[u8], target: Option<u32>, mut accessor: Value) -> usize {
        let key = (format!("{target:?}{accessor}"), xxh3_128(bytes));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        self.known.remove(&(format!("{target:?}"), key.1));
        accessor["bufferView"] = self.view(bytes, target).into();
        let index = self.push(&["accessors"], accessor);
        self.known.insert(key, index);
        index
    }

    pub(crate) fn floats(&mut self, numbers: &[f32], width: usize, usage: Usage) -> usize {
        self.has_overflowed |= numbers.iter().any(|number| !number.is_finite());
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let mut accessor = json!({"componentType": FLOAT, "count": numbers.len() / width, "type": kind});
        if matches!(usage, Usage::Positions | Usage::Times) {
            for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                let of_column = |column| numbers.iter().skip(column).step_by(width).copied().reduce(pick);
                accessor[key] = (0..width).map(of_column).collect();
            }
        }
        let target = matches!(usage, Usage::Positions | Usage::Vertices).then_some(ARRAY_BUFFER);
        self.accessor(bytemuck::cast_slice(numbers), target, accessor)
    }

    pub(crate) fn vectors(&mut self, vectors: &[Vec3], usage: Usage) -> usize {
        self.floats(bytemuck::cast_slice(vectors), 3, usage)
    }

    /// Four to a vertex.
    pub(crate) fn joints(&mut self, joints: &[u16]) -> usize {
        let accessor = json!({"componentType": UNSIGNED_SHORT, "count": joints.len() / 4, "type": "VEC4"});
        self.accessor(bytemuck::cast_slice(joints), Some(ARRAY_BUFFER), accessor)
    }

    pub(crate) fn indices(&mut self, indices: &[u32]) -> usize {
        // The greatest value of a type would restart a strip.
        let short: Option<Vec<u16>> =
            indices.iter().map(|&it| u16::try_from(it).ok().filter(|&it| it < u16::MAX)).collect();
        let (bytes, component) = match &short {
            Some(short) => (bytemuck::cast_slice(short), UNSIGNED_SHORT),
            None => (bytemuck::cast_slice(indices), UNSIGNED_INT),
        };
        let accessor = json!({"componentType": component, "count": indices.len(), "type": "SCALAR"});
        self.accessor(bytes, Some(ELEMENT_ARRAY_BUFFER), accessor)
    }

    pub(crate) fn node(&mut self, index: usize) -> &mut Value {
        &mut self.json["nodes"][index]
    }

    /// `None` stands for the scene.
    pub(crate) fn world(&self, node: Option<usize>) -> Affine3A {
        node.map_or(Affine3A::IDENTITY, |node| self.nodes[node].1)
    }

    pub(crate) fn is_under(&self, node: usize, above: usize) -> bool {
        std::iter::successors(self.nodes[node].0, |&node| self.nodes[node].0).any(|it| it == above)
    }

    pub(crate) fn top_of(&self, node: usize) -> usize {
        std::iter::successors(Some(node), |&node| self.nodes[node].0).last().unwrap_or(node)
    }

    pub(crate) fn add_node(&mut self, parent: Option<usize>, name: &str, local: Trs) -> usize {
        self.has_overflowed |= !local.affine().is_finite();
        let index = self.push(&["nodes"], json!({"name": name}));
        self.set_transform(index, local);
        self.nodes.push((parent, self.world(parent) * local.affine()));
        match parent {
            Some(parent) => push(&mut self.node(parent)["children"], index.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    pub(crate) fn set_transform(&mut self, index: usize, local: Trs) {
        let parts = [
            ("translation", json!(local.translation), local.translation == Vec3::ZERO),
            (
                "rotation",
                json!(local.rotation.to_array().map(|it| it.clamp(-1.0, 1.0))),
                local.rotation == Quat::IDENTITY,
            ),
            ("scale", json!(local.scale), local.scale == Vec3::ONE),
        ];
        let Some(node) = self.node(index).as_object_mut() else { return };
        for (key, value, is_default) in parts {
            if is_default {
                node.remove(key)
            } else {
                node.insert(key.to_owned(), value)
            };
        }
    }

    /// Adds a node that is no object. A shear, which no node can hold, takes a second one above it.
    pub(crate) fn add_helper(
        &mut self,
        mut parent: Option<usize>,
        name: &str,
        local: Affine3A,
        helper: Helper,
    ) -> usize {
        let mut trs = Trs::from_affine(&local);
        if !is_same(&trs.affine(), &local) {
            let turn = squaring_turn(local.matrix3.into());
            let unsheared = Trs::from_affine(&(local * Affine3A::from_quat(turn)));
            parent = Some(self.add_marked(parent, &format!("{name} shear"), unsheared, Helper::Other));
            trs = Trs { translation: Vec3::ZERO, rotation: turn.inverse(), scale: Vec3::ONE };
        }
        if trs.scale.abs_diff_eq(Vec3::ONE, SAME * 0.2) {
            trs.scale = Vec3::ONE;
        }
        self.add_marked(parent, name, trs, helper)
    }

    /// Adds a helper that is here in the world. Under a scale of zero it goes to the scene's root.
    pub(crate) fn place(&mut self, parent: Option<usize>, name: &str, world: Affine3A) -> usize {
        let local = Some(self.world(parent).inverse() * world).filter(Affine3A::is_finite);
        self.add_helper(parent.filter(|_| local.is_some()), name, local.unwrap_or(world), Helper::Other)
    }

    fn add_marked(&mut self, parent: Option<usize>, name: &str, local: Trs, helper: Helper) -> usize {
        let index = self.add_node(parent, name, local);
        self.mark(index, helper);
        index
    }

    fn mark(&mut self, index: usize, helper: Helper) {
        if self.marks_helpers {
            self.node(index)["extras"][extras::KEY] =
                json!(NodeExtras { helper: Some(helper), ..NodeExtras::default() });
        }
    }

    /// Marks an item of a list with a key, which outlasts another tool's renumbering.
    pub(crate) fn key_of(&mut self, list: &str, index: usize, key: String) -> String {
        let extras = &mut self.json[list][index]["extras"];
        if !extras.is_object() {
            *extras = json!({});
        }
        if let Some(known) = extras[extras::KEY].as_str() {
            return known.to_owned();
        }
        extras[extras::KEY] = key.as_str().into();
        key
    }

    /// The same for a mesh that no node may draw. As tools drop those, its triangles get a spare copy.
    pub(crate) fn key_of_undrawn(&mut self, index: usize, triangles: &Mesh) -> String {
        let key = self.key_of("meshes", index, format!("{index}-{:x}", triangles.key()));
        if !triangles.triangles.is_empty() {
            self.spares.entry(key.clone()).or_insert_with(|| SpareMesh::of(triangles));
        }
        key
    }

    /// Puts the whole scene under one node.
    pub(crate) fn give_one_root(&mut self) {
        let roots = self.json["scenes"][0]["nodes"].take();
        let root = self.add_helper(None, "Root", Affine3A::IDENTITY, Helper::Other);
        self.node(root)["children"] = roots;
        self.nodes[..root].iter_mut().for_each(|(parent, _)| _ = parent.get_or_insert(root));
    }

    /// `None` if a number is not finite.
    pub(crate) fn finish(mut self) -> Option<(Value, Vec<u8>)> {
        if !self.binary.is_empty() {
            self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        let mut used = BTreeSet::new();
        tidy(&mut self.json, Some(&mut used));
        for list in ["scenes", "nodes"] {
            let items = self.json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
            for own in items.filter_map(|item| item.get_mut("extras")?.get_mut(extras::KEY)) {
                *own = own.to_string().into();
            }
        }
        if !self.spares.is_empty() {
            self.json["scenes"][0]["extras"][SPARES] = json!(self.spares).to_string().into();
        }
        if !used.is_empty() {
            self.json["extensionsUsed"] = json!(used);
        }
        (!self.has_overflowed).then_some((self.json, self.binary))
    }
}

/// Gathers the names of extensions, and writes each `f32` with no more digits than it has.
fn tidy(value: &mut Value, mut used: Option<&mut BTreeSet<String>>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, used.as_deref_mut())),
        Value::Object(fields) => {
            for (key, field) in fields {
                if let (Some(used), Some(names), "extensions") =
                    (used.as_deref_mut(), field.as_object(), key.as_str())
                {
                    used.extend(names.keys().cloned());
                }
                tidy(field, used.as_deref_mut().filter(|_| key != "extras"));
            }
        }
        Value::Number(number) if number.is_f64() => {
            let single = number.as_f64().filter(|&it| f64::from(it as f32) == it).map(|it| it as f32);
            if let Some(short) = single.and_then(|it| format!("{it:e}").parse::<f64>().ok()) {
                *value = short.into();
            }
        }
        _ => {}
    }
}

pub(crate) fn is_same(a: &Affine3A, b: &Affine3A) -> bool {
    let near = |a: glam::Vec3A, b, least: f32| a.distance(b) <= SAME * a.length().max(least);
    (0..3).all(|axis| near(a.matrix3.col(axis), b.matrix3.col(axis), 0.0))
        && a.translation.distance(b.translation) <= SAME + a.translation.length() * f32::EPSILON * 4.0
}

/// The scale, shear and mirror of a transform, if it has any.
pub(crate) fn stretch_of(transform: &Affine3A) -> Option<Affine3A> {
    let stretch = split_affine(transform).1;
    (!stretch.abs_diff_eq(Mat3::IDENTITY, SAME)).then(|| Affine3A::from_mat3(stretch))
}

/// The rotation that, applied first, leaves a matrix's columns square to each other. This is the
/// one-sided Jacobi form of a singular value decomposition.
fn squaring_turn(matrix: Mat3) -> Quat {
    const SWEEPS: usize = 8;
    let mut turn = DMat3::IDENTITY;
    for axis in (0..3).cycle().take(SWEEPS * 3) {
        let turned = matrix.as_dmat3() * turn;
        let (a, b) = (turned.col((axis + 1) % 3), turned.col((axis + 2) % 3));
        let angle = 0.5 * (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan();
        if angle.is_finite() {
            turn *= DMat3::from_axis_angle(glam::DVec3::AXES[axis], angle);
        }
    }
    glam::DQuat::from_mat3(&turn).normalize().as_quat()
}
