//! Joints with their limits, the routes of kinematic bodies, and what zones do.

use std::f32::consts::TAU;

use glam::Vec3;

use super::across;
use super::pen::{Ink, Pen};
use crate::editor::handles::{Handle, limit_zero};
use crate::geometry::Bounds;
use crate::parts::*;
use crate::physics::{JointDef, Motion, ZoneDef};
use crate::ui::Cx;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (scene, staging) = (cx.editor.scene(), cx.editor.staging());
    let is_visible = |id| scene.node(id).is_some_and(|node| staging.shows(node));
    scene.def.joints.iter().filter(|joint| is_visible(joint.object)).for_each(|it| joint(pen, cx, it));
    scene.def.zones.iter().filter(|zone| is_visible(zone.object)).for_each(|it| zone(pen, cx, it));
    for body in scene.def.bodies.iter().filter(|body| is_visible(body.object)) {
        let (waypoints, repeat, colour) = match &body.motion {
            Motion::Kinematic(Kinematics { route: Some(route), .. }) => {
                (&route.waypoints, route.repeat, cx.colours.kinematic)
            }
            Motion::Character(character) => match &character.settings.route {
                Some(route) => (&route.waypoints, route.repeat, cx.colours.character),
                None => continue,
            },
            _ => continue,
        };
        let ink =
            Ink::new(colour, 1.5).faded(if cx.editor.selection().contains(&body.object) { 1.0 } else { 0.6 });
        let stops =
            || std::iter::once(Vec3::ZERO).chain(waypoints.iter().copied()).map(|point| body.pose * point);
        pen.path(stops().chain((repeat == Repeat::Loop).then_some(body.pose.translation)), ink);
        stops().for_each(|stop| pen.dot(stop, ink));
    }
}

fn joint(pen: &mut Pen, cx: &Cx, joint: &JointDef) {
    let staging = cx.editor.staging();
    let selected = cx.editor.selection().contains(&joint.object);
    let ink = Ink::new(cx.colours.guide, 1.5).faded(if selected { 1.0 } else { 0.75 }).behind(if selected {
        0.7
    } else {
        0.2
    });
    let (near, far) = (staging.pose(&joint.near), staging.pose(&joint.far));
    let (at, axis) = (far.translation, far.rotation * Vec3::X);
    // Limits stay with the other body, and the needle turns with this one.
    let zero_on_joint = joint.near.pose.rotation.inverse() * limit_zero(staging.scene, joint);
    let zero = far.rotation * zero_on_joint * Handle::LIMIT_RADIUS;
    pen.dot(near.translation, ink);
    match &joint.kind {
        JointKind::Fixed => {}
        JointKind::Rope(_) => pen.line(near.translation, at, ink),
        JointKind::Spring(_) => pen.path(coil(near.translation, at), ink),
        JointKind::Hinge(_) => pen.line(at - axis * 0.25, at + axis * 0.25, ink),
        JointKind::Slider(_) => {
            let [min, max] = joint.kind.limits().map_or([-1.0, 1.0], |(_, limits)| limits);
            pen.line(at + axis * min, at + axis * max, ink);
            joint
                .kind
                .limits()
                .iter()
                .flat_map(|(_, ends)| ends)
                .for_each(|&end| pen.ring(at + axis * end, axis, 0.06, ink));
        }
        JointKind::Ball(BallJoint { swing: Some(swing), .. }) if selected => {
            let (sin, cos) = swing.to_radians().sin_cos();
            let rim = at + axis * cos * Handle::LIMIT_RADIUS;
            pen.ring(rim, axis, sin * Handle::LIMIT_RADIUS, ink);
            [zero, -zero, axis.cross(zero), -axis.cross(zero)]
                .into_iter()
                .for_each(|out| pen.line(at, rim + out * sin, ink));
        }
        JointKind::Ball(_) => {}
    }
    if let Some((_, limits)) =
        joint.kind.limits().filter(|_| selected && !matches!(joint.kind, JointKind::Slider(_)))
    {
        let (plane, angles) = ((zero, axis.cross(zero)), limits.map(f32::to_radians));
        pen.arc(at, plane, angles, ink);
        angles
            .into_iter()
            .for_each(|angle| pen.line(at, at + plane.0 * angle.cos() + plane.1 * angle.sin(), ink));
        pen.line(
            at,
            at + near.rotation * zero_on_joint * Handle::LIMIT_RADIUS,
            Ink::new(cx.colours.selected, 2.0).behind(0.8),
        );
    }
}

fn coil(from: Vec3, to: Vec3) -> impl Iterator<Item = Vec3> {
    const STEPS: u32 = 80;
    let (u, v) = across(to - from);
    (0..=STEPS).map(move |step| {
        let part = step as f32 / STEPS as f32;
        let (sin, cos) = (part * TAU * 8.0).sin_cos();
        from.lerp(to, part) + (u * cos + v * sin) * 0.06 * (part.min(1.0 - part) * 12.0).min(1.0)
    })
}

fn zone(pen: &mut Pen, cx: &Cx, zone: &ZoneDef) {
    let pose = cx.editor.staging().pose(&zone.mount);
    let Some(bounds) = (Bounds { min: zone.extent[0], max: zone.extent[1] }).non_empty() else { return };
    let (ink, half) = (Ink::new(cx.colours.trigger, 1.5).faded(0.7).behind(0.15), bounds.size() * 0.5);
    let top = bounds.centre() + Vec3::Y * (half.y + 0.01);
    let mut arrow = |from: Vec3, to: Vec3| pen.arrow(pose * from, pose * to, ink);
    match &zone.zone {
        Zone::Wind(Wind { velocity, .. }) => {
            let (along, (u, v)) = (velocity.normalize_or_zero() * half, across(*velocity));
            for start in [u, -u, v, -v].map(|side| bounds.centre() + side * half * 0.55 - along * 0.8) {
                arrow(start, start + along * 0.8);
            }
        }
        Zone::Magnet(Magnet { strength, .. }) => {
            for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis * half) {
                if *strength >= 0.0 { arrow(out * 0.8, out * 0.45) } else { arrow(out * 0.45, out * 0.8) }
            }
        }
        Zone::Conveyor(Conveyor { velocity }) => {
            let along = velocity.normalize_or_zero() * half;
            [-0.8, -0.2, 0.4].into_iter().for_each(|at| arrow(top + along * at, top + along * (at + 0.4)));
        }
        Zone::BouncePad(BouncePad { launch }) => arrow(top, top + *launch * 0.1),
    }
}
