//! The states of a level's logic that the character can bring about, and how one leads to another.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::level::AuditLevel;
use super::machinery::{Arrangement, MechanismSet, Occupancy};
use super::pilot::Pilot;
use super::rehearsal::Rehearsal;
use crate::geometry::Pose;
use crate::parts::{ObjectId, Tick};
use crate::physics::{LogicState, Motion, route};

/// No more states than this are explored.
pub(crate) const MOST_STATES: usize = 2000;
/// Nor are any new ones, once the logic has been run for this many ticks.
const MOST_TICKS: u64 = 3_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateId(usize);

/// The level at rest, with the character in some of its sensors.
pub(crate) struct State {
    rehearsal: Rehearsal,
    pub logic: LogicState,
    pub arrangement: Arc<Arrangement>,
    pub cycling: MechanismSet,
    pub inside: Occupancy,
}

/// A state, or the while before it in which the mechanisms are still on their way there. For that while they count as
/// standing where they were, so a character that hurries gets through a door that is closing.
#[derive(Clone)]
pub(crate) struct Situation {
    pub state: StateId,
    pub arrangement: Arc<Arrangement>,
    /// How many ticks it lasts, if it is such a while.
    pub hurry: Option<Tick>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SituationId(pub u32);

/// What comes of an event, or of waiting.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub state: StateId,
    pub ticks: Tick,
    /// Where a rule has put the character.
    pub teleport: Option<Vec3>,
    pub finished: Vec<ObjectId>,
}

/// Why an event has no outcome.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unknown {
    /// It grazed a trigger too finely to be sure of.
    Graze,
    TooManyStates,
}

type StateKey = (LogicState, Vec<u64>, MechanismSet, Occupancy);

pub(crate) struct Situations<'a> {
    level: &'a AuditLevel<'a>,
    pub states: Vec<State>,
    all: Vec<Situation>,
    state_ids: HashMap<StateKey, StateId>,
    ids: HashMap<(StateId, Vec<u64>, Option<Tick>), SituationId>,
    arrangements: HashMap<Vec<u64>, Arc<Arrangement>>,
    /// For a state and the changes of occupancy in it. With no changes, what comes of waiting.
    outcomes: HashMap<(StateId, Vec<Occupancy>), Outcome>,
    ticks: u64,
}

impl std::ops::Index<SituationId> for Situations<'_> {
    type Output = Situation;

    fn index(&self, id: SituationId) -> &Situation {
        &self.all[id.0 as usize]
    }
}

impl std::ops::Index<StateId> for Situations<'_> {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id.0]
    }
}

impl<'a> Situations<'a> {
    /// Gives what the level does of itself at the start, too.
    pub(crate) fn new(level: &'a AuditLevel<'a>, start: Vec3) -> (Self, Outcome) {
        let (states, all, state_ids, ids, outcomes) = Default::default();
        let arrangements = HashMap::from([(level.as_built.keys.clone(), level.as_built.clone())]);
        let mut situations = Self { level, states, all, state_ids, ids, arrangements, outcomes, ticks: 0 };
        let mut rehearsal = Rehearsal::new(level, start);
        rehearsal.visit(start, &level.as_built);
        rehearsal.settle(level);
        let first = situations.conclude(rehearsal);
        (situations, first)
    }

    pub(crate) fn state_of(&self, id: SituationId) -> &State {
        &self[self[id].state]
    }

    /// How many states differ in more than where the character is.
    pub(crate) fn count(&self) -> usize {
        self.state_ids
            .keys()
            .map(|(logic, poses, cycling, _)| (logic, poses, cycling))
            .collect::<std::collections::HashSet<_>>()
            .len()
    }

    pub(crate) fn arrangement(&mut self, poses: Vec<Option<Pose>>) -> Arc<Arrangement> {
        let (keys, cooked) = (poses.iter().map(Arrangement::key).collect(), self.level.world.cooked());
        self.arrangements.entry(keys).or_insert_with(|| Arc::new(Arrangement::new(cooked, poses))).clone()
    }

