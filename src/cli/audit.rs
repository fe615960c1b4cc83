use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use glam::Vec3;
use serde::Serialize;

use super::failure::Failure;
use super::files::{CsvFile, NewProject, open, printable, write_json};
use super::progress::with_progress_bar;
use crate::analysis::audit::{self, AuditReport, Finding, Marking, ReportExtras, StartReason};
use crate::parts::quantity::{POSITION, WALK_TIME, WALKERS};
use crate::parts::{AuditSettings, AuditStart, rounded};
use crate::project::Project;
use crate::sim::Scene;
use crate::wording::counted;

/// `--paths` keeps each tick of each walker in memory, and takes no more than this many.
const MOST_PATH_POINTS: f32 = 5e7;

pub(super) const FIX_MARKS: &str = "`rigyard audit FILE --accept OUT.ron` fixes it at that size";
/// A route has a point at least every so many metres.
const ROUTE_SPACING: f32 = 0.25;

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
    /// The object to get to [default: whatever finishes the level]
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    /// How many random walkers run after the level has been explored [default: 200]
    #[arg(long, value_name = "N")]
    walkers: Option<u32>,
    /// How long each walker runs, in simulated seconds [default: 15]
    #[arg(long, value_name = "S")]
    seconds: Option<f32>,
    /// The seed of their walks [default: 1]
    #[arg(long, value_name = "K")]
    seed: Option<u32>,
    /// Take each flipped face of a triangle collider for a hole, as Godot does
    #[arg(long)]
    one_sided: bool,
    /// Write the centre of each walker at each tick
    #[arg(long, value_name = "OUT.csv")]
    paths: Option<PathBuf>,
    /// Save the project with each finding marked as intended, at its present extent
    #[arg(long, value_name = "OUT.ron")]
    accept: Option<PathBuf>,
    /// Save the project with a take that finishes the level, or else one that shows the worst finding
    #[arg(long, value_name = "OUT.ron", conflicts_with = "accept")]
    play: Option<PathBuf>,
    /// Replace the project that --accept or --play names, if it exists
    #[arg(long)]
    force: bool,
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
    states: usize,
    finished: Vec<FinishReport<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct FinishReport<'a> {
    goal: &'a str,
    ticks: u32,
    seconds: f32,
}

#[derive(Serialize)]
struct FindingReport<'a> {
    kind: &'static str,
    position: Vec3,
    text: &'a str,
    /// Whether it was marked, and has changed since.
    outgrown: bool,
    route: Vec<Vec3>,
    jumps: Vec<Vec3>,
}

impl<'a> FindingReport<'a> {
    fn of(finding: &'a Finding, settings: &AuditSettings) -> Self {
        let tidy = |points: &[Vec3]| points.iter().map(|&point| rounded(point, 1e2)).collect::<Vec<_>>();
        let mut route = tidy(&finding.route);
        route.dedup_by(|later, kept| later.distance(*kept) < ROUTE_SPACING);
        let outgrown = finding.marking(&settings.intended) == Marking::Outgrown;
        Self {
            kind: finding.kind.key(),
            position: finding.position,
            text: &finding.text,
            outgrown,
            route,
            jumps: tidy(&finding.jumps),
        }
    }
}

