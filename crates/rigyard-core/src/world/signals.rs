//! The one list of what can be measured in a run. Plots, CSV, sweeps, breaks and checks all read it.

use crate::feet::FeetReport;
use crate::gait::WalkerReport;
use crate::ik::{LimbReport, LinkReport};
use crate::look::LookAtReport;
use crate::parts::ObjectId;
use crate::soft::SoftState;
use crate::springs::SpringReport;
use crate::{
    BodyIndex, BodyState, CharacterState, Frame, JointDef, JointState, ObjectRows, RagdollReport, Reading,
    Status, WorldDef,
};

#[derive(Debug)]
pub struct Signal {
    /// Its CSV column.
    pub key: &'static str,
    /// The plot that it is drawn in. Signals of one plot share a unit.
    pub plot: &'static str,
    /// Tells it from the others of its plot.
    pub component: Option<&'static str>,
    pub unit: &'static str,
    sampler: Sampler,
}

#[derive(Debug)]
enum Sampler {
    Body(fn(&BodyState) -> f32),
    /// A probe that finds nothing has no distance.
    Probe(fn(&Reading) -> Option<f32>),
    /// A character with nothing under it has no slope or floor gap.
    Character(fn(&CharacterState) -> Option<f32>),
    Walker(fn(&WalkerReport) -> f32),
    Feet(fn(&FeetReport) -> f32),
    LookAt(fn(&LookAtReport) -> f32),
    Ragdoll(fn(&RagdollReport) -> f32),
    Limb(fn(&LimbReport) -> f32),
    /// One joint of a limb, counted from 0 at its root.
    Link(usize, fn(&LinkReport) -> f32),
    /// An open one has no volume, and only a watched point has a velocity.
    Soft(fn(&SoftState) -> Option<f32>),
    Spring(fn(&SpringReport) -> f32),
    /// The greatest among an object's joints.
    Joints(fn(&JointState) -> f32),
}

/// What a signal is measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Body(BodyIndex),
    Probe(usize),
    Character(BodyIndex),
    /// By its place among the definition's walkers.
    Walker(usize),
    /// By their place among the definition's feet.
    Feet(usize),
    /// By its place among the definition's look-ats.
    LookAt(usize),
    /// By its place among the definition's ragdolls.
    Ragdoll(usize),
    /// By its place among the definition's limbs.
    Limb(usize),
    /// By its place among the definition's soft bodies.
    Soft(usize),
    /// By its place among the definition's springs. Tied chains are measured as one.
    Spring(usize),
    /// An object's first joint and its last, by their places among the definition's.
    Joints([usize; 2]),
}

const fn body(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&BodyState) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Body(sample) }
}

const fn probe(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&Reading) -> Option<f32>,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Probe(sample) }
}

const fn character(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&CharacterState) -> Option<f32>,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Character(sample) }
}

const fn limb(key: &'static str, plot: &'static str, sample: fn(&LimbReport) -> f32) -> Signal {
    Signal { key, plot, component: None, unit: "m", sampler: Sampler::Limb(sample) }
}

const fn soft(
    key: &'static str,
    plot: &'static str,
    component: Option<&'static str>,
    unit: &'static str,
    sample: fn(&SoftState) -> Option<f32>,
) -> Signal {
    Signal { key, plot, component, unit, sampler: Sampler::Soft(sample) }
}

const fn spring(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&SpringReport) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Spring(sample) }
}

/// The signals of a body that a soft one does not have.
const RIGID_ONLY: [&str; 3] = ["angular_speed", "impulse", "depth"];

const fn walker(key: &'static str, plot: &'static str, sample: fn(&WalkerReport) -> f32) -> Signal {
    Signal { key, plot, component: None, unit: "m", sampler: Sampler::Walker(sample) }
}

const fn feet(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&FeetReport) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Feet(sample) }
}

const fn look_at(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&LookAtReport) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::LookAt(sample) }
}

const fn joints(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&JointState) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Joints(sample) }
}

const fn ragdoll(
    key: &'static str,
    plot: &'static str,
    unit: &'static str,
    sample: fn(&RagdollReport) -> f32,
) -> Signal {
    Signal { key, plot, component: None, unit, sampler: Sampler::Ragdoll(sample) }
}

