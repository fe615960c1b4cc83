//! A glTF file of one mesh: a square grid.

use std::path::Path;

use glam::Vec3;
use serde_json::json;

/// Two triangles for each cell between `side` by `side` points that are numbered in rows. `flips` chooses diagonals.
pub fn triangles(side: u32, mut flips: impl FnMut() -> bool) -> Vec<[u32; 3]> {
    let cells = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let halves = |at: u32| {
        let [a, b, c, d] = [at, at + side, at + side + 1, at + 1];
        if flips() { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
    };
    cells.flat_map(halves).collect()
}

pub fn write(path: &Path, positions: &[Vec3], triangles: &[[u32; 3]]) {
    let bytes = [bytemuck::cast_slice(positions), bytemuck::cast_slice::<_, u8>(triangles)].concat();
    let first = size_of_val(positions);
    let document = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Grid", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": positions.len()},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": triangles.len() * 3},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": first},
            {"buffer": 0, "byteOffset": first, "byteLength": bytes.len() - first},
        ],
        "buffers": [{"byteLength": bytes.len()}],
    });
    std::fs::write(path, rigyard::model::glb(&document, &bytes).expect("it fits"))
        .expect("the folder can be written");
}
