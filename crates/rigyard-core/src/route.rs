//! Where a kinematic body is at a given time. A pure function, so it cannot drift.

use glam::{Quat, Vec3};

use crate::geometry::Pose;
use crate::parts::{Kinematics, Repeat, Route, Turn};

pub fn pose_at(start: &Pose, kinematics: &Kinematics, seconds: f64) -> Pose {
    let offset = kinematics.route.as_ref().map_or(Vec3::ZERO, |route| offset_at(route, seconds));
    let turn = kinematics.turn.as_ref().map_or(Quat::IDENTITY, |turn| turn_at(turn, seconds));
    Pose::from_parts(start.transform_point(offset), (start.rotation * turn).normalize())
}

pub(super) fn offset_at(route: &Route, seconds: f64) -> Vec3 {
    let outward = std::iter::once(Vec3::ZERO).chain(route.waypoints.iter().copied());
    let stops: Vec<Vec3> = match route.repeat {
        Repeat::Once => outward.collect(),
        Repeat::Loop => outward.chain([Vec3::ZERO]).collect(),
        Repeat::BackAndForth => outward.clone().chain(outward.rev().skip(1)).collect(),
    };
    let wait = f64::from(route.wait);
    let travel = |leg: &[Vec3]| f64::from(leg[0].distance(leg[1])) / f64::from(route.speed);
    let lap: f64 = stops.windows(2).map(|leg| wait + travel(leg)).sum();
    if !lap.is_normal() {
        return Vec3::ZERO;
    }
    let mut left = if route.repeat == Repeat::Once { seconds } else { seconds % lap };
    for leg in stops.windows(2) {
        left -= wait;
        if left < travel(leg) {
            let part = if left > 0.0 { (left / travel(leg)) as f32 } else { 0.0 };
            return leg[0].lerp(leg[1], if route.ease { part * part * (3.0 - 2.0 * part) } else { part });
        }
        left -= travel(leg);
    }
    stops[stops.len() - 1]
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