/// The joints of a limb that have signals, from its root.
const JOINTS: [&str; 8] = ["1", "2", "3", "4", "5", "6", "7", "8"];

const fn joint_angle(key: &'static str, link: usize) -> Signal {
    let sampler = Sampler::Link(link, |link| link.angle);
    Signal { key, plot: "Joint angles", component: Some(JOINTS[link]), unit: "°", sampler }
}

const fn joint_speed(key: &'static str, link: usize) -> Signal {
    let sampler = Sampler::Link(link, |link| link.speed);
    Signal { key, plot: "Joint speeds", component: Some(JOINTS[link]), unit: "°/s", sampler }
}

/// In the order of the CSV's columns, which scripts rely on: add new signals at the end.
pub static SIGNALS: &[Signal] = &[
    Signal { component: Some("x"), ..body("x", "Position", "m", |body| body.pose.translation.x) },
    body("y", "Height", "m", |body| body.pose.translation.y),
    Signal { component: Some("z"), ..body("z", "Position", "m", |body| body.pose.translation.z) },
    Signal { component: Some("x"), ..body("vx", "Velocity", "m/s", |body| body.velocity.x) },
    Signal { component: Some("y"), ..body("vy", "Velocity", "m/s", |body| body.velocity.y) },
    Signal { component: Some("z"), ..body("vz", "Velocity", "m/s", |body| body.velocity.z) },
    body("contacts", "Contact count", "", |body| body.contacts as f32),
    body("speed", "Speed", "m/s", |body| body.velocity.length()),
    body("angular_speed", "Angular speed", "°/s", |body| body.spin.length().to_degrees()),
    body("impulse", "Impulse", "N·s", |body| body.impulse),
    body("depth", "Depth", "m", |body| body.depth),
    probe("probe_distance", "Probe distance", "m", |reading| reading.hit.map(|hit| hit.distance)),
    probe("probe_hits", "Probe hits", "", |reading| Some(reading.found.len() as f32)),
    character("slope", "Slope", "°", |state| state.floor.map(|floor| floor.slope())),
    character("floor_gap", "Floor gap", "m", |state| state.floor.map(|floor| floor.gap)),
    Signal {
        component: Some("actual"),
        ..character("actual_speed", "Ground speed", "m/s", |state| Some(state.actual_speed))
    },
    Signal {
        component: Some("wanted"),
        ..character("wanted_speed", "Ground speed", "m/s", |state| Some(state.wanted_speed))
    },
    limb("tip_error", "Tip error", |limb| limb.tip_error),
    limb("clearance", "Least clearance", |limb| limb.least_clearance),
    joint_angle("joint_1_angle", 0),
    joint_angle("joint_2_angle", 1),
    joint_angle("joint_3_angle", 2),
    joint_angle("joint_4_angle", 3),
    joint_angle("joint_5_angle", 4),
    joint_angle("joint_6_angle", 5),
    joint_angle("joint_7_angle", 6),
    joint_angle("joint_8_angle", 7),
    joint_speed("joint_1_speed", 0),
    joint_speed("joint_2_speed", 1),
    joint_speed("joint_3_speed", 2),
    joint_speed("joint_4_speed", 3),
    joint_speed("joint_5_speed", 4),
    joint_speed("joint_6_speed", 5),
    joint_speed("joint_7_speed", 6),
    joint_speed("joint_8_speed", 7),
    Signal { unit: "mm", ..walker("foot_slip", "Foot slip", |walker| walker.slip * 1e3) },
    walker("body_height", "Body height", |walker| walker.body_height),
    Signal {
        component: Some("all"),
        ..walker("leg_clearance", "Least leg clearance", |walker| walker.least_clearance)
    },
    Signal {
        component: Some("walls"),
        ..walker("wall_clearance", "Least leg clearance", |walker| walker.wall_clearance)
    },
    soft("mean_strain", "Strain", Some("mean"), "%", |soft| Some(soft.mean_strain * 100.0)),
    soft("greatest_strain", "Strain", Some("greatest"), "%", |soft| Some(soft.greatest_strain * 100.0)),
    soft("volume", "Volume", None, "m³", |soft| soft.volume),
    soft("energy", "Energy", None, "J", |soft| Some(soft.energy)),
    soft("tears", "Tears", None, "", |soft| Some(soft.tears as f32)),
    soft("point_vx", "Point velocity", Some("x"), "m/s", |soft| Some(soft.watched?.x)),
    soft("point_vy", "Point velocity", Some("y"), "m/s", |soft| Some(soft.watched?.y)),
    soft("point_vz", "Point velocity", Some("z"), "m/s", |soft| Some(soft.watched?.z)),
    joints("joint_force", "Joint force", "N", |joint| joint.force),
    joints("joint_torque", "Joint torque", "N·m", |joint| joint.torque),
    Signal { unit: "°", ..limb("angle_error", "Angle error", |limb| limb.angle_error) },
    soft("stray", "Distance from skin", None, "m", |soft| soft.stray),
    feet("feet_planted", "Feet planted", "", |feet| feet.planted() as f32),
    feet("feet_miss", "Foot miss", "mm", |feet| feet.greatest(|foot| foot.miss) * 1e3),
    feet("feet_offset", "Foot offset", "m", |feet| feet.greatest(|foot| foot.offset)),
    feet("hips_offset", "Hips offset", "m", |feet| feet.hips_offset),
    feet("hips_acceleration", "Hips acceleration", "m/s²", |feet| feet.hips_acceleration),
    feet("body_tilt", "Body tilt", "°", |feet| feet.tilt),
    feet("feet_weight", "Feet weight", "", |feet| feet.weight),
    look_at("look_error", "Look error", "°", |look| look.error),
    look_at("look_weight", "Look weight", "", |look| look.weight),
    Signal { unit: "m/s³", ..limb("jerk", "Jerk", |limb| limb.jerk) },
    ragdoll("clip_angle", "Angle from the clip", "°", |it| it.clip_angle),
    ragdoll("clip_distance", "Distance from the clip", "m", |it| it.clip_distance),
    ragdoll("ragdoll_speed", "Fastest body", "m/s", |it| it.speed),
    ragdoll("joint_gap", "Widest joint gap", "m", |it| it.joint_gap.0),
    ragdoll("past_limit", "Farthest past a limit", "°", |it| it.limit_excess.0),
    spring("spring_swing", "Spring swing", "°", |spring| spring.swing),
    spring("spring_offset", "Spring offset", "m", |spring| spring.offset),
    spring("spring_depth", "Spring depth", "mm", |spring| spring.depth * 1e3),
];

