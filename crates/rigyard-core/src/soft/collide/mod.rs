//! Contacts: points against solids, edges and faces against what would slip between the points, and
//! soft bodies against each other.

mod edges;
mod obstacles;
mod pairs;
mod points;
mod sharp_edges;
mod stops;

use glam::Vec3A;

pub use edges::EdgeContacts;
pub use obstacles::{ObstacleShape, SoftObstacle};
pub use pairs::{FaceContacts, IslandBody};
pub use points::PointContacts;
pub use sharp_edges::SharpEdges;
pub use stops::{RestingContact, clamp_to_level};

use super::particles::{Barycentric, Particles};
use super::rigid_proxy::RigidProxy;
use crate::parts::Pairing;

/// Neighbours in a list are mostly neighbours in space, so this many share one search.
const BLOCK: usize = 16;
/// What starts inside something comes out at this speed, in m/s. Faster would throw it.
const ESCAPE_SPEED: f32 = 0.5;

/// How deep an overlap at the start of a tick may stay for now. Shallow ones are mended at once.
fn allowance(depth: f32, radius: f32) -> f32 {
    (depth - radius * 0.25).max(0.0)
}

/// The push that undoes a slip, or as much of it as friction gives. `inv_mass` is for a unit direction.
#[inline]
fn friction(
    slip: Vec3A,
    normal: Vec3A,
    pressed: f32,
    pairing: &Pairing,
    inv_mass: impl Fn(Vec3A) -> f32,
) -> Vec3A {
    let slip = slip - normal * slip.dot(normal);
    let length = slip.length();
    if length < 1e-12 {
        return Vec3A::ZERO;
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

/// The direction and signed distance of `apart`. Where the two things face each other along `square`,
/// it keeps to the side that `was` is on, and so turns negative once they have crossed.
#[inline]
fn sided(apart: Vec3A, square: Option<Vec3A>, was: Vec3A) -> (Vec3A, f32) {
    let normal = match square {
        Some(square) => square * (if was == Vec3A::ZERO { apart } else { was }).dot(square).signum(),
        None => apart.try_normalize().unwrap_or(was),
    };
    (normal, apart.dot(normal))
}

/// Where a body is too near to an obstacle.
struct Overlap {
    at: Vec3A,
    /// Out of the obstacle.
    normal: Vec3A,
    depth: f32,
}

impl Overlap {
    /// Parts the two, with friction.
    #[inline]
    fn resolve<const N: usize>(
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

/// A box that is quick to test.
#[derive(Clone, Copy)]
pub struct Aabb3A {
    min: Vec3A,
    max: Vec3A,
}

impl Aabb3A {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    fn around(centre: Vec3A, reach: f32) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    fn of<const N: usize>(points: [Vec3A; N]) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl From<Aabb3A> for crate::geometry::Bounds {
    fn from(aabb: Aabb3A) -> Self {
        Self { min: aabb.min.into(), max: aabb.max.into() }
    }
}
