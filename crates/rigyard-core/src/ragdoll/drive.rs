//! Before the rigid step: each body's goal, and what takes it there.
//!
//! A supported body is given its goal's acceleration and has its weight borne, which is what inverse dynamics would
//! ask of the joints. So the drives are left only disturbances to correct, and can be soft without lagging.
//!
//! A clip also does what no joint can: it moves the bones between two bodies, and twists a hinge. So each joint has a
//! seat on its far body, which follows the clip, and carries all that hangs from it along.

use glam::Quat;

use super::blend::{between, ease};
use super::gains::{friction, joint_spring, spring};
use super::member::{Build, BuiltJoint, Control, Member};
use super::state::RagdollState;
use crate::geometry::{Pose, rotation_vector};
use crate::rigid::{Hold, Leeway, Muscle, Rigid, Tone};
use crate::skeleton::PoseBuffer;
use crate::{BodyState, CollisionWorld, RagdollDef};

/// Over this many seconds from going limp, the bones between its bodies go to rest and its limits take full effect.
const RELAXING: f32 = 0.25;
/// A root that moves faster than this many times the ragdoll's size in a second has jumped, as a clip does where its
/// loop does not close.
const JUMP_SPEED: f32 = 30.0;
/// How deep a body may follow its clip into a floor, as a share of the ragdoll's size.
const FLOOR_DEPTH: f32 = 0.1;
/// A seat stays where it is until it is this many metres or radians off. Less is rounding.
const SEAT_PLAY: f32 = 5e-5;

impl RagdollState {
    /// `pose` has this tick's clips, on carriers that have made this tick's move.
    pub(super) fn drive(
        &mut self,
        ragdoll: &RagdollDef,
        pose: &PoseBuffer,
        world: &mut CollisionWorld,
        rigid: &mut Rigid,
    ) {
        let (rigs, settings) = (&world.cooked().def.rigs, world.cooked().def.settings.clone());
        let last_root = self.members[0].clip;
        for (member, def) in self.members.iter_mut().zip(&ragdoll.members) {
            member.sampled = pose.rigid(rigs, def.bone);
            // The stages between this and the skin run after the step, so what they add is a tick old.
            member.clip = member.sampled * member.bent;
        }
        if !Self::is_in_world(ragdoll, world) {
            return;
        }
        let (root, dt) = (self.members[0].clip, settings.dt());
        let has_jumped = world.bodies()[ragdoll.members[0].body.0].teleported
            || root.translation.distance(last_root.translation) > JUMP_SPEED * self.size * dt;
        if has_jumped && !self.was_loose && !self.is_loose() {
            self.jump(ragdoll, &(root * last_root.inverse()), world, rigid);
        }
        self.was_loose = self.is_loose();

        for (at, (def, build)) in ragdoll.members.iter().zip(&*self.builds).enumerate() {
            let (member, above) = Self::with_parent(&mut self.members, at);
            let (mut state, last_motion) = (world.bodies()[def.body.0], member.motion);
            let far_body = above.zip(member.parent).map(|(above, (parent, _))| {
                if above.is_simulated() {
                    world.bodies()[ragdoll.members[parent].body.0].pose
                } else {
                    above.start
                }
            });
            member.advance(build, above.zip(far_body), &state, dt);
            if let Some(carry) = member.carry {
                state.pose = carry * state.pose;
                state.pose.rotation = state.pose.rotation.normalize();
                rigid.teleport(def.body, state.pose);
            }
            let (goals, depth) = ([member.start, member.goal], self.size * FLOOR_DEPTH);
            let toward_goals = || goals.map(|goal| goal * state.pose.inverse());
            let tone = match member.control {
                Control::Kinematic => {
                    rigid.send(world, def.body, member.goal);
                    let leeway = Leeway::Goal { shifts: toward_goals(), depth, is_supported: true };
                    rigid.set_leeway(def.body, Some(leeway));
                    continue;
                }
                Control::Limp => {
                    let leeway = Leeway::Easing(ease(member.relaxed));
                    rigid.set_leeway(def.body, (member.relaxed < 1.0).then_some(leeway));
                    let viscosity = ragdoll.settings.joint_damping * build.inertia;
                    Tone::Friction { torque: friction(&ragdoll.settings, build, &settings), viscosity }
                }
                Control::Driven { strength, is_supported } => {
                    let share = if is_supported { strength.min(1.0) } else { 0.0 };
                    let change = [0, 1].map(|it| (member.motion[it] - last_motion[it]) * share);
                    rigid.assist(def.body, change, share, member.local_start != member.local_goal);
                    rigid.set_leeway(
                        def.body,
                        Some(Leeway::Goal { shifts: toward_goals(), depth, is_supported }),
                    );
                    // A target stays put for a whole tick, so it is that of the tick's middle.
                    if above.is_none() {
                        let ([velocity, spin], goal) =
                            (member.motion, between(&member.start, &member.goal, 0.5));
                        let gains = [build.mass, build.inertia]
                            .map(|inertia| spring(&ragdoll.settings, strength, inertia));
                        rigid.hold_up(def.body, &Hold { goal, velocity, spin, gains });
                    }
                    let (from, [stiffness, damping]) =
                        (member.local_start.rotation, joint_spring(&ragdoll.settings, strength, build));
                    let spin = rotation_vector(member.local_goal.rotation * from.inverse()) / dt;
                    Tone::Drive {
                        target: from.lerp(member.local_goal.rotation, 0.5),
                        spin,
                        stiffness,
                        damping,
                    }
                }
            };
            if let Some((_, row)) = member.parent {
                rigid.set_muscle(row, Muscle { seat: member.seat, tone });
            }
        }
    }

