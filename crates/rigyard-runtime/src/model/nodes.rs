//! The node tree of a glTF file's default scene.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json;
use rigyard_core::parallel;

use super::container::GltfFile;
use super::meshes::{Posing, read_render_mesh};
use super::{Appearance, Node, Result, SkinJoint, damaged, item, limits};
use rigyard_core::geometry::Trs;

/// The nodes, and the place among them of each glTF node that is in the scene.
pub(crate) fn read_scene(
    file: &GltfFile,
    appearances: &[Arc<Appearance>],
) -> Result<(Vec<Node>, Vec<Option<usize>>)> {
    let root = &file.root;
    super::claims::check(file)?;
    let mut tree = Tree::default();
    let mut placed = vec![None; root.nodes.len()];
    let mut pending: Vec<_> = roots(root)?.into_iter().rev().map(|index| (index, None, 0)).collect();
    // The glTF node whose mesh each of our nodes shows.
    let mut drawn = Vec::new();
    while let Some((index, parent, depth)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if placed[index].is_some() {
            return damaged(format!("node {index} is its own ancestor, or has two parents"));
        }
        limits::NODE_DEPTH.check(depth + 1)?;
        let name = name_of(root, node, index);
        let at = tree.add(&name, index, parent, local_transform(node))?;
        placed[index] = Some(at);
        if node.mesh.is_some() {
            match instances(file, node)? {
                None => drawn.push((at, node)),
                Some(instances) => {
                    for (number, transform) in instances.into_iter().enumerate() {
                        drawn.push((
                            tree.add(
                                &format!("{name} {}", number + 1),
                                index,
                                Some(at),
                                (transform.affine(), transform),
                            )?,
                            node,
                        ));
                    }
                }
            }
        }
        pending
            .extend(node.children.iter().flatten().rev().map(|child| (child.value(), Some(at), depth + 1)));
    }

    // Without a scene, every node is under a root unless it is under a ring.
    if let Some(index) = placed.iter().position(Option::is_none).filter(|_| root.scenes.is_empty()) {
        return damaged(format!("node {index}, or one above it, is its own ancestor"));
    }

    let mut nodes = tree.nodes;
    for joint in root.skins.iter().flat_map(|skin| &skin.joints) {
        if let Some(at) = *item(&placed, joint.value(), "node")? {
            nodes[at].is_joint = true;
        }
    }
    let mesh_of = |node: &json::Node| node.mesh.map_or(0, |mesh| mesh.value());
    let posed = |node: &json::Node| node.skin.is_some() || node.weights.is_some();
    let plain: BTreeSet<usize> =
        drawn.iter().filter(|(_, node)| !posed(node)).map(|(_, node)| mesh_of(node)).collect();
    let read = |mesh| Ok((mesh, Arc::new(read_render_mesh(file, mesh, &Posing::default(), appearances)?)));
    let shared: Vec<Result<_>> = parallel::map(plain, read);
    let shared: HashMap<_, _> = shared.into_iter().collect::<Result<_>>()?;
    for (at, node) in drawn {
        nodes[at].render_mesh = Some(if posed(node) {
            let joints = node.skin.map_or(Ok(Vec::new()), |skin| read_skin(file, skin.value(), &placed))?;
            let node_from_bind = rest_pose(&joints, &nodes[at], &nodes);
            let posing = Posing { weights: node.weights.as_deref(), joints, node_from_bind };
            Arc::new(read_render_mesh(file, mesh_of(node), &posing, appearances)?)
        } else {
            shared[&mesh_of(node)].clone()
        });
    }
    Ok((nodes, placed))
}

/// The default scene's nodes. A file with no scene shows every node that has no parent.
fn roots(root: &json::Root) -> Result<Vec<usize>> {
    if root.scenes.is_empty() {
        let children: HashSet<_> =
            root.nodes.iter().flat_map(|n| n.children.iter().flatten()).map(|c| c.value()).collect();
        return Ok((0..root.nodes.len()).filter(|index| !children.contains(index)).collect());
    }
    let scene = item(&root.scenes, root.scene.map_or(0, |scene| scene.value()), "scene")?;
    Ok(scene.nodes.iter().map(|node| node.value()).collect())
}

fn name_of(root: &json::Root, node: &json::Node, index: usize) -> String {
    let of_mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.name.as_ref());
    let given = [node.name.as_ref(), of_mesh].into_iter().flatten().find(|name| !name.trim().is_empty());
    given.cloned().unwrap_or_else(|| format!("Node {index}"))
}

