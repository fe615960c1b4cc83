//! Collects the obstacles near a move, relative to the character, so that f32 serves anywhere.

use glam::{DVec3, Vec3};

use super::core_shape::CoreShape;
use super::obstacles::{Scratch, rounded_out};
use super::pack::Packer;
use crate::character::Surroundings;
use crate::geometry::Bounds;
use crate::{BodyIndex, ColliderIndex, Filter, LayerMask, Motion};

/// Which bodies a stage of the move looks at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyFilter {
    All,
    Only(BodyIndex),
    Except(BodyIndex),
}

/// The character that obstacles are gathered for.
#[derive(Clone, Copy)]
pub(crate) struct Caster {
    pub shape: CoreShape,
    pub body: Option<BodyIndex>,
    pub meets: LayerMask,
    pub skin: f32,
    /// Its feet at the start of the move.
    pub origin: DVec3,
}

impl Caster {
    /// From the feet to the centre.
    pub(crate) fn lift(&self) -> Vec3 {
        Vec3::Y * (self.shape.half.y + self.skin)
    }

    /// A box about the centre, in the world and wide enough to survive the rounding there.
    pub(crate) fn in_world(&self, region: Bounds) -> Bounds {
        rounded_out(self.origin + (self.lift() + region.centre()).as_dvec3(), region.size() * 0.5)
    }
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
        let (mut packer, mut met_character) = (Packer::new(self, &caster.shape), false);
        let world = surroundings.world;
        let seen = Filter { layers: caster.meets, except: caster.body, ..Filter::SOLID };
        let mut add = |collider: ColliderIndex| {
            let def = &surroundings.def().colliders[collider.0];
            // Two characters keep the thicker of their skins between them, or one could shove the other.
            let margin = match surroundings.motion_of(collider) {
                Some(Motion::Character(other)) => {
                    met_character = true;
                    def.margin + (other.settings.skin - caster.skin).max(0.0)
                }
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
            world.visit_fixed_near(in_world, |collider| {
                if world.passes(&seen, collider) {
                    add(collider);
                }
            });
        }
        world.visit_moving_candidates(in_world, caster.meets, |collider| {
            let Some(body) = world.body_of(collider).filter(|&body| Some(body) != caster.body) else {
                return;
            };
            let is_wanted = match filter {
                BodyFilter::All => true,
                BodyFilter::Only(only) => body == only,
                BodyFilter::Except(except) => body != except,
            };
            if is_wanted
                && world.passes(&seen, collider)
                && surroundings.reach_of(body, collider).overlaps(in_world)
            {
                add(collider);
            }
        });
        packer.flush();
        self.sight.searched = self.sight.searched.union(in_world);
        self.sight.met_character |= met_character;
    }
}