    pub(crate) fn id(&mut self, situation: Situation) -> SituationId {
        *self
            .ids
            .entry((situation.state, situation.arrangement.keys.clone(), situation.hurry))
            .or_insert_with(|| {
                self.all.push(situation);
                SituationId(self.all.len() as u32 - 1)
            })
    }

    pub(crate) fn at_rest(&mut self, state: StateId) -> SituationId {
        self.id(Situation { state, arrangement: self[state].arrangement.clone(), hurry: None })
    }

    /// Whether two states differ only in where the character is.
    pub(crate) fn are_alike(&self, a: StateId, b: StateId) -> bool {
        let (a, b) = (&self[a], &self[b]);
        a.logic == b.logic && a.cycling == b.cycling && Arc::ptr_eq(&a.arrangement, &b.arrangement)
    }

    /// What comes of the character's going through some changes of occupancy, in an arrangement; or with none, of its waiting.
    pub(crate) fn outcome(
        &mut self,
        state: StateId,
        sensed: &[(Occupancy, Vec3)],
        arrangement: &Arc<Arrangement>,
    ) -> Result<Outcome, Unknown> {
        let (level, key) = (self.level, (state, sensed.iter().map(|it| it.0).collect()));
        if let Some(known) = self.outcomes.get(&key) {
            return Ok(known.clone());
        } else if self.states.len() >= MOST_STATES || self.ticks > MOST_TICKS {
            return Err(Unknown::TooManyStates);
        }
        let (mut rehearsal, pilot) = (self[state].rehearsal.resumed(), &mut Pilot::new(level));
        for &(inside, feet) in sensed {
            rehearsal.visit(feet, arrangement);
            if rehearsal.was_teleported {
                break;
            } else if inside & !pilot.put_in(rehearsal.feet(), arrangement).0.inside != 0 {
                return Err(Unknown::Graze);
            }
        }
        if sensed.is_empty() {
            rehearsal.wait(level)
        } else {
            rehearsal.settle(level)
        }
        let outcome = self.conclude(rehearsal);
        Ok(self.outcomes.entry(key).or_insert(outcome).clone())
    }

    fn conclude(&mut self, rehearsal: Rehearsal) -> Outcome {
        let (level, cycling) = (self.level, rehearsal.cycling());
        let pose = |(at, mechanism): (usize, &super::machinery::Mechanism)| {
            let body = Some(&rehearsal.world.frame().bodies[at]).filter(|it| it.in_world())?;
            let away = |pose: &Pose| {
                [Vec3::ZERO, Vec3::X, Vec3::Z]
                    .map(|it| (*pose * it).distance(body.pose * it))
                    .into_iter()
                    .fold(0.0, f32::max)
            };
            let nearest = mechanism.poses.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
            // What goes round and round can be stopped anywhere, and would make states without end.
            let repeats =
                matches!(&level.subject.def.bodies[at].motion, Motion::Kinematic(it) if route::repeats(it));
            Some(if cycling >> at & 1 == 1 {
                mechanism.poses[0]
            } else if repeats || away(nearest) < 0.01 {
                *nearest
            } else {
                body.pose
            })
        };
        let arrangement = self.arrangement(level.machinery.mechanisms.iter().enumerate().map(pose).collect());
        let inside = Pilot::new(level).put_in(rehearsal.feet(), &arrangement).0.inside;
        let logic = rehearsal.world.logic_state();
        let (ticks, teleport, finished) =
            (rehearsal.ticks, rehearsal.was_teleported.then(|| rehearsal.feet()), rehearsal.finished.clone());
        self.ticks += u64::from(ticks);
        let state = *self
            .state_ids
            .entry((logic.clone(), arrangement.keys.clone(), cycling, inside))
            .or_insert_with(|| {
                self.states.push(State { rehearsal, logic, arrangement, cycling, inside });
                StateId(self.states.len() - 1)
            });
        Outcome { state, ticks, teleport, finished }
    }
}
