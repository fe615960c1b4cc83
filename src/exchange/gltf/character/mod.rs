//! One character's motion as a clip for a game, on the skeleton that its model has.
//!
//! The run is sampled against the character's own place, so that its travel is apart from its pose. A cycle is cut
//! out, the frames are resampled, cloth gets bones, the loop is closed, the travel is put back, and keys are thinned.

mod cloth;
mod cycle;
mod file;
mod footfalls;
mod motion;
mod record;
mod skeleton;
mod skinning;
mod thin;

use super::exporter::Exporter;
use crate::exchange::{ClipReport, ExportError};
use crate::parts::Tick;
use crate::project::{ClipSettings, ClipTravel};
use skeleton::Skeleton;
pub(crate) use skeleton::character_of;
pub use skeleton::characters;

pub(super) fn write(
    exporter: &mut Exporter,
    settings: &ClipSettings,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ClipReport, ExportError> {
    let (scene, notes) = (exporter.scene, &mut exporter.notes);
    let top = character_of(scene, settings.object).ok_or_else(|| {
        ExportError::Refused(match scene.node(settings.object) {
            Some(node) => format!("{:?} has no bones to make a clip of", node.object.name),
            None => format!("the character of the clip {:?} is no longer in the project", settings.name),
        })
    })?;
    let mut skeleton = Skeleton::of(scene, top);
    let rate = scene.def.settings.tick_rate;
    let fps = settings.fps.unwrap_or(rate);
    let run = record::record(scene, &skeleton, settings, notes, goes_on)?;
    let span = match settings.looped {
        true => cycle::find(&run.motion, &skeleton, rate).ok_or_else(|| {
            ExportError::Refused(format!(
                "no pose of {:?} comes round again in ticks {} to {}; a loop needs a little over one cycle of a steady gait",
                scene.name(top),
                settings.ticks.from,
                settings.ticks.to
            ))
        })?,
        false => 0..=run.motion.frames.len() - 1,
    };
    let (mut motion, seconds_per_tick) = run.motion.resampled(span.clone(), rate, fps, settings.looped);
    motion.take_out_drift(&skeleton);
    let cloths: Vec<_> = (run.cloths.into_iter().enumerate())
        .map(|(nth, cloth)| {
            cloth.put_on_bones(nth, &mut skeleton, &mut motion, settings.cloth_bones as usize)
        })
        .collect();
    if settings.looped {
        motion.close(&skeleton, notes);
    }
    let seconds = (motion.frames.len() - 1) as f32 / fps as f32;
    let speed = motion.distance(&skeleton, settings.looped) / seconds;
    if settings.travel == ClipTravel::RootMotion {
        motion.put_travel_on_roots(&skeleton);
    }
    let (curves, error) = thin::thin(&motion, &skeleton, settings.tolerance);
    let mut markers = run.footfalls.markers(span.clone(), settings.looped, seconds_per_tick);
    markers.retain(|marker| marker.time <= seconds);
    let report = ClipReport {
        name: settings.name.trim().to_owned(),
        ticks: [*span.start(), *span.end()].map(|at| settings.ticks.from + at as Tick),
        seconds,
        fps,
        looped: settings.looped,
        speed,
        keys: curves.iter().map(|curve| curve.kept.len()).sum(),
        error,
        added_bones: cloths.iter().map(|cloth| cloth.added).sum(),
        cloth_error: cloths.iter().map(|cloth| cloth.error * skeleton.metres).reduce(f32::max),
        markers,
    };
    file::lay_out(exporter, &skeleton, &cloths);
    file::add_clip(exporter, &skeleton, (&motion, &curves), &report);
    if settings.keep_clips {
        file::add_own_clips(exporter, &skeleton, &report.name);
    }
    Ok(report)
}
