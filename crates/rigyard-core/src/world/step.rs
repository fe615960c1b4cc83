//! The order of a tick.

use std::sync::Arc;

use super::{Command, Event, EventKind, Frame, Stage, World, zones};
use crate::character::MoveTrace;
use crate::soft::SoftInput;
use crate::{BodyIndex, Contact};

impl World {
    pub fn step(&mut self, commands: &[Command]) {
        self.step_tracing(commands, None);
    }

    /// Steps, and tells how the character with this body moved. `None` if it is no character, or is out of
    /// the world.
    pub fn step_tracing(&mut self, commands: &[Command], traced: Option<BodyIndex>) -> Option<MoveTrace> {
        self.stopwatch.restart();
        self.stage(Stage::Logic, |world| world.take_commands(commands));
        self.stage(Stage::Clips, Self::play_clips);
        self.stage(Stage::Bodies, Self::move_kinematic_bodies);
        self.stage(Stage::Logic, Self::apply_zones);
        let trace = self.stage(Stage::Characters, |world| world.move_characters(traced));
        self.stage(Stage::Ragdolls, Self::drive_ragdolls);
        self.stage(Stage::Bodies, Self::move_rigid_bodies);
        self.stage(Stage::Logic, Self::begin_frame);
        self.stage(Stage::Feet, Self::place_feet);
        self.stage(Stage::LookAt, Self::turn_spines);
        self.stage(Stage::Limbs, Self::solve_limbs);
        self.stage(Stage::LookAt, Self::turn_heads);
        self.stage(Stage::Ragdolls, Self::show_ragdolls);
        self.stage(Stage::Springs, Self::swing_springs);
        self.stage(Stage::Clips, Self::pose_skins);
        self.stage(Stage::SoftBodies, Self::move_soft_bodies);
        self.stage(Stage::Logic, Self::sense);
        trace
    }

