//! Checks that need an audit: those that count its findings, and those that have it finish the level.

use std::sync::{Arc, Mutex, PoisonError};

use super::CheckVerdict;
use crate::analysis::Progress;
use crate::analysis::audit::{self, AuditError, AuditReport, AuditSubject, Finding, Marking, ReportExtras};
use crate::parts::quantity::with_unit;
use crate::parts::{AuditSettings, Bound, FindingKind, Findings, Race};
use crate::sim::Scene;

/// This many reports are kept.
const KEPT: usize = 16;

/// The last audits. They take seconds, and most edits change nothing that they depend on.
#[derive(Default)]
pub(crate) struct Audits(Mutex<Vec<Arc<AuditReport>>>);

impl Audits {
    fn of(
        &self,
        scene: &Scene,
        settings: &AuditSettings,
        progress: &Progress,
    ) -> Result<Arc<AuditReport>, AuditError> {
        let (subject, kept) =
            (AuditSubject::of(scene, settings)?, || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = kept().iter().find(|report| report.subject == subject) {
            return Ok(known.clone());
        }
        let report = Arc::new(audit::run(scene, settings, ReportExtras::default(), progress)?);
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.insert(0, report.clone());
        Ok(report)
    }

    /// What is said of each mark of a scene that has only a point, and covers a finding of an audit that is kept.
    pub(crate) fn warnings(&self, scene: &Scene) -> std::collections::BTreeSet<String> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let findings = kept.iter().flat_map(|report| &report.findings);
        findings
            .filter(|it| it.marking(&scene.project.audit.intended) == Marking::Loose)
            .map(Finding::loose_warning)
            .collect()
    }

    /// With several goals, the one that takes longest decides.
    pub(super) fn time_to_finish(
        &self,
        scene: &Scene,
        course: Race,
        must_be: Bound,
        progress: &Progress,
    ) -> CheckVerdict {
        let failure = |says| CheckVerdict { passed: false, value: None, tick: None, says };
        let report = match self.of(scene, &scene.project.audit.over(course), progress) {
            Ok(report) => report,
            Err(error) => return failure(error.to_string()),
        };
        if let Some(finding) = report.findings.iter().find(|it| it.kind == FindingKind::Unreachable) {
            return failure(format!("{}. It gets as far as {:.1}", finding.text, finding.position));
        }
        let Some(ticks) = report.finishes.iter().map(|it| it.replay.tick).max() else {
            return failure("the level has no goal; add one from Add > Logic".to_owned());
        };
        let seconds = scene.def.settings.seconds(ticks);
        CheckVerdict {
            passed: must_be.admits(seconds),
            value: Some(seconds),
            tick: None,
            says: with_unit(seconds, "s"),
        }
    }

    pub(super) fn verdict(
        &self,
        scene: &Scene,
        wanted: Findings,
        must_be: Bound,
        progress: &Progress,
    ) -> CheckVerdict {
        let settings = scene.project.audit.starting(wanted.start);
        let report = match self.of(scene, &settings, progress) {
            Ok(report) => report,
            Err(error) => {
                return CheckVerdict { passed: false, value: None, tick: None, says: error.to_string() };
            }
        };
        let counts = |it: &&Finding| {
            wanted.kind.is_none_or(|kind| kind == it.kind) && !it.is_intended(&settings.intended)
        };
        let found: Vec<_> = report.findings.iter().filter(counts).collect();
        let says = match found[..] {
            [] => "none found".to_owned(),
            [only] => format!("1 (a {} at {:.1})", only.kind.noun(), only.position),
            [worst, ..] => {
                format!("{} (first a {} at {:.1})", found.len(), worst.kind.noun(), worst.position)
            }
        };
        let is_loose = |it: &Finding| it.marking(&settings.intended) == Marking::Loose;
        let says = says
            + if report.findings.iter().any(is_loose) {
                " (an old mark, with only a point, may hide more)"
            } else {
                ""
            };
        let value = found.len() as f32;
        CheckVerdict { passed: must_be.admits(value), value: Some(value), tick: None, says }
    }
}