impl Signal {
    /// As a sentence has it. The parts of a plot of a least value go by their keys, as "wall clearance".
    pub fn name(&self) -> String {
        if self.plot.starts_with("Least") { self.key.replace('_', " ") } else { self.heading() }
    }

    /// Such as "velocity y" or "mean strain". Exported tables keep these.
    pub fn heading(&self) -> String {
        let plot = self.plot.to_lowercase();
        match self.component {
            None => plot,
            Some(axis) if axis.len() == 1 => format!("{} {axis}", plot.strip_suffix('s').unwrap_or(&plot)),
            Some(word) => format!("{word} {plot}"),
        }
    }
    pub fn applies_to(&self, subject: Subject) -> bool {
        if let (Sampler::Body(_), Subject::Soft(_)) = (&self.sampler, subject) {
            return !RIGID_ONLY.contains(&self.key);
        }
        matches!(
            (&self.sampler, subject),
            (Sampler::Body(_), Subject::Body(_))
                | (Sampler::Probe(_), Subject::Probe(_))
                | (Sampler::Soft(_), Subject::Soft(_))
                | (Sampler::Spring(_), Subject::Spring(_))
                | (Sampler::Character(_), Subject::Character(_))
                | (Sampler::Joints(_), Subject::Joints(_))
                | (Sampler::Walker(_), Subject::Walker(_))
                | (Sampler::Feet(_), Subject::Feet(_))
                | (Sampler::LookAt(_), Subject::LookAt(_))
                | (Sampler::Ragdoll(_), Subject::Ragdoll(_))
                | (Sampler::Limb(_) | Sampler::Link(..), Subject::Limb(_))
        )
    }

