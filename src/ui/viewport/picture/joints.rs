//! Joints with their limits, the routes of kinematic bodies, and what zones do.

use glam::Vec3;

use super::across;
use super::pen::{Ink, Pen};
use crate::geometry::Bounds;
use crate::parts::*;
use crate::physics::{Motion, ZoneDef};
use crate::ui::Cx;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (scene, staging) = (cx.editor.scene(), cx.editor.staging());
    let is_visible = |id| scene.node(id).is_some_and(|node| staging.shows(node));
    let joints = scene
        .def
        .joints
        .iter()
        .filter(|joint| is_visible(joint.object) && !cx.editor.hides_shapes_of(joint.object));
    joints.for_each(|it| super::joint::draw(pen, cx, it));
    scene.def.zones.iter().filter(|zone| is_visible(zone.object)).for_each(|it| zone(pen, cx, it));
    for body in scene.def.bodies.iter().filter(|body| is_visible(body.object)) {
        let (waypoints, repeat, colour) = match &body.motion {
            Motion::Kinematic(Kinematics { route: Some(route), .. }) => {
                (&route.waypoints, route.repeat, cx.colours.kinematic)
            }
            Motion::Character(character) => match &character.settings.route {
                // The way between its stops is drawn as it is found.
                Some(route) if route.find_way => {
                    let stops = std::iter::once(Vec3::ZERO).chain(route.waypoints.iter().copied());
                    stops.for_each(|stop| {
                        pen.ring(
                            body.pose * stop + Vec3::Y * 0.03,
                            Vec3::Y,
                            0.2,
                            Ink::new(cx.colours.character, 1.5),
                        )
                    });
                    continue;
                }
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
