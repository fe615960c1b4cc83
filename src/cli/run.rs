use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use glam::Vec3;
use serde::Serialize;

use super::failure::Failure;
use super::files::{CsvFile, open, printable, write_json};
use crate::analysis::problems::{self, Problem};
use crate::exchange::csv::{Rows, RunWriter};
use crate::parts::Tick;
use crate::sim::{Scene, Timeline};

#[derive(Args)]
pub struct RunArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// How many ticks to simulate
    #[arg(long, value_name = "N", default_value_t = 600)]
    ticks: Tick,
    /// Write a row for each moving object and tick
    #[arg(long, value_name = "OUT.csv")]
    csv: Option<PathBuf>,
    /// Give limbs and probes rows in the CSV too
    #[arg(long, requires = "csv")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct RunJson<'a> {
    ticks: Tick,
    state_hash: String,
    objects: Vec<ObjectReport<'a>>,
    events: Vec<EventReport<'a>>,
    problems: Vec<&'a str>,
}

#[derive(Serialize)]
struct ObjectReport<'a> {
    name: &'a str,
    position: Vec3,
    velocity: Vec3,
}

#[derive(Serialize)]
struct EventReport<'a> {
    tick: Tick,
    kind: &'static str,
    a: &'a str,
    b: &'a str,
}

impl RunArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scene = open(&self.file)?;
        scene.require_sources()?;
        let mut timeline = Timeline::straight(&scene);
        if let Some(path) = &self.csv {
            let rows = if self.all { Rows::All } else { Rows::Moving };
            CsvFile::new(path, "--csv")?.write(&mut |file| {
                write_csv(RunWriter::new(file, &scene, rows)?, &mut timeline, self.ticks)
            })?;
        }
        timeline.seek(self.ticks);

        let found = [
            problems::in_scene(&scene),
            problems::during_run(&scene, timeline.world().cooked(), timeline.recording()),
        ];
        found.iter().flatten().for_each(|problem| eprintln!("warning: {}", printable(&problem.text)));
        let report = RunJson::of(&scene, &timeline, &found[1]);
        if self.json {
            return write_json(out, &report);
        }
        writeln!(out, "{} ticks, {} events, state {}", report.ticks, report.events.len(), report.state_hash)?;
        for ObjectReport { name, position, velocity } in &report.objects {
            writeln!(out, "{:24} at {position:.3} m, {:.3} m/s", printable(name), velocity.length())?;
        }
        Ok(())
    }
}

fn write_csv(mut csv: RunWriter<impl Write>, timeline: &mut Timeline, ticks: Tick) -> io::Result<()> {
    for tick in 0..=ticks {
        timeline.seek(tick);
        csv.write(timeline.frame())?;
    }
    csv.finish()
}

impl<'a> RunJson<'a> {
    fn of(scene: &'a Scene, timeline: &Timeline, problems: &'a [Problem]) -> Self {
        let frame = timeline.frame();
        let objects = scene.movers(frame).map(|(object, state)| ObjectReport {
            name: scene.name(object),
            position: state.pose.translation,
            velocity: state.velocity,
        });
        let events = timeline.recording().events().map(|event| EventReport {
            tick: event.tick,
            kind: event.kind.key(),
            a: scene.name(event.a),
            b: scene.name(event.b),
        });
        let state_hash = format!("{:016x}", frame.state_hash());
        Self {
            ticks: frame.tick,
            state_hash,
            objects: objects.collect(),
            events: events.collect(),
            problems: problems.iter().map(|it| it.text.as_str()).collect(),
        }
    }
}
