//! glTF files, written by the tests.

use std::path::PathBuf;

use base64::Engine;
use glam::vec3;
use rigyard::geometry::MeshData;
use rigyard::model::{Model, ModelError};
use rigyard::project::{Project, SourcePath};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::Sketch;

/// A flat square of `cells` by `cells` quads that faces up.
pub fn grid(size: f32, cells: u32) -> MeshData {
    let at = |i: u32| size * (i as f32 / cells as f32 - 0.5);
    let row = cells + 1;
    let corners = (0..cells * cells).map(|i| i / cells * row + i % cells);
    MeshData::bare(
        (0..row * row).map(|i| vec3(at(i % row), 0.0, at(i / row))).collect(),
        corners.flat_map(|i| [[i, i + row, i + 1], [i + 1, i + row, i + row + 1]]).collect(),
    )
}

/// A file's JSON and its one buffer, open to any change.
pub struct GltfSketch {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl GltfSketch {
    /// One node, "Thing", whose mesh has its positions in accessor 0 and its indices in accessor 1.
    pub fn of_mesh(mesh: &MeshData) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Thing", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut sketch = Self { json, buffer: Vec::new() };
        sketch.accessor(bytemuck::cast_slice(&mesh.positions), 5126, "VEC3", mesh.positions.len());
        sketch.accessor(bytemuck::cast_slice(&mesh.triangles), 5125, "SCALAR", mesh.triangles.len() * 3);
        sketch
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let mut push = |list: &str, item| {
            let list = self.json[list].as_array_mut().unwrap();
            list.push(item);
            list.len() - 1
        };
        let view = push(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}),
        );
        let index = push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        );
        self.buffer.extend(bytes);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        index
    }

    /// As a `.gltf` file whose buffer is at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }

    pub fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut bytes: Vec<u8>, padding| {
            bytes.resize(bytes.len().next_multiple_of(4), padding);
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let chunks =
            [chunk(b"JSON", self.json.to_string().into(), b' '), chunk(b"BIN\0", self.buffer.clone(), 0)]
                .concat();
        [&b"glTF\x02\0\0\0"[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
    }

    pub fn model(&self) -> Result<Model, ModelError> {
        Model::read(&self.glb(), None)
    }

    /// Writes `level.glb` in a new folder.
    pub fn file(&self) -> (TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.glb");
        std::fs::write(&path, self.glb()).unwrap();
        (folder, path)
    }

    /// A project with this as its level, which lasts as long as the folder.
    pub fn sketch(&self) -> (TempDir, Sketch) {
        let (folder, path) = self.file();
        (folder, Sketch { project: Project::of_model(SourcePath::file(&path)) })
    }
}
