//! A joint's limits and drives as the extensions give them, in metres and radians.

use serde_json::Value;

use super::super::extensions::{Dialect, items, number};
use rigyard_core::freedoms::TWIST;
use rigyard_core::parts::quantity::{ANGLE, FORCE, POSITION, Quantity, SPIN, TURN_ANGLE, VELOCITY};
use rigyard_core::parts::{DriveMode, SlideDrive, SoftTravel, SoftTurn, TravelLimits, TurnDrive, TurnLimits};

/// A range narrower than this, in metres or radians, is a lock.
pub(super) const LOCKED: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub min: f32,
    pub max: f32,
    /// Its stiffness and damping.
    pub soft: Option<[f32; 2]>,
}

/// What a limit on several axes at once makes, with the axis that it leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    Cone(usize),
    Tube(usize),
    Sphere,
}

#[derive(Clone, Copy)]
pub(super) struct Drive {
    pub target: f32,
    pub speed: f32,
    pub stiffness: f32,
    pub damping: f32,
    pub strength: Option<f32>,
    pub mode: DriveMode,
}

/// At most one limit and one drive for each of six axes: the travels, then the turns.
#[derive(Clone, Default)]
pub(super) struct Axes {
    pub limits: [Option<Range>; 6],
    pub drives: [Option<Drive>; 6],
}

pub(super) struct Spec {
    /// Never empty. A second limit or drive on an axis goes into a second set, and so on.
    pub sets: Vec<Axes>,
    pub rounds: Vec<(Round, Range)>,
    pub notes: Vec<&'static str>,
}

fn within(value: f32, quantity: Quantity) -> f32 {
    value.clamp(quantity.min, quantity.max)
}

pub(super) fn degrees(radians: f32, quantity: Quantity) -> f32 {
    (within(radians.to_degrees(), quantity) * 1e3).round() / 1e3
}

impl Range {
    pub(super) fn is_lock(&self) -> bool {
        self.max - self.min < LOCKED && self.soft.is_none()
    }

    /// Counted from `start`. `None` if it is over a whole turn each way.
    pub(super) fn turn(&self, start: f32) -> Option<TurnLimits> {
        let soft = self.soft.map(|[stiffness, damping]| SoftTurn { stiffness, damping });
        let [min, max] = [self.min, self.max].map(|end| degrees(end - start, ANGLE));
        let is_endless = min < TURN_ANGLE.min - 1.0 && max > TURN_ANGLE.max + 1.0;
        (!is_endless).then(|| TurnLimits { min: within(min, TURN_ANGLE), max: within(max, TURN_ANGLE), soft })
    }

    pub(super) fn travel(&self, start: f32) -> TravelLimits {
        let soft = self.soft.map(|[stiffness, damping]| SoftTravel { stiffness, damping });
        TravelLimits {
            min: within(self.min - start, POSITION),
            max: within(self.max - start, POSITION),
            soft,
        }
    }
}

impl Drive {
    pub(super) fn turn(&self, start: f32) -> TurnDrive {
        let Self { stiffness, damping, strength: torque, mode, .. } = *self;
        let (target, speed) = (degrees(self.target - start, ANGLE), degrees(self.speed, SPIN));
        TurnDrive { target, speed, stiffness, damping, torque, mode }
    }

    pub(super) fn slide(&self, start: f32) -> SlideDrive {
        let Self { stiffness, damping, strength: force, mode, .. } = *self;
        let (target, speed) = (within(self.target - start, POSITION), within(self.speed, VELOCITY));
        SlideDrive { target, speed, stiffness, damping, force, mode }
    }
}

impl Axes {
    pub(super) fn is_locked(&self, axis: usize) -> bool {
        self.limits[axis].is_some_and(|range| range.is_lock())
    }

    /// Those among some axes that are not locked.
    pub(super) fn open(&self, axes: std::ops::Range<usize>) -> Vec<usize> {
        axes.filter(|&axis| !self.is_locked(axis)).collect()
    }

    /// Whether a drive has an axis that it can move.
    pub(super) fn is_driven(&self) -> bool {
        self.open(0..6).into_iter().any(|axis| self.drives[axis].is_some())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.limits == [None; 6] && !self.is_driven()
    }
}

impl Spec {
    pub(super) fn new() -> Self {
        Self { sets: vec![Axes::default()], rounds: Vec::new(), notes: Vec::new() }
    }

