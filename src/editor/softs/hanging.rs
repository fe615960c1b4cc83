//! Where cloth hangs from, and the distances that it is painted with at first.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};

use crate::geometry::Ray;
use crate::physics::soft::{Net, Recipe, WearerMesh, nearest_pins, ordered};

/// Points within this share of a piece's height from its top hold it.
const TOP_BAND: f32 = 0.03;
/// So does a border that faces up, such as a collar that curves down to the shoulders, within this share.
const COLLAR_BAND: f32 = 0.2;
/// A border faces up if the way out of the cloth across it is within this cosine of straight up.
const UPWARD: f32 = 0.6;
/// Next to the seam, a point may stray by this share of its distance from there,
const SEAM_SHARE: f32 = 0.2;
/// and from this share of the cloth's length on, by all of it.
const EASED_LENGTH: f32 = 0.5;

/// The points from which some points of a net hang. They are the others that these border on; or, for a piece
/// that borders on none, its top edge. `up` is in the net's own axes.
pub(super) fn seam(net: &Net, chosen: &BTreeSet<u32>, up: Vec3) -> Vec<u32> {
    let mut seam: Vec<_> = (0..net.points.len() as u32).filter(|point| !chosen.contains(point)).collect();
    let (collar, height) = (upward_border(net, up), |point: u32| net.rest(point).dot(up));
    let reached = nearest_pins(net, &seam);
    let is_loose = |&point: &u32| reached.get(point as usize).is_none_or(|(way, _)| way.is_infinite());
    let (mut pieces, piece_of) = (BTreeMap::<_, Vec<_>>::new(), net.pieces());
    for point in chosen.iter().copied().filter(is_loose) {
        pieces.entry(piece_of[point as usize]).or_default().push(point);
    }
    for piece in pieces.into_values() {
        let heights = piece.iter().map(|&point| height(point));
        let (top, bottom) = (heights.clone().fold(f32::MIN, f32::max), heights.fold(f32::MAX, f32::min));
        let band = |point| if collar.contains(&point) { COLLAR_BAND } else { TOP_BAND };
        seam.extend(piece.into_iter().filter(|&point| top - height(point) <= band(point) * (top - bottom)));
    }
    seam
}

/// How far each of some points may stray at first, in metres. Those that are held are left out. The hem may go
/// as far as it is from the seam, and so swing through 60°. Near the seam it is less, so that shoulders stay covered.
pub(super) fn distances(recipe: &Recipe, net: &Net, chosen: &BTreeSet<u32>, up: Vec3) -> BTreeMap<u32, f32> {
    let held = with_buried(recipe, net, seam(net, chosen, up));
    let ways = (0..).zip(nearest_pins(net, &held)).map(|(point, (way, _))| (point, way));
    let ways: Vec<_> = ways.filter(|(_, way)| way.is_normal()).collect();
    let length = ways.iter().map(|&(_, way)| way).fold(0.0, f32::max);

    let share = |way: f32| (SEAM_SHARE + (1.0 - SEAM_SHARE) * way / (length * EASED_LENGTH)).min(1.0);
    ways.into_iter().map(|(point, way)| (point, way * share(way))).collect()
}

/// Adds to a seam the cloth next to it that is modelled inside the wearer, as a cape is under a collar.
fn with_buried(recipe: &Recipe, net: &Net, seam: Vec<u32>) -> Vec<u32> {
    let mut around = vec![(Vec3::ZERO, Vec::new()); net.points.len()];
    for corners in &net.triangles {
        let [a, b, c] = corners.map(|corner| net.rest(corner));
        for &corner in corners {
            let (normal, neighbours) = &mut around[corner as usize];
            *normal += (b - a).cross(c - a);
            neighbours.extend(corners);
        }
    }
    let is_buried = |point: u32| {
        let ray = Ray { origin: net.rest(point), direction: around[point as usize].0.normalize_or(Vec3::Z) };
        recipe.wearer.iter().skip(1).any(|mesh| {
            let ray =
                ray.transformed(&(Affine3A::from_mat3(recipe.stretch) * mesh.cloth_from_mesh).inverse());
            leaves(mesh, ray) && leaves(mesh, Ray { direction: -ray.direction, ..ray })
        })
    };
    let (mut seen, mut held, mut next) = (BTreeSet::<u32>::from_iter(seam.iter().copied()), seam, 0);
    while let Some(&point) = held.get(next) {
        let new = around[point as usize].1.iter().copied().filter(|&other| seen.insert(other));
        held.extend(new.filter(|&other| is_buried(other)));
        next += 1;
    }
    held
}

/// Whether a ray meets a mesh from the inside first.
fn leaves(mesh: &WearerMesh, ray: Ray) -> bool {
    let nearest = |front: bool| {
        let hits = mesh.surfaces.iter().filter_map(|it| it.cast_ray(ray, |_, is_front| is_front == front));
        hits.map(|hit| hit.distance).fold(f32::INFINITY, f32::min)
    };
    nearest(false) < nearest(true)
}

fn upward_border(net: &Net, up: Vec3) -> BTreeSet<u32> {
    let mut wings = BTreeMap::<_, Vec<_>>::new();
    for &[a, b, c] in &net.triangles {
        for (ends, wing) in [([a, b], c), ([b, c], a), ([c, a], b)] {
            wings.entry(ordered(ends)).or_default().push(wing);
        }
    }
    let faces_up = |(ends, wings): &([u32; 2], Vec<u32>)| {
        let [a, b, inner] = [ends[0], ends[1], wings[0]].map(|point| net.rest(point));
        wings.len() == 1 && (a - inner).reject_from(b - a).normalize_or_zero().dot(up) > UPWARD
    };
    wings.into_iter().filter(faces_up).flat_map(|(ends, _)| ends).collect()
}
