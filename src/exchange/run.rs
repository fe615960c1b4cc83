//! A run made afresh for an export, since a long recording keeps only some of its frames.

use std::ops::RangeInclusive;

use super::ExportError;
use crate::parts::Tick;
use crate::sim::{Scene, Timeline};

/// Shows each of some ticks to `look`. `goes_on` is asked after every tick from the start.
pub(crate) fn play(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    goes_on: &mut dyn FnMut() -> bool,
    mut look: impl FnMut(&Timeline) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    scene.require_sources()?;
    let mut timeline = Timeline::straight(scene);
    for tick in 0..=*ticks.end() {
        timeline.seek(tick);
        if !goes_on() {
            return Err(ExportError::Refused("the export was cancelled".to_owned()));
        }
        if ticks.contains(&tick) {
            look(&timeline)?;
        }
    }
    Ok(())
}
