//! A run's plots as a table or a picture, and its events as a table.

mod curve;
mod picture;

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use super::csv::{as_text, seconds};
use super::output::extension_of;
use super::run::play;
use super::{ExportError, ExportReport, write_file};
use crate::parts::quantity::titled;
use crate::parts::{ObjectId, Tick};
use crate::sim::series::{Sample, Series};
use crate::sim::signals::SIGNALS;
use crate::sim::{Notes, Scene};
use crate::wording::counted;
use curve::ExportedCurve;

/// Which curves are wanted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Plotted {
    pub objects: Vec<ObjectId>,
    /// By [`Signal::plot`](crate::sim::signals::Signal::plot). None stands for all.
    pub plots: Vec<&'static str>,
}

/// The plot with this title or with a signal of this key, in any letter case.
pub(crate) fn plot_named(name: &str) -> Option<&'static str> {
    let is_it = |text: &str| text.replace('_', " ").eq_ignore_ascii_case(&name.replace(['_', '-'], " "));
    SIGNALS
        .iter()
        .find(|it| is_it(it.plot))
        .or_else(|| SIGNALS.iter().find(|it| is_it(it.key)))
        .map(|it| it.plot)
}

fn report(path: &Path, summary: String) -> ExportReport {
    ExportReport { files: vec![path.to_owned()], summary, notes: Notes::default(), clip: None }
}

/// Writes curves at every tick, as a `.csv` table or a `.png` or `.svg` picture.
pub(crate) fn write_plots(
    scene: &Scene,
    plotted: &Plotted,
    ticks: RangeInclusive<Tick>,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    let extension = extension_of(path);
    if !["csv", "png", "svg"].contains(&extension.as_str()) {
        return Err(ExportError::Refused(format!("{} must end in .csv, .png or .svg", path.display())));
    }
    let mut curves = Vec::new();
    for &id in &plotted.objects {
        let wanted = Series::all_of(&scene.def, id)
            .into_iter()
            .filter(|it| plotted.plots.is_empty() || plotted.plots.contains(&it.signal.plot));
        curves.extend(wanted.map(|series| ExportedCurve {
            object: scene.name(id),
            series,
            samples: Vec::new(),
        }));
    }
    curves.sort_by_key(|curve| plotted.plots.iter().position(|&plot| plot == curve.series.signal.plot));
    play(scene, ticks, goes_on, |timeline| {
        curves.iter_mut().for_each(|curve| curve.samples.push(curve.series.sample(timeline.frame())));
        Ok(())
    })?;
    curves.retain(|curve| !curve.samples.iter().all(Sample::is_gap));
    if curves.is_empty() {
        return Err(ExportError::Refused("these objects have nothing to show in these plots".to_owned()));
    }
    if extension == "csv" {
        write_file(scene, path, |file| table(file, scene, &curves))?;
    } else {
        let bytes =
            if extension == "png" { picture::png(scene, &curves) } else { picture::svg(scene, &curves) };
        let bytes =
            bytes.map_err(|cause| ExportError::Refused(format!("the plot cannot be drawn: {cause}")))?;
        write_file(scene, path, |file| file.write_all(&bytes))?;
    }
    Ok(report(
        path,
        format!(
            "{} of {}",
            counted(curves.len(), "curve", "curves"),
            counted(curves[0].samples.len(), "tick", "ticks")
        ),
    ))
}

/// A row for each tick and a column for each curve, as a spreadsheet's charts want them.
fn table(out: &mut dyn Write, scene: &Scene, curves: &[ExportedCurve]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let heading = |ExportedCurve { object, series, .. }: &ExportedCurve| {
        as_text(&titled(&format!("{object} {}", series.signal.heading()), series.signal.unit)).into_owned()
    };
    csv.write_record(["tick", "time"].map(str::to_owned).into_iter().chain(curves.iter().map(heading)))?;
    for (row, &Sample { tick, .. }) in curves[0].samples.iter().enumerate() {
        let values = curves
            .iter()
            .map(|it| it.samples[row])
            .map(|it| if it.is_gap() { String::new() } else { it.value.to_string() });
        csv.write_record([tick.to_string(), seconds(scene, tick).to_string()].into_iter().chain(values))?;
    }
    csv.flush()
}

/// Writes a row for each enter and exit.
pub(crate) fn write_events(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    if extension_of(path) != "csv" {
        return Err(ExportError::Refused(format!("{} must end in .csv", path.display())));
    }
    let mut events = Vec::new();
    play(scene, ticks, goes_on, |timeline| {
        events.extend_from_slice(&timeline.frame().events);
        Ok(())
    })?;
    write_file(scene, path, |file| {
        let mut csv = csv::Writer::from_writer(file);
        csv.write_record(["tick", "time", "kind", "a", "b"])?;
        for event in &events {
            let [a, b] = [event.a, event.b].map(|id| as_text(scene.name(id)));
            csv.write_record([
                &event.tick.to_string(),
                &seconds(scene, event.tick).to_string(),
                event.kind.key(),
                &a,
                &b,
            ])?;
        }
        csv.flush()
    })?;
    Ok(report(path, counted(events.len(), "event", "events")))
}
