//! Where a convex body touches one piece, taken alone.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use glam::Vec3;
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d::shape::Shape;

use super::convex::{Convex, Polygon};
use super::face::{Face, Plane, best_face, faces};

/// A normal that is within this cosine of a face's (half a degree) is that face's.
const SAME_NORMAL: f32 = 0.99996;
/// A body has sunk into a face if its centre is nearer than this share of its inradius.
const SUNK: f32 = 0.6;
/// Gaps that differ by less than this many metres are alike.
pub(super) const SAME_GAP: f32 = 2e-4;

thread_local! {
    /// Only its memory is kept from one use to the next.
    static MANIFOLD: RefCell<ContactManifold<(), ()>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub(super) struct PatchPoint {
    /// On the piece.
    pub at: Vec3,
    /// To the body, along the normal. Negative for an overlap.
    pub gap: f32,
}

/// Points of contact that share a normal.
pub(super) struct Patch {
    /// Out of the piece.
    pub normal: Vec3,
    pub points: ArrayVec<PatchPoint, 32>,
    /// The body is squarely in front of a face, which therefore no neighbour can be covering.
    pub is_square: bool,
    /// The points lie exactly in one plane of the piece.
    pub is_planar: bool,
}

impl Patch {
    /// `None` if the two are over `range` metres apart.
    pub(super) fn between(piece: &dyn Shape, body: &Convex, range: f32) -> Option<Self> {
        // Against a flat face the answer is exact, where GJK is noisy for a small shape on a large one.
        let facing = best_face(faces(piece, body.centre), |plane| plane.height_of(body.centre));
        if let Some(face) = facing.filter(Face::is_flat) {
            let gap = face.plane.height_of(body.support(-face.plane.normal));
            if gap > range {
                return None;
            }
            let is_square = face.plane.height_of(body.centre) > 0.0 && face.spans(body.centre, 0.0);
            // However the rest of the body lies, this is the face that its centre must not cross.
            if is_square && face.plane.height_of(body.centre) < body.inradius * SUNK {
                let whole =
                    Self::on_plane(&face.plane, face.plane.normal, body.support_feature(-face.plane.normal));
                return Some(Self { is_square, ..whole });
            }
            if is_square || gap > -SAME_GAP * 5.0 {
                let patch = Self::on_face(&face, face.plane.normal, body);
                if patch.deepest().is_some_and(|point| point.gap <= gap + SAME_GAP) {
                    return Some(Self { is_square, ..patch });
                }
            }
        }
        let patch = Self::from_parry(piece, body, range)?;
        let exact =
            patch.face(piece).filter(Face::is_flat).map(|face| Self::on_face(&face, face.plane.normal, body));
        let gap = patch.deepest()?.gap;
        Some(
            exact.filter(|it| it.deepest().is_some_and(|point| point.gap <= gap + SAME_GAP)).unwrap_or(patch),
        )
    }

    fn from_parry(piece: &dyn Shape, body: &Convex, range: f32) -> Option<Self> {
        MANIFOLD.with_borrow_mut(|manifold| {
            manifold.clear();
            manifold.local_n1 = Vec3::ZERO;
            DefaultQueryDispatcher
                .contact_manifold_convex_convex(&body.pose, piece, body.shape, None, None, range, manifold)
                .ok()?;
            let mut patch = Self::empty(manifold.local_n1.try_normalize()?);
            for point in &manifold.points {
                _ = patch.points.try_push(PatchPoint { at: point.local_p1, gap: point.dist });
            }
            Some(patch)
        })
    }

    pub(super) fn empty(normal: Vec3) -> Self {
        Self { normal, points: ArrayVec::new(), is_square: false, is_planar: false }
    }

    /// The part of the body that would land on a face, coming against `normal`. There may be none.
    pub(super) fn on_face(face: &Face, normal: Vec3, body: &Convex) -> Self {
        let mut corners = face.clip(body.support_feature(-normal), normal);
        // The face of a hull that looks most that way need not hold its farthest corner.
        if body.shape.as_convex_polyhedron().is_some() {
            for corner in face.clip(Polygon::from_iter([body.support(-normal)]), normal) {
                _ = corners.try_push(corner);
            }
        }
        Self::on_plane(&face.plane, normal, corners)
    }

    pub(super) fn on_plane(plane: &Plane, normal: Vec3, corners: Polygon) -> Self {
        let point = |corner: Vec3| {
            let gap = plane.height_of(corner) / plane.normal.dot(normal);
            PatchPoint { at: corner - normal * gap, gap }
        };
        let is_planar = plane.normal.abs_diff_eq(normal, 1e-5);
        Self { points: corners.into_iter().map(point).collect(), is_planar, ..Self::empty(normal) }
    }

    pub(super) fn deepest(&self) -> Option<PatchPoint> {
        self.points.iter().copied().min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The face whose normal the patch has. `None` on an edge or a corner.
    pub(super) fn face<'a>(&self, piece: &'a dyn Shape) -> Option<Face<'a>> {
        best_face(faces(piece, self.deepest()?.at), |plane| plane.normal.dot(self.normal))
            .filter(|face| face.plane.normal.dot(self.normal) > SAME_NORMAL)
    }
}
