//! The body that a limb is part of, as capsules: those that it carries, and those that it keeps out of.

use glam::{Affine3A, Vec3};

use super::BoneRef;
use crate::geometry::distance::closest_on_segment;
use crate::geometry::{PortableMath, Pose, Solid};

/// A flat shape is covered by at most this many capsules side by side.
const MAX_STRIPS: f32 = 5.0;
/// A capsule thinner than this fraction of its link is left out, unless the last link carries it. So a chain
/// that starts in the spine does not drag the other hand's fingers about.
const LEAST_THICKNESS: f32 = 0.4;
/// The same for the rest of the body, as a fraction of the limb's thinnest link.
const LEAST_OBSTACLE: f32 = 0.5;

/// A capsule on a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneCapsule {
    pub bone: BoneRef,
    /// In the bone's own units.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
    /// The link that carries it, if one does.
    pub link: Option<usize>,
    /// The first link that has to keep out of it. Those before it grow from it.
    pub clear_from: usize,
    /// It stands for a collider, which others meet for themselves.
    pub is_collider: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimbBody {
    /// By link.
    pub carried: Vec<BoneCapsule>,
    /// The skin capsules of the rig that the limb does not move.
    pub around: Vec<BoneCapsule>,
    /// The limb's joints and then its tip, in the world at rest.
    pub joints_at_rest: Vec<Vec3>,
    /// For each link, the radius of the thickest capsule that it is or carries.
    pub girths: Vec<f32>,
    /// Nothing that it carries is ever farther from its root than this, in metres.
    pub extent: f32,
}

impl LimbBody {
    /// `radii` are the links' own. Each capsule comes with its bone's transform to the world at rest.
    pub fn new(joints_at_rest: Vec<Vec3>, radii: &[f32], mut capsules: Vec<(BoneCapsule, Affine3A)>) -> Self {
        let thinnest = radii.iter().copied().fold(f32::MAX, f32::min);
        capsules.retain(|(it, _)| match it.link {
            Some(link) => link + 1 == radii.len() || it.radius >= radii[link] * LEAST_THICKNESS,
            None => it.radius >= thinnest * LEAST_OBSTACLE,
        });
        capsules.sort_by_key(|(it, _)| it.link);
        let girth = |link: usize| {
            let carried = capsules.iter().filter(|(it, _)| it.link == Some(link));
            carried.map(|(it, _)| it.radius).fold(radii[link], f32::max)
        };
        let mut body =
            Self { girths: (0..radii.len()).map(girth).collect(), joints_at_rest, ..Self::default() };
        for (capsule, world_from_bone) in capsules {
            let [from, to] = capsule.ends.map(|end| world_from_bone.transform_point3(end));
            let gap = |point: Vec3| {
                let along = closest_on_segment(point.into(), [from.into(), to.into()]);
                Some(point.distance(from.lerp(to, along)) - capsule.radius)
            };
            let clear_from = body.first_clear_link(capsule.link.map_or(0, |link| link + 2), gap);
            let Some(link) = capsule.link else {
                body.around.push(BoneCapsule { clear_from, ..capsule });
                continue;
            };
            let joints = &body.joints_at_rest[..=link];
            let to_joint: f32 = joints.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
            let beyond = from.distance(joints[link]).max(to.distance(joints[link])) + capsule.radius;
            body.extent = body.extent.max(to_joint + beyond);
            body.carried.push(BoneCapsule { clear_from, ..capsule });
        }
        body
    }

    /// The first link from `first` on that does not grow from a shape. `gap` gives a point's distance from that
    /// shape at rest. A link grows from it if its joint is in it, or if it is a stub that touches it, as one
    /// vertebra does the next.
    pub(crate) fn first_clear_link(&self, first: usize, gap: impl Fn(Vec3) -> Option<f32>) -> usize {
        let grows = |&link: &usize| {
            let (joint, girth) = (self.joints_at_rest[link], self.girths[link]);
            let is_stub = joint.distance(self.joints_at_rest[link + 1]) < girth * 2.0;
            gap(joint).is_some_and(|gap| gap < if is_stub || link == 0 { girth } else { girth * 0.5 })
        };
        first + (first..self.girths.len()).take_while(grows).count()
    }
}

/// Capsules that together cover a solid, each as its ends and its radius.
pub fn covering_capsules(solid: &Solid, pose: &Pose) -> Vec<([Vec3; 2], f32)> {
    let along =
        |centre: Vec3, half: Vec3| [centre - half, centre + half].map(|end| pose.transform_point(end));
    match *solid {
        Solid::Capsule { radius, half_segment } => {
            return vec![(along(Vec3::ZERO, Vec3::Y * half_segment), radius)];
        }
        Solid::Cylinder { radius, half_height } | Solid::Cone { radius, half_height }
            if half_height > radius =>
        {
            return vec![(along(Vec3::ZERO, Vec3::Y * half_height), radius)];
        }
        _ => {}
    }
    let Some(bounds) = solid.bounds().non_empty() else { return Vec::new() };
    let (half, mut axes) = (bounds.size() * 0.5, [0, 1, 2]);
    axes.sort_by(|&a, &b| half[a].total_cmp(&half[b]));
    let [thin, wide, long] = axes;
    let strips = (half[wide] / half[thin]).round().clamp(1.0, MAX_STRIPS).max(1.0);
    let strip = |nth: usize| {
        let aside = Vec3::AXES[wide] * half[wide] * ((2 * nth + 1) as f32 / strips - 1.0);
        (
            along(bounds.centre() + aside, Vec3::AXES[long] * half[long]),
            half[thin].portable_hypot(half[wide] / strips),
        )
    };
    (0..strips as usize).map(strip).collect()
}
