//! Finds what a worn cloth is worn on: the meshes of the model round it, and the joints that move them.

use glam::{Affine3A, Vec3};

use super::SceneNode;
use rigyard_core::WorldDef;
use rigyard_core::geometry::{QuickMap, affine};
use rigyard_core::parts::ObjectId;
use rigyard_core::soft::{WearerDef, WearerJoint, WearerMesh};

/// The cloth's own mesh comes first. Needs each node's `body`, `bone` and `skin`.
pub(super) fn wearer(
    def: &WorldDef,
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
    cloth: &SceneNode,
) -> (Vec<WearerMesh>, WearerDef) {
    let instance = lineage(nodes, cloth).find_map(|node| node.origin.as_ref()).map(|origin| origin.instance);
    let top = instance.and_then(|id| index.get(&id).copied()).filter(|_| cloth.bone.is_some());
    let model = top.map_or(&[][..], |top| &nodes[top..nodes[top].end]);
    let has_backstop =
        cloth.object.soft_body().and_then(|it| it.worn.as_ref()).is_some_and(|it| it.backstop.is_some());
    // A body whose own mesh is partly cloth is still behind this one.
    let is_body = |node: &&SceneNode| {
        has_backstop
            && node.bone.is_some()
            && node.visible
            && node.render_mesh.is_some()
            && node.object.id != cloth.object.id
            && node.object.soft_body().is_none_or(|it| it.worn.is_some() && is_larger(node, cloth))
    };
    // By the transforms within the model, so that all its copies have the same recipe wherever they stand.
    let top_from = |node| {
        let within = lineage(nodes, node).take_while(|it| Some(it.object.id) != instance);
        within.fold(Affine3A::IDENTITY, |below, it| {
            Affine3A::from_scale(Vec3::splat(it.unit)) * it.parent_from_object * below
        })
    };
    let (mut meshes, mut joints) = (Vec::new(), Vec::new());
    for node in std::iter::once(cloth).chain(model.iter().filter(is_body)) {
        let (render_mesh, is_own) = (node.render_mesh.as_deref(), meshes.is_empty());
        let deformer = render_mesh.and_then(|it| it.deformer.as_ref()).filter(|_| !node.skin.is_empty());
        meshes.push(WearerMesh {
            surfaces: render_mesh.iter().flat_map(|it| &it.surfaces).map(|it| it.mesh.clone()).collect(),
            skin: deformer.map(|deformer| deformer.skin().clone()),
            cloth_from_mesh: if is_own {
                Affine3A::IDENTITY
            } else {
                top_from(cloth).inverse() * top_from(node)
            },
        });
        joints.extend(node.skin.iter().map(|it| joint(def, &nodes[it.node], it.node_from_bind)));
        joints.push(joint(def, node, Affine3A::IDENTITY));
    }
    let colliders =
        model.first().zip(model.last()).map(|(first, last)| first.colliders.start..last.colliders.end);
    (meshes, WearerDef { joints, colliders: colliders.unwrap_or_default() })
}

fn lineage<'a>(nodes: &'a [SceneNode], node: &'a SceneNode) -> impl Iterator<Item = &'a SceneNode> {
    std::iter::successors(Some(node), |node| node.parent.map(|parent| &nodes[parent]))
}

fn joint(def: &WorldDef, node: &SceneNode, node_from_bind: Affine3A) -> WearerJoint {
    let world_from_bind = node.world_from_object * node_from_bind;
    match (node.bone, node.body) {
        (Some(bone), _) => WearerJoint::Bone(bone, node_from_bind),
        (None, Some(body)) => {
            WearerJoint::Body(body, affine(&def.bodies[body.0].pose.inverse()) * world_from_bind)
        }
        (None, None) => WearerJoint::World(world_from_bind),
    }
}

fn is_larger(a: &SceneNode, b: &SceneNode) -> bool {
    let size = |node: &SceneNode| {
        node.render_mesh
            .as_ref()
            .map_or(0.0, |it| it.whole.bounds().transformed(&node.world_from_object).size().length())
    };
    size(a) > size(b)
}
