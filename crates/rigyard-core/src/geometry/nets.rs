//! Evenly divided meshes for soft bodies. All are centred on the origin.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{Quat, UVec2, UVec3, Vec2, Vec3, uvec2, vec3};

use super::{MeshData, PortableMath};

const TUBE_SIDES: u32 = 8;

/// Adds a grid of quads. `vertex` gives the position and normal at a corner.
fn grid(mesh: &mut MeshData, cells: UVec2, mut vertex: impl FnMut(UVec2) -> (Vec3, Vec3)) {
    let first = mesh.positions.len() as u32;
    for corner in (0..=cells.y).flat_map(|y| (0..=cells.x).map(move |x| uvec2(x, y))) {
        let (position, normal) = vertex(corner);
        mesh.positions.push(position);
        mesh.normals.push(normal);
    }
    for (x, y) in (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| (x, y))) {
        let a = first + y * (cells.x + 1) + x;
        let [b, c, d] = [a + 1, a + cells.x + 2, a + cells.x + 1];
        // Diagonals alternate, so that the mesh folds as readily one way as the other.
        mesh.triangles.extend(if (x + y) % 2 == 0 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
    }
}

/// A rectangle that is upright and faces +Z, with its points in rows from the bottom.
pub fn sheet(size: Vec2, points: UVec2) -> MeshData {
    let (mut mesh, cells) = (MeshData::default(), points.max(UVec2::splat(2)) - 1);
    grid(&mut mesh, cells, |at| (((at.as_vec2() / cells.as_vec2() - 0.5) * size).extend(0.0), Vec3::Z));
    mesh
}

/// The six faces of a box. `place` takes a point of the cube from -1 to 1, and its face's normal.
fn faces(cells: UVec3, place: impl Fn(Vec3, Vec3) -> (Vec3, Vec3)) -> MeshData {
    let mut mesh = MeshData::default();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let (u, v) = if side > 0.0 { (next, last) } else { (last, next) };
        grid(&mut mesh, uvec2(cells[u], cells[v]), |at| {
            let mut point = Vec3::AXES[axis] * side;
            point[u] = at.x as f32 / cells[u] as f32 * 2.0 - 1.0;
            point[v] = at.y as f32 / cells[v] as f32 * 2.0 - 1.0;
            place(point, Vec3::AXES[axis] * side)
        });
    }
    mesh
}

/// A box whose longest side has `segments` cells. The other sides get cells of about that size.
pub fn block(size: Vec3, segments: u32) -> MeshData {
    let cells = (size / size.max_element() * segments as f32).round().as_uvec3().max(UVec3::ONE);
    faces(cells, |point, normal| (point * size * 0.5, normal))
}

/// A cube sphere, which has no crowded poles.
pub fn ball(radius: f32, segments: u32) -> MeshData {
    faces(UVec3::splat(segments), |point, _| {
        let out = point.map(|x| if x.abs() == 1.0 { x } else { (x * FRAC_PI_4).portable_tan() }).normalize();
        (out * radius, out)
    })
}

/// Evenly spaced points along X.
pub fn line(length: f32, segments: u32) -> Vec<Vec3> {
    (0..=segments).map(|at| vec3((at as f32 / segments as f32 - 0.5) * length, 0.0, 0.0)).collect()
}

/// Adds a capped tube round a path of at least two points.
pub fn tube(mesh: &mut MeshData, path: &[Vec3], radius: f32) {
    let last = path.len() - 1;
    let (mut turn, mut turned_at) = (Quat::IDENTITY, None);
    grid(mesh, uvec2(TUBE_SIDES, last as u32 + 2), |corner| {
        let at = (corner.y as usize).saturating_sub(1).min(last);
        // Parallel transport: each ring is turned as little as possible from the last, so the tube does not twist.
        if turned_at.replace(at) != Some(at) {
            let before = turn * Vec3::X;
            let along = (path[(at + 1).min(last)] - path[at.saturating_sub(1)]).normalize_or(before);
            turn = (Quat::from_rotation_arc(before, along) * turn).normalize();
        }
        let (sin, cos) = (TAU * (corner.x % TUBE_SIDES) as f32 / TUBE_SIDES as f32).portable_sin_cos();
        let (out, reach) = match corner.y as usize {
            0 => (Vec3::NEG_X, radius * 0.5),
            ring if ring == last + 2 => (Vec3::X, radius * 0.5),
            _ => (vec3(0.0, cos, sin), radius),
        };
        (path[at] + turn * out * reach, turn * out)
    });
}
