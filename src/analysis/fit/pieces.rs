//! What a hand can do to the colliders of one object. Points are in the object's own space.

use glam::{Affine3A, Mat3, Vec3};

use crate::geometry::fit::{ConvexHull, OrientedBox};
use crate::geometry::{Bounds, MeshData, split_affine};
use crate::parts::quantity::SIZE;
use crate::parts::{Collider, Hull, Round, Shape, Triangles, degrees_from_quat, rounded};
use crate::project::Object;

/// A round shape becomes a hull of this many points, and no merged hull has more.
const MOST_CORNERS: usize = 64;
/// Numbers are rounded to this many parts of a unit.
const STEPS: f64 = 1e5;

/// An object's colliders, with each of several hulls as one by itself. The number is that of its collider.
pub fn of(object: &Object) -> Vec<(usize, Collider)> {
    let apart = |(nth, collider): (usize, &Collider)| match &collider.shape {
        Shape::Hulls(hulls) => {
            let hull = |points: &crate::parts::Cloud| Shape::Hull(Hull { points: points.clone() });
            hulls
                .pieces
                .iter()
                .map(|points| (nth, Collider { shape: hull(points), ..collider.clone() }))
                .collect()
        }
        _ => vec![(nth, collider.clone())],
    };
    object.colliders().enumerate().flat_map(apart).collect()
}

/// Its surface. That of a mesh collider is empty.
pub fn surface(piece: &Collider) -> MeshData {
    let mut surface = MeshData::default();
    for solid in piece.shape.solids(Mat3::IDENTITY) {
        surface.append_bare(&solid.surface(), &piece.object_from_shape());
    }
    surface
}

pub fn is_convex(piece: &Collider) -> bool {
    !matches!(piece.shape, Shape::Mesh | Shape::Triangles(_))
}

/// The points of a hull, or those that another convex shape would have as one.
pub fn points(piece: &Collider) -> Vec<Vec3> {
    match &piece.shape {
        Shape::Hull(hull) => {
            hull.points.iter().map(|&at| piece.object_from_shape().transform_point3(at)).collect()
        }
        _ if is_convex(piece) => ConvexHull::of(&surface(piece).positions, MOST_CORNERS / 2)
            .map(|it| it.corners)
            .unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// A hull of these very points, in place of a piece.
pub fn with_points(piece: &Collider, points: impl IntoIterator<Item = Vec3>) -> Collider {
    let points = points.into_iter().map(|point| rounded(point, STEPS)).collect();
    Collider {
        shape: Shape::Hull(Hull { points }),
        offset: Vec3::ZERO,
        rotation: Vec3::ZERO,
        ..piece.clone()
    }
}

/// The hull round some points, with a thickness if they are flat.
pub fn hull_around(piece: &Collider, points: &[Vec3]) -> Option<Collider> {
    Some(with_points(piece, ConvexHull::of(points, MOST_CORNERS)?.corners))
}

/// A piece after a move, a turn or a stretch.
pub fn transformed(piece: &Collider, by: &Affine3A) -> Collider {
    if by.matrix3.abs_diff_eq(glam::Mat3A::IDENTITY, 1e-6) {
        return Collider { offset: rounded(by.transform_point3(piece.offset), STEPS), ..piece.clone() };
    }
    let (pose, stretch) = split_affine(&(*by * piece.object_from_shape()));
    let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z).abs();
    let is_stretched = !stretch.abs_diff_eq(Mat3::IDENTITY, 1e-4);
    let length = |length: f32| rounded(Vec3::splat(length), STEPS).x.max(SIZE.min);
    // A handle stretches one axis, and a round shape follows whichever has changed.
    let changed = |axes: &[f32]| {
        axes.iter().copied().max_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs())).unwrap_or(1.0)
    };
    let mut shape = piece.shape.clone();
    match &mut shape {
        _ if !is_stretched => {}
        Shape::Box(cuboid) => cuboid.size = (cuboid.size * scale).map(length),
        Shape::Sphere(sphere) => sphere.radius = length(sphere.radius * changed(&scale.to_array())),
        Shape::Capsule(round) | Shape::Cylinder(round) | Shape::Cone(round) => {
            *round = Round {
                radius: length(round.radius * changed(&[scale.x, scale.z])),
                height: length(round.height * scale.y),
            };
        }
        Shape::Hull(hull) => {
            hull.points = hull.points.iter().map(|&at| rounded(stretch * at, STEPS)).collect()
        }
        Shape::Hulls(hulls) => {
            hulls
                .pieces
                .iter_mut()
                .for_each(|it| *it = it.iter().map(|&at| rounded(stretch * at, STEPS)).collect());
        }
        Shape::Triangles(own) => {
            let mut mesh = MeshData::default();
            mesh.append_bare(&own.0, &Affine3A::from_mat3(stretch));
            *own = Triangles::of(&mesh);
        }
        Shape::Mesh => {}
    }
    Collider {
        shape,
        offset: rounded(pose.translation, STEPS),
        rotation: degrees_from_quat(pose.rotation),
        ..piece.clone()
    }
}

