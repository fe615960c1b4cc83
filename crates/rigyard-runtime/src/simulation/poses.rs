//! What a game draws: transforms, bones, skins and soft bodies, at any moment of the last step.

use glam::{Affine3A, Mat4, Vec3};
use rigyard_core::geometry::{Pose, Trs, affine, split_affine};
use rigyard_core::soft::DrawnSurfaces;
use rigyard_core::{BoneRef, Frame, Rows};

use super::state::Found;
use super::{BonePose, Handle, Simulation, SimulationError};
use crate::sim::SceneNode;

/// One bone of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoneInfo<'a> {
    /// The bone as an object.
    pub handle: Handle,
    /// The name of its glTF node, unless the project has renamed it.
    pub name: &'a str,
    /// Where it is when no clip moves it.
    pub rest: BonePose,
}

/// A soft body's vertices. Keep one for each body: it is filled again without allocating, until a tear adds vertices.
#[derive(Clone, Debug, Default)]
pub struct SoftVertices {
    points: Vec<Vec3>,
    drawn: DrawnSurfaces,
}

/// One material's share of a soft body, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftSurface<'a> {
    /// For each vertex.
    pub positions: &'a [[f32; 3]],
    /// For each vertex. Empty if the mesh is shaded flat.
    pub normals: &'a [[f32; 3]],
    /// For each vertex. Empty if the mesh has none.
    pub uvs: &'a [[f32; 2]],
    /// They change when the body tears.
    pub triangles: &'a [[u32; 3]],
}

impl SoftVertices {
    /// In the order of the mesh's primitives.
    pub fn surfaces(&self) -> impl Iterator<Item = SoftSurface<'_>> {
        self.drawn.surfaces.iter().map(|mesh| SoftSurface {
            positions: bytemuck::cast_slice(&mesh.positions),
            normals: bytemuck::cast_slice(&mesh.normals),
            uvs: bytemuck::cast_slice(&mesh.uvs),
            triangles: &mesh.triangles,
        })
    }
}

/// Places the nodes of one level or copy, a share of the way through the last step.
struct Interpolator<'a> {
    found: Found<'a>,
    rows: &'a Rows,
    frames: [&'a Frame; 2],
    world_from_scene: Pose,
    alpha: f32,
}

impl Interpolator<'_> {
    fn world_from(&self, node: &SceneNode) -> Affine3A {
        let def = &self.found.scene.def;
        let carrier = node.bone.map_or(node.body, |bone| def.rigs.bones[bone.0].carrier);
        let [before, now] = self.frames;
        // What was teleported is not drawn on the way there.
        let has_jumped = carrier.is_some_and(|body| now.bodies[self.rows.bodies.start + body.0].teleported);
        let in_frame = |frame: &Frame| match (node.bone, node.body) {
            (Some(bone), _) => frame.bone(BoneRef(self.rows.bones.start + bone.0)),
            (None, Some(body)) => {
                let pose = frame.bodies[self.rows.bodies.start + body.0].pose;
                affine(&(pose * def.bodies[body.0].pose.inverse())) * node.world_from_object
            }
            (None, None) => affine(&self.world_from_scene) * node.world_from_object,
        };
        if self.alpha >= 1.0 || has_jumped {
            in_frame(now)
        } else {
            between(in_frame(before), in_frame(now), self.alpha)
        }
    }
}

/// The rotation goes at a steady rate, so that nothing shrinks on the way.
fn between(from: Affine3A, to: Affine3A, alpha: f32) -> Affine3A {
    if from == to {
        return to;
    }
    let [(a, a_stretch), (b, b_stretch)] = [from, to].map(|it| split_affine(&it));
    let pose = Pose::from_parts(
        a.translation.lerp(b.translation, alpha),
        a.rotation.slerp(b.rotation, alpha).normalize(),
    );
    affine(&pose) * Affine3A::from_mat3(a_stretch + (b_stretch - a_stretch) * alpha)
}

fn columns(transform: Affine3A) -> [f32; 16] {
    Mat4::from(transform).to_cols_array()
}

