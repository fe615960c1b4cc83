//! All the characters of a world, moved one after another.
//!
//! On several threads, each move is first planned as if the others stood still. A plan is kept only if no other
//! character is in its sight, before or after their moves, so the result is that of one thread to the bit.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};

use super::member::{Member, PlannedMove};
use super::{
    CharacterContacts, CharacterState, Footing, MoveInput, MoveTrace, Mover, Scratch, Surroundings, pushes,
};
use crate::geometry::PortableMath;
use crate::parts::{RouteCommand, Steer};
use crate::rigid::Rigid;
use crate::{BodyIndex, CollisionWorld, Contact, CookedDef, Rows, Slots, WorldDef, parallel};

/// Waking a thread takes as long as about this many moves.
const LEAST_SHARE: usize = 24;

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
                input: MoveInput::default(),
                is_crowded: false,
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
        for &at in &self.order {
            let member = &mut self.members[at];
            if world.bodies()[member.body.0].in_world() {
                member.input = member.take_input(&world.cooked().def);
                limit_input(world.cooked(), member.body, &member.state, &mut member.input);
                member.leave_vanished_floor(world);
                member.driver.age(world.cooked().def.settings.dt());
            }
        }
        let plans = self.plan_moves(world);
        let mut plans = plans.iter().flatten();
        SCRATCH.with_borrow_mut(|scratch| {
            let mut trace = None;
            for &at in &self.order {
                let (member, plan) = (&mut self.members[at], plans.next().and_then(Option::as_ref));
                let (body, facing, is_traced) =
                    (member.body, member.state.facing, traced == Some(member.body));
                if !world.bodies()[body.0].in_world() {
                    member.sit_out(world, rigid);
                    continue;
                }
                let around = Surroundings::among(world, &self.stances);
                if let Some(plan) = plan.filter(|plan| !is_traced && member.can_keep(plan, &around)) {
                    (member.state, member.contacts) = (plan.state, plan.contacts.clone());
                } else {
                    scratch.sight.met_character = false;
                    trace = member.make_move(&around, scratch, is_traced).or(trace);
                    member.is_crowded = scratch.sight.met_character;
                }
                let Member { mover, state, contacts, input, .. } = member;
                if world.has_dynamic_colliders() {
                    pushes::by_character(mover, state, input.velocity(mover), contacts, &around, rigid);
                }
                self.stances[body.0] = Some((state.feet, state.facing));
                member.show_move(world, rigid, facing);
            }
            trace
        })
    }

    /// In the order of moving, a list for each thread's share. Empty if threads would not pay.
    fn plan_moves(&self, world: &CollisionWorld) -> Vec<Vec<Option<PlannedMove>>> {
        let shares @ 2.. = parallel::shares(self.order.len(), LEAST_SHARE) else { return Vec::new() };
        let around = Surroundings::among(world, &self.stances);
        parallel::map(self.order.chunks(self.order.len().div_ceil(shares)), |share| {
            SCRATCH.with_borrow_mut(|scratch| {
                let plan = |member: &Member| {
                    world.bodies()[member.body.0].in_world().then(|| member.plan_move(&around, scratch))?
                };
                share.iter().map(|&at| &self.members[at]).map(plan).collect()
            })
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
    front.x.portable_atan2(front.z)
}
