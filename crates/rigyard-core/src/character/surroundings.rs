//! The colliders of the stage, where they are while characters move.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::geometry::{Bounds, Pose};
use crate::parts::Zone;
use crate::{BodyIndex, ColliderIndex, CookedDef, Motion, WorldDef};

/// A body during one tick's moves.
#[derive(Clone, Copy)]
pub(crate) struct BodyView {
    pub pose: Pose,
    /// Where it was at the start of the tick. Only a kinematic body has moved since.
    pub before: Pose,
    /// Of its origin. Only a dynamic body's is used.
    pub velocity: Vec3,
    pub spin: Vec3,
    pub in_world: bool,
    pub layer: Option<u8>,
}

pub struct Surroundings<'a> {
    pub(super) cooked: &'a CookedDef,
    pub(super) bodies: Vec<BodyView>,
    /// Each body's pose in f64, which for a character is more exact than its view.
    exact: Vec<DAffine3>,
    /// The box that each solid collider on a body passes through this tick, grouped by body.
    carried: Vec<(BodyIndex, ColliderIndex, Bounds)>,
}

pub(super) fn exact(pose: &Pose) -> DAffine3 {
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
    /// With every body still, where it starts.
    pub fn at_start(cooked: &'a CookedDef) -> Self {
        let view = |pose| BodyView {
            pose,
            before: pose,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            in_world: true,
            layer: None,
        };
        Self::new(cooked, cooked.def.bodies.iter().map(|body| view(body.pose)).collect())
    }

    pub(super) fn new(cooked: &'a CookedDef, bodies: Vec<BodyView>) -> Self {
        let swept = |&collider: &ColliderIndex| {
            let def = &cooked.def.colliders[collider.0];
            let body = def.mount.body.filter(|body| !def.trigger && bodies[body.0].in_world)?;
            let BodyView { pose, before, .. } = bodies[body.0];
            let at = |pose: Pose| cooked.bounds_at(collider, &(pose * cooked.locals[collider.0]));
            Some((body, collider, if pose == before { at(pose) } else { at(pose).union(at(before)) }))
        };
        let mut carried: Vec<_> = cooked.carried.iter().filter_map(swept).collect();
        carried.sort_by_key(|&(body, ..)| body);
        Self { cooked, exact: bodies.iter().map(|body| exact(&body.pose)).collect(), bodies, carried }
    }

    pub(super) fn def(&self) -> &'a WorldDef {
        &self.cooked.def
    }

    /// Shows a character to the others where it now stands.
    pub(super) fn place(&mut self, body: BodyIndex, feet: DVec3, facing: f32) {
        let rotation = DQuat::from_rotation_y(facing.into());
        self.exact[body.0] = DAffine3::from_rotation_translation(rotation, feet);
        let pose = Pose::from_parts(feet.as_vec3(), rotation.as_quat());
        let skin = self.def().character(body).map_or(0.0, |character| character.settings.skin);
        let first = self.carried.partition_point(|&(other, ..)| other < body);
        for (_, collider, bounds) in self.carried[first..].iter_mut().take_while(|(other, ..)| *other == body)
        {
            *bounds = self.cooked.bounds_at(*collider, &(pose * self.cooked.locals[collider.0])).grown(skin);
        }
    }

    pub(super) fn body_of(&self, collider: ColliderIndex) -> Option<BodyIndex> {
        self.def().colliders[collider.0].mount.body
    }

    pub(super) fn motion_of(&self, collider: ColliderIndex) -> Option<&'a Motion> {
        self.body_of(collider).map(|body| &self.def().bodies[body.0].motion)
    }

    pub(super) fn layer(&self, collider: ColliderIndex) -> u8 {
        let changed = self.body_of(collider).and_then(|body| self.bodies[body.0].layer);
        changed.unwrap_or(self.def().colliders[collider.0].layer)
    }

    pub(super) fn world_from_collider(&self, collider: ColliderIndex) -> DAffine3 {
        let local = exact(&self.cooked.locals[collider.0]);
        self.body_of(collider).map_or(local, |body| self.exact[body.0] * local)
    }

    /// The solid colliders on bodies that pass through a box this tick, grouped by body.
    pub(super) fn carried_near(&self, bounds: Bounds) -> impl Iterator<Item = (BodyIndex, ColliderIndex)> {
        let near = self.carried.iter().filter(move |(.., swept)| swept.overlaps(bounds));
        near.map(|&(body, collider, _)| (body, collider))
    }

    /// How fast a point of a collider moves. Characters pass on no momentum, so theirs are still.
    pub(super) fn velocity_at(&self, collider: ColliderIndex, point: DVec3) -> Vec3 {
        let Some(body) = self.body_of(collider) else { return Vec3::ZERO };
        let view = &self.bodies[body.0];
        match self.def().bodies[body.0].motion {
            Motion::Kinematic(_) => -travel(point, &view.pose, &view.before) / self.def().settings.dt(),
            Motion::Dynamic(_) => view.velocity + view.spin.cross(point.as_vec3() - view.pose.translation),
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
        Some(zone.mount.body.map_or(on_body, |body| self.bodies[body.0].pose.rotation * on_body))
    }
}
