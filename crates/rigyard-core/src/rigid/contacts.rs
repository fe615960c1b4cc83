//! Reads what touches out of Rapier's narrow phase.

use rapier3d::prelude::{ContactPair, RigidBodyHandle};

use super::Rigid;
use super::hooks::index_of;
use crate::geometry::Pose;
use crate::parts::{BouncePad, Zone};
use crate::{ColliderIndex, Contact, CookedDef};

/// Rapier keeps contacts well before they touch. One counts once it pushes, or is within this many metres.
const TOUCH_GAP: f32 = 0.001;

impl Rigid {
    /// The two colliders of a pair, with one on a dynamic body first, and whether that swapped them.
    fn sides(&self, cooked: &CookedDef, pair: &ContactPair) -> ([ColliderIndex; 2], bool) {
        let index = |handle| index_of(&self.rapier.colliders[handle]);
        let (a, b) = (index(pair.collider1), index(pair.collider2));
        let rank = |collider: ColliderIndex| {
            let body = cooked.def.colliders[collider.0].mount.body;
            (!cooked.def.is_dynamic(body), body.map(|body| cooked.def.rank(body)))
        };
        if rank(b) < rank(a) { ([b, a], true) } else { ([a, b], false) }
    }

    /// Replaces the list of contacts with those of the step just made.
    pub(super) fn read_contacts(&mut self, cooked: &CookedDef) {
        let (mut contacts, mut centres) =
            (std::mem::take(&mut self.contacts), std::mem::take(&mut self.centres));
        contacts.clear();
        // Anchors are relative to centres of mass. Rapier's bodies are large, so these are gathered first.
        for (handle, body) in self.rapier.bodies.iter() {
            centres.resize(handle.into_raw_parts().0 as usize, Pose::IDENTITY);
            centres.push(body.position().prepend_translation(body.local_center_of_mass()));
        }
        let space = |body: Option<RigidBodyHandle>, in_world: bool| {
            body.filter(|_| !in_world)
                .map_or(&Pose::IDENTITY, |body| &centres[body.into_raw_parts().0 as usize])
        };
        for pair in self.rapier.narrow_phase.contact_pairs() {
            let mut sides = None;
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
        }
        centres.clear();
        (self.contacts, self.centres) = (contacts, centres);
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
