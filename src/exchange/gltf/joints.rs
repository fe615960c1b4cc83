//! Joints and axis locks as the extensions' limits and drives.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::physics::Physics;
use super::ragdolls;
use crate::geometry::{Pose, affine};
use crate::parts::{DriveMode, Hinge, JointKind, Slider, Spring};
use crate::physics::freedoms::{AxisDrive, Freedoms, Gains, Limit, PoseDrive, SwingLimit, TWIST};
use crate::physics::{BodyIndex, JointDef, Motion, Mount};
use crate::sim::authored::{Dialect, WORLD_ANCHOR};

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
        let name = format!("{} joint", scene.name(joint.object));
        let mut held =
            def.colliders[joint.fixture.clone()].iter().filter(|it| it.mount.body.is_none() && !it.trigger);
        let fixture = held.find_map(|collider| physics.fixtures.get(&collider.object).copied());
        if held.next().is_some() && !joint.collide {
            let text = "a joint to a static body of several shapes may let its body through only the first";
            physics.exporter.notes.add(text, scene.name(joint.object));
        }
        let mut freedoms = joint.freedoms();
        ragdolls::add_drives(&physics.cooked, joint, &mut freedoms);
        let turned =
            |mount: Mount, turn: Quat| Mount { pose: mount.pose * Pose::from_rotation(turn), ..mount };
        // The extensions measure the connected node from the joint's. A joint that looks the same from both ends
        // stays on its own object, with X turned round.
        let is_symmetric = !matches!(joint.kind, JointKind::General(_)) && freedoms.pose_drive.is_none();
        let ends = match is_symmetric {
            true => [joint.near, joint.far].map(|mount| turned(mount, Quat::from_rotation_y(PI))),
            false => [joint.far, joint.near],
        };
        connect(physics, &name, (ends, fixture), settings(joint, &freedoms), joint.collide);
        if let Some(swing) = freedoms.swing.filter(|it| !is_plain(it)) {
            let ends = [turned(joint.far, swing.cone.frame), joint.near];
            // An engine solves a cone better beside its pivot.
            let limits = [vec![lock(LINEAR, &[0, 1, 2])], cone(&swing)].concat();
            connect(physics, &format!("{name} cone"), (ends, fixture), json!({"limits": limits}), true);
        }
    }
    // A joint that holds nothing is the extensions' way to switch one pair off.
    for pair in ragdolls::ignored_pairs(def) {
        let [first, second] = pair.map(|body| scene.name(def.bodies[body.0].object));
        let ends = pair.map(|body| Mount { body: Some(body), pose: def.bodies[pair[0].0].pose });
        connect(physics, &format!("{first} ignores {second}"), (ends, None), json!({"limits": []}), false);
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
    let (out, extension) = (&mut physics.exporter.out, physics.dialect.joints());
    let mut frame = |name: &str, mount: Mount| {
        let holder = mount.body.map(|body| physics.bodies[body.0]).or(fixture);
        if holder.is_some() || physics.dialect != Dialect::Khr {
            return out.place(holder, name, affine(&mount.pose));
        }
        // Babylon.js stops loading at an end that has no body.
        let anchor = out.place(None, &format!("{name}{WORLD_ANCHOR}"), affine(&mount.pose));
        out.node(anchor)["extensions"][extension]["motion"] = json!({"isKinematic": true});
        anchor
    };
    let (own, other) = (frame(name, own), frame(&format!("{name} end"), other));
    let index = out.share(&["extensions", extension, "physicsJoints"], settings);
    let joint = json!({"connectedNode": other, "joint": index, "enableCollision": collide});
    match physics.dialect {
        Dialect::Khr => out.node(own)["extensions"][extension]["joint"] = joint,
        Dialect::Omi => {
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

fn motor(kind: &str, speed: f32, strength: f32, target: Option<f32>) -> Value {
    let mut drive = json!({"type": kind, "mode": "acceleration", "axis": 0, "maxForce": strength, "damping": DRIVE_DAMPING});
    drive["velocityTarget"] = if target.is_some() { 0.0 } else { speed }.into();
    if let Some(target) = target {
        (drive["positionTarget"], drive["stiffness"]) = (target.into(), (DRIVE_DAMPING * SERVO_RATE).into());
    }
    drive
}

fn limited(kind: &str, axes: &[usize], limit: Limit) -> Value {
    let mut json = range(kind, axes, limit.min, limit.max);
    if let Some(Gains { stiffness, damping, .. }) = limit.soft {
        (json["stiffness"], json["damping"]) = (stiffness.into(), damping.into());
    }
    json
}

fn drive(axis: usize, AxisDrive { target, speed, gains, strength }: AxisDrive) -> Value {
    let mut json = json!({
        "type": if axis < TWIST { "linear" } else { "angular" },
        "mode": if gains.mode == DriveMode::Force { "force" } else { "acceleration" },
        "axis": axis % 3,
        "positionTarget": target,
        "velocityTarget": speed,
        "stiffness": gains.stiffness,
        "damping": gains.damping,
    });
    strength.inspect(|&strength| json["maxForce"] = strength.into());
    json
}

/// As a drive on the twist, and one on each component of the swing.
fn axis_drives(PoseDrive { target, spin, gains, strength }: PoseDrive) -> [Option<AxisDrive>; 3] {
    let swing = Quat::from_rotation_arc(Vec3::X, target * Vec3::X);
    let twist = crate::geometry::wrapped_angle(2.0 * target.x.atan2(target.w));
    let angles = swing.to_scaled_axis().with_x(twist);
    [0, 1, 2].map(|axis| Some(AxisDrive { target: angles[axis], speed: spin[axis], gains, strength }))
}

/// Round and centred. Any other needs frames of its own.
fn is_plain(swing: &SwingLimit) -> bool {
    swing.cone.is_round() && swing.cone.frame == Quat::IDENTITY
}

/// A cone or a tube. Its angle or radius is never below zero, so a negative `min` means none. Havok gives each
/// axis the range, and with a `min` of zero would keep the body in a quarter of it.
fn on_two_axes(kind: &str, limit: Limit) -> Value {
    limited(kind, &[1, 2], Limit { min: if limit.min > 0.0 { limit.min } else { 0.0 - limit.max }, ..limit })
}

/// An ellipse becomes the round cone and the two ranges that hold it.
fn cone(&SwingLimit { cone, min, soft }: &SwingLimit) -> Vec<Value> {
    let round = on_two_axes(ANGULAR, Limit { min, max: cone.half_angles.max_element(), soft });
    let sides = [(2, cone.half_angles.x), (1, cone.half_angles.y)].into_iter().filter(|_| !cone.is_round());
    std::iter::once(round)
        .chain(sides.map(|(axis, max)| limited(ANGULAR, &[axis], Limit { min: -max, max, soft })))
        .collect()
}

fn settings(joint: &JointDef, freedoms: &Freedoms) -> Value {
    let mut limits = Vec::new();
    for (kind, first) in [(LINEAR, 0), (ANGULAR, TWIST)] {
        let locked: Vec<_> = (0..3).filter(|axis| freedoms.is_locked(first + axis)).collect();
        limits.extend((!locked.is_empty()).then(|| lock(kind, &locked)));
    }
    limits.extend(freedoms.swing.filter(is_plain).iter().flat_map(cone));
    let kind = |axis: usize| if axis < TWIST { LINEAR } else { ANGULAR };
    limits.extend((0..6).filter_map(|axis| Some(limited(kind(axis), &[axis % 3], freedoms.limit(axis)?))));
    limits.extend(freedoms.radius.map(|it| on_two_axes(LINEAR, it)));
    limits.extend(
        freedoms.distance.map(|it| limited(LINEAR, &[0, 1, 2], Limit { min: it.min.max(0.0), ..it })),
    );
    let mut by_axis = freedoms.drives;
    freedoms.pose_drive.inspect(|&it| by_axis[TWIST..].copy_from_slice(&axis_drives(it)));
    let mut drives: Vec<_> = (0..6).filter_map(|axis| Some(drive(axis, by_axis[axis]?))).collect();
    match &joint.kind {
        JointKind::Hinge(Hinge { motor: Some(it), .. }) => {
            drives.insert(
                0,
                motor("angular", it.speed.to_radians(), it.torque, it.target.map(f32::to_radians)),
            );
        }
        JointKind::Slider(Slider { motor: Some(it), .. }) => {
            drives.insert(0, motor("linear", it.speed, it.force, it.target))
        }
        &JointKind::Spring(Spring { length, stiffness, damping, .. }) => {
            let (length, soft) =
                (length.unwrap_or(joint.span()), Gains { stiffness, damping, mode: DriveMode::Force });
            limits.push(limited(LINEAR, &[0, 1, 2], Limit { min: length, max: length, soft: Some(soft) }));
        }
        _ => {}
    }
    let mut settings = json!({"limits": limits});
    if !drives.is_empty() {
        settings["drives"] = drives.into();
    }
    settings
}
