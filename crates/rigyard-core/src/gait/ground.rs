//! Ray and sphere casts with a walker's collision filter.

use glam::Vec3;
use parry3d::shape::Ball;

use crate::collision::{CollisionWorld, Filter, Hit, Placed};
use crate::def::{ColliderIndex, WalkerDef};
use crate::geometry::Pose;

pub(super) struct Ground<'a> {
    pub world: &'a CollisionWorld,
    pub filter: Filter<'a>,
}

impl<'a> Ground<'a> {
    pub(super) fn of(def: &WalkerDef, world: &'a CollisionWorld) -> Self {
        let layer = world.bodies()[def.body.0].layer.unwrap_or(def.layer);
        let layers = world.cooked().def.layers[usize::from(layer)].1;
        Self { world, filter: Filter { layers, except: Some(def.body), ..Filter::SOLID } }
    }
    pub(super) fn ray(&self, from: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.world.cast(&Placed::point(from), direction, length, &self.filter)
    }

    pub(super) fn sweep(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        let ball = Ball::new(radius);
        self.world.cast(&Placed::new(&ball, Pose::from_translation(from)), direction, length, &self.filter)
    }

    /// The collider that the character's own shape is about to hit in a direction.
    pub(super) fn collider_ahead(&self, def: &WalkerDef, direction: Vec3) -> Option<ColliderIndex> {
        let shape = self.world.placed(self.world.cooked().def.character(def.body)?.collider);
        let hit = self.world.cast(&shape, direction.try_normalize()?, def.size() * 0.25, &self.filter)?;
        Some(hit.collider)
    }

    pub(super) fn is_character(&self, hit: &Hit) -> bool {
        let def = &self.world.cooked().def;
        def.colliders[hit.collider.0].mount.body.is_some_and(|body| def.character(body).is_some())
    }
}
