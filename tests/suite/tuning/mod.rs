//! Measures, checks, breaks, sweeps and the baseline.

mod baseline;
mod breaks;
mod checks;
mod commands;
mod curves;
mod examples;
mod recordings;
mod sweeps;

use std::sync::Arc;

use glam::{Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::checks::{CheckVerdict, judge};
use rigyard::analysis::knob::Knob;
use rigyard::parts::*;
use rigyard::physics::{CookedDef, ShapeCache};
use rigyard::project::Target;
use rigyard::sim::Scene;

use crate::support::*;

const TICK: f32 = 1.0 / 60.0;

/// A ball of radius 0.5 falls from a height of 10.5 through a trigger from 4 to 6, onto a floor.
pub struct Fall {
    pub sketch: Sketch,
    pub floor: ObjectId,
    pub ball: ObjectId,
    pub goal: ObjectId,
}

impl Fall {
    pub fn new() -> Self {
        let mut sketch = Sketch::default();
        let floor = sketch.floor();
        let ball = sketch.body("Ball", Vec3::Y * 10.5, Shape::sphere(0.5), weighing(1.0));
        let goal = sketch.add("Goal", Vec3::Y * 5.0, [trigger(Shape::cuboid(vec3(4.0, 2.0, 4.0)))]);
        Self { sketch, floor, ball, goal }
    }

    fn trace(&self, signal: &str) -> Trace {
        Trace { object: self.ball, signal: signal.to_owned() }
    }

    fn when(&self, when: Happening) -> Condition {
        Condition { object: self.ball, when }
    }

    fn check(&mut self, measure: Measure, [from, to]: [f32; 2], must_be: Bound) {
        let name = format!("Check {}", self.sketch.project.checks.len() + 1);
        self.sketch.project.checks.push(Check { name, measure, during: Span { from, to }, must_be });
    }

    fn body(&self) -> Target {
        Target::Part(vec![self.ball], PartRef { kind: PartKind::Body, nth: 0 })
    }
}

/// How long a fall of this many metres takes.
fn fall_time(metres: f32) -> f32 {
    (2.0 * metres / GRAVITY).sqrt()
}

pub fn verdicts(scene: &Scene) -> Vec<CheckVerdict> {
    let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::default()));
    let verdicts = judge(scene, &cooked, &Progress::default()).unwrap();
    assert_eq!(verdicts.len(), scene.project.checks.len());
    verdicts
}

#[track_caller]
fn knob(scene: &Scene, target: &Target, key: &str) -> Knob {
    Knob::all_of(scene, target)
        .into_iter()
        .find(|knob| knob.key() == key)
        .unwrap_or_else(|| panic!("no {key}"))
}