/// The two halves of a convex piece, across its longest side. A box or a cylinder stays one.
pub fn split(piece: &Collider) -> Option<[Collider; 2]> {
    let halves = |shape: Shape, along: Vec3| {
        let offset = |side: f32| rounded(piece.object_from_shape().transform_point3(along * side), STEPS);
        [-0.25, 0.25].map(|side| Collider { shape: shape.clone(), offset: offset(side), ..piece.clone() })
    };
    match &piece.shape {
        Shape::Box(cuboid) => {
            let along = Vec3::AXES[cuboid.size.max_position()] * cuboid.size;
            Some(halves(Shape::cuboid(cuboid.size - along * 0.5), along))
        }
        Shape::Cylinder(round) => Some(halves(
            Shape::Cylinder(Round { height: round.height * 0.5, ..*round }),
            Vec3::Y * round.height,
        )),
        _ => {
            let hull = ConvexHull::of(&points(piece), usize::MAX)?;
            let OrientedBox { centre, rotation, size } = OrientedBox::around(&hull.corners);
            let normal = rotation * Vec3::AXES[size.max_position()];
            let half = |normal: Vec3| {
                let kept = hull.triangles().flat_map(|triangle| behind(triangle.into(), centre, normal));
                hull_around(piece, &kept.collect::<Vec<_>>())
            };
            Some([half(normal)?, half(-normal)?])
        }
    }
}

/// The part of a polygon that is behind a plane.
fn behind(polygon: Vec<Vec3>, origin: Vec3, normal: Vec3) -> Vec<Vec3> {
    let sides = polygon.iter().zip(polygon.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
        let [here, there] = [from, to].map(|point| (point - origin).dot(normal));
        [
            (here <= 0.0).then_some(from),
            ((here <= 0.0) != (there <= 0.0)).then(|| from.lerp(to, here / (here - there))),
        ]
    });
    sides.flatten().collect()
}

/// One piece round several: a box if they all are, and else a hull.
pub fn merged(pieces: &[&Collider]) -> Option<Collider> {
    let (first, all) = (pieces.first()?, Vec::from_iter(pieces.iter().flat_map(|piece| points(piece))));
    match pieces.iter().all(|piece| matches!(piece.shape, Shape::Box(_))) {
        true => box_around(first, &all),
        false => hull_around(first, &all),
    }
}

/// Along the piece's own axes.
fn box_around(piece: &Collider, points: &[Vec3]) -> Option<Collider> {
    let object_from_shape = piece.object_from_shape();
    let bounds =
        Bounds::of(points.iter().map(|&at| object_from_shape.inverse().transform_point3(at))).non_empty()?;
    let size = rounded(bounds.size().max(Vec3::splat(bounds.size().max_element() * 0.005 + SIZE.min)), STEPS);
    let offset = rounded(object_from_shape.transform_point3(bounds.centre()), STEPS);
    Some(Collider { shape: Shape::cuboid(size), offset, ..piece.clone() })
}

/// A convex piece shrunk onto what it holds of a mesh. `None` if it holds none.
pub fn tightened(piece: &Collider, mesh: &MeshData) -> Option<Collider> {
    let hull = ConvexHull::of(&points(piece), usize::MAX)?;
    let bounds = Bounds::of(hull.corners.iter().copied());
    let slack = bounds.size().max_element() * 1e-4;
    let planes: Vec<_> =
        hull.triangles().filter_map(|[a, b, c]| Some((a, (b - a).cross(c - a).try_normalize()?))).collect();
    let near = (0..mesh.triangles.len())
        .map(|at| mesh.corners(at))
        .filter(|it| Bounds::of(*it).overlaps(bounds.grown(slack)));
    let clipped = |triangle: [Vec3; 3]| {
        planes
            .iter()
            .fold(triangle.to_vec(), |rest, &(origin, normal)| behind(rest, origin + normal * slack, normal))
    };
    let held: Vec<_> = near.flat_map(clipped).collect();
    if matches!(piece.shape, Shape::Box(_)) { box_around(piece, &held) } else { hull_around(piece, &held) }
}
