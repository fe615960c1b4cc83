//! What a new sweep, check or break starts with.

use crate::analysis::knob::Knob;
use crate::editor::tuning::SweepAxis;
use crate::parts::quantity::to_digits;
use crate::parts::{Happening, Measure, ObjectId, Trace};
use crate::sim::Scene;
use crate::sim::series::Series;
use crate::sim::signals::Subject;

const STEPS: u32 = 9;
/// A number with a sign is swept as far each way as a drag of this many points takes it.
const DRAG_POINTS: f32 = 50.0;
/// The first of these that an object has is the one most likely wanted.
const SIGNALS: &[&str] = &[
    "tip_error",
    "foot_slip",
    "feet_miss",
    "look_error",
    "greatest_strain",
    "probe_distance",
    "actual_speed",
    "impulse",
];

pub(crate) fn usual_signal(scene: &Scene, object: ObjectId) -> String {
    let keys: Vec<_> = Series::all_of(&scene.def, object).iter().map(|series| series.signal.key).collect();
    SIGNALS.iter().find(|key| keys.contains(key)).or(keys.first()).map_or("speed", |key| key).to_owned()
}

pub(crate) fn usual_measure(scene: &Scene, object: ObjectId) -> Measure {
    let trace = Trace { object, signal: usual_signal(scene, object) };
    // Their extremes are set by the start or by the target, whatever the settings.
    if matches!(&*trace.signal, "tip_error" | "actual_speed") {
        Measure::Mean(trace)
    } else {
        Measure::Highest(trace)
    }
}

pub(crate) fn usual_happening(scene: &Scene, object: ObjectId) -> Happening {
    let subjects =
        Subject::all_of(&scene.def, object).filter(|it| !matches!(it, Subject::Body(_) | Subject::Joints(_)));
    let status = subjects.filter_map(|subject| subject.statuses().first().copied()).last();
    status.map_or(Happening::Touches(None), |status| Happening::Is(status.to_owned()))
}

/// A range round the number's present value.
pub(super) fn axis(scene: &Scene, knob: Knob) -> SweepAxis {
    let (quantity, value) = (knob.quantity, knob.value(scene).unwrap_or(0.0));
    let reach = quantity.step * DRAG_POINTS;
    let range = match value {
        _ if quantity.min < 0.0 => [value - reach, value + reach],
        _ if quantity.max <= 1.0 => [quantity.min, quantity.max],
        0.0 => [0.0, reach * 2.0],
        _ => [value * 0.25, value * 2.25],
    };
    let tidy = |end: f32| if knob.counts { end.round() } else { to_digits(end, 4) };
    let [from, to] = range.map(|end| tidy(end).clamp(quantity.min, quantity.max));
    SweepAxis { knob, from, to, steps: STEPS }
}
