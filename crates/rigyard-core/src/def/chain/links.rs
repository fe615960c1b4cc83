//! A limb's links, validated and prepared for the solver.

use glam::{Quat, Vec2, Vec3};

use super::joint::{JointModel, Limit};
use crate::geometry::distance::closest_between_segments;
use crate::parts::{BoneBall, BoneHinge, BoneJoint};

pub const MAX_LINKS: usize = 16;
/// A link shorter than this fraction of the whole chain has no usable direction.
const MIN_LENGTH_FRACTION: f32 = 1e-4;
/// A link shorter than this many metres has no usable direction, however short the chain.
const MIN_LENGTH: f32 = 1e-6;
/// The rest pose may be this fraction outside a leaning cone, for numbers that were rounded.
const RIM_TOLERANCE: f32 = 1e-3;

/// One bone at rest, in metres and with any scale already applied.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkDef {
    /// The joint's position in the previous link's space. For the first link, in the base's space.
    pub offset: Vec3,
    /// The link's rest rotation, in the same space as `offset`. Limits are measured from this rotation.
    pub rest: Quat,
    pub joint: BoneJoint,
    pub radius: f32,
    /// From 0, for a joint that moves freely, to 1, for a joint that never turns.
    pub stiffness: f32,
}

/// Why links do not make a chain. Links are counted from 0 at the root, and the caller names the link in the
/// message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChainError {
    #[error("the chain has no bones")]
    Empty,
    #[error("the chain has {count} bones, but can have at most {MAX_LINKS}")]
    TooLong { count: usize },
    #[error("the bone has no length")]
    NoLength { link: usize },
    #[error("the bone's hinge has no axis")]
    NoAxis { link: usize },
    #[error("the bone's {limit} limits exclude its rest pose, which is at 0°")]
    RestExcluded { link: usize, limit: Limit },
    #[error("the bone's {what} is not a number in its range")]
    BadNumber { link: usize, what: &'static str },
}

