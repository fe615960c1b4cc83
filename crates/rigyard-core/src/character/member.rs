//! One character of a crowd: its input, its move, and what the world is shown of that.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::collide::Sight;
use super::{CharacterContacts, CharacterState, MoveInput, MoveTrace, Mover, Scratch, Surroundings, pushes};
use crate::geometry::{PortableMath, Pose, wrapped_angle};
use crate::parts::{Facing, Steer, Tick};
use crate::rigid::Rigid;
use crate::{BodyIndex, BodyState, ColliderIndex, CollisionWorld, Status, WorldDef};

/// Rapier is shown a character that is within this many metres of where a dynamic body is heading. Too low
/// and a body that is struck within the tick can enter a character before Rapier knows of it.
const SHOWN_WITHIN: f32 = 0.5;
/// A character that has stood still for this many seconds is reported as asleep, as a body is.
const SLEEP_SECONDS: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Member {
    pub body: BodyIndex,
    pub collider: ColliderIndex,
    pub mover: Arc<Mover>,
    pub state: CharacterState,
    pub contacts: CharacterContacts,
    pub ticks_still: Tick,
    /// Whether Rapier may have it enabled.
    pub is_shown: bool,
    /// What it is told for the coming tick, in place of its route.
    pub steer: Option<Steer>,
    /// The direction that finding the way has given it for the coming tick, and whether it jumps.
    pub guidance: (Vec2, bool),
    /// The change in its velocity from zones, knocks and pushes in the coming tick, in m/s.
    pub kick: Vec3,
    pub driver: pushes::Driver,
    /// For the move that is being made.
    pub input: MoveInput,
    /// Whether its last move came near another character.
    pub is_crowded: bool,
}

/// A move that has been worked out, and not yet made.
pub(super) struct PlannedMove {
    pub state: CharacterState,
    pub contacts: CharacterContacts,
    pub sight: Sight,
}

impl Member {
    pub(super) fn take_input(&mut self, def: &WorldDef) -> MoveInput {
        let (settings, driven) = (&self.mover.settings, self.steer.take());
        let (guided, leaps) = std::mem::take(&mut self.guidance);
        let direction = match (driven, &settings.route) {
            (Some(Steer { direction, .. }), _) => {
                self.state.patrol.stalled = 0;
                direction
            }
            (None, Some(route)) if route.find_way => guided,
            (None, Some(route)) => {
                let start = &def.bodies[self.body.0].pose;
                self.state.patrol.steer(route, start, self.state.feet, settings.speed, &def.settings)
            }
            (None, None) => Vec2::ZERO,
        };
        let facing = match (settings.facing, driven) {
            (Facing::Fixed, _) => None,
            (Facing::Steered, Some(steer)) => Some(steer.facing.to_radians()),
            _ => (direction != Vec2::ZERO).then(|| direction.x.portable_atan2(direction.y)),
        };
        let acceleration = std::mem::take(&mut self.kick) / def.settings.dt();
        MoveInput {
            direction,
            facing,
            jump: driven.map_or(leaps, |steer| steer.jump),
            acceleration,
            root_velocity: None,
        }
    }

    /// Gives the story of the move, if it is `traced`.
    pub(super) fn make_move(
        &mut self,
        around: &Surroundings,
        scratch: &mut Scratch,
        traced: bool,
    ) -> Option<MoveTrace> {
        let (Self { mover, state, contacts, input, .. }, mut trace) = (self, None);
        let last_floor = state.floor;
        if traced {
            let (met, story) = mover.advance_tracing(state, input, around, scratch);
            (*contacts, trace) = (met, Some(story));
        } else {
            mover.advance_into(state, contacts, input, around, scratch);
        }
        mover.probe_ground(state, last_floor, around, scratch);
        trace
    }

