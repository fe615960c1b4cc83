//! What never changes about a limb.

use glam::{Quat, Vec3};

use super::joint::{JointModel, Limit};
use crate::geometry::distance::closest_between_segments;
use crate::parts::{BoneBall, BoneHinge, BoneJoint};

pub const MAX_LINKS: usize = 16;
/// A link shorter than this share of the whole chain has no direction to speak of.
const MIN_LENGTH_FRACTION: f32 = 1e-4;
/// Nor has one under this many metres, whatever the rest of the chain is like.
const MIN_LENGTH: f32 = 1e-6;

/// One bone at rest, in metres and with any scale already applied.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkDef {
    /// Where its joint is, in the axes of the link before it. For the first link, in the base's.
    pub offset: Vec3,
    /// Its rotation in those same axes. Limits are measured from here.
    pub rest: Quat,
    pub joint: BoneJoint,
    pub radius: f32,
    /// From 0, which does its share of the work, to 1, which never turns.
    pub stiffness: f32,
}

/// Links are counted from 0 at the root. The messages leave the link for the caller to name.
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
    /// From its joint to the next, in its own axes.
    pub to_next: Vec3,
    pub length: f32,
    /// Its direction in its own axes. A tip of no length carries on from the link before.
    pub direction: Vec3,
    pub joint: JointModel,
    pub radius: f32,
    /// Scales its share of each step.
    pub mobility: f32,
    /// Its gap at rest from each link before its neighbour, in metres.
    pub rest_gaps: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The first joint, in the base's axes.
    pub(crate) root: Vec3,
    pub(crate) links: Vec<Link>,
    pub(crate) reach: f32,
}

impl Chain {
    /// Each link runs from its joint to the next one, and the last to `tip`, in its own axes. Only the
    /// last may have no length: it is then a hand that turns but carries nothing farther.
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
            let (to_next, direction) = match links.last() {
                _ if to_next.length() >= min_length => (to_next, to_next.normalize()),
                Some(before) if link + 1 == defs.len() => (Vec3::ZERO, rest.inverse() * before.direction),
                _ => return Err(ChainError::NoLength { link }),
            };
            links.push(Link {
                rest,
                to_next,
                length: to_next.length(),
                direction,
                joint: JointModel::new(&def.joint, direction),
                radius: def.radius,
                mobility: 1.0 - def.stiffness,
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

    /// The sum of its links' lengths, in metres.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// The first joint, in the base's axes.
    pub fn root(&self) -> Vec3 {
        self.root
    }

    /// The last link that has a length.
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
            BoneJoint::Ball(BoneBall { swing, twist }) => {
                number(swing.is_none_or(|swing| (0.0..=180.0).contains(&swing)), "swing limit")?;
                (twist, Limit::Twist)
            }
        };
        let Some(limits) = limits else { return Ok(()) };
        number(limits.min.abs() <= 180.0 && limits.max.abs() <= 180.0, "limit")?;
        (limits.min <= 0.0 && limits.max >= 0.0).then_some(()).ok_or(ChainError::RestExcluded { link, limit })
    }
}