impl ChainError {
    /// The link at fault, if it is one link.
    pub fn link(&self) -> Option<usize> {
        match *self {
            Self::Empty | Self::TooLong { .. } => None,
            Self::NoLength { link }
            | Self::NoAxis { link }
            | Self::RestExcluded { link, .. }
            | Self::BadNumber { link, .. } => Some(link),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub rest: Quat,
    /// From the link's joint to the next joint, in the link's local space.
    pub(crate) to_next: Vec3,
    pub length: f32,
    /// The link's direction in its local space. A link of no length continues the previous link's
    /// direction.
    pub direction: Vec3,
    pub joint: JointModel,
    pub radius: f32,
    /// The joint's weight in the least squares: one minus its stiffness.
    pub(crate) mobility: f32,
    /// The gap at rest from each earlier link except the adjacent one, in metres.
    pub(crate) rest_gaps: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The root joint, in the base's space.
    pub(crate) root: Vec3,
    pub(crate) links: Vec<Link>,
    pub(crate) reach: f32,
}

impl Chain {
    /// Each link runs from its joint to the next joint, and the last runs to `tip`, in its local space. The
    /// last link may have no length, as a hand that turns but moves nothing. So may a hinge, which then shares
    /// its point with the next joint. A twist bone is a link that never turns.
    pub fn new(defs: &[LinkDef], tip: Vec3) -> Result<Self, ChainError> {
        let first = defs.first().ok_or(ChainError::Empty)?;
        if defs.len() > MAX_LINKS {
            return Err(ChainError::TooLong { count: defs.len() });
        }
        defs.iter().enumerate().try_for_each(|(link, def)| def.check(link))?;
        if !tip.length().is_finite() {
            return Err(ChainError::BadNumber { link: defs.len() - 1, what: "tip offset" });
        }
        let offsets = || defs[1..].iter().map(|def| def.offset).chain([tip]);
        let min_length = (offsets().map(Vec3::length).sum::<f32>() * MIN_LENGTH_FRACTION).max(MIN_LENGTH);
        let mut links: Vec<Link> = Vec::with_capacity(defs.len());
        for (link, (def, to_next)) in defs.iter().zip(offsets()).enumerate() {
            let rest = def.rest.normalize();
            let (is_last, is_hinge) = (link + 1 == defs.len(), matches!(def.joint, BoneJoint::Hinge(_)));
            let (to_next, direction) = match links.last() {
                _ if to_next.length() >= min_length => (to_next, to_next.normalize()),
                Some(before) if is_last || is_hinge => (Vec3::ZERO, rest.inverse() * before.direction),
                None if is_hinge => {
                    let mut turn = Quat::IDENTITY;
                    let mut ahead = defs.iter().zip(offsets()).skip(1).map(|(def, to_next)| {
                        turn *= def.rest.normalize();
                        turn * to_next
                    });
                    let first = ahead.find(|span| span.length() >= min_length);
                    (Vec3::ZERO, first.ok_or(ChainError::NoLength { link })?.normalize())
                }
                _ => return Err(ChainError::NoLength { link }),
            };
            links.push(Link {
                rest,
                to_next,
                length: to_next.length(),
                direction,
                joint: JointModel::new(&def.joint, direction),
                radius: def.radius,
                mobility: if matches!(def.joint, BoneJoint::Twist(_)) { 0.0 } else { 1.0 - def.stiffness },
                rest_gaps: Vec::new(),
            });
        }
        let mut chain = Self { root: first.offset, reach: links.iter().map(|link| link.length).sum(), links };
        let points = chain.pose(chain.rest_config()).points;
        let axis = |link: usize| [points[link], points[link + 1]];
        for (index, link) in chain.links.iter_mut().enumerate().skip(2) {
            let gap = |earlier| {
                closest_between_segments(axis(index), axis(earlier)).apart.length() - defs[earlier].radius
            };
            link.rest_gaps = (0..index - 1).map(|earlier| gap(earlier) - link.radius).collect();
        }
        Ok(chain)
    }

    /// The sum of the links' lengths, in metres.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// The root joint, in the base's space.
    pub fn root(&self) -> Vec3 {
        self.root
    }

    /// The index of the first link that has a length. It and those before it all start at the root.
    pub(crate) fn first_nonzero_link(&self) -> usize {
        self.links.iter().position(|link| link.length > 0.0).unwrap_or(0)
    }

    /// The index of the last link that has a length.
    pub(crate) fn last_nonzero_link(&self) -> usize {
        self.links.iter().rposition(|link| link.length > 0.0).unwrap_or(0)
    }
}

impl LinkDef {
    fn check(&self, link: usize) -> Result<(), ChainError> {
        let number = |good: bool, what| good.then_some(()).ok_or(ChainError::BadNumber { link, what });
        number(self.offset.length().is_finite(), "position")?;
        number(self.rest.length().is_normal(), "rotation")?;
        number((0.0..f32::INFINITY).contains(&self.radius), "radius")?;
        number((0.0..=1.0).contains(&self.stiffness), "stiffness")?;
        let (limits, limit) = match &self.joint {
            BoneJoint::Hinge(BoneHinge { axis, limits }) => {
                axis.try_normalize().ok_or(ChainError::NoAxis { link })?;
                (limits, Limit::Hinge)
            }
            BoneJoint::Ball(BoneBall { swing, cone, twist, .. }) => {
                number(swing.is_none_or(|swing| (0.0..=180.0).contains(&swing)), "swing limit")?;
                if let (Some(swing), Some(cone)) = (*swing, cone) {
                    let half_angles = Vec2::new(swing, cone.across.unwrap_or(swing));
                    let lean = Vec2::new(cone.lean, cone.lean_across);
                    let is_finite = lean.is_finite() && cone.toward.is_finite();
                    number(is_finite && (0.0..=180.0).contains(&half_angles.y), "cone")?;
                    if (lean / half_angles.max(Vec2::splat(f32::EPSILON))).length() > 1.0 + RIM_TOLERANCE {
                        return Err(ChainError::RestExcluded { link, limit: Limit::Swing });
                    }
                }
                (twist, Limit::Twist)
            }
            BoneJoint::Twist(_) => return Ok(()),
        };
        let Some(limits) = limits else { return Ok(()) };
        number(limits.min.abs() <= 360.0 && limits.max.abs() <= 360.0, "limit")?;
        (limits.min <= 0.0 && limits.max >= 0.0).then_some(()).ok_or(ChainError::RestExcluded { link, limit })
    }
}
