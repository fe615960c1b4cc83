//! Just enough of a GLB writer for our own models.

mod rigged;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use image::GrayImage;
use rigyard::geometry::{Bounds, MeshData};
use serde_json::{Value, json};

pub use rigged::{Hold, Samples, SkinnedSurface};

#[derive(Clone, Copy, PartialEq)]
pub struct MaterialId(usize);

#[derive(Clone, Copy)]
pub struct Paint {
    /// sRGB, as `0xrrggbb`.
    pub colour: u32,
    pub texture: usize,
    pub metres_per_repeat: f32,
}

/// A material with no texture.
#[derive(Clone, Copy)]
pub struct Finish {
    /// sRGB, as `0xrrggbb`.
    pub colour: u32,
    pub metallic: f64,
    pub roughness: f64,
}

/// A primitive's mesh, and where it goes in the mesh that it is part of.
pub type Piece = (MaterialId, MeshData, Affine3A);

#[derive(Default)]
pub struct Glb {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<Value>,
    /// Each with the metres that its texture covers.
    materials: Vec<(Value, f32)>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    roots: Vec<usize>,
    skins: Vec<Value>,
    animations: Vec<Value>,
    /// The accessors of sampled clips by their numbers' bits, so that clips share what they have in common.
    samples: std::collections::HashMap<Vec<u32>, usize>,
    extensions: serde_json::Map<String, Value>,
}

fn push(list: &mut Vec<Value>, value: Value) -> usize {
    list.push(value);
    list.len() - 1
}

fn linear(colour: u32) -> [f64; 4] {
    let [_, r, g, b] = colour.to_be_bytes().map(|c| ((f64::from(c) / 255.0).powf(2.2) * 1e4).round() / 1e4);
    [r, g, b, 1.0]
}

impl Glb {
    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }

    /// For a vertex attribute.
    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], kind: &str) -> usize {
        const ARRAY_BUFFER: u32 = 34962;
        let (view, accessor) = (self.views.len(), self.plain_accessor(values, kind));
        self.views[view]["target"] = json!(ARRAY_BUFFER);
        accessor
    }

    fn plain_accessor<T: bytemuck::Pod>(&mut self, values: &[T], kind: &str) -> usize {
        const FLOAT: u32 = 5126;
        let view = self.view(bytemuck::cast_slice(values));
        push(
            &mut self.accessors,
            json!({ "bufferView": view, "componentType": FLOAT, "count": values.len(), "type": kind }),
        )
    }

    pub fn texture(&mut self, image: &GrayImage) -> usize {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).expect("writing to memory cannot fail");
        let view = self.view(png.get_ref());
        push(&mut self.images, json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    pub fn material(&mut self, name: &str, paint: Paint) -> MaterialId {
        let pbr = json!({
            "baseColorFactor": linear(paint.colour),
            "baseColorTexture": { "index": paint.texture },
            "metallicFactor": 0.0,
            "roughnessFactor": 0.85,
        });
        self.materials.push((json!({ "name": name, "pbrMetallicRoughness": pbr }), paint.metres_per_repeat));
        MaterialId(self.materials.len() - 1)
    }

    pub fn finish(&mut self, name: &str, Finish { colour, metallic, roughness }: Finish) -> MaterialId {
        let pbr = json!({ "baseColorFactor": linear(colour), "metallicFactor": metallic, "roughnessFactor": roughness });
        self.materials.push((json!({ "name": name, "pbrMetallicRoughness": pbr }), 1.0));
        MaterialId(self.materials.len() - 1)
    }

    pub fn show_both_sides(&mut self, material: MaterialId) {
        self.materials[material.0].0["doubleSided"] = json!(true);
    }

    /// Textures are projected along each face's nearest axis, with the mesh's origin at `uv_origin`.
    pub fn mesh(&mut self, name: &str, pieces: &[Piece], uv_origin: Vec3) -> usize {
        let mut primitives = Vec::new();
        for material in 0..self.materials.len() {
            let mut all = MeshData::default();
            for (_, piece, placed) in pieces.iter().filter(|piece| piece.0 == MaterialId(material)) {
                all.append_bare(piece, placed);
                all.normals
                    .extend(piece.normals.iter().map(|&normal| placed.transform_vector3(normal).normalize()));
            }
            if !all.triangles.is_empty() {
                primitives.push(self.primitive(&all, material, uv_origin));
            }
        }
        push(&mut self.meshes, json!({ "name": name, "primitives": primitives }))
    }

    fn primitive(&mut self, mesh: &MeshData, material: usize, uv_origin: Vec3) -> Value {
        let repeat = self.materials[material].1;
        let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::<Vec2>::new());
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let [a, b, c] = mesh.corners(index);
            let axis = (b - a).cross(c - a).abs().max_position();
            positions.extend([a, b, c]);
            normals.extend(triangle.map(|i| mesh.normals[i as usize]));
            uvs.extend([a, b, c].map(|p| p + uv_origin).map(|p| [p.zy(), p.xz(), p.xy()][axis] / repeat));
        }
        let bounds = Bounds::of(positions.iter().copied());
        let position = self.accessor(&positions, "VEC3");
        (self.accessors[position]["min"], self.accessors[position]["max"]) =
            (json!(bounds.min), json!(bounds.max));
        let attributes = json!({ "POSITION": position, "NORMAL": self.accessor(&normals, "VEC3"), "TEXCOORD_0": self.accessor(&uvs, "VEC2") });
        json!({ "attributes": attributes, "material": material })
    }

    pub fn node(
        &mut self,
        name: &str,
        parent: Option<usize>,
        mesh: Option<usize>,
        translation: Vec3,
    ) -> usize {
        let mut node = json!({ "name": name, "translation": translation });
        if let Some(mesh) = mesh {
            node["mesh"] = json!(mesh);
        }
        let index = push(&mut self.nodes, node);
        match parent.map(|parent| &mut self.nodes[parent]["children"]) {
            Some(Value::Array(children)) => children.push(json!(index)),
            Some(none) => *none = json!([index]),
            None => self.roots.push(index),
        }
        index
    }

    /// Adds an extension to a node, or else to the root, which must get each that a node has.
    pub fn extend(&mut self, node: Option<usize>, name: &str, value: Value) {
        match node {
            Some(node) => self.nodes[node]["extensions"][name] = value,
            None => _ = self.extensions.insert(name.to_owned(), value),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Rigyard make_assets", "copyright": "MIT OR Apache-2.0" },
            "scene": 0,
            "scenes": [{ "nodes": self.roots }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": self.materials.into_iter().map(|(material, _)| material).collect::<Vec<_>>(),
            "textures": (0..self.images.len()).map(|image| json!({ "source": image })).collect::<Vec<_>>(),
            "images": self.images,
            "skins": self.skins,
            "animations": self.animations,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{ "byteLength": self.binary.len() }],
        });
        if !self.extensions.is_empty() {
            document["extensionsUsed"] = self.extensions.keys().cloned().collect();
            document["extensions"] = self.extensions.into();
        }
        // glTF forbids empty lists.
        if let Some(fields) = document.as_object_mut() {
            fields.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        }
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = word(28 + text.len() + self.binary.len());
        [
            b"glTF",
            &word(2),
            &total,
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary[..],
        ]
        .concat()
    }
}
