//! The obstacles of one move, in groups of four, each with the planes that it is known to be behind.

use glam::{DAffine3, DVec3, Vec3};
use wide::f32x4;

use super::triangles::Triangles;
use crate::ColliderIndex;
use crate::geometry::Bounds;
use crate::geometry::lanes::{LANES, Vec3x4};

/// Room for this many groups of four triangles is set aside at first. A move among more grows it, once.
const FIRST_CAPACITY: usize = 4096;

/// Working memory for moves. One serves any number of characters, and keeps nothing between moves.
pub struct Scratch {
    pub(super) planes: Vec<GroupPlanes>,
    /// One for each bound.
    pub(super) groups: Vec<ObstacleGroup>,
    /// Of the moves since it was last taken.
    pub(crate) sight: Sight,
}

/// What some moves have looked at.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    /// In the world.
    pub searched: Bounds,
    pub met_character: bool,
}

impl Default for Sight {
    fn default() -> Self {
        Self { searched: Bounds::EMPTY, met_character: false }
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            planes: Vec::with_capacity(FIRST_CAPACITY),
            groups: Vec::with_capacity(FIRST_CAPACITY),
            sight: Sight::default(),
        }
    }
}

/// Planes that four obstacles are behind: with the feet at `p`, a gap is at least `normal · p + offset`.
#[derive(Clone, Copy)]
pub(super) struct SeparatingPlanes {
    pub normal: Vec3x4,
    pub offset: f32x4,
}

impl SeparatingPlanes {
    /// Planes that rule nothing out.
    pub(super) fn unknown() -> Self {
        Self { normal: Vec3x4::default(), offset: f32x4::splat(f32::MIN) }
    }

    #[inline]
    pub(super) fn least_gap(&self, at: Vec3x4) -> f32x4 {
        self.normal.dot(at) + self.offset
    }
}

/// What is known of a group without measuring it.
#[derive(Clone, Copy)]
pub(super) struct GroupPlanes {
    /// The triangles' own planes, which rule out the whole of a flat floor that is walked along.
    pub face: SeparatingPlanes,
    /// From the last time that the group was measured.
    pub measured: SeparatingPlanes,
}

/// Up to four triangles, or one collider of another shape.
pub(super) struct ObstacleGroup {
    pub shapes: GroupShapes,
    pub features: [FeatureId; LANES],
    pub margin: f32x4,
}

pub(super) enum GroupShapes {
    Triangles(Triangles),
    /// Placed relative to the character's centre.
    Convex(DAffine3),
}

#[derive(Clone, Copy)]
pub(super) struct FeatureId {
    pub collider: ColliderIndex,
    pub triangle: u32,
}

/// A box in f32 that holds the one given, whatever the rounding of its centre.
pub(super) fn rounded_out(centre: DVec3, half: Vec3) -> Bounds {
    let centre = centre.as_vec3();
    Bounds::around(centre, half + centre.abs().max_element() * 4.0 * f32::EPSILON)
}
