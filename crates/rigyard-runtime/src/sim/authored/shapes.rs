//! The extensions' shapes and meshes as colliders.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Mat3, Mat4, Vec3, vec3};
use serde_json::Value;

use super::Reader;
use super::extensions::{Dialect, item, items, number, numbers, rotation, vector};
use rigyard_core::geometry::fit::ConvexHull;
use rigyard_core::geometry::{Mesh, MeshData, primitives, split_affine};
use rigyard_core::parts::quantity::SIZE;
use rigyard_core::parts::{Collider, Hull, Round, Shape};

/// An endless plane becomes a slab this wide, in metres. Wider, and contacts with it get coarse.
const PLANE_WIDTH: f32 = 2000.0;
/// Behind its face, in metres. Much thinner and what starts in it is pushed out of its back.
const PLANE_DEPTH: f32 = 1.0;
const SHEET_DEPTH: f32 = 0.01;
/// A hull of more points than this is cut down to its corners.
const FEW_POINTS: usize = 256;

pub(super) fn of_shape(
    reader: &mut Reader,
    at: usize,
    shape: Option<&Value>,
    dialect: Dialect,
) -> Result<Collider, String> {
    let shape = shape.ok_or("the file has no such shape")?;
    let stretch = split_affine(&reader.model_from(at)).1;
    if stretch == Mat3::ZERO {
        return Err("its node has a scale of zero".to_owned());
    }
    let kind = shape["type"].as_str().unwrap_or_default();
    let fields = if shape[kind].is_object() { &shape[kind] } else { shape };
    let field = |key: &str, khr: f32, omi: f32| {
        number(&fields[key]).unwrap_or(if dialect == Dialect::Khr { khr } else { omi })
    };
    let radius = number(&fields["radius"]);
    let [bottom, top] = ["radiusBottom", "radiusTop"]
        .map(|key| number(&fields[key]).or(radius).unwrap_or_else(|| field(key, 0.25, 0.5)));
    let mut collider = Collider::default();
    // A shape does not mirror with its node.
    let upside_down = reader.lineage(at).filter(|&at| reader.nodes[at].rest.scale.y < 0.0).count() % 2 == 1;
    let (bottom, top) = if upside_down { (top, bottom) } else { (bottom, top) };
    collider.shape = match kind {
        "box" => {
            let size = vector(&fields["size"]).or(vector(&fields["extents"]).map(|half| half * 2.0));
            Shape::cuboid(size.unwrap_or(Vec3::ONE).map(|side| if side == 0.0 { SIZE.min } else { side }))
        }
        "sphere" => Shape::sphere(radius.unwrap_or(0.5)),
        "capsule" => {
            let is_total = dialect == Dialect::Omi && radius.is_some() && fields["radiusTop"].is_null();
            let between = if is_total {
                (field("height", 0.0, 2.0) - top * 2.0).max(0.0)
            } else {
                field("height", 0.5, 1.0)
            };
            if top == bottom {
                Shape::capsule(top, between + top * 2.0)
            } else {
                reader.note(at, "a tapered capsule becomes a hull");
                let ball = |(radius, y): (f32, f32)| {
                    primitives::capsule(1.0, 0.0)
                        .positions
                        .into_iter()
                        .map(move |it| it * radius + Vec3::Y * y)
                };
                hull([(bottom, between * -0.5), (top, between * 0.5)].into_iter().flat_map(ball).collect())
            }
        }
        "cylinder" => {
            let round = Round { radius: bottom.max(top), height: field("height", 0.5, 2.0) };
            if top == bottom {
                Shape::Cylinder(round)
            } else if top == 0.0 || bottom == 0.0 {
                collider.rotation.x = if bottom == 0.0 { 180.0 } else { 0.0 };
                Shape::Cone(round)
            } else {
                reader.note(at, "a tapered cylinder becomes a hull");
                hull(primitives::frustum(bottom, top, round.height).positions)
            }
        }
        "plane" => {
            let [x, z] = ["sizeX", "sizeZ"].map(|key| number(&fields[key]));
            let is_endless = x.is_none() || z.is_none();
            let depth = if is_endless && fields["doubleSided"] != true { PLANE_DEPTH } else { SHEET_DEPTH };
            reader.note(
                at,
                match is_endless {
                    true => format!("an endless plane becomes a box {PLANE_WIDTH} m wide"),
                    false => "a plane becomes a thin box, which is solid from both sides".to_owned(),
                },
            );
            collider.offset.y = depth * if upside_down { 0.5 } else { -0.5 };
            Shape::cuboid(vec3(x.unwrap_or(PLANE_WIDTH), depth, z.unwrap_or(PLANE_WIDTH)))
        }
        "convex" | "hull" => hull(used_points(&*reader.mesh(&fields["mesh"])?)),
        "trimesh" | "mesh" => {
            let mesh = reader.mesh(&fields["mesh"])?;
            triangles(reader, at, mesh)?
        }
        _ => return Err(format!("Rigyard has no shape of the type {kind:?}")),
    };
    if is_squashed(&collider.shape, stretch) {
        reader.note(at, "a round shape under an uneven scale becomes a hull");
        let solids = collider.shape.solids(Mat3::IDENTITY);
        collider.shape = hull(solids.iter().flat_map(|solid| solid.surface().positions).collect());
    }
    Ok(collider)
}

