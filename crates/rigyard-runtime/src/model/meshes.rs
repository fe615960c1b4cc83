//! glTF meshes as render meshes.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Affine3A, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::container::GltfFile;
use super::{
    Appearance, BindShape, Deformer, Influence, Posture, RenderMesh, Result, Shift, SkinJoint, Surface,
    Texture, damaged, item,
};
use rigyard_core::geometry::MeshData;

/// Each holds four joints of a vertex. Any more are ignored, and the weights of these scaled up.
const WEIGHT_SETS: usize = 2;

/// How a node holds its mesh.
#[derive(Default)]
pub(super) struct Posing<'a> {
    /// Morph weights in place of the mesh's own.
    pub weights: Option<&'a [f32]>,
    /// Empty without a skin.
    pub joints: Vec<SkinJoint>,
    /// For each joint at rest, from the bind pose into the node's space.
    pub node_from_bind: Vec<Affine3A>,
}

pub(crate) fn read_render_mesh(
    file: &GltfFile,
    index: usize,
    posing: &Posing,
    appearances: &[Arc<Appearance>],
) -> Result<RenderMesh> {
    let mesh = item(&file.root.meshes, index, "mesh")?;
    let targets = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len)).max();
    let mut weights = posing.weights.or(mesh.weights.as_deref()).unwrap_or_default().to_vec();
    weights.resize(targets.unwrap_or(0), 0.0);
    if weights.iter().any(|weight| !weight.is_finite()) {
        return damaged(format!("mesh {index} has a morph weight that is not finite"));
    }
    let skinned = !posing.joints.is_empty();
    let deforms = skinned || !weights.is_empty();
    let rest =
        Posture { from_bind: &posing.node_from_bind, from_node: Affine3A::IDENTITY, weights: &weights };
    let mut shapes = Vec::new();
    let mut surfaces = Vec::new();
    let mut loose_points = Vec::new();
    for primitive in &mesh.primitives {
        let appearance = match primitive.material {
            Some(material) => item(appearances, material.value(), "material")?.clone(),
            None => Arc::default(),
        };
        let Some(mut data) = vertices(file, primitive, &appearance)? else { continue };
        let shape = deforms.then(|| bind_shape(file, primitive, &data, &posing.joints)).transpose()?;
        if let Some(shape) = &shape {
            (data.positions, data.normals) = shape.posed(&rest);
            if data.positions.iter().any(|position| !position.is_finite()) {
                return damaged(format!("the skin or morphs of mesh {index} send a vertex to infinity"));
            }
        }
        let count = data.positions.len() as u32;
        let indices =
            primitive.indices.map_or_else(|| Ok((0..count).collect()), |i| file.indices(i.value()))?;
        if let Some(past) = indices.iter().find(|&&i| i >= count) {
            return damaged(format!("mesh {index} uses vertex {past}, but has {count}"));
        }
        data.triangles = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => {
                indices.windows(3).enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
            }
            Valid(Mode::TriangleFan) => {
                indices.windows(2).skip(1).map(|w| [w[0], w[1], indices[0]]).collect()
            }
            _ => Vec::new(),
        };
        if data.triangles.is_empty() {
            loose_points.extend(indices.iter().map(|&i| data.positions[i as usize]));
        } else {
            if let Some(mut shape) = shape {
                super::normals::mend(&mut data.normals, &data.positions, &data.triangles);
                super::normals::mend(&mut shape.normals, &shape.positions, &data.triangles);
                shapes.push(shape);
            }
            surfaces.push(Surface { mesh: Arc::new(data.into()), appearance });
        }
    }
    let whole = if let [only] = &surfaces[..] {
        only.mesh.clone()
    } else {
        let mut whole = MeshData::default();
        surfaces.iter().for_each(|surface| whole.append_bare(&surface.mesh, &Affine3A::IDENTITY));
        Arc::new(whole.into())
    };
    let deformer = deforms.then(|| Deformer {
        joints: posing.joints.clone(),
        weights,
        surfaces: shapes,
        mesh_from_bind: posing.node_from_bind.clone(),
        skin: Default::default(),
        weighted: Default::default(),
    });
    Ok(RenderMesh { surfaces, whole, loose_points, skinned, deformer })
}

