//! One body of a ragdoll.

use glam::{Quat, Vec3};

use super::blend::{Blend, ease};
use crate::freedoms::Freedoms;
use crate::geometry::{Pose, rotation_vector};
use crate::parts::RagdollMode;
use crate::{CookedDef, RagdollDef};

/// What moves a body, given the modes of it and of those above it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    Kinematic,
    /// It is supported if no body above it is limp.
    Driven {
        strength: f32,
        is_supported: bool,
    },
    Limp,
}

/// What is worked out once. The sums are over the body and all that hangs from it, at rest.
pub(super) struct Build {
    /// On the body that it hangs from.
    pub rest: Pose,
    pub centre: Vec3,
    pub mass: f32,
    /// About its joint, or a root's centre of mass, in kg·m².
    pub inertia: f32,
    /// Mass times distance from there, in kg·m.
    pub moment: f32,
    pub joint: Option<BuiltJoint>,
}

pub(super) struct BuiltJoint {
    /// On the far body and on the near one.
    pub frames: [Pose; 2],
    pub freedoms: Freedoms,
}

/// Poses that are called local are on the body that it hangs from, or for a root in the world.
#[derive(Clone)]
pub(super) struct Member {
    /// The member that it hangs from and the row of their joint, until that breaks.
    pub parent: Option<(usize, usize)>,
    pub mode: RagdollMode,
    /// The seconds that its last command gave it.
    pub fade: f32,
    pub control: Control,
    /// How much of it shows, what that is going to, and its change in a tick.
    pub weight: f32,
    pub wanted_weight: f32,
    pub weight_step: f32,
    /// From 0 to 1, how far the bones that it carries have gone from the clip to their rest pose.
    pub relaxed: f32,
    pub blend: Option<Blend>,
    /// Its bone before the rigid step, in the world. And what later stages added to that in the last tick.
    pub sampled: Pose,
    pub bent: Pose,
    /// Its bone as the stages before this one have it, in the world.
    pub clip: Pose,
    /// Where it is to be at the end of the tick, in the world and locally.
    pub goal: Pose,
    pub local_goal: Pose,
    /// Its last goal, in the world and locally, after its seat's move.
    pub start: Pose,
    pub local_start: Pose,
    /// Its velocity and its spin on the way from the start to the goal.
    pub motion: [Vec3; 2],
    /// Where it was a tick ago and where it is, at full weight.
    pub posed: [Pose; 2],
    pub local_posed: [Pose; 2],
    /// Where its bone is drawn.
    pub shown: Pose,
    /// Its joint's frame on the far body, and how far that is turned so that the limits hold the clip's pose.
    pub seat: Pose,
    pub slack: Quat,
    /// How the moves of its seat and of those above it have carried its body in this tick, in the world.
    pub carry: Option<Pose>,
}

impl Build {
    pub(super) fn of(cooked: &CookedDef, ragdoll: &RagdollDef, at: usize) -> Self {
        let (def, member) = (&cooked.def, &ragdoll.members[at]);
        let (pose, centre) = (def.bodies[member.body.0].pose, cooked.centre_of_mass(member.body));
        let joint = member.parent.map(|(_, row)| &def.joints[row]);
        let pivot = joint.map_or(pose * centre, |joint| joint.near.pose.translation);
        let (mut mass, mut inertia, mut moment) = (0.0, 0.0, 0.0);
        for under in (at..ragdoll.members.len()).filter(|&it| ragdoll.is_under(it, at)) {
            let body = ragdoll.members[under].body;
            let lever = pivot.distance(def.bodies[body.0].pose * cooked.centre_of_mass(body));
            mass += cooked.mass(body);
            inertia += cooked.mass(body) * lever * lever + cooked.inertia(body).0.max_element();
            moment += cooked.mass(body) * lever;
        }
        let above = member.parent.map(|(parent, _)| def.bodies[ragdoll.members[parent].body.0].pose);
        let joint = joint.map(|it| BuiltJoint {
            frames: [def.local(&it.far), def.local(&it.near)],
            freedoms: it.freedoms(),
        });
        Self { rest: above.map_or(pose, |above| above.inv_mul(&pose)), centre, mass, inertia, moment, joint }
    }

    /// The velocity of its centre of mass, and its spin, between two ticks.
    pub(super) fn motion(&self, [from, to]: [Pose; 2], dt: f32) -> [Vec3; 2] {
        [to * self.centre - from * self.centre, rotation_vector(to.rotation * from.rotation.inverse())]
            .map(|change| change / dt)
    }
}

impl Member {
    /// Animated, and still.
    pub(super) fn new(parent: Option<(usize, usize)>, pose: Pose, local: Pose, mode: RagdollMode) -> Self {
        Self {
            parent,
            mode,
            fade: 0.0,
            control: Control::Kinematic,
            weight: 1.0,
            wanted_weight: 1.0,
            weight_step: 1.0,
            relaxed: 0.0,
            blend: None,
            sampled: pose,
            bent: Pose::IDENTITY,
            clip: pose,
            goal: pose,
            local_goal: local,
            start: pose,
            local_start: local,
            motion: [Vec3::ZERO; 2],
            posed: [pose; 2],
            local_posed: [local; 2],
            shown: pose,
            seat: Pose::IDENTITY,
            slack: Quat::IDENTITY,
            carry: None,
        }
    }

    pub(super) fn is_simulated(&self) -> bool {
        self.control != Control::Kinematic
    }

    /// Whether it leaves the pose as it finds it.
    pub(super) fn is_idle(&self) -> bool {
        !self.is_simulated() && self.blend.is_none() && self.relaxed == 0.0
    }

    /// The clip's local pose, on a body whose bones between them have relaxed.
    pub(super) fn local_clip(&self, build: &Build, above: Option<&Self>) -> Pose {
        let Some(above) = above else { return self.clip };
        let mut local = above.clip.inv_mul(&self.clip);
        local.translation = local.translation.lerp(build.rest.translation, ease(above.relaxed));
        local
    }

    /// The seat that holds a local pose: at its anchor, with the limits turned just far enough.
    pub(super) fn seat_for(&mut self, build: &Build, local: &Pose) -> Pose {
        let Some(BuiltJoint { frames: [far, near], freedoms }) = &build.joint else { return Pose::IDENTITY };
        let turn = far.rotation.inverse() * local.rotation * near.rotation;
        let slack = freedoms.nearest_allowed(turn).map(|allowed| (turn * allowed.inverse()).normalize());
        self.slack = slack.unwrap_or(Quat::IDENTITY);
        let anchor = if freedoms.is_pivot() { local * near.translation } else { far.translation };
        Pose::from_parts(anchor, far.rotation * self.slack)
    }
}
