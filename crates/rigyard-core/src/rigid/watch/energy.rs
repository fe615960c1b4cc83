//! Finds energy from nowhere, by the balance of an island: the dynamic bodies that are joined or in touch.

use rapier3d::prelude::{GenericJoint, JointAxesMask};

use super::surroundings::Step;
use crate::geometry::PortableMath;
use crate::{BodyIndex, BodyState};

/// A larger island is not followed. One body's gain would be lost in it.
const MOST_BODIES: usize = 512;
/// A gain counts once it would lift its bodies half a metre, in J/kg, and is this share of their kinetic
/// energy. Lower and getting out of an overlap would count.
const NOTABLE_GAIN: f32 = 5.0;
const NOTABLE_SHARE: f32 = 0.5;
/// A body is looked at when it gains this many m/s in a tick while it touches something.
const SUDDEN_SPEED: f32 = 3.0;

/// Kept only for its memory.
#[derive(Clone, Default)]
pub(super) struct Island {
    pub bodies: Vec<BodyIndex>,
    /// By row.
    is_in: Vec<bool>,
}

/// Of an island over one step, in joules.
pub(super) struct Balance {
    pub gain: f32,
    /// The least that would be notable.
    pub notable: f32,
}

/// Whether a body has set off faster than anything that it touches could have sent it.
pub(super) fn has_leapt(step: Step, body: BodyIndex, before: &BodyState, now: &BodyState) -> bool {
    if now.contacts == 0
        || now.velocity.length_squared() < before.velocity.length_squared() + SUDDEN_SPEED.squared()
    {
        return false;
    }
    let others = step.touching(body).filter_map(|other| other.body);
    let fastest = others.map(|other| step.before[other.0].velocity.length()).fold(0.0, f32::max);
    step.is_dynamic(body) && now.velocity.length() > before.velocity.length() + 2.0 * fastest + SUDDEN_SPEED
}

impl Island {
    /// Gathers the island around a body. `None` if something drives it, or it is too large.
    pub(crate) fn balance(&mut self, step: Step, first: BodyIndex) -> Option<Balance> {
        self.bodies.clear();
        self.is_in.resize(step.before.len(), false);
        let is_closed = self.gather(step, first).is_some();
        self.bodies.iter().for_each(|body| self.is_in[body.0] = false);
        is_closed.then(|| {
            let (mut gain, mut kinetic, mut mass) = (0.0, 0.0, 0.0);
            for &index in &self.bodies {
                let (body, states) =
                    (step.body(index), [&step.before[index.0], &step.world.bodies()[index.0]]);
                let own = &body.mass_properties().local_mprops;
                let [was, is] = states.map(|state| {
                    let spin =
                        (state.pose.rotation * own.principal_inertia_local_frame).inverse() * state.spin;
                    0.5 * (own.mass() * state.velocity.length_squared()
                        + (own.principal_inertia() * spin).dot(spin))
                });
                let travel = states[1].pose * own.local_com - states[0].pose * own.local_com;
                gain += is - was - own.mass() * body.gravity_scale() * step.rapier.gravity.dot(travel);
                (kinetic, mass) = (kinetic + was, mass + own.mass());
            }
            Balance { gain, notable: (mass * NOTABLE_GAIN).max(kinetic * NOTABLE_SHARE) }
        })
    }

    fn gather(&mut self, step: Step, first: BodyIndex) -> Option<()> {
        self.add(step, first)?;
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next) {
            let mut joints = step.rapier.impulse_joints.attached_enabled_joints(step.handles[body.0]);
            if step.driven.binary_search(&body).is_ok() || joints.any(|(.., joint)| is_powered(&joint.data)) {
                return None;
            }
            step.joined(body).try_for_each(|other| self.add(step, other))?;
            for other in step.touching(body) {
                // A conveyor or a bounce pad.
                step.world.cooked().def.colliders[other.collider.0].zone.is_none().then_some(())?;
                other.body.map_or(Some(()), |other| self.add(step, other))?;
            }
            next += 1;
        }
        Some(())
    }

    fn add(&mut self, step: Step, body: BodyIndex) -> Option<()> {
        if step.is_unstoppable(body)
            || step.world.bodies()[body.0].teleported
            || self.bodies.len() > MOST_BODIES
        {
            return None;
        }
        if step.is_dynamic(body) && !std::mem::replace(&mut self.is_in[body.0], true) {
            self.bodies.push(body);
        }
        Some(())
    }
}

/// Whether it has a motor or a spring, either of which can give energy.
fn is_powered(joint: &GenericJoint) -> bool {
    joint.motor_axes & !joint.locked_axes != JointAxesMask::empty()
}
