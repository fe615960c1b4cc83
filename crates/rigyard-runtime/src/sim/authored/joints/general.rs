//! Any limits and drives as general joints. These go on the connected node, so that both measure alike.

use glam::{Mat3, Quat, Vec3};

use super::spec::{Axes, LOCKED, Range, Round};
use rigyard_core::freedoms::TWIST;
use rigyard_core::geometry::Pose;
use rigyard_core::parts::{GeneralJoint, Travel, Turning, degrees_from_quat, rounded};

/// Their `rotation` is from the connected frame's axes. `offset` is that frame in the joint's.
pub(super) fn all(sets: &[Axes], rounds: &[(Round, Range)], offset: &Pose) -> Vec<GeneralJoint> {
    let cone =
        rounds.iter().find_map(|(round, _)| if let Round::Cone(axis) = round { Some(*axis) } else { None });
    let of_set = |axes: &Axes| {
        let x = cone.unwrap_or_else(|| twist_axis(axes));
        (x, of_axes(axes, x, offset))
    };
    let mut joints: Vec<_> = sets.iter().map(of_set).collect();
    for &(round, range) in rounds {
        let range = Range { min: range.min.max(0.0), ..range };
        let wanted = if let Round::Cone(axis) | Round::Tube(axis) = round { Some(axis) } else { None };
        let has_room = |(x, joint): &(usize, GeneralJoint)| {
            // A lock that is not at zero has moved the joint's origin.
            let is_in_place = joint.start_travel == of_axes(&Axes::default(), *x, offset).start_travel;
            wanted.is_none_or(|axis| axis == *x)
                && match round {
                    Round::Cone(_) => joint.swing.is_none(),
                    Round::Tube(_) => joint.radius.is_none() && is_in_place,
                    Round::Sphere => joint.distance.is_none() && is_in_place,
                }
        };
        let at = joints.iter().position(has_room).unwrap_or(joints.len());
        if at == joints.len() {
            joints.push((wanted.unwrap_or(0), of_axes(&Axes::default(), wanted.unwrap_or(0), offset)));
        }
        match round {
            Round::Cone(_) => joints[at].1.swing = range.turn(0.0),
            Round::Tube(_) => joints[at].1.radius = Some(range.travel(0.0)),
            Round::Sphere => joints[at].1.distance = Some(range.travel(0.0)),
        }
    }
    joints.into_iter().map(|(_, joint)| joint).collect()
}

/// Only the twist can make whole turns, and its limit alone means the same at any swing. So it is the one axis
/// that is free, or the one that is not, or the one that is driven.
fn twist_axis(axes: &Axes) -> usize {
    let is_free = [0, 1, 2].map(|axis| axes.limits[TWIST + axis].is_none());
    let is_odd = |&axis: &usize| is_free.iter().filter(|&&other| other == is_free[axis]).count() == 1;
    let driven: Vec<_> =
        (0..3).filter(|axis| is_free[*axis] && axes.drives[TWIST + axis].is_some()).collect();
    (0..3).find(is_odd).unwrap_or(if let [only] = driven[..] { only } else { 0 })
}

/// With the file's axis `x` for the joint's X.
fn of_axes(axes: &Axes, x: usize, offset: &Pose) -> GeneralJoint {
    let order = [0, 1, 2].map(|nth| (x + nth) % 3);
    let [first, second, third] = order.map(|axis| Vec3::AXES[axis]);
    let frame = Quat::from_mat3(&Mat3::from_cols(first, second, third));
    let locked_at = |axis: usize| axes.limits[axis].filter(Range::is_lock).map_or(0.0, |range| range.min);
    let travel = |axis: usize| match axes.limits[axis] {
        None => Travel::Free,
        Some(range) if range.is_lock() => Travel::Locked,
        Some(range) => Travel::Limited(range.travel(0.0)),
    };
    let turning = |axis: usize| match axes.limits[TWIST + axis] {
        Some(range) if range.is_lock() && range.min.abs() < LOCKED => Turning::Locked,
        range => range.and_then(|range| range.turn(0.0)).map_or(Turning::Free, Turning::Limited),
    };
    let ([x, y, z], [turn_x, turn_y, turn_z]) = (order.map(travel), order.map(turning));
    let [drive_x, drive_y, drive_z] = order.map(|axis| axes.drives[axis].map(|it| it.slide(0.0)));
    let [drive_turn_x, drive_turn_y, drive_turn_z] =
        order.map(|axis| axes.drives[TWIST + axis].map(|it| it.turn(0.0)));
    GeneralJoint {
        rotation: degrees_from_quat(frame),
        x,
        y,
        z,
        turn_x,
        turn_y,
        turn_z,
        drive_x,
        drive_y,
        drive_z,
        drive_turn_x,
        drive_turn_y,
        drive_turn_z,
        start_travel: rounded(order.map(|axis| offset.translation[axis] - locked_at(axis)).into(), 1e5),
        start_turn: degrees_from_quat(frame.inverse() * offset.rotation * frame),
        ..GeneralJoint::default()
    }
}
