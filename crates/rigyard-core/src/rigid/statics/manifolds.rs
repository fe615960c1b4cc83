//! Gathers a body's patches on a static collider into Rapier's manifolds: one for each normal.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use glam::Vec3;
use parry3d::query::TrackedContact;
use parry3d::shape::PackedFeatureId;
use rapier3d::prelude::{ContactData, ContactManifold};

use super::convex::Convex;
use super::face::Plane;
use super::patch::{Patch, PatchPoint};
use super::seams::Surface;
use crate::geometry::Pose;

/// Patches whose normals differ by less than this many radians share a manifold.
const COPLANAR: f32 = 1e-3;
/// In choosing a manifold's first point, a metre of depth counts as this many metres of spread.
const DEPTH_WEIGHT: f32 = 100.0;
/// Points closer than this share of a body's inradius are one.
const SAME_POINT: f32 = 0.02;
/// A body stands on a face that it is within this many metres of.
const TOUCHING: f32 = 0.001;
/// A body can lie flat against a floor and two walls. More normals mean a curved surface.
const MAX_FOOTPRINTS: usize = 3;
/// A body is embedded if its centre is nearer to a surface than this share of its inradius. A sweep stops
/// a body there.
const EMBEDDED: f32 = 0.45;
/// The gap of a point that only marks where the surface is, in metres.
const NEVER_REACHED: f32 = 1e6;
/// A body is brought back from this many metres beyond a mesh that it was pressed through.
const PRESSED_THROUGH: f32 = 0.02;

thread_local! {
    /// Only its memory is kept from one use to the next.
    static GROUPS: RefCell<Groups> = RefCell::default();
}

#[derive(Default)]
struct Groups {
    all: Vec<Group>,
    /// Each after the number of its group.
    points: Vec<(usize, PatchPoint)>,
}

/// Patches that share a normal.
struct Group {
    normal: Vec3,
    /// The least of any point.
    gap: f32,
    /// That of a face among them, whose normal the group then has.
    plane: Option<Plane>,
}

/// Which of a pair's two colliders is the static one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StaticSide {
    First,
    Second,
}

impl StaticSide {
    /// Swaps between the order of the pair, and that with the static side first.
    fn order<T>(self, [a, b]: [T; 2]) -> [T; 2] {
        if self == Self::First { [a, b] } else { [b, a] }
    }
}

/// Replaces the contacts of a pair. At least one manifold is left, even if it has no points.
pub(super) fn update(
    surface: Surface,
    mut body: Convex,
    range: f32,
    side: StaticSide,
    manifolds: &mut Vec<ContactManifold>,
) {
    let centre = body.centre;
    if surface.collider.shape.as_trimesh().is_some() {
        manifolds.iter().for_each(|manifold| keep_side(&mut body, manifold, side));
    }
    GROUPS.with_borrow_mut(|groups| {
        groups.all.clear();
        groups.points.clear();
        surface.collider.for_each_piece(body.bounds().grown(range), |piece| {
            let Some(patch) = Patch::between(piece, &body, range) else { return };
            let is_known = groups.with_normal(patch.normal).is_some();
            groups.add(if is_known { patch } else { surface.correct(piece, &body, patch) }, range);
        });
        groups.widen_footprints(surface, &body);
        groups
            .points
            .sort_unstable_by(|a, b| groups.all[a.0].gap.total_cmp(&groups.all[b.0].gap).then(a.0.cmp(&b.0)));
        manifolds.resize_with(groups.all.len().max(1), ContactManifold::new);
        if groups.all.is_empty() {
            manifolds[0].clear();
        }
        // Rapier merges manifolds that are nearly parallel under the first one's normal, so the deepest leads.
        for (points, manifold) in groups.points.chunk_by(|a, b| a.0 == b.0).zip(manifolds) {
            let normal = groups.all[points[0].0].normal;
            let points = reduce(points, normal, range, body.inradius * SAME_POINT);
            write(manifold, &body, side, normal, &points);
            if normal.dot(centre - points[0].at) < body.inradius * EMBEDDED && body.shape.as_ball().is_none()
            {
                push_at_centre(manifold, &body.pose, centre, side);
            }
        }
    });
}

/// Leaves a manifold one contact, at the body's centre.
///
/// The solver follows a contact by a point on the body, so it cannot hold one that turns by radians in a tick.
/// That body would be stopped by the sweep for ever. Its centre goes straight, however it spins.
fn push_at_centre(manifold: &mut ContactManifold, pose: &Pose, centre: Vec3, side: StaticSide) {
    let Some(&deepest) = manifold.find_deepest_contact() else { return };
    let normal = side.order([manifold.local_n1, manifold.local_n2])[0];
    // Rapier pushes half the gap back from the second collider's point.
    let at = centre + side.order([normal, -normal])[0] * deepest.dist * 0.5;
    let [local_p1, local_p2] = side.order([at, pose.inverse_transform_point(at)]);
    manifold.clear();
    manifold.points.push(TrackedContact { local_p1, local_p2, data: ContactData::default(), ..deepest });
    manifold.points.push(TrackedContact { dist: NEVER_REACHED, data: ContactData::default(), ..deepest });
}

/// A mesh has no inside, so a thin body whose centre a load has pressed through it would be pushed out at the
/// back. This has the centre count as being on the side of the last contact.
fn keep_side(body: &mut Convex, last: &ContactManifold, side: StaticSide) {
    let overlaps = last.points.iter().any(|point| point.dist < 0.0);
    let Some(point) = last.points.last().filter(|_| overlaps) else { return };
    let [normal, _] = side.order([last.local_n1, last.local_n2]);
    let height = normal.dot(body.centre - side.order([point.local_p1, point.local_p2])[0]);
    if (-PRESSED_THROUGH..=0.0).contains(&height) {
        body.centre += normal * (body.inradius * 0.5 - height);
    }
}