    /// In the first set that has room for it.
    fn put<T>(&mut self, value: T, slot: impl Fn(&mut Axes) -> &mut Option<T>) {
        let at = self.sets.iter_mut().position(|set| slot(set).is_none()).unwrap_or(self.sets.len());
        self.sets.resize_with(self.sets.len().max(at + 1), Axes::default);
        *slot(&mut self.sets[at]) = Some(value);
    }

    /// `is_older` for a constraint of OMI's first form, which limits each of its axes alone.
    pub(super) fn add_limit(&mut self, limit: &Value, dialect: Dialect, is_older: bool) {
        let [min, max] = match is_older {
            true => ["lowerLimit", "upperLimit"].map(|key| number(&limit[key]).unwrap_or(0.0)),
            false => [number(&limit["min"]).unwrap_or(f32::MIN), number(&limit["max"]).unwrap_or(f32::MAX)],
        };
        if [min, max] == [f32::MIN, f32::MAX] {
            return;
        }
        let [min, max] = [min, max.max(min)].map(|end| end.clamp(f32::MIN, f32::MAX));
        let mut stiffness = number(&limit["stiffness"]);
        // OMI's files give a limit the bias that Godot has for it, which is no spring constant.
        if stiffness.take_if(|it| is_older || (dialect == Dialect::Omi && *it <= 1.0)).is_some() {
            self.notes.push("a joint's soft limits become firm ones");
        }
        let damping = number(&limit["damping"]).unwrap_or(0.0);
        let range =
            Range { min, max, soft: stiffness.map(|it| [it, damping].map(|gain| within(gain, FORCE))) };
        for (key, first) in [("linearAxes", 0), ("angularAxes", TWIST)] {
            let listed = |axis: &usize| items(&limit[key]).iter().any(|it| it.as_u64() == Some(*axis as u64));
            let axes: Vec<_> = (0..3).filter(listed).collect();
            let mut each =
                |range| axes.iter().for_each(|axis| self.put(range, |set| &mut set.limits[first + axis]));
            match axes[..] {
                _ if axes.len() < 2 || is_older => each(range),
                [_, _, _] if first == 0 && range.soft.is_some() && max < LOCKED => {
                    self.rounds.push((Round::Sphere, Range { min: 0.0, max: 0.0, ..range }));
                }
                _ if max < LOCKED => each(Range { min: 0.0, max: 0.0, ..range }),
                [a, b] if first == 0 => self.rounds.push((Round::Tube(3 - a - b), range)),
                [a, b] => self.rounds.push((Round::Cone(3 - a - b), range)),
                _ if first == 0 => self.rounds.push((Round::Sphere, range)),
                _ => {
                    self.notes.push(
                        "a limit on the whole angle of a turn becomes one on its swing and one on its twist",
                    );
                    self.rounds.push((Round::Cone(0), Range { min: 0.0, ..range }));
                    self.put(Range { min: -max, ..range }, |set| &mut set.limits[TWIST]);
                }
            }
        }
    }

    pub(super) fn add_drive(&mut self, drive: &Value) {
        let first = [("linear", 0), ("angular", TWIST)].into_iter().find(|(kind, _)| drive["type"] == *kind);
        let Some(((_, first), axis)) = first.zip(drive["axis"].as_u64().filter(|&axis| axis < 3)) else {
            return self.notes.push("a drive is left out, as it names no linear or angular axis");
        };
        let [target, speed, stiffness, damping] =
            ["positionTarget", "velocityTarget", "stiffness", "damping"]
                .map(|key| number(&drive[key]).unwrap_or(0.0));
        let [stiffness, damping] = [stiffness, damping].map(|gain| within(gain, FORCE));
        let strength =
            number(&drive["maxForce"]).filter(|&force| force <= FORCE.max).map(|force| force.max(0.0));
        let mode = if drive["mode"] == "acceleration" { DriveMode::Acceleration } else { DriveMode::Force };
        if stiffness + damping > 0.0 {
            let drive = Drive { target, speed, stiffness, damping, strength, mode };
            self.put(drive, |set| &mut set.drives[first + axis as usize]);
        }
    }

    /// For a joint that is held from its other end.
    pub(super) fn reverse(&mut self) {
        for range in self.sets.iter_mut().flat_map(|set| &mut set.limits).flatten() {
            (range.min, range.max) = (-range.max, -range.min);
        }
    }
}
