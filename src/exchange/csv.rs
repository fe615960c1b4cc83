//! A run as CSV: a row for each moving object and each tick at which it is in the world.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::parts::ObjectId;
use crate::physics::Frame;
use crate::sim::Scene;
use crate::sim::series::{Series, measured_objects};
use crate::sim::signals::SIGNALS;

pub(crate) struct RunWriter<'a, W: Write> {
    csv: csv::Writer<W>,
    scene: &'a Scene,
    /// Each object with its series for each signal of the registry.
    rows: Vec<(ObjectId, Vec<Option<Series>>)>,
}

/// Which objects get rows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rows {
    /// Those with a position and a velocity.
    Moving,
    /// Limbs and probes too.
    All,
}

/// Spreadsheets run a cell that starts like a formula. A leading apostrophe keeps it text.
pub(super) fn as_text(name: &str) -> Cow<'_, str> {
    let risky = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{name}").into() } else { name.into() }
}

impl<'a, W: Write> RunWriter<'a, W> {
    pub(crate) fn new(out: W, scene: &'a Scene, rows: Rows) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(
            ["tick", "time", "object"].into_iter().chain(SIGNALS.iter().map(|signal| signal.key)),
        )?;
        let row = |object| {
            let own = Series::all_of(&scene.def, object);
            let cells: Vec<_> =
                SIGNALS.iter().map(|it| own.iter().find(|own| own.signal.key == it.key).copied()).collect();
            (rows == Rows::All || cells[0].is_some()).then_some((object, cells))
        };
        Ok(Self { csv, scene, rows: measured_objects(&scene.def).into_iter().filter_map(row).collect() })
    }

    pub(crate) fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let time = seconds(self.scene, frame.tick);
        for (object, cells) in self.rows.iter().filter(|(object, _)| frame.has(*object)) {
            let head =
                [frame.tick.to_string(), time.to_string(), as_text(self.scene.name(*object)).into_owned()];
            let values = cells.iter().map(|cell| cell.and_then(|series| series.value(frame)));
            let values = values.map(|value| value.map_or_else(String::new, |value| value.to_string()));
            self.csv.write_record(head.into_iter().chain(values))?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// A sweep's table. Each row has its values, and its measure, last tick and state hash if it ran, and the checks that it
/// fails, which are written `with_checks`.
pub(crate) fn write_sweep<'a>(
    out: impl Write,
    headings: impl Iterator<Item = String>,
    rows: impl Iterator<Item = (&'a [f32], Option<(Option<f32>, crate::parts::Tick, u64)>, &'a [String])>,
    with_checks: bool,
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let headings = headings.map(|heading| as_text(&heading).into_owned());
    let own = ["measure", "ticks", "state_hash"].into_iter().chain(with_checks.then_some("broken_checks"));
    csv.write_record(headings.chain(own.map(str::to_owned)))?;
    for (values, outcome, broken) in rows {
        let broken = with_checks.then(|| as_text(&broken.join("; ")).into_owned());
        let rest = outcome.map_or_else(Default::default, |(measure, ticks, hash)| {
            [measure.map(|it| it.to_string()).unwrap_or_default(), ticks.to_string(), format!("{hash:016x}")]
        });
        csv.write_record(values.iter().map(f32::to_string).chain(rest).chain(broken))?;
    }
    csv.flush()
}

/// To the microsecond, as every table has it.
pub(super) fn seconds(scene: &Scene, tick: crate::parts::Tick) -> f64 {
    (f64::from(tick) / f64::from(scene.def.settings.tick_rate) * 1e6).round() / 1e6
}
