//! All the characters of a world, moved one after another.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};

use super::{
    CharacterContacts, CharacterState, Footing, MoveInput, MoveTrace, Mover, Scratch, Surroundings, pushes,
};
use crate::geometry::{Pose, wrapped_angle};
use crate::parts::{Facing, RouteCommand, Steer, Tick};
use crate::rigid::Rigid;
use crate::{
    BodyIndex, BodyState, ColliderIndex, CollisionWorld, Contact, CookedDef, Rows, Slots, Status, WorldDef,
};

/// Rapier is shown a character that is within this many metres of where a dynamic body is heading. Too low
/// and a body that is struck within the tick can enter a character before Rapier knows of it.
const SHOWN_WITHIN: f32 = 0.5;
/// A character that has stood still for this many seconds is reported as asleep, as a body is.
const SLEEP_SECONDS: f32 = 0.5;

thread_local! {
    /// It holds nothing between moves, so it has no place in a checkpoint.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Clone, Default)]
pub(crate) struct Crowd {
    /// In the order of their bodies.
    members: Vec<Member>,
    /// For each body, its place among the members.
    member_of: Slots<usize>,
    /// The members in the order that they move in.
    order: Vec<usize>,
    /// For each body, as [`Surroundings`] wants them.
    stances: Vec<Option<(DVec3, f32)>>,
}

#[derive(Clone)]
struct Member {
    body: BodyIndex,
    collider: ColliderIndex,
    mover: Arc<Mover>,
    state: CharacterState,
    contacts: CharacterContacts,
    ticks_still: Tick,
    /// Whether Rapier may have it enabled.
    is_shown: bool,
    /// What it is told for the coming tick, in place of its route.
    steer: Option<Steer>,
    /// The direction that finding the way has given it for the coming tick, and whether it jumps.
    guidance: (Vec2, bool),
    /// The change in its velocity from zones, knocks and pushes in the coming tick, in m/s.
    kick: Vec3,
    driver: pushes::Driver,
}

impl Crowd {
    pub(crate) fn spawn(&mut self, world: &mut CollisionWorld, rows: &Rows) {
        let cooked = world.cooked().clone();
        let member = |body: BodyIndex| {
            let (character, pose) = (cooked.def.character(body)?, cooked.def.bodies[body.0].pose);
            let mut mover = Mover::new(&character.settings, &cooked.def);
            mover.body = Some(body);
            Some(Member {
                body,
                collider: character.collider,
                mover: Arc::new(mover),
                state: CharacterState::at(pose.translation.as_dvec3(), facing_of(pose.rotation)),
                contacts: CharacterContacts::new(),
                ticks_still: 0,
                is_shown: true,
                steer: None,
                guidance: Default::default(),
                kick: Vec3::ZERO,
                driver: Default::default(),
            })
        };
        let mut new: Vec<_> = rows.bodies().filter_map(member).collect();
        if new.is_empty() {
            return;
        }
        self.stances.resize(cooked.def.bodies.len(), None);
        new.iter().for_each(|it| self.stances[it.body.0] = Some((it.state.feet, it.state.facing)));
        for Member { body, mover, state, contacts, .. } in &mut new {
            let surroundings = Surroundings::among(world, &self.stances);
            SCRATCH.with_borrow_mut(|scratch| {
                *contacts = mover.find_footing(state, &surroundings, scratch);
                mover.probe_ground(state, None, &surroundings, scratch);
            });
            let depth = contacts.iter().map(|contact| contact.depth).fold(0.0, f32::max);
            world.count_contacts(
                *body,
                crate::ContactTotals { contacts: contacts.len() as u32, impulse: 0.0, depth },
            );
        }
        let at = self.members.partition_point(|member| member.body.0 < rows.bodies.start);
        self.members.splice(at..at, new);
        self.index(&cooked.def);
    }

    pub(crate) fn despawn(&mut self, def: &WorldDef, rows: &Rows) {
        let count = self.members.len();
        self.members.retain(|member| !rows.has_body(member.body));
        if self.members.len() != count {
            self.member_of.remove(&rows.bodies);
            self.index(def);
        }
        for Member { state, .. } in &mut self.members {
            if state.floor.take_if(|floor| rows.has_collider(floor.collider)).is_some() {
                (state.footing, state.floor_pose) = (Footing::Airborne, None);
            }
        }
    }

    fn index(&mut self, def: &WorldDef) {
        self.members.iter().enumerate().for_each(|(at, member)| self.member_of.insert(member.body.0, at));
        self.order.clear();
        self.order.extend(0..self.members.len());
        self.order.sort_unstable_by_key(|&at| def.rank(self.members[at].body));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn member(&mut self, body: BodyIndex) -> Option<&mut Member> {
        self.member_of.get(body.0).map(|&at| &mut self.members[at])
    }

    pub(crate) fn state(&self, body: BodyIndex) -> Option<&CharacterState> {
        self.member_of.get(body.0).map(|&at| &self.members[at].state)
    }

    /// In the order of their bodies.
    pub(crate) fn states(&self) -> impl Iterator<Item = (BodyIndex, CharacterState)> {
        self.members.iter().map(|member| (member.body, member.state))
    }

    pub(crate) fn teleport(&mut self, body: BodyIndex, to: Vec3, rotation: Option<Quat>) {
        let Some(Member { state, .. }) = self.member(body) else { return };
        (state.feet, state.footing, state.floor) = (to.as_dvec3(), Footing::Airborne, None);
        state.facing = rotation.map_or(state.facing, facing_of);
        self.stances[body.0] = Some((state.feet, state.facing));
    }

    /// Takes away all its speed.
    pub(crate) fn halt(&mut self, body: BodyIndex) {
        if let Some(Member { state, kick, .. }) = self.member(body) {
            *state = CharacterState { patrol: state.patrol, ..CharacterState::at(state.feet, state.facing) };
            *kick = Vec3::ZERO;
        }
    }

    pub(crate) fn command_route(&mut self, body: BodyIndex, command: RouteCommand) {
        self.member(body).into_iter().for_each(|member| member.state.patrol.obey(command));
    }

    /// In the order that they move in, each with the contacts of its last move.
    pub(crate) fn in_order(&self) -> impl Iterator<Item = (BodyIndex, &CharacterState, &CharacterContacts)> {
        self.order.iter().map(|&at| &self.members[at]).map(|it| (it.body, &it.state, &it.contacts))
    }

    /// A character that is left to its route in the coming tick.
    pub(crate) fn on_route(&mut self, body: BodyIndex) -> Option<(&mut CharacterState, &CharacterContacts)> {
        self.member(body).filter(|it| it.steer.is_none()).map(|it| (&mut it.state, &it.contacts))
    }

    /// For the coming tick only.
    pub(crate) fn guide(&mut self, body: BodyIndex, direction: Vec2, jump: bool) {
        self.member(body).into_iter().for_each(|member| member.guidance = (direction, jump));
    }

    /// For the coming tick only.
    pub(crate) fn steer(&mut self, body: BodyIndex, steer: Steer) {
        if let Some(member) = self.member(body) {
            member.steer = Some(steer);
        }
    }

    /// Changes a character's velocity over the coming tick, in m/s.
    pub(crate) fn kick(&mut self, body: BodyIndex, change: Vec3) {
        if let Some(member) = self.member(body) {
            member.kick += change;
        }
    }

    /// Moves every character, and has each push the dynamic bodies that it meets. `limit_input` has the last
    /// word on each one's input. Gives the story of the move of the one that is `traced`.
    pub(crate) fn step(
        &mut self,
        world: &mut CollisionWorld,
        rigid: &mut Rigid,
        mut limit_input: impl FnMut(&CookedDef, BodyIndex, &CharacterState, &mut MoveInput),
        traced: Option<BodyIndex>,
    ) -> Option<MoveTrace> {
        self.members.first()?;
        SCRATCH.with_borrow_mut(|scratch| {
            let mut trace = None;
            for &at in &self.order {
                let member = &mut self.members[at];
                let (body, facing) = (member.body, member.state.facing);
                if !world.bodies()[body.0].in_world() {
                    member.sit_out(world, rigid);
                    continue;
                }
                let mut input = member.take_input(&world.cooked().def);
                limit_input(world.cooked(), body, &member.state, &mut input);
                member.leave_vanished_floor(world);
                member.driver.age(world.cooked().def.settings.dt());
                let surroundings = Surroundings::among(world, &self.stances);
                let Member { mover, state, contacts, .. } = member;
                let last_floor = state.floor;
                if traced == Some(body) {
                    let (met, story) = mover.advance_tracing(state, &input, &surroundings, scratch);
                    (*contacts, trace) = (met, Some(story));
                } else {
                    *contacts = mover.advance(state, &input, &surroundings, scratch);
                }
                mover.probe_ground(state, last_floor, &surroundings, scratch);
                if world.has_dynamic_colliders() {
                    pushes::by_character(mover, state, input.velocity(mover), contacts, &surroundings, rigid);
                }
                self.stances[body.0] = Some((state.feet, state.facing));
                member.show_move(world, rigid, facing);
            }
            trace
        })
    }

    /// Has the bodies that struck characters in Rapier's step knock them in the coming tick. `world` has yet to
    /// be shown that step.
    pub(crate) fn take_knocks(&mut self, world: &CollisionWorld, rigid: &Rigid) {
        if self.is_empty() {
            return;
        }
        for mut knock in
            rigid.contacts().iter().filter_map(|contact| pushes::Knock::at(contact, world, rigid))
        {
            if let Some(member) = self.member(knock.character) {
                member.driver.limit(&mut knock);
                member.kick += knock.kick(&world.cooked().def, &member.mover, &member.state, member.kick);
            }
        }
    }

    pub(crate) fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.order.iter().map(|&at| &self.members[at]).flat_map(|member| {
            member.contacts.iter().map(|contact| Contact {
                colliders: [member.collider, contact.collider],
                point: contact.point,
                normal: contact.normal,
                depth: contact.depth,
                impulse: 0.0,
            })
        })
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.members) + size_of_val(&*self.stances)
    }
}

/// In radians about Y.
fn facing_of(rotation: Quat) -> f32 {
    let front = rotation * Vec3::Z;
    front.x.atan2(front.z)
}

impl Member {
    fn take_input(&mut self, def: &WorldDef) -> MoveInput {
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
            _ => (direction != Vec2::ZERO).then(|| direction.x.atan2(direction.y)),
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

    /// A floor that vanishes or jumps away leaves its riders behind.
    fn leave_vanished_floor(&mut self, world: &CollisionWorld) {
        let floor = self.state.ground().and_then(|floor| world.body_of(floor.collider));
        if floor
            .map(|body| &world.bodies()[body.0])
            .is_some_and(|floor| !floor.in_world() || floor.teleported)
        {
            self.state.floor_pose = None;
        }
    }

    /// A tick out of the world. Its floor goes on without it.
    fn sit_out(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid) {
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
    fn show_move(&mut self, world: &mut CollisionWorld, rigid: &mut Rigid, facing_before: f32) {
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
