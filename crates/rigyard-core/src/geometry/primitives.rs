//! Meshes of simple shapes. All are centred on the origin, with Y up.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Bounds, MeshData, PortableMath};

const SIDES: u32 = 32;
const ARC_STEPS: u32 = 8;

pub fn cuboid(size: Vec3) -> MeshData {
    let corners = Bounds::around(Vec3::ZERO, size * 0.5).corners();
    let mut mesh = MeshData::default();
    for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
        mesh.face(&face.map(|i| corners[i]));
    }
    mesh
}

/// A wedge that rises toward -Z.
pub fn ramp(size: Vec3) -> MeshData {
    let corners = Bounds::around(Vec3::ZERO, size * 0.5).corners();
    let mut mesh = MeshData::default();
    let faces: [&[usize]; 5] = [&[0, 1, 5, 4], &[0, 2, 3, 1], &[2, 4, 5, 3], &[0, 4, 2], &[1, 3, 5]];
    for face in faces {
        mesh.face(&face.iter().map(|&i| corners[i]).collect::<Vec<_>>());
    }
    mesh
}

/// Solid stairs that rise toward -Z.
pub fn stairs(size: Vec3, steps: u32) -> MeshData {
    let half = size * 0.5;
    let (left, right, floor) = (-half.x, half.x, -half.y);
    let height = |step: u32| floor + size.y * step as f32 / steps as f32;
    let depth = |step: u32| half.z - size.z * step as f32 / steps as f32;
    let mut mesh = MeshData::default();
    let mut across = |(y0, z0): (f32, f32), (y1, z1): (f32, f32)| {
        mesh.face(&[vec3(left, y0, z0), vec3(right, y0, z0), vec3(right, y1, z1), vec3(left, y1, z1)]);
    };
    for step in 0..steps {
        let (low, high, near, far) = (height(step), height(step + 1), depth(step), depth(step + 1));
        across((low, near), (high, near));
        across((high, near), (high, far));
        across((floor, far), (floor, near));
    }
    across((half.y, -half.z), (floor, -half.z));
    for step in 0..steps {
        let (high, near, far) = (height(step + 1), depth(step), depth(step + 1));
        let side = [(floor, near), (floor, far), (high, far), (high, near)];
        mesh.face(&side.map(|(y, z)| vec3(right, y, z)));
        mesh.face(&[3, 2, 1, 0].map(|i| vec3(left, side[i].0, side[i].1)));
    }
    mesh
}

/// A point of a profile, as (radius, height), with its normal.
type ProfilePoint = (Vec2, Vec2);

/// Turns a profile, listed from bottom to top, about Y through `sweep` radians from +X toward -Z.
fn lathe(mesh: &mut MeshData, profile: &[ProfilePoint], sides: u32, sweep: f32) {
    let first = mesh.positions.len() as u32;
    for &(point, normal) in profile {
        for side in 0..=sides {
            // A full turn ends on the very position where it began, so that the seam welds.
            let side = if sweep == TAU { side % sides } else { side };
            let (sin, cos) = (sweep * side as f32 / sides as f32).portable_sin_cos();
            mesh.positions.push(vec3(point.x * cos, point.y, -point.x * sin));
            mesh.normals.push(vec3(normal.x * cos, normal.y, -normal.x * sin));
        }
    }
    for (ring, pair) in profile.windows(2).enumerate() {
        for side in 0..sides {
            let low = first + ring as u32 * (sides + 1) + side;
            let high = low + sides + 1;
            if pair[0].0.x > 0.0 {
                mesh.triangles.push([low, low + 1, high + 1]);
            }
            if pair[1].0.x > 0.0 {
                mesh.triangles.push([low, high + 1, high]);
            }
        }
    }
}

/// Directions from the horizon up to the pole.
fn quarter_arc(steps: u32) -> impl DoubleEndedIterator<Item = Vec2> + Clone {
    (0..=steps).map(
        move |i| if i == steps { Vec2::Y } else { Vec2::from_angle(FRAC_PI_2 * i as f32 / steps as f32) },
    )
}

/// A sphere when `half_segment` is zero.
pub fn capsule(radius: f32, half_segment: f32) -> MeshData {
    let cap = |up: f32| {
        quarter_arc(ARC_STEPS)
            .map(move |n| ((n * radius + Vec2::Y * half_segment) * vec2(1.0, up), n * vec2(1.0, up)))
    };
    let mut profile: Vec<_> = cap(-1.0).rev().chain(cap(1.0)).collect();
    profile.dedup_by(|a, b| a.0 == b.0);
    let mut mesh = MeshData::default();
    lathe(&mut mesh, &profile, SIDES, TAU);
    mesh
}

/// A cylinder, or a cone when `top` is zero.
pub fn frustum(bottom: f32, top: f32, height: f32) -> MeshData {
    let (low, high) = (vec2(bottom, -height * 0.5), vec2(top, height * 0.5));
    let wall = vec2(height, bottom - top).normalize_or(Vec2::X);
    let mut mesh = MeshData::default();
    lathe(&mut mesh, &[(low * Vec2::Y, Vec2::NEG_Y), (low, Vec2::NEG_Y)], SIDES, TAU);
    lathe(&mut mesh, &[(low, wall), (high, wall)], SIDES, TAU);
    lathe(&mut mesh, &[(high, Vec2::Y), (high * Vec2::Y, Vec2::Y)], SIDES, TAU);
    mesh
}

/// A quarter of a hollow sphere, standing on y = 0 round the origin and open toward +Z.
/// `radius` is the inner one.
pub fn quarter_dome(radius: f32, thickness: f32, segments: u32) -> MeshData {
    let outer = radius + thickness;
    let arc = quarter_arc(segments);
    let mut mesh = MeshData::default();
    let mut shell = |profile: Vec<ProfilePoint>| lathe(&mut mesh, &profile, segments * 2, TAU / 2.0);
    shell(arc.clone().map(|n| (n * outer, n)).collect());
    shell(arc.clone().rev().map(|n| (n * radius, -n)).collect());
    shell(vec![(Vec2::X * radius, Vec2::NEG_Y), (Vec2::X * outer, Vec2::NEG_Y)]);
    let arc: Vec<_> = arc.collect();
    for pair in arc.windows(2) {
        let rim = [pair[0] * radius, pair[0] * outer, pair[1] * outer, pair[1] * radius];
        mesh.face(&rim.map(|p| p.extend(0.0)));
        mesh.face(&[3, 2, 1, 0].map(|i| vec3(-rim[i].x, rim[i].y, 0.0)));
    }
    mesh
}

/// An arc about the origin that starts at `u` and turns toward `v`, as segments.
pub fn arc(u: Vec3, v: Vec3, from: f32, to: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let steps = ((to - from).abs() / TAU * SIDES as f32).ceil().max(1.0) as u32;
    let point = move |step: u32| {
        let (sin, cos) = (from + (to - from) * step as f32 / steps as f32).portable_sin_cos();
        u * cos + v * sin
    };
    (0..steps).map(move |step| [point(step), point(step + 1)])
}
