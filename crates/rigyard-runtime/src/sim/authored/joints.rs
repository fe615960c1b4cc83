//! The extensions' limits and drives as the nearest of our joints.
//!
//! They measure the connected node from the joint's, and we measure the joint's object from the
//! other. Reversing the axis makes the two agree.

use std::f32::consts::PI;

use glam::Vec3;
use serde_json::Value;

use super::extensions::{Dialect, item, items, number, world_axis};
use super::{Reader, bodies};
use rigyard_core::geometry::{Pose, split_affine};
use rigyard_core::parts::quantity::{FORCE, POSITION};
use rigyard_core::parts::{
    AngleLimits, BallJoint, Body, Hinge, Joint, JointKind, ObjectId, Part, Rope, SlideMotor, Slider, Spring,
    TravelLimits, TurnMotor,
};

/// A range narrower than this, in metres or radians, is a lock.
const LOCKED: f32 = 1e-5;
/// Frames further apart than this, in metres or radians, would be seen to snap together.
const APART: f32 = 0.02;
/// Stands for a rigid rod, in N/m.
const ROD_STIFFNESS: f32 = 1e9;
/// A drive to a position has no top speed. These are in °/s and m/s.
const SERVO_SPEEDS: [f32; 2] = [1440.0, 20.0];
/// A drive that closes on its speed at this rate, in 1/s, is as firm as our motors.
const FIRM_DRIVE: f32 = 1e3;

type Range = Option<[f32; 2]>;

/// What a joint's limits come to. `None` is free.
#[derive(Default)]
struct Freedoms<'a> {
    linear: [Range; 3],
    angular: [Range; 3],
    /// The limit on the distance between the frames.
    distance: Option<&'a Value>,
    /// The axis that may swing, and how far.
    cone: Option<(usize, f32)>,
    is_soft: bool,
    /// A limit on the distance from a line.
    has_tube: bool,
}

fn is_locked(range: Range) -> bool {
    range.is_some_and(|[min, max]| max - min < LOCKED)
}

fn unlocked(ranges: &[Range; 3]) -> Vec<usize> {
    (0..3).filter(|&axis| !is_locked(ranges[axis])).collect()
}

impl<'a> Freedoms<'a> {
    fn add(&mut self, limit: &'a Value, is_older: bool) {
        let [min, max] = match is_older {
            true => ["lowerLimit", "upperLimit"].map(|key| number(&limit[key]).unwrap_or(0.0)),
            false => [number(&limit["min"]).unwrap_or(f32::MIN), number(&limit["max"]).unwrap_or(f32::MAX)],
        };
        if [min, max] == [f32::MIN, f32::MAX] {
            return;
        }
        let is_soft = limit["stiffness"].is_number();
        for (key, is_linear) in [("linearAxes", true), ("angularAxes", false)] {
            let listed = |axis: &usize| items(&limit[key]).iter().any(|it| it.as_u64() == Some(*axis as u64));
            let axes: Vec<_> = (0..3).filter(listed).collect();
            let ranges = if is_linear { &mut self.linear } else { &mut self.angular };
            if is_linear && axes.len() == 3 && !is_older {
                self.distance = Some(limit);
            }
            match axes.len() {
                0 => continue,
                count if count == 1 || is_older => {
                    axes.iter().for_each(|&axis| ranges[axis] = Some([min, max.max(min)]))
                }
                _ if max < LOCKED => axes.iter().for_each(|&axis| ranges[axis] = Some([0.0; 2])),
                3 if is_linear => continue,
                _ if is_linear => self.has_tube = true,
                2 => self.cone = Some((3 - axes[0] - axes[1], max)),
                _ => (self.cone, self.angular[0]) = (Some((0, max)), Some([-max, max])),
            }
            self.is_soft |= is_soft;
        }
    }
}

/// One joint being read.
struct Reading<'r, 'a> {
    reader: &'r mut Reader<'a>,
    at: usize,
    freedoms: Freedoms<'a>,
    drives: Vec<&'a Value>,
    /// The connected frame in the joint's.
    offset: Pose,
}

