//! All the characters of a world, moved one after another.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{
    CharacterContacts, CharacterState, Footing, MoveInput, MoveTrace, Mover, Push, Scratch, Surroundings,
    pushes,
};
use crate::events::Pairs;
use crate::parts::{Facing, Input, Steer, Take};
use crate::rigid::Rigid;
use crate::{BodyIndex, BodyState, ColliderIndex, Contact, CookedDef, Frame, WorldDef};

thread_local! {
    /// It holds nothing between moves, so it has no place in a checkpoint.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Clone)]
pub(crate) struct Crowd {
    /// In the order of their bodies.
    members: Vec<CrowdMember>,
}

#[derive(Clone)]
struct CrowdMember {
    body: BodyIndex,
    collider: ColliderIndex,
    mover: Arc<Mover>,
    state: CharacterState,
    contacts: CharacterContacts,
}

/// What acts on the characters in one tick.
pub(crate) struct Influences<'a> {
    /// The frame that the tick starts from.
    pub before: &'a Frame,
    pub takes: &'a [Take],
    pub forces: &'a [(BodyIndex, Vec3)],
    pub teleported: &'a [BodyIndex],
}

impl Crowd {
    pub fn new(cooked: &CookedDef, rigid: &Rigid) -> Self {
        let member = |body: BodyIndex| {
            let (character, pose) = (cooked.def.character(body)?, cooked.def.bodies[body.0].pose);
            let front = pose.rotation * Vec3::Z;
            let mut mover = Mover::new(&character.settings, &cooked.def);
            mover.body = Some(body);
            Some(CrowdMember {
                body,
                collider: character.collider,
                mover: Arc::new(mover),
                state: CharacterState::at(pose.translation.as_dvec3(), front.x.atan2(front.z)),
                contacts: CharacterContacts::new(),
            })
        };
        let mut crowd =
            Self { members: (0..cooked.def.bodies.len()).map(BodyIndex).filter_map(member).collect() };
        if let Some(surroundings) = crowd.surroundings(cooked, rigid, &[]) {
            SCRATCH.with_borrow_mut(|scratch| {
                for CrowdMember { mover, state, contacts, .. } in &mut crowd.members {
                    *contacts = mover.find_footing(state, &surroundings, scratch);
                    mover.probe_ground(state, &surroundings, scratch);
                }
            });
        }
        crowd
    }

    pub fn teleport(&mut self, body: BodyIndex, to: Vec3) {
        if let Some(CrowdMember { state, .. }) = self.members.iter_mut().find(|member| member.body == body) {
            (state.feet, state.footing, state.floor) = (to.as_dvec3(), Footing::Airborne, None);
        }
    }

    /// Moves every character, and gives the forces that they put on dynamic bodies. `limit_input` has the
    /// last word on each one's input.
    pub fn step(
        &mut self,
        cooked: &CookedDef,
        rigid: &mut Rigid,
        influences: &Influences,
        mut limit_input: impl FnMut(BodyIndex, &CharacterState, &mut MoveInput),
        traced: Option<BodyIndex>,
    ) -> (Vec<Push>, Option<MoveTrace>) {
        let (mut pushes, mut trace) = (Vec::new(), None);
        let Some(mut surroundings) = self.surroundings(cooked, rigid, influences.teleported) else {
            return (pushes, trace);
        };
        let struck = self.members.iter().any(|member| influences.before.bodies[member.body.0].impulse > 0.0);
        let rigid_contacts = if struck { rigid.contacts(cooked) } else { Vec::new() };
        for member in &mut self.members {
            member.contacts.clear();
            if !surroundings.bodies[member.body.0].in_world {
                // Its floor goes on without it.
                member.state.floor_pose = None;
                continue;
            }
            let mut input = member.move_input(cooked, influences, &rigid_contacts);
            limit_input(member.body, &member.state, &mut input);
            let CrowdMember { body, mover, state, contacts, .. } = member;
            // A floor that vanishes or jumps away leaves its riders behind.
            let gone = |floor: BodyIndex| {
                !surroundings.bodies[floor.0].in_world || influences.teleported.contains(&floor)
            };
            if state.ground().and_then(|floor| surroundings.body_of(floor.collider)).is_some_and(gone) {
                state.floor_pose = None;
            }
            SCRATCH.with_borrow_mut(|scratch| {
                if traced == Some(*body) {
                    let (met, traced_move) = mover.advance_tracing(state, &input, &surroundings, scratch);
                    (*contacts, trace) = (met, Some(traced_move));
                } else {
                    *contacts = mover.advance(state, &input, &surroundings, scratch);
                }
                mover.probe_ground(state, &surroundings, scratch);
            });
            pushes::by_character(mover, state, input.velocity(mover), contacts, &surroundings, &mut pushes);
            surroundings.place(*body, state.feet, state.facing);
            rigid.send_character(*body, state.pose());
        }
        (pushes, trace)
    }