/// `alpha` says when to look: 0 is the start of the last step and 1 is now. Pass the share of a tick that the game's
/// clock has left over. Matrices are column-major.
impl Simulation {
    fn interpolator(&self, object: Handle, alpha: f32) -> Result<Interpolator<'_>, SimulationError> {
        let ((found, rows), world) = (self.to_read(object)?, self.world());
        found.check("alpha", rigyard_core::parts::quantity::FRACTION, &[alpha])?;
        let world_from_scene =
            self.copies.get(&found.id.instance()).map_or(Pose::IDENTITY, |copy| copy.spawn.pose());
        Ok(Interpolator {
            found,
            rows,
            frames: [world.previous_frame(), world.frame()],
            world_from_scene,
            alpha,
        })
    }

    /// From any object's own space to the world, with its scale.
    pub fn transform(&self, object: Handle, alpha: f32) -> Result<[f32; 16], SimulationError> {
        let places = self.interpolator(object, alpha)?;
        Ok(columns(places.world_from(places.found.node())))
    }

    /// The bones of a model, or of the first model under an object, in the order that poses list them. They include
    /// every joint of its skins.
    pub fn bones(&self, model: Handle) -> Result<impl Iterator<Item = BoneInfo<'_>>, SimulationError> {
        let found = self.to_command(model)?;
        Ok(found.skeleton()?.bones().map(move |(bone, node)| BoneInfo {
            handle: self.handle(found.sibling(node.object)),
            name: found.scene.name(node.object),
            rest: found.scene.def.rigs.bones[bone.0].rest.into(),
        }))
    }

    /// Writes each of a model's [bones](Self::bones) against its parent, after clips, gait and limbs.
    pub fn bone_poses(
        &self,
        model: Handle,
        alpha: f32,
        poses: &mut [BonePose],
    ) -> Result<(), SimulationError> {
        let places = self.interpolator(model, alpha)?;
        let (scene, bones) = (places.found.scene, places.found.skeleton()?.bones());
        places.found.check_length(bones.clone().count(), poses.len())?;
        for (node, pose) in bones.filter_map(|(_, node)| scene.node(node.object)).zip(poses) {
            let parent =
                node.parent.map_or(Affine3A::IDENTITY, |parent| places.world_from(&scene.nodes[parent]));
            let local =
                (parent * Affine3A::from_scale(Vec3::splat(node.unit))).inverse() * places.world_from(node);
            // Under a scale of zero, any pose looks the same.
            *pose = if local.is_finite() { Trs::from_affine(&local) } else { node.rest }.into();
        }
        Ok(())
    }

    /// How many joints the skin of a mesh has. For any other object, it is the first skinned mesh under it.
    pub fn joint_count(&self, mesh: Handle) -> Result<usize, SimulationError> {
        Ok(skinned(self.to_command(mesh)?)?.skin.len())
    }

    /// Writes the matrices that take a skinned mesh's vertices to the world, in the order of its glTF skin's joints.
    pub fn skin_matrices(
        &self,
        mesh: Handle,
        alpha: f32,
        matrices: &mut [[f32; 16]],
    ) -> Result<(), SimulationError> {
        let places = self.interpolator(mesh, alpha)?;
        let joints = &skinned(places.found)?.skin;
        places.found.check_length(joints.len(), matrices.len())?;
        for (joint, matrix) in joints.iter().zip(matrices) {
            *matrix =
                columns(places.world_from(&places.found.scene.nodes[joint.node]) * joint.node_from_bind);
        }
        Ok(())
    }

    /// The weights of a mesh's morph targets, at the current tick.
    pub fn morph_weights(&self, mesh: Handle) -> Result<&[f32], SimulationError> {
        let (found, rows) = self.to_read(mesh)?;
        let bone = found.node().bone.map(|bone| BoneRef(rows.bones.start + bone.0));
        let weights =
            bone.and_then(|bone| self.world().frame().rigs.find(found.id, bone)).map(|(_, weights)| weights);
        weights.filter(|weights| !weights.is_empty()).ok_or_else(|| found.is_not("a mesh with morph targets"))
    }

    /// Writes a soft body's mesh as it is drawn.
    pub fn soft_vertices(
        &self,
        body: Handle,
        alpha: f32,
        vertices: &mut SoftVertices,
    ) -> Result<(), SimulationError> {
        let (found, world) = (self.interpolator(body, alpha)?.found, self.world());
        let index = world.cooked().rows_of(found.id).soft_body.ok_or_else(|| found.is_not("a soft body"))?;
        let (net, points) = world
            .soft_points(index, alpha)
            .ok_or_else(|| found.is_not("a soft body that can be simulated"))?;
        vertices.points.clear();
        vertices.points.extend(points);
        world.cooked().def.soft_bodies[index].soft_mesh.draw(net, &vertices.points, &mut vertices.drawn);
        Ok(())
    }

    /// The triangles of the first soft body of this name, as it is drawn now, in the world.
    pub fn soft_triangles(&self, name: &str) -> Option<Vec<[[f32; 3]; 3]>> {
        let shapes = self.world().soft_shapes();
        let meshes = shapes.iter().find(|shape| self.name_of(shape.object) == name)?.meshes();
        let triangles = meshes.iter().flat_map(|mesh| (0..mesh.triangles.len()).map(|at| mesh.corners(at)));
        Some(triangles.map(|corners| corners.map(Into::into)).collect())
    }
}

fn skinned(found: Found<'_>) -> Result<&SceneNode, SimulationError> {
    let mesh = found.scene.subtree(found.id.local()).iter().find(|node| !node.skin.is_empty());
    mesh.ok_or_else(|| found.is_not("a skinned mesh, or above one"))
}
