//! The target, clamped to the limb's reach and moved out of obstacles.

use super::collide::Environment;
use super::report::Blocker;
use crate::def::chain::Chain;
use crate::geometry::{PortableMath, SimdVec3};

/// The tip has reached a point within this fraction of the reach: half a millimetre for a limb of two metres.
const POSITION_TOLERANCE: f32 = 2.4e-4;
/// A limb stops this fraction of its reach short of full extension, so that its knee keeps its side.
const EXTENSION_MARGIN: f32 = 1e-4;
/// For a target that had to be clamped, a planned path may end this fraction of the reach from it.
const LOOSE_TOLERANCE: f32 = 0.02;
/// A target in a corner is projected out of one surface at a time, up to this many.
const MAX_PROJECTIONS: usize = 4;

/// Why the clamped target differs from the requested one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClampReason {
    Reach,
    /// The tip's radius does not fit between the target and this obstacle.
    Surface(Blocker),
    /// The target is so deep in this obstacle that no side is clearly the way out.
    Buried(Blocker),
}

#[derive(Clone, Copy)]
pub(super) struct ClampedTarget {
    pub point: SimdVec3,
    /// The distance within which the tip has reached `point`, in metres.
    pub tolerance: f32,
    pub(crate) clamp_reason: Option<ClampReason>,
}

impl ClampedTarget {
    /// Clamps a target to the distances that the links' lengths allow. Over the last `soft_reach` of the
    /// reach the distance eases exponentially (soft IK).
    pub(super) fn within_reach(chain: &Chain, target: SimdVec3, soft_reach: f32) -> Self {
        let (direction, distance) = target.normalize_and_length();
        let (full, soft) = (chain.reach * (1.0 - EXTENSION_MARGIN), chain.reach * soft_reach);
        let over = distance - (full - soft);
        let eased = if over > 0.0 && soft > 0.0 {
            full - soft * (-over / soft).portable_exp()
        } else {
            distance.min(full)
        };
        let longest = chain.links.iter().map(|link| link.length).fold(0.0, f32::max);
        let allowed = eased.max(longest * 2.0 - chain.reach);
        let tolerance = chain.reach * POSITION_TOLERANCE;
        let point = if allowed == distance { target } else { direction * allowed };
        Self {
            point,
            tolerance,
            clamp_reason: ((allowed - distance).abs() > tolerance).then_some(ClampReason::Reach),
        }
    }

    /// Lowers the tip's clearance for a target that lies by a surface. If that is not enough, moves the point
    /// out to where the tip fits.
    pub(super) fn clear_of(mut self, env: &mut Environment) -> Self {
        let last = env.chain.last_nonzero_link();
        let radius = env.chain.links[last..].iter().map(|link| link.radius).fold(0.0, f32::max);
        let start = self.point;
        for _ in 0..MAX_PROJECTIONS {
            let Some((gap, blocker)) = env.nearest(self.point, radius + env.margins.clearance(last)) else {
                break;
            };
            if gap.distance < -radius {
                return Self {
                    point: start,
                    clamp_reason: self.clamp_reason.or(Some(ClampReason::Buried(blocker))),
                    ..self
                };
            }
            env.margins.reduce_clearance(last, (gap.distance - radius) * 0.9);
            let deficit = radius + env.margins.clearance(last) - gap.distance;
            if deficit <= self.tolerance * 0.1 {
                break;
            }
            self.point += gap.normal * deficit;
            if self.point.distance(start) > self.tolerance {
                self.clamp_reason = self.clamp_reason.or(Some(ClampReason::Surface(blocker)));
            }
        }
        self
    }

    pub(super) fn is_reached(&self, tip: SimdVec3) -> bool {
        tip.distance(self.point) <= self.tolerance
    }

    /// Whether a tip is near enough that no other path is worth searching for.
    pub(super) fn is_close_enough(&self, tip: SimdVec3) -> bool {
        let tolerance = if self.clamp_reason.is_some() {
            self.tolerance * LOOSE_TOLERANCE / POSITION_TOLERANCE
        } else {
            self.tolerance
        };
        tip.distance(self.point) <= tolerance
    }
}
