//! Explores the level breadth first, a wave of nodes at a time.
//!
//! The places of a wave are probed in parallel, against the graph as it was before the wave. The results are then
//! merged in order, so the graph does not depend on the number of threads. A place is probed once for each way in which
//! the mechanisms near it can stand, and its moves then serve every situation in which they stand so.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::graph::{Edge, Graph, NodeId};
use super::leaks::Escape;
use super::level::AuditLevel;
use super::machinery::{Arrangement, MechanismSet, members};
use super::outing::{Arrival, Destination, Outing};
use super::pilot::{Attempt, End, Pilot};
use super::places::{Address, Exit, Manner, Move, PlaceId, Places, Trail};
use super::probes;
use super::situations::{Outcome, Situation, SituationId, Situations, Unknown};
use super::snags::BlockedWalk;
use crate::analysis::Progress;
use crate::parts::Tick;

/// Exploring stops at this many places, which take about 300 MB, and at this many nodes.
pub(crate) const MOST_PLACES: usize = 400_000;
pub(crate) const MOST_NODES: usize = 1_500_000;
/// A walk from tile to tile zigzags, so against a deadline it counts for this share of its time.
const SHORTCUT: f32 = 0.75;
/// Within this many metres of the start, even a long edge is tried all along.
const HOME: f32 = 30.0;

/// A place to set off from, and how the mechanisms stand.
pub(crate) type Origin = (PlaceId, Arc<Arrangement>);

pub(crate) struct Explorer<'a> {
    pub level: &'a AuditLevel<'a>,
    pub progress: &'a Progress,
    pub places: Places,
    pub situations: Situations<'a>,
    pub graph: Graph,
    pub escapes: Vec<Escape>,
    pub stops: Vec<BlockedWalk>,
    /// Places that lead to floor which was left unexplored, because the graph was full.
    pub frontier: Vec<PlaceId>,
    /// Places beside long edges, which were not probed.
    pub passed_over: Vec<PlaceId>,
    pub has_too_many_states: bool,
    /// Falls through sensors. Each is a leak once it has been made with no rule to catch it.
    falls: Vec<Option<Escape>>,
    /// Where the character comes down when it is put at a point, or left at a place, in an arrangement.
    landings: HashMap<([u32; 3], usize), Option<PlaceId>>,
}

/// Where an edge leads, before it is a node.
struct Landing {
    place: PlaceId,
    situation: SituationId,
    elapsed: Tick,
    finishes: Option<u16>,
    is_teleport: bool,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(level: &'a AuditLevel<'a>, start: Vec3, progress: &'a Progress) -> Self {
        let (mut situations, first) = Situations::new(level, start);
        let mut places = Places::new(level, Pilot::new(level).put(start).0);
        let (arrangement, mut graph) = (level.as_built.clone(), Graph::default());
        let hurry = (!Arc::ptr_eq(&arrangement, &situations[first.state].arrangement)).then_some(first.ticks);
        graph.reach(PlaceId::START, situations.id(Situation { state: first.state, arrangement, hurry }), 0);
        places[PlaceId::START].is_reached = true;
        let (escapes, stops, frontier, passed_over, falls, landings) = Default::default();
        Self {
            level,
            progress,
            places,
            situations,
            graph,
            escapes,
            stops,
            frontier,
            passed_over,
            has_too_many_states: false,
            falls,
            landings,
        }
    }

    /// Finds the edges of every node that lacks some, and then of every node that those lead to.
    pub(crate) fn spread(&mut self) {
        while !self.progress.is_cancelled() {
            let wave = self.graph.next_wave();
            if wave.is_empty() {
                return;
            }
            self.probe(&wave);
            wave.into_iter().for_each(|node| self.expand(node));
        }
    }

    pub(crate) fn origin(&mut self, node: NodeId) -> Origin {
        let place = self.graph[node].place;
        (place, self.as_seen_from(place, self.graph[node].situation))
    }

