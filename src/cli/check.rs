use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde::Serialize;

use super::failure::Failure;
use super::files::{open, printable, write_json};
use super::progress::with_progress_bar;
use crate::analysis::checks::{self, words};
use crate::parts::Tick;
use crate::physics::{CookedDef, ShapeCache};

#[derive(Args)]
pub struct CheckArguments {
    /// One or more .ron projects
    #[arg(required = true, value_name = "PROJECT")]
    projects: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct CheckJson {
    checks: Vec<VerdictJson>,
}

#[derive(Serialize)]
struct VerdictJson {
    project: String,
    name: String,
    passed: bool,
    value: Option<f32>,
    tick: Option<Tick>,
    /// Why it failed.
    reason: Option<String>,
    #[serde(skip)]
    says: String,
}

impl CheckArguments {
    pub(super) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut lines = Vec::new();
        for path in &self.projects {
            let (scene, project) = (open(path)?, path.display().to_string());
            scene.require_sources()?;
            if scene.project.checks.is_empty() {
                eprintln!("warning: {} has no checks", printable(&project));
            }
            let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::default()));
            let audits = checks::Audits::default();
            let verdicts = with_progress_bar(&project, |progress| {
                checks::judge_with(&scene, &cooked, &audits, progress)
            });
            for warning in audits.warnings(&scene) {
                eprintln!("warning: {}: {warning}; {}", printable(&project), super::audit::FIX_MARKS);
            }
            for (check, verdict) in scene.project.checks.iter().zip(verdicts.into_iter().flatten()) {
                let checks::CheckVerdict { passed, value, tick, says } = verdict;
                let reason = (!passed).then(|| match value {
                    Some(_) => {
                        format!("it is {says}, but must be {}", words::bound(&check.measure, check.must_be))
                    }
                    None => says.clone(),
                });
                lines.push(VerdictJson {
                    project: project.clone(),
                    name: check.name.clone(),
                    passed,
                    value,
                    tick,
                    reason,
                    says,
                });
            }
        }
        let failed = lines.iter().filter(|line| !line.passed).count();
        let written = if self.json {
            write_json(out, &CheckJson { checks: lines })
        } else {
            write_text(out, &lines, failed)
        };
        // A reader that stops early must not turn a failure into a pass.
        if failed > 0 { Err(Failure::Found) } else { written }
    }
}

fn write_text(out: &mut impl Write, lines: &[VerdictJson], failed: usize) -> Result<(), Failure> {
    for VerdictJson { project, name, tick, reason, says, .. } in lines {
        let text = match (reason, tick) {
            (None, _) => format!("pass  {project}: {name}: {says}"),
            (Some(reason), Some(tick)) => format!("FAIL  {project}: {name}: {reason}; see tick {tick}"),
            (Some(reason), None) => format!("FAIL  {project}: {name}: {reason}"),
        };
        writeln!(out, "{}", printable(&text))?;
    }
    Ok(writeln!(out, "{} passed, {failed} failed", lines.len() - failed)?)
}
