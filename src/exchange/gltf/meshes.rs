//! Meshes and skins: copied from their sources in plain floats, or made from our own triangles.

use std::collections::HashSet;

use glam::{Affine3A, Mat4, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use serde_json::{Map, Value, json};

use super::nodes::source_of;
use super::writer::{Usage, Writer};
use super::{Exporter, materials};
use crate::geometry::MeshData;
use crate::model::{GltfFile, ModelError};
use crate::parts::Colour;
use crate::project::{Look, SourceId};
use crate::sim::authored::extras::{Helper, KEY};

/// For a character that has no look of its own.
pub(crate) const STAND_IN: Colour = Colour::hex(0x9d8cff);

/// `None` if it has no triangles.
pub(crate) fn primitive(out: &mut Writer, data: &MeshData, material: Option<usize>) -> Option<Value> {
    data.triangles.first()?;
    let mut attributes = json!({"POSITION": out.vectors(&data.positions, Usage::Positions)});
    if !data.normals.is_empty() {
        let normals: Vec<_> = data.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        attributes["NORMAL"] = out.vectors(&normals, Usage::Vertices).into();
    }
    for (set, uvs) in [&data.uvs, &data.glow_uvs].into_iter().filter(|uvs| !uvs.is_empty()).enumerate() {
        attributes[format!("TEXCOORD_{set}")] =
            out.floats(bytemuck::cast_slice(uvs), 2, Usage::Vertices).into();
    }
    if !data.colours.is_empty() {
        let colours: Vec<_> =
            data.colours.iter().flat_map(|it| it.to_array()).map(|it| it.clamp(0.0, 1.0)).collect();
        attributes["COLOR_0"] = out.floats(&colours, 4, Usage::Vertices).into();
    }
    let mut primitive =
        json!({"attributes": attributes, "indices": out.indices(data.triangles.as_flattened())});
    material.inspect(|&material| primitive["material"] = material.into());
    Some(primitive)
}

pub(crate) fn painted(exporter: &mut Exporter, data: &MeshData, colour: Colour) -> Option<usize> {
    data.triangles.first()?;
    let material = materials::paint(exporter, colour);
    let primitive = primitive(&mut exporter.out, data, Some(material))?;
    Some(exporter.out.share(&["meshes"], json!({"primitives": [primitive]})))
}

/// Triangles to collide with.
pub(crate) fn bare(exporter: &mut Exporter, data: &MeshData) -> Option<usize> {
    let data = MeshData::bare(data.positions.clone(), data.triangles.clone());
    let primitive = primitive(&mut exporter.out, &data, None)?;
    Some(exporter.out.share(&["meshes"], json!({"primitives": [primitive]})))
}

/// The source, the file's node and the file's mesh that a scene node is drawn with.
fn shown(exporter: &Exporter, at: usize) -> Option<(SourceId, usize, usize)> {
    let scene = exporter.scene;
    let (source, index) = source_of(scene, &scene.nodes[at])?;
    let (model, authored) =
        (exporter.model(source), scene.models.authored(&scene.project.source(source)?.path)?);
    let in_file = model.nodes[authored.nodes[index].shown].in_file;
    Some((source, in_file, model.file.root.nodes[in_file].mesh?.value()))
}

/// A node's `mesh`, `skin` and `weights`.
pub(crate) fn of_node(exporter: &mut Exporter, at: usize) -> Option<Map<String, Value>> {
    let node = &exporter.scene.nodes[at];
    let render_mesh = node.render_mesh.as_ref()?;
    let mut fields = Map::new();
    if let Some(Look::Blockout(blockout)) = &node.object.look {
        fields.insert("mesh".to_owned(), painted(exporter, &render_mesh.whole, blockout.colour)?.into());
        return Some(fields);
    }
    let (source, in_file, mesh) = shown(exporter, at)?;
    let is_skinned = !node.skin.is_empty();
    let copy = if render_mesh.skinned && !is_skinned {
        // Apart from its model it has no joints, and stays as they posed it.
        let surfaces: Vec<_> = render_mesh.surfaces.iter().map(|surface| (**surface.mesh).clone()).collect();
        let primitives: Vec<_> = redrawn(exporter, at, &surfaces).into_iter().flatten().collect();
        (!primitives.is_empty()).then(|| exporter.out.share(&["meshes"], json!({"primitives": primitives})))
    } else {
        let list = if is_skinned { "skinned meshes" } else { "meshes" };
        let weights = &exporter.model(source).file.json["nodes"][in_file]["weights"];
        if weights.is_array() && !render_mesh.morph_weights().is_empty() {
            fields.insert("weights".to_owned(), json!(render_mesh.morph_weights()));
        }
        exporter.once((source, list, mesh), |exporter| {
            copy_mesh(exporter, source, mesh, is_skinned).unwrap_or_else(|error| {
                exporter.notes.add(format!("a mesh is left out, as {error}"), &node.object.name);
                None
            })
        })
    };
    fields.insert("mesh".to_owned(), copy?.into());
    if is_skinned {
        fields.insert("skin".to_owned(), skin(exporter, at).into());
    }
    Some(fields)
}

/// A primitive for each of a node's surfaces as they have been reshaped, in the node's materials.
pub(crate) fn redrawn(exporter: &mut Exporter, at: usize, surfaces: &[MeshData]) -> Vec<Option<Value>> {
    let sources = shown(exporter, at).map_or(Vec::new(), |(source, _, mesh)| {
        let has_faces = |it: &&Primitive| {
            matches!(it.mode, Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
                && it.attributes.contains_key(&Valid(Semantic::Positions))
        };
        let primitives = exporter.model(source).file.root.meshes[mesh].primitives.iter().filter(has_faces);
        primitives.map(|it| Some((source, it.material?.value()))).collect()
    });
    let redraw = |(nth, surface): (usize, &MeshData)| {
        let material = match (&exporter.scene.nodes[at].object.look, sources.get(nth).copied().flatten()) {
            (Some(Look::Blockout(blockout)), _) => Some(materials::paint(exporter, blockout.colour)),
            (_, Some((source, material))) => materials::for_our_uvs(exporter, source, material, surface),
            _ => None,
        };
        primitive(&mut exporter.out, surface, material)
    };
    surfaces.iter().enumerate().map(redraw).collect()
}

fn copy_mesh(
    exporter: &mut Exporter,
    source: SourceId,
    index: usize,
    is_skinned: bool,
) -> Result<Option<usize>, ModelError> {
    let file = &exporter.model(source).file;
    let mesh = &file.root.meshes[index];
    let mut primitives = Vec::new();
    for from in mesh.primitives.iter().filter(|it| it.attributes.contains_key(&Valid(Semantic::Positions))) {
        let mut primitive = copy_primitive(&mut exporter.out, file, from, is_skinned)?;
        if let Some(material) = from.material.and_then(|it| materials::copy(exporter, source, it.value())) {
            primitive["material"] = material.into();
        }
        primitives.push(primitive);
    }
    if primitives.is_empty() {
        return Ok(None);
    }
    let mut copy = json!({"primitives": primitives});
    for key in ["name", "weights", "extras"] {
        file.json["meshes"][index].get(key).inspect(|&value| copy[key] = value.clone());
    }
    // The source may be an export, whose keys mean nothing here.
    copy.get_mut("extras").and_then(Value::as_object_mut).map(|extras| extras.remove(KEY));
    Ok(Some(exporter.out.push(&["meshes"], copy)))
}

fn copy_primitive(
    out: &mut Writer,
    file: &GltfFile,
    from: &Primitive,
    is_skinned: bool,
) -> Result<Value, ModelError> {
    let mut primitive = json!({});
    for (semantic, accessor) in &from.attributes {
        let Valid(semantic) = semantic else { continue };
        if matches!(semantic, Semantic::Joints(_) | Semantic::Weights(_)) && !is_skinned {
            continue;
        }
        let (mut numbers, width) = file.numbers(accessor.value())?;
        let is_only_set = !from.attributes.contains_key(&Valid(Semantic::Weights(1)));
        // Quantising leaves these a little off, which floats may not be.
        for element in numbers.chunks_exact_mut(width) {
            match semantic {
                Semantic::Normals | Semantic::Tangents
                    if width >= 3 && !Vec3::from_slice(element).is_normalized() =>
                {
                    Vec3::from_slice(element).normalize_or(Vec3::Y).write_to_slice(element);
                }
                Semantic::Weights(0) if is_only_set => {
                    let sum: f32 = element.iter().sum();
                    if (sum - 1.0).abs() > 2e-7 && sum > 0.0 {
                        element.iter_mut().for_each(|weight| *weight /= sum);
                    }
                }
                Semantic::Colors(_) => {
                    element.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0))
                }
                _ => {}
            }
            if let (Semantic::Tangents, [_, _, _, side]) = (semantic, element) {
                *side = side.signum();
            }
        }
        primitive["attributes"][semantic.to_string()] = Value::from(match semantic {
            Semantic::Joints(_) if width == 4 => {
                out.joints(&numbers.iter().map(|&joint| joint as u16).collect::<Vec<_>>())
            }
            Semantic::Positions => out.floats(&numbers, width, Usage::Positions),
            _ => out.floats(&numbers, width, Usage::Vertices),
        });
    }
    // To Havok, a mesh with no indices has nothing to collide with.
    let indices = match from.indices {
        Some(indices) => file.whole_numbers(indices.value())?,
        None => {
            let positions = from.attributes[&Valid(Semantic::Positions)].value();
            (0..file.root.accessors[positions].count.0 as u32).collect()
        }
    };
    if !indices.is_empty() {
        primitive["indices"] = out.indices(&indices).into();
    }
    if let Valid(mode) = from.mode
        && mode != Mode::Triangles
    {
        primitive["mode"] = mode.as_gl_enum().into();
    }
    let mut targets = Vec::new();
    for from in from.targets.iter().flatten() {
        let mut target = json!({});
        for (key, accessor) in
            [("POSITION", from.positions), ("NORMAL", from.normals), ("TANGENT", from.tangents)]
        {
            let Some(accessor) = accessor else { continue };
            let (numbers, width) = file.numbers(accessor.value())?;
            target[key] = out
                .floats(&numbers, width, if key == "POSITION" { Usage::Positions } else { Usage::Vertices })
                .into();
        }
        targets.push(target);
    }
    if !targets.is_empty() {
        primitive["targets"] = targets.into();
    }
    Ok(primitive)
}

fn skin(exporter: &mut Exporter, at: usize) -> usize {
    let (out, mut seen) = (&mut exporter.out, HashSet::new());
    let (mut joints, mut binds) = (Vec::new(), Vec::new());
    for joint in &exporter.scene.nodes[at].skin {
        let node = exporter.placed[joint.node].space;
        // The vertices of a deleted joint go with another, and a skin may list that one only once.
        joints.push(match seen.insert(node) {
            true => node,
            false => out.add_helper(Some(node), "Deleted joint", Affine3A::IDENTITY, Helper::Other),
        });
        binds.extend(Mat4::from(joint.node_from_bind).to_cols_array());
    }
    if joints.iter().any(|&joint| out.top_of(joint) != out.top_of(joints[0])) {
        out.give_one_root();
    }
    let skin = json!({"joints": joints, "inverseBindMatrices": out.floats(&binds, 16, Usage::Other)});
    out.share(&["skins"], skin)
}
