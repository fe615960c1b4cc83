//! Drives the real mover, and logs the inputs so that a take can repeat them.

use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::level::AuditLevel;
use super::machinery::{Arrangement, MechanismSet, Occupancy};
use super::math::ray;
use crate::parts::{Facing, Steer, Tick};
use crate::physics::character::{CharacterContacts, MoveInput, Scratch, Surroundings};
use crate::physics::{CharacterState, Footing};
use std::sync::Arc;

/// A flight that has not ended after this many seconds is given up.
const LONGEST_FLIGHT: f32 = 30.0;
/// A character that is off the floor and moves less than this in a tick, in metres, is wedged.
const WEDGED: f64 = 1e-6;

/// Run-length encoded inputs: each with the number of ticks that it is held.
pub(crate) type InputLog = Vec<(Steer, Tick)>;

pub(crate) fn walk(direction: Vec2) -> Steer {
    Steer { direction, ..Steer::default() }
}

/// One try at moving the character from a known state, with the inputs so far.
#[derive(Clone)]
pub(crate) struct Attempt {
    pub state: CharacterState,
    pub inputs: InputLog,
    /// The character's feet at each tick, from the last tick on a floor.
    pub flight: Vec<Vec3>,
    /// The point of floor that the character last stood on. On an edge, its feet are beyond this point.
    pub foothold: Vec3,
    /// Where the feet were when the character first passed through a drawn surface.
    pub crossed: Option<Vec3>,
    pub arrangement: Arc<Arrangement>,
    /// The mechanisms that could have got in its way.
    pub near: MechanismSet,
    pub inside: Occupancy,
    /// Each change of that, with where the feet were.
    pub sensed: Vec<(Occupancy, Vec3)>,
    pub ticks: Tick,
    /// The last tick at which it was off the floor.
    pub last_flight: Option<Tick>,
    /// How many ticks in a row the character has not moved.
    still: u32,
}

impl Attempt {
    pub(crate) fn new(state: CharacterState, arrangement: &Arc<Arrangement>, inside: Occupancy) -> Self {
        let (flight, foothold) = (vec![state.feet.as_vec3()], foothold(&state));
        Self {
            state,
            inputs: InputLog::new(),
            flight,
            foothold,
            crossed: None,
            arrangement: arrangement.clone(),
            near: 0,
            inside,
            sensed: Vec::new(),
            ticks: 0,
            last_flight: None,
            still: 0,
        }
    }

    /// Whether it has gone into a kill volume or the like.
    pub(crate) fn is_taken(&self, level: &AuditLevel) -> bool {
        self.sensed.last().is_some_and(|&(inside, _)| inside & level.machinery.fatal != 0)
    }

    pub(crate) fn feet(&self) -> Vec3 {
        self.state.feet.as_vec3()
    }

    pub(crate) fn is_grounded(&self) -> bool {
        self.state.footing == Footing::Grounded
    }

    /// Whether the character is on a floor, or is wedged where it will never get to one.
    pub(crate) fn is_down(&self) -> bool {
        self.is_grounded() || self.still > 2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Down,
    FellOut,
    /// Still in the air, as on a bounce pad.
    GivenUp,
    /// A rule takes it elsewhere.
    Taken,
}

/// Steps attempts with the mover. Each thread has its own, for the scratch memory.
pub(crate) struct Pilot<'a> {
    pub level: &'a AuditLevel<'a>,
    /// The mechanisms that could have got in the way of any of its attempts.
    pub near: MechanismSet,
    scratch: Scratch,
    moves: u64,
}

impl Drop for Pilot<'_> {
    fn drop(&mut self) {
        self.level.moves.fetch_add(self.moves, Relaxed);
    }
}

impl<'a> Pilot<'a> {
    pub(crate) fn new(level: &'a AuditLevel<'a>) -> Self {
        Self { level, near: 0, scratch: Scratch::default(), moves: 0 }
    }

    /// Places the character at rest, as a simulation starts it, and gives its contacts there.
    pub(crate) fn put(&mut self, feet: Vec3) -> (Attempt, CharacterContacts) {
        self.put_in(feet, &self.level.as_built)
    }

    pub(crate) fn put_in(
        &mut self,
        feet: Vec3,
        arrangement: &Arc<Arrangement>,
    ) -> (Attempt, CharacterContacts) {
        let (level, mut state) = (self.level, CharacterState::at(feet.as_dvec3(), 0.0));
        let contacts =
            level.mover.find_footing(&mut state, &Surroundings::of(&arrangement.world), &mut self.scratch);
        let inside = level.machinery.sense(
            &arrangement.world,
            &level.standing(feet),
            level.room(feet, 0.0),
            &contacts,
        );
        (Attempt::new(state, arrangement, inside), contacts)
    }

