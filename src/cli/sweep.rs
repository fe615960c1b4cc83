use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::failure::Failure;
use super::files::{CsvFile, open, printable};
use super::progress::with_progress_bar;
use crate::analysis::knob::{Knob, owner_name};
use crate::editor::tuning::{Checks, Sweep, SweepAxis};
use crate::exchange::csv::write_sweep;
use crate::parts::{Condition, Happening, Measure, ObjectId, Span, Trace};
use crate::physics::{CookedDef, ShapeCache};
use crate::project::Target;
use crate::sim::Scene;

const SECONDS: f32 = 10.0;

#[derive(Args)]
#[command(after_help = "Example:\n  rigyard sweep projects/limb.ron --vary \"Steer limb\" \
    limb.avoidance.look_ahead 0.05 0.6 12 --measure mean \"Steer limb\" tip_error\n\n\
    A wrong FIELD, SIGNAL or STATUS is answered with those that there are.")]
pub struct SweepArguments {
    /// A .ron project
    project: PathBuf,
    /// A number to vary; give it twice for a grid. OWNER is an object's name, #ID, World,
    /// "Material NAME", "Input N" or a glTF file's name
    #[arg(long, required = true, num_args = 5, allow_negative_numbers = true)]
    #[arg(value_names = ["OWNER", "FIELD", "FROM", "TO", "STEPS"])]
    vary: Vec<String>,
    /// lowest|highest|mean|final OBJECT SIGNAL, or time-until|time-spent|count OBJECT followed by
    /// touches|parts-from|enters|exits [OTHER], is STATUS, changes-status, or above|below SIGNAL VALUE
    #[arg(long, num_args = 3..=5, allow_negative_numbers = true, value_name = "WORD")]
    #[arg(required_unless_present = "check", conflicts_with = "check")]
    measure: Vec<String>,
    /// Take the measure and the times of the project's check of this name
    #[arg(long, value_name = "NAME")]
    check: Option<String>,
    /// Measure from this time on [default: 0]
    #[arg(long, value_name = "SECONDS")]
    from: Option<f32>,
    /// Run and measure up to this time [default: 10]
    #[arg(long, value_name = "SECONDS")]
    to: Option<f32>,
    /// Hold each variant to the project's checks too, and name those that it fails in a last column
    #[arg(long)]
    checks: bool,
    /// Write the table here, and not to standard output
    #[arg(long, value_name = "OUT.csv")]
    csv: Option<PathBuf>,
}

impl SweepArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let scene = open(&self.project)?;
        scene.require_sources()?;
        let sweep = self.plan(&scene).map_err(Failure::Usage)?;
        let variants = sweep.variants(&scene).map_err(|error| Failure::Usage(error.to_string()))?;
        let mut run = |out: &mut dyn Write| {
            let shapes = ShapeCache::of(&CookedDef::new(scene.def.clone(), &mut ShapeCache::default()));
            let checks = if self.checks { Checks::Judged } else { Checks::Skipped };
            with_progress_bar("Sweeping", |progress| sweep.run(&scene, &shapes, &variants, checks, progress));
            let heading = |axis: &SweepAxis| {
                format!("{} {}", owner_name(&scene, &axis.knob.target).unwrap_or_default(), axis.knob.key())
            };
            let rows = variants.iter().map(|it| {
                (
                    &it.values[..],
                    it.done().map(|done| (done.measure, done.ticks, done.state_hash)),
                    it.broken_checks(),
                )
            });
            write_sweep(out, sweep.axes.iter().map(heading), rows, self.checks)
        };
        match &self.csv {
            Some(path) => CsvFile::new(path, "--csv")?.write(&mut run)?,
            None => run(out)?,
        }
        for variant in &variants {
            if let Some(Err(why)) = variant.outcome.get() {
                eprintln!("warning: {:?} was not run: {}", variant.values, printable(&why.to_string()));
            }
        }
        Ok(())
    }

    fn plan(&self, scene: &Scene) -> Result<Sweep, String> {
        let axes =
            self.vary.as_chunks().0.iter().map(|words| axis(scene, words)).collect::<Result<_, _>>()?;
        let (measure, during) = match &self.check {
            None => (measure(scene, &self.measure)?, Span::first(SECONDS)),
            Some(name) => {
                let checks = &scene.project.checks;
                let names: Vec<_> = checks.iter().map(|check| &check.name).collect();
                let check = checks.iter().find(|check| check.name == *name);
                let check =
                    check.ok_or_else(|| format!("there is no check {name:?}; there are {names:?}"))?;
                (check.measure.clone(), check.during)
            }
        };
        let during = Span { from: self.from.unwrap_or(during.from), to: self.to.unwrap_or(during.to) };
        Ok(Sweep { axes, measure, during })
    }
}

