//! What Rapier's contacts lack: static friction, glTF's combine priority, a threshold for bounces,
//! conveyors, rolling, and true motion on what turns.

use glam::Vec3;
use rapier3d::prelude::{
    ActiveHooks, Collider, ColliderHandle, ContactModificationContext, PairFilterContext, PhysicsHooks,
    RigidBody, RigidBodyHandle, SolverFlags,
};

use super::leeway::{self, Leeway, Relation};
use super::rolling::{self, Rollers};
use crate::geometry::{Pose, Solid};
use crate::parts::{Combine, Conveyor, JointKind, Pairing, Zone};
use crate::{ColliderDef, ColliderIndex, CookedDef, Rows, Slots, WorldDef};

/// Surfaces that slip slower than this, in m/s, grip with static friction. Too low and the solver's
/// noise breaks their grip; too high and a slide ends with a jerk.
const GRIP_SPEED: f32 = 0.01;
/// Slower impacts, in m/s, do not bounce, so that things come to rest.
const BOUNCE_SPEED: f32 = 0.5;
/// Rapier takes a bounce of exactly 1 to mean that resting contacts bounce too.
const MAX_BOUNCE: f32 = 0.9999;

/// What the hooks need to know of each collider.
#[derive(Clone, Default)]
pub(super) struct Surfaces {
    /// For each pair of materials, row by row.
    pairings: Vec<Pairing>,
    /// For each collider.
    surfaces: Vec<Surface>,
    /// Whether there has ever been a bounce pad. Without one, their pass is skipped.
    pub has_pads: bool,
    /// The rows of joints that have broken, and so no longer keep a body from a static one.
    pub broken_joints: Vec<usize>,
}

pub(super) struct Hooks<'a> {
    pub cooked: &'a CookedDef,
    pub surfaces: &'a Surfaces,
    pub rollers: &'a Rollers,
    pub leeways: &'a Slots<Leeway>,
}

pub(super) fn index_of(collider: &Collider) -> ColliderIndex {
    ColliderIndex(collider.user_data as usize)
}

#[derive(Clone, Copy, Default)]
struct Surface {
    material: usize,
    /// A conveyor's velocity, in the axes of its body.
    belt: Option<Vec3>,
    /// It is a ball or a cone on a dynamic body.
    is_round: bool,
    /// It is a capsule or a cylinder on a dynamic body.
    rolls: bool,
    /// It is on a kinematic or hinged body, which may carry things round.
    carries: bool,
    /// It is part of a static body that a joint holds on to, and does not collide with.
    is_fixture: bool,
}

impl Surfaces {
    pub(super) fn define(&mut self, cooked: &CookedDef, rows: &Rows) {
        let def = &cooked.def;
        let (materials, priority) = (&def.materials, def.settings.combine_priority);
        if self.pairings.len() != materials.len().pow(2) {
            self.pairings =
                materials.iter().flat_map(|a| materials.iter().map(move |b| a.paired(b, priority))).collect();
        }
        let is_hinge = |&joint: &usize| matches!(def.joints[joint].kind, JointKind::Hinge(_));

        let surface = |collider: &ColliderDef| {
            let body = collider.mount.body;
            let belt = collider.zone.map(|zone| &def.zones[zone]).and_then(|zone| match zone.zone {
                Zone::Conveyor(Conveyor { velocity }) => Some(def.local(&zone.mount).rotation * velocity),
                _ => None,
            });
            Surface {
                material: collider.material,
                belt,
                is_round: def.is_dynamic(body)
                    && matches!(
                        collider.solid,
                        Solid::Capsule { half_segment: 0.0, .. } | Solid::Cone { .. }
                    ),
                rolls: def.is_dynamic(body)
                    && matches!(
                        collider.solid,
                        Solid::Capsule { half_segment: f32::MIN_POSITIVE.., .. } | Solid::Cylinder { .. }
                    ),
                carries: body.is_some_and(|index| {
                    !def.is_dynamic(body) || cooked.bodies[index.0].joints.iter().any(is_hinge)
                }),
                is_fixture: false,
            }
        };
        self.surfaces.resize(def.colliders.len(), Surface::default());
        for index in rows.colliders.clone() {
            self.surfaces[index] = surface(&def.colliders[index]);
        }
        self.broken_joints.retain(|row| !rows.joints.contains(row));
        for joint in def.joints[rows.joints.clone()].iter().filter(|joint| !joint.collide) {
            self.surfaces[joint.fixture.clone()].iter_mut().for_each(|surface| surface.is_fixture = true);
        }
        self.has_pads |=
            def.zones[rows.zones.clone()].iter().any(|zone| matches!(zone.zone, Zone::BouncePad(_)));
    }

    /// Whether some body passes through a static collider because of a joint.
    pub(super) fn is_fixture(&self, collider: ColliderIndex) -> bool {
        self.surfaces[collider.0].is_fixture
    }

    /// Hooks cost time, so a collider that Rapier already serves goes without.
    pub(super) fn hooks_for(&self, def: &WorldDef, collider: ColliderIndex) -> ActiveHooks {
        let Surface { material, belt, is_round, rolls, carries, is_fixture } = self.surfaces[collider.0];
        let material = &def.materials[material];
        let plain = material.static_friction == material.dynamic_friction
            && material.bounce == 0.0
            && matches!(material.friction_combine, Combine::Any | Combine::Average);
        let body = def.colliders[collider.0].mount.body;
        let rides = def.is_dynamic(body.and_then(|body| def.carrier(body)));
        let is_ragdoll = body.is_some_and(|body| def.bodies[body.0].ragdoll.is_some());
        if rides || is_ragdoll || is_fixture || body.is_some_and(|body| def.is_shape_of_actor(body, collider))
        {
            ActiveHooks::MODIFY_SOLVER_CONTACTS | ActiveHooks::FILTER_CONTACT_PAIRS
        } else if plain && belt.is_none() && !is_round && !rolls && !carries {
            ActiveHooks::empty()
        } else {
            ActiveHooks::MODIFY_SOLVER_CONTACTS
        }
    }
}

