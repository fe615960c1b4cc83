use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use glam::Vec3;
use serde::Serialize;

use super::failure::Failure;
use super::files::{CsvFile, open, printable, write_json};
use super::progress::with_progress_bar;
use crate::analysis::audit::{self, Finding, ReportExtras, StartReason};
use crate::parts::quantity::{POSITION, WALK_TIME, WALKERS};
use crate::parts::{AuditSettings, AuditStart};
use crate::sim::Scene;

/// `--paths` keeps each tick of each walker in memory, and takes no more than this many.
const MOST_PATH_POINTS: f32 = 5e7;

/// What is left out is taken from the project.
#[derive(Args)]
pub struct AuditArguments {
    /// A .ron project, or a .gltf, .glb or .vrm model
    file: PathBuf,
    /// A point on or above the floor [default: where the character is, or else the largest floor]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    start: Option<Vec3>,
    /// The character to explore with [default: the first, or else a default one]
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// How many random walkers run after the level has been explored [default: 200]
    #[arg(long, value_name = "N")]
    walkers: Option<u32>,
    /// How long each walker runs, in simulated seconds [default: 15]
    #[arg(long, value_name = "S")]
    seconds: Option<f32>,
    /// The seed of their walks [default: 1]
    #[arg(long, value_name = "K")]
    seed: Option<u32>,
    /// Write the centre of each walker at each tick
    #[arg(long, value_name = "OUT.csv")]
    paths: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn point(text: &str) -> Result<Vec3, String> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    let Ok(&[x, y, z]) = numbers.as_deref() else {
        return Err("give three numbers with commas between them, such as 2,0.5,-3".to_owned());
    };
    [x, y, z]
        .into_iter()
        .try_for_each(|it| POSITION.check(it))
        .map_err(|why| format!("a coordinate {why}"))?;
    Ok(Vec3::new(x, y, z))
}

#[derive(Serialize)]
struct AuditJson<'a> {
    moves: u64,
    places: usize,
    start: Vec3,
    start_reason: StartReason,
    character: Option<&'a str>,
    reached_area: f32,
    cut_off_area: f32,
    not_covered: &'a [String],
    findings: Vec<FindingReport<'a>>,
    intended: Vec<FindingReport<'a>>,
}

#[derive(Serialize)]
struct FindingReport<'a> {
    kind: &'static str,
    position: Vec3,
    text: &'a str,
}

impl<'a> FindingReport<'a> {
    fn of(finding: &'a Finding) -> Self {
        Self { kind: finding.kind.key(), position: finding.position, text: &finding.text }
    }
}

impl AuditArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let paths = self.paths.as_deref().map(|path| CsvFile::new(path, "--paths")).transpose()?;
        let scene = open(&self.file)?;
        scene.require_sources()?;
        let settings = self.settings(&scene)?;
        let extras = ReportExtras { paths: paths.is_some(), maps: false };
        let audit = with_progress_bar("auditing", |progress| audit::run(&scene, &settings, extras, progress));
        let audit = audit.map_err(|error| Failure::Usage(format!("{}: {error}", self.file.display())))?;
        if let Some(table) = paths {
            table.write(&mut |file| write_paths(file, &audit.paths))?;
        }

        let (intended, findings): (Vec<_>, Vec<_>) =
            audit.findings.iter().partition(|finding| finding.is_intended(&settings.intended));
        let report = AuditJson {
            moves: audit.moves,
            places: audit.places,
            start: audit.start.feet,
            start_reason: audit.start.reason,
            character: audit.subject.name.as_deref(),
            reached_area: audit.reached_area,
            cut_off_area: audit.cut_off_area,
            not_covered: &audit.omissions,
            findings: findings.into_iter().map(FindingReport::of).collect(),
            intended: intended.into_iter().map(FindingReport::of).collect(),
        };
        let written = match self.json {
            true => write_json(out, &report),
            false => write_text(out, &audit.summary(), &report).map_err(Failure::from),
        };
        match written.and_then(|()| Ok(out.flush()?)) {
            // A reader that has left early must not turn a fault into a pass.
            Err(Failure::Output(error)) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if report.findings.is_empty() => Ok(()),
            _ => Err(Failure::Found),
        }
    }

    fn settings(&self, scene: &Scene) -> Result<AuditSettings, Failure> {
        let saved = scene.project.audit.clone();
        let named = |name: &String| {
            let mut characters = scene.nodes.iter().filter(|node| node.object.character().is_some());
            let found = characters.find(|node| node.object.name == *name).map(|node| node.object.id);
            found.ok_or_else(|| Failure::Usage(format!("--character: no character is named {name:?}")))
        };
        let settings = AuditSettings {
            character: self.character.as_ref().map(named).transpose()?.or(saved.character),
            start: self.start.map(|at| AuditStart { at }).or(saved.start),
            walkers: self.walkers.unwrap_or(saved.walkers),
            seconds: self.seconds.unwrap_or(saved.seconds),
            seed: self.seed.unwrap_or(saved.seed),
            ..saved
        };
        let walkers = settings.walkers as f32;
        WALKERS.check(walkers).map_err(|why| Failure::Usage(format!("--walkers {why}")))?;
        WALK_TIME.check(settings.seconds).map_err(|why| Failure::Usage(format!("--seconds {why}")))?;
        if self.paths.is_some() && walkers * settings.seconds / scene.def.settings.dt() > MOST_PATH_POINTS {
            let why = format!("--paths holds {MOST_PATH_POINTS} rows at most; lower --walkers or --seconds");
            return Err(Failure::Usage(why));
        }
        Ok(settings)
    }
}

fn write_text(out: &mut impl Write, summary: &str, report: &AuditJson) -> io::Result<()> {
    for line in std::iter::once(summary).chain(report.not_covered.iter().map(String::as_str)) {
        writeln!(out, "{}", printable(line))?;
    }
    for FindingReport { kind, position, text } in &report.findings {
        writeln!(out, "{kind:5} at {:26} {}", format!("{position:.2}"), printable(text))?;
    }
    let intended = match report.intended.len() {
        0 => String::new(),
        count => format!(", and {count} marked as intended"),
    };
    writeln!(out, "{}{intended}", crate::wording::counted(report.findings.len(), "finding", "findings"))
}

fn write_paths(file: &mut dyn Write, paths: &[Vec<Vec3>]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(file);
    csv.write_record(["walker", "tick", "x", "y", "z"])?;
    for (walker, path) in paths.iter().enumerate() {
        path.iter().enumerate().try_for_each(|(tick, at)| csv.serialize((walker, tick, at.x, at.y, at.z)))?;
    }
    csv.flush()
}
