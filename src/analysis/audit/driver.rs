//! Drives a character in the whole simulation, a tick at a time, and keeps the inputs.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::level::AuditLevel;
use super::replay::{Cast, Replay};
use crate::geometry::Pose;
use crate::parts::{Drive, ObjectId, Steer, Tick};
use crate::physics::{Action, BodyIndex, CharacterState, Command, CookedDef, EventKind, ShapeCache, World};
use crate::sim::Script;

/// A clone is a checkpoint to try again from.
#[derive(Clone)]
pub(crate) struct Driver {
    pub world: World,
    script: Script,
    object: ObjectId,
    body: BodyIndex,
    /// It counts as finishing when the character meets this, too.
    plain_goal: Option<ObjectId>,
    /// With the path and the jumps so far.
    replay: Replay,
    /// The goals that it has finished at in the last tick.
    pub finished: Vec<ObjectId>,
    /// Whether a rule moved it in the last tick.
    pub was_teleported: bool,
    /// What it last ran into, or was sent away by.
    pub blocker: Option<ObjectId>,
}

impl Driver {
    pub(crate) fn new(level: &AuditLevel, start: Vec3) -> Option<Self> {
        let subject = level.subject;
        let cast = match subject.is_drivable {
            true => Cast::Itself { object: subject.player, is_moved: subject.given_start.is_some() },
            false => Cast::StandIn,
        };
        let replay = Replay {
            from: start,
            drive: Drive::default(),
            tick: 0,
            path: Vec::new(),
            jumps: Vec::new(),
            marble: None,
            cast,
        };
        let (project, object) = replay.staged_in(level.scene, &subject.character);
        let scene = level.scene.revised(Arc::new(project));
        let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::of(level.world.cooked())));
        let (body, script) = (cooked.body_of(object)?, Script::new(scene.project.takes.clone()));
        let (finished, was_teleported, blocker) = Default::default();
        Some(Self {
            world: World::new(cooked),
            script,
            object,
            body,
            plain_goal: subject.plain_goal,
            replay,
            finished,
            was_teleported,
            blocker,
        })
    }

    pub(crate) fn state(&self) -> &CharacterState {
        self.world.frame().character(self.body).expect("the driven character is of the level")
    }

    pub(crate) fn feet(&self) -> Vec3 {
        self.state().feet.as_vec3()
    }

    pub(crate) fn is_grounded(&self) -> bool {
        self.state().ground().is_some()
    }

    pub(crate) fn tick(&self) -> Tick {
        self.world.tick()
    }

    /// `None` while the object's body is out of the world.
    pub(crate) fn pose_of(&self, object: ObjectId) -> Option<Pose> {
        let body = &self.world.frame().bodies[self.world.cooked().body_of(object)?.0];
        body.in_world().then_some(body.pose)
    }

    pub(crate) fn step(&mut self, direction: Vec2, jump: bool) {
        let facing =
            if direction == Vec2::ZERO { self.state().facing } else { direction.x.atan2(direction.y) };
        let steer = Steer { direction, facing: facing.to_degrees(), jump }.as_recorded();
        self.replay.path.push(self.feet());
        self.replay.jumps.extend((jump && self.is_grounded()).then_some(self.feet()));
        self.replay.drive.append(steer, 1);
        self.script.step_with(
            &mut self.world,
            &[Command { object: self.object, action: Action::Drive(steer) }],
            None,
        );

        let (def, frame) = (&self.world.cooked().def, self.world.frame());
        let own = frame.events.iter().filter_map(|it| {
            Some((
                it.kind,
                if it.b == self.object { it.a } else { Some(it.b).filter(|_| it.a == self.object)? },
            ))
        });
        let is_meeting = |kind| matches!(kind, EventKind::TriggerEnter | EventKind::CollisionEnter);
        self.finished.clear();
        self.finished.extend(
            own.filter(|&(kind, other)| {
                kind == EventKind::Finish || (is_meeting(kind) && self.plain_goal == Some(other))
            })
            .map(|it| it.1),
        );
        let sender =
            frame.firings.iter().find(|it| it.target == self.object && it.wire(def).does.displaces());
        self.was_teleported = sender.is_some();
        let opposing = self.world.contacts().filter(|it| {
            def.colliders[it.colliders[0].0].object == self.object && it.normal.xz().dot(direction) < -0.3
        });
        let wall = opposing
            .filter(|it| it.normal.y < 0.7)
            .last()
            .map(|it| def.owner(&def.colliders[it.colliders[1].0]));
        self.blocker = sender.map(|it| it.object).or(wall).or(self.blocker);
    }

    /// The take so far, to be looked at at a tick.
    pub(crate) fn replay(&self, tick: Tick) -> Replay {
        let mut replay = Replay { tick, ..self.replay.clone() };
        replay.path.push(self.feet());
        replay
    }
}
