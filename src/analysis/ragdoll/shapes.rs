//! The shapes of a ragdoll's body, from the skin of the bones that are merged into it.

use glam::{Mat3, Quat, Vec2, Vec3};

use super::bodies::host;
use crate::analysis::rig::{Anatomy, LimbPart, Role};
use crate::geometry::{Pose, split_affine};
use crate::parts::{Collider, Hull, LimbKind, ObjectId, Shape, degrees_from_quat, rounded};
use crate::sim::SceneNode;

/// At each end of each axis, this share of the skin is left out as spikes, straps and ears.
const OUTLIERS: f32 = 0.02;
/// A merged bone gets a shape of its own if it has this share of its body's skin, and is bent by this many radians.
const OWN_SHARE: f32 = 0.15;
const OWN_BEND: f32 = 0.3;
/// What is this many times wider than it is thick is a box, and not a capsule.
const FLAT: f32 = 1.8;
/// A box is this share of its skin's size, since its corners stand proud.
const BOX_SHARE: f32 = 0.9;
/// No shape is thinner than this share of the rig's height. Thinner ones slip through each other.
const THINNEST: f32 = 0.025;
/// What hangs from an upright spine by more than this share of the rig's height is a cape, and no part of it.
const OVERHANG: f32 = 0.04;

/// A shape in the world, in metres.
pub(super) struct Fitted {
    pub pose: Pose,
    pub shape: Shape,
}

/// Some bones in a row that are fitted as one.
struct Piece {
    role: Role,
    ends: [Vec3; 2],
    points: Vec<Vec3>,
}

pub(super) fn of_body(anatomy: &Anatomy, body: ObjectId, bodies: &[ObjectId]) -> Vec<Fitted> {
    let merged = || anatomy.roles.joints().filter(|it| host(anatomy, it.1, bodies) == Some(body));
    let whole: usize = merged().map(|it| anatomy.flesh(it.1).len()).sum();
    let mut pieces: Vec<Piece> = Vec::new();
    for (role, bone) in merged() {
        let (ends, points) = ([anatomy.joint(bone), anatomy.tip(bone)], anatomy.flesh(bone));
        let is_large = points.len() as f32 >= OWN_SHARE * whole as f32;
        let is_bulk =
            matches!(role, Role::Spine(_) | Role::Limb { part: LimbPart::Girdle | LimbPart::Toe, .. });
        let (is_first, last) = (pieces.is_empty(), pieces.len().saturating_sub(1));
        let goes_on = |it: &Piece| it.ends[1] == ends[0];
        let is_in_line = |it: &Piece| {
            !is_trunk(it.role) && (it.ends[1] - it.ends[0]).angle_between(ends[1] - ends[0]) < OWN_BEND
        };
        if is_first || (is_large && !is_bulk && !(goes_on(&pieces[last]) && is_in_line(&pieces[last]))) {
            pieces.push(Piece { role, ends, points: points.to_vec() });
            continue;
        }
        let at = pieces.iter().position(goes_on).unwrap_or(0);
        if goes_on(&pieces[at]) {
            pieces[at].ends[1] = ends[1];
        }
        pieces[at].points.extend(points);
    }
    pieces.iter().filter_map(|piece| piece.fit(anatomy)).collect()
}

fn is_trunk(role: Role) -> bool {
    matches!(role, Role::Hips | Role::Spine(_))
}

