//! Reads what touches out of Rapier's narrow phase.

use rapier3d::prelude::{ContactPair, RigidBodyHandle};

use super::{Rigid, index_of};
use crate::events::Pairs;
use crate::geometry::Pose;
use crate::parts::{BouncePad, Zone};
use crate::{BodyState, ColliderIndex, Contact, CookedDef};

/// Rapier keeps contacts well before they touch. One counts once it pushes, or is within this many metres.
const TOUCH_GAP: f32 = 0.001;

impl Rigid {
    /// The two colliders of a pair, with one on a dynamic body first, and whether that swapped them.
    fn sides(&self, cooked: &CookedDef, pair: &ContactPair) -> ([ColliderIndex; 2], bool) {
        let index = |handle| index_of(&self.rapier.colliders[handle]);
        let (a, b) = (index(pair.collider1), index(pair.collider2));
        let rank = |collider: ColliderIndex| {
            let body = cooked.def.colliders[collider.0].mount.body;
            (!cooked.def.is_dynamic(body), body)
        };
        if rank(b) < rank(a) { ([b, a], true) } else { ([a, b], false) }
    }

    /// Calls `visit` with each pair of colliders that touch, and their contacts.
    fn for_each_pair(&self, cooked: &CookedDef, mut visit: impl FnMut([ColliderIndex; 2], &[Contact])) {
        // Anchors are relative to centres of mass. Rapier's bodies are large, so these are gathered first.
        let mut centres = vec![Pose::IDENTITY; self.rapier.bodies.len()];
        for (handle, body) in self.rapier.bodies.iter() {
            let centre = body.position().prepend_translation(body.local_center_of_mass());
            centres[handle.into_raw_parts().0 as usize] = centre;
        }
        let space = |body: Option<RigidBodyHandle>, in_world: bool| {
            body.filter(|_| !in_world)
                .map_or(&Pose::IDENTITY, |body| &centres[body.into_raw_parts().0 as usize])
        };
        let mut contacts = Vec::new();
        for pair in self.rapier.narrow_phase.contact_pairs() {
            let mut sides = None;
            contacts.clear();
            for manifold in pair.solver_manifolds() {
                let data = &manifold.data;
                for contact in &data.solver_contacts {
                    // The contact's own distance can be ticks old, so measure between its anchors.
                    let (on_first, on_second) =
                        self.rolling_points(pair, data, contact).unwrap_or_else(|| {
                            (
                                space(data.rigid_body1, data.relative_dominance > 0) * contact.anchor1,
                                space(data.rigid_body2, data.relative_dominance < 0) * contact.anchor2,
                            )
                        });
                    let gap = (on_second - on_first).dot(data.normal);
                    let impulse = manifold.points[contact.contact_indices()[0] as usize].data.impulse;
                    if impulse <= 0.0 && gap > TOUCH_GAP {
                        continue;
                    }
                    let (colliders, swapped) = *sides.get_or_insert_with(|| self.sides(cooked, pair));
                    let (point, normal) =
                        if swapped { (on_first, data.normal) } else { (on_second, -data.normal) };
                    contacts.push(Contact { colliders, point, normal, depth: (-gap).max(0.0), impulse });
                }
            }
            if let Some((colliders, _)) = sides {
                visit(colliders, &contacts);
            }
        }
    }

    fn for_each_contact(&self, cooked: &CookedDef, mut visit: impl FnMut(Contact)) {
        self.for_each_pair(cooked, |_, contacts| contacts.iter().copied().for_each(&mut visit));
    }

    pub(crate) fn contacts(&self, cooked: &CookedDef) -> Vec<Contact> {
        let mut contacts = Vec::new();
        self.for_each_contact(cooked, |contact| contacts.push(contact));
        contacts.sort_by_key(|contact| contact.colliders);
        contacts
    }

    /// Adds each contact to the bodies that it is on, and gives the pairs of objects that touch.
    pub(super) fn tally_contacts(&self, cooked: &CookedDef, bodies: &mut [BodyState]) -> Pairs {
        let mut keys = Vec::new();
        self.for_each_pair(cooked, |[a, b], contacts| {
            let (a, b) = (&cooked.def.colliders[a.0], &cooked.def.colliders[b.0]);
            let impulse: f32 = contacts.iter().map(|contact| contact.impulse).sum();
            let depth = contacts.iter().map(|contact| contact.depth).fold(0.0, f32::max);
            for body in a.mount.body.into_iter().chain(b.mount.body) {
                let state = &mut bodies[body.0];
                state.contacts += contacts.len() as u32;
                state.impulse += impulse;
                state.depth = state.depth.max(depth);
            }
            keys.push(Pairs::key(cooked.def.owner(a), cooked.def.owner(b)));
        });
        Pairs::new(keys)
    }

    /// Sends off what touched a bounce pad, on the side that the pad launches toward.
    pub(super) fn launch_from_pads(&mut self, cooked: &CookedDef) {
        let def = &cooked.def;
        if !def.zones.iter().any(|zone| matches!(zone.zone, Zone::BouncePad(_))) {
            return;
        }
        let mut launches = Vec::new();
        self.for_each_contact(cooked, |Contact { colliders: [a, b], normal, .. }| {
            for (rider, pad, push) in [(a, b, normal), (b, a, -normal)] {
                let Some(zone) = def.colliders[pad.0].zone.map(|zone| &def.zones[zone]) else { continue };
                let (Zone::BouncePad(BouncePad { launch }), Some(rider)) =
                    (&zone.zone, def.colliders[rider.0].mount.body)
                else {
                    continue;
                };
                let on_body = def.local(&zone.mount).rotation * *launch;
                let launch = zone
                    .mount
                    .body
                    .map_or(on_body, |pad| *self.rapier.bodies[self.handles[pad.0]].rotation() * on_body);
                if def.is_dynamic(Some(rider)) && push.dot(launch.normalize_or_zero()) > 0.3 {
                    launches.push((rider, launch));
                }
            }
        });
        for (rider, launch) in launches {
            let body = &mut self.rapier.bodies[self.handles[rider.0]];
            // Motion across the launch is kept, so that a ball can skip from pad to pad.
            body.set_linvel(body.linvel().reject_from(launch) + launch, true);
        }
    }
}
