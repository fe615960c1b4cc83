//! Changes of mode.

use super::blend::Blend;
use super::member::{Control, Member};
use super::state::RagdollState;
use crate::parts::{Power, RagdollMode, SetRagdoll};
use crate::rigid::Rigid;
use crate::{BodyState, CollisionWorld, RagdollDef, Status};

/// A weaker drive counts as none.
const LEAST_STRENGTH: f32 = 1e-3;
/// The strength of a body that is to be animated, but hangs from one that is not.
const STIFF: f32 = 4.0;

fn control_of(member: &Member, own_strength: f32, above: Option<Control>) -> Control {
    let is_supported = !matches!(above, Some(Control::Limp | Control::Driven { is_supported: false, .. }));
    let strength = match (member.mode, above) {
        (RagdollMode::Animated, None | Some(Control::Kinematic)) => return Control::Kinematic,
        (RagdollMode::Animated, Some(_)) => STIFF,
        (RagdollMode::Limp, _) | (RagdollMode::Powered(Power { held_up: false, .. }), None) => 0.0,
        (RagdollMode::Powered(power), _) => power.strength * own_strength,
    };
    if strength < LEAST_STRENGTH { Control::Limp } else { Control::Driven { strength, is_supported } }
}

impl RagdollState {
    /// For a member and all that hangs from it, or with `None` for all.
    pub(super) fn command(&mut self, ragdoll: &RagdollDef, top: Option<usize>, to: &SetRagdoll, dt: f32) {
        for (at, member) in self.members.iter_mut().enumerate() {
            if top.is_none_or(|top| ragdoll.is_under(at, top)) {
                (member.mode, member.fade, member.wanted_weight) = (to.mode, to.fade, to.weight);
                member.weight_step = (to.weight - member.weight).abs() * dt / to.fade.max(dt);
            }
        }
        self.is_pending = true;
    }

    pub(super) fn is_in_world(ragdoll: &RagdollDef, world: &CollisionWorld) -> bool {
        ragdoll.members.iter().all(|member| world.bodies()[member.body.0].in_world())
    }

    /// Hands its bodies over to their new modes. That waits for as long as they are out of the world.
    pub(super) fn switch(&mut self, ragdoll: &RagdollDef, world: &mut CollisionWorld, rigid: &mut Rigid) {
        if !self.is_pending || !Self::is_in_world(ragdoll, world) {
            return;
        }
        self.is_pending = false;
        let dt = world.cooked().def.settings.dt();
        let (mut released, mut fades) = (Vec::new(), vec![None; self.members.len()]);
        for (at, (def, build)) in ragdoll.members.iter().zip(&*self.builds).enumerate() {
            let (member, above) = Self::with_parent(&mut self.members, at);
            let is_severed = member.parent != def.parent;
            let control = control_of(member, def.strength, above.map(|it| it.control));
            let control = if is_severed { Control::Limp } else { control };
            let was = std::mem::replace(&mut member.control, control);
            let returns =
                matches!((was, control), (Control::Limp, _) | (Control::Driven { .. }, Control::Kinematic));
            let inherited = member.parent.and_then(|(parent, _)| fades[parent]);
            fades[at] =
                if returns { Some(member.fade) } else { inherited }.filter(|_| control != Control::Limp);
            if control == Control::Limp {
                member.blend = None;
            }
            if let Some(seconds) = fades[at] {
                member.blend = Some(Blend::new(member.local_posed, seconds, dt));
            }
            let is_released = was == Control::Kinematic && member.is_simulated();
            if is_released || fades[at].is_some() {
                (member.goal, member.local_goal) = (member.posed[1], member.local_posed[1]);
                member.motion = build.motion(member.posed, dt);
            }
            if is_released {
                member.seat = member.seat_for(build, &{ member.local_goal });
                released.push(at);
            }
        }
        let members = &self.members;
        let is_held =
            |at: usize| matches!((members[at].control, members[at].parent), (Control::Driven { .. }, None));
        rigid.switch_ragdoll(&world.cooked().def, ragdoll, |at| members[at].is_simulated(), is_held);
        for at in released {
            let (body, Member { goal: pose, motion: [velocity, spin], .. }) =
                (ragdoll.members[at].body, &members[at]);
            let (pose, velocity, spin) = (*pose, *velocity, *spin);
            let state = BodyState { pose, velocity, spin, status: Status::Awake, ..world.bodies()[body.0] };
            rigid.restore(body, &state);
            world.update(body, pose, state);
        }
    }

    /// What hung from a joint that has broken goes its own way, and stays limp.
    pub(super) fn sever(&mut self, broken: &[usize]) {
        for member in &mut self.members {
            if member.parent.take_if(|(_, row)| broken.contains(row)).is_some() {
                (member.local_posed, member.blend) = (member.posed, None);
                self.is_pending = true;
            }
        }
    }
}
