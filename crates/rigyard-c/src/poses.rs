//! What a game draws.

use rigyard_runtime::{BoneInfo, BonePose, SoftSurface, SoftVertices};

use crate::boundary::{answer, list, optional};
use crate::errors::{Failure, Outcome, RigyardResult};
use crate::registry::{World, with_object, with_world};
use crate::values::{RigyardBonePose, RigyardMatrix, RigyardObject, RigyardSimulation, RigyardVec3};

/// One bone of a model.
#[repr(C)]
pub struct RigyardBone {
    /// The bone as an object, which has the name of its glTF node.
    pub object: RigyardObject,
    /// Where it is when no clip moves it.
    pub rest: RigyardBonePose,
}

/// Room for one surface of a soft body. Any of the lists may be null, and is then passed over.
#[repr(C)]
pub struct RigyardSoftBuffers {
    /// In the world.
    pub positions: *mut RigyardVec3,
    /// Left alone if the mesh is shaded flat.
    pub normals: *mut RigyardVec3,
    /// Two for each vertex. Left alone if the mesh has none.
    pub uvs: *mut f32,
    /// How many vertices each of those three has room for.
    pub vertex_capacity: usize,
    /// Three for each triangle. They change when the body tears.
    pub indices: *mut u32,
    /// How many triangles that has room for.
    pub triangle_capacity: usize,
}

/// The size of one surface of a soft body. A tear adds vertices.
#[repr(C)]
pub struct RigyardSoftCounts {
    /// How many surfaces the body has: one for each primitive of its mesh.
    pub surfaces: usize,
    /// Of this surface.
    pub vertices: usize,
    /// Of this surface.
    pub triangles: usize,
    /// It is not shaded flat.
    pub has_normals: bool,
    /// It is textured.
    pub has_uvs: bool,
}

unsafe fn fill(surface: SoftSurface, room: &RigyardSoftBuffers) -> Outcome {
    unsafe fn all<T>(items: impl IntoIterator<Item = T>, buffer: *mut T, capacity: usize) -> Outcome {
        if buffer.is_null() { Ok(()) } else { unsafe { list(items, buffer, capacity, &mut 0) } }
    }
    unsafe {
        all(surface.positions.iter().map(|&it| it.into()), room.positions, room.vertex_capacity)?;
        all(surface.normals.iter().map(|&it| it.into()), room.normals, room.vertex_capacity)?;
        all(surface.uvs.iter().copied(), room.uvs.cast(), room.vertex_capacity)?;
        all(surface.triangles.iter().copied(), room.indices.cast(), room.triangle_capacity)
    }
}

/// From any object's own space to the world. Here and below, `alpha` says when to look: 0 is the start of the last
/// step, and 1 is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_transform(
    simulation: RigyardSimulation,
    object: RigyardObject,
    alpha: f32,
    matrix: *mut RigyardMatrix,
) -> RigyardResult {
    with_object(simulation, object, |world, object| unsafe {
        answer("matrix", matrix, || Ok(RigyardMatrix { m: world.transform(object, alpha)? }))
    })
}

/// Lists the bones of a model, or of the first model under an object, in the order that poses have them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_bones(
    simulation: RigyardSimulation,
    model: RigyardObject,
    buffer: *mut RigyardBone,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_object(simulation, model, |world, model| {
        let bone = |it: BoneInfo| RigyardBone { object: it.handle.into(), rest: it.rest.into() };
        unsafe { list(world.bones(model)?.map(bone), buffer, capacity, count) }
    })
}

/// Lists each of those bones against its parent, after clips, gait, limbs, ragdolls and springs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_bone_poses(
    simulation: RigyardSimulation,
    model: RigyardObject,
    alpha: f32,
    buffer: *mut RigyardBonePose,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, poses, .. }| {
        let model = world.handle_from_bits(model.bits)?;
        poses.resize(world.bones(model)?.count(), BonePose::default());
        world.bone_poses(model, alpha, poses)?;
        unsafe { list(poses.iter().map(|&it| it.into()), buffer, capacity, count) }
    })
}

/// Lists the matrices that take a skinned mesh's vertices to the world, in the order of its glTF skin's joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_skin_matrices(
    simulation: RigyardSimulation,
    mesh: RigyardObject,
    alpha: f32,
    buffer: *mut RigyardMatrix,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, matrices, .. }| {
        let mesh = world.handle_from_bits(mesh.bits)?;
        matrices.resize(world.joint_count(mesh)?, [0.0; 16]);
        world.skin_matrices(mesh, alpha, matrices)?;
        unsafe { list(matrices.iter().map(|&m| RigyardMatrix { m }), buffer, capacity, count) }
    })
}

/// Lists the weights of a mesh's morph targets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_morph_weights(
    simulation: RigyardSimulation,
    mesh: RigyardObject,
    buffer: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> RigyardResult {
    with_object(simulation, mesh, |world, mesh| unsafe {
        list(world.morph_weights(mesh)?.iter().copied(), buffer, capacity, count)
    })
}

/// Writes one surface of a soft body as it is drawn. With null `buffers`, it gives only the counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigyard_soft_surface(
    simulation: RigyardSimulation,
    body: RigyardObject,
    alpha: f32,
    surface: usize,
    buffers: *const RigyardSoftBuffers,
    counts: *mut RigyardSoftCounts,
) -> RigyardResult {
    with_world(simulation, |World { simulation: world, softs, .. }| {
        let body = world.handle_from_bits(body.bits)?;
        if !softs.contains_key(&body) {
            softs.retain(|&other, _| world.name(other).is_ok());
        }
        let vertices: &mut SoftVertices = softs.entry(body).or_default();
        world.soft_vertices(body, alpha, vertices)?;
        let surfaces = vertices.surfaces().count();
        let past =
            || Failure::bad_argument("surface", format_args!("is {surface}, but the body has {surfaces}"));
        let mesh = vertices.surfaces().nth(surface).ok_or_else(past)?;
        let found = RigyardSoftCounts {
            surfaces,
            vertices: mesh.positions.len(),
            triangles: mesh.triangles.len(),
            has_normals: !mesh.normals.is_empty(),
            has_uvs: !mesh.uvs.is_empty(),
        };
        unsafe {
            answer("counts", counts, || Ok(found))?;
            optional("buffers", buffers)?.map_or(Ok(()), |room| fill(mesh, room))
        }
    })
}
