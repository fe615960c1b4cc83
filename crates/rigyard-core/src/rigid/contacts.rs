//! Reads what touches out of Rapier's narrow phase.

use glam::Vec3;
use rapier3d::prelude::RigidBodyHandle;

use super::Rigid;
use super::sides::Touch;

use crate::geometry::Pose;
use crate::parts::{BouncePad, Zone};
use crate::{BodyIndex, Contact, ContactTotals, CookedDef, Motion, WorldDef};

/// Rapier keeps contacts well before they touch. One counts once it pushes, or is within this many metres.
const TOUCH_GAP: f32 = 0.001;
/// A body is behind another if it pushes it within this cosine of a direction.
const BEHIND: f32 = 0.5;

impl Rigid {
    /// Replaces the list of contacts with those of the step just made.
    pub(super) fn read_contacts(&mut self) {
        let (mut contacts, mut centres) =
            (std::mem::take(&mut self.contacts), std::mem::take(&mut self.centres));
        contacts.clear();
        self.touches.clear();
        // Anchors are relative to centres of mass. Rapier's bodies are large, so these are gathered first.
        for (handle, body) in self.rapier.bodies.iter() {
            centres.resize(handle.into_raw_parts().0 as usize, Pose::IDENTITY);
            centres.push(body.position().prepend_translation(body.local_center_of_mass()));
        }
        for (handle, turn) in self.rollers.turns() {
            let centre = &mut centres[handle.into_raw_parts().0 as usize];
            centre.rotation = turn.inverse() * centre.rotation;
        }
        let space = |body: Option<RigidBodyHandle>, in_world: bool| {
            body.filter(|_| !in_world)
                .map_or(&Pose::IDENTITY, |body| &centres[body.into_raw_parts().0 as usize])
        };
        for pair in self.rapier.narrow_phase.contact_pairs() {
            let ([first, second], swapped) = self.sides.of([pair.collider1, pair.collider2]);
            let (colliders, rolls) =
                ([first.collider, second.collider], first.body().is_some_and(|body| self.rollers.has(body)));
            let mut totals = ContactTotals::default();
            for manifold in pair.solver_manifolds() {
                let data = &manifold.data;
                let spaces = [
                    space(data.rigid_body1, data.relative_dominance > 0),
                    space(data.rigid_body2, data.relative_dominance < 0),
                ];
                for contact in &data.solver_contacts {
                    // The contact's own distance can be ticks old, so measure between its anchors.
                    let (on_first, on_second) = (spaces[0] * contact.anchor1, spaces[1] * contact.anchor2);
                    let gap = (on_second - on_first).dot(data.normal);
                    let impulse = manifold.points[contact.contact_indices()[0] as usize].data.impulse;
                    if impulse <= 0.0 && gap > TOUCH_GAP {
                        continue;
                    }

                    let (own, other, normal) = if swapped {
                        (on_second, on_first, data.normal)
                    } else {
                        (on_first, on_second, -data.normal)
                    };
                    // A contact has rolled on with a round body, and is not where the step began.
                    let point = if first.is_ball {
                        let ball =
                            &self.rapier.colliders[if swapped { pair.collider2 } else { pair.collider1 }];
                        other + (ball.position().translation - other).reject_from_normalized(normal)
                    } else if rolls {
                        own - normal * gap
                    } else {
                        other
                    };
                    let depth = (-gap).max(0.0);
                    totals = totals.and(ContactTotals { contacts: 1, impulse, depth });
                    contacts.push(Contact { colliders, point, normal, depth, impulse });
                }
            }
            if totals.contacts > 0 {
                self.touches.push(Touch {
                    bodies: [first.body(), second.body()],
                    owners: (first.owner, second.owner),
                    totals,
                });
            }
        }
        centres.clear();
        (self.contacts, self.centres) = (contacts, centres);
    }

    /// Of a point of a body, as the last step left it.
    pub(crate) fn velocity_at(&self, body: BodyIndex, point: Vec3) -> Vec3 {
        self.body(body).velocity_at_point(point)
    }

    /// The velocity at a point of the kinematic body that drives a dynamic one along a direction, by touching
    /// it or through a row of up to `between` others.
    pub(crate) fn driver_velocity(
        &self,
        def: &WorldDef,
        body: BodyIndex,
        [point, direction]: [Vec3; 2],
        between: u32,
    ) -> Option<Vec3> {
        let handle = self.handles[body.0];
        let pairs = self
            .body(body)
            .colliders()
            .iter()
            .flat_map(|&it| self.rapier.narrow_phase.contact_pairs_with(it));
        let mut touching = pairs.flat_map(|pair| pair.solver_manifolds()).map(|manifold| &manifold.data);
        touching.find_map(|data| {
            let (other, push) = match data.rigid_body1 == Some(handle) {
                true => (data.rigid_body2?, -data.normal),
                false => (data.rigid_body1?, data.normal),
            };
            (!data.solver_contacts.is_empty() && push.dot(direction) > BEHIND).then_some(())?;
            let other = BodyIndex(self.rapier.bodies[other].user_data as usize);
            match def.bodies[other.0].motion {
                Motion::Kinematic(_) => Some(self.velocity_at(other, point)).filter(|it| it.dot(push) > 0.0),
                Motion::Dynamic(_) => {
                    self.driver_velocity(def, other, [point, direction], between.checked_sub(1)?)
                }
                Motion::Character(_) => None,
            }
        })
    }

    /// Sends off what touched a bounce pad, on the side that the pad launches toward.
    pub(super) fn launch_from_pads(&mut self, cooked: &CookedDef) {
        let def = &cooked.def;
        if !self.surfaces.has_pads {
            return;
        }
        for index in 0..self.contacts.len() {
            let Contact { colliders: [a, b], normal, .. } = self.contacts[index];
            for (rider, pad, push) in [(a, b, normal), (b, a, -normal)] {
                let Some(zone) = def.colliders[pad.0].zone.map(|zone| &def.zones[zone]) else { continue };
                let (Zone::BouncePad(BouncePad { launch }), Some(rider)) =
                    (&zone.zone, def.colliders[rider.0].mount.body)
                else {
                    continue;
                };
                let on_body = def.local(&zone.mount).rotation * *launch;
                let launch = zone.mount.body.map_or(on_body, |pad| *self.body(pad).rotation() * on_body);
                if def.is_dynamic(Some(rider)) && push.dot(launch.normalize_or_zero()) > 0.3 {
                    let body = self.body_mut(rider);
                    // Motion across the launch is kept, so that a ball can skip from pad to pad.
                    body.set_linvel(body.linvel().reject_from(launch) + launch, true);
                }
            }
        }
        self.rails.iter().for_each(|(_, rail)| rail.tighten(&mut self.rapier));
    }
}
