//! Hands each command to the solver that it is for.

use glam::Vec3;

use super::joined::Jump;
use super::{Action, Command, World};
use crate::geometry::{Pose, unit_rotation};
use crate::parts::{Push, Teleport, Turned, degrees_from_quat, quat_from_degrees};
use crate::{BodyIndex, BodyState, Motion, Status};

impl World {
    pub(super) fn obey(&mut self, commands: &[Command]) {
        for body in self.teleported.drain(..) {
            self.collision.change(body, |state| state.teleported = false);
        }
        let mut jumps = Vec::new();
        for streamed in [false, true] {
            for command in commands.iter().filter(|it| it.action.is_streamed() == streamed) {
                self.dispatch(command, &mut jumps);
            }
            if !jumps.is_empty() {
                self.take_joined_along(&std::mem::take(&mut jumps));
            }
        }
    }

    fn dispatch(&mut self, &Command { object, ref action }: &Command, jumps: &mut Vec<Jump>) {
        match action {
            Action::Spawn(source) => return self.spawn(object.instance(), source.as_ref()),
            Action::Despawn => return self.despawn(object.instance()),
            Action::SetFlag(flag) => return self.logic.set_flag(flag),
            _ if !self.frame.has(object) => return,
            Action::SetRagdoll(to) => {
                let Some((character, teleport)) = self.command_ragdoll(object, to) else { return };
                return self.command_body(character, &Action::Teleport(teleport), jumps);
            }
            _ => {}
        }
        let rows = *self.cooked().rows_of(object);
        if let Some(body) = rows.body.filter(|body| self.collision.bodies()[body.0].status != Status::Frozen)
        {
            self.command_body(body, action, jumps);
        }
        match (rows.joints, action) {
            (Some([first, last]), Action::SetMotor(to)) => self.rigid.set_motors(first..=last, to),
            (Some([first, last]), Action::BreakJoints) => self.rigid.break_joints(first..=last),
            _ => {}
        }
        rows.soft_body.inspect(|&soft_body| self.command_soft_body(soft_body, action));
        rows.limb.inspect(|&limb| self.command_limb(limb, action));
        rows.feet.inspect(|&feet| self.command_feet(feet, action));
        rows.look_at.inspect(|&look_at| self.command_look_at(look_at, action));
        if let (Some(spring), Action::SetWeight(weight)) = (rows.spring, action) {
            self.rigs.springs.fade(spring, weight, self.collision.cooked().def.settings.dt());
        }
        rows.skeleton.inspect(|&skeleton| self.command_skeleton(skeleton, action));
    }

    fn command_body(&mut self, body: BodyIndex, action: &Action, jumps: &mut Vec<Jump>) {
        let def = &self.collision.cooked().def;
        match *action {
            Action::Drive(steer) => self.crowd.steer(body, steer),
            Action::Move((position, rotation)) => {
                let rotation = rotation.map_or(self.collision.bodies()[body.0].pose.rotation, unit_rotation);
                self.rigid.hold(body, Some(Pose::from_parts(position, rotation)));
            }
            Action::Release => self.rigid.hold(body, None),
            Action::Route(command) => {
                self.rigid.command_route(body, command);
                self.crowd.command_route(body, command);
            }
            Action::Appear(pose) => self.appear(body, pose, jumps),
            Action::Grab { point, target } if def.is_dynamic(Some(body)) => {
                self.rigid.grab(body, point, target, def.settings.dt());
            }
            Action::Push(ref push) => self.push(body, push),
            // Only its bone places a body that has one, unless its ragdoll is loose.
            Action::Teleport(ref teleport)
                if def.bodies[body.0].bone.is_none()
                    || self.rigs.ragdolls.is_loose(def.bodies[body.0].ragdoll) =>
            {
                jumps.push(Jump {
                    object: def.bodies[body.0].object,
                    from: self.collision.bodies()[body.0].pose,
                });
                self.teleport(body, teleport);
            }
            Action::Disable | Action::Enable => {
                let is_enabled = matches!(action, Action::Enable);
                self.with_all_joined(body).into_iter().for_each(|body| self.set_enabled(body, is_enabled));
            }
            Action::ChangeLayer(ref name) => {
                let Some(layer) = def.layer_named(name) else { return };
                self.with_riders(body, |world, body| {
                    world.rigid.set_layer(&world.collision.cooked().def, body, layer);
                    world.collision.change(body, |state| state.layer = Some(layer));
                });
            }
            _ => {}
        }
    }

    fn appear(&mut self, body: BodyIndex, pose: Pose, jumps: &mut Vec<Jump>) {
        let turned = Some(Turned { rotation: degrees_from_quat(pose.rotation) });
        if !self.collision.bodies()[body.0].in_world() {
            self.command_body(body, &Action::Enable, jumps);
        }
        for joined in self.with_all_joined(body) {
            if self.cooked().def.is_dynamic(Some(joined)) {
                self.rigid.restore(
                    joined,
                    &BodyState::at_rest(self.collision.bodies()[joined.0].pose, Status::Awake),
                );
            }
        }
        self.command_body(body, &Action::Teleport(Teleport { to: pose.translation, turned }), jumps);
        self.crowd.halt(body);
    }