pub(super) fn read(reader: &mut Reader, at: usize, dialect: Dialect) {
    let root = &reader.model.file.json["extensions"];
    let extensions = &reader.json(at)["extensions"];
    let own = [&extensions[dialect.bodies()]["joint"], &extensions["OMI_physics_joint"]];
    let Some(joint) = own[..if dialect == Dialect::Omi { 2 } else { 1 }].iter().find(|it| it.is_object())
    else {
        return;
    };
    let mut freedoms = Freedoms::default();
    let frame = split_affine(&reader.model_from(at)).0;
    // OMI's older joint is a node of its own that names both bodies.
    let is_older = joint["constraints"].is_array();
    let (ends, settings) = if is_older {
        for constraint in items(&joint["constraints"]) {
            freedoms
                .add(item(&root[dialect.joints()]["constraints"], constraint).unwrap_or(constraint), true);
        }
        match ["nodeA", "nodeB"].map(|key| reader.placed(&joint[key])) {
            [None, b] => ([b, None], Some(&Value::Null)),
            ends => (ends, Some(&Value::Null)),
        }
    } else {
        let lists = [dialect.joints(), dialect.bodies()].map(|name| &root[name]["physicsJoints"]);
        let settings = lists.into_iter().find_map(|list| item(list, &joint["joint"]));
        let other = reader.placed(&joint["connectedNode"]);
        ([Some(at), other], settings.filter(|_| other.is_some()))
    };
    let ([Some(owner), other], Some(settings)) = (ends, settings) else {
        return reader.note(at, "a joint is left out, as the file lacks its settings or a node of it");
    };
    if other == Some(owner) {
        return reader.note(at, "a joint from a node to itself is left out");
    }
    items(&settings["limits"]).iter().for_each(|limit| freedoms.add(limit, false));
    let offset = other.filter(|_| !is_older).map(|it| frame.inv_mul(&split_affine(&reader.model_from(it)).0));
    let drives = items(&settings["drives"]).iter().collect();
    let mut reading = Reading { reader, at, freedoms, drives, offset: offset.unwrap_or(Pose::IDENTITY) };
    let mut kind = reading.tether(dialect).or_else(|| reading.mechanism());
    if kind.is_none() && !reading.lock([Some(owner), other], &frame) {
        kind = reading.nearest();
    }
    finish(reading, kind, [Some(owner), other], joint);
}

fn finish(reading: Reading, kind: Option<JointKind>, [owner, other]: [Option<usize>; 2], json: &Value) {
    let Reading { reader, at, freedoms, drives, .. } = reading;
    if !drives.is_empty() {
        reader.note(at, "a drive is left out, as only the free axis of a hinge or slider has a motor");
    }
    let Some((mut kind, owner)) = kind.zip(owner) else { return };
    if freedoms.is_soft && !matches!(kind, JointKind::Spring(_)) {
        reader.note(at, "a joint's soft limits become firm ones");
    }
    let [frame, own] = [at, owner].map(|it| reader.model_from(it));
    if let JointKind::Hinge(Hinge { axis, .. })
    | JointKind::Ball(BallJoint { axis, .. })
    | JointKind::Slider(Slider { axis, .. }) = &mut kind
        && owner != at
    {
        *axis = split_affine(&own).0.rotation.inverse() * split_affine(&frame).0.rotation * *axis;
    }
    let anchor =
        if owner == at { Vec3::ZERO } else { own.inverse().transform_point3(frame.translation.into()) };
    let (to, collide) = (other.map(|it| ObjectId(it as u64)), json["enableCollision"] == true);
    // To the extensions a collider with no motion is a body too, which a joint stops colliding with.
    for end in [Some(owner), other].into_iter().flatten().filter(|_| !collide) {
        let is_solid =
            |&at: &usize| reader.nodes[at].parts.iter().filter_map(Part::collider).any(|it| !it.trigger);
        let holder = reader
            .lineage(end)
            .find(is_solid)
            .filter(|&it| bodies::owner(reader, end).is_none() && !reader.restored[it]);
        holder.inspect(|&holder| reader.nodes[holder].parts.insert(0, Part::Body(Body::Static)));
    }
    reader.add(owner, Part::Joint(Joint { kind, to, anchor, collide }));
}

fn reversed(axis: usize) -> Vec3 {
    Vec3::ZERO - Vec3::AXES[axis]
}

fn degrees(radians: f32) -> f32 {
    (radians.to_degrees() * 1e3).round() / 1e3
}

