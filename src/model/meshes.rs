//! glTF meshes as figures.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::container::GltfFile;
use super::{Appearance, Figure, Result, Surface, Texture, damaged, item};
use crate::geometry::MeshData;

/// How a node holds its mesh.
#[derive(Default)]
pub struct Posing<'a> {
    /// Morph weights in place of the mesh's own.
    pub weights: Option<&'a [f32]>,
    /// For each joint of the skin, from the bind pose into the node's space.
    pub joints: Option<Vec<Mat4>>,
}

pub fn read_figure(
    file: &GltfFile,
    index: usize,
    posing: &Posing,
    appearances: &[Arc<Appearance>],
) -> Result<Figure> {
    let mesh = item(&file.root.meshes, index, "mesh")?;
    let weights = posing.weights.or(mesh.weights.as_deref()).unwrap_or_default();
    let mut surfaces = Vec::new();
    let mut loose_points = Vec::new();
    for primitive in &mesh.primitives {
        let appearance = match primitive.material {
            Some(material) => item(appearances, material.value(), "material")?.clone(),
            None => Arc::default(),
        };
        let Some(mut data) = vertices(file, primitive, &appearance, weights)? else { continue };
        if let Some(joints) = &posing.joints {
            skin(file, primitive, joints, &mut data)?;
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
    Ok(Figure { surfaces, whole, loose_points, skinned: posing.joints.is_some() })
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

fn vertices(
    file: &GltfFile,
    primitive: &Primitive,
    appearance: &Appearance,
    weights: &[f32],
) -> Result<Option<MeshData>> {
    let Some(positions) = accessor(primitive, Semantic::Positions) else { return Ok(None) };
    let positions: Vec<Vec3> = file.floats(positions)?;
    let count = positions.len();
    let uvs = |texture: &Option<Texture>| -> Result<Vec<Vec2>> {
        let Some(texture) = texture else { return Ok(Vec::new()) };
        let uvs: Vec<Vec2> =
            attribute(file, accessor(primitive, Semantic::TexCoords(texture.uv_set)), count)?;
        Ok(uvs.into_iter().map(|uv| texture.uv_transform.transform_point2(uv)).collect())
    };
    let mut data = MeshData {
        positions,
        normals: attribute(file, accessor(primitive, Semantic::Normals), count)?,
        uvs: uvs(&appearance.texture)?,
        glow_uvs: uvs(&appearance.glow_texture)?,
        colours: attribute(file, accessor(primitive, Semantic::Colors(0)), count)?,
        triangles: Vec::new(),
    };
    for (target, &weight) in
        primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0)
    {
        for (values, shifts) in [(&mut data.positions, target.positions), (&mut data.normals, target.normals)]
        {
            let shifts: Vec<Vec3> = attribute(file, shifts.map(|index| index.value()), count)?;
            values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift * weight);
        }
    }
    Ok(Some(data))
}

fn skin(file: &GltfFile, primitive: &Primitive, joints: &[Mat4], data: &mut MeshData) -> Result<()> {
    let count = data.positions.len();
    let indices: Vec<Vec4> = attribute(file, accessor(primitive, Semantic::Joints(0)), count)?;
    let weights: Vec<Vec4> = attribute(file, accessor(primitive, Semantic::Weights(0)), count)?;
    for (vertex, (indices, weights)) in indices.into_iter().zip(weights).enumerate() {
        let total = weights.element_sum();
        if total <= 0.0 {
            continue;
        }
        let mut blend = Mat4::ZERO;
        for i in (0..4).filter(|&i| weights[i] != 0.0) {
            blend += *item(joints, indices[i] as usize, "joint")? * (weights[i] / total);
        }
        data.positions[vertex] = blend.transform_point3(data.positions[vertex]);
        if let Some(normal) = data.normals.get_mut(vertex) {
            *normal = blend.transform_vector3(*normal).normalize_or(Vec3::Y);
        }
    }
    Ok(())
}
