//! Collects the obstacles near a move, relative to the character, so that f32 serves anywhere.

use glam::{DAffine3, DVec3, Vec3};
use wide::f32x4;

use super::core_shape::CoreShape;
use super::pack::Packer;
use super::triangles::Triangles;
use crate::character::Surroundings;
use crate::collision::lanes::{LANES, Vec3x4};
use crate::geometry::Bounds;
use crate::{BodyIndex, ColliderIndex, LayerMask, Motion};

/// Room for this many groups of four triangles is set aside at first. A move among more grows it, once.
const FIRST_CAPACITY: usize = 4096;

/// Working memory for moves. One serves any number of characters, and keeps nothing between moves.
pub struct Scratch {
    pub(super) planes: Vec<GroupPlanes>,
    /// One for each bound.
    pub(super) groups: Vec<ObstacleGroup>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { planes: Vec::with_capacity(FIRST_CAPACITY), groups: Vec::with_capacity(FIRST_CAPACITY) }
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
    pub fn unknown() -> Self {
        Self { normal: Vec3x4::default(), offset: f32x4::splat(f32::MIN) }
    }

    #[inline]
    pub fn least_gap(&self, at: Vec3x4) -> f32x4 {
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

/// Which bodies a stage of the move looks at.
#[derive(Clone, Copy, PartialEq)]
pub enum BodyFilter {
    All,
    Only(BodyIndex),
    Except(BodyIndex),
}

/// The character that obstacles are gathered for.
#[derive(Clone, Copy)]
pub struct Caster {
    pub shape: CoreShape,
    pub body: Option<BodyIndex>,
    pub meets: LayerMask,
    pub skin: f32,
    /// Its feet at the start of the move.
    pub origin: DVec3,
}

impl Caster {
    /// From the feet to the centre.
    pub fn lift(&self) -> Vec3 {
        Vec3::Y * (self.shape.half.y + self.skin)
    }

    /// A box about the centre, in the world and wide enough to survive the rounding there.
    pub fn in_world(&self, region: Bounds) -> Bounds {
        rounded_out(self.origin + (self.lift() + region.centre()).as_dvec3(), region.size() * 0.5)
    }
}

/// A box in f32 that holds the one given, whatever the rounding of its centre.
pub(super) fn rounded_out(centre: DVec3, half: Vec3) -> Bounds {
    let centre = centre.as_vec3();
    Bounds::around(centre, half + centre.abs().max_element() * 4.0 * f32::EPSILON)
}

impl Scratch {
    /// Replaces the obstacles with those that reach into `region`, a box about the viewer's centre.
    pub(super) fn gather(
        &mut self,
        surroundings: &Surroundings,
        caster: &Caster,
        filter: BodyFilter,
        region: Bounds,
    ) {
        self.planes.clear();
        self.groups.clear();
        let mut packer = Packer::new(self, &caster.shape);
        let mut add = |collider: ColliderIndex| {
            let def = &surroundings.def().colliders[collider.0];
            if def.trigger || !caster.meets.has(surroundings.layer(collider)) {
                return;
            }
            // Two characters keep the thicker of their skins between them, or one could shove the other.
            let margin = match surroundings.motion_of(collider) {
                Some(Motion::Character(other)) => def.margin + (other.settings.skin - caster.skin).max(0.0),
                _ => def.margin,
            };
            let mut placed = surroundings.world_from_collider(collider);
            placed.translation -= caster.origin + caster.lift().as_dvec3();
            match surroundings.cooked.shape(collider).as_trimesh() {
                Some(mesh) => packer.add_mesh(collider, mesh, &placed, margin, region.grown(margin)),
                None => packer.add_convex(collider, placed, margin),
            }
        };
        let in_world = caster.in_world(region);
        if !matches!(filter, BodyFilter::Only(_)) {
            surroundings
                .cooked
                .fixed_tree
                .intersect_aabb(&in_world.into())
                .for_each(|leaf| add(ColliderIndex(leaf as usize)));
        }
        for (body, collider) in surroundings.carried_near(in_world) {
            let seen = match filter {
                BodyFilter::All => true,
                BodyFilter::Only(only) => body == only,
                BodyFilter::Except(except) => body != except,
            };
            if seen && caster.body.is_none_or(|own| !surroundings.def().same_actor(own, body)) {
                add(collider);
            }
        }
        packer.flush();
    }
}