    fn sense(&mut self, attempt: &mut Attempt, contacts: &CharacterContacts) {
        let (level, feet) = (self.level, attempt.feet());
        let room = level.room(feet, level.character.snap.max(level.pace()));
        attempt.near |= level.machinery.near(room);
        self.near |= attempt.near;
        let inside = level.machinery.sense(&attempt.arrangement.world, &level.standing(feet), room, contacts);
        if inside != attempt.inside && !attempt.is_taken(level) {
            attempt.inside = inside;
            attempt.sensed.push((inside, feet));
        }
    }

    pub(crate) fn step(&mut self, attempt: &mut Attempt, steer: Steer) -> CharacterContacts {
        match attempt.inputs.last_mut() {
            Some((last, ticks)) if *last == steer => *ticks += 1,
            _ => attempt.inputs.push((steer, 1)),
        }
        let (level, before) = (self.level, attempt.state.feet);
        let Steer { direction, jump, .. } = steer.as_recorded();
        let turns = level.character.facing != Facing::Fixed && direction != Vec2::ZERO;
        let facing = turns.then(|| direction.x.atan2(direction.y));
        let intent = MoveInput { direction, facing, jump, ..MoveInput::default() };
        let around = Surroundings::of(&attempt.arrangement.world);
        let contacts = level.mover.advance(&mut attempt.state, &intent, &around, &mut self.scratch);
        self.moves += 1;
        attempt.ticks += 1;
        if !level.machinery.is_empty() {
            self.sense(attempt, &contacts);
        }

        let moved = attempt.state.feet - before;
        attempt.still = if moved.length_squared() < WEDGED * WEDGED { attempt.still + 1 } else { 0 };
        if attempt.is_grounded() {
            attempt.flight.clear();
            attempt.foothold = foothold(&attempt.state);
        } else {
            attempt.last_flight = Some(attempt.ticks);
        }
        attempt.flight.push(attempt.feet());
        if attempt.crossed.is_none() && attempt.still == 0 && !level.scenery.triangles.is_empty() {
            let (before, moved) = (before.as_vec3(), moved.as_vec3());
            let hit = ray(&level.scenery, before + level.character.centre(), moved, 1.0);
            attempt.crossed = hit.map(|hit| before + moved * hit.distance);
        }
        contacts
    }

    pub(crate) fn hold(&mut self, attempt: &mut Attempt, direction: Vec2, ticks: Tick) {
        (0..ticks).for_each(|_| _ = self.step(attempt, walk(direction)));
    }

    /// Holds a direction until the character has landed, or is sure never to land.
    pub(crate) fn land(&mut self, attempt: &mut Attempt, direction: Vec2) -> End {
        let plan = self.level.bounds.grown(self.level.height + self.level.radius);
        for _ in 0..self.level.ticks(LONGEST_FLIGHT) {
            if attempt.is_taken(self.level) {
                return End::Taken;
            } else if attempt.is_down() {
                return End::Down;
            }
            let feet = attempt.feet();
            let out = (feet - feet.clamp(plan.min, plan.max)).xz();
            let leaving = out.dot(attempt.state.velocity.xz()) > 0.0 && out.dot(direction) >= 0.0;
            // There may be a kill volume below.
            if (leaving && self.level.machinery.sensors.is_empty()) || self.level.is_below(feet) {
                return End::FellOut;
            }
            self.step(attempt, walk(direction));
        }
        End::GivenUp
    }

    pub(crate) fn jump(&mut self, attempt: &mut Attempt, direction: Vec2) -> End {
        self.step(attempt, Steer { jump: true, ..walk(direction) });
        self.land(attempt, direction)
    }

    /// Continues a fall until the character is below the whole level.
    pub(crate) fn fall_out(&mut self, attempt: &mut Attempt) {
        let steer = walk(attempt.inputs.last().map_or(Vec2::ZERO, |(steer, _)| steer.direction));
        for _ in 0..self.level.ticks(LONGEST_FLIGHT) {
            if self.level.is_below(attempt.feet()) {
                return;
            }
            self.step(attempt, steer);
        }
    }

    /// The steering direction and the number of ticks of a straight walk that ends exactly at `to`.
    pub(crate) fn course(&self, attempt: &Attempt, to: Vec2) -> (Vec2, Tick) {
        let way = (to - attempt.feet().xz()) / self.level.pace();
        let ticks = way.length().ceil().max(1.0);
        (way / ticks, ticks as Tick)
    }

    /// Replays inputs, and gives the state before the first tick and after each.
    pub(crate) fn follow(
        &mut self,
        attempt: &mut Attempt,
        steers: impl Iterator<Item = Steer>,
    ) -> Vec<CharacterState> {
        let mut states = vec![attempt.state];
        for steer in steers {
            self.step(attempt, steer);
            states.push(attempt.state);
        }
        states
    }
}

pub(crate) fn foothold(state: &CharacterState) -> Vec3 {
    state.floor.map_or(state.feet.as_vec3(), |floor| floor.point)
}

pub(crate) fn each_tick(inputs: &InputLog) -> impl Iterator<Item = Steer> {
    inputs.iter().flat_map(|&(steer, ticks)| std::iter::repeat_n(steer, ticks as usize))
}
