//! One character following its path, and planning anew when that fails.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::leaps::LONGEST_FLIGHT;
use super::path::{Launch, Path, Step, Travel};
use super::planner::Planner;
use super::scout::Obstacles;
use crate::character::{ARRIVAL, CharacterContacts};
use crate::parts::{ObjectId, Patrol, Tick};
use crate::{BodyIndex, CharacterState, ColliderIndex, CollisionWorld, Motion};

/// The seconds for which a character is held before it plans anew: by the level, by something loose, by others that
/// find their way, and by a door.
const PATIENCE_WITH_WALLS: f32 = 0.4;
const PATIENCE_WITH_PROPS: f32 = 1.0;
const PATIENCE_WITH_CROWDS: f32 = 1.5;
const PATIENCE_WITH_DOORS: f32 = 5.0;
/// Once it has been held by others that find their way, it has them back away for this many seconds.
const INSISTENCE: f32 = 0.4;
/// It keeps clear of this many things at most on its way to one waypoint.
const MAX_AVOIDED: usize = 16;
/// After this many failed leaps and rides on its way to one waypoint, it says that there is no way. It goes on trying.
const MAX_SETBACKS: u32 = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WayReport {
    pub status: WayStatus,
    pub path: Option<Arc<Path>>,
    /// The step of that path which it is on.
    pub step: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum WayStatus {
    #[default]
    Standing,
    Walking,
    /// For this door, lift or other body.
    Waiting(ObjectId),
    /// It gets as near to its waypoint as it can.
    NoWay,
}

/// What a character wants to do in one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish {
    /// In m/s.
    pub velocity: Vec2,
    pub jump: bool,
    /// It is leaping, and nobody may turn it aside.
    pub is_committed: bool,
}

#[derive(Clone)]
pub(super) struct Agent {
    pub body: BodyIndex,
    pub planner: Arc<Planner>,
    pub report: WayReport,
    /// Others have turned it aside since it planned, so the line that it walks is untried.
    pub is_astray: bool,
    /// For how many more ticks others must back away from it.
    pub insisting: Tick,
    waypoint: Option<Vec3>,
    /// The length of its path after the present step.
    beyond: f32,
    /// The nearest that it has been to the end of the step, and the ticks since then.
    nearest: f32,
    held: Tick,
    /// The ticks since the take-off, and whether it has left the floor.
    flight: Option<(Tick, bool)>,
    pub avoided: Vec<ColliderIndex>,
    setbacks: u32,
}

impl Agent {
    pub(super) fn new(body: BodyIndex, planner: Arc<Planner>) -> Self {
        let (report, avoided) = Default::default();
        Self {
            body,
            planner,
            report,
            is_astray: false,
            insisting: 0,
            waypoint: None,
            beyond: 0.0,
            nearest: f32::MAX,
            held: 0,
            flight: None,
            avoided,
            setbacks: 0,
        }
    }

    /// Drops its path, as when something else moves it.
    pub(super) fn forget(&mut self) {
        *self = Self::new(self.body, self.planner.clone());
    }

    fn step(&self) -> Option<Step> {
        self.report.path.as_ref()?.steps.get(self.report.step).copied()
    }

    /// How far it has yet to go. Whoever has the least goes first.
    pub(super) fn remaining(&self, feet: Vec3) -> f32 {
        self.step().map_or(f32::MAX, |step| step.to.distance(feet) + self.beyond)
    }

    /// How far it goes before it turns.
    pub(super) fn straight_ahead(&self, feet: Vec3) -> f32 {
        self.step().map_or(0.0, |step| step.to.xz().distance(feet.xz()))
    }

    pub(super) fn wish(
        &mut self,
        world: &CollisionWorld,
        patrol: &Patrol,
        state: &mut CharacterState,
        contacts: &CharacterContacts,
    ) -> Wish {
        let (def, feet, speed) =
            (&world.cooked().def, state.feet.as_vec3(), self.planner.scout.character.speed);
        let start = &def.bodies[self.body.0].pose;
        self.insisting = self.insisting.saturating_sub(1);
        let has_arrived = self
            .report
            .path
            .as_ref()
            .is_some_and(|path| path.arrives && self.report.step == path.steps.len());
        let stop = state.patrol.next_stop(patrol, feet, speed, &def.settings, |stop| {
            has_arrived && self.waypoint == Some(*start * stop)
        });
        let waypoint = stop.map(|stop| *start * stop);
        if self.flight.is_none() && waypoint != self.waypoint || world.bodies()[self.body.0].teleported {
            self.forget();
            self.waypoint = waypoint;
        }
        if self.waypoint.is_none() || speed * patrol.pace == 0.0 {
            return Wish::default();
        }
        if self.report.path.is_none() && state.ground().is_some() && self.held == 0 {
            self.plan(world, feet);
        }
        let Some(path) = self.report.path.clone() else {
            return self.wander(world, state, speed * patrol.pace);
        };
        self.report.status =
            if path.arrives && self.setbacks < MAX_SETBACKS { WayStatus::Walking } else { WayStatus::NoWay };
        // A corner that is passed costs no tick.
        for _ in 0..2 {
            let Some(step) = self.step() else { break };
            let wish = match step.by {
                Travel::Walk => self.walk(world, &path, state, contacts, speed * patrol.pace),
                Travel::Leap { direction, launch } => self.leap(step.to, direction * speed, launch, state),
                Travel::Board { lift, stop } | Travel::Alight { lift, stop } => {
                    self.ride(world, &path, lift, stop, state)
                }
            };
            match wish {
                Some(wish) => return wish,
                None => self.go_to_step(self.report.step + 1),
            }
        }
        Wish::default()
    }

