//! A run as CSV: a row for each moving object and tick.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::physics::{BodyIndex, Frame};
use crate::sim::Scene;
use crate::sim::signals::{SIGNALS, Signal, Subject};

pub struct RunWriter<'a, W: Write> {
    csv: csv::Writer<W>,
    scene: &'a Scene,
}

fn columns() -> impl Iterator<Item = &'static Signal> {
    let subjects = [Subject::Body(BodyIndex(0)), Subject::Character(BodyIndex(0))];
    SIGNALS.iter().filter(move |signal| subjects.iter().any(|&subject| signal.applies_to(subject)))
}

/// Spreadsheets run a cell that starts like a formula. A leading apostrophe keeps it text.
fn as_text(name: &str) -> Cow<'_, str> {
    let risky = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{name}").into() } else { name.into() }
}

impl<'a, W: Write> RunWriter<'a, W> {
    pub fn new(out: W, scene: &'a Scene) -> io::Result<Self> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["tick", "time", "object"].into_iter().chain(columns().map(|signal| signal.key)))?;
        Ok(Self { csv, scene })
    }

    pub fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let def = &self.scene.def;
        let time = (f64::from(frame.tick) / f64::from(def.settings.tick_rate) * 1e6).round() / 1e6;
        for (index, body) in def.bodies.iter().enumerate() {
            let head = [
                frame.tick.to_string(),
                time.to_string(),
                as_text(self.scene.name(body.object)).into_owned(),
            ];
            let sample = |signal: &Signal| signal.sample(frame, Subject::Body(BodyIndex(index)));
            let values =
                columns().map(|signal| sample(signal).map_or_else(String::new, |value| value.to_string()));
            self.csv.write_record(head.into_iter().chain(values))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// A sweep's table. Each row has its values, and its measure, last tick and state hash if it ran.
pub fn write_sweep<'a>(
    out: impl Write,
    headings: impl Iterator<Item = String>,
    rows: impl Iterator<Item = (&'a [f32], Option<(Option<f32>, crate::parts::Tick, u64)>)>,
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let headings = headings.map(|heading| as_text(&heading).into_owned());
    csv.write_record(headings.chain(["measure", "ticks", "state_hash"].map(str::to_owned)))?;
    for (values, outcome) in rows {
        let rest = outcome.map_or_else(Default::default, |(measure, ticks, hash)| {
            [measure.map(|it| it.to_string()).unwrap_or_default(), ticks.to_string(), format!("{hash:016x}")]
        });
        csv.write_record(values.iter().map(f32::to_string).chain(rest))?;
    }
    csv.flush()
}