    fn stage<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let result = work(self);
        self.stopwatch.lap(stage);
        result
    }

    /// Those that were handed in, and then those of the level's rules.
    fn take_commands(&mut self, commands: &[Command]) {
        match self.logic.commands(self.collision.cooked(), &self.frame) {
            sent if sent.is_empty() => self.obey(commands),
            sent => self.obey(&[commands, &sent].concat()),
        }
    }

    /// The first stage of each pose: clips, or the game's own pose.
    fn play_clips(&mut self) {
        self.rigs.play_clips(&self.collision.cooked().def, &self.frame);
    }

    fn move_kinematic_bodies(&mut self) {
        self.rigid.follow_routes(&mut self.collision);
        self.rigs.send_bone_bodies(&mut self.collision, &mut self.rigid);
    }

    fn apply_zones(&mut self) {
        let cooked = self.collision.cooked();
        for (body, force) in zones::forces(cooked, &self.frame, self.sensors.occupants()) {
            match cooked.def.character(body) {
                Some(_) => self.crowd.kick(body, force * (cooked.def.settings.dt() / cooked.mass(body))),
                None => self.rigid.add_force(body, force),
            }
        }
    }

    fn move_characters(&mut self, traced: Option<BodyIndex>) -> Option<MoveTrace> {
        if self.crowd.is_empty() {
            return None;
        }
        self.navigation.steer(&self.collision, &mut self.crowd);
        let limit_input = |cooked: &_, body, state: &_, input: &mut _| {
            self.rigs.follow_root_motion(cooked, body, state, input);
            self.rigs.ragdolls.lead(cooked, body, state, input);
            self.rigs.walkers.limit_input(cooked, &self.frame, body, state, input);
        };
        let trace = self.crowd.step(&mut self.collision, &mut self.rigid, limit_input, traced);
        // The bones that ride on characters follow them.
        self.rigs.send_bone_bodies(&mut self.collision, &mut self.rigid);
        trace
    }

    fn move_rigid_bodies(&mut self) {
        self.softs.loads().iter().for_each(|load| self.rigid.add_load(load));
        self.rigid.step(&mut self.collision);
        self.crowd.take_knocks(&self.collision, &self.rigid);
        self.rigid.write_states(&mut self.collision, &self.frame.bodies);
        self.rigid.watch(&self.collision, &self.frame.bodies);
    }

    /// Makes `frame` the new tick's, for the later stages to fill in.
    fn begin_frame(&mut self) {
        std::mem::swap(&mut self.frame, &mut self.previous);
        let has_same_rows = Arc::ptr_eq(&self.frame.instances, &self.previous.instances);
        if !has_same_rows || Arc::get_mut(&mut self.frame).is_none() {
            self.frame = Arc::new(Frame::clone(&self.previous));
        }
        Arc::make_mut(&mut self.frame).tick = self.previous.tick + 1;
    }

    /// The second stage of each pose: walkers choose their footholds and carry their bodies over them, and the
    /// feet of a clip are put on the ground.
    fn place_feet(&mut self) {
        let frame = Arc::make_mut(&mut self.frame);
        self.rigs.place_feet(&mut self.collision, &self.crowd, &self.previous.bodies, frame);
    }

    /// The part of a look-at that moves the shoulders, and so comes before the limbs.
    fn turn_spines(&mut self) {
        self.rigs.turn_spines(&mut self.collision, &self.previous.bodies);
    }

    fn turn_heads(&mut self) {
        self.rigs.turn_heads(&mut self.collision, &self.previous.bodies, Arc::make_mut(&mut self.frame));
    }

    /// The third stage of each pose.
    fn solve_limbs(&mut self) {
        self.rigs.solve_limbs(&mut self.collision, &self.previous.bodies, Arc::make_mut(&mut self.frame));
    }

    /// What dangles swings from the pose that all the earlier stages have made.
    fn swing_springs(&mut self) {
        self.rigs.swing_springs(&mut self.collision, &self.previous.bodies, Arc::make_mut(&mut self.frame));
    }

    /// The last stage of each pose: the bones go out to the frame, where skins and worn cloth read them.
    fn pose_skins(&mut self) {
        self.rigs.write_bones(self.collision.cooked(), Arc::make_mut(&mut self.frame));
    }

    /// Soft bodies move among all that has moved, and push the dynamic bodies back.
    fn move_soft_bodies(&mut self) {
        if self.softs.is_empty() {
            return;
        }
        let mut contacts = self.rigid.contacts().to_vec();
        contacts.sort_by_key(|contact: &Contact| self.collision.body_of(contact.colliders[0]));
        let input = SoftInput {
            tick: self.previous.tick,
            before: &self.previous.bodies,
            now: &self.collision,
            rigid: &self.rigid,
            contacts: &contacts,
            rigs: &self.frame.rigs,
            limbs: [&self.previous.limbs, &self.frame.limbs],
            limb_tree: self.rigs.limbs.tree(),
        };
        for reaction in self.softs.step(&input) {
            self.rigid.react(&mut self.collision, &reaction);
        }
        self.softs
            .write_states(&self.collision.cooked().def, &mut Arc::make_mut(&mut self.frame).soft_bodies);
    }

    /// Finishes the frame: where everything has ended, and what triggers, contacts and probes make of it.
    pub(super) fn sense(&mut self) {
        let frame = Arc::make_mut(&mut self.frame);
        frame.copy_states(&self.collision, &self.crowd);
        self.rigid.take_incidents(&self.collision.cooked().def, frame.tick, &mut frame.incidents);
        self.softs.watch(&self.collision, &frame.soft_bodies, frame.tick, &mut frame.incidents);
        self.sensors.read(&self.collision, self.rigid.touching(), self.crowd.contacts(), frame);
        self.rigid.joints().write_states(&mut frame.joints);
        for joint in
            self.rigid.joints().just_broken().iter().map(|&row| &self.collision.cooked().def.joints[row])
        {
            let (a, b) = (joint.object, joint.to.unwrap_or(joint.object));
            frame.events.push(Event { tick: frame.tick, kind: EventKind::JointBreak, a, b });
        }
        self.navigation.write_reports(&mut frame.ways);
        self.logic.judge(self.collision.cooked(), &self.sensors, &self.previous, frame);
    }
}
