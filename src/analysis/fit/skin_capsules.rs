//! Skin capsules: a few capsules that together hold all of a bone's skin, and stand as little proud of it as they can.

use glam::Vec3;

use crate::geometry::fit::{OrientedBox, Rod};
use crate::parts::{SkinCapsule, rounded};
use crate::sim::SceneNode;

/// The search uses at most this many of the points, and the capsules then grow to hold the rest.
const SEARCH_POINTS: usize = 240;
/// Fewer points than this are a stray weight, and are not split either.
const LEAST_POINTS: usize = 6;
/// A capsule is split if the skin then lies less deep in the capsules, by this factor.
const WORTH_SPLITTING: f32 = 0.85;
/// A rigid mesh is sampled at this many steps along its longest side.
const MESH_STEPS: f32 = 24.0;

#[derive(Clone, Copy)]
struct Capsule {
    ends: [Vec3; 2],
    radius: f32,
}

impl Capsule {
    fn around(points: &[Vec3]) -> Self {
        let Rod { centre, axis, radius, height } = Rod::capsule_around(points);
        let half = axis * (height * 0.5 - radius).max(0.0);
        Self { ends: [centre - half, centre + half], radius }
    }

    /// Negative outside it.
    fn depth(&self, point: Vec3) -> f32 {
        let [from, to] = self.ends;
        let along = ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        self.radius - point.distance(from.lerp(to, along))
    }
}

/// Up to `most` capsules on a node, round some points that are in the world at rest.
pub(crate) fn skin_capsules(node: &SceneNode, skin: &[Vec3], most: usize) -> Vec<SkinCapsule> {
    let own_from_world = node.world_from_object.inverse();
    if skin.len() < LEAST_POINTS || !own_from_world.is_finite() {
        return Vec::new();
    }
    // The fitter's tolerances suit things of about a metre.
    let size = crate::geometry::Bounds::of(skin.iter().copied()).size().max_element().max(f32::MIN_POSITIVE);
    let unit: Vec<_> = skin.iter().map(|&point| (point - skin[0]) / size).collect();
    let sample: Vec<_> = unit.iter().copied().step_by(unit.len().div_ceil(SEARCH_POINTS)).collect();
    let mut pieces = vec![(Capsule::around(&sample), sample.clone())];
    while pieces.len() < most
        && let Some(split) = best_split(&pieces, &sample)
    {
        pieces = split;
    }
    let mut capsules: Vec<_> = pieces.into_iter().map(|(capsule, _)| capsule).collect();
    for &point in &unit {
        if let Some(nearest) = capsules.iter_mut().max_by(|a, b| a.depth(point).total_cmp(&b.depth(point))) {
            nearest.radius -= nearest.depth(point).min(0.0);
        }
    }
    let own_size =
        size / SkinCapsule { radius: 1.0, ..SkinCapsule::default() }.radius_in(&node.world_from_object);
    let per_unit = 10_f64.powi(3 - own_size.log10().floor() as i32);
    let part = |Capsule { ends, radius }| {
        let [from, to] =
            ends.map(|end| rounded(own_from_world.transform_point3(skin[0] + end * size), per_unit));
        SkinCapsule { from, to, radius: rounded(Vec3::splat(radius * own_size), per_unit).x }
    };
    capsules.into_iter().map(part).collect()
}

type Piece = (Capsule, Vec<Vec3>);

/// The pieces with one of them cut in two across an axis of its box. `None` if no cut is worth it.
fn best_split(pieces: &[Piece], skin: &[Vec3]) -> Option<Vec<Piece>> {
    let proudness = |pieces: &[Piece]| -> f32 {
        skin.iter().map(|&point| pieces.iter().map(|it| it.0.depth(point)).fold(0.0, f32::max).powi(2)).sum()
    };
    let cuts = pieces.iter().enumerate().flat_map(|(nth, (_, points))| {
        let OrientedBox { centre, rotation, .. } = OrientedBox::around(points);
        Vec3::AXES.into_iter().filter_map(move |axis| {
            let (low, high): (Vec<_>, _) =
                points.iter().partition(|&&it| (it - centre).dot(rotation * axis) < 0.0);
            let halves =
                Some([low, high]).filter(|halves| halves.iter().all(|it| it.len() >= LEAST_POINTS))?;
            let mut split = pieces.to_vec();
            split.splice(nth..=nth, halves.map(|half| (Capsule::around(&half), half)));
            Some((proudness(&split), split))
        })
    });
    let (least, split) = cuts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (least < proudness(pieces) * WORTH_SPLITTING).then_some(split)
}

/// Points all over a node's rigid mesh, in the world at rest.
pub(crate) fn mesh_points(node: &SceneNode) -> Vec<Vec3> {
    let Some(mesh) = node.render_mesh.as_ref().map(|it| &it.whole) else { return Vec::new() };
    let spacing = mesh.bounds().size().max_element() / MESH_STEPS;
    let mut points = Vec::new();
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let steps = (longest / spacing).ceil().clamp(1.0, MESH_STEPS * 2.0) as usize;
        let grid = (0..=steps).flat_map(|u| (0..=steps - u).map(move |v| (u as f32, v as f32)));
        points.extend(grid.map(|(u, v)| a + ((b - a) * u + (c - a) * v) / steps as f32));
    }
    points.into_iter().map(|point| node.world_from_object.transform_point3(point)).collect()
}
