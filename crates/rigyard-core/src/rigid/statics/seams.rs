//! Internal edge removal, across colliders as well as within a mesh.
//!
//! A contact is a ghost if, at each of its points, another face carries the surface on in the direction
//! that the contact's normal leans. That face is its *cover*, and gives the normal that the contact gets.

use glam::Vec3;
use parry3d::partitioning::Bvh;
use parry3d::shape::Shape;

use super::StaticCollider;
use super::convex::Convex;
use super::face::{Face, Plane, best_face, faces};
use super::patch::{Patch, PatchPoint, SAME_GAP};
use crate::geometry::{Bounds, tree_of};

/// Surfaces are flush if they differ in height by less than this many metres, or half a body's inradius.
const FLUSH: f32 = 0.002;
/// Faces that differ in height by less than this many metres share a footprint.
const LEVEL: f32 = 2e-4;
/// A crack narrower than this many metres, or a body's inradius, is bridged.
const CRACK: f32 = 0.005;
/// Rounding must not let a point slip between two faces. In metres.
const ROUNDING: f32 = 2e-5;
/// A cover is looked for up to this many metres above a point that has sunk below it.
const DEEPEST_COVER: f32 = 0.15;
/// A normal that leans from a face's by a smaller sine is the same.
const LEAST_LEAN: f32 = 1e-3;
/// A face that rises from a cover is a ramp if its normal is within this cosine (75°), and else a wall.
const RAMP: f32 = 0.25;
/// Rapier keeps a pair without contacts as it is until a body has moved this many metres.
const RECYCLED_TRAVEL: f32 = 0.02;
/// In a corner a contact can be corrected by a wall, and then by a floor.
const MAX_CORRECTIONS: usize = 4;

/// Static colliders that may cover each other's edges.
#[derive(Default)]
pub(super) struct Neighbours {
    colliders: Vec<StaticCollider>,
    tree: Bvh,
}

impl Neighbours {
    pub(super) fn new(colliders: Vec<StaticCollider>) -> Self {
        let bounds = |it: &StaticCollider| Bounds::from(it.compute_aabb(&it.pose)).grown(it.margin);
        Self { tree: tree_of(colliders.iter().map(bounds).enumerate()), colliders }
    }
}

/// A static collider among its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub collider: &'a StaticCollider,
    pub neighbours: [&'a Neighbours; 2],
}

fn flush_within(body: &Convex) -> f32 {
    (body.inradius * 0.5).clamp(SAME_GAP, FLUSH)
}