/// Our round shapes stay round under any scale, and the extensions' do not.
fn is_squashed(shape: &Shape, stretch: Mat3) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| stretch.col(axis).length());
    let differ = |a: f32, b: f32| (a - b).abs() > 1e-3 * a.max(b);
    match shape {
        Shape::Sphere(_) | Shape::Capsule(_) => differ(x, z) || differ(x, y),
        Shape::Cylinder(_) | Shape::Cone(_) => differ(x, z),
        _ => false,
    }
}

/// KHR's geometry of a `mesh`, or in older files of a `node` and its children.
pub(super) fn of_meshes(reader: &mut Reader, at: usize, geometry: &Value) -> Result<Collider, String> {
    let mesh = match &geometry["mesh"] {
        Value::Null => Arc::new(under_node(reader, &geometry["node"])?.into()),
        index => reader.mesh(index)?,
    };
    let shape =
        if geometry["convexHull"] == true { hull(used_points(&mesh)) } else { triangles(reader, at, mesh)? };
    Ok(Collider::of(shape))
}

/// In that node's own space. It need not be in the scene.
fn under_node(reader: &mut Reader, top: &Value) -> Result<MeshData, String> {
    let nodes = &reader.model.file.json["nodes"];
    let (mut whole, mut seen) = (MeshData::default(), HashSet::new());
    let mut pending = vec![(top, None)];
    while let Some((index, above)) = pending.pop() {
        let node = item(nodes, index).ok_or("the file has no such node")?;
        if !seen.insert(index.as_u64()) {
            return Err("the nodes of its geometry go round in a circle".to_owned());
        }
        let local = numbers(&node["matrix"]).map(|it| Affine3A::from_mat4(Mat4::from_cols_array(&it)));
        let local = local.unwrap_or_else(|| {
            let scale = vector(&node["scale"]).unwrap_or(Vec3::ONE);
            let translation = vector(&node["translation"]).unwrap_or_default();
            Affine3A::from_scale_rotation_translation(scale, rotation(&node["rotation"]), translation)
        });
        let top_from_node = above.map_or(Affine3A::IDENTITY, |above: Affine3A| above * local);
        if !node["mesh"].is_null() {
            whole.append_bare(&*reader.mesh(&node["mesh"])?, &top_from_node);
            crate::model::limits::TRIANGLES
                .check(whole.triangles.len() as u64)
                .map_err(|it| it.to_string())?;
        }
        pending.extend(items(&node["children"]).iter().map(|child| (child, Some(top_from_node))));
    }
    if whole.positions.iter().all(|it| it.is_finite()) {
        Ok(whole)
    } else {
        Err("its geometry is not finite".to_owned())
    }
}

fn triangles(reader: &mut Reader, at: usize, mesh: Arc<Mesh>) -> Result<Shape, String> {
    if mesh.triangles.is_empty() {
        return Err("its mesh has no triangles".to_owned());
    }
    let node = &mut reader.nodes[at];
    let taken = node.triangles.as_ref().or(node.render_mesh.as_ref().map(|render_mesh| &render_mesh.whole));
    if !taken.is_some_and(|it| it.positions == mesh.positions && it.triangles == mesh.triangles) {
        if node.parts.iter().filter_map(|part| part.collider()).any(|it| it.shape == Shape::Mesh) {
            return Err("its node has other triangles already".to_owned());
        }
        node.triangles = Some(mesh);
    }
    Ok(Shape::Mesh)
}

/// Each once and in the file's order, which decides how a hull's flat faces are cut into triangles.
pub(super) fn used_points(mesh: &MeshData) -> Vec<Vec3> {
    let (used, mut seen): (BTreeSet<_>, _) = (mesh.triangles.iter().flatten().collect(), HashSet::new());
    let points = used.into_iter().map(|&index| mesh.positions[index as usize] + Vec3::ZERO);
    points.filter(|point| seen.insert(point.to_array().map(f32::to_bits))).collect()
}

pub(super) fn hull(points: Vec<Vec3>) -> Shape {
    let is_sound = points.iter().all(|point| point.abs().max_element() < SIZE.max);
    let corners = (points.len() > FEW_POINTS && is_sound).then(|| ConvexHull::exact(&points, usize::MAX));
    Shape::Hull(Hull { points: corners.flatten().map_or(points, |hull| hull.corners).into() })
}
