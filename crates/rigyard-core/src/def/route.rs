//! Where a kinematic body is at a given time. A pure function, so it cannot drift.

use glam::{Quat, Vec3};

use crate::geometry::{PortableMath, Pose};
use crate::parts::{Kinematics, Repeat, Route, RouteCommand, TargetPath, Turn};

/// How far along its route and its turn a body is, and which way it is going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteClock {
    ticks: i64,
    /// The tick that it runs toward. `None` while it stands.
    toward: Option<i64>,
    is_backward: bool,
    /// The last tick of a motion that ends.
    end: Option<i64>,
    /// The ticks in one round of a motion that repeats.
    period: f64,
}

impl RouteClock {
    pub(crate) fn new(kinematics: &Kinematics, tick_rate: u32) -> Self {
        let ticks = duration(kinematics) * f64::from(tick_rate);
        let end = (!repeats(kinematics)).then(|| ticks.ceil() as i64 + 1);
        let mut clock = Self { ticks: 0, toward: None, is_backward: false, end, period: ticks.max(1.0) };
        if !kinematics.parked {
            clock.obey(RouteCommand::Start);
        }
        clock
    }

    pub(crate) fn obey(&mut self, command: RouteCommand) {
        self.is_backward = match command {
            RouteCommand::Stop => return self.toward = None,
            RouteCommand::Start => false,
            RouteCommand::Return => true,
            RouteCommand::Reverse if self.ticks == 0 => false,
            RouteCommand::Reverse => Some(self.ticks) == self.end || !self.is_backward,
        };
        let toward = match (self.end, self.is_backward) {
            (Some(end), false) => end,
            (Some(_), true) => 0,
            (None, _) if command == RouteCommand::Return => {
                ((self.ticks as f64 / self.period).round() * self.period).round() as i64
            }
            (None, false) => i64::MAX,
            (None, true) => i64::MIN,
        };
        self.toward = Some(toward).filter(|&toward| toward != self.ticks);
    }

    /// Goes on by a tick, and gives the time along the route.
    pub(crate) fn advance(&mut self, tick_rate: u32) -> f64 {
        if let Some(toward) = self.toward {
            self.ticks += if toward > self.ticks { 1 } else { -1 };
            self.toward = Some(toward).filter(|&toward| toward != self.ticks);
        }
        self.ticks as f64 / f64::from(tick_rate)
    }

    /// Whether it goes round and round until it is told otherwise.
    pub fn is_cycling(&self) -> bool {
        matches!(self.toward, Some(i64::MIN | i64::MAX))
    }

    /// Whether it is on its way to somewhere that it will stop.
    pub fn is_under_way(&self) -> bool {
        self.toward.is_some() && !self.is_cycling()
    }
}

/// Whether a body's motion has no end.
pub fn repeats(Kinematics { route, turn, .. }: &Kinematics) -> bool {
    route.iter().any(|it| it.repeat != Repeat::Once) || turn.iter().any(|it| it.swing.is_none() || !it.once)
}

/// The seconds that a body's motion lasts, or that one round of it does.
pub fn duration(Kinematics { route, turn, .. }: &Kinematics) -> f64 {
    let of_turn = |turn: &Turn| {
        let degrees = turn.swing.map_or(360.0, |swing| if turn.once { swing } else { swing * 2.0 });
        f64::from(degrees / turn.speed.abs())
    };
    let lengths = route.iter().map(|route| Trip::of(route).lap()).chain(turn.iter().map(of_turn));
    lengths.filter(|it| it.is_normal()).fold(0.0, f64::max)
}

/// The poses at which a body waits or turns back, in order, from its start. A turn without end has its quarters.
pub fn stops(start: &Pose, kinematics: &Kinematics) -> Vec<Pose> {
    let mut stops = vec![*start];
    match kinematics {
        Kinematics { route: Some(route), .. } if route.speed > 0.0 => {
            let (mut seconds, mut last) = (0.0, Vec3::ZERO);
            for &point in &route.waypoints {
                seconds += f64::from(route.wait) + f64::from(point.distance(last)) / f64::from(route.speed);
                last = point;
                stops.push(Pose::from_parts(
                    start.transform_point(point),
                    pose_at(start, kinematics, seconds).rotation,
                ));
            }
        }
        Kinematics { turn: Some(turn), .. } if turn.speed != 0.0 => {
            let degrees = turn.swing.map_or(vec![90.0, 180.0, 270.0], |swing| vec![swing]);
            stops.extend(
                degrees.into_iter().map(|it| pose_at(start, kinematics, f64::from(it / turn.speed.abs()))),
            );
        }
        _ => {}
    }
    stops
}

