//! Contacts between dynamic bodies and the level, so that soft bodies cannot press one into the other.

use super::response::friction;
use crate::collision::Placed;
use crate::geometry::SimdVec3;
use crate::parts::Pairing;
use crate::rigid::Reaction;
use crate::soft::SoftInput;
use crate::soft::rigid_proxy::RigidProxy;
use crate::{BodyIndex, Filter};

/// A body's centre is kept this share of its least size from any surface that it is pushed toward.
const CORE_SHARE: f32 = 0.3;

/// A dynamic body's contact with a static or kinematic one.
pub(crate) struct RestingContact {
    proxy: usize,
    /// From the dynamic body's centre of mass to the contact.
    lever: SimdVec3,
    normal: SimdVec3,
    pairing: Pairing,
}

impl RestingContact {
    pub(crate) fn gather(input: &SoftInput, moved: &[(BodyIndex, usize)]) -> Vec<Self> {
        let (cooked, def) = (input.now.cooked(), &input.now.cooked().def);
        let resting = |(&(body, proxy), contact): (&(BodyIndex, usize), &crate::Contact)| {
            let [own, other] = contact.colliders.map(|it| &def.colliders[it.0]);

            let centre = input.now.bodies()[body.0].pose * cooked.centre_of_mass(body);
            (input.now.bodies()[body.0].in_world() && !def.is_dynamic(other.mount.body)).then(|| Self {
                proxy,
                lever: (contact.point - centre).into(),
                normal: contact.normal.into(),
                pairing: def.materials[own.material]
                    .paired(&def.materials[other.material], def.settings.combine_priority),
            })
        };
        moved
            .iter()
            .flat_map(|it| input.contacts_of(it.0).map(move |contact| (it, contact)))
            .filter_map(resting)
            .collect()
    }

    /// The rigid solver kept the body's path clear, so only the deviation from that path is constrained.
    pub(crate) fn solve(&self, proxies: &mut [RigidProxy]) {
        let proxy = &mut proxies[self.proxy];
        let (at, [strayed, slip]) = proxy.stray_at(self.lever);
        let depth = -strayed.dot(self.normal);
        let inv_mass = |direction| proxy.inv_mass_along(at, direction);
        if depth > 0.0 && inv_mass(self.normal) > 0.0 {
            let pressed = depth / inv_mass(self.normal);
            let push = self.normal * pressed + friction(slip, self.normal, pressed, &self.pairing, inv_mass);
            proxy.push(at, push);
        }
    }
}

/// Shortens a reaction that would take a body through a surface with which it has no contact yet.
pub(crate) fn clamp_to_level(reaction: &mut Reaction, input: &SoftInput) {
    let (world, body) = (input.now, reaction.body);
    let (cooked, state) = (world.cooked(), &world.bodies()[body.0]);
    let (direction, length) = reaction.shift.normalize_and_length();
    let core = cooked.bodies[body.0].bounds.size().min_element() * CORE_SHARE;
    let Some(&(own, _)) = cooked.bodies[body.0].colliders.first().filter(|_| length > core * 0.1) else {
        return;
    };
    let layers = cooked.def.layers[usize::from(world.layer(own))].1;
    let centre = Placed::point(state.pose * cooked.centre_of_mass(body));
    let hit = world.cast(
        &centre,
        direction,
        length + core,
        &Filter { layers, except: Some(body), ..Filter::SOLID },
    );
    let is_firm = |hit: &crate::Hit| !cooked.def.is_dynamic(cooked.def.colliders[hit.collider.0].mount.body);
    if let Some(hit) = hit.filter(|hit| hit.distance > 0.0 && is_firm(hit)) {
        let room = (-direction.dot(hit.normal) * hit.distance - core).max(0.0);
        reaction.shift += hit.normal * (-reaction.shift.dot(hit.normal) - room).max(0.0);
        reaction.velocity -= hit.normal * (state.velocity + reaction.velocity).dot(hit.normal).min(0.0);
    }
}