impl Reading<'_, '_> {
    fn note(&mut self, text: &str) {
        self.reader.note(self.at, text);
    }

    /// How far the connected frame is turned about an axis at the start.
    fn twist(&self, axis: usize) -> f32 {
        let turn = self.offset.rotation;
        2.0 * (turn.xyz()[axis] * turn.w.signum()).atan2(turn.w.abs())
    }

    /// A spring or a rope.
    fn tether(&mut self, dialect: Dialect) -> Option<JointKind> {
        let limit = self.freedoms.distance?;
        let (min, max) = (number(&limit["min"]).unwrap_or(0.0).max(0.0), number(&limit["max"])?);
        let stiffness = number(&limit["stiffness"]);
        let turns_freely = self.freedoms.angular == [None; 3] && self.freedoms.cone.is_none();
        // OMI's files give a pin the stiffness of a Godot bias, which is no spring constant.
        if max < LOCKED && !(stiffness.is_some() && turns_freely && dialect == Dialect::Khr) {
            return None;
        }
        if !turns_freely
            || self.freedoms.has_tube
            || self.freedoms.linear.iter().any(|it| it.is_some() && max >= LOCKED)
        {
            self.note("a spring's or rope's other limits are left out");
        }
        let (far_anchor, length) = (Vec3::ZERO, Some(max.max(0.0)));
        if max - min >= LOCKED {
            if min > 0.0 {
                self.note("a rope's least length is left out");
            }
            self.freedoms.is_soft |= stiffness.is_some();
            return Some(JointKind::Rope(Rope { far_anchor, length }));
        }
        if stiffness.is_none() {
            self.note("a rigid rod becomes a very stiff spring");
        }
        let (stiffness, damping) =
            (stiffness.unwrap_or(ROD_STIFFNESS), number(&limit["damping"]).unwrap_or(0.0));
        Some(JointKind::Spring(Spring { far_anchor, length, stiffness, damping }))
    }

    /// A joint that one of ours matches.
    fn mechanism(&mut self) -> Option<JointKind> {
        let (slides, turns) = (unlocked(&self.freedoms.linear), unlocked(&self.freedoms.angular));
        let kind = match (&slides[..], &turns[..]) {
            ([], []) => JointKind::Fixed,
            ([], &[axis]) => self.hinge(axis),
            ([], _) => self.ball(),
            (&[axis], []) => self.slider(axis),
            _ => return None,
        };
        let Freedoms { linear, angular, .. } = self.freedoms;
        let is_off = |range: Range, start: f32| {
            is_locked(range) && range.is_some_and(|[at, _]| (start - at).abs() > APART)
        };
        let swung =
            |axis: usize| (self.offset.rotation * Vec3::AXES[axis]).angle_between(Vec3::AXES[axis]) > APART;
        let is_turned = match turns[..] {
            [axis] => swung(axis),
            _ => {
                (0..3).any(|axis| is_off(angular[axis], self.twist(axis)))
                    || self.freedoms.cone.is_some_and(|it| swung(it.0))
            }
        };
        if is_turned || (0..3).any(|axis| is_off(linear[axis], self.offset.translation[axis])) {
            self.note("a joint whose frames start apart holds its bodies as they stand");
        }
        Some(kind)
    }

    /// A joint to the world that only locks some of the world's axes.
    fn lock(&mut self, ends: [Option<usize>; 2], frame: &Pose) -> bool {
        let Freedoms { linear, angular, .. } = self.freedoms;
        let is_plain = linear.iter().chain(&angular).all(|&range| range.is_none() || is_locked(range));
        let moving = ends.map(|end| {
            let body = bodies::owner(self.reader, end?)?;
            (!self.reader.nodes[body].parts.contains(&Part::Body(Body::Static))).then_some(body)
        });
        let axes = Vec3::AXES.map(|axis| world_axis(frame.rotation * axis));
        let ([Some(body), None] | [None, Some(body)], [Some(x), Some(y), Some(z)]) = (moving, axes) else {
            return false;
        };
        let is_whole = is_plain
            && self.freedoms.cone.is_none()
            && !self.freedoms.has_tube
            && self.freedoms.distance.is_none();
        let Some(dynamics) = bodies::dynamics(self.reader, body).filter(|_| is_whole) else { return false };
        for (own, world) in [x, y, z].into_iter().enumerate() {
            dynamics.lock_position[world] |= is_locked(linear[own]);
            dynamics.lock_rotation[world] |= is_locked(angular[own]);
        }
        true
    }