pub fn pose_at(start: &Pose, kinematics: &Kinematics, seconds: f64) -> Pose {
    let offset = kinematics.route.as_ref().map_or(Vec3::ZERO, |route| Trip::of(route).offset_at(seconds));
    let turn = kinematics.turn.as_ref().map_or(Quat::IDENTITY, |turn| turn_at(turn, seconds));
    Pose::from_parts(start.transform_point(offset), (start.rotation * turn).normalize())
}

/// Where a target that sets off from `origin` is along its path.
pub(crate) fn path_point(origin: &Pose, path: &TargetPath, seconds: f64) -> Vec3 {
    let TargetPath { ref waypoints, speed, wait, repeat } = *path;
    origin.transform_point(Trip { waypoints, speed, wait, repeat, ease: false }.offset_at(seconds))
}

/// A route or a target's path, borrowed.
struct Trip<'a> {
    waypoints: &'a [Vec3],
    speed: f32,
    wait: f32,
    repeat: Repeat,
    ease: bool,
}

impl<'a> Trip<'a> {
    fn of(route: &'a Route) -> Self {
        let Route { ref waypoints, speed, wait, repeat, ease } = *route;
        Self { waypoints, speed, wait, repeat, ease }
    }

    /// The start is place 0, and the waypoints follow it.
    fn stop(&self, nth: usize) -> Vec3 {
        let count = self.waypoints.len();
        let place = if self.repeat == Repeat::Loop { nth % (count + 1) } else { count - nth.abs_diff(count) };
        place.checked_sub(1).map_or(Vec3::ZERO, |index| self.waypoints[index])
    }

    fn legs(&self) -> impl ExactSizeIterator<Item = [Vec3; 2]> {
        let count = match self.repeat {
            Repeat::Once => self.waypoints.len(),
            Repeat::Loop => self.waypoints.len() + 1,
            Repeat::BackAndForth => self.waypoints.len() * 2,
        };
        (0..count).map(|nth| [self.stop(nth), self.stop(nth + 1)])
    }

    fn travel(&self, [from, to]: [Vec3; 2]) -> f64 {
        f64::from(from.distance(to)) / f64::from(self.speed)
    }

    /// In seconds.
    fn lap(&self) -> f64 {
        self.legs().map(|leg| f64::from(self.wait) + self.travel(leg)).sum()
    }

    fn offset_at(&self, seconds: f64) -> Vec3 {
        let (lap, wait, travel) = (self.lap(), f64::from(self.wait), |leg| self.travel(leg));
        if !lap.is_normal() {
            return Vec3::ZERO;
        }
        let mut left = if self.repeat == Repeat::Once { seconds } else { seconds.rem_euclid(lap) };
        for leg in self.legs() {
            left -= wait;
            if left < travel(leg) {
                let part = if left > 0.0 { (left / travel(leg)) as f32 } else { 0.0 };
                return leg[0].lerp(leg[1], if self.ease { part * part * (3.0 - 2.0 * part) } else { part });
            }
            left -= travel(leg);
        }
        self.stop(self.legs().len())
    }
}

fn turn_at(turn: &Turn, seconds: f64) -> Quat {
    let turned = f64::from(turn.speed) * seconds;
    let degrees = match turn.swing.map(f64::from) {
        // After one turn the quaternion is negated, and the solver would see a whole turn in that tick.
        None => turned % 720.0,
        Some(0.0) => 0.0,
        Some(swing) if turn.once && turned.abs() >= swing => swing * turned.signum(),
        Some(swing) => {
            swing
                * f64::from(turn.speed).signum()
                * (1.0 - (std::f64::consts::PI * turned / swing).portable_cos())
                * 0.5
        }
    };
    Quat::from_axis_angle(turn.axis.normalize_or(Vec3::Y), degrees.to_radians() as f32)
}