    /// Takes the bodies that an instance's rules spawn out of the world, until they are called for.
    pub(super) fn put_stocks_away(&mut self, rules: std::ops::Range<usize>) {
        let stocks = self.cooked().def.rules[rules].iter().flat_map(|rule| &rule.stocks);
        for body in stocks.flat_map(|(_, bodies)| bodies.clone()).collect::<Vec<_>>() {
            self.command_body(body, &Action::Disable, &mut Vec::new());
        }
    }

    fn teleport(&mut self, body: BodyIndex, Teleport { to, turned }: &Teleport) {
        let rotation = turned.as_ref().map(|it| quat_from_degrees(it.rotation));
        self.crowd.teleport(body, *to, rotation);
        let rigid = Pose::from_parts(*to, rotation.unwrap_or(self.collision.bodies()[body.0].pose.rotation));
        let pose = self.crowd.state(body).map_or(rigid, |character| character.pose());
        self.with_riders(body, Self::mark_teleported);
        self.rigid.teleport(body, pose);
        self.collision.change(body, |state| state.pose = pose);
    }

    fn set_enabled(&mut self, body: BodyIndex, is_enabled: bool) {
        if self.collision.bodies()[body.0].status == Status::Frozen {
            return;
        }
        // The crowd decides when Rapier is shown a character.
        if self.crowd.state(body).is_none() {
            self.rigid.set_enabled(body, is_enabled);
        }
        self.collision
            .change(body, |state| state.status = if is_enabled { Status::Awake } else { Status::Disabled });
        // A bone has moved on while its body was out of the world.
        if is_enabled && self.cooked().def.bodies[body.0].bone.is_some() {
            self.mark_teleported(body);
        }
    }

    fn push(&mut self, body: BodyIndex, Push { impulse, off_centre }: &Push) {
        let cooked = self.collision.cooked();
        match cooked.def.bodies[body.0].motion {
            _ if !self.collision.bodies()[body.0].in_world() => {}
            Motion::Character(_) => self.crowd.kick(body, capped(*impulse / cooked.mass(body))),
            Motion::Dynamic(_) => {
                let velocity =
                    self.rigid.apply_impulse(body, *impulse, off_centre.as_ref().map(|it| it.point));
                self.collision.change(body, |state| state.velocity = capped(velocity));
            }
            Motion::Kinematic(_) => {}
        }
    }

    fn command_soft_body(&mut self, index: usize, action: &Action) {
        let (def, Some(body)) = (&self.collision.cooked().def, self.softs.get_mut(index)) else { return };
        match action {
            &Action::Grab { point, target } => body.grab(point, target),
            Action::Teleport(teleport) => body.teleport(teleport.to),
            Action::Appear(pose) => body.teleport(pose.translation),
            Action::Push(push) if body.status == Status::Awake => {
                body.kick(capped(push.impulse / def.soft_bodies[index].settings().mass));
            }
            Action::SetWeight(weight) => {
                body.worn.iter_mut().for_each(|it| it.fade_to(weight, def.settings.dt()))
            }
            Action::Disable => body.status = Status::Disabled,
            Action::Enable => body.status = Status::Awake,
            Action::ChangeLayer(name) => body.layer = def.layer_named(name).unwrap_or(body.layer),
            _ => {}
        }
    }

    fn command_limb(&mut self, limb: usize, action: &Action) {
        let limbs = &mut self.rigs.limbs;
        match *action {
            Action::Grab { target, .. } => limbs.aim(limb, Some((target, None))),
            Action::Aim((target, rotation)) => limbs.aim(limb, Some((target, rotation.map(unit_rotation)))),
            Action::Release => limbs.aim(limb, None),
            Action::SetWeight(ref weight) => {
                limbs.fade(limb, weight, self.collision.cooked().def.settings.dt())
            }
            _ => {}
        }
    }

    fn command_feet(&mut self, feet: usize, action: &Action) {
        if let Action::SetWeight(weight) = action {
            self.rigs.feet.fade(feet, weight, self.collision.cooked().def.settings.dt());
        }
    }

    fn command_look_at(&mut self, look_at: usize, action: &Action) {
        let (look_ats, dt) = (&mut self.rigs.look_ats, self.collision.cooked().def.settings.dt());
        match *action {
            Action::Grab { target, .. } | Action::Aim((target, _)) => look_ats.aim(look_at, Some(target)),
            Action::Release => look_ats.aim(look_at, None),
            Action::SetWeight(ref weight) => look_ats.fade(look_at, weight, dt),
            _ => {}
        }
    }

    fn command_skeleton(&mut self, skeleton: usize, action: &Action) {
        let (def, animation) = (&self.collision.cooked().def, &mut self.rigs.animation);
        match action {
            Action::PlayClip(clip) => animation.play(def, skeleton, clip),
            Action::StopClip(stop) => animation.stop(skeleton, stop.fade),
            Action::Pose(pose) => animation.hand(def, skeleton, pose),
            _ => {}
        }
    }
}

/// No push gives more speed than the solvers allow anything to have.
fn capped(velocity: Vec3) -> Vec3 {
    velocity.clamp_length_max(crate::parts::quantity::SPEED.max)
}