impl Piece {
    fn fit(&self, anatomy: &Anatomy) -> Option<Fitted> {
        let is_foot = matches!(self.role, Role::Limb { limb, part: LimbPart::End }
            if anatomy.roles.limbs[limb].kind == LimbKind::Leg && anatomy.is_upright());
        let rotation = Quat::from_mat3(&self.axes(anatomy, is_foot)).normalize();
        let height = anatomy.bounds.size().dot(anatomy.up().abs());
        let mut points: Vec<_> =
            self.points.iter().map(|&it| rotation.inverse() * (it - self.ends[0])).collect();
        let is_own = |point: &Vec3| point.y > -OVERHANG * height;
        if matches!(self.role, Role::Spine(_)) && anatomy.is_upright() && points.iter().any(is_own) {
            points.retain(is_own);
        }
        let [low, high] = span(&points)?;
        let size = (high - low).max(Vec3::splat(THINNEST * height));
        let pose = Pose::from_parts(self.ends[0] + rotation * low.midpoint(high), rotation);
        let (longest, least) = (size.max_position(), size.min_element());
        let middle = size.element_sum() - size[longest] - least;
        if is_trunk(self.role) && size == high - low {
            let kept = points.iter().filter(|it| it.cmpge(low).all() && it.cmple(high).all());
            let kept: Vec<_> = kept.map(|&it| it - low.midpoint(high)).collect();
            return Some(Fitted { pose, shape: Shape::Hull(Hull { points: extremes(&kept, size).into() }) });
        }
        if is_foot || middle > FLAT * least {
            return Some(Fitted { pose, shape: Shape::cuboid(size * BOX_SHARE) });
        }
        let pose = pose * Pose::from_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::AXES[longest]));
        Some(Fitted { pose, shape: Shape::capsule((middle + least) * 0.25 * BOX_SHARE, size[longest]) })
    }

    /// Y is along it. A foot lies flat, and what is on the midline is square to that.
    fn axes(&self, anatomy: &Anatomy, is_foot: bool) -> Mat3 {
        let along = (self.ends[1] - self.ends[0]).normalize_or(anatomy.up());
        let (x, y) = match self.role {
            _ if is_foot => {
                let level = along.reject_from_normalized(anatomy.up()).normalize_or(anatomy.front);
                (anatomy.up().cross(level), level)
            }
            Role::Limb { .. } => (self.widest_across(along), along),
            _ => (anatomy.left, along.reject_from_normalized(anatomy.left).normalize_or(anatomy.up())),
        };
        Mat3::from_cols(x, y, x.cross(y))
    }

    /// The first principal axis of its skin, seen along a direction.
    fn widest_across(&self, along: Vec3) -> Vec3 {
        let (u, v) = along.any_orthonormal_pair();
        let flat =
            || self.points.iter().map(|&it| it - self.ends[0]).map(|it| Vec2::new(it.dot(u), it.dot(v)));
        let mean = flat().sum::<Vec2>() / self.points.len().max(1) as f32;
        // Doubling each angle makes opposite sides add up.
        let doubled: Vec2 = flat().map(|it| (it - mean).rotate(it - mean)).sum();
        let side = Vec2::from_angle(doubled.to_angle() * 0.5);
        u * side.x + v * side.y
    }
}

/// The box of some points, without their outliers.
fn span(points: &[Vec3]) -> Option<[Vec3; 2]> {
    let last = points.len().checked_sub(1)?;
    let skipped = (last as f32 * OUTLIERS) as usize;
    let nth = |axis: usize, nth: usize| {
        let mut values: Vec<_> = points.iter().map(|it| it[axis]).collect();
        *values.select_nth_unstable_by(nth, f32::total_cmp).1
    };
    Some([skipped, last - skipped].map(|at| Vec3::from_array([0, 1, 2].map(|axis| nth(axis, at)))))
}

/// The farthest point toward each corner and each edge of a box.
fn extremes(points: &[Vec3], size: Vec3) -> Vec<Vec3> {
    let steps = (0..27).map(|it| Vec3::new((it % 3) as f32, (it / 3 % 3) as f32, (it / 9) as f32) - 1.0);
    let mut found = Vec::new();
    for direction in steps.filter(|it| it.length_squared() > 1.5).map(|it| it / size) {
        let farthest = points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        found.extend(farthest.filter(|it| !found.contains(it)));
    }
    found
}

impl Fitted {
    /// In a bone's own units. It keeps the layer of the bone's first solid collider.
    pub(super) fn on(&self, node: &SceneNode) -> Collider {
        let (bone, stretch) = split_affine(&node.world_from_object);
        let (local, unstretch) = (bone.inv_mul(&self.pose), stretch.inverse());
        let y = (unstretch * (local.rotation * Vec3::Y)).normalize_or(Vec3::Y);
        let z = (unstretch * (local.rotation * Vec3::Z)).reject_from_normalized(y);
        let z = z.normalize_or(y.any_orthonormal_vector());
        let axes = Mat3::from_cols(y.cross(z), y, z);
        let scale = Vec3::from_array([0, 1, 2].map(|axis| (stretch * axes.col(axis)).length()));
        // A tenth of a millimetre, whatever the unit.
        let per_unit = 10_f64.powi(4 + scale.max_element().log10().round() as i32);
        let tidy = |vector: Vec3| rounded(vector, per_unit);
        let (offset, rotation) =
            (tidy(unstretch * local.translation), degrees_from_quat(Quat::from_mat3(&axes)));
        let usual = node.object.colliders().find(|it| !it.trigger).cloned().unwrap_or_default();
        let placed = |shape| Collider {
            shape,
            offset,
            rotation: rounded(rotation, 100.0),
            margin: 0.0,
            ..usual.clone()
        };
        match &self.shape {
            Shape::Box(cuboid) => placed(Shape::cuboid(tidy(cuboid.size / scale))),
            Shape::Capsule(round) => {
                let size = tidy(Vec3::new(round.radius / scale.x.max(scale.z), round.height / scale.y, 0.0));
                placed(Shape::capsule(size.x, size.y.max(size.x * 2.0)))
            }
            Shape::Hull(hull) => {
                let points = hull.points.iter().map(|&it| tidy(unstretch * (local * it))).collect();
                Collider { offset: Vec3::ZERO, rotation: Vec3::ZERO, ..placed(Shape::Hull(Hull { points })) }
            }
            other => placed(other.clone()),
        }
    }
}