    /// A situation's arrangement, with what goes round and round near a place standing as that place has it.
    fn as_seen_from(&mut self, place: PlaceId, situation: SituationId) -> Arc<Arrangement> {
        let (usual, place) = (&self.situations[situation].arrangement, &self.places[place]);
        let own = place.local() & self.situations.state_of(situation).cycling;
        if usual.agrees(&place.arrangement, own) {
            return usual.clone();
        }
        let mut poses = usual.poses.clone();
        members(own).for_each(|at| poses[at] = place.arrangement.poses[at].or(poses[at]));
        self.situations.arrangement(poses)
    }

    fn with_pose(&mut self, arrangement: &Arrangement, mechanism: usize, nth: usize) -> Arc<Arrangement> {
        let mut poses = arrangement.poses.clone();
        poses[mechanism] = Some(self.level.machinery.mechanisms[mechanism].poses[nth]);
        self.situations.arrangement(poses)
    }

    /// The mechanisms that made a difference, if a place has been probed in an arrangement that is as good as this.
    fn probed(&self, (place, arrangement): &Origin) -> Option<MechanismSet> {
        self.places[*place]
            .probed
            .iter()
            .find(|(known, near)| known.agrees(arrangement, *near))
            .map(|&(_, near)| near)
    }

    /// Probes the places of some nodes, with each platform that they come near in each of its poses.
    fn probe(&mut self, wave: &[NodeId]) {
        let (level, start) = (self.level, self.places[PlaceId::START].feet());
        let mut wanted = Vec::new();
        for &node in wave {
            let (id, cycling) =
                (self.graph[node].place, self.situations.state_of(self.graph[node].situation).cycling);
            let place = &self.places[id];
            if level.tiles.is_plain(place.tile()) && place.feet().distance(start) > HOME {
                self.graph[node].is_frontier = true;
                self.passed_over.push(id);
            } else {
                wanted.push((cycling & !place.local(), self.origin(node)));
            }
        }
        while !wanted.is_empty() && !self.progress.is_cancelled() {
            let (mut jobs, mut busy) = (Vec::new(), HashSet::new());
            for (varying, origin) in std::mem::take(&mut wanted) {
                let Some(near) = self.probed(&origin) else {
                    jobs.extend(busy.insert(origin.0).then(|| (origin.clone(), ())));
                    wanted.push((varying, origin));
                    continue;
                };
                for at in members(near & varying) {
                    let poses = 1..level.machinery.mechanisms[at].poses.len();
                    wanted.extend(poses.map(|nth| (0, (origin.0, self.with_pose(&origin.1, at, nth)))));
                }
            }
            let (results, _) = self.run(&jobs, |pilot, outing, ()| {
                pilot.near = 0;
                (probes::all_round(pilot, outing), pilot.near)
            });
            for (((id, arrangement), ()), (is_rim, near)) in jobs.into_iter().zip(results) {
                let place = &mut self.places[id];
                if place.probed.is_empty() {
                    self.progress.advance();
                }
                place.is_rim |= is_rim;
                place.probed.push((arrangement, near));
            }
        }
    }

    /// Runs `go` from each job's origin in parallel, merges what was found, and gives what each call returned.
    pub(crate) fn send<J: Sync, R: Send>(
        &mut self,
        jobs: &[(Origin, J)],
        go: impl Fn(&mut Pilot, &mut Outing, &J) -> R + Sync,
    ) -> Vec<R> {
        let (results, enriched) = self.run(jobs, go);
        enriched.into_iter().for_each(|place| self.graph.revisit(place));
        results
    }

    /// Also gives the places that have new moves.
    fn run<J: Sync, R: Send>(
        &mut self,
        jobs: &[(Origin, J)],
        go: impl Fn(&mut Pilot, &mut Outing, &J) -> R + Sync,
    ) -> (Vec<R>, Vec<PlaceId>) {
        let (level, places, progress) = (self.level, &self.places, self.progress);
        let outing = |pilot: &mut Pilot, ((from, arrangement), job): &(Origin, J)| {
            let mut outing = Outing::new(places, *from, arrangement);
            let result = (!progress.is_cancelled()).then(|| go(pilot, &mut outing, job))?;
            Some((*from, outing.arrivals, outing.escapes, outing.stops, result))
        };
        let outings: Vec<_> = jobs.par_iter().map_init(|| Pilot::new(level), outing).collect();
        let (mut results, mut enriched) = (Vec::new(), Vec::new());
        for (from, arrivals, escapes, stops, result) in outings.into_iter().flatten() {
            self.take_in(from, arrivals, &mut enriched);
            self.escapes.extend(escapes);
            self.stops.extend(stops);
            results.push(result);
        }
        (results, enriched)
    }