fn parsed<T: std::str::FromStr>(word: &str, kind: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{word:?} is not {kind}"))
}

fn object(scene: &Scene, name: &str) -> Result<ObjectId, String> {
    let is_meant = |id: ObjectId| scene.name(id) == name || name == format!("#{}", id.0);
    let mut meant: Vec<_> = scene.nodes.iter().filter(|node| is_meant(node.object.id)).collect();
    // A model's top node is often named like the object that shows it.
    if meant.iter().any(|node| node.origin.is_none()) {
        meant.retain(|node| node.origin.is_none());
    }
    // A spawned copy is often named like its one object.
    if meant.iter().any(|node| !node.object.id.is_spawn_root()) {
        meant.retain(|node| !node.object.id.is_spawn_root());
    }
    match meant.iter().map(|node| node.object.id).collect::<Vec<_>>()[..] {
        [] => Err(format!("there is no object {name:?}")),
        [only] => Ok(only),
        ref many => {
            let ids: Vec<_> = many.iter().map(|id| format!("#{}", id.0)).collect();
            Err(format!("several objects are called {name:?}; say which: {}", ids.join(", ")))
        }
    }
}

fn axis(scene: &Scene, [owner, field, from, to, steps]: &[String; 5]) -> Result<SweepAxis, String> {
    let is_named = |target: &Target| owner_name(scene, target).as_ref() == Some(owner);
    let mut targets: Vec<_> = Target::all_in(&scene.project).filter(is_named).collect();
    match object(scene, owner) {
        Ok(id) => targets.extend(scene.node(id).into_iter().flat_map(|node| Target::all_of(&node.object))),
        Err(why) if targets.is_empty() => return Err(why),
        Err(_) => {}
    }
    let knobs: Vec<_> = targets.iter().flat_map(|target| Knob::all_of(scene, target)).collect();
    let knob = knobs.iter().find(|knob| knob.key() == *field).cloned().ok_or_else(|| {
        let keys: Vec<_> = knobs.iter().map(Knob::key).collect();
        format!("{owner:?} has no number {field:?}; it has {}", keys.join(", "))
    })?;
    Ok(SweepAxis {
        knob,
        from: parsed(from, "a number")?,
        to: parsed(to, "a number")?,
        steps: parsed(steps, "a count")?,
    })
}

fn measure(scene: &Scene, words: &[String]) -> Result<Measure, String> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let unknown = || format!("{words:?} is not a measure; see `rigyard sweep --help`");
    let [kind, name, rest @ ..] = &words[..] else { return Err(unknown()) };
    let measured = object(scene, name)?;
    let trace = || match rest {
        [signal] => Ok(Trace { object: measured, signal: (*signal).to_owned() }),
        _ => Err(unknown()),
    };
    let other = || rest.get(1).map(|name| object(scene, name)).transpose();
    let condition = || {
        let when = match *rest {
            ["touches"] | ["touches", _] => Happening::Touches(other()?),
            ["parts-from"] | ["parts-from", _] => Happening::PartsFrom(other()?),
            ["enters"] | ["enters", _] => Happening::Enters(other()?),
            ["exits"] | ["exits", _] => Happening::Exits(other()?),
            ["is", status] => Happening::Is(status.to_owned()),
            ["changes-status"] => Happening::ChangesStatus,
            ["above", signal, value] => Happening::Above(signal.to_owned(), parsed(value, "a number")?),
            ["below", signal, value] => Happening::Below(signal.to_owned(), parsed(value, "a number")?),
            _ => return Err(unknown()),
        };
        let condition = Condition { object: measured, when };
        condition.check().map_err(|(_, fault)| format!("the threshold {fault}"))?;
        Ok(condition)
    };
    match *kind {
        "lowest" => trace().map(Measure::Lowest),
        "highest" => trace().map(Measure::Highest),
        "mean" => trace().map(Measure::Mean),
        "final" => trace().map(Measure::Final),
        "time-until" => condition().map(Measure::TimeUntil),
        "time-spent" => condition().map(Measure::TimeSpent),
        "count" => condition().map(Measure::Count),
        _ => Err(unknown()),
    }
}
