//! Bevy's meshes, from those that the runtime has read.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use rigyard_runtime::model::{self, Appearance, BindShape};
use rigyard_runtime::project::Look;
use rigyard_runtime::sim::{Scene, SceneNode};
use rigyard_runtime::{Simulation, SoftSurface, SoftVertices};

/// One material's share of an object's mesh. Observe `Add<Surface>` to give it a material of the game's own.
#[derive(Component, Clone, Debug)]
pub struct Surface {
    /// The entity of the object that it shows.
    pub object: Entity,
    pub(crate) appearance: Arc<Appearance>,
}

impl Surface {
    /// That of its material in the glTF file.
    pub fn material_name(&self) -> Option<&str> {
        self.appearance.name.as_deref()
    }
}

/// One surface of a soft body, in the world's space.
#[derive(Component)]
pub(crate) struct SoftMesh {
    pub body: rigyard_runtime::Handle,
    pub surface: usize,
}

/// The rigid meshes that have been made, by a hash of their contents.
pub(crate) type Made = HashMap<u64, AssetId<Mesh>>;

pub(crate) struct Builder<'a, 'w, 's> {
    pub commands: &'a mut Commands<'w, 's>,
    pub meshes: &'a mut Assets<Mesh>,
    pub bind_poses: &'a mut Assets<SkinnedMeshInverseBindposes>,
    pub made: &'a mut Made,
}

impl Builder<'_, '_, '_> {
    /// Spawns the surfaces of an object, and gives those that are not its children. `entities` are of its scene's nodes.
    pub(crate) fn spawn(
        &mut self,
        (world, scene): (&Simulation, &Scene),
        (handle, node): (rigyard_runtime::Handle, &SceneNode),
        object: Entity,
        entities: &[Entity],
    ) -> Vec<Entity> {
        if !node.visible {
            return Vec::new();
        }
        if let Some(own) = painted(scene, node) {
            let (mesh, surface) = (self.rigid_mesh(&own), Surface { object, appearance: own.appearance });
            self.commands.spawn((ChildOf(object), Visibility::default(), mesh, surface));
        }
        let Some(drawn) = &node.render_mesh else { return Vec::new() };
        let surface = |nth: usize| Surface {
            object,
            appearance: drawn.surfaces.get(nth).map(|it| it.appearance.clone()).unwrap_or_default(),
        };
        let mut soft = SoftVertices::default();
        if world.soft_vertices(handle, 1.0, &mut soft).is_ok() {
            let spawn = |(nth, now): (usize, SoftSurface)| {
                let mesh = Mesh3d(self.meshes.add(of_soft_surface(&now)));
                self.commands
                    .spawn((
                        mesh,
                        surface(nth),
                        SoftMesh { body: handle, surface: nth },
                        Visibility::default(),
                        NoFrustumCulling,
                    ))
                    .id()
            };
            return soft.surfaces().enumerate().map(spawn).collect();
        }
        let skin = drawn.deformer.as_ref().filter(|_| !node.skin.is_empty()).map(|deformer| {
            let poses = node.skin.iter().map(|it| {
                Mat4::from(bevy::math::Affine3A::from_cols_array(&it.node_from_bind.to_cols_array()))
            });
            let inverse_bindposes = self.bind_poses.add(poses.collect::<Vec<_>>());
            (
                deformer,
                SkinnedMesh {
                    inverse_bindposes,
                    joints: node.skin.iter().map(|it| entities[it.node]).collect(),
                },
            )
        });
        for (nth, own) in drawn.surfaces.iter().enumerate() {
            let child = (ChildOf(object), Visibility::default(), surface(nth));
            if let Some((deformer, skin)) = &skin {
                let mesh = self.meshes.add(skinned(own, &deformer.surfaces[nth]));
                // A ragdoll goes far from where its model's box is.
                self.commands.spawn((child, Mesh3d(mesh), skin.clone(), NoFrustumCulling));
            } else {
                let mesh = self.rigid_mesh(own);
                self.commands.spawn((child, mesh));
            }
        }
        Vec::new()
    }

    fn rigid_mesh(&mut self, own: &model::Surface) -> Mesh3d {
        let known = self.made.get(&own.mesh.key()).and_then(|&id| self.meshes.get_strong_handle(id));
        let mesh = known.unwrap_or_else(|| self.meshes.add(shaded(rigid(own))));
        self.made.insert(own.mesh.key(), mesh.id());
        Mesh3d(mesh)
    }
}

