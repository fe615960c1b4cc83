use std::sync::Arc;

use crate::analysis::Progress;
use crate::analysis::checks::play;
use crate::parts::{ObjectId, Tick};
use crate::physics::{CookedDef, Frame, World};
use crate::sim::Scene;
use crate::sim::series::{Series, measured_objects};
use crate::sim::signals::Signal;

/// Signals nearer than this, in their own units, are rounding apart and no more.
const SAME: f32 = 1e-5;

/// The first sign that two runs differ.
#[derive(Clone, Copy, Debug)]
pub struct Parting {
    pub tick: Tick,
    pub(crate) object: ObjectId,
    pub(crate) signal: &'static Signal,
}

/// Steps two runs together up to tick `last`, and compares every signal of the objects that are in
/// both. `None` if they never part, or it was cancelled.
pub(crate) fn parting(
    runs: [(&Scene, &Arc<CookedDef>); 2],
    last: Tick,
    progress: &Progress,
) -> Option<Parting> {
    let [(old, old_cooked), (new, new_cooked)] = runs;
    if old.runs_like(new) {
        return None;
    }
    let mut pairs = Vec::new();
    for object in measured_objects(&new.def) {
        let olds = Series::all_of(&old.def, object);
        for series in Series::all_of(&new.def, object) {
            let twin = olds.iter().find(|it| it.signal.key == series.signal.key);
            pairs.extend(twin.map(|&twin| (object, twin, series)));
        }
    }
    let differ = |old: Option<f32>, new: Option<f32>| match (old, new) {
        (Some(old), Some(new)) => (old - new).abs() > SAME,
        _ => old.is_some() != new.is_some(),
    };
    let compare = |before: &Frame, now: &Frame| {
        let (object, _, series) =
            pairs.iter().find(|(_, old, new)| differ(old.value(before), new.value(now)))?;
        Some(Parting { tick: now.tick, object: *object, signal: series.signal })
    };
    let (mut other, mut found) = (World::new(old_cooked.clone()), None);
    let mut script = crate::sim::Script::new(old.project.takes.clone());
    play(new_cooked.clone(), &new.project.takes, last, progress, |frame| {
        // The tick rate may be what differs.
        while other.tick() < old.def.settings.tick_at(new.def.settings.seconds(frame.tick)) {
            script.step(&mut other);
        }
        found = compare(other.frame(), frame);
        found.is_none()
    });
    found
}
