//! Joints and axis locks as the extensions' limits and drives.

use std::f32::consts::PI;

use glam::Quat;
use serde_json::{Value, json};

use super::Profile;
use super::physics::Physics;
use crate::geometry::{Pose, affine};
use crate::parts::{AngleLimits, BallJoint, Hinge, JointKind, Rope, Slider, Spring};
use crate::physics::{BodyIndex, JointDef, Motion, Mount};

/// Makes a drive as firm as our motors, in 1/s.
const DRIVE_DAMPING: f32 = 1e4;
/// A drive to a position closes the gap at this rate, in 1/s, as our motors do.
const SERVO_RATE: f32 = 10.0;
const LINEAR: &str = "linearAxes";
const ANGULAR: &str = "angularAxes";

pub(crate) fn write(physics: &mut Physics) {
    let scene = physics.exporter.scene;
    let def = &scene.def;
    for joint in def.joints.iter().filter(|joint| joint.near.body != joint.far.body) {
        // The extensions measure the far frame from the near one, and we the reverse, so X is turned round.
        let turned = |mount: Mount| Mount {
            pose: mount.pose * Pose::from_rotation(Quat::from_rotation_y(PI)),
            ..mount
        };
        let name = format!("{} joint", scene.name(joint.object));
        let mut held =
            def.colliders[joint.fixture.clone()].iter().filter(|it| it.mount.body.is_none() && !it.trigger);
        let fixture = held.find_map(|collider| physics.fixtures.get(&collider.object).copied());
        if held.next().is_some() && !joint.collide {
            let text = "a joint to a static body of several shapes may let its body through only the first";
            physics.exporter.notes.add(text, scene.name(joint.object));
        }
        connect(
            physics,
            &name,
            ([joint.near, joint.far].map(turned), fixture),
            settings(joint),
            joint.collide,
        );
    }
    for (index, body) in def.bodies.iter().enumerate() {
        let Motion::Dynamic(dynamics) = &body.motion else { continue };
        let locks = [(LINEAR, dynamics.lock_position), (ANGULAR, dynamics.lock_rotation)]
            .into_iter()
            .filter_map(|(kind, locks)| {
                let axes: Vec<_> = (0..3).filter(|&axis| locks[axis]).collect();
                (!axes.is_empty()).then(|| lock(kind, &axes))
            });
        let limits: Vec<_> = locks.collect();
        if !limits.is_empty() {
            let pose = Pose::from_translation(body.pose * physics.cooked.centre_of_mass(BodyIndex(index)));
            let ends = [None, Some(BodyIndex(index))].map(|body| Mount { body, pose });
            connect(
                physics,
                &format!("{} lock", scene.name(body.object)),
                (ends, None),
                json!({"limits": limits}),
                true,
            );
        }
    }
}

/// `fixture` is the node that an end with no body hangs from.
fn connect(
    physics: &mut Physics,
    name: &str,
    ([own, other], fixture): ([Mount; 2], Option<usize>),
    settings: Value,
    collide: bool,
) {
    let (out, extension) = (&mut physics.exporter.out, physics.profile.dialect().joints());
    let mut frame = |name: &str, mount: Mount| {
        out.place(mount.body.map(|body| physics.bodies[body.0]).or(fixture), name, affine(&mount.pose))
    };
    let (own, other) = (frame(name, own), frame(&format!("{name} end"), other));
    let index = out.share(&["extensions", extension, "physicsJoints"], settings);
    let joint = json!({"connectedNode": other, "joint": index, "enableCollision": collide});
    match physics.profile {
        Profile::Khr => out.node(own)["extensions"][extension]["joint"] = joint,
        Profile::Godot => {
            out.node(own)["extensions"][extension] = joint;
            // The schema still requires the older form's list.
            out.json["extensions"][extension]["constraints"] = json!([]);
        }
    }
}

fn range(kind: &str, axes: &[usize], min: f32, max: f32) -> Value {
    json!({kind: axes, "min": min, "max": max})
}

fn lock(kind: &str, axes: &[usize]) -> Value {
    range(kind, axes, 0.0, 0.0)
}

fn drive(kind: &str, speed: f32, strength: f32, target: Option<f32>) -> Value {
    let mut drive = json!({"type": kind, "mode": "acceleration", "axis": 0, "maxForce": strength, "damping": DRIVE_DAMPING});
    drive["velocityTarget"] = if target.is_some() { 0.0 } else { speed }.into();
    if let Some(target) = target {
        (drive["positionTarget"], drive["stiffness"]) = (target.into(), (DRIVE_DAMPING * SERVO_RATE).into());
    }
    drive
}

fn settings(joint: &JointDef) -> Value {
    let span = joint.near.pose.translation.distance(joint.far.pose.translation);
    let twist = |limits: &AngleLimits| range(ANGULAR, &[0], limits.min.to_radians(), limits.max.to_radians());
    let pinned = Some(lock(LINEAR, &[0, 1, 2]));
    let (limits, drive) = match &joint.kind {
        JointKind::Fixed => ([pinned, Some(lock(ANGULAR, &[0, 1, 2])), None], None),
        JointKind::Hinge(Hinge { limits, motor, .. }) => (
            [pinned, Some(lock(ANGULAR, &[1, 2])), limits.as_ref().map(twist)],
            motor
                .as_ref()
                .map(|it| drive("angular", it.speed.to_radians(), it.torque, it.target.map(f32::to_radians))),
        ),
        JointKind::Ball(BallJoint { swing, twist: limits, .. }) => (
            [
                pinned,
                swing.map(|swing| range(ANGULAR, &[1, 2], 0.0, swing.to_radians())),
                limits.as_ref().map(twist),
            ],
            None,
        ),
        JointKind::Slider(Slider { limits, motor, .. }) => (
            [
                Some(lock(LINEAR, &[1, 2])),
                Some(lock(ANGULAR, &[0, 1, 2])),
                limits.as_ref().map(|it| range(LINEAR, &[0], it.min, it.max)),
            ],
            motor.as_ref().map(|it| drive("linear", it.speed, it.force, it.target)),
        ),
        JointKind::Spring(Spring { length, stiffness, damping, .. }) => {
            let mut limit = range(LINEAR, &[0, 1, 2], length.unwrap_or(span), length.unwrap_or(span));
            (limit["stiffness"], limit["damping"]) = (json!(stiffness), json!(damping));
            ([Some(limit), None, None], None)
        }
        JointKind::Rope(Rope { length, .. }) => {
            ([Some(range(LINEAR, &[0, 1, 2], 0.0, length.unwrap_or(span))), None, None], None)
        }
    };
    let mut settings = json!({"limits": limits.into_iter().flatten().collect::<Vec<_>>()});
    drive.into_iter().for_each(|drive| settings["drives"] = json!([drive]));
    settings
}
