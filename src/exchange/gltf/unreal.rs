//! Colliders as meshes under Unreal's names: `UBX_`, `USP_`, `UCP_` or `UCX_`, the name of a drawn mesh, and a number.
//!
//! Unreal makes an asset of each drawn mesh and gives it the shapes that are named after it. So each such mesh has
//! a name of its own, on its node too, and its shapes are in its own space.

use std::collections::{BTreeMap, HashSet};

use glam::{Affine3A, Mat3, Vec3};
use serde_json::json;

use super::{Exporter, meshes};
use crate::geometry::fit::ConvexHull;
use crate::geometry::{Bounds, MeshData, Solid, affine, primitives};
use crate::model::index_in;
use crate::parts::{Blockout, Piece};
use crate::physics::ColliderDef;
use crate::project::Look;
use crate::sim::SceneNode;
use crate::sim::authored::extras::Helper;
use crate::wording::counted;

const PREFIXES: [&str; 5] = ["UBX_", "USP_", "UCP_", "UCX_", "MCDCX_"];
/// A shape's axes are square, or of one length, if they are off by less than this share.
const UNDISTORTED: f32 = 1e-3;
/// A mesh of more triangles is not tested for being convex.
const MOST_CONVEX_TRIANGLES: usize = 512;

/// Names that are in use, in lower case, as Unreal ignores case.
struct Names(HashSet<String>);