fn trs(translation: Option<Vec3>, rotation: Option<Vec4>, scale: Option<Vec3>) -> Trs {
    let rotation = rotation.and_then(Vec4::try_normalize).map_or(Quat::IDENTITY, Quat::from_vec4);
    Trs { translation: translation.unwrap_or_default(), rotation, scale: scale.unwrap_or(Vec3::ONE) }
}

/// Whole, since a matrix may hold a shear, and in parts, since a matrix does not say which axis it mirrors.
fn local_transform(node: &json::Node) -> (Affine3A, Trs) {
    if let Some(matrix) = node.matrix {
        let whole = Affine3A::from_mat4(Mat4::from_cols_array(&matrix));
        return (whole, Trs::from_affine(&whole));
    }
    let parts =
        trs(node.translation.map(Vec3::from), node.rotation.map(|r| r.0.into()), node.scale.map(Vec3::from));
    (parts.affine(), parts)
}

/// The transforms of `EXT_mesh_gpu_instancing`, if the node has it.
fn instances(file: &GltfFile, node: &json::Node) -> Result<Option<Vec<Trs>>> {
    let extension = node.extensions.as_ref().and_then(|e| e.others.get("EXT_mesh_gpu_instancing"));
    let Some(attributes) = extension.and_then(|extension| extension.get("attributes")) else {
        return Ok(None);
    };
    let read = |name: &str| -> Result<Vec<Vec4>> {
        attributes
            .get(name)
            .and_then(json::Value::as_u64)
            .map_or(Ok(Vec::new()), |index| file.floats(index as usize))
    };
    let (places, turns, scales) = (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
    let xyz = |values: &[Vec4], i: usize| values.get(i).map(|value| value.truncate());
    let count = places.len().max(turns.len()).max(scales.len());
    Ok(Some((0..count).map(|i| trs(xyz(&places, i), turns.get(i).copied(), xyz(&scales, i))).collect()))
}

fn read_skin(file: &GltfFile, index: usize, placed: &[Option<usize>]) -> Result<Vec<SkinJoint>> {
    let skin = item(&file.root.skins, index, "skin")?;
    let binds = skin.inverse_bind_matrices.map(|it| file.exact_floats::<16>(it.value())).transpose()?;
    let count = skin.joints.len();
    if let Some(few) = binds.as_ref().map(Vec::len).filter(|&binds| binds < count) {
        return damaged(format!("skin {index} has {count} joints, but {few} inverse bind matrices"));
    }
    let joint = |(i, joint): (usize, &json::Index<json::Node>)| {
        let bind = binds.as_ref().map_or(Mat4::IDENTITY, |binds| Mat4::from_cols_array(&binds[i]));
        Ok(SkinJoint {
            node: *item(placed, joint.value(), "node")?,
            joint_from_bind: Affine3A::from_mat4(bind),
        })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Joint matrices that undo the node's own transform, since only its joints move a skinned mesh.
fn rest_pose(joints: &[SkinJoint], node: &Node, nodes: &[Node]) -> Vec<Affine3A> {
    let node_from_model =
        Some(node.model_from_node.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
    let posed = |joint: &SkinJoint| {
        Some(node_from_model * nodes[joint.node?].model_from_node * joint.joint_from_bind)
    };
    joints.iter().map(|joint| posed(joint).unwrap_or_default()).collect()
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    /// How many nodes have asked for each path.
    uses: HashMap<String, usize>,
    path_bytes: u64,
}

impl Tree {
    fn add(
        &mut self,
        name: &str,
        in_file: usize,
        parent: Option<usize>,
        (parent_from_node, rest): (Affine3A, Trs),
    ) -> Result<usize> {
        let above = parent.map(|parent| &self.nodes[parent]);
        let model_from_node =
            above.map_or(parent_from_node, |above| above.model_from_node * parent_from_node);
        if !model_from_node.is_finite() {
            return damaged(format!("the transform of node {name:?} is not finite"));
        }
        let segment = name.replace('%', "%25").replace('/', "%2F").replace('#', "%23");
        let mut path = above.map_or_else(|| segment.clone(), |above| format!("{}/{segment}", above.path));
        self.path_bytes += path.len() as u64;
        limits::PATH_BYTES.check(self.path_bytes)?;
        let uses = self.uses.entry(path.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            path = format!("{path}#{uses}");
        }
        let (name, path) = (name.to_owned(), path.into());
        self.nodes.push(Node {
            name,
            in_file,
            path,
            parent,
            parent_from_node,
            rest,
            model_from_node,
            is_joint: false,
            render_mesh: None,
        });
        Ok(self.nodes.len() - 1)
    }
}
