//! The point that the tip really goes for.

use glam::Vec3A;

use super::collide::Space;
use super::report::Blocker;
use crate::def::chain::Chain;

/// The tip is at a point within this share of the reach: half a millimetre for a limb of two metres.
const REACHED: f32 = 2.4e-4;
/// A limb stops this share of its reach short of straight, so that its knee keeps its side.
const NEVER_STRAIGHT: f32 = 1e-4;
/// For a target that cannot be reached anyway, a planned way may end this share of the reach off.
const NEAR_ENOUGH: f32 = 0.02;
/// A target in a corner is moved out of one wall at a time.
const MAX_WALLS: usize = 4;

/// Why the tip goes for a point that is not the target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hindrance {
    Range,
    /// The tip does not fit between the target and this.
    Surface(Blocker),
    /// The target is so deep in this that there is no telling which side to go to.
    Buried(Blocker),
}

#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub point: Vec3A,
    /// In metres.
    pub tolerance: f32,
    pub hindrance: Option<Hindrance>,
}

impl Aim {
    /// Brings a target within what the chain's lengths allow, easing over the last `soft_reach` of them.
    pub(super) fn within_reach(chain: &Chain, target: Vec3A, soft_reach: f32) -> Self {
        let (direction, distance) = target.normalize_and_length();
        let (full, soft) = (chain.reach * (1.0 - NEVER_STRAIGHT), chain.reach * soft_reach);
        let over = distance - (full - soft);
        let eased =
            if over > 0.0 && soft > 0.0 { full - soft * (-over / soft).exp() } else { distance.min(full) };
        let longest = chain.links.iter().map(|link| link.length).fold(0.0, f32::max);
        let allowed = eased.max(longest * 2.0 - chain.reach);
        let tolerance = chain.reach * REACHED;
        let point = if allowed == distance { target } else { direction * allowed };
        Self {
            point,
            tolerance,
            hindrance: ((allowed - distance).abs() > tolerance).then_some(Hindrance::Range),
        }
    }

    /// Lets the tip give up its clearance for a target that lies by a surface, and moves the point out
    /// to where the tip fits if that is not enough.
    pub(super) fn clear_of(mut self, space: &mut Space) -> Self {
        let last = space.chain.last_long();
        let radius = space.chain.links[last..].iter().map(|link| link.radius).fold(0.0, f32::max);
        let start = self.point;
        for _ in 0..MAX_WALLS {
            let Some((gap, blocker)) = space.nearest(self.point, radius + space.margins.clearance(last))
            else {
                break;
            };
            if gap.distance < -radius {
                return Self {
                    point: start,
                    hindrance: self.hindrance.or(Some(Hindrance::Buried(blocker))),
                    ..self
                };
            }
            space.margins.narrow(last, (gap.distance - radius) * 0.9);
            let lacking = radius + space.margins.clearance(last) - gap.distance;
            if lacking <= self.tolerance * 0.1 {
                break;
            }
            self.point += gap.normal * lacking;
            if self.point.distance(start) > self.tolerance {
                self.hindrance = self.hindrance.or(Some(Hindrance::Surface(blocker)));
            }
        }
        self
    }

    pub(super) fn is_met(&self, tip: Vec3A) -> bool {
        tip.distance(self.point) <= self.tolerance
    }

    /// Whether a tip is near enough that no other way is worth looking for.
    pub(super) fn is_served(&self, tip: Vec3A) -> bool {
        let tolerance =
            if self.hindrance.is_some() { self.tolerance * NEAR_ENOUGH / REACHED } else { self.tolerance };
        tip.distance(self.point) <= tolerance
    }
}
