//! What keeps the character from a goal: the first of the least obstacles between what it reaches and that goal.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::{Vec3, Vec3Swizzles};

use super::ability;
use super::aimed::flight_time;
use super::cluster::{Nearby, groups};
use super::explore::Explorer;
use super::survey::Survey;
use crate::geometry::Bounds;
use crate::parts::{Effect, FlagChange, Happening, ObjectId};
use crate::physics::collision::{Hit, Placed};
use crate::physics::{Filter, RuleDef};

/// Floors more than this many metres apart are not thought to be meant for a jump.
const FARTHEST: f32 = 12.0;
/// What obstacles count as, in metres that a jump is short by: any jump, a metre of height, a door that never moves, and
/// one that does.
const JUMP_COST: f32 = 0.3;
const HEIGHT_COST: f32 = 4.0;
const SHUT_COST: f32 = 0.2;
const MOVING_COST: f32 = 3.0;

pub(crate) struct Obstacle {
    /// The last floor that is reached, and the floor beyond.
    pub near: Vec3,
    pub far: Vec3,
    pub why: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hop {
    from: usize,
    to: usize,
    /// The mechanism that it passes, if it is no jump.
    past: Option<usize>,
}

/// The survey's floors, with all that is reached as one region.
pub(crate) struct Regions<'a> {
    explorer: &'a Explorer<'a>,
    floors: Vec<Vec3>,
    /// For each floor. Region 0 is what is reached.
    region_of: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    is_rim: Vec<bool>,
}

impl<'a> Regions<'a> {
    pub(crate) fn new(explorer: &'a Explorer<'a>, survey: &Survey) -> Self {
        let (level, links) = (explorer.level, survey.links(explorer.level));
        let floors: Vec<_> = survey.samples.iter().map(|sample| sample.floor).collect();
        let is_reached: Vec<_> =
            floors.iter().map(|&floor| explorer.places.near(level, floor).is_some()).collect();
        let is_deadly = |feet: Vec3| {
            level.machinery.sense(&level.world, &level.standing(feet), level.room(feet, 0.0), &[])
                & level.machinery.fatal
                != 0
        };
        let is_left: Vec<_> = (survey.samples.iter().zip(&is_reached))
            .map(|(it, is_reached)| !is_reached && !it.inside_out && !is_deadly(it.feet))
            .collect();
        let beside = |at: usize| {
            links[at]
                .iter()
                .copied()
                .filter(|&other| is_left[other])
                .filter(|_| is_left[at])
                .collect::<Vec<_>>()
        };
        let mut members = vec![(0..floors.len()).filter(|&at| is_reached[at]).collect::<Vec<_>>()];
        members.extend(groups(floors.len(), beside).into_iter().filter(|group| is_left[group[0]]));
        let mut region_of = vec![None; floors.len()];
        members
            .iter()
            .enumerate()
            .for_each(|(region, group)| group.iter().for_each(|&at| region_of[at] = Some(region)));
        let is_rim = |at: usize| {
            links[at].iter().filter(|&&other| region_of[other] == region_of[at]).collect::<HashSet<_>>().len()
                < 4
        };
        Self { explorer, is_rim: (0..floors.len()).map(is_rim).collect(), floors, region_of, members }
    }

    /// Why the rules of an object are never set off, or never finish the level.
    pub(crate) fn explain(&self, goal: ObjectId) -> Obstacle {
        let (scene, mut blamed) = (self.explorer.level.scene, Vec::new());
        let (mut target, mut why) = (goal, String::new());
        loop {
            let hop = if self.is_visited(target) { None } else { self.first_hop(target) };
            let (near, far) = hop
                .map_or_else(|| self.nearest_to(target), |hop| (self.floors[hop.from], self.floors[hop.to]));
            let stuck = match hop {
                Some(Hop { past: Some(mechanism), .. }) => {
                    self.explorer.level.machinery.mechanisms[mechanism].object
                }
                Some(_) => return self.measure(near, far, why),
                None if self.is_visited(target) => target,
                None => {
                    return Obstacle {
                        near,
                        far,
                        why: why + "no floor leads there" + &self.wall_between(near, far),
                    };
                }
            };
            let name = scene.name(stuck);
            if blamed.contains(&stuck) {
                return Obstacle {
                    near,
                    far,
                    why: format!(
                        "{}, which lies beyond {name:?}",
                        why.trim_end_matches(", and on the way there ")
                    ),
                };
            }
            blamed.push(stuck);
            match self.missing_for(stuck, 0) {
                Some(next) => {
                    (target, why) = (
                        next,
                        format!("{why}{name:?} waits for {:?}, and on the way there ", scene.name(next)),
                    )
                }
                None if hop.and_then(|hop| hop.past).is_some_and(|at| self.has_moved(at)) => {
                    return Obstacle {
                        near,
                        far,
                        why: format!("{why}{name:?} moves, but never lets it by in time"),
                    };
                }
                None => {
                    return Obstacle {
                        near,
                        far,
                        why: format!("{why}nothing that it can do sets {name:?} going"),
                    };
                }
            }
        }
    }