    fn nearest(&mut self) -> Option<JointKind> {
        if let [axis] = unlocked(&self.freedoms.linear)[..] {
            self.note("a joint that both slides and turns becomes a slider");
            return Some(self.slider(axis));
        }
        self.note("a joint is left out, as none of Rigyard's has its freedoms");
        None
    }

    fn angle_limits(&self, axis: usize) -> Option<AngleLimits> {
        let [min, max] =
            self.freedoms.angular[axis].filter(|[min, max]| *min > -PI - APART || *max < PI + APART)?;
        let [min, max] = [min, max].map(|limit| degrees((limit - self.twist(axis)).clamp(-PI, PI)));
        Some(AngleLimits { min, max })
    }

    /// The speed, strength and target of the drive on an axis.
    fn drive(&mut self, kind: &str, axis: usize) -> Option<(f32, f32, Option<f32>)> {
        let found =
            self.drives.iter().position(|it| it["type"] == kind && it["axis"].as_u64() == Some(axis as u64));
        let drive = self.drives.remove(found?);
        let [stiffness, damping] = ["stiffness", "damping"].map(|key| number(&drive[key]).unwrap_or(0.0));
        if stiffness <= 0.0 && damping <= 0.0 {
            return None;
        }
        if drive["mode"] != "acceleration" || damping < FIRM_DRIVE {
            self.note("a drive becomes a motor, which has its strength but not its stiffness or damping");
        }
        let target = (stiffness > 0.0).then(|| number(&drive["positionTarget"]).unwrap_or(0.0));
        let strength = number(&drive["maxForce"]).map_or(FORCE.max, |force| force.min(FORCE.max));
        Some((number(&drive["velocityTarget"]).unwrap_or(0.0), strength, target))
    }

    fn hinge(&mut self, axis: usize) -> JointKind {
        let start = self.twist(axis);
        let motor = self.drive("angular", axis).map(|(speed, torque, target)| TurnMotor {
            speed: if target.is_some() { SERVO_SPEEDS[0] } else { degrees(speed) },
            torque,
            target: target
                .map(|it| it - start)
                .map(|it| degrees(if it.abs() <= PI { it } else { it.sin().atan2(it.cos()) })),
        });
        JointKind::Hinge(Hinge { axis: reversed(axis), limits: self.angle_limits(axis), motor })
    }

    fn slider(&mut self, axis: usize) -> JointKind {
        let start = self.offset.translation[axis];
        let from_start = |at: f32| (at - start).clamp(POSITION.min, POSITION.max);
        let limits = self.freedoms.linear[axis]
            .map(|[min, max]| TravelLimits { min: from_start(min), max: from_start(max) });
        let motor = self.drive("linear", axis).map(|(speed, force, target)| SlideMotor {
            speed: if target.is_some() { SERVO_SPEEDS[1] } else { speed },
            force,
            target: target.map(from_start),
        });
        JointKind::Slider(Slider { axis: reversed(axis), limits, motor })
    }

    fn ball(&mut self) -> JointKind {
        let Freedoms { angular, cone, .. } = self.freedoms;
        let reach = |axis: usize| angular[axis].map_or(f32::MAX, |[min, max]| min.abs().max(max.abs()));
        let tightest =
            (0..3).min_by(|&a, &b| reach(a).total_cmp(&reach(b))).filter(|&it| angular[it].is_some());
        let axis = cone.map(|(axis, _)| axis).or(tightest).unwrap_or(1);
        let across = [(axis + 1) % 3, (axis + 2) % 3];
        if across.iter().any(|&other| angular[other].is_some()) {
            self.note("a ball joint's separate swing limits become one round cone, or none");
        }
        let swing = cone.map_or(reach(across[0]).max(reach(across[1])), |(_, swing)| swing);
        let swing = (swing <= PI).then(|| degrees(swing));
        JointKind::Ball(BallJoint { axis: reversed(axis), swing, twist: self.angle_limits(axis) })
    }
}
