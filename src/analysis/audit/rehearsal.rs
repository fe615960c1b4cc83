//! Finds out what the level's logic does when the character goes somewhere, by running it.
//!
//! The world that it runs has the rules, the mechanisms, the sensors and the character, and nothing else. The
//! character is put wherever it sets something off, and held there until all is at rest again.

use std::sync::Arc;

use glam::Vec3;

use super::level::AuditLevel;
use super::machinery::{Arrangement, MechanismSet, members};
use crate::geometry::Pose;
use crate::parts::{ObjectId, Recipient, Tick};
use crate::physics::{
    Action, BodyDef, BodyIndex, CharacterDef, ColliderDef, ColliderIndex, Command, CookedDef, EventKind,
    Motion, Mount, ShapeCache, World, WorldDef,
};

/// Mechanisms that have not come to rest after this many seconds are taken as they are.
const LONGEST_WAIT: f32 = 120.0;

#[derive(Clone)]
pub(crate) struct Rehearsal {
    pub world: World,
    player: BodyIndex,
    /// Where the character is held, unless it stands on a mechanism.
    held_at: Vec3,
    /// What has happened since [`Self::resumed`].
    pub ticks: Tick,
    pub was_teleported: bool,
    pub finished: Vec<ObjectId>,
}

impl Rehearsal {
    pub(crate) fn new(level: &AuditLevel, start: Vec3) -> Self {
        let (whole, subject) = (&level.subject.def, level.subject);
        let is_sensor =
            |at: usize| level.machinery.sensors.iter().any(|it| it.colliders.contains(&ColliderIndex(at)));
        let kept =
            whole.colliders.iter().enumerate().filter(|&(at, it)| it.mount.body.is_some() || is_sensor(at));
        let mut def =
            WorldDef { colliders: kept.map(|(_, it)| it.clone()).collect(), ..WorldDef::clone(whole) };
        // It respawns where it stands in the project.
        let (player, pose) = (
            BodyIndex(def.bodies.len()),
            Pose::from_translation(subject.stands_at.filter(|_| subject.is_drivable).unwrap_or(start)),
        );
        let motion = Motion::Character(CharacterDef {
            settings: subject.character.clone(),
            collider: ColliderIndex(def.colliders.len()),
        });
        def.bodies.push(BodyDef {
            object: subject.player,
            pose,
            motion,
            bone: None,
            wearer: None,
            ragdoll: None,
        });
        def.colliders.push(ColliderDef {
            object: subject.player,
            nth: 0,
            mount: Mount { body: Some(player), pose: pose.append_translation(subject.character.centre()) },
            solid: subject.character.shape.solid(),
            margin: 0.0,
            trigger: false,
            material: 0,
            layer: level.scene.project.layer_index(&subject.character.layer),
            zone: None,
        });
        let world =
            World::new(Arc::new(CookedDef::new(Arc::new(def), &mut ShapeCache::of(level.world.cooked()))));
        Self { world, player, held_at: start, ticks: 0, was_teleported: false, finished: Vec::new() }
    }

    pub(crate) fn resumed(&self) -> Self {
        Self { ticks: 0, was_teleported: false, finished: Vec::new(), ..self.clone() }
    }

    pub(crate) fn feet(&self) -> Vec3 {
        self.world.frame().bodies[self.player.0].pose.translation
    }

    /// The mechanisms that go round and round.
    pub(crate) fn cycling(&self) -> MechanismSet {
        let is_cycling = |&at: &usize| {
            self.world.frame().bodies[at].in_world()
                && self.world.route_clock(BodyIndex(at)).is_some_and(|it| it.is_cycling())
        };
        (0..self.player.0).filter(is_cycling).map(|at| 1 << at).sum()
    }

    /// Makes one tick with the character at a point, and with what goes round and round as an arrangement has it.
    pub(crate) fn visit(&mut self, feet: Vec3, arrangement: &Arrangement) {
        let bodies = &self.world.cooked().def.bodies;
        let hold = |at: usize| {
            let pose = arrangement.poses[at]?;
            Some(Command {
                object: bodies[at].object,
                action: Action::Move((pose.translation, Some(pose.rotation))),
            })
        };
        let commands = members(self.cycling()).filter_map(hold).collect();
        self.held_at = feet;
        self.step(commands, true);
    }

    /// Says whether anything went on.
    fn step(&mut self, mut commands: Vec<Command>, is_put: bool) -> bool {
        let (cooked, cycling) = (self.world.cooked().clone(), self.cycling());
        let (def, object) = (&cooked.def, cooked.def.bodies[self.player.0].object);
        let floor = self.world.frame().character(self.player).and_then(|it| it.ground());
        if !is_put && floor.is_some_and(|floor| def.colliders[floor.collider.0].mount.body.is_some()) {
            self.held_at = self.feet();
        } else {
            commands.push(Command { object, action: Action::Appear(Pose::from_translation(self.held_at)) });
        }
        let stopped = (0..self.player.0).filter(|at| cycling >> at & 1 == 0);
        commands.extend(stopped.map(|at| Command { object: def.bodies[at].object, action: Action::Release }));
        self.world.step(&commands);
        self.ticks += 1;
        let frame = self.world.frame();
        self.finished.extend(
            frame.events.iter().filter(|it| it.kind == EventKind::Finish && it.b == object).map(|it| it.a),
        );
        if frame.firings.iter().any(|it| it.target == object && it.wire(def).does.displaces()) {
            (self.was_teleported, self.held_at) = (true, self.feet());
        }
        let is_under_way = |at| self.world.route_clock(BodyIndex(at)).is_some_and(|it| it.is_under_way());
        !frame.firings.is_empty() || (0..self.player.0).any(is_under_way)
    }

    /// Runs until nothing moves. Commands may still be waiting for their time, but none that moves the character.
    pub(crate) fn settle(&mut self, level: &AuditLevel) {
        let mut quiet = 0;
        while self.ticks < level.ticks(LONGEST_WAIT)
            && (quiet < 2 || self.is_about_to_be_moved(level.subject.player))
        {
            quiet = if self.step(Vec::new(), false) { 0 } else { quiet + 1 };
        }
    }

    /// Runs until the next command that is waiting has been obeyed, and then until nothing moves.
    pub(crate) fn wait(&mut self, level: &AuditLevel) {
        while self.ticks < level.ticks(LONGEST_WAIT) && !self.step(Vec::new(), false) {}
        self.settle(level);
    }

    fn is_about_to_be_moved(&self, player: ObjectId) -> bool {
        let rules = &self.world.cooked().def.rules;
        let mut wires = self
            .world
            .logic_state()
            .waiting
            .into_iter()
            .map(|(rule, branch, at)| &rules[rule].rule.branch(branch)[at]);
        wires.any(|wire| {
            wire.does.displaces() && [Recipient::Visitor, Recipient::Object(player)].contains(&wire.to)
        })
    }
}
