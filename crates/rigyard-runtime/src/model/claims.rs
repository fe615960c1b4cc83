//! Adds up what a file asks for, so that one which is past a limit is refused before it is read.

use std::collections::HashSet;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::container::GltfFile;
use super::{Result, index_in, limits};

/// Roughly the bytes that each of these takes even when it holds no data.
const PRIMITIVE_BYTES: u64 = 1024;
const TARGET_BYTES: u64 = 64;
const JOINT_BYTES: u64 = 256;

/// What one reading of a mesh comes to.
#[derive(Clone, Copy, Default)]
struct Cost {
    triangles: u64,
    bytes: u64,
}

pub(super) fn check(file: &GltfFile) -> Result<()> {
    let root = &file.root;
    let meshes: Vec<_> = root.meshes.iter().map(|mesh| cost_of(file, mesh)).collect();
    let (mut nodes, mut total, mut shared) = (0, Cost::default(), HashSet::new());
    for (index, node) in root.nodes.iter().enumerate() {
        let instancing = &file.json["nodes"][index]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let lists = instancing.as_object().into_iter().flat_map(|all| all.values().filter_map(index_in));
        let copies = lists.map(|accessor| file.held(accessor).0).max();
        nodes += 1 + copies.unwrap_or(0);
        limits::NODES.check(nodes)?;
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()).filter(|&mesh| mesh < meshes.len()) else {
            continue;
        };
        total.triangles =
            meshes[mesh].triangles.saturating_mul(copies.unwrap_or(1)).saturating_add(total.triangles);
        // A mesh is read again for each node that poses it.
        let skin = node.skin.and_then(|skin| root.skins.get(skin.value()));
        let readings = match skin.is_some() || node.weights.is_some() {
            true => copies.unwrap_or(1),
            false => shared.insert(mesh).into(),
        };
        let each =
            meshes[mesh].bytes.saturating_add(skin.map_or(0, |it| it.joints.len() as u64) * JOINT_BYTES);
        total.bytes = each.saturating_mul(readings).saturating_add(total.bytes);
    }
    limits::TRIANGLES.check(total.triangles).and(limits::DECODED_BYTES.check(total.bytes))
}

fn cost_of(file: &GltfFile, mesh: &json::Mesh) -> Cost {
    let held = |accessor: &Index<json::Accessor>| file.held(accessor.value());
    let triangles = |primitive: &Primitive| {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions));
        let corners = primitive.indices.as_ref().or(positions).map_or(0, |it| held(it).0);
        if primitive.mode == Valid(Mode::Triangles) { corners / 3 } else { corners }
    };
    let bytes = |primitive: &Primitive| {
        let targets = primitive.targets.as_deref().unwrap_or_default();
        let shifts = targets.iter().flat_map(|target| [&target.positions, &target.normals]).flatten();
        let accessors = primitive.attributes.values().chain(&primitive.indices).chain(shifts);
        accessors
            .map(|it| held(it).1)
            .fold(PRIMITIVE_BYTES + targets.len() as u64 * TARGET_BYTES, u64::saturating_add)
    };
    Cost {
        triangles: mesh.primitives.iter().map(triangles).fold(0, u64::saturating_add),
        bytes: mesh.primitives.iter().map(bytes).fold(0, u64::saturating_add),
    }
}
