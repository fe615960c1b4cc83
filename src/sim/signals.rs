//! The one list of what can be measured in a run. Plots, CSV, sweeps, breaks and checks all read it.

use crate::parts::ObjectId;
use crate::physics::limb::{LimbReport, LinkReport};
use crate::physics::{BodyIndex, BodyState, CharacterState, Frame, Reading, WorldDef};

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
    Limb(fn(&LimbReport) -> f32),
    /// One joint of a limb, counted from 0 at its root.
    Link(usize, fn(&LinkReport) -> f32),
}

/// What a signal is measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Body(BodyIndex),
    Probe(usize),
    Character(BodyIndex),
    /// By its place among the definition's limbs.
    Limb(usize),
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
];

impl Signal {
    pub fn applies_to(&self, subject: Subject) -> bool {
        matches!(
            (&self.sampler, subject),
            (Sampler::Body(_), Subject::Body(_))
                | (Sampler::Probe(_), Subject::Probe(_))
                | (Sampler::Character(_), Subject::Character(_))
                | (Sampler::Limb(_) | Sampler::Link(..), Subject::Limb(_))
        )
    }

    pub fn sample(&self, frame: &Frame, subject: Subject) -> Option<f32> {
        match (&self.sampler, subject) {
            (Sampler::Body(sample), Subject::Body(body)) => frame.bodies.get(body.0).map(sample),
            (Sampler::Probe(sample), Subject::Probe(probe)) => frame.probes.get(probe).and_then(sample),
            (Sampler::Character(sample), Subject::Character(body) | Subject::Body(body)) => {
                frame.character(body).and_then(sample)
            }
            (Sampler::Limb(sample), Subject::Limb(limb)) => frame.limbs.get(limb).map(sample),
            (Sampler::Link(link, sample), Subject::Limb(limb)) => {
                frame.limbs.get(limb)?.links.get(*link).map(sample)
            }
            _ => None,
        }
    }
}

impl Subject {
    /// What can be measured on an object itself.
    pub fn all_of(def: &WorldDef, object: ObjectId) -> impl Iterator<Item = Self> + use<> {
        let body = def.bodies.iter().position(|body| body.object == object).map(BodyIndex);
        let character = body.filter(|&body| def.character(body).is_some());
        let probe = def.probes.iter().position(|probe| probe.object == object);
        let limb = def.limb_of(object);
        [body.map(Self::Body), character.map(Self::Character), probe.map(Self::Probe), limb.map(Self::Limb)]
            .into_iter()
            .flatten()
    }
}
