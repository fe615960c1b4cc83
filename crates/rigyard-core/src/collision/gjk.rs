//! The point of a convex set that is nearest to the origin, from its support function alone.
//! It works in f64, since a normal from f32 is too rough to slide along for long.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

/// It stops once the distance is known to this share, which gives the normal to about a microradian.
const PRECISION: f64 = 1e-12;
/// Flat faces need a handful of rounds and curved ones about twenty.
const MAX_ROUNDS: usize = 64;
/// A set this near to the origin (squared, in m²) counts as holding it.
const HOLDS_ORIGIN: f64 = 1e-12;

/// A point of the difference of two shapes, and the point of the obstacle that it comes from.
#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub difference: DVec3,
    pub(crate) on_obstacle: DVec3,
}

type Simplex = ArrayVec<Vertex, 4>;

/// `None` if the origin is inside. `support` gives the set's farthest point in a direction.
pub(crate) fn nearest(first_direction: DVec3, support: impl Fn(DVec3) -> Vertex) -> Option<Vertex> {
    let mut best = support(first_direction);
    let mut simplex = Simplex::new();
    simplex.push(best);
    for _ in 0..MAX_ROUNDS {
        let squared = best.difference.length_squared();
        if squared < HOLDS_ORIGIN || simplex.is_full() {
            return None;
        }
        let newest = support(-best.difference);
        if squared - best.difference.dot(newest.difference) <= squared * PRECISION {
            break;
        }
        let Some((nearer, subset)) = nearest_face(&simplex, newest, squared) else { break };
        let mut corners = (0..).map(|index| subset >> index & 1 != 0);
        simplex.retain(|_| corners.next() == Some(true));
        simplex.push(newest);
        best = nearer;
    }
    Some(best)
}

/// Of the faces that `newest` makes with the simplex, the nearest, if it beats `squared`: its point, and a bit for
/// each of its corners in the simplex.
fn nearest_face(simplex: &[Vertex], newest: Vertex, mut squared: f64) -> Option<(Vertex, u32)> {
    let mut best = None;
    let mut try_face = |subset: u32, point: Option<Vertex>| {
        if let Some(point) = point.filter(|point| point.difference.length_squared() < squared) {
            (best, squared) = (Some((point, subset)), point.difference.length_squared());
        }
    };
    try_face(0, Some(newest));
    for (index, corner) in simplex.iter().enumerate() {
        try_face(1 << index, foot(newest, [corner]));
        for (earlier, other) in simplex[..index].iter().enumerate() {
            try_face(1 << index | 1 << earlier, foot(newest, [other, corner]));
        }
    }
    if let [a, b, c] = simplex {
        try_face(0b111, foot(newest, [a, b, c]));
    }
    best
}

/// The foot of the perpendicular from the origin to a face, if it falls within the face.
#[inline]
fn foot<const N: usize>(apex: Vertex, others: [&Vertex; N]) -> Option<Vertex> {
    let (to_origin, edge) = (-apex.difference, |index: usize| others[index].difference - apex.difference);
    let weights = match N {
        1 => DVec3::X * (to_origin.dot(edge(0)) / edge(0).length_squared()),
        2 => {
            let normal = edge(0).cross(edge(1));
            let areas =
                DVec3::new(to_origin.cross(edge(1)).dot(normal), edge(0).cross(to_origin).dot(normal), 0.0);
            areas / normal.length_squared()
        }
        _ => {
            let edges = DMat3::from_cols(edge(0), edge(1), edge(2));
            edges.determinant().is_normal().then(|| edges.inverse() * to_origin)?
        }
    };
    // A face with no extent gives weights that are not numbers, and fails here too.
    (weights.cmpge(DVec3::ZERO).all() && weights.element_sum() <= 1.0).then(|| {
        others.iter().zip(weights.to_array()).fold(apex, |sum, (other, weight)| Vertex {
            difference: sum.difference + (other.difference - apex.difference) * weight,
            on_obstacle: sum.on_obstacle + (other.on_obstacle - apex.on_obstacle) * weight,
        })
    })
}
