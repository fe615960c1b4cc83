//! Plays the level: finds a way through the graph, and follows it in the whole simulation.
//!
//! The graph knows nothing of guards, loose bodies or exact times. So each leg is tried on a copy of the world, and
//! tried again after a wait if it fails. A leg that never works is struck out, and another way is found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::driver::Driver;
use super::explore::Explorer;
use super::graph::{Edge, NodeId};
use super::machinery::{Arrangement, MechanismSet, members};
use super::pilot::{Pilot, each_tick};
use super::places::{Manner, Move, Place, PlaceId};
use super::replay::{Replay, Witness};
use crate::parts::{ObjectId, Tick};
use crate::physics::{Motion, route};

/// This many ways are tried.
const MOST_WAYS: u32 = 8;
/// A leg is tried again for this many seconds, or for a whole round of the slowest platform.
const PATIENCE: f32 = 10.0;
const RETRY: f32 = 0.15;
/// Mechanisms are waited for for this many seconds at most.
const LONGEST_WAIT: f32 = 125.0;
/// A walk is straightened over this many legs at most.
const LONGEST_CUT: usize = 24;
/// What a jump and a respawn cost beyond their time, in seconds, and how many times as much hurrying does.
const JUMP_COST: f32 = 0.7;
const TELEPORT_COST: f32 = 10.0;
const HURRY_COST: u32 = 3;

pub(crate) enum Aim<'a> {
    /// By its place among the subject's.
    Goal(usize),
    Fault(&'a Witness),
}

/// The farthest that any try got.
pub(crate) struct Setback {
    pub at: Vec3,
    pub toward: Vec3,
    pub blocker: Option<ObjectId>,
}

/// An edge, with the node that it leaves.
type Leg = (NodeId, Edge);

/// Why a driver stops before the end of what it was doing.
enum Stop {
    Finished,
    Failed,
}

pub(crate) struct Player<'a> {
    explorer: &'a Explorer<'a>,
    start: OnceLock<Option<Driver>>,
}

impl<'a> Player<'a> {
    pub(crate) fn new(explorer: &'a Explorer<'a>) -> Self {
        Self { explorer, start: OnceLock::new() }
    }