    /// Takes it along with its actor, across no space.
    fn jump(&mut self, ragdoll: &RagdollDef, by: &Pose, world: &mut CollisionWorld, rigid: &mut Rigid) {
        for (member, def) in self.members.iter_mut().zip(&ragdoll.members) {
            (member.goal, member.posed) = (by * member.goal, member.posed.map(|pose| by * pose));
            member.motion = member.motion.map(|vector| by.rotation * vector);
            if member.parent.is_none() {
                (member.local_goal, member.local_posed) = (member.goal, member.posed);
                member.blend.iter_mut().for_each(|blend| blend.shift(by));
            }
            let old = world.bodies()[def.body.0];
            let BodyState { pose, velocity, spin, .. } = rigid.state_at(def.body, by * old.pose);
            let pose = Pose::from_parts(pose.translation, pose.rotation.normalize());
            let state = BodyState { pose, velocity: by.rotation * velocity, spin: by.rotation * spin, ..old };
            rigid.restore(def.body, &state);
            world.update(def.body, pose, state);
        }
    }
}

impl Member {
    /// Goes on by one tick, to its next goal. `above` is what it hangs from, with the pose of that body, and `state` is
    /// that of its own.
    fn advance(&mut self, build: &Build, above: Option<(&Self, Pose)>, state: &BodyState, dt: f32) {
        self.weight += (self.wanted_weight - self.weight).clamp(-self.weight_step, self.weight_step);
        let (parent, last_goal) = (above.map(|it| it.0), self.local_goal);
        let clip = self.local_clip(build, parent);
        if self.control == Control::Limp {
            self.relax(dt);
            let seat = self.limp_seat(build, &clip, parent.map_or(1.0, |it| it.relaxed));
            // Its limits close in on it, and do not turn it.
            self.seat.rotation = seat.rotation;
            self.move_seat(seat, above);
            // What is driven under it goes by where it is.
            self.start = self.carry.map_or(state.pose, |carry| carry * state.pose);
            let centre = self.start * build.centre + state.velocity * dt;
            let rotation = Quat::from_scaled_axis(state.spin * dt) * self.start.rotation;
            self.goal = Pose::from_parts(centre - rotation * build.centre, rotation);
            return;
        }
        self.relaxed = (self.relaxed - dt / self.fade.max(dt)).max(0.0);
        self.blend = self.blend.and_then(|blend| blend.advanced(&clip, dt));
        self.local_goal = self.blend.map_or(clip, |blend| blend.toward(&clip));
        self.start = self.goal;
        self.goal = parent.map_or(self.local_goal, |parent| parent.goal * self.local_goal);
        self.goal.rotation = self.goal.rotation.normalize();
        self.carry = None;
        if self.is_simulated() {
            let seat = self.seat_for(build, &{ self.local_goal });
            self.local_start = self.move_seat(seat, above).map_or(last_goal, |shift| shift * last_goal);
            self.start = parent.map_or(self.local_start, |parent| parent.start * self.local_start);
            self.motion = build.motion([self.start, self.goal], dt);
        }
    }

    fn relax(&mut self, dt: f32) {
        let left = 1.0 - ease(self.relaxed);
        self.relaxed = (self.relaxed + dt / RELAXING).min(1.0);
        self.slack = match 1.0 - ease(self.relaxed) {
            0.0 => Quat::IDENTITY,
            now => Quat::IDENTITY.slerp(self.slack, now / left).normalize(),
        };
    }

    /// Its anchor is where the clip has it, on a body that is this far `relaxed`.
    fn limp_seat(&self, build: &Build, clip: &Pose, relaxed: f32) -> Pose {
        let Some(BuiltJoint { frames: [far, near], freedoms }) = &build.joint else { return self.seat };
        let lever =
            (clip.rotation * near.translation).lerp(build.rest.rotation * near.translation, ease(relaxed));
        let anchor = if freedoms.is_pivot() { clip.translation + lever } else { far.translation };
        Pose::from_parts(anchor, far.rotation * self.slack)
    }

    /// Works out how its body is carried. Gives the seat's move on the far body, if it has moved.
    fn move_seat(&mut self, to: Pose, above: Option<(&Self, Pose)>) -> Option<Pose> {
        self.carry = above.and_then(|(parent, _)| parent.carry);
        let ((_, far_body), from) = (above?, self.seat);
        if to.translation.abs_diff_eq(from.translation, SEAT_PLAY)
            && to.rotation.abs_diff_eq(from.rotation, SEAT_PLAY)
        {
            return None;
        }
        self.seat = to;
        let shift = to * from.inverse();
        self.carry = Some(self.carry.map_or(far_body, |carry| carry * far_body) * shift * far_body.inverse());
        Some(shift)
    }
}
