//! Projection onto an intersection of half-spaces, by trying each active set of one, two and three planes.
//! It is exact, where projecting onto each plane in turn would hardly converge in a sharp wedge.

use glam::{DMat3, DVec3, Vec3};

/// A point may be behind a plane by this share of the problem's size. It covers the rounding of
/// normals that were worked out in f32.
const ROUNDING: f64 = 2e-6;
/// Planes nearer to parallel than this (the sine of the angle) have no crease or corner.
const PARALLEL: f64 = 1e-6;

/// Allows the points `x` with `normal · x >= least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfSpace {
    normal: DVec3,
    least: f64,
}

impl HalfSpace {
    pub(super) fn new(unit_normal: Vec3, least: f32) -> Self {
        Self { normal: unit_normal.as_dvec3(), least: least.into() }
    }

    fn shortfall(&self, point: DVec3) -> f64 {
        self.least - self.normal.dot(point)
    }
}

/// The allowed point that is nearest to `wanted`, if any is allowed. It lies on at most three planes, and
/// is the one allowed point whose Lagrange multipliers for those planes are not negative.
pub(super) fn nearest_feasible(wanted: Vec3, planes: &[HalfSpace]) -> Option<Vec3> {
    let from = wanted.as_dvec3();
    let size = planes.iter().fold(from.abs().max_element(), |size, plane| size.max(plane.least.abs()));
    let allowed = |point: DVec3| planes.iter().all(|plane| plane.shortfall(point) <= size * ROUNDING);
    if allowed(from) {
        return Some(wanted);
    }
    let count = planes.len();
    let pairs = (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j)));
    let triples = pairs.clone().flat_map(|(i, j)| (j + 1..count).map(move |k| [i, j, k]));
    (planes.iter().filter_map(|plane| onto_face(from, plane)))
        .chain(pairs.filter_map(|(i, j)| onto_crease(from, &planes[i], &planes[j])))
        .chain(triples.filter_map(|three| onto_corner(from, three.map(|index| &planes[index]))))
        .find(|&point| allowed(point))
        .map(|point| point.as_vec3())
}

fn onto_face(from: DVec3, plane: &HalfSpace) -> Option<DVec3> {
    let push = plane.shortfall(from) / plane.normal.length_squared();
    (push >= 0.0).then(|| from + plane.normal * push)
}

fn onto_crease(from: DVec3, a: &HalfSpace, b: &HalfSpace) -> Option<DVec3> {
    let along = a.normal.cross(b.normal).try_normalize()?;
    let free = HalfSpace { normal: along, least: along.dot(from) };
    let (point, pushes) = intersection(from, [a, b, &free])?;
    (pushes.x >= 0.0 && pushes.y >= 0.0).then_some(point)
}

fn onto_corner(from: DVec3, planes: [&HalfSpace; 3]) -> Option<DVec3> {
    let (point, pushes) = intersection(from, planes)?;
    (pushes.min_element() >= 0.0).then_some(point)
}

/// Where three planes meet, and the multipliers: the step from `from` to there, along each normal.
fn intersection(from: DVec3, [a, b, c]: [&HalfSpace; 3]) -> Option<(DVec3, DVec3)> {
    let normals = DMat3::from_cols(a.normal, b.normal, c.normal);
    let inverse = (normals.determinant().abs() > PARALLEL).then(|| normals.inverse())?;
    let point = inverse.transpose() * DVec3::new(a.least, b.least, c.least);
    Some((point, inverse * (point - from)))
}

#[cfg(test)]
mod tests {
    use crate::geometry::PortableMath;
    use glam::vec3;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_wedge_of_a_tenth_of_a_degree_leaves_only_the_move_along_its_crease() {
        let (sin, cos) = 0.05_f32.to_radians().portable_sin_cos();
        let wedge = [HalfSpace::new(vec3(-sin, 0.0, cos), 0.0), HalfSpace::new(vec3(-sin, 0.0, -cos), 0.0)];
        assert!(nearest_feasible(vec3(1.0, 2.0, 0.3), &wedge).unwrap().abs_diff_eq(Vec3::Y * 2.0, 1e-6));
    }

    #[test]
    fn planes_that_leave_no_room_allow_nothing() {
        assert_eq!(
            nearest_feasible(Vec3::ZERO, &[HalfSpace::new(Vec3::X, 0.1), HalfSpace::new(Vec3::NEG_X, 0.1)]),
            None
        );
    }

    proptest! {
        /// The nearest point of a convex set sees all the rest of it at a right angle or more.
        #[test]
        fn no_allowed_point_is_nearer(
            wanted in prop::array::uniform3(-1.0_f32..1.0),
            inside in prop::array::uniform3(-1.0_f32..1.0),
            planes in prop::collection::vec((prop::array::uniform3(-1.0_f32..1.0), 0.0_f32..0.5), 1..8),
        ) {
            let (wanted, inside) = (Vec3::from(wanted), Vec3::from(inside));
            let plane = |&(normal, room): &([f32; 3], f32)| {
                let normal = Vec3::from(normal).normalize_or(Vec3::Y);
                HalfSpace::new(normal, normal.dot(inside) - room)
            };
            let planes: Vec<_> = planes.iter().map(plane).collect();
            let nearest = nearest_feasible(wanted, &planes).unwrap();
            prop_assert!(planes.iter().all(|plane| plane.shortfall(nearest.as_dvec3()) < 1e-5));
            prop_assert!((wanted - nearest).dot(inside - nearest) < 1e-4);
        }
    }
}