    fn place(&self, node: NodeId) -> &'a Place {
        &self.explorer.places[self.explorer.graph[node].place]
    }

    fn move_of(&self, (from, edge): Leg) -> Option<&'a Move> {
        edge.by.map(|by| &self.place(from).moves[usize::from(by)])
    }

    fn is_walk(&self, leg: Leg) -> bool {
        !leg.1.is_teleport
            && self
                .move_of(leg)
                .is_some_and(|it| it.trail.as_ref().is_none_or(|it| matches!(it.manner, Manner::Walk)))
    }

    /// The error is `None` if the graph has no way at all.
    pub(crate) fn play(&self, aim: &Aim) -> Result<Replay, Option<Setback>> {
        let (level, mut struck, mut farthest) = (self.explorer.level, Vec::new(), None::<(usize, Setback)>);
        let goal = if let Aim::Goal(nth) = aim { Some(level.subject.goals[*nth]) } else { None };
        for nth in 0..MOST_WAYS {
            let Some(legs) = self.plan(aim, &struck).filter(|_| !self.explorer.progress.is_cancelled())
            else {
                break;
            };
            let start =
                self.start.get_or_init(|| Driver::new(level, self.explorer.places[PlaceId::START].feet()));
            let mut run = Run { player: self, driver: start.clone().ok_or(None)?, goal, may_teleport: false };
            // Each try sets off a little later, to meet whatever moves at another moment.
            let (done, end) = run.follow(&legs, nth * level.ticks(0.7), aim);
            match (end, aim) {
                (Err(Stop::Finished), _) => return Ok(run.driver.replay(run.driver.tick())),
                (Ok(()), Aim::Fault(witness)) => return Ok(run.show(witness)),
                _ => {}
            }
            let Some(&leg) = legs.get(done).or(legs.last()) else { break };
            let [at, toward] = [leg.0, leg.1.to].map(|node| self.place(node).feet());
            if farthest.as_ref().is_none_or(|(left, _)| legs.len() - done < *left) {
                farthest = Some((legs.len() - done, Setback { at, toward, blocker: run.driver.blocker }));
            }
            struck.push(leg);
        }
        Err(farthest.map(|(_, setback)| setback))
    }

    /// Dijkstra's search, without the legs that are struck out or are much like one.
    fn plan(&self, aim: &Aim, struck: &[Leg]) -> Option<Vec<Leg>> {
        let (graph, level) = (&self.explorer.graph, self.explorer.level);
        let is_near = |a: NodeId, b: NodeId| {
            self.place(a).feet().distance(self.place(b).feet()) < level.tiles.finest * 1.6
        };
        let is_struck = |(from, edge): Leg| {
            let is_like = |other: &Leg| {
                graph[other.0].situation == graph[from].situation
                    && self.is_walk(*other) == self.is_walk((from, edge))
            };
            struck
                .iter()
                .any(|other| is_like(other) && is_near(other.0, from) && is_near(other.1.to, edge.to))
        };
        let mut best: Vec<(Tick, Option<Leg>)> = vec![(Tick::MAX, None); graph.nodes.len()];
        let mut open = BinaryHeap::from([(Reverse(0), NodeId::START)]);
        best[0].0 = 0;
        while let Some((Reverse(cost), node)) = open.pop() {
            if cost > best[node.index()].0 {
                continue;
            }
            let legs = || graph[node].edges.iter().map(|&edge| (node, edge)).filter(|&leg| !is_struck(leg));
            let last = match aim {
                Aim::Goal(nth) => legs()
                    .filter(|leg| leg.1.finishes == Some(*nth as u16))
                    .min_by_key(|&leg| self.cost(leg))
                    .map(Some),
                Aim::Fault(witness) => self.suits(node, witness).then_some(None),
            };
            if let Some(last) = last {
                let before = std::iter::successors(best[node.index()].1, |leg| best[leg.0.index()].1);
                let mut legs: Vec<_> = last.into_iter().chain(before).collect();
                legs.reverse();
                return Some(legs);
            }
            for leg in legs() {
                let cost = cost.saturating_add(self.cost(leg));
                if cost < best[leg.1.to.index()].0 {
                    best[leg.1.to.index()] = (cost, Some(leg));
                    open.push((Reverse(cost), leg.1.to));
                }
            }
        }
        None
    }

    fn suits(&self, node: NodeId, witness: &Witness) -> bool {
        let node = &self.explorer.graph[node];
        node.place == witness.from && {
            let (situations, mut attempt) =
                (&self.explorer.situations, self.explorer.places[node.place].set_off(&witness.arrangement));
            Pilot::new(self.explorer.level).follow(&mut attempt, each_tick(&witness.inputs));
            let fixed = attempt.near & !situations.state_of(node.situation).cycling;
            let is_alike = situations[node.situation].arrangement.agrees(&witness.arrangement, fixed);
            witness.situation.map_or(is_alike, |wanted| wanted == node.situation)
        }
    }

    /// In hundredths of a tick, so that a diagonal is shorter than two sides.
    fn cost(&self, leg: Leg) -> Tick {
        let (level, node) = (self.explorer.level, &self.explorer.graph[leg.0]);
        let ticks = match self.move_of(leg) {
            _ if leg.1.is_teleport => level.ticks(TELEPORT_COST) as f32,
            None => return 100,
            Some(_) if self.is_walk(leg) => {
                self.place(leg.0).feet().distance(self.place(leg.1.to).feet()) / level.pace()
            }
            Some(by) => (by.ticks + level.ticks(JUMP_COST)) as f32,
        };
        // A place at a wall or an edge leaves no room for error.
        let care = if self.place(leg.1.to).is_rim { 130.0 } else { 100.0 };
        ((ticks * care) as Tick).saturating_mul(if self.explorer.situations[node.situation].hurry.is_some() {
            HURRY_COST
        } else {
            1
        })
    }

    /// The last leg that a straight walk from the start of `legs` gets to the end of, setting nothing off.
    fn cut(&self, legs: &[Leg]) -> usize {
        let (explorer, from) = (self.explorer, legs[0].0);
        let (situation, pilot) = (explorer.graph[from].situation, &mut Pilot::new(explorer.level));
        let is_plain = |leg: &&Leg| self.is_walk(**leg) && explorer.graph[leg.1.to].situation == situation;
        let reaches = |&last: &usize| {
            let (to, mut attempt) = (
                self.place(legs[last].1.to).feet(),
                self.place(from).set_off(&explorer.situations[situation].arrangement),
            );
            let (direction, ticks) = pilot.course(&attempt, to.xz());
            pilot.hold(&mut attempt, direction, ticks);
            let is_clear = attempt.last_flight.is_none()
                && attempt.sensed.is_empty()
                && attempt.near & explorer.situations.state_of(situation).cycling == 0;
            is_clear && attempt.feet().distance(to) < explorer.level.radius * 0.1
        };
        (1..legs.iter().take(LONGEST_CUT).take_while(is_plain).count()).rev().find(reaches).unwrap_or(0)
    }
}

/// One try at a way.
#[derive(Clone)]
struct Run<'a> {
    player: &'a Player<'a>,
    driver: Driver,
    goal: Option<ObjectId>,
    may_teleport: bool,
}