impl Surface<'_> {
    /// Gives a ghost contact the normal of the surface that the body is really on. That may leave no points.
    pub(super) fn correct(&self, piece: &dyn Shape, body: &Convex, mut patch: Patch) -> Patch {
        let mut missed = None::<Correction>;
        for _ in 0..MAX_CORRECTIONS {
            let Some((point, correction)) = self.correction(piece, body, &patch) else {
                return missed
                    .map_or(patch, |it| it.under_small_foot(body).unwrap_or(Patch::empty(it.normal)));
            };
            let Correction { face, normal } = correction;
            patch = face.map_or(Patch::empty(normal), |face| Patch::on_face(&face, normal, body));
            missed = patch.points.is_empty().then_some(correction);
            // The cover may be buried itself, which the next round finds out at this point.
            patch.points.extend(missed.map(|_| point));
        }
        // It is covered from every side.
        Patch::empty(patch.normal)
    }

    /// A body's whole footprint on a plane that it touches, if colliders like this one are flush under all of it.
    ///
    /// Contacts that end at a seam would have friction act off the footprint's centre, and would leave the body
    /// on too few points once it has moved on.
    pub(super) fn whole_footprint(
        &self,
        body: &Convex,
        plane: &Plane,
        known: impl Fn(Vec3) -> bool,
    ) -> Option<Patch> {
        let (own, whole) =
            (self.collider, Patch::on_plane(plane, plane.normal, body.support_feature(-plane.normal)));
        let is_supported = |point: Vec3| {
            self.find_neighbour(Bounds::of([own.pose * point]).grown(LEVEL), |other| {
                let other_from_own = other.pose.inv_mul(&own.pose);
                let (point, normal) = (other_from_own * point, other_from_own.rotation * plane.normal);
                let is_under = |face: Face| {
                    face.plane.normal.distance(normal) <= LEAST_LEAN
                        && face.plane.height_of(point).abs() <= LEVEL
                        && face.is_flat()
                        && face.spans(point, ROUNDING)
                };
                (other.finish == own.finish && other.margin == own.margin).then_some(())?;
                other.find_piece(Bounds::of([point]).grown(LEVEL), |piece| {
                    faces(piece, point).any(is_under).then_some(())
                })
            })
            .is_some()
        };
        let mut beyond = whole.points.iter().filter(|point| !known(point.at)).peekable();
        (beyond.peek().is_some() && beyond.all(|point| is_supported(point.at))).then_some(whole)
    }

    /// Tries each collider that may reach into a box in the world, until one gives a result. What a body may pass
    /// through is no part of the surface.
    fn find_neighbour<T>(
        &self,
        bounds: Bounds,
        visit: impl FnMut(&StaticCollider) -> Option<T>,
    ) -> Option<T> {
        let bounds = bounds.into();
        let near = self
            .neighbours
            .iter()
            .flat_map(|set| set.tree.intersect_aabb(&bounds).map(|index| &set.colliders[index as usize]));
        near.filter(|other| self.collider.meets.0 & !other.meets.0 == 0).find_map(visit)
    }

    /// For a ghost, its deepest point and what to put in its place.
    fn correction<'p>(
        &self,
        piece: &'p dyn Shape,
        body: &Convex,
        patch: &Patch,
    ) -> Option<(PatchPoint, Correction<'p>)> {
        let deepest = patch.deepest().filter(|_| !patch.is_square)?;
        let (flush, face) = (flush_within(body), patch.face(piece));
        // A floor and a wall each carry on from the other, but neither is buried.
        let buries =
            |cover: &Plane| face.is_none_or(|face| face.corners().all(|it| cover.height_of(it) <= flush));
        let touches = |at: Vec3, gap: f32| {
            gap <= deepest.gap.max(0.0) + flush && patch.normal.dot(deepest.at - at) <= SAME_GAP
        };
        let correction = self.find_cover(body, deepest.at, patch.normal, |cover| {
            buries(&cover).then(|| {
                Correction::beside(piece, body, &Plane { point: deepest.at, normal: patch.normal }, &cover)
            })?
        })?;
        let mut others = patch.points.iter().filter(|it| it.at != deepest.at && touches(it.at, it.gap));
        let is_covered =
            |at| self.find_cover(body, at, patch.normal, |it| buries(&it).then_some(())).is_some();
        others.all(|point| is_covered(point.at)).then_some((deepest, correction))
    }

    /// Tries the plane of each face that covers a point of contact, until one gives a result.
    fn find_cover<T>(
        &self,
        body: &Convex,
        point: Vec3,
        normal: Vec3,
        mut accept: impl FnMut(Plane) -> Option<T>,
    ) -> Option<T> {
        let (own, flush) = (self.collider, flush_within(body));
        let crack = body.inradius.clamp(SAME_GAP * 2.0, CRACK);
        let ends = [point, point.move_towards(body.centre, DEEPEST_COVER)];
        let reach = Bounds::of(ends.map(|end| own.pose * end)).grown(crack + flush + own.margin);
        self.find_neighbour(reach, |other| {
            let other_from_own = other.pose.inv_mul(&own.pose);
            let probe = CoverProbe {
                point: other_from_own * point,
                normal: other_from_own.rotation * normal,
                centre: other_from_own * body.centre,
                raised: other.margin - own.margin,
                flush,
                crack: crack + other.margin + own.margin,
            };
            let reach = Bounds::of(ends.map(|end| other_from_own * end)).grown(probe.crack + flush);
            other.find_piece(reach, |piece| {
                faces(piece, probe.point).filter(|face| probe.is_covered_by(face)).find_map(|face| {
                    let (point, normal) = probe.foot_on(&face.plane);
                    accept(Plane {
                        point: other_from_own.inverse_transform_point(point),
                        normal: other_from_own.rotation.inverse() * normal,
                    })
                })
            })
        })
    }
}