fn accessor(primitive: &Primitive, semantic: Semantic) -> Option<usize> {
    primitive.attributes.get(&Valid(semantic)).map(|index| index.value())
}

/// An attribute with one value for each of `count` vertices, or nothing if it is absent.
fn attribute<const N: usize, T: From<[f32; N]>>(
    file: &GltfFile,
    index: Option<usize>,
    count: usize,
) -> Result<Vec<T>> {
    let Some(index) = index else { return Ok(Vec::new()) };
    let values = file.floats(index)?;
    if values.len() != count {
        return damaged(format!("accessor {index} has {} values for {count} vertices", values.len()));
    }
    Ok(values)
}

fn vertices(file: &GltfFile, primitive: &Primitive, appearance: &Appearance) -> Result<Option<MeshData>> {
    let Some(positions) = accessor(primitive, Semantic::Positions) else { return Ok(None) };
    let positions: Vec<Vec3> = file.floats(positions)?;
    let count = positions.len();
    let uvs = |texture: &Option<Texture>| -> Result<Vec<Vec2>> {
        let Some(texture) = texture else { return Ok(Vec::new()) };
        let uvs: Vec<Vec2> =
            attribute(file, accessor(primitive, Semantic::TexCoords(texture.uv_set)), count)?;
        Ok(uvs.into_iter().map(|uv| texture.uv_transform.transform_point2(uv)).collect())
    };
    Ok(Some(MeshData {
        positions,
        normals: attribute(file, accessor(primitive, Semantic::Normals), count)?,
        uvs: uvs(&appearance.texture)?,
        glow_uvs: uvs(&appearance.glow_texture)?,
        colours: attribute(file, accessor(primitive, Semantic::Colors(0)), count)?,
        triangles: Vec::new(),
    }))
}

fn bind_shape(
    file: &GltfFile,
    primitive: &Primitive,
    data: &MeshData,
    joints: &[SkinJoint],
) -> Result<BindShape> {
    let count = data.positions.len();
    let mut shape = BindShape::default();
    (shape.positions, shape.normals) = (data.positions.clone(), data.normals.clone());
    for target in primitive.targets.iter().flatten() {
        let positions: Vec<Vec3> = attribute(file, target.positions.map(|index| index.value()), count)?;
        let normals: Vec<Vec3> = attribute(file, target.normals.map(|index| index.value()), count)?;
        let at = |shifts: &[Vec3], vertex: usize| shifts.get(vertex).copied().unwrap_or_default();
        let shifts = (0..positions.len().max(normals.len())).map(|vertex| Shift {
            vertex,
            position: at(&positions, vertex),
            normal: at(&normals, vertex),
        });
        shape.morphs.push(shifts.filter(|it| it.position != Vec3::ZERO || it.normal != Vec3::ZERO).collect());
    }
    if joints.is_empty() {
        return Ok(shape);
    }
    let set = |set: u32| -> Result<(Vec<Vec4>, Vec<Vec4>)> {
        let read = |semantic| attribute(file, accessor(primitive, semantic), count);
        Ok((read(Semantic::Joints(set))?, read(Semantic::Weights(set))?))
    };
    let sets = (0..WEIGHT_SETS as u32).map(set).collect::<Result<Vec<_>>>()?;
    for vertex in 0..count {
        let mut influences = ArrayVec::<Influence, { WEIGHT_SETS * 4 }>::new();
        for (indices, weights) in sets.iter().filter_map(|(i, w)| i.get(vertex).zip(w.get(vertex))) {
            for i in (0..4).filter(|&i| weights[i] > 0.0) {
                item(joints, indices[i] as usize, "joint")?;
                influences.push(Influence { joint: indices[i] as u32, weight: weights[i] });
            }
        }
        shape.bind_next(&influences);
    }
    Ok(shape)
}