    fn bounds_of(&self, object: ObjectId) -> Bounds {
        let level = self.explorer.level;
        let own: Bounds =
            level.machinery.sensors.iter().filter(|it| it.object == object).map(|it| it.bounds).collect();
        own.non_empty().unwrap_or_else(|| {
            Bounds::of(level.scene.node(object).map(|node| node.world_from_object.translation.into()))
        })
    }

    /// Whether the character has set off an object's sensor. One with none needs no visit.
    fn is_visited(&self, object: ObjectId) -> bool {
        let (places, sensors) =
            (&self.explorer.places, self.explorer.level.machinery.sensors.iter().enumerate());
        let own: u128 = sensors.filter(|(_, it)| it.object == object).map(|(at, _)| 1 << at).sum();
        let moves = places.ids().filter(|&id| places[id].is_reached).flat_map(|id| &places[id].moves);
        own == 0 || moves.flat_map(|it| it.sensed()).any(|(inside, _)| inside & own != 0)
    }

    fn has_moved(&self, mechanism: usize) -> bool {
        let (bit, built) = (1 << mechanism, &self.explorer.level.as_built);
        self.explorer
            .situations
            .states
            .iter()
            .any(|it| it.cycling & bit != 0 || !it.arrangement.agrees(built, bit))
    }

    /// An object that the character has not got to, and that would move this one or let it finish the level.
    fn missing_for(&self, object: ObjectId, depth: u32) -> Option<ObjectId> {
        let rules = &self.explorer.level.subject.def.rules;
        let serves =
            |it: &&RuleDef| it.moves(object) || (it.object == object && it.rule.has(&Effect::Finish));
        rules.iter().filter(serves).find_map(|rule| self.missing_in(rule, depth))
    }

    fn missing_in(&self, rule: &RuleDef, depth: u32) -> Option<ObjectId> {
        let (rules, states) = (&self.explorer.level.subject.def.rules, &self.explorer.situations.states);
        let wanted = rule
            .rule
            .happenings()
            .filter_map(|it| if let Happening::Flag(name) = it { Some(name) } else { None });
        let unset =
            wanted.filter(|name| depth < 8 && states.iter().all(|state| !state.logic.flags.contains(name)));
        let sets = |rule: &RuleDef, name| {
            rule.rule.wires().any(|it| matches!(&it.does, Effect::SetFlag(set) if set.name == name && set.to != FlagChange::Off))
        };
        let mut setters = unset.flat_map(|name| rules.iter().filter(move |rule| sets(rule, name.clone())));
        let mut own = std::iter::once(rule.object).chain(rule.rule.when.other());
        setters
            .find_map(|setter| self.missing_in(setter, depth + 1))
            .or_else(|| own.find(|&it| !self.is_visited(it)))
    }

    fn nearest_to(&self, object: ObjectId) -> (Vec3, Vec3) {
        let (places, goal) = (&self.explorer.places, self.bounds_of(object).centre());
        let reached = places.ids().filter(|&id| places[id].is_reached).map(|id| places[id].feet());
        (
            reached
                .min_by(|a, b| a.distance_squared(goal).total_cmp(&b.distance_squared(goal)))
                .unwrap_or(goal),
            goal,
        )
    }

    /// Names what is in the straight way, since a one-sided wall cannot be seen from behind.
    fn wall_between(&self, feet: Vec3, goal: Vec3) -> String {
        let level = self.explorer.level;
        let eye = feet + Vec3::Y * level.height * 0.5;
        let (way, length) = (goal - eye).normalize_and_length();
        let hit = level.world.cast(&Placed::point(eye), way, length, &Filter::SOLID);
        let name = |hit: Hit| level.scene.name(level.world.cooked().def.colliders[hit.collider.0].object);
        hit.map_or_else(String::new, |hit| format!(", and {:?} is in the way", name(hit)))
    }