    fn go_to_step(&mut self, step: usize) {
        let rest =
            self.report.path.iter().flat_map(|path| path.steps.get(step..).unwrap_or_default().windows(2));
        self.beyond = rest.map(|leg| leg[0].to.distance(leg[1].to)).sum();
        (self.report.step, self.nearest, self.held, self.flight) = (step, f32::MAX, 0, None);
    }

    /// If what it avoids leaves no way, it takes the way through that, and waits there.
    fn plan(&mut self, world: &CollisionWorld, feet: Vec3) {
        let Some(waypoint) = self.waypoint else { return };
        self.avoided.retain(|&collider| world.is_present(collider));
        let avoid = (!self.avoided.is_empty()).then_some(Obstacles { world, colliders: &self.avoided });
        let round = avoid
            .and_then(|avoid| self.planner.plan(feet, waypoint, Some(avoid)))
            .filter(|(path, _)| path.arrives);
        let (path, first) = round.or_else(|| self.planner.plan(feet, waypoint, None)).unzip();
        (self.report.path, self.is_astray) = (path, false);
        self.go_to_step(first.unwrap_or(0));
    }

    /// Off the grid, as on a lift or a crate, it heads straight for its waypoint wherever there is floor.
    fn wander(&mut self, world: &CollisionWorld, state: &CharacterState, speed: f32) -> Wish {
        let (scout, feet) = (&self.planner.scout, state.feet.as_vec3());
        if state.ground().is_none() {
            return Wish::default();
        }
        self.held = (self.held + 1) % (PATIENCE_WITH_WALLS / scout.dt()).ceil() as Tick;
        let ahead = self.waypoint.map_or(Vec3::ZERO, |it| (it - feet).with_y(0.0).normalize_or_zero());
        let can_go = scout.has_floor(world, feet + ahead * (scout.radius * 1.5));
        self.report.status = if can_go { WayStatus::Walking } else { WayStatus::NoWay };
        Wish { velocity: if can_go { ahead.xz() * speed } else { Vec2::ZERO }, ..Wish::default() }
    }

    fn toward(&self, to: Vec3, feet: Vec3, speed: f32) -> Wish {
        Wish {
            velocity: ((to - feet).xz() / self.planner.scout.dt()).clamp_length_max(speed),
            ..Wish::default()
        }
    }

    /// Each of these gives `None` once its step is done.
    fn walk(
        &mut self,
        world: &CollisionWorld,
        path: &Path,
        state: &CharacterState,
        contacts: &CharacterContacts,
        speed: f32,
    ) -> Option<Wish> {
        let (scout, feet, at) = (&self.planner.scout, state.feet.as_vec3(), self.report.step);
        let (to, next) = (path.steps[at].to, path.steps.get(at + 1));
        let (away, is_level) = (to.xz().distance(feet.xz()), (to.y - feet.y).abs() <= scout.rise);
        let is_done = match next {
            Some(Step { by: Travel::Leap { .. }, .. }) => away <= ARRIVAL * 0.2 && state.ground().is_some(),
            Some(Step { by: Travel::Walk, to: then }) => {
                let before = path.steps[at.saturating_sub(1)].to;
                let is_past =
                    [*then - to, to - before].iter().all(|leg| leg.xz().dot((feet - to).xz()) >= 0.0);
                // A walker cannot turn on the spot, and so begins to turn earlier.
                let is_walker = world.cooked().def.walker_on(self.body).is_some();
                away <= if is_walker { scout.radius * 0.5 } else { (speed * scout.dt() * 0.75).max(ARRIVAL) }
                    || (is_past && away < scout.radius * 4.0)
            }
            Some(_) => away <= scout.radius * 0.5,
            None => away <= ARRIVAL,
        };
        if is_done && is_level {
            return None;
        }
        let wish = self.toward(to, feet, speed);
        if away < self.nearest - (speed * 0.1).min(scout.radius * 0.25) {
            (self.nearest, self.held) = (away, 0);
        } else if state.ground().is_some() {
            self.held += 1;
            self.bear_with(world, feet, wish.velocity, contacts);
        }
        Some(wish)
    }

