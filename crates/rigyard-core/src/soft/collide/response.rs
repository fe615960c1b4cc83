//! What all kinds of contact share: the push out of an overlap, and Coulomb friction.

use super::obstacles::SoftObstacle;
use crate::geometry::SimdVec3;
use crate::parts::Pairing;
use crate::soft::particles::{Barycentric, Particles};
use crate::soft::rigid_proxy::RigidProxy;

/// The speed of depenetration, in m/s, for a point that starts inside a solid. Faster would throw the body.
pub(crate) const ESCAPE_SPEED: f32 = 0.5;

/// The part of an overlap at the start of a tick that is tolerated, and resolved at `ESCAPE_SPEED`. A
/// shallow overlap is resolved at once.
pub(crate) fn allowance(depth: f32, radius: f32) -> f32 {
    (depth - radius * 0.25).max(0.0)
}

/// The push that undoes the tangential part of `slip`, within the friction cone of the normal push
/// `pressed`. `inv_mass` gives the effective inverse mass along a unit direction.
#[inline]
pub(super) fn friction(
    slip: SimdVec3,
    normal: SimdVec3,
    pressed: f32,
    pairing: &Pairing,
    inv_mass: impl Fn(SimdVec3) -> f32,
) -> SimdVec3 {
    let slip = slip - normal * slip.dot(normal);
    let length = slip.length();
    if length < 1e-12 {
        return SimdVec3::ZERO;
    }
    let against = slip / -length;
    let needed = length / inv_mass(against);
    against
        * if needed <= pressed * pairing.static_friction {
            needed
        } else {
            needed.min(pressed * pairing.dynamic_friction)
        }
}

/// The normal and signed distance of `apart`. Where the features face each other along `square`, the normal
/// keeps to the side of the last one, `was`, so the distance turns negative once they have crossed.
#[inline]
pub(crate) fn signed_separation(apart: SimdVec3, square: Option<SimdVec3>, was: SimdVec3) -> (SimdVec3, f32) {
    let normal = match square {
        Some(square) => square * (if was == SimdVec3::ZERO { apart } else { was }).dot(square).signum(),
        None => apart.try_normalize().unwrap_or(was),
    };
    (normal, apart.dot(normal))
}

/// A soft body's penetration of an obstacle.
pub(super) struct Overlap {
    pub at: SimdVec3,
    /// Out of the obstacle.
    pub normal: SimdVec3,
    pub depth: f32,
}

impl Overlap {
    /// Pushes the soft body and the obstacle apart, with friction.
    #[inline]
    pub(super) fn resolve<const N: usize>(
        &self,
        place: &Barycentric<N>,
        particles: &mut Particles,
        obstacle: &SoftObstacle,
        proxy: &mut RigidProxy,
    ) {
        let own = particles.inv_mass_at(place);
        if own == 0.0 {
            return;
        }
        let inv_mass = |direction| own + proxy.inv_mass_along(self.at, direction);
        let pressed = self.depth / inv_mass(self.normal);
        let slip = particles.moved(place) - proxy.step_at(self.at) - obstacle.belt;
        let push = self.normal * pressed + friction(slip, self.normal, pressed, &obstacle.pairing, inv_mass);
        particles.push(place, push);
        proxy.push(self.at, -push);
    }
}