/// A point of contact, in a neighbour's axes.
struct CoverProbe {
    point: Vec3,
    normal: Vec3,
    /// Of the body.
    centre: Vec3,
    /// How much thicker the neighbour's margin is.
    raised: f32,
    flush: f32,
    crack: f32,
}

impl CoverProbe {
    fn foot_on(&self, plane: &Plane) -> (Vec3, Vec3) {
        (self.point - plane.normal * (plane.height_of(self.point) - self.raised), plane.normal)
    }

    fn is_covered_by(&self, face: &Face) -> bool {
        let [height, clearance] = [self.point, self.centre].map(|it| face.plane.height_of(it) - self.raised);
        if height > self.flush || clearance <= 0.0 {
            return false;
        }
        let lean = self.normal.reject_from_normalized(face.plane.normal);
        if lean.length_squared() < LEAST_LEAN * LEAST_LEAN && self.normal.dot(face.plane.normal) > 0.0 {
            return false;
        }
        // A point below the face is covered where the line to the body's centre comes up through it.
        let share = if height < -self.flush { height / (height - clearance) } else { 0.0 };
        let lean = lean.normalize_or_zero();
        face.runs_along(lean) && face.spans(self.point.lerp(self.centre, share) + lean * self.crack, ROUNDING)
    }
}

/// How a body that is on a cover really meets the piece beside it.
#[derive(Clone, Copy)]
struct Correction<'a> {
    /// `None` if the piece has no face on that side.
    face: Option<Face<'a>>,
    normal: Vec3,
}

impl<'a> Correction<'a> {
    /// `None` if the piece stands up from the cover as a wall, and the contact will do.
    fn beside(piece: &'a dyn Shape, body: &Convex, ghost: &Plane, cover: &Plane) -> Option<Self> {
        let (flush, up) = (flush_within(body), cover.normal);
        let upward =
            |least: f32| faces(piece, ghost.point).filter(move |face| face.plane.normal.dot(up) > least);
        if cover.height_of(piece.as_support_map()?.local_support_point(up)) <= flush {
            return Some(Self { face: best_face(upward(RAMP), |plane| plane.normal.dot(up)), normal: up });
        }
        // The shortest way out of a wall can lead a thin body into the floor. Any face is better than that.
        let least = if ghost.normal.dot(up) < -RAMP { -1.0 } else { RAMP };
        let rising = upward(least).filter(|face| {
            face.plane.height_of(body.centre) > 0.0
                && face.corners().any(|corner| cover.height_of(corner) > flush)
        });
        let face = best_face(rising, |plane| plane.height_of(body.support(-plane.normal)))?;
        Some(Self { face: Some(face), normal: face.plane.normal })
    }

    /// A foot that is small enough to cross the seam before Rapier looks again needs its contacts before it
    /// is over the face. Rapier looks at a ball in every tick.
    fn under_small_foot(&self, body: &Convex) -> Option<Patch> {
        let is_flush = |face: &Face| face.is_flat() && face.plane.normal.distance(self.normal) <= LEAST_LEAN;
        let face = self.face.filter(|face| is_flush(face) && body.shape.as_ball().is_none())?;
        let whole = Patch::on_plane(&face.plane, self.normal, body.support_feature(-self.normal));
        let lowest = whole.deepest().filter(|point| point.gap >= -flush_within(body))?.gap;
        let mut foot = whole.points.iter().filter(|point| point.gap <= lowest + SAME_GAP * 5.0);
        foot.all(|point| face.spans(point.at, RECYCLED_TRAVEL)).then_some(whole)
    }
}
