//! Where a kinematic body is at a given time. A pure function, so it cannot drift.

use glam::{Quat, Vec3};

use crate::geometry::Pose;
use crate::parts::{Kinematics, Repeat, TargetPath, Turn};

pub(crate) fn pose_at(start: &Pose, kinematics: &Kinematics, seconds: f64) -> Pose {
    let along = |route: &crate::parts::Route| {
        let trip = Trip {
            waypoints: &route.waypoints,
            speed: route.speed,
            wait: route.wait,
            repeat: route.repeat,
            ease: route.ease,
        };
        trip.offset_at(seconds)
    };
    let offset = kinematics.route.as_ref().map_or(Vec3::ZERO, along);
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

impl Trip<'_> {
    fn offset_at(&self, seconds: f64) -> Vec3 {
        let count = self.waypoints.len();
        // The start is place 0, and the waypoints follow it.
        let stop = |nth: usize| {
            let place =
                if self.repeat == Repeat::Loop { nth % (count + 1) } else { count - nth.abs_diff(count) };
            place.checked_sub(1).map_or(Vec3::ZERO, |index| self.waypoints[index])
        };
        let leg_count = match self.repeat {
            Repeat::Once => count,
            Repeat::Loop => count + 1,
            Repeat::BackAndForth => count * 2,
        };
        let legs = (0..leg_count).map(|nth| [stop(nth), stop(nth + 1)]);
        let wait = f64::from(self.wait);
        let travel = |[from, to]: [Vec3; 2]| f64::from(from.distance(to)) / f64::from(self.speed);
        let lap: f64 = legs.clone().map(|leg| wait + travel(leg)).sum();
        if !lap.is_normal() {
            return Vec3::ZERO;
        }
        let mut left = if self.repeat == Repeat::Once { seconds } else { seconds % lap };
        for leg in legs {
            left -= wait;
            if left < travel(leg) {
                let part = if left > 0.0 { (left / travel(leg)) as f32 } else { 0.0 };
                return leg[0].lerp(leg[1], if self.ease { part * part * (3.0 - 2.0 * part) } else { part });
            }
            left -= travel(leg);
        }
        stop(leg_count)
    }
}

fn turn_at(turn: &Turn, seconds: f64) -> Quat {
    let turned = f64::from(turn.speed) * seconds;
    let degrees = match turn.swing.map(f64::from) {
        // After one turn the quaternion is negated, and the solver would see a whole turn in that tick.
        None => turned % 720.0,
        Some(0.0) => 0.0,
        Some(swing) => swing * turned.signum() * (1.0 - (std::f64::consts::PI * turned / swing).cos()) * 0.5,
    };
    Quat::from_axis_angle(turn.axis.normalize_or(Vec3::Y), degrees.to_radians() as f32)
}
