//! Collects the obstacles near a move, relative to the character, so that f32 serves anywhere.

use glam::{DAffine3, DVec3, Vec3};
use wide::f32x4;

use super::form::Form;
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
    pub(super) bounds: Vec<Bound>,
    /// One for each bound.
    pub(super) groups: Vec<Group>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { bounds: Vec::with_capacity(FIRST_CAPACITY), groups: Vec::with_capacity(FIRST_CAPACITY) }
    }
}

/// Planes that four obstacles are behind: with the feet at `p`, a gap is at least `normal · p + offset`.
#[derive(Clone, Copy)]
pub(super) struct Planes {
    pub normal: Vec3x4,
    pub offset: f32x4,
}

impl Planes {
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
pub(super) struct Bound {
    /// The triangles' own planes, which rule out the whole of a flat floor that is walked along.
    pub face: Planes,
    /// From the last time that the group was measured.
    pub measured: Planes,
}

/// Up to four triangles, or one collider of another shape.
pub(super) struct Group {
    pub shapes: Shapes,
    pub sources: [Source; LANES],
    pub margin: f32x4,
}

pub(super) enum Shapes {
    Triangles(Triangles),
    /// Placed relative to the character's centre.
    Convex(DAffine3),
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub collider: ColliderIndex,
    pub triangle: u32,
}

/// Which bodies a stage of the move looks at.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    All,
    Only(BodyIndex),
    Except(BodyIndex),
}

/// The character that obstacles are gathered for.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub form: Form,
    pub body: Option<BodyIndex>,
    pub meets: LayerMask,
    pub skin: f32,
    /// Its feet at the start of the move.
    pub origin: DVec3,
}

impl Viewer {
    /// From the feet to the centre.
    pub fn lift(&self) -> Vec3 {
        Vec3::Y * (self.form.half.y + self.skin)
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
    pub(super) fn gather(&mut self, around: &Surroundings, viewer: &Viewer, sight: Sight, region: Bounds) {
        self.bounds.clear();
        self.groups.clear();
        let mut packer = Packer::new(self, &viewer.form);
        let mut add = |collider: ColliderIndex| {
            let def = &around.def().colliders[collider.0];
            if def.trigger || !viewer.meets.has(around.layer(collider)) {
                return;
            }
            // Two characters keep the thicker of their skins between them, or one could shove the other.
            let margin = match around.motion_of(collider) {
                Some(Motion::Character(other)) => def.margin + (other.settings.skin - viewer.skin).max(0.0),
                _ => def.margin,
            };
            let mut placed = around.world_from_collider(collider);
            placed.translation -= viewer.origin + viewer.lift().as_dvec3();
            match around.cooked.shape(collider).as_trimesh() {
                Some(mesh) => packer.add_mesh(collider, mesh, &placed, margin, region.grown(margin)),
                None => packer.add_convex(collider, placed, margin),
            }
        };
        let in_world = viewer.in_world(region);
        if !matches!(sight, Sight::Only(_)) {
            around
                .cooked
                .fixed_tree
                .intersect_aabb(&in_world.into())
                .for_each(|leaf| add(ColliderIndex(leaf as usize)));
        }
        for (body, collider) in around.carried_near(in_world) {
            let seen = match sight {
                Sight::All => true,
                Sight::Only(only) => body == only,
                Sight::Except(except) => body != except,
            };
            if seen && viewer.body.is_none_or(|own| !around.def().same_actor(own, body)) {
                add(collider);
            }
        }
        packer.flush();
    }
}
