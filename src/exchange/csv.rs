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
    let subjects = [Subject::Body(BodyIndex(0)), Subject::Character(BodyIndex(0)), Subject::Soft(0)];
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
        let rigid = def.bodies.iter().enumerate().map(|(at, it)| (it.object, Subject::Body(BodyIndex(at))));
        let soft = def.soft_bodies.iter().enumerate().map(|(at, it)| (it.object, Subject::Soft(at)));
        for (object, subject) in rigid.chain(soft) {
            let head =
                [frame.tick.to_string(), time.to_string(), as_text(self.scene.name(object)).into_owned()];
            let sample = |signal: &Signal| signal.sample(frame, subject);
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