    fn take_in(&mut self, from: PlaceId, arrivals: Vec<Arrival>, enriched: &mut Vec<PlaceId>) {
        let mut last = from;
        for Arrival { onward, at, mut by } in arrivals {
            let before = if onward { last } else { from };
            match at {
                Destination::Known(place) => by.to = Some(place),
                Destination::New(new) => by.to = self.place_for(new.0, from, new.1),
                Destination::Elsewhere(escape) => {
                    by.trail
                        .iter_mut()
                        .for_each(|trail| trail.fall = escape.is_some().then_some(self.falls.len()));
                    self.falls.extend(escape.map(|escape| Some(*escape)));
                }
            }
            last = by.to.unwrap_or(before);
            if (last != before || !by.sensed().is_empty()) && self.places[before].learn(by) {
                enriched.push(before);
            }
        }
    }

    /// `None` if it is new and there is no room for it.
    fn place_for(&mut self, address: Address, parent: PlaceId, attempt: Attempt) -> Option<PlaceId> {
        let has_room = self.places.len() < MOST_PLACES;
        let place = self
            .places
            .find(&address)
            .or_else(|| has_room.then(|| self.places.add(address, parent, attempt)));
        if place.is_none() {
            self.frontier.push(parent);
            self.graph.at(parent).to_vec().into_iter().for_each(|node| self.graph[node].is_frontier = true);
        }
        place
    }

    /// Where the character comes down when it appears at a point. `None` if there is no room for it, or no floor.
    fn land(&mut self, from: PlaceId, feet: Vec3, arrangement: &Arc<Arrangement>) -> Option<PlaceId> {
        let key = (feet.to_array().map(f32::to_bits), Arc::as_ptr(arrangement).addr());
        if let Some(&known) = self.landings.get(&key) {
            return known;
        }
        let (level, pilot) = (self.level, &mut Pilot::new(self.level));
        let (mut attempt, contacts) = pilot.put_in(feet, arrangement);
        let is_crushed = contacts
            .iter()
            .any(|it| it.depth > level.radius * 0.25 && level.collider(it.collider).mount.body.is_some());
        pilot.hold(&mut attempt, glam::Vec2::ZERO, 1);
        let is_down =
            !is_crushed && pilot.land(&mut attempt, glam::Vec2::ZERO) == End::Down && attempt.is_grounded();
        // No inputs lead here.
        (attempt.near, attempt.inputs) = (MechanismSet::MAX, Vec::new());
        let place = is_down.then(|| self.place_for(Address::of(level, &attempt), from, attempt)).flatten();
        *self.landings.entry(key).or_insert(place)
    }

    /// Where a character that stands still at a place is once the mechanisms have come to an arrangement.
    fn carry(&mut self, id: PlaceId, to: &Arc<Arrangement>) -> Option<PlaceId> {
        let place = &self.places[id];
        if place.arrangement.agrees(to, place.local()) {
            return Some(id);
        }
        let floor = place.state.ground().and_then(|floor| self.level.collider(floor.collider).mount.body);
        let ride = floor.and_then(|body| place.arrangement.poses[body.0].zip(to.poses[body.0]));
        self.land(
            id,
            ride.map_or(place.feet(), |(from, to)| to * from.inverse_transform_point(place.feet())),
            to,
        )
    }