impl Names {
    /// `wanted` in the characters that an asset's name may have, with a number if that is taken.
    fn claim(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        if stem.is_empty() || PREFIXES.iter().any(|prefix| stem.to_uppercase().starts_with(prefix)) {
            stem.insert_str(0, "SM_");
        }
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

pub(super) fn write(exporter: &mut Exporter) -> String {
    let scene = exporter.scene;
    let mut owned = BTreeMap::<usize, Vec<ColliderDef>>::new();
    for (at, node) in scene.nodes.iter().enumerate() {
        let mut solids = Vec::new();
        for collider in &scene.def.colliders[node.colliders.clone()] {
            let why_not = match () {
                () if collider.trigger => "a trigger is left out; add a trigger volume in Unreal",
                () if node.object.character().is_some() => {
                    "a character's shape is left out, as Unreal's has its own capsule"
                }
                () if node.is_joint => "a bone's collider is left out; Unreal keeps those in a physics asset",
                () => {
                    solids.extend(convex_pieces(node, collider));
                    continue;
                }
            };
            exporter.notes.add(why_not, &node.object.name);
        }
        if !solids.is_empty() {
            let owner = owner_of(exporter, at, &solids).unwrap_or(at);
            owned.entry(owner).or_default().extend(solids);
        }
    }
    for (&at, colliders) in &owned {
        if rigid_holder(exporter, at).is_none() {
            add_stand_in(exporter, at, colliders);
        }
    }
    let mut names = name_meshes(exporter);
    let shapes: usize =
        owned.iter().map(|(&at, colliders)| add_shapes(exporter, at, colliders, &mut names)).sum();
    format!(
        "{} on {}",
        counted(shapes, "collision mesh", "collision meshes"),
        counted(owned.len(), "mesh", "meshes")
    )
}

/// Blockout stairs as a block for each step. Any other collider as it is.
fn convex_pieces(node: &SceneNode, collider: &ColliderDef) -> Vec<ColliderDef> {
    let (
        Some(Look::Blockout(Blockout { piece: Piece::Stairs(stairs), .. })),
        Solid::Triangles { stretch, .. },
    ) = (&node.object.look, &collider.solid)
    else {
        return vec![collider.clone()];
    };
    let block = |step: u32| {
        let [near, far] = [step, step + 1].map(|it| it as f32 / stairs.steps as f32);
        let ends = [Vec3::new(-0.5, -0.5, 0.5 - near), Vec3::new(0.5, far - 0.5, 0.5 - far)];
        let points = Bounds::of(ends.map(|end| end * stairs.size)).corners().into();
        ColliderDef { solid: Solid::Hull { points, stretch: *stretch }, ..collider.clone() }
    };
    (0..stairs.steps).map(block).collect()
}

/// The node that draws an object's mesh, if Unreal makes a static mesh of that.
fn rigid_holder(exporter: &Exporter, at: usize) -> Option<usize> {
    let deforms = exporter.scene.nodes[at].render_mesh.as_ref().is_some_and(|it| it.deformer.is_some());
    let holder = exporter.drawn.get(&at).copied().filter(|_| !deforms)?;
    exporter.out.world(Some(holder)).inverse().is_finite().then_some(holder)
}

/// The object whose mesh is to have a node's colliders: itself, or the nearest one above or below that moves with it.
fn owner_of(exporter: &Exporter, at: usize, colliders: &[ColliderDef]) -> Option<usize> {
    let nodes = &exporter.scene.nodes;
    let above = std::iter::successors(Some(at), |&it| nodes[it].parent);
    // Triangles collide only as the mesh that is drawn.
    let reach =
        if colliders.iter().any(|it| matches!(it.solid, Solid::Triangles { .. })) { 1 } else { usize::MAX };
    let is_free = |it: usize| {
        let own = &exporter.scene.def.colliders[nodes[it].colliders.clone()];
        it == at || own.iter().all(|it| !matches!(it.solid, Solid::Triangles { .. }))
    };
    let mut near = above.chain(at + 1..nodes[at].end).take(reach);
    near.find(|&it| nodes[it].body == nodes[at].body && rigid_holder(exporter, it).is_some() && is_free(it))
}

/// A mesh of the shapes themselves, in a material that cannot be seen.
fn add_stand_in(exporter: &mut Exporter, at: usize, colliders: &[ColliderDef]) {
    let (name, pose) = (&exporter.scene.nodes[at].object.name, affine(&colliders[0].mount.pose));
    let mut whole = MeshData::default();
    for collider in colliders {
        whole.append_bare(&collider.solid.surface(), &(pose.inverse() * affine(&collider.mount.pose)));
    }
    let unseen = json!({"name": "Unseen", "alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}});
    let out = &mut exporter.out;
    let material = out.share(&["materials"], unseen);
    exporter.drawn.remove(&at);
    let Some(primitive) = meshes::primitive(out, &whole, Some(material)) else { return };
    let holder = out.place(Some(exporter.placed[at].node), &format!("{name} collision"), pose);
    out.node(holder)["mesh"] = out.push(&["meshes"], json!({"primitives": [primitive]})).into();
    exporter.drawn.insert(at, holder);
    exporter
        .notes
        .add("Unreal keeps collision on a mesh, so shapes that have none get one that cannot be seen", name);
}

/// Gives each drawn mesh and its node one name that nothing else has. Instances get meshes of their own, since
/// their colliders may differ, and share their vertices in the file.
fn name_meshes(exporter: &mut Exporter) -> Names {
    let (out, mut names, mut named) = (&mut exporter.out, Names(HashSet::new()), HashSet::new());
    let count = out.json["nodes"].as_array().map_or(0, Vec::len);
    let (drawn, others): (Vec<_>, Vec<_>) =
        (0..count).partition(|&node| out.node(node).get("mesh").is_some());
    for node in drawn {
        let name = names.claim(out.node(node)["name"].as_str().unwrap_or_default());
        let Some(mut mesh) = index_in(&out.node(node)["mesh"]) else { continue };
        if !named.insert(mesh) {
            mesh = out.push(&["meshes"], out.json["meshes"][mesh].clone());
        }
        out.json["meshes"][mesh]["name"] = name.as_str().into();
        (out.node(node)["mesh"], out.node(node)["name"]) = (mesh.into(), name.into());
    }
    // Such as the collision meshes of a source, which are not drawn and whose shapes are written afresh.
    for node in others {
        let name = out.node(node)["name"].as_str().unwrap_or_default().to_owned();
        if names.0.contains(&name.to_lowercase()) || PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            out.node(node)["name"] = names.claim(&name).into();
        }
    }
    names
}

/// Gives how many it wrote.
fn add_shapes(exporter: &mut Exporter, at: usize, colliders: &[ColliderDef], names: &mut Names) -> usize {
    let Some(&holder) = exporter.drawn.get(&at) else { return 0 };
    let owner = exporter.out.node(holder)["name"].as_str().unwrap_or_default().to_owned();
    let mesh_from_world = exporter.out.world(Some(holder)).inverse();
    // A number that would spell another mesh's name is passed over.
    let mut numbered =
        (0..).map(|number| format!("{owner}_{number:02}")).filter(|it| !names.0.contains(&it.to_lowercase()));
    let mut count = 0;
    for collider in colliders {
        let mut note = |text: &str| exporter.notes.add(text, exporter.scene.name(collider.object));
        let mesh_from_shape = mesh_from_world * affine(&collider.mount.pose);
        let Some((prefix, shape)) = shape_of(collider, mesh_from_shape.matrix3.into(), &mut note) else {
            continue;
        };
        let mut placed = MeshData::default();
        placed.append_bare(&shape.welded(), &mesh_from_shape);
        let out = &mut exporter.out;
        let Some(primitive) = meshes::primitive(out, &placed, None) else { continue };
        let name = format!("{prefix}_{}", numbered.next().unwrap_or_default());
        let node = out.add_helper(Some(holder), &name, Affine3A::IDENTITY, Helper::Other);
        out.node(node)["mesh"] =
            out.push(&["meshes"], json!({"name": name, "primitives": [primitive]})).into();
        count += 1;
    }
    count
}

/// Its prefix and its surface. `axes` are the shape's in the mesh's space, where it must still be what its prefix says.
fn shape_of(
    collider: &ColliderDef,
    axes: Mat3,
    note: &mut impl FnMut(&str),
) -> Option<(&'static str, MeshData)> {
    let (margin, lengths) =
        (collider.margin, Vec3::from_array([0, 1, 2].map(|axis| axes.col(axis).length())));
    let is_square = (0..3).all(|a| {
        axes.col(a).dot(axes.col((a + 1) % 3)).abs() < UNDISTORTED * lengths[a] * lengths[(a + 1) % 3]
    });
    let is_even =
        is_square && lengths.max_element() - lengths.min_element() < UNDISTORTED * lengths.max_element();
    let (prefix, is_exact, surface) = match collider.solid {
        Solid::Box { half } => ("UBX", is_square, primitives::cuboid((half + margin) * 2.0)),
        Solid::Capsule { radius, half_segment } => {
            let prefix = if half_segment == 0.0 { "USP" } else { "UCP" };
            (prefix, is_even, primitives::capsule(radius + margin, half_segment))
        }
        Solid::Cylinder { .. } | Solid::Cone { .. } | Solid::Ellipsoid { .. } => {
            note("Unreal has no cylinder, cone or ellipsoid, so each becomes a hull");
            ("UCX", true, collider.solid.surface())
        }
        Solid::Hull { .. } => ("UCX", true, collider.solid.surface()),
        Solid::Triangles { .. } => {
            let surface = collider.solid.surface();
            if !is_convex(&surface) {
                note(
                    "no name stands for triangles; set the mesh's Collision Complexity to Use Complex Collision As Simple, or fit it with hulls",
                );
                return None;
            }
            ("UCX", true, surface)
        }
    };
    if !is_exact {
        note("a shape on a mesh that is scaled unevenly becomes a hull");
    }
    if margin > 0.0 && prefix == "UCX" {
        note("a hull or mesh loses its margin");
    }
    Some((if is_exact { prefix } else { "UCX" }, surface))
}

/// Whether it is closed, faces outward, and fills its own hull.
fn is_convex(mesh: &MeshData) -> bool {
    if mesh.triangles.len() > MOST_CONVEX_TRIANGLES {
        return false;
    }
    let Some(hull) = ConvexHull::exact(&mesh.positions, usize::MAX) else { return false };
    let inside = hull.corners.iter().sum::<Vec3>() / hull.corners.len() as f32;
    let cone = |face| {
        let [a, b, c] = mesh.corners(face).map(|corner| corner - inside);
        a.cross(b).dot(c) / 6.0
    };
    ((0..mesh.triangles.len()).map(cone).sum::<f32>() - hull.volume()).abs() < UNDISTORTED * hull.volume()
}