impl Run<'_> {
    /// Also gives how many legs were done.
    fn follow(&mut self, legs: &[Leg], delay: Tick, aim: &Aim) -> (usize, Result<(), Stop>) {
        let (level, mut done) = (self.player.explorer.level, 0);
        let mut all = || {
            self.until(Vec2::ZERO, level.ticks(10.0) + delay, |run| {
                run.driver.is_grounded() && run.driver.tick() > delay
            })?;
            while let Some(&leg) = legs.get(done) {
                let last = done + self.player.cut(&legs[done..]);
                let straight = (last > done)
                    .then(|| self.retry(PATIENCE * 0.5, |run| run.walk_to(legs[last].1.to, None, false)));
                done = match straight {
                    Some(Ok(())) => last + 1,
                    Some(Err(Stop::Finished)) => return Err(Stop::Finished),
                    _ => self.retry(self.patience(), |run| run.make(leg)).map(|()| done + 1)?,
                };
            }
            match aim {
                // Its rule may have a delay.
                Aim::Goal(_) => self.until(Vec2::ZERO, level.ticks(LONGEST_WAIT), |_| false),
                Aim::Fault(witness) => {
                    let node = legs.last().map_or(NodeId::START, |leg| leg.1.to);
                    self.walk_to(node, None, true)?;
                    let cycling = self
                        .player
                        .explorer
                        .situations
                        .state_of(self.player.explorer.graph[node].situation)
                        .cycling;
                    self.wait_for(&witness.arrangement, cycling & self.player.place(node).local())
                }
            }
        };
        let end = all();
        (done, end)
    }

    /// Adds the inputs that show a fault.
    fn show(mut self, witness: &Witness) -> Replay {
        let mut nearest = (self.driver.feet().distance(witness.focus), self.driver.tick());
        for steer in each_tick(&witness.inputs) {
            self.driver.step(steer.direction, steer.jump);
            let away = self.driver.feet().distance(witness.focus);
            nearest = if away < nearest.0 - 0.01 { (away, self.driver.tick()) } else { nearest };
        }
        self.driver.replay(nearest.1)
    }

    fn patience(&self) -> f32 {
        let round = |body: &crate::physics::BodyDef| {
            if let Motion::Kinematic(it) = &body.motion { route::duration(it) as f32 } else { 0.0 }
        };
        self.player
            .explorer
            .level
            .subject
            .def
            .bodies
            .iter()
            .map(round)
            .fold(PATIENCE, f32::max)
            .min(LONGEST_WAIT)
    }

    /// Tries something at once, and then after ever longer waits. A failure leaves the run as it was.
    fn retry(&mut self, seconds: f32, attempt: impl Fn(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let (explorer, mut waiting) = (self.player.explorer, self.clone());
        let is_alone = self.driver.world.frame().bodies.len() == 1;
        for nth in 0..if is_alone { 1 } else { (seconds / RETRY) as u32 } {
            let mut run = waiting.clone();
            let end = attempt(&mut run);
            if !matches!(end, Err(Stop::Failed)) {
                *self = run;
                return end;
            } else if nth == 0 {
                self.driver.blocker = run.driver.blocker;
            }
            if explorer.progress.is_cancelled()
                || (0..explorer.level.ticks(RETRY)).any(|_| waiting.step(Vec2::ZERO, false).is_err())
            {
                break;
            }
        }
        Err(Stop::Failed)
    }

    fn step(&mut self, direction: Vec2, jump: bool) -> Result<(), Stop> {
        self.driver.step(direction, jump);
        match self.goal {
            Some(goal) if self.driver.finished.contains(&goal) => Err(Stop::Finished),
            _ if self.driver.was_teleported && !self.may_teleport => Err(Stop::Failed),
            _ => Ok(()),
        }
    }

    fn until(&mut self, direction: Vec2, most: Tick, is_done: impl Fn(&Self) -> bool) -> Result<(), Stop> {
        for _ in 0..most {
            if is_done(self) {
                return Ok(());
            }
            self.step(direction, false)?;
        }
        Err(Stop::Failed)
    }

    /// Where a point at a node's place is now. On a platform, it goes along.
    fn now(&self, node: NodeId, point: Option<Vec3>) -> Vec3 {
        let (level, place) = (self.player.explorer.level, self.player.place(node));
        let (point, floor) = (
            point.unwrap_or(place.feet()),
            place.state.ground().and_then(|floor| level.collider(floor.collider).mount.body),
        );
        let poses = floor.and_then(|body| {
            place.arrangement.poses[body.0]
                .zip(self.driver.pose_of(level.machinery.mechanisms[body.0].object))
        });
        poses.map_or(point, |(then, now)| now * then.inverse_transform_point(point))
    }

    fn walk_to(&mut self, node: NodeId, point: Option<Vec3>, is_exact: bool) -> Result<(), Stop> {
        let level = self.player.explorer.level;
        let tolerance = if is_exact { 1e-3 } else { level.radius * 0.05 };
        for _ in 0..(self.now(node, point).distance(self.driver.feet()) / level.pace() * 2.0) as Tick
            + level.ticks(0.4)
        {
            let way = self.now(node, point) - self.driver.feet();
            if way.xz().length() <= tolerance && way.y.abs() <= level.radius && self.driver.is_grounded() {
                return Ok(());
            }
            self.step((way.xz() / level.pace()).clamp_length_max(1.0), false)?;
        }
        Err(Stop::Failed)
    }

    fn wait_for(&mut self, arrangement: &Arrangement, mechanisms: MechanismSet) -> Result<(), Stop> {
        let level = self.player.explorer.level;
        let is_there = |run: &Self, at: usize| {
            let object = level.machinery.mechanisms[at].object;
            // What goes round and round may pass a pose between two ticks.
            let speed = run
                .driver
                .world
                .cooked()
                .body_of(object)
                .map_or(0.0, |it| run.driver.world.frame().bodies[it.0].velocity.length());
            let slack = 0.03 + speed * level.subject.def.settings.dt();
            match (run.driver.pose_of(object), arrangement.poses[at]) {
                (Some(now), Some(due)) => {
                    [Vec3::ZERO, Vec3::X, Vec3::Z].iter().all(|&it| (now * it).distance(due * it) <= slack)
                }
                (now, due) => now.is_none() && due.is_none(),
            }
        };
        self.until(Vec2::ZERO, level.ticks(self.patience() * 2.0), |run| {
            members(mechanisms).all(|at| is_there(run, at))
        })
    }

    fn make(&mut self, leg @ (from, edge): Leg) -> Result<(), Stop> {
        let (explorer, level) = (self.player.explorer, self.player.explorer.level);
        let trail = self.player.move_of(leg).map(|it| it.trail.as_deref());
        self.may_teleport = edge.is_teleport;
        let is_there = |run: &Self| {
            run.driver.is_grounded()
                && run.driver.feet().distance(run.now(edge.to, None))
                    <= level.tiles.side(run.player.place(edge.to).tile().rank) * 2.0
        };
        match trail.map(|trail| trail.map(|it| (&it.manner, it))) {
            Some(None | Some((Manner::Walk, _))) => {
                let to = self.player.move_of(leg).and_then(|it| it.to).filter(|_| edge.is_teleport);
                match to.map(|to| explorer.places[to].feet()) {
                    Some(to) => self.until(
                        (to - self.driver.feet()).xz().normalize_or_zero(),
                        level.ticks(2.0),
                        |run| run.driver.was_teleported,
                    )?,
                    None => self.walk_to(edge.to, None, edge.finishes.is_some())?,
                }
            }
            Some(Some((Manner::Inputs { from: take_off, inputs }, _))) => {
                self.walk_to(from, Some(*take_off), true)?;
                for steer in each_tick(inputs) {
                    self.step(steer.direction, steer.jump)?;
                    if self.driver.was_teleported {
                        break;
                    }
                }
            }
            // One that stands beside a platform need not wait for it until it wants to get on.
            Some(Some((Manner::Wait, _)))
                if self.player.place(from).feet().distance(self.player.place(edge.to).feet())
                    < level.tiles.finest => {}
            Some(Some((Manner::Wait, trail))) => {
                let floor = self
                    .player
                    .place(from)
                    .state
                    .ground()
                    .and_then(|floor| level.collider(floor.collider).mount.body);
                self.wait_for(&trail.arrangement, floor.map_or(trail.near, |body| 1 << body.0))?;
            }
            None => {
                let situation = explorer.graph[edge.to].situation;
                let (due, state) =
                    (&explorer.situations[situation].arrangement, explorer.situations.state_of(situation));
                let changed =
                    due.differences(&explorer.situations[explorer.graph[from].situation].arrangement);
                let flags = &explorer.situations.state_of(explorer.graph[from].situation).logic.flags;
                let raised: Vec<_> = state.logic.flags.iter().filter(|it| !flags.contains(it)).collect();
                self.until(Vec2::ZERO, level.ticks(LONGEST_WAIT), |run| {
                    raised.iter().all(|it| run.driver.world.frame().has_flag(it))
                })?;
                self.wait_for(due, changed & !state.cycling)?;
            }
        }
        let end = if self.player.is_walk(leg) {
            Ok(())
        } else {
            self.until(Vec2::ZERO, level.ticks(if edge.is_teleport { PATIENCE } else { 1.0 }), is_there)
        };
        self.may_teleport = false;
        end
    }
}