    /// Adds the moves of waiting at a place while a platform goes on to its next pose, or back to its last.
    fn add_waits(&mut self, node: NodeId) {
        let (id, cycling) =
            (self.graph[node].place, self.situations.state_of(self.graph[node].situation).cycling);
        let near = self.places[id].local();
        for at in members(near & cycling) {
            let (now, poses) = (self.origin(node).1, &self.level.machinery.mechanisms[at].poses);
            let nth =
                poses.iter().position(|&pose| Arrangement::key(&Some(pose)) == now.keys[at]).unwrap_or(0);
            for next in [(nth + 1) % poses.len(), nth.saturating_sub(1)] {
                let arrangement = self.with_pose(&now, at, next);
                let Some(to) = self.carry(id, &arrangement).filter(|&to| to != id) else { continue };
                let (inside, feet) = (self.places[to].inside(), self.places[to].feet());
                let sensed = Vec::from_iter((inside != self.places[id].inside()).then_some((inside, feet)));
                let trail =
                    Some(Box::new(Trail { manner: Manner::Wait, arrangement, near, sensed, fall: None }));
                self.places[id].learn(Move {
                    to: Some(to),
                    ticks: self.level.ticks(0.5),
                    crossed: None,
                    trail,
                });
            }
        }
    }

    fn expand(&mut self, node: NodeId) {
        self.add_waits(node);
        let (place, situation) = (self.graph[node].place, self.graph[node].situation);
        let ending = self.ending(situation);
        let deadline = ending.as_ref().map(|it| it.ticks);
        let mut edges = Vec::new();
        for by in (0..self.places[place].moves.len().min(u16::MAX.into())).map(Some).chain([None]) {
            let landing = match (by, &ending) {
                (Some(by), _) => self.make(node, by, deadline),
                (None, Some(ending)) => self.wait(place, ending),
                (None, None) => Ok(None),
            };
            let has_room = |it: &Landing| {
                self.graph.nodes.len() < MOST_NODES || self.graph.find(it.place, it.situation).is_some()
            };
            match landing {
                Ok(Some(landing)) if has_room(&landing) => {
                    let Landing { place: to, situation, elapsed, finishes, is_teleport } = landing;
                    let crossed = by.and_then(|by| self.places[place].moves[by].crossed);
                    self.places.link(place, Exit { to, crossed, is_teleport });
                    self.places[to].is_reached = true;
                    edges.push(Edge {
                        to: self.graph.reach(to, situation, elapsed),
                        by: by.map(|by| by as u16),
                        finishes,
                        is_teleport,
                    });
                }
                Ok(None) | Err(Unknown::Graze) => {}
                Ok(Some(_)) | Err(Unknown::TooManyStates) => {
                    (self.graph[node].is_frontier, self.has_too_many_states) = (true, true)
                }
            }
        }
        self.graph[node].edges = edges;
    }

    /// What a situation comes to of itself, if it does not last.
    fn ending(&mut self, id: SituationId) -> Option<Outcome> {
        let Situation { state, arrangement, hurry } = self.situations[id].clone();
        match hurry {
            Some(ticks) => Some(Outcome { state, ticks, teleport: None, finished: Vec::new() }),
            None if self.situations[state].logic.waiting.is_empty() => None,
            None => self
                .situations
                .outcome(state, &[], &arrangement)
                .inspect_err(|_| self.has_too_many_states = true)
                .ok(),
        }
    }

    fn goal_among(&self, outcome: &Outcome) -> Option<u16> {
        self.level.subject.goals.iter().position(|goal| outcome.finished.contains(goal)).map(|at| at as u16)
    }