    /// The characters' states, after adding what only they know to their bodies'.
    pub fn read(&self, bodies: &mut [BodyState]) -> Vec<(BodyIndex, CharacterState)> {
        for CrowdMember { body, state, contacts, .. } in &self.members {
            let body = &mut bodies[body.0];
            body.velocity = if body.in_world() { state.velocity } else { Vec3::ZERO };
            body.contacts += contacts.len() as u32;
            body.depth = contacts.iter().fold(body.depth, |depth, contact| depth.max(contact.depth));
        }
        self.members.iter().map(|member| (member.body, member.state)).collect()
    }

    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.members.iter().flat_map(|member| {
            member.contacts.iter().map(|contact| Contact {
                colliders: [member.collider, contact.collider],
                point: contact.point,
                normal: contact.normal,
                depth: contact.depth,
                impulse: 0.0,
            })
        })
    }

    /// The pairs of objects that touch. Each has one order, whichever of the two reports it.
    pub fn pairs(&self, def: &WorldDef) -> impl Iterator<Item = u64> {
        self.contacts().map(|contact| {
            let mut sides = contact.colliders.map(|collider| &def.colliders[collider.0]);
            sides.sort_by_key(|side| {
                let body = side.mount.body;
                (!def.is_dynamic(body), body.and_then(|body| def.character(body)).is_none(), body)
            });
            Pairs::key(def.owner(sides[0]), def.owner(sides[1]))
        })
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&*self.members)
    }

    /// `None` if there is nobody to move, so that a world without characters pays nothing.
    fn surroundings<'a>(
        &self,
        cooked: &'a CookedDef,
        rigid: &Rigid,
        teleported: &[BodyIndex],
    ) -> Option<Surroundings<'a>> {
        self.members.first()?;
        let mut views: Vec<_> = rigid.views().collect();
        teleported.iter().for_each(|body| views[body.0].before = views[body.0].pose);
        let mut surroundings = Surroundings::new(cooked, views);
        self.members
            .iter()
            .for_each(|member| surroundings.place(member.body, member.state.feet, member.state.facing));
        Some(surroundings)
    }
}

impl CrowdMember {
    fn move_input(
        &mut self,
        cooked: &CookedDef,
        influences: &Influences,
        rigid_contacts: &[Contact],
    ) -> MoveInput {
        let (def, settings) = (&cooked.def.bodies[self.body.0], &self.mover.settings);
        let driven =
            influences.takes.iter().rev().filter(|take| take.object == def.object).find_map(|take| {
                let Input::Drive(drive) = &take.input else { return None };
                drive.at(influences.before.tick.checked_sub(take.start)?)
            });
        let world = &cooked.def.settings;
        let direction = match (driven, &settings.route) {
            (Some(Steer { direction, .. }), _) => direction,
            (None, Some(route)) => {
                self.state.patrol.steer(route, &def.pose, self.state.feet, settings.speed, world)
            }
            (None, None) => Vec2::ZERO,
        };
        let facing = match (settings.facing, driven) {
            (Facing::Fixed, _) => None,
            (Facing::Steered, Some(steer)) => Some(steer.facing.to_radians()),
            _ => (direction != Vec2::ZERO).then(|| direction.x.atan2(direction.y)),
        };
        let force: Vec3 =
            influences.forces.iter().filter(|(on, _)| *on == self.body).map(|(_, force)| force).sum();
        MoveInput {
            direction,
            facing,
            jump: driven.is_some_and(|steer| steer.jump),
            acceleration: force / settings.mass
                + pushes::knock(cooked, self.body, rigid_contacts) / world.dt(),
        }
    }
}