/// One collider of a contact.
struct Side<'a> {
    surface: &'a Surface,
    pose: &'a Pose,
    body: Option<&'a RigidBody>,
    /// The spin that has been taken off a rolling body for the step.
    spin: Vec3,
}

impl Side<'_> {
    fn velocity(&self, point: Vec3) -> Vec3 {
        self.body.map_or(Vec3::ZERO, |body| body.velocity_at_point(point))
    }

    /// How fast that spin moves a point.
    fn roll(&self, point: Vec3) -> Vec3 {
        self.body.map_or(Vec3::ZERO, |body| self.spin.cross(point - body.center_of_mass()))
    }

    fn belt(&self) -> Vec3 {
        self.surface.belt.map_or(Vec3::ZERO, |belt| self.body.map_or(belt, |body| *body.rotation() * belt))
    }

    /// The centripetal acceleration of a point of a carrier. The solver moves a load along the tangent
    /// for a whole tick, which would walk it off a turntable.
    fn swerve(&self, point: Vec3) -> Vec3 {
        let Some(body) = self.body.filter(|_| self.surface.carries) else { return Vec3::ZERO };
        body.angvel().cross(body.angvel().cross(point - body.center_of_mass()))
    }
}

impl PhysicsHooks for Hooks<'_> {
    /// A bone that pushed the body it rides on would chase it for ever, and so would a tail its character.
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let def = &self.cooked.def;
        let pair =
            [context.collider1, context.collider2].map(|collider| index_of(&context.colliders[collider]));
        let is_parted = match pair.map(|collider| def.colliders[collider.0].mount.body) {
            [Some(_), Some(_)] => def.actor_parts(pair),
            // To Rapier, a static body is only part of the world.
            [Some(body), None] | [None, Some(body)] => {
                self.cooked.bodies[body.0].joints.iter().any(|joint| {
                    def.joint_parts(&def.joints[*joint], pair) && !self.surfaces.broken_joints.contains(joint)
                })
            }
            [None, None] => false,
        };
        (!is_parted).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let def = &self.cooked.def;
        let (bodies, colliders) = (context.bodies, context.colliders);
        let side = |collider: ColliderHandle, body: Option<RigidBodyHandle>| {
            let collider = &colliders[collider];
            let surface = &self.surfaces.surfaces[index_of(collider).0];
            let body = body.map(|body| &bodies[body]);
            let spin = body.map_or(Vec3::ZERO, |body| self.rollers.surface_spin(body));
            Side { surface, pose: collider.position(), body, spin }
        };
        let (a, b) =
            (side(context.collider1, context.rigid_body1), side(context.collider2, context.rigid_body2));
        let Some(manifold) = context.rigid_mut() else { return };
        let normal = *manifold.normal;
        let along = |vector: Vec3| vector.reject_from_normalized(normal);
        let belt = along(a.belt() - b.belt());

        if let Some(roller) = [&a, &b].into_iter().find(|side| side.surface.rolls) {
            rolling::centre_under(roller.pose, normal, manifold.solver_contacts);
        }

        let rows = [&a, &b].map(|side| side.body.map(|body| body.user_data as usize));
        let leeways = rows.map(|row| self.leeways.get(row?));
        if leeways.iter().any(Option::is_some) {
            let ragdolls = rows.map(|row| Some(def.bodies[row?].ragdoll?.ragdoll));
            let relation = match () {
                _ if ragdolls[0] == ragdolls[1] => Relation::SameRagdoll,
                _ if [&a, &b].iter().all(|side| side.body.is_some_and(RigidBody::is_dynamic)) => {
                    Relation::Loose
                }
                _ => Relation::Firm,
            };
            leeway::allow(leeways, relation, normal, manifold.solver_contacts);
        }

        let (mut slip, mut approach) = (f32::MAX, 0.0_f32);
        for contact in manifold.solver_contacts.iter_mut() {
            // Where the solver will push.
            let point = contact.anchor2 - normal * (contact.dist * 0.5);
            let belt = belt + along(a.roll(point) - b.roll(point));
            let relative = b.velocity(point) - a.velocity(point);
            let chord = along(a.swerve(point) - b.swerve(point)) * def.settings.dt() * 0.5;
            contact.tangent_velocity = belt + chord;
            approach = approach.max(-relative.dot(normal));
            // A box that tips over an edge still grips there, so the stillest point decides. A load
            // that grips comes in along the last tick's chord.
            slip = slip.min((along(relative) - belt + chord).length_squared());
        }
        let pairing = self.surfaces.pairings[a.surface.material * def.materials.len() + b.surface.material];
        *manifold.friction =
            if slip < GRIP_SPEED * GRIP_SPEED { pairing.static_friction } else { pairing.dynamic_friction };
        *manifold.restitution = if approach > BOUNCE_SPEED { pairing.bounce.min(MAX_BOUNCE) } else { 0.0 };
    }
}