fn arrays<T: Copy + Into<[f32; N]>, const N: usize>(vectors: &[T]) -> Vec<[f32; N]> {
    vectors.iter().map(|&it| it.into()).collect()
}

fn mesh_of(
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    triangles: &[[u32; 3]],
) -> Mesh {
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec()));
    add_any(&mut mesh, Mesh::ATTRIBUTE_NORMAL, normals);
    add_any(&mut mesh, Mesh::ATTRIBUTE_UV_0, uvs);
    mesh
}

/// The runtime leaves an attribute empty if the mesh has none.
fn add_any(
    mesh: &mut Mesh,
    attribute: bevy::mesh::MeshVertexAttribute,
    values: impl Into<VertexAttributeValues>,
) {
    if let Some(values) = Some(values.into()).filter(|it| !it.is_empty()) {
        mesh.insert_attribute(attribute, values);
    }
}

/// A mesh with no normals is shaded flat.
fn shaded(mesh: Mesh) -> Mesh {
    if mesh.contains_attribute(Mesh::ATTRIBUTE_NORMAL) {
        mesh
    } else {
        mesh.with_duplicated_vertices().with_computed_flat_normals()
    }
}

pub(crate) fn of_soft_surface(it: &SoftSurface) -> Mesh {
    shaded(mesh_of(it.positions.to_vec(), it.normals.to_vec(), it.uvs.to_vec(), it.triangles))
}

fn rigid(model::Surface { mesh: own, .. }: &model::Surface) -> Mesh {
    let mut mesh = mesh_of(arrays(&own.positions), arrays(&own.normals), arrays(&own.uvs), &own.triangles);
    add_any(&mut mesh, Mesh::ATTRIBUTE_COLOR, arrays::<_, 4>(&own.colours));
    mesh
}

/// Bevy takes the four heaviest joints of each vertex.
fn skinned(surface: &model::Surface, bind: &BindShape) -> Mesh {
    let heaviest = |vertex| {
        let mut all = bind.influences(vertex).to_vec();
        all.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        all.truncate(4);
        let total: f32 = all.iter().map(|it| it.weight).sum();
        let joints: [u16; 4] = std::array::from_fn(|at| all.get(at).map_or(0, |it| it.joint as u16));
        (joints, std::array::from_fn::<_, 4, _>(|at| all.get(at).map_or(0.0, |it| it.weight / total)))
    };
    let (joints, weights): (Vec<_>, Vec<[f32; 4]>) = (0..bind.positions.len()).map(heaviest).unzip();
    let mut mesh = rigid(surface)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, arrays::<_, 3>(&bind.positions))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
        .with_removed_attribute(Mesh::ATTRIBUTE_NORMAL);
    add_any(&mut mesh, Mesh::ATTRIBUTE_NORMAL, arrays::<_, 3>(&bind.normals));
    shaded(mesh)
}

/// The surface of an object that is drawn as its colliders, such as a ball or a bare character.
fn painted(scene: &Scene, node: &SceneNode) -> Option<rigyard_runtime::model::Surface> {
    let Some(Look::Painted(paint)) = &node.object.look else { return None };
    let mesh = Some(scene.solids_mesh(node, node.world_from_object.inverse()))
        .filter(|it| !it.triangles.is_empty())?;
    Some(rigyard_runtime::model::Surface {
        mesh: Arc::new(mesh.into()),
        appearance: Arc::new(Appearance::paint(paint.colour.0)),
    })
}