    /// The end of a move from a node, if it can be made there in time.
    fn make(&mut self, node: NodeId, by: usize, deadline: Option<Tick>) -> Result<Option<Landing>, Unknown> {
        let (from, situation) = (self.graph[node].place, self.graph[node].situation);
        let (now, state) = (&self.situations[situation], self.situations.state_of(situation));
        let Move { to, ticks, ref trail, .. } = self.places[from].moves[by];
        let elapsed = deadline.map_or(0, |_| self.graph[node].elapsed + (ticks as f32 * SHORTCUT) as Tick);
        let applies = |trail: &Trail| {
            let is_waiting_in_vain = matches!(trail.manner, Manner::Wait)
                && trail.arrangement.differences(&self.places[from].arrangement)
                    & trail.near
                    & !state.cycling
                    != 0;
            let is_there =
                members(trail.near & state.cycling).all(|at| trail.arrangement.poses[at].is_some());
            trail.arrangement.agrees(&now.arrangement, trail.near & !state.cycling)
                && is_there
                && !is_waiting_in_vain
        };
        if deadline.is_some_and(|deadline| elapsed > deadline) || !trail.as_deref().is_none_or(applies) {
            return Ok(None);
        }
        let Some(trail) = trail.as_ref().filter(|trail| !trail.sensed.is_empty()) else {
            return Ok(to.map(|place| Landing {
                place,
                situation,
                elapsed,
                finishes: None,
                is_teleport: false,
            }));
        };
        // A lift that has left cannot be boarded, though it counts as being there.
        let left = members(now.arrangement.differences(&state.arrangement))
            .map(|at| self.level.machinery.mechanisms[at].sensors);
        let left = left.fold(0, |all, sensors| all | sensors) & !self.places[from].inside();
        if trail.sensed.iter().any(|(inside, _)| inside & left != 0) {
            return Ok(None);
        }
        let (before, fall) = (now.state, trail.fall);
        let outcome = self.situations.outcome(before, &trail.sensed, &trail.arrangement)?;
        let finishes = self.goal_among(&outcome);
        if outcome.teleport.is_some() {
            return self.wait(from, &outcome);
        }
        let Some(place) = to else {
            self.escapes.extend(fall.filter(|_| finishes.is_none()).and_then(|fall| self.falls[fall].take()));
            return Ok(finishes.map(|_| Landing {
                place: from,
                situation,
                elapsed,
                finishes,
                is_teleport: false,
            }));
        };
        let (situation, is_same) = self.after(situation, &outcome);
        Ok(Some(Landing {
            place,
            situation,
            elapsed: if is_same { elapsed } else { 0 },
            finishes,
            is_teleport: false,
        }))
    }

    /// The situation just after an event, and whether its clock is that of the one before.
    fn after(&mut self, before: SituationId, outcome: &Outcome) -> (SituationId, bool) {
        let Situation { state, arrangement, hurry } = self.situations[before].clone();
        let is_same = self.situations.are_alike(state, outcome.state);
        let is_at_rest = Arc::ptr_eq(&arrangement, &self.situations[outcome.state].arrangement);
        let hurry = (!is_at_rest).then(|| hurry.filter(|_| is_same).unwrap_or(outcome.ticks));
        (self.situations.id(Situation { state: outcome.state, arrangement, hurry }), is_same)
    }

    /// Where a character that does nothing more at a place is left by an outcome.
    fn wait(&mut self, from: PlaceId, outcome: &Outcome) -> Result<Option<Landing>, Unknown> {
        let (mut situation, mut finishes) =
            (self.situations.at_rest(outcome.state), self.goal_among(outcome));
        let arrangement = self.as_seen_from(from, situation);
        let place = match outcome.teleport {
            Some(feet) => self.land(from, feet, &arrangement),
            None => self.carry(from, &arrangement),
        };
        let Some(place) = place else { return Ok(None) };
        // It may have been carried into a trigger, or out of one.
        let sensed = [(self.places[place].inside(), self.places[place].feet())];
        if sensed[0].0 != self.situations[outcome.state].inside {
            let next = self.situations.outcome(outcome.state, &sensed, &arrangement)?;
            finishes = finishes.or(self.goal_among(&next));
            if let Some(feet) = next.teleport {
                let situation = self.situations.at_rest(next.state);
                let place = self.land(from, feet, &self.situations[situation].arrangement.clone());
                return Ok(place.map(|place| Landing {
                    place,
                    situation,
                    elapsed: 0,
                    finishes,
                    is_teleport: true,
                }));
            }
            situation = self.after(situation, &next).0;
        }
        Ok(Some(Landing { place, situation, elapsed: 0, finishes, is_teleport: outcome.teleport.is_some() }))
    }
}