    /// The same move, if no other character has a part in it.
    pub(super) fn plan_move(&self, around: &Surroundings, scratch: &mut Scratch) -> Option<PlannedMove> {
        let floor = self.state.floor.and_then(|floor| around.body_of(floor.collider));
        if self.is_crowded || floor.is_some_and(|body| around.def().character(body).is_some()) {
            return None;
        }
        let mut state = self.state;
        scratch.sight = Sight::default();
        let contacts = self.mover.advance(&mut state, &self.input, around, scratch);
        self.mover.probe_ground(&mut state, self.state.floor, around, scratch);
        (!scratch.sight.met_character).then_some(PlannedMove { state, contacts, sight: scratch.sight })
    }

    /// Whether no character that has moved since has come into the sight of a planned move.
    pub(super) fn can_keep(&self, planned: &PlannedMove, around: &Surroundings) -> bool {
        let (searched, mut is_clear) = (planned.sight.searched, true);
        around.world.visit_character_candidates(searched, self.mover.meets(around), |collider| {
            let other = around.body_of(collider).filter(|&other| other != self.body);
            is_clear &= !other.is_some_and(|other| around.reach_of(other, collider).overlaps(searched));
        });
        is_clear
    }

    /// A floor that vanishes or jumps away leaves its riders behind.
    pub(super) fn leave_vanished_floor(&mut self, world: &CollisionWorld) {
        let floor = self.state.ground().and_then(|floor| world.body_of(floor.collider));
        if floor
            .map(|body| &world.bodies()[body.0])
            .is_some_and(|floor| !floor.in_world() || floor.teleported)
        {
            self.state.floor_pose = None;
        }
    }

    /// A tick out of the world. Its floor goes on without it.
    pub(super) fn sit_out(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid) {
        self.contacts.clear();
        (self.state.floor_pose, self.steer, self.kick, self.ticks_still) = (None, None, Vec3::ZERO, 0);
        let old = world.bodies()[self.body.0];
        let state = BodyState {
            layer: old.layer,
            teleported: old.teleported,
            ..BodyState::at_rest(old.pose, old.status)
        };
        if state != old || *world.start(self.body) != old.pose {
            world.update(self.body, old.pose, state);
        }
        self.show_to_rapier(rigid, None);
    }

    /// Shows the move just made to the world, and to Rapier if a dynamic body may care.
    pub(super) fn show_move(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid, facing_before: f32) {
        let (old, pose, dt) =
            (world.bodies()[self.body.0], self.state.pose(), world.cooked().def.settings.dt());
        self.ticks_still =
            if pose == old.pose && !old.teleported { self.ticks_still.saturating_add(1) } else { 0 };
        let state = BodyState {
            pose,
            velocity: self.state.velocity,
            spin: Vec3::Y * wrapped_angle(self.state.facing - facing_before) / dt,
            contacts: self.contacts.len() as u32,
            impulse: 0.0,
            depth: self.contacts.iter().fold(0.0, |depth, contact| contact.depth.max(depth)),
            status: if self.ticks_still as f32 * dt > SLEEP_SECONDS { Status::Asleep } else { Status::Awake },
            ..old
        };
        world.update(self.body, old.pose, state);
        let cooked = &world.cooked().bodies[self.body.0];
        let near_dynamic = || {
            let bounds = cooked.bounds.transformed(&crate::geometry::affine(&pose));
            let reach = bounds.swept(old.pose.translation - pose.translation).grown(SHOWN_WITHIN);
            world.dynamic_candidates(reach).next().is_some()
        };
        let is_needed = !cooked.joints.is_empty() || (world.has_dynamic_colliders() && near_dynamic());
        self.show_to_rapier(rigid, is_needed.then_some([old.pose, pose]));
    }

    fn show_to_rapier(&mut self, rigid: &mut Rigid, path: Option<[Pose; 2]>) {
        if std::mem::replace(&mut self.is_shown, path.is_some()) || path.is_some() {
            rigid.send_character(self.body, path);
        }
    }
}