impl AuditArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let paths = self.paths.as_deref().map(|path| CsvFile::new(path, "--paths")).transpose()?;
        let output = self
            .accept
            .as_deref()
            .or(self.play.as_deref())
            .map(|path| NewProject::new(path, self.force))
            .transpose()?;
        let scene = open(&self.file)?;
        scene.require_sources()?;
        let mut settings = self.settings(&scene)?;
        let extras = ReportExtras { paths: paths.is_some(), maps: false };
        let audit = with_progress_bar("auditing", |progress| audit::run(&scene, &settings, extras, progress));
        let audit = audit.map_err(|error| Failure::Usage(format!("{}: {error}", self.file.display())))?;
        if let Some(table) = paths {
            table.write(&mut |file| write_paths(file, &audit.paths))?;
        }

        if self.accept.is_some() {
            settings.intended = audit::marked(&settings.intended, &audit.findings, &audit.findings);
        }
        if let Some(output) = output {
            output.save(&self.project(&scene, &audit, &settings)?)?;
        }
        let loose = audit.findings.iter().filter(|it| it.marking(&settings.intended) == Marking::Loose);
        let warnings: Vec<_> = loose.map(|it| format!("{}; {FIX_MARKS}", it.loose_warning())).collect();
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let finished = audit.finishes.iter().map(|it| FinishReport {
            goal: scene.name(it.goal),
            ticks: it.replay.tick,
            seconds: scene.def.settings.seconds(it.replay.tick),
        });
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
            findings: findings.into_iter().map(|it| FindingReport::of(it, &settings)).collect(),
            intended: intended.into_iter().map(|it| FindingReport::of(it, &settings)).collect(),
            states: audit.states,
            finished: finished.collect(),
            warnings,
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

    /// What `--accept` or `--play` saves. The other flags hold only for this audit.
    fn project(
        &self,
        scene: &Scene,
        report: &AuditReport,
        settings: &AuditSettings,
    ) -> Result<Project, Failure> {
        if self.accept.is_some() {
            let audit = AuditSettings { intended: settings.intended.clone(), ..scene.project.audit.clone() };
            return Ok(Project { audit, ..Project::clone(&scene.project) });
        }
        let replay =
            report.finishes.first().map(|it| &it.replay).or(report.findings.first().map(|it| &it.replay));
        let replay = replay.ok_or_else(|| {
            Failure::Usage("--play: the level has no goal; add one, or name one with --goal".to_owned())
        })?;
        Ok(replay.staged_in(scene, &report.subject.character).0)
    }

    fn settings(&self, scene: &Scene) -> Result<AuditSettings, Failure> {
        let saved = scene.project.audit.clone();
        let named = |name: &String| {
            let mut characters = scene.nodes.iter().filter(|node| node.object.character().is_some());
            let found = characters.find(|node| node.object.name == *name).map(|node| node.object.id);
            found.ok_or_else(|| Failure::Usage(format!("--character: no character is named {name:?}")))
        };
        let goal = |name: &String| {
            let found = scene.nodes.iter().find(|node| node.object.name == *name).map(|node| node.object.id);
            found.ok_or_else(|| Failure::Usage(format!("--goal: no object is named {name:?}")))
        };
        let settings = AuditSettings {
            goal: self.goal.as_ref().map(goal).transpose()?.or(saved.goal),
            character: self.character.as_ref().map(named).transpose()?.or(saved.character),
            start: self.start.map(|at| AuditStart { at }).or(saved.start),
            walkers: self.walkers.unwrap_or(saved.walkers),
            seconds: self.seconds.unwrap_or(saved.seconds),
            seed: self.seed.unwrap_or(saved.seed),
            one_sided: self.one_sided || saved.one_sided,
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
    for FinishReport { goal, seconds, .. } in &report.finished {
        writeln!(out, "It finishes at {:?} in {seconds:.1} s.", printable(goal))?;
    }
    for FindingReport { kind, position, text, outgrown, jumps, .. } in &report.findings {
        let changed = if *outgrown { " (it has changed since it was marked)" } else { "" };
        let how = jumps.last().map_or(String::new(), |last| {
            format!("; the way there has {}, the last from {last:.1}", counted(jumps.len(), "jump", "jumps"))
        });
        writeln!(out, "{kind:5} at {:26} {}{changed}{how}", format!("{position:.2}"), printable(text))?;
    }
    let intended = match report.intended.len() {
        0 => String::new(),
        count => format!(", and {count} marked as intended"),
    };
    writeln!(out, "{}{intended}", counted(report.findings.len(), "finding", "findings"))
}

fn write_paths(file: &mut dyn Write, paths: &[Vec<Vec3>]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(file);
    csv.write_record(["walker", "tick", "x", "y", "z"])?;
    for (walker, path) in paths.iter().enumerate() {
        path.iter().enumerate().try_for_each(|(tick, at)| csv.serialize((walker, tick, at.x, at.y, at.z)))?;
    }
    csv.flush()
}
