//! The collision world as a move sees it, with the precision that a move needs.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use crate::geometry::{Bounds, Pose};
use crate::parts::Zone;
use crate::{BodyIndex, ColliderIndex, CollisionWorld, CookedDef, Motion, WorldDef};

/// Kinematic bodies have already made this tick's move, and dynamic ones have not.
pub struct Surroundings<'a> {
    pub(super) world: &'a CollisionWorld,
    pub(super) cooked: &'a CookedDef,
    /// For each body that is a character, its feet and its facing, which are more exact than its pose.
    stances: &'a [Option<(DVec3, f32)>],
}

pub(super) fn exact(pose: &Pose) -> DAffine3 {
    if pose.rotation == Quat::IDENTITY {
        return DAffine3::from_translation(pose.translation.as_dvec3());
    }
    DAffine3::from_rotation_translation(pose.rotation.as_dquat().normalize(), pose.translation.as_dvec3())
}

/// Where a point goes when the body that it is fixed to goes from one pose to another.
pub(super) fn travel(point: DVec3, from: &Pose, to: &Pose) -> Vec3 {
    if from == to {
        return Vec3::ZERO;
    }
    let from = exact(from);
    (exact(to).transform_point3(from.matrix3.transpose() * (point - from.translation)) - point).as_vec3()
}

impl<'a> Surroundings<'a> {
    pub fn of(world: &'a CollisionWorld) -> Self {
        Self::among(world, &[])
    }

    pub(super) fn among(world: &'a CollisionWorld, stances: &'a [Option<(DVec3, f32)>]) -> Self {
        Self { world, cooked: world.cooked(), stances }
    }

    pub(super) fn def(&self) -> &'a WorldDef {
        &self.cooked.def
    }

    pub(super) fn pose(&self, body: BodyIndex) -> &'a Pose {
        &self.world.bodies()[body.0].pose
    }

    pub(super) fn body_of(&self, collider: ColliderIndex) -> Option<BodyIndex> {
        self.world.body_of(collider)
    }

    pub(super) fn motion_of(&self, collider: ColliderIndex) -> Option<&'a Motion> {
        self.body_of(collider).map(|body| &self.def().bodies[body.0].motion)
    }

    pub(super) fn world_from_collider(&self, collider: ColliderIndex) -> DAffine3 {
        let local = exact(&self.cooked.locals[collider.0]);
        let Some(body) = self.body_of(collider) else { return local };
        let world_from_body = match self.stances.get(body.0) {
            Some(&Some((feet, facing))) => {
                DAffine3::from_rotation_translation(DQuat::from_rotation_y(facing.into()), feet)
            }
            _ => exact(self.pose(body)),
        };
        world_from_body * local
    }

    /// The box that a collider on a body takes up for this tick's moves.
    pub(super) fn reach_of(&self, body: BodyIndex, collider: ColliderIndex) -> Bounds {
        match &self.def().bodies[body.0].motion {
            Motion::Kinematic(_) => self.world.swept_bounds(collider),
            Motion::Dynamic(_) => self.world.bounds(collider),
            Motion::Character(character) => self.world.bounds(collider).grown(character.settings.skin),
        }
    }

    /// How fast a point of a collider moves. Characters pass on no momentum, so theirs are still.
    pub(super) fn velocity_at(&self, collider: ColliderIndex, point: DVec3) -> Vec3 {
        let Some(body) = self.body_of(collider) else { return Vec3::ZERO };
        let state = &self.world.bodies()[body.0];
        match self.def().bodies[body.0].motion {
            Motion::Kinematic(_) => {
                -travel(point, &state.pose, self.world.start(body)) / self.def().settings.dt()
            }
            Motion::Dynamic(_) => {
                state.velocity
                    + state.spin.cross(point.as_vec3() - state.pose * self.cooked.centre_of_mass(body))
            }
            Motion::Character(_) => Vec3::ZERO,
        }
    }

    /// How a conveyor's surface moves over its collider.
    pub(super) fn belt(&self, collider: ColliderIndex) -> Vec3 {
        let velocity = |zone: &Zone| if let Zone::Conveyor(belt) = zone { Some(belt.velocity) } else { None };
        self.zone_vector(collider, velocity).unwrap_or_default()
    }

    /// The velocity that a bounce pad gives.
    pub(super) fn launch(&self, collider: ColliderIndex) -> Option<Vec3> {
        self.zone_vector(
            collider,
            |zone| if let Zone::BouncePad(pad) = zone { Some(pad.launch) } else { None },
        )
    }

    fn zone_vector(&self, collider: ColliderIndex, of: impl Fn(&Zone) -> Option<Vec3>) -> Option<Vec3> {
        let zone = &self.def().zones[self.def().colliders[collider.0].zone?];
        let on_body = self.def().local(&zone.mount).rotation * of(&zone.zone)?;
        Some(zone.mount.body.map_or(on_body, |body| self.pose(body).rotation * on_body))
    }
}
