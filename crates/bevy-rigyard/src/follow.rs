//! Moves entities and soft meshes to the moment of the frame, between two ticks.

use bevy::prelude::*;
use rigyard_runtime::{ObjectStatus, Simulation, SoftVertices};

use crate::meshes::{self, SoftMesh};
use crate::{Object, Physics};

/// An object that a body or a clip may move.
#[derive(Component)]
pub(crate) struct Moves {
    /// It is hidden while this is disabled.
    pub body: Option<rigyard_runtime::Handle>,
}

pub(crate) fn transform_of(
    world: &Simulation,
    object: rigyard_runtime::Handle,
    alpha: f32,
) -> Option<Transform> {
    let matrix = Mat4::from_cols_array(&world.transform(object, alpha).ok()?);
    // Under a scale of zero no rotation can be worked out.
    let collapsed = Transform::from_translation(matrix.w_axis.truncate()).with_scale(Vec3::ZERO);
    Some(if matrix.determinant() == 0.0 { collapsed } else { Transform::from_matrix(matrix) })
}

fn visibility(world: &Simulation, body: Option<rigyard_runtime::Handle>) -> Visibility {
    let mut statuses = body.into_iter().flat_map(|body| world.statuses(body)).flatten();
    if statuses.any(|it| it == ObjectStatus::Disabled) { Visibility::Hidden } else { Visibility::Inherited }
}

pub(crate) fn move_objects(
    physics: Res<Physics>,
    clock: Res<Time<Fixed>>,
    objects: Query<(&Object, &Moves, &mut Transform, &mut Visibility)>,
) {
    for (object, moves, mut transform, mut shown) in objects {
        if let Some(now) = transform_of(&physics, object.0, clock.overstep_fraction().min(1.0)) {
            transform.set_if_neq(now);
        }
        shown.set_if_neq(visibility(&physics, moves.body));
    }
}

pub(crate) fn bend_soft_meshes(
    (physics, clock): (Res<Physics>, Res<Time<Fixed>>),
    surfaces: Query<(&SoftMesh, &Mesh3d, &mut Visibility)>,
    mut assets: ResMut<Assets<Mesh>>,
    mut vertices: Local<SoftVertices>,
) {
    let mut read = None;
    for (&SoftMesh { body, surface }, mesh, mut shown) in surfaces {
        shown.set_if_neq(visibility(&physics, Some(body)));
        if read != Some(body)
            && physics.soft_vertices(body, clock.overstep_fraction().min(1.0), &mut vertices).is_err()
        {
            continue;
        }
        read = Some(body);
        if let Some((mut mesh, now)) = assets.get_mut(mesh).zip(vertices.surfaces().nth(surface)) {
            *mesh = meshes::of_soft_surface(&now);
        }
    }
}
