//! How far art and collision are from each other, by sampling and parry's distances. It shares no code with the fits.

use glam::Vec3;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;
use rigyard::geometry::{MeshData, affine};
use rigyard::sim::{Scene, SceneNode};

/// Each vertex, and points spread by area.
fn samples(mesh: &MeshData, count: usize) -> Vec<Vec3> {
    let mut rng = fastrand::Rng::with_seed(7);
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length();
    let total: f32 = (0..mesh.triangles.len()).map(|at| area(mesh.corners(at))).sum();
    let mut points = mesh.positions.clone();
    for corners @ [a, b, c] in (0..mesh.triangles.len()).map(|at| mesh.corners(at)) {
        for _ in 0..(area(corners) / total * count as f32 + rng.f32()) as usize {
            let (u, v) = (rng.f32().sqrt(), rng.f32());
            points.push(a * (1.0 - u) + b * u * (1.0 - v) + c * u * v);
        }
    }
    points
}

/// Whether most rays from a point first meet the back of a face, or leave more solids than they enter.
fn is_buried(art: &TriMesh, point: Vec3) -> bool {
    let directions = (0..9)
        .map(|nth| Vec3::new((nth as f32 * 2.4).cos(), nth as f32 / 4.5 - 0.88, (nth as f32 * 2.4).sin()));
    let leaves = |direction: &Vec3| {
        let ray = Ray::new(point, *direction);
        let near = art
            .bvh()
            .leaves(|node| node.aabb().intersects_local_ray(&ray, f32::MAX))
            .map(|at| art.triangle(at));
        let crossed = near.filter(|it| it.intersects_local_ray(&ray, f32::MAX));
        crossed.map(|it| it.scaled_normal().dot(*direction).signum()).sum::<f32>() > 0.0
    };
    directions.filter(leaves).count() > 4
}

/// How far the colliders' surface is from the art where it is not buried in it, and how far the art is outside
/// the colliders.
pub fn strays(scene: &Scene, node: &SceneNode, count: usize) -> [f32; 2] {
    let (mut art, mut skin) = (MeshData::default(), MeshData::default());
    art.append_bare(node.art().unwrap(), &node.world_from_object);
    let art = art.welded();
    let colliders = &scene.def.colliders[node.colliders.clone()];
    colliders.iter().for_each(|it| skin.append_bare(&it.solid.surface(), &affine(&it.mount.pose)));
    let shapes: Vec<_> = colliders.iter().map(|it| (it.solid.shape().unwrap(), it.mount.pose)).collect();
    let Ok(drawn) = TriMesh::new(art.positions.clone(), art.triangles.clone()) else { return [0.0; 2] };
    let gap = samples(&skin.welded(), count).into_iter().fold(0.0, |most, point| {
        let away = drawn.distance_to_local_point(point, false);
        if away > most && !is_buried(&drawn, point) { away } else { most }
    });
    let outside = |point| {
        shapes.iter().map(|(shape, pose)| shape.distance_to_point(pose, point, true)).fold(f32::MAX, f32::min)
    };
    [gap, samples(&art, count).into_iter().map(outside).fold(0.0, f32::max)]
}