    pub fn sample(&self, frame: &Frame, subject: Subject) -> Option<f32> {
        match (&self.sampler, subject) {
            (Sampler::Body(sample), Subject::Body(body)) => {
                frame.bodies.get(body.0).filter(|it| it.status != Status::Absent).map(sample)
            }
            (Sampler::Probe(sample), Subject::Probe(probe)) => frame.probes.get(probe).and_then(sample),
            (Sampler::Character(sample), Subject::Character(body) | Subject::Body(body)) => {
                frame.character(body).and_then(sample)
            }
            (Sampler::Ragdoll(sample), Subject::Ragdoll(row)) => frame.ragdolls.get(row).map(sample),
            (Sampler::Walker(sample), Subject::Walker(walker)) => frame.walkers.get(walker).map(sample),
            (Sampler::Feet(sample), Subject::Feet(feet)) => frame.feet.get(feet).map(sample),
            (Sampler::LookAt(sample), Subject::LookAt(look)) => frame.look_ats.get(look).map(sample),
            (Sampler::Body(sample), Subject::Soft(soft)) if self.applies_to(subject) => {
                frame.soft_bodies.get(soft).map(|soft| sample(&soft.as_body()))
            }
            (Sampler::Soft(sample), Subject::Soft(soft)) => frame.soft_bodies.get(soft).and_then(sample),
            (Sampler::Spring(sample), Subject::Spring(spring)) => frame.springs.get(spring).map(sample),
            (Sampler::Limb(sample), Subject::Limb(limb)) => frame.limbs.get(limb).map(sample),
            (Sampler::Link(link, sample), Subject::Limb(limb)) => {
                frame.limbs.get(limb)?.links.get(*link).map(sample)
            }
            (Sampler::Joints(sample), Subject::Joints([first, last])) => {
                (first..=last).filter_map(|row| frame.joints.get(row)).map(sample).reduce(f32::max)
            }
            _ => None,
        }
    }
}

impl Subject {
    /// What can be measured on an object itself.
    pub fn all_of(def: &WorldDef, object: ObjectId) -> impl Iterator<Item = Self> + use<> {
        let is_own = |joint: &JointDef| joint.object == object;
        let joints = def.joints.iter().position(is_own).zip(def.joints.iter().rposition(is_own));
        let rows = ObjectRows {
            joints: joints.map(Into::into),
            body: def.bodies.iter().position(|body| body.object == object).map(BodyIndex),
            probe: def.probes.iter().position(|probe| probe.object == object),
            limb: def.limb_of(object),
            walker: def.walkers.iter().position(|walker| walker.object == object),
            feet: def.feet.iter().position(|feet| feet.object == object),
            look_at: def.look_ats.iter().position(|look| look.object == object),
            ragdoll: def.ragdolls.iter().position(|ragdoll| ragdoll.object == object),
            soft_body: def.soft_of(object),
            spring: def.spring_of(object),
            ..ObjectRows::default()
        };
        Self::in_rows(def, rows)
    }

    /// The same, for an object whose rows are known.
    pub fn in_rows(def: &WorldDef, rows: ObjectRows) -> impl Iterator<Item = Self> + Clone + use<> {
        let ObjectRows {
            body,
            probe,
            limb,
            walker,
            ragdoll,
            soft_body,
            spring,
            joints,
            feet,
            look_at,
            zone: _,
            skeleton: _,
        } = rows;
        let character = body.filter(|&body| def.character(body).is_some());
        [
            body.map(Self::Body),
            character.map(Self::Character),
            probe.map(Self::Probe),
            limb.map(Self::Limb),
            walker.map(Self::Walker),
            feet.map(Self::Feet),
            look_at.map(Self::LookAt),
            ragdoll.map(Self::Ragdoll),
            soft_body.map(Self::Soft),
            spring.map(Self::Spring),
            joints.map(Self::Joints),
        ]
        .into_iter()
        .flatten()
    }
}