impl Groups {
    fn with_normal(&self, normal: Vec3) -> Option<usize> {
        self.all.iter().position(|group| group.normal.distance_squared(normal) < COPLANAR * COPLANAR)
    }

    fn add(&mut self, patch: Patch, range: f32) {
        let Some(deepest) = patch.deepest().filter(|point| point.gap <= range) else { return };
        let index = self.with_normal(patch.normal).unwrap_or_else(|| {
            self.all.push(Group { normal: patch.normal, gap: deepest.gap, plane: None });
            self.all.len() - 1
        });
        let group = &mut self.all[index];
        if patch.is_planar && (group.plane.is_none() || deepest.gap < group.gap) {
            (group.normal, group.plane) =
                (patch.normal, Some(Plane { point: deepest.at, normal: patch.normal }));
        }
        group.gap = group.gap.min(deepest.gap);
        self.points.extend(patch.points.iter().map(|&point| (index, point)));
    }

    fn widen_footprints(&mut self, surface: Surface, body: &Convex) {
        let touched =
            self.all.iter().enumerate().filter(|(_, it)| it.gap <= TOUCHING + surface.collider.margin);
        for (index, plane) in touched.filter_map(|(index, it)| Some((index, it.plane?))).take(MAX_FOOTPRINTS)
        {
            let own = || self.points.iter().filter(|it| it.0 == index).map(|(_, point)| point);
            let known = |at: Vec3| own().any(|it| it.at.distance(at) <= body.inradius * SAME_POINT);
            if let Some(whole) = surface.whole_footprint(body, &plane, known) {
                self.points.retain(|(group, point)| *group != index || plane.height_of(point.at) > TOUCHING);
                self.points.extend(whole.points.iter().map(|&point| (index, point)));
            }
        }
    }
}

/// The solver takes four points: a deep one at the rim, the farthest from that, and the farthest to each side.
/// Those within `range` come first. The others matter only to a body that is turning onto them.
fn reduce(points: &[(usize, PatchPoint)], normal: Vec3, range: f32, apart: f32) -> ArrayVec<PatchPoint, 4> {
    let all = || points.iter().map(|(_, point)| *point);
    let mut chosen = ArrayVec::<PatchPoint, 4>::new();
    let middle = all().map(|point| point.at).sum::<Vec3>() / points.len() as f32;
    let rim = |point: &PatchPoint| point.at.distance(middle) - point.gap * DEPTH_WEIGHT;
    chosen.extend(all().max_by(|a, b| rim(a).total_cmp(&rim(b))));
    for range in [range, f32::MAX] {
        while !chosen.is_full() {
            let spread = |point: &PatchPoint| match *chosen {
                [a] => point.at.distance(a.at),
                [a, b] => beside(a.at, b.at, normal, point.at).abs(),
                _ => {
                    let turn = beside(chosen[0].at, chosen[1].at, normal, chosen[2].at).signum();
                    let outside = |from: usize| {
                        -turn * beside(chosen[from].at, chosen[(from + 1) % 3].at, normal, point.at)
                    };
                    outside(0).max(outside(1)).max(outside(2))
                }
            };
            let spreads = all().filter(|point| point.gap <= range).map(|point| (spread(&point), point));
            let Some((_, next)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > apart) else {
                break;
            };
            chosen.push(next);
        }
    }
    chosen
}

/// How far a point is to the left of a line.
fn beside(from: Vec3, to: Vec3, up: Vec3, point: Vec3) -> f32 {
    up.cross(to - from).normalize_or_zero().dot(point - from)
}

fn write(
    manifold: &mut ContactManifold,
    body: &Convex,
    side: StaticSide,
    normal: Vec3,
    points: &[PatchPoint],
) {
    let old_point =
        |point: &TrackedContact<ContactData>| (side.order([point.local_p1, point.local_p2])[0], point.data);
    let mut old: ArrayVec<_, 4> = manifold.points.iter().take(4).map(old_point).collect();
    let was_embedded = manifold.points.last().is_some_and(|point| point.dist == NEVER_REACHED);
    if was_embedded || side.order([manifold.local_n1, manifold.local_n2])[0].dot(normal) < 0.9 {
        old.clear();
    }
    // Points slide and roll along together, so each takes its warm start from the one in its place in the group.
    let travel = points.iter().map(|point| point.at).sum::<Vec3>() / points.len() as f32
        - old.iter().map(|(at, _)| *at).sum::<Vec3>() / old.len() as f32;
    manifold.clear();
    [manifold.local_n1, manifold.local_n2] = side.order([normal, body.pose.rotation.inverse() * -normal]);
    for point in points {
        let on_body = body.pose.inverse_transform_point(point.at + normal * point.gap);
        let ([first, second], unknown) = (side.order([point.at, on_body]), PackedFeatureId::UNKNOWN);
        let miss = |index: &usize| (old[*index].0 + travel).distance_squared(point.at).to_bits();
        let data = (0..old.len()).min_by_key(miss).map(|index| old.swap_remove(index).1).unwrap_or_default();
        manifold
            .points
            .push(TrackedContact { data, ..TrackedContact::new(first, second, unknown, unknown, point.gap) });
    }
}
