//! Contacts: points against solids, edges and faces against what would slip between the points, and
//! soft bodies against each other.

mod obstacles;
mod pairs;
mod points;
mod sharp_edges;
mod snags;
mod stops;

use glam::Vec3A;

pub use obstacles::{Obstacle, Solid};
pub use pairs::{Member, Pairs};
pub use points::Touches;
pub use sharp_edges::SharpEdges;
pub use snags::Snags;
pub use stops::{Stop, stop_short};

use super::rigid_proxy::RigidProxy;
use super::swarm::{Blend, Swarm};
use crate::parts::Pairing;

/// Neighbours in a list are mostly neighbours in space, so this many share one search.
const BLOCK: usize = 16;
/// What starts inside something comes out at this speed, in m/s. Faster would throw it.
const ESCAPE_SPEED: f32 = 0.5;

/// How deep an overlap at the start of a tick may stay for now. Shallow ones are mended at once.
fn allowance(depth: f32, radius: f32) -> f32 {
    (depth - radius * 0.25).max(0.0)
}

/// The push that undoes a slip, or as much of it as friction gives. `give` is for a unit direction.
#[inline]
fn friction(slip: Vec3A, normal: Vec3A, pressed: f32, grip: &Pairing, give: impl Fn(Vec3A) -> f32) -> Vec3A {
    let slip = slip - normal * slip.dot(normal);
    let length = slip.length();
    if length < 1e-12 {
        return Vec3A::ZERO;
    }
    let against = slip / -length;
    let needed = length / give(against);
    against
        * if needed <= pressed * grip.static_friction {
            needed
        } else {
            needed.min(pressed * grip.dynamic_friction)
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
    fn part<const N: usize>(
        &self,
        place: &Blend<N>,
        swarm: &mut Swarm,
        obstacle: &Obstacle,
        proxy: &mut RigidProxy,
    ) {
        let own = swarm.give_at(place);
        if own == 0.0 {
            return;
        }
        let give = |direction| own + proxy.give(self.at, direction);
        let pressed = self.depth / give(self.normal);
        let slip = swarm.moved(place) - proxy.step_at(self.at) - obstacle.belt;
        let push = self.normal * pressed + friction(slip, self.normal, pressed, &obstacle.grip, give);
        swarm.push(place, push);
        proxy.push(self.at, -push);
    }
}

/// A box that is quick to test.
#[derive(Clone, Copy)]
pub struct Span {
    min: Vec3A,
    max: Vec3A,
}

impl Span {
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

impl From<Span> for crate::geometry::Bounds {
    fn from(span: Span) -> Self {
        Self { min: span.min.into(), max: span.max.into() }
    }
}