    /// Waits for what is in its way, and in the end plans a way round it.
    fn bear_with(&mut self, world: &CollisionWorld, feet: Vec3, wanted: Vec2, contacts: &CharacterContacts) {
        let (def, seconds) = (&world.cooked().def, self.held as f32 * self.planner.scout.dt());
        if seconds < PATIENCE_WITH_WALLS * 0.5 {
            return;
        }
        let patience = |collider: ColliderIndex| match world.body_of(collider).map(|body| &def.bodies[body.0])
        {
            None if def.colliders[collider.0].object.is_spawned() => (PATIENCE_WITH_WALLS, true),
            None => (PATIENCE_WITH_WALLS, false),
            Some(body) => match &body.motion {
                Motion::Kinematic(_) if body.bone.is_none() => (PATIENCE_WITH_DOORS, true),
                Motion::Character(it) if it.settings.route.as_ref().is_some_and(|it| it.find_way) => {
                    (PATIENCE_WITH_CROWDS, false)
                }
                _ => (PATIENCE_WITH_PROPS, true),
            },
        };
        let opposing = contacts
            .iter()
            .filter(|it| it.normal.y < 0.7 && it.normal.xz().dot(wanted) < 0.0)
            .map(|it| it.collider);
        let blocker = opposing.map(|it| (patience(it), it)).max_by(|a, b| a.0.0.total_cmp(&b.0.0));
        if blocker.is_none_or(|((patience, _), _)| patience <= PATIENCE_WITH_CROWDS) {
            self.insisting = (INSISTENCE / self.planner.scout.dt()) as Tick;
        }
        if let Some((_, collider)) = blocker.filter(|(_, it)| world.body_of(*it).is_some()) {
            self.report.status = WayStatus::Waiting(def.owner(&def.colliders[collider.0]));
        }
        if seconds >= blocker.map_or(PATIENCE_WITH_CROWDS, |((patience, _), _)| patience) {
            if let Some(((_, true), collider)) = blocker.filter(|(_, it)| !self.avoided.contains(it)) {
                self.avoided.truncate(MAX_AVOIDED - 1);
                self.avoided.insert(0, collider);
            }
            self.plan(world, feet);
        }
    }

    fn leap(
        &mut self,
        landing: Vec3,
        velocity: Vec2,
        launch: Launch,
        state: &CharacterState,
    ) -> Option<Wish> {
        let (scout, is_down) = (&self.planner.scout, state.ground().is_some());
        let (ticks, has_flown) = self.flight.unwrap_or_default();
        if (is_down && has_flown) || ticks as f32 * scout.dt() > LONGEST_FLIGHT {
            return (state.feet.as_vec3().distance(landing) > scout.radius * 2.0).then(|| self.start_over());
        }
        self.flight = Some((ticks + 1, has_flown || !is_down));
        let (velocity, jump) = launch.input(velocity, ticks);
        Some(Wish { velocity, jump, is_committed: true })
    }

    fn ride(
        &mut self,
        world: &CollisionWorld,
        path: &Path,
        lift: BodyIndex,
        stop: Vec3,
        state: &CharacterState,
    ) -> Option<Wish> {
        let (scout, feet, at) = (&self.planner.scout, state.feet.as_vec3(), self.report.step);
        let (step, before, speed) = (path.steps[at], path.steps[at - 1], scout.character.speed);
        let platform = &world.bodies()[lift.0];
        let off = platform.pose.translation - stop;
        let is_there = platform.in_world()
            && off.y.abs() <= (scout.character.step * 0.5).max(0.02)
            && off.xz().length() <= scout.radius * 0.5;
        let floor = state.ground().map(|floor| world.body_of(floor.collider));
        let is_aboard = floor == Some(Some(lift));
        let to = match (before.by, is_there) {
            (Travel::Board { .. }, _) if floor.is_some() && !is_aboard => {
                return ((feet.y - step.to.y).abs() > scout.rise
                    || feet.distance(step.to) > scout.radius * 6.0)
                    .then(|| self.start_over());
            }
            (Travel::Board { .. }, true) if step.to.xz().distance(feet.xz()) <= ARRIVAL => return None,
            (Travel::Board { .. }, true) => step.to,
            (Travel::Board { stop: first, .. }, false) => before.to + platform.pose.translation - first,
            _ if is_aboard && (!is_there || step.to.xz().distance(feet.xz()) <= scout.radius) => return None,
            (_, true) => step.to,
            (_, false) => before.to,
        };
        if !is_there {
            self.report.status = WayStatus::Waiting(world.cooked().def.bodies[lift.0].object);
        }
        // Those that wait together need not all stand on one spot.
        let is_near = !is_there && to.xz().distance(feet.xz()) <= scout.radius * 0.5;
        Some(if is_near { Wish::default() } else { self.toward(to, feet, speed) })
    }

    fn start_over(&mut self) -> Wish {
        (self.report.path, self.setbacks) = (None, self.setbacks + 1);
        self.go_to_step(0);
        Wish::default()
    }
}