    /// Dijkstra's search over the regions. Whether a jump has room is asked only when it is the cheapest.
    fn first_hop(&self, target: ObjectId) -> Option<Hop> {
        let (level, bounds) = (self.explorer.level, self.bounds_of(target));
        let touches = |at: &usize| {
            level.room(self.floors[*at], 0.0).swept(Vec3::Y * level.jump_height).overlaps(bounds)
        };
        let rims: Vec<_> = (0..self.floors.len())
            .filter(|&at| self.is_rim[at] && self.region_of[at].is_some_and(|it| it > 0))
            .collect();
        let nearby = Nearby::new(rims.iter().map(|&at| self.floors[at]), FARTHEST);
        let (mut is_done, mut open) = (vec![false; self.members.len()], BinaryHeap::new());
        let (mut region, mut cost, mut first) = (0, 0.0_f32, None);
        loop {
            is_done[region] = true;
            if region > 0 && self.members[region].iter().any(touches) {
                return first;
            }
            let is_open = |at: usize| self.region_of[at].is_some_and(|region| !is_done[region]);
            let jumps = self.members[region].iter().filter(|&&at| self.is_rim[at]).flat_map(|&from| {
                nearby.to(self.floors[from]).map(move |to| (from, to)).filter(|&(_, to)| is_open(rims[to]))
            });
            let jumps = jumps.map(|(from, to)| {
                (
                    self.shortfall(self.floors[from], self.floors[rims[to]]),
                    Hop { from, to: rims[to], past: None },
                )
            });
            for (more, hop) in jumps.chain(self.passes(region, &is_open)) {
                open.push((Reverse((cost + more).to_bits()), first.unwrap_or(hop), hop));
            }
            (region, cost, first) = loop {
                let (Reverse(bits), first, Hop { from, to, past }) = open.pop()?;
                let (from, floor) = (self.floors[from], self.floors[to]);
                if is_open(to)
                    && (past.is_some()
                        || level.has_clear_arc(from, floor, from.y.max(floor.y) + level.radius * 1.5))
                {
                    break (self.region_of[to]?, f32::from_bits(bits), Some(first));
                }
            };
        }
    }

    fn shortfall(&self, from: Vec3, to: Vec3) -> f32 {
        let (level, rise, across) = (self.explorer.level, to.y - from.y, from.xz().distance(to.xz()));
        let range = flight_time(level, level.character.jump, rise.min(level.jump_height * 0.999))
            .unwrap_or(0.0)
            * level.character.speed;
        JUMP_COST
            + (across - range).max(0.0)
            + (rise - level.jump_height).max(0.0) * HEIGHT_COST
            + across * 0.01
    }

    /// From a region to the other floors that a mechanism beside it gets to.
    fn passes(&self, region: usize, is_open: &dyn Fn(usize) -> bool) -> Vec<(f32, Hop)> {
        let (level, mut hops) = (self.explorer.level, Vec::new());
        for (nth, mechanism) in level.machinery.mechanisms.iter().enumerate().filter(|(_, it)| it.is_solid) {
            let own =
                level.scene.node(mechanism.object).map_or(mechanism.travel, |node| node.bounds).centre();
            let is_beside =
                |at: &usize| level.room(self.floors[*at], level.tiles.finest).overlaps(mechanism.travel);
            let away = |at: &usize| self.floors[*at].distance_squared(own);
            let Some(from) = self.members[region]
                .iter()
                .copied()
                .filter(is_beside)
                .min_by(|a, b| away(a).total_cmp(&away(b)))
            else {
                continue;
            };
            let cost = if region == 0 && self.has_moved(nth) { MOVING_COST } else { SHUT_COST };
            hops.extend(
                (0..self.floors.len())
                    .filter(|&at| is_open(at))
                    .filter(is_beside)
                    .map(|to| (cost, Hop { from, to, past: Some(nth) })),
            );
        }
        hops
    }

    /// Says by how much a jump between two floors is too long or too high.
    fn measure(&self, near: Vec3, far: Vec3, preamble: String) -> Obstacle {
        let (level, rise) = (self.explorer.level, far.y - near.y);
        let (ahead, across) = (far - near).with_y(0.0).normalize_and_length();
        let floor_length = |from: Vec3, way: Vec3| {
            let has_floor = |cm: &u32| {
                level
                    .floor_under(from + way * (*cm as f32 * 0.01) + Vec3::Y * level.climb, level.climb * 2.0)
                    .is_some()
            };
            ((0..(across * 100.0) as u32).take_while(has_floor).count() as f32 - 0.5) * 0.01
        };
        let gap = (across - floor_length(near, ahead) - floor_length(far, -ahead)).max(0.0);
        let length = |metres: f32| {
            if metres < 1.0 {
                format!("{:.0} cm", (metres * 100.0).max(1.0))
            } else {
                format!("{metres:.1} m")
            }
        };
        let why = match ability::widest_gap(level, rise) {
            None => {
                format!("a ledge of {rise:.2} m is {} too high", length(rise - ability::highest_ledge(level)))
            }
            Some(widest) if gap > widest - 0.05 => {
                format!("a gap of {gap:.2} m is {} too wide", length(gap - widest))
            }
            Some(_) => "there is too little room to get through".to_owned(),
        };
        Obstacle { near, far, why: preamble + &why }
    }
}
