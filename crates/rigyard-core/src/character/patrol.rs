//! Leads a character through its waypoints, and notices when it gets no farther.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::geometry::Pose;
use crate::parts::{Patrol, Repeat, RouteCommand, Tick, WorldSettings};

/// A waypoint this near, in metres, is reached. Too low and a character on a conveyor never arrives.
pub(crate) const ARRIVAL: f32 = 0.05;
/// A character is getting on if it has moved this many metres, or as far as it walks in a second.
const HEADWAY: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PatrolProgress {
    /// How many stops it has left behind. Going backward counts down.
    pub(crate) reached: i32,
    /// How long it has stood at the next one.
    waited: Tick,
    heading: Heading,
    /// What the last command said. `None` leaves it to the route's settings.
    is_running: Option<bool>,
    /// Where it was when it last got on.
    anchor: Vec3,
    /// For how long it has wanted to get on, and has not.
    pub stalled: Tick,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Heading {
    #[default]
    Forward,
    Backward,
    /// Backward, as far as its start.
    Home,
}

impl PatrolProgress {
    /// The direction for this tick, straight at the next stop. `start` is the character's pose at tick 0, and `speed`
    /// its full speed.
    pub(super) fn steer(
        &mut self,
        patrol: &Patrol,
        start: &Pose,
        feet: DVec3,
        speed: f32,
        world: &WorldSettings,
    ) -> Vec2 {
        let way_to =
            |stop: Vec3| (start.translation.as_dvec3() - feet).as_vec3().xz() + (start.rotation * stop).xz();
        let stop =
            self.next_stop(patrol, feet.as_vec3(), speed, world, |stop| way_to(stop).length() <= ARRIVAL);
        let (way, reach) = (stop.map_or(Vec2::ZERO, way_to), speed * world.dt());
        if reach > 0.0 { way.clamp_length_max(reach * patrol.pace) / reach } else { Vec2::ZERO }
    }

    /// The stop to make for in this tick, in the character's own axes at its start. `None` while it is to stand.
    pub(crate) fn next_stop(
        &mut self,
        patrol: &Patrol,
        feet: Vec3,
        speed: f32,
        world: &WorldSettings,
        is_at: impl FnOnce(Vec3) -> bool,
    ) -> Option<Vec3> {
        let stalled = std::mem::take(&mut self.stalled);
        let place = self.place(patrol).filter(|_| self.is_running.unwrap_or(!patrol.parked))?;
        if self.waited > 0 || is_at(stop(patrol, place)) {
            if self.waited < (patrol.wait * world.tick_rate as f32).round() as Tick {
                self.waited += 1;
                return None;
            }
            if self.heading == Heading::Home && place == 0 {
                *self = Self { is_running: Some(false), ..Self::default() };
                return None;
            }
            self.move_on();
        } else if feet.distance(self.anchor) < HEADWAY.min(speed * patrol.pace) {
            self.stalled = stalled.saturating_add(1);
            return Some(stop(patrol, place));
        }
        self.anchor = feet;
        self.place(patrol).map(|place| stop(patrol, place))
    }

    fn move_on(&mut self) {
        self.reached = self.reached.wrapping_add(if self.heading == Heading::Forward { 1 } else { -1 });
        self.waited = 0;
    }

    pub(super) fn obey(&mut self, command: RouteCommand) {
        let was_forward = self.heading == Heading::Forward;
        self.is_running = Some(command != RouteCommand::Stop);
        self.heading = match command {
            RouteCommand::Stop => return,
            RouteCommand::Start => Heading::Forward,
            RouteCommand::Reverse if was_forward => Heading::Backward,
            RouteCommand::Reverse => Heading::Forward,
            RouteCommand::Return => Heading::Home,
        };
        if was_forward != (self.heading == Heading::Forward) {
            self.move_on();
        }
    }

    /// The stop that it is making for: 0 for its start, and from 1 on its waypoints. `None` past the end of its route.
    pub fn place(&self, patrol: &Patrol) -> Option<usize> {
        let (count, next) = (patrol.waypoints.len() as i64, i64::from(self.reached) + 1);
        let place = match patrol.repeat {
            _ if count == 0 => return None,
            Repeat::Once => next,
            Repeat::Loop => next.rem_euclid(count + 1),
            Repeat::BackAndForth => count - (next.rem_euclid(2 * count) - count).abs(),
        };
        (0..=count).contains(&place).then_some(place as usize)
    }

    pub(super) fn state(&self) -> [u32; 2] {
        [self.reached.cast_unsigned(), self.waited]
    }
}

fn stop(patrol: &Patrol, place: usize) -> Vec3 {
    place.checked_sub(1).map_or(Vec3::ZERO, |index| patrol.waypoints[index])
}
